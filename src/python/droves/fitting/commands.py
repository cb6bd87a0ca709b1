"""The recorded commands, step by step, as they reach the joints."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from droves._simulator import Simulator
from droves.fitting.starts import held
from droves.fitting.stretches import COMMANDS
from droves.fitting.unknowns import Numbers
from droves.fitting.windows import Window


class Commands:
    """Each step takes the last row before its middle. What a window's recording lacks is as in the config."""

    def __init__(self, windows: Sequence[Window], probe: Simulator, steps: int, longest_delay: float) -> None:
        self._steps, self._timestep = steps, probe.timestep
        self._past = int(longest_delay / probe.timestep) + 2
        offsets = (np.arange(-self._past, steps) + 0.499) * probe.timestep
        self._tables = {}  # by role, (joints, windows, steps from before the start on)
        for role in COMMANDS:
            usual = np.array(getattr(probe, role)[0])
            stretches = {id(each.stretch): each.stretch for each in windows if role in each.stretch.joints}
            whole = {key: held(stretch.joints[role], usual) for key, stretch in stretches.items()}
            if whole:
                self._tables[role] = np.tile(usual[:, None, None], (1, len(windows), len(offsets)))
            for index, each in enumerate(windows):
                if id(each.stretch) in whole:
                    rows = np.searchsorted(each.stretch.times, each.stretch.times[each.start] + offsets, "right") - 1
                    self._tables[role][:, index] = whole[id(each.stretch)][np.maximum(rows, 0)].T

    def delayed(self, delays: Numbers) -> dict[str, Numbers]:
        """By role, (candidates, windows, steps, joints), for delays of (candidates, joints).

        A delay between two whole steps blends their commands, so that the result changes smoothly with it.
        """
        fraction, whole = np.modf(delays / self._timestep + 1e-9)
        firsts, joints, found = self._past - 1 - whole.astype(int), np.arange(delays.shape[1]), {}
        for role, table in self._tables.items():
            spans = sliding_window_view(table, self._steps + 1, axis=2)[joints, :, firsts]
            blend = spans[..., 1:] - fraction[..., None, None].astype(np.float32) * np.diff(spans)
            found[role] = np.ascontiguousarray(np.moveaxis(blend, 1, 3))
        return found
