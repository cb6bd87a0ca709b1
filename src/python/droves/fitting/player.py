"""Simulates windows under many candidates at once, and holds the result against what was measured."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from droves import _core
from droves._core import InputError
from droves._poses import turn_between
from droves._simulator import Simulator
from droves.fitting.unknowns import Numbers, Unknowns
from droves.fitting.windows import COMMANDS, Window

MOST_NUMBERS = 100_000_000  # that a batch records
UNITS = {"joint_position": "rad", "joint_velocity": "rad/s", "joint_torque": "N m", "position": "m", "rotation": "rad"}
OF_BODIES = "position", "rotation"


@dataclasses.dataclass(frozen=True)
class Quantity:
    """One kind of measurement, at the rows of all windows."""

    names: list[str]  # of the joints or the bodies that have it
    measured: Numbers  # (rows, names, parts), with NaN in gaps
    source: str  # `q`, `v` or `torque`
    places: Numbers  # (names, parts) there


def _quantities(windows: Sequence[Window], sim: Simulator) -> dict[str, Quantity]:
    joints, bodies = [sim.joint(name) for name in sim.joint_names], sim.free_bodies
    found = {}

    def add(kind: str, names: list[str], measured: Numbers, source: str, firsts: list[int]) -> None:
        if len(kept := np.flatnonzero(np.isfinite(measured).all(axis=2).any(axis=0))):
            places = np.array(firsts)[kept, None] + np.arange(measured.shape[2])
            found[kind] = Quantity([names[index] for index in kept], measured[:, kept], source, places)

    for role, source, index in (
        ("position", "q", "q_index"),
        ("velocity", "v", "v_index"),
        ("torque", "torque", "target_index"),
    ):
        parts = [
            each.stretch.joints[role][each.rows]
            if role in each.stretch.joints
            else np.full((len(each.rows), len(joints)), np.nan)
            for each in windows
        ]
        add(
            f"joint_{role}",
            sim.joint_names,
            np.vstack(parts)[..., None],
            source,
            [getattr(joint, index) for joint in joints],
        )
    poses, names = np.vstack([each.stretch.poses[each.rows] for each in windows]), [body.name for body in bodies]
    add("position", names, poses[..., :3], "q", [body.q_index for body in bodies])
    add("rotation", names, poses[..., 3:], "q", [body.q_index + 3 for body in bodies])
    if not found:
        raise InputError(f"{windows[0].stretch.label}: has no position, velocity, torque or pose to compare with")
    return found


def _held(values: Numbers, before: Numbers) -> Numbers:
    """Each gap in (rows, joints) has the last number above it, or else `before`."""
    rows = np.maximum.accumulate(np.where(np.isfinite(values), np.arange(len(values))[:, None], -1))
    return np.where(rows < 0, before, np.take_along_axis(values, np.maximum(rows, 0), axis=0))


class Player:
    """A world for each window of each candidate.

    A candidate is a row of values for `unknowns.numbers`. It may also have nudges, (windows, 2, joints), which are
    added to the positions and the velocities with which the joints start.
    """

    def __init__(
        self,
        config: _core.Config,
        fit: _core.Fit,
        windows: Sequence[Window],
        probe: Simulator,
        candidates: int,
        device: str,
    ) -> None:
        """`probe` is a simulator of the config, as it starts."""
        self.windows, self.unknowns, self.timestep = windows, Unknowns(fit.unknowns), probe.timestep
        self.quantities = _quantities(windows, probe)
        self.window_of_row = np.repeat(np.arange(len(windows)), [len(each.rows) for each in windows])
        instants = np.concatenate([each.times for each in windows]) / self.timestep
        self._step_of_row = np.maximum(np.ceil(instants - 1e-3).astype(int), 1)  # the first that ends at or after it
        self._earlier = np.clip(self._step_of_row - instants, 0, 1)[:, None, None, None].astype(np.float32)
        self.steps = int(self._step_of_row.max())

        self._delays = np.array(fit.delays)
        limits = self.unknowns.values(np.ones(len(self.unknowns))), self.unknowns.nominal
        self._past = math.ceil(max(self._of_joints("delay", np.array(limits)).max(initial=0), 0) / self.timestep) + 1
        self._commands = self._sample_commands(probe)
        self._in_q = np.array([probe.joint(name).q_index for name in probe.joint_names], int)
        self._in_v = np.array([probe.joint(name).v_index for name in probe.joint_names], int)
        self.no_nudges = np.zeros((len(windows), 2, len(self._in_q)))
        self._start = np.array([each.q for each in windows]), np.array([each.v for each in windows])
        width = probe.q.shape[1] + 2 * probe.v.shape[1]
        self.batch = max(1, min(candidates, MOST_NUMBERS // (len(windows) * (self.steps + 1) * width)))
        self.sim = Simulator(config, self.batch * len(windows), device=device)
        self.failed_windows = 0  # under the first candidate of the last batch

    def _sample_commands(self, probe: Simulator) -> dict[str, Numbers]:
        """(steps, joints, windows), from before the start on. Each step takes the last row before its middle."""
        offsets, commands = (np.arange(-self._past, self.steps) + 0.499) * self.timestep, {}
        for role in COMMANDS:
            if role == "target" or any(role in each.stretch.joints for each in self.windows):
                usual = np.array(getattr(probe, role)[0])
                commands[role] = np.tile(usual[:, None], (len(offsets), 1, len(self.windows)))
                stretches = {id(each.stretch): each.stretch for each in self.windows if role in each.stretch.joints}
                held = {key: _held(stretch.joints[role], usual) for key, stretch in stretches.items()}
                for index, each in enumerate(self.windows):
                    if id(each.stretch) in held:
                        rows = (
                            np.searchsorted(each.stretch.times, each.stretch.times[each.start] + offsets, "right") - 1
                        )
                        commands[role][..., index] = held[id(each.stretch)][np.maximum(rows, 0)]
        return commands if len(self._delays) else {}

    def _of_joints(self, kind: str, values: Numbers) -> Numbers:
        """(candidates, joints) of delays or of encoder offsets. A delay that is not varied is whole steps."""
        usual = np.round(self._delays / self.timestep) * self.timestep if kind == "delay" else 0 * self._delays
        table = np.tile(usual, (len(values), 1))
        for number, column in zip(self.unknowns.numbers, values.T, strict=True):
            if number.kind == kind:
                table[:, number.index] = column
        return table

    def trace(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        """By source, (steps + 1, candidates, windows, numbers), for a whole batch, and as the encoders read.

        A delay between two whole steps blends their commands, so that the result changes smoothly with it.
        """
        sim, shape = self.sim, (self.batch, len(self.windows), -1)
        written = values[:, [number.kind == "parameter" for number in self.unknowns.numbers]]
        if written.size:
            sim.parameter("fit")[...] = written.repeat(len(self.windows), axis=0)
        sim.reset()
        offsets = self._of_joints("encoder_offset", values)[:, None].astype(np.float32)
        q, v = (np.tile(start, (self.batch, 1, 1)) for start in self._start)
        q[..., self._in_q] += nudges[:, :, 0] - offsets
        v[..., self._in_v] += nudges[:, :, 1]
        sim.q, sim.v = q.reshape(sim.worlds, -1), v.reshape(sim.worlds, -1)
        fraction, whole = np.modf(self._of_joints("delay", values) / self.timestep + 1e-9)
        fraction, back, joints = (
            fraction[..., None].astype(np.float32),
            self._past - whole.astype(int),
            np.arange(len(self._in_q)),
        )
        blends = fraction.max(initial=0) > 1e-6

        sources = {each.source for each in self.quantities.values()}
        views = {name: sim.sensor("joint_torque") if name == "torque" else getattr(sim, name) for name in sources}
        traces = {name: np.empty((self.steps + 1, *view.shape), np.float32) for name, view in views.items()}
        for step in range(self.steps + 1):
            for name, view in views.items():
                traces[name][step] = view
            if step == self.steps:
                break
            for role, commands in self._commands.items():
                given = commands[step + back, joints]
                if blends:
                    given += fraction * (commands[step + back - 1, joints] - given)
                setattr(
                    sim, role, (given.swapaxes(1, 2) - (offsets if role == "target" else 0)).reshape(sim.worlds, -1)
                )
            sim.step()
        self.failed_windows = int(np.count_nonzero(np.asarray(sim.status)[: len(self.windows)]))
        traces = {name: trace.reshape(self.steps + 1, *shape) for name, trace in traces.items()}
        if "q" in traces and offsets.any():
            traces["q"][..., self._in_q] += offsets
        return traces

    def simulated(self, values: Numbers, nudges: Numbers | None = None) -> dict[str, Numbers]:
        """By kind, (rows, candidates, names, parts) at the rows' times, for at most a batch of candidates."""
        padded = np.minimum(np.arange(self.batch), len(values) - 1)
        nudges = np.array([self.no_nudges] * len(values)) if nudges is None else nudges
        traces, found = self.trace(values[padded], nudges[padded]), {}
        for kind, quantity in self.quantities.items():
            after, before = (
                traces[quantity.source][self._step_of_row - back, : len(values), self.window_of_row][
                    ..., quantity.places
                ]
                for back in (0, 1)
            )
            # A torque holds for the whole of its step.
            found[kind] = after if kind == "joint_torque" else after + self._earlier * (before - after)
        return found

    def residuals(self, values: Numbers, nudges: Numbers | None = None) -> dict[str, Numbers]:
        """The same, less what was measured, and 0 in gaps. That of a rotation is a rotation vector."""
        parts = [slice(first, first + self.batch) for first in range(0, len(values), self.batch)]
        batches = [self.simulated(values[part], None if nudges is None else nudges[part]) for part in parts]
        found = {}
        for kind, quantity in self.quantities.items():
            simulated = np.concatenate([batch[kind] for batch in batches], axis=1)
            measured = quantity.measured[:, None].astype(np.float32)
            found[kind] = turn_between(measured, simulated) if kind == "rotation" else simulated - measured
            found[kind].swapaxes(1, 2)[~self.known(kind)] = 0
        return found

    def known(self, kind: str) -> Numbers:
        """(rows, names)"""
        return np.asarray(np.isfinite(self.quantities[kind].measured).all(axis=2))

    def errors(self, residuals: dict[str, Numbers]) -> dict[str, Numbers]:
        """For each candidate: the root mean square for joints, and the mean distance or angle for bodies."""
        found = {}
        for kind, each in residuals.items():
            squares, count = np.einsum("rcnp,rcnp->rcn", each, each), self.known(kind).sum()
            total = (np.sqrt(squares) if kind in OF_BODIES else squares).sum(axis=0, dtype=float).sum(axis=1) / count
            found[kind] = total if kind in OF_BODIES else np.sqrt(total)
        return found
