"""Derives the config of a student that sees depth, from that of a training whose policy saw a height scan."""

import copy
import math
import os
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from droves import _core
from droves._config import load_config
from droves._core import InputError
from droves._env import Env
from droves._keys import keys_of
from droves._poses import compose, inverse
from droves.training.folder import POLICY

ADVICE = "--depth takes the folder of a training with --rough, or a config with --set train.teacher.policy=FILE"
CAMERA = "depth"
AHEAD = 1.3  # the camera aims at the ground so many times its own height before it
REACH = 8  # its range, in the same unit


def _camera(config: _core.Config) -> dict[str, Any]:
    """At the front of the robot, level with its base."""
    env = Env(config, 1, device="cpu", threads=1)
    sim, task, appearance = env.sim, env.describe(), _core.Appearance(config)
    robot = next(body for body in _core.bodies(config) if body.name == task["robot"])
    poses = np.array(sim.link_poses()[0], np.float64)
    X_WB = poses[sim.link_index(task["base"])]
    height = max(float(X_WB[2] - sim.ground_height(X_WB[None, :2])[0]), 0.05)
    front = 0.0
    for link in range(robot.first_link, robot.first_link + robot.links):
        for mesh in appearance.collision_meshes(link, []):
            corners = np.hstack([mesh.vertices, np.tile([0, 0, 0, 1], (len(mesh.vertices), 1))])
            in_base = compose(compose(inverse(X_WB), poses[link]), corners)[:, :3]
            low, high = in_base.min(axis=0), in_base.max(axis=0)
            if (np.maximum(low, -high)[1:] < 0.1 * height).all():  # it lies on the way ahead
                front = max(front, high[0])
    return {
        "name": CAMERA,
        "type": "camera",
        "link": task["base"],
        "position": [round(float(front), 2), 0, 0],
        "pitch": round(math.atan(1 / AHEAD), 2),
        "size": [48, 32],
        "fov": 1.5,
        "range": round(REACH * height, 1),
        "noise_growth": 0.005,
        "holes": 0.005,
    }


def derive(source: Path, folder: Path, overrides: list[str]) -> str:
    """`source` is the teacher's config, with its policy beside it, and `folder` is where the text will stand."""
    of_student = [each for each in overrides if each.startswith("train.") and not each.startswith("train.teacher")]
    loaded = load_config(source, [each for each in overrides if each not in of_student])
    config = copy.deepcopy(keys_of(loaded))
    train, groups = config.get("train") or {}, config["task"]["observations"]
    named = (train.get("teacher") or {}).get("policy")
    teacher = loaded.folder / named if named else source.with_name(POLICY)
    if not teacher.is_file():
        raise InputError(f"there is no {teacher}; {ADVICE}")
    own = (train.get("actor") or {}).get("observations") or ("policy" if "policy" in groups else next(iter(groups)))
    scans = {each.get("name", each["type"]) for each in config.get("sensors") or [] if each["type"] == "height_scan"}
    terms = {name: term for name, term in groups[own]["terms"].items() if (term or {}).get("sensor") not in scans}
    if len(terms) == len(groups[own]["terms"]):
        raise InputError(
            f"{source}: its policy observes no height scan, which --depth would replace; train with --rough"
        )

    camera = _camera(loaded)
    config["sensors"].append(camera)
    groups["teacher"] = copy.deepcopy(groups[own])
    groups[own]["terms"] = terms | {CAMERA: {"type": "sensor", "sensor": CAMERA}}
    config["randomize"] = (config.get("randomize") or {}) | {
        f"sensors.{CAMERA}.position": {"add": {"uniform": [-0.01, 0.01]}},
        f"sensors.{CAMERA}.pitch": {"add": {"uniform": [-0.03, 0.03]}},
        f"sensors.{CAMERA}.fov": {"add": {"uniform": [-0.03, 0.03]}},
        f"sensors.{CAMERA}.delay": {"uniform": [0, 0.04]},
    }
    config["train"] = {key: train[key] for key in ("gamma", "critic") if key in train} | {
        "teacher": {"policy": os.path.relpath(teacher.resolve(), loaded.folder.resolve())},
        "actor": {"observations": own, "layers": [128, 256, 128], "memory": "gru"},
        "iterations": 300,
        "epochs": 1,
        "minibatches": 8,
        "std": 0.2,
    }
    config = {"folder": os.path.relpath(loaded.folder.resolve(), folder.resolve())} | config
    if of_student:
        config["set"] = of_student
    heading = "# A student that sees depth, and learns to act as its teacher does with a height scan.\n"
    return heading + yaml.safe_dump(config, sort_keys=False, default_flow_style=None, width=120)
