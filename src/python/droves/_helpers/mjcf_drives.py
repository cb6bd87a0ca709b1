"""The actuators of an MJCF model, as the drives of its joints."""

from dataclasses import dataclass

import mujoco
import numpy as np

from droves._helpers import Json
from droves._helpers.mjcf_couplings import Couplings, Linear
from droves._helpers.mjcf_model import Model, Vector

_COMMANDS = ("target", "velocity_target", "force")
_ENDLESS = np.array([-np.inf, np.inf])


@dataclass(frozen=True)
class _Actuator:
    """Its torque on the joint is gain * control + bias - kp * q - kd * v, within `torques`."""

    index: int
    gear: float
    gain: float
    bias: float
    kp: float
    kd: float
    controls: Vector
    torques: Vector

    @property
    def command(self) -> str:
        return _COMMANDS[0 if self.kp > 0 else 1 if self.kd > 0 else 2]

    @property
    def pushes(self) -> Vector:
        """The range of gain * control + bias."""
        pushes = self.bias + (np.sort(self.gain * self.controls) if self.gain else np.zeros(2))
        return np.clip(pushes, *self.torques) if self.command == "force" else pushes


def bounds_json(bounds: Vector) -> list[float | None]:
    return [float(bound) if np.isfinite(bound) else None for bound in bounds]


def _is_symmetric(bounds: Vector) -> bool:
    return bool(np.isclose(bounds[0], -bounds[1], rtol=1e-12, atol=0))


class Drives:
    def __init__(self, model: Model, couplings: Couplings) -> None:
        self._model, self._m, self._couplings = model, model.m, couplings
        self._of_joint: dict[int, list[_Actuator]] = {joint: [] for joint in couplings.of_joint}
        m = model.m
        for index, group in enumerate(m.actuator_group if model.is_on("ACTUATION") else ()):
            if not (0 <= group < 31 and m.opt.disableactuator >> group & 1):
                self._add(index)

    def of_joint(self, joint: int) -> Json:
        """The joint's keys. Its `armature` and `damping` are only what the actuators add."""
        model, actuators = self._model, self._of_joint[joint]
        ranges = {
            command: np.sum([each.pushes for each in own], axis=0) / self._gain(joint, command) if own else _ENDLESS
            for command in _COMMANDS
            for own in [[each for each in actuators if each.command == command]]
        }
        torques = self._m.jnt_actfrcrange[joint] if self._m.jnt_actfrclimited[joint] else _ENDLESS
        if actuators and all(each.command == "force" for each in actuators):
            torques = np.clip(ranges["force"], *torques)
            ranges["force"] = _ENDLESS if _is_symmetric(torques) else torques
        elif actuators:
            torques = np.clip(np.sum([each.torques for each in actuators], axis=0), *torques)
            has_own_limit = any(each.command != "force" and np.isfinite(each.torques).any() for each in actuators)
            if not _is_symmetric(torques) or (has_own_limit and len(actuators) > 1):
                model.lacks("force_limits", model.name("joint", joint))

        def reflected(array: str) -> float:
            return float(sum(each.gear**2 * model.optional(array, each.index) for each in actuators))

        return {
            "kp": float(sum(each.kp for each in actuators)),
            "kd": float(sum(each.kd for each in actuators)),
            "effort": bounds_json(np.abs(torques).max(keepdims=True))[0],
            "command_ranges": [bounds_json(ranges[command]) for command in _COMMANDS],
            "delay": float(max((model.optional("actuator_delay", each.index) for each in actuators), default=0)),
            "armature": reflected("actuator_armature"),
            "damping": reflected("actuator_damping"),
        }

    def actuators_of(self, joints: list[int]) -> list[Json]:
        """In the order of the file."""
        return [
            {
                "name": self._model.name("actuator", each.index),
                "joint": self._model.name("joint", joint),
                "command": each.command,
                "scale": each.gain / self._gain(joint, each.command),
                "offset": each.bias / self._gain(joint, each.command) + 0.0,
            }
            for each, joint in sorted(((a, j) for j in joints for a in self._of_joint[j]), key=lambda at: at[0].index)
        ]

    def target(self, joint: int, controls: Vector) -> float | None:
        """What some controls give; None for a joint without a position actuator."""
        pushes = [
            each.gain * np.clip(controls[self._control_of(each.index)], *each.controls) + each.bias
            for each in self._of_joint[joint]
            if each.command == "target"
        ]
        return float(sum(pushes) / self._gain(joint, "target")) if pushes else None

    def _gain(self, joint: int, command: str) -> float:
        if command == "force":
            return 1
        return sum(each.kp if command == "target" else each.kd for each in self._of_joint[joint])

    def _control_of(self, index: int) -> int:
        return int(self._m.actuator_ctrladr[index]) if hasattr(self._m, "actuator_ctrladr") else index

    def _add(self, index: int) -> None:
        model, m = self._model, self._m
        name = model.name("actuator", index)
        gain_type, bias_type = mujoco.mjtGain(m.actuator_gaintype[index]), mujoco.mjtBias(m.actuator_biastype[index])
        gains, biases = m.actuator_gainprm[index], m.actuator_biasprm[index, :3] * (bias_type.name == "mjBIAS_AFFINE")
        if m.actuator_dyntype[index] == mujoco.mjtDyn.mjDYN_MUSCLE or gain_type.name == "mjGAIN_MUSCLE":
            return model.lacks("muscles", name)
        length = self._length_of(index)
        if length is None:
            return None
        has_plain_gain = gain_type.name == "mjGAIN_FIXED" or (
            gain_type.name == "mjGAIN_AFFINE" and not gains[1:3].any()
        )
        has_plain_bias = bias_type.name in ("mjBIAS_NONE", "mjBIAS_AFFINE") and max(biases[1:]) <= 0
        is_direct = m.actuator_dyntype[index] == mujoco.mjtDyn.mjDYN_NONE and m.actuator_plugin[index] < 0
        if not (has_plain_gain and has_plain_bias and is_direct) or np.any(
            model.optional("actuator_dampingpoly", index)
        ):
            return model.lacks("actuators", name)

        output = int(m.actuator_outadr[index]) if hasattr(m, "actuator_outadr") else index
        control, own_gear = self._control_of(index), m.actuator_gear[output, 0]
        gear = float(own_gear * length.slope)
        clamps = m.actuator_ctrllimited[control] and model.is_on("CLAMPCTRL")
        forces = m.actuator_forcerange[index] if m.actuator_forcelimited[index] else _ENDLESS
        if (
            m.actuator_trntype[index] == mujoco.mjtTrn.mjTRN_TENDON
            and m.tendon_actfrclimited[m.actuator_trnid[index, 0]]
        ):
            forces = np.clip(forces, *m.tendon_actfrcrange[m.actuator_trnid[index, 0]])
        actuator = _Actuator(
            index=index,
            gear=gear,
            gain=float(gear * gains[0]),
            bias=float(gear * (biases[0] + biases[1] * own_gear * length.offset)),
            kp=float(abs(biases[1]) * gear**2),
            kd=float(abs(biases[2]) * gear**2),
            controls=m.actuator_ctrlrange[control] if clamps else _ENDLESS,
            torques=np.sort(gear * forces) if gear else np.zeros(2),
        )
        return self._of_joint[length.joint].append(actuator)

    def _length_of(self, index: int) -> Linear | None:
        """Of its transmission, before the gear."""
        model, m = self._model, self._m
        kind, subject = mujoco.mjtTrn(m.actuator_trntype[index]).name, int(m.actuator_trnid[index, 0])
        if kind == "mjTRN_TENDON":
            length = self._couplings.length_of(subject)
            if length is None:
                model.lacks("tendons", model.name("tendon", subject))
            return length
        is_on_joint = kind in ("mjTRN_JOINT", "mjTRN_JOINTINPARENT")
        if is_on_joint and model.is_scalar(subject):
            return Linear(subject)
        if not (is_on_joint and m.jnt_type[subject] == mujoco.mjtJoint.mjJNT_BALL):
            model.lacks("actuators", model.name("actuator", index))
        return None
