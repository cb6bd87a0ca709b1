"""Tall stacks at rest, of equal cubes or of random bodies."""

from collections.abc import Iterator

import numpy as np

from validation.engine import Engine, Numbers, Scene
from validation.geometry import Z, corners, length, turn

TOWERS = ((8, 0.06), (12, 0.2), (20, 0.1))
"""The number of cubes, and their side [m]."""
MASS_RATIO = 1000.0


def motion(engine: Engine, bodies: list[Scene]) -> Numbers:
    """How far the corners of each body's bounding box get from their start within 10 s [mm]."""
    batch = engine({"ground": {"friction": 0.6}, "objects": bodies}, 1)
    sizes = np.array([body.get("box") or [2 * body["cylinder"][0]] * 2 + [body["cylinder"][1]] for body in bodies])
    poses = []
    for _ in range(200):
        poses.append(batch.state()[0].reshape(-1, 7))
        batch.advance(0.05)
    history = np.array([*poses, batch.state()[0].reshape(-1, 7)])
    paths = np.array([corners(history[:, level], size) for level, size in enumerate(sizes)])
    return np.asarray(1000 * length(paths - paths[:, :, :1]).max(axis=(1, 2)))


def equal_cubes(engine: Engine) -> Iterator[Numbers]:
    for count, side in TOWERS:
        cubes = [{"name": f"cube_{k}", "box": 3 * [side], "position": [0, 0, (k + 0.5) * side]} for k in range(count)]
        yield motion(engine, cubes)


def random_stack(seed: int, count: int, *, untidy: bool, cylinders: bool) -> list[Scene]:
    """Bodies from the ground up, of which the heaviest has a thousand times the mass of the lightest.

    Each centre is within 15% of the least width from one vertical line. So is the centre of mass of the bodies above
    any contact, which is therefore well inside the faces that meet there: the stack is stable with any masses.
    """
    random = np.random.default_rng(seed)
    least_width = np.exp(random.uniform(np.log(0.04), np.log(0.3)))
    sizes = least_width * random.uniform([1, 1, 0.4], [2, 2, 1.2], (count, 3))
    exponents = random.permutation([0, 1, *random.uniform(0, 1, count - 2)])
    masses = 10 ** random.uniform(-2, 0) * MASS_RATIO**exponents
    heights = np.cumsum(sizes[:, 2]) - sizes[:, 2] / 2
    bodies = []
    for level, (size, mass, height) in enumerate(zip(sizes.tolist(), masses, heights, strict=True)):
        is_round = cylinders and random.random() < 0.5
        shape = {"cylinder": [size[0] / 2, size[2]]} if is_round else {"box": size}
        offset = untidy * least_width * random.uniform(-0.1, 0.1, 2)
        pose = {"position": [*offset, height], "orientation": turn(Z, untidy * random.uniform(-np.pi, np.pi))}
        bodies.append({"name": f"body_{level}", "mass": mass, **shape, **pose})
    return bodies


def mixed_masses(engine: Engine) -> Iterator[Numbers]:
    for seed, count in enumerate((4, 10, 20), start=100):
        yield motion(engine, random_stack(seed, count, untidy=True, cylinders=False))
