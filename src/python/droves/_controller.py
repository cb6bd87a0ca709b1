"""Runs the user's own controller, a Python class, for a study."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from droves._core import Array, InputError, current_stream
from droves._device_array import DeviceArray
from droves._exchange import DLPACK_CUDA, borrow, host_numbers, is_on_gpu, numpy_view, refusals_naming
from droves._streams import Queue
from droves._user_code import files_read, imported_files, load_module


@dataclass(frozen=True)
class ControllerSetting:
    """What a controller is made for. A class gets it if its constructor has a parameter `setting`."""

    observation_size: int
    action_size: int
    most_worlds: int
    """In a chunk."""
    period: float
    """Between two actions, in seconds."""
    device: str
    """`cpu` or `cuda:N`."""
    precision: str
    """`f32` or `f64`."""
    description: dict[str, Any]
    """Of the observations and actions, as from `Env.describe`."""


def load_class(file: Path, name: str) -> type:
    """The class of that name, or without one the only class with `act` that the file defines."""
    module = load_module(file)
    classes = {key: kind for key, kind in vars(module).items() if isinstance(kind, type) and hasattr(kind, "act")}
    own = {kind for kind in classes.values() if kind.__module__ == module.__name__} or set(classes.values())
    if name in classes:
        return classes[name]
    if not name and len(own) == 1:
        return own.pop()
    if not classes:
        raise InputError(f"{file}: it has no class with a method `act`")
    cause = f'no class "{name}" has a method `act`' if name else "several classes have a method `act`"
    raise InputError(f"{file}: {cause}; set `control.class` to one of {', '.join(classes)}")


def _call_form(function: Callable[..., Any], name: str, *arguments: Any, **keywords: Any) -> None:
    """Refuses a function that cannot be called so. A TypeError from inside it is another matter."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # compiled, and does not tell
        return
    with refusals_naming(name):
        signature.bind(*arguments, **keywords)


def _has_parameter(function: Callable[..., Any], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:
        return False


def _construct(kind: type, arguments: dict[str, Any], setting: ControllerSetting) -> Any:
    if _has_parameter(kind, "setting"):
        arguments = {"setting": setting, **arguments}
    _call_form(kind, f"`control.arguments` do not fit {kind.__name__}", **arguments)
    return kind(**arguments)


class Adapter:
    """Stands between the study's arrays and a controller: an object, or a class to make one of."""

    def __init__(
        self, given: Any, file: Path, name: str, arguments: str, setting: ControllerSetting, probe: Array
    ) -> None:
        """Unless one is `given`, the controller is the class with this name in the file.

        `probe` is a small array on the study's device; copying it to the host waits for the study's stream.
        """
        with files_read([file.parent, Path.cwd()]) as files:
            source = load_class(file, name) if given is None else given
            controller = _construct(source, json.loads(arguments), setting) if isinstance(source, type) else source
        self.files = sorted(files | imported_files(file) if given is None else files)
        """Those that it depends on."""
        self._name = type(controller).__name__
        if not callable(getattr(controller, "act", None)):
            raise InputError(f"the controller is a {self._name}, expected an object with a method `act(obs, t)`")
        self._act = controller.act
        _call_form(self._act, f"{self._name}.act cannot be called as act(obs, t)", None, None)
        self._reset = getattr(controller, "reset", lambda mask: None)
        self._wants_indices = _has_parameter(self._reset, "indices")
        keywords = {"indices": None} if self._wants_indices else {}
        _call_form(self._reset, f"{self._name}.reset cannot be called as reset(mask)", None, **keywords)

        kind, self._gpu = probe.dlpack_device
        self._queue = None
        if kind == DLPACK_CUDA and getattr(controller, "device_arrays", False):
            self._queue = Queue(self._gpu, probe.copy_to_host)

    def reset(self, first_world: int, worlds: int) -> None:
        self._keywords = {"indices": np.arange(first_world, first_world + worlds)} if self._wants_indices else {}
        self._reset(np.ones(worlds, bool), **self._keywords)

    def reset_some(self, mask: Array) -> None:
        self._reset(numpy_view(mask).astype(bool), **self._keywords)

    def act(self, observations: Array, time: float, actions: Array) -> None:
        if self._queue is None:
            result = self._act(numpy_view(observations.copy_to_host()), time)
        else:
            self._queue.chosen = current_stream(self._gpu)
            result = self._act(DeviceArray(observations, self._queue, writable=False), time)
        with refusals_naming(f"what {self._name}.act returned at {time:g} s"), np.errstate(over="ignore"):
            self._write(result, actions)

    def _write(self, result: Any, actions: Array) -> None:
        worlds, size = actions.shape
        if hasattr(result, "detach"):  # a tensor, which may have a gradient
            result = result.detach()
        stays_on_gpu = self._queue is not None and is_on_gpu(result)
        if not stays_on_gpu:
            result = host_numbers(result)
        shape = tuple(result.shape)
        if shape != (worlds, size) and (size != 1 or shape != (worlds,)):
            raise InputError(f"it has shape {shape}, expected ({worlds}, {size}): a row for each world of the chunk")
        if shape != (worlds, size):
            result = result[:, None]
        if self._queue is not None and stays_on_gpu:
            DeviceArray(actions, self._queue)[...] = result.contiguous() if hasattr(result, "contiguous") else result
        else:
            actions.copy_from(borrow(np.require(result, actions.dtype, ["C_CONTIGUOUS", "ALIGNED"])))
