"""Vectors and quaternions `x y z w` along the last axis, with NumPy's broadcasting."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from validation.engine import Numbers

X, Y, Z = np.eye(3)


def length(vector: Numbers) -> Numbers:
    return np.asarray(np.linalg.norm(vector, axis=-1))


def turn(axis: Numbers, angle: ArrayLike) -> Numbers:
    half = np.asarray(angle)[..., None] / 2
    return np.concatenate([np.sin(half) * axis, np.cos(half)], axis=-1)


def compose(outer: Numbers, inner: Numbers) -> Numbers:
    """The rotation `inner`, and then `outer`."""
    a, s, b, t = outer[..., :3], outer[..., 3:], inner[..., :3], inner[..., 3:]
    return np.concatenate([s * b + t * a + np.cross(a, b), s * t - (a * b).sum(axis=-1, keepdims=True)], axis=-1)


def inverse(rotation: Numbers) -> Numbers:
    return np.concatenate([-rotation[..., :3], rotation[..., 3:]], axis=-1)


def rotate(rotation: Numbers, vector: Numbers) -> Numbers:
    twice = 2 * np.cross(rotation[..., :3], vector)
    return np.asarray(vector + rotation[..., 3:] * twice + np.cross(rotation[..., :3], twice))


def corners(pose: Numbers, size: ArrayLike) -> Numbers:
    """(8, ..., 3): those of boxes at poses of (..., 7)."""
    offsets = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * np.asarray(size)
    return np.stack([pose[..., :3] + rotate(pose[..., 3:7], offset) for offset in offsets])


def seen_from(pose: Numbers, point: Numbers) -> Numbers:
    return rotate(inverse(pose[..., 3:7]), point - pose[..., :3])


def headings(count: int) -> Numbers:
    """Angles all around that start at 0. Steps of the golden angle never repeat a symmetry of a box or a grid."""
    return np.asarray(np.arange(count) * np.pi * (3 - np.sqrt(5)))
