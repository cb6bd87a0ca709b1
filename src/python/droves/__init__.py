"""Simulates thousands of rigid-body worlds at once, on a GPU or the CPU."""

import sys
from pathlib import Path

try:
    from droves import _core
except ImportError as error:
    if "shared object" not in str(error):
        raise
    raise ImportError(
        f"droves cannot load a library that it was built with ({error}). Install that library, or install droves "
        "again: pip builds it against what this machine has, and a wheel from tools/wheel.sh carries its libraries."
    ) from None

from droves._config import ConfigWarning
from droves._controller import ControllerSetting
from droves._core import FreeBody, InputError, Joint, why_no_gpu
from droves._device_array import DeviceArray
from droves._env import Clip, Env
from droves._policy import Policy
from droves._recorder import Recorder
from droves._run import compare, replay, run
from droves._simulator import Simulator, Status
from droves._state import State
from droves._terms import TaskView
from droves.fitting import fit
from droves.training import train

if sys.executable:
    _core.use_python(sys.executable, Path(__file__).parent.parent)

__version__ = _core.version()
__all__ = [
    "Clip",
    "ConfigWarning",
    "ControllerSetting",
    "DeviceArray",
    "Env",
    "FreeBody",
    "InputError",
    "Joint",
    "Policy",
    "Recorder",
    "Simulator",
    "State",
    "Status",
    "TaskView",
    "compare",
    "fit",
    "replay",
    "run",
    "train",
    "why_no_gpu",
]
