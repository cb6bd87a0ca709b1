"""`droves.gymnasium.VectorEnv` against a bare Env, and inside Gymnasium's own wrappers."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers
from numpy.testing import assert_allclose, assert_array_equal

import droves
from droves.gymnasium import VectorEnv

WORLDS = 6
# Under these, the first worlds run out of time and the last ones topple.
ACTIONS = np.linspace(0, 3, WORLDS, dtype=np.float32)[:, None]
CRITIC = {"task.observations.critic": {"terms": {"joint_velocity": None}}}


@pytest.fixture
def make(repo, device):
    def make(overrides=None, **options):
        overrides = {"task.episode": 0.4, **(overrides or {})}
        return droves.Env(repo / "configs/balance.yaml", WORLDS, device=device, overrides=overrides, **options)

    return make


def test_droves_imports_no_learning_library():
    code = "import sys, droves; assert not {'gymnasium', 'onnx', 'rsl_rl', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_spaces_hold_what_it_returns(make, precision):
    envs = VectorEnv(make(CRITIC, precision=precision))
    assert envs.num_envs == WORLDS
    assert envs.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert {name: space.shape for name, space in envs.single_observation_space.items()} == {
        "policy": (4,),
        "critic": (2,),
    }
    assert (envs.single_action_space.low, envs.single_action_space.high) == (-3, 3)
    assert envs.reset()[0] in envs.observation_space
    finals = []
    for _ in range(10):
        observations, reward, terminated, truncated, info = envs.step(envs.action_space.sample())
        assert observations in envs.observation_space
        assert reward.shape == terminated.shape == truncated.shape == (WORLDS,)
        assert terminated.dtype == truncated.dtype == bool
        finals += [final for final in info.get("final_obs", []) if final is not None]
    assert len(finals) >= WORLDS
    assert all(final in envs.single_observation_space for final in finals)
    assert VectorEnv(make(CRITIC), group="critic").reset()[0].shape == (WORLDS, 2)


def test_steps_are_copies_of_the_envs(make):
    envs, env = VectorEnv(make()), make()
    envs.reset(seed=3)
    env.reset(seed=3)
    results = [envs.step(ACTIONS) for _ in range(15)]
    for observations, *rest, info in results:
        env.step(ACTIONS)
        assert_array_equal(observations, np.array(env.observations["policy"]))
        assert_array_equal(rest, [np.array(x) for x in (env.reward, env.terminated, env.truncated)])
        done = np.array(env.done)
        assert bool(info) == done.any()
        if info:
            assert_array_equal(info["_final_obs"], done)
            assert [final is not None for final in info["final_obs"]] == done.tolist()
            assert_array_equal(np.stack(info["final_obs"][done]), np.array(env.final_observations["policy"])[done])
    assert any(result[2].any() for result in results)
    assert any(result[3].any() for result in results)


def test_seeds_and_masks(make):
    envs = VectorEnv(make())
    first = envs.reset(seed=1)[0]
    assert envs.np_random_seed == 1
    stepped = envs.step(ACTIONS)[0]
    mask = np.arange(WORLDS) % 2 == 0
    after = envs.reset(options={"reset_mask": mask})[0]
    assert_array_equal(after[~mask], stepped[~mask])
    assert not after[mask, 2:].any()
    assert (after[mask, :2] != first[mask, :2]).all()
    assert (envs.reset(seed=2)[0][:, :2] != first[:, :2]).all()
    assert_array_equal(envs.reset(seed=1)[0], first)


def test_a_seed_goes_with_a_mask_and_each_world_may_have_its_own(make):
    envs = VectorEnv(make())
    firsts, seconds = {}, {}
    for seed in (1, 2):
        firsts[seed], seconds[seed] = envs.reset(seed=seed)[0], envs.reset()[0]
    stepped = envs.step(ACTIONS)[0]
    even = np.arange(WORLDS) % 2 == 0
    assert_array_equal(envs.reset(seed=1, options={"reset_mask": even})[0], np.where(even[:, None], firsts[1], stepped))

    assert_array_equal(envs.reset(seed=np.where(even, 2, 1).tolist())[0], np.where(even[:, None], firsts[2], firsts[1]))
    unseeded_odd = [1 if is_even else None for is_even in even]
    assert_array_equal(envs.reset(seed=unseeded_odd)[0], np.where(even[:, None], firsts[1], seconds[1]))
    with pytest.raises(droves.InputError, match="seed has 1 entries"):
        envs.reset(seed=[1])


@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP])
def test_gymnasiums_episode_statistics_are_the_envs(make, mode):
    env = make()
    envs = wrappers.DictInfoToList(
        wrappers.RecordEpisodeStatistics(wrappers.ClipAction(VectorEnv(env, autoreset_mode=mode)))
    )
    envs.reset(seed=0)
    episodes = 0
    for _ in range(25):
        _, _, terminated, truncated, infos = envs.step(ACTIONS)
        for world in np.flatnonzero(terminated | truncated):
            assert infos[world]["episode"]["l"] == np.array(env.last_episode_steps)[world]
            assert_allclose(infos[world]["episode"]["r"], np.array(env.last_returns)[world].sum(), atol=1e-5)
            assert ("final_obs" in infos[world]) == (mode == AutoresetMode.SAME_STEP)
            episodes += 1
    assert episodes >= 2 * WORLDS


def test_next_step_mode_shows_the_end_and_then_resets(make):
    envs = VectorEnv(make(), autoreset_mode=AutoresetMode.NEXT_STEP)
    envs.reset(seed=0)
    ended, falls = np.zeros(WORLDS, bool), 0
    for _ in range(25):
        observations, reward, terminated, truncated, _ = envs.step(ACTIONS)
        assert not observations[ended, 2:].any()
        assert observations[~ended, 2:].all()
        assert not np.any([reward[ended], terminated[ended], truncated[ended]])
        assert_array_equal(terminated, abs(observations[:, 1]) > 0.6)
        ended, falls = terminated | truncated, falls + terminated.sum()
    assert falls


def test_observation_wrappers_take_next_step_mode(make):
    envs = wrappers.FlattenObservation(VectorEnv(make(CRITIC), autoreset_mode="NextStep"))
    envs = wrappers.NormalizeReward(wrappers.NormalizeObservation(envs))
    envs.reset(seed=0)
    observations = np.array([envs.step(ACTIONS)[0] for _ in range(60)])
    assert observations.shape == (60, WORLDS, 6)
    assert_allclose(observations[20:].std(axis=(0, 1)), 1, atol=0.3)


@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP])
def test_tensors_stay_on_the_device(make, device, mode):
    tensors, arrays = VectorEnv(make(), tensors=True, autoreset_mode=mode), VectorEnv(make(), autoreset_mode=mode)
    actions = torch.tensor(ACTIONS, device=device, requires_grad=True)
    for *results, info in [tensors.step(actions) for _ in range(15)]:
        *expected, expected_info = arrays.step(ACTIONS)
        for tensor, array in zip(results, expected, strict=True):
            assert tensor.device.type == device
            assert_array_equal(tensor.cpu(), array)
        if expected_info:
            finals = info["final_obs"][info["_final_obs"]]
            assert_array_equal(finals.cpu(), np.stack(expected_info["final_obs"][expected_info["_final_obs"]]))
    mask = np.arange(WORLDS) < 2
    observations = tensors.reset(options={"reset_mask": torch.tensor(mask, device=device)})[0]
    assert_array_equal(observations.cpu(), arrays.reset(options={"reset_mask": mask})[0])


def test_bad_arguments(make):
    env = make()
    with pytest.raises(droves.InputError, match=r"group is 'actor', expected one of \['policy'\]"):
        VectorEnv(env, group="actor")
    with pytest.raises(droves.InputError, match="SAME_STEP or NEXT_STEP"):
        VectorEnv(env, autoreset_mode=AutoresetMode.DISABLED)
    with pytest.raises(droves.InputError, match="only 'reset_mask'"):
        VectorEnv(env).reset(options={"mask": None})
    with pytest.raises(droves.InputError, match="booleans"):
        VectorEnv(env).reset(options={"reset_mask": [0, 1]})
    with pytest.raises(droves.InputError, match="seed"):
        VectorEnv(env).reset(seed=[-1] * WORLDS)
    with pytest.raises(droves.InputError, match=r"expected \(6, 1\)"):
        VectorEnv(env).step(ACTIONS[1:])
