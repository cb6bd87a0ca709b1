"""Images by closed forms, in NumPy."""

import numpy as np


def rotation(quaternion):
    x, y, z, w = np.asarray(quaternion) / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def pixel_rays(size, fov, quaternion=(0, 0, 0, 1)):
    """(height, width, 3), with a length of 1 along the camera's axis."""
    (width, height), pitch = size, 2 * np.tan(fov / 2) / size[0]
    left, up = np.meshgrid((width - 1) / 2 - np.arange(width), (height - 1) / 2 - np.arange(height))
    return np.stack([np.ones_like(left), left * pitch, up * pitch], axis=-1) @ rotation(quaternion).T


def _quadric(origin, rays, weights):
    """Where the rays enter and leave sum(weights p^2) <= 1."""
    a, b, c = (rays**2) @ weights, rays @ (origin * weights), origin**2 @ weights - 1
    with np.errstate(invalid="ignore"):
        root = np.sqrt(b**2 - a * c)
    return np.nan_to_num((-b - root) / a, nan=np.inf), np.nan_to_num((-b + root) / a, nan=-np.inf)


def _slabs(origin, rays, normals, offsets):
    """Where they enter and leave |normal . p| <= offset, for all of these."""
    rates, starts = rays @ np.transpose(normals), np.asarray(normals) @ origin
    ends = np.stack([(-np.asarray(offsets) - starts) / rates, (offsets - starts) / rates])
    return ends.min(axis=0).max(axis=-1), ends.max(axis=0).min(axis=-1)


def _entry(*stretches):
    enter, leave = np.max([each[0] for each in stretches], axis=0), np.min([each[1] for each in stretches], axis=0)
    return np.where((enter <= leave) & (enter > 0), enter, np.inf)


def ellipsoid(origin, rays, radii):
    return _entry(_quadric(origin, rays, 1 / np.square(radii)))


def box(origin, rays, sizes):
    return _entry(_slabs(origin, rays, np.eye(3), np.divide(sizes, 2)))


def cylinder(origin, rays, radius, length):
    return _entry(
        _quadric(origin, rays, np.array([1, 1, 0]) / radius**2), _slabs(origin, rays, [[0, 0, 1]], [length / 2])
    )


def capsule(origin, rays, radius, length):
    caps = [ellipsoid(origin - [0, 0, z], rays, 3 * [radius]) for z in (-length / 2, length / 2)]
    return np.min([cylinder(origin, rays, radius, length), *caps], axis=0)


def triangles(origin, rays, corners):
    """By Cramer's rule, for each of (triangles, 3, 3)."""
    first, second, offset = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], origin - corners[:, 0]
    normal = np.cross(first, second)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = -1 / (rays @ normal.T)
        u, v = rays @ np.cross(second, offset).T * scale, rays @ np.cross(offset, first).T * scale
        distance = (offset * normal).sum(axis=1) * scale
        return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (distance > 0), distance, np.inf).min(axis=-1)
