"""Poses as the simulator gives them: a position, and then a quaternion as x y z w. They broadcast."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def _parts(pose: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    quaternion = pose[..., 3:] / np.linalg.norm(pose[..., 3:], axis=-1, keepdims=True)
    return pose[..., :3], quaternion[..., :3], quaternion[..., 3:]


def _rotate(axis: NDArray[Any], w: NDArray[Any], point: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(point + 2 * np.cross(axis, np.cross(axis, point) + w * point))


def _product(u: NDArray[Any], a: NDArray[Any], v: NDArray[Any], b: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Of the quaternions (u, a) and (v, b), as its axis and its w."""
    return a * v + b * u + np.cross(u, v), a * b - (u * v).sum(axis=-1, keepdims=True)


def compose(X_AB: NDArray[Any], X_BC: NDArray[Any]) -> NDArray[Any]:
    (p_AB, u, a), (p_BC, v, b) = _parts(X_AB), _parts(X_BC)
    return np.concatenate([p_AB + _rotate(u, a, p_BC), *_product(u, a, v, b)], axis=-1)


def turned(R_WB: NDArray[Any], angles: NDArray[Any]) -> NDArray[Any]:
    """One quaternion, turned about the world's x, y and z, in that order."""
    axis, w = R_WB[:3], R_WB[3:]
    for direction, angle in zip(np.eye(3), angles, strict=True):
        axis, w = _product(direction * np.sin(angle / 2), np.cos([angle / 2]), axis, w)
    return np.concatenate([axis, w])


def turn_between(R_WA: NDArray[Any], R_WB: NDArray[Any]) -> NDArray[Any]:
    """The rotation vector, in W, from the one quaternion to the other by the short way. They may have any length."""
    axis, w = _product(R_WB[..., :3], R_WB[..., 3:], -R_WA[..., :3], R_WA[..., 3:])
    sine = np.maximum(np.linalg.norm(axis, axis=-1, keepdims=True), 1e-12)
    return np.asarray(axis * np.copysign(2 * np.arctan2(sine, abs(w)) / sine, w))


def inverse(X_AB: NDArray[Any]) -> NDArray[Any]:
    p_AB, axis, w = _parts(X_AB)
    return np.concatenate([-_rotate(-axis, w, p_AB), -axis, w], axis=-1)
