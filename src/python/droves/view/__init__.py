"""Shows a simulator in the browser. It needs the extra `view`."""

from typing import TYPE_CHECKING

from droves._extras import require

if TYPE_CHECKING:
    from droves.view._viewer import Viewer

__all__ = ["Viewer"]


def __getattr__(name: str) -> object:
    """Imports late, so that the command line can give its help and its advice without viser."""
    if name != "Viewer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("viser", "view")
    from droves.view._viewer import Viewer

    return Viewer
