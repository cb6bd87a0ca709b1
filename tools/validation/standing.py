"""A Go2 is put down at random places on uneven ground."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from validation.engine import GRAVITY, Engine, Numbers, Scene, load
from validation.geometry import Z, length, turn

URDF = "robots/go2/go2_description/urdf/go2_description.urdf"
WORLDS = 32
TILE = 4.0  # m; two by two of them
SETTLING = 5.0  # s
STAIRS = [{"type": "stairs", "step_height": [0.05, 0.15], "platform": 1, "direction": way} for way in ("up", "down")]
ROUGH = [{"type": "rough", "height": [0.02, 0.06], "spacing": spacing} for spacing in (0.2, 0.4)]


def scene(shared: Path, tiles: list[Scene]) -> Scene:
    joints = {"*": {"kp": 60, "kd": 2, "armature": 0.01}, "*thigh*": {"position": 0.8}, "*calf*": {"position": -1.5}}
    robot = {"urdf": shared / URDF, "base": "floating", "position": [0, 0, 0.34], "joints": joints}
    terrain = {"tiles": tiles, "levels": 2, "tile_size": TILE, "spawn": "origin"}
    return {"ground": {}, "terrain": terrain, "robots": [robot]}


def weight_error(engine: Engine, shared: Path, tiles: list[Scene]) -> Iterator[Numbers]:
    """The length of weight plus contact forces, over the weight, in ten steps of the second after settling [%]."""
    setting = scene(shared, tiles)
    survey = load(setting, precision="f64")
    weight = GRAVITY * survey.mass_matrix()[0, 0, 0]
    random = np.random.default_rng(0)
    places = random.uniform(0.7 - TILE, TILE - 0.7, (WORLDS, 2))
    footprint = np.stack(np.meshgrid(*2 * [np.linspace(-0.3, 0.3, 13)]), axis=-1).reshape(-1, 2)

    batch = engine(setting, WORLDS)
    q, v = batch.state()
    q[:, :2] = places
    q[:, 2] = survey.ground_height(places[:, None] + footprint).max(axis=1) + 0.34
    q[:, 3:7] = turn(Z, random.uniform(-np.pi, np.pi, WORLDS))
    batch.set_state(q, v)
    batch.advance(SETTLING)
    for _ in range(10):
        batch.advance(0.1)
        yield 100 * length(batch.contact_force() / weight - Z)
