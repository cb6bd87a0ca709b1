"""The policy in `models/quadruped_walk.onnx` walks, in droves and in MuJoCo."""

import numpy as np
import pytest
from reference import rotation

import droves

pytest.importorskip("mujoco")
import play_mujoco

SECONDS = 20
COMMANDS = [(0.5, 0, 0), (1, 0, 0), (-0.5, 0, 0), (0, 0.4, 0), (0.5, 0, 0.5)]


@pytest.fixture
def policy(repo):
    return play_mujoco.Policy(repo / "models/quadruped_walk.onnx")


def test_it_walks_in_droves(repo, policy, device):
    env = droves.Env(repo / "configs/walk.yaml", len(COMMANDS), device=device, overrides={"task.pushes": False})
    for key in ("joints", "actions"):
        assert policy.description[key] == env.describe()[key], "the policy was trained with another config"
    errors = []
    for _ in range(round(SECONDS / env.step_duration) - 1):
        env.commands[:] = COMMANDS
        env.step(policy.session.run(None, {"policy": np.array(env.observe()["policy"])})[0])
        assert not np.array(env.done).any()
        states = zip(np.array(env.sim.q), np.array(env.sim.v), strict=True)
        errors.append(np.subtract([v[:3] @ rotation(q[3:7]) for q, v in states], COMMANDS)[:, :2])
    assert (np.linalg.norm(errors, axis=2).mean(axis=0) < 0.2).all()


@pytest.mark.parametrize("command", COMMANDS)
def test_it_walks_in_mujoco(repo, policy, command):
    robot = play_mujoco.Robot(
        play_mujoco.build_model(repo / "configs/walk.yaml", policy.description), policy.description
    )
    result = play_mujoco.play(policy, robot, np.array(command, float), SECONDS)
    assert not result["fell"]
    assert result["mean_error"] < 0.25
    assert result["mean_velocity"][2] == pytest.approx(command[2], abs=0.25)
