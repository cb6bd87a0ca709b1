"""A Panda takes a cube from the ground, lifts it and shakes it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from validation.engine import TIMESTEP, Batch, Engine, Numbers, Scene, load, steps_in
from validation.geometry import X, Z, compose, corners, inverse, length, rotate, seen_from, turn

URDF = "robots/panda/example-robot-data/robots/panda_description/urdf/panda.urdf"
TOOL = "panda_hand_tcp"
HEADINGS = np.array([0, 0.9, -2.0])  # rad, of the arm and its cube in each world
CUBES = ((0.04, 0.5), (0.06, 0.5), (0.03, 0.1))
"""Side [m] and mass [kg]."""
REACH = 0.5  # m, from the base to the cube
OPEN = 0.04  # m
SQUEEZE = 0.01  # m by which the fingers' target lies inside the cube; at their stiffness, each presses with 20 N
SHAKE_AMPLITUDES = np.array([0.06, 0.04, 0, 0.06, 0.1, 0.1, 0.15, 0, 0])  # rad; over 1 g at the hand
SHAKE_FREQUENCIES = np.array([2.0, 2.3, 0, 2.9, 1.7, 2.6, 1.9, 0, 0])  # Hz
CONTROL_PERIOD = 2 * TIMESTEP


def panda(shared: Path) -> Scene:
    joints = {
        "panda_joint*": {"kp": 3000, "kd": 120, "armature": 0.1},
        "panda_joint[5-7]": {"kp": 400, "kd": 15},
        "panda_finger_joint1": {"kp": 4000, "kd": 100},
    }
    return {"name": "panda", "urdf": shared / URDF, "base": "fixed", "gravity_compensation": 1, "joints": joints}


def posture(robot: Scene, height: float, opening: float) -> Numbers:
    """Joint positions for each world that point the hand down at the cube's place, by Newton's method."""
    sim = load({"robots": [robot]}, precision="f64")
    sim.q = [0, 0.2, 0, -2.4, 0, 2.6, np.pi / 4, opening, opening]
    for _ in range(20):
        pose = sim.link_poses()[0, sim.link_index(TOOL)]
        rotation = compose(turn(X, np.pi), inverse(pose[3:]))
        error = np.concatenate([[REACH, 0, height] - pose[:3], 2 * np.sign(rotation[3]) * rotation[:3]])
        sim.q += np.linalg.pinv(sim.jacobian(TOOL)[0]) @ error
    return np.asarray(np.asarray(sim.q) + HEADINGS[:, None] * np.eye(9)[0])


def move(batch: Batch, start: Numbers, end: Numbers, seconds: float) -> None:
    """Eases the targets over, and then lets the arm settle."""
    for phase in np.linspace(0, np.pi, round(seconds / CONTROL_PERIOD)):
        batch.set_target(start + (end - start) * (1 - np.cos(phase)) / 2)
        batch.advance(CONTROL_PERIOD)
    batch.advance(0.2)


def shake(time: float) -> Numbers:
    """It swells for 0.5 s, since a sudden start would need more friction than the fingers have."""
    return np.asarray(min(time / 0.5, 1) * SHAKE_AMPLITUDES * np.sin(2 * np.pi * SHAKE_FREQUENCIES * time))


def cube_in_hand(batch: Batch, side: float) -> Numbers:
    hand, cube = batch.poses("panda_hand", "cube")
    return seen_from(hand, corners(cube, side))


def take(engine: Engine, robot: Scene, side: float, mass: float) -> tuple[Batch, Numbers]:
    """Comes down from above with open fingers, and closes them. Also gives the targets that it ends with."""
    cube = {"name": "cube", "box": 3 * [side], "mass": mass, "position": [REACH, 0, side / 2]}
    batch = engine({"ground": {}, "robots": [robot], "objects": [cube]}, len(HEADINGS))
    above, around = posture(robot, 0.15, OPEN), posture(robot, side / 2, OPEN)
    closed = posture(robot, side / 2, side / 2 - SQUEEZE)
    q, v = batch.state()
    facing = turn(Z, HEADINGS)
    batch.set_state(np.hstack([above, rotate(facing, q[:, 9:12]), facing]), v)
    move(batch, above, around, seconds=0.6)
    move(batch, around, closed, seconds=0.4)
    return batch, closed


def slip(engine: Engine, shared: Path) -> Iterator[Numbers]:
    """How far the cube's corners are from where the hand held them before the lift [mm]."""
    robot = panda(shared)
    for side, mass in CUBES:
        batch, closed = take(engine, robot, side, mass)
        held = cube_in_hand(batch, side)
        lifted = posture(robot, 0.3, side / 2 - SQUEEZE)
        move(batch, closed, lifted, seconds=0.8)
        for step in range(0, steps_in(10), steps_in(CONTROL_PERIOD)):
            batch.set_target(lifted + shake(step * TIMESTEP))
            batch.advance(CONTROL_PERIOD)
            if step % 10 == 0:
                yield 1000 * length(cube_in_hand(batch, side) - held)
        # An arm that never rose would have held its cube all too well.
        yield 1000 * np.maximum(0.2 - batch.poses("cube")[0][:, 2], 0)
