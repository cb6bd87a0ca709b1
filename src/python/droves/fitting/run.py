"""One fit, from its config to its files."""

import json
import signal
import time
import warnings
from collections.abc import Sequence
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
from droves.fitting.estimate import estimate, parameters_of
from droves.fitting.fitted_config import FittedConfig
from droves.fitting.intervals import LEVEL
from droves.fitting.judge import Judge
from droves.fitting.player import Player
from droves.fitting.search import Search, population_for
from droves.fitting.windows import Window, split

SUMMARY, CONFIG, REPORT = "fit.json", "fitted.yaml", "report.html"
LINE_EVERY = 1.0  # s


class Console:
    def __init__(self, *, quiet: bool) -> None:
        self._quiet, self._started, self._shown = quiet, time.perf_counter(), -np.inf

    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    def say(self, text: str) -> None:
        if not self._quiet:
            with suppress(OSError):  # a closed pipe is no reason to lose a fit
                print(text, flush=True)

    def show(self, stage: str, errors: dict[str, float], player: Player) -> None:
        if self.elapsed() - self._shown >= LINE_EVERY:
            self._shown = self.elapsed()
            parts = ", ".join(
                f"{kind.replace('_', ' ')} {error:.4g} {player.quantities[kind].unit}" for kind, error in errors.items()
            )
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

    def make_player(windows: Sequence[Window], candidates: int) -> Player:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConfigWarning)  # the probe has given them
            return Player(config, fit, windows, probe, candidates, device)

    player = make_player(fitted, population_for(len(fit.unknowns)))
    unknowns = player.unknowns
    writer = FittedConfig(source, overrides, probe, unknowns)
    # What cannot be written must be refused now, and not after the search.
    writer.keys(unknowns.with_whole_delays(unknowns.start, probe.timestep)[0])
    console.say(f"fitting {len(unknowns)} unknowns to {len(fitted)} windows on {player.sim.device_name}")

    with deferred_signals() as signals:

        def goes_on(stage: str, errors: dict[str, float]) -> bool:
            console.show(stage, errors, player)
            return not signals

        result = estimate(Search(player, goes_on), seed)
        values = unknowns.values(result.best)
        judges = {"held_out": Judge(held_out, make_player), "fitted": Judge(fitted, make_player)}
        simulated = {part: judge.simulate(values) for part, judge in judges.items()}
        summary = {
            "format": 1,
            "finished": result.is_finished,
            **{part: judge.summary(simulated[part]) for part, judge in judges.items()},
            "level": LEVEL,
            "parameters": parameters_of(unknowns, result),
            "timestep_too_long": result.is_strained(unknowns),
            "recordings": [recording.file for recording in fit.recordings],
            "device": player.sim.device_name,
            "seed": seed,
        }
        if failed := sum(judge.player.failed_windows for judge in judges.values()):
            warnings.warn(f"{failed} windows fail numerically under the fitted values", RuntimeWarning, stacklevel=1)
        out.mkdir(parents=True, exist_ok=True)
        for name in (CONFIG, REPORT):
            (out / name).unlink(missing_ok=True)
        write_whole(out / SUMMARY, json.dumps(summary | {"seconds": console.elapsed()}, indent=2) + "\n")
        write_whole(out / REPORT, report.page(summary, judges["held_out"].player, simulated["held_out"]))
        write_whole(out / CONFIG, writer.text(result, out))
    console.say(
        "\n".join(
            [*report.findings(summary), f"wrote {out / CONFIG} and {out / REPORT} after {console.elapsed():.1f} s"]
        )
    )
    if signals:
        signal.raise_signal(signals[0])
    return dict(json.loads((out / SUMMARY).read_text()))
