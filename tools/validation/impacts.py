"""Balls that bounce again and again, or are struck against a wall."""

from collections.abc import Iterator

import numpy as np

from validation.engine import GRAVITY, TIMESTEP, Engine, Numbers
from validation.geometry import X

WORLDS = 8
STRIKES = ((0.006, 0.002, 0.002, 0.5), (0.02, 0.045, 0.01, 0.3), (0.012, 0.02, 0.001, 2.0))
"""The small ball's radius [m] and mass [kg], the wall's thickness [m], and the mass of the ball that strikes [kg]."""


def rise_after(engine: Engine, bounces: int, restitution: float, drop: float, timestep: float = TIMESTEP) -> Numbers:
    """How high a ball rises after so many bounces, over its drop. Drops differ by 4%, to land at any phase."""
    radius = drop / 25
    ball = {"name": "ball", "sphere": radius, "restitution": restitution, "position": [0, 0, 2 * drop]}
    batch = engine({"timestep": timestep, "ground": {}, "objects": [ball]}, WORLDS)
    drops = drop * np.linspace(0.98, 1.02, WORLDS)
    q, v = batch.state()
    q[:, 2] = radius + drops
    batch.set_state(q, v)
    landed, highest = np.zeros(WORLDS), np.zeros(WORLDS)
    for _ in range(round((2.2 * bounces + 1) * np.sqrt(2 * drop / GRAVITY) / 0.01)):
        falling = v[:, 2] < 0
        batch.advance(0.01)
        q, v = batch.state()
        landed += falling & (v[:, 2] > 0)
        highest = np.maximum(highest, (landed == bounces) * (q[:, 2] - radius))
    return np.asarray(highest / drops)


def repeated_bounces(engine: Engine) -> Iterator[Numbers]:
    """How far the twentieth rise of an elastic ball is from its drop [%]."""
    for drop in (0.3, 2.0):
        yield 100 * np.abs(rise_after(engine, 20, restitution=1, drop=drop) - 1)


def struck_balls(engine: Engine) -> Iterator[Numbers]:
    """The share of strikes after which either ball is behind the wall [%]. The small one rests a radius before it."""
    for radius, mass, thickness, striker_mass in STRIKES:
        wall = {"name": "wall", "box": [thickness, 30, 30], "fixed": True, "position": thickness / 2 * X}
        small = {"name": "small", "sphere": radius, "mass": mass, "position": -2 * radius * X}
        striker = {"name": "striker", "sphere": 2.5 * radius, "mass": striker_mass, "position": -0.5 * X}
        batch = engine({"gravity": [0, 0, 0], "objects": [small, striker, wall]}, 2 * WORLDS)
        q, v = batch.state()
        q[:, 7], v[:, 6] = np.random.default_rng(0).uniform(-0.4, -0.3, 2 * WORLDS), np.linspace(2, 15, 2 * WORLDS)
        batch.set_state(q, v)
        passed = np.zeros(2 * WORLDS, bool)
        for _ in range(80):
            batch.advance(TIMESTEP)
            passed |= batch.state()[0][:, ::7].max(axis=1) > thickness / 2
        yield 100 * np.mean(passed, keepdims=True)
