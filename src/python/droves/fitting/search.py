"""CMA-ES finds the valley, and Gauss-Newton its bottom. Each batch of candidates is one batch of worlds."""

import dataclasses
from collections.abc import Callable

import numpy as np
from cmaes import CMA
from scipy.optimize import lsq_linear

from droves.fitting.player import OF_BODIES, Player
from droves.fitting.unknowns import Numbers

GENERATIONS, MOST_ITERATIONS = 30, 25
FIRST_SPREAD, LAST_SPREAD = 0.25, 0.01  # of CMA-ES, as fractions of the bounds
LEAST_GAIN = 1e-4  # by which an iteration must lower the errors, as a fraction of them
LEAST_ERROR = 1e-6  # f32 cannot tell smaller ones apart
DAMPINGS = np.geomspace(1e-7, 10, 9)
DIFFERENCE, ROUGH_DIFFERENCE = 0.02, 0.1  # as fractions of a value; impacts make a body's path jagged in it


def population_for(unknowns: int) -> int:
    return min(max(12, 3 * unknowns), 64)


@dataclasses.dataclass(frozen=True)
class Slopes:
    """The cost near a place, as weighted least squares. Each block is a run of rows."""

    curvatures: Numbers  # (blocks, unknowns, unknowns): J^T J
    gradients: Numbers  # (blocks, unknowns): J^T r


class Search:
    """Minimises the sum, over the kinds of measurement, of their counts times the logarithms of their errors.

    That is the likelihood if each kind has noise of an unknown size, so no weights need be given.
    """

    def __init__(self, player: Player, goes_on: Callable[[str, dict[str, float]], bool]) -> None:
        """`goes_on` is told of the best errors after each batch, and may end the search."""
        self.player, self.unknowns, self._goes_on = player, player.unknowns, goes_on
        self._counts = {kind: player.known(kind).sum() * (3 if kind in OF_BODIES else 1) for kind in player.quantities}
        self.best, self.cost, self.rollouts = self.unknowns.start, np.inf, 0
        self._errors: dict[str, float] = {}
        self._try(self.best[None])

    def _residuals(self, places: Numbers) -> dict[str, Numbers]:
        self.rollouts += len(places) * len(self.player.windows)
        return self.player.residuals(self.unknowns.values(places))

    def _try(self, places: Numbers, allowance: float = 0) -> Numbers:
        """Returns their costs, and keeps the best unless it is worse than the old one by the allowance."""
        errors = self.player.errors(self._residuals(places))
        logarithms = [np.log(errors[kind] + LEAST_ERROR) for kind in self._counts]
        costs = np.average(logarithms, axis=0, weights=list(self._counts.values()))
        if costs[best := costs.argmin()] < self.cost + allowance:
            self.best, self.cost = places[best], costs[best]
            self._errors = {kind: float(each[best]) for kind, each in errors.items()}
        return np.asarray(costs)

    def explore(self, seed: int) -> None:
        # It needs two dimensions. The bounds are mirrors, which unlike walls leave no plateau beyond them.
        size = len(self.unknowns)
        strategy = CMA(
            np.resize(self.best, max(size, 2)), FIRST_SPREAD, seed=seed % 2**32, population_size=population_for(size)
        )
        for generation in range(GENERATIONS):
            asked = np.array([strategy.ask() for _ in range(strategy.population_size)])
            places = abs((asked[:, :size] + 1) % 2 - 1)
            strategy.tell(list(zip(asked, self._try(places), strict=True)))
            if not self._goes_on(f"CMA-ES {generation + 1}", self._errors) or places.std(axis=0).max() < LAST_SPREAD:
                return

    def refine(self, free: Numbers) -> None:
        """Levenberg-Marquardt within the bounds, with several dampings tried at once."""
        for iteration in range(MOST_ITERATIONS if free.any() else 0):
            if not self._goes_on(f"Gauss-Newton {iteration + 1}", self._errors):
                return
            slopes, cost = self.slopes(np.zeros(len(self.player.window_of_row), int)), self.cost
            curvature, gradient = slopes.curvatures[0][np.ix_(free, free)], slopes.gradients[0][free]
            places = np.tile(self.best, (len(DAMPINGS), 1))
            for place, damping in zip(places, DAMPINGS, strict=True):
                root = np.linalg.cholesky(curvature + np.diag(damping * curvature.diagonal() + 1))
                room = -place[free], 1 - place[free]
                place[free] += lsq_linear(root.T, -np.linalg.solve(root, gradient), room, method="bvls").x
            self._try(np.clip(places, 0, 1))
            if cost - self.cost < LEAST_GAIN:
                return

    def move(self, place: Numbers, *, only_if_harmless: bool = False) -> None:
        self._try(place[None], LEAST_GAIN if only_if_harmless else np.inf)

    def slopes(self, block_of_row: Numbers) -> Slopes:
        """At the best place, by central differences that stay within the bounds."""
        unknowns, size = self.unknowns, len(self.unknowns)
        fraction = DIFFERENCE if self._counts.keys().isdisjoint(OF_BODIES) else ROUGH_DIFFERENCE
        reach = np.diag(
            fraction * np.clip(abs(unknowns.own_values(self.best)) / (unknowns.high - unknowns.low), 0.05, 1)
        )
        above, below = np.minimum(self.best + reach, 1), np.maximum(self.best - reach, 0)
        residuals, blocks = self._residuals(np.vstack([self.best, above, below])), block_of_row.max() + 1
        curvatures, gradients = np.zeros((blocks, size, size)), np.zeros((blocks, size))
        for kind, each in residuals.items():
            error = self._errors[kind] + LEAST_ERROR
            weights = np.full((len(each), 1, each.shape[2], 1), 1 / error)
            if kind in OF_BODIES:  # which turns a sum of lengths into one of squares
                weights = np.sqrt(
                    3 / (error * np.maximum(np.linalg.norm(each[:, :1], axis=3, keepdims=True), error / 10))
                )
            for block in range(blocks):
                rows = block_of_row == block
                weighted = (each[rows] * weights[rows]).swapaxes(0, 1).reshape(2 * size + 1, -1)
                jacobian = (weighted[1 : size + 1] - weighted[size + 1 :]) / (above - below).diagonal()[:, None]
                curvatures[block] += jacobian @ jacobian.T
                gradients[block] += jacobian @ weighted[0]
        return Slopes(curvatures, gradients)
