"""Result folders: the same rows however a study is cut up, resuming, and replays."""

import csv
import json
import os
import random
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from studies import (
    CONTROLLER,
    FINISHED,
    MEASURES,
    chunks_in,
    contents,
    results_of,
    rows_of,
    sets,
    started,
    study,
    wait_until,
)

import droves

LONG = "--set=duration=1e5", "--set=early_stop=false", "--set=record=false"


def limited_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


# The same results.


@pytest.mark.parametrize("control", ["random", "sobol", "policy"])
def test_results_do_not_depend_on_chunks_or_threads_and_replay_exactly(cli, repo, tmp_path, device, control):
    run = study(repo, control, device)
    cli(*run, "--out", "whole", "--threads", 1)
    cli(*run, "--out", "cut", "--chunk", 7, "--threads", 3)
    assert results_of(tmp_path / "cut") == results_of(tmp_path / "whole")
    assert sorted(os.listdir(tmp_path / "cut")) == FINISHED

    lines = rows_of(tmp_path / "whole")
    rows = list(csv.DictReader(line.decode() for line in lines))
    assert [row["world"] for row in rows] == [str(world) for world in range(61)]
    assert {row["far"] == "" for row in rows} == {True, False}
    for outcome in "01":
        world = max(int(row["world"]) for row in rows if row["failed"] == outcome)
        cli("replay", "cut", "--world", world, "--out", f"replay{outcome}")
        assert rows_of(tmp_path / f"replay{outcome}") == [lines[0], lines[1 + world]]


@pytest.mark.parametrize("control", ["random", "policy"])
def test_a_smaller_run_has_the_first_rows_of_a_larger_one(cli, repo, tmp_path, control):
    cli(*study(repo, control), "--out", "large")
    cli(*study(repo, control), "--out", "small", "--worlds", 9, "--chunk", 1)
    assert rows_of(tmp_path / "small") == rows_of(tmp_path / "large")[:10]


def test_many_rows_come_out_in_order(cli, tmp_path):
    scene = "duration: 0.005\nobjects: [{name: ball, sphere: 0.1}]\nrandomize: {gravity.z: {uniform: [-9, -1]}}"
    (tmp_path / "ball.yaml").write_text(scene)
    cli("run", "ball.yaml", "--out", "out", "--worlds", 60_000, "--device", "cpu", "--precision", "f64")
    table = np.genfromtxt(tmp_path / "out/worlds.csv", delimiter=",", skip_header=1, usecols=(0, 1, 11))
    np.testing.assert_array_equal(table[:, 0], np.arange(60_000))
    np.testing.assert_allclose(table[:, 2], 0.005 * table[:, 1], rtol=1e-12)


def test_the_resolved_config_gives_the_same_rows_from_anywhere(cli, repo, tmp_path):
    overrides = [
        "robots.dog.joints.*.kp=12",  # a pattern that the config already has
        "robots.dog.position.z=0.4",  # a part of a list
        "robots.dog.position=[0, 0, 0.5]",
        "randomize.ground.friction.uniform.low=0.1",
        "objects=[{name: 'null', sphere: 0.1, count: 2, position: [1, 0, 1]}, {name: 'a: [b, #c', sphere: 0.1}]",
        "timestep=0.004",
    ]
    cli(*study(repo), *sets(overrides), "--out", "first", "--worlds", 5, "--seed", 8)
    text = (tmp_path / "first/resolved.yaml").read_text()
    assert "\nworlds: 5\nseed: 8\n" in text
    assert "\ntimestep: 0.004\n" in text
    cli("run", "first/resolved.yaml", "--out", "second", "--device", "cpu")
    assert rows_of(tmp_path / "second") == rows_of(tmp_path / "first")
    assert (tmp_path / "second/resolved.yaml").read_text() == text


# Nothing lost.


@pytest.mark.parametrize("control", ["random", "policy"])
def test_a_run_that_is_killed_again_and_again_gives_the_same_results(cli, executable, repo, tmp_path, control):
    run = [*study(repo, control), "--threads", 1, "--worlds", 150]
    start = time.monotonic()
    cli(*run, "--out", "whole")
    lifetime = (time.monotonic() - start) / 3
    chance, out = random.Random(), tmp_path / "out"
    while not (out / "summary.json").exists():
        with started(
            [executable, *run, "--out", out, "--resume", "--chunk", chance.randint(1, 9)], tmp_path
        ) as process:
            time.sleep(chance.uniform(0, lifetime))
            assert process.poll() in (None, 0), process.stderr.read()
        lifetime *= 1.05
    cli(*run, "--out", out, "--resume")
    assert results_of(out) == results_of(tmp_path / "whole")
    assert sorted(os.listdir(out)) == FINISHED


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_says_how_to_go_on(cli, executable, repo, tmp_path, stop):
    run = [*study(repo), "--threads", 1, "--worlds", 400, "--chunk", 2]
    with started([executable, *run, "--out", "my out", "--overwrite"], tmp_path) as process:
        wait_until(lambda: chunks_in(tmp_path / "my out"), process)
        process.send_signal(stop)
        assert process.wait(5) == -stop
        command = shlex.split(process.stderr.read().splitlines()[-1])
    assert "--resume to finish it" in cli(*run, "--out", "my out", code=2).stderr
    assert "from before" in cli(*command[1:]).stdout
    assert len(rows_of(tmp_path / "my out")) == 401
    before = contents(tmp_path)
    assert "All 400 worlds were already done" in cli(*command[1:]).stdout
    assert contents(tmp_path) == before


def test_a_full_disk_loses_nothing(cli, repo, tmp_path):
    run = [*study(repo), "--worlds", 200]
    cli(*run, "--out", "whole")
    sizes = {name: (tmp_path / "whole" / name).stat().st_size for name in FINISHED}
    assert sizes["worlds.csv"] < sizes["report.html"]
    limits = {"run.json": 100, "0+200.chunk": sizes["run.json"], "worlds.csv": sizes["worlds.csv"] - 1}
    for name, limit in (limits | {"report.html": sizes["report.html"] // 2 + sizes["worlds.csv"] // 2}).items():
        result = cli(*run, "--out", "out", "--resume", "--chunk", 200, code=1, **limited_to(limit))
        assert f"{name}: cannot be written: File too large" in result.stderr
        assert not list((tmp_path / "out").rglob("*.partial"))
        assert not (tmp_path / "out/summary.json").exists()
    assert result.stderr.endswith("--resume\n")
    assert "already done" in cli(*run, "--out", "out", "--resume").stdout
    assert results_of(tmp_path / "out") == results_of(tmp_path / "whole")


def test_damaged_and_foreign_chunks_are_simulated_again(cli, repo, tmp_path):
    run = [*study(repo), "--chunk", 8]
    cli(*run, "--out", "whole")
    cli(*run, "--out", "out", "--shard", "0/2")
    cli(*run, "--out", "other", "--shard", "0/2", "--seed", 1)
    flipped, cut, foreign, _ = chunks_in(tmp_path / "out")
    flipped.write_bytes(bytes(byte ^ (at == 99) for at, byte in enumerate(flipped.read_bytes())))
    cut.write_bytes(b"")
    shutil.copy(tmp_path / "other/chunks" / foreign.name, foreign)
    for name in ("chunks/0+8.chunk.partial", "worlds.csv.partial", "chunks/notes.txt"):
        (tmp_path / "out" / name).write_text("left over")
    assert cli(*run, "--out", "out", "--resume").stderr.count("is damaged") == 3
    assert results_of(tmp_path / "out") == results_of(tmp_path / "whole")
    assert sorted(map(str, contents(tmp_path / "out"))) == ["chunks", "chunks/notes.txt", *FINISHED]


def test_two_runs_cannot_share_a_folder(cli, executable, repo, tmp_path):
    run = [*study(repo), *LONG, "--out", "out", "--threads", 1]
    with started([executable, *run], tmp_path) as process:
        wait_until((tmp_path / "out/resolved.yaml").exists, process)
        wait_until(lambda: not (tmp_path / "out/.droves.turn").exists(), process)  # it has set the folder up
        before = contents(tmp_path)
        for options in ([], ["--resume"], ["--overwrite", "--seed", 1], ["--shard", "1/2"]):
            assert "another droves is writing to it" in cli(*run, *options, code=2).stderr
        assert contents(tmp_path) == before
    cli(*study(repo), "--out", "out")  # there were no results yet, and the lock has gone with its process


# Refusals.

PROJECT = {
    "scene.yaml": """
worlds: 4
duration: 0.04
terrain: {heights: ground.csv, cell: 1}
robots: [{name: dog, urdf: dog.urdf, position: [0, 0, 1], joints: {"*": {kp: 20}}}]
objects: [{name: rock, mesh: rock.obj, position: [0.5, 0, 1]}]
samples: cases.csv
control: {type: trajectory, file: motion.csv}
""",
    "ground.csv": "0,0\n0,0.1\n",
    "rock.obj": "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
    "cases.csv": "objects.rock.mass\n1\n2\n3\n4\n",
    "motion.csv": "time,*\n0,0\n1,0.2\n",
}
RUN = "run", "project/scene.yaml", "--device", "cpu", "--out", "out"


@pytest.fixture
def project(repo, tmp_path):
    """A config with an input of every kind."""
    folder = tmp_path / "project"
    folder.mkdir()
    shutil.copy(repo / "models/quadruped.urdf", folder / "dog.urdf")
    for name, text in PROJECT.items():
        (folder / name).write_text(text)
    return folder


def test_resume_and_replay_name_the_input_that_changed(cli, project, tmp_path):
    cli(*RUN, "--shard", "0/2")
    cli(*RUN[:-1], "done")
    for file in project.iterdir():
        text = file.read_text()
        file.write_text(text + "\n")
        before = contents(tmp_path)
        assert f"{file} has changed" in cli(*RUN, "--resume", code=2).stderr
        if file.name != "scene.yaml":  # of which the folder has its own copy
            assert f"{file} has changed" in cli("replay", "done", "--world", 1, "--out", "one", code=2).stderr
        assert contents(tmp_path) == before
        file.write_text(text)

    (project / "scene.yaml").write_text("something else")
    cli("replay", "done", "--world", 1, "--out", "one")
    cli("run", "out/resolved.yaml", *RUN[2:], "--resume")
    assert rows_of(tmp_path / "out") == rows_of(tmp_path / "done")


def test_a_changed_policy_is_refused(cli, repo, tmp_path):
    policy = shutil.copy(repo / "models/quadruped_walk.onnx", tmp_path)
    run = [*study(repo, "policy"), f"--set=control.file={policy}", "--worlds", 2, "--out", "out"]
    cli(*run, "--shard", "0/2")
    with open(policy, "ab") as file:
        file.write(b"\x32\x01x")  # a doc_string
    assert "quadruped_walk.onnx has changed" in cli(*run, "--resume", code=2).stderr


def test_a_project_that_has_moved_resumes(cli, project, tmp_path):
    cli(*RUN, "--shard", "0/2")
    project.rename(tmp_path / "moved")
    assert "2 from before" in cli("run", "moved/scene.yaml", *RUN[2:], "--resume").stdout


@pytest.mark.parametrize(
    ("options", "stored", "expected"),
    [
        (["--seed", 5], {}, "the seed was 0, and is now 5"),
        (["--worlds", 8], {}, "the number of worlds was 4, and is now 8"),
        (["--precision", "f64"], {}, "the precision was f32, and is now f64"),
        (["--set", "duration=0.05"], {}, 'where it had "duration: 0.04", it now has "duration: 0.05"'),
        (["--overwrite"], {}, "excludes"),
        ([], {"droves_version": "0.0.1"}, f"the version of droves was 0.0.1, and is now {droves.__version__}"),
        ([], {"device_kind": "cuda (NVIDIA T4)"}, "the kind of device was cuda (NVIDIA T4), and is now cpu"),
        ([], {"format_version": 99}, "run.json: has format version 99"),
        ([], {"inputs": None}, "run.json: is damaged"),
    ],
)
def test_resume_refuses_another_run(cli, project, tmp_path, options, stored, expected):
    cli(*RUN, "--shard", "0/2")
    manifest = tmp_path / "out/run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | stored))
    before = contents(tmp_path)
    assert expected in cli(*RUN, "--resume", *options, code=2).stderr
    assert contents(tmp_path) == before


def test_a_run_begun_on_the_cpu_does_not_go_on_with_cuda(cli, project, gpu):
    cli(*RUN, "--shard", "0/2")
    result = cli(*RUN[:2], *RUN[4:], "--device", gpu, "--resume", code=2)
    assert "and is now cuda (" in result.stderr


@pytest.mark.parametrize("name", ["worlds.csv", "report.html", "resolved.yaml", "run.json"])
def test_somebody_elses_file_is_not_replaced_unasked(cli, project, tmp_path, name):
    (tmp_path / "out").mkdir()
    for own in (name, "trajectories.csv"):
        (tmp_path / "out" / own).write_text("mine")
    before = contents(tmp_path)
    for options in ([], ["--resume"]):
        assert name in cli(*RUN, *options, code=2).stderr
    assert contents(tmp_path) == before
    cli(*RUN, "--overwrite")
    assert (tmp_path / "out/trajectories.csv").read_text() == "mine"


def test_an_input_is_never_replaced(cli, project, tmp_path):
    (project / "cases.csv").rename(project / "worlds.csv")
    before = contents(tmp_path)
    result = cli(*RUN[:-1], "project", "--overwrite", "--set", "samples=worlds.csv", code=2)
    assert "worlds.csv: is an input of this study" in result.stderr
    assert contents(tmp_path) == before


def test_overwrite_leaves_nothing_of_the_old_run_once_the_new_one_is_whole(cli, repo, project, tmp_path):
    cli(*study(repo), "--out", "out")
    old = results_of(tmp_path / "out")
    cli(*study(repo), "--seed", 5, "--out", "out", "--overwrite", "--shard", "0/2")
    assert results_of(tmp_path / "out") == old
    cli(*study(repo), "--seed", 5, "--out", "out", "--shard", "1/2")
    cli("merge", "out")
    assert sorted(os.listdir(tmp_path / "out")) == FINISHED
    cli(*study(repo), "--seed", 5, "--out", "whole")
    assert results_of(tmp_path / "out") == results_of(tmp_path / "whole") != old
    cli(*RUN, "--overwrite")
    assert sorted(os.listdir(tmp_path / "out")) == [name for name in FINISHED if name != "trajectories.csv"]


def test_overwrite_keeps_old_replays_and_says_so(cli, project, tmp_path):
    cli(*RUN)
    (tmp_path / "out/replay-notes").mkdir()
    assert "replays" not in cli(*RUN, "--overwrite").stderr
    for world in (0, 1):
        cli("replay", "out", "--world", world, "--out", f"out/replay-{world}")
    before = contents(tmp_path / "out/replay-0")
    assert "out: replays of an earlier study are left in it: replay-0 and 1 more" in cli(*RUN, "--overwrite").stderr
    assert contents(tmp_path / "out/replay-0") == before


# Replays.


def test_a_replay_has_every_step_and_works_from_anywhere(cli, executable, project, tmp_path):
    cli(*RUN, "--precision", "f64", "--set", "objects.rock.name==rock", "--set", "samples=false")
    (tmp_path / "elsewhere").mkdir()
    subprocess.run([executable, "replay", "../out", "--world=2", "--out=one"], cwd=tmp_path / "elsewhere", check=True)
    one = tmp_path / "elsewhere/one"
    assert sorted(os.listdir(one)) == FINISHED
    summary = json.loads((one / "summary.json").read_text())
    stored = np.fromfile(tmp_path / "out/hashes.bin", "<u8")[2]
    assert summary["replay"] == {"world": 2, "matches": True} | dict.fromkeys(
        ("state_hash", "stored_hash"), f"{stored:016x}"
    )
    [row] = csv.DictReader((one / "worlds.csv").read_text().splitlines())
    instants = list(csv.DictReader((one / "trajectories.csv").read_text().splitlines()))
    assert [float(instant["time"]) for instant in instants] == pytest.approx(np.arange(9) * 0.005)
    assert instants[-1]["'=rock.position.z"] == row["'=rock.position.z"]

    pytest.importorskip("viser")
    from droves.view.__main__ import open_source, parse_arguments

    source = open_source(parse_arguments([str(one), "--device", "cpu"]))
    source.seek(1)
    assert (source.frame().world, source.frame().time) == (2, pytest.approx(0.04))
    assert source.frame().poses[-1, 2] == pytest.approx(float(row["'=rock.position.z"]))


def test_a_replay_that_ends_elsewhere_fails(cli, project, tmp_path):
    cli(*RUN)
    hashes = np.fromfile(tmp_path / "out/hashes.bin", "<u8")
    assert len(hashes) == 4
    (hashes ^ np.uint64(1)).tofile(tmp_path / "out/hashes.bin")
    assert "world 1 ended in another state" in cli("replay", "out", "--world", 1, "--out", "one", code=1).stderr
    assert json.loads((tmp_path / "one/summary.json").read_text())["replay"]["matches"] is False


def test_bad_replays_are_refused(cli, project, tmp_path):
    cli(*RUN)
    cli(*RUN[:-1], "half", "--shard", "0/2")
    for name in ("edited", "hashless"):
        shutil.copytree(tmp_path / "out", tmp_path / name)
    (tmp_path / "hashless/hashes.bin").write_bytes(bytes(16))
    with open(tmp_path / "edited/resolved.yaml", "a") as file:
        file.write("timestep: 0.001\n")
    before = contents(tmp_path)
    for folder, world, out, expected in [
        ("absent", 0, ["one"], "no such folder"),
        ("project", 0, ["one"], "has no run.json"),
        ("half", 0, ["one"], "not finished"),
        ("out", 4, ["one"], "has no world 4, only worlds 0 to 3"),
        ("out", -1, ["one"], "at least 0"),
        ("out", 0, ["out/.", "--overwrite"], "is the study itself"),
        ("out", 0, ["edited"], "--overwrite"),
        ("out", 0, ["half"], "--overwrite"),
        ("hashless", 0, ["one"], "hashes.bin: is missing or damaged"),
        ("edited", 0, ["one"], "the config has changed"),
    ]:
        assert expected in cli("replay", folder, f"--world={world}", "--out", *out, code=2).stderr
    assert contents(tmp_path) == before


# Python.


def test_python_runs_and_replays_as_the_command_line_does(cli, repo, quadruped, tmp_path):
    cli(*study(repo), "--out", "cli")
    out, options = tmp_path / "python", {"overrides": MEASURES, "device": "cpu"}
    assert droves.run(quadruped, out, shard=(1, 2), chunk=5, **options) == {}
    summary = droves.run(quadruped, out, resume=True, **options)
    assert summary == json.loads((out / "summary.json").read_text())
    assert results_of(out) == results_of(tmp_path / "cli")
    assert droves.replay(tmp_path / "cli", 6, tmp_path / "one")["replay"]["matches"]
    for bad in ({}, {"shard": (2, 2)}, {"chunk": 0}, {"resume": True, "overwrite": True}):
        with pytest.raises(droves.InputError, match=next(iter(bad), "already holds results")):
            droves.run(quadruped, out, **options, **bad)


def test_a_controller_in_python_is_named_by_the_config_or_given(cli, repo, quadruped, tmp_path):
    file = tmp_path / "damper.py"
    file.write_text(CONTROLLER)
    environment = {"env": os.environ | {"DROVES_PYTHON": sys.executable}}
    run = [*study(repo), f"--set=control={{type: python, file: {file}}}", "--out", "named"]
    cli(*run, "--chunk", 20, **environment)
    cli("replay", "named", "--world", 33, "--out", "one", **environment)
    assert rows_of(tmp_path / "one")[1] == rows_of(tmp_path / "named")[34]

    names = {}
    exec(CONTROLLER, names)
    given = tmp_path / "given"
    droves.run(quadruped, given, overrides=MEASURES, device="cpu", controller=names["Damper"]())
    assert rows_of(given) == rows_of(tmp_path / "named")
    assert droves.replay(given, 2, tmp_path / "two", controller=names["Damper"])["replay"]["matches"]
    refusal = cli("replay", given, "--world", 2, "--out", "three", code=2, **environment)
    assert "the controller was given in Python as Damper" in refusal.stderr

    file.write_text(CONTROLLER.replace("return", "return 1 / 0 +"))
    assert "damper.py has changed" in cli(*run, "--resume", code=2, **environment).stderr
    assert "ZeroDivisionError" in cli(*run, "--overwrite", code=1, **environment).stderr


def test_ctrl_c_stops_a_run_in_python(quadruped, tmp_path):
    code = f"import droves; droves.run({str(quadruped)!r}, 'out', worlds=2, device='cpu', overrides=['duration=1e5'])"
    with started([sys.executable, "-c", code], tmp_path) as process:
        wait_until((tmp_path / "out/resolved.yaml").exists, process)
        process.send_signal(signal.SIGINT)
        assert process.wait(5) == -signal.SIGINT
        assert "KeyboardInterrupt" in process.stderr.read()


def test_a_finished_run_that_lost_its_rows_is_not_called_done(cli, repo, tmp_path):
    cli(*study(repo), "--out", "out")
    (tmp_path / "out/worlds.csv").unlink()
    assert "worlds.csv is gone" in cli(*study(repo), "--out", "out", "--resume", code=2).stderr


def test_a_processor_without_avx2_agrees_closely_and_is_another_kind_of_device(cli, repo, tmp_path, monkeypatch):
    words = [*study(repo), "--set", "duration=0.1"]
    cli(*words, "--out", "native")
    vectors = re.search(r"avx2|avx512", (tmp_path / "native/run.json").read_text())
    if vectors is None:
        pytest.skip("this processor has no AVX2")
    monkeypatch.setenv("DROVES_CPU", "baseline")
    cli(*words, "--out", "baseline")
    native, baseline = (np.genfromtxt(tmp_path / name / "worlds.csv", delimiter=",") for name in ("native", "baseline"))
    np.testing.assert_allclose(native, baseline, rtol=1e-3, atol=1e-3)
    assert rows_of(tmp_path / "native") != rows_of(tmp_path / "baseline")
    refusal = cli(*words, "--out", "native", "--resume", code=2).stderr
    assert f"the kind of device was cpu (x86_64, {vectors[0]})" in refusal
