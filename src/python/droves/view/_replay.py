"""A recorded trajectory."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from droves import Simulator, _core
from droves._poses import compose, inverse
from droves._recorder import force_columns, joint_column, pose_columns
from droves.view._source import Frame, Settings, Source, first_choice, set_value
from droves.view._trajectory import Trajectory

if TYPE_CHECKING:
    import viser

_PAUSE_AT_THE_END = 0.5


class Replay(Source):
    """Its simulator never steps. It turns recorded positions into link poses, and gives what the file leaves out."""

    def __init__(self, settings: Settings, path: Path, world: int | None) -> None:
        self._settings = settings
        sim = settings.simulator(0)
        self._q_columns = _columns_of_q(sim)
        bodies = _core.bodies(sim._native.config)
        optional = [pose_columns(body.name) for body in bodies if not body.floating]
        optional += [force_columns(link) for link in sim.link_names] + [[name] for name in sim.sample_names]
        self._file = Trajectory(path, self._q_columns, optional)
        placed = [body for body in bodies if self._file.has(pose_columns(body.name)[0])]
        for body in placed:
            self._file.check_quaternions(pose_columns(body.name)[3:])
        self._fixed_bodies = [body for body in placed if not body.floating]

        self.worlds = self._file.worlds
        self._times = np.array([-np.inf])
        self._instant = 0
        self._slider: viser.GuiSliderHandle[float] | None = None
        self._dragged_to: list[float] = []
        self.choose(first_choice(world, self.worlds))

    def choose(self, world: int) -> None:
        """Keeps the time, so that worlds can be compared."""
        time = self._times[self._instant]
        self.sim = sim = self._settings.simulator(world)
        file = self._file
        self._times = file.values(world, ["time"])[:, 0]
        self._q = file.values(world, self._q_columns)
        self._fixed_poses = [file.values(world, pose_columns(body.name)) for body in self._fixed_bodies]
        self._samples = np.tile(np.asarray(sim.samples, np.float64), (len(self._times), 1))
        for index, name in enumerate(sim.sample_names):
            if file.has(name):
                self._samples[:, index] = file.values(world, [name])[:, 0]
        self._forces = np.zeros((len(self._times), len(sim.link_names), 3))
        for index, columns in enumerate(map(force_columns, sim.link_names)):
            if file.has(columns[0]):
                self._forces[:, index] = file.values(world, columns)
        self.seek(time)

    def seek(self, time: float) -> None:
        """Goes to the nearest instant."""
        self._instant = int(np.argmin(abs(self._times - max(time, self._times[0]))))

    def reset(self) -> None:
        self._instant = 0

    def step(self) -> float:
        """Starts again after the last instant. Returns how long the new one lasts."""
        self._instant = (self._instant + 1) % len(self._times)
        if self._instant + 1 == len(self._times):
            return _PAUSE_AT_THE_END
        return float(self._times[self._instant + 1] - self._times[self._instant])

    def frame(self) -> Frame:
        now = self._instant
        self.sim.q = self._q[now]
        poses = np.array(self.sim.link_poses()[0], np.float64)
        for body, recorded in zip(self._fixed_bodies, self._fixed_poses, strict=True):
            links = poses[body.first_link : body.first_link + body.links]
            links[:] = compose(compose(recorded[now], inverse(links[0])), links)  # from the config's place to its own
        return Frame(self.sim.first_world, float(self._times[now]), poses, self._forces[now], self._samples[now])

    def frame_with_images(self) -> Frame:
        frame = self.frame()
        self.sim.render()
        return frame.with_images(self.sim)

    @property
    def duration(self) -> float:
        return float(self._times[-1] - self._times[0])

    def frames(self, period: float, seconds: float) -> Iterator[Frame]:
        for index in range(max(1, round(min(seconds, self.duration) / period))):
            self.seek(self._times[0] + index * period)
            yield self.frame()

    def add_controls(self, gui: viser.GuiApi) -> None:
        self._slider = gui.add_slider("Time [s]", 0.0, 1.0, 0.001, 0.0)

        @self._slider.on_update
        async def note(event: viser.GuiEvent[viser.GuiSliderHandle[float]]) -> None:
            if event.client is not None:
                self._dragged_to.append(event.target.value)

    def read_controls(self) -> bool:
        before = self._instant
        while self._dragged_to:
            self.seek(self._dragged_to.pop(0))
        if self._slider is not None:
            self._slider.min, self._slider.max = float(self._times[0]), float(self._times[-1])
            set_value(self._slider, float(self._times[self._instant]))
        return self._instant != before


def _columns_of_q(sim: Simulator) -> list[str]:
    columns = [""] * sim.q.shape[1]
    for body in sim.free_bodies:
        columns[body.q_index : body.q_index + 7] = pose_columns(body.name)
    for name in sim.joint_names:
        columns[sim.joint(name).q_index] = joint_column(name)
    return columns
