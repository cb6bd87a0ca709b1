"""`droves.rsl_rl.VecEnv` under rsl_rl's own runner, and the export of its policies."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from rsl_rl.models import MLPModel, RNNModel
from rsl_rl.runners import OnPolicyRunner
from rsl_rl.utils import LogWriter

import droves
from droves.onnx import export_policy
from droves.rsl_rl import VecEnv

WORLDS = 16
CRITIC = {"task.observations.critic": {"terms": {"joint_velocity": None}}}


@pytest.fixture
def make(repo, device):
    def make(**options):
        overrides = {"task.episode": 0.4, **CRITIC}
        return droves.Env(repo / "configs/balance.yaml", WORLDS, device=device, overrides=overrides, **options)

    return make


class Scalars(LogWriter):
    def __init__(self, log_dir):
        self.latest = {}

    def add_scalar(self, tag, scalar_value, global_step):
        self.latest[tag] = float(scalar_value)


def test_the_runner_stores_what_the_env_gave(make, device, tmp_path):
    """A second Env is given the stored actions."""
    env, twin = make(), make()
    network = {"class_name": "MLPModel", "hidden_dims": [8], "obs_normalization": True}
    config = {
        "num_steps_per_env": 24,
        "obs_groups": {"actor": ["policy"], "critic": ["critic"]},
        "actor": {**network, "distribution_cfg": {"class_name": "GaussianDistribution", "init_std": 3}},
        "critic": network,
        "algorithm": {"class_name": "PPO"},
    }
    config |= {"logger": {"class_name": Scalars}, "save_interval": 10}
    torch.manual_seed(0)
    runner = OnPolicyRunner(VecEnv(env), config, str(tmp_path), device=env.sim.device)
    runner.logger.git_status_repos.clear()
    runner.learn(1)

    stored, ends = runner.alg.storage, np.zeros(2)
    for step in range(24):
        for group, values in twin.observations.items():
            assert_array_equal(stored.observations[group][step].cpu(), np.array(values))
        reward, terminated, truncated = map(np.array, twin.step(stored.actions[step])[1:])
        assert_array_equal(stored.dones[step, :, 0].cpu(), terminated | truncated)
        bootstrap = 0.99 * stored.values[step, :, 0].cpu().numpy() * truncated
        assert_allclose(stored.rewards[step, :, 0].cpu(), reward + bootstrap, atol=1e-6)
        ends += terminated.sum(), truncated.sum()
    assert ends.all()
    logged = [runner.logger.writer.latest[f"Returns/{name}"] for name in env.reward_names]
    assert_allclose(logged, np.array(twin.last_returns).mean(axis=0), rtol=1e-4)


def test_assigned_episode_lengths_move_the_time_outs(make, device):
    env = make()
    worlds = VecEnv(env)
    late = torch.arange(WORLDS, device=device) % 2 == 0
    worlds.episode_length_buf = late * (worlds.max_episode_length - 1)
    observations, _, dones, extras = worlds.step(torch.ones(WORLDS, 1, device=device))
    assert dones.tolist() == extras["time_outs"].tolist() == late.tolist()
    assert worlds.episode_length_buf.tolist() == (~late).int().tolist()
    assert not observations["critic"][late].any()
    assert extras["final_obs"]["critic"][late].all()


def test_a_step_allocates_no_tensor(make, device):
    worlds = VecEnv(make())
    actions = torch.ones(WORLDS, 1, device=device)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU], profile_memory=True) as profile:
        worlds.step(actions)
    events = profile.events()
    assert sum(event.name == "aten::copy_" for event in events) == 2
    assert not any(event.cpu_memory_usage > 0 or event.device_memory_usage > 0 for event in events)


def test_a_step_does_not_wait_for_the_gpu(repo, gpu):
    worlds = VecEnv(droves.Env(repo / "configs/balance.yaml", device=gpu))
    actions = torch.ones(worlds.num_envs, 1, device=gpu)
    worlds.step(actions)
    torch.cuda._sleep(500_000_000)  # clock cycles
    awake = torch.cuda.Event()
    awake.record()
    worlds.step(actions)
    assert not awake.query()
    torch.cuda.synchronize()


def test_f64_is_refused(make):
    with pytest.raises(droves.InputError, match="needs f32"):
        VecEnv(make(precision="f64"))


def actor_for(env, groups=("policy",), kind=MLPModel, actions=1, **options):
    observations = VecEnv(env).get_observations()
    options = {"hidden_dims": [16, 8], "distribution_cfg": {"class_name": "GaussianDistribution"}, **options}
    return kind(observations, {"actor": list(groups)}, "actor", actions, **options).to(env.sim.device)


@pytest.mark.parametrize(
    ("groups", "activation", "normalized"),
    [
        (["policy"], "elu", True),
        (["critic", "policy"], "elu", True),
        *((["policy"], name, False) for name in ("identity", "lrelu", "relu", "selu", "sigmoid", "softplus", "tanh")),
    ],
)
def test_the_exported_policy_is_the_actor(make, tmp_path, groups, activation, normalized):
    env = make()
    actor = actor_for(env, groups, activation=activation, obs_normalization=normalized)
    batch = {"policy": 1 + 3 * torch.randn(37, 4), "critic": 0.02 * torch.randn(37, 2) - 0.05}
    actor.update_normalization({name: values.to(env.sim.device) for name, values in batch.items()})
    export_policy(actor, env, tmp_path / "policy.onnx", metadata={"note": "a test"})

    onnx.checker.check_model(tmp_path / "policy.onnx", full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx", providers=["CPUExecutionProvider"])
    (actions,) = session.run(["actions"], {name: batch[name].numpy() for name in groups})
    assert_allclose(actions, actor.cpu()(batch).detach(), atol=1e-5)
    metadata = session.get_modelmeta().custom_metadata_map
    assert json.loads(metadata["droves"]) == env.describe()
    assert metadata["note"] == "a test"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": RNNModel}, "RNNModel"),
        ({"distribution_cfg": {"class_name": "BetaDistribution"}}, "BetaDistribution"),
        ({"activation": "mish"}, "Mish"),
        ({"actions": 2}, "to 2 actions"),
    ],
)
def test_other_actors_are_refused(make, tmp_path, options, message):
    env = make()
    with pytest.raises(droves.InputError, match=message):
        export_policy(actor_for(env, **options), env, tmp_path / "policy.onnx")
    assert not (tmp_path / "policy.onnx").exists()
