"""Runs the parts of an iteration, on a GPU as CUDA graphs, and times them without waiting."""

import time
from collections.abc import Callable
from typing import Any

import torch

from droves._core import InputError


class HostPhase:
    def __init__(self, work: Callable[[], None]) -> None:
        self._work, self._seconds = work, 0.0

    def run(self) -> None:
        start = time.perf_counter()
        self._work()
        self._seconds = time.perf_counter() - start

    def seconds(self) -> float:
        """Of the last run."""
        return self._seconds


class GpuPhase:
    """The first run is plain, which loads the kernels. Then the work is captured, and later runs replay it."""

    def __init__(self, work: Callable[[], None], captures: bool) -> None:
        self._work, self._captures = work, captures
        self._graph: Any = None
        event: Any = torch.cuda.Event
        self._start, self._end = event(enable_timing=True), event(enable_timing=True)

    def run(self) -> None:
        self._start.record()
        (self._work if self._graph is None else self._graph.replay)()
        self._end.record()
        if self._captures and self._graph is None:
            self._capture()

    def seconds(self) -> float:
        """Of the last run, which must have finished."""
        return float(self._start.elapsed_time(self._end)) / 1000

    def _capture(self) -> None:
        graph = torch.cuda.CUDAGraph()
        try:
            with torch.cuda.graph(graph, stream=torch.cuda.current_stream(), capture_error_mode="thread_local"):
                self._work()
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, InputError) as error:
            cause = str(error.__context__ or error).partition("\n")[0]
            raise InputError(
                f"an iteration cannot be captured as a CUDA graph ({cause}). A custom term or network must not read "
                "values on the host; change it, or set train.cuda_graph=false"
            ) from error
        self._graph = graph
