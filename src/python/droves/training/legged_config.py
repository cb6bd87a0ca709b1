"""Derives a walking task for a legged robot, from that of our own biped or quadruped.

Names are replaced by those of the parts that play the same role, and numbers are scaled by dynamic similarity: with a
ratio M of the mass that a leg carries and L of the standing height, times go as sqrt(L) and torques as M L.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeAlias

import yaml

from droves import _core
from droves._config import load_config
from droves._core import InputError
from droves._keys import Table, in_order, keys_of
from droves.training.legs import Walker
from droves.training.rough import roughen

Units: TypeAlias = dict[str, tuple[float, float]]

# Powers of M and L.
JOINT_UNITS: Units = {"kp": (1, 1), "kd": (1, 1.5), "armature": (1, 2), "damping": (1, 1.5), "friction": (1, 1)}
LINK_UNITS: Units = {"mass": (1, 0), "com": (0, 1)}
ROBOT_UNITS: Units = {"position": (0, 1)}
TERM_UNITS: dict[str, Units] = {
    "base_height": {"target": (0, 1), "weight": (0, -2)},
    "foot_clearance": {"target": (0, 1), "weight": (0, -2)},
    "swing_height": {"target": (0, 1), "weight": (0, -2)},
    "landing_force": {"weight": (-1, 0)},
    "foot_force": {"above": (1, 0), "weight": (-1, 0)},
    "height": {"below": (0, 1)},
    "air_time": {"threshold": (0, 0.5)},
    "joint_torque": {"weight": (-2, -2)},
    "joint_power": {"weight": (-1, -0.5)},
    "joint_acceleration": {"weight": (0, 2)},
}


class Adaptation:
    def __init__(self, old: Walker, new: Walker) -> None:
        self.old, self.new = old, new
        self.mass_ratio = (new.mass / len(new.legs)) / (old.mass / len(old.legs))
        self.length_ratio = new.height / old.height
        self.roles = {kind: (_roles(old, kind), _roles(new, kind)) for kind in ("joints", "links")}

    def scaled(self, value: Any, unit: tuple[float, float]) -> Any:
        """Each number in it, to three digits."""
        if isinstance(value, dict):
            return {key: self.scaled(item, unit) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scaled(item, unit) for item in value]
        if isinstance(value, bool) or not isinstance(value, int | float):
            return value
        return float(f"{value * self.mass_ratio ** unit[0] * self.length_ratio ** unit[1]:.3g}")

    def counterparts(self, kind: str, patterns: str | list[str]) -> list[str]:
        """The new robot's `joints` or `links` that have the roles of those which the patterns pick in the old."""
        old, new = self.roles[kind]
        patterns = [pattern.rpartition("/")[2] for pattern in ([patterns] if isinstance(patterns, str) else patterns)]
        picked = [name for name in old if any(fnmatchcase(name, pattern) for pattern in patterns)]
        if len(picked) == len(old):
            return ["*"]
        return [name for name, role in new.items() if role in {old[name] for name in picked}]

    def robot(self, old: Table, new: Table) -> Table:
        """`new` with a stance, and with gains and armatures unless the robot came with its own."""
        own = ("kp", "kd") * self.new.has_gains + ("armature",) * self.new.has_armature
        units = {key: unit for key, unit in JOINT_UNITS.items() if key not in own}
        joints: list[tuple[str, Table]] = []
        for pattern, settings in old["joints"].items():
            if gains := {key: self.scaled(settings[key], unit) for key, unit in units.items() if key in settings}:
                joints += [(name, dict(gains)) for name in self.counterparts("joints", pattern)]
        joints += (new.get("joints") or {}).items()
        for name, angle in self.new.pose.items():
            if round(angle, 3) != round(self.new.first_pose[name], 3):
                joints.append((name, {"position": round(angle, 3)}))
        height = self.scaled(old["position"][2], (0, 1))
        return new | {"position": [0, 0, height], "joints": in_order(joints)}

    def draws(self, old: Table, old_name: str, new_name: str) -> Table:
        draws: Table = {}
        for path, draw in old.items():
            match = re.fullmatch(rf"robots\.(?:\*|{re.escape(old_name)})\.(?:(joints|links)\.([^.]+)\.)?(.+)", path)
            if not match:
                draws[path] = draw
                continue
            kind, pattern, key = match.groups()
            units = {"joints": JOINT_UNITS, "links": LINK_UNITS, None: ROBOT_UNITS}[kind]
            unit = units.get(key.partition(".")[0]) if "scale" not in draw else None
            names = self.counterparts(kind, pattern) if kind else [""]
            if kind == "links" and key.partition(".")[0] in ("mass", "com", "inertia") and names != ["*"]:
                names = _heaviest_of_each_body(self.new, names)
            for name in names:
                parts = ["robots", _quoted(new_name), *([kind, _quoted(name)] if kind else []), key]
                draws[".".join(parts)] = self.scaled(draw, unit) if unit else draw
        return draws

    def task(self, old: Table) -> Table:
        task: Table = self._renamed(old)
        for key in ("robot", "base"):  # the defaults are right for any one robot
            task.pop(key, None)
        task["feet"] = [leg.foot for leg in self.new.legs]
        if task.get("clock"):
            task["clock"] = self.scaled(task["clock"], (0, 0.5))
        for section in ("rewards", "terminations"):
            for name, term in task.get(section, {}).items():
                if term is not None and not isinstance(term, bool):
                    task[section][name] = self._term(name, term if isinstance(term, dict) else {"weight": term})
            # Such a term is about parts that this robot does not have.
            task[section] = {name: term for name, term in task[section].items() if not _picks_nothing(term)}
        return task

    def _term(self, name: str, term: Table) -> Table:
        units = TERM_UNITS.get(term.get("type", name), {})
        term = {key: self.scaled(value, units[key]) if key in units else value for key, value in term.items()}
        return term | {"phases": _alternating_phases(self.new)} if "phases" in term else term

    def _renamed(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        renamed = {key: self._renamed(item) for key, item in value.items()}
        for kind in ("joints", "links"):
            if isinstance(value.get(kind), str | list):
                renamed[kind] = self.counterparts(kind, value[kind])
        for key in ("scale", "offset", "noise", "bias", "target"):
            if isinstance(value.get(key), dict):  # a number for each pattern of joints
                patterns = value[key].items()
                renamed[key] = {name: x for pattern, x in patterns for name in self.counterparts("joints", pattern)}
        return renamed


def _roles(walker: Walker, kind: str) -> dict[str, str]:
    """Of the joints, or of the links that have shapes or are the heaviest of their bodies."""
    if kind == "joints":
        chains = walker.chains.values()
        return {joint: walker.role(chain[: depth + 1]) for chain in chains for depth, joint in enumerate(chain)}
    feet = [leg.foot for leg in walker.legs]
    return {
        name: "foot" if name in feet else walker.role(chain)
        for name, chain in walker.chains.items()
        if walker.links[name]["shapes"]
    }


def _picks_nothing(term: Any) -> bool:
    return isinstance(term, dict) and [] in (term.get("joints"), term.get("links"))


def _heaviest_of_each_body(walker: Walker, links: list[str]) -> list[str]:
    """A body's shapes and its mass are often in different links."""
    bodies = dict.fromkeys(walker.chains[link] for link in links)
    members = ([name for name, chain in walker.chains.items() if chain == body] for body in bodies)
    return [max(names, key=lambda name: walker.links[name]["mass"]) for names in members]


def _alternating_phases(walker: Walker) -> list[float]:
    """Each foot is half a period from its neighbours: a biped's walk, a quadruped's trot, a hexapod's tripods."""
    phases = []
    for x, y, _ in (leg.place for leg in walker.legs):
        ahead = sum((other.place[1] > 0) == (y > 0) and other.place[0] > x for other in walker.legs)
        phases.append(0.5 * int((ahead + int(y < 0)) % 2))
    return phases


def _quoted(name: str) -> str:
    return f'"{name}"' if "." in name else name


def is_config(file: Path) -> bool:
    return file.suffix.lower() in (".yaml", ".yml", ".json")


def has_task(config: Path) -> bool:
    """True also for a file that cannot be read, so that it is refused in the words of the config's own reader."""
    with suppress(OSError, yaml.YAMLError):
        keys = yaml.safe_load(config.read_bytes())
        return not isinstance(keys, dict) or "task" in keys or not keys.get("robots")
    return True


def _scene_of(source: Path) -> Table:
    """The config, or the one that `droves init` writes for a model less its estimates, with `folder` spelt out."""
    if is_config(source):
        loaded = load_config(source, ())
        return keys_of(loaded) | {"folder": str(loaded.folder.resolve())}
    starter = yaml.safe_load(_core.starter_config(source))
    robot = starter["robots"][0]
    robot["joints"] = {
        name: {"position": joint["position"]} for name, joint in robot.get("joints", {}).items() if "position" in joint
    }
    robot["cylinders"] = "capsule"  # which is cheaper
    return {key: starter[key] for key in ("packages", "robots") if key in starter}


def _make_relative(scene: Table, out: Path) -> None:
    entries = [scene] if "folder" in scene else scene["robots"]
    for entry in entries:
        for key in entry.keys() & {"folder", "urdf", "mjcf"}:
            entry[key] = os.path.relpath(Path(entry[key]).resolve(), out.resolve())


def derive(source: Path, out: Path, *, rough: bool, overrides: Sequence[str] = ()) -> str:
    """The text of a config in the folder `out`. What a `source` that is itself a config says is kept."""
    scene = _scene_of(source)
    try:
        new = Walker(source, scene)
    except InputError as error:
        raise InputError(f"{error}. Any other robot needs a config with a task") from None
    if not (is_config(source) and new.has_gains):
        new.crouch()
    template = _core.examples_folder() / "configs" / ("walk_biped.yaml" if len(new.legs) == 2 else "walk.yaml")
    config = keys_of(load_config(template, ()))
    (old_entry,) = config["robots"]
    adaptation = Adaptation(Walker(template, config | {"folder": template.parent}), new)

    config["task"] = adaptation.task(config["task"])
    timestep = float(scene.get("timestep") or config["timestep"])
    config["task"]["every"] = max(1, round(config["task"]["every"] * config["timestep"] / timestep))
    config["randomize"] = adaptation.draws(config["randomize"], old_entry["name"], new.name)
    if isinstance(ground := scene.get("ground"), dict) and "friction" in ground:
        ratio, draw = ground["friction"] / config["ground"]["friction"], config["randomize"]["ground.friction"]
        draw["uniform"] = [float(f"{ratio * end:.3g}") for end in draw["uniform"]]
    config["train"]["symmetry"] = config["train"].get("symmetry", False) and new.is_symmetric()
    scene["robots"][0] = adaptation.robot(old_entry, scene["robots"][0])
    _make_relative(scene, out)
    if rough:
        roughen(config, new.base, new.height)
    for key, value in scene.items():
        if key in ("randomize", "train"):
            config[key] |= value or {}
        elif key == "sensors":
            config[key] = [*(value or []), *config.get(key, [])]
        elif key not in ("control", "duration", "worlds", "fit"):
            config[key] = value
    if overrides:
        config["set"] = list(overrides)
    header = (
        f"# {template.name}, adapted by `droves train` to {source.name}, which stands {new.height:.3f} m high on "
        f"{len(new.legs)} legs.\n# What that file does not give is an estimate. Edit this config, and train with it.\n"
    )
    return header + yaml.safe_dump(config, sort_keys=False, default_flow_style=None, width=120)
