"""Changes numbers of the task as the training goes."""

from typing import Any

import numpy as np

from droves._core import InputError
from droves._env import Env


class Curriculum:
    """Each path has values at some iterations, and is interpolated between them. So it has no state to save."""

    def __init__(self, env: Env, schedules: dict[str, dict[str, Any]]) -> None:
        self._env = env
        self._points = {
            path: sorted((int(float(at)), value) for at, value in points.items()) for path, points in schedules.items()
        }
        self._applied: dict[str, Any] = {}
        for iteration in sorted({at for points in self._points.values() for at, _ in points}):
            try:
                self.apply(iteration)
            except InputError as error:
                raise InputError(f"train.curriculum, at iteration {iteration}: {error}") from None

    def apply(self, iteration: int) -> None:
        wanted = {path: _between(points, iteration) for path, points in self._points.items()}
        if wanted != self._applied:
            self._env.change(wanted)
            self._applied = wanted


def _between(points: list[tuple[int, Any]], iteration: int) -> Any:
    iterations, values = zip(*points, strict=True)
    numbers = [float(np.interp(iteration, iterations, column)) for column in np.vstack(values).astype(float).T]
    return numbers if isinstance(values[0], list) else numbers[0]
