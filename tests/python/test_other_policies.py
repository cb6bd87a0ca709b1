"""Policies from other trainers: recurrent ones, spare inputs, history by term, and mjlab's metadata."""

import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
from graphs import Graph, perceptron
from numpy.testing import assert_allclose, assert_array_equal

import droves

RANDOM = np.random.default_rng(0)


def check_against_runtime(path, device, memories, steps=30):
    """`memories` has the name, the shape and the output's place of each. World 1 is reset halfway."""
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    policy = droves.Policy(path, device=device)
    assert (policy.observation_size, policy.memory_size) == (10, sum(np.prod(shape) for _, shape, _ in memories))
    zeros = {name: np.zeros(shape, np.float32) for name, shape, _ in memories}
    states = [zeros] * 3
    for step, batch in enumerate(RANDOM.normal(size=(steps, 3, 10)).astype(np.float32)):
        if step == steps // 2:
            policy.reset(np.array([False, True, False]))
            states[1] = zeros
        for world, actions in enumerate(np.asarray(policy(batch))):
            outputs = session.run(None, {"obs": batch[world, None], **states[world]})
            states[world] = {name: outputs[place] for name, _, place in memories}
            assert_allclose(actions, outputs[0].ravel(), rtol=0, atol=1e-5)


@pytest.mark.parametrize("kind", ["LSTM", "GRU", "LSTMCell", "GRUCell"])
@pytest.mark.parametrize("layers", [1, 2])
def test_a_recurrent_policy_from_pytorch(tmp_path, device, kind, layers):
    torch = pytest.importorskip("torch")
    is_cell, names = kind.endswith("Cell"), "hc" if "LSTM" in kind else "h"

    class Actor(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.memory = getattr(torch.nn, kind)(10, 8, *([] if is_cell else [layers]))
            self.head = torch.nn.Linear(8, 4)

        def forward(self, obs, *state):
            result = self.memory(obs if is_cell else obs[None], state if len(state) > 1 else state[0])
            state = result if is_cell else result[1]
            state = state if isinstance(state, tuple) else (state,)
            return self.head(state[0] if is_cell else result[0][0]), *state

    shape = (1, 8) if is_cell else (layers, 1, 8)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Actor().eval(),
            (torch.zeros(1, 10), *(torch.zeros(shape) for _ in names)),
            tmp_path / "policy.onnx",
            input_names=["obs", *(f"{name}_in" for name in names)],
            output_names=["actions", *(f"{name}_out" for name in names)],
            dynamo=layers == 2 and is_cell,
        )
    check_against_runtime(
        tmp_path / "policy.onnx", device, [(f"{name}_in", shape, 1 + i) for i, name in enumerate(names)]
    )


def test_the_graph_pairs_states_whose_names_tell_nothing(tmp_path, device):
    g = Graph()
    g.inputs = {"p": (1, "n", 8), "obs": ("n", 10), "q": (1, "n", 8)}
    weights = g.random(1, 32, 10, scale=0.3), g.random(1, 32, 8, scale=0.3), g.random(1, 64, scale=0.3)
    _, h, c = g.LSTM(g.Unsqueeze("obs", [0]), *weights, "", "q", "p", hidden_size=8, outputs=3)
    path = g.save(tmp_path, g.layer(g.Squeeze(h, [0]), 8, 4), h, c)
    check_against_runtime(path, device, [("q", (1, 1, 8), 1), ("p", (1, 1, 8), 2)])


def test_a_gru_that_resets_before_its_layer(tmp_path, device):
    g = Graph()
    g.inputs["state"] = (1, 1, 8)
    weights = g.random(1, 24, 10, scale=0.3), g.random(1, 24, 8, scale=0.3), g.random(1, 48, scale=0.3)
    _, h = g.GRU(g.Unsqueeze("obs", [0]), *weights, "", "state", hidden_size=8, outputs=2)
    path = g.save(tmp_path, g.layer(g.Squeeze(h, [0]), 8, 4), h)
    check_against_runtime(path, device, [("state", (1, 1, 8), 1)])
    policy = droves.Policy(path, device=device)
    policy(np.zeros((2, 10), np.float32))
    with pytest.raises(droves.InputError, match="it remembers 2 worlds"):
        policy(np.zeros((3, 10), np.float32))


def test_an_input_that_the_actions_do_not_need_is_no_observation(tmp_path):
    g = Graph()
    g.inputs["time_step"] = (1, 1)
    policy = droves.Policy(g.save(tmp_path, g.layer("obs", 10, 4), g.Sin("time_step")))
    assert (policy.observation_size, policy.memory_size) == (10, 0)


TERMS = {"angular_velocity": {"scale": 0.25}, "gravity": None, "joint_position": None, "action": None}


def task(terms=TERMS, **group):
    return {
        "actions": {"position": {"scale": 0.25}},
        "observations": {"policy": {"terms": terms, **group}},
        "rewards": {"alive": 1},
    }


def test_history_by_term_has_the_same_numbers_in_another_order(quadruped, device):
    groups = [
        task(history=3),
        task(history=3, history_order="term"),
        task(TERMS | {"gravity": {"history": 1}}, history=3),
    ]
    envs = [droves.Env(quadruped, 2, overrides={"task": each}, device=device) for each in groups]
    for actions in RANDOM.normal(size=(5, 2, 12)).astype(np.float32):
        by_time, by_term, mixed = (np.array(env.step(actions)[0]["policy"]) for env in envs)
        terms = np.split(by_time.reshape(2, 3, 30), [3, 6, 18], axis=2)
        assert_array_equal(by_term, np.hstack([term.reshape(2, -1) for term in terms]))
        assert_array_equal(mixed, np.delete(by_term, range(9, 15), axis=1))


@pytest.fixture
def from_mjlab(quadruped, tmp_path):
    """Runs a policy whose metadata fits the config, but for the changes."""
    joints = droves.Env(quadruped, 1, overrides={"task": task()}).describe()["joints"]
    metadata = {
        "joint_names": [joint["name"] for joint in joints],
        "joint_stiffness": [joint["kp"] for joint in joints],
        "joint_damping": [joint["kd"] for joint in joints],
        "default_joint_pos": [f"{joint['rest']:.3f}" for joint in joints],
        "observation_names": ["base_ang_vel", "projected_gravity", "joint_pos", "actions"],
        "observation_terms_scale": ["0.250;0.250;0.250", 1, 1, 1],
        "observation_terms_history_length": ["2.000"] * 4,
        "action_scale": [0.25],
    }

    def run(changes, order="term", **control):
        model = onnx.load(perceptron(tmp_path, (60, 12)))
        lists = (
            metadata | {key: change(metadata[key]) for key, change in changes.items()} if changes is not None else {}
        )
        onnx.helper.set_model_props(model, {key: ",".join(map(str, entries)) for key, entries in lists.items()})
        onnx.save(model, tmp_path / "policy.onnx")
        control |= {"type": "policy", "file": str(tmp_path / "policy.onnx")}
        group = {"history": 2} | ({"history_order": order} if order else {})
        overrides = {"task": task(**group), "control": control, "duration": 0.1, "randomize": {}}
        return droves.run(quadruped, tmp_path / "study", worlds=1, overrides=overrides, overwrite=True)["warnings"]

    return run


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"joint_names": lambda names: names[3:6] + names[:3] + names[6:]}, "in another place in its actions"),
        ({"joint_stiffness": lambda gains: [*gains[:-1], 77]}, '77 as the kp of "rear_right_calf_joint"'),
        ({"joint_damping": lambda gains: [7] * 12}, "7 as the kd"),
        ({"default_joint_pos": lambda angles: [0.3] * 12}, "0.3 as the rest position"),
        ({"action_scale": lambda scale: [0.5] * 12}, "0.5 as the action's scale"),
        ({"observation_names": lambda names: [names[1], names[0], *names[2:]]}, "the observations|the scale"),
        ({"observation_names": lambda names: ["base_lin_vel", *names[1:]]}, "no linear_velocity in that place"),
        (
            {"observation_terms_scale": lambda scales: [*scales[:2], 2, 1]},
            '2 as the scale of the observation "joint_position"',
        ),
        ({"observation_terms_history_length": lambda lengths: [0, 3, 2, 2]}, "1 as the history of"),
    ],
)
def test_a_mismatch_with_mjlab_is_refused(from_mjlab, changes, message):
    with pytest.raises(droves.InputError, match=f"policy.onnx: mjlab trained it with .*({message})"):
        from_mjlab(changes)
    assert from_mjlab(changes, check_metadata=False) == []


def test_the_order_of_the_history_is_never_guessed_in_silence(from_mjlab):
    assert from_mjlab({}) == from_mjlab(None, order="time") == []
    with pytest.raises(droves.InputError, match="no `history_order: term`"):
        from_mjlab({}, order=None)
    with pytest.warns(droves.ConfigWarning, match="nothing says how it takes its history"):
        from_mjlab(None, order=None)
