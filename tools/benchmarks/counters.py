"""Counts with Nsight Compute what the GPU does in a physics step, and prints it as Markdown.

    python tools/benchmarks/counters.py --scenes go2 g1 --worlds 4096 262144

It looks at one launch, which takes one control period halfway through the scene's duration.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from comparison.scenes import SCENES
from validation.engine import SHARED, Scene

STALLS = {
    "wait": "the last result",
    "short_scoreboard": "shared memory and shuffles",
    "long_scoreboard": "device memory",
    "no_instruction": "instructions",
    "branch_resolving": "branches",
    "barrier": "other warps",
}
METRICS = {
    **{kind: f"smsp__sass_thread_inst_executed_op_{kind}_pred_on.sum" for kind in ("fadd", "fmul", "ffma")},
    **{stall: f"smsp__average_warps_issue_stalled_{stall}_per_issue_active.ratio" for stall in STALLS},
    "cycles": "sm__cycles_elapsed.avg",
    "peak_ffma": "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained",
    "instructions": "smsp__inst_executed.sum",
    "lane_instructions": "smsp__thread_inst_executed_pred_on.sum",
    "issued": "smsp__issue_active.avg.pct_of_peak_sustained_elapsed",
    "latency": "smsp__average_warp_latency_per_inst_issued.ratio",
    "warps": "sm__warps_active.avg.per_cycle_elapsed",
    "registers": "launch__registers_per_thread",
    "device_bytes": "dram__bytes.sum",
    "cache_bytes": "lts__t_bytes.sum",
    "shared_turns": "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    "conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    "shared_busy": "l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed",
}


@dataclass(frozen=True)
class Launch:
    counts: dict[str, float]
    steps: int  # of all worlds together

    def __getitem__(self, name: str) -> float:
        return self.counts[METRICS[name]]

    @property
    def operations(self) -> float:
        return self["fadd"] + self["fmul"] + 2 * self["ffma"]


def stall_share(stall: str) -> Callable[[Launch], str]:
    return lambda x: f"{x[stall] / x['latency']:.0%}"


ROWS: dict[str, Callable[[Launch], str]] = {
    "f32 operations a step": lambda x: f"{x.operations / x.steps:,.0f}",
    "Warp instructions a step": lambda x: f"{x['instructions'] / x.steps:,.0f}",
    "Bytes a step: device memory": lambda x: f"{x['device_bytes'] / x.steps:,.0f}",
    "Bytes a step: L2 cache": lambda x: f"{x['cache_bytes'] / x.steps:,.0f}",
    "**Of the card's f32 peak**": lambda x: f"**{x.operations / (2 * x['peak_ffma'] * x['cycles']):.1%}**",
    "Cycles that issue an instruction": lambda x: f"{x['issued']:.0f}%",
    "Lanes at work in one": lambda x: f"{x['lane_instructions'] / (32 * x['instructions']):.0%}",
    "Of their work, f32 sums and products": (
        lambda x: f"{(x['fadd'] + x['fmul'] + x['ffma']) / x['lane_instructions']:.0%}"
    ),
    "Registers a thread": lambda x: f"{x['registers']:.0f}",
    "Mean warps on an SM, of 64": lambda x: f"{x['warps']:.1f}",
    "Cycles in which shared memory or L1 is busy": lambda x: f"{x['shared_busy']:.0f}%",
    "Bank conflicts among its turns": lambda x: f"{x['conflicts'] / x['shared_turns']:.0%}",
    **{f"A warp waits for {cause}": stall_share(stall) for stall, cause in STALLS.items()},
}


def read_counts(output: str) -> dict[str, float]:
    """From ncu's CSV, which follows whatever the program has printed."""
    records = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return {x["Metric Name"]: float(x["Metric Value"].replace(",", "").replace("n/a", "nan")) for x in records}


def count(metrics: list[str], scene: Scene, worlds: int, executable: str) -> dict[str, float]:
    skipped = round(scene["duration"] / scene["timestep"] / scene["control"]["every"] / 2)
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as config:
        json.dump(scene, config, default=str)
        config.flush()
        command = ["ncu", "--csv", "--print-units=base", "--clock-control=none", "--cache-control=none"]
        command += ["--kernel-name-base=mangled", "--kernel-name=regex:StepJob", f"--launch-skip={skipped}"]
        command += ["--launch-count=1", "--kill=yes", f"--metrics={','.join(metrics)}"]
        command += [executable, "bench", config.name, "--device=cuda", f"--worlds={worlds}", "--repeats=1"]
        result = subprocess.run(command, capture_output=True, text=True)
    counts = read_counts(result.stdout)
    if not counts:
        sys.exit(f"ncu counted nothing:\n{result.stdout}{result.stderr}")
    return counts


def profile(scene: Scene, worlds: int, executable: str) -> Launch:
    """Many counters take several passes over the launch, between which the cache does not stay as it was. So the
    traffic is counted in a run of its own."""
    traffic = METRICS["device_bytes"]
    counts = count([metric for metric in METRICS.values() if metric != traffic], scene, worlds, executable)
    return Launch(counts | count([traffic], scene, worlds, executable), worlds * scene["control"]["every"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=["go2", "g1", "rough"])
    parser.add_argument("--worlds", nargs="+", type=int, default=[4096, 262144])
    parser.add_argument("--executable", default="build/droves")
    parser.add_argument("--shared", type=Path, default=SHARED, metavar="DIR", help="the folder of public robots")
    options = parser.parse_args()
    for program in ("ncu", options.executable):
        if not shutil.which(program):
            parser.error(f"cannot find {program}")

    launches = {
        f"{name}, {worlds:,}": profile(SCENES[name](options.shared.resolve()), worlds, options.executable)
        for name in options.scenes
        for worlds in options.worlds
    }
    print("| |", " | ".join(launches), "|")
    print("|---" * (len(launches) + 1) + "|")
    for title, cell in ROWS.items():
        print("|", title, "|", " | ".join(map(cell, launches.values())), "|")


if __name__ == "__main__":
    main()
