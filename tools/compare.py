"""Times droves beside MuJoCo Warp on one GPU, and beside MuJoCo on the same cores, and prints the table as Markdown.

    python tools/compare.py --json all.json --plot all.png
    python tools/compare.py --on core cores --scenes go2 g1
    python tools/compare.py --cameras

The exit code is 1 if a measurement could not be made; the others are still printed.
"""

import argparse
import dataclasses
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import droves
from comparison.measure import ENGINES, Entry, Measurement, measure
from comparison.scenes import SCENES
from comparison.table import Line, markdown, plot
from comparison.workload import Workload
from validation.engine import SHARED

BATCHES = [1, 64, 1024, 4096, 16384, 65536, 262144]
CAMERA_SCENES = ["stairs", "panda", "g1_visual"]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES))
    parser.add_argument("--cameras", nargs="*", choices=CAMERA_SCENES, help="time depth images instead; default: all")
    parser.add_argument("--on", nargs="+", choices=["gpu", "core", "cores"], help="default: all that this machine has")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--worlds", nargs="+", type=int, help="the batches on the GPU")
    parser.add_argument("--worlds-a-thread", type=int, default=64, metavar="N", help="the batch on the CPU")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--shared", type=Path, default=SHARED, metavar="DIR", help="the folder of public robots")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures there")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw them, with matplotlib")
    return parser


def check(options: argparse.Namespace) -> str | None:
    """What is wrong with them."""
    needs_warp = options.cameras is not None or ("gpu" in options.on and "MuJoCo Warp" in options.engines)
    needed = ["mujoco", *["mujoco_warp"] * needs_warp]
    if missing := [name for name in [*needed, *["matplotlib"] * bool(options.plot)] if not find_spec(name)]:
        return f"{' and '.join(missing)} cannot be imported; run: pip install --group peers"
    if "gpu" in options.on and (reason := droves.why_no_gpu()):
        return f"there is no GPU: {reason}"
    if min(*options.worlds, options.worlds_a_thread, options.repeats) < 1:
        return "batches and repeats must be positive"
    if not list(contests(options)):
        return "none of these engines runs there"
    return None if (options.shared / "scenes").is_dir() else f"{options.shared} is not the folder of public robots"


def contests(options: argparse.Namespace) -> Iterator[tuple[str, list[Entry]]]:
    for place in options.on:
        if place == "gpu":
            where, peers, device, threads, batches = "GPU", ["MuJoCo Warp"], "cuda", 0, options.worlds
        else:
            threads = 1 if place == "core" else len(os.sched_getaffinity(0))
            where = "1 thread" if threads == 1 else f"{threads} threads"
            peers, device, batches = ["droves in f64", "MuJoCo"], "cpu", [options.worlds_a_thread * threads]
        if engines := [engine for engine in ("droves", *peers) if engine in options.engines]:
            for worlds in batches:
                yield where, [Entry(engine, device, threads, worlds) for engine in engines]


def line_for(scene: str, where: str, entry: Entry, found: Measurement, workload: Workload) -> Line:
    from comparison.yardstick import look_at

    speeds = statistics.median(found.rates), min(found.rates), max(found.rates)
    costs = found.start_up, found.bytes_per_world, found.failed_worlds
    contacts = dataclasses.astuple(look_at(found.poses, workload))
    return Line(scene, entry.engine, entry.precision, found.machine, where, entry.worlds, *speeds, *costs, *contacts)


def compare_cameras(options: argparse.Namespace) -> None:
    from comparison import cameras

    device, batches = ("cuda", options.worlds) if "gpu" in options.on else ("cpu", [options.worlds_a_thread])
    lines = [
        cameras.measure(scene, options.shared.resolve(), worlds, options.repeats, device)
        for scene in options.cameras or CAMERA_SCENES
        for worlds in batches
    ]
    if options.json:
        options.json.write_text(json.dumps([dataclasses.asdict(line) for line in lines], indent=2) + "\n")
    print(cameras.markdown(lines))


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    options.on = options.on or [*["gpu"] * (not droves.why_no_gpu()), "core", "cores"]
    options.worlds = options.worlds or (BATCHES if options.cameras is None else [4096])
    if fault := check(options):
        parser.error(fault)
    if options.cameras is not None:
        compare_cameras(options)
        return 0
    # Each measuring process imports this file, and MuJoCo is no part of droves' start-up.
    from comparison.prepare import prepare

    planned = list(contests(options))
    lines: list[Line] = []
    for scene in options.scenes:
        with tempfile.TemporaryDirectory() as folder:
            worlds = max(entries[0].worlds for _, entries in planned)
            device = "cuda" if "gpu" in options.on else "cpu"
            workload = prepare(SCENES[scene](options.shared.resolve()), worlds, device, Path(folder))
            for where, entries in planned:
                for entry, found in measure(entries, workload, options.repeats).items():
                    outcome = f"not measured: {found}"
                    if isinstance(found, Measurement):
                        lines.append(line_for(scene, where, entry, found, workload))
                        outcome = f"{lines[-1].median:,.0f} steps/s"
                    print(f"{scene}, {entry.engine}, {where}, {entry.worlds} worlds: {outcome}", file=sys.stderr)
                if options.json:
                    options.json.write_text(json.dumps([dataclasses.asdict(line) for line in lines], indent=2) + "\n")
    print(markdown(lines))
    if options.plot and lines:
        plot(lines, options.plot)
    return len(lines) < len(options.scenes) * sum(len(entries) for _, entries in planned)


if __name__ == "__main__":
    sys.exit(main())
