"""Boxes and balls on a slope, which is tilted gravity, a tilted fixed box, or terrain."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from validation.engine import GRAVITY, Batch, Engine, Numbers, Scene
from validation.geometry import X, Y, Z, compose, headings, inverse, length, rotate, turn

KINDS = ("gravity", "box", "terrain")
WORLDS = 6
SIDE = 6.0  # m, of the ramp and the terrain
CELL = 0.25  # m
THICKNESS = 0.2  # m, of the ramp
BOXES = (([0.1, 0.1, 0.1], 1.0, 0.5), ([0.04, 0.03, 0.01], 0.02, 0.2), ([0.8, 0.5, 0.3], 60.0, 0.9))
"""Sizes [m], mass [kg] and friction."""
BALLS = ((0.1, 1.0, 20), (0.02, 0.01, 5), (0.4, 50.0, 30))
"""Radius [m], mass [kg] and the slope's angle [degrees]."""


@dataclass(frozen=True)
class Slope:
    kind: str
    angle: float
    heading: float

    @property
    def tilt(self) -> Numbers:
        """Turns x to point downhill, and z along the normal."""
        return compose(turn(Z, self.heading), turn(Y, self.angle))

    @property
    def frame(self) -> Numbers:
        """The same in the world, where the ground stays level if gravity is tilted instead."""
        return turn(Z, self.heading) if self.kind == "gravity" else self.tilt

    def scene(self, body: Scene) -> Scene:
        """The surface passes through the origin."""
        normal = rotate(self.tilt, Z)
        if self.kind == "gravity":
            gravity = rotate(self.frame, rotate(inverse(self.tilt), -GRAVITY * Z))
            return {"gravity": gravity, "ground": {}, "objects": [body]}
        if self.kind == "box":
            ramp = {"name": "ramp", "box": [SIDE, SIDE, THICKNESS], "fixed": True}
            return {"objects": [body, {**ramp, "position": -THICKNESS / 2 * normal, "orientation": self.tilt}]}
        x, y = np.meshgrid(*2 * [np.arange(-SIDE / 2, SIDE / 2 + CELL / 2, CELL)])
        heights = -(normal[0] * x + normal[1] * y) / normal[2]
        return {"ground": {}, "terrain": {"heights": heights, "cell": CELL}, "objects": [body]}

    def release(self, engine: Engine, body: Scene, height: float) -> Batch:
        """The body at rest with its centre so high above the surface, at another place and heading in each world."""
        batch = engine(self.scene({"name": "body", "position": [0, 0, 5], **body}), WORLDS)
        q, v = batch.state()
        q[:, :3] = rotate(self.frame, np.linspace([-1, -0.5, height], [0, 0.6, height], WORLDS))
        q[:, 3:] = compose(self.frame, turn(Z, headings(WORLDS)))
        batch.set_state(q, v)
        return batch

    def acceleration_error(self, batch: Batch, expected: float) -> Numbers:
        """Of the acceleration as a vector, so that drifting sideways counts too [%]."""
        batch.advance(0.2)
        before = batch.state()[1][:, :3]
        batch.advance(0.8)
        acceleration = (batch.state()[1][:, :3] - before) / 0.8
        return 100 * length(acceleration / expected - rotate(self.frame, X))


def boxes_on_slopes(engine: Engine, kind: str, share: float) -> Iterator[tuple[Slope, Batch, float]]:
    """On slopes whose tangent is this share of the friction, which comes last."""
    for (size, mass, friction), heading in itertools.product(BOXES, headings(2)):
        slope = Slope(kind, np.arctan(share * friction), heading)
        yield slope, slope.release(engine, {"box": size, "mass": mass, "friction": friction}, size[2] / 2), friction


def creep(engine: Engine, kind: str) -> Iterator[Numbers]:
    """The mean speed over 2 s, after 0.5 s to settle [micrometres a second]."""
    for _, batch, _ in boxes_on_slopes(engine, kind, 0.9):
        batch.advance(0.5)
        before = batch.state()[0][:, :3]
        batch.advance(2)
        yield 1e6 * length(batch.state()[0][:, :3] - before) / 2


def sliding(engine: Engine, kind: str) -> Iterator[Numbers]:
    for slope, batch, friction in boxes_on_slopes(engine, kind, 1.1):
        yield slope.acceleration_error(batch, GRAVITY * (np.sin(slope.angle) - friction * np.cos(slope.angle)))


def rolling(engine: Engine, kind: str) -> Iterator[Numbers]:
    for (radius, mass, degrees), heading in itertools.product(BALLS, headings(2)):
        slope = Slope(kind, np.radians(degrees), heading)
        batch = slope.release(engine, {"sphere": radius, "mass": mass}, radius)
        yield slope.acceleration_error(batch, 5 / 7 * GRAVITY * np.sin(slope.angle))
