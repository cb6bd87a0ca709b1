"""The dynamics queries at random states: against Pinocchio, against each other, and across devices and precisions."""

import numpy as np
import pytest
from dynamics_cases import ALL_ROBOTS, WORLDS, assert_close, at_random_states, random_like, robot_entry
from numpy.testing import assert_array_equal
from reference import Pinocchio, RobotDescription

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")

F64 = 1e-9
F32 = 2e-5
F32_SOLVED = 2e-3  # a solve multiplies the rounding by a condition number
ARMATURE = 0.01
GRAVITY = 9.81


@pytest.fixture(params=ALL_ROBOTS)
def robot(request):
    return robot_entry(request, request.param)


@pytest.fixture
def sim(robot, device):
    return at_random_states({"robots": [robot]}, device)


def states(sim):
    """Each world's `q` and `v`. A quaternion that was rounded to f32 is scaled to unit length again."""
    q, v = np.array(sim.q), np.array(sim.v)
    for body in sim.free_bodies:
        quaternions = q[:, body.q_index + 3 : body.q_index + 7]
        quaternions /= np.linalg.norm(quaternions, axis=1, keepdims=True)
    return list(zip(q, v, strict=True))


def pinocchio_of(robot, sim, urdf=None, armature=0.0):
    floating = robot["base"] == "floating"
    return Pinocchio(urdf or RobotDescription(robot["urdf"]), sim.joint_names, floating=floating, armature=armature)


def pinocchio_jacobian(reference, q, link):
    pin, model = reference.pin, reference.model
    frame = model.getFrameId(link, pin.BODY)
    J = pin.computeFrameJacobian(model, reference.data, reference.configuration(q), frame, pin.LOCAL_WORLD_ALIGNED)
    return J.reshape(6, -1) @ reference.velocity_map(q)


def pinocchio_momentum(reference, q, v):
    velocity = reference.velocity_map(q) @ v
    momentum = reference.pin.computeCentroidalMomentum(
        reference.model, reference.data, reference.configuration(q), velocity
    )
    return momentum.vector.copy()


def assert_agrees_with_pinocchio(sim, references):
    worlds = [(reference, q, v) for reference, (q, v) in zip(references, states(sim), strict=True)]
    assert_close(sim.mass_matrix(), [reference.mass_matrix(q) for reference, q, _ in worlds], F64, "mass matrix")
    assert_close(sim.bias_forces(), [reference.bias_forces(q, v) for reference, q, v in worlds], F64, "bias")
    assert_close(sim.center_of_mass(), [reference.center_of_mass(q) for reference, q, _ in worlds], F64, "centre")
    assert_close(sim.momentum(), [pinocchio_momentum(*world) for world in worlds], F64, "momentum")


def test_mass_bias_and_momentum_agree_with_pinocchio(robot, sim):
    assert_agrees_with_pinocchio(sim, [pinocchio_of(robot, sim)] * WORLDS)


def test_jacobians_of_all_links_agree_with_pinocchio(robot, sim):
    reference = pinocchio_of(robot, sim)
    for link in sim.link_names:
        assert_close(sim.jacobian(link), [pinocchio_jacobian(reference, q, link) for q, _ in states(sim)], F64, link)


@pytest.mark.parametrize(("name", "links"), [("quadruped", ["trunk"]), ("arm", ["forearm", "hand"])])
def test_each_world_has_its_own_masses_and_the_armature(request, name, links, device):
    robot = robot_entry(request, name, ARMATURE)
    draws = {f"robots.{name}.links.{link}.mass": {"scale": {"uniform": [0.5, 2]}} for link in links}
    sim = at_random_states({"robots": [robot], "randomize": draws}, device)
    references = []
    for samples in np.asarray(sim.samples):
        urdf = RobotDescription(robot["urdf"])
        for link in links:
            drawn = samples[sim.sample_names.index(f"robots.{name}.links.{link}.mass")]
            mass, com, inertia = urdf.inertial(link)
            urdf.set_inertial(link, drawn, com, inertia * drawn / mass)
        references.append(pinocchio_of(robot, sim, urdf, ARMATURE))
    assert len(np.unique(sim.samples)) == WORLDS * len(links)
    assert_agrees_with_pinocchio(sim, references)


# Identities that need no reference.


def test_the_factor_gives_the_mass_matrix_without_fill_in(sim):
    M, L = np.asarray(sim.mass_matrix()), np.asarray(sim.mass_cholesky())
    assert_array_equal(M, M.swapaxes(1, 2))
    assert_array_equal(L, np.tril(L))
    assert (np.diagonal(L, axis1=1, axis2=2) > 0).all()
    assert_close(L.swapaxes(1, 2) @ L, M, 1e-13)

    # Two dofs are coupled only if some link moves with both.
    moves = np.array([np.asarray(sim.jacobian(link)).any(axis=(0, 1)) for link in sim.link_names])
    uncoupled = ~(moves.T @ moves)
    assert not M[:, uncoupled].any()
    assert not L[:, uncoupled].any()


@pytest.mark.parametrize("columns", [(), (1,), (3,), (41,)], ids=str)
def test_solve_mass(sim, columns):
    b = random_like(sim.v.shape + columns)
    expected = np.linalg.solve(sim.mass_matrix(), b.reshape(*sim.v.shape, -1)).reshape(b.shape)
    assert_close(sim.solve_mass(b), expected, F64)


def test_forward_dynamics_undoes_inverse_dynamics(sim):
    a = random_like(sim.v.shape)
    tau = sim.inverse_dynamics(a)
    assert_close(tau, np.einsum("wij,wj->wi", sim.mass_matrix(), a) + sim.bias_forces(), 1e-12)
    assert_close(sim.forward_dynamics(tau), a, F64)


def inverse_task_inertia(sim, links, rows):
    J = np.concatenate([sim.jacobian(link)[:, :rows] for link in links], axis=1)
    return J @ np.linalg.solve(sim.mass_matrix(), J.swapaxes(1, 2))


@pytest.mark.parametrize("rows", [3, 6])
def test_damped_operational_space_inertia(sim, rows):
    links = [sim.link_names[-1], sim.link_names[len(sim.link_names) // 2]]
    expected = np.linalg.inv(inverse_task_inertia(sim, links, rows) + 0.1 * np.eye(2 * rows))
    assert_close(sim.operational_space_inertia(links, position_only=rows == 3, damping=0.1), expected, F64)


@pytest.mark.parametrize(("name", "link"), [("arm", "tool"), ("humanoid", "torso")])
def test_operational_space_inertia_of_one_link(request, name, link, device):
    sim = at_random_states({"robots": [robot_entry(request, name)]}, device)
    assert_close(sim.operational_space_inertia(link), np.linalg.inv(inverse_task_inertia(sim, [link], 6)), F64)


def test_only_a_singular_world_gets_nan(request, device):
    sim = at_random_states({"robots": [robot_entry(request, "arm")]}, device)
    sim.q[2] = 0  # stretched straight up, the arm cannot move its tool along itself
    inertia = np.asarray(sim.operational_space_inertia("tool", position_only=True))
    assert np.isnan(inertia[2]).all()
    assert np.isfinite(np.delete(inertia, 2, axis=0)).all()
    assert np.isfinite(sim.operational_space_inertia("tool", position_only=True, damping=1e-3)).all()


def test_queries_leave_the_simulation_alone(quadruped, device):
    asked, unasked = (at_random_states(quadruped, device, "f32") for _ in range(2))
    for _ in range(3):
        all_queries(asked)
        asked.step(2)
        unasked.step(2)
    assert_array_equal(asked.q, unasked.q)


# Several trees.

BALL = {"name": "ball", "sphere": 0.1, "mass": 2.0}


def test_a_scene_is_the_sum_of_its_trees(request, device):
    entries = [
        ("robots", robot_entry(request, "arm")),
        ("robots", robot_entry(request, "quadruped")),
        ("objects", BALL),
    ]
    scene = at_random_states({"robots": [entries[0][1], entries[1][1]], "objects": [BALL]}, device)
    nv = scene.v.shape[1]
    M, bias, b = np.zeros((WORLDS, nv, nv)), np.zeros((WORLDS, nv)), random_like((WORLDS, nv, 2))
    q_part = v_part = slice(0, 0)
    for key, entry in entries:
        alone = at_random_states({key: [entry]}, device)
        q_part = slice(q_part.stop, q_part.stop + alone.q.shape[1])
        v_part = slice(v_part.stop, v_part.stop + alone.v.shape[1])
        alone.q, alone.v = scene.q[:, q_part], scene.v[:, v_part]
        M[:, v_part, v_part], bias[:, v_part] = alone.mass_matrix(), alone.bias_forces()
        assert_close(scene.center_of_mass(entry["name"]), alone.center_of_mass(), 1e-12)
        assert_close(scene.momentum(entry["name"]), alone.momentum(), 1e-12)
        link, J = alone.link_names[-1], np.zeros((WORLDS, 6, nv))
        J[:, :, v_part] = alone.jacobian(link)
        assert_close(scene.jacobian(f"{entry['name']}/{link}"), J, 1e-12)
    assert_close(scene.mass_matrix(), M, 1e-12)
    assert_close(scene.bias_forces(), bias, 1e-12)
    assert_close(scene.solve_mass(b), np.linalg.solve(M, b), F64)


def test_two_balls_in_closed_form(device):
    sim = at_random_states({"objects": [BALL, BALL | {"name": "other", "mass": 3.0}]}, device)
    masses = np.array([2.0, 3.0])[:, None]
    inertias = 0.4 * masses * 0.1**2
    p = sim.q[:].reshape(WORLDS, 2, 7)[..., :3]
    v, w = np.split(sim.v[:].reshape(WORLDS, 2, 6), 2, axis=2)
    center = (masses * p).sum(axis=1) / masses.sum()
    angular = (inertias * w + np.cross(p - center[:, None], masses * v)).sum(axis=1)
    assert_close(sim.center_of_mass(), center, 1e-12)
    assert_close(sim.momentum(), np.hstack([(masses * v).sum(axis=1), angular]), 1e-12)
    assert_close(sim.mass_matrix(), [np.diag(np.hstack([masses, inertias]).repeat(3))] * WORLDS, 1e-12)
    assert_close(sim.forward_dynamics(np.zeros(12)), [[0, 0, -GRAVITY, 0, 0, 0] * 2] * WORLDS, 1e-12)


# Devices and precisions.


def all_queries(sim):
    """Each query's result, and whether it takes a solve."""
    vector, columns, tip = random_like(sim.v.shape), random_like((*sim.v.shape, 5)), sim.link_names[-1]
    return {
        "mass_matrix": (sim.mass_matrix(), False),
        "mass_cholesky": (sim.mass_cholesky(), True),
        "solve_mass": (sim.solve_mass(columns), True),
        "bias_forces": (sim.bias_forces(), False),
        "inverse_dynamics": (sim.inverse_dynamics(vector), False),
        "forward_dynamics": (sim.forward_dynamics(vector), True),
        "center_of_mass": (sim.center_of_mass(), False),
        "momentum": (sim.momentum(), False),
        "operational_space_inertia": (sim.operational_space_inertia(tip, position_only=True, damping=0.1), True),
    } | {f"jacobian of {link}": (sim.jacobian(link), False) for link in sim.link_names}


def assert_agrees_with_f64_on_the_cpu(robot, device, precision, tolerance, solved_tolerance):
    config = {"robots": [robot]}
    worlds = 67  # several blocks of a GPU, and a part of one
    expected = all_queries(at_random_states(config, worlds=worlds))
    for name, (result, is_solved) in all_queries(at_random_states(config, device, precision, worlds)).items():
        assert result.dtype == {"f32": np.float32, "f64": np.float64}[precision]
        # Taken as one batch, since a cart-pole's bias can cancel to almost nothing in a world, and its rounding cannot.
        assert_close([np.asarray(result)], [expected[name][0]], solved_tolerance if is_solved else tolerance, name)


def test_f32_agrees_with_f64_on_the_cpu(robot, device):
    assert_agrees_with_f64_on_the_cpu(robot, device, "f32", F32, F32_SOLVED)


def test_the_gpu_agrees_with_the_cpu(robot, gpu):
    assert_agrees_with_f64_on_the_cpu(robot, gpu, "f64", 1e-12, F64)
