"""Plays a source against the clock."""

import collections
import time
from collections.abc import Callable

from droves.view._page import FRAME_PERIOD, Page, Served
from droves.view._server import Server
from droves.view._source import Source, set_value

_LONGEST_TICK = 0.25  # [s]; after a longer hitch the time that was lost is not made up


class Player(Served):
    def __init__(self, source: Source, host: str, port: int | None, *, paused: bool) -> None:
        self._source = source
        self._frame = source.frame_with_images()
        self._server = Server(host, port, "droves")
        self._page = Page(self._server, source.sim, source.worlds, self._frame, paused=paused)
        self._owed = 0.0  # simulated time [s]
        self._requests: collections.deque[Callable[[], object]] = collections.deque()
        gui = self._server.gui
        source.add_controls(gui)
        gui.add_button("Step", hint="Pause, and go one step on").on_click(lambda _: self._requests.append(self._step))
        gui.add_button("Reset", hint="Start again").on_click(lambda _: self._requests.append(source.reset))

    def run(self) -> None:
        """Until Ctrl-C. Time stands still while no browser is watching."""
        last = time.monotonic()
        while True:
            now = time.monotonic()
            self.tick(min(now - last, _LONGEST_TICK) if self._server.get_clients() else 0)
            last = now
            time.sleep(max(0, now + FRAME_PERIOD - time.monotonic()))

    def tick(self, seconds: float) -> None:
        """Acts on the controls, plays for `seconds` of wall time, and shows the result."""
        source, page = self._source, self._page
        changed = bool(self._requests)
        while self._requests:
            self._requests.popleft()()
        if (world := page.world) != self._frame.world:
            source.choose(world)
            changed = True
        if changed:
            self._owed = 0
        elif not page.pause.value:
            changed = self._play(seconds * page.speed)
        if source.read_controls() or changed:
            self._frame = source.frame_with_images()
        page.show(self._frame)

    def _step(self) -> None:
        set_value(self._page.pause, True)
        self._source.step()

    def _play(self, seconds: float) -> bool:
        """A source that cannot keep up runs slow, and the page still answers. Returns whether it moved."""
        self._owed += seconds
        moves = self._owed > 0
        deadline = time.monotonic() + 2 * FRAME_PERIOD
        while self._owed > 0 and time.monotonic() < deadline:
            self._owed -= self._source.step()
        self._owed = min(self._owed, 0)
        return moves
