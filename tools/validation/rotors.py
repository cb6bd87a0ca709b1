"""Wheels that turn by radians in a step, on a pivot or in a satellite."""

from collections.abc import Iterator

import numpy as np

from validation import urdf
from validation.engine import GRAVITY, Engine, Numbers, WorldFailedError
from validation.geometry import X, Y, Z, inverse, length, rotate

GYROSCOPES = ((1.2, 0.08, 0.1, 250.0), (0.1, 0.03, 0.035, 600.0), (8.0, 0.2, 0.3, 120.0))
"""The disc's mass [kg] and radius [m], its distance from the pivot [m], and its speed [rad/s]."""
SATELLITES = ((4.0, 0.15, 1e-4, 400.0), (60.0, 0.5, 0.02, 250.0))
"""The cube's mass [kg] and side [m], and its wheel's moment of inertia [kg m^2] and speed [rad/s]."""
WOBBLES = np.array([0.01, 0.1])  # rad/s, in each world


def precession(engine: Engine) -> Iterator[Numbers]:
    """The error in the mean rate m g l / (I w) over 4 s, when a level axle is let go [%]. It dips by under 0.1 rad."""
    for mass, radius, arm, speed in GYROSCOPES:
        moment, frame = mass * radius**2 / 2, 3 * [radius / 2]
        file = urdf.write(
            urdf.WORLD,
            urdf.box("fork", mass / 20, frame),
            urdf.box("gimbal", mass / 20, frame),
            urdf.link("disc", mass, [moment, moment / 2, moment / 2]),
            urdf.hinge("heading", "world", "fork", Z),
            urdf.hinge("dip", "fork", "gimbal", Y),
            urdf.hinge("spin", "gimbal", "disc", X, arm * X),
        )
        batch = engine({"robots": [{"urdf": file}]}, 2)
        q, v = batch.state()
        v[:, 2] = speed, -1.5 * speed
        batch.set_state(q, v)
        for _ in range(200):
            batch.advance(0.02)
            if np.abs(batch.state()[0][:, 1]).max() > 0.2:
                raise WorldFailedError("falls")
        yield 100 * np.abs(batch.state()[0][:, 0] / 4 / (mass * GRAVITY * arm / (moment * v[:, 2])) - 1)


def wobble(engine: Engine) -> Iterator[Numbers]:
    """The change over 30 s of a satellite's rate across its wheel's axis, which its symmetry keeps constant [%]."""
    for mass, side, moment, speed in SATELLITES:
        file = urdf.write(
            urdf.box("body", mass, 3 * [side]),
            urdf.link("wheel", mass / 20, [0.6 * moment, 0.6 * moment, moment]),
            urdf.hinge("spin", "body", "wheel", Z, side / 4 * Z),
        )
        batch = engine({"gravity": [0, 0, 0], "robots": [{"urdf": file, "base": "floating"}]}, len(WOBBLES))
        q, v = batch.state()
        v[:, 3], v[:, 6] = WOBBLES, speed
        batch.set_state(q, v)
        for _ in range(60):
            batch.advance(0.5)
            q, v = batch.state()
            yield 100 * np.abs(length(rotate(inverse(q[:, 3:7]), v[:, 3:6])[:, :2]) / WOBBLES - 1)
