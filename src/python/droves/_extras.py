"""The packages that only a part of droves needs."""

import importlib.util
import sys

_NEEDERS = {"view": "the viewer", "train": "training", "video": "a video", "fit": "fitting"}


def require(package: str, extra: str) -> None:
    if importlib.util.find_spec(package) is None:
        raise ModuleNotFoundError(
            f"{_NEEDERS[extra]} needs {package}, which {sys.executable} does not have; "
            f"run `pip install '.[{extra}]'` in the checkout",
            name=package,
        )
