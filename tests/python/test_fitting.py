"""`droves fit`, on logs of a made arm whose numbers are known, and on real recordings."""

import json
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml

import droves
from benchmarks.fitting import CUBE_WIDTH, TRUTH, VARY, arm_in, error_in_one_go, made_log, real_config, write_log

pytest.importorskip("cmaes")

DAMPING = "robots.arm.joints.shoulder.damping"
# Of the logs. A held-out window also starts from a noisy row, so its error is up to twice that.
NOISE = {"position": 0.0014, "velocity": 0.02, "torque": 0.05}


@pytest.fixture
def arm(tmp_path):
    return arm_in(tmp_path)


@pytest.fixture
def fit(arm, tmp_path):
    def call(recording, vary=None, device="cpu", **keys):
        config = arm | {"fit": {"recording": recording, "vary": vary or {DAMPING: [0, 2]}, **keys}}
        return droves.fit(config, tmp_path / "out", device=device, overwrite=True, quiet=True)

    return call


@pytest.fixture
def damped(arm):
    return made_log(arm, {DAMPING: 0.8}, seed=1, seconds=5)


@pytest.fixture
def log_file(damped, tmp_path):
    return write_log(tmp_path / "log.csv", damped)


def damping_of(summary):
    return summary["parameters"][DAMPING]["value"]


def test_it_recovers_masses_friction_armature_damping_and_delay(arm, fit, tmp_path, device):
    summary = fit(write_log(tmp_path / "log.csv", made_log(arm, TRUTH, seed=0)), VARY, device)
    assert {name: entry["value"] for name, entry in summary["parameters"].items()} == pytest.approx(TRUTH, rel=0.05)
    error = summary["held_out"]["errors"]["joint_position"]
    assert error["after"] < 2 * NOISE["position"] < error["before"] / 10
    assert summary == json.loads((tmp_path / "out/fit.json").read_text())
    assert (tmp_path / "out/report.html").read_text().count('class="measured"') >= 2


def test_the_fitted_config_replays_the_log_and_offers_its_intervals(arm, fit, tmp_path):
    log = write_log(tmp_path / "log.csv", made_log(arm, TRUTH, seed=2))
    found = fit(log, VARY)["parameters"][DAMPING]
    file = tmp_path / "out/fitted.yaml"
    assert error_in_one_go(file, {}, Path(log), 2) < 0.002
    file.write_text(file.read_text().replace('# "robots', '"robots'))
    droves.run(file, tmp_path / "study", worlds=200, overrides={"duration": 0.01}, device="cpu")
    drawn = np.genfromtxt(tmp_path / "study/worlds.csv", delimiter=",", names=True, deletechars="")[DAMPING]
    assert [drawn.min(), drawn.max()] == pytest.approx(found["interval"], abs=0.05 * np.ptp(found["interval"]))


@pytest.mark.parametrize("role", ["velocity", "torque"])
def test_other_measurements_are_compared_too(fit, damped, tmp_path, role):
    summary = fit(write_log(tmp_path / "log.csv", damped, ("time", "target", "position", role)))
    assert damping_of(summary) == pytest.approx(0.8, rel=0.02)
    assert summary["held_out"]["errors"][f"joint_{role}"]["after"] < 2 * NOISE[role]


def test_an_encoder_offset_is_found(fit, damped, tmp_path):
    for role in ("target", "position"):
        damped[f"shoulder.{role}"] = damped[f"shoulder.{role}"] + 0.2
    offset = "robots.arm.joints.shoulder.encoder_offset"
    summary = fit(write_log(tmp_path / "log.csv", damped), {DAMPING: [0, 2], offset: [-0.3, 0.3]})
    assert summary["parameters"][offset]["value"] == pytest.approx(0.2, abs=0.01)


def test_what_the_log_does_not_fix_is_named(fit, log_file):
    idle, gain = "robots.arm.links.lower.inertia.xx", "robots.arm.joints.shoulder.kd"
    found = fit(log_file, {idle: [0.0005, 0.002], DAMPING: [0, 2], gain: [0, 2]})["parameters"]
    assert not found[idle]["excited"]
    assert found[idle]["value"] == pytest.approx(0.001)
    assert found[idle]["interval"] == pytest.approx([0.0005, 0.002])
    assert found[DAMPING]["excited"]
    assert found[DAMPING]["confounded_with"] == [gain]
    assert found[DAMPING]["value"] + found[gain]["value"] == pytest.approx(1.3, rel=0.02)


def test_a_value_on_its_bound_is_named(fit, log_file):
    assert fit(log_file, {DAMPING: [0, 0.5]})["parameters"][DAMPING]["on_bound"]
    assert not fit(log_file)["parameters"][DAMPING]["on_bound"]


def test_tied_numbers_share_one_value(fit, log_file):
    found = fit(log_file, {"robots.arm.joints.*.damping": {"set": [0, 2], "shared": True}})["parameters"]
    assert 0 < found[DAMPING]["value"] == found["robots.arm.joints.elbow.damping"]["value"] < 0.8


def test_held_out_rows_do_not_move_the_fit(fit, damped, log_file, tmp_path):
    clean = fit(log_file, until=3)
    damped["shoulder.position"][damped["time"] > 3.1] += 0.3
    spoilt = fit(write_log(tmp_path / "spoilt.csv", damped), until=3)
    assert spoilt["parameters"] == clean["parameters"]
    assert spoilt["held_out"]["errors"]["joint_position"]["after"] > 0.1


def test_gaps_uneven_times_and_other_names(fit, damped, tmp_path):
    random = np.random.default_rng(0)
    damped["elbow.position"][random.random(1000) < 0.2] = np.nan
    kept = (random.random(1000) < 0.97) & (abs(damped["time"] - 2.3) > 0.2)
    log = {name: column[kept] for name, column in damped.items()}
    log["Stamp"], log["volts"] = log.pop("time") + 1.7e9, log["elbow.torque"]
    file = Path(write_log(tmp_path / "log.csv", log, ("Stamp", "volts", "target", "position")))
    file.write_text(file.read_text().replace("nan", ""))
    assert damping_of(fit(str(file), columns={"stamp": "time"}, ignore="volts")) == pytest.approx(0.8, rel=0.03)


def test_trials_in_one_file_are_like_several_files(arm, fit, tmp_path):
    logs = [made_log(arm, {DAMPING: 0.8}, seed, seconds=2) for seed in range(3)]
    for index, log in enumerate(logs):
        write_log(tmp_path / f"part{index}.csv", log)
    joined = {name: np.concatenate([log[name] for log in logs]) for name in logs[0]}
    joined["trial"] = np.repeat(range(3), 400)
    whole = fit(write_log(tmp_path / "all.csv", joined, ("trial", "time", "target", "position")))
    assert whole["parameters"] == fit(str(tmp_path / "part*.csv"))["parameters"]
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
def test_a_bad_recording_is_refused_with_its_line(fit, log_file, tmp_path, old, new, message):
    Path(log_file).write_text(Path(log_file).read_text().replace(old, new))
    with pytest.raises(droves.InputError, match=message):
        fit(log_file)
    assert not (tmp_path / "out/fit.json").exists()


@pytest.mark.parametrize(
    ("bounds", "message"), [([1, 0], "lower bound below"), ([-1, 1], "cannot be"), (1, "two bounds")]
)
def test_bad_bounds_are_refused(fit, log_file, bounds, message):
    with pytest.raises(droves.InputError, match=message):
        fit(log_file, {DAMPING: bounds})


def test_ctrl_c_keeps_the_best_so_far_and_a_second_fit_keeps_out(arm, cli, executable, tmp_path):
    log = write_log(tmp_path / "log.csv", made_log(arm, TRUTH, seed=0, seconds=40))
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump(arm | {"fit": {"recording": log, "vary": VARY}}))
    words = ["fit", tmp_path / "arm.yaml", "--out", tmp_path / "out", "--device=cpu"]
    with subprocess.Popen([executable, *words], stdout=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stdout if "CMA-ES" in line)
            process.send_signal(signal.SIGINT)
            assert "best values so far" in process.communicate(timeout=60)[0]
        finally:
            process.kill()
    summary = json.loads((tmp_path / "out/fit.json").read_text())
    error = summary["fitted"]["errors"]["joint_position"]
    assert (process.returncode, summary["finished"]) == (-signal.SIGINT, False)
    assert error["after"] < error["before"]
    assert re.search(r"fit\.json exists.*--overwrite", cli(*words, code=2).stderr)


@pytest.mark.filterwarnings("ignore::droves.ConfigWarning")
def test_a_real_go2_is_followed_within_ten_milliradians(shared, tmp_path, device):
    file, overrides = real_config("go2", shared)
    droves.fit(file, tmp_path, overrides=overrides, device=device, quiet=True)
    assert error_in_one_go(tmp_path / "fitted.yaml", {}, overrides["fit.recording"], 15) <= 0.010


def test_real_tosses_are_followed_as_well_as_by_mujoco(shared, tmp_path):
    """The bounds are MuJoCo's errors in docs/physics.md. The distances are level, and a toss magnifies rounding."""
    file, overrides = real_config("cube", shared)
    errors = droves.fit(file, tmp_path, overrides=overrides, device="cpu", quiet=True)["held_out"]["errors"]
    assert errors["position"]["after"] / CUBE_WIDTH == pytest.approx(0.140, abs=0.004)
    assert np.degrees(errors["rotation"]["after"]) <= 17.6
