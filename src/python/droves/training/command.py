"""`droves train`."""

import argparse
import shlex
import time
from collections.abc import Sequence
from pathlib import Path

from droves._jobs import as_command
from droves.training import carry_out
from droves.training.plan import Plan


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "droves train", description="Train a policy with PPO, and write it as DIR/policy.onnx.", allow_abbrev=False
    )
    add = parser.add_argument
    add(
        "config",
        type=Path,
        help="a config with a task; or a legged robot, as URDF, xacro, MJCF or a config with no task",
    )
    add(
        "--out",
        metavar="DIR",
        type=Path,
        required=True,
        help="the folder for the policy, the checkpoint and the report",
    )
    add("--iterations", metavar="N", type=int, help="stop at this iteration, counted from the start of the training")
    add("--seconds", metavar="S", type=float, help="have the policy written within this time from the launch")
    add("--resume", action="store_true", help="go on from the folder's checkpoint, if it has one")
    add("--overwrite", action="store_true", help="replace the training that the folder holds")
    add("--rough", action="store_true", help="give a legged robot a curriculum of rough ground, and a height scan")
    add("--depth", action="store_true", help="distil the training in the folder CONFIG into a policy that sees depth")
    add("--video", metavar="FILE.mp4", type=Path, help="film the trained policy for 10 s")
    add("--grid", metavar="N", type=int, help="show so many worlds side by side in that video")
    add(
        "--worlds",
        metavar="N",
        type=int,
        help="in each process (default: the config's; on a CPU, what suits its cores)",
    )
    add("--seed", metavar="N", type=int, help="the random seed (default: the config's)")
    add("--device", metavar="NAME", default="auto", help="auto (default: the GPU if there is one), cpu, cuda or cuda:N")
    add(
        "--set", metavar="KEY=VALUE", dest="overrides", action="append", default=[], help="change a value of the config"
    )
    add("--quiet", action="store_true", help="print only warnings and errors")
    return parser.parse_args(words)


def main(words: Sequence[str]) -> int:
    # This thread has been busy since the launch. The age of the process would also count a shell before its `exec`.
    started = time.perf_counter() - time.thread_time()
    plan = Plan(**vars(parse_arguments(words)), started=started, command=shlex.join(["droves", "train", *words]))
    return as_command(lambda: carry_out(plan), warns=plan.is_leader)
