"""Times `droves train` for public robots, and tries the policies in MuJoCo and on stairs.

python tools/benchmarks/training.py train SHARED DIR go2 g1 --seeds 1 2 3
python tools/benchmarks/training.py report DIR
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import droves

GO2 = "robots/go2/go2_description/urdf/go2_description.urdf"
CASES = {
    "go2": [GO2],
    "g1": ["scenes/g1_full.yaml"],
    "anymal": ["robots/anymal_c/anymal_c_simple_description/urdf/anymal.urdf"],
    "h1": ["robots/h1/h1_description/urdf/h1.urdf"],
    "rough": [GO2, "--rough"],
    "depth": ["rough", "--depth"],  # distils the training of that case
}
STEP, PIT, CLIMB_SECONDS = 0.15, 8.0, 15.0  # m, m and s


def train(shared: Path, folder: Path, cases: list[str], seeds: list[int]) -> None:
    for case in cases:
        robot, *options = CASES[case]
        for seed in seeds:
            source = folder / f"{robot}-{seed}" if robot in CASES else shared / robot
            command = ["train", str(source), *options, f"--seed={seed}", f"--out={folder}/{case}-{seed}"]
            subprocess.run([sys.executable, "-m", "droves", *command, "--quiet"], check=True)


def in_mujoco(run: Path) -> str:
    script = Path(__file__).parents[1] / "examples" / "play_mujoco.py"
    files = run / "policy.onnx", run / "config.yaml"
    result = json.loads(subprocess.check_output([sys.executable, script, *files, "--json"]))
    outcome = "fell after" if result["fell"] else "walked for"
    return f"in MuJoCo it {outcome} {result['seconds']:g} s, {result['error_of_mean']:.3f} m/s off"


def on_stairs(run: Path) -> str:
    """From the bottom of a pit, straight up its stairs and out, without a fall."""
    overrides = {
        "terrain": {
            "levels": 1,
            "tile_size": PIT,
            "tiles": [{"type": "stairs", "step_height": STEP, "direction": "down"}],
        },
        "task.curriculum": False,
        "task.episode": 2 * CLIMB_SECONDS,
        "task.commands.velocity": {"x": 0.6, "yaw": [-1, 1], "heading": 0},
    }
    env = droves.Env(run / "config.yaml", 256, seed=0, overrides=overrides)
    policy = droves.Policy(run / "policy.onnx")
    fell, is_out = np.zeros((2, env.worlds), bool)
    for _ in range(round(CLIMB_SECONDS / env.step_duration)):
        env.step(policy(env.observations["policy"]))
        fell |= np.array(env.done)
        is_out |= ~fell & (np.array(env.sim.q)[:, 0] > PIT / 2)
    return f"{is_out.mean():.1%} climb stairs of {STEP} m"


def report(folder: Path) -> None:
    for run in sorted(file.parent for file in folder.glob("*/training.json")):
        summary = json.loads((run / "training.json").read_text())
        result = summary["evaluation"]
        times = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in summary["seconds"].items())
        trial = on_stairs(run) if run.name.startswith(("rough", "depth")) else in_mujoco(run)
        print(f"{run.name} on {summary['device']}: {times}")
        print(f"  error {result['velocity_error']:.3f} m/s, {result['falls'] / result['worlds']:.1%} fell; {trial}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train")
    training.add_argument("shared", type=Path, help="the folder of public robots and scenes")
    training.add_argument("folder", type=Path)
    training.add_argument("cases", nargs="+", choices=CASES)
    training.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    commands.add_parser("report").add_argument("folder", type=Path)
    given = parser.parse_args()
    if given.command == "train":
        train(given.shared, given.folder, given.cases, given.seeds)
    else:
        report(given.folder)


if __name__ == "__main__":
    main()
