"""Recordings as people have them give the fit of a clean one, or a message that names the cause."""

import re
from pathlib import Path

import numpy as np
import pytest
from made_logs import DAMPING, NOISE, damped_log, damping_of, fit_arm, held_out_error, written

import droves
from benchmarks.fitting import JOINTS, arm_in, made_log, write_log

pytest.importorskip("cmaes")
pytestmark = pytest.mark.filterwarnings("error::droves.ConfigWarning")


@pytest.fixture
def damped(tmp_path):
    return damped_log(tmp_path)


def test_gaps_uneven_times_and_other_names(damped, tmp_path):
    random = np.random.default_rng(0)
    damped["elbow.position"][random.random(1000) < 0.2] = np.nan
    kept = (random.random(1000) < 0.97) & (abs(damped["time"] - 2.3) > 0.2)
    log = {name: column[kept] for name, column in damped.items()}
    log["Stamp"], log["volts"] = log.pop("time") + 1.7e9, log["elbow.torque"]
    file = written(tmp_path, log, ("Stamp", "volts", "target", "position"))
    summary = fit_arm(tmp_path, file, columns={"stamp": "time"}, ignore="volts")
    assert damping_of(summary) == pytest.approx(0.8, rel=0.03)


def test_trials_in_one_file_are_like_several_files(tmp_path):
    logs = [made_log(arm_in(tmp_path), {DAMPING: 0.8}, seed, seconds=2) for seed in range(3)]
    for index, log in enumerate(logs):
        write_log(tmp_path / f"part{index}.csv", log)
    joined = {name: np.concatenate([log[name] for log in logs]) for name in logs[0]}
    joined["trial"] = np.repeat(range(3), 400)
    whole = fit_arm(tmp_path, write_log(tmp_path / "all.csv", joined, ("trial", "time", "target", "position")))
    assert whole["parameters"] == fit_arm(tmp_path, str(tmp_path / "part*.csv"))["parameters"]
    assert damping_of(whole) == pytest.approx(0.8, rel=0.02)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("elbow.position", "volts", r"log\.csv:1: the column .volts. matches nothing"),
        ("elbow.position", "elbo.position", r"log\.csv:1: .*elbo"),
        ("\n0.050000,", "\n0.020000,", r"log\.csv:12: time runs backwards"),
        ("\n0.050000,", "\n,", r"log\.csv:12: has no time"),
    ],
)
def test_a_bad_recording_is_refused_with_its_line(damped, tmp_path, old, new, message):
    log_file = written(tmp_path, damped)
    Path(log_file).write_text(Path(log_file).read_text().replace(old, new))
    with pytest.raises(droves.InputError, match=message):
        fit_arm(tmp_path, log_file)
    assert not (tmp_path / "out/fit.json").exists()


def slow_encoders(log):
    for joint in JOINTS:
        log[f"{joint}.position"][np.arange(1000) % 8 > 0] = np.nan


def a_row_for_each_joint(log):
    for index, joint in enumerate(JOINTS):
        log[f"{joint}.position"][index::2] = np.nan


def rows_with_only_a_time(log):
    for name in log.keys() - {"time"}:
        log[name][400:500] = np.nan


def angles_within_one_turn(log):
    for role in ("target", "position"):
        log[f"shoulder.{role}"] %= 2 * np.pi


@pytest.mark.parametrize("spoil", [slow_encoders, a_row_for_each_joint, rows_with_only_a_time, angles_within_one_turn])
def test_habits_of_loggers_change_nothing(damped, tmp_path, spoil):
    spoil(damped)
    summary = fit_arm(tmp_path, written(tmp_path, damped))
    assert damping_of(summary) == pytest.approx(0.8, rel=0.02)
    assert held_out_error(summary) < 1.5 * NOISE["position"]
    assert not re.search('class="measured" points=""', (tmp_path / "out/report.html").read_text())


def test_a_glitch_is_left_out_and_named(damped, tmp_path):
    damped["elbow.position"][300] += 2
    with pytest.warns(droves.ConfigWarning, match="elbow jumps away for one row, 1.5 s in"):
        assert damping_of(fit_arm(tmp_path, written(tmp_path, damped))) == pytest.approx(0.8, rel=0.02)


@pytest.mark.parametrize("role", ["velocity", "torque"])
def test_a_log_without_positions_may_begin_in_motion(damped, tmp_path, role):
    file = written(tmp_path, {name: column[300:] for name, column in damped.items()}, ("time", "target", role))
    with pytest.warns(droves.ConfigWarning, match="has no shoulder.position, elbow.position"):
        summary = fit_arm(tmp_path, file)
    assert damping_of(summary) == pytest.approx(0.8, rel=0.02)
    assert held_out_error(summary, role) < 1.5 * NOISE[role]


def test_a_joint_may_have_no_encoder(damped, tmp_path):
    del damped["elbow.position"]
    with pytest.warns(droves.ConfigWarning, match=r"has no elbow\.position"):
        assert damping_of(fit_arm(tmp_path, written(tmp_path, damped))) == pytest.approx(0.8, rel=0.03)


def test_rows_that_cannot_be_used_are_counted(damped, tmp_path):
    damped["elbow.position"][:400] = np.nan
    with pytest.warns(droves.ConfigWarning, match="40% of its rows are left out"):
        fit_arm(tmp_path, written(tmp_path, damped))


def test_commands_must_suit_the_drives(damped, tmp_path):
    limp = {"robots": [arm_in(tmp_path)["robots"][0] | {"joints": {}}]}
    with pytest.raises(droves.InputError, match="targets for shoulder, elbow, whose `kp` is 0"):
        fit_arm(tmp_path, written(tmp_path, damped), scene=limp)
    del damped["elbow.target"]
    with pytest.warns(droves.ConfigWarning, match="no command for elbow,"):
        fit_arm(tmp_path, written(tmp_path, damped))


@pytest.mark.parametrize(
    ("change", "message"), [(lambda time: 1000 * time, "in seconds"), (lambda time: time.round(1), "more digits")]
)
def test_times_that_cannot_be_meant_are_refused(damped, tmp_path, change, message):
    with pytest.raises(droves.InputError, match=rf"log\.csv: .*{message}"):
        fit_arm(tmp_path, written(tmp_path, damped | {"time": change(damped["time"])}))


def test_a_file_counts_once_and_a_mapped_column_must_be_there(damped, tmp_path):
    file = written(tmp_path, damped)
    assert fit_arm(tmp_path, [file, str(tmp_path / "*.csv")])["recordings"] == [file]
    with pytest.raises(droves.InputError, match="stamp names no column"):
        fit_arm(tmp_path, file, columns={"stamp": "time"})


@pytest.mark.parametrize("every", [1, 4])
def test_tosses_need_no_velocities(tmp_path, every):
    """Their poses have 0.5 mm of noise, which neighbouring rows alone would turn into 0.1 m/s."""
    scene = {"ground": {}, "objects": [{"name": "box", "box": 3 * [0.1], "position": [0, 0, 0.3]}]}
    sim, random = (
        droves.Simulator(scene, 20, overrides={"ground.friction": 0.3}, device="cpu"),
        np.random.default_rng(0),
    )
    sim.v = random.normal(0, [1, 1, 0, 3, 3, 3], (20, 6))
    poses = []
    for _ in range(160):
        poses.append(np.array(sim.q) + random.normal(0, 0.0005, (20, 7)))
        sim.step()
    poses = np.concatenate(np.swapaxes(poses, 0, 1))
    poses[np.arange(len(poses)) % every > 0] = np.nan
    log = {"trial": np.repeat(range(20), 160), "time": np.tile(np.arange(160) * sim.timestep, 20)}
    log |= zip(["x", "y", "z", "qx", "qy", "qz", "qw"], poses.T, strict=True)
    scene["fit"] = {"recording": written(tmp_path, log, tuple(log)), "vary": {"ground.friction": [0.05, 1]}}
    summary = droves.fit(scene, tmp_path / "out", device="cpu", quiet=True)
    assert summary["parameters"]["ground.friction"]["value"] == pytest.approx(0.3, rel=0.05)
    assert summary["held_out"]["errors"]["position"]["after"] < 0.02
