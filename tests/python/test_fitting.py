"""`droves fit`, on logs of a made arm whose numbers are known, and on real recordings."""

import functools
import json
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from made_logs import DAMPING, NOISE, damped_log, damping_of, fit_arm, held_out_error, written

import droves
from benchmarks.fitting import CUBE_WIDTH, TRUTH, VARY, arm_in, error_in_one_go, made_log, real_config, write_log

pytest.importorskip("cmaes")


@pytest.fixture
def arm(tmp_path):
    return arm_in(tmp_path)


@pytest.fixture
def fit(tmp_path):
    return functools.partial(fit_arm, tmp_path)


@pytest.fixture
def damped(tmp_path):
    return damped_log(tmp_path)


@pytest.fixture
def log_file(damped, tmp_path):
    return write_log(tmp_path / "log.csv", damped)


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
    assert held_out_error(summary, role) < 1.5 * NOISE[role]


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


def test_an_unlimited_number_leaves_the_summary_valid(fit, log_file, tmp_path):
    effort = "robots.arm.joints.elbow.effort"
    assert fit(log_file, {DAMPING: [0, 2], effort: [1, 100]})["parameters"][effort]["before"] is None
    assert "Infinity" not in (tmp_path / "out/fit.json").read_text()


def test_a_delay_is_rounded_within_its_bounds(fit, tmp_path):
    log, delay = written(tmp_path, damped_log(tmp_path, {"robots.arm.delay": 0.02})), "robots.arm.joints.elbow.delay"
    found = fit(log, {DAMPING: [0, 2], "robots.arm.delay": [0, 0.014]})["parameters"][delay]
    assert (found["value"], found["unrounded"], found["on_bound"]) == (pytest.approx(0.01), pytest.approx(0.014), True)
    with pytest.raises(droves.InputError, match=r"whole steps of 0\.005 s"):
        fit(log, {"robots.arm.delay": [0.011, 0.014]})


@pytest.mark.parametrize(("delay", "is_between"), [(0.0125, True), (0.015, False)])
def test_a_delay_between_two_steps_is_named(fit, tmp_path, delay, is_between):
    fine = damped_log(tmp_path, TRUTH | {"timestep": 0.0025, "robots.arm.delay": delay}, seconds=10)
    summary = fit(written(tmp_path, {name: column[::2] for name, column in fine.items()}), VARY)
    assert summary["timestep_too_long"] == is_between


def test_a_tilted_base_is_found_and_written_as_an_orientation(fit, tmp_path):
    tilt = [0, np.sin(0.15), 0, np.cos(0.15)]
    log = written(tmp_path, damped_log(tmp_path, {"robots.arm.orientation": tilt}))
    found = fit(log, {DAMPING: [0, 2], "robots.arm.pitch": [-0.5, 0.5]})["parameters"]
    assert found["robots.arm.pitch"]["value"] == pytest.approx(0.3, abs=0.01)
    assert error_in_one_go(tmp_path / "out/fitted.yaml", {}, Path(log), 2) < 0.002


def test_an_inertia_is_fitted_as_it_stands_beside_its_mass(fit, tmp_path):
    link = "robots.arm.links.lower"
    log = written(tmp_path, damped_log(tmp_path, {link: {"mass": 0.5, "inertia": [0.002, 0.02, 0.02]}}))
    vary = {DAMPING: [0, 2], f"{link}.mass": [0.2, 2], f"{link}.inertia": {"scale": [0.5, 4]}}
    assert fit(log, vary)["parameters"][f"{link}.inertia.yy"]["value"] == pytest.approx(0.02, rel=0.05)
    assert error_in_one_go(tmp_path / "out/fitted.yaml", {}, Path(log), 2) < 0.002


def test_a_draw_that_would_hide_a_fitted_value_is_named(fit, log_file):
    with pytest.warns(droves.ConfigWarning, match="damping from a range without the fitted value"):
        fit(log_file, scene={"randomize": {DAMPING: {"uniform": [0, 0.1]}}})


def test_a_robot_from_a_stand_is_trained_on_the_ground_with_all_its_numbers(repo, tmp_path):
    legged_config = pytest.importorskip("droves.training.legged_config")
    knee = "robots.dog.joints.front_left_calf_joint"
    overrides = {knee: {"effort": 11}, "robots.dog.position.z": 0.35, "ground.friction": 0.4}
    found = droves.fit(repo / "configs/fit.yaml", tmp_path, overrides=overrides, device="cpu", quiet=True)["parameters"]
    truth = {"armature": 0.015, "damping": 0.1, "friction": 0.2, "delay": 0.01}
    for name, entry in found.items():
        assert entry["value"] == pytest.approx(truth[name.rpartition(".")[2]], rel=0.05)
    derived = yaml.safe_load(legged_config.derive(tmp_path / "fitted.yaml", tmp_path, rough=False))
    joint = derived["robots"][0]["joints"]["front_left_calf_joint"]
    assert joint == pytest.approx({"effort": 11} | {key: found[f"{knee}.{key}"]["value"] for key in truth})
    assert derived["randomize"]["ground.friction"] == {"uniform": [0.2, 0.6]}
    assert derived["worlds"] > 1000
    assert len(droves.Simulator(tmp_path / "fitted.yaml", 1, device="cpu").free_bodies) == 1


def test_held_out_rows_do_not_move_the_fit(fit, damped, log_file, tmp_path):
    clean = fit(log_file, until=3)
    damped["shoulder.position"][damped["time"] > 3.1] += 0.3
    spoilt = fit(write_log(tmp_path / "spoilt.csv", damped), until=3)
    assert spoilt["parameters"] == clean["parameters"]
    assert spoilt["held_out"]["errors"]["joint_position"]["after"] > 0.1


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
    assert all(entry["interval"] == entry["bounds"] for entry in summary["parameters"].values())
    text = (tmp_path / "out/fitted.yaml").read_text()
    assert ("stopped early" in text, "uniform" in text) == (True, False)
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
