"""The parts of the learner against references: returns, optimisers, mirrors, and the exported networks."""

from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
import torch
from numpy.testing import assert_allclose
from robots import urdf_of

import droves
import play_mujoco
from droves._config import load_config
from droves._keys import keys_of
from droves.training import legged_config
from droves.training.export import policy_bytes
from droves.training.mirror import find_mirrors
from droves.training.models import make_models
from droves.training.networks import Normalizer
from droves.training.optimizer import Optimizer
from droves.training.ppo import PPO
from droves.training.ranks import Ranks
from droves.training.settings import read_settings
from droves.training.source import Task

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")

ALONE = Ranks("cpu")


def task_of(file, overrides):
    config = load_config(file, overrides)
    return Task(config, keys_of(config), str(file))


def learner(file, worlds=8, **overrides):
    task = task_of(file, overrides)
    env, settings = droves.Env(task.config, worlds, device="cpu"), read_settings(task.keys.get("train"))
    torch.manual_seed(0)
    return PPO(env, *make_models(SimpleNamespace(actor=None, critic=None), task, settings, env), settings, ALONE)


def test_returns_bootstrap_at_a_time_out_and_not_at_a_fall(repo):
    """A second Env is given the same actions. With lambda = 1 a return is the plain discounted sum."""
    train = {"lambda": 1, "gamma": 0.9, "std": 3, "normalize": False, "minibatches": 1}
    ppo = learner(repo / "configs/balance.yaml", 16, **{"task.episode": 0.4, "train": train})
    twin = droves.Env(repo / "configs/balance.yaml", 16, device="cpu", overrides={"task.episode": 0.4})
    ppo.collect()

    def value(observations):
        return ppo.critic(torch.tensor(observations["policy"])).detach().numpy()

    steps, ends = [], np.zeros(2)
    for actions in ppo.rollout.means + ppo.rollout.noise * ppo.actor.log_std.detach().exp():
        _, reward, terminated, truncated = twin.step(actions)
        steps.append((reward + 0.9 * truncated * value(twin.final_observations), twin.done.copy()))
        ends += terminated.sum(), truncated.sum()
    assert ends.all()
    ahead, expected = value(twin.observations), []
    for reward, done in reversed(steps):
        expected.append(ahead := reward + 0.9 * ~done * ahead)
    assert_allclose(np.sort(ppo.minibatches()[0][-1], axis=None), np.sort(expected, axis=None), atol=1e-5)


@pytest.mark.parametrize("memory", ["none", "gru", "lstm"])
def test_the_first_pass_gives_the_means_that_acted(repo, memory):
    ppo = learner(repo / "configs/walk.yaml", **{"task.episode": 0.2, "train.actor.memory": memory})
    for _ in range(2):
        ppo.collect()
    assert ppo.rollout.done.any()
    for first, seen, done, _, means, *_ in ppo.minibatches():
        torch.testing.assert_close(ppo.actor.unroll(seen, first, done), means, atol=1e-6, rtol=0)


@pytest.mark.parametrize("memory", ["none", "gru"])
def test_only_a_recurrent_policy_learns_what_it_must_remember(repo, memory, tmp_path):
    """The pole's speed is hidden."""
    overrides = {"task.observations": {"policy": {"terms": {"joint_position": None}}}, "train.actor.memory": memory}
    overrides["task.observations.critic"] = {"terms": {"joint_position": None, "joint_velocity": None}}
    overrides |= {"train.evaluate": 4, "train.minibatches": 2, "train.mixed_precision": False}
    summary = droves.train(repo / "configs/balance.yaml", tmp_path, iterations=80, device="cpu", overrides=overrides)
    share = summary["evaluation"]["falls"] / summary["worlds"]
    assert share < 0.1 if memory == "gru" else share > 0.3


def test_the_normaliser_has_the_moments_of_all_batches():
    batches = torch.randn(5, 200, 3) * torch.tensor([0.1, 1, 5]) + torch.tensor([100.0, 0, -3]) + torch.rand(5, 1, 1)
    normalizer = Normalizer(3)
    for batch in batches:
        normalizer.update(batch, ALONE)
    assert_allclose(normalizer.mean, batches.mean((0, 1)), atol=1e-4)
    assert_allclose(normalizer.spread, batches.std((0, 1), correction=0) + 0.01, rtol=1e-3)


@pytest.mark.parametrize("muon", [False, True])
def test_the_optimisers_are_pytorchs(muon):
    def network():
        torch.manual_seed(0)
        layers = torch.nn.Linear(40, 64), torch.nn.Tanh(), torch.nn.Linear(64, 48), torch.nn.Linear(48, 3)
        return torch.nn.Sequential(*layers)

    ours, theirs, start = network(), network(), network()
    optimizer = Optimizer(ours.parameters(), 1e-3, muon, torch.float32, ALONE)
    matrices = [theirs[0].weight, theirs[2].weight] if muon else []
    references = [torch.optim.Adam([p for p in theirs.parameters() if all(p is not each for each in matrices)], 1e-3)]
    if muon:
        references.append(torch.optim.Muon(matrices, 1e-3, 0, momentum=0.9, adjust_lr_fn="match_rms_adamw"))
    for inputs in torch.randn(5, 256, 40):
        optimizer.step(10 * (ours(inputs) - inputs[:, :3]).square().mean())
        theirs.zero_grad()
        (10 * (theirs(inputs) - inputs[:, :3]).square().mean()).backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1)
        for reference in references:
            reference.step()
    for own, other, first in zip(ours.parameters(), theirs.parameters(), start.parameters(), strict=True):
        if muon and own.dim() == 2:  # PyTorch's iteration is in bf16, whose noise it magnifies along unused directions
            assert torch.cosine_similarity((own - first).flatten(), (other - first).flatten(), 0) > 0.9
            assert (own - first).norm().item() == pytest.approx((other - first).norm().item(), rel=0.15)
        else:
            assert (own - other).norm() < (0.05 if muon else 1e-3) * (other - first).norm()


EVERYTHING = {
    **dict.fromkeys(["joint_position", "joint_velocity", "joint_torque", "joint_power", "joint_target", "action"]),
    **dict.fromkeys(["linear_velocity", "angular_velocity", "gravity", "height", "orientation", "command", "time"]),
    "feet": {"type": "position", "links": "*_foot", "frame": "pelvis", "offset": 0.1, "scale": 2},
    "sway": {"type": "linear_velocity", "parts": ["level_length", "y"]},
    "scan": {"type": "sensor", "sensor": "height_scan"},
    "imu": {"type": "sensor", "sensor": "imu"},
}


@pytest.mark.parametrize("order", ["time", "term"])
def test_mirrored_actions_in_a_mirrored_world_give_mirrored_observations(repo, order):
    """Two worlds fall through the air, over a slope along x."""
    overrides = {
        "randomize": {},
        "robots.humanoid.position": [0, 0, 2],
        "terrain": {"heights": [[0, 0.2, 0.9]] * 3, "cell": 2},
        "sensors": [{"type": "height_scan", "link": "pelvis", "size": [0.4, 0.6]}, {"type": "imu", "link": "pelvis"}],
        "task.observations": {"policy": {"history": 2, "history_order": order, "exact": True, "terms": EVERYTHING}},
        "task.encoder_bias": 0,
        "task.commands.velocity": {"x": 0.3, "every": 100},
    }
    task = task_of(repo / "configs/walk_biped.yaml", overrides)
    env = droves.Env(task.config, 2, device="cpu")
    of_observations, of_actions = find_mirrors(env, task, "policy")
    env.commands = [[0.3, 0.2, 0.1], [0.3, -0.2, -0.1]]
    env.sim.v[:, :6] = [[0.1, 0.2, 0.3, 1, 2, 3], [0.1, -0.2, 0.3, -1, 2, -3]]
    for actions in 0.5 * torch.randn(6, 1, env.action_size, generator=torch.Generator().manual_seed(0)):
        seen = torch.tensor(env.step(torch.cat([actions, of_actions(actions)]))[0]["policy"])
    assert (seen[0] - seen[1]).abs().median() > 0.01
    assert_allclose(of_observations(seen[:1]), seen[1:], atol=2e-3, rtol=2e-3)


@pytest.mark.parametrize(("phases", "sign"), [([0, 0.5, 0.5, 0], -1), ([0, 0, 0.5, 0.5], 1)])
def test_the_clock_is_mirrored_as_the_gait_needs(repo, phases, sign):
    task = task_of(repo / "configs/walk.yaml", {"task.rewards.gait.phases": phases})
    mirror, _ = find_mirrors(droves.Env(task.config, 1, device="cpu"), task, "policy")
    assert mirror.gains[-2:].tolist() == [sign, sign]


@pytest.mark.parametrize("name", ["go2", "anymal_c", "solo12", "g1", "h1"])
def test_the_joints_of_real_robots_find_their_twins(shared, name, tmp_path):
    (tmp_path / "config.yaml").write_text(legged_config.derive(urdf_of(shared, name), tmp_path, rough=False))
    task = task_of(tmp_path / "config.yaml", {"randomize": {}})
    env = droves.Env(task.config, 2, device="cpu")
    actions = torch.randn(1, env.action_size, generator=torch.Generator().manual_seed(0))
    both = torch.cat([actions, find_mirrors(env, task, "policy")[1](actions)])
    env.sim.q[:, 7:] += 0.3 * both.numpy()
    feet = env.sim.link_poses()[:, [env.sim.link_index(foot) for foot in env.describe()["feet"]], :3]
    distances = np.linalg.norm(feet[0][:, None] * [1, -1, 1] - feet[1], axis=2)
    assert distances.min(axis=1).max() < 0.002 < distances.diagonal().min()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"robots.dog.joints.front_left_thigh_joint.position": 0.3}, "no joint is the mirror image of"),
        ({"task.actions.position.joints": "*left*"}, "but not its mirror image"),
        ({"task.observations.policy.terms.samples": {"paths": "ground.*"}}, "in the observation samples"),
        ({"task.rewards.gait.phases": [0, 0.25, 0.5, 0.75]}, "neither in phase nor half a period apart"),
    ],
)
def test_symmetry_is_refused_where_there_is_none(repo, overrides, message):
    with pytest.raises(droves.InputError, match=rf"walk\.yaml: train\.symmetry .*{message}"):
        learner(repo / "configs/walk.yaml", **overrides)


@pytest.mark.parametrize(
    ("actor", "symmetry"),
    [
        ({}, True),
        ({"layers": []}, False),
        ({"activation": "elu"}, False),
        ({"memory": "gru"}, False),
        ({"memory": "lstm"}, True),
    ],
)
def test_the_exported_policy_acts_as_the_actor(repo, tmp_path, actor, symmetry):
    ppo = learner(repo / "configs/walk.yaml", **{"train.actor": actor, "train.symmetry": symmetry})
    ppo.collect()
    ppo.learn()
    file = tmp_path / "policy.onnx"
    file.write_bytes(policy_bytes(ppo.actor, ppo.env, "a command"))
    ours, session, played = (
        droves.Policy(file, device="cpu"),
        onnxruntime.InferenceSession(file),
        play_mujoco.Policy(file),
    )
    assert session.get_modelmeta().custom_metadata_map["command"] == "a command"
    assert played.description == ppo.env.describe()
    assert str(repo).encode() not in file.read_bytes()
    memory = torch.zeros(8, ppo.actor.memory_size)
    with torch.no_grad():
        for seen in ppo.rollout.seen[:4]:
            expected, memory = ppo.actor(seen, memory)
            assert_allclose(ours(seen.numpy()), expected, atol=1e-5)
            played.act({"policy": seen[:1].numpy()}, *np.zeros((2, 12)))
            assert_allclose(played.action, expected[0], atol=1e-5)
        if symmetry:
            of_observations, of_actions = ppo.actor.mirrors
            mirrored = ppo.actor(of_observations(seen), 0 * memory)[0]
            assert_allclose(mirrored, of_actions(ppo.actor(seen, 0 * memory)[0]), atol=1e-5)


NETWORK = """
import torch
from torch import nn

class Own(nn.Module):
    def __init__(self, inputs, outputs, width):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width), nn.GELU(), nn.Linear(width, outputs))
        self.unused, self.calls = nn.Linear(1, 1), 0

    def forward(self, x):
        self.calls += 1
        return {}
"""


def train_with(body, repo, folder, device="cpu", **actor):
    (folder / "own.py").write_text(NETWORK.format(body))
    overrides = {"train.actor": {"file": folder / "own.py", "arguments": {"width": 32}} | actor}
    return droves.train(repo / "configs/balance.yaml", folder / "out", device=device, overrides=overrides)


def test_a_network_of_ones_own_learns(repo, tmp_path, device):
    assert train_with("self.layers(x)", repo, tmp_path, device)["evaluation"]["falls"] < 0.05 * 128
    assert droves.Policy(tmp_path / "out/policy.onnx", device="cpu")(np.array([[0, 0.1, 0, 0]]))[0, 0] > 0


@pytest.mark.parametrize(
    ("body", "actor", "message"),
    [
        ("self.layers(x) if x.sum() > 0 else -self.layers(x)", {}, "Own cannot be exported to ONNX"),
        ("self.layers(x) * self.calls", {}, "Own acts otherwise once it is exported"),
        ("self.layers(x)[:, 0]", {}, r"returns the shapes \[\(3,\)\] for 3 worlds"),
        ("x", {"class": "Other"}, r"own\.py: train\.actor\.class must name one of Own"),
        ("x", {"arguments": {}}, "width"),
    ],
)
def test_an_unfit_network_is_refused_before_training(repo, tmp_path, body, actor, message):
    with pytest.raises(droves.InputError, match=message):
        train_with(body, repo, tmp_path, **actor)
    assert not (tmp_path / "out").exists()
