"""Terms, commands, actions and reset events that a config names by file and function."""

import json

import numpy as np
import pytest
import yaml
from tasks import CONFIGS, assert_goes_on_after_a_restore, host, random_actions

import droves

torch = pytest.importorskip("torch")

FUNCTIONS = """
from torch import from_dlpack as tensor
from factors import FORCE

def shove(env, actions):
    tensor(env.sim.force)[:, 0] = FORCE * tensor(actions).sum(1)

def place(env):
    return 2 * tensor(env.random)[:, :1] - 1

def lean(env, mask, angle):
    q = tensor(env.sim.q)
    q[:, 1] = (angle * tensor(env.random)[:, 1]).where(tensor(mask), q[:, 1])

def away(env):
    return tensor(env.sim.q)[:, :1] - tensor(env.commands)

def near(env):
    return away(env)[:, 0].abs() + tensor(env.terminated)

def fallen(env):
    return tensor(env.sim.q)[:, 1].abs() > 0.5
"""

CONTROLLER = """
class Controller:
    def act(self, obs, t):
        return obs[:, [0, 1]]
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "mine.py").write_text(FUNCTIONS)
    (tmp_path / "factors.py").write_text("FORCE = 3")
    (tmp_path / "controller.py").write_text(CONTROLLER)
    own = {"file": "mine.py"}
    task = {
        "random": 2,
        "actions": {"shove": own | {"size": 2, "clip": 1}},
        "commands": {"wish": own | {"function": "place", "every": 0.1}},
        "events": {"lean": own | {"arguments": {"angle": 0.3}}},
        "observations": {"policy": {"terms": {"away": own, "sensor": {"sensor": "joint_position"}}}},
        "rewards": {"near": own | {"weight": -2}},
        "terminations": {"fallen": own},
    }
    keys = {
        "robots": [{"urdf": str(CONFIGS.parent / "models/cart_pole.urdf")}],
        "sensors": [{"type": "joint_position", "joints": "hinge"}],
        "task": task,
        "control": {"type": "python", "file": "controller.py"},
        "metrics": {"paid": {"max": "reward", "term": "near"}},
        "train": {"steps": 8, "evaluate": 0.1, "actor": {"layers": [8]}, "critic": {"layers": [8]}},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(keys)), sort_keys=False))
    return tmp_path / "config.yaml"


def test_an_env_calls_each_at_its_time(config, device):
    env = droves.Env(config, 16, device=device, precision="f64")
    assert env.command_names == ["wish"]
    age, wish, ends = np.zeros(16, int), 0, 0
    for action in random_actions(env, 80):
        q, random = host(env.sim.q), host(env.random)
        wish = np.where(age % 5 == 0, 2 * random[:, 0] - 1, wish)
        np.testing.assert_array_equal(host(env.commands)[:, 0], wish)
        np.testing.assert_array_equal(q[age == 0, 1], 0.3 * random[age == 0, 1])
        np.testing.assert_array_equal(host(env.observations["policy"]), np.stack([q[:, 0] - wish, q[:, 1]], 1))
        env.step(action)
        done = host(env.done) > 0
        last = np.where(
            done[:, None], host(env.final_observations["policy"])[:, :1], host(env.sim.q)[:, :1] - wish[:, None]
        )
        np.testing.assert_allclose(host(env.reward), -2 * 0.02 * (np.abs(last[:, 0]) + done))
        np.testing.assert_allclose(host(env.sim.force)[~done, 0], 3 * action.clip(-1, 1).sum(1)[~done])
        age, ends = (age + 1) * ~done, ends + done.sum()
    assert ends > 16
    assert_goes_on_after_a_restore(env, droves.Env(config, 16, seed=2, device=device, precision="f64"))


def test_a_study_does_what_the_env_does_in_any_chunks(config, cli, tmp_path, device):
    cli("run", config, "--out", "out", "--worlds", 7, "--chunk", 4, "--device", device, "--precision", "f64")
    rows = np.genfromtxt(tmp_path / "out/worlds.csv", delimiter=",", names=True, deletechars="")
    env = droves.Env(config, 7, device=device, precision="f64")
    np.testing.assert_allclose(rows["task.commands.wish"], host(env.commands)[:, 0])
    fell_at = np.ones(7)
    for step in range(1, 51):
        env.step(host(env.observations["policy"]))
        fell_at = np.where(host(env.terminated), np.minimum(fell_at, step * 0.02), fell_at)
    assert (fell_at < 1).any()
    np.testing.assert_allclose(rows["outcome_time"], fell_at)
    assert (rows["paid"] > 0).all()
    assert "factors.py" in (tmp_path / "out/run.json").read_text()


def test_a_simulator_runs_them_under_control(config):
    sim = droves.Simulator(config, 3, device="cpu")
    env = droves.Env(config, 3, device="cpu")
    for _ in range(3):
        sim.step_with_control(4)
        env.step(env.observations["policy"].copy())
    np.testing.assert_array_equal(sim.q, env.sim.q)


def test_they_are_trained_and_an_edit_stops_a_resume(config, tmp_path, device):
    options = {"worlds": 32, "device": device, "quiet": True}
    summary = droves.train(config, tmp_path / "out", iterations=3, **options)
    assert summary["settings"]["cuda_graph"]
    assert summary["evaluation"]["reward_terms"]["near"] < 0
    droves.train(config, tmp_path / "out", iterations=4, resume=True, **options)
    (tmp_path / "factors.py").write_text("FORCE = 4")
    with pytest.raises(droves.InputError, match=r"factors\.py has changed"):
        droves.train(config, tmp_path / "out", iterations=5, resume=True, **options)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"task.rewards.near.function": "neer"}, r'mine\.py: it has no function "neer" for the reward "near".*near'),
        ({"task.rewards.near.file": "absent.py"}, r"absent\.py"),
        ({"task.events.lean.arguments.speed": 1}, r"lean cannot be called with \(env, mask, angle, speed\)"),
        ({"task.rewards.near.function": "away"}, r"the term 'near'.*\(2, 1\).*expected \(2,\)"),
    ],
)
def test_a_function_that_does_not_fit_is_named(config, overrides, cause):
    with pytest.raises(droves.InputError, match=cause):
        droves.Env(config, 2, device="cpu", overrides=overrides).step(np.zeros((2, 2)))


def test_a_study_refuses_a_missing_function_as_bad_input(cli, repo, tmp_path):
    (tmp_path / "mine.py").write_text("def present(task): ...")
    term = f"--set=task.rewards.mine={{file: {tmp_path / 'mine.py'}, function: absent, weight: 1}}"
    metric = "--set=metrics.mine={mean: reward, term: mine}"
    complaint = cli("run", repo / "configs/falls.yaml", "--worlds=2", "--out=out", term, metric, code=2).stderr
    assert "absent" in complaint
    assert "Traceback" not in complaint
