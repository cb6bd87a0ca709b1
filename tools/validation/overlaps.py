"""Bodies that start inside the ground, or inside a fixed block whose top is at the same height."""

from collections.abc import Iterator

import numpy as np

from validation.engine import GRAVITY, TIMESTEP, Engine, Numbers, Scene, WorldFailedError, steps_in
from validation.geometry import Z

DEPTHS = np.array([0.02, 0.1, 0.3])  # of the lowest body's height, in each world
PILES: dict[str, list[tuple[Scene, float]]] = {
    "ball": [({"sphere": 0.04, "mass": 0.2}, 0.08)],
    "box": [({"box": [0.5, 0.4, 0.3], "mass": 25.0}, 0.3)],
    "cylinder": [({"cylinder": [0.05, 0.06], "mass": 0.5}, 0.06)],
    "stack": 3 * [({"box": [0.15, 0.12, 0.1], "mass": 1.0}, 0.1)],
}
"""Bodies from the bottom up, each with its height [m]."""
FLOORS: dict[str, Scene] = {
    "ground": {"ground": {}},
    "block": {"objects": [{"name": "block", "box": [3, 3, 1], "position": [0, 0, -0.5], "fixed": True}]},
}


def emerge(engine: Engine, pile: str, floor: str, gravity: float) -> tuple[Numbers, Numbers]:
    """Each body's height above where it would rest, and its six velocities, as (steps, worlds, bodies) for 1 s."""
    heights = np.array([height for _, height in PILES[pile]])
    resting = np.cumsum(heights) - heights / 2
    bodies = [{"name": f"body_{k}", "position": resting[k] * Z, **body} for k, (body, _) in enumerate(PILES[pile])]
    scene = FLOORS[floor] | {"gravity": -gravity * Z, "objects": bodies + FLOORS[floor].get("objects", [])}
    batch = engine(scene, len(DEPTHS))
    q, v = batch.state()
    q[:, 2::7] -= heights[0] * DEPTHS[:, None]
    batch.set_state(q, v)
    rises, velocities = [], []
    for _ in range(steps_in(1)):
        batch.advance(TIMESTEP)
        q, v = batch.state()
        rises.append(q[:, 2::7] - resting)
        velocities.append(v.reshape(len(DEPTHS), -1, 6))
    if rises[-1][:, 0].min() < -0.001:
        raise WorldFailedError("stays sunk")
    return np.array(rises), np.array(velocities)


def overshoot(engine: Engine) -> Iterator[Numbers]:
    """How far a body is thrown above where it would rest [mm]."""
    for pile in PILES:
        yield 1000 * np.maximum(emerge(engine, pile, "ground", GRAVITY)[0], 0)
