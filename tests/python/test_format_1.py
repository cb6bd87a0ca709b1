"""What the first release stored opens in this one. The files in format_1 are never made anew.

What was drawn or stored must be the same. The last bits of a simulation may change between releases, so what is
simulated again is compared within a tolerance.
"""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

import droves

STORED = Path(__file__).parent / "format_1"
DRAWN = ("world", "gravity.", "robots.", "objects.", "status")


@pytest.fixture(autouse=True)
def moved_project(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    for file in tmp_path.rglob("resolved.yaml"):
        file.write_text(file.read_text().replace("folder: /srv/study", f"folder: {file.parents[1]}"))


def table(file):
    with file.open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    return {name: np.array([float(row[name] or "nan") for row in rows]) for name in rows[0]}


def assert_has_all_of(new, old, rows=slice(None), tolerance=1e-4):
    for name, values in old.items():
        assert_allclose(new[name], values[rows], atol=0 if name.startswith(DRAWN) else tolerance, err_msg=name)


def test_the_config_gives_the_stored_rows(cli, tmp_path):
    as_then = ["--precision", "f64", "--device", "cpu", "--set", "measure_every=2"]  # once an action
    cli("run", "results/resolved.yaml", "--out", "again", *as_then)
    assert_has_all_of(table(tmp_path / "again/worlds.csv"), table(STORED / "results/worlds.csv"))


def test_a_world_replays(executable, tmp_path):
    command = [executable, "replay", "results", "--world", "5", "--out", "replay"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 or "ended in another state" in result.stderr, result.stderr
    assert_has_all_of(table(tmp_path / "replay/worlds.csv"), table(STORED / "results/worlds.csv"), slice(5, 6))


def test_shards_merge(cli, tmp_path):
    cli("merge", "shards")
    for name in ("worlds.csv", "trajectories.csv"):
        assert_has_all_of(table(tmp_path / "shards" / name), table(STORED / "results" / name), tolerance=0)
    new, old = (
        json.loads((folder / "summary.json").read_text()) for folder in (tmp_path / "shards", STORED / "results")
    )
    assert new.keys() >= old.keys()
    assert new["failure"]["rate"] == old["failure"]["rate"] > 0
    assert (new["format_version"], new["unsettled_steps"]) == (1, None)
    assert np.isnan(table(tmp_path / "shards/worlds.csv")["unsettled_steps"]).all()


def test_a_replay_has_the_defaults_of_its_run(executable, cli, tmp_path):
    command = [executable, "replay", "walker/crossed", "--world", "0", "--out", "replay"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 or "ended in another state" in result.stderr, result.stderr
    assert_has_all_of(table(tmp_path / "replay/worlds.csv"), table(STORED / "walker/crossed/worlds.csv"))
    config = yaml.safe_load((tmp_path / "replay/resolved.yaml").read_text())
    assert config["solver"] == {"type": "pgs", "iterations": 8}

    # As the config of a new run, it has today's defaults.
    cli("run", "walker/crossed/resolved.yaml", "--out", "anew", "--device", "cpu")
    assert table(tmp_path / "anew/worlds.csv")["front_hip.position"] < 0.9


def test_shards_are_not_mixed_with_new_ones(cli, tmp_path):
    (tmp_path / "shards/chunks/4+4.chunk").unlink()
    run = ["run", "shards/resolved.yaml", "--precision", "f64", "--device", "cpu"]
    cli(*run, "--out", "new", "--shard", "1/2")
    for command in ([*run, "--out", "shards", "--resume"], ["merge", "shards", "new", "--out", "all"]):
        assert "the format was 1, and is now 2" in cli(*command, code=2).stderr


def test_a_saved_state_goes_on(device):
    env = droves.Env(STORED / "study.yaml", worlds=2, seed=99, precision="f64", device=device)
    env.sim.restore(droves.State.read(STORED / "env.state"))
    for _ in range(5):
        env.step(np.full((2, env.action_size), 0.5))
    expected = json.loads((STORED / "after_five_steps.json").read_text())
    assert_allclose(env.sim.q, expected["q"], atol=1e-4)
    assert_allclose(env.observations["policy"], expected["observations"], atol=1e-3)
