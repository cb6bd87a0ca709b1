"""What a study says of the causes of failure, and the draws that those are made of."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from studies import columns_of, drifting, report_text

import droves

X, Y = "objects.b0.velocity.x", "objects.b0.velocity.y"
UNIT = {"uniform": [-1, 1]}
MANY = {
    "objects.*.velocity": UNIT,
    "objects.*.friction": {"uniform": [0, 1]},
    "objects.*.restitution": {"uniform": [0, 1]},
}


def clear(summary):
    return [effect["parameter"] for effect in summary["effects"]["failed"] if effect["significant"]]


def of_rows(tmp_path, x, failed):
    """A study of 20 parameters in which the user's rows give x, and say which worlds fail."""
    np.savetxt(
        tmp_path / "rows.csv", np.c_[x, failed], delimiter=",", header=f"{X},objects.b0.angular_velocity.z", comments=""
    )
    randomize = MANY | {X: None}
    config = drifting(
        4,
        randomize=randomize,
        samples=str(tmp_path / "rows.csv"),
        failure={"told": {"of": "angular_velocity", "parts": "z", "above": 0.5}},
    )
    return [name for name in clear(droves.run(config, tmp_path / "study", overwrite=True)) if "angular" not in name]


@pytest.mark.parametrize(
    "region",
    [lambda x: x > 0.8, lambda x: x < -0.75, lambda x: abs(x) > 0.85, lambda x: abs(x - 0.3) < 0.06, lambda x: x > -2],
)
def test_the_cause_of_eight_failures_in_4096_is_found_and_no_other(tmp_path, region):
    found = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        x = random.uniform(-1, 1, 4096)
        found.append(
            of_rows(tmp_path, x, np.isin(range(4096), random.choice(np.flatnonzero(region(x)), 8, replace=False)))
        )
    assert sum(names == ([] if region(x).all() else [X]) for names in found) >= 5


def test_two_parameters_that_matter_only_together_are_named(tmp_path):
    config = drifting(
        4,
        worlds=4096,
        randomize=MANY,
        failure={
            "near": {
                "of": "position",
                "links": "b1",
                "frame": "b0",
                "parts": "x",
                "within": [-2e-4, 2e-4],
                "when": "end",
            }
        },
    )
    summary = droves.run(config, tmp_path)
    (pair,) = summary["interactions"]["failed"]
    assert pair["parameters"] == [X, "objects.b1.velocity.x"]
    assert pair["only_together"]
    assert clear(summary) == []
    assert "have one together" in report_text(tmp_path)


def test_a_sum_has_no_pair_and_nor_have_correlated_parameters(tmp_path):
    metrics = {
        "sum": {"final": "position", "links": "b0", "over": "sum"},
        "square": {"final": "position", "parts": "x", "over": "norm"},
    }
    config = drifting(
        2, worlds=8000, randomize=MANY, metrics=metrics, correlations=[{"between": [X, Y], "coefficient": 0.8}]
    )
    assert droves.run(config, tmp_path)["interactions"] == {"sum": [], "square": []}


@pytest.mark.parametrize("sampling", ["random", "sobol", "latin_hypercube"])
def test_correlated_draws_keep_their_distributions(device, sampling):
    randomize = {
        X: {"normal": [0, 1]},
        Y: {"normal": [5, 2]},
        "objects.b0.mass": {"uniform": [1, 2]},
        "objects.b0.velocity.z": UNIT,
    }
    correlations = [{"between": [X, Y], "coefficient": -0.6}, {"between": [X, "objects.b0.mass"], "coefficient": 0.5}]
    config = drifting(worlds=20_000, sampling=sampling, randomize=randomize)
    samples = np.asarray(droves.Simulator(config | {"correlations": correlations}, device=device).samples)
    expected = np.eye(4)
    expected[0, 1:3] = expected[1:3, 0] = -0.6, 0.5 * np.sqrt(3 / np.pi)
    assert np.corrcoef(samples.T) == pytest.approx(expected, abs=0.025)
    assert (samples[:, 1].mean(), samples[:, 1].std()) == pytest.approx((5, 2), abs=0.05)
    assert np.quantile(samples[:, 2], [0, 0.1, 0.5, 1]) == pytest.approx([1, 1.1, 1.5, 2], abs=0.012)
    assert_array_equal(samples[:, 3], np.asarray(droves.Simulator(config, device=device).samples)[:, 3])


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"between": "objects.b0.velocity.*", "coefficient": -0.9}, "cannot all hold at once"),
        ({"between": [X], "coefficient": 0.5}, "at least two"),
        ({"between": [X, "objects.b0.mass"], "coefficient": 0.5}, "which is not random"),
        ({"between": [X, "objects.b0.friction"], "coefficient": 0.5}, "drawn number"),
        ({"between": [X, Y], "coefficient": 2}, "from -1 to 1"),
    ],
)
def test_a_bad_correlation_is_refused(entry, message):
    with pytest.raises(droves.InputError, match=message):
        droves.Simulator(
            drifting(randomize={"objects.b0.velocity": UNIT, "objects.b0.mass": {"grid": [1]}}, correlations=[entry])
        )


def test_drawn_commands_are_parameters(tmp_path, device):
    task = {"every": 1, "commands": {"velocity": {"x": [0, 1], "y": 0.5, "every": 0.02}, "goal": {"z": [0, 1]}}}
    config = drifting(
        duration=0.1, worlds=2000, task=task, failure={"fast": {"of": "command", "parts": 0, "above": 0.9}}
    )
    summary = droves.run(config, tmp_path, device=device)
    rows, name = columns_of(tmp_path), "task.commands.velocity.x"
    assert [column for column in rows if column.startswith("task")] == [
        name,
        f"{name}.at_outcome",
        "task.commands.goal.z",
    ]
    assert clear(summary) == [f"{name}.at_outcome", name]
    assert_array_equal(rows[name] > 0.9, rows["outcome_time"] == 0)
    assert (rows[f"{name}.at_outcome"][rows["failed"] == 1] > 0.9).mean() > 0.8


def test_a_log_uniform_draw_has_a_log_axis(tmp_path):
    config = drifting(
        worlds=20_000,
        randomize={X: {"log_uniform": [1, 8]}},
        failure={"fast": {"of": "linear_velocity", "parts": "x", "above": 3}},
    )
    droves.run(config, tmp_path)
    dots = re.search(r'class="dots" d="([^"]*)"', (tmp_path / "report.html").read_text())[1]
    gaps = np.diff([float(x) for x in re.findall(r"M(\S+) ", dots)])
    assert len(gaps) == 19
    assert gaps.max() < 1.3 * gaps.min()
