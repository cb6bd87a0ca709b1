"""Work on the caller's stream, and in CUDA graphs."""

import gc

import numpy as np
import pytest
from tasks import CONFIGS

import droves

WORLDS = 512
BUSY_CYCLES = 1_000_000_000


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture
def make(gpu):
    return lambda **options: droves.Env(CONFIGS / "walk.yaml", WORLDS, device=gpu, **options)


@pytest.fixture
def actions(torch):
    return torch.randn((20, WORLDS, 12), device="cuda")


def result_of(env):
    return [array.numpy() for array in (env.observations["policy"], env.reward, env.sim.q)]


def test_steps_follow_torchs_stream_and_wait_for_nothing(make, torch, actions):
    expected, env = make(), make()
    for action in actions:
        expected.step(action)
    stream, late = torch.cuda.Stream(), torch.zeros_like(actions)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(BUSY_CYCLES)
        late.copy_(actions)
        for action in late:
            env.step(action)
        assert not stream.query()
    np.testing.assert_equal(result_of(env), result_of(expected))


def test_steps_follow_cupys_stream_or_one_that_is_named(quadruped, gpu):
    cupy = pytest.importorskip("cupy")
    sim = droves.Simulator(quadruped, 65536, device=gpu)
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        sim.step(250)
    assert not stream.done
    stream.synchronize()
    sim.stream = stream.ptr
    sim.step(250)
    assert not stream.done
    sim.synchronize()
    assert stream.done


def test_a_graph_replays_whole_steps_and_sees_changes(make, torch, actions):
    options = {
        "overrides": {"task.rewards.own": {"type": "custom", "weight": 1}, "task.episode": 0.2},
        "terms": {"own": lambda env: torch.from_dlpack(env.sim.v)[:, 0].square()},
    }
    expected, env = make(**options), make(**options)
    action, graph = torch.zeros_like(actions[0]), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        env.step(action)
    for step, source in enumerate(actions):
        if step == 10:
            for each in (expected, env):
                each.change({"task.rewards.own": 30})
        action.copy_(source)
        graph.replay()
        expected.step(source)
    np.testing.assert_equal(result_of(env), result_of(expected))


def test_a_graph_holds_a_round_of_sampling_mpc(quadruped, gpu, torch):
    sim = droves.Simulator(quadruped, WORLDS, device=gpu, overrides={"parameters": ["ground.friction"]})
    plans = torch.from_dlpack(sim.target)[:, None] + 0.1 * torch.randn((WORLDS, 10, 12), device="cuda")
    q, mask = torch.empty((WORLDS, 10, 19), device="cuda"), torch.zeros(WORLDS, dtype=torch.bool, device="cuda")
    start = sim.save(7)

    def plan():
        sim.restore(start)
        sim.reset(mask)
        sim.step(600)
        sim.copy_world(3)
        sim.rollout(plans, 4, out=(q, None))

    plan()
    expected, graph = q.clone(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        plan()
    q.zero_()
    graph.replay()
    assert torch.equal(q, expected)


def test_what_a_graph_cannot_hold_is_refused_and_spares_the_capture(make, torch, actions):
    env = make()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        with pytest.raises(droves.InputError, match="being captured"):
            env.sim.link_poses()
        with pytest.raises(droves.InputError, match="being captured"):
            env.step(np.zeros((WORLDS, 12)))
        env.step(actions[0])
    graph.replay()
    np.testing.assert_array_equal(env.episode_steps, 1)


@pytest.mark.parametrize("used_cublas", [False, True])
def test_an_env_that_is_collected_during_a_capture_spares_it(make, torch, actions, used_cublas):
    env, other = make(), make()
    if used_cublas:
        other.sim.operational_space_inertia(other.sim.link_names[0])
    gc.collect()  # other tests' garbage: PyTorch's own graphs do spoil a capture when they go
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        del other
        gc.collect()
        env.step(actions[0])
    graph.replay()
    np.testing.assert_array_equal(env.episode_steps, 1)


def test_the_loop_copies_and_allocates_nothing(make, torch, actions):
    env, listed = make(), list(actions)
    with torch.profiler.profile() as profile:
        for action in listed:
            env.step(action)
    names = [event.name for event in profile.events()]
    assert sum("run_teams" in name or "run_limbs" in name for name in names) == 5 * len(listed)
    assert [name for name in names if any(word in name.lower() for word in ("memcpy", "alloc", "streamsync"))] == []


def test_actions_of_another_dtype_layout_or_device_are_refused(make, torch, actions):
    env = make()
    for unusable in (actions[0].double(), actions[0].half(), actions[0].T.contiguous().T, actions[0, 1:]):
        with pytest.raises(droves.InputError, match="actions"):
            env.step(unusable)
    with pytest.raises(droves.InputError, match="runs on the CPU"):
        droves.Env(CONFIGS / "walk.yaml", WORLDS, device="cpu").step(actions[0])


@pytest.mark.parametrize("library", ["cupy", "jax.numpy"])
def test_other_libraries_drive_an_env(make, library):
    module = pytest.importorskip(library)
    expected, env = make(), make()
    for action in np.random.default_rng(0).normal(size=(5, WORLDS, 12)).astype(np.float32):
        expected.step(action)
        observations, reward, terminated, _ = env.step(module.asarray(action))
        for ours, theirs in ((observations["policy"], expected.observations["policy"]), (reward, expected.reward)):
            assert module.array_equal(module.from_dlpack(ours), module.asarray(theirs.numpy()))
        assert module.from_dlpack(terminated).dtype == bool


def test_a_copy_between_gpus_comes_after_the_work_of_both(torch):
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    for busy in (0, 1):
        source, copy = (droves.Simulator(CONFIGS / "quadruped.yaml", WORLDS, device=f"cuda:{i}") for i in (0, 1))
        with torch.cuda.device(busy), torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(BUSY_CYCLES)
            source.step(4)
            copy.step(8)
            copy.q = source.q
            np.testing.assert_array_equal(copy.q.numpy(), source.q.numpy())
