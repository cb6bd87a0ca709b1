"""Runs a Monte Carlo study, and replays its worlds, as the command line does."""

import hashlib
import inspect
import json
import os
import warnings
from typing import Any

from droves import _core
from droves._config import ConfigSource, ConfigWarning, Overrides, as_assignments, file_or_text
from droves._core import InputError
from droves._queries import whole_number
from droves._streams import use_default_stream


def run(
    config: ConfigSource,
    out: str | os.PathLike[str],
    *,
    worlds: int | None = None,
    seed: int | None = None,
    overrides: Overrides = (),
    device: str = "auto",
    precision: str = "f32",
    threads: int = 0,
    chunk: int | None = None,
    shard: tuple[int, int] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    controller: object = None,
) -> dict[str, Any]:
    """Does what `droves run` does, and returns `summary.json`; after one of several shards, an empty dict.

    Under `mpirun` or `srun`, every rank calls it, and every rank gets the summary.

    Args:
        config: A path or a dict.
        out: The folder for the results.
        shard: `(index, count)`, as for `--shard`.
        controller: An object with `act(obs, t)`, or its class, in the place of the one that `control` names.
    """
    if resume and overwrite:
        raise InputError("resume and overwrite exclude each other")
    assignments = as_assignments(overrides) + ([] if controller is None else ["control.type=python"])
    options = _core.Options(
        None if worlds is None else whole_number("worlds", worlds, lowest=1, bits=63),
        None if seed is None else whole_number("seed", seed, lowest=0, bits=64),
        str(device),
        str(precision),
        whole_number("threads", threads, lowest=0, bits=31),
        0,
    )
    use_default_stream(str(device))
    summary = _core.run(
        *file_or_text(config),
        assignments,
        options,
        _checked_path("out", out),
        bool(resume),
        bool(overwrite),
        None if chunk is None else whole_number("chunk", chunk, lowest=1, bits=63),
        None if shard is None else _checked_shard(shard),
        controller,
        _name_of(controller),
        _warn,
    )
    return dict(json.loads(summary or "{}"))


def replay(
    folder: str | os.PathLike[str],
    world: int,
    out: str | os.PathLike[str],
    *,
    device: str = "auto",
    overwrite: bool = False,
    controller: object = None,
) -> dict[str, Any]:
    """Does what `droves replay` does, and returns its `summary.json`.

    A study that was given a `controller` needs it again.

    Raises:
        RuntimeError: The world ended in another state than in the study. The files are written all the same.
    """
    use_default_stream(str(device))
    summary = _core.replay(
        _checked_path("folder", folder),
        whole_number("world", world, lowest=0, bits=63),
        _checked_path("out", out),
        bool(overwrite),
        str(device),
        controller,
        _name_of(controller),
        _warn,
    )
    return dict(json.loads(summary))


def _warn(message: bytes) -> None:
    warnings.warn(message.decode(errors="replace"), ConfigWarning, stacklevel=3)


def _checked_path(name: str, path: object) -> str | os.PathLike[str]:
    if isinstance(path, str | os.PathLike):
        return path
    raise InputError(f"{name} is {path!r}, expected a path")


def _checked_shard(shard: object) -> tuple[int, int]:
    if isinstance(shard, tuple | list) and len(shard) == 2:
        index, count = (whole_number("a part of shard", part, lowest=0, bits=63) for part in shard)
        if index < count:
            return index, count
    raise InputError(f"shard is {shard!r}, expected (index, count) with an index from 0 to count - 1")


def _name_of(controller: object) -> str:
    """By which a folder knows it again: its class, and a hash of that class's source where Python has it."""
    if controller is None:
        return ""
    kind = controller if isinstance(controller, type) else type(controller)
    try:
        source = inspect.getsource(kind)
    except (OSError, TypeError):
        return kind.__qualname__
    return f"{kind.__qualname__} (source {hashlib.sha256(source.encode()).hexdigest()[:16]})"
