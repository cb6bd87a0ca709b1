"""How well a model foretells some windows."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from droves.fitting.player import OF_BODIES, Player
from droves.fitting.slopes import fitted_starts
from droves.fitting.unknowns import Numbers
from droves.fitting.windows import Window, is_measured


class Judge:
    """A window's start is fitted to its lead alone, so that its noise is not counted as the model's error."""

    def __init__(self, windows: Sequence[Window], make_player: Callable[[Sequence[Window], int], Player]) -> None:
        """`make_player` also takes the number of candidates in a batch."""
        self.player = make_player(windows, 2)
        leads = [dataclasses.replace(each, rows=range(each.start + 1, each.rows.start)) for each in windows]
        self._has_lead = np.array([is_measured(each.stretch, each.rows).any() for each in leads])
        self._has_lead &= self.player.quantities.keys().isdisjoint(OF_BODIES)
        kept = [each for each, has_lead in zip(leads, self._has_lead, strict=True) if has_lead]
        self._leads = make_player(kept, 1 + self.player.no_nudges[0].size) if kept else None

    def simulate(self, values: Numbers) -> dict[str, Numbers]:
        """As the player gives it, under those values and then under the config's own."""
        both = np.array([values, self.player.unknowns.nominal])
        nudges = np.array([self.player.no_nudges] * 2)
        if self._leads is not None:
            nudges[:, self._has_lead] = [fitted_starts(self._leads, each) for each in both]
        return self.player.simulated(both, nudges)

    def summary(self, simulated: dict[str, Numbers]) -> dict[str, Any]:
        errors = {
            kind: {"before": float(before), "after": float(after), "unit": self.player.quantities[kind].unit}
            for kind, (after, before) in self.player.errors(self.player.less_measured(simulated)).items()
        }
        return {"windows": len(self.player.windows), "errors": errors}
