"""Studies that could give a confident answer to another question than the one that was asked."""

import json
import resource

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from studies import BALANCING, cart_pole, columns_of, drifting, report_text

import droves

UPRIGHT = {"of": "gravity", "parts": "z", "within": [-1, -0.9]}


@pytest.fixture
def falls(repo, tmp_path, device):
    def run(name, worlds=48, **overrides):
        summary = droves.run(
            repo / "configs/falls.yaml", tmp_path / name, worlds=worlds, overrides=overrides, device=device
        )
        return summary, columns_of(tmp_path / name)

    return run


@pytest.mark.parametrize("sampling", ["random", "sobol", "latin_hypercube"])
def test_the_tile_is_a_parameter_that_is_independent_of_the_others(tmp_path, sampling):
    config = drifting(
        worlds=3200,
        sampling=sampling,
        terrain={"tiles": [{"type": "flat"}, {"type": "rough", "height": [0.2, 0.3]}], "levels": 2},
        randomize={"objects.b0.mass": {"grid": [1, 1.001, 1.002, 1.003]}, "objects.b0.friction": {"uniform": [0, 1]}},
        failure={"raised": {"of": "position", "parts": "z", "above": 1.01}},
    )
    config["objects"][0]["position"] = [0, 0, 1]
    effects = droves.run(config, tmp_path)["effects"]["failed"]
    assert [effect["parameter"] for effect in effects if effect["significant"]] == ["terrain.tile"]
    rows = columns_of(tmp_path)
    assert_array_equal(rows["failed"], rows["terrain.tile"] >= 2)
    for group in (rows["world"] % 4, rows["world"] % 16 // 4, rows["objects.b0.friction"] * 4):
        assert np.histogram2d(rows["terrain.tile"], group, 4)[0].min() > 150


def test_a_tile_can_be_chosen(repo, tmp_path):
    overrides = {"duration": 0.01, "randomize.terrain.tile": {"grid": [3, 7]}}
    droves.run(repo / "configs/rough.yaml", tmp_path, worlds=2, overrides=overrides)
    dealt = droves.Simulator(repo / "configs/rough.yaml", 8, device="cpu")
    assert_allclose(columns_of(tmp_path)["dog.position.x"], dealt.q[[3, 7], 0], atol=1)


def test_a_position_counts_from_the_centre_of_the_tile(repo, tmp_path, device):
    overrides = {
        "duration": 0.2,
        "control": {"type": "hold"},
        "metrics": {"way": {"final": "position", "parts": "level_length"}},
    }
    overrides["success"] = {"arrived": {"of": "position", "parts": "x", "above": 2, "when": "end"}}
    summary = droves.run(repo / "configs/rough.yaml", tmp_path, worlds=40, overrides=overrides, device=device)
    assert summary["success"]["count"] == 0
    assert summary["columns"]["way"]["max"] < 2 < summary["columns"]["dog.position.x"]["max"]


@pytest.mark.parametrize("timing", [{}, {"after": 0.1}])
def test_a_success_that_holds_from_the_start_hides_no_fall(falls, timing):
    pushed = {"duration": 4, "randomize.task.pushes.scale": {"uniform": [2, 3]}}
    _, plain = falls("plain", **pushed)
    _, judged = falls("judged", **pushed, success={"upright": UPRIGHT | timing})
    assert 0 < plain["failed"].sum() < 48
    assert_array_equal(judged["failure.tipped"], plain["failure.tipped"])
    assert (judged["failed"] >= plain["failed"]).all()
    assert judged["succeeded"].any()


def test_a_failure_after_a_success_is_told_of(tmp_path):
    config = drifting(duration=1, worlds=3, randomize={"objects.b0.velocity.x": {"grid": [0.5, 1.5, 2.5]}})
    config |= {"success": {"there": {"of": "position", "parts": "x", "above": 1}}}
    config |= {"failure": {"too_far": {"of": "position", "parts": "x", "above": 2}}}
    with pytest.warns(droves.ConfigWarning, match="1 of 3 worlds met a condition of failure after"):
        droves.run(config, tmp_path)
    rows = columns_of(tmp_path)
    assert (rows["succeeded"].tolist(), rows["failed_after_success"].tolist()) == ([0, 1, 1], [0, 0, 1])


def test_conditions_and_extremes_see_every_step(falls, tmp_path):
    load = {"type": "contact_force", "links": "*_foot", "parts": "z"}
    keys = {"links": "*_foot", "parts": "z"}
    _, rows = falls(
        "study",
        worlds=12,
        duration=1,
        early_stop=False,
        failure={"overload": {"of": "contact_force", **keys, "above": 250}},
        metrics={"peak": {"max": "contact_force", **keys, "over": "max"}, "mean": {"mean": "height"}},
        record={"worlds": {"first": 12}, "every": 1, "signals": {"load": load}},
    )
    recorded = columns_of(tmp_path / "study", "trajectories.csv")
    loads = np.max([values for name, values in recorded.items() if name.startswith("load.")], axis=0).reshape(12, -1)
    assert_allclose(rows["peak"], loads.max(axis=1), rtol=1e-6)
    assert (loads[:, ::4].max(axis=1) < 0.9 * rows["peak"]).any()
    assert_array_equal(rows["failed"], rows["peak"] > 250)
    assert_allclose(rows["mean"], recorded["dog.position.z"].reshape(12, -1)[:, 1:].mean(axis=1), rtol=1e-5)


def test_a_measured_sensor_is_read_in_every_step_and_the_controller_sees_the_same(falls):
    shared = {"worlds": 8, "duration": 0.5, "sensors": [{"name": "feet", "type": "contact_force", "links": "*_foot"}]}
    peak = {"max": "contact_force", "links": "front_left_foot", "parts": "z"}
    _, direct = falls("direct", **shared, metrics={"peak": peak})
    _, sensed = falls("sensed", **shared, metrics={"peak": {"max": "sensor", "sensor": "feet", "parts": 2}})
    assert_allclose(sensed["peak"], direct["peak"], rtol=1e-6)
    assert_array_equal(sensed["dog.position.x"], direct["dog.position.x"])


def test_a_world_without_an_outcome_has_an_empty_cell(repo, tmp_path):
    file = tmp_path / "brittle.py"
    file.write_text(
        "import numpy as np\nclass C:\n"
        f"    def act(self, obs, t): return np.where(abs(obs[:, 1]) > 0.1, np.nan, {BALANCING})"
    )
    with pytest.warns(droves.ConfigWarning, match="stopped with status"):
        summary = droves.run(cart_pole(repo, file), tmp_path / "study")
    rows = columns_of(tmp_path / "study")
    assert_array_equal(np.isnan(rows["failed"]), rows["status"] != 0)
    assert 0 < summary["failure"]["of"] == (rows["status"] == 0).sum() < 40
    assert summary["failure"]["with_numerical_failures"]["count"] == 40 - summary["failure"]["of"]


def test_the_report_says_what_was_studied(falls, tmp_path):
    summary, _ = falls(
        "study",
        worlds=4,
        duration=0.6,
        **{"failure.tipped": {"type": "tilt"}, "failure.low": {"type": "height", "below": 0.123}},
    )
    text = report_text(tmp_path / "study").split("The whole config")[0]
    for part in (
        "quadruped_walk.onnx, every 4 steps",
        "beyond 1 rad",
        "below: 0.123",
        "is stopped once",
        "duration=0.6",
        "every step",
    ):
        assert part in text
    assert "quadruped_walk.onnx" in summary["studied"]["controller"]


def test_starts_that_were_drawn_again_are_counted(tmp_path):
    config = drifting(worlds=200, randomize={"objects.b0.position.x": {"uniform": [0, 1]}})
    config["objects"].append({"name": "wall", "box": [1, 1, 1], "fixed": True})
    with pytest.warns(droves.ConfigWarning, match="had their start drawn again"):
        summary = droves.run(config, tmp_path)
    count = (columns_of(tmp_path)["redraws"] > 0).sum()
    assert 100 < count < 140
    assert summary["warnings"][0].startswith(f"{count} of 200 worlds")
    assert summary["warnings"][0] in report_text(tmp_path)


def test_a_recording_that_cannot_fit_is_refused_at_the_start(cli, tmp_path):
    signals = {f"s{index}": {"type": "orientation"} for index in range(7)}
    (tmp_path / "c.yaml").write_text(
        json.dumps(drifting(duration=100, worlds=20_000, record={"worlds": {"first": 20_000}, "signals": signals}))
    )

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**36, 2**36))

    assert (
        "record fewer worlds"
        in cli("run", "c.yaml", "--out", "out", "--chunk", 16, "--device", "cpu", code=2, preexec_fn=limit).stderr
    )
    assert not (tmp_path / "out").exists()


def test_falling_for_ever_gets_a_word_unless_it_is_meant(tmp_path, recwarn):
    config = drifting(gravity=[0, 0, -9.81])
    assert '"b0" falls for ever' in droves.run(config, tmp_path / "a")["warnings"][0]
    assert droves.run(config | {"ground": False}, tmp_path / "b")["warnings"] == []
    recwarn.clear()
    droves.Simulator(config)
    assert not recwarn


@pytest.mark.parametrize(
    ("robot", "scene", "condition"),
    [
        ({"self_collision": False}, {}, {"type": "contact", "links": "*"}),
        ({}, {}, {"type": "contact", "links": "*", "against": "ground"}),
        (
            {"self_collision": False},
            {"ground": {}},
            {"of": "contact_force", "links": "front_left_foot", "against": "trunk", "above": 1},
        ),
    ],
)
def test_a_contact_that_cannot_happen_is_refused(repo, tmp_path, robot, scene, condition):
    dog = {"urdf": repo / "models/quadruped.urdf", "base": "fixed", "position": [0, 0, 1], **robot}
    with pytest.raises(droves.InputError, match='"hit" is about a contact that can never happen'):
        droves.run({"robots": [dog], "failure": {"hit": condition}, **scene}, tmp_path)


@pytest.mark.parametrize(
    "override",
    [
        "control={type: trajectory, file: FILE}",
        "robots.dog.joints.*thigh*.rest=45",
        "control={type: random, scale: 15}",
        "failure={bent: {of: joint_position, joints: '*calf*', above: 90}}",
    ],
)
def test_degrees_get_a_word(cli, quadruped, tmp_path, override):
    (tmp_path / "moves.csv").write_text("time,*thigh*\n0,45\n1,60\n")
    words = ["--set", override.replace("FILE", str(tmp_path / "moves.csv")), "--set", "duration=0.02", "--worlds", 1]
    assert "angles are in radians" in cli("run", quadruped, "--out", "out", *words).stderr
