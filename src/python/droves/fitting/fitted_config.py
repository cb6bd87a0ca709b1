"""The text of `fitted.yaml`: the user's config, with the values that were found."""

import json
import os
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from droves import _core
from droves._config import ConfigSource, ConfigWarning, as_assignments, load_config
from droves._keys import Table, keys_of
from droves._poses import turned
from droves._simulator import Simulator
from droves.fitting.estimate import Estimate
from droves.fitting.stretches import doubt
from droves.fitting.unknowns import Numbers, Unknowns

_WORD = re.compile(r""""[^"]*"|'[^']*'|[^.]+""")
_ANGLES = "roll", "pitch", "yaw"  # which can be drawn, but are no keys of a config
_TRIED_WORLDS = 64


def _rounded(value: float) -> float:
    return float(f"{value:.7g}")


def _offers(unknowns: Unknowns, result: Estimate) -> list[str]:
    """Entries of `randomize`, as comments. Each is relative to the fitted value."""
    lines = []
    values = zip(unknowns.each, unknowns.own_values(result.best), *unknowns.own_values(result.ends()), strict=True)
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


class FittedConfig:
    def __init__(self, source: ConfigSource, overrides: list[str], probe: Simulator, unknowns: Unknowns) -> None:
        self._source, self._overrides, self._unknowns = source, overrides, unknowns
        self._folder, poses = probe._config.folder.resolve(), np.array(probe.link_poses()[0], float)
        self._orientations = {body.name: poses[body.first_link, 3:] for body in _core.bodies(probe._config)}

    def _assignments(self, values: Numbers) -> list[str]:
        """One for each joint or link, and one for any other number."""
        assigned: dict[str, Any] = {}
        angles: dict[tuple[str, str], Numbers] = {}
        for number, value in zip(self._unknowns.numbers, values, strict=True):
            words = _WORD.findall(number.name)
            if words[-1] in _ANGLES:
                angles.setdefault((words[0], words[1]), np.zeros(3))[_ANGLES.index(words[-1])] = value
            elif number.kind != "encoder_offset":
                depth = min(len(words), 4)
                place, (*keys, last) = assigned, [".".join(words[:depth]), *words[depth:]]
                for key in keys:
                    place = place.setdefault(key, {})
                place[last] = _rounded(value)
        for (section, name), own in angles.items():
            orientation = turned(self._orientations[name.strip("\"'")], own)
            assigned[f"{section}.{name}.orientation"] = list(map(_rounded, orientation))
        return as_assignments(assigned)

    def keys(self, places: Numbers) -> Table:
        keys = keys_of(load_config(self._source, self._overrides + self._assignments(self._unknowns.values(places))))
        del keys["fit"]
        return keys | {"folder": str(self._folder)}

    def _doubt_draws(self, keys: Table, values: Numbers) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConfigWarning)  # the fit has given them
            sim = Simulator(keys, _TRIED_WORLDS, device="cpu", threads=1)
        drawn = dict(zip(sim.sample_names, np.asarray(sim.samples).T, strict=True))
        fitted = zip((number.name for number in self._unknowns.numbers), values, strict=True)
        if lost := [name for name, x in fitted if name in drawn and not drawn[name].min() <= x <= drawn[name].max()]:
            doubt(
                f"`randomize` draws {', '.join(lost)} from a range without the fitted value; in the fitted config, "
                "replace that entry by the one which it offers"
            )

    def text(self, result: Estimate, out: Path) -> str:
        keys, values = self.keys(result.best), self._unknowns.values(result.best)
        if keys.get("randomize"):
            self._doubt_draws(keys, values)
        resolved = _core.resolved_text(lambda: load_config(keys, ()))
        sections = {part.partition(":")[0]: part.rstrip() for part in re.split(r"\n(?=\w)", resolved)}
        for key in {"worlds", "seed"} - keys.keys():  # their defaults depend on the command
            del sections[key]
        drawn = sections.pop("randomize", "").splitlines()[1:]
        offsets = [
            f"#   {number.name}: {_rounded(value)}"
            for number, value in zip(self._unknowns.numbers, values, strict=True)
            if number.kind == "encoder_offset"
        ]
        offer = "  # Uncomment these to draw each value from its 95% interval" + ", in place of an entry above" * bool(
            drawn
        )
        lines = [
            "# The config with the values that `droves fit` has found.",
            *["# Its search was stopped early, so they may be far off."] * (not result.is_finished),
            *["# Subtract these from the real encoders' readings, and add them to the targets:"] * bool(offsets),
            *offsets,
            f"folder: {json.dumps(os.path.relpath(self._folder, out.resolve()), ensure_ascii=False)}",
            *sections.values(),
            "randomize:",
            *drawn,
            *([f"{offer}.", *_offers(self._unknowns, result)] if result.is_finished else []),
        ]
        return "\n".join(lines) + "\n"
