"""Steps that the solver does not finish are counted for each world, and reported."""

import csv
import json

import numpy as np
import pytest
from state_files import read_fields, rewrite_fields

import droves

LIGHT = {"name": "light", "box": [0.2, 0.2, 0.2], "mass": 1, "position": [0, 0, 0.1]}
HEAVY = {"name": "heavy", "box": [0.2, 0.2, 0.2], "mass": 1000, "position": [0, 0, 0.3]}
RESTING = {"worlds": 3, "duration": 0.2, "ground": {}, "objects": [LIGHT]}
CRUSHED = RESTING | {"objects": [LIGHT, HEAVY], "solver": {"type": "pgs", "iterations": 2}}


def run(cli, tmp_path, config, device):
    """The counts in worlds.csv, those of summary.json, the report and what the command printed."""
    (tmp_path / "scene.json").write_text(json.dumps(config))
    printed = cli("run", "scene.json", "--out", "out", "--device", device, "--chunk", 2).stdout
    with (tmp_path / "out/worlds.csv").open(newline="") as file:
        counts = [int(row["unsettled_steps"]) for row in csv.DictReader(file)]
    summary = json.loads((tmp_path / "out/summary.json").read_text())["unsettled_steps"]
    return counts, summary, (tmp_path / "out/report.html").read_text(), printed


def test_too_few_sweeps_are_counted_and_reported(cli, tmp_path, device):
    sim = droves.Simulator(CRUSHED, device=device)
    sim.step(40)
    expected = np.array(sim.unsettled_steps).tolist()
    assert all(0 < count <= 40 for count in expected)
    sim.reset(np.array([False, True, False]))
    assert np.array(sim.unsettled_steps).tolist() == [expected[0], 0, expected[2]]

    counts, summary, report, printed = run(cli, tmp_path, CRUSHED, device)
    assert counts == expected
    assert summary == {"worlds": 3, "steps": sum(counts), "most_in_a_world": max(counts), "worst_worlds": [0, 1, 2]}
    assert f"3 of 3 worlds had {sum(counts)} steps that ended unsettled" in report
    assert f"unsettled: {sum(counts)} steps in 3 of 3 worlds" in printed


def test_a_resting_box_has_none(cli, tmp_path, device):
    counts, summary, report, printed = run(cli, tmp_path, RESTING, device)
    assert counts == [0, 0, 0]
    assert summary == {"worlds": 0, "steps": 0, "most_in_a_world": 0, "worst_worlds": []}
    assert "finished every step" in report
    assert "unsettled" not in printed


def test_the_count_is_part_of_the_state_until_a_reset(tmp_path, device):
    sim, file = droves.Simulator(RESTING, device=device), tmp_path / "worlds.state"
    sim.save().write(file)
    rewrite_fields(file, read_fields(file) | {("unsettled_steps", 0): np.array([4, 5, 6], "<u4").reshape(3, 1, 1)})
    sim.restore(droves.State.read(file))
    sim.reset(np.array([False, True, False]))
    assert np.array(sim.unsettled_steps).tolist() == [4, 0, 6]
    with pytest.raises(ValueError, match="read-only"):
        sim.unsettled_steps[0] = 0
