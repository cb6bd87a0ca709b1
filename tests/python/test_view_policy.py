"""`droves view --policy`, without the browser."""

import re

import numpy as np
import pytest
from viewing import STEERED_TASK, write_linear_policy

import droves
from droves.view._source import Settings

for package in ("onnx", "viser"):
    pytest.importorskip(package)
from droves.view._policy_run import PolicyRun  # noqa: E402


@pytest.mark.parametrize("batch", [["worlds"], [1], []])
def test_the_policy_drives_its_world_as_in_the_batch(quadruped, tmp_path, device, batch):
    weights = np.random.default_rng(0).normal(0, 0.3, (15, 12)).astype(np.float32)
    policy = write_linear_policy(tmp_path / "policy.onnx", weights, batch)
    run = PolicyRun(Settings(quadruped, [STEERED_TASK], device=device), policy, 2)
    env = droves.Env(quadruped, 3, device=device, overrides=[STEERED_TASK])
    for _ in range(5):
        assert run.step() == env.step_duration
        env.step(np.asarray(env.observations["policy"]) @ weights)
    frame = run.frame()
    assert (frame.world, frame.time) == (2, pytest.approx(0.1))
    np.testing.assert_allclose(run.sim.target[0], env.sim.target[2], atol=1e-4)
    np.testing.assert_allclose(frame.poses, env.sim.link_poses()[2], atol=1e-4)
    run.reset()
    assert run.frame().time == 0


@pytest.mark.parametrize("name", ["track", "place", "turn_cube"])
def test_a_ghost_shows_the_reference_or_the_goal(repo, tmp_path, name):
    config, exact = repo / f"configs/{name}.yaml", ["task.commands.motion.noise=false"] * (name == "track")
    env = droves.Env(config, 1, device="cpu", overrides=exact)
    weights = np.zeros((env.observations["policy"].shape[1], env.action_size), np.float32)
    frame = PolicyRun(
        Settings(config, exact, device="cpu"), write_linear_policy(tmp_path / "p.onnx", weights, []), 0
    ).frame()
    ghost = np.array(list(frame.ghost.values()))
    if name == "track":
        np.testing.assert_allclose(ghost, frame.poses, atol=1e-6)
    elif name == "place":
        np.testing.assert_allclose(ghost[:, :3], env.commands, atol=1e-6)
    else:
        env.sim.q[:, -4:] = ghost[0, 3:]
        assert np.abs(env.observe()["policy"][0, -19:-16]).max() < 1e-3  # the turn that is left


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((14, 12), 'it takes 14 numbers in its input "observations", but the config gives 15 observations'),
        ((15, 11), "it gives 11 actions, but the config takes 12"),
    ],
)
def test_a_policy_for_another_task_is_refused(quadruped, tmp_path, shape, message):
    policy = write_linear_policy(tmp_path / "policy.onnx", np.zeros(shape))
    with pytest.raises(droves.InputError, match=re.escape(f"policy.onnx: {message}")):
        PolicyRun(Settings(quadruped, [STEERED_TASK], device="cpu"), policy, None)


def test_a_missing_task_or_a_bad_file_is_refused(cli, quadruped, tmp_path):
    (tmp_path / "bad.onnx").write_text("not a model")
    assert "task" in cli("view", quadruped, "--policy", "bad.onnx", code=2).stderr
    for name, cause in [("bad.onnx", "it is not an ONNX"), ("absent.onnx", "cannot read the file: no such file")]:
        assert f"{name}: {cause}" in cli("view", quadruped, "--set", STEERED_TASK, "--policy", name, code=2).stderr
