"""The parts of a task that the user's functions do: what they see, how they are loaded, and how they are called."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from droves import _core
from droves._core import InputError
from droves._device_array import hand_back
from droves._exchange import DLPACK_CUDA, borrow, borrow_input, host_numbers, is_on_gpu, refusals_naming
from droves._queries import Array
from droves._simulator import Simulator, assign
from droves._user_code import files_read, imported_files, load_module

Term: TypeAlias = Callable[..., object]

# The roles whose functions are given an array, and what it is called. The others return one.
GIVEN = {"action": "actions", "event": "mask"}


class TaskView:
    """What a custom term's function can count on, in an Env and in a study alike."""

    __slots__ = ("_arrays", "_command_names", "_sim", "_step_duration")

    def __init__(
        self, sim: Simulator, arrays: Mapping[str, _core.Array], command_names: Sequence[str], step_duration: float
    ) -> None:
        self._sim, self._command_names, self._step_duration = sim, command_names, step_duration
        self._arrays = {name: sim._view(array) for name, array in arrays.items()}

    @property
    def sim(self) -> Simulator:
        """The simulator beneath. An Env's resets and saved states include the task's."""
        return self._sim

    @property
    def worlds(self) -> int:
        return self._sim.worlds

    @property
    def step_duration(self) -> float:
        """Of one action [s]."""
        return self._step_duration

    @property
    def command_names(self) -> list[str]:
        return list(self._command_names)

    @property
    def terminated(self) -> Array:
        """(worlds,) of bool: a termination held, or the world failed."""
        return self._arrays["terminated"]

    @property
    def random(self) -> Array:
        """(worlds, task.random): uniform in (0, 1), new for each action, and the same for a world in any batch."""
        return self._arrays["random"]

    @property
    def commands(self) -> Array:
        """(worlds, commands), writable: what is written holds until they are next drawn."""
        return self._arrays["commands"]

    @commands.setter
    def commands(self, value: object) -> None:
        assign("commands", self.commands, value)

    @property
    def episode_steps(self) -> Array:
        """(worlds,) of int32, writable: counts towards the time-out."""
        return self._arrays["episode_steps"]

    @episode_steps.setter
    def episode_steps(self, value: object) -> None:
        assign("episode_steps", self.episode_steps, value)


def _function_in(names: Mapping[str, Any], term: _core.CustomTerm) -> Term:
    function, arguments = names.get(term.function), json.loads(term.arguments)
    if not callable(function):
        offered = [name for name, each in names.items() if getattr(each, "__module__", None) == names["__name__"]]
        raise InputError(
            f'{term.file}: it has no function "{term.function}" for the {term.role} "{term.name}"; '
            f"it defines {', '.join(offered) or 'none'}"
        )
    given = ["env", *filter(None, [GIVEN.get(term.role)])]
    with refusals_naming(f"{term.file}: {term.function} cannot be called with ({', '.join([*given, *arguments])})"):
        inspect.signature(function).bind(*given, **arguments)
    return partial(function, **arguments)


def load_functions(terms: Iterable[_core.CustomTerm]) -> tuple[dict[str, Term], list[Path]]:
    """Those that name a file, by their terms' names, and all the files that they depend on. Each file runs once."""
    functions: dict[str, Term] = {}
    modules: dict[Path, dict[str, Any]] = {}
    files: set[Path] = set()
    for term in (each for each in terms if each.function):
        file = term.file.resolve()
        if file not in modules:
            with files_read([file.parent, Path.cwd()]) as read:
                modules[file] = vars(load_module(term.file))
            files |= {file, *read, *imported_files(file)}
        functions[term.name] = _function_in(modules[file], term)
    return functions, sorted(files)


def call_function(function: Term, term: _core.CustomTerm, view: TaskView, values: _core.Array) -> None:
    queue = view.sim._queue
    if term.role in GIVEN:
        function(view, view.sim._view(values))
        queue.follow()
        return
    result = function(view)
    queue.follow()
    if hasattr(result, "detach"):  # a tensor, which may have a gradient or be a slice
        result = result.detach().contiguous()
    with refusals_naming(f"the term {term.name!r}"):
        if values.dtype == "bool" and not is_on_gpu(result):
            source = borrow(np.array(host_numbers(result), order="C"))
        else:
            source = borrow_input(result, values.dtype, values.dlpack_device)
        if (source.shape, source.dtype) != (values.shape, values.dtype):
            raise InputError(
                f"returned {tuple(source.shape)} of {source.dtype}, expected {tuple(values.shape)} of {values.dtype}"
            )
    values.copy_from(source)
    hand_back(queue, result)


class StudyFunctions:
    """Stands between a study and its task's functions."""

    def __init__(
        self,
        terms: list[_core.CustomTerm],
        arrays: Mapping[str, _core.Array],
        command_names: list[str],
        step_duration: float,
    ) -> None:
        self._terms, self._facts = terms, (arrays, command_names, step_duration)
        self._functions, self.files = load_functions(terms)

    def call(self, index: int, values: _core.Array, native: _core.Simulator, first_world: int) -> None:
        kind, gpu = values.dlpack_device
        stream = _core.current_stream(gpu) if kind == DLPACK_CUDA else None
        sim = Simulator.__new__(Simulator)
        sim._adopt(native, first_world, stream)
        term = self._terms[index]
        call_function(self._functions[term.name], term, TaskView(sim, *self._facts), values)
        sim._queue.wait_for_caller()
