"""What the dynamics queries accept as arguments and as `out`, and what they refuse."""

import numpy as np
import pytest
from dynamics_cases import WORLDS, at_random_states, random_like
from numpy.testing import assert_array_equal

import droves
from droves._core import copy_to_numpy
from droves._exchange import borrow_per_world

NV = 18
QUERIES = {
    "mass_matrix": (),
    "mass_cholesky": (),
    "solve_mass": (np.ones((WORLDS, NV, 2)),),
    "bias_forces": (),
    "inverse_dynamics": (np.ones(NV),),
    "forward_dynamics": (np.ones(NV),),
    "jacobian": ("trunk",),
    "center_of_mass": (),
    "momentum": ("dog",),
    "operational_space_inertia": ("trunk",),
}
each_query_of_a_vector = pytest.mark.parametrize("query", ["solve_mass", "inverse_dynamics", "forward_dynamics"])


class OnlyDlpack:
    """An array of a library that knows nothing of NumPy."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.fixture
def sim(quadruped, device):
    return at_random_states(quadruped, device, "f32")


@pytest.mark.parametrize("name", QUERIES)
def test_out_is_filled_and_returned(sim, name):
    query, arguments = getattr(sim, name), QUERIES[name]
    expected, out = query(*arguments), query(*arguments)
    out[:] = np.nan
    assert query(*arguments, out=out) is out
    assert np.isfinite(expected).all()
    assert_array_equal(out, expected)


@pytest.mark.parametrize("name", QUERIES)
def test_an_out_of_another_shape_is_refused(sim, name):
    with pytest.raises(droves.InputError, match=rf"out is \({WORLDS}, 19\) of f32, expected"):
        getattr(sim, name)(*QUERIES[name], out=sim.q)


@each_query_of_a_vector
def test_out_may_be_the_argument(sim, query):
    values = sim.bias_forces()
    values[:] = random_like(values.shape)
    expected = getattr(sim, query)(values)
    assert_array_equal(getattr(sim, query)(values, out=values), expected)


@each_query_of_a_vector
@pytest.mark.parametrize(
    "dress",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        OnlyDlpack,
        pytest.param(lambda x: x.astype(np.float16), id="float16"),
        pytest.param(lambda x: x.astype(">f8"), id="big-endian"),
        pytest.param(lambda x: x.astype(int), id="integers"),
        pytest.param(lambda x: x.repeat(2, axis=1)[:, ::2], id="strided"),
        pytest.param(lambda x: x[::-1].copy()[::-1], id="reversed"),
    ],
)
def test_any_array_of_numbers_serves(sim, query, dress):
    values = np.arange(WORLDS * NV, dtype=np.float32).reshape(WORLDS, NV)
    assert_array_equal(getattr(sim, query)(dress(values)), getattr(sim, query)(values))


@each_query_of_a_vector
def test_one_vector_serves_all_worlds(sim, query):
    vector = random_like(NV)
    assert_array_equal(getattr(sim, query)(vector), getattr(sim, query)(np.tile(vector, (WORLDS, 1))))


def test_an_argument_that_fits_is_not_copied():
    values = np.zeros((WORLDS, NV), np.float32)
    assert borrow_per_world(values, WORLDS, NV, "float32").address == values.ctypes.data


@pytest.mark.parametrize("index", [np.s_[...], np.s_[1:, ::2], np.s_[::-1, :, ::-2], np.s_[:0], np.s_[1, 2, 3, ...]])
def test_the_copy_that_gpu_arrays_take_follows_strides(index):
    values = np.arange(24.0).reshape(2, 3, 4)[index].T
    copy = copy_to_numpy(values)
    assert_array_equal(copy, values, strict=True)
    assert not np.shares_memory(copy, values)


def test_pytorch_tensors_of_any_layout(sim):
    torch = pytest.importorskip("torch")
    J = sim.jacobian("trunk")
    expected = np.asarray(sim.solve_mass(np.asarray(J).swapaxes(1, 2)))
    transposed = torch.from_dlpack(J).transpose(1, 2)
    for b in (transposed, transposed.contiguous(), transposed.double()):
        assert_array_equal(sim.solve_mass(b), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda sim: sim.inverse_dynamics(np.ones(12)), r"a: has shape \(12,\), expected \(7, 18\), or \(18,\)"),
        (lambda sim: sim.inverse_dynamics(0), r"a: has shape \(\)"),
        (lambda sim: sim.forward_dynamics(np.ones((WORLDS, 12))), r"tau is \(7, 12\).*expected \(7, 18\)"),
        (lambda sim: sim.forward_dynamics(np.ones((WORLDS, NV, 2))), r"tau is \(7, 18, 2\)"),
        (lambda sim: sim.forward_dynamics(None), "tau: expected real numbers"),
        (lambda sim: sim.solve_mass(np.ones((WORLDS, NV), complex)), "b: expected real numbers"),
        (lambda sim: sim.solve_mass([[1, 2], [3]]), "b: "),
        (lambda sim: sim.solve_mass(np.ones((WORLDS, 2, NV))), r"b is \(7, 2, 18\)"),
        (lambda sim: sim.jacobian("trunc"), '"trunc".*"trunk"'),
        (lambda sim: sim.jacobian(3), "link is 3, expected a name"),
        (lambda sim: sim.center_of_mass("cat"), '"cat".*"dog"'),
        (lambda sim: sim.momentum(0), "of is 0, expected a name"),
        (lambda sim: sim.operational_space_inertia([]), "link"),
        (lambda sim: sim.operational_space_inertia(["trunk", 3]), "a link is 3"),
        (lambda sim: sim.operational_space_inertia("trunk", damping=-1), "damping"),
        (lambda sim: sim.operational_space_inertia("trunk", damping=np.nan), "damping"),
        (lambda sim: sim.operational_space_inertia("trunk", damping="much"), "damping"),
        (lambda sim: sim.bias_forces(out=np.zeros((WORLDS, NV))), "out is .* of f64, expected .* of f32"),
        (lambda sim: sim.bias_forces(out=np.zeros((NV, WORLDS), np.float32).T), "out: .*contiguous"),
    ],
)
def test_bad_arguments_are_named(sim, call, message):
    with pytest.raises(droves.InputError, match=message):
        call(sim)
