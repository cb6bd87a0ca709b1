"""An ONNX policy, run as a study runs it."""

import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from droves import _core
from droves._core import InputError
from droves._device_array import DeviceArray, hand_back
from droves._env import Env
from droves._exchange import DLPACK_CUDA, borrow_input, borrow_mask, numpy_view, refusals_naming
from droves._queries import whole_number
from droves._streams import Queue, use_default_stream


class Policy:
    """An ONNX policy, as a function from a batch of observations to actions.

    A recurrent one keeps a memory for each world, which `reset` clears. A pickle of it holds the weights, and so needs
    no file, but not that memory.

    Args:
        path: The ONNX file. If it has several inputs, the observations are those side by side.
        device: `auto` (the GPU if there is one), `cpu`, `cuda` or `cuda:N`.
        precision: `f32` or `f64`.
        mixed_precision: Layers in f32 on a GPU may use its tensor cores, which round their factors to TF32.
        threads: CPU threads; 0 leaves the choice to OpenMP.

    Raises:
        InputError: The file or an argument cannot be used.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        device: str = "auto",
        precision: str = "f32",
        mixed_precision: bool = False,
        threads: int = 0,
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"path is {path!r}, expected the path of an ONNX file")
        if precision not in ("f32", "f64"):
            raise InputError(f"precision is {precision!r}, expected f32 or f64")
        threads = whole_number("threads", threads, lowest=0, bits=10)
        use_default_stream(str(device))
        self._policy = _core.Policy.open(path, str(device), precision == "f64", threads, bool(mixed_precision))
        self._probe = self._policy.zeros(1, 1)
        kind, index = self._probe.dlpack_device
        self._on_gpu = kind == DLPACK_CUDA
        self._queue = Queue(index if self._on_gpu else None, self._probe.copy_to_host)
        self._memory: _core.Array | None = None
        # Read now, as a training may soon overwrite them.
        file = Path(path)
        self._files = {each.relative_to(file.parent): each.read_bytes() for each in (file, *self._policy.data_files())}
        self._options = {
            "device": device,
            "precision": precision,
            "mixed_precision": mixed_precision,
            "threads": threads,
        }

    def __reduce__(self) -> tuple[Callable[..., "Policy"], tuple[object, ...]]:
        return _from_files, (self._files, self._options)

    @property
    def observation_size(self) -> int:
        return self._policy.observation_size

    @property
    def action_size(self) -> int:
        return self._policy.action_size

    @property
    def memory_size(self) -> int:
        """The numbers that it keeps for each world; 0 unless it is recurrent."""
        return self._policy.memory_size

    @property
    def metadata(self) -> dict[str, str]:
        return self._policy.metadata()

    def reset(self, mask: object = None) -> None:
        """Clears the memory of all worlds, or of those that the mask chooses, such as an `Env`'s `done`."""
        if mask is None or self._memory is None:
            self._memory = None
            return
        self._queue.follow()
        with refusals_naming("mask"):
            chosen = borrow_mask(mask, self._memory.shape[0], self._probe.dlpack_device)
        self._policy.forget(self._memory, chosen)
        hand_back(self._queue, mask)

    def _check_fit(self, path: Path, env: Env, group: str) -> list[str]:
        """Refuses a task that it was plainly not made for, and returns lesser doubts."""
        task = {**env.describe()}
        task["observations"] = {group: task["observations"][group]}
        sizes = env.observations[group].shape[1], env.action_size
        return self._policy.check_fit(path, json.dumps(task), *sizes, env.step_duration)

    def __call__(self, observations: Any, *, first_world: int = 0) -> NDArray[Any] | DeviceArray:
        """A new array of (worlds, action_size), on the policy's device, for one of (worlds, observation_size).

        Row i has the very bits that world `first_world + i` gets for these observations in a study.
        """
        first_world = whole_number("first_world", first_world, lowest=0, bits=63)
        self._queue.follow()
        with refusals_naming("observations"):
            given = borrow_input(observations, self._probe.dtype, self._probe.dlpack_device)
        if given.shape[1:] != [self.observation_size]:
            raise InputError(f"observations has shape {tuple(given.shape)}, expected (worlds, {self.observation_size})")
        if given.dlpack_device != self._probe.dlpack_device:
            given, elsewhere = self._policy.zeros(*given.shape), given
            given.copy_from(elsewhere)
        actions = self._policy.zeros(given.shape[0], self.action_size)
        memory = self._memory or self._policy.zeros(given.shape[0], self.memory_size)
        if memory.shape[0] != given.shape[0]:
            raise InputError(f"it remembers {memory.shape[0]} worlds; call `reset` before a batch of {given.shape[0]}")
        self._policy.act(given, memory, first_world, actions)
        self._memory = memory if self.memory_size else None
        hand_back(self._queue, observations)
        return DeviceArray(actions, self._queue) if self._on_gpu else numpy_view(actions)


def _from_files(files: dict[Path, bytes], options: dict[str, Any]) -> Policy:
    """The first file is the policy's own."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return Policy(folder / next(iter(files)), **options)
