"""A robot's links collide by default, but for those that overlap by the way they were modelled."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from robots import WITH_INERTIAS, urdf_of

import droves

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")

WALKER = str(Path(__file__).parent / "format_1/walker/walker.urdf")
CROSSING = {"*": {"kp": 30, "kd": 3, "friction": 0}, "front_hip": {"rest": 1}, "rear_hip": {"rest": -1}}


def simulator(*robots, worlds=1):
    return droves.Simulator({"gravity": [0, 0, 0], "robots": list(robots)}, worlds, device="cpu")


def saying(flag):
    return {} if flag is None else {"self_collision": flag}


def legs_cross(*robots):
    sim = simulator(*robots)
    sim.step(300)
    return bool(sim.q[0, -1] < -0.99)


@pytest.mark.parametrize(("flag", "collides"), [(None, True), (True, True), (False, False)])
def test_limbs_collide_unless_the_config_says_otherwise(flag, collides):
    assert legs_cross({"urdf": WALKER, "base": "fixed", "joints": CROSSING, **saying(flag)}) != collides


@pytest.mark.parametrize(
    ("host", "guest", "collides"),
    [(None, None, True), (False, None, False), (None, False, False), (True, False, True), (False, True, True)],
)
def test_a_robot_that_names_the_key_decides_for_its_whole_tree(host, guest, collides):
    carrier = {"name": "carrier", "urdf": WALKER, "base": "fixed", **saying(host)}
    attached = {"urdf": WALKER, "attach": {"to": "carrier/trunk", "position": [0, 0, 1]}, "joints": CROSSING}
    assert legs_cross(carrier, attached | saying(guest)) != collides


def gripper(tmp_path, overlap):
    """Two fingers of 20 mm that overlap by so much at 0, and whose limits would let them cross."""
    body = '<inertial><mass value="0.1"/><inertia ixx="1e-4" iyy="1e-4" izz="1e-4" ixy="0" ixz="0" iyz="0"/></inertial>'
    box = '<collision><geometry><box size="0.02 0.02 0.05"/></geometry></collision>'
    fingers = "".join(
        f'<link name="{name}">{body}{box}</link><joint name="{name}" type="prismatic"><parent link="palm"/>'
        f'<child link="{name}"/><origin xyz="{side * (0.02 - overlap) / 2} 0 0"/><axis xyz="{side} 0 0"/>'
        '<limit lower="-0.03" upper="0.03" effort="20" velocity="1"/></joint>'
        for name, side in (("left", -1), ("right", 1))
    )
    (tmp_path / "gripper.urdf").write_text(f'<robot name="gripper"><link name="palm">{body}</link>{fingers}</robot>')
    return {"urdf": str(tmp_path / "gripper.urdf"), "base": "fixed", "joints": {"*": {"kp": 200, "kd": 10}}}


@pytest.mark.parametrize("overlap", [0, 0.0005, 0.0015])
def test_fingers_that_start_closed_still_stop_each_other(tmp_path, overlap):
    sim = simulator(gripper(tmp_path, overlap))
    sim.target = -0.02
    sim.step(200)
    assert abs(sim.q[0].sum() - overlap) < 3e-4


def test_links_that_start_deep_in_each_other_are_left_alone(tmp_path):
    sim = simulator(gripper(tmp_path, 0.01))
    sim.step(50)
    assert not np.array(sim.q).any()


@pytest.fixture
def robot(cli, shared, name):
    return yaml.safe_load(cli("init", urdf_of(shared, name), "--out", "-").stdout)["robots"][0] | {
        "urdf": str(urdf_of(shared, name))
    }


@pytest.mark.parametrize("name", WITH_INERTIAS)
def test_a_public_robot_holds_its_pose_without_its_links_fighting(robot):
    sim = simulator(robot)
    start = np.array(sim.q)
    sim.step(100)
    assert not np.array(sim.contact_forces()).any()
    np.testing.assert_allclose(sim.q, start, atol=1e-5)


def position_reached(robot, name, start, goal):
    robot["joints"][name]["position"] = start
    sim = simulator(robot)
    joint = sim.joint(name)
    for target in [*np.linspace(start, goal, 40), *[goal] * 20]:
        sim.target[0, joint.target_index] = target
        sim.step(10)
    return sim.q[0, joint.q_index]


@pytest.mark.parametrize(
    ("name", "joint", "start", "goal"),
    [
        ("ur5", "wrist_1_joint", 0, 3),  # the forearm's hull fills the hollow that the wrist turns through
        ("robotiq_2f140", "finger_joint", 0.6, 0.01),  # the hulls of its knuckles overlap only while it is open
    ],
)
def test_coarse_hulls_do_not_jam_a_joint(robot, joint, start, goal):
    assert position_reached(robot, joint, start, goal) == pytest.approx(goal, abs=0.01)


@pytest.mark.parametrize("name", ["ur5"])
def test_an_arm_of_hulls_cannot_fold_through_itself(robot):
    assert -2.9 < position_reached(robot, "elbow_joint", 0, -3.1) < -2.7
