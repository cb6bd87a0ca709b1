"""The section `train` of a config, with its defaults. `src/config/training.cpp` has checked what is given."""

import dataclasses
from collections.abc import Sequence
from typing import Any, get_origin


@dataclasses.dataclass(frozen=True)
class NetworkSettings:
    observations: str | None = None
    layers: Sequence[int] = (256, 128)
    activation: str = "silu"  # PyTorch's ELU is many times slower on a CPU
    memory: str = "none"
    file: str | None = None
    class_: str | None = None
    arguments: dict[str, Any] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class TeacherSettings:
    policy: str | None = None
    observations: str | None = None


@dataclasses.dataclass(frozen=True)
class Settings:
    iterations: int = 500
    steps: int = 24  # of each world in an iteration
    epochs: int = 3
    minibatches: int = 4
    learning_rate: float = 1e-3
    kl: float = 0.02  # the learning rate is steered towards this; 0 keeps it fixed
    gamma: float = 0.99
    lambda_: float = 0.95
    clip: float = 0.2
    entropy: float = 0.005
    std: float = 1.0  # of the actions, at the start
    optimizer: str = "muon"
    mixed_precision: bool | None = None  # None: where the processor has instructions for bf16
    normalize: bool = True
    symmetry: bool = False
    actor: NetworkSettings = dataclasses.field(default_factory=NetworkSettings)
    critic: NetworkSettings = dataclasses.field(default_factory=NetworkSettings)
    teacher: TeacherSettings = dataclasses.field(default_factory=TeacherSettings)
    curriculum: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)
    start_from: str | None = None
    checkpoint_every: float = 60  # s of wall time
    evaluate: float = 20  # s of simulated time
    cuda_graph: bool = True


FREE_ON_RESUME = ("iterations", "checkpoint_every", "evaluate", "cuda_graph")


def _as_declared(kind: Any, value: Any) -> Any:
    """A config may spell a flag as a word, a whole number as 1e3 or in quotes, and an empty list or map as nothing."""
    if kind in (bool, bool | None):
        return str(value).lower() in ("true", "yes", "on")
    if kind in (NetworkSettings, TeacherSettings):
        return _read(kind, value)
    if kind == Sequence[int]:
        return [int(float(width)) for width in value or []]
    if get_origin(kind) is dict:
        return value if isinstance(value, dict) else {}
    return int(float(value)) if kind is int else float(value) if kind is float else str(value)


def _read(kind: Any, section: dict[str, Any] | None) -> Any:
    """A field whose key is a word of Python has an underscore after it."""
    fields = {field.name.rstrip("_"): field for field in dataclasses.fields(kind)}
    return kind(**{fields[key].name: _as_declared(fields[key].type, value) for key, value in (section or {}).items()})


def read_settings(section: dict[str, Any] | None) -> Settings:
    settings: Settings = _read(Settings, section)
    return settings
