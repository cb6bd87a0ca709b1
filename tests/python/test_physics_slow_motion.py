"""Motion does not stall in f32 where a step adds less to a position than the position can hold."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from validation import drives, towers
from validation.engine import droves_on
from validation.geometry import X, Y, Z, compose, inverse, length, turn
from validation.slow_motion import FAR

MANY_TURNS = 2 * np.pi * 15916  # rad; over 100,000, where f32 holds an angle to 0.008 rad
ANGLE_SPACING = float(np.spacing(np.float32(MANY_TURNS)))


def coast(device, timestep, seconds, **start):
    """The pose of a weightless ball before and after."""
    scene = {"timestep": timestep, "gravity": [0, 0, 0], "objects": [{"name": "ball", "sphere": 0.1, **start}]}
    batch = droves_on(device)(scene, 1)
    before = batch.state()[0][0]
    batch.advance(seconds)
    return before, batch.state()[0][0]


@pytest.mark.parametrize("timestep", [0.005, 0.0002])
@pytest.mark.parametrize(("place", "speed"), [(FAR, 0.005), (FAR, 0.5), (np.array([2.0, 3.0, 1.0]), 0.0001)])
def test_slow_translation_arrives(place, speed, timestep, device):
    velocity = speed * np.array([0.6, 0.64, -0.48])
    before, after = coast(device, timestep, 5, position=place, velocity=velocity)
    spacing = np.spacing(np.float32(np.abs(place).max()))
    assert_allclose(after[:3] - before[:3], 5 * velocity, rtol=0.001, atol=spacing)


@pytest.mark.parametrize("timestep", [0.005, 0.0002])
@pytest.mark.parametrize("rate", [0.0001, 0.002])
def test_slow_rotation_arrives(rate, timestep, device):
    spin = rate * np.array([0.6, 0.64, -0.48])
    start = compose(turn(Z, 1.0), compose(turn(Y, 0.7), turn(X, 2.0)))
    before, after = coast(device, timestep, 5, position=FAR, orientation=start, angular_velocity=spin)
    turned = 2 * compose(after[3:], inverse(before[3:]))[:3]
    assert length(turned - 5 * spin) < 0.01 * 5 * rate


@pytest.mark.parametrize("untidy", [False, True], ids=["aligned", "untidy"])
def test_a_stack_rests_5_km_away(untidy, device):
    bodies = towers.random_stack(1, 6, untidy=untidy, cylinders=False)
    far = [body | {"position": FAR + body["position"]} for body in bodies]
    assert towers.motion(droves_on(device), far).max() < 3  # mm


@pytest.mark.parametrize("rate", [0.05, -0.5, 3])
def test_a_joint_keeps_turning_after_many_turns(rate, device):
    robot = drives.arm(1, 0.3, {"position": MANY_TURNS, "velocity": rate})
    batch = droves_on(device)({"gravity": [0, 0, 0], "robots": [robot]}, 1)
    before = batch.state()[0]
    batch.advance(10)
    assert_allclose(batch.state()[0] - before, 10 * rate, rtol=0, atol=ANGLE_SPACING)


def test_a_pendulum_swings_after_many_turns_as_it_does_at_first(device):
    batch = droves_on(device)({"robots": [drives.arm(1, 1.0, {})]}, 2)
    wound = float(np.float32(MANY_TURNS + 1.3))  # 0.27 rad from hanging
    batch.set_state(np.array([[wound - MANY_TURNS], [wound]]), np.zeros((2, 1)))
    for _ in range(30):
        batch.advance(0.1)
        first, later = batch.state()[0][:, 0]
        assert later - MANY_TURNS == pytest.approx(first, abs=2 * ANGLE_SPACING)
