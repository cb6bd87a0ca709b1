"""droves, with a launch for each control period. It draws the targets itself, within the time."""

import warnings

import numpy as np

import droves
from comparison.measure import Entry
from comparison.workload import SAMPLE, Workload
from validation.engine import Numbers


class Runner:
    def __init__(self, entry: Entry, workload: Workload) -> None:
        warnings.simplefilter("ignore", droves.ConfigWarning)
        self.order, self.period, self.periods = workload.array("order"), workload.period, workload.periods
        self.sim = droves.Simulator(
            workload.scene, entry.worlds, device=entry.device, threads=entry.threads, precision=entry.precision
        )
        self.start = self.sim.save()
        self.sim.step_with_control(1)
        self.sim.synchronize()

    def warm_up(self) -> Numbers:
        self.rewind()
        poses = []
        for _ in range(self.periods):
            self.sim.step_with_control(self.period)
            poses.append(np.asarray(self.sim.q)[:SAMPLE, self.order])
        return np.array(poses)

    def rewind(self) -> None:
        self.sim.restore(self.start)
        self.sim.synchronize()

    def episode(self) -> None:
        for _ in range(self.periods):
            self.sim.step_with_control(self.period)
        self.sim.synchronize()

    def describe(self) -> tuple[str, int, int]:
        failed = np.count_nonzero(np.asarray(self.sim.status))
        return f"{droves.__version__} on {self.sim.device_name}", self.sim.bytes_per_world, int(failed)
