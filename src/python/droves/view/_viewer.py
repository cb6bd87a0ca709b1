"""Shows a simulator that someone else steps."""

import contextlib
import math
from time import monotonic, sleep

import numpy as np
import viser

from droves import InputError, Simulator
from droves._recorder import checked_time
from droves.view._page import FRAME_PERIOD, Page, Served
from droves.view._server import LOCALHOST, Server
from droves.view._source import Frame


class Viewer(Served):
    """Serves a page that shows one world of `sim`. Only its methods touch the simulator, and they never change it.

    Args:
        sim: The simulator; for an environment, its `sim`.
        world: The row of its arrays to show first.
        host: The address to listen on; by default this machine only.
        port: 0 for any; by default the first that is free from 8080 on.
    """

    def __init__(self, sim: Simulator, world: int = 0, *, host: str = LOCALHOST, port: int | None = None) -> None:
        if not isinstance(sim, Simulator):
            raise InputError(f"sim is {sim!r}, expected a droves.Simulator")
        if not (isinstance(world, int | np.integer) and 0 <= world < sim.worlds):
            raise InputError(f"world is {world!r}, expected a whole number from 0 to {sim.worlds - 1}")
        self._sim = sim
        self._frame = Frame.of(sim, int(world), None).with_images(sim)
        self._server = Server(host, port, "droves")
        worlds = range(sim.first_world, sim.first_world + sim.worlds)
        self._page = Page(self._server, sim, worlds, self._frame, paused=False)
        self._page.speed_choice.visible = False
        self._time: float | None = None
        self._due = monotonic()  # the wall time that `_time` stands for
        self._drawn = -math.inf

    @property
    def server(self) -> viser.ViserServer:
        """For controls and drawings of your own. Nodes under `/world/` have the simulator's coordinates."""
        return self._server

    def update(self, time: float | None = None) -> None:
        """Shows the present state, at most 30 times a second, and waits for as long as the page is paused.

        With the simulated `time` [s], it also waits so that this passes at the page's speed. While no browser is
        watching it does nothing, so it may stay in a training loop.
        """
        before, self._time = self._time, None if time is None else checked_time(time)
        if not self._server.get_clients():
            return
        self._page.speed_choice.visible = self._time is not None
        passed = 0 if before is None or self._time is None else max(0, self._time - before)
        self._due = max(self._due + passed / self._page.speed, monotonic() - FRAME_PERIOD)
        if self._page.pause.value or monotonic() >= self._drawn + FRAME_PERIOD:
            self._draw(anew=True)
        while self._server.get_clients() and (self._page.pause.value or monotonic() < self._due):
            sleep(FRAME_PERIOD if self._page.pause.value else min(FRAME_PERIOD, max(0, self._due - monotonic())))
            self._draw(anew=False)

    def wait(self) -> None:
        """Shows the present state, and keeps the page's controls working until Ctrl-C."""
        self._draw(anew=True)
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                sleep(FRAME_PERIOD)
                self._draw(anew=False)

    def _draw(self, *, anew: bool) -> None:
        world = self._page.world
        if anew or world != self._frame.world:
            self._frame = Frame.of(self._sim, world - self._sim.first_world, self._time).with_images(self._sim)
            self._drawn = monotonic()
        self._page.show(self._frame)
