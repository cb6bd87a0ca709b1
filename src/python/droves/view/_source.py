"""What the viewer asks of the thing that it shows."""

import abc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from droves import InputError, Simulator, _core
from droves._config import load_config
from droves._exchange import numpy_view
from droves._simulator import prepare

if TYPE_CHECKING:
    import viser


@dataclass(frozen=True)
class Frame:
    """One world at one instant."""

    world: int
    time: float | None
    poses: NDArray[Any]
    """(links, 7)"""
    forces: NDArray[Any]
    """(links, 3)"""
    samples: NDArray[Any]
    status: int = 0
    ghost: dict[int, NDArray[Any]] | None = None
    """By a link's index, the pose that the task asks of it."""
    images: dict[str, NDArray[Any]] = field(default_factory=dict)
    """By the name of their camera."""

    @staticmethod
    def of(sim: Simulator, row: int, time: float | None) -> "Frame":
        poses, forces, samples = (
            np.array(whole[row]) for whole in (sim.link_poses(), sim.contact_forces(), sim.samples)
        )
        return Frame(sim.first_world + row, time, poses, forces, samples, int(sim.status[row]))

    def with_images(self, sim: Simulator) -> "Frame":
        """Only its own world's leave the device."""
        row = self.world - sim.first_world
        rows = {name: sim._native.sensor(name).rows(row, 1).copy_to_host() for name in sim.camera_names}
        return replace(self, images={name: np.array(numpy_view(image)[0]) for name, image in rows.items()})


def set_value(control: Any, value: float) -> None:
    """viser's annotations hide from mypy that a control's value can be written."""
    control.value = value


@dataclass(frozen=True)
class Settings:
    """The batch that the command line describes. The viewer simulates only the world of it that is shown."""

    config: Path
    overrides: Sequence[str] = ()
    worlds: int | None = None
    seed: int | None = None
    device: str = "auto"
    precision: str = "f32"
    threads: int = 1
    is_study: bool = False
    """Its worlds lie on the tiles of terrain that they had in a study."""

    def batch(self) -> range:
        return range(self.worlds or load_config(self.config, self.overrides).worlds)

    def only(self, world: int) -> dict[str, Any]:
        """The arguments that make an environment of that world alone."""
        arguments = {name: value for name, value in vars(self).items() if name != "is_study"}
        return {**arguments, "worlds": 1, "first_world": world}

    def simulator(self, world: int) -> Simulator:
        """Of that world alone."""
        config, options = prepare(**self.only(world))
        sim = Simulator.__new__(Simulator)
        sim._adopt(_core.Simulator(config.as_study() if self.is_study else config, options), world)
        return sim


def first_choice(world: int | None, worlds: Sequence[int]) -> int:
    if world is None:
        return worlds[0]
    if world not in worlds:
        if worlds[-1] - worlds[0] + 1 == len(worlds):
            raise InputError(f"--world is {world}, expected {worlds[0]} to {worlds[-1]}")
        listed = ", ".join(map(str, worlds[:10])) + (" and so on" if len(worlds) > 10 else "")
        raise InputError(f"--world is {world}, expected one of {listed}")
    return world


class Source(abc.ABC):
    """Worlds that move in time. One thread calls all of its methods."""

    sim: Simulator
    """Of the world that is shown."""
    worlds: Sequence[int]
    """Those that can be chosen, in rising order."""

    @abc.abstractmethod
    def choose(self, world: int) -> None: ...

    @abc.abstractmethod
    def reset(self) -> None: ...

    @abc.abstractmethod
    def step(self) -> float:
        """Advances by its least amount, and returns that [s]."""

    @abc.abstractmethod
    def frame(self) -> Frame: ...

    def frame_with_images(self) -> Frame:
        return self.frame().with_images(self.sim)

    @property
    def duration(self) -> float:
        """Of a video, unless another is asked for [s]."""
        return self.sim.duration

    def frames(self, period: float, seconds: float) -> Iterator[Frame]:
        """Plays from where it is, and gives the frame that is nearest to each multiple of the period."""
        time = last_step = 0.0
        for index in range(max(1, round(seconds / period))):
            while time + last_step / 2 < index * period:
                last_step = self.step()
                time += last_step
            yield self.frame()

    def add_controls(self, gui: "viser.GuiApi") -> None:  # noqa: B027
        """Adds what it needs to the page, besides what all sources have."""

    def read_controls(self) -> bool:
        """Acts on those controls, and shows its state in them. Returns whether that changed the frame."""
        return False
