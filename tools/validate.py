"""Measures the textbook cases in droves and in MuJoCo, and prints the table as Markdown.

    python tools/validate.py --device cpu --json cpu.json
    python tools/validate.py --device cuda --no-mujoco --json gpu.json
    python tools/validate.py --merge cpu.json gpu.json

Each figure is the worst over several sizes, masses and headings. MuJoCo has two columns: one with its defaults, and
one with the best of a few tunings for each case. The exit code is 1 if droves misses a bound.
"""

import argparse
import json
import sys
from fnmatch import fnmatchcase
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

from validation.cases import Case, all_cases
from validation.engine import SHARED, Engine, droves_on, load
from validation.table import MUJOCO, Results, best, markdown, measure, misses

Columns: TypeAlias = dict[str, list[Engine]]
"""By its title, the simulators of which a column shows the best."""


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    alone = parser.add_mutually_exclusive_group()
    alone.add_argument("--no-mujoco", action="store_true", help="measure droves alone")
    alone.add_argument("--no-droves", action="store_true", help="measure MuJoCo alone")
    parser.add_argument("--only", default="*", metavar="GLOB", help="of the cases' names, such as 'stack*'")
    parser.add_argument("--shared", type=Path, default=SHARED, metavar="DIR", help="the folder of public robots")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures there")
    parser.add_argument("--merge", type=Path, nargs="+", metavar="FILE", help="show such files and measure nothing")
    return parser


def droves_column(device: str) -> Columns:
    chosen = load({"objects": [{"name": "ball", "sphere": 1}]}, device=device).device
    return {f"droves, {'CPU' if chosen == 'cpu' else 'GPU'}": [droves_on(chosen)]}


def mujoco_columns() -> Columns:
    from validation.mujoco_engine import VERSION, MujocoBatch
    from validation.mujoco_tuning import TUNINGS

    tuned: list[Engine] = [partial(MujocoBatch, tuning=tuning) for tuning in TUNINGS]
    return {f"{MUJOCO} {VERSION}, defaults": [MujocoBatch], f"{MUJOCO} {VERSION}, tuned": tuned}


def measure_all(cases: list[Case], columns: Columns) -> Results:
    results: Results = {column: {} for column in columns}
    for case in cases:
        for column, engines in columns.items():
            figures = [measure(case, engine, column) for engine in engines]
            results[column][case.name] = best(figures)
            print(f"{case.name}, {column}: {', '.join(map(str, figures))}", file=sys.stderr)
    return results


def merge(files: list[Path]) -> Results:
    """A later file's figure replaces an earlier one's."""
    results: Results = {}
    for file in files:
        for column, figures in json.loads(file.read_text(encoding="utf-8")).items():
            results.setdefault(column, {}).update(figures)
    return results


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    known = all_cases(options.shared.resolve())
    cases = [case for case in known if fnmatchcase(case.name, options.only)]
    if not cases:
        parser.error(f"--only matches none of {', '.join(case.name for case in known)}")
    if not (options.merge or options.no_mujoco or find_spec("mujoco")):
        parser.error("MuJoCo is not installed; install it, or pass --no-mujoco")

    if options.merge:
        results = merge(options.merge)
    else:
        columns = {} if options.no_droves else droves_column(options.device)
        results = measure_all(cases, columns if options.no_mujoco else columns | mujoco_columns())
    print(markdown(cases, results))
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    ours = [figures for column, figures in results.items() if not column.startswith(MUJOCO)]
    return any(misses(case, figures[case.name]) for figures in ours for case in cases if case.name in figures)


if __name__ == "__main__":
    sys.exit(main())
