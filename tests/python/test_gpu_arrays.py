"""Sharing GPU memory with PyTorch, CuPy and JAX."""

import gc

import numpy as np
import pytest

import droves

WORLDS = 4096
EVEN = np.arange(WORLDS) % 2 == 0
SLOW_STEPS = 250
"""Few enough to be queued without a wait, and enough to be still running when the host has moved on."""


@pytest.fixture
def sim(quadruped, gpu):
    return droves.Simulator(quadruped, worlds=WORLDS, device=gpu)


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def jnp(gpu):
    return pytest.importorskip("jax.numpy")


@pytest.fixture(params=["torch", "cupy", "jnp"])
def to_gpu(request):
    """Copies a NumPy array into each library in turn."""
    library = request.getfixturevalue(request.param)
    return (lambda values: library.tensor(values, device="cuda")) if request.param == "torch" else library.asarray


def test_torch_views_are_live_both_ways(sim, torch):
    q, v = torch.from_dlpack(sim.q), torch.from_dlpack(sim.v)
    assert (q.device, q.dtype, q.shape) == (torch.device(sim.device), torch.float32, (WORLDS, 19))
    v[:, 0] = 1
    sim.step(2)
    np.testing.assert_allclose(q[:, 0].cpu(), 2 * sim.timestep, rtol=0.05)


def test_cupy_views_are_live_both_ways(sim, cupy):
    q, v = cupy.from_dlpack(sim.q), cupy.from_dlpack(sim.v)
    v[:, 0] = 1
    sim.step(2)
    np.testing.assert_allclose(q[:, 0].get(), 2 * sim.timestep, rtol=0.05)


def test_the_cuda_array_interface_gives_the_same_memory(sim, torch, cupy):
    address = torch.from_dlpack(sim.q).data_ptr()
    assert torch.as_tensor(sim.q, device="cuda").data_ptr() == address
    assert cupy.asarray(sim.q).data.ptr == address


def test_jax_sees_finished_steps(sim, jnp):
    for _ in range(2):  # JAX compiles in the first round, which would hide a missing wait
        sim.step_with_control(SLOW_STEPS)
        np.testing.assert_array_equal(jnp.from_dlpack(sim.q) * 2, sim.q.numpy() * 2)


def test_a_consumer_on_another_stream_sees_finished_steps(sim, torch):
    stream, seen = torch.cuda.Stream(), torch.empty(sim.q.shape, device="cuda")
    sim.step_with_control(SLOW_STEPS)
    with torch.cuda.stream(stream):
        seen.copy_(torch.from_dlpack(sim.q))
    stream.synchronize()
    np.testing.assert_array_equal(seen.cpu(), sim.q.numpy())


def test_a_producer_on_another_stream_is_waited_for(sim, torch):
    target = torch.zeros(sim.target.shape, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        target.fill_(0.5)
        sim.target = target
    np.testing.assert_array_equal(sim.target, 0.5)


def test_views_outlive_the_simulator(quadruped, gpu, torch):
    sim = droves.Simulator(quadruped, worlds=WORLDS, device=gpu)
    q, expected = torch.from_dlpack(sim.q), sim.q.numpy()
    del sim
    gc.collect()
    droves.Simulator(quadruped, worlds=WORLDS, device=gpu).q = 7
    np.testing.assert_array_equal(q.cpu(), expected)


def test_dlpack_copies_on_request(sim, torch):
    copy = torch.from_dlpack(sim.q.__dlpack__(copy=True))
    assert copy.is_cuda
    assert copy.data_ptr() != torch.from_dlpack(sim.q).data_ptr()
    np.testing.assert_array_equal(copy.cpu(), sim.q.numpy())
    np.testing.assert_array_equal(np.from_dlpack(sim.q, device="cpu"), sim.q.numpy())
    with pytest.raises(BufferError):
        sim.q.__dlpack__(dl_device=(1, 0), copy=False)


def test_status_makes_a_mask_in_torch(sim, torch):
    status = torch.from_dlpack(sim.status)
    torch.from_dlpack(sim.force)[5, 0] = torch.nan
    sim.step()
    assert (status & droves.Status.BAD_COMMAND).nonzero().tolist() == [[5]]
    sim.reset(status != 0)
    assert not status.any()


def test_masks_from_each_library(sim, to_gpu):
    sim.force = 1
    sim.reset(to_gpu(EVEN))
    np.testing.assert_array_equal(sim.force[:, 0] == 0, EVEN)
    for indices in (np.arange(WORLDS), np.arange(WORLDS, dtype=np.int32)):
        with pytest.raises(droves.InputError, match="booleans"):
            sim.reset(to_gpu(indices))


def test_assignment_from_each_library(sim, to_gpu):
    values = np.random.default_rng(0).random(sim.target.shape, np.float32)
    sim.target = to_gpu(values)
    np.testing.assert_array_equal(sim.target, values)
    sim.target = to_gpu(values[0])
    sim.target += to_gpu(values)
    np.testing.assert_array_equal(sim.target, values[0] + values)
    sim.force[to_gpu(EVEN)] = 1
    np.testing.assert_array_equal(sim.force[:, 0] == 1, EVEN)
    with pytest.raises(droves.InputError, match="target"):
        sim.target = to_gpu(values[:2])


def test_a_simulator_on_the_cpu_takes_gpu_arrays(quadruped, to_gpu):
    sim = droves.Simulator(quadruped, worlds=2, device="cpu")
    sim.force = to_gpu(np.ones(12, np.float32))
    sim.reset(to_gpu(np.array([True, False])))
    assert sim.force[:, 0].tolist() == [0, 1]


def test_out_may_be_a_tensor(sim, torch):
    expected = sim.link_poses().numpy()
    out = torch.zeros(expected.shape, device="cuda")
    assert sim.link_poses(out=out) is out
    np.testing.assert_array_equal(out.cpu(), expected)
    strided = torch.zeros((*expected.shape, 2), device="cuda")[..., 0]
    for unusable in (out.cpu(), out.double(), out[1:], strided, out.clone().requires_grad_()):
        with pytest.raises(droves.InputError, match="out"):
            sim.link_poses(out=unusable)


def test_empty_arrays_can_be_shared(gpu, torch):
    sim = droves.Simulator({"objects": [{"name": "ball", "sphere": 0.1}]}, worlds=2, device=gpu)
    assert torch.from_dlpack(sim.target).shape == (2, 0)
