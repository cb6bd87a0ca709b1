"""Names a controller that is given as an object or a class, so that a result folder knows it again."""

import functools
import hashlib
import inspect
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from droves._exchange import host_numbers
from droves._user_code import is_users

_PLAIN = (bool, int, float, complex, str, bytes, type(None), np.generic, Path, range)
_DEEPEST = 12

Digests = dict[str, str]

# By the id of a controller: the attributes that a study has changed, as they were before it (if at all) and after it.
_changed_by_studies: dict[int, dict[str, tuple[str | None, str]]] = {}


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _attributes(value: object) -> dict[str, Any]:
    slots = (name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ()))
    return {name: getattr(value, name, None) for name in slots if name != "__weakref__"} | getattr(
        value, "__dict__", {}
    )


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _of_code(value: ModuleType | FunctionType | type, seen: dict[int, object]) -> object:
    """What is installed goes by its name. Of the user's own, the source counts, and the constants that it reads."""
    file = getattr(inspect.getmodule(value), "__file__", None)
    if file is not None and not is_users(Path(file)):
        return value.__name__
    source = ""
    with suppress(OSError, TypeError):
        source = inspect.getsource(value)
    if isinstance(value, FunctionType):
        used = {name: value.__globals__.get(name) for name in _names_in(value.__code__)}
        used |= inspect.getclosurevars(value).nonlocals
        # Lists and dicts are left out, as a study may well fill them.
        kinds = (*_PLAIN, tuple, np.ndarray, ModuleType, FunctionType, type)
        constants = {name: each for name, each in used.items() if isinstance(each, kinds)}
        return source or value.__code__.co_code, _content([constants, value.__defaults__], seen)
    if isinstance(value, type):
        members = {name: each for name, each in vars(value).items() if not name.startswith("_") or callable(each)}
        return source, _content([members, value.__bases__], seen)
    return source, _content({name: each for name, each in vars(value).items() if isinstance(each, (int, float))}, seen)


def _content(value: Any, seen: dict[int, object], depth: int = 0) -> object:
    """Something whose `repr` is the same in any process for equal values. What cannot be looked into gives its type."""
    if isinstance(value, _PLAIN):
        return value
    if id(value) in seen or depth > _DEEPEST:
        return type(value).__name__
    seen[id(value)] = value  # which keeps its id from being used again
    if isinstance(value, ModuleType | FunctionType | type):
        return _of_code(value, seen)
    inner = functools.partial(_content, seen=seen, depth=depth + 1)
    if hasattr(value, "__dlpack__"):
        with suppress(BufferError, TypeError, ValueError):
            numbers = host_numbers(value.detach() if hasattr(value, "detach") else value)
            return numbers.shape, hashlib.sha256(numbers.tobytes()).hexdigest()
    if isinstance(value, Mapping):
        return [(inner(key), inner(each)) for key, each in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(repr(_content(each, dict(seen), depth + 1)) for each in value)
    if isinstance(value, list | tuple):
        return [inner(each) for each in value]
    if isinstance(value, MethodType | functools.partial | staticmethod | classmethod):
        return inner([getattr(value, name, None) for name in ("__func__", "__self__", "func", "args", "keywords")])
    return type(value).__name__, inner(_attributes(value))


def _digests(controller: object) -> Digests:
    own = {} if isinstance(controller, type) else _attributes(controller)
    kind = controller if isinstance(controller, type) else type(controller)
    return {name: _digest(_content(each, {id(controller): controller})) for name, each in own.items()} | {
        "": _digest(_content(kind, {}))
    }


def _as_given(controller: object) -> Digests:
    """Without what earlier studies have done to it: the state that a controller builds up does not make it another."""
    digests: dict[str, str | None] = {**_digests(controller)}
    for name, (before, after) in _changed_by_studies.get(id(controller), {}).items():
        if digests.get(name) == after:
            digests[name] = before
    return {name: digest for name, digest in digests.items() if digest is not None}


def _name_of_class(kind: type) -> str:
    try:
        return f"{kind.__qualname__} (source {hashlib.sha256(inspect.getsource(kind).encode()).hexdigest()[:16]})"
    except (OSError, TypeError):
        return kind.__qualname__


@contextmanager
def fingerprinted(controller: object) -> Iterator[str]:
    """Gives the name for one study: the class, and hashes of its source and of the attributes. Empty for None."""
    if controller is None:
        yield ""
        return
    given = _as_given(controller)
    kind = controller if isinstance(controller, type) else type(controller)
    try:
        yield f"{_name_of_class(kind)}, attributes {_digest(sorted(given.items()))}"
    finally:
        with suppress(TypeError):  # it cannot be referred to weakly
            weakref.finalize(controller, _changed_by_studies.pop, id(controller), None)
            changes = {name: (given.get(name), now) for name, now in _digests(controller).items()}
            _changed_by_studies[id(controller)] = {name: pair for name, pair in changes.items() if pair[0] != pair[1]}
