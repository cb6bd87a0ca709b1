"""A drive brakes a joint that is over its velocity limit, and uses no more than its effort for that."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from validation import urdf
from validation.engine import GRAVITY, load, steps_in
from validation.geometry import Z

MASS = 4.0  # kg
LIMIT = 0.5  # m/s


def hoist(device, gravity, **settings):
    """Two worlds of a load on an upright rail."""
    rail = urdf.joint("rail", "prismatic", "world", "load", Z, urdf.ORIGIN, urdf.limits(-100, 100, velocity=LIMIT))
    robot = {"urdf": urdf.write(urdf.WORLD, urdf.box("load", MASS, 3 * [0.1]), rail), "joints": {"rail": settings}}
    return load({"gravity": -gravity * Z, "robots": [robot]}, 2, device)


def speeds_after(sim, seconds):
    sim.step(steps_in(seconds))
    assert not np.asarray(sim.status).any()
    return np.asarray(sim.v)[:, 0]


@pytest.mark.parametrize(
    ("command", "gains"), [("target", {"kp": 500, "kd": 20}), ("velocity_target", {"kd": 50}), ("force", {})]
)
def test_a_joint_over_its_limit_is_braked_with_the_whole_effort_and_no_further(command, gains, device):
    sim = hoist(device, gravity=0, effort=8, **gains)
    way = np.array([1, -1])
    sim.v = 2 * way[:, None]
    setattr(sim, command, 50 * way[:, None])
    assert_allclose(speeds_after(sim, 0.5), (2 - 0.5 * 8 / MASS) * way, rtol=0.002)
    assert_allclose(speeds_after(sim, 0.5), LIMIT * way, rtol=0.002)


def test_a_load_that_outweighs_the_effort_overruns_the_limit(device):
    sim = hoist(device, GRAVITY, kp=500, kd=20, effort=30, velocity=-LIMIT, rest=-50)
    assert_allclose(speeds_after(sim, 1), -LIMIT - (GRAVITY - 30 / MASS), rtol=0.002)


def test_a_joint_without_a_drive_is_not_braked(device):
    assert_allclose(speeds_after(hoist(device, GRAVITY, effort=100), 1), -GRAVITY, rtol=1e-4)
