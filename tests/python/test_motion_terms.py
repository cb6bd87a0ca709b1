"""Tracking a reference motion, against NumPy and SciPy, which see only the clips' files and a simulator's queries."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp
from tasks import assert_goes_on_after_a_restore, host, idle, link_velocities, make_env, random_actions, scene_of

import droves

DT, FPS, JOINTS = 0.02, 30, 21
LINKS = ["pelvis", "torso", "left_foot", "right_hand"]
ANCHOR = 1
NOISE = {"position": [0.05, 0.05, 0.01], "orientation": [0.1, 0.1, 0.2], "velocity": [0.5, 0.5, 0.2], "joints": 0.1}


def clip_rows(frames, phase):
    time = np.arange(frames)[:, None] / FPS
    position = np.hstack([0.3 * time, 0.1 * np.sin(2 * time), 0.8 + 0.02 * np.cos(3 * time)])
    turn = Rotation.from_euler("xyz", np.hstack([0.1 * np.sin(time), 0.1 * time, 3 * phase + time]))
    joints = 0.1 * np.sin(3 * time + phase + np.arange(JOINTS))
    joints[:, [3, 9]] += 0.3
    joints[:, [16, 20]] -= 0.3
    return np.hstack([position, turn.as_quat(), joints])


CLIPS = [clip_rows(46, 0), clip_rows(91, 1)]


def resampled(rows):
    """q and v at the rate of the actions."""
    given = np.arange(len(rows)) / FPS
    times = np.minimum(np.arange(int(given[-1] / DT + 1e-9) + 1) * DT, given[-1])
    q = np.stack([np.interp(times, given, column) for column in rows.T], 1)
    turns = Slerp(given, Rotation.from_quat(rows[:, 3:7]))(times)
    q[:, 3:7] = turns.as_quat()
    before, after = (np.clip(np.arange(len(q)) + step, 0, len(q) - 1) for step in (-1, 1))
    spin = (turns[after] * turns[before].inv()).as_rotvec() / (DT * (after - before)[:, None])
    rates = np.gradient(q, DT, axis=0)
    return q, np.hstack([rates[:, :3], spin, rates[:, 7:]])


@pytest.fixture
def tracking(tmp_path):
    for index, rows in enumerate(CLIPS):
        np.savetxt(tmp_path / f"clip_{index}.csv", rows, delimiter=",")

    def make(device="cpu", worlds=6, motion=(), **task):
        command = {"files": str(tmp_path / "*.csv"), "fps": FPS, "anchor": "torso", "links": LINKS, **dict(motion)}
        return make_env(device, worlds, scene="track", commands={"motion": command}, **task)

    return make


class Bodies:
    def __init__(self, sim):
        poses = host(sim.link_poses())[:, [sim.link_index(link) for link in LINKS]]
        self.position = poses[..., :3]
        self.rotation = Rotation.from_quat(poses[..., 3:].reshape(-1, 4)).as_matrix().reshape(-1, len(LINKS), 3, 3)
        self.linear, self.angular = np.split(link_velocities(sim, LINKS), 2, axis=2)
        self.q, self.v = host(sim.q)[:, 7:], host(sim.v)[:, 6:]


class Reference:
    def __init__(self, worlds):
        self.sim = droves.Simulator(scene_of("track"), worlds, device="cpu", precision="f64")
        self.clips = [resampled(rows) for rows in CLIPS]

    def at(self, commands, ahead=0):
        for world, (clip, time) in enumerate(host(commands)):
            q, v = self.clips[int(clip)]
            frame = min(round(time / DT) + ahead, len(q) - 1)
            self.sim.q[world], self.sim.v[world] = q[frame], v[frame]
        return Bodies(self.sim)


def transposed(matrices):
    return np.swapaxes(matrices, -1, -2)


def turn(matrices, vectors):
    return (matrices @ vectors[..., None])[..., 0]


def rotation_vectors(matrices):
    return Rotation.from_matrix(matrices.reshape(-1, 3, 3)).as_rotvec().reshape(*matrices.shape[:-2], 3)


def errors(robot, wanted):
    """In world axes."""
    between = robot.rotation[:, ANCHOR] @ transposed(wanted.rotation[:, ANCHOR])
    yaw = Rotation.from_rotvec(np.arctan2(between[:, 1, :1], between[:, 0, :1]) * [0, 0, 1]).as_matrix()[:, None]
    origin = np.hstack([robot.position[:, ANCHOR, :2], wanted.position[:, ANCHOR, 2:]])[:, None]
    moved = origin + turn(yaw, wanted.position - wanted.position[:, ANCHOR, None])
    return {
        "position_error": wanted.position - robot.position,
        "orientation_error": rotation_vectors(wanted.rotation @ transposed(robot.rotation)),
        "relative_position_error": moved - robot.position,
        "relative_orientation_error": rotation_vectors(yaw @ wanted.rotation @ transposed(robot.rotation)),
        "linear_velocity_error": wanted.linear - robot.linear,
        "angular_velocity_error": wanted.angular - robot.angular,
    }


def signals(robot, wanted):
    to_anchor = transposed(robot.rotation[:, ANCHOR, None])
    return {
        "reference_joint_position": wanted.q,
        "reference_joint_velocity": wanted.v,
        "joint_position_error": wanted.q - robot.q,
        "joint_velocity_error": wanted.v - robot.v,
        "reference_position": turn(to_anchor, wanted.position - robot.position[:, ANCHOR, None])[:, ANCHOR],
        "reference_orientation": transposed((to_anchor @ wanted.rotation)[:, ANCHOR, :, :2]),
        "reference_linear_velocity": turn(to_anchor, wanted.linear)[:, ANCHOR],
        "reference_angular_velocity": turn(to_anchor, wanted.angular)[:, ANCHOR],
        **{name: turn(to_anchor, error) for name, error in errors(robot, wanted).items()},
    }


def rewards(robot, wanted):
    squares = {name: (error**2).sum(2) for name, error in errors(robot, wanted).items()}
    widths = np.where(np.isin(np.arange(JOINTS), [3, 9]), 0.1, 0.5)
    return {
        "anchor_position": np.exp(-squares["position_error"][:, ANCHOR] / 0.3**2),
        "anchor_orientation": np.exp(-squares["orientation_error"][:, ANCHOR] / 0.4**2),
        "motion_position": np.exp(-squares["relative_position_error"].mean(1) / 0.3**2),
        "motion_orientation": np.exp(-squares["relative_orientation_error"].mean(1) / 0.4**2),
        "motion_linear_velocity": np.exp(-squares["linear_velocity_error"].mean(1)),
        "motion_angular_velocity": np.exp(-squares["angular_velocity_error"].mean(1) / 3.14**2),
        "motion_joint_position": np.exp(-(((wanted.q - robot.q) / widths) ** 2).mean(1)),
        "motion_joint_velocity": np.exp(-((wanted.v - robot.v) ** 2).mean(1) / 3**2),
    }


@pytest.mark.parametrize(("precision", "tolerance"), [("f64", 1e-8), ("f32", 3e-4)])
def test_signals_rewards_and_actions_are_those_of_numpy(tracking, device, precision, tolerance):
    reference = Reference(6)
    some = reference.at(np.zeros((6, 2)))
    forms = {"reference_orientation": "axes", "orientation_error": "vector", "relative_orientation_error": "vector"}
    groups = {
        name: {"ahead": [0, 0.1], **({"as": forms[name]} if name in forms else {})} for name in signals(some, some)
    }
    for name in ("relative_position_error", "relative_orientation_error"):
        groups[name]["ahead"] = [0, 0]
    env = tracking(
        device,
        precision=precision,
        motion={"starts": "beginning", "noise": NOISE},
        actions={"reference": {"scale": 0.2}},
        observations={name: {"terms": {name: keys}} for name, keys in (groups | {"motion_left": None}).items()},
        rewards=dict.fromkeys(rewards(some, some), 1)
        | {"motion_joint_position": {"weight": 1, "width": {"*": 0.5, "*knee": 0.1}}},
    )
    assert set(host(env.commands)[:, 0]) == {0, 1}
    for step, action in enumerate(random_actions(env, 25), 1):
        seen = env.step(action)[0]
        robot, wanted = Bodies(env.sim), reference.at(env.commands)
        np.testing.assert_allclose(host(env.commands)[:, 1], step * DT, rtol=1e-6)
        np.testing.assert_allclose(host(env.sim.target), wanted.q + 0.2 * action, atol=tolerance)
        now, later = signals(robot, wanted), signals(robot, reference.at(env.commands, 5))
        for name, keys in groups.items():
            both = [each.reshape(6, -1) for each in (now[name], (later if keys["ahead"][1] else now)[name])]
            np.testing.assert_allclose(host(seen[name]), np.hstack(both), atol=tolerance, err_msg=name)
        lengths = np.where(host(env.commands)[:, :1] == 0, 1.5, 3)
        np.testing.assert_allclose(host(seen["motion_left"]), lengths - step * DT, atol=tolerance)
        expected = np.stack(list(rewards(robot, wanted).values()), 1) * DT
        np.testing.assert_allclose(host(env.reward_terms), expected, atol=tolerance * DT)


def test_terminations_are_those_of_numpy(tracking, device):
    ends = {
        "motion_height": {"links": ["left_foot", "right_hand"], "beyond": 0.2},
        "motion_distance": {"beyond": 0.4},
        "motion_tilt": {"beyond": 0.2},
    }
    settings = {"worlds": 32, "precision": "f64", "motion": {"starts": "beginning", "noise": NOISE}}
    env, free, reference = tracking(device, terminations=ends, **settings), tracking(device, **settings), Reference(32)
    counts = np.zeros(3)
    for action in random_actions(env, 60):
        env.sim.restore(free.sim.save())
        env.step(action)
        free.step(action)
        robot, wanted = Bodies(free.sim), reference.at(free.commands)
        away = wanted.position - robot.position
        tilt = np.abs(wanted.rotation - robot.rotation)[:, ANCHOR, 2, 2]
        expected = [(np.abs(away[:, 2:, 2]) > 0.2).any(1), np.linalg.norm(away[:, ANCHOR], axis=1) > 0.4, tilt > 0.2]
        np.testing.assert_array_equal(host(env.termination_terms), np.stack(expected, 1))
        counts += np.sum(expected, 1)
    assert ((counts > 0) & (counts < 60 * 32)).all()


def test_a_start_is_the_reference_within_its_noise_and_the_sensors_see_it(tracking, device):
    extra = {"sensors": [{"type": "joint_position"}]}
    for noise, bound in (({}, 1e-9), (NOISE, 0.1)):
        env = tracking(device, 400, {"starts": "anywhere", "noise": noise}, precision="f64", extra=extra)
        reference = Reference(400)
        wanted = reference.at(env.commands)
        offsets = np.abs(host(env.sim.q) - reference.sim.q)
        assert 0.9 * bound * bool(noise) <= offsets[:, 7:].max() <= bound
        assert offsets[:, :3].max(0) == pytest.approx(noise.get("position", [0, 0, 0]), rel=0.05, abs=1e-9)
        kicks = np.abs(host(env.sim.v) - reference.sim.v).max(0)
        assert kicks == pytest.approx([*noise.get("velocity", [0, 0, 0]), *[0] * (3 + JOINTS)], rel=0.05, abs=1e-8)
        np.testing.assert_allclose(host(env.sim.target), wanted.q, atol=1e-9)
        np.testing.assert_array_equal(host(env.sim.sensor("joint_position")), host(env.sim.q)[:, 7:])
    clip, time = host(env.commands).T
    assert np.mean(clip == 1) == pytest.approx(0.65, abs=0.08)
    assert time[clip == 1].max() > 2.8


def test_starts_gather_before_the_place_where_worlds_fail(tracking):
    def starts_before_it(starts):
        trap = {"of": "motion_left", "within": [0.39, 0.41]}
        env, found = tracking(worlds=64, motion={"starts": starts}, terminations={"trap": trap}), []
        for _ in range(200):
            idle(env)
            clip, time = env.commands[env.done].T
            found += list((clip == 1) & (time > 1.1) & (time < 2.6))
        return np.mean(found)

    assert starts_before_it("failures") > 1.3 * starts_before_it("anywhere")


def test_the_end_of_a_clip_is_a_time_out_and_a_success(tracking, device):
    env = tracking(device, motion={"starts": "beginning"})
    env.commands = [0, 1.5 - 2 * DT]
    idle(env)
    assert not host(env.done).any()
    idle(env)
    assert host(env.truncated).all()
    assert (host(env.last_successes) == 1).all()


def test_a_world_is_the_same_in_any_batch_and_after_a_restore(tracking, device):
    task = {"motion": {"noise": NOISE}, "actions": {"reference": None}, "terminations": {"motion_height": None}}
    env, few = tracking(device, 9, **task), tracking(device, 2, **task)
    for action in random_actions(env, 120):
        env.step(action)
        few.step(action[:2])
    assert host(env.last_episode_steps).all()
    np.testing.assert_array_equal(host(few.sim.q), host(env.sim.q)[:2])
    assert_goes_on_after_a_restore(env, tracking(device, 9, seed=3, **task), steps=80)


def test_clips_are_given_back_as_they_are_used_and_cannot_change(tracking):
    env = tracking(rewards={"motion_position": 1})
    for clip, rows in zip(env.clips(), CLIPS, strict=True):
        q, v = resampled(rows)
        np.testing.assert_allclose(np.abs(clip.q), np.abs(q), atol=1e-12)
        np.testing.assert_allclose(clip.v, v, atol=1e-8)
    env.change({"task.rewards.motion_position": 2, "task.commands.motion.starts": "beginning"})
    with pytest.raises(droves.InputError, match="clips and the links of a motion cannot change"):
        env.change({"task.commands.motion.fps": 60})


def test_a_study_starts_clips_at_their_beginning_and_measures_the_error(repo, tmp_path, device):
    overrides = {"worlds": 8, "task.pushes": False, "task.terminations": False, "duration": 5}
    droves.run(repo / "configs/track.yaml", tmp_path / "out", overrides=overrides, device=device)
    rows = np.genfromtxt(tmp_path / "out/worlds.csv", delimiter=",", names=True, deletechars="")
    assert (rows["task.commands.motion.time"] == 0).all()
    assert (rows["succeeded"] == 1).all()
    assert rows["outcome_time"] == pytest.approx(4)
    assert (rows["link_error"] > 0.05).all()
