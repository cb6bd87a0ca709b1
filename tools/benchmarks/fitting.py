"""Tries `droves fit` on made-up logs, and on the real recordings beside MuJoCo.

python tools/benchmarks/fitting.py coverage --seeds 50
python tools/benchmarks/fitting.py go2 SHARED
python tools/benchmarks/fitting.py go2_in_mujoco SHARED
python tools/benchmarks/fitting.py tosses SHARED
"""

import argparse
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import droves
from droves.fitting.unknowns import Numbers

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

Config = dict[str, Any]

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "fit"
CUBE_WIDTH = 0.1048  # m
JOINTS = "shoulder", "elbow"
ARM = """<robot name="arm"><link name="base"/>{}{}</robot>""".format(
    *(
        f'<link name="{link}"><inertial><origin xyz="0.2 0 0"/><mass value="1"/>'
        '<inertia ixx="0.001" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial></link>'
        f'<joint name="{joint}" type="continuous"><parent link="{parent}"/><child link="{link}"/>'
        f'<origin xyz="{x} 0 0"/><axis xyz="0 1 0"/></joint>'
        for joint, parent, link, x in zip(JOINTS, ("base", "upper"), ("upper", "lower"), (0, 0.35), strict=True)
    )
)
TRUTH = {
    "robots.arm.links.upper.mass": 1.4,
    "robots.arm.links.lower.mass": 0.7,
    "robots.arm.joints.shoulder.friction": 0.4,
    "robots.arm.joints.elbow.friction": 0.2,
    "robots.arm.joints.shoulder.armature": 0.06,
    "robots.arm.joints.elbow.armature": 0.03,
    "robots.arm.joints.shoulder.damping": 0.5,
    "robots.arm.joints.elbow.damping": 0.25,
    "robots.arm.joints.shoulder.delay": 0.015,
    "robots.arm.joints.elbow.delay": 0.015,
}
VARY = {
    "robots.arm.links.*.mass": [0.2, 3],
    "robots.arm.joints.*.friction": [0, 1],
    "robots.arm.joints.*.armature": [0, 0.2],
    "robots.arm.joints.*.damping": [0, 2],
    "robots.arm.delay": [0, 0.04],
}


def arm_in(folder: Path) -> Config:
    (folder / "arm.urdf").write_text(ARM)
    return {"robots": [{"urdf": str(folder / "arm.urdf"), "base": "fixed", "joints": {"*": {"kp": 25, "kd": 0.5}}}]}


def made_log(arm: Config, truth: Config, seed: int, seconds: float = 12) -> dict[str, Numbers]:
    """By column. Its positions have white noise of 1 mrad, and as much again that is correlated over 0.1 s."""
    sim, random = (
        droves.Simulator(arm | {"sensors": [{"type": "joint_torque"}]}, overrides=truth, device="cpu"),
        np.random.default_rng(seed),
    )
    times = np.arange(round(seconds / sim.timestep)) * sim.timestep
    rates, phases = np.array([0.23, 0.71, 1.9, 4.3]), random.uniform(0, 2 * np.pi, (2, 4))
    targets = 0.2 * np.sin(2 * np.pi * rates * times[:, None, None] + phases).sum(axis=2)
    targets *= np.minimum(times, 1)[:, None]
    rows = []
    for target in targets:
        rows.append(np.array([sim.q[0], sim.v[0], sim.sensor("joint_torque")[0]]))
        sim.target = target
        sim.step()
    measured = np.array(rows, float)
    drift, keeps = np.zeros(2), np.exp(-sim.timestep / 0.1)
    for row in measured:
        drift = keeps * drift + np.sqrt(1 - keeps**2) * random.normal(0, 0.001, 2)
        row += random.normal(0, [[0.001], [0.02], [0.05]], (3, 2))
        row[0] += drift
    columns = {"target": targets, "position": measured[:, 0], "velocity": measured[:, 1], "torque": measured[:, 2]}
    return {"time": times} | {
        f"{joint}.{role}": both[:, index] for role, both in columns.items() for index, joint in enumerate(JOINTS)
    }


def write_log(file: Path, log: dict[str, Numbers], roles: tuple[str, ...] = ("time", "target", "position")) -> str:
    names = [name for name in log if name.endswith(roles)]
    np.savetxt(file, np.transpose([log[name] for name in names]), "%.6f", ",", header=",".join(names), comments="")
    return str(file)


def trial(folder: Path, seed: int, seconds: float, device: str) -> tuple[Numbers, Numbers]:
    """For each true value, the relative error of the fit, and whether its interval holds it."""
    arm = arm_in(folder)
    config = arm | {
        "fit": {"recording": write_log(folder / "log.csv", made_log(arm, TRUTH, seed, seconds)), "vary": VARY}
    }
    found = droves.fit(config, folder / "fit", seed=seed, device=device, overwrite=True, quiet=True)["parameters"]
    values, lows, highs = np.array([[found[name]["value"], *found[name]["interval"]] for name in TRUTH]).T
    truth = np.array(list(TRUTH.values()))
    return values / truth - 1, (lows <= truth + 1e-9) & (truth - 1e-9 <= highs)


def real_config(name: str, shared: Path) -> tuple[Path, Config]:
    """An example, and the overrides that lead it to the public files."""
    urdf = "recordings/cube.urdf" if name == "cube" else "robots/go2/go2_description/urdf/go2_description.urdf"
    recording = "cube_tosses.csv" if name == "cube" else "go2_hanging.csv"
    return EXAMPLES / f"{name}.yaml", {
        "robots.*.urdf": shared / urdf,
        "fit.recording": shared / "recordings" / recording,
    }


def error_in_one_go(config: Path, overrides: Config, log: Path, after: float) -> float:
    """The root mean square over the late rows, when the whole log is replayed from its first."""
    table, sim = (
        np.genfromtxt(log, delimiter=",", names=True, deletechars=""),
        droves.Simulator(config, 1, overrides=overrides, device="cpu"),
    )
    targets, positions = (
        np.transpose([table[f"{name}.{role}"] for name in sim.joint_names]) for role in ("target", "position")
    )
    sim.q, simulated = positions[0], []
    for target in targets:
        simulated.append(np.array(sim.q[0]))
        sim.target = target
        sim.step()
    return float(np.sqrt(np.mean((np.array(simulated) - positions)[table["time"] >= after] ** 2)))


def show_coverage(folder: Path, seeds: int, seconds: float, device: str) -> None:
    errors, covered = np.array([trial(folder, seed, seconds, device) for seed in range(seeds)]).transpose(1, 2, 0)
    for path, own, holds in zip(TRUTH, abs(errors), covered, strict=True):
        print(f"{path}: off by {own.mean():.2%} on average and {own.max():.2%} at most; covered in {holds.mean():.0%}")


def show_go2(folder: Path, shared: Path, device: str) -> None:
    file, overrides = real_config("go2", shared)
    droves.fit(file, folder, overrides=overrides, device=device)
    for when, config in (("before", (file, overrides)), ("after", (folder / "fitted.yaml", {}))):
        error = error_in_one_go(*config, overrides["fit.recording"], 15)
        print(f"{when} the fit, a replay in one go misses the rows after 15 s by {error:.4f} rad")


def show_go2_in_mujoco(shared: Path) -> None:
    import fitting_in_mujoco

    error = fitting_in_mujoco.joints(*real_config("go2", shared))
    print(f"after its own fit, MuJoCo's replay in one go misses the rows after 15 s by {error:.4f} rad")


def show_tosses(folder: Path, shared: Path, device: str) -> None:
    import fitting_in_mujoco

    def show(engine: str, position: float, rotation: float) -> None:
        print(f"{engine}: {position / CUBE_WIDTH:.2%} of the width, and {np.degrees(rotation):.2f} degrees")

    file, overrides = real_config("cube", shared)
    ours = droves.fit(file, folder, overrides=overrides, device=device)["held_out"]["errors"]
    show("droves", ours["position"]["after"], ours["rotation"]["after"])
    theirs, values = fitting_in_mujoco.tosses(file, overrides)
    show(f"MuJoCo with {values.round(4)}", theirs["position"][0], theirs["rotation"][0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=["coverage", "go2", "go2_in_mujoco", "tosses"])
    parser.add_argument("shared", type=Path, nargs="?", help="the folder of public robots and recordings")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=12, help="of each made-up log")
    parser.add_argument("--device", default="auto")
    given = parser.parse_args()
    warnings.simplefilter("ignore", droves.ConfigWarning)
    with tempfile.TemporaryDirectory() as folder:
        if given.case == "coverage":
            show_coverage(Path(folder), given.seeds, given.seconds, given.device)
        elif given.shared is None:
            parser.error("this case needs the folder of public robots and recordings")
        elif given.case == "go2_in_mujoco":
            show_go2_in_mujoco(given.shared.resolve())
        else:
            (show_go2 if given.case == "go2" else show_tosses)(Path(folder), given.shared.resolve(), given.device)


if __name__ == "__main__":
    main()
