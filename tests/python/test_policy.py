"""ONNX policies: against ONNX Runtime, in any batch, and when the file is bad."""

import contextlib
import json
import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
from graphs import Graph, perceptron
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, numpy_helper

import droves

LARGE = (48, 512, 256, 128, 12)
END = 2**63 - 1


def observations(worlds, size, scale=1.0):
    return np.random.default_rng(0).normal(0, scale, (worlds, size)).astype(np.float32)


def reference(path, batch, output=0):
    """One world at a time, which any file allows."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    shapes = {x.name: [n if isinstance(n, int) else 1 for n in x.shape] for x in session.get_inputs()}
    starts = np.cumsum([np.prod(shape) for shape in shapes.values()])[:-1]
    results = []
    for row in batch:
        parts = zip(shapes.items(), np.split(row, starts), strict=True)
        results.append(session.run(None, {name: x.reshape(shape) for (name, shape), x in parts})[output].ravel())
    return np.array(results)


def check(path, device, worlds=50, scale=1.0, output=0):
    policy = droves.Policy(path, device=device)
    batch = observations(worlds, policy.observation_size, scale)
    expected = reference(path, batch, output)
    assert np.ptp(expected, axis=0).max() > 0.01
    assert_allclose(np.asarray(policy(batch)), expected, rtol=0, atol=1e-5)


def decomposed_layer_norm(g, x):
    centred = g.Sub(x, g.ReduceMean(x, [-1]))
    return g.Div(centred, g.Sqrt(g.Add(g.ReduceMean(g.Pow(centred, 2.0), [-1]), 1e-5)))


def gated(g, x):
    left, right = g.Split(g.layer(x, 10, 12), axis=1, num_outputs=2, outputs=2)
    return g.Mul(left, g.Sigmoid(right))


def residual(g, x):
    for _ in range(3):
        x = g.Add(x, g.layer(g.Tanh(g.layer(x, 10, 10)), 10, 10))
    return x


def view_by_shape(g, x):
    shape = g.Concat(g.Unsqueeze(g.Gather(g.Shape(x), 0), [0]), [-1], axis=0)
    return g.Reshape(g.Transpose(g.Reshape(x, [0, 2, 5]), perm=[0, 2, 1]), shape)


def shifted_against_itself(g, x):
    y = g.Tanh(x)
    return g.Add(g.Exp(y), g.Concat(g.Slice(y, [5], [END], [1]), g.Slice(y, [0], [5], [1]), axis=1))


# Each takes and gives a batch; the input has 10 columns.
PLAIN = (
    "Abs Celu Elu Erf Gelu HardSigmoid HardSwish Identity LeakyRelu Mish Neg Relu Selu Sigmoid Softplus Softsign Tanh"
)
CASES = {
    **{name: lambda g, x, name=name: getattr(g, name)(x) for name in [*PLAIN.split(), "Dropout", "Flatten"]},
    **{name: lambda g, x, name=name: getattr(g, name)(x, alpha=0.3) for name in ["Elu", "Celu", "LeakyRelu", "Swish"]},
    "defaults": lambda g, x: g.Concat(g.Elu(x), g.Celu(x), g.LeakyRelu(x), g.Swish(x), axis=1),
    "Selu with attributes": lambda g, x: g.Selu(x, alpha=1.2, gamma=0.7),
    "Gelu by tanh": lambda g, x: g.Gelu(x, approximate="tanh"),
    "Gelu by Erf": lambda g, x: g.Mul(g.Mul(x, g.Add(g.Erf(g.Div(x, 2**0.5)), 1.0)), 0.5),
    "SiLU": lambda g, x: g.Mul(x, g.Sigmoid(x)),
    "saturated": lambda g, x: g.Sum(*(f(g.Mul(x, 200.0)) for f in (g.Sigmoid, g.Tanh)), g.Softplus(g.Sub(x, 200.0))),
    "PRelu": lambda g, x: g.PRelu(x, g.random(10)),
    "Clip": lambda g, x: g.Concat(g.Clip(x, -0.5, 0.7), g.Clip(x, "", 0.1), g.Clip(x, 0.1), axis=-1),
    "Min Max": lambda g, x: g.Max(g.Min(x, g.random(10)), g.Neg(x), -1.0),
    "constant first": lambda g, x: g.Div(g.random(10), g.Sub(-2.0, g.Abs(x))),
    "Exp Log": lambda g, x: g.Reciprocal(g.Log(g.Add(g.Exp(x), 2.0))),
    "Pow": lambda g, x: g.Pow(g.Tanh(x), 3.0),
    "Where": lambda g, x: g.Where(g.Greater(x, 0.0), g.Sqrt(x), g.Sub(g.Exp(x), 1.0)),
    "comparisons": lambda g, x: g.Concat(
        *(g.Cast(f(g.Relu(x), 0.0), to=TensorProto.FLOAT) for f in (g.Less, g.LessOrEqual, g.GreaterOrEqual, g.Equal)),
        g.CastLike(g.Not(g.Cast(g.Relu(x), to=TensorProto.BOOL)), x),
        axis=1,
    ),
    "Gemm": lambda g, x: g.Gemm(x, g.random(10, 7, scale=0.3), g.random(1, 7), alpha=0.5, beta=-2.0),
    "Gemm without bias": lambda g, x: g.Gemm(g.Transpose(x), g.random(7, 10, scale=0.3), transA=1, transB=1),
    "MatMul": lambda g, x: g.Add(g.random(3), g.MatMul(x, g.random(10, 3, scale=0.3))),
    "MatMul by a vector": lambda g, x: g.MatMul(x, g.random(10, scale=0.3)),
    "MatMul from the left": lambda g, x: g.MatMul(g.random(3, 10, scale=0.3), g.Squeeze(x, [0])),
    "MatMul of a history": lambda g, x: g.MatMul(g.Reshape(x, [-1, 2, 5]), g.random(5, 3, scale=0.3)),
    "LayerNormalization": lambda g, x: g.LayerNormalization(x, g.random(10), g.random(10), epsilon=0.01),
    "LayerNormalization in parts": decomposed_layer_norm,
    "RMSNormalization": lambda g, x: g.RMSNormalization(x, g.random(10)),
    "ReduceSum": lambda g, x: g.ReduceSum(g.Reshape(x, [1, 2, 5]), [2], keepdims=0),
    "BatchNormalization": lambda g, x: g.BatchNormalization(x, *g.random(3, 10), 0.5 + abs(g.random(10))),
    "Cast": lambda g, x: g.Cast(g.Cast(x, to=TensorProto.DOUBLE), to=TensorProto.FLOAT),
    "Constant": lambda g, x: g.Add(g.Mul(x, g.Constant(value_float=0.5)), g.Constant(value_floats=list(g.random(10)))),
    "folded constants": lambda g, x: g.MatMul(x, g.Tanh(g.MatMul(g.Transpose(g.random(4, 10)), g.random(4, 3) / 9))),
    "whole numbers": lambda g, x: g.Slice(x, g.Div([7], [2]), g.Cast([8.9], to=TensorProto.INT64), [1]),
    "Expand": lambda g, x: g.Add(g.Expand(g.Slice(x, [1], [2], [1]), [1, 10]), g.ConstantOfShape(g.Shape(x))),
    "Slice": lambda g, x: g.layer(g.Slice(x, [3], [-2], [1]), 5, 3),
    "Slice backwards": lambda g, x: g.Slice(x, [-1], [-END], [-1], [-3]),
    "Split": lambda g, x: g.Concat(*g.Split(x, [2, 5, 3], axis=1, outputs=3)[::-1], axis=1),
    "Split unevenly": lambda g, x: g.Split(x, axis=1, num_outputs=3, outputs=3)[2],
    "Gather": lambda g, x: g.Gather(x, [4, 5, 0, -1, 4], axis=1),
    "Concat with constants": lambda g, x: g.layer(g.Concat(x, g.random(1, 2), g.Relu(x), axis=1), 22, 4),
    "gated": gated,
    "residual": residual,
    "view by shape": view_by_shape,
    "shifted against itself": shifted_against_itself,
}


@pytest.mark.parametrize("case", CASES)
def test_each_operator_matches_onnx_runtime(case, device, tmp_path):
    graph = Graph((1, 10), opset=24)
    check(graph.save(tmp_path, CASES[case](graph, graph.layer("obs", 10, 10))), device, scale=1.5)


def test_old_operators_take_attributes(device, tmp_path):
    g = Graph(opset=9)
    x = g.Squeeze(g.Unsqueeze(g.Slice("obs", starts=[1], ends=[9], axes=[1]), axes=[1]), axes=[1])
    left, right = g.Split(g.Clip(x, min=-1.0, max=0.5), axis=1, split=[3, 5], outputs=2)
    check(g.save(tmp_path, g.Sub(left, g.ReduceMean(right, axes=[1]))), device)


def test_a_large_policy_matches_onnx_runtime(device, tmp_path):
    check(perceptron(tmp_path, LARGE), device, worlds=1000)


def test_the_shipped_policy_matches_onnx_runtime(device, repo):
    path = repo / "models/quadruped_walk.onnx"
    check(path, device, worlds=1000, scale=0.3)
    assert json.loads(droves.Policy(path, device=device).metadata["droves"])["steps_per_action"] == 4


@pytest.mark.parametrize("shape", [(10,), (1, 10), (64, 10), ("batch", 2, 5)])
def test_the_batch_in_the_file_does_not_matter(shape, tmp_path):
    g = Graph(shape)
    policy = droves.Policy(g.save(tmp_path, g.Mul("obs", 2.0)), device="cpu")
    assert_array_equal(policy(observations(100, 10)), 2 * observations(100, 10))
    assert policy(np.zeros((0, 10))).shape == (0, 10)


def test_inputs_are_side_by_side_and_only_the_actions_are_worked_out(tmp_path):
    g = Graph()
    g.inputs["command"] = ("batch", 3)
    value = g.Softmax("obs")
    g.layer(g.Concat("command", "obs", axis=1), 13, 4)
    g.nodes[-1].output[0] = "actions"
    check(g.save(tmp_path, value, "actions"), "cpu", output=1)


def test_f64(device, tmp_path):
    g = Graph(dtype=np.float64)
    path = g.save(tmp_path, g.layer(g.Tanh(g.layer("obs", 10, 300)), 300, 4))
    batch = observations(50, 10).astype(np.float64)
    expected = reference(path, batch)
    assert_allclose(np.asarray(droves.Policy(path, device=device, precision="f64")(batch)), expected, 0, 1e-13)
    assert_allclose(np.asarray(droves.Policy(path, device=device)(batch)), expected, 0, 1e-5)


@pytest.mark.parametrize("raw", [True, False])
@pytest.mark.parametrize("kind", ["FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16", "INT8", "INT32", "INT64"])
def test_weights_of_every_type(kind, raw, tmp_path):
    values = [-3, 0, 96] if "INT" in kind else [-1.5, 2**-20, 57344]
    array = np.array(values).astype(onnx.helper.tensor_dtype_to_np_dtype(getattr(TensorProto, kind)))
    g = Graph((1, 3))
    listed = onnx.helper.make_tensor("w", getattr(TensorProto, kind), [3], array)
    g.constants.append(numpy_helper.from_array(array, "w") if raw else listed)
    path = g.save(tmp_path, g.Mul("obs", g.Cast("w", to=TensorProto.FLOAT)))
    assert_array_equal(droves.Policy(path, device="cpu")(np.ones((1, 3))), [values])


@pytest.mark.parametrize("dynamo", [False, True])
def test_what_pytorch_exports(dynamo, tmp_path):
    import torch
    from torch import nn

    if dynamo:
        pytest.importorskip("onnxscript")

    class Actor(nn.Module):
        """With a history, a normaliser and a distribution, as stable-baselines3 has them."""

        def __init__(self):
            super().__init__()
            activations = [nn.ELU(), nn.SiLU(), nn.GELU(), nn.GELU("tanh"), nn.Mish(), nn.Softsign(), nn.Softplus()]
            activations += [nn.LayerNorm(32), nn.BatchNorm1d(32), nn.PReLU(), nn.Dropout(), nn.Hardtanh(), nn.SELU()]
            self.layers = nn.ModuleList(nn.Sequential(nn.Linear(32, 32), activation) for activation in activations)
            self.log_std = nn.Parameter(torch.zeros(16))

        def forward(self, obs):
            x = torch.clamp((obs.float().view(obs.size(0), -1) - 0.1) / 1.3, -2, 2)
            for layer in self.layers:
                x = 0.7 * x + layer(x)
            mean, value = x.chunk(2, dim=-1)
            normal = torch.distributions.Normal(mean, torch.ones_like(mean) * self.log_std.exp(), validate_args=False)
            return normal.mean, value.sum(1), normal.log_prob(mean)

    torch.manual_seed(0)
    axes = {"dynamic_shapes": [{0: "batch"}]} if dynamo else {"dynamic_axes": {"obs": [0]}, "opset_version": 11}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        example = (torch.zeros(2, 4, 8),)
        torch.onnx.export(Actor().eval(), example, tmp_path / "a.onnx", input_names=["obs"], dynamo=dynamo, **axes)
    check(tmp_path / "a.onnx", "cpu")


# Repeatability


@pytest.mark.parametrize(("precision", "mixed"), [("f32", False), ("f32", True), ("f64", False)])
def test_a_world_has_the_same_bits_in_any_batch(precision, mixed, device, tmp_path):
    path = perceptron(tmp_path, (47, *LARGE[1:]))
    worlds = 40000 if device == "cuda" else 400
    batch = observations(worlds, 47)
    options = {"device": device, "precision": precision, "mixed_precision": mixed}
    whole = np.asarray(droves.Policy(path, threads=1, **options)(batch))
    policy = droves.Policy(path, threads=3, **options)
    for first, last in [(0, 1), (7, 8), (3, worlds), (worlds // 3, worlds - 5), (worlds - 1, worlds)]:
        assert_array_equal(np.asarray(policy(batch[first:last], first_world=first)), whole[first:last])

    batch[1::2, 5] = np.nan
    batch[1::4, 5] = np.inf
    spoilt = np.asarray(policy(batch))
    assert_array_equal(spoilt[::2], whole[::2])
    assert not np.isfinite(spoilt[1::2]).any()


def test_limits_pass_a_nan_on(device, tmp_path):
    g = Graph((1, 2))
    policy = droves.Policy(g.save(tmp_path, g.Clip(g.Relu("obs"), -1.0, 1.0)), device=device)
    assert_array_equal(np.asarray(policy([[np.nan, np.inf]])), [[np.nan, 1]])


def test_mixed_precision_is_close(device, tmp_path):
    path, batch = perceptron(tmp_path, LARGE), observations(1000, 48)
    exact = np.asarray(droves.Policy(path, device=device)(batch))
    mixed = np.asarray(droves.Policy(path, device=device, mixed_precision=True)(batch))
    assert exact.std() > 0.5
    assert_allclose(mixed, exact, rtol=0, atol=0.01 if device == "cuda" else 0)


def test_a_policy_takes_the_arrays_of_a_simulator(device, quadruped, tmp_path):
    sim = droves.Simulator(quadruped, worlds=5, device=device)
    sim.step(10)
    path = perceptron(tmp_path, (19, 16, 12))
    sim.target[...] = droves.Policy(path, device=device)(sim.q)
    assert_allclose(np.asarray(sim.target), reference(path, np.asarray(sim.q)), rtol=0, atol=1e-5)


# Bad input


def lstm(g):
    return g.LSTM(g.Unsqueeze("obs", [0]), g.random(1, 8, 10), g.random(1, 8, 2), hidden_size=2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda g: g.Softmax("obs"), r'the operator "Softmax" \(node "Softmax_0"\) is not supported'),
        (lambda g: g.Sin(g.Cos("obs")), r'operators "Cos" \(node "Cos_0"\) and "Sin" \(node "Sin_1"\) are not'),
        (lambda g: g.Relu("obs", domain="com.example"), '"com.example.Relu"'),
        (lambda g: g.RandomNormalLike("obs"), "export the deterministic policy"),
        (lstm, r'node "LSTM_1" \(LSTM\): it would forget everything after each action'),
        (lambda g: g.layer("obs", 9, 3), r'node "Gemm_0" \(Gemm\): the shapes \[1, 10\] and \[9, 3\] cannot be mul'),
        (lambda g: g.Add("obs", g.random(3)), "do not fit together"),
        (lambda g: g.MatMul("obs", g.Transpose("obs")), "both factors depend on the observations"),
        (lambda g: g.Add("obs", "nothing"), 'no node before it gives its input "nothing"'),
        (lambda g: g.Add("obs"), "its input number 2 is missing"),
        (lambda g: g.Gather("obs", [10], axis=1), r"the index \[0, 10\] is outside"),
        (lambda g: g.Concat("obs", "obs", axis=2), "there is no axis 2"),
        (lambda g: g.Reshape("obs", [64, 10]), "export with a batch of 1"),
        (lambda g: g.Cast("obs", to=TensorProto.INT64), "to integers"),
        (lambda g: g.Expand("obs", [2**40, 2**40, 1]), "too large"),
        (lambda g: g.Mul("obs", np.nan), "weights are NaN"),
        (lambda g: "nothing", 'no node gives its output "nothing"'),
    ],
)
def test_a_graph_that_cannot_be_run_is_refused(make, message, tmp_path):
    graph = Graph()
    with pytest.raises(droves.InputError, match=f"policy.onnx: .*{message}"):
        droves.Policy(graph.save(tmp_path, make(graph)), device="cpu")


def test_weights_in_a_file_of_their_own(tmp_path):
    path = perceptron(tmp_path, (10, 64, 3), save_as_external_data=True, location="weights.data", size_threshold=100)
    check(path, "cpu")
    data = tmp_path / "weights.data"
    data.write_bytes(data.read_bytes()[:-1])
    with pytest.raises(droves.InputError, match=r"past the end of .*weights\.data"):
        droves.Policy(path, device="cpu")
    data.unlink()
    with pytest.raises(droves.InputError, match=r"policy\.onnx: .*weights\.data"):
        droves.Policy(path, device="cpu")
    path.write_bytes(path.read_bytes().replace(b"weights.data", b"../ghts.data"))
    with pytest.raises(droves.InputError, match="expected a file in the policy's folder"):
        droves.Policy(path, device="cpu")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an ONNX model"),
        (b"version: 1\nworlds: 4\n", "not an ONNX model"),
        (b"PK\3\4...", "PyTorch checkpoint"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_another_kind_of_file_is_refused(content, message, tmp_path):
    (tmp_path / "policy.onnx").write_bytes(content)
    with pytest.raises(droves.InputError, match=message):
        droves.Policy(tmp_path / "policy.onnx", device="cpu")


def test_a_damaged_file_is_refused_or_runs(tmp_path):
    graph = Graph((1, 10))
    path = graph.save(tmp_path, gated(graph, view_by_shape(graph, shifted_against_itself(graph, "obs"))))
    content = path.read_bytes()
    for length in range(0, len(content) - 10, 7):
        path.write_bytes(content[:length])
        with pytest.raises(droves.InputError):
            droves.Policy(path, device="cpu")
    random = np.random.default_rng(0)
    for _ in range(1000):
        damaged = bytearray(content)
        damaged[random.integers(len(content))] = random.choice([0, 1, 2, 3, 127, 255])
        path.write_bytes(damaged)
        with contextlib.suppress(droves.InputError):
            policy = droves.Policy(path, device="cpu")
            assert policy(np.ones((2, policy.observation_size))).shape == (2, policy.action_size)


def test_bad_arguments_are_refused(tmp_path):
    path = perceptron(tmp_path, (10, 3))
    with pytest.raises(droves.InputError, match=r"shape \(10,\), expected \(worlds, 10\)"):
        droves.Policy(path, device="cpu")(np.zeros(10))
    with pytest.raises(droves.InputError, match="first_world"):
        droves.Policy(path, device="cpu")(np.zeros((1, 10)), first_world=-1)
    with pytest.raises(droves.InputError, match="precision"):
        droves.Policy(path, precision="f16")
    with pytest.raises(droves.InputError, match=r"absent\.onnx"):
        droves.Policy(tmp_path / "absent.onnx")


@pytest.mark.parametrize(
    ("shape", "kernel", "attributes"),
    [
        ((2, 9, 11), (3, 2), {"strides": [2, 1], "pads": [1, 0, 2, 1]}),
        ((1, 8, 12), (4, 4), {"strides": [4, 4]}),
        ((3, 7, 7), (2, 3), {"dilations": [3, 2], "auto_pad": "VALID"}),
        ((4, 15), (5,), {"strides": [3], "pads": [2, 2]}),
    ],
)
def test_convolutions(shape, kernel, attributes, device, tmp_path):
    g = Graph(("batch", int(np.prod(shape))))
    x = g.Conv(g.Reshape("obs", [-1, *shape]), g.random(5, shape[0], *kernel, scale=0.2), g.random(5), **attributes)
    x = g.Conv(g.Tanh(x), g.random(8, 5, *[3] * len(kernel), scale=0.2), pads=[1] * 2 * len(kernel))
    check(g.save(tmp_path, g.Flatten(x)), device)
