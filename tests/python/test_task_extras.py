"""Drawn angles and delays, settling, errors of single terms, signals of a whole robot, and a written state."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation
from tasks import assert_goes_on_after_a_restore, host, idle, make_env, observing, random_actions, scene_of

import droves

DT = 0.02


def drawn(randomize, worlds=2000, device="cpu", **extra):
    return droves.Simulator(scene_of("walk") | {"randomize": randomize} | extra, worlds, device=device, precision="f64")


def test_a_drawn_yaw_is_a_uniform_heading_after_the_orientation(device):
    config = scene_of("walk")
    config["robots"][0]["orientation"] = Rotation.from_rotvec([0.3, 0.2, 0]).as_quat().tolist()
    ranges = {"roll": [-1, 1], "pitch": [0, 0.5], "yaw": [-np.pi, np.pi]}
    sim = drawn({f"robots.dog.{key}": {"uniform": span} for key, span in ranges.items()}, device=device, **config)
    expected = Rotation.from_euler("xyz", host(sim.samples)) * Rotation.from_rotvec([0.3, 0.2, 0])
    assert (Rotation.from_quat(host(sim.q)[:, 3:7]) * expected.inv()).magnitude().max() < 1e-12
    assert stats.kstest(host(sim.samples)[:, 2], stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 1e-3


def test_a_wide_draw_of_a_quaternions_part_points_to_the_angles():
    with pytest.warns(droves.ConfigWarning, match="draw `roll`, `pitch` or `yaw`"):
        drawn({"robots.dog.orientation.z": {"uniform": [-1, 1]}}, 1)


def test_a_shared_draw_is_one_number_for_all_its_links():
    feet = "robots.dog.links.*_foot"
    sim = drawn({f"{feet}.friction": {"uniform": [0, 1], "shared": True}, f"{feet}.restitution": {"uniform": [0, 1]}})
    assert (np.ptp(sim.samples[:, :4], axis=1) == 0).all()
    assert (np.ptp(sim.samples[:, 4:], axis=1) > 0).all()
    assert sim.samples[:, 0].std() == pytest.approx(12**-0.5, rel=0.05)
    centres = drawn({"robots.dog.links.*_thigh.com": {"uniform": [0, 0.01], "shared": True}}).samples.reshape(-1, 4, 3)
    assert (np.ptp(centres, axis=1) == 0).all()
    assert (np.ptp(centres, axis=2) > 0).all()


def test_a_sensors_delay_is_drawn_for_each_world(device):
    sensors = [{"type": "joint_position", "name": "late"}]
    sim = drawn({"sensors.late.delay": {"uniform": [0, 0.02]}}, 50, device, sensors=sensors)
    delays, angles = np.round(host(sim.samples)[:, 0] / 0.005).astype(int), [host(sim.q)[:, 7:]]
    assert set(delays) == {0, 1, 2, 3, 4}
    sim.target = 0.3
    for count in (1, 1, 4, 7):
        state = sim.save()
        for _ in range(count):
            sim.step()
            angles.append(host(sim.q)[:, 7:])
        sim.restore(state)
        sim.step(count)
        expected = np.array(angles)[np.maximum(len(angles) - 1 - delays, 0), np.arange(50)]
        np.testing.assert_array_equal(host(sim.sensor("late")), expected)


def test_one_term_has_its_own_delay_history_and_gaussian_noise(device):
    terms = {
        "late": {"type": "joint_velocity", "delay": [DT, 3 * DT], "history": 2},
        "noisy": {"type": "joint_velocity", "gaussian_noise": 0.5},
    }
    groups = {"policy": {"terms": terms}, "critic": {"exact": True, "terms": terms}}
    env = make_env(device, 60, observations=groups, precision="f64")
    truth, seen = [host(env.sim.v)[:, 6:]], [host(env.observations["policy"])]
    for action in random_actions(env, 8):
        env.step(action)
        truth.append(host(env.sim.v)[:, 6:])
        seen.append(host(env.observations["policy"]))
    truth, (older, newer, noisy) = np.array(truth), np.split(np.array(seen), 3, axis=2)
    fits = np.array([(newer == truth[np.maximum(np.arange(9) - delay, 0)]).all((0, 2)) for delay in (1, 2, 3)])
    assert (fits.sum(0) == 1).all()
    assert (fits.sum(1) > 10).all()
    np.testing.assert_array_equal(older[1:], newer[:-1])
    assert stats.kstest((noisy - truth).ravel(), stats.norm(0, 0.5).cdf).pvalue > 1e-3
    np.testing.assert_array_equal(host(env.observations["critic"])[:, 12:], np.tile(truth[-1], 2))
    assert_goes_on_after_a_restore(env, make_env(device, 60, observations=groups, precision="f64", seed=1))


def test_a_start_drops_and_settles_before_anything_counts(device):
    randomize = {"robots.dog.roll": {"uniform": [2, 3]}, "robots.dog.position.z": {"uniform": [0.5, 0.6]}}
    task = {"settle": 1.5, "rewards": {"alive": 1}, "episode": 1, "terminations": {"height": {"above": 0.4}}}
    env = make_env(device, extra={"randomize": randomize}, **task)
    alone = droves.Simulator(scene_of("walk") | {"randomize": randomize}, 4, device=device)
    for action in random_actions(env, 75):
        env.step(action)
        alone.step(4)
        assert not any(host(array).any() for array in (env.reward, env.done, env.episode_steps))
    np.testing.assert_array_equal(host(env.sim.q), host(alone.q))
    assert host(env.sim.q)[:, 2].max() < 0.2
    env.step(np.ones((4, 12)))
    assert host(env.reward) == pytest.approx(DT)
    assert (host(env.sim.target) != host(alone.target)).all()
    assert_goes_on_after_a_restore(env, make_env(device, extra={"randomize": randomize}, seed=1, **task), steps=60)


def test_self_collision_momentum_and_widths_are_those_of_numpy(device):
    links = make_env(scene="track").sim.link_names
    widths = {"*": 0.3, "*knee": 1.5, "waist": 0.1}
    env = make_env(
        device,
        16,
        scene="track",
        precision="f64",
        extra={"sensors": [{"type": "contact_force", "links": links, "against": links}]},
        actions={"position": {"scale": 1.5}},
        observations=observing("angular_momentum", "self_collision", "joint_position"),
        rewards={"self_collision": 1, "angular_momentum": 1, "posture": {"weight": 1, "width": widths}},
    )
    width = np.array([1.5 if "knee" in name else 0.1 if name == "waist" else 0.3 for name in env.sim.joint_names])
    most = 0
    for action in random_actions(env, 4).repeat(10, axis=0):
        seen = host(env.step(action)[0]["policy"])
        pairs = (np.linalg.norm(host(env.sim.sensor("contact_force"))[..., :3], axis=3) > 1).sum((1, 2)) / 2
        momentum, most = host(env.sim.momentum())[:, 3:], max(most, pairs.max())
        in_base = Rotation.from_quat(host(env.sim.q)[:, 3:7]).inv().apply(momentum)
        np.testing.assert_allclose(seen[:, :4], np.column_stack([in_base, pairs]), atol=1e-9)
        expected = [pairs, (momentum**2).sum(1), np.exp(-((seen[:, 4:] / width) ** 2).mean(1))]
        np.testing.assert_allclose(host(env.reward_terms), np.stack(expected, 1) * DT, atol=1e-9)
    assert most >= 2


def test_readings_are_of_the_state_that_was_written_and_other_worlds_keep_theirs(device):
    sensors = [
        {"type": "joint_position"},
        {"type": "imu", "link": "trunk"},
        {"type": "height_scan", "link": "trunk", "size": [0, 0]},
        {"type": "contact_force", "links": "front_left_foot"},
    ]
    groups = {each["type"]: {"terms": {"sensor": {"sensor": each["type"]}}} for each in sensors}
    groups |= {name: {"terms": {name: None}} for name in ("joint_acceleration", "contact")}
    env = make_env(device, 2, extra={"sensors": sensors}, observations=groups, feet="*_foot")
    idle(env, 30)
    before = {name: host(values) for name, values in env.observations.items()}
    assert before["contact"].all()
    assert before["joint_acceleration"].all()
    q, v = host(env.sim.q), host(env.sim.v)
    q[0, 2:8], v[0, 3:7] = [2, 1, 0, 0, 0, 0.5], [0, 0, 3, 2]
    env.sim.q, env.sim.v = q, v
    for _ in range(2):
        seen = {name: host(values) for name, values in env.observe().items()}
        assert seen["joint_position"][0, 0] == 0.5
        assert seen["imu"][0, 3:] == pytest.approx([0, 0, -3, 0, 0, 1], abs=1e-5)
        assert seen["height_scan"][0, 0] == 2
        assert not np.r_[seen["joint_acceleration"][0], seen["contact"][0], seen["contact_force"][0, :3]].any()
        for name, values in seen.items():
            np.testing.assert_array_equal(values[1], before[name][1], err_msg=name)
