"""Loads a config from a file or from Python values."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from droves._core import Config, InputError

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Config
Overrides: TypeAlias = Mapping[str, Any] | Iterable[str]


class ConfigWarning(UserWarning):
    """Something in a config or a robot was accepted with a doubt."""


def load_config(source: ConfigSource, overrides: Overrides) -> Config:
    assignments = as_assignments(overrides)
    if isinstance(source, Config) and not assignments:
        return source
    file, text = file_or_text(source)
    return Config.from_file(file, assignments) if text is None else Config.from_text(text, ".", assignments)


def file_or_text(source: ConfigSource) -> tuple[str | os.PathLike[str], str | None]:
    """A file and None, or no name and the YAML of a dict."""
    if isinstance(source, Mapping):
        return "", _yaml(source, "config")
    if isinstance(source, str | os.PathLike):
        return source, None
    raise InputError(f"config is {source!r}, expected a path or a dict")


def as_assignments(overrides: Overrides) -> list[str]:
    """The overrides as `--set` takes them."""
    if isinstance(overrides, Mapping):
        return [f"{key}={_yaml(value, key)}" for key, value in overrides.items()]
    if isinstance(overrides, Iterable) and not isinstance(overrides, str):
        assignments = list(overrides)
        if all(isinstance(assignment, str) for assignment in assignments):
            return assignments
    raise InputError(f"overrides is {overrides!r}, expected a dict or a list of 'KEY=VALUE' strings")


def _yaml(value: object, path: str) -> str:
    """The value as YAML in flow style. JSON alone would not do, since it has no infinity."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, Mapping):
        entries = (f"{_yaml(key, path)}: {_yaml(item, f'{path}.{key}')}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_yaml(item, f"{path}[{index}]") for index, item in enumerate(value)) + "]"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    if value is None or isinstance(value, str | int | float):
        return json.dumps(value, ensure_ascii=False)
    raise InputError(f"{path} is {value!r}, expected a number, a string, a path, a list or a dict")
