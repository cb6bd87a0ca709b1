"""Cuts recordings into windows, each of which is simulated from a measured state."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from droves import _core
from droves._core import InputError
from droves._simulator import Simulator
from droves.fitting.coverage import check_coverage
from droves.fitting.starts import Starts
from droves.fitting.stretches import COMMANDS, Stretch, doubt, stretches_of
from droves.fitting.unknowns import Numbers

FEWEST_WINDOWS = 10  # a short recording gets shorter windows, so that some can be held out
LEAD = 0.25  # of a window's length is simulated before it, so that the noise of its start has faded
MOST_LOST = 0.05  # of a recording's measurements may be left out without a word


@dataclasses.dataclass(frozen=True)
class Window:
    stretch: Stretch
    start: int  # the row that gives its state
    rows: range  # that are compared
    q: Numbers
    v: Numbers

    @property
    def times(self) -> Numbers:
        """Of its rows, from its start."""
        return np.asarray(self.stretch.times[self.rows] - self.stretch.times[self.start])


def is_measured(stretch: Stretch, rows: range | slice) -> Numbers:
    """For each of those rows."""
    tables = [table[rows] for role, table in stretch.joints.items() if role not in COMMANDS]
    return np.asarray(
        np.isfinite(np.hstack([stretch.poses[rows][..., 0], stretch.poses[rows][..., 3], *tables])).any(axis=1)
    )


def _cut(stretch: Stretch, length: float, until: float | None, sim: Simulator) -> Iterator[Window]:
    times, starts = stretch.times, Starts(stretch, sim)
    if not len(starts.rows):
        return
    start_times = times[starts.rows]
    begin = start_times[0]
    spans = [begin, *([until] if until and begin < until < times[-1] else []), times[-1]]
    cuts = [np.linspace(a, b, max(1, round((b - a) / length)), endpoint=False) for a, b in itertools.pairwise(spans)]
    firsts = np.unique(np.searchsorted(times, np.concatenate(cuts)))
    # A free body never forgets its start, so a lead would only add to its error. A guess needs longer to fade.
    lead = 0 if np.isfinite(stretch.poses).any() else length if starts.guesses_joints else LEAD * length
    for first, end in itertools.pairwise([*firsts, len(times)]):
        earlier = int(np.searchsorted(start_times, times[first] - lead, "right"))
        start = int(starts.rows[max(earlier - 1, 0)])
        rows = range(max(first, start + 1), end)
        if is_measured(stretch, rows).any() and times[first] - times[start] <= lead + length:
            yield Window(stretch, start, rows, *starts.at(start))


def _windows_of(
    file: str, stretches: list[Stretch], length: float, until: float | None, sim: Simulator
) -> list[Window]:
    if not (total := sum(is_measured(each, slice(1, None)).sum() for each in stretches)):
        raise InputError(f"{file}: has no position, velocity, torque or pose to compare with")
    windows = [window for each in stretches for window in _cut(each, length, until, sim)]
    lost = 1 - sum(is_measured(each.stretch, each.rows).sum() for each in windows) / total
    cause = "a window needs all positions at its start; list those that are often missing under `fit.ignore`"
    if not windows:
        raise InputError(f"{file}: none of its rows can be used, as {cause}")
    if lost > MOST_LOST:
        doubt(f"{file}: {lost:.0%} of its rows are left out, as {cause}")
    return windows


def split(fit: _core.Fit, sim: Simulator) -> tuple[list[Window], list[Window]]:
    """The windows to fit, and those that are held out. `sim` is as it starts."""
    files = [(recording.file, stretches_of(recording, fit, sim)) for recording in fit.recordings]
    total = sum(np.ptp(each.times) for _, stretches in files for each in stretches)
    length, windows = max(min(fit.window, total / FEWEST_WINDOWS), sim.timestep), []
    for file, stretches in files:
        windows += _windows_of(file, stretches, length, fit.until, sim)
        check_coverage(file, stretches, fit, sim)
    if fit.until is not None:
        held = [window.stretch.times[window.rows[0]] >= fit.until for window in windows]
    else:
        held = (np.diff(np.floor(np.arange(len(windows) + 1) * fit.hold_out + 0.5)) > 0).tolist()
    if all(held) or not any(held):
        setting = f"`fit.hold_out` is {fit.hold_out:g}" if fit.until is None else f"`fit.until` is {fit.until:g} s"
        raise InputError(
            f"{files[0][0]}: its {len(windows)} windows, from {total:g} s, do not give both a part to fit and one to "
            f"hold out; {setting}"
        )
    return list(itertools.compress(windows, np.logical_not(held))), list(itertools.compress(windows, held))
