"""A policy that Unitree trained in another simulator walks here, in the scene that its README gives."""

import numpy as np
import onnxruntime
import pytest
from graphs import Graph
from numpy.testing import assert_allclose
from reference import rotation

import droves

START_HEIGHT = 0.793  # m
COMMAND = np.array([0.5, 0, 0])
SECONDS, PERIOD, CLOCK = 20, 0.02, 0.8  # s
LEG = {
    "*_hip_pitch_joint": (100, 2, -0.1),
    "*_hip_roll_joint": (100, 2, 0),
    "*_hip_yaw_joint": (100, 2, 0),
    "*_knee_joint": (150, 4, 0.3),
    "*_ankle_pitch_joint": (40, 2, -0.2),
    "*_ankle_roll_joint": (40, 2, 0),
}
TASK = {
    "every": 4,
    "episode": 2 * SECONDS,
    "clock": CLOCK,
    "actions": {"position": {"scale": 0.25}},
    "commands": {"velocity": {"x": [0.5, 0.5], "y": [0, 0], "yaw": [0, 0], "standing": 0}},
    "observations": {
        "policy": {
            "terms": {
                "angular_velocity": {"scale": 0.25},
                "gravity": None,
                "command": {"scale": [2, 2, 0.25]},
                "joint_position": None,
                "joint_velocity": {"scale": 0.05},
                "action": None,
                "clock": None,
            }
        }
    },
    "rewards": {"alive": 1},
}

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")


class Network:
    """An LSTM cell and two dense layers."""

    def __init__(self, path):
        self.weights = dict(np.load(path))
        self.hidden = self.cell = np.zeros(64)

    def __call__(self, observation):
        w = self.weights
        gates = w["lstm_weight_ih"] @ observation + w["lstm_weight_hh"] @ self.hidden
        gates = (gates + w["lstm_bias_ih"] + w["lstm_bias_hh"]).reshape(4, -1)
        admit, keep, _, emit = 0.5 + 0.5 * np.tanh(gates / 2)
        self.cell = keep * self.cell + admit * np.tanh(gates[2])
        self.hidden = emit * np.tanh(self.cell)
        x = w["hidden_weight"] @ self.hidden + w["hidden_bias"]
        return w["output_weight"] @ np.where(x > 0, x, np.expm1(x)) + w["output_bias"]


@pytest.fixture
def network(shared):
    return Network(shared / "policies/g1_walk/weights.npz")


@pytest.fixture
def scene(shared):
    robot = {
        "urdf": shared / "policies/g1_walk/g1_12dof.urdf",
        "base": "floating",
        "position": [0, 0, START_HEIGHT],
        "meshes": "skip",
        "joints": {name: {"kp": kp, "kd": kd, "position": q, "armature": 0.01} for name, (kp, kd, q) in LEG.items()},
    }
    return {"timestep": 0.005, "ground": {"friction": 1}, "robots": [robot]}


def check_walk(sim, act):
    """`act(time)` makes one action."""
    forward, heights = [], []
    for step in range(round(SECONDS / PERIOD)):
        act(step * PERIOD)
        q, v = np.array(sim.q)[0], np.array(sim.v)[0]
        forward.append(v[:3] @ rotation(q[3:7])[:, 0])
        heights.append(q[2])
    speeds = {"forward": np.mean(forward), "along x": q[0] / SECONDS, "from the start": np.hypot(*q[:2]) / SECONDS}
    print(*(f"{name}: {speed:.3f} m/s" for name, speed in speeds.items()), f"lowest: {min(heights):.3f} m", sep=", ")
    assert not np.array(sim.status).any()
    assert all(0.38 < speed < 0.6 for speed in speeds.values()), speeds
    assert min(heights) > 0.8 * START_HEIGHT


def test_it_walks_in_a_simulator(scene, network, device):
    sim = droves.Simulator(scene, device=device)
    rest, action = np.array(sim.target)[0], np.zeros(12)

    def act(time):
        q, v = np.array(sim.q)[0], np.array(sim.v)[0]
        R_BW, phase = rotation(q[3:7]).T, 2 * np.pi * time / CLOCK
        base = [0.25 * R_BW @ v[3:6], -R_BW[:, 2], COMMAND * [2, 2, 0.25]]
        action[:] = network(np.hstack([*base, q[7:] - rest, 0.05 * v[6:], action, np.sin(phase), np.cos(phase)]))
        sim.target = rest + 0.25 * action
        sim.step(4)

    check_walk(sim, act)


def test_it_walks_in_a_task(scene, network, device):
    env = droves.Env({**scene, "task": TASK}, device=device)
    observations = env.reset()["policy"]
    check_walk(env.sim, lambda time: env.step(network(np.array(observations)[0])[None]))


@pytest.fixture
def exported(network, tmp_path):
    """As ONNX has it, with the gates in the order input, output, forget and cell."""
    w = network.weights

    def gates(name):
        return np.concatenate([np.split(w[f"lstm_{name}"], 4)[index] for index in (0, 3, 1, 2)])[None]

    g = Graph(("batch", 47))
    g.inputs |= {"h_in": (1, "batch", 64), "c_in": (1, "batch", 64)}
    weights = gates("weight_ih"), gates("weight_hh"), np.hstack([gates("bias_ih"), gates("bias_hh")])
    _, h, c = g.LSTM(g.Unsqueeze("obs", [0]), *weights, "", "h_in", "c_in", hidden_size=64, outputs=3)
    hidden = g.Elu(g.Gemm(g.Squeeze(h, [0]), w["hidden_weight"], w["hidden_bias"], transB=1))
    return g.save(tmp_path, g.Gemm(hidden, w["output_weight"], w["output_bias"], transB=1), h, c)


def test_as_onnx_it_matches_onnx_runtime_while_it_walks(scene, exported, device):
    env = droves.Env({**scene, "task": TASK}, device=device)
    policy = droves.Policy(exported, device=device)
    session = onnxruntime.InferenceSession(exported, providers=["CPUExecutionProvider"])
    h = c = np.zeros((1, 1, 64), np.float32)
    for _ in range(100):
        observations = np.array(env.observations["policy"])
        expected, h, c = session.run(None, {"obs": observations, "h_in": h, "c_in": c})
        actions = np.array(policy(observations))
        assert_allclose(actions, expected, rtol=0, atol=1e-5)
        env.step(actions)


def test_as_onnx_it_walks_in_a_study(scene, exported, device, tmp_path):
    config = {**scene, "task": TASK, "duration": SECONDS, "control": {"type": "policy", "file": exported}}
    config |= {
        "failure": {"height": {"below": 0.8 * START_HEIGHT}},
        "metrics": {"way": {"final": "position", "parts": "x"}},
    }
    config |= {"randomize": {"ground.friction": {"uniform": [0.8, 1.2]}}}
    summary = droves.run(config, tmp_path / "study", worlds=6, chunk=4, device=device)
    assert summary["failure"]["count"] == 0
    assert 0.38 * SECONDS < summary["columns"]["way"]["min"] <= summary["columns"]["way"]["max"] < 0.6 * SECONDS
    assert droves.replay(tmp_path / "study", 5, tmp_path / "replay")["replay"]["matches"]


@pytest.mark.parametrize("as_control", [True, False])
def test_as_onnx_it_walks_in_the_viewer(scene, exported, as_control):
    pytest.importorskip("viser")
    from droves.view._live import Live
    from droves.view._policy_run import PolicyRun
    from droves.view._source import Settings

    settings = Settings({**scene, "task": TASK, "control": {"type": "policy", "file": exported}}, device="cpu")
    source = Live(settings, None) if as_control else PolicyRun(settings, exported, None)
    ends = []
    for _ in range(2):
        source.reset()
        while source.frame().time < 4:
            source.step()
        ends.append(source.frame().poses[0])
    assert ends[0][0] > 0.38 * 4
    assert ends[0][2] > 0.8 * START_HEIGHT
    assert_allclose(*ends, rtol=0, atol=0)
