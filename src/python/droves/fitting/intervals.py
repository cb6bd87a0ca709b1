"""How well the data fix each unknown. All is in places between the bounds."""

import dataclasses

import numpy as np
from scipy.special import stdtrit

from droves.fitting.slopes import Slopes
from droves.fitting.unknowns import Numbers

LEVEL = 0.95
MOST_BLOCKS = 20
FLAT = 1e-5  # a curvature that is so much less than the unknowns' own is only the error of the differences
LOOSEST = 0.25  # an unknown that is no better fixed even with all others known is not excited
ALIKE = 0.995  # the correlation from which two effects cannot be told apart
ON_BOUND = 1e-4


@dataclasses.dataclass(frozen=True)
class Intervals:
    low: Numbers
    high: Numbers
    unexcited: Numbers
    partners: list[list[int]]  # for each, those whose effect together is nearly its own


def _inverse(curvature: Numbers) -> Numbers:
    """With the bounds as a weak prior, which is all that is known along a flat direction."""
    scales = np.sqrt(curvature.diagonal().clip(0) + 1)
    values, axes = np.linalg.eigh(curvature / np.outer(scales, scales))
    axes *= scales[:, None]
    return np.asarray(np.linalg.inv(axes * np.where(values < FLAT, 0, values) @ axes.T + np.eye(len(scales))))


def intervals_around(best: Numbers, slopes: Slopes, idle: Numbers | bool = False) -> Intervals:
    """A jackknife over blocks of windows, to first order, so errors within a block may be correlated in any way.

    `idle` are those that were already found to be unexcited.
    """
    blocks = min(len(slopes.curvatures), MOST_BLOCKS)
    curvatures, gradients = (
        np.array([part.sum(axis=0) for part in np.array_split(each, blocks)])
        for each in (slopes.curvatures, slopes.gradients)
    )
    curvature = curvatures.sum(axis=0)
    # Where impacts make the cost jagged, the search may have ended in a dip beside the valley's bottom.
    is_inside = np.minimum(best, 1 - best) > ON_BOUND
    aside = np.zeros(len(best))
    aside[is_inside] = _inverse(curvature[np.ix_(is_inside, is_inside)]) @ gradients.sum(axis=0)[is_inside]
    gradients -= gradients.mean(axis=0)
    shifts = np.array([_inverse(curvature - own) @ each for own, each in zip(curvatures, gradients, strict=True)])
    inverse = _inverse(curvature)
    variances = (blocks - 1) / blocks * (shifts**2).sum(axis=0) + (inverse @ inverse).diagonal() + aside**2
    reach = stdtrit(blocks - 1, (1 + LEVEL) / 2) * np.sqrt(variances) if blocks > 1 else np.ones(len(best))

    unexcited = (curvature.diagonal() * LOOSEST**2 < 1) | idle
    inflation = inverse.diagonal() * (curvature.diagonal() + 1)
    correlations = abs(inverse) / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    np.fill_diagonal(correlations, 0)
    # What matters is that this costs accuracy; a long, exact recording can separate even effects that are much alike.
    is_tangled = (inflation > 1 / (1 - ALIKE**2)) & (reach > LOOSEST / 4) & ~unexcited
    partners = [
        np.flatnonzero(row > 0.9 * row.max()).tolist() if is_it else []
        for row, is_it in zip(correlations, is_tangled, strict=True)
    ]
    reach[unexcited] = 1
    return Intervals(np.maximum(best - reach, 0), np.minimum(best + reach, 1), unexcited, partners)
