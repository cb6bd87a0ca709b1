"""Runs on several processes, as MPI ranks or as shards, and the benchmark of scaling."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from studies import CONTROLLER, FINISHED, MEASURES, chunks_in, contents, results_of, started, study

# Ranks.


@pytest.mark.parametrize("control", ["sobol", "policy"])
def test_ranks_give_the_results_of_one_process(cli, mpirun, executable, repo, tmp_path, control, device):
    run = study(repo, control, device)
    mpirun(1, executable, *run, "--out", "one")
    result = mpirun(3, executable, *run, "--out", "three")
    assert results_of(tmp_path / "three") == results_of(tmp_path / "one")
    assert sorted(os.listdir(tmp_path / "three")) == FINISHED
    assert (result.stderr.count("first of 3 ranks"), result.stdout.count("61 worlds x")) == (1, 1)


def test_ranks_resume_what_one_process_began(cli, mpirun, executable, repo, tmp_path):
    run = study(repo)
    cli(*run, "--out", "whole")
    cli(*run, "--out", "out", "--shard", "1/3")
    assert mpirun(3, executable, *run, "--out", "out", code=2).stderr.count("holds an unfinished study") == 1
    assert "20 from before" in mpirun(3, executable, *run, "--out", "out", "--resume", "--chunk", 4).stdout
    assert results_of(tmp_path / "out") == results_of(tmp_path / "whole")


def test_python_controllers_run_on_ranks(mpirun, executable, repo, quadruped, tmp_path):
    file = tmp_path / "damper.py"
    file.write_text(CONTROLLER)
    mpirun(3, executable, *study(repo), f"--set=control={{type: python, file: {file}}}", "--out", "named")
    code = f"""
import droves, damper
for out in "given", "again":
    summary = droves.run({str(quadruped)!r}, out, overrides={MEASURES}, device="cpu", controller=damper.Damper)
    print(f"<{{summary['valid_worlds']}}>")
"""
    assert mpirun(2, sys.executable, "-c", code).stdout.count("<61>") == 4
    named, given, again = (results_of(tmp_path / name) for name in ("named", "given", "again"))
    assert given == again
    for key in ("controller", "set"):  # they say how the controller was passed
        assert named[0]["studied"].pop(key) != given[0]["studied"].pop(key)
    assert named == given


def test_a_rank_that_fails_stops_the_others(mpirun, executable, repo, tmp_path):
    file = tmp_path / "failing.py"
    file.write_text(CONTROLLER + "    def reset(self, mask, indices):\n        assert indices[0] != 2, 'bad luck'\n")
    endless = "--set=duration=1e5", "--set=early_stop=false", "--set=record=false", "--worlds=3"
    control = f"--set=control={{type: python, file: {file}}}"
    result = mpirun(3, executable, *study(repo), *endless, control, "--out", "out", code=1)
    assert re.search("error: rank 2: .*bad luck.*--resume", result.stderr, re.DOTALL)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (["--out", "out", "--set", "timestpe=1"], "timestpe"),
        (["--out", "out", "--seed", 1], "does not agree with rank 0: the seed was 0"),
        (["--out", "another"], "all ranks need the same --out"),
    ],
)
def test_ranks_must_agree(mpirun, executable, repo, other, expected):
    run = [executable, *study(repo)]
    result = mpirun(1, *run, "--out", "out", ":", "-n", 1, *run, *other, code=2)
    assert re.search(f"error: rank 1: .*{expected}", result.stderr)


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_a_build_without_mpi_refuses_several_ranks(executable, repo, tmp_path, variable):
    (tmp_path / "a/b/bin").mkdir(parents=True)
    run = [shutil.copy(executable, tmp_path / "a/b/bin"), *study(repo), "--out", tmp_path / "out"]
    options = {"env": os.environ | {variable: "3"}, "capture_output": True, "text": True}
    result = subprocess.run(run, **options)
    assert result.returncode == 2
    assert re.search("3 ranks were started, but .* no libdroves_mpi.so.* --shard I/N", result.stderr)
    assert not (tmp_path / "out").exists()
    assert subprocess.run([*run, "--shard", "0/3"], **options).returncode == 0


def test_ranks_that_mpi_does_not_join_are_refused(cli, mpirun, repo):
    result = cli(*study(repo), "--out", "out", code=2, env=os.environ | {"SLURM_STEP_NUM_TASKS": "3"})
    assert "3 ranks were started, but MPI sees 1" in result.stderr


# Shards.

# With this, every process seems to be on a node of its own, whose locks no other sees.
LOCAL_LOCKS = """
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <stdarg.h>
int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  if (command == F_OFD_GETLK) ((struct flock*)argument)->l_type = F_UNLCK;
  if (command == F_OFD_GETLK || command == F_OFD_SETLK || command == F_OFD_SETLKW) return 0;
  return syscall(SYS_fcntl, file, command, argument);
}
"""


@pytest.mark.parametrize("replacing", [False, True])
def test_shards_share_a_folder_whose_locks_hold_only_within_a_node(cli, executable, repo, tmp_path, replacing):
    (tmp_path / "locks.c").write_text(LOCAL_LOCKS)
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "locks.c", "-o", "locks.so"], cwd=tmp_path, check=True)
    run = [*study(repo), "--threads", 1]
    cli(*run, "--out", "whole")
    if replacing:
        cli(*run, "--out", "out", "--seed", 99)
    options = {"cwd": tmp_path, "env": os.environ | {"LD_PRELOAD": str(tmp_path / "locks.so")}}
    words = [executable, *map(str, run), "--quiet", "--out", "out", "--overwrite" if replacing else "--resume"]
    shards = [subprocess.Popen([*words, "--shard", f"{index}/40"], **options) for index in range(40)]
    assert [shard.wait(100) for shard in shards] == [0] * 40
    cli("merge", "out")
    assert results_of(tmp_path / "out") == results_of(tmp_path / "whole")
    assert sorted(os.listdir(tmp_path / "out")) == FINISHED


@pytest.mark.parametrize("control", ["sobol", "policy"])
def test_merged_shards_give_the_results_of_one_process(cli, executable, repo, tmp_path, control):
    run = [*study(repo, control), "--threads", 1]
    cli(*run, "--out", "whole")
    with contextlib.ExitStack() as stack:
        commands = [[executable, *run, "--out", "shared", "--shard", f"{index}/4", "--chunk", 6] for index in range(4)]
        for process in [stack.enter_context(started(command, tmp_path)) for command in commands]:
            assert process.wait(60) == 0, process.stderr.read()
    for folder, shard in {"a": "0/2", "b": "1/3", "c": "2/3"}.items():  # of which the first two overlap
        cli(*run, "--out", folder, "--shard", shard)
    before = contents(tmp_path / "a")

    cli("merge", "c", "a", "b", "--out", "merged")
    for _ in range(2):
        cli("merge", "shared")
    for folder in ("shared", "merged"):
        assert results_of(tmp_path / folder) == results_of(tmp_path / "whole")
        assert sorted(os.listdir(tmp_path / folder)) == FINISHED
    assert contents(tmp_path / "a") == before
    cli("replay", "merged", "--world", 60, "--out", "one")


def test_there_may_be_more_shards_than_worlds(cli, repo, tmp_path):
    for index in range(3):
        cli(*study(repo), "--worlds", 2, "--out", "out", "--shard", f"{index}/3")
    assert "Merged 2 worlds" in cli("merge", "out").stdout


def test_a_shard_replaces_only_its_own_results_and_only_when_asked(cli, repo, tmp_path):
    run = [*study(repo), "--out", "out"]
    cli(*run, "--shard", "0/2")
    cli(*run, "--shard", "1/2")
    before = contents(tmp_path)
    assert "results of this shard" in cli(*run, "--shard", "0/2", code=2).stderr
    assert "the seed was 0" in cli(*run, "--shard", "0/2", "--seed", 1, code=2).stderr
    assert "already done" in cli(*run, "--shard", "0/2", "--resume").stdout
    assert contents(tmp_path) == before
    cli(*run, "--shard", "0/2", "--overwrite", "--chunk", 30)
    assert [chunk.name for chunk in chunks_in(tmp_path / "out")] == ["0+30.chunk", "30+1.chunk", "31+30.chunk"]


def test_bad_shards_and_merges_are_refused(cli, repo, tmp_path):
    run = [*study(repo), "--worlds", 8]
    cli(*run, "--out", "whole")
    for folder, options in {"a": ["0/2"], "b": ["1/2"], "other": ["1/2", "--seed", 1], "damaged": ["1/2"]}.items():
        cli(*run, "--out", folder, "--shard", *options)
    chunks_in(tmp_path / "damaged")[0].write_bytes(bytes(64))
    before = contents(tmp_path)
    for words, expected in [
        ([*run, "--out", "out", "--shard", "2/2"], "shards count from 0"),
        ([*run, "--out", "out", "--shard", "2"], "expected I/N"),
        ([*run, "--out", "out", "--shard", "0/0"], "at least 1"),
        ([*run, "--out", "out", "--chunk", "0"], "at least 1"),
        (["merge", "a"], "no shard has worlds 4 to 7 of 8"),
        (["merge", "a", "b"], "need --out"),
        (["merge", "a", "absent", "--out", "out"], "absent: there is no such folder"),
        (["merge", "a", "other", "--out", "out"], "other: is not of the same study as a: the seed was 0, and is now 1"),
        (["merge", "a", "damaged", "--out", "out"], "4+4.chunk: is damaged"),
        (["merge", "a", "whole", "--out", "out"], "whole: holds a finished study"),
        (["merge", "a", "b", "--out", "whole"], "--overwrite"),
    ]:
        assert expected in cli(*words, code=2).stderr
    assert contents(tmp_path) == before


def test_the_slurm_job_array_runs(executable, repo, tmp_path):
    (tmp_path / "ball.yaml").write_text("worlds: 5\nobjects: [{name: ball, sphere: 0.1}]")
    for index in range(2):
        variables = {"SLURM_ARRAY_TASK_ID": str(index), "PATH": f"{executable.parent}:{os.environ['PATH']}"}
        command = ["bash", repo / "tools/examples/slurm_array.sh", "2", "ball.yaml", "out", "--device", "cpu"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)
    assert [chunk.name for chunk in chunks_in(tmp_path / "out")] == ["0+3.chunk", "3+2.chunk"]


# Scaling.


def test_scaling_reports_each_series(cli, mpirun, quadruped):
    options = "--device=cpu", "--set=duration=0.1", "--threads=2", "--worlds=8", "--worlds=2", "--json"
    report = json.loads(cli("bench", quadruped, "--scaling", *options).stdout)
    assert 1 <= report["physical_cores"] <= report["logical_processors"] == len(os.sched_getaffinity(0))
    assert [
        (each["over"], each["law"], [point["worlds"] for point in each["points"]]) for each in report["series"]
    ] == [
        ("threads", "amdahl", [8, 8]),
        ("threads", "gustafson", [4, 8]),
        ("ranks", "amdahl", [8, 8]),
        ("ranks", "gustafson", [4, 8]),
        ("batch", "amdahl", [2, 8]),
    ]
    for series in report["series"]:
        first, last = series["points"]
        count, serial = last["count"], series["serial_fraction"]
        assert last["steps_per_second"] == pytest.approx(last["worlds"] * 20 / last["seconds"])
        assert last["speedup"] == pytest.approx(last["steps_per_second"] / first["steps_per_second"])
        assert last["efficiency"] == pytest.approx(last["speedup"] / count)
        by_law = {"amdahl": 1 / (serial + (1 - serial) / count), "gustafson": serial + (1 - serial) * count}
        assert last["speedup"] == pytest.approx(by_law[series["law"]])


def test_scaling_sizes_its_own_batches_and_goes_on_without_ranks(cli, quadruped):
    words = "bench", quadruped, "--scaling", "--device=cpu", "--set=duration=0.1", "--seconds=1", "--threads=2"
    no_launcher = os.environ | {"PATH": "/nowhere"}
    result = cli(*words, env=no_launcher)
    assert "ranks are left out" in result.stderr
    assert re.findall(r"Serial fraction \((\w+)\)", result.stdout) == ["Amdahl", "Gustafson", "Amdahl"]
    assert result.stdout.startswith("Physical cores: ")
    assert "ranks cannot be measured" in cli(*words, "--over=ranks", code=2, env=no_launcher).stderr
    assert "--scaling" in cli("bench", quadruped, "--over=threads", code=2).stderr


def test_a_rank_that_leaves_alone_ends_the_job(mpirun, quadruped):
    code = f"""
import os, sys, droves
droves.run({str(quadruped)!r}, "first", worlds=2, overrides=["duration=0.01"], device="cpu")
if os.environ["OMPI_COMM_WORLD_RANK"] == "1":
    sys.exit(3)
droves.run({str(quadruped)!r}, "second", worlds=2, overrides=["duration=0.01"], device="cpu")
"""
    mpirun(2, sys.executable, "-c", code, code=3)
