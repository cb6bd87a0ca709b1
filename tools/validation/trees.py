"""Jointed trees that touch nothing: they keep their energy, and their centre of mass keeps its path.

Energy and the centre of mass are worked out from `q` and `v` by droves' dynamics queries in f64, for any simulator.
"""

from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

import droves
from validation import urdf
from validation.engine import GRAVITY, TIMESTEP, Engine, Numbers, Scene, load, steps_in
from validation.geometry import Y, Z, length
from validation.linkages import MODELS

WORLDS = 4


def random_tree(seed: int, *, floating: bool, limited: bool = False) -> Scene:
    """A robot of 2 to 8 hinges about random axes, whose links are bars of 0.1 to 3 kg without shapes."""
    random = np.random.default_rng(seed)
    parts = [urdf.box("base", random.uniform(1, 5), random.uniform(0.1, 0.3, 3)) if floating else urdf.WORLD]
    branch = [("base", 0.1 * Y) if floating else ("world", 0 * Y)]  # each link from the root, with its far end
    for index in range(random.integers(2, 9)):
        if random.random() < 0.3:
            del branch[random.integers(1, len(branch) + 1) :]
        (parent, at), name = branch[-1], f"link_{index}"
        along, reach = np.eye(3)[random.integers(3)], random.uniform(0.1, 0.4)
        size = reach * (along + (1 - along) * random.uniform(0.1, 0.3, 3))
        end, axis = random.choice([-1, 1]) * reach * along, random.normal(size=3)
        kind, limits = ("revolute", urdf.limits(-1.5, 1.5, effort=30)) if limited else ("continuous", "")
        parts.append(urdf.box(name, 0.1 * 30 ** random.random(), size, end / 2))
        parts.append(urdf.joint(f"joint_{index}", kind, parent, name, axis / length(axis), at, limits))
        branch.append((name, end))
    return {"urdf": urdf.write(*parts), "base": "floating" if floating else "fixed"}


def pendulum(rods: list[tuple[float, float]]) -> Scene:
    """A flat chain of rods, each with its length [m] and mass [kg]."""
    parts, parent, at = [urdf.WORLD], "world", 0 * Z
    for index, (reach, mass) in enumerate(rods):
        parts.append(urdf.box(f"rod_{index}", mass, [0.02, 0.02, reach], -reach / 2 * Z))
        parts.append(urdf.hinge(f"joint_{index}", parent, f"rod_{index}", Y, at))
        parent, at = f"rod_{index}", -reach * Z
    return {"urdf": urdf.write(*parts), "base": "fixed"}


def lowest_height(scene: Scene) -> float:
    """Of a fixed tree's centre of mass, by a random search that narrows around its best pose."""
    survey, random = load(scene, 128, precision="f64"), np.random.default_rng(0)
    best = np.zeros(survey.q.shape[1])
    for spread in np.geomspace(3, 0.1, 16):
        poses = best + np.vstack([0 * best, random.normal(0, spread, (127, len(best)))])
        survey.q = poses
        heights = np.asarray(survey.center_of_mass())[:, 2]
        best = poses[heights.argmin()]
    return float(heights.min())


def total_mass(robot: Scene) -> float:
    return sum(float(mass.attrib["value"]) for mass in ElementTree.parse(robot["urdf"]).iter("mass"))


def kinetic_energy(survey: droves.Simulator, v: Numbers) -> Numbers:
    return np.asarray(np.einsum("wi,wij,wj->w", v, np.asarray(survey.mass_matrix()), v) / 2)


def energy_change(engine: Engine, robot: Scene, seed: int) -> Numbers:
    """The largest within 10 s from random states [%].

    A fixed tree swings under gravity, and its energy counts from its lowest pose. A floating one has no gravity.
    """
    floating = robot["base"] == "floating"
    gravity = 0 if floating else GRAVITY
    scene = {"gravity": -gravity * Z, "robots": [robot]}
    survey, batch, random = load(scene, WORLDS, precision="f64"), engine(scene, WORLDS), np.random.default_rng(seed)
    weight, lowest = gravity * total_mass(robot), 0 if floating else lowest_height(scene)
    q, v = batch.state()
    q[:, 7 * floating :] = random.uniform(-np.pi, np.pi, q[:, 7 * floating :].shape)
    v[:, 3 * floating :] = random.normal(0, 3 if floating else 1, v[:, 3 * floating :].shape)
    batch.set_state(q, v)

    def energy() -> Numbers:
        survey.q, v = batch.state()
        return np.asarray(kinetic_energy(survey, v) + weight * (np.asarray(survey.center_of_mass())[:, 2] - lowest))

    start, changes = energy(), []
    for _ in range(200):
        batch.advance(0.05)
        changes.append(np.abs(energy() / start - 1))
    return np.asarray(100 * np.max(changes, axis=0))


def pendulums(engine: Engine) -> Iterator[Numbers]:
    for seed, rods in enumerate(([(0.5, 2.0), (0.25, 0.4)], [(0.4, 1.0), (0.4, 1.0), (0.4, 1.0)])):
        yield energy_change(engine, pendulum(rods), seed)


def random_trees(engine: Engine) -> Iterator[Numbers]:
    for seed in range(100, 104):
        yield energy_change(engine, random_tree(seed, floating=seed % 2 == 1), seed)


def quadruped() -> Scene:
    return {"urdf": MODELS / "quadruped.urdf", "base": "floating", "joints": {"*calf*": {"position": -1.5}}}


def flight_error(engine: Engine, robot: Scene, seed: int, *, driven: bool, gravity: float) -> Numbers:
    """How far a spinning robot's centre of mass gets from its path within 30 s [mm].

    A driven robot gets new random targets each 0.1 s, and any other is limp. In n steps, gravity takes the centre of
    mass down by g h^2 n (n + 1) / 2.
    """
    drives = {"kp": 30, "kd": 1, "armature": 0.01} if driven else {"armature": 0.01}
    scene = {"gravity": -gravity * Z, "robots": [robot | {"joints": {"*": drives} | robot.get("joints", {})}]}
    survey, batch, random = load(scene, WORLDS, precision="f64"), engine(scene, WORLDS), np.random.default_rng(seed)
    q, v = batch.state()
    axes = random.normal(size=(WORLDS, 3))
    v[:, :3] = random.uniform(-1, 1, (WORLDS, 3))
    v[:, 3:6] = axes * (np.linspace(1, 8, WORLDS) / length(axes))[:, None]
    batch.set_state(q, v)
    survey.q, survey.v = batch.state()
    start, velocity = np.array(survey.center_of_mass()), np.array(survey.momentum())[:, :3] / total_mass(robot)
    misses = []
    for steps in steps_in(0.1) * np.arange(1, 301):
        if driven:
            batch.set_target(q[:, 7:] + random.uniform(-0.6, 0.6, q[:, 7:].shape))
        batch.advance(0.1)
        survey.q = batch.state()[0]
        path = start + velocity * TIMESTEP * steps - gravity * TIMESTEP**2 * steps * (steps + 1) / 2 * Z
        misses.append(length(np.asarray(survey.center_of_mass()) - path))
    return np.asarray(1000 * np.max(misses, axis=0))


def flight(engine: Engine) -> Iterator[Numbers]:
    """Without gravity, so that the path is the same line for every integrator."""
    for driven in (False, True):
        yield flight_error(engine, quadruped(), seed=100, driven=driven, gravity=0)
