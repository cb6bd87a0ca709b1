"""Goals, actions that build on the last, and pushes on any body, against plain NumPy."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation
from tasks import assert_goes_on_after_a_restore, host, idle, make_env, observing, random_actions

import droves

DT = 0.04
FLOATING = {"gravity": [0, 0, 0], "objects": [{"name": "cube", "box": [0.1] * 3, "mass": 2, "position": [1, 0, 1]}]}


def hand(device="cpu", worlds=4, **task):
    return make_env(device, worlds, scene="turn_cube", extra=FLOATING, precision="f64", **task)


def way_to_goal(env, commands):
    base, cube = (host(env.sim.link_poses())[:, env.sim.link_index(link)] for link in ("palm", "cube"))
    to_base = Rotation.from_quat(base[:, 3:]).inv()
    turn = Rotation.from_quat(commands[:, 3:]) * (to_base * Rotation.from_quat(cube[:, 3:])).inv()
    return commands[:, :3] - to_base.apply(cube[:, :3] - base[:, :3]), turn


@pytest.mark.parametrize("redraws", [True, False])
def test_a_goal_is_measured_reached_and_drawn_again_as_in_numpy(device, redraws):
    goal = {"object": "cube", "x": [0.7, 1], "z": [-1.3, -1], "orientation": "any", "distance": 0.3, "angle": 1.8}
    terms = {"goal_offset": None, "goal_rotation": {"as": "vector"}, "success": None, "successes": None}
    task = {
        "commands": {"goal": goal | {"hold": 2 * DT, "redraw": redraws}},
        "observations": {"policy": {"terms": terms}},
        "rewards": dict.fromkeys(("goal", "goal_orientation", "goal_approach", "goal_turning", "success"), 1),
        "episode": 60 * DT,
    }
    env = hand(device, 32, **task)
    env.sim.v[:, -6:] = [0.03, 0.05, 0, 1, 2, 3]
    held, successes = np.zeros((2, 32))
    for _ in range(59):
        commands = host(env.commands)
        offset_before, turn_before = way_to_goal(env, commands)
        idle(env)
        offset, turn = way_to_goal(env, commands)
        distance, angle = np.linalg.norm(offset, axis=1), turn.magnitude()
        held = (held + 1) * ((distance <= 0.3) & (angle <= 1.8))
        reached = held >= 2
        successes = reached + successes * redraws
        progress = (np.linalg.norm(offset_before, axis=1) - distance) / DT, (turn_before.magnitude() - angle) / DT
        expected = np.stack([1 - np.tanh(distance / 0.3), 1 - np.tanh(angle), *progress, reached], 1)
        np.testing.assert_allclose(host(env.reward_terms), expected * DT, atol=1e-9)
        np.testing.assert_array_equal((host(env.commands) != commands).any(1), reached & redraws)
        held *= ~(reached & redraws)
        offset, turn = way_to_goal(env, host(env.commands))
        expected = np.column_stack([offset, turn.as_rotvec(), reached, successes])
        np.testing.assert_allclose(host(env.observations["policy"]), expected, atol=1e-9)
    assert successes.max() > redraws
    state = env.sim.save()
    idle(env)
    assert np.abs(host(env.last_successes) - successes).max() <= 1
    assert host(env.last_successes).max() > redraws
    env.sim.restore(state)
    assert_goes_on_after_a_restore(env, hand(device, 32, seed=1, **task))


def test_orientations_of_goals_are_uniform_or_within_their_angles():
    turns = Rotation.from_quat(hand(worlds=4000, commands={"goal": {"orientation": "any"}}).commands[:, 3:])
    assert stats.kstest(turns.magnitude(), lambda angle: (angle - np.sin(angle)) / np.pi).pvalue > 1e-3
    assert np.abs(turns.as_matrix().mean(0)).max() < 0.04
    commands = hand(worlds=500, commands={"goal": {"roll": 0.3, "pitch": [-0.2, 0.1], "yaw": [1, 2]}}).commands
    angles = Rotation.from_quat(commands[:, 3:]).as_euler("xyz")
    np.testing.assert_allclose([angles.min(0), angles.max(0)], [[0.3, -0.2, 1], [0.3, 0.1, 2]], atol=0.02)


def test_actions_are_smoothed_and_added_to_the_last_target(device):
    actions = {"incremental": {"scale": 0.5, "clip": 1, "smoothing": 0.7}}
    env = hand(device, actions=actions)
    lower, upper = np.array([(joint.lower, joint.upper) for joint in map(env.sim.joint, env.sim.joint_names)]).T
    target, smoothed = host(env.sim.target), 0
    for action in random_actions(env, 40):
        env.step(action)
        smoothed = 0.7 * smoothed + 0.3 * action.clip(-1, 1)
        target = (target + 0.5 * smoothed).clip(lower, upper)
        np.testing.assert_allclose(host(env.sim.target), target, atol=1e-12)
    assert (target == lower).any()
    assert_goes_on_after_a_restore(env, hand(device, seed=1, actions=actions))


def test_a_free_object_is_kicked(device):
    env = hand(device, 200, pushes={"every": 2 * DT, "links": "cube", "velocity": [0.5, 0, 0.1]})
    idle(env, 2)
    assert not host(env.sim.v)[:, -6:].any()
    idle(env)
    assert np.abs(host(env.sim.v)[:, -6:]).max(0) == pytest.approx([0.5, 0, 0.1, 0, 0, 0], rel=0.03)


def test_a_force_acts_on_any_link_for_its_duration(device):
    pushes = {"every": 5 * DT, "links": ["cube", "index_tip"], "force": [3, 0, 0], "duration": 2 * DT}
    env = hand(device, 100, pushes=pushes)
    links, forces = [env.sim.link_index(link) for link in pushes["links"]], []
    for _ in range(10):
        idle(env)
        forces.append(host(env.sim.external_force)[:, links, 0])
    assert [bool(force.any()) for force in forces] == [False] * 5 + [True] * 2 + [False] * 3
    assert np.abs(forces[5]).max(0) == pytest.approx([3, 3], rel=0.05)
    assert abs(np.corrcoef(forces[5].T)[0, 1]) < 0.3
    np.testing.assert_allclose(host(env.sim.v)[:, -6], forces[5][:, 0] * 2 * DT / 2, atol=1e-9)
    idle(env)
    assert_goes_on_after_a_restore(env, hand(device, 100, seed=1, pushes=pushes))


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ({"pushes": {"every": 1, "links": "index_tip", "velocity": [1, 0, 0]}}, "no free body.*give a `force`"),
        ({"pushes": {"every": 1, "links": "cube", "duration": 1}}, "is that of a `force`"),
        ({"rewards": {"success": 1}}, "needs a goal for an object"),
        ({"commands": {"goal": {"object": "cube"}}, "rewards": {"goal_turning": 1}}, "a goal with an orientation"),
        ({"commands": {"goal": {"angle": 0.1}}}, "object"),
        ({"commands": {"gaol": {}}}, "gaol"),
        ({"actions": {"reference": None}}, "needs a reference"),
        ({"observations": observing("position_error")}, "needs a reference"),
    ],
)
def test_what_cannot_work_is_refused(task, cause):
    with pytest.raises(droves.InputError, match=cause):
        hand(**task)


@pytest.mark.parametrize("name", ["turn_cube", "place", "track"])
def test_our_tasks_train_and_log_their_successes(repo, tmp_path, device, name):
    pytest.importorskip("torch")
    small = {"task.episode": 0.2, "train.evaluate": 0.1, "train.actor.layers": [8], "train.critic.layers": [8]}
    config = repo / f"configs/{name}.yaml"
    summary = droves.train(
        config, tmp_path / "out", iterations=2, worlds=64, device=device, overrides=small, quiet=True
    )
    rows = np.genfromtxt(tmp_path / "out/progress.csv", delimiter=",", names=True)
    assert (rows["success_rate"] <= rows["successes"] + 1e-6).all()
    assert (summary["evaluation"]["success_rate"] > 0.5) == (rows["success_rate"][-1] > 0.5) == (name == "track")
