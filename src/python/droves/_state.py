"""Saved states, and the simulator's methods that make and take them."""

import os
from typing import Any

import numpy as np

from droves import _core
from droves._core import InputError
from droves._device_array import hand_back
from droves._exchange import borrow_mask, host_numbers, is_on_gpu, refusals_naming
from droves._queries import Queries, whole_number
from droves._streams import Queue


class State:
    """All that decides the future of some worlds. `Simulator.save` makes one, on the simulator's device."""

    __slots__ = ("_native", "_queue")

    def __init__(self, native: _core.State, queue: Queue | None = None) -> None:
        self._native = native
        self._queue = queue

    @staticmethod
    def read(file: str | os.PathLike[str]) -> "State":
        """From a file that `write` made. Any device can restore it."""
        return State(_core.State.read(_checked_path(file)))

    def write(self, file: str | os.PathLike[str]) -> None:
        """The file gets its name only once it is whole."""
        if self._queue is not None:
            self._queue.follow()
        self._native.write(_checked_path(file))

    @property
    def worlds(self) -> int:
        return self._native.worlds

    def __getstate__(self) -> bytes:
        """A pickle holds what a file would."""
        if self._queue is not None:
            self._queue.follow()
        return self._native.to_bytes()

    def __setstate__(self, stored: bytes) -> None:
        self._native, self._queue = _core.State.from_bytes(stored), None

    def __repr__(self) -> str:
        return f"<droves.State: {self.worlds} worlds>"


class Saving(Queries):
    """The methods of `Simulator` that move whole worlds."""

    __slots__ = ()

    def save(self, worlds: object = None, out: State | None = None) -> State:
        """The state of all worlds, or of those with these indices or booleans; in `out`, if that is given."""
        saved = self._native.save(self._indices(worlds), None if out is None else self._taken("out", out))
        return State(saved, self._queue) if out is None else out

    def restore(self, state: State, worlds: object = None) -> None:
        """Puts a state back. Until its next reset a world also has the random numbers of the world that was saved.

        Args:
            state: With a world for each one that is restored, or with one world for all of them.
            worlds: Indices, or a boolean for each world, with which the state may also be of all. By default all.
        """
        native = self._taken("state", state)
        if _is_mask(worlds) and state.worlds in (1, self._simulator.worlds):
            self._native.restore_masked(native, self._mask(worlds))
            hand_back(self._queue, worlds)
        else:
            self._native.restore(native, self._indices(worlds))

    def copy_world(self, world: int, to: object = None) -> None:
        """Gives one world's state to all, or to those that `to` names by their indices or with a boolean for each."""
        source = whole_number("world", world, lowest=0, bits=63)
        if to is None or _is_mask(to):
            self._native.copy_world(source, None if to is None else self._mask(to))
            hand_back(self._queue, to)
        else:
            self.restore(self.save(source), to)

    def _indices(self, worlds: object) -> list[int] | None:
        if worlds is None:
            return None
        with refusals_naming("worlds"):
            indices = np.atleast_1d(host_numbers(worlds))
            if indices.dtype == np.bool_:
                self._mask(indices)
                indices = np.flatnonzero(indices)
            if indices.ndim != 1 or (indices.dtype.kind == "f" and indices.size > 0):
                raise InputError(f"has shape {indices.shape} and dtype {indices.dtype}, expected a list of indices")
        return [int(index) for index in indices.astype(np.int64)]

    def _mask(self, mask: object) -> _core.Array:
        status = self._native.status()
        with refusals_naming("mask"):
            return borrow_mask(mask, status.shape[0], status.dlpack_device)

    def _taken(self, name: str, state: object) -> _core.State:
        if not isinstance(state, State):
            raise InputError(f"{name} is {state!r}, expected a State from `save` or `State.read`")
        if state._queue is not None and state._queue is not self._queue:
            state._queue.synchronize()
        return state._native


def _checked_path(file: object) -> str | os.PathLike[str]:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"file is {file!r}, expected a path")
    return file


def _is_mask(worlds: Any) -> bool:
    if worlds is None or is_on_gpu(worlds):
        return "bool" in str(getattr(worlds, "dtype", ""))
    with refusals_naming("worlds"):
        return bool(host_numbers(worlds).dtype == np.bool_)
