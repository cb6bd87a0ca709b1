"""A heavy load swings on a line of light links, from a fixed point or from a driven carriage."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation import urdf
from validation.engine import GRAVITY, TIMESTEP, Engine, Numbers, Scene, steps_in
from validation.geometry import X, Y, Z, length

ANGLES = np.array([0.05, 0.25])  # rad from the vertical, at the start in each world
TRAVEL = 0.4  # of the line's length, which the carriage goes in 2 s


@dataclass(frozen=True)
class Line:
    links: int
    length: float
    link_mass: float
    load: float
    damping: float

    def robot(self, *, carriage: bool) -> Scene:
        """The load is welded to the end of the last link."""
        piece = self.length / self.links
        parts, parent, at = [urdf.WORLD], "world", 0 * Z
        joints: Scene = {"joint_*": {"damping": self.damping}}
        if carriage:
            parts.append(urdf.box("carriage", 5, [0.2, 0.1, 0.1]))
            parts.append(urdf.joint("rail", "prismatic", "world", "carriage", X, at, urdf.limits(-5, 5)))
            parent, joints["rail"] = "carriage", {"kp": 20000, "kd": 1000}
        for index in range(self.links):
            parts.append(urdf.box(f"link_{index}", self.link_mass, [0.005, 0.005, piece], -piece / 2 * Z))
            parts.append(urdf.hinge(f"joint_{index}", parent, f"link_{index}", Y, at))
            parent, at = f"link_{index}", -piece * Z
        parts += [urdf.box("load", self.load, 3 * [piece / 4]), urdf.joint("hook", "fixed", parent, "load", Y, at)]
        return {"urdf": urdf.write(*parts), "joints": joints}

    @property
    def swinging_length(self) -> float:
        """That of the simple pendulum which swings as the straight line and its load do."""
        mass = self.links * self.link_mass
        return self.length * (self.load + mass / 3) / (self.load + mass / 2)


LINES = (Line(6, 0.6, 0.01, 5.0, 0), Line(16, 2.4, 0.02, 20.0, 0.001), Line(4, 0.5, 0.002, 0.4, 0.00001))


def swing_error(engine: Engine, *, carriage: bool) -> Iterator[Numbers]:
    """The load's distance from a rigid pendulum's over 4 s, over the length of the line [%].

    That pendulum hangs from the simulated carriage, whose acceleration is a: L θ'' = a cos θ - g sin θ.
    """
    for line in LINES:
        batch = engine({"robots": [line.robot(carriage=carriage)]}, len(ANGLES))
        q, v = batch.state()
        q[:, int(carriage)] = ANGLES
        batch.set_state(q, v)
        angle, rate, speed, target = ANGLES.copy(), 0 * ANGLES, 0 * ANGLES, 0 * q
        for time in TIMESTEP * np.arange(steps_in(4)):
            target[:, 0] = carriage * TRAVEL * line.length * (1 - np.cos(np.pi * min(time / 2, 1))) / 2
            batch.set_target(target)
            batch.advance(TIMESTEP)
            q, v = batch.state()
            push, speed = carriage * v[:, 0] - speed, carriage * v[:, 0]
            rate += (push * np.cos(angle) - TIMESTEP * GRAVITY * np.sin(angle)) / line.swinging_length
            angle += TIMESTEP * rate
            hanging = -line.length * (np.sin(angle)[:, None] * X + np.cos(angle)[:, None] * Z)
            yield 100 * length(batch.poses("load")[0][:, :3] - carriage * q[:, :1] * X - hanging) / line.length
