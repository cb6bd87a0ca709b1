"""A config's task, driven by an ONNX policy."""

from __future__ import annotations

import dataclasses
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from droves import ConfigWarning, Env, Policy
from droves._film import POLICY_SECONDS
from droves.view._ghost import Ghost
from droves.view._source import Frame, Settings, Source, first_choice, set_value

if TYPE_CHECKING:
    import viser

_COMMAND_RANGE = 2.0  # of a slider, until the task draws a command beyond it


class PolicyRun(Source):
    def __init__(self, settings: Settings, path: Path, world: int | None) -> None:
        self._settings = settings
        self.worlds = settings.batch()
        self._steer: viser.GuiCheckboxHandle | None = None
        self._sliders: list[viser.GuiSliderHandle[float]] = []
        self._dragged: dict[int, float] = {}
        self.choose(first_choice(world, self.worlds))
        groups = self._env.observations
        self._group = "policy" if "policy" in groups else next(iter(groups))
        self._policy = Policy(path, device="cpu", precision=self.sim.precision, threads=1)
        for doubt in self._policy._check_fit(path, self._env, self._group):
            warnings.warn(doubt, ConfigWarning, stacklevel=1)

    def choose(self, world: int) -> None:
        self._env = Env(**self._settings.only(world))
        self.sim, self._ghost = self._env.sim, Ghost(self._env)
        self._begins = True

    @property
    def duration(self) -> float:
        return POLICY_SECONDS

    def reset(self) -> None:
        self._env.reset()
        self._begins = True

    def step(self) -> float:
        env = self._env
        if self._steer is not None and self._steer.value:
            wanted = np.array([[slider.value for slider in self._sliders]], env.commands.dtype)
            if not np.array_equal(wanted, env.commands):
                env.commands = wanted
                env.observe()
        if self._begins:
            self._policy.reset()
        env.step(self._policy(np.asarray(env.observations[self._group])))
        self._begins = int(env.episode_steps[0]) == 0
        return env.step_duration

    def frame(self) -> Frame:
        frame = Frame.of(self.sim, 0, int(self._env.episode_steps[0]) * self._env.step_duration)
        return dataclasses.replace(frame, ghost=self._ghost.poses(frame.poses))

    def add_controls(self, gui: viser.GuiApi) -> None:
        if not self._env.command_names:
            return
        with gui.add_folder("Commands"):
            self._steer = gui.add_checkbox("Steer", False, hint="Hold the sliders' commands, in place of the task's")
            self._sliders = [
                gui.add_slider(name, -_COMMAND_RANGE, _COMMAND_RANGE, 0.01, 0.0) for name in self._env.command_names
            ]

        async def note(event: viser.GuiEvent[viser.GuiSliderHandle[float]]) -> None:
            if event.client is not None:
                self._dragged[self._sliders.index(event.target)] = event.target.value

        for slider in self._sliders:
            slider.on_update(note)

    def read_controls(self) -> bool:
        """The sliders show the task's commands until one is moved."""
        if self._steer is None:
            return False
        while self._dragged:
            index, value = self._dragged.popitem()
            set_value(self._sliders[index], value)  # it may have been overwritten since
            set_value(self._steer, True)
        if not self._steer.value:
            for slider, command in zip(self._sliders, self._env.commands[0].tolist(), strict=True):
                reach = max(slider.max, float(np.ceil(abs(command))))
                slider.min, slider.max = -reach, reach
                set_value(slider, round(command, 2))
        return False
