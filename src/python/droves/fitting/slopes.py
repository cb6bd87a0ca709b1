"""The cost near a candidate, as weighted least squares, from differences that run as one batch."""

import dataclasses

import numpy as np

from droves.fitting.player import OF_BODIES, Player
from droves.fitting.unknowns import Numbers

LEAST_ERROR = 1e-6  # f32 cannot tell smaller ones apart
DIFFERENCE = 0.02  # as a fraction of a value
ROUGH_DIFFERENCE = 0.05  # as a fraction of the bounds, since impacts make a body's path jagged in its parameters
NUDGES = 1e-3, 2e-2  # of a joint's position and velocity
START_ITERATIONS = 2
GUESSED = 0.5, 5.0  # by how much those may be off if its position was not recorded


@dataclasses.dataclass(frozen=True)
class Slopes:
    """For each window, by the unknowns' places. Its joints' start is fitted too, and has been eliminated."""

    curvatures: Numbers  # (windows, unknowns, unknowns)
    gradients: Numbers  # (windows, unknowns)
    best_nudges: Numbers  # (windows, 2, joints), at this place
    nudge_slopes: Numbers  # (windows, 2, joints, unknowns), by which those follow it


def _weighted(residuals: dict[str, Numbers], errors: dict[str, float], rows: Numbers) -> tuple[Numbers, Numbers]:
    """(candidates, numbers) of those rows, in units of their noise, and each candidate's part of the cost."""
    parts, costs = [], []
    for kind, each in residuals.items():
        error, own = errors[kind] + LEAST_ERROR, each[rows].astype(float)
        lengths = np.linalg.norm(own, axis=3, keepdims=True)
        if kind in OF_BODIES:  # the weights turn a sum of lengths into one of squares
            own *= np.sqrt(3 / (error * np.maximum(lengths[:, :1], error / 10)))
            costs.append(3 * lengths.sum(axis=(0, 2, 3)) / error)
        else:
            own /= error
            costs.append((own**2).sum(axis=(0, 2, 3)) / 2)
        parts.append(own.swapaxes(0, 1).reshape(each.shape[1], -1))
    return np.hstack(parts), np.sum(costs, axis=0)


def _tried_starts(nudges: Numbers, count: int) -> tuple[Numbers, Numbers]:
    """The nudges with each number moved in turn, and the sizes of those steps. `count` is all of a window's, or 0.

    A measured start is as noisy as any other row, and a joint with little damping would carry that error along.
    """
    moved = np.eye(count, nudges[0].size).reshape(count, 1, *nudges.shape[1:]) * np.array(NUDGES)[:, None]
    return nudges + moved, np.repeat(NUDGES, count // 2)


def _prior(player: Player, errors: dict[str, float]) -> Numbers:
    """The weights that hold each of a window's nudges near 0."""
    noise = errors.get("joint_position", 0) + LEAST_ERROR
    spreads = np.where(player.has_position, [[noise], [noise / player.timestep + 0.1]], np.array(GUESSED)[:, None])
    return np.asarray(spreads.ravel() ** -2.0)


def fitted_starts(player: Player, values: Numbers) -> Numbers:
    """The nudges with which those values follow the windows best, by Gauss-Newton."""
    nudges = player.no_nudges.copy()
    for _ in range(START_ITERATIONS):
        moved, steps = _tried_starts(nudges, nudges[0].size)
        tried = np.concatenate([[nudges], moved])
        residuals = player.residuals(np.tile(values, (len(tried), 1)), tried)
        errors = {kind: float(each[0]) for kind, each in player.errors(residuals).items()}
        prior = _prior(player, errors)
        for window, own_nudges in enumerate(nudges.reshape(len(nudges), -1)):
            own, nudged = np.split(_weighted(residuals, errors, player.window_of_row == window)[0], [1])
            by_start = (nudged - own) / steps[:, None]
            pull = by_start @ own[0] + prior * own_nudges
            own_nudges -= np.linalg.solve(by_start @ by_start.T + np.diag(prior), pull)
    return nudges


def slopes_at(player: Player, place: Numbers, nudges: Numbers, errors: dict[str, float]) -> Slopes:
    """`errors` are those of that candidate. The differences stay within the bounds."""
    unknowns, size = player.unknowns, len(place)
    is_rough = not errors.keys().isdisjoint(OF_BODIES)
    relative = np.clip(abs(unknowns.own_values(place)) / (unknowns.high - unknowns.low), 0.05, 1)
    reach = np.full(size, ROUGH_DIFFERENCE) if is_rough else DIFFERENCE * relative
    up, down = np.minimum(reach, 1 - place), np.minimum(reach, place)
    started = 0 if is_rough else nudges[0].size
    moved, steps = _tried_starts(nudges, started)
    prior = _prior(player, errors)[:started]
    places = place + np.vstack([np.zeros(size), np.diag(up), -np.diag(down), np.zeros((started, size))])
    residuals = player.residuals(unknowns.values(places), np.concatenate([[nudges] * (2 * size + 1), moved]))

    curvatures, gradients, costs = [], [], []
    best_nudges, nudge_slopes = nudges.copy(), np.zeros((*nudges.shape, size))
    for window in range(len(player.windows)):
        weighted, cost = _weighted(residuals, errors, player.window_of_row == window)
        own, above, below, nudged = np.split(weighted, [1, size + 1, 2 * size + 1])
        by_place, by_start = (above - below) / (up + down)[:, None], (nudged - own) / steps[:, None]
        pull = by_start @ own[0] + prior * nudges[window].ravel()[:started]
        coupling = by_start @ by_place.T
        follows = -np.linalg.solve(by_start @ by_start.T + np.diag(prior), np.c_[pull, coupling])
        curvatures.append(by_place @ by_place.T + coupling.T @ follows[:, 1:])
        gradients.append(by_place @ own[0] + coupling.T @ follows[:, 0])
        costs.append(cost[: 2 * size + 1] - cost[0])
        best_nudges[window].reshape(-1)[:started] += follows[:, 0]
        nudge_slopes[window].reshape(-1, size)[:started] = follows[:, 1:]
    slopes = Slopes(np.array(curvatures), np.array(gradients), best_nudges, nudge_slopes)
    return _smoothed(slopes, np.array(costs)[:, 1:], up, down) if is_rough else slopes


def _smoothed(slopes: Slopes, rises: Numbers, up: Numbers, down: Numbers) -> Slopes:
    """Jagged residuals seem to fix an unknown better than they do. The cost itself shows how far it really bends."""
    above, below = np.hsplit(rises, 2)
    is_inside = np.minimum(up, down) > ROUGH_DIFFERENCE / 10
    rising, falling = above / np.maximum(up, 1e-9), below / np.maximum(down, 1e-9)
    bend = 2 * (rising + falling).sum(axis=0) / (up + down)
    seeming = slopes.curvatures.sum(axis=0).diagonal() + 1e-30
    scales = np.sqrt(np.where(is_inside, np.clip(bend / seeming, 0.02, 1), 1))
    gradients = np.where(is_inside, (rising * down - falling * up) / (up + down), slopes.gradients)
    return dataclasses.replace(slopes, curvatures=slopes.curvatures * np.outer(scales, scales), gradients=gradients)
