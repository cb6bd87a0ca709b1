"""Turns the motion of some worlds into a video file."""

import dataclasses
import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from droves import _core
from droves._config import ConfigWarning
from droves._core import InputError
from droves._exchange import numpy_view
from droves._extras import require
from droves._jobs import expect_writable, whole_file

FRAME_RATE = 25  # Hz; it divides the usual rates of steps and of actions, so that motion looks even
SIZE = 640, 480
POLICY_SECONDS = 10.0
_STEADYING = 0.25  # s; the deviation of the window over which the camera averages its aim
_PIXELS_AT_ONCE = 8_000_000


@dataclasses.dataclass(frozen=True)
class Take:
    """One world, frame by frame."""

    poses: NDArray[Any]
    """(frames, links, 7)"""
    samples: NDArray[Any]
    """(frames, samples)"""


def check_target(file: Path, *, overwrite: bool) -> None:
    """Before any long work."""
    require("av", "video")
    if file.suffix.lower() != ".mp4":
        raise InputError(f"{file}: the name of a video must end in .mp4")
    if file.is_dir() or (file.exists() and not overwrite):
        raise InputError(f"{file} exists; pass --overwrite to replace it, or name another file")
    expect_writable(file)


def _aims(renderer: _core.Renderer, take: Take, *, follows: bool) -> list[_core.Subject]:
    """The camera keeps its distance, and glides. It cuts where the subject jumps, as at a reset."""
    seen = [renderer.subject(poses, samples) for poses, samples in zip(take.poses, take.samples, strict=True)]
    centres, radii = np.array([each.centre for each in seen]), np.array([each.radius for each in seen])
    if not follows:
        middle = np.median(centres, axis=0)
        radius = float(np.quantile(np.linalg.norm(centres - middle, axis=1) + radii, 0.9))
        return [_core.Subject(middle.tolist(), radius)] * len(seen)
    radius = float(np.quantile(radii, 0.9))
    reach = round(3 * _STEADYING * FRAME_RATE)
    window = np.exp(-0.5 * np.linspace(-3, 3, 2 * reach + 1) ** 2)
    steps = np.diff(centres, axis=0, prepend=centres[:1])
    jolts = np.linalg.norm(np.diff(steps, axis=0, prepend=steps[:1]), axis=1)
    aims: list[_core.Subject] = []
    for run in np.split(centres, np.flatnonzero((jolts > radius) & (np.linalg.norm(steps, axis=1) > radius))):
        padded = np.pad(run, [(reach, reach), (0, 0)], "reflect", reflect_type="odd")
        steady = np.stack([np.convolve(axis, window / window.sum(), "valid") for axis in padded.T], axis=1)
        aims += [_core.Subject(centre, radius) for centre in steady.tolist()]
    return aims


def _pictures(renderer: _core.Renderer, take: Take, aims: list[_core.Subject], frames: range) -> Iterator[NDArray[Any]]:
    """A take that has ended stays at its last frame."""
    held = np.minimum(frames, len(aims) - 1)
    for _, alike in itertools.groupby(held, lambda frame: take.samples[frame].tobytes()):
        chosen = list(alike)
        made = renderer.render(take.poses[chosen], take.samples[chosen[0]], [aims[frame] for frame in chosen])
        yield from numpy_view(made)


class Studio:
    """Films `count` takes side by side. It loads the scene's visual meshes while its caller makes those takes."""

    def __init__(self, config: _core.Config, count: int, device: str, size: tuple[int, int] = SIZE) -> None:
        self._size, self._columns = size, math.ceil(math.sqrt(count))
        self._cell = size[0] // self._columns, size[1] // math.ceil(count / self._columns)
        robots = [body for body in _core.bodies(config) if not body.is_object]
        self._follows = not robots or any(body.floating for body in robots)
        loader = ThreadPoolExecutor(1)
        self._renderer = loader.submit(_core.Renderer, config, *self._cell, device)
        loader.shutdown(wait=False)

    def film(self, takes: Sequence[Take], file: Path) -> None:
        import av

        takes = [
            Take(*(np.ascontiguousarray(part, np.float64) for part in (take.poses, take.samples))) for take in takes
        ]
        with whole_file(file) as partial:
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._encode(takes, partial)
            except av.FFmpegError as error:
                raise OSError(error.errno, error.strerror) from None

    def _encode(self, takes: Sequence[Take], file: Path) -> None:
        import av

        with av.open(str(file.absolute()), "w", format="mp4", options={"movflags": "faststart"}) as container:
            stream = container.add_stream("libx264", FRAME_RATE, options={"crf": "20", "preset": "veryfast"})
            codec = stream.codec_context
            (codec.width, codec.height), codec.pix_fmt = self._size, "yuv420p"
            codec.thread_type = "AUTO"  # it then encodes while the next frames are made
            for picture in self._frames(takes):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
            container.mux(stream.encode())

    def _frames(self, takes: Sequence[Take]) -> Iterator[NDArray[Any]]:
        (width, height), (cell_width, cell_height) = self._size, self._cell
        renderer = self._renderer.result()
        for message in renderer.warnings:
            warnings.warn(message, ConfigWarning, stacklevel=1)
        aims = [_aims(renderer, take, follows=self._follows) for take in takes]
        length, at_once = max(map(len, aims)), max(1, _PIXELS_AT_ONCE // (width * height))
        for first in range(0, length, at_once):
            frames = range(first, min(first + at_once, length))
            sheets = np.zeros((len(frames), height, width, 3), np.uint8)
            for index, take in enumerate(takes):
                top, left = index // self._columns * cell_height, index % self._columns * cell_width
                for sheet, picture in zip(sheets, _pictures(renderer, take, aims[index], frames), strict=True):
                    sheet[top : top + cell_height, left : left + cell_width] = picture
            yield from sheets
