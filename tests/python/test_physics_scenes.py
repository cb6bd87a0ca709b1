"""Whole robots on the ground: the benchmark scenes' outcomes, and contact forces at rest."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import Pinocchio, RobotDescription, load_config, origin_of

import droves

GRAVITY = 9.81
FORCE_TOLERANCE = 1e-3  # of the weight

each_precision = pytest.mark.parametrize("precision", ["f32", "f64"])


@pytest.fixture
def standing(shared, repo):
    """Configs whose robots stand under held targets, each with the links that they stand on."""
    # With the scenes' own gains, Go2 sits down and G1 falls.
    go2, g1 = load_config(shared / "scenes/go2.yaml"), load_config(shared / "scenes/g1.yaml")
    go2["robots"][0]["joints"]["*_joint"] = {"kp": 60, "kd": 2}
    g1["robots"][0]["joints"]["*_joint"] = {"kp": 500, "kd": 15}
    corners = ("front_left", "front_right", "rear_left", "rear_right")
    return {
        "go2": (go2, ["FL_foot", "FR_foot", "RL_foot", "RR_foot"]),
        "g1": (g1, ["left_ankle_roll_link", "right_ankle_roll_link"]),
        "quadruped": (load_config(repo / "configs/quadruped.yaml"), [f"{corner}_foot" for corner in corners]),
        "humanoid": (load_config(repo / "configs/humanoid.yaml"), ["left_foot", "right_foot"]),
    }


def settle(config, device, precision):
    """One nominal world after 10 s of held targets, with its URDF and its weight."""
    sim = droves.Simulator(config | {"randomize": {}}, worlds=1, device=device, precision=precision)
    sim.step(round(10 / config["timestep"]))
    assert not np.asarray(sim.status).any()
    urdf = RobotDescription(config["robots"][0]["urdf"])
    return sim, urdf, urdf.mass * GRAVITY


def loaded_links(sim):
    forces = np.asarray(sim.contact_forces())[0]
    return {name for name, force in zip(sim.link_names, forces, strict=True) if force.any()}


@each_precision
@pytest.mark.parametrize(("scene", "mujoco_height", "tolerance"), [("go2", 0.259, 0.012), ("g1", 0.535, 0.035)])
def test_mean_base_height_after_one_second(scene, mujoco_height, tolerance, precision, shared, device):
    sim = droves.Simulator(shared / "scenes" / f"{scene}.yaml", worlds=256, device=device, precision=precision)
    sim.step_with_control(200)
    assert not np.asarray(sim.status).any()
    assert np.asarray(sim.q)[:, 2].mean() == pytest.approx(mujoco_height, abs=tolerance)


@each_precision
@pytest.mark.parametrize("robot", ["go2", "g1", "quadruped", "humanoid"])
def test_the_feet_carry_the_weight(robot, precision, standing, device):
    config, feet = standing[robot]
    sim, _, weight = settle(config, device, precision)
    total = np.asarray(sim.contact_forces())[0].sum(axis=0)
    assert_allclose(total / weight, [0, 0, 1], rtol=0, atol=FORCE_TOLERANCE)
    assert loaded_links(sim) == set(feet)


@pytest.mark.parametrize("robot", ["go2", "quadruped"])
def test_the_centre_of_pressure_lies_under_the_centre_of_mass(robot, standing, device):
    config, feet = standing[robot]
    sim, urdf, _ = settle(config, device, "f64")
    q = np.asarray(sim.q)[0]
    reference = Pinocchio(urdf, sim.joint_names)

    # A spherical foot touches the ground straight under its centre.
    positions, rotations = reference.link_poses(q, feet)
    centres = positions + rotations @ origin_of(urdf.links[feet[0]].find("collision"))[0]
    loads = np.asarray(sim.contact_forces())[0, [sim.link_index(foot) for foot in feet], 2]
    pressure_centre = np.average(centres[:, :2], axis=0, weights=loads)
    assert_allclose(pressure_centre, reference.center_of_mass(q)[:2], rtol=0, atol=1e-4)


@each_precision
def test_the_trunk_carries_a_quadruped_that_lies_on_its_back(precision, standing, device):
    config, _ = standing["quadruped"]
    config["robots"][0] |= {"position": [0, 0, 0.1], "orientation": [1, 0, 0, 0]}
    sim, _, weight = settle(config, device, precision)
    assert loaded_links(sim) == {"trunk"}
    force = np.asarray(sim.contact_forces())[0, sim.link_index("trunk")]
    assert_allclose(force / weight, [0, 0, 1], rtol=0, atol=FORCE_TOLERANCE)


@each_precision
def test_go2_sits_down_on_its_rear_calves_under_held_targets(precision, shared, device):
    sim, _, weight = settle(load_config(shared / "scenes/go2.yaml"), device, precision)
    total = np.asarray(sim.contact_forces())[0].sum(axis=0)
    assert_allclose(total / weight, [0, 0, 1], rtol=0, atol=FORCE_TOLERANCE)

    # The links and the place are MuJoCo's, with stiff contacts, elliptic cones and steps of 1 ms.
    assert loaded_links(sim) == {"FL_foot", "FR_foot", "RL_foot", "RR_foot", "RL_calf", "RR_calf"}
    assert_allclose(np.asarray(sim.q)[0, :3], [-0.1833, 0, 0.2555], rtol=0, atol=0.003)
