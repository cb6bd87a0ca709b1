"""Busy scenes run for long under random control, and no world fails or has anything ejected.

A free body counts as ejected if it rises above the highest start by more than drives can lift it, is faster than a
fall from there and a push by drives can make it, has its origin under the ground, or is outside its bin.
`pytest -s` shows the speed of each scene.
"""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from robots import urdf_of

import droves

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")

SCENES = ["go2_on_rough_ground", "falling_h1", "allegro_with_a_cube", "pile"]
STEPS_BETWEEN_CHECKS = 10


@dataclass
class Soak:
    config: dict | Path
    lift: float  # m by which drives can raise a body over its start
    push: float  # m/s that drives, or a blow from a heavier body, can add to a fall
    bin_reach: float = np.inf  # m from the middle to the walls


def random_control(scale, every=4):
    return {"type": "random", "every": every, "scale": scale}


@pytest.fixture
def go2_on_rough_ground(shared):
    joints = {"*": {"kp": 25, "kd": 0.5, "armature": 0.01}, "*thigh*": {"position": 0.8}, "*calf*": {"position": -1.5}}
    config = {
        "ground": {"friction": 0.8},
        "terrain": {"tiles": [{"type": "rough"}, {"type": "steps"}, {"type": "stairs"}], "levels": 3},
        "robots": [{"name": "go2", "urdf": urdf_of(shared, "go2"), "position": [0, 0, 0.34], "joints": joints}],
        "control": random_control(0.25),
        "randomize": {f"robots.go2.position.{axis}": {"uniform": [-3, 3]} for axis in "xy"},
    }
    return Soak(config, lift=0.3, push=1.5)


@pytest.fixture
def falling_h1(shared):
    joints = {"*": {"kp": 60, "kd": 2, "armature": 0.01}}
    robot = {"urdf": urdf_of(shared, "h1"), "position": [0, 0, 1.06], "self_collision": True, "joints": joints}
    config = {"ground": {"friction": 0.8}, "robots": [robot], "control": random_control(0.6, every=20)}
    return Soak(config, lift=0.1, push=1.5)


@pytest.fixture
def allegro_with_a_cube(shared):
    joints = {"*": {"kp": 3, "kd": 0.1, "armature": 0.001, "effort": 0.7, "position": 0.5}}
    joints |= {"joint_[048].0": {"position": 0}}
    hand = {"urdf": urdf_of(shared, "allegro"), "base": "fixed", "self_collision": True, "joints": joints}
    palm_up = {"position": [0, 0, 0.3], "orientation": [0, -1, 0, 1]}
    config = {
        "ground": {},
        "robots": [hand | palm_up],
        "objects": [{"name": "cube", "box": [0.06, 0.06, 0.06], "mass": 0.1, "position": [0, 0, 0.37]}],
        "control": random_control(0.5, every=20),
        "randomize": {"objects.cube.orientation": {"normal": [0, 1]}},
    }
    return Soak(config, lift=0.2, push=1.5)


@pytest.fixture
def pile(repo):
    return Soak(repo / "configs/pile.yaml", lift=0.01, push=1.0, bin_reach=0.2)


def positions_and_speeds(sim):
    """(worlds, free bodies, 3) and (worlds, free bodies)."""
    q, v = np.asarray(sim.q), np.asarray(sim.v)
    positions = np.stack([q[:, body.q_index : body.q_index + 3] for body in sim.free_bodies], axis=1)
    velocities = np.stack([v[:, body.v_index : body.v_index + 3] for body in sim.free_bodies], axis=1)
    return positions, np.linalg.norm(velocities, axis=2)


def faults(sim, soak, ceiling):
    """The worlds that have each fault."""
    positions, speeds = positions_and_speeds(sim)
    heights = positions[..., 2]
    flags = {
        "status": np.asarray(sim.status)[:, None] != 0,
        "too high": heights > ceiling,
        "too fast": speeds > np.sqrt(2 * 9.81 * np.maximum(ceiling - heights, 0)) + soak.push,
        "under the ground": heights < sim.ground_height(positions[..., :2]),
        "out of the bin": np.abs(positions[..., :2]).max(axis=2) > soak.bin_reach,
    }
    return {fault: np.flatnonzero(flag.any(axis=1)).tolist() for fault, flag in flags.items() if flag.any()}


@pytest.mark.parametrize("scene", SCENES)
def test_nothing_fails_or_is_ejected(scene, device, request):
    soak = request.getfixturevalue(scene)
    worlds, steps = (9, 800) if device == "cpu" else (4096, 4000)
    sim = droves.Simulator(soak.config, worlds, device=device)
    ceiling = positions_and_speeds(sim)[0][..., 2].max(axis=1, keepdims=True) + soak.lift
    seconds, first_seen = 0.0, {}
    for step in range(0, steps, STEPS_BETWEEN_CHECKS):
        start = time.perf_counter()
        sim.step_with_control(STEPS_BETWEEN_CHECKS)
        sim.synchronize()
        seconds += time.perf_counter() - start
        for fault, faulty in faults(sim, soak, ceiling).items():
            for world in faulty:
                first_seen.setdefault(fault, {}).setdefault(world, step + STEPS_BETWEEN_CHECKS)
    print(f"\n{scene}: {worlds} worlds, {worlds * steps / seconds:,.0f} steps/s on {sim.device_name}")
    report = [
        f"{fault}: {len(seen)} worlds; (world, step) {list(seen.items())[:5]}" for fault, seen in first_seen.items()
    ]
    assert not first_seen, "\n".join(report)


@pytest.mark.parametrize("scene", SCENES)
def test_the_batch_size_changes_no_bit(scene, device, request):
    config = request.getfixturevalue(scene).config
    largest, *others = (5, 1, 2) if device == "cpu" else (4096, 1, 37)

    def final_state(worlds):
        sim = droves.Simulator(config, worlds, device=device)
        sim.step_with_control(300)
        return np.hstack([np.asarray(sim.q), np.asarray(sim.v)]).view(np.uint32)

    whole = final_state(largest)
    assert not np.array_equal(whole[0], whole[1])
    for worlds in others:
        np.testing.assert_array_equal(final_state(worlds), whole[:worlds])
