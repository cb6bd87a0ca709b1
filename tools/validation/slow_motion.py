"""Motion that is less in one step than f32 can add to the position."""

from collections.abc import Iterator

import numpy as np

from validation.engine import TIMESTEP, Engine, Numbers
from validation.geometry import X, Z, headings, length, rotate, turn

FAR = np.array([3000.0, -4000.0, 0])  # m; 5 km away, where f32 holds a position to 0.25 mm
WORLDS = 4
RADIUS = 0.05  # m


def rolling_error(engine: Engine, place: Numbers, speed: float, timestep: float = TIMESTEP) -> Numbers:
    """How far a ball that rolls for 4 s ends from where it should, over the way there [%]."""
    ball = {"name": "ball", "sphere": RADIUS, "position": place + RADIUS * Z}
    batch = engine({"timestep": timestep, "ground": {}, "objects": [ball]}, WORLDS)
    q, v = batch.state()
    v[:, :3] = speed * rotate(turn(Z, headings(WORLDS)), X)
    v[:, 3:] = np.cross(Z, v[:, :3]) / RADIUS
    batch.set_state(q, v)
    batch.advance(4)
    return np.asarray(100 * length(batch.state()[0][:, :2] - q[:, :2] - 4 * v[:, :2]) / (4 * speed))


def far_away(engine: Engine) -> Iterator[Numbers]:
    for speed in (0.01, 0.06):
        yield rolling_error(engine, FAR, speed)


def short_steps(engine: Engine) -> Iterator[Numbers]:
    for speed in (0.001, 0.01):
        yield rolling_error(engine, FAR / 100, speed, timestep=0.0002)
