"""`sampling: rare` through the simulator. tests/analysis/search.cpp holds the method against many exact answers."""

import json
import math
import resource

import numpy as np
import pytest
from studies import cart_pole, chunks_in, columns_of, drifting, report_text, rows_of

import droves

NORMAL = {"objects.b0.velocity": {"normal": [0, 1]}}


def beyond(z):
    return math.erfc(z / math.sqrt(2)) / 2


def speed(part, **bounds):
    return {"of": "linear_velocity", "parts": part, **bounds}


def search(**keys):
    return drifting(**{"worlds": 40_000, "sampling": "rare", "randomize": NORMAL, **keys})


def assert_covers(summary, rate, factor=2):
    low, high = summary["failure"]["interval"]
    assert low < rate < high < factor * low


def test_separate_ways_to_fail_are_found_and_replayed(tmp_path, device):
    config = search(failure={"ahead": speed("x", above=5), "aside": speed("y", below=-5.2, above=5.2)})
    summary = droves.run(config, tmp_path / "study", device=device)
    assert_covers(summary, beyond(5) + 2 * beyond(5.2))
    assert summary["failure"]["conditions"]["failure.ahead"]["rate"] == pytest.approx(beyond(5), rel=0.15)
    ways = summary["search"]["ways"]
    causes = [(way["causes"][0]["name"][-1], way["causes"][0]["deviations"] > 0, way["conditions"]) for way in ways]
    assert causes[0] == ("x", True, ["failure.ahead"])
    assert sorted(causes[1:]) == [("y", False, ["failure.aside"]), ("y", True, ["failure.aside"])]
    assert "The likeliest ways to fail" in report_text(tmp_path / "study")

    rows = columns_of(tmp_path / "study")
    assert len(rows["world"]) == summary["worlds"] <= 40_000
    assert (rows["weight"] * rows["failed"]).sum() == pytest.approx(summary["failure"]["rate"], rel=1e-5)
    assert summary["columns"]["objects.b0.velocity.x"]["mean"] == pytest.approx(0, abs=0.06)
    for world in (7, int(np.argmax(rows["level"] == 5)) + 3, ways[0]["typical_world"]):
        droves.replay(tmp_path / "study", world, tmp_path / "replay", overwrite=True)
        assert (
            rows_of(tmp_path / "replay")[1].split(b",")[:-4] == rows_of(tmp_path / "study")[1 + world].split(b",")[:-4]
        )


def test_it_steers_the_pushes(tmp_path, device):
    """The sum of four uniform pushes is within 0.2 of its greatest with the chance 0.1^4 / 24."""
    task = {"every": 1, "pushes": {"every": 0.005, "velocity": [1, 0, 0]}}
    config = search(duration=0.025, randomize={}, task=task, failure={"fast": speed("x", above=3.8)})
    summary = droves.run(config, tmp_path / "study", device=device)
    assert summary["failure"]["rate"] == pytest.approx(1e-4 / 24, rel=0.12)  # four standard errors
    way = summary["search"]["ways"][0]
    assert {cause["name"] for cause in way["causes"]} == {f"push {count}: velocity.x" for count in (1, 2, 3, 4)}
    assert droves.replay(tmp_path / "study", way["typical_world"], tmp_path / "replay")["failure"]["count"] == 1


@pytest.mark.parametrize("condition", [speed("x", below=4.5), speed("x", within=[-100, 4.5])])
def test_a_success_that_does_not_come_is_a_failure(tmp_path, condition):
    assert_covers(droves.run(search(success={"slow": condition}, early_stop=True), tmp_path), beyond(4.5))


def test_a_common_failure_is_sampled_plainly(tmp_path):
    summary = droves.run(search(worlds=5000, failure={"fast": speed("x", above=1)}), tmp_path)
    assert (summary["worlds"], summary["failure"]["method"]) == (5000, "wilson")
    assert_covers(summary, beyond(1))


@pytest.mark.parametrize("others", [{}, {"fast": speed("x", above=5)}])
def test_a_condition_without_a_margin_is_named_and_bounded_by_plain_worlds(tmp_path, others):
    with pytest.warns(droves.ConfigWarning, match='no usable margin for "late"'):
        summary = droves.run(search(failure={"late": {"of": "time", "above": 1}, **others}), tmp_path)
    assert summary["failure"]["interval"][1] == pytest.approx(3.84 / (4000 if others else 40_000), rel=0.01)


def test_sudden_failures_are_told_of_and_bounded_by_plain_worlds(repo, tmp_path):
    """The cart is hurled away if the pole starts in a narrow band, and otherwise moves a little with that angle."""

    class Hurling:
        def act(self, obs, t):
            return np.where(abs(obs[:, 1] - 0.19) < 4e-5, 1e4, obs[:, 1])

    failure = {"gone": {"of": "joint_velocity", "joints": "slide", "above": 0.1}}
    config = cart_pole(repo, worlds=40_000, duration=0.02, sampling="rare", gravity=[0, 0, 0], failure=failure)
    with pytest.warns(droves.ConfigWarning, match="the failures come suddenly"):
        low, high = droves.run(config, tmp_path, controller=Hurling)["failure"]["interval"]
    assert 0 < low < 2e-4 < high < 1e-3


def test_a_failure_that_cannot_happen_gets_no_confident_bound(tmp_path):
    config = search(randomize={"objects.b0.velocity.x": {"uniform": [0, 1]}}, failure={"fast": speed("x", above=2)})
    with pytest.warns(droves.ConfigWarning, match="found no failure"):
        failure = droves.run(config, tmp_path)["failure"]
    assert failure["rate"] == 0
    assert failure["interval"][1] > 1e-4


def results_of(folder):
    summary = json.loads((folder / "summary.json").read_text())
    return (
        summary["failure"],
        summary["search"],
        *((folder / name).read_bytes() for name in ("worlds.csv", "hashes.bin", "lineage.bin")),
    )


@pytest.fixture
def whole(cli, tmp_path):
    (tmp_path / "rare.yaml").write_text(json.dumps(search(worlds=8000, failure={"fast": speed("x", above=4)})))
    cli("run", "rare.yaml", "--out", "whole", "--device", "cpu")
    return results_of(tmp_path / "whole")


def test_it_has_the_same_bytes_in_any_chunks_and_after_a_stop(cli, tmp_path, whole):
    words = ["run", "rare.yaml", "--out", "cut", "--device", "cpu"]

    def without_room_for_results():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    cli(*words, "--chunk", 170, "--threads", 1, code=1, preexec_fn=without_room_for_results)
    for chunk in chunks_in(tmp_path / "cut")[5::3]:
        chunk.unlink()
    assert "from before" in cli(*words, "--resume").stdout
    assert results_of(tmp_path / "cut") == whole
    assert "already done" in cli(*words, "--resume").stdout


def test_ranks_share_it(mpirun, executable, tmp_path, whole):
    mpirun(3, executable, "run", "rare.yaml", "--out", "ranks", "--device", "cpu")
    assert results_of(tmp_path / "ranks") == whole


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ({"failure": {}}, {}, "needs `failure` or `success`"),
        ({"randomize": {"objects.b0.mass": {"grid": [1, 2]}}}, {}, "needs random draws"),
        ({}, {"shard": (0, 2)}, "has no shards"),
        ({}, {"grow": True}, "cannot grow"),
    ],
)
def test_what_does_not_go_with_it_is_refused(tmp_path, keys, options, message):
    with pytest.raises(droves.InputError, match=message):
        droves.run(search(**{"failure": {"fast": speed("x", above=4)}, **keys}), tmp_path, **options)
