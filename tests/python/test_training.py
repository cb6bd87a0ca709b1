"""`tools/examples/train.py`, run as a user would, and the configs that it derives for other robots."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose
from robots import urdf_of

import droves
import play_mujoco
from training import legged_config, settings

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")


@pytest.fixture
def train(repo, tmp_path):
    def call(*arguments, code=0):
        command = [sys.executable, repo / "tools/examples/train.py", "--out", tmp_path, *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        assert result.returncode == code, result.stderr
        return result.stderr if code else json.loads((tmp_path / "training.json").read_text())

    return call


def test_a_cart_learns_to_balance_its_pole(train, repo, device):
    small = ["--ppo", "actor_dims=32,32", "--ppo", "critic_dims=32,32"]
    summary = train("--config", repo / "configs/balance.yaml", "--device", device, "--iterations", 40, *small)
    first, *_, last = summary["iterations"]
    assert last["reward_per_second"] > first["reward_per_second"] + 0.05
    assert last["episode_seconds"] > 3 * first["episode_seconds"]
    assert summary["evaluation"]["falls"] < 0.05 * summary["worlds"]
    assert summary["evaluation"]["velocity_error"] is None


def test_a_named_robot_is_trained_within_the_time_and_plays_in_mujoco(train, repo, shared, device, tmp_path):
    start = time.perf_counter()
    summary = train(
        "--urdf", urdf_of(shared, "go2"), "--device", device, "--worlds", 8, "--seconds", 12, "--evaluate", 1
    )
    seconds = summary["seconds"]
    total = seconds.pop("total")
    assert total < time.perf_counter() - start
    assert total < 12 or len(summary["iterations"]) == 1  # a busy machine may spend it all on starting up
    assert min(seconds.values()) > 0
    assert sum(seconds.values()) == pytest.approx(total, rel=0.05)
    assert 0.2 < summary["evaluation"]["velocity_error"] < 2

    play = [sys.executable, repo / "tools/examples/play_mujoco.py", tmp_path / "policy.onnx", tmp_path / "config.yaml"]
    result = json.loads(subprocess.check_output([*play, "--seconds", "0.2", "--json"]))
    assert (result["seconds"], result["fell"]) == (0.2, False)
    assert "exists; use another --out" in train(code=2)


def test_bad_input_is_refused(train, repo, tmp_path):
    assert "expected a positive number" in train("--seconds", 0, code=2)
    assert "unknown key" in train("--ppo", "gama=0.9", code=2)
    assert "task" in train("--config", repo / "configs/arm.yaml", code=2)
    assert "absent.urdf" in train("--urdf", tmp_path / "absent.urdf", code=2)
    assert "expected one that stands on legs" in train("--urdf", repo / "models/arm.urdf", code=2)
    assert not list(tmp_path.iterdir())


def test_hyperparameters_are_read_by_their_types():
    changes = ["actor_dims=[64, 32]", "learning_rate=3e-4", "num_mini_batches=2", "obs_normalization=false"]
    expected = settings.Settings(actor_dims=(64, 32), learning_rate=3e-4, num_mini_batches=2, obs_normalization=False)
    assert settings.parse(changes) == expected
    for bad in ("actor_dims=", "gamma=nan", "num_mini_batches=0", "schedule=linear", "obs_normalization=2", "lam"):
        with pytest.raises(droves.InputError, match=f"--ppo {bad}: expected"):
            settings.parse([bad])


@pytest.mark.parametrize(
    ("name", "feet", "height"),
    [
        ("go2", ["FL_foot", "FR_foot", "RL_foot", "RR_foot"], (0.29, 0.35)),
        ("anymal_c", ["LF_FOOT", "RF_FOOT", "LH_FOOT", "RH_FOOT"], (0.48, 0.58)),
        ("solo12", ["FL_FOOT", "FR_FOOT", "HL_FOOT", "HR_FOOT"], (0.22, 0.28)),
    ],
)
def test_a_derived_config_stands_on_its_feet(repo, shared, tmp_path, name, feet, height):
    legged_config.write(urdf_of(shared, name), repo / "configs/walk.yaml", tmp_path / "config.yaml")
    task = yaml.safe_load((tmp_path / "config.yaml").read_text())["task"]
    assert task["feet"] == feet
    assert all(term["phases"] == [0, 0.5, 0.5, 0] for term in task["rewards"].values() if "phases" in str(term))

    env = droves.Env(tmp_path / "config.yaml", 1, device="cpu", overrides={"randomize": {}})
    assert height[0] < env.sim.q[0, 2] < 1.2 * height[1]
    heights = []
    for _ in range(100):
        env.step(np.zeros((1, 12)))
        heights.append(env.sim.q[0, 2])
        assert not env.done[0]
    loads = env.sim.contact_forces()[0, [env.sim.link_index(foot) for foot in feet], 2]
    assert_allclose(loads / (9.81 * env.sim.mass_matrix()[0, 0, 0]), 0.25, atol=0.12)
    assert 0.85 * height[0] < env.sim.q[0, 2] < height[1]

    robot = play_mujoco.Robot(play_mujoco.build_model(tmp_path / "config.yaml", env.describe()), env.describe())
    for expected in heights[:25]:  # later, its feet creep apart
        robot.drive(robot.rest, 0, 0)
        assert robot.signals()["height"][0] == pytest.approx(expected, rel=0.05)


def test_our_own_robot_gets_about_its_own_config(repo, tmp_path):
    walk = repo / "configs/walk.yaml"
    legged_config.write(repo / "models/quadruped.urdf", walk, tmp_path / "config.yaml")
    own, derived = (droves.Env(path, 1, device="cpu") for path in (walk, tmp_path / "config.yaml"))
    assert derived.sim.sample_names == [
        name.replace("robots.dog.", "robots.quadruped.") for name in own.sim.sample_names
    ]
    for joint, expected in zip(derived.describe()["joints"], own.describe()["joints"], strict=True):
        assert joint["kp"] == pytest.approx(expected["kp"], rel=0.1)
        assert joint["rest"] == pytest.approx(expected["rest"], abs=0.2)
