"""The equalities and fixed tendons of an MJCF model that tie joints together."""

from dataclasses import dataclass

import mujoco
import numpy as np

from droves._helpers.mjcf_model import Model


@dataclass(frozen=True)
class Linear:
    """slope * q + offset, where q is the position of a joint."""

    joint: int
    slope: float = 1.0
    offset: float = 0.0


# The factor of each joint in a sum of their positions.
Sum = dict[int, float]


class Couplings:
    def __init__(self, model: Model, tree_of: dict[int, int]) -> None:
        """`tree_of` gives the number of each body's tree."""
        self._model, self._m, self._tree_of = model, model.m, tree_of
        m = model.m
        on_joint = np.isin(
            m.actuator_trntype, [mujoco.mjtTrn.mjTRN_JOINT.value, mujoco.mjtTrn.mjTRN_JOINTINPARENT.value]
        )
        self._actuated = set(m.actuator_trnid[on_joint, 0])
        self.of_joint = {joint: Linear(joint) for joint in range(m.njnt) if model.is_scalar(joint)}  # by its leader
        self.locked: dict[int, float] = {}
        for equality in range(m.neq if model.is_on("EQUALITY") else 0):
            if m.eq_active0[equality] and m.eq_type[equality] == mujoco.mjtEq.mjEQ_JOINT:
                self._add(equality, "joint")
            elif m.eq_active0[equality] and m.eq_type[equality] == mujoco.mjtEq.mjEQ_TENDON:
                self._add(equality, "tendon")
        for tendon in filter(self._acts_by_itself, range(m.ntendon)):
            model.lacks("tendons", model.name("tendon", tendon))

    def length_of(self, tendon: int) -> Linear | None:
        """None unless it is a fixed tendon whose joints all move as one."""
        terms = self._sum_of("tendon", tendon)
        if terms is None:
            return None
        by_leader, offset = self._by_leaders(terms)
        return Linear(*by_leader.popitem(), offset) if len(by_leader) == 1 else None

    def _acts_by_itself(self, tendon: int) -> bool:
        passive = ("stiffness", "stiffnesspoly", "damping", "dampingpoly", "frictionloss", "armature")
        is_limited = self._m.tendon_limited[tendon] and self._model.is_on("LIMIT")
        return bool(is_limited or any(np.any(self._model.optional(f"tendon_{key}", tendon)) for key in passive))

    def _sum_of(self, kind: str, index: int) -> Sum | None:
        m = self._m
        if kind == "joint":
            return {int(index): 1.0}
        terms: Sum = {}
        for wrap in range(m.tendon_adr[index], m.tendon_adr[index] + m.tendon_num[index]):
            if m.wrap_type[wrap] != mujoco.mjtWrap.mjWRAP_JOINT:
                return None
            terms[int(m.wrap_objid[wrap])] = terms.get(int(m.wrap_objid[wrap]), 0) + float(m.wrap_prm[wrap])
        return terms

    def _by_leaders(self, terms: Sum) -> tuple[Sum, float]:
        by_leader: Sum = {}
        for joint, factor in terms.items():
            own = self.of_joint[joint]
            by_leader[own.joint] = by_leader.get(own.joint, 0) + factor * own.slope
        offset = sum(factor * self.of_joint[joint].offset for joint, factor in terms.items())
        return {leader: factor for leader, factor in by_leader.items() if abs(factor) > 1e-12}, offset

    def _add(self, equality: int, kind: str) -> None:
        """MuJoCo asks that x - x0 = c0 + c1 (y - y0) + ..., where x0 and y0 are the lengths at `qpos0`."""
        m = self._m
        coefficients, first, second = m.eq_data[equality, :5], m.eq_obj1id[equality], m.eq_obj2id[equality]
        x, y = self._sum_of(kind, first), {} if second < 0 else self._sum_of(kind, second)
        if x is not None and y is not None and not (y and np.any(coefficients[2:])):
            terms = {joint: x.get(joint, 0) - coefficients[1] * y.get(joint, 0) for joint in x | y}
            by_leader, offset = self._by_leaders(terms)
            value = coefficients[0] + sum(f * m.qpos0[m.jnt_qposadr[joint]] for joint, f in terms.items()) - offset
            if len(by_leader) <= 2 and len({self._tree_of[m.jnt_bodyid[joint]] for joint in by_leader}) <= 1:
                return self._tie(by_leader, float(value))
        if kind == "tendon":
            return self._model.lacks("tendons", self._model.name("tendon", first))
        return self._model.lacks("equalities", self._model.name("equality", equality))

    def _tie(self, terms: Sum, value: float) -> None:
        """Makes the sum equal the value. The leader is a joint with an actuator, or else the first."""
        joints = sorted(terms, key=lambda joint: (joint not in self._actuated, joint))
        if len(joints) == 1:
            self.locked[joints[0]] = value / terms[joints[0]]
        elif joints:
            leader, follower = joints
            slope, offset = -terms[leader] / terms[follower], value / terms[follower]
            for joint, own in self.of_joint.items():
                if own.joint == follower:
                    self.of_joint[joint] = Linear(leader, float(own.slope * slope), own.slope * offset + own.offset)
