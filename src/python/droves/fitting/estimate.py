"""The stages of a search, and what they say of each number."""

import dataclasses
import math
from typing import Any

import numpy as np

from droves.fitting.intervals import ON_BOUND, Intervals, intervals_around
from droves.fitting.search import Search
from droves.fitting.unknowns import Numbers, Unknowns


@dataclasses.dataclass(frozen=True)
class Estimate:
    """All is in places between the bounds."""

    best: Numbers  # with delays of whole steps
    unrounded: Numbers
    intervals: Intervals  # around the unrounded
    is_finished: bool

    def ends(self) -> Numbers:
        """(2, unknowns) of the intervals, widened to hold what rounding has made of each value."""
        return np.array([np.minimum(self.intervals.low, self.best), np.maximum(self.intervals.high, self.best)])

    def is_strained(self, unknowns: Unknowns) -> bool:
        """Whether rounding a delay has moved it out of its interval, and another value out of its own."""
        is_delay = np.array([unknown.numbers[0].kind == "delay" for unknown in unknowns.each])
        is_out = (self.best < self.intervals.low - ON_BOUND) | (self.best > self.intervals.high + ON_BOUND)
        return bool(is_out[is_delay].any() and is_out[~is_delay].any())


def estimate(search: Search, seed: int) -> Estimate:
    unknowns, size = search.unknowns, len(search.unknowns)
    search.explore(seed)
    search.refine(np.ones(size, bool))
    found = intervals_around(search.best, search.slopes())
    if (idle := found.unexcited).any():
        search.settle(idle)
        found = intervals_around(search.best, search.slopes(), idle)
    unrounded = search.best
    place, rounded = unknowns.with_whole_delays(unrounded, search.player.timestep)
    if rounded.any():
        search.move(place)
        search.refine(~rounded & ~found.unexcited)
    if search.is_stopped:  # an interval holds only around the optimum
        found = Intervals(np.zeros(size), np.ones(size), np.zeros(size, bool), [[]] * size)
    return Estimate(search.best, unrounded, found, not search.is_stopped)


def parameters_of(unknowns: Unknowns, result: Estimate) -> dict[str, dict[str, Any]]:
    """As `fit.json` has them."""
    values, unrounded = unknowns.values(np.array([result.best, result.unrounded]))
    ends = np.sort(unknowns.values(result.ends()), axis=0)
    bounds = np.sort(unknowns.values(np.outer([0, 1], np.ones(len(unknowns)))), axis=0)
    is_excited = ~result.intervals.unexcited
    is_on_bound = (np.minimum(result.unrounded, 1 - result.unrounded) < ON_BOUND) & is_excited
    return {
        number.name: {
            "value": float(values[index]),
            "interval": ends[:, index].tolist(),
            "unrounded": float(unrounded[index]),
            "before": number.nominal if math.isfinite(number.nominal) else None,
            "bounds": bounds[:, index].tolist(),
            "unknown": unknowns.each[owner].path,
            "excited": bool(is_excited[owner]),
            "on_bound": bool(is_on_bound[owner]),
            "confounded_with": [unknowns.each[other].path for other in result.intervals.partners[owner]],
        }
        for index, (number, owner) in enumerate(zip(unknowns.numbers, unknowns.owners, strict=True))
    }
