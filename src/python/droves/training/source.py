"""Finds the task to train: the config's own, or one that is derived for a legged robot."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from droves._config import keys_of, load_config
from droves._core import Config, InputError
from droves.training import legged_config
from droves.training.folder import CONFIG, Folder
from droves.training.plan import Plan
from droves.training.progress import Console


@dataclasses.dataclass(frozen=True)
class Task:
    config: Config
    keys: dict[str, Any]  # as they are written in it
    file: str  # for messages


def _task(config: Config, file: object) -> Task:
    return Task(config, keys_of(config), os.fspath(file) if isinstance(file, str | os.PathLike) else "the config")


def find_task(plan: Plan, folder: Folder, console: Console) -> Task:
    source = Path(plan.config) if isinstance(plan.config, str | os.PathLike) else None
    if source is None or legged_config.is_config(source):
        # Overrides of a task that is yet to be derived cannot be applied, and those of another may mend it.
        has_task = source is None or legged_config.has_task(source)
        if has_task and plan.rough:
            raise InputError("--rough is for a robot that has no task yet; give this config a `terrain` instead")
        if has_task:
            return _task(load_config(plan.config, plan.overrides), source)
    assert source is not None

    file = folder.path / CONFIG
    if plan.resume and file.exists():
        return _task(load_config(file, plan.overrides), file)
    text = legged_config.derive(source, folder.path, rough=plan.rough)
    if plan.is_leader and file.exists() and file.read_bytes() != text.encode():
        if file.samefile(source):
            raise InputError(f"{file} would be replaced by the derived config; pass another --out")
        if not plan.overwrite:
            raise InputError(
                f"{file} exists; train with that file, or pass --overwrite to replace it, or another --out"
            )
    config = Config.from_text(text, folder.path.resolve(), plan.overrides)
    folder.write(CONFIG, text)
    console.say(f"wrote {file}")
    return _task(config, file)
