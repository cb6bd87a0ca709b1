"""Engines on one batch, each in a process of its own, so that its start-up and its memory are its own too."""

import importlib
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from types import ModuleType
from typing import Literal, Protocol

from comparison.workload import Workload
from validation.engine import Numbers

ENGINES = {
    "droves": "droves_runner",
    "droves in f64": "droves_runner",
    "MuJoCo": "mujoco_runner",
    "MuJoCo Warp": "warp_runner",
}
IN_F64 = {"droves in f64", "MuJoCo"}
TUNED = {"MuJoCo Warp"}  # their modules have a `tune`


@dataclass(frozen=True)
class Entry:
    engine: str
    device: str
    threads: int  # on the CPU
    worlds: int

    @property
    def precision(self) -> Literal["f32", "f64"]:
        return "f64" if self.engine in IN_F64 else "f32"


class Runner(Protocol):
    """Has taken its first step once it is made."""

    def warm_up(self) -> Numbers:
        """Runs the episode, and gives the sample's qpos after each period."""

    def rewind(self) -> None: ...

    def episode(self) -> None:
        """Returns when the device is done."""

    def describe(self) -> tuple[str, int, int]:
        """The version and device, the bytes a world, and the worlds that failed or ran out of room."""


@dataclass(frozen=True)
class Measurement:
    machine: str
    bytes_per_world: int
    failed_worlds: int
    start_up: float  # s
    rates: list[float]  # steps/s
    poses: Numbers


runners: list[Runner] = []  # the one of this process


def module_of(entry: Entry) -> ModuleType:
    return importlib.import_module(f"comparison.{ENGINES[entry.engine]}")


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def tune_here(entry: Entry, workload: Workload) -> None:
    module_of(entry).tune(entry, workload)


def start_here(entry: Entry, workload: Workload, launched: float) -> Measurement:
    runner: Runner = module_of(entry).Runner(entry, workload)
    runners.append(runner)
    start_up = time.time() - launched
    poses = runner.warm_up()
    return Measurement(*runner.describe(), start_up, [], poses)


def time_here() -> float:
    runners[0].rewind()
    start = time.perf_counter()
    runners[0].episode()
    return time.perf_counter() - start


def tune_once(entry: Entry, workload: Workload) -> None:
    """Lets an engine find its best settings for the scene, in a process whose time is no part of a start-up."""
    done = workload.folder / f"{entry.engine} is tuned"
    if entry.engine in TUNED and not done.exists():
        with new_process() as process:
            process.submit(tune_here, entry, workload).result()
        done.touch()


def measure(entries: list[Entry], workload: Workload, repeats: int) -> dict[Entry, Measurement | Exception]:
    """The engines take turns, so that a machine whose speed drifts favours none."""
    found: dict[Entry, Measurement | Exception] = {}
    with ExitStack() as stack:
        processes = {}
        for entry in entries:
            processes[entry] = stack.enter_context(new_process())
            try:
                tune_once(entry, workload)
                found[entry] = processes[entry].submit(start_here, entry, workload, time.time()).result()
            except Exception as error:  # Warp raises it bare
                found[entry] = error
        for entry in entries * repeats:
            if isinstance(measurement := found[entry], Measurement):
                try:
                    seconds = processes[entry].submit(time_here).result()
                    measurement.rates.append(entry.worlds * workload.periods * workload.period / seconds)
                except Exception as error:
                    found[entry] = error
    return found
