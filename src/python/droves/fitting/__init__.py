"""Fits a model's numbers to recordings. `search.py` has the optimisers, and `intervals.py` the uncertainty."""

import os
from pathlib import Path
from typing import Any

from droves._config import ConfigSource, Overrides, as_assignments
from droves._extras import require


def fit(
    config: ConfigSource,
    out: str | os.PathLike[str],
    *,
    device: str = "auto",
    seed: int | None = None,
    overrides: Overrides = (),
    overwrite: bool = False,
    quiet: bool = False,
) -> dict[str, Any]:
    """Does what `droves fit` does, and returns the contents of `fit.json`."""
    for package in ("cmaes", "scipy"):
        require(package, "fit")
    from droves.fitting.run import run

    return run(config, as_assignments(overrides), Path(out), device, seed, overwrite=overwrite, quiet=quiet)
