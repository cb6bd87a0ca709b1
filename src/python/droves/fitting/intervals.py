"""How well the data fix each unknown. All is in places between the bounds."""

import dataclasses

import numpy as np
from scipy.special import stdtrit

from droves.fitting.search import Slopes
from droves.fitting.unknowns import Numbers

LEVEL = 0.95
FEWEST_BLOCKS, MOST_BLOCKS = 8, 20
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


def blocks_of(window_of_row: Numbers) -> Numbers:
    """Runs of rows whose errors count as independent: whole windows, if there are enough."""
    windows = window_of_row[-1] + 1
    if windows >= FEWEST_BLOCKS:
        return np.asarray(window_of_row * min(windows, MOST_BLOCKS) // windows)
    return np.arange(len(window_of_row)) * FEWEST_BLOCKS // len(window_of_row)


def _inverse(curvature: Numbers) -> Numbers:
    """With the bounds as a weak prior, which is all that is known along a flat direction."""
    scales = np.sqrt(curvature.diagonal().clip(0) + 1)
    values, axes = np.linalg.eigh(curvature / np.outer(scales, scales))
    axes *= scales[:, None]
    return np.asarray(np.linalg.inv(axes * np.where(values < FLAT, 0, values) @ axes.T + np.eye(len(scales))))


def intervals_around(best: Numbers, slopes: Slopes) -> Intervals:
    """A jackknife over the blocks, to first order, so errors within a block may be correlated in any way."""
    curvature, blocks = slopes.curvatures.sum(axis=0), len(slopes.curvatures)
    gradients = slopes.gradients - slopes.gradients.mean(axis=0)  # the mean is 0 unless a bound holds the fit back
    shifts = np.array(
        [_inverse(curvature - own) @ each for own, each in zip(slopes.curvatures, gradients, strict=True)]
    )
    inverse = _inverse(curvature)
    variances = (blocks - 1) / blocks * (shifts**2).sum(axis=0) + (inverse @ inverse).diagonal()
    reach = stdtrit(blocks - 1, (1 + LEVEL) / 2) * np.sqrt(variances)

    unexcited = curvature.diagonal() * LOOSEST**2 < 1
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
