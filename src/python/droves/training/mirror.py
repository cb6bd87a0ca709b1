"""What a task's observations and actions become when the world is mirrored from left to right."""

import dataclasses
import warnings
from collections.abc import Hashable, Sequence

import torch
from torch import Tensor, nn

from droves._config import ConfigWarning
from droves._core import InputError
from droves._env import Env
from droves._keys import Table
from droves._simulator import Simulator
from droves.training.source import Task
from droves.training.twins import Twins

PARTS = ("x", "y", "z", "length", "level_length")
VECTOR, ROTATION = (1, -1, 1, 1, 1), (-1, 1, -1, 1, 1)  # the signs of those parts; a quaternion's are a rotation's
MIRRORED_COMMANDS = ("velocity.x", "velocity.y", "velocity.yaw", "goal.x", "goal.y", "goal.z")
VECTOR_SIGNALS = {
    "linear_velocity": VECTOR,
    "gravity": VECTOR,
    "position": VECTOR,
    "contact_force": VECTOR,
    "angular_velocity": ROTATION,
    "angular_momentum": ROTATION,
    "orientation": ROTATION,
}


class Mirror(nn.Module):
    sources: Tensor
    gains: Tensor
    shifts: Tensor

    def __init__(self, columns: Sequence["Column"]) -> None:
        super().__init__()
        for name in ("source", "gain", "shift"):
            self.register_buffer(
                f"{name}s", torch.tensor([getattr(column, name) for column in columns]), persistent=False
            )

    def forward(self, values: Tensor) -> Tensor:
        return torch.addcmul(self.shifts, values.index_select(1, self.sources), self.gains)


@dataclasses.dataclass(frozen=True)
class Column:
    """In the mirror it holds gain times the column `source`, plus shift."""

    source: int
    gain: float
    shift: float


@dataclasses.dataclass(frozen=True)
class Quantity:
    """In the mirror it is gain times the quantity `twin`, plus shift."""

    name: Hashable
    twin: Hashable
    gain: float = 1.0
    shift: float = 0.0


def _columns(quantities: list[Quantity], scales: list[float], offsets: list[float]) -> list[Column]:
    """For columns that hold scale times (quantity - offset)."""
    names, columns = [each.name for each in quantities], []
    for each, scale, offset in zip(quantities, scales, offsets, strict=True):
        if each.twin not in names:
            raise InputError(f"there is {each.name}, but not its mirror image {each.twin}")
        source = names.index(each.twin)
        gain = scale * each.gain / scales[source] if scales[source] else 0.0
        columns.append(Column(source, gain, scale * (each.gain * offsets[source] + each.shift - offset)))
    return columns


def _joined(blocks: list[list[Column]]) -> list[Column]:
    columns: list[Column] = []
    for block in blocks:
        columns += [dataclasses.replace(each, source=each.source + len(columns)) for each in block]
    return columns


class _Mirroring:
    def __init__(self, env: Env, task: Task) -> None:
        self.described, self.keys = env.describe(), task.keys
        self.rest = {joint["name"]: joint["rest"] for joint in self.described["joints"]}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConfigWarning)  # the Env has given them
            self.sim = Simulator(task.config, 1, device="cpu", precision="f64", threads=1)
        self.twins = Twins(self.sim, self.described["base"], self.rest)
        self.actions = self._actions()

    def _joint(self, name: str, is_position: bool) -> Quantity:
        twin, sign = self.twins.of_joint(name)
        return Quantity(name, twin, sign, self.rest[name] - sign * self.rest[twin] if is_position else 0.0)

    def _actions(self) -> list[Column]:
        """A joint's twin may be in another entry of the same type."""
        quantities, scales, offsets = [], [], []
        for entry in self.described["actions"]:
            if entry["type"] in ("gripper", "end_effector", "reference", "custom"):
                raise InputError(f"actions of the type {entry['type']} have no mirror image")
            for joint in (self._joint(name, entry["type"] == "position") for name in entry["joints"]):
                kind = f"a {entry['type']} action for "
                quantities.append(dataclasses.replace(joint, name=f"{kind}{joint.name}", twin=f"{kind}{joint.twin}"))
            scales += [1 / scale if scale else 0.0 for scale in entry["scale"]]
            offsets += entry["offset"]
        return _columns(quantities, scales, offsets)

    def _clock_sign(self) -> float:
        """The mirror image of a walk or a trot is the same gait half a period later; that of a bound is itself."""
        feet, rewards = self.described["feet"], (self.keys["task"].get("rewards") or {}).values()
        gaits = [term["phases"] for term in rewards if isinstance(term, dict) and isinstance(term.get("phases"), list)]
        twins = [feet.index(twin) if (twin := self.twins.of_link(foot)) in feet else None for foot in feet]
        lags = {
            round(float(own) - float(gait[twin]), 6) % 1
            for gait in gaits
            for own, twin in zip(gait, twins, strict=True)
            if twin is not None
        }
        if not (lags <= {0.5} or lags == {0}):
            raise InputError("the gait's left and right feet are neither in phase nor half a period apart")
        return 1.0 if lags == {0} else -1.0

    def _vectors(self, term: Table) -> list[Quantity]:
        base, is_turn = self.described["base"], term["type"] == "orientation"
        if term.get("frame", "world") not in ("world", base) or (is_turn and term["links"] != [base]):
            raise InputError("it is in the axes of another link than the base")
        form = term.get("as", "quaternion" if is_turn else "vector")
        if form not in ("quaternion", "vector"):
            raise InputError(f"a rotation as {form} has no mirror image")
        parts = term.get("parts", range(4 if form == "quaternion" else 3))
        indices = [PARTS.index(part) if part in PARTS else int(part) for part in parts]
        signs = VECTOR_SIGNALS[term["type"]]
        pairs = [(link, self.twins.of_link(link)) for link in term["links"]]
        return [Quantity(f"{link}[{i}]", f"{twin}[{i}]", signs[i]) for link, twin in pairs for i in indices]

    def _sensor(self, term: Table) -> list[Quantity]:
        name = self._given(term)["sensor"]
        sensor = next(each for each in self.keys["sensors"] if each.get("name", each["type"]) == name)
        link, position = sensor.get("link"), sensor.get("position", [0, 0, 0])
        is_central = (
            link and self.twins.of_link(link) == link and isinstance(position, list) and float(position[1]) == 0
        )
        if is_central and sensor["type"] == "height_scan":
            rows, across = self.sim.sensor(name).shape[1:]
            return [Quantity(i, i + across - 1 - 2 * (i % across)) for i in range(rows * across)]
        if is_central and sensor["type"] == "imu" and link == self.described["base"] and "orientation" not in sensor:
            return [Quantity(i, i, sign) for i, sign in enumerate(VECTOR[:3] + ROTATION[:3] + VECTOR[:3])]
        raise InputError(
            "of sensors, only a height scan in the middle or an unturned IMU on the base has a mirror image"
        )

    def _given(self, term: Table) -> Table:
        given: Table = self.keys["task"]["observations"][term["group"]]["terms"][term["name"]] or {}
        return given

    def _quantities(self, term: Table) -> list[Quantity]:
        kind = term["type"]
        against = self._given(term).get("against", "ground")
        if against != "ground" and self.twins.of_link(against) != against:
            raise InputError(f"its contact is against {against}, which is on one side")
        if kind.startswith("joint_"):
            joints = [self._joint(name, kind in ("joint_position", "joint_target")) for name in term["joints"]]
            return [dataclasses.replace(each, gain=1.0) for each in joints] if kind == "joint_power" else joints
        if kind in VECTOR_SIGNALS:
            return self._vectors(term)
        if kind in ("height", "contact", "air_time", "contact_time"):
            return [Quantity(link, self.twins.of_link(link)) for link in term.get("links", self.described["feet"])]
        if kind == "action":
            whole = [Quantity(i, each.source, each.gain, each.shift) for i, each in enumerate(self.actions)]
        elif kind == "command":
            if others := [name for name in self.described["commands"] if name not in MIRRORED_COMMANDS]:
                raise InputError(f"the command {others[0]} has no mirror image")
            whole = [
                Quantity(name, name, -1 if name.endswith((".y", ".yaw")) else 1) for name in self.described["commands"]
            ]
        elif kind in ("clock", "time"):
            whole = [Quantity(i, i, self._clock_sign() if kind == "clock" else 1) for i in range(term["size"])]
        elif kind == "sensor":
            whole = self._sensor(term)
        else:
            raise InputError(f"the type {kind} has no mirror image")
        return (
            [whole[PARTS.index(part) if part in PARTS else int(part)] for part in term["parts"]]
            if "parts" in term
            else whole
        )

    def observations(self, name: str) -> list[Column]:
        group, blocks = self.described["observations"][name], []
        is_by_term = group.get("history_order") == "term"
        for term in group["terms"]:
            try:
                block = _columns(self._quantities(term | {"group": name}), term["scale"], term["offset"])
            except InputError as error:
                raise InputError(f"in the observation {term['name']}, {error}") from None
            blocks += [block] * (term.get("history", group["history"]) if is_by_term else 1)
        return _joined(blocks * (1 if is_by_term else group["history"]))


def find_mirrors(env: Env, task: Task, group: str) -> tuple[Mirror, Mirror]:
    """Of a group of observations, and of the actions."""
    try:
        mirroring = _Mirroring(env, task)
        return Mirror(mirroring.observations(group)), Mirror(mirroring.actions)
    except InputError as error:
        raise InputError(f"{task.file}: train.symmetry does not fit this task: {error}. Set it to false") from None
