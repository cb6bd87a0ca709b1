"""Fits MuJoCo to the real recordings, with the windows, the cost and the search of `droves fit`."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import yaml
from mujoco import rollout

import droves
from droves import _core
from droves._config import load_config
from droves.fitting.estimate import estimate
from droves.fitting.player import Player
from droves.fitting.search import Search, population_for
from droves.fitting.unknowns import Numbers
from droves.fitting.windows import Window, split
from validation.mujoco_model import robot_spec, scene_spec


def _datas(model: Any) -> list[Any]:
    return [mujoco.MjData(model) for _ in os.sched_getaffinity(0)]


class InMujoco(Player):
    robot: dict[str, Any]


class Tosses(InMujoco):
    """Its unknowns stand for MuJoCo's friction, and for the time constant and the damping ratio of its contact."""

    SUBSTEPS = 2  # its soft contact needs shorter steps

    def trace(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        spec = scene_spec(
            {
                "ground": {},
                "timestep": self.timestep / self.SUBSTEPS,
                "robots": [{"urdf": self.robot["urdf"], "base": "floating"}],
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
            states = rollout.rollout(model, _datas(model), starts, nstep=self.steps * self.SUBSTEPS)[0]
            paths.append(np.concatenate([starts[:, None], states[:, self.SUBSTEPS - 1 :: self.SUBSTEPS]], axis=1))
        return {"q": np.array(paths, np.float32)[..., [1, 2, 3, 5, 6, 7, 4]]}


class Joints(InMujoco):
    """Of a fixed robot under position targets. Its friction is as stiff as MuJoCo's steps allow."""

    def trace(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        model, paths = robot_spec(self.robot | {"meshes": "skip"}).compile(), []
        model.opt.timestep, model.opt.integrator = self.timestep, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        model.dof_solref[:, 0], model.dof_solimp[:, :2] = 2 * self.timestep, (0.99, 0.999)
        order = [model.joint(name).id for name in self.sim.joint_names]
        gains, (q, v) = model.dof_damping.copy(), self._start
        targets = self._commands.delayed(self._of_joints("delay", values))["target"]
        for own, (moved, sped), controls in zip(values, nudges.swapaxes(1, 2), targets, strict=True):
            for number, value in zip(self.unknowns.numbers, own, strict=True):
                *_, joint, key = number.name.split(".")
                if key != "delay":
                    dof = model.joint(joint).id
                    table = getattr(model, "dof_frictionloss" if key == "friction" else f"dof_{key}")
                    table[dof] = value + gains[dof] * (key == "damping")
            mujoco.mj_setConst(model, mujoco.MjData(model))
            back = np.argsort(order)
            starts = np.c_[np.zeros(len(q)), (q + moved)[:, back], (v + sped)[:, back]]
            states = rollout.rollout(model, _datas(model), starts, controls[..., back].astype(float))[0]
            paths.append(np.concatenate([starts[:, None], states], axis=1)[..., np.add(order, 1)])
        return {"q": np.array(paths, np.float32)}


class Contest:
    def __init__(self, kind: type[InMujoco], file: Path, overrides: dict[str, Any]) -> None:
        self._kind, self._robot = (
            kind,
            yaml.safe_load(file.read_text())["robots"][0] | {"urdf": overrides["robots.*.urdf"]},
        )
        self._config, self.fit = _core.as_fit(load_config(file, overrides))
        self._probe = droves.Simulator(self._config, 1, device="cpu")
        self.fitted, self.held_out = split(self.fit, self._probe)
        player = self._player(self.fitted, population_for(len(self.fit.unknowns)))
        self.values = player.unknowns.values(estimate(Search(player, lambda *_: True), self._config.seed).best)

    def _player(self, windows: Sequence[Window], candidates: int) -> Player:
        player = self._kind(self._config, self.fit, windows, self._probe, candidates, "cpu")
        player.robot = self._robot
        return player

    def errors(self, windows: Sequence[Window]) -> dict[str, Numbers]:
        player = self._player(windows, 1)
        return player.errors(player.residuals(self.values[None], player.no_nudges[None]))


def tosses(file: Path, overrides: dict[str, Any]) -> tuple[dict[str, Numbers], Numbers]:
    """The held-out errors, and the values."""
    stand_ins = {
        "ground.friction": [0.05, 1],
        "ground.torsional_friction": [0.0035, 0.03],
        "ground.rolling_friction": [0.1, 2],
    }
    contest = Contest(Tosses, file, overrides | {"fit.vary": stand_ins})
    return contest.errors(contest.held_out), contest.values


def joints(file: Path, overrides: dict[str, Any]) -> float:
    """The root mean square over the held-out rows, when the whole log is replayed from its first."""
    contest = Contest(Joints, file, overrides)
    rows = range(contest.held_out[0].rows.start, contest.held_out[-1].rows.stop)
    return float(contest.errors([dataclasses.replace(contest.fitted[0], rows=rows)])["joint_position"][0])
