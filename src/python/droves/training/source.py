"""Finds the task to train: the config's own, or one that is derived for a legged robot."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from droves._config import load_config
from droves._core import Config, InputError, with_file_hashes
from droves._keys import keys_of
from droves.training import legged_config, student
from droves.training.folder import CHECKPOINT, CONFIG, Folder
from droves.training.plan import Plan


@dataclasses.dataclass(frozen=True)
class Task:
    config: Config
    keys: dict[str, Any]  # as they are written in it
    file: str  # for messages
    inputs: list[tuple[str, int]] = dataclasses.field(default_factory=list)  # the files that it reads, with hashes
    derived: str | None = None  # the text of a config that is yet to be written


def _task(load: Callable[[], Config], file: Path | None) -> Task:
    config, read = with_file_hashes(load)
    inputs = [(path.name, number) for path, number in read if file is None or path.resolve() != file.resolve()]
    return Task(config, keys_of(config), str(file or "the config"), inputs)


def find_task(plan: Plan, folder: Folder) -> Task:
    source = Path(plan.config) if isinstance(plan.config, str | os.PathLike) else None
    if plan.depth and source is not None and source.is_dir():
        source /= CONFIG
    if plan.depth and not (
        source and source.is_file() and legged_config.is_config(source) and legged_config.has_task(source)
    ):
        raise InputError(f"{source or 'the config'} is not the file of a task; {student.ADVICE}")
    if source is not None and plan.depth:
        return _derived(plan, folder, source, student.derive(source, folder.path, plan.overrides))
    if source is None or (legged_config.is_config(source) and legged_config.has_task(source)):
        if plan.rough:
            raise InputError("--rough is for a robot that has no task yet; give this config a `terrain` instead")
        return _task(lambda: load_config(plan.config, plan.overrides), source)
    return _derived(
        plan, folder, source, legged_config.derive(source, folder.path, rough=plan.rough, overrides=plan.overrides)
    )


def _derived(plan: Plan, folder: Folder, source: Path, text: str) -> Task:
    file = folder.path / CONFIG
    goes_on = plan.resume and (folder.path / CHECKPOINT).exists()  # which is then held against the checkpoint
    if plan.is_leader and not goes_on and file.exists() and file.read_bytes() != text.encode():
        if file.samefile(source):
            raise InputError(f"{file} would be replaced by the derived config; pass another --out")
        if not plan.overwrite:
            raise InputError(
                f"{file} exists; train with that file, or pass --overwrite to replace it, or another --out"
            )
    return dataclasses.replace(_task(lambda: Config.from_text(text, folder.path.resolve(), []), file), derived=text)
