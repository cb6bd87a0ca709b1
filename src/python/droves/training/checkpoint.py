"""The file from which a training goes on. It holds only tensors and plain values, so loading it runs no code."""

import io
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import torch

from droves._core import InputError
from droves.training.settings import FREE_ON_RESUME

Checkpoint: TypeAlias = dict[str, Any]

FORMAT = 1


def to_bytes(checkpoint: Checkpoint) -> bytes:
    buffer = io.BytesIO()
    torch.save({"droves_checkpoint": FORMAT, **checkpoint}, buffer)
    return buffer.getvalue()


def read(file: Path) -> Checkpoint:
    try:
        checkpoint = torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:  # PyTorch's errors share no narrower class
        cause = getattr(error, "strerror", None) or "it is damaged, or not from droves train"
        raise InputError(f"{file}: cannot read it: {cause}") from None
    found = checkpoint.get("droves_checkpoint") if isinstance(checkpoint, dict) else None
    if found != FORMAT:
        cause = "was not written by droves train" if found is None else f"has format {found}, from a later droves"
        raise InputError(f"{file} {cause}")
    return dict(checkpoint)


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            yield from _leaves(item, f"{path}[{index}]")
    else:
        yield path, value


def check_same(file: Path, origin: dict[str, Any], keys: dict[str, Any], inputs: list[tuple[str, int]]) -> None:
    """Refuses to resume with other keys or files than the training began with."""
    old, new = dict(_leaves(origin["keys"], "")), dict(_leaves(keys, ""))
    free = {"train", *(f"train.{key}" for key in FREE_ON_RESUME)}
    changes = [
        f"{path} was {old.get(path, 'not set')}, and is now {new.get(path, 'not set')}"
        for path in old | new
        if path not in free and (path in old, old.get(path)) != (path in new, new.get(path))
    ]
    changes += [f"{name} has changed" for name, _ in sorted(set(origin["inputs"]) ^ set(inputs))]
    if changes:
        raise InputError(
            f"{file} cannot be resumed: {changes[0]}. To go on from its weights all the same, train into a new folder "
            f"with --set {shlex.quote(f'train.start_from={file.parent.resolve()}')}"
        )


def load_into(module: torch.nn.Module, weights: dict[str, Any], file: Path) -> None:
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(f"{file} is for other networks: {str(error).splitlines()[1].strip()}") from None
