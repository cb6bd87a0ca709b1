"""The numbers to find. The search sees each as a place from 0 to 1 between its bounds."""

import math
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from droves import _core
from droves._core import InputError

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

    def as_parameter(self, values: Numbers) -> Numbers:
        """What to write to the simulator, in which an inertia also scales with a written mass."""
        columns, written = {number.name: index for index, number in enumerate(self.numbers)}, values.copy()
        for name, index in columns.items():
            mass = columns.get(re.sub(r"\.inertia\.\w+$", ".mass", name), index)
            if mass != index:
                written[:, index] *= self.nominal[mass] / values[:, mass]
        return written[:, [number.kind == "parameter" for number in self.numbers]]

    def with_whole_delays(self, places: Numbers, timestep: float) -> tuple[Numbers, Numbers]:
        """A config's delays are whole steps. Returns the nearest such places, and which unknowns those are."""
        places, rounded = places.copy(), np.zeros(len(self), bool)
        steps, lowest, highest = self.values(np.array([places, 0 * places, 0 * places + 1])) / timestep
        for index, (number, owner) in enumerate(zip(self.numbers, self.owners, strict=True)):
            if number.kind != "delay":
                continue
            fewest, most = math.ceil(lowest[index] - 1e-6), math.floor(highest[index] + 1e-6)
            if fewest > most:
                raise InputError(
                    f"fit.vary: a delay is whole steps of {timestep:g} s, and the bounds of {number.name} hold none; "
                    "widen them, or shorten `timestep`"
                )
            own = (min(max(round(steps[index]), fewest), most) * timestep - self._base[index]) / self._factor[index]
            places[owner], rounded[owner] = self.place_of(own)[owner], True
        return places, rounded
