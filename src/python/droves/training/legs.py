"""Finds a robot's legs and feet from its shape alone, and bends them into a stance."""

import dataclasses
import json
import warnings
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from droves import _core
from droves._config import ConfigWarning
from droves._core import InputError
from droves._simulator import Simulator
from droves.training.twins import Twins

Numbers: TypeAlias = NDArray[Any]

WORLDS = 256  # each tries another height or pose
FOOT_BAND = 0.2  # a limb is a leg if it ends within this share of the base's height above the ground
STANCE = 0.78  # of the legs' reach
BIPED_STANCE = 0.95
KNEE = 0.55  # about how far down from its base a biped has its knees


def rotate(quaternion: Numbers, vector: Numbers) -> Numbers:
    twice = 2 * np.cross(quaternion[..., :3], vector)
    return np.asarray(vector + quaternion[..., 3:] * twice + np.cross(quaternion[..., :3], twice))


def inverse(quaternion: Numbers) -> Numbers:
    return np.asarray(quaternion * [-1, -1, -1, 1])


@dataclasses.dataclass(frozen=True)
class Leg:
    joints: tuple[str, ...]  # from the base outwards
    foot: str
    tip: Numbers  # about where the foot meets the ground, in its frame
    place: Numbers  # of the tip in the starting pose, from the base
    shared: int  # how many of the first joints carry another leg too, as a spine's do

    @property
    def own_joints(self) -> tuple[str, ...]:
        return self.joints[self.shared :]


class Walker:
    """A floating robot in its starting pose.

    Args:
        source: The robot's file, or the config that holds it.
        config: A config of which it is the first robot, with `folder` or with absolute paths.
    """

    def __init__(self, source: Path, config: dict[str, Any]) -> None:
        description = json.loads(_core.inspect(source))["robots"][0]
        self.name: str = description["name"]
        self.has_gains = any(joint["kp"] for joint in description["joints"])
        self.has_armature = any(joint["armature"] for joint in description["joints"])
        self.mass: float = description["mass"]
        self.links = {link["name"]: link for link in description["links"]}
        self.chains: dict[str, tuple[str, ...]] = {}  # the joints between the base and each link
        for name, link in self.links.items():
            self.chains[name] = (*self.chains[link["parent"]], *link["joints"]) if link["parent"] else ()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConfigWarning)  # the Env will give them
            scene = {
                key: value for key, value in config.items() if key in ("folder", "packages", "meshes", "convex_parts")
            }
            # All contact is then with the ground.
            scene |= {"ground": {}, "robots": [config["robots"][0] | {"self_collision": False}]}
            self.sim = Simulator(scene, WORLDS, device="cpu", precision="f64", threads=1)
        if not self.sim.free_bodies or self.sim.free_bodies[0].q_index != 0:
            raise InputError(f"{source}: the robot seems to have a fixed base, expected one that stands on legs")
        self.base = description["links"][0]["name"]
        self.q = np.array(self.sim.q[0])
        self.first_pose = self.pose
        heights = self._touching_heights()
        self.height = max(heights.values(), default=0.0)  # of the base, when the feet touch the ground
        self.legs = self._find_legs(heights)
        if len(self.legs) < 2:
            raise InputError(
                f"{source}: found {len(self.legs)} limbs of two or more joints whose collision shapes reach the "
                "ground, expected two or more legs"
            )

    @property
    def pose(self) -> dict[str, float]:
        return {name: float(self.q[self.sim.joint(name).q_index]) for name in self.sim.joint_names}

    def role(self, chain: tuple[str, ...]) -> str:
        """Of the last joint of a chain from the base, and of the links that this joint carries."""
        leg = next((leg for leg in self.legs if len(chain) > leg.shared and leg.joints[: len(chain)] == chain), None)
        if len(self.legs) > 2:
            return "body" if leg is None else ("shank", "thigh", "hip")[min(len(leg.joints) - len(chain), 2)]
        if not chain:
            return "body"
        self.sim.q = self.q
        if leg is None:
            carried = [link for link, other in self.chains.items() if other[: len(chain)] == chain]
            sides = [self._frame(link)[0][0, 1] / self.height for link in carried]
            return "waist" if min(sides) < -0.05 and max(sides) > 0.05 else "arm"
        pitches = [depth for depth in range(leg.shared + 1, len(leg.joints) + 1) if self._is_pitch(leg.joints[:depth])]
        knee = min(pitches, key=lambda depth: abs(self._drop(leg.joints[:depth]) - KNEE), default=0)
        part = "knee" if len(chain) == knee else "hip" if len(chain) < knee else "ankle"
        return f"{part} pitch" if len(chain) in pitches else part

    def is_symmetric(self) -> bool:
        twins = Twins(self.sim, self.base, self.pose)
        try:
            for name in self.sim.joint_names:
                twins.of_joint(name)
            return {twins.of_link(leg.foot) for leg in self.legs} == {leg.foot for leg in self.legs}
        except InputError:
            return False

    def _first_link(self, chain: tuple[str, ...]) -> str:
        return next(link for link, other in self.chains.items() if other[: len(chain)] == chain)

    def _is_pitch(self, chain: tuple[str, ...]) -> bool:
        jacobian = np.asarray(self.sim.jacobian(self._first_link(chain)))
        return bool(abs(jacobian[0, 4, self.sim.joint(chain[-1]).v_index]) > 0.7)

    def _drop(self, chain: tuple[str, ...]) -> float:
        """How far below the base a joint is, as a share of the base's height."""
        return float(-self._frame(self._first_link(chain))[0][0, 2] / self.height)

    def crouch(self) -> None:
        """Bends the legs as little as takes the base down to a share of their reach. The feet keep their places."""
        random = np.random.default_rng(0)
        reach = min(self._reach(leg, random) for leg in self.legs)
        height = min(self.height, reach * (BIPED_STANCE if len(self.legs) == 2 else STANCE))
        for leg in self.legs:
            self._bend(leg, np.array([*leg.place[:2], -height]), random)
        self.height = max(self._touching_heights().values())

    def _touching_heights(self) -> dict[str, float]:
        """For each link that does, the height of the base at which it first meets the ground."""
        heights = np.linspace(0.4, 1.2, WORLDS) * self.q[2]
        self.sim.reset()
        self.sim.q = self.q
        self.sim.q[:, 2] = heights
        self.sim.target = list(self.pose.values())
        self.sim.step()
        touches = np.asarray(self.sim.contact_forces())[..., 2].T > 0
        return {
            name: float(heights[row].max()) for name, row in zip(self.sim.link_names, touches, strict=True) if row.any()
        }

    def _find_legs(self, heights: dict[str, float]) -> list[Leg]:
        inner = {chain[:length] for chain in self.chains.values() for length in range(len(chain))}
        feet: dict[tuple[str, ...], str] = {}
        for link in sorted(heights, key=heights.__getitem__):  # so the link that reaches lowest stays
            chain = self.chains[link]
            if len(chain) >= 2 and chain not in inner and heights[link] > (1 - FOOT_BAND) * self.height:
                feet[chain] = link
        self.sim.q = self.q
        shared = {
            chain: max((len({*chain} & {*other}) for other in feet if other != chain), default=0) for chain in feet
        }
        chosen = [link for link in self.sim.link_names if link in feet.values()]
        legs = [self._leg(link, heights[link], shared[self.chains[link]]) for link in chosen]
        return [leg for leg in legs if len(leg.own_joints) >= 2]

    def _leg(self, foot: str, depth: float, shared: int) -> Leg:
        """The tip is where the line from the last joint through the foot's centre of mass meets the ground."""
        shank = self._first_link(self.chains[foot])
        (joint, _), (origin, turn) = ((x[0] for x in self._frame(link)) for link in (shank, foot))
        direction = origin + rotate(turn, np.array(self.links[foot]["com"])) - joint
        if -direction[2] <= 0.5 * np.linalg.norm(direction):
            direction = np.array([0, 0, -1.0])
        place = joint - direction * (depth + joint[2]) / direction[2]
        return Leg(self.chains[foot], foot, rotate(inverse(turn), place - origin), place, shared)

    def _frame(self, link: str) -> tuple[Numbers, Numbers]:
        """In each world, a link's origin from the base's, and its quaternion."""
        pose = np.asarray(self.sim.link_poses())[:, self.sim.link_index(link)]
        return pose[:, :3] - self.q[:3], pose[:, 3:]

    def _limits(self, leg: Leg) -> tuple[list[int], Numbers, Numbers]:
        """The leg's entries in q, and their limits within half a turn of the pose."""
        joints = [self.sim.joint(name) for name in leg.own_joints]
        indices = [joint.q_index for joint in joints]
        lower = np.maximum([joint.lower for joint in joints], self.q[indices] - np.pi)
        return indices, lower, np.minimum([joint.upper for joint in joints], self.q[indices] + np.pi)

    def _reach(self, leg: Leg, random: np.random.Generator) -> float:
        """How far below the base the tip gets, by a random search near the pose."""
        indices, lower, upper = self._limits(leg)
        self.sim.q = self.q
        self.sim.q[1:, indices] = (self.q[indices] + random.normal(0, 0.5, (WORLDS - 1, len(indices)))).clip(
            lower, upper
        )
        origin, turn = self._frame(leg.foot)
        return float(-(origin + rotate(turn, leg.tip))[:, 2].min())

    def _bend(self, leg: Leg, goal: Numbers, random: np.random.Generator) -> None:
        """Damped least squares from many starts, since a straight knee can go either way.

        A leg with joints to spare also keeps its sole level.
        """
        indices, lower, upper = self._limits(leg)
        columns = [self.sim.joint(name).v_index for name in leg.own_joints]
        self.sim.q = self.q
        # A straight knee starts a little inside its limit, which is no tilt to keep.
        self.sim.q[:, indices] = np.where(abs(self.q[indices]) < 0.1, 0, self.q[indices])
        level = self._frame(leg.foot)[1]
        weights = np.repeat([1 / self.height, len(indices) > 3], 3)
        angles = self.q[indices] + random.normal(0, 0.4, (WORLDS, len(indices)))
        for _ in range(12):
            self.sim.q[:, indices] = angles = angles.clip(lower, upper)
            origin, turn = self._frame(leg.foot)
            arm = rotate(turn, leg.tip)
            twist = level[:, :3] * turn[:, 3:] - turn[:, :3] * level[:, 3:] - np.cross(level[:, :3], turn[:, :3])
            error = weights * np.hstack([goal - origin - arm, 2 * twist])
            jacobian = np.asarray(self.sim.jacobian(leg.foot))[:, :, columns]
            jacobian[:, :3] += np.cross(jacobian[:, 3:], arm[..., None], axis=1)
            jacobian *= weights[:, None]
            normal = jacobian.swapaxes(1, 2) @ jacobian + 1e-3 * np.eye(len(indices))
            angles += np.linalg.solve(normal, jacobian.swapaxes(1, 2) @ error[..., None])[..., 0].clip(-0.4, 0.4)

        # Among poses that reach the goal, the nearest; and between equals, the one with the usual knee.
        angles = np.asarray(self.sim.q)[:, indices]
        distance = np.linalg.norm(angles - self.q[indices], axis=1)
        cost = 20 * np.linalg.norm(error, axis=1) + distance + self._knee_cost(leg)
        self.q[indices] = angles[cost.argmin()]

    def _knee_cost(self, leg: Leg) -> Numbers:
        """A quadruped's knee points backwards, and a biped's forwards."""
        links = [self._first_link(leg.joints[: depth + 1]) for depth in range(leg.shared, len(leg.joints))]
        ahead = np.array([self._frame(link)[0][:, 0] for link in links]) / self.height
        return np.asarray(0.1 * ahead[-1] if len(self.legs) > 2 else -5 * ahead.sum(axis=0))
