"""Tosses of a real cube, each simulated from its first tracked state alone."""

import numpy as np

import droves

WIDTH = 0.1048  # m
STEPS_PER_ROW = 2
ROWS_PER_SECOND = 148
LARGEST_MEAN_ERROR = 0.13746  # of the width; it is the best that droves has reached, and must not grow


def read_tosses(path):
    """For each toss, its rows of position, quaternion, velocity and angular velocity."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return np.split(table[:, 2:], np.flatnonzero(np.diff(table[:, 0])) + 1)


def test_tossed_cubes_stay_near_their_tracked_paths(shared, device):
    folder = shared / "recordings"
    tosses = read_tosses(folder / "cube_tosses.csv")
    config = {
        "timestep": 1 / (ROWS_PER_SECOND * STEPS_PER_ROW),
        "ground": {"friction": 0.18, "restitution": 0.1},
        "robots": [{"urdf": folder / "cube.urdf"}],
    }
    sim = droves.Simulator(config, len(tosses), device=device)
    starts = np.array([toss[0] for toss in tosses])
    sim.q, sim.v = starts[:, :7], starts[:, 7:]
    paths = []
    for _ in range(max(map(len, tosses))):
        paths.append(np.array(sim.q)[:, :3])
        sim.step(STEPS_PER_ROW)
    errors = [
        np.linalg.norm(path[: len(toss)] - toss[:, :3], axis=1).mean() / WIDTH
        for path, toss in zip(np.stack(paths, axis=1), tosses, strict=True)
    ]
    assert len(errors) == 275
    assert not np.asarray(sim.status).any()
    assert np.mean(errors) <= LARGEST_MEAN_ERROR
