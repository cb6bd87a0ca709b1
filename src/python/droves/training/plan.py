"""What the caller asks of a training."""

import dataclasses
import math
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from droves._config import ConfigSource
from droves._core import InputError
from droves._env import Env
from droves._film import check_target
from droves._queries import whole_number
from droves._terms import Term


@dataclasses.dataclass(frozen=True)
class Plan:
    """The arguments of `droves.train`."""

    config: ConfigSource
    out: Path
    started: float  # on `time.perf_counter`
    iterations: int | None
    seconds: float | None
    resume: bool
    overwrite: bool
    worlds: int | None
    seed: int | None
    device: str
    overrides: list[str]
    rough: bool
    quiet: bool
    depth: bool = False
    video: Path | None = None
    grid: int | None = None
    terms: Mapping[str, Term] | None = None
    actor: Callable[[int, int], Any] | None = None
    critic: Callable[[int, int], Any] | None = None
    after_iteration: Callable[[Env, dict[str, float]], object] | None = None
    command: str = "droves.train"

    def check(self) -> None:
        for name in ("iterations", "worlds", "grid"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), lowest=1, bits=63)
        if self.seed is not None:
            whole_number("seed", self.seed, lowest=0, bits=64)
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise InputError(f"seconds is {self.seconds}, expected a positive number")
        if self.resume and self.overwrite:
            raise InputError("--resume and --overwrite exclude each other")
        if self.rough and self.depth:
            raise InputError("--rough trains the teacher, and --depth its student; run one after the other")
        if self.video is not None:
            check_target(self.video, overwrite=self.overwrite or self.resume)
        elif self.grid is not None:
            raise InputError("--grid needs --video")

    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    @property
    def is_leader(self) -> bool:
        """Among the processes of `torchrun`, only the first prints and writes."""
        return "LOCAL_RANK" not in os.environ or os.environ.get("RANK", "0") == "0"
