"""Whether a recording has what the scene needs to follow it."""

import itertools

import numpy as np

from droves import _core
from droves._core import InputError
from droves._simulator import Simulator
from droves.fitting.stretches import COMMANDS, Stretch, doubt
from droves.fitting.unknowns import Numbers


def _has(stretches: list[Stretch], role: str, joints: int) -> Numbers:
    found = [np.isfinite(each.joints[role]).any(axis=0) for each in stretches if role in each.joints]
    return np.asarray(np.any([np.zeros(joints, bool), *found], axis=0))


def _check_commands(file: str, has: dict[str, Numbers], fit: _core.Fit, names: list[str]) -> None:
    varied = [number.name for unknown in fit.unknowns for number in unknown.numbers]
    unheard, uncommanded = [], []
    for index, (name, joint) in enumerate(zip(names, fit.joints, strict=True)):
        own = name.rpartition("/")[2]
        is_driven = joint.kp > 0 or any(path.replace('"', "").endswith(f"{own}.kp") for path in varied)
        commands = [role for role in COMMANDS if has[role][index]]
        if not joint.follows and commands == ["target"] and not is_driven:
            unheard.append(name)
        if not joint.follows and not commands and is_driven and any(each[index] for each in has.values()):
            uncommanded.append(name)
    if unheard:
        raise InputError(
            f"{file}: has targets for {', '.join(unheard)}, whose `kp` is 0, so they would move nothing; "
            "give the robot its drives' gains, or vary them"
        )
    if uncommanded:
        doubt(
            f"{file}: has no command for {', '.join(uncommanded)}, so a drive holds each at its rest position; "
            "if that is not what happened, add a column JOINT.target or JOINT.force, or set `kp` to 0"
        )


def check_coverage(file: str, stretches: list[Stretch], fit: _core.Fit, sim: Simulator) -> None:
    """`stretches` are all those of the file."""
    tracked = np.any([np.isfinite(each.poses).any(axis=0) for each in stretches], axis=0)
    robots = {body.name for body in _core.bodies(sim._config) if not body.is_object}
    missing = []
    for body, parts in zip(sim.free_bodies, tracked, strict=True):
        if body.name in robots and not parts.any():
            raise InputError(
                f"{file}: has no pose of the floating robot {body.name!r}, so no window can start from its "
                "state; add its columns, or set `fit.on_stand: true` if it hung from a stand"
            )
        missing += [f"{body.name}.{name}" for name, at in (("position", 0), ("orientation", 3)) if not parts[at]]
    has = {role: _has(stretches, role, len(fit.joints)) for role in (*COMMANDS, "position", "velocity", "torque")}
    _check_commands(file, has, fit, sim.joint_names)
    missing += [f"{name}.position" for name in itertools.compress(sim.joint_names, ~has["position"])]
    if missing:
        doubt(
            f"{file}: has no {', '.join(missing)}, so each window starts from a guess: a target, or the config's value"
        )
