"""The numbers to find. The search sees each as a place from 0 to 1 between its bounds."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from droves import _core

Numbers: TypeAlias = NDArray[Any]


class Unknowns:
    def __init__(self, unknowns: Sequence[_core.Unknown]) -> None:
        self.each = list(unknowns)
        self.numbers = [number for unknown in unknowns for number in unknown.numbers]
        self.owners = np.repeat(np.arange(len(unknowns)), [len(unknown.numbers) for unknown in unknowns])
        self.nominal = np.array([number.nominal for number in self.numbers])
        self.low, self.high = np.array([(unknown.low, unknown.high) for unknown in unknowns]).T
        operations = np.array([unknown.operation for unknown in unknowns])
        self._base = np.where(operations[self.owners] == "add", self.nominal, 0)
        self._factor = np.where(operations[self.owners] == "scale", self.nominal, 1)
        means = np.bincount(self.owners, self.nominal) / np.bincount(self.owners)
        self.start = self.place_of(np.select([operations == "add", operations == "scale"], [0, 1], means))
        """The places that are nearest to the config's own values."""

    def __len__(self) -> int:
        return len(self.each)

    def place_of(self, own: Numbers) -> Numbers:
        return np.asarray(np.clip((own - self.low) / (self.high - self.low), 0, 1))

    def own_values(self, places: Numbers) -> Numbers:
        """In the terms of their bounds."""
        return np.asarray(self.low + places * (self.high - self.low))

    def values(self, places: Numbers) -> Numbers:
        """Of the scene's numbers, on the last axis."""
        return np.asarray(self._base + self._factor * self.own_values(places)[..., self.owners])

    def with_whole_delays(self, places: Numbers, timestep: float) -> tuple[Numbers, Numbers]:
        """A config's delays are whole steps. Returns the nearest such places, and which unknowns those are."""
        places, rounded = places.copy(), np.zeros(len(self), bool)
        for number, owner, value, base, factor in zip(
            self.numbers, self.owners, self.values(places), self._base, self._factor, strict=True
        ):
            if number.kind == "delay":
                own = (round(value / timestep) * timestep - base) / factor
                places[owner], rounded[owner] = self.place_of(own)[owner], True
        return places, rounded
