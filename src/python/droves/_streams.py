"""Finds the CUDA stream on which the caller is working."""

import numbers
import sys
from collections.abc import Callable
from typing import Any

from droves import _core
from droves._core import InputError

DEFAULT_STREAM = 0
LEGACY_DEFAULT_STREAM = 1
"""DLPack's number for the default stream, which CUDA takes too."""


def handle_of(stream: Any) -> int:
    """The `cudaStream_t` of a library's stream, or of a number."""
    if hasattr(stream, "__cuda_stream__"):
        stream = stream.__cuda_stream__()[1]
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, numbers.Integral) or isinstance(handle, bool) or not 0 <= int(handle) < 2**64:
        raise InputError(f"stream is {stream!r}, expected a CUDA stream, its handle or None")
    return DEFAULT_STREAM if handle == LEGACY_DEFAULT_STREAM else int(handle)


def _current_stream(library: str, gpu: int) -> Any:
    """That of `torch` or `cupy`, which are not imported or started for this; None for any other library."""
    module = sys.modules.get(library)
    if module is None:
        return None
    if library == "torch":
        return module.cuda.current_stream(gpu) if module.cuda.is_initialized() else DEFAULT_STREAM
    return module.cuda.get_current_stream(gpu) if library == "cupy" else None


class Queue:
    """Puts one simulator's work on the caller's stream, and keeps it in order when that changes."""

    __slots__ = ("_gpu", "_handle", "_stream", "_synchronize", "chosen")

    def __init__(self, gpu: int | None, synchronize: Callable[[], object]) -> None:
        self.chosen: Any = None
        """A stream that is used in place of the caller's."""
        self._gpu = gpu
        self._synchronize = synchronize
        self._handle = DEFAULT_STREAM
        self._stream: Any = None  # keeps the handle alive

    def follow(self) -> int:
        """Called before each piece of work. Returns the stream's handle."""
        if self._gpu is None:
            return DEFAULT_STREAM
        stream = self.chosen if self.chosen is not None else callers_stream(self._gpu)
        handle = handle_of(stream)
        _core.set_stream(self._gpu, handle, self._handle)
        self._handle, self._stream = handle, stream
        return handle

    def synchronize(self) -> None:
        self.follow()
        self._synchronize()

    def wait_for_caller(self) -> None:
        """Puts what the caller has queued before all later work, even if that goes on a chosen stream."""
        if self._gpu is not None:
            _core.set_stream(self._gpu, self.follow(), handle_of(callers_stream(self._gpu)))

    def hand_back(self, array: object, gpu: int) -> None:
        """Waits until we are done with another library's array, unless that library works on the same stream."""
        library = next(
            (name for kind in type(array).__mro__ if (name := kind.__module__.partition(".")[0]) in ("torch", "cupy")),
            "",
        )
        stream = _current_stream(library, gpu)
        if stream is None or gpu != self._gpu or handle_of(stream) != self._handle:
            self.synchronize()


def callers_stream(gpu: int) -> Any:
    """PyTorch's current stream or CuPy's, if either is not the default one."""
    for library in ("torch", "cupy"):
        stream = _current_stream(library, gpu)
        if stream is not None and handle_of(stream) != DEFAULT_STREAM:
            return stream
    return DEFAULT_STREAM


def use_default_stream(device: str) -> None:
    """For making a simulator: the stream that this thread used last may be gone."""
    index = device.partition(":")[2]
    _core.set_stream(int(index) if index.isdecimal() and len(index) < 6 else 0, DEFAULT_STREAM, DEFAULT_STREAM)
