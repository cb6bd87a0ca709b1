"""CMA-ES finds the valley, and Gauss-Newton its bottom. Each batch of candidates is one batch of worlds."""

from collections.abc import Callable

import numpy as np
from cmaes import CMA
from scipy.optimize import lsq_linear

from droves.fitting.player import OF_BODIES, Player
from droves.fitting.slopes import LEAST_ERROR, Slopes, slopes_at
from droves.fitting.unknowns import Numbers

GENERATIONS, MOST_ITERATIONS = 30, 25
FIRST_SPREAD, LAST_SPREAD = 0.25, 0.01  # of CMA-ES, as fractions of the bounds
LEAST_GAIN = 1e-4  # by which an iteration must lower the errors, as a fraction of them
CHANCE = 4  # a fall of the log-likelihood that noise may explain
DAMPINGS = np.geomspace(1e-7, 10, 9)


def population_for(unknowns: int) -> int:
    return min(max(12, 3 * unknowns), 64)


class Search:
    """Minimises the sum, over the kinds of measurement, of their counts times the logarithms of their errors.

    That is the likelihood if each kind has noise of an unknown size, so no weights need be given.
    """

    def __init__(self, player: Player, goes_on: Callable[[str, dict[str, float]], bool]) -> None:
        """`goes_on` is told of the best errors after each batch, and may end the search."""
        self.player, self.unknowns, self._goes_on = player, player.unknowns, goes_on
        self._counts = {kind: player.known(kind).sum() * (3 if kind in OF_BODIES else 1) for kind in player.quantities}
        self.best, self._nudges, self.cost = self.unknowns.start, player.no_nudges, np.inf
        self._errors: dict[str, float] = {}
        self.is_stopped = False
        self._try(self.best[None])

    def _try(self, places: Numbers, nudges: Numbers | None = None, allowance: float = 0) -> Numbers:
        """Returns their costs, and keeps the best unless it is worse than the old one by the allowance."""
        nudges = np.array([self._nudges] * len(places)) if nudges is None else nudges
        errors = self.player.errors(self.player.residuals(self.unknowns.values(places), nudges))
        logarithms = [np.log(errors[kind] + LEAST_ERROR) for kind in self._counts]
        costs = np.average(logarithms, axis=0, weights=list(self._counts.values()))
        if costs[best := costs.argmin()] < self.cost + allowance:
            self.best, self._nudges, self.cost = places[best], nudges[best], costs[best]
            self._errors = {kind: float(each[best]) for kind, each in errors.items()}
        return np.asarray(costs)

    def _shall_go_on(self, stage: str) -> bool:
        self.is_stopped = self.is_stopped or not self._goes_on(stage, self._errors)
        return not self.is_stopped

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
            if not self._shall_go_on(f"CMA-ES {generation + 1}") or places.std(axis=0).max() < LAST_SPREAD:
                return

    def refine(self, free: Numbers) -> None:
        """Levenberg-Marquardt within the bounds, with several dampings tried at once."""
        for iteration in range(MOST_ITERATIONS if free.any() else 0):
            if not self._shall_go_on(f"Gauss-Newton {iteration + 1}"):
                return
            slopes, cost = self.slopes(), self.cost
            curvature, gradient = slopes.curvatures.sum(axis=0)[np.ix_(free, free)], slopes.gradients.sum(axis=0)[free]
            places = np.tile(self.best, (len(DAMPINGS), 1))
            for place, damping in zip(places, DAMPINGS, strict=True):
                root = np.linalg.cholesky(curvature + np.diag(damping * curvature.diagonal() + 1))
                room = -place[free], 1 - place[free]
                place[free] += lsq_linear(root.T, -np.linalg.solve(root, gradient), room, method="bvls").x
            places = np.clip(places, 0, 1)
            nudges = slopes.best_nudges + np.einsum("wsju,cu->cwsj", slopes.nudge_slopes, places - self.best)
            self._try(np.vstack([places, places[::4]]), np.concatenate([nudges, [self._nudges] * len(places[::4])]))
            if cost - self.cost < LEAST_GAIN:
                return

    def move(self, place: Numbers) -> None:
        self._try(place[None], allowance=np.inf)

    def settle(self, idle: Numbers) -> None:
        """Gives those unknowns the config's values, except where the recording speaks against that."""
        allowance = max(LEAST_GAIN, CHANCE / sum(self._counts.values()))
        kept = self.best, self._nudges, self.cost, self._errors
        self.move(np.where(idle, self.unknowns.start, self.best))
        self.refine(~idle)
        if self.cost < kept[2] + allowance:
            return
        self.best, self._nudges, self.cost, self._errors = kept
        for only in np.diag(idle)[idle]:
            self._try(np.where(only, self.unknowns.start, self.best)[None], allowance=allowance)

    def slopes(self) -> Slopes:
        return slopes_at(self.player, self.best, self._nudges, self._errors)
