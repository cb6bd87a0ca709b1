"""One body that slides, bounces, tumbles or hits a wall."""

import itertools
from collections.abc import Iterator

import numpy as np

from validation.engine import GRAVITY, TIMESTEP, Engine, Numbers, steps_in
from validation.geometry import X, Y, Z, compose, headings, inverse, length, rotate, turn

WORLDS = 16
SLIDERS = (([0.2, 0.2, 0.1], 1.0, 0.5), ([0.04, 0.03, 0.01], 0.02, 0.2), ([0.8, 0.5, 0.2], 60.0, 1.0))
"""Sizes [m], mass [kg] and friction."""
SLIDING_SPEED = 3.0  # m/s


def slide(engine: Engine, size: list[float], mass: float, friction: float, seconds: float) -> Numbers:
    """Where a pushed box gets to: along its line, and across it. It faces another way than it goes."""
    box = {"name": "box", "box": size, "mass": mass, "friction": friction, "position": [0, 0, size[2] / 2]}
    batch = engine({"ground": {}, "objects": [box]}, WORLDS)
    course = turn(Z, headings(WORLDS))
    q, v = batch.state()
    q[:, 3:] = turn(Z, np.linspace(0, np.pi, WORLDS))
    v[:, :3] = SLIDING_SPEED * rotate(course, X)
    batch.set_state(q, v)
    batch.advance(seconds)
    return rotate(inverse(course), batch.state()[0][:, :3])[:, :2]


def stopping(engine: Engine) -> Iterator[Numbers]:
    """The distance from the point on its line where it should stop, over the way there [%]."""
    for size, mass, friction in SLIDERS:
        expected = SLIDING_SPEED**2 / (2 * friction * GRAVITY)
        yield 100 * length(slide(engine, size, mass, friction, seconds=2.5) / expected - [1, 0])


def gliding(engine: Engine) -> Iterator[Numbers]:
    """The same without friction, where it should keep its speed [%]."""
    for size, mass, _ in SLIDERS:
        yield 100 * length(slide(engine, size, mass, friction=0, seconds=1) / SLIDING_SPEED - [1, 0])


def bounce(engine: Engine) -> Iterator[Numbers]:
    """How far the first rise is from 0.49 m [m]. Drops differ by a step's fall, to meet the ground at any phase."""
    for radius, mass in ((0.1, 1.0), (0.01, 0.003), (0.4, 50.0)):
        ball = {"name": "ball", "sphere": radius, "mass": mass, "restitution": 0.7, "position": [0, 0, 1]}
        batch = engine({"ground": {}, "objects": [ball]}, WORLDS)
        q, v = batch.state()
        q[:, 2] = radius + np.linspace(0.989, 1.011, WORLDS)
        batch.set_state(q, v)
        batch.advance(0.6)
        highest = np.zeros(WORLDS)
        for _ in range(steps_in(0.4)):
            batch.advance(TIMESTEP)
            highest = np.maximum(highest, batch.state()[0][:, 2] - radius)
        yield np.abs(highest - 0.49)


def energy_and_momentum(moments: Numbers, q: Numbers, v: Numbers) -> tuple[Numbers, Numbers]:
    spin = rotate(inverse(q[:, 3:]), v[:, 3:])
    return (moments * spin**2).sum(axis=1) / 2, rotate(q[:, 3:], moments * spin)


def tumbling(engine: Engine) -> Iterator[Numbers]:
    """The change of energy, and of angular momentum as a vector, each 0.1 s [%]."""
    axes = np.random.default_rng(0).normal(size=(WORLDS, 3))
    axes[-1] = [0.01, 1, 0.01]  # near the middle axis, about which the body flips
    for size, mass in (([0.1, 0.2, 0.3], 1.0), ([0.005, 0.03, 0.1], 0.02), ([0.5, 0.7, 2.0], 200.0)):
        batch = engine({"gravity": [0, 0, 0], "objects": [{"name": "box", "box": size, "mass": mass}]}, WORLDS)
        q, v = batch.state()
        v[:, 3:] = axes * (np.minimum(np.linspace(2, 40, WORLDS), 20) / length(axes))[:, None]
        batch.set_state(q, v)
        moments = mass / 12 * (np.square(size).sum() - np.square(size))
        first_energy, first_momentum = energy_and_momentum(moments, q, v)
        for _ in range(100):
            batch.advance(0.1)
            energy, momentum = energy_and_momentum(moments, *batch.state())
            yield 100 * np.maximum(
                abs(energy / first_energy - 1), length(momentum - first_momentum) / length(first_momentum)
            )


def tunnelling(engine: Engine) -> Iterator[Numbers]:
    """The share of shots that end behind the wall [%]. They come at up to 45 degrees, and at any phase of a step."""
    for radius, thickness, friction, heading in itertools.product((0.01, 0.02), (0.001, 0.01), (0, 1), headings(2)):
        facing = turn(Z, heading)
        ball = {"name": "ball", "sphere": radius, "friction": friction, "position": rotate(facing, -X)}
        wall = {"name": "wall", "box": [thickness, 6, 6], "fixed": True, "orientation": facing}
        batch = engine({"objects": [ball, wall]}, WORLDS)
        aim = compose(turn(X, headings(WORLDS)), turn(Y, np.linspace(0, np.pi / 4, WORLDS)))
        q, v = batch.state()
        q[:, :3] = rotate(facing, np.linspace(-0.3, -0.5, WORLDS)[:, None] * X)
        v[:, :3] = 20 * rotate(compose(facing, aim), X)
        batch.set_state(q, v)
        batch.advance(0.1)
        yield 100 * np.mean(rotate(inverse(facing), batch.state()[0][:, :3])[:, 0] > 0, keepdims=True)
