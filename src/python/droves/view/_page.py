"""The page in the browser: the picture, and the controls that every kind of viewing has."""

import html
from collections.abc import Callable, Sequence
from types import TracebackType
from typing import TypeVar

from droves import Simulator, Status, _core
from droves.view._images import Images
from droves.view._picture import Picture, Style
from droves.view._server import Server
from droves.view._source import Frame

FRAME_PERIOD = 1 / 30
_SPEEDS = {f"{speed:g}x": speed for speed in (0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 10)}
_NOTHING = "(nothing)"
_Self = TypeVar("_Self", bound="Served")


class Page:
    """viser's thread only writes the controls' values. The thread that owns the simulator reads them."""

    def __init__(self, server: Server, sim: Simulator, worlds: Sequence[int], first: Frame, *, paused: bool) -> None:
        self._server, self._worlds, self._world = server, worlds, first.world
        self._picture = Picture(server, sim._native.config, first)
        self._shown: tuple[Frame, Style] | None = None
        gui = server.gui
        self._status = gui.add_html("")
        self.pause = gui.add_checkbox("Pause", paused)
        self.speed_choice = gui.add_dropdown("Speed", list(_SPEEDS), initial_value="1x")
        if worlds[-1] - worlds[0] + 1 == len(worlds):
            hint = f"From {worlds[0]} to {worlds[-1]}"
            number = gui.add_number("World", first.world, min=worlds[0], max=worlds[-1], step=1, hint=hint)
            self._chosen_world: Callable[[], int] = lambda: number.value
        else:
            menu = gui.add_dropdown("World", list(map(str, worlds)), initial_value=str(first.world))
            self._chosen_world = lambda: int(menu.value)

        free = [body for body in _core.bodies(sim._native.config) if body.floating]
        self._followable = {body.name: body.first_link for body in free}
        robot = next((body.name for body in free if not body.is_object), _NOTHING)
        # Last on the page, below what the owner adds.
        with gui.add_folder("Show", order=1e12):
            self._follow = gui.add_dropdown("Follow", [_NOTHING, *self._followable], initial_value=robot)
            self._visuals = gui.add_checkbox("Visuals", True)
            self._collisions = gui.add_checkbox("Collision shapes", False)
            self._forces = gui.add_checkbox("Contact forces", True)
            self._force_scale = gui.add_slider("Force scale", 0.1, 10.0, 0.1, 1.0)
        self._images = Images(gui, first)
        self.show(first)

    @property
    def speed(self) -> float:
        return _SPEEDS[self.speed_choice.value]

    @property
    def world(self) -> int:
        """The last choice that was a world; while someone types, the field may hold anything."""
        chosen = self._chosen_world()
        if chosen in self._worlds:
            self._world = chosen
        return self._world

    def show(self, frame: Frame) -> None:
        """Sends nothing if this frame is already shown as the controls ask."""
        follow = self._followable.get(self._follow.value)
        style = Style(self._visuals.value, self._collisions.value, self._forces.value, self._force_scale.value, follow)
        if self._shown is not None and self._shown[0] is frame and self._shown[1] == style:
            return
        self._shown = frame, style
        with self._server.atomic():
            self._picture.show(frame, style)
            self._images.show(frame)
            self._status.content = f'<div role="status" style="padding: 0 0.85em 0.5em">{_describe(frame)}</div>'


class Served:
    """Owns a server, which stops at `close` or at the end of a `with`."""

    _server: Server

    @property
    def url(self) -> str:
        """Where to point the browser."""
        return self._server.url

    def close(self) -> None:
        """Stops serving."""
        self._server.stop()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()


def _describe(frame: Frame) -> str:
    text = f"World {frame.world}" + ("" if frame.time is None else f" at {frame.time:.3f} s")
    if causes := [str(bit.name).lower() for bit in Status if frame.status & bit]:
        text += f" has failed: {', '.join(causes)}"
    return html.escape(text)
