"""What a case needs from a simulator, and droves as such a simulator."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

import droves

GRAVITY = 9.81  # m/s^2
TIMESTEP = 0.005  # s
SHARED = Path(os.environ.get("DROVES_SHARED", Path(__file__).resolve().parents[3] / "shared"))

Numbers: TypeAlias = NDArray[Any]
Scene: TypeAlias = dict[str, Any]
"""A droves config."""


class WorldFailedError(Exception):
    """A simulator gave up on a world, so the case has no figure."""


class Batch(Protocol):
    """Worlds of one scene. Arrays are f64 copies on the host, in droves' layout."""

    def state(self) -> tuple[Numbers, Numbers]:
        """`q` and `v`."""

    def set_state(self, q: Numbers, v: Numbers) -> None: ...

    def set_target(self, target: Numbers) -> None: ...

    def set_velocity_target(self, target: Numbers) -> None: ...

    def advance(self, seconds: float) -> None:
        """Raises WorldFailedError if any world fails."""

    def poses(self, *links: str) -> list[Numbers]:
        """(worlds, 7) for each link."""

    def contact_force(self) -> Numbers:
        """(worlds, 3): the sum over all links."""


Engine: TypeAlias = Callable[[Scene, int], Batch]
"""Makes so many worlds of a scene."""


def urdf_of(shared: Path, name: str) -> Path:
    (path,) = (shared / "robots" / name).rglob("*.urdf")
    return path


def steps_in(seconds: float, timestep: float = TIMESTEP) -> int:
    return round(seconds / timestep)


def load(scene: Scene, worlds: int = 1, device: str = "cpu", precision: str = "f32") -> droves.Simulator:
    """Keeps the doubts about other people's robots out of the table."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", droves.ConfigWarning)
        return droves.Simulator({"timestep": TIMESTEP, **scene}, worlds, device=device, precision=precision)


class DrovesBatch:
    def __init__(self, scene: Scene, worlds: int, device: str) -> None:
        self.sim = load(scene, worlds, device)

    def state(self) -> tuple[Numbers, Numbers]:
        return np.array(self.sim.q, np.float64), np.array(self.sim.v, np.float64)

    def set_state(self, q: Numbers, v: Numbers) -> None:
        self.sim.q, self.sim.v = q, v

    def set_target(self, target: Numbers) -> None:
        self.sim.target = target

    def set_velocity_target(self, target: Numbers) -> None:
        self.sim.velocity_target = target

    def advance(self, seconds: float) -> None:
        self.sim.step(steps_in(seconds, self.sim.timestep))
        if bits := int(np.bitwise_or.reduce(np.asarray(self.sim.status))):
            raise WorldFailedError(f"status {bits}")

    def poses(self, *links: str) -> list[Numbers]:
        poses = np.array(self.sim.link_poses(), np.float64)
        return [poses[:, self.sim.link_index(link)] for link in links]

    def contact_force(self) -> Numbers:
        return np.asarray(np.array(self.sim.contact_forces(), np.float64).sum(axis=1))


def droves_on(device: str, **settings: Any) -> Engine:
    """`settings` replace keys at the top level of each scene."""
    return lambda scene, worlds: DrovesBatch(scene | settings, worlds, device)
