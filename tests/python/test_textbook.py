"""Each row of the table that `tools/validate.py` prints keeps its bound, and the tool around them works."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from validation.cases import all_cases
from validation.engine import droves_on
from validation.table import best, cell, measure, misses

CASES = {case.name: case for case in all_cases(Path())}


@pytest.mark.parametrize("name", CASES)
def test_the_bound_holds(name, device, request):
    case = CASES[name]
    if case.needs:
        (case,) = (case for case in all_cases(request.getfixturevalue("shared")) if case.name == name)
    assert case.worst(droves_on(device)) <= case.bound, f"{case.title}: {case.measure} [{case.unit}]"


@pytest.mark.parametrize("name", ["mass_ratio", "four_bar", "five_bar_leg"])
def test_the_bound_holds_with_admm(name, device):
    assert CASES[name].worst(droves_on(device, solver={"type": "admm"})) <= CASES[name].bound


def test_a_column_of_several_tunings_shows_the_least_error():
    assert best(["diverges", 3.0, 0.5]) == 0.5
    assert best(["diverges", "falls"]) == "diverges"


def test_a_nan_among_the_errors_is_a_miss():
    case = replace(CASES["stop"], errors=lambda engine: iter([np.zeros(2), np.array([np.nan]), np.zeros(2)]))
    assert cell(case, measure(case, droves_on("cpu"), "droves")) == "**not finite**"


def test_mujoco_rolls_a_ball_down_the_same_slopes():
    pytest.importorskip("mujoco")
    from validation.mujoco_engine import MujocoBatch

    for kind in ("gravity", "box", "terrain"):
        assert CASES[f"roll_{kind}"].worst(MujocoBatch) < 2


@pytest.mark.parametrize("name", ["stop", "tumble", "tunnel"])
def test_tuning_brings_mujoco_within_a_bound_that_its_defaults_miss(name):
    pytest.importorskip("mujoco")
    from validation.mujoco_engine import MujocoBatch
    from validation.mujoco_tuning import TUNINGS

    def missed(tuning):
        return misses(CASES[name], measure(CASES[name], partial(MujocoBatch, tuning=tuning), "MuJoCo"))

    assert missed(None)
    assert not all(map(missed, TUNINGS))


def test_figures_from_two_machines_merge_into_one_table(repo, tmp_path):
    def validate(*arguments):
        command = [sys.executable, repo / "tools/validate.py", "--only", "stop", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    here, there = tmp_path / "here.json", tmp_path / "there.json"
    assert validate("--device", "cpu", "--no-mujoco", "--json", here).returncode == 0
    assert 0 < json.loads(here.read_text())["droves, CPU"]["stop"] < 2

    there.write_text(json.dumps({"droves, GPU": {"stop": 3.0}}))
    merged = validate("--merge", there, here)
    header, _, row = merged.stdout.splitlines()
    assert header == "| Case | Required | droves, CPU | droves, GPU |"
    assert row.endswith("% | **3%** |")
    assert merged.returncode == 1
