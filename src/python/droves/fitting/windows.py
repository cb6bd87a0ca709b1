"""Cuts recordings into windows, each of which is simulated from a measured state."""

import dataclasses
import itertools
import warnings
from collections.abc import Iterator

import numpy as np

from droves import _core
from droves._config import ConfigWarning
from droves._core import InputError
from droves._poses import turn_between
from droves._simulator import Simulator
from droves.fitting.unknowns import Numbers

COMMANDS = "target", "velocity_target", "force"
FEWEST_WINDOWS = 10  # a short recording gets shorter windows, so that some can be held out
LEAD = 0.25  # of a window's length is simulated before it, so that the noise of its start has faded
GAP = 10  # usual times between rows; beyond that the commands are unknown
NEIGHBOURS = 3  # rows on each side, from which a velocity is estimated


@dataclasses.dataclass(frozen=True)
class Stretch:
    """Rows of one trial, without a gap. Each array has NaN where nothing was recorded."""

    label: str
    times: Numbers  # from the start of the trial
    joints: dict[str, Numbers]  # by role, (rows, joints)
    poses: Numbers  # (rows, free bodies, 7)
    twists: Numbers  # (rows, free bodies, 6)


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


def _stretches(recording: _core.Recording, sim: Simulator) -> Iterator[Stretch]:
    columns = recording.columns
    count, bodies = len(columns[0].numbers), len(sim.free_bodies)
    tables = {"pose": np.full((count, bodies, 7), np.nan), "twist": np.full((count, bodies, 6), np.nan)}
    for column in columns:
        size = 1 if column.role in ("time", "trial") else len(sim.joint_names)
        tables.setdefault(column.role, np.full((count, size, 1), np.nan))[:, column.subject, column.part] = (
            column.numbers
        )
    poses, twists, times = tables.pop("pose"), tables.pop("twist"), tables.pop("time").ravel()
    trials = tables.pop("trial", np.zeros(count)).ravel()
    has_commands = not tables.keys().isdisjoint(COMMANDS)
    for trial in np.split(np.arange(count), np.flatnonzero(np.diff(trials)) + 1):
        label = recording.file + (f", trial {trials[trial[0]]:g}" if np.ptp(trials) else "")
        steps = np.diff(times[trial])
        longest = GAP * max(np.median(steps), sim.timestep) if has_commands and len(steps) else np.inf
        for rows in np.split(trial, np.flatnonzero(steps > longest) + 1):
            joints = {role: table[rows, :, 0] for role, table in tables.items()}
            yield Stretch(label, times[rows] - times[trial[0]], joints, poses[rows], twists[rows])


def _slope(times: Numbers, values: Numbers) -> Numbers:
    """At time 0, of a parabola through each column of (rows, columns); 0 for one with too few numbers."""
    slopes = np.zeros(values.shape[1])
    for index, column in enumerate(values.T):
        known = np.isfinite(column)
        if (degree := min(2, len(np.unique(times[known])) - 1)) > 0:
            slopes[index] = np.polynomial.polynomial.polyfit(times[known], column[known], degree)[1]
    return slopes


def _state_at(stretch: Stretch, row: int, sim: Simulator) -> tuple[Numbers, Numbers]:
    """What was not measured starts at its target if it has one, and otherwise as the config has it."""
    q, v = np.array(sim.q[0], float), np.array(sim.v[0], float)
    near = slice(max(row - NEIGHBOURS, 0), row + NEIGHBOURS + 1)
    times = stretch.times[near] - stretch.times[row]

    def fill(state: Numbers, places: Numbers, values: Numbers) -> None:
        state[places] = np.where(np.isfinite(values), values, state[places])

    joints = [sim.joint(name) for name in sim.joint_names]
    in_q, in_v = np.array([(joint.q_index, joint.v_index) for joint in joints], int).reshape(-1, 2).T
    for role, state, places in (("target", q, in_q), ("position", q, in_q), ("velocity", v, in_v)):
        if role == "position" and role in stretch.joints:
            v[in_v] = _slope(times, stretch.joints[role][near])
        if role in stretch.joints and (role != "target" or row > 0):
            fill(state, places, stretch.joints[role][row])
    for index, body in enumerate(sim.free_bodies):
        poses = stretch.poses[near, index]
        fill(q, body.q_index + np.arange(7), stretch.poses[row, index])
        quaternion = q[body.q_index + 3 : body.q_index + 7]
        quaternion /= np.linalg.norm(quaternion)
        if np.isfinite(poses).any():
            v[body.v_index : body.v_index + 6] = _slope(
                times, np.c_[poses[:, :3], turn_between(quaternion, poses[:, 3:])]
            )
        fill(v, body.v_index + np.arange(6), stretch.twists[row, index])
    return q, v


def _positions(stretch: Stretch) -> Numbers:
    count = len(stretch.times)
    return np.hstack([stretch.joints.get("position", np.empty((count, 0))), stretch.poses.reshape(count, -1)])


def _cut(stretch: Stretch, length: float, until: float | None, sim: Simulator) -> Iterator[Window]:
    """A window starts at a row that has all the positions that any row has."""
    times, known = stretch.times, np.isfinite(_positions(stretch))
    whole = np.flatnonzero((known == known.any(axis=0)).all(axis=1))
    if not len(whole):
        raise InputError(f"{stretch.label}: no row has all its positions at once, so there is no state to start from")
    spans = [times[whole[0]], *([until] if until and times[whole[0]] < until < times[-1] else []), times[-1]]
    cuts = [np.linspace(a, b, max(1, round((b - a) / length)), endpoint=False) for a, b in itertools.pairwise(spans)]
    firsts = np.unique(np.searchsorted(times, np.concatenate(cuts)))
    # A free body never forgets its start, so a lead would only add to its error.
    lead = 0 if np.isfinite(stretch.poses).any() else LEAD * length
    for first, end in itertools.pairwise([*firsts, len(times)]):
        earlier = int(np.searchsorted(times[whole], times[first] - lead, "right"))
        start = int(whole[max(earlier - 1, 0)]) if known.any() else 0
        if rows := range(max(first, start + 1), end):
            yield Window(stretch, start, rows, *_state_at(stretch, start, sim))


def _check_coverage(stretches: list[Stretch], sim: Simulator) -> None:
    tracked = np.any([np.isfinite(each.poses).any(axis=(0, 2)) for each in stretches], axis=0)
    robots = {body.name for body in _core.bodies(sim._config) if not body.is_object}
    missing = [body.name for body, is_tracked in zip(sim.free_bodies, tracked, strict=True) if not is_tracked]
    if lost := robots.intersection(missing):
        raise InputError(
            f"{stretches[0].label}: has no pose of the floating robot {min(lost)!r}, so no window can start from its "
            "state; add its columns, or set `base: fixed` if it was held"
        )
    measured = [np.isfinite(each.joints["position"]) for each in stretches if "position" in each.joints]
    missing += [
        name
        for index, name in enumerate(sim.joint_names)
        if measured and not any(each[:, index].any() for each in measured)
    ]
    if missing:
        message = f"no position of {', '.join(missing)} was recorded; a window starts it at its target, or as usual"
        warnings.warn(message, ConfigWarning, stacklevel=1)


def split(fit: _core.Fit, sim: Simulator) -> tuple[list[Window], list[Window]]:
    """The windows to fit, and those that are held out. `sim` is as it starts."""
    stretches = [each for recording in fit.recordings for each in _stretches(recording, sim)]
    _check_coverage(stretches, sim)
    total = sum(np.ptp(each.times) for each in stretches)
    length = max(min(fit.window, total / FEWEST_WINDOWS), sim.timestep)
    windows = [window for each in stretches for window in _cut(each, length, fit.until, sim)]
    if fit.until is not None:
        held = [window.stretch.times[window.rows[0]] >= fit.until for window in windows]
    else:
        held = (np.diff(np.floor(np.arange(len(windows) + 1) * fit.hold_out + 0.5)) > 0).tolist()
    if all(held) or not any(held):
        advice = "give a longer one" if fit.until is None else f"`fit.until` is {fit.until:g} s"
        raise InputError(
            f"{fit.recordings[0].file}: its {total:g} s do not give both a part to fit and one to hold out; {advice}"
        )
    return list(itertools.compress(windows, np.logical_not(held))), list(itertools.compress(windows, held))
