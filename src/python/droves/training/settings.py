"""The section `train` of a config, with its defaults. `src/config/training.cpp` has checked what is given."""

import dataclasses
from collections.abc import Sequence
from typing import Any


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
    curriculum: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)
    start_from: str | None = None
    checkpoint_every: float = 60  # s of wall time
    evaluate: float = 20  # s of simulated time
    cuda_graph: bool = True


FREE_ON_RESUME = ("iterations", "checkpoint_every", "evaluate", "cuda_graph")


def _fields(section: dict[str, Any] | None) -> dict[str, Any]:
    """Two keys are words of Python. An empty value stands for an empty list or map."""
    renamed = {key + "_" * (key in ("class", "lambda")): value for key, value in (section or {}).items()}
    return {key: {} if value is None else value for key, value in renamed.items()}


def read_settings(section: dict[str, Any] | None) -> Settings:
    fields = _fields(section)
    for name in ("actor", "critic"):
        fields[name] = NetworkSettings(**_fields(fields.get(name)))
    return Settings(**fields | {"curriculum": fields.get("curriculum") or {}})
