"""A Go2 is put down at random places on uneven ground."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import droves
from validation.engine import GRAVITY, Batch, Engine, Numbers, Scene, WorldFailedError, load
from validation.geometry import Z, length, rotate, turn

URDF = "robots/go2/go2_description/urdf/go2_description.urdf"
WORLDS = 32
TILE = 4.0  # m; two by two of them
SETTLING = 5.0  # s
FEET = np.array(
    [[0.1934, 0.142, 0], [0.1934, -0.142, 0], [-0.1934, 0.142, 0], [-0.1934, -0.142, 0]]
)  # m, from the trunk
STRAIGHT_LEG = 0.426  # m
STAIRS = [{"type": "stairs", "step_height": [0.05, 0.15], "platform": 1, "direction": way} for way in ("up", "down")]
ROUGH = [{"type": "rough", "height": [0.02, 0.06], "spacing": spacing} for spacing in (0.2, 0.4)]


def scene(shared: Path, tiles: list[Scene]) -> Scene:
    joints = {"*": {"kp": 60, "kd": 2, "armature": 0.01}, "*thigh*": {"position": 0.8}, "*calf*": {"position": -1.5}}
    robot = {"urdf": shared / URDF, "base": "floating", "position": [0, 0, 0.34], "joints": joints}
    terrain = {"tiles": tiles, "levels": 2, "tile_size": TILE, "spawn": "origin"}
    return {"ground": {}, "terrain": terrain, "robots": [robot]}


def highest_ground(survey: droves.Simulator, places: Numbers, reach: float) -> Numbers:
    around = np.stack(np.meshgrid(*2 * [np.linspace(-reach, reach, 13)]), axis=-1).reshape(-1, 2)
    return np.asarray(survey.ground_height(places[..., None, :2] + around).max(axis=-1))


def fit_legs(survey: droves.Simulator, q: Numbers) -> None:
    """Bends each leg so that its foot is under its hip and a little above the ground, with the trunk level."""
    ground = highest_ground(survey, q[:, None, :3] + rotate(q[:, None, 3:7], FEET), reach=0.025)
    hip_height = (ground.max(axis=1) + ground.min(axis=1)) / 2 + 0.27
    bend = np.arccos((hip_height[:, None] - ground).clip(0.12, 0.385) / STRAIGHT_LEG)
    q[:, 2] = hip_height + 0.06
    q[:, 8::3], q[:, 9::3] = bend, -2 * bend


def put_down(batch: Batch, survey: droves.Simulator, *, fitted: bool) -> None:
    """Without legs that are fitted to the ground, most robots tumble down a stair and end on their sides."""
    random = np.random.default_rng(0)
    q, v = batch.state()
    q[:, :2] = random.uniform(0.7 - TILE, TILE - 0.7, (WORLDS, 2))
    q[:, 2] = highest_ground(survey, q, reach=0.3) + 0.34
    q[:, 3:7] = turn(Z, random.uniform(-np.pi, np.pi, WORLDS))
    if fitted:
        fit_legs(survey, q)
    batch.set_state(q, v)
    batch.set_target(q[:, 7:])


def weight_error(engine: Engine, shared: Path, tiles: list[Scene], *, fitted: bool) -> Iterator[Numbers]:
    """The length of weight plus contact forces, over the weight, in ten steps of the second after settling [%]."""
    setting = scene(shared, tiles)
    survey, batch = load(setting, precision="f64"), engine(setting, WORLDS)
    weight = GRAVITY * survey.mass_matrix()[0, 0, 0]
    put_down(batch, survey, fitted=fitted)
    batch.advance(SETTLING)
    upright = np.count_nonzero(rotate(batch.state()[0][:, 3:7], Z)[:, 2] > 0.8)
    if fitted and upright < 0.75 * WORLDS:
        raise WorldFailedError(f"only {upright} of {WORLDS} stand")
    for _ in range(10):
        batch.advance(0.1)
        yield 100 * length(batch.contact_force() / weight - Z)
