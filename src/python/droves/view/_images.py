"""Shows what the cameras of a world see, beside the page's controls."""

from typing import Any

import numpy as np
import viser
from numpy.typing import NDArray

from droves.view._source import Frame

_LEAST_WIDTH = 256  # pixels; the browser would blur a smaller image as it enlarges it
_HOLE, _GROUND, _NOTHING = (200, 40, 40), (150, 150, 150), (0, 0, 0)


def visible(image: NDArray[Any]) -> NDArray[np.uint8]:
    """Depth is brighter the nearer it is, and a segmentation gives each link a colour."""
    if image.dtype.kind == "f":
        colours = np.repeat(255 * (1 - np.sqrt(image / max(float(image.max()), 1e-9)))[..., None], 3, axis=2)
        colours[image == 0] = _HOLE
    elif image.dtype.kind == "i":
        colours = 150 + 105 * np.cos(2.4 * image[..., None] + np.array([0, 2.1, 4.2]))
        colours[image == -1], colours[image == -2] = _GROUND, _NOTHING
    else:
        colours = image
    factor = -(-_LEAST_WIDTH // max(image.shape[:2]))
    return np.asarray(colours.repeat(factor, axis=0).repeat(factor, axis=1), np.uint8)


class Images:
    def __init__(self, gui: viser.GuiApi, first: Frame) -> None:
        self._handles = {
            name: gui.add_image(visible(image), label=name, format="png") for name, image in first.images.items()
        }
        self._shown = dict(first.images)

    def show(self, frame: Frame) -> None:
        for name, image in frame.images.items():
            if not np.array_equal(image, self._shown[name]):
                self._handles[name].image, self._shown[name] = visible(image), image
