"""One fit, from its config to its files."""

import json
import signal
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from droves import _core
from droves._config import ConfigSource, ConfigWarning, load_config
from droves._core import InputError
from droves._jobs import deferred_signals, expect_writable, write_whole
from droves._queries import whole_number
from droves._simulator import Simulator
from droves.fitting import report
from droves.fitting.fitted_config import fitted_text
from droves.fitting.intervals import LEVEL, ON_BOUND, Intervals, intervals_around
from droves.fitting.player import UNITS, Player
from droves.fitting.search import Search, population_for
from droves.fitting.unknowns import Numbers, Unknowns
from droves.fitting.windows import split

SUMMARY, CONFIG, REPORT = "fit.json", "fitted.yaml", "report.html"
LINE_EVERY = 1.0  # s


def estimate(search: Search, seed: int) -> Intervals:
    """Leaves the search at its result."""
    unknowns = search.unknowns
    search.explore(seed)
    search.refine(np.ones(len(unknowns), bool))
    found = intervals_around(search.best, search.slopes())
    if found.unexcited.any():
        search.move(np.where(found.unexcited, unknowns.start, search.best), only_if_harmless=True)
    place, rounded = unknowns.with_whole_delays(search.best, search.player.timestep)
    if rounded.any():
        search.move(place)
        search.refine(~rounded & ~found.unexcited)
    # Rounding the delays has moved the others a little.
    low, high = np.minimum(found.low, search.best), np.maximum(found.high, search.best)
    return Intervals(low, high, found.unexcited, found.partners)


def _parameters(unknowns: Unknowns, best: Numbers, found: Intervals) -> dict[str, dict[str, Any]]:
    values, ends = unknowns.values(best), np.sort(unknowns.values(np.array([found.low, found.high])), axis=0)
    bounds = np.sort(unknowns.values(np.outer([0, 1], np.ones(len(unknowns)))), axis=0)
    return {
        number.name: {
            "value": float(values[index]),
            "interval": ends[:, index].tolist(),
            "before": number.nominal,
            "bounds": bounds[:, index].tolist(),
            "excited": not found.unexcited[owner],
            "on_bound": bool(min(best[owner], 1 - best[owner]) < ON_BOUND and not found.unexcited[owner]),
            "confounded_with": [unknowns.each[other].path for other in found.partners[owner]],
        }
        for index, (number, owner) in enumerate(zip(unknowns.numbers, unknowns.owners, strict=True))
    }


def _errors(player: Player, values: Numbers) -> dict[str, dict[str, Any]]:
    """Under the config's own values, and under those."""
    errors = player.errors(player.residuals(np.array([values, player.unknowns.nominal])))
    return {
        kind: {"before": float(both[1]), "after": float(both[0]), "unit": UNITS[kind]} for kind, both in errors.items()
    }


class Console:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet, self._started, self._shown = quiet, time.perf_counter(), -np.inf

    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    def say(self, text: str) -> None:
        if not self._quiet:
            with suppress(OSError):  # a closed pipe is no reason to lose a fit
                print(text, flush=True)

    def show(self, stage: str, errors: dict[str, float]) -> None:
        if self.elapsed() - self._shown >= LINE_EVERY:
            self._shown = self.elapsed()
            parts = ", ".join(f"{kind.replace('_', ' ')} {error:.4g} {UNITS[kind]}" for kind, error in errors.items())
            self.say(f"{self._shown:6.1f} s  {stage}: {parts}")


def run(
    source: ConfigSource,
    overrides: list[str],
    out: Path,
    device: str,
    seed: int | None,
    *,
    overwrite: bool,
    quiet: bool,
) -> dict[str, Any]:
    console = Console(quiet=quiet)
    if isinstance(source, _core.Config):
        raise InputError("config is a loaded one, expected a path or a dict")
    expect_writable(out / SUMMARY)
    for name in (SUMMARY, CONFIG, REPORT):
        if (out / name).exists() and not overwrite:
            raise InputError(f"{out / name} exists; pass --overwrite to replace it, or another --out")
    config, fit = _core.as_fit(load_config(source, overrides))
    seed = config.seed if seed is None else whole_number("seed", seed, lowest=0, bits=64)
    probe = Simulator(config, 1, device="cpu", threads=1)
    fitted, held_out = split(fit, probe)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConfigWarning)  # the probe has given them
        player = Player(config, fit, fitted, probe, population_for(len(fit.unknowns)), device)
        judge = Player(config, fit, held_out, probe, 2, device)
    unknowns = player.unknowns
    console.say(f"fitting {len(unknowns)} unknowns to {len(fitted)} windows on {player.sim.device_name}")

    with deferred_signals() as signals:

        def goes_on(stage: str, errors: dict[str, float]) -> bool:
            console.show(stage, errors)
            return not signals

        search = Search(player, goes_on)
        found = estimate(search, seed)
        values = unknowns.values(search.best)
        summary = {
            "format": 1,
            "finished": not signals,
            "held_out": {"windows": len(held_out), "errors": _errors(judge, values)},
            "fitted": {"windows": len(fitted), "errors": _errors(player, values)},
            "level": LEVEL,
            "parameters": _parameters(unknowns, search.best, found),
            "recordings": [recording.file for recording in fit.recordings],
            "device": player.sim.device_name,
            "seed": seed,
        }
        if failed := player.failed_windows + judge.failed_windows:
            warnings.warn(f"{failed} windows fail numerically under the fitted values", RuntimeWarning, stacklevel=1)
        text = fitted_text(source, overrides, config.folder, out, unknowns, search.best, found)
        out.mkdir(parents=True, exist_ok=True)
        write_whole(out / CONFIG, text)
        write_whole(out / REPORT, report.page(summary, judge, values))
        write_whole(out / SUMMARY, json.dumps(summary | {"seconds": console.elapsed()}, indent=2) + "\n")
    console.say(
        "\n".join(
            [*report.findings(summary), f"wrote {out / CONFIG} and {out / REPORT} after {console.elapsed():.1f} s"]
        )
    )
    if signals:
        signal.raise_signal(signals[0])
    return dict(json.loads((out / SUMMARY).read_text()))
