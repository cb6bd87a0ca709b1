"""A simulator under the config's trajectory or controller does what a study does."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from studies import BALANCING, cart_pole, columns_of

import droves


@pytest.fixture(params=["policy", "python", "trajectory"])
def controlled(request, repo, tmp_path):
    """A config, and its overrides."""
    if request.param == "policy":
        return repo / "configs/falls.yaml", {"duration": 1, "early_stop": False, "task.pushes.every": 0.3}
    if request.param == "python":
        (tmp_path / "law.py").write_text(f"class C:\n    def act(self, obs, t): return {BALANCING}")
        (tmp_path / "cart.yaml").write_text(json.dumps(cart_pole(repo, tmp_path / "law.py")))
        return tmp_path / "cart.yaml", {"duration": 1}
    (tmp_path / "moves.csv").write_text("time,*thigh*\n0,0.8\n0.5,0.3\n1,1\n")
    return repo / "configs/quadruped.yaml", {
        "duration": 1,
        "control": {"type": "trajectory", "file": str(tmp_path / "moves.csv")},
    }


def test_it_gives_the_rows_of_a_study_however_the_steps_are_cut(controlled, tmp_path, device):
    config, overrides = controlled
    droves.run(config, tmp_path / "study", worlds=5, overrides=overrides, device=device)
    rows = columns_of(tmp_path / "study")
    sim, idle = (droves.Simulator(config, 5, overrides=overrides, device=device) for _ in range(2))
    idle.step(200)
    for cuts in ([200], [1, 2, 4, 0, 193]):
        sim.reset(seed=sim.seed)
        for steps in cuts:
            sim.step_with_control(steps)
        for name in sim.joint_names:
            assert_array_equal(
                np.asarray(sim.q)[:, sim.joint(name).q_index], rows[f"{name}.position"].astype(np.float32)
            )
    assert not np.allclose(np.asarray(sim.q), np.asarray(idle.q), atol=1e-2)


def test_a_world_that_is_reset_begins_anew_and_the_others_go_on(controlled, device):
    config, overrides = controlled
    sim, steady, fresh = (droves.Simulator(config, 2, overrides=overrides, device=device) for _ in range(3))
    sim.step_with_control(40)
    sim.reset(np.array([True, False]))
    sim.step_with_control(60)
    steady.step_with_control(100)
    fresh.reset()
    fresh.step_with_control(60)
    assert_array_equal(np.asarray(sim.q)[1], np.asarray(steady.q)[1])
    assert_allclose(np.asarray(sim.q)[0], np.asarray(fresh.q)[0], atol=1e-4)


def test_bench_runs_the_control(cli, controlled):
    config, overrides = controlled
    words = [
        "bench",
        config,
        "--worlds",
        2,
        "--repeats",
        1,
        "--json",
        *(f"--set={key}={json.dumps(value)}" for key, value in overrides.items()),
    ]
    hashes = {json.loads(cli(*words, *more).stdout)[0]["state_hash"] for more in ([], ["--set", "control.type=hold"])}
    assert len(hashes) == 2


def test_a_failed_world_shows_its_own_status(repo, tmp_path):
    (tmp_path / "law.py").write_text("class C:\n    def act(self, obs, t): return [0.0, float('nan')]")
    sim = droves.Simulator(cart_pole(repo, tmp_path / "law.py"), 2)
    sim.step_with_control(12)
    assert np.asarray(sim.status).tolist() == [0, droves.Status.BAD_COMMAND]
