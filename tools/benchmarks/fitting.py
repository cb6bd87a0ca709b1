"""Tries `droves fit` on made-up logs, and on the real recordings beside MuJoCo.

python tools/benchmarks/fitting.py coverage --seeds 50
python tools/benchmarks/fitting.py go2 SHARED
python tools/benchmarks/fitting.py tosses SHARED
"""

import argparse
import os
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np

import droves
from droves import _core
from droves._config import load_config
from droves.fitting.player import Player
from droves.fitting.run import estimate
from droves.fitting.search import Search, population_for
from droves.fitting.unknowns import Numbers
from droves.fitting.windows import split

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


def trial(folder: Path, seed: int, device: str) -> tuple[Numbers, Numbers]:
    """For each true value, the relative error of the fit, and whether its interval holds it."""
    arm = arm_in(folder)
    config = arm | {"fit": {"recording": write_log(folder / "log.csv", made_log(arm, TRUTH, seed)), "vary": VARY}}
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


class MujocoTosses(Player):
    """Its unknowns stand for MuJoCo's friction, and for the time constant and the damping ratio of its contact."""

    SUBSTEPS = 2  # its soft contact needs shorter steps

    def trace(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        import mujoco
        from mujoco import rollout

        from validation.mujoco_model import scene_spec

        spec = scene_spec(
            {
                "ground": {},
                "timestep": self.timestep / self.SUBSTEPS,
                "robots": [{"urdf": self.urdf, "base": "floating"}],
            }
        )
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        model, paths = spec.compile(), []
        q, v = self._start
        w_first = q[:, [6, 3, 4, 5]]
        spins = np.zeros((len(q), 3))  # in the cube's axes
        for spin, in_world, quaternion in zip(spins, v[:, 3:], w_first, strict=True):
            mujoco.mju_rotVecQuat(spin, in_world, quaternion * [1, -1, -1, -1])
        starts = np.c_[np.zeros(len(q)), q[:, :3], w_first, v[:, :3], spins]
        for friction, time_constant, damping_ratio in values:
            model.geom_friction[:, 0], model.geom_solref[:] = friction, (time_constant, damping_ratio)
            datas = [mujoco.MjData(model) for _ in os.sched_getaffinity(0)]
            states = rollout.rollout(model, datas, starts, nstep=self.steps * self.SUBSTEPS)[0]
            paths.append(np.concatenate([starts[:, None], states[:, self.SUBSTEPS - 1 :: self.SUBSTEPS]], axis=1))
        return {"q": np.array(paths, np.float32)[..., [1, 2, 3, 5, 6, 7, 4]].transpose(2, 0, 1, 3)}

    urdf: Path


def tosses_in_mujoco(shared: Path) -> tuple[dict[str, Numbers], Numbers]:
    """The held-out errors and the values, by the same windows, cost and search."""
    file, overrides = real_config("cube", shared)
    stand_ins = {
        "ground.friction": [0.05, 1],
        "ground.torsional_friction": [0.0035, 0.03],
        "ground.rolling_friction": [0.1, 2],
    }
    config, fit = _core.as_fit(load_config(file, overrides | {"fit.vary": stand_ins}))
    probe = droves.Simulator(config, 1, device="cpu")
    fitted, held_out = split(fit, probe)
    player = MujocoTosses(config, fit, fitted, probe, population_for(len(stand_ins)), "cpu")
    judge = MujocoTosses(config, fit, held_out, probe, 1, "cpu")
    player.urdf = judge.urdf = overrides["robots.*.urdf"]
    search = Search(player, lambda _stage, _errors: True)
    estimate(search, config.seed)
    values = player.unknowns.values(search.best)
    return judge.errors(judge.residuals(values[None])), values


def show_coverage(folder: Path, seeds: int, device: str) -> None:
    errors, covered = np.array([trial(folder, seed, device) for seed in range(seeds)]).transpose(1, 2, 0)
    for path, own, holds in zip(TRUTH, abs(errors), covered, strict=True):
        print(f"{path}: off by {own.mean():.2%} on average and {own.max():.2%} at most; covered in {holds.mean():.0%}")


def show_go2(folder: Path, shared: Path, device: str) -> None:
    file, overrides = real_config("go2", shared)
    droves.fit(file, folder, overrides=overrides, device=device)
    for when, config in (("before", (file, overrides)), ("after", (folder / "fitted.yaml", {}))):
        error = error_in_one_go(*config, overrides["fit.recording"], 15)
        print(f"{when} the fit, a replay in one go misses the rows after 15 s by {error:.4f} rad")


def show_tosses(folder: Path, shared: Path, device: str) -> None:
    def show(engine: str, position: float, rotation: float) -> None:
        print(f"{engine}: {position / CUBE_WIDTH:.2%} of the width, and {np.degrees(rotation):.2f} degrees")

    file, overrides = real_config("cube", shared)
    ours = droves.fit(file, folder, overrides=overrides, device=device)["held_out"]["errors"]
    show("droves", ours["position"]["after"], ours["rotation"]["after"])
    theirs, values = tosses_in_mujoco(shared)
    show(f"MuJoCo with {values.round(4)}", theirs["position"][0], theirs["rotation"][0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=["coverage", "go2", "tosses"])
    parser.add_argument("shared", type=Path, nargs="?", help="the folder of public robots and recordings")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--device", default="auto")
    given = parser.parse_args()
    warnings.simplefilter("ignore", droves.ConfigWarning)
    with tempfile.TemporaryDirectory() as folder:
        if given.case == "coverage":
            show_coverage(Path(folder), given.seeds, given.device)
        elif given.shared is None:
            parser.error("this case needs the folder of public robots and recordings")
        else:
            (show_go2 if given.case == "go2" else show_tosses)(Path(folder), given.shared.resolve(), given.device)


if __name__ == "__main__":
    main()
