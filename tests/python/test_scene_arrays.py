"""Velocity targets, pushes, residuals, sensors and the ground's height, as Python sees them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import droves

BALL = {"name": "ball", "sphere": 0.1, "mass": 2.0}


def test_a_drive_follows_its_velocity_target_until_a_reset(repo, device):
    robot = {"urdf": repo / "models/four_bar.urdf", "joints": {"rocker_joint": {"kd": 10}}}
    sim = droves.Simulator({"gravity": [0, 0, 0], "robots": [robot]}, 3, device=device)
    joint = sim.joint("rocker_joint")
    sim.velocity_target[:, joint.target_index] = [-2, 0, 3]
    sim.step(20)
    assert_allclose(sim.v[:, joint.v_index], [-2, 0, 3], atol=2e-3)
    sim.reset([True, False, False])
    assert_allclose(sim.velocity_target[:, joint.target_index], [0, 0, 3])


def test_a_push_acts_until_its_world_is_reset(device):
    sim = droves.Simulator({"gravity": [0, 0, 0], "objects": [BALL]}, 2, device=device)
    sim.step(3)  # the array may be made late
    sim.external_force = [4, 0, 0, 0, 0, 0.016]
    assert sim.external_force is sim.external_force
    assert sim.external_force.shape == (2, 1, 6)
    sim.step(100)
    assert_allclose(np.asarray(sim.v), 2 * [[1, 0, 0, 0, 0, 1]], atol=1e-4)
    sim.reset([True, False])
    sim.step(100)
    assert_allclose(sim.v[:, 0], [0, 2], atol=1e-4)


@pytest.mark.parametrize("name", ["velocity_target", "external_force"])
def test_a_command_that_is_not_finite_fails_only_its_world(name, quadruped, device):
    sim = droves.Simulator(quadruped, 2, device=device)
    getattr(sim, name)[0] = np.nan
    sim.step()
    assert np.asarray(sim.status).tolist() == [droves.Status.BAD_COMMAND, 0]


def test_more_sweeps_leave_a_smaller_residual(repo, device):
    def residual(iterations):
        sim = droves.Simulator(
            repo / "configs/stack.yaml", 4, device=device, overrides={"solver.iterations": iterations}
        )
        sim.step(2)
        assert sim.residual.shape == (4,)
        with pytest.raises(ValueError, match="read-only"):
            sim.residual[0] = 0
        return np.asarray(sim.residual)

    assert (residual(200) < 0.1 * residual(1)).all()


def test_a_sensor_is_a_live_view_for_reading(repo, device):
    sim = droves.Simulator(repo / "configs/rough.yaml", 2, device=device)
    assert sim.sensor_names == ["imu", "heights"]
    assert sim.sensor("heights").shape == (2, 11, 7)
    imu = sim.sensor("imu")
    sim.step(600)
    assert_allclose(np.linalg.norm(imu[:, :3], axis=1), 9.81, rtol=0.02)  # standing still
    with pytest.raises(ValueError, match="read-only"):
        imu[0] = 0


def test_an_unknown_sensor_is_refused(device):
    sim = droves.Simulator({"objects": [BALL]}, device=device)
    assert sim.sensor_names == []
    with pytest.raises(droves.InputError, match="imu"):
        sim.sensor("imu")
    with pytest.raises(droves.InputError, match="sensor is 0, expected a name"):
        sim.sensor(0)


def test_ground_heights_keep_the_shape_of_their_points(device):
    terrain = {"heights": [[0, 0.2], [0.4, 0.6]], "cell": 1, "origin": [0, 0]}
    sim = droves.Simulator({"terrain": terrain, "objects": [BALL]}, device=device)
    points = np.random.default_rng(0).uniform(0, 1, (3, 4, 2))
    assert_allclose(sim.ground_height(points), points @ [0.2, 0.4], atol=1e-6)
    assert_allclose(sim.ground_height(points[..., ::-1]), points @ [0.4, 0.2], atol=1e-6)
    assert sim.ground_height([5, 5]) == 0
    assert sim.ground_height(np.empty((0, 2))).shape == (0,)
    assert_allclose(sim.ground_height(sim.q[:, :2] + 0.5), [0.3], atol=1e-6)


@pytest.mark.parametrize("points", [1.0, [1, 2, 3], [[0, np.nan]], "here", None])
def test_bad_points_are_refused(points):
    sim = droves.Simulator({"ground": {}, "objects": [BALL]}, device="cpu")
    with pytest.raises(droves.InputError, match=r"^points: "):
        sim.ground_height(points)
