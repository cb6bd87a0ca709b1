"""`droves compare`, on balls whose outcome under each side is known exactly."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from studies import columns_of, drifting, report_text

import droves

X = "objects.b0.velocity.x"
pytestmark = pytest.mark.filterwarnings("ignore:the studies are not judged alike")


def side(low, high, drift=0, **keys):
    """It fails outside a band of x, which is uniform from 0 to 1."""
    randomize = {
        X: {"uniform": [0, 1]},
        "objects.b0.velocity.y": {"uniform": [0, 1]},
        "objects.b0.mass": {"log_uniform": [1, 100]},
    }
    failure = {"out": {"of": "linear_velocity", "parts": "x", "below": low, "above": high}}
    config = drifting(
        worlds=4000, randomize=randomize, failure=failure, metrics={"z": {"final": "position", "parts": "z"}}
    )
    config["objects"][0]["position"] = [0, 0, drift]
    return config | keys


def test_it_gives_the_difference_and_where_each_is_better(cli, tmp_path):
    droves.run(side(0.1, 1), tmp_path / "a")
    droves.run(side(0, 0.8, drift=2), tmp_path / "b")
    result = cli("compare", "a", "b", "--out", "both")
    assert "A fails less" in result.stdout
    assert "differ in `failure`" in result.stderr
    summary = json.loads((tmp_path / "both/summary.json").read_text())
    failure, x = summary["failure"], columns_of(tmp_path / "a")[X]
    assert (failure["only_a"]["count"], failure["only_b"]["count"]) == ((x < 0.1).sum(), (x > 0.8).sum())
    assert failure["interval"][0] < 0.1 < failure["interval"][1]
    assert failure["better"] == "a"
    assert np.ptp(failure["interval"]) == pytest.approx(2 * 1.96 * np.sqrt((0.3 - 0.01) / 4000), rel=0.05)
    regions = [
        (region["parameter"], region["better"], np.round(region["range"], 1).tolist()) for region in failure["regions"]
    ]
    assert regions == [(X, "b", [0, 0.1]), (X, "a", [0.8, 1])]
    assert summary["metrics"]["z"]["difference"] == 2
    differing = columns_of(tmp_path / "both", "differences.csv")
    assert_array_equal(differing["world"], np.flatnonzero((x < 0.1) | (x > 0.8)))
    assert_array_equal(differing["failed_b"], differing[X] > 0.8)
    assert f"--world {failure['only_b']['first_worlds'][0]} " in report_text(tmp_path / "both")
    assert "--overwrite" in cli("compare", "a", "b", "--out", "both", code=2).stderr
    assert "holds a study" in cli("compare", "a", "b", "--out", "a", "--overwrite", code=2).stderr


def test_pairing_shows_a_difference_that_two_intervals_do_not(tmp_path):
    a = droves.run(side(0.5, 1), tmp_path / "a")["failure"]
    b = droves.run(side(0.495, 1), tmp_path / "b")["failure"]
    failure = droves.compare(tmp_path / "a", tmp_path / "b", tmp_path / "both")["failure"]
    assert a["interval"][0] < b["rate"]
    assert failure["better"] == "b"
    assert failure["p_value"] < 1e-3
    assert [effect["parameter"] for effect in failure["effects"] if effect["significant"]] == [X]


def test_equal_studies_differ_by_no_more_than_could_have_been_missed(tmp_path):
    droves.run(side(0.5, 1), tmp_path / "a")
    droves.run(side(0.5, 1, worlds=1000), tmp_path / "b")
    with pytest.warns(droves.ConfigWarning, match="only the first 1000 worlds"):
        failure = droves.compare(tmp_path / "a", tmp_path / "b", tmp_path / "both")["failure"]
    assert failure["better"] is None
    assert failure["interval"] == pytest.approx([-3.84 / 1003.84, 3.84 / 1003.84], rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seed": 1}, "their seeds are 0 and 1"),
        ({"sampling": "sobol"}, "not on the same draws: objects"),
        ({"sampling": "rare"}, "cannot be paired"),
        ({"failure": {}, "metrics": {}}, "neither an outcome nor a metric"),
    ],
)
def test_studies_that_are_no_pair_are_refused(tmp_path, keys, message):
    droves.run(side(0.1, 1), tmp_path / "a")
    droves.run(side(0.1, 1, **keys), tmp_path / "b")
    with pytest.raises(droves.InputError, match=message):
        droves.compare(tmp_path / "a", tmp_path / "b", tmp_path / "both")
    assert not (tmp_path / "both").exists()


def test_a_folder_of_format_1_is_compared(repo, tmp_path):
    stored = repo / "tests/python/format_1/results"
    failure = droves.compare(stored, stored, tmp_path)["failure"]
    assert failure["a"]["rate"] == json.loads((stored / "summary.json").read_text())["failure"]["rate"]
