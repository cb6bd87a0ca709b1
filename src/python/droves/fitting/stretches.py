"""Recordings as tables by role, cut at their pauses and rid of what only their logging put there."""

import dataclasses
import warnings
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from droves import _core
from droves._config import ConfigWarning
from droves._core import InputError
from droves._poses import turn_between
from droves._simulator import Simulator
from droves.fitting.unknowns import Numbers

COMMANDS = "target", "velocity_target", "force"
GAP = 10  # usual times between rows; beyond that nothing is known of what happened
GLITCH, LEAST_GLITCH = 10, 0.02  # a jump out and back, over the largest step nearby, and in rad or m
AROUND = 5  # steps on each side that are nearby


@dataclasses.dataclass(frozen=True)
class Stretch:
    """Rows of one trial, without a gap. Each array has NaN where nothing was recorded."""

    label: str
    times: Numbers  # from the start of the trial
    joints: dict[str, Numbers]  # by role, (rows, joints)
    poses: Numbers  # (rows, free bodies, 7)
    twists: Numbers  # (rows, free bodies, 6)


def doubt(message: str) -> None:
    warnings.warn(message, ConfigWarning, stacklevel=1)


def _usual_step(times: Numbers) -> float:
    steps = np.diff(np.unique(times))
    return float(np.median(steps)) if len(steps) else 0


def longest_step(times: Numbers, timestep: float) -> float:
    """Between rows at those times that is no gap."""
    return GAP * max(_usual_step(times), timestep)


def _check_times(label: str, times: Numbers, is_known: Numbers, window: float) -> None:
    if (usual := _usual_step(times)) > window / 4:
        raise InputError(
            f"{label}: its rows lie {usual:g} s apart, which is too far for windows of {window:g} s; "
            "give `time` in seconds, or raise `fit.window`"
        )
    if any(np.count_nonzero(np.diff(times[column]) == 0) > max(1, column.sum() / 4) for column in is_known.T):
        raise InputError(f"{label}: many of its rows have the time of the row before; write `time` with more digits")


def _unwrap(angles: Numbers) -> bool:
    """Undoes, in place, what has kept them within one turn. Returns whether anything had."""
    known = np.isfinite(angles)
    is_wrapped = abs(np.diff(angles[known])).max(initial=0) > 1.5 * np.pi and np.ptp(angles[known]) < 2.05 * np.pi
    if is_wrapped:
        angles[known] = np.unwrap(angles[known], discont=1.5 * np.pi)
    return bool(is_wrapped)


def _unwrap_joint(stretch: Stretch, joint: int) -> None:
    positions = stretch.joints["position"][:, joint]
    targets = stretch.joints["target"][:, joint] if "target" in stretch.joints else np.full_like(positions, np.nan)
    if _unwrap(positions) and (known := np.isfinite(targets)).any():
        _unwrap(targets)
        behind = np.interp(stretch.times, stretch.times[known], targets[known]) - positions
        positions += 2 * np.pi * np.round(np.nanmedian(behind) / (2 * np.pi))


def _glitches(values: Numbers) -> Numbers:
    """The rows of (rows, parts) that lie far off a path which their neighbours follow smoothly."""
    rows = np.flatnonzero(np.isfinite(values).all(axis=1))
    if len(rows) < 2 * AROUND:
        return rows[:0]

    def distances(apart: int) -> Numbers:
        early, late = values[rows[:-apart]], values[rows[apart:]]
        return np.asarray(np.linalg.norm(turn_between(early, late) if values.shape[1] == 4 else late - early, axis=1))

    steps = distances(1)
    nearby = sliding_window_view(np.pad(steps, AROUND), 2 * AROUND + 2)
    usual = np.maximum(np.delete(nearby, [AROUND, AROUND + 1], axis=1).max(axis=1), distances(2))
    return np.asarray(rows[1:-1][np.minimum(steps[:-1], steps[1:]) > np.maximum(GLITCH * usual, LEAST_GLITCH)])


def _clean(stretch: Stretch, fit: _core.Fit, sim: Simulator) -> Iterator[str]:
    """Makes gaps of glitches, and says where each was."""
    paths = [
        (body.name, stretch.poses[:, index, parts])
        for index, body in enumerate(sim.free_bodies)
        for parts in (slice(3), slice(3, 7))
    ]
    for index, joint in enumerate(fit.joints if "position" in stretch.joints else []):
        if not joint.slides:
            _unwrap_joint(stretch, index)
        paths.append((sim.joint_names[index], stretch.joints["position"][:, index, None]))
    for name, values in paths:
        values[rows := _glitches(values)] = np.nan
        yield from (f"{stretch.label}: {name} jumps away for one row, {time:g} s in" for time in stretch.times[rows])


def _cut(recording: _core.Recording, window: float, sim: Simulator) -> Iterator[Stretch]:
    columns = recording.columns
    count, bodies = len(columns[0].numbers), len(sim.free_bodies)
    tables = {"pose": np.full((count, bodies, 7), np.nan), "twist": np.full((count, bodies, 6), np.nan)}
    for column in columns:
        size = 1 if column.role in ("time", "trial") else len(sim.joint_names)
        table = tables.setdefault(column.role, np.full((count, size, 1), np.nan))
        table[:, column.subject, column.part] = column.numbers
    times, trials = tables.pop("time").ravel(), tables.pop("trial", np.zeros(count)).ravel()
    is_known = np.hstack([np.isfinite(table).reshape(count, -1) for table in tables.values()])
    poses, twists = tables.pop("pose"), tables.pop("twist")
    has_commands = not tables.keys().isdisjoint(COMMANDS)
    for trial in np.split(np.arange(count), np.flatnonzero(np.diff(trials)) + 1):
        label = recording.file + (f", trial {trials[trial[0]]:g}" if np.ptp(trials) else "")
        if not len(filled := trial[is_known[trial].any(axis=1)]):
            continue
        _check_times(label, times[filled], is_known[filled], window)
        longest = longest_step(times[filled], sim.timestep) if has_commands else np.inf
        for rows in np.split(filled, np.flatnonzero(np.diff(times[filled]) > longest) + 1):
            joints = {role: table[rows, :, 0] for role, table in tables.items()}
            yield Stretch(label, times[rows] - times[trial[0]], joints, poses[rows], twists[rows])


def stretches_of(recording: _core.Recording, fit: _core.Fit, sim: Simulator) -> list[Stretch]:
    if not (stretches := list(_cut(recording, fit.window, sim))):
        raise InputError(f"{recording.file}: has nothing but times")
    if glitches := [place for stretch in stretches for place in _clean(stretch, fit, sim)]:
        doubt(f"{glitches[0]}; such samples are left out, {len(glitches)} in all")
    return stretches
