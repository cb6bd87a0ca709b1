"""The robots in models/ and their configs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import RobotDescription, load_config, origin_of

import droves


def solid(visual):
    """A shape's volume and centre, and its second moments per volume about that centre, in the link's axes."""
    centre, axes = origin_of(visual)
    (shape,) = visual.find("geometry")
    if shape.tag == "box":
        size = np.array(shape.get("size").split(), float)
        volume, moments = size.prod(), size**2 / 12
    elif shape.tag == "sphere":
        radius = float(shape.get("radius"))
        volume, moments = 4 / 3 * np.pi * radius**3, [radius**2 / 5] * 3
    else:
        radius, length = float(shape.get("radius")), float(shape.get("length"))
        volume, moments = np.pi * radius**2 * length, [radius**2 / 4, radius**2 / 4, length**2 / 12]
    return volume, centre, axes @ np.diag(moments) @ axes.T


def uprightness(q):
    """The cosine of each world's base's tilt."""
    return 1 - 2 * (q[:, 3] ** 2 + q[:, 4] ** 2)


def run(path, device):
    """Some worlds of a config after its whole duration."""
    config = load_config(path)
    sim = droves.Simulator(path, worlds=32, device=device)
    sim.step_with_control(round(config["duration"] / config["timestep"]))
    assert not np.asarray(sim.status).any()
    return sim


@pytest.mark.parametrize(("name", "total_mass"), [("quadruped", 13), ("humanoid", 32), ("arm", 18)])
def test_inertias_are_those_of_the_visual_shapes(name, total_mass, repo):
    urdf = RobotDescription(repo / "models" / f"{name}.urdf")
    assert urdf.mass == pytest.approx(total_mass)
    for link, element in urdf.links.items():
        mass, com, inertia = urdf.inertial(link)
        if element.find("visual") is None:
            assert mass == 0, link
            continue
        volumes, centres, moments = map(np.array, zip(*map(solid, element.findall("visual")), strict=True))
        assert 500 < mass / volumes.sum() < 8000, f"{link} is lighter than wood or heavier than steel"
        assert_allclose(com, np.average(centres, axis=0, weights=volumes), rtol=0, atol=1e-5, err_msg=link)

        offsets = centres - com
        spread = mass * np.average(moments + offsets[:, :, None] * offsets[:, None, :], axis=0, weights=volumes)
        expected = np.trace(spread) * np.eye(3) - spread
        assert_allclose(inertia, expected, rtol=0, atol=1e-3 * expected.max(), err_msg=link)  # files hold 4 digits
        least, middle, largest = np.linalg.eigvalsh(inertia)
        assert largest < least + middle, link


@pytest.mark.parametrize(("name", "least_height"), [("quadruped", 0.22), ("humanoid", 0.68)])
def test_legged_robots_stay_up_under_their_configs(name, least_height, repo, device):
    q = np.asarray(run(repo / "configs" / f"{name}.yaml", device).q)
    assert np.mean((q[:, 2] > least_height) & (uprightness(q) > 0.9)) > 0.9


def test_the_arm_reaches_about_within_its_limits(repo, device):
    sim = run(repo / "configs/arm.yaml", device)
    q = np.asarray(sim.q)
    assert q.shape[1] == 9  # no floating base
    for joint in map(sim.joint, sim.joint_names):
        assert joint.lower - 1e-3 < q[:, joint.q_index].min() < q[:, joint.q_index].max() < joint.upper + 1e-3
    tool = np.asarray(sim.link_poses())[:, sim.link_index("tool"), :3]
    assert tool[:, 2].min() > 0
    assert tool.std(axis=0).min() > 0.02


def test_the_humanoid_stands_still_under_held_targets(repo, device):
    sim = droves.Simulator(repo / "configs/humanoid.yaml", worlds=8, device=device)
    feet = [sim.link_index(name) for name in ("left_foot", "right_foot")]
    sim.step(200)
    landed = np.asarray(sim.link_poses())[:, feet, :3]
    sim.step(1800)

    q = np.asarray(sim.q)
    assert not np.asarray(sim.status).any()
    assert_allclose(q[:, 2], 0.717, rtol=0, atol=0.005)
    assert uprightness(q).min() > np.cos(0.05)
    assert np.abs(np.asarray(sim.v)).max() < 0.01
    assert_allclose(np.asarray(sim.link_poses())[:, feet, :3], landed, rtol=0, atol=1e-4)


def test_the_quadruped_stands_with_soft_gains_and_only_its_thighs_placed(repo, device):
    robot = {
        "urdf": str(repo / "models/quadruped.urdf"),
        "position": [0, 0, 0.34],
        "joints": {"*": {"kp": 25, "kd": 0.5, "armature": 0.01}, "*thigh*": {"position": 0.8}},
    }
    sim = droves.Simulator({"ground": {"friction": 0.8}, "robots": [robot]}, worlds=1, device=device)
    sim.step(2000)
    q = np.asarray(sim.q)
    assert q[0, 2] == pytest.approx(0.3122, abs=0.001)  # MuJoCo's height, with stiff contacts and elliptic cones
    assert uprightness(q)[0] > np.cos(0.1)
