"""droves among forks, threads and pickles."""

import copy
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from viewing import STEERED_TASK, write_linear_policy

import droves


def final_q(config):
    sim = droves.Simulator(config, 256, device="cpu", threads=2)
    sim.step(20)
    return sim.q.copy()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_steps_after_its_parent_has(quadruped):
    expected = final_q(quadruped)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(final_q, [quadruped]).get(timeout=60), expected)
    assert_array_equal(final_q(quadruped), expected)


def test_a_child_forked_in_the_middle_of_a_step_is_told_so(quadruped):
    script = f"""
import os, threading, time, droves
sim = droves.Simulator({str(quadruped)!r}, 64, device="cpu", threads=1)
threading.Thread(target=sim.step, args=[10**8], daemon=True).start()
time.sleep(0.5)
if os.fork() == 0:
    try:
        sim.step()
    except droves.InputError as error:
        print(error, flush=True)
    os._exit(0)
os._exit(os.wait()[1])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100, check=True)
    assert "forked while another thread" in result.stdout


def test_a_forked_child_is_told_why_it_has_no_gpu(quadruped, gpu):
    script = f"""
import os, droves
sim = droves.Simulator({str(quadruped)!r}, 4)
if os.fork() == 0:
    try:
        droves.Simulator({str(quadruped)!r}, 4)
    except droves.InputError as error:
        print(error, flush=True)
    del sim
    os._exit(0)
assert os.wait()[1] == 0
sim.step()
assert not sim.status.numpy().any()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=100, check=True)
    assert "start method `spawn`" in result.stdout


def test_threads_take_turns_on_a_simulator(quadruped, device):
    shared, alone = (droves.Simulator(quadruped, 32, device=device, threads=1) for _ in range(2))

    def work(_):
        for _ in range(50):
            shared.step(4)
            shared.mass_matrix()
            shared.save()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    alone.step(400)
    assert_array_equal(shared.q, alone.q)


def test_threads_take_turns_on_an_env_whose_terms_need_the_interpreter(quadruped):
    overrides = [STEERED_TASK, "task.rewards.own={type: custom, weight: 1}"]
    calls = []

    def own(env):
        calls.append(None)
        return env.sim.link_poses()[:, 0, 2]

    env = droves.Env(quadruped, 8, device="cpu", overrides=overrides, terms={"own": own})

    def work(_):
        for weight in range(1, 51):
            env.step(np.zeros((8, env.action_size)))
            env.change({"task.rewards.own.weight": weight})
            assert env.sim.external_force.shape[0] == 8

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))
    assert len(calls) == 100


@pytest.mark.parametrize("duplicate", [lambda value: pickle.loads(pickle.dumps(value)), copy.deepcopy])
def test_a_state_can_be_pickled(quadruped, device, duplicate):
    sim = droves.Simulator(quadruped, 4, device=device)
    sim.step_with_control(50)
    state = duplicate(sim.save())
    sim.step_with_control(20)
    expected = np.array(sim.q)
    sim.restore(state)
    sim.step_with_control(20)
    assert_array_equal(sim.q, expected)


@pytest.mark.parametrize("external", [False, True])
def test_a_pickled_policy_needs_no_file(tmp_path, device, external):
    onnx = pytest.importorskip("onnx")
    weights = np.random.default_rng(0).normal(size=(15, 12)).astype(np.float32)
    file = write_linear_policy(tmp_path / "policy.onnx", weights)
    onnx.save(onnx.load(file), file, save_as_external_data=external, size_threshold=0)
    policy = droves.Policy(file, device=device, precision="f64")
    for path in tmp_path.iterdir():
        path.unlink()
    observations = np.ones((2, 15))
    assert_array_equal(pickle.loads(pickle.dumps(policy))(observations), policy(observations))


def test_a_read_only_array_exports_to_consumers_from_before_dlpack_1(quadruped):
    """JAX is one."""
    sim = droves.Simulator(quadruped, 4, device="cpu")

    class OldConsumer:
        __dlpack_device__ = sim.samples.__dlpack_device__

        def __dlpack__(self, **_):
            return sim.samples.__dlpack__(stream=None)

    taken = np.from_dlpack(OldConsumer())
    assert_array_equal(taken, sim.samples)
    assert not np.shares_memory(taken, sim.samples)
    assert np.shares_memory(np.from_dlpack(sim.samples), sim.samples)
    assert type(sim.samples + 1) is np.ndarray
    assert type(sim.samples.sum()) is np.float32


def test_a_copy_for_jax_is_left_alone_by_later_steps(quadruped, device):
    jnp = pytest.importorskip("jax.numpy")
    sim = droves.Simulator(quadruped, 4096, device=device)
    before = np.array(sim.q), np.array(sim.residual)
    taken = jnp.from_dlpack(sim.q.copy()), jnp.from_dlpack(sim.residual.copy())
    sim.step(50)
    for array, expected in zip(taken, before, strict=True):
        assert_array_equal(array, expected)
    assert_array_equal(jnp.from_dlpack(sim.residual), sim.residual)
