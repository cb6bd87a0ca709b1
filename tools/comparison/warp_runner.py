"""MuJoCo Warp, with a CUDA graph for each control period, no warnings on the device, and buffers that just fit."""

import json
import math
import sys
import timeit
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from typing import Any

import mujoco
import mujoco_warp
import numpy as np
import warp
from mujoco_warp import OverflowType

from comparison.measure import Entry
from comparison.workload import SAMPLE, Workload
from validation.engine import Numbers

NO_ROOM_FOR_ROWS = OverflowType.NEFC | OverflowType.NJMAX_NNZ
NO_ROOM_FOR_CONTACTS = OverflowType.BROADPHASE | OverflowType.NARROWPHASE | OverflowType.CCD
FAILED = NO_ROOM_FOR_ROWS | NO_ROOM_FOR_CONTACTS | OverflowType.HFIELD | OverflowType.BADQACC
ROW_TILE = 16
MOST_DOFS_DENSE_BY_DEFAULT = 32
TUNING_WORLDS = 4096
SETUP_FILE = "warp.json"


@dataclass(frozen=True)
class Setup:
    contacts: int  # a world's share of one buffer
    rows: int  # of any one world; the solver is compiled for this number
    run_qacc_smooth: bool = True
    dense: bool = False  # otherwise it chooses its Jacobian itself

    def grown(self, overflows: int) -> "Setup":
        return replace(
            self,
            contacts=math.ceil(1.3 * self.contacts) if overflows & NO_ROOM_FOR_CONTACTS else self.contacts,
            rows=self.rows + ROW_TILE if overflows & NO_ROOM_FOR_ROWS else self.rows,
        )


def least_setup(model: Any, workload: Workload) -> Setup:
    """With the room that some of the worlds take in MuJoCo."""
    starts, targets = workload.array("start")[:256], workload.array("targets")
    counts = []
    for world, qpos in enumerate(starts):
        data = mujoco.MjData(model)
        data.qpos = qpos
        for target in np.repeat(targets[:, world], workload.period, axis=0):
            data.ctrl = target
            mujoco.mj_step(model, data)
            counts.append((data.ncon, data.nefc))
    contacts, rows = np.reshape(counts, (len(starts), -1, 2)).T
    return Setup(math.ceil(contacts.mean(axis=1).max()) + 1, max(math.ceil(rows.max() / ROW_TILE), 1) * ROW_TILE)


def bytes_of(record: Any) -> int:
    if isinstance(record, warp.array):
        return int(record.capacity)
    return sum(bytes_of(getattr(record, name, None)) for name in getattr(record, "__dataclass_fields__", ()))


class Runner:
    def __init__(self, entry: Entry, workload: Workload, setup: Setup | None = None) -> None:
        """Without a setup it takes the one that `tune` found."""
        warp.config.log_level = warp.LOG_WARNING
        warp.set_device(entry.device)
        setup = setup or Setup(**json.loads((workload.folder / SETUP_FILE).read_text()))
        self.workload, self.worlds, self.period = workload, entry.worlds, workload.period
        self.source = mujoco.MjModel.from_binary_path(workload.model_file)
        if setup.dense:
            self.source.opt.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
        self.model = mujoco_warp.put_model(self.source)
        self.model.opt.warn_overflow = False
        self.model.opt.run_qacc_smooth = setup.run_qacc_smooth
        self.start = warp.array(workload.array("start")[: self.worlds].astype(np.float32))
        self.allocate(setup)

    def allocate(self, setup: Setup) -> None:
        self.setup = setup
        self.graph: Any = None
        self.data: Any = None  # freed before the next is made
        self.data = mujoco_warp.make_data(self.source, self.worlds, nconmax=setup.contacts, njmax=setup.rows)
        self.rewind()
        mujoco_warp.step(self.model, self.data)
        warp.synchronize()

    def take_period(self, target: Any) -> None:
        warp.copy(self.data.ctrl, target)
        if warp.get_device().is_cuda and self.graph is None:
            with warp.ScopedCapture() as capture:
                self.take_steps()
            self.graph = capture.graph
        if self.graph is None:
            self.take_steps()
        else:
            warp.capture_launch(self.graph)

    def take_steps(self) -> None:
        for _ in range(self.period):
            mujoco_warp.step(self.model, self.data)

    def warm_up(self) -> Numbers:
        """Starts the episode again with more room whenever something overflows."""
        self.targets = [warp.array(row[: self.worlds].copy()) for row in self.workload.array("targets")]
        for _ in range(16):
            self.rewind()
            poses = []
            for target in self.targets:
                self.take_period(target)
                poses.append(self.data.qpos[: min(SAMPLE, self.worlds)].numpy().copy())
                needed = self.setup.grown(int(np.bitwise_or.reduce(self.data.overflow.numpy())))
                if needed != self.setup:
                    break
            else:
                return np.array(poses)
            self.allocate(needed)
        raise RuntimeError(f"its buffers still overflow with {self.setup}")

    def rewind(self) -> None:
        mujoco_warp.reset_data(self.model, self.data)
        warp.copy(self.data.qpos, self.start)
        warp.synchronize()

    def episode(self) -> None:
        for target in self.targets:
            self.take_period(target)
        warp.synchronize()

    def describe(self) -> tuple[str, int, int]:
        """The bytes leave out what a step allocates for itself."""
        overflowed = self.data.overflow.numpy() & FAILED
        failed = np.count_nonzero((overflowed != 0) | ~np.isfinite(self.data.qpos.numpy()).all(axis=1))
        return f"{version('mujoco-warp')} on {warp.get_device().name}", bytes_of(self.data) // self.worlds, int(failed)


def tune(entry: Entry, workload: Workload) -> None:
    """Times the options that may speed it up, and keeps the fastest for the scene. This also compiles its kernels."""
    model = mujoco.MjModel.from_binary_path(workload.model_file)
    entry = replace(entry, worlds=min(len(workload.array("start")), TUNING_WORLDS))
    setup = least_setup(model, workload)
    seconds: dict[Setup, float] = {}
    for dense in (False, True) if model.nv > MOST_DOFS_DENSE_BY_DEFAULT else (False,):
        for run_qacc_smooth in (True, False):
            runner = Runner(entry, workload, replace(setup, dense=dense, run_qacc_smooth=run_qacc_smooth))
            runner.warm_up()
            setup = runner.setup
            seconds[setup] = min(timeit.repeat(runner.episode, runner.rewind, repeat=2, number=1))
            print(f"MuJoCo Warp, {setup}: {seconds[setup]:.3f} s", file=sys.stderr)
    (workload.folder / SETUP_FILE).write_text(json.dumps(asdict(min(seconds, key=seconds.__getitem__))))
