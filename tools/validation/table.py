"""Measures the cases, and lays the figures out as Markdown."""

from typing import TypeAlias

import numpy as np

from validation.cases import Case
from validation.engine import Engine, WorldFailedError

Figure: TypeAlias = float | str
"""The worst error, or why there is none."""
Results: TypeAlias = dict[str, dict[str, Figure]]
"""For each column, the figures by the cases' names."""

MUJOCO = "MuJoCo"
SKIPPED = "skipped: "


def measure(case: Case, engine: Engine, column: str) -> Figure:
    if case.needs and not case.needs.is_file():
        return f"{SKIPPED}no {case.needs.name}"
    if case.not_in_mujoco and column.startswith(MUJOCO):
        return SKIPPED + case.not_in_mujoco
    try:
        worst = case.worst(engine)
    except WorldFailedError as error:
        return str(error)
    return worst if np.isfinite(worst) else "not finite"


def best(figures: list[Figure]) -> Figure:
    """The least error, or the first reason if there is none."""
    return min((figure for figure in figures if not isinstance(figure, str)), default=figures[0])


def misses(case: Case, figure: Figure) -> bool:
    return not (figure.startswith(SKIPPED) if isinstance(figure, str) else case.holds(figure))


def cell(case: Case, figure: Figure | None) -> str:
    """Bold if it misses the bound."""
    if figure is None:
        return ""
    text = figure if isinstance(figure, str) else with_unit(figure, case.unit)
    return f"**{text}**" if misses(case, figure) else text


def with_unit(number: float, unit: str) -> str:
    digits = np.format_float_positional(round(number, 4), precision=2, fractional=False, trim="-")
    return f"{digits}{unit}" if unit == "%" else f"{digits} {unit}"


def markdown(cases: list[Case], results: Results) -> str:
    columns = sorted(results, key=lambda column: (column.startswith(MUJOCO), column))
    rows = [["Case", "Required", *columns]]
    for case in cases:
        required = f"{case.measure} ≤ {with_unit(case.bound, case.unit)}"
        rows.append([case.title, required, *(cell(case, results[column].get(case.name)) for column in columns)])
    header, *lines = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *lines])
