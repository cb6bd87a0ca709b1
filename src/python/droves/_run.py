"""Runs a Monte Carlo study, replays its worlds and compares two, as the command line does."""

import json
import os
import warnings
from typing import Any

from droves import _core
from droves._config import ConfigSource, ConfigWarning, Overrides, as_assignments, file_or_text
from droves._core import InputError
from droves._fingerprint import fingerprinted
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
    grow: bool = False,
    until: float | str | None = None,
    most_worlds: int | None = None,
    controller: object = None,
) -> dict[str, Any]:
    """Does what `droves run` does, and returns `summary.json`; after one of several shards, an empty dict.

    Under `mpirun` or `srun`, every rank calls it, and every rank gets the summary.

    Args:
        config: A path or a dict.
        out: The folder for the results.
        shard: `(index, count)`, as for `--shard`.
        grow: As `resume`, but a finished study may get more worlds.
        until: Worlds are added until the failure rate's interval is so narrow: 0.01, or "20%" of the rate.
        most_worlds: Where `until` gives up.
        controller: An object with `act(obs, t)`, or its class, in the place of the one that `control` names.
    """
    if (resume or grow) and overwrite:
        raise InputError(f"{'grow' if grow else 'resume'} and overwrite exclude each other")
    if_used = _core.IfUsed["grow" if grow else "resume" if resume else "overwrite" if overwrite else "refuse"]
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
    with fingerprinted(controller) as name:
        summary = _core.run(
            *file_or_text(config),
            assignments,
            options,
            _checked_path("out", out),
            if_used,
            None if until is None else str(until),
            None if most_worlds is None else whole_number("most_worlds", most_worlds, lowest=1, bits=63),
            None if chunk is None else whole_number("chunk", chunk, lowest=1, bits=63),
            None if shard is None else _checked_shard(shard),
            controller,
            name,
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
    with fingerprinted(controller) as name:
        summary = _core.replay(
            _checked_path("folder", folder),
            whole_number("world", world, lowest=0, bits=63),
            _checked_path("out", out),
            bool(overwrite),
            str(device),
            controller,
            name,
            _warn,
        )
    return dict(json.loads(summary))


def compare(
    a: str | os.PathLike[str],
    b: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    threads: int = 0,
) -> dict[str, Any]:
    """Does what `droves compare` does with the folders of two studies, and returns its `summary.json`."""
    folders = _checked_path("a", a), _checked_path("b", b), _checked_path("out", out)
    threads = whole_number("threads", threads, lowest=0, bits=31)
    return dict(json.loads(_core.compare(*folders, bool(overwrite), threads, _warn)))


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
