"""The public robots run as they come, from the config that `droves init` writes."""

import json
import os
import time

import numpy as np
import pytest
from reference import RobotDescription
from robots import FLOATING, WITH_INERTIAS, urdf_of

import droves

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")

each_robot = pytest.mark.parametrize("name", WITH_INERTIAS)
MIMIC_TOLERANCE = 1e-3  # rad or m


@pytest.fixture
def config(cli, shared, tmp_path, name):
    cli("init", urdf_of(shared, name), "--out", "robot.yaml")
    return tmp_path / "robot.yaml"


def assert_runs_for_ten_seconds(cli, config, device):
    worlds = 256 if device != "cpu" or os.environ.get("DROVES_THOROUGH") else 16
    cli("run", config, "--out", "results", "--worlds", worlds, "--device", device)
    summary = json.loads((config.parent / "results/summary.json").read_text())
    assert summary["steps"] * summary["timestep"] == pytest.approx(10)
    assert summary["valid_worlds"] == worlds, summary["numerical_failures"]
    assert all(column["std"] > 0 for key, column in summary["columns"].items() if key.endswith(".position"))


@each_robot
def test_runs_under_random_targets(cli, config, device):
    assert_runs_for_ten_seconds(cli, config, device)


@each_robot
def test_loads_in_under_two_seconds(config):
    start = time.process_time()  # other work on a busy machine does not count
    droves.Simulator(config, worlds=1, device="cpu", threads=1)
    assert time.process_time() - start < 2


@each_robot
def test_starts_well(config, name):
    sim = droves.Simulator(config, worlds=1, device="cpu")
    assert bool(sim.free_bodies) == (name in FLOATING)
    assert ("meshes: skip" in config.read_text()) == (name == "g1")
    joints = [sim.joint(joint) for joint in sim.joint_names]
    assert all(joint.lower < sim.q[0, joint.q_index] < joint.upper for joint in joints)
    sim.step()
    assert not sim.contact_forces().any()


@pytest.mark.parametrize("name", ["allegro", "go2", "anymal_c", "jackal", "leap", "panda", "solo12", "ur5"])
def test_the_gains_hold_the_weight(config):
    sim = droves.Simulator(config, worlds=1, device="cpu")
    sim.step(600)
    assert np.abs(sim.q[:, -len(sim.joint_names) :] - sim.target).max() < 0.1
    assert np.abs(sim.v).max() < 0.05
    if sim.free_bodies:
        assert abs(sim.q[0, 6]) > 0.99  # still upright


def robotiq_2f85_with_masses(shared):
    parts = {"mass": 0.02, "inertia": [1e-5, 1e-5, 1e-5]}
    return {
        "ground": {},
        "duration": 10,
        "robots": [
            {
                "urdf": str(urdf_of(shared, "robotiq_2f85")),
                "base": "fixed",
                "position": [0, 0, 0.1],
                "links": {"*knuckle": parts, "*finger": parts},
                "joints": {"finger_joint": {"kp": 2, "kd": 0.05, "position": 0.4}},
            }
        ],
        "control": {"type": "random", "every": 20},
    }


def test_a_gripper_without_inertias_is_refused_with_advice_and_gets_estimates(cli, shared, tmp_path, device):
    urdf = urdf_of(shared, "robotiq_2f85")
    message = cli("inspect", urdf, code=2).stderr
    for words in ("robotiq_arg2f_85_model.urdf:", "finger_joint", "left_outer_knuckle", "inertia", "links"):
        assert words in message
    assert "10 of its links have no inertia" in cli("init", urdf, "--out", "gripper.yaml").stderr
    assert_runs_for_ten_seconds(cli, tmp_path / "gripper.yaml", device)


def test_that_gripper_runs_with_masses_from_the_config(cli, shared, tmp_path, device):
    config = tmp_path / "gripper.json"
    config.write_text(json.dumps(robotiq_2f85_with_masses(shared)))
    assert_runs_for_ten_seconds(cli, config, device)


def mimics_of(urdf):
    """(follower, leader, multiplier, offset) for each, read without droves."""
    tags = {name: joint.find("mimic") for name, joint in RobotDescription(urdf).joints.items()}
    return [
        (name, tag.get("joint"), float(tag.get("multiplier", 1)), float(tag.get("offset", 0)))
        for name, tag in tags.items()
        if tag is not None
    ]


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize(("name", "load"), [("panda", 5.0), ("robotiq_2f140", 0.5), ("robotiq_2f85", 0.5)])
def test_a_loaded_follower_keeps_to_its_leader(request, shared, name, load, precision, device):
    """Each follower is pushed in one world and pulled in another."""
    source = robotiq_2f85_with_masses(shared) if name == "robotiq_2f85" else request.getfixturevalue("config")
    mimics = mimics_of(urdf_of(shared, name))
    sim = droves.Simulator(source, worlds=2 * len(mimics), device=device, precision=precision)
    for index, (follower, *_) in enumerate(mimics):
        sim.force[2 * index : 2 * index + 2, sim.joint(follower).target_index] = [load, -load]

    history = [np.array(sim.q)]
    for _ in range(400):
        sim.step()
        history.append(np.array(sim.q))
    q = np.array(history)

    assert not np.any(sim.status)
    for index, (follower, leader, multiplier, offset) in enumerate(mimics):
        following, leading = q[..., sim.joint(follower).q_index], q[..., sim.joint(leader).q_index]
        assert np.abs(following - (multiplier * leading + offset)).max() < MIMIC_TOLERANCE, follower
        # The load reaches the leader, and moves it by far more than the follower may stray.
        pushed, pulled = leading[-1, 2 * index : 2 * index + 2]
        assert multiplier * (pushed - pulled) > 10 * MIMIC_TOLERANCE, follower
