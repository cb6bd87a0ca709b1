"""`tools/examples/play_mujoco.py` reads a policy's metadata as the Env means it."""

import json
import sys

import mujoco
import onnx
import pytest
import torch
from numpy.testing import assert_allclose
from reference import rotation
from rsl_rl.models import MLPModel

import droves
import play_mujoco
import track_mujoco
from droves.onnx import export_policy
from droves.rsl_rl import VecEnv

TERMS = ["linear_velocity", "angular_velocity", "gravity", "height", "joint_position", "action", "clock"]
TASK = {
    "clock": 0.5,
    "actions": {
        "position": {"joints": "front*", "scale": 0.2, "clip": 0.1},
        "relative": {"joints": "rear_left*", "scale": 0.1},
        "torque": {"joints": "rear_right_hip_joint", "scale": 2},
        "velocity": {"joints": "rear_right_calf_joint", "scale": 3},
    },
    "commands": {"velocity": {"x": [0.3, 0.3], "y": [-0.2, -0.2], "yaw": [0.4, 0.4], "standing": 0}},
    "observations": {
        "policy": {
            "history": 3,
            "clip": 1,
            "terms": dict.fromkeys(TERMS)
            | {"command": {"scale": [2, 2, 0.25]}, "joint_velocity": {"joints": "*calf*", "scale": 0.5}}
            | {
                "sway": {"type": "linear_velocity", "parts": ["level_length", "y"]},
                "turn": {"type": "command", "parts": 2},
            },
        }
    },
    "rewards": {"alive": 1},
}


def exported(config, path, task):
    """An Env, and an untrained policy for it at `path`."""
    env = droves.Env(config, 1, device="cpu", overrides={"task": task})
    torch.manual_seed(0)
    export_policy(MLPModel(VecEnv(env).get_observations(), {"a": ["policy"]}, "a", env.action_size, [8]), env, path)
    return env


def test_observations_and_commands_are_the_envs(quadruped, tmp_path):
    """MuJoCo is put in the Env's state before each action."""
    env = exported(quadruped, tmp_path / "policy.onnx", TASK)
    policy = play_mujoco.Policy(tmp_path / "policy.onnx")
    robot = play_mujoco.Robot(play_mujoco.build_model(quadruped, policy.description), policy.description)
    for step in range(20):
        q, v = env.sim.q[0], env.sim.v[0]
        robot.data.qpos[:7], robot.data.qpos[robot.positions] = q[[0, 1, 2, 6, 3, 4, 5]], q[7:]
        robot.data.qvel[:6], robot.data.qvel[robot.dofs] = [*v[:3], *v[3:6] @ rotation(q[3:7])], v[6:]
        mujoco.mj_forward(robot.model, robot.data)
        inputs = policy.observe(robot.signals(), env.commands[0], step * robot.period)
        assert_allclose(inputs["policy"], env.observations["policy"], atol=1e-5)
        commands = policy.act(inputs, robot.rest, robot.signals()["joint_position"])
        env.step(policy.session.run(None, inputs)[0])
        assert_allclose(commands, [env.sim.target[0], env.sim.velocity_target[0], env.sim.force[0]], atol=1e-5)


def test_a_reference_is_observed_and_followed_as_by_the_env(repo, tmp_path):
    """MuJoCo is put in the Env's state before each action."""
    config, file = repo / "configs/track.yaml", tmp_path / "policy.onnx"
    exact = {"task.observations.policy.exact": True, "task.encoder_bias": 0, "task.terminations": False}
    env = droves.Env(config, 1, device="cpu", overrides=exact | {"task.commands.motion.starts": "beginning"})
    export_policy(MLPModel(VecEnv(env).get_observations(), {"a": ["policy"]}, "a", env.action_size, [8]), env, file)
    policy, (clip,) = play_mujoco.Policy(file), env.clips()
    tracker = track_mujoco.Tracker(play_mujoco.build_model(config, policy.description), policy.description, clip)
    for frame in range(20):
        track_mujoco.put(tracker.robot, env.sim.q[0], env.sim.v[0])
        signals = tracker.signals(policy.description["observations"]["policy"]["terms"], frame)
        inputs = policy.observe(signals, env.commands[0], 0)
        assert_allclose(inputs["policy"], env.observations["policy"], atol=1e-4)
        target = policy.act(inputs, tracker.robot.rest, signals["joint_position"], clip.q[frame + 1, 7:])[0]
        env.step(policy.session.run(None, inputs)[0])
        assert_allclose(target, env.sim.target[0], atol=1e-5)
    (result,) = track_mujoco.track_all(file, config)
    assert not result["finished"]
    assert 0.2 < result["seconds"] < 4


@pytest.mark.parametrize(("keys", "collide"), [({}, True), ({"self_collision": False}, False)])
@pytest.mark.parametrize("start", [0, 0.6])
def test_links_collide_by_default_unless_they_start_in_each_other(repo, tmp_path, keys, collide, start):
    robot = {"urdf": str(repo / "tests/python/format_1/walker/walker.urdf"), "position": [0, 0, 1], **keys}
    (tmp_path / "config.yaml").write_text(json.dumps({"robots": [robot]}))
    joints = [{"name": "front_hip", "rest": start}, {"name": "rear_hip", "rest": -start}]
    model = play_mujoco.build_model(tmp_path / "config.yaml", {"joints": joints})
    data = mujoco.MjData(model)
    data.qpos[7:] = 0.6, -0.6
    mujoco.mj_forward(model, data)
    assert (data.ncon > 0) == (collide and start == 0)


@pytest.fixture
def play(monkeypatch, capsys):
    def call(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["play_mujoco.py", "--json", *map(str, arguments)])
        assert play_mujoco.main() == code
        return capsys.readouterr().err if code else json.loads(capsys.readouterr().out)

    return call


def test_a_robot_stands_unless_its_motors_are_too_weak(quadruped, tmp_path, play):
    path = tmp_path / "policy.onnx"
    description = exported(quadruped, path, TASK | {"actions": {"position": {"scale": 0.01}}}).describe()
    result = play(path, quadruped, "--seconds", 3)
    assert (result["fell"], result["seconds"]) == (False, 3)
    assert result["error_of_mean"] == pytest.approx(0.5, abs=0.05)

    model = onnx.load(path)
    description["joints"] = [joint | {"effort": 0.5} for joint in description["joints"]]
    onnx.helper.set_model_props(model, {"droves": json.dumps(description)})
    onnx.save(model, path)
    result = play(path, quadruped, "--seconds", 3)
    assert result["fell"]
    assert result["seconds"] < 1


def test_bad_input_is_refused(repo, quadruped, tmp_path, play):
    path = tmp_path / "policy.onnx"
    assert "policy.onnx" in play(path, quadruped, code=2)
    exported(quadruped, path, TASK | {"observations": {"policy": {"terms": {"joint_acceleration": None}}}})
    assert "cannot compute the observation joint_acceleration" in play(path, quadruped, code=2)
    assert "lacks the policy's joints" in play(path, repo / "configs/humanoid.yaml", code=2)
    assert "one robot" in play(path, repo / "configs/stack.yaml", code=2)
    model = onnx.load(path)
    del model.metadata_props[:]
    onnx.save(model, path)
    assert "expected droves' metadata" in play(path, quadruped, code=2)
