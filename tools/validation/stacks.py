"""Boxes that rest on each other."""

from collections.abc import Iterator

import numpy as np

from validation.engine import Batch, Engine, Numbers
from validation.geometry import Z, corners, headings, length, turn

WORLDS = 4
BOXES = (([0.1, 0.1, 0.1], 1.0), ([0.04, 0.04, 0.04], 0.05), ([0.6, 0.4, 0.3], 30.0))
"""Sizes [m] and mass [kg]."""


def stack(engine: Engine, size: list[float], masses: list[float], *, untidy: bool) -> Batch:
    """It has another heading in each world. Untidy boxes are turned by up to 0.2 rad and offset by up to 8%."""
    boxes = [
        {"name": f"box_{level}", "box": size, "mass": mass, "position": [0, 0, (level + 0.5) * size[2]]}
        for level, mass in enumerate(masses)
    ]
    batch = engine({"ground": {}, "objects": boxes}, WORLDS)
    disorder = untidy * np.random.default_rng(0).uniform(-1, 1, (WORLDS, len(masses), 3))
    poses = box_poses(batch)
    poses[..., :2] = 0.08 * min(size[:2]) * disorder[..., :2]
    poses[..., 3:] = turn(Z, headings(WORLDS)[:, None] + 0.2 * disorder[..., 2])
    batch.set_state(poses.reshape(WORLDS, -1), batch.state()[1])
    return batch


def box_poses(batch: Batch) -> Numbers:
    return batch.state()[0].reshape(WORLDS, -1, 7)


def corner_shifts(batch: Batch, size: list[float], seconds: float) -> Iterator[Numbers]:
    """How far every corner is from its start, each 0.05 s [mm]."""
    start = corners(box_poses(batch), size)
    for _ in range(round(seconds / 0.05)):
        batch.advance(0.05)
        yield 1000 * length(corners(box_poses(batch), size) - start)


def five_boxes(engine: Engine, *, untidy: bool) -> Iterator[Numbers]:
    for size, mass in BOXES:
        yield from corner_shifts(stack(engine, size, 5 * [mass], untidy=untidy), size, seconds=10)


def heavy_on_light(engine: Engine) -> Iterator[Numbers]:
    for size, mass in BOXES:
        for untidy in (False, True):
            batch = stack(engine, size, [mass, 1000 * mass], untidy=untidy)
            yield from corner_shifts(batch, size, seconds=3)
