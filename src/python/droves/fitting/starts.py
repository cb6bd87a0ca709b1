"""The state at a row of a recording."""

import numpy as np

from droves._poses import turn_between
from droves._simulator import Simulator
from droves.fitting.stretches import Stretch, longest_step
from droves.fitting.unknowns import Numbers

REACHES = 3, 5, 8, 12, 18, 27  # samples on each side, from which a velocity may be estimated
MISFIT = 1.3  # of a parabola, over the noise, from which the motion is no longer one
NOISE_REACH = 100  # samples on each side, from which that noise is estimated


def _parabola(times: Numbers, values: Numbers) -> tuple[Numbers, Numbers]:
    """The slope at time 0, and the residuals, for each column of (samples, columns)."""
    basis = np.vander(times, min(3, len(np.unique(times))), increasing=True)
    terms = np.linalg.lstsq(basis, values, rcond=None)[0]
    return terms[1] if len(terms) > 1 else 0 * terms[0], values - basis @ terms


def _near(rows: Numbers, row: int, reach: int) -> Numbers:
    return rows[max(np.searchsorted(rows, row) - reach, 0) : np.searchsorted(rows, row, "right") + reach]


class Path:
    """A joint's position, or a body's position or orientation, at the rows that have it."""

    def __init__(self, times: Numbers, values: Numbers, in_q: int, in_v: int) -> None:
        self._times, self._values, self.rows = times, values, np.flatnonzero(np.isfinite(values).all(axis=1))
        parts = values.shape[1]
        self.in_q, self.in_v = slice(in_q, in_q + parts), slice(in_v, in_v + min(parts, 3))

    def covers(self, timestep: float) -> Numbers:
        """For each row, whether it has a sample, or lies closely between two."""
        own = self._times[self.rows]
        before, after = np.searchsorted(own, self._times, "right") - 1, np.searchsorted(own, self._times)
        span = own[np.minimum(after, len(own) - 1)] - own[np.maximum(before, 0)]
        return np.asarray((before >= 0) & (after < len(own)) & (span <= longest_step(own, timestep)))

    def _offsets(self, rows: Numbers, origin: Numbers) -> Numbers:
        return turn_between(origin, self._values[rows]) if len(origin) == 4 else self._values[rows] - origin

    def at(self, row: int) -> tuple[Numbers, Numbers]:
        """With its rate. A body never forgets its start, so that takes in all the samples which fit one parabola."""
        pair = _near(self.rows, row, 1)
        weights = np.array([np.interp(self._times[row], self._times[pair], one) for one in np.eye(len(pair))])
        if self._values.shape[1] == 4:
            weights = np.copysign(weights, self._values[pair] @ self._values[pair[0]])
        value = weights @ self._values[pair]

        def fitted(reach: int) -> tuple[Numbers, Numbers]:
            rows = _near(self.rows, row, reach)
            return _parabola(self._times[rows] - self._times[row], self._offsets(rows, value))

        slope, around = fitted(REACHES[0])[0], _near(self.rows, row, NOISE_REACH)
        if len(value) > 1 and len(around) > 2 * REACHES[0]:
            # For white noise, the median size of a third difference is three times its deviation.
            noise = np.median(abs(np.diff(self._offsets(around, value), 3, axis=0))) / 3
            for reach in REACHES[:0:-1]:
                wider, residuals = fitted(reach)
                if (residuals**2).mean(axis=1).sum() <= (len(residuals) - 3) * (MISFIT * noise) ** 2:
                    slope = wider
                    break
        return value / np.linalg.norm(value) if len(value) == 4 else value, slope


def held(values: Numbers, before: Numbers) -> Numbers:
    """Each gap in (rows, joints) has the last number above it, or else `before`."""
    rows = np.maximum.accumulate(np.where(np.isfinite(values), np.arange(len(values))[:, None], -1))
    return np.where(rows < 0, before, np.take_along_axis(values, np.maximum(rows, 0), axis=0))


class Starts:
    """A joint without a position starts at its target, or else where its velocities lead. The rest is the config's."""

    def __init__(self, stretch: Stretch, sim: Simulator) -> None:
        joints, times = [sim.joint(name) for name in sim.joint_names], stretch.times
        self._q, self._v = np.array(sim.q[0], float), np.array(sim.v[0], float)
        self._in_q = np.array([joint.q_index for joint in joints], int)
        unknown = np.full((len(times), len(joints)), np.nan)
        positions, velocities, targets = (
            stretch.joints.get(role, unknown) for role in ("position", "velocity", "target")
        )
        travels = np.cumsum(held(velocities, np.zeros(len(joints))) * np.diff(times, prepend=times[0])[:, None], axis=0)
        self._guesses = held(targets, self._q[self._in_q] + travels)
        self._rates = np.hstack([velocities, stretch.twists.reshape(len(times), -1)])
        self._in_v = np.array(
            [joint.v_index for joint in joints] + [body.v_index + part for body in sim.free_bodies for part in range(6)]
        )

        paths = [Path(times, positions[:, [index]], at.q_index, at.v_index) for index, at in enumerate(joints)]
        for poses, body in zip(stretch.poses.swapaxes(0, 1), sim.free_bodies, strict=True):
            paths.append(Path(times, poses[:, :3], body.q_index, body.v_index))
            paths.append(Path(times, poses[:, 3:], body.q_index + 3, body.v_index + 3))
        self.guesses_joints = not np.isfinite(positions).any(axis=0).all()
        self._paths = [path for path in paths if len(path.rows)]
        is_sampled = np.isin(np.arange(len(times)), np.concatenate([[], *(path.rows for path in self._paths)]))
        covered = [path.covers(sim.timestep) for path in self._paths]
        self.rows = np.flatnonzero(np.all([is_sampled, *covered], axis=0)) if covered else np.arange(len(times))
        """Those at which all positions are known that are known anywhere."""

    def at(self, row: int) -> tuple[Numbers, Numbers]:
        q, v = self._q.copy(), self._v.copy()
        q[self._in_q] = self._guesses[row]
        for path in self._paths:
            q[path.in_q], v[path.in_v] = path.at(row)
        v[self._in_v] = np.where(np.isfinite(self._rates[row]), self._rates[row], v[self._in_v])
        return q, v
