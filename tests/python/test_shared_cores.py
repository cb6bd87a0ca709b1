import os
import subprocess
import sys

import pytest

COUNT_CALLS = """
import os, sys, time
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
import droves

sims = [droves.Simulator(sys.argv[1], worlds=4, device="cpu", threads=threads) for threads in (2, 1)]
print(flush=True)
input()
for sim in sims:
    calls, end = 0, time.perf_counter() + 1
    while time.perf_counter() < end:
        sim.step(4)
        calls += 1
    print(calls)
"""


def test_two_processes_on_the_same_cores_do_not_stall_each_other(repo):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it takes two cores")
    command = [sys.executable, "-c", COUNT_CALLS, repo / "configs/quadruped.yaml"]
    pair = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for process in pair:
        process.stdout.readline()
    for process in pair:
        os.write(process.stdin.fileno(), b"\n")
    for process in pair:
        on_two_threads, on_one = map(int, process.communicate(timeout=60)[0].split())
        assert on_two_threads > on_one / 10  # threads that spin against each other get through under a hundredth
