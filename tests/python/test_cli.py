"""The command line, run as a user would run it."""

import csv
import json
import os
import pty
import select
import signal
import subprocess
import time

import numpy as np
import pytest
from studies import contents

import droves

SHORT = ("--set", "duration=0.1")
STEPS = 20

PENDULUM = """\
<robot name="pendulum">
  <link name="world"/>
  <link name="bob">
    <inertial>
      <origin xyz="0.5 0 0"/>
      <mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="hinge" type="continuous">
    <parent link="world"/>
    <child link="bob"/>
    <axis xyz="0 1 0"/>
  </joint>
</robot>
"""
ROBOT = "robots:\n  - name: swing\n    urdf: pendulum.urdf\n"


def read_rows(folder):
    with open(folder / "worlds.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_summary(folder):
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def column(rows, name, dtype=np.float64):
    return np.array([row[name] for row in rows], dtype=dtype)


# Results.


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_rows_hold_exactly_what_the_simulator_computes(cli, tmp_path, quadruped, device, precision):
    cli(
        "run",
        quadruped,
        "--out",
        "out",
        "--worlds",
        7,
        "--seed",
        3,
        "--device",
        device,
        "--precision",
        precision,
        *SHORT,
    )
    sim = droves.Simulator(quadruped, worlds=7, seed=3, device=device, precision=precision)
    sim.step_with_control(STEPS)

    vectors = {"position": "xyz", "orientation": "xyzw", "velocity": "xyz", "angular_velocity": "xyz"}
    body = [f"dog.{vector}.{part}" for vector, parts in vectors.items() for part in parts]
    names = [*sim.sample_names, *body, *(f"{joint}.position" for joint in sim.joint_names)]
    rows = read_rows(tmp_path / "out")
    assert list(rows[0]) == ["world", *names, "status", "unsettled_steps"]
    assert [(row["world"], row["status"]) for row in rows] == [(str(world), "0") for world in range(7)]
    written = np.column_stack([column(rows, name, sim.q.dtype) for name in names])
    np.testing.assert_array_equal(written, np.hstack([sim.samples[:], sim.q[:, :7], sim.v[:, :6], sim.q[:, 7:]]))


def test_summary_describes_the_run_and_its_rows(cli, tmp_path, quadruped, device):
    seed = 2**64 - 1
    cli("run", quadruped, "--out", "a/b", "--worlds", 9, "--seed", seed, "--device", device, "--precision=f64", *SHORT)
    summary, rows = read_summary(tmp_path / "a/b"), read_rows(tmp_path / "a/b")

    facts = {"format_version": 2, "droves_version": droves.__version__, "precision": "f64", "worlds": 9, "seed": seed}
    facts |= {"steps": STEPS, "timestep": 0.005, "valid_worlds": 9, "warnings": []}
    assert {key: summary[key] for key in facts} == facts
    assert summary["device"].startswith(device)
    assert summary["timing"]["steps_per_second"] == pytest.approx(9 * STEPS / summary["timing"]["simulation_seconds"])
    assert list(summary["columns"]) == list(rows[0])[1:-2]
    for name, figures in summary["columns"].items():
        values = column(rows, name)
        expected = {"mean": values.mean(), "std": values.std(ddof=1), "min": values.min(), "max": values.max()}
        assert {key: figures[key] for key in expected} == pytest.approx(expected, rel=1e-9)


def test_rows_do_not_depend_on_batch_size_or_threads(cli, tmp_path, quadruped, device):
    def lines(out, *options):
        cli("run", quadruped, "--out", out, "--device", device, "--set", "duration=0.05", *options)
        return (tmp_path / out / "worlds.csv").read_bytes().splitlines()

    # The large batch is cut into several chunks on the CPU.
    small, large = lines("small", "--worlds", 5, "--threads", 1), lines("large", "--worlds", 4100, "--threads", 3)
    assert small == large[:6]
    assert len({line.split(b",", 1)[1] for line in large}) == 4101
    assert large[-1].startswith(b"4099,")
    assert lines("reseeded", "--worlds", 5, "--seed", 1)[1:] != small[1:]


def test_odd_names_survive_in_both_files(cli, tmp_path):
    name = 'bäll, "the" first'
    (tmp_path / "scene.yaml").write_text(f"objects: [{{name: '{name}', sphere: 0.1}}]", encoding="utf-8")
    cli("run", "scene.yaml", "--out", "out")
    assert float(read_rows(tmp_path / "out")[0][f"{name}.position.z"]) < -1
    assert f"{name}.position.z" in read_summary(tmp_path / "out")["columns"]


def test_failed_worlds_are_kept_counted_and_reported(cli, tmp_path, device):
    (tmp_path / "scene.yaml").write_text("worlds: 3\ngravity: [0, 0, -1e15]\nobjects: [{name: ball, sphere: 0.1}]")
    result = cli("run", "scene.yaml", "--out", "out", "--device", device, "--quiet")
    assert "3 of 3 worlds stopped with status 4 (diverged)" in result.stderr
    assert [row["status"] for row in read_rows(tmp_path / "out")] == ["4"] * 3
    summary = read_summary(tmp_path / "out")
    assert summary["numerical_failures"]["count"] == summary["numerical_failures"]["by_status"]["diverged"] == 3
    assert summary["columns"]["ball.position.z"]["mean"] is None


def test_results_are_replaced_only_when_asked(cli, tmp_path, quadruped):
    run = ("run", quadruped, "--out", "out", *SHORT)
    cli(*run, "--worlds", 2)
    (tmp_path / "out" / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    assert "--overwrite" in cli(*run, "--worlds", 3, code=2).stderr
    cli(*run, "--overwrite", "--set", "timestep=-1", code=2)
    assert contents(tmp_path) == before
    cli(*run, "--worlds", 3, "--overwrite")
    assert len(read_rows(tmp_path / "out")) == 3
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"


# What is printed.


def test_it_says_which_device_it_took_and_why(cli, quadruped):
    result = cli("run", quadruped, "--out", "out", "--worlds", 2, *SHORT)
    reason = droves.why_no_gpu()
    assert result.stderr.startswith("device: cpu" if reason else "device: cuda:0")
    assert (f"no GPU: {reason}" in result.stderr) == bool(reason)
    assert result.stderr.count("\n") == 1, "a pipe gets no progress bar"
    assert f"2 worlds x {STEPS} steps" in result.stdout


def test_quiet_prints_nothing(cli, quadruped):
    result = cli("run", quadruped, "--out", "out", "--worlds", 2, "--quiet", *SHORT)
    assert result.stdout + result.stderr == ""


def test_a_terminal_shows_progress_and_ctrl_c_stops_the_run(executable, tmp_path, quadruped, device):
    screen, terminal = pty.openpty()
    command = [executable, "run", quadruped, "--out", tmp_path, "--device", device, "--set", "duration=1e6"]
    process = subprocess.Popen(command, stderr=terminal)
    try:
        shown, deadline = b"", time.monotonic() + 30
        while b"] 0%" not in shown and time.monotonic() < deadline:
            if select.select([screen], [], [], 1)[0]:
                shown += os.read(screen, 4096)
        assert b"] 0%" in shown
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=10) == -signal.SIGINT
    finally:
        process.kill()
        process.wait()
        os.close(screen)
        os.close(terminal)
    assert sorted(os.listdir(tmp_path)) == ["resolved.yaml", "run.json"]


def test_version_and_help(cli):
    assert cli("--version").stdout == f"droves {droves.__version__}\n"
    assert "bench" in cli("--help").stdout
    assert "--overwrite" in cli("run", "--help").stdout


# The benchmark.


def test_bench_reports_each_batch(cli, tmp_path, quadruped, device):
    started = time.monotonic()
    result = cli("bench", "--worlds", 3, "--worlds", 8, quadruped, "--json", "--repeats", 3, "--device", device, *SHORT)
    elapsed = time.monotonic() - started
    entries = json.loads(result.stdout)

    assert [(entry["worlds"], entry["steps"], entry["failed_worlds"]) for entry in entries] == [
        (3, STEPS, 0),
        (8, STEPS, 0),
    ]
    for entry in entries:
        assert entry["worlds"] * STEPS / elapsed < entry["min_steps_per_second"] <= entry["steps_per_second"]
        assert entry["steps_per_second"] <= entry["max_steps_per_second"]
        assert entry["bytes_per_world"] > 4 * (19 + 18)
        assert entry["device"].startswith(device)
        assert 0 < entry["seconds_to_first_step"] < elapsed

    cli("run", quadruped, "--out", "out", "--worlds", 8, "--device", device, *SHORT)
    mean_height = read_summary(tmp_path / "out")["columns"]["dog.position.z"]["mean"]
    assert entries[1]["mean_base_height"] == pytest.approx(mean_height, rel=1e-14)


def test_bench_hash_follows_the_state_and_not_the_repeats(cli, quadruped):
    def state_hash(*options):
        return json.loads(cli("bench", quadruped, "--worlds", 4, "--json", *SHORT, *options).stdout)[0]["state_hash"]

    once = state_hash("--repeats", 1)
    assert once == state_hash("--repeats", 2)
    assert once != state_hash("--seed", 1)
    assert once in cli("bench", quadruped, "--worlds", 4, *SHORT).stdout.splitlines()[1]


def test_bench_takes_the_configs_worlds_and_has_no_height_without_a_free_body(cli, repo):
    [entry] = json.loads(cli("bench", repo / "configs" / "arm.yaml", "--set", "worlds=2", "--json", *SHORT).stdout)
    assert (entry["worlds"], entry["mean_base_height"]) == (2, None)


# Bad input.

BAD_SCENES = {
    "missing config": (None, PENDULUM, ["scene.yaml"]),
    "missing URDF": (ROBOT, None, ["scene.yaml:3", "pendulum.urdf"]),
    "broken YAML": ("worlds: 2\ngravity: [0, 0}\n", None, ["scene.yaml:2"]),
    "broken XML": (ROBOT, PENDULUM.replace('<mass value="1"/>', "<mass value=1/>"), ["pendulum.urdf:6"]),
    "unknown key": (ROBOT + "timestpe: 0.01\n", PENDULUM, ["scene.yaml:4", "timestpe", "timestep"]),
    "pattern without a match": (
        ROBOT + '    joints:\n      "hnge*": {kp: 1}\n',
        PENDULUM,
        ["scene.yaml:5", "hnge*", "hinge"],
    ),
    "negative time step": (ROBOT + "timestep: -0.01\n", PENDULUM, ["scene.yaml:4", "timestep", "-0.01"]),
    "too many worlds": (ROBOT + "worlds: 1000000000000\n", PENDULUM, ["scene.yaml:4", "worlds", "memory"]),
}


@pytest.mark.parametrize("case", BAD_SCENES)
def test_a_bad_scene_is_refused_alike_everywhere(cli, tmp_path, monkeypatch, device, case):
    config, urdf, expected = BAD_SCENES[case]
    for name, text in {"scene.yaml": config, "pendulum.urdf": urdf}.items():
        if text is not None:
            (tmp_path / name).write_text(text)
    before = contents(tmp_path)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(droves.InputError) as raised:
        droves.Simulator("scene.yaml", device=device)

    ran = cli("run", "scene.yaml", "--out", "out", "--device", device, code=2)
    benched = cli("bench", "scene.yaml", "--json", "--device", device, code=2)
    for message in (ran.stderr, benched.stderr, str(raised.value)):
        assert [part for part in expected if part not in message] == [], message
    assert ran.stdout + benched.stdout == ""
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--worlds", "0"], "at least 1"),
        (["--worlds", "-3"], "at least 1"),
        (["--worlds", "1.5"], "whole number"),
        (["--worlds", "1000000000000"], "memory"),
        (["--worlds", "9" * 30], "at most"),
        (["--seed", "-1"], "--seed"),
        (["--threads", "-1"], "--threads"),
        (["--precision", "f16"], "f32 or f64"),
        (["--device", "tpu"], "tpu"),
        (["--device", "cuda:99"], "cuda:99"),
        (["--set", "timestep"], "timestep"),
        (["--set", "timestpe=1"], "timestpe"),
        (["--set", "robots.cat.position.z=1"], "cat"),
        (["--set", "duration=1e30"], "duration"),
        (["--fast"], "--fast"),
    ],
)
def test_a_bad_option_is_refused(cli, tmp_path, quadruped, options, expected):
    assert expected in cli("run", quadruped, "--out", "out", *options, code=2).stderr
    assert expected in cli("bench", quadruped, *options, code=2).stderr
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [([], "no command"), (["walk"], "walk"), (["run", "scene.yaml"], "--out"), (["bench"], "CONFIG")],
)
def test_bad_usage_is_refused(cli, arguments, expected):
    assert expected in cli(*arguments, code=2).stderr


@pytest.mark.parametrize("out", ["file", "file/inside", "taken", "/proc", ""])
def test_an_unusable_folder_is_refused_before_simulating(cli, tmp_path, quadruped, out):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "taken" / "worlds.csv").mkdir(parents=True)
    before = contents(tmp_path)
    # Simulating this duration first would run into the time limit.
    result = cli("run", quadruped, "--out", out, "--overwrite", "--set", "duration=1e6", code=2)
    assert f"error: {out}" in result.stderr
    assert contents(tmp_path) == before


def test_cuda_without_a_gpu_is_an_error(cli, quadruped):
    no_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "cuda" in cli("run", quadruped, "--out", "out", "--device", "cuda", code=2, env=no_gpu).stderr


@pytest.mark.parametrize("name", ["my robots é 腕", os.fsdecode(b"lat\xe9n")])
def test_any_name_of_a_folder_or_file_will_do(cli, tmp_path, repo, name):
    (tmp_path / name).mkdir()
    urdf, config = f"{name}/{name}.URDF", f"{name}/{name}.YML"
    (tmp_path / urdf).write_bytes((repo / "models/cart_pole.urdf").read_bytes())
    cli("init", urdf, "--out", config, errors="replace")
    cli("inspect", config, errors="replace")
    cli("run", config, "--out", "out", "--worlds", 2, "--set", f"robots.*.urdf={name}.URDF")
    cli("run", config, "--out", "out", "--worlds", 2, "--set", f"robots.*.urdf={name}.URDF", "--resume")
    cli("replay", "out", "--world", 1, "--out", "again")


def test_a_study_in_a_folder_whose_name_is_latin_1_is_replayed(tmp_path):
    config = tmp_path / os.fsdecode(b"d\xe4t") / "ball.yaml"
    config.parent.mkdir()
    config.write_text("ground: {}\nobjects: [{name: ball, sphere: 0.1, position: [0, 0, 1]}]")
    droves.run(config, tmp_path / "study", device="cpu")
    assert droves.replay(tmp_path / "study", 0, tmp_path / "replay")["replay"]["matches"]
