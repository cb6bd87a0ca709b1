"""Laws that hold for any robot and any scene, on seeded random ones."""

import warnings

import numpy as np
import pytest
from made_robots import joint, write_robot
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import droves

WORLDS = 8
GRAVITY = np.array([0, 0, -9.81])

pytestmark = pytest.mark.parametrize("seed", range(12))


def words(numbers):
    return " ".join(map(repr, np.asarray(numbers).tolist()))


def random_link(name, rng):
    x, y, z = rng.uniform(0.03, 0.1, 3)
    mass = rng.uniform(0.2, 2)
    moments = mass / 3 * np.array([y * y + z * z, x * x + z * z, x * x + y * y])
    shapes = [f'box size="{words([x, y, z])}"', f'sphere radius="{x}"', f'capsule radius="{x / 2}" length="{y}"']
    origin = f'<origin xyz="{words(rng.normal(0, 0.03, 3))}" rpy="{words(rng.uniform(-3, 3, 3))}"/>'
    inertia = '<inertia ixx="{}" iyy="{}" izz="{}" ixy="0" ixz="0" iyz="0"/>'.format(*moments)
    return (
        f'<link name="{name}"><inertial>{origin}<mass value="{mass}"/>{inertia}</inertial>'
        f"<collision>{origin}<geometry><{rng.choice(shapes)}/></geometry></collision></link>"
    )


def random_robot(folder, rng):
    """A tree of any shape, with every kind of joint."""
    parts = [random_link("l0", rng)]
    for i in range(1, rng.integers(2, 14)):
        kind = rng.choice(["revolute", "continuous", "prismatic", "fixed", "planar"], p=[0.4, 0.2, 0.15, 0.15, 0.1])
        at, axis = words(rng.normal(0, 0.12, 3)), words(rng.normal(size=3))
        parent = f"l{rng.integers(max(0, i - 3), i)}"
        parts += [random_link(f"l{i}", rng), joint(f"j{i}", parent, f"l{i}", kind, at=at, axis=axis)]
    urdf = write_robot(folder / "robot.urdf", *parts, random_link("tip", rng), joint("last", "l1", "tip"))
    return {"urdf": urdf, "orientation": Rotation.random(rng=rng).as_quat()}


def random_objects(rng, count):
    """Above each other, and apart."""
    sizes = {"box": 3, "sphere": (), "capsule": 2, "cylinder": 2}
    return [
        {
            "name": f"thing{i}",
            (kind := str(rng.choice(list(sizes)))): rng.uniform(0.04, 0.08, sizes[kind]),
            "mass": rng.uniform(0.5, 2),
            "position": [*rng.normal(0, 0.02, 2), 0.15 + 0.26 * i],
            "orientation": Rotation.random(rng=rng).as_quat(),
            "angular_velocity": rng.normal(0, 2, 3),
        }
        for i in range(count)
    ]


def simulator(config, device, worlds=WORLDS, precision="f64"):
    with warnings.catch_warnings(action="ignore", category=droves.ConfigWarning):
        return droves.Simulator(config, worlds, device=device, precision=precision)


@pytest.fixture
def rng(seed):
    return np.random.default_rng(seed)


@pytest.fixture
def scrambled(tmp_path, rng, seed, device):
    """A random robot in random states."""
    sim = simulator({"robots": [random_robot(tmp_path, rng) | {"base": ["floating", "fixed"][seed % 2]}]}, device)
    sim.q, sim.v = rng.uniform(-1, 1, sim.q.shape), rng.normal(0, 2, sim.v.shape)
    return sim


def test_the_mass_matrix_is_positive_definite(scrambled):
    mass = np.asarray(scrambled.mass_matrix())
    assert_allclose(mass, mass.swapaxes(1, 2), atol=1e-13)
    assert np.linalg.eigvalsh(mass).min() > 1e-7


def test_forward_dynamics_undoes_inverse(scrambled, rng):
    accelerations = rng.normal(0, 10, scrambled.v.shape)
    assert_allclose(scrambled.forward_dynamics(scrambled.inverse_dynamics(accelerations)), accelerations, atol=1e-8)


@pytest.mark.parametrize("solver", ["pgs", "admm"])
def test_impulses_stay_in_the_cone(tmp_path, rng, device, solver):
    friction = rng.uniform(0.1, 1.2)
    robot = random_robot(tmp_path, rng) | {"position": [0, 0, 1.2], "velocity": [1, 0, -2]}
    sensor = {"type": "contact_list", "capacity": 64}
    config = {"robots": [robot], "objects": random_objects(rng, 2), "sensors": [sensor], "solver": {"type": solver}}
    for body in (robot, *config["objects"]):
        body["friction"] = friction
    sim = simulator(config | {"ground": True}, device, 1)
    sliding = 0
    for _ in range(200):
        sim.step()
        contacts = np.asarray(sim.sensor("contact_list"))[0]
        normal, force = contacts[:, 5:8], contacts[:, 8:11]
        pressing = np.sum(normal * force, axis=1)
        rubbing = np.linalg.norm(force - pressing[:, None] * normal, axis=1)
        assert np.all(pressing >= 0)
        assert np.all(rubbing <= friction * pressing + 1e-9)
        sliding += np.count_nonzero(rubbing > 0.999 * friction * pressing + 1e-9)
    assert sliding > 0


def energy(sim, masses):
    q, v = np.asarray(sim.q), np.asarray(sim.v)
    kinetic = np.einsum("wi,wij,wj->w", v, np.asarray(sim.mass_matrix()), v) / 2
    return kinetic - q[:, 2::7] @ masses * GRAVITY[2]


@pytest.mark.parametrize("restitution", [0, 0.5])
@pytest.mark.parametrize(("solver", "steps"), [({"type": "admm"}, 1), ({"iterations": 100}, 1), ({}, 3)], ids=str)
def test_contact_adds_no_energy(rng, device, restitution, solver, steps):
    """Eight sweeps may not undo the warm start from a hit, and then give back a little of what that took."""
    objects = [thing | {"restitution": restitution} for thing in random_objects(rng, 4)]
    draws = {"objects.*.velocity": {"uniform": [-0.3, 0.3]}, "ground.friction": {"uniform": [0, 1]}}
    sim = simulator({"ground": True, "objects": objects, "randomize": draws, "solver": solver}, device)
    masses = np.array([thing["mass"] for thing in objects])
    energies = [energy(sim, masses)]
    for _ in range(300):
        sim.step()
        energies.append(energy(sim, masses))
    # A rim that rolls fast sinks in by some tenths of a millimetre, and pushing it out does work.
    allowance = 5e-4 * energies[0].min()
    before = sliding_window_view(np.array(energies[:-1]), steps, axis=0).max(axis=2)
    assert (energies[steps:] - before).max() < allowance
    assert np.all(energies[-1] < 0.7 * energies[0])


def placed(body, turn, shift):
    vectors = {key: turn.apply(body.get(key, [0, 0, 0])) for key in ("position", "velocity", "angular_velocity")}
    orientation = (turn * Rotation.from_quat(body.get("orientation", [0, 0, 0, 1]))).as_quat()
    return body | vectors | {"position": vectors["position"] + shift, "orientation": orientation}


@pytest.mark.parametrize("floor", ["plane", "box"])
def test_moving_and_turning_the_whole_scene_changes_nothing(tmp_path, rng, device, floor):
    """The plane allows turns about z. A floor that is an object allows any."""
    robot = random_robot(tmp_path, rng) | {"position": [0, 0, 1], "velocity": [0.5, 0, -4], "self_collision": False}
    robot["joints"] = {"*": {"kp": 20, "kd": 1, "armature": 0.01}}
    objects = [{"name": "ball", "sphere": 0.1, "position": [1.5, 0, 0.15], "velocity": [0, 1, 0]}]
    turn, shift = Rotation.from_euler("z", rng.uniform(0, 6)), np.array([*rng.normal(0, 30, 2), 0])
    if floor == "box":
        objects.append({"name": "floor", "box": [6, 6, 1], "position": [0, 0, -0.5], "fixed": True})
        turn, shift = Rotation.random(rng=rng), rng.normal(0, 30, 3)

    def positions(turn, shift):
        robots, things = ([placed(body, turn, shift) for body in bodies] for bodies in ([robot], objects))
        config = {"ground": floor == "plane", "gravity": turn.apply(GRAVITY), "robots": robots, "objects": things}
        sim = simulator(config, device, 1)
        touched = False
        for _ in range(60):
            sim.step()
            touched |= np.asarray(sim.contact_forces())[0, : sim.link_index("ball")].any()
        assert touched
        return turn.inv().apply(np.asarray(sim.link_poses())[0, :, :3] - shift)

    assert_allclose(positions(turn, shift), positions(Rotation.identity(), np.zeros(3)), atol=1e-6)


def test_a_step_in_f32_is_that_in_f64(tmp_path, rng, device):
    """With several robots, so that a team takes the step."""
    robots = [
        random_robot(tmp_path / name, rng) | {"name": name, "position": [9 * i, 0, 0]} for i, name in enumerate("abc")
    ]
    for robot in robots:
        robot |= {
            "base": rng.choice(["floating", "fixed"]),
            "self_collision": False,
            "joints": {"*": {"armature": 0.05}},
        }
    single, double = (simulator({"robots": robots}, device, precision=precision) for precision in ("f32", "f64"))
    start = np.asarray(single.q) + rng.uniform(-0.5, 0.5, single.q.shape), rng.normal(0, 2, single.v.shape)
    for sim in (single, double):
        sim.q, sim.v = (part.astype(np.float32) for part in start)
        sim.step()
    assert np.abs(np.asarray(double.v) - start[1]).max() > 0.04
    assert_allclose(single.v, double.v, atol=2e-4)
