"""Dynamics without contact, and kinematics, in f64 against Pinocchio and MuJoCo at random states."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import Mujoco, Pinocchio, RobotDescription, load_config, random_states, rotation

import droves

WORLDS = 16
STEP = 0.001  # s; too short for a joint to get from the middle half of its range to a limit
ARMATURE = 0.01
ACCELERATION_TOLERANCE = 1e-9  # m/s^2 or rad/s^2, absolute, in every entry
POSE_TOLERANCE = 1e-13

each_reference = pytest.mark.parametrize("library", [Pinocchio, Mujoco])


@pytest.fixture(params=["go2", "g1", "quadruped", "humanoid", "arm"])
def urdf_path(request, shared, repo):
    folder = shared / "scenes" if request.param in ("go2", "g1") else repo / "configs"
    return load_config(folder / f"{request.param}.yaml")["robots"][0]["urdf"]


def airborne(urdf_path, device, joints=None, randomize=None, **robot_keys):
    """A robot with no ground under it, and with no joint friction, damping or velocity limit unless given."""
    robot = {
        "name": "robot",
        "urdf": str(urdf_path),
        "meshes": "skip",
        "cylinders": "capsule",
        "joints": {"*": {"armature": ARMATURE, "damping": 0, "friction": 0, "velocity_limit": 1e6}} | (joints or {}),
    }
    config = {"timestep": STEP, "robots": [robot | robot_keys], "randomize": randomize or {}}
    return droves.Simulator(config, worlds=WORLDS, device=device, precision="f64")


def efforts(sim):
    return np.array([sim.joint(name).effort for name in sim.joint_names])


def accelerations(sim, q, v, force):
    """(v' - v) / h over one step."""
    sim.q[:], sim.v[:], sim.force[:] = q, v, force
    sim.step(1)
    assert not np.asarray(sim.status).any()
    return (np.asarray(sim.v) - v) / STEP


def assert_accelerations_agree(sim, references):
    """Compares each world with its own reference, under random forces of up to the effort limits."""
    rng = np.random.default_rng(1)
    q, v = random_states(sim, rng)
    force = rng.uniform(-1, 1, sim.force.shape) * efforts(sim)
    expected = [
        reference.forward_dynamics(q[k], v[k], reference.on_dofs(force[k])) for k, reference in enumerate(references)
    ]
    assert_allclose(accelerations(sim, q, v, force), expected, rtol=0, atol=ACCELERATION_TOLERANCE)


@each_reference
def test_accelerations(urdf_path, library, device):
    sim = airborne(urdf_path, device)
    reference = library(RobotDescription(urdf_path), sim.joint_names, armature=ARMATURE)
    assert_accelerations_agree(sim, [reference] * WORLDS)


@each_reference
def test_accelerations_of_a_branching_robot_with_its_base_fixed(library, repo, device):
    path = repo / "models/humanoid.urdf"
    sim = airborne(path, device, base="fixed")
    reference = library(RobotDescription(path), sim.joint_names, floating=False, armature=ARMATURE)
    assert_accelerations_agree(sim, [reference] * WORLDS)


@each_reference
def test_drives_and_damping_are_implicit(urdf_path, library, device):
    rng = np.random.default_rng(2)
    names = airborne(urdf_path, device).joint_names
    gains = rng.uniform([5, 0.1, 0.1, 0.005], [500, 10, 2, 0.05], (len(names), 4))
    keys = ("kp", "kd", "damping", "armature")
    joints = {
        name: dict(zip(keys, row, strict=True), effort=1e6) for name, row in zip(names, gains.tolist(), strict=True)
    }
    sim = airborne(urdf_path, device, joints)
    reference = library(RobotDescription(urdf_path), names, armature=gains[:, 3])
    kp, kd, damping = map(reference.on_dofs, gains.T[:3])

    q, v = random_states(sim, rng)
    force = rng.uniform(-5, 5, sim.force.shape)
    error = rng.uniform(-0.3, 0.3, sim.target.shape)
    sim.target[:] = q[:, -len(names) :] + error

    # The drive and the damper act on the state at the step's end, q + h v' and v' = v + h a. With D = damping + kd:
    # (M + h D + h^2 kp) a = force - bias - D v + kp (target - q - h v).
    h, D = STEP, damping + kd
    expected = []
    for k in range(WORLDS):
        inertia = reference.mass_matrix(q[k]) + np.diag(h * D + h**2 * kp)
        drive = reference.on_dofs(force[k]) + kp * (reference.on_dofs(error[k]) - h * v[k]) - D * v[k]
        expected.append(np.linalg.solve(inertia, drive - reference.bias_forces(q[k], v[k])))
    assert_allclose(accelerations(sim, q, v, force), expected, rtol=0, atol=ACCELERATION_TOLERANCE)


def test_link_poses(urdf_path, device):
    sim = airborne(urdf_path, device)
    urdf = RobotDescription(urdf_path)
    assert sorted(sim.link_names) == sorted(urdf.links)

    reference = Pinocchio(urdf, sim.joint_names)
    q, _ = random_states(sim, np.random.default_rng(3))
    sim.q[:] = q
    for state, poses in zip(q, np.asarray(sim.link_poses()), strict=True):
        positions, rotations = reference.link_poses(state, sim.link_names)
        assert_allclose(poses[:, :3], positions, rtol=0, atol=POSE_TOLERANCE)
        assert_allclose([rotation(pose[3:]) for pose in poses], rotations, rtol=0, atol=POSE_TOLERANCE)


@pytest.mark.parametrize(
    ("scene", "links"),
    [("go2", ["base", "Head_upper", "FL_foot", "RR_thigh_rotor"]), ("g1", ["head_link", "left_rubber_hand"])],
)
def test_each_world_merges_welded_links_with_its_own_masses(scene, links, shared, device):
    path = load_config(shared / "scenes" / f"{scene}.yaml")["robots"][0]["urdf"]
    randomize = {}
    for link in links:
        randomize[f"robots.robot.links.{link}.mass"] = {"scale": {"uniform": [0.5, 3]}}
        randomize[f"robots.robot.links.{link}.com"] = {"add": {"uniform": [-0.03, 0.03]}}
    sim = airborne(path, device, randomize=randomize)
    sim.reset()  # the second episode's draws must start from the nominal values again
    samples = dict(zip(sim.sample_names, np.asarray(sim.samples).T, strict=True))
    assert len(samples) == 4 * len(links)
    assert all(len(set(values)) == WORLDS for values in samples.values())

    nominal = RobotDescription(path)
    references = []
    for k in range(WORLDS):
        urdf = RobotDescription(path)
        for link in links:
            nominal_mass, _, inertia = nominal.inertial(link)
            mass = samples[f"robots.robot.links.{link}.mass"][k]
            com = [samples[f"robots.robot.links.{link}.com.{axis}"][k] for axis in "xyz"]
            urdf.set_inertial(link, mass, com, inertia * mass / nominal_mass)
        references.append(Pinocchio(urdf, sim.joint_names, armature=ARMATURE))
    assert_accelerations_agree(sim, references)
