"""The text of `fitted.yaml`: the user's config, with the values that were found."""

import json
import os
import re
from pathlib import Path
from typing import Any

from droves import _core
from droves._config import ConfigSource, as_assignments, load_config
from droves.fitting.intervals import Intervals
from droves.fitting.unknowns import Numbers, Unknowns

_WORD = re.compile(r""""[^"]*"|'[^']*'|[^.]+""")


def _rounded(value: float) -> float:
    return float(f"{value:.7g}")


def _assignments(unknowns: Unknowns, values: Numbers) -> list[str]:
    """One for each joint or link, and one for any other number."""
    found = {number.name: value for number, value in zip(unknowns.numbers, values, strict=True)}
    nominal = {number.name: number.nominal for number in unknowns.numbers}
    assigned: dict[str, Any] = {}
    for number in unknowns.numbers:
        words, value = _WORD.findall(number.name), found[number.name]
        if number.kind == "encoder_offset":
            continue
        # In the simulator an inertia scales with a written mass, while a config's stands as it is.
        if words[-2] == "inertia" and (mass := ".".join([*words[:-2], "mass"])) in found:
            value *= found[mass] / nominal[mass]
        depth = 4 if len(words) > 4 else len(words)
        place, (*keys, last) = assigned, [".".join(words[:depth]), *words[depth:]]
        for key in keys:
            place = place.setdefault(key, {})
        place[last] = _rounded(value)
    return as_assignments(assigned)


def _offers(unknowns: Unknowns, best: Numbers, found: Intervals) -> list[str]:
    """Entries of `randomize`, as comments. Each is relative to the fitted value."""
    lines = []
    values = zip(unknowns.each, *map(unknowns.own_values, (best, found.low, found.high)), strict=True)
    for unknown, value, low, high in values:
        if unknown.numbers[0].kind == "encoder_offset" or low == high:
            continue
        is_factor = unknown.operation == "scale" and value != 0
        ends = [_rounded(end / value if is_factor else end - value) for end in (low, high)]
        shared = ", shared: true" * (len(unknown.numbers) > 1)
        lines.append(
            f"  # {json.dumps(unknown.path)}: {{{'scale' if is_factor else 'add'}: {{uniform: {ends}}}{shared}}}"
        )
    return lines


def fitted_text(
    source: ConfigSource,
    overrides: list[str],
    folder: Path,
    out: Path,
    unknowns: Unknowns,
    best: Numbers,
    found: Intervals,
) -> str:
    values = unknowns.values(best)
    resolved = _core.resolved_text(lambda: load_config(source, [*overrides, *_assignments(unknowns, values)]))
    sections = {part.partition(":")[0]: part.rstrip() for part in re.split(r"\n(?=\w)", resolved)}
    sections.pop("fit")
    drawn = sections.pop("randomize", "").splitlines()[1:]
    offsets = [
        f"#   {number.name}: {_rounded(value)}"
        for number, value in zip(unknowns.numbers, values, strict=True)
        if number.kind == "encoder_offset"
    ]
    lines = [
        "# The config with the values that `droves fit` has found.",
        *(
            ["# Subtract these from the real encoders' readings, and add them to the targets:", *offsets]
            if offsets
            else []
        ),
        f"folder: {json.dumps(os.path.relpath(folder.resolve(), out.resolve()), ensure_ascii=False)}",
        *sections.values(),
        "randomize:",
        *drawn,
        "  # Uncomment these to draw each value from its 95% interval.",
        *_offers(unknowns, best, found),
    ]
    return "\n".join(lines) + "\n"
