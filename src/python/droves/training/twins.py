"""Finds, from a robot's shape alone, which joint and link is the mirror image of which.

The mirror is the xz plane of the task's base, with the joints at rest.
"""

from difflib import SequenceMatcher

import numpy as np

from droves._core import InputError
from droves._simulator import Simulator

FLIP = np.array([1.0, -1, 1])  # what the mirror does to a vector; one of rotation gets the opposite signs
TOLERANCE = 0.08  # in radians, and in sizes of the robot


class Twins:
    def __init__(self, sim: Simulator, base: str, rest: dict[str, float]) -> None:
        """Moves the first world of a simulator on the CPU into the pose."""
        for name, angle in rest.items():
            sim.q[0, sim.joint(name).q_index] = angle
        poses = np.array(sim.link_poses()[0])
        origin, (x, y, z, w) = poses[sim.link_index(base), :3], poses[sim.link_index(base), 3:]
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        axes = np.eye(3) + 2 * w * cross + 2 * cross @ cross

        columns = [sim.joint(name).v_index for name in rest]
        motions = np.stack([np.asarray(sim.jacobian(link))[0][:, columns].T for link in sim.link_names])
        moves = np.abs(motions).max(axis=2) > 1e-9  # (links, joints)
        places = (poses[:, :3] - origin) @ axes
        size = max(np.linalg.norm(places[moves.any(axis=1)], axis=1).max(initial=0), 1e-3)
        self._sim, self._joints, self._moves, self._places = sim, list(rest), moves, places / size

        # Each joint's first link, and the twist that the joint gives it, about the base's origin.
        first = np.where(moves, moves.sum(axis=1, keepdims=True), np.inf).argmin(axis=0)
        linear, angular = np.split(motions[first, np.arange(len(rest))], 2, axis=1)
        linear, angular = linear @ axes, angular @ axes
        self._twists = np.hstack([(linear - np.cross(angular, places[first])) / size, angular])
        self._origins, self._depths = self._places[first], moves[first].sum(axis=1)

    def of_joint(self, name: str) -> tuple[str, float]:
        """With the sign that a motion from rest gets in the mirror."""
        own = self._joints.index(name)
        image, signs = self._twists[own] * np.hstack([FLIP, -FLIP]), np.array([1.0, -1.0])
        misses = np.linalg.norm(self._twists - signs[:, None, None] * image, axis=2)
        misses += np.linalg.norm(self._origins - FLIP * self._origins[own], axis=1) + (
            self._depths != self._depths[own]
        )
        sign, twin = np.unravel_index(misses.argmin(), misses.shape)
        if misses.min() > TOLERANCE:
            raise InputError(f"no joint is the mirror image of {name}, at rest")
        return self._joints[twin], float(signs[sign])

    def of_link(self, name: str) -> str:
        own, names = self._sim.link_index(name), self._sim.link_names
        chain = {self.of_joint(joint)[0] for joint, moves in zip(self._joints, self._moves[own], strict=True) if moves}
        is_on_chain = (self._moves == [joint in chain for joint in self._joints]).all(axis=1)
        misses = np.where(is_on_chain, np.linalg.norm(self._places - FLIP * self._places[own], axis=1), np.inf)
        if misses.min() > TOLERANCE:
            raise InputError(f"no link is the mirror image of {name}, at rest")
        nearest = [names[index] for index in np.flatnonzero(misses <= misses.min() + 1e-3)]
        return max(nearest, key=lambda other: SequenceMatcher(None, name, other).ratio())  # welded links may coincide
