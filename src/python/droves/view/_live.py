"""A world under the config's `control`."""

from droves.view._source import Frame, Settings, Source, first_choice


class Live(Source):
    def __init__(self, settings: Settings, world: int | None) -> None:
        self._settings = settings
        self.worlds = settings.batch()
        self.choose(first_choice(world, self.worlds))

    def choose(self, world: int) -> None:
        self.sim = self._settings.simulator(world)
        self._steps = 0

    def reset(self) -> None:
        self.sim.reset()
        self._steps = 0

    def step(self) -> float:
        self.sim.step_with_control()
        self._steps += 1
        return self.sim.timestep

    def frame(self) -> Frame:
        return Frame.of(self.sim, 0, self._steps * self.sim.timestep)
