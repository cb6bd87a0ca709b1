"""Simulates windows under many candidates at once, and holds the result against what was measured."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from droves import _core
from droves._poses import turn_between
from droves._simulator import Simulator
from droves.fitting.commands import Commands
from droves.fitting.unknowns import Numbers, Unknowns
from droves.fitting.windows import Window

MOST_NUMBERS = 100_000_000  # that a batch records
JOINT_UNITS = {"position": ("rad", "m"), "velocity": ("rad/s", "m/s"), "torque": ("N m", "N")}  # turning, and sliding
OF_BODIES = "position", "rotation"


@dataclasses.dataclass(frozen=True)
class Quantity:
    """One kind of measurement, at the rows of all windows."""

    names: list[str]  # of the joints or the bodies that have it
    measured: Numbers  # (rows, names, parts), with NaN in gaps
    source: str  # `q`, `v` or `torque`
    places: Numbers  # (names, parts) there
    units: list[str]  # for each name

    @property
    def unit(self) -> str:
        return " or ".join(dict.fromkeys(self.units))


def _quantities(windows: Sequence[Window], fit: _core.Fit, sim: Simulator) -> dict[str, Quantity]:
    joints, bodies = [sim.joint(name) for name in sim.joint_names], sim.free_bodies
    found = {}

    def add(kind: str, names: list[str], measured: Numbers, source: str, firsts: list[int], units: list[str]) -> None:
        if len(kept := np.flatnonzero(np.isfinite(measured).all(axis=2).any(axis=0))):
            places = np.array(firsts)[kept, None] + np.arange(measured.shape[2])
            found[kind] = Quantity(
                [names[index] for index in kept], measured[:, kept], source, places, [units[index] for index in kept]
            )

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
            [JOINT_UNITS[role][joint.slides] for joint in fit.joints],
        )
    poses, names = np.vstack([each.stretch.poses[each.rows] for each in windows]), [body.name for body in bodies]
    add("position", names, poses[..., :3], "q", [body.q_index for body in bodies], ["m"] * len(bodies))
    add("rotation", names, poses[..., 3:], "q", [body.q_index + 3 for body in bodies], ["rad"] * len(bodies))
    return found


def _play(sim: Simulator, commands: dict[str, Numbers], steps: int, sources: set[str]) -> dict[str, Numbers]:
    """By source, (worlds, steps + 1, numbers). A rollout is one launch, but it has one command and no sensors."""
    views = {name: sim.sensor("joint_torque") if name == "torque" else getattr(sim, name) for name in sources}
    traces = {name: np.empty((sim.worlds, steps + 1, view.shape[1]), np.float32) for name, view in views.items()}
    for name, view in views.items():
        traces[name][:, 0] = view
    if len(commands) == 1 and "torque" not in sources:
        ((role, actions),) = commands.items()
        for name, trace in zip(("q", "v"), sim.rollout(actions, command=role), strict=True):
            if name in traces:
                traces[name][:, 1:] = trace
        return traces
    for step in range(steps):
        for role, actions in commands.items():
            setattr(sim, role, actions[:, step])
        sim.step()
        for name, view in views.items():
            traces[name][:, step + 1] = view
    return traces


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
        self.quantities = _quantities(windows, fit, probe)
        self.window_of_row = np.repeat(np.arange(len(windows)), [len(each.rows) for each in windows])
        instants = np.concatenate([each.times for each in windows]) / self.timestep
        step_of_row = np.maximum(np.ceil(instants - 1e-3).astype(int), 1)  # the first that ends at or after it
        self._earlier = np.clip(step_of_row - instants, 0, 1)[:, None, None, None].astype(np.float32)
        self.steps = int(step_of_row.max())
        self._instant_of_row = self.window_of_row * (self.steps + 1) + step_of_row

        self._delays = np.array([joint.delay for joint in fit.joints])
        limits = self.unknowns.values(np.ones(len(self.unknowns))), self.unknowns.nominal
        self._commands = Commands(windows, probe, self.steps, self._of_joints("delay", np.array(limits)).max(initial=0))
        self._usual_targets = np.array(probe.target[0])
        self._in_q = np.array([probe.joint(name).q_index for name in probe.joint_names], int)
        self._in_v = np.array([probe.joint(name).v_index for name in probe.joint_names], int)
        self.no_nudges = np.zeros((len(windows), 2, len(self._in_q)))
        self.has_position = np.isin(probe.joint_names, getattr(self.quantities.get("joint_position"), "names", []))
        self._start = np.array([each.q for each in windows]), np.array([each.v for each in windows])
        width = probe.q.shape[1] + 2 * probe.v.shape[1]
        self.batch = max(1, min(candidates, MOST_NUMBERS // (len(windows) * (self.steps + 1) * width)))
        self.sim = Simulator(config, self.batch * len(windows), device=device)
        self.failed_windows = 0  # under the first candidate of the last batch

    def _of_joints(self, kind: str, values: Numbers) -> Numbers:
        """(candidates, joints) of delays or of encoder offsets. A delay that is not varied is whole steps."""
        usual = np.round(self._delays / self.timestep) * self.timestep if kind == "delay" else 0 * self._delays
        table = np.tile(usual, (len(values), 1))
        for number, column in zip(self.unknowns.numbers, values.T, strict=True):
            if number.kind == kind:
                table[:, number.index] = column
        return table

    def trace(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        """By source, (candidates, windows, steps + 1, numbers), for a whole batch, and as the encoders read."""
        sim, shape = self.sim, (self.batch, len(self.windows))
        written = self.unknowns.as_parameter(values)
        if written.size:
            sim.parameter("fit")[...] = written.repeat(len(self.windows), axis=0)
        sim.reset()
        offsets = self._of_joints("encoder_offset", values)[:, None].astype(np.float32)
        q, v = (np.tile(start, (self.batch, 1, 1)) for start in self._start)
        q[..., self._in_q] += nudges[:, :, 0] - offsets
        v[..., self._in_v] += nudges[:, :, 1]
        sim.q, sim.v = q.reshape(sim.worlds, -1), v.reshape(sim.worlds, -1)
        commands = self._commands.delayed(self._of_joints("delay", values))
        sim.target = np.repeat(self._usual_targets - offsets[:, 0], len(self.windows), axis=0)
        if "target" in commands and offsets.any():
            commands["target"] -= offsets[:, None]
        sources = {each.source for each in self.quantities.values()}
        actions = {role: each.reshape(sim.worlds, self.steps, -1) for role, each in commands.items()}
        traces = _play(sim, actions, self.steps, sources)
        self.failed_windows = int(np.count_nonzero(np.asarray(sim.status)[: len(self.windows)]))
        traces = {name: trace.reshape(*shape, *trace.shape[1:]) for name, trace in traces.items()}
        if "q" in traces and offsets.any():
            traces["q"][..., self._in_q] += offsets[:, None]
        return traces

    def _simulate_batch(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        padded = np.minimum(np.arange(self.batch), len(values) - 1)
        traces, found = self.trace(values[padded], nudges[padded]), {}
        for kind, quantity in self.quantities.items():
            trace = traces[quantity.source][: len(values)]
            trace = trace.reshape(len(values), -1, trace.shape[3])
            after, before = (
                trace.take(self._instant_of_row - back, axis=1).take(quantity.places, axis=2).swapaxes(0, 1)
                for back in (0, 1)
            )
            # A torque holds for the whole of its step.
            found[kind] = after if kind == "joint_torque" else after + self._earlier * (before - after)
        return found

    def simulated(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        """By kind, (rows, candidates, names, parts) at the rows' times."""
        parts = [slice(first, first + self.batch) for first in range(0, len(values), self.batch)]
        batches = [self._simulate_batch(values[part], nudges[part]) for part in parts]
        return {kind: np.hstack([batch[kind] for batch in batches]) for kind in self.quantities}

    def residuals(self, values: Numbers, nudges: Numbers) -> dict[str, Numbers]:
        return self.less_measured(self.simulated(values, nudges))

    def less_measured(self, simulated: dict[str, Numbers]) -> dict[str, Numbers]:
        """0 in gaps. That of a rotation is a rotation vector."""
        found = {}
        for kind, own in simulated.items():
            measured = self.quantities[kind].measured[:, None].astype(np.float32)
            found[kind] = turn_between(measured, own) if kind == "rotation" else own - measured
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
