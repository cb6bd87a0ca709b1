"""The configs that `droves train` derives for legged robots."""

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose
from robots import urdf_of
from test_mjcf_models import installed

import droves
import play_mujoco
from droves.training import legged_config

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")


def derived(source, folder, rough=False):
    (folder / "config.yaml").write_text(legged_config.derive(source, folder, rough=rough))
    return droves.Env(folder / "config.yaml", 1, device="cpu", overrides={"randomize": {}})


@pytest.mark.parametrize(
    ("name", "feet", "height"),
    [
        ("go2", ["FL_foot", "FR_foot", "RL_foot", "RR_foot"], (0.29, 0.35)),
        ("anymal_c", ["LF_FOOT", "RF_FOOT", "LH_FOOT", "RH_FOOT"], (0.48, 0.58)),
        ("solo12", ["FL_FOOT", "FR_FOOT", "HL_FOOT", "HR_FOOT"], (0.22, 0.28)),
    ],
)
def test_a_derived_config_stands_on_its_feet(repo, shared, tmp_path, name, feet, height):
    derived(urdf_of(shared, name), tmp_path)
    task = yaml.safe_load((tmp_path / "config.yaml").read_text())["task"]
    assert task["feet"] == feet
    assert all(term["phases"] == [0, 0.5, 0.5, 0] for term in task["rewards"].values() if "phases" in str(term))

    env = droves.Env(tmp_path / "config.yaml", 1, device="cpu", overrides={"randomize": {}})
    assert height[0] < env.sim.q[0, 2] < 1.2 * height[1]
    heights = []
    for _ in range(100):
        env.step(np.zeros((1, 12)))
        heights.append(env.sim.q[0, 2])
        assert not env.done[0]
    loads = env.sim.contact_forces()[0, [env.sim.link_index(foot) for foot in feet], 2]
    assert_allclose(loads / (9.81 * env.sim.mass_matrix()[0, 0, 0]), 0.25, atol=0.12)
    assert 0.85 * height[0] < env.sim.q[0, 2] < height[1]

    robot = play_mujoco.Robot(play_mujoco.build_model(tmp_path / "config.yaml", env.describe()), env.describe())
    for expected in heights[:25]:  # later, its feet creep apart
        robot.drive(robot.rest, 0, 0)
        assert robot.signals()["height"][0] == pytest.approx(expected, rel=0.05)


def test_our_own_robot_gets_about_its_own_config(repo, tmp_path):
    walk = repo / "configs/walk.yaml"
    derived(repo / "models/quadruped.urdf", tmp_path)
    own, other = (droves.Env(path, 1, device="cpu") for path in (walk, tmp_path / "config.yaml"))
    assert other.sim.sample_names == [name.replace("robots.dog.", "robots.quadruped.") for name in own.sim.sample_names]
    for joint, expected in zip(other.describe()["joints"], own.describe()["joints"], strict=True):
        assert joint["kp"] == pytest.approx(expected["kp"], rel=0.1)
        assert joint["rest"] == pytest.approx(expected["rest"], abs=0.2)


@pytest.mark.parametrize("name", ["g1", "h1", "ours", "mjcf"])
def test_a_biped_stands_flat_with_its_knees_forward(repo, shared, tmp_path, name):
    if name == "mjcf":
        source = installed("mjlab/asset_zoo/robots/unitree_g1/xmls/g1.xml")
    else:
        source = repo / "models/humanoid.urdf" if name == "ours" else urdf_of(shared, name)
    env = derived(source, tmp_path)
    described = env.describe()
    joints = {joint["name"]: joint for joint in described["joints"]}
    knees = [joint for joint_name, joint in joints.items() if "knee" in joint_name]
    assert len(described["feet"]) == len(knees) == 2
    assert all(0.3 < knee["rest"] < 0.9 for knee in knees)
    assert all(joint["kp"] < knees[0]["kp"] / 2 for each, joint in joints.items() if "ankle" in each or "elbow" in each)
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["train"]["symmetry"]

    robot = play_mujoco.Robot(play_mujoco.build_model(tmp_path / "config.yaml", described), described)
    feet = [env.sim.link_index(foot) for foot in described["feet"]]
    assert_allclose(env.sim.link_poses()[0, feet, 3:5], 0, atol=0.02)
    for _ in range(12):
        env.step(np.zeros((1, env.action_size)))
        robot.drive(robot.rest, 0, 0)
        assert not env.done[0]
    assert robot.signals()["height"][0] == pytest.approx(env.sim.q[0, 2], rel=0.03)
    assert env.sim.contact_forces()[0, feet, 2].min() > 0


def test_a_spine_between_the_base_and_the_legs_is_no_part_of_them(tmp_path):
    env = derived(installed("gymnasium/envs/mujoco/assets/humanoid.xml"), tmp_path)
    rest = {joint["name"]: joint["rest"] for joint in env.describe()["joints"]}
    assert [rest[f"abdomen_{axis}"] for axis in "xyz"] == [0, 0, 0]
    assert rest["left_knee"] == pytest.approx(rest["right_knee"], abs=0.01)
    assert 1.15 < env.sim.q[0, 2] < 1.4  # the file drops it from there, with straight legs


def test_a_config_without_a_task_keeps_its_robot(shared, tmp_path):
    source = shared / "scenes/g1_full.yaml"
    env = derived(source, tmp_path)
    before, after = (yaml.safe_load(file.read_text())["robots"][0] for file in (source, tmp_path / "config.yaml"))
    assert after.pop("position") == pytest.approx(before.pop("position"), abs=0.03)
    assert after == before
    assert env.action_size == 29


def test_a_lopsided_robot_is_trained_without_symmetry(repo, tmp_path):
    config = yaml.safe_load((repo / "configs/quadruped.yaml").read_text()) | {"folder": str(repo / "configs")}
    config["timestep"] = "0.005"
    config["robots"][0]["joints"]["front_left_thigh_joint"] = {"position": 0.5}
    (tmp_path / "lopsided.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    derived(tmp_path / "lopsided.yaml", tmp_path)
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["train"]["symmetry"] is False


@pytest.mark.parametrize(("name", "step"), [("go2", 0.16), ("h1", 0.2)])
def test_rough_ground_suits_the_robots_size(shared, tmp_path, name, step):
    env = derived(urdf_of(shared, name), tmp_path, rough=True)
    tiles = yaml.safe_load((tmp_path / "config.yaml").read_text())["terrain"]["tiles"]
    assert [tile["step_height"][1] for tile in tiles if tile["type"] == "stairs"] == pytest.approx([step] * 2, abs=0.01)
    assert all(group["terms"][-1]["size"] == 13 * 9 for group in env.describe()["observations"].values())
