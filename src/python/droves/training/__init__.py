"""Trains a policy with PPO. The algorithm is in `ppo.py`. PyTorch is imported once the config has been accepted."""

import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from droves._config import ConfigSource, Overrides, as_assignments
from droves._env import Env
from droves._extras import require
from droves._terms import Term
from droves.training.plan import Plan


def train(
    config: ConfigSource,
    out: str | os.PathLike[str],
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    resume: bool = False,
    overwrite: bool = False,
    worlds: int | None = None,
    seed: int | None = None,
    device: str = "auto",
    overrides: Overrides = (),
    rough: bool = False,
    depth: bool = False,
    video: str | os.PathLike[str] | None = None,
    grid: int | None = None,
    quiet: bool = False,
    terms: Mapping[str, Term] | None = None,
    actor: Callable[[int, int], Any] | None = None,
    critic: Callable[[int, int], Any] | None = None,
    after_iteration: Callable[[Env, dict[str, float]], object] | None = None,
) -> dict[str, Any]:
    """Does what `droves train` does, and returns the contents of `training.json`.

    Args:
        config: A config with a task; or the file of a legged robot, or of a config that has one and no task.
        terms: As for `Env`.
        actor: Makes a `torch.nn.Module` from its numbers of inputs and outputs, in the place of the config's.
        critic: Likewise.
        after_iteration: Gets the Env and the iteration's figures. If it returns True, the training ends.
    """
    return carry_out(
        Plan(
            config=config,
            out=Path(out),
            started=time.perf_counter(),
            iterations=iterations,
            seconds=seconds,
            resume=resume,
            overwrite=overwrite,
            worlds=worlds,
            seed=seed,
            device=device,
            overrides=as_assignments(overrides),
            rough=rough,
            depth=depth,
            video=None if video is None else Path(video),
            grid=grid,
            quiet=quiet,
            terms=terms,
            actor=actor,
            critic=critic,
            after_iteration=after_iteration,
        )
    )


def carry_out(plan: Plan) -> dict[str, Any]:
    for package in ("torch", "onnx", "onnxscript", "tensorboard", "yaml"):
        require(package, "train")
    from droves.training.folder import Folder
    from droves.training.progress import Console
    from droves.training.source import find_task

    plan.check()
    with Folder(plan) as folder, Console(plan) as console:
        task = find_task(plan, folder)
        from droves.training.run import run

        return run(plan, task, folder, console)
