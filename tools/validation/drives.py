"""A loaded arm that its drive raises and lowers at the velocity limit."""

from collections.abc import Iterator

import numpy as np

from validation import urdf
from validation.engine import GRAVITY, TIMESTEP, Engine, Numbers, Scene, steps_in
from validation.geometry import X, Y

ARMS = ((0.3, 0.15, 2.0), (25.0, 1.0, 0.3))
"""Mass [kg], length [m] and velocity limit [rad/s]."""


def arm(mass: float, reach: float, settings: Scene) -> Scene:
    """A level bar on a hinge at its end. Positive angles lower it."""
    bar = urdf.box("bar", mass, [reach, reach / 10, reach / 10], reach / 2 * X)
    file = urdf.write(urdf.WORLD, bar, urdf.hinge("shoulder", "world", "bar", Y))
    return {"urdf": file, "joints": {"shoulder": settings}}


def speed_error(engine: Engine) -> Iterator[Numbers]:
    """How far the top speed is from the limit, down and up, with three times the effort that the weight needs [%]."""
    for mass, reach, limit in ARMS:
        torque = mass * GRAVITY * reach / 2
        settings = {"kp": 100 * torque, "kd": 2 * torque, "effort": 3 * torque, "velocity_limit": limit}
        batch = engine({"robots": [arm(mass, reach, settings)]}, 2)
        batch.set_target(np.array([[1.0], [-1.0]]))
        fastest = np.zeros(2)
        for _ in range(steps_in(1)):
            batch.advance(TIMESTEP)
            fastest = np.maximum(fastest, np.abs(batch.state()[1][:, 0]))
        yield 100 * np.abs(fastest / limit - 1)
