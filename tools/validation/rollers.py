"""Parcels ride on a conveyor of driven rollers."""

from collections.abc import Iterator

import numpy as np

from validation import urdf
from validation.engine import Engine, Numbers, WorldFailedError
from validation.geometry import Y, Z, turn

CONVEYORS = ((0.015, 0.04, [0.2, 0.12, 0.06], 0.8, 0.3), (0.04, 0.12, [0.6, 0.4, 0.3], 35.0, 1.0))
"""The rollers' radius and pitch [m], the parcel's sizes [m] and mass [kg], and the speed of the rims [m/s]."""
HEADINGS = np.array([0, 0.1, -0.5])  # rad, of the parcel in each world
ROLLERS = 24
SECONDS = 1.5


def hop(engine: Engine) -> Iterator[Numbers]:
    """How far the parcel gets from its height [mm]. It must go as fast as the rims, within 2%."""
    for radius, pitch, size, mass, speed in CONVEYORS:
        parts = [urdf.WORLD]
        for index in range(ROLLERS):
            parts.append(urdf.roller(f"roller_{index}", mass / 20, radius, width=2.5 * size[1]))
            parts.append(urdf.hinge(f"axle_{index}", "world", f"roller_{index}", Y, [index * pitch, 0, -radius]))
        conveyor = {"urdf": urdf.write(*parts), "joints": {"*": {"kd": mass / 2}}}
        parcel = {"name": "parcel", "box": size, "mass": mass, "friction": 0.5, "position": [size[0], 0, size[2] / 2]}
        batch = engine({"robots": [conveyor], "objects": [parcel]}, len(HEADINGS))
        q, v = batch.state()
        q[:, -4:], v[:, :ROLLERS], v[:, ROLLERS] = turn(Z, HEADINGS), speed / radius, speed
        batch.set_state(q, v)
        batch.set_velocity_target(v[:, :ROLLERS])
        for _ in range(round(SECONDS / 0.01)):
            batch.advance(0.01)
            yield 1000 * np.abs(batch.state()[0][:, -5] - size[2] / 2)
        lag = np.abs((batch.state()[0][:, -7] - size[0]) / (speed * SECONDS) - 1).max()
        if lag > 0.02:
            raise WorldFailedError(f"speed off by {lag:.0%}")
