"""Meshes with cavities, as arrays of (triangles, 3 corners, 3)."""

import itertools

import numpy as np


def write_stl(file, triangles):
    records = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = triangles
    file.write_bytes(bytes(80) + len(triangles).to_bytes(4, "little") + records.tobytes())
    return str(file)


def sheet(points):
    """Of a grid of (rows, columns, 3)."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    triangles = np.stack([np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)], axis=2).reshape(-1, 3, 3)
    return triangles[np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]).any(axis=1)]


def revolved(profile, sides=32):
    """Of points (radius, z), around the z axis. Four sides lie along x and y."""
    radius, z = np.transpose(profile)
    angle = 2 * np.pi * (np.arange(sides + 1)[:, None] % sides + 0.5) / sides
    return sheet(np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), z), axis=-1))


def box(low, high):
    unit = revolved([(0, -1), (2**0.5, -1), (2**0.5, 1), (0, 1)], 4).round()
    return np.where(unit < 0, low, np.where(unit > 0, high, np.add(low, high) / 2))


def ring(radius, thickness):
    angle = 2 * np.pi * (np.arange(13) % 12) / 12
    return revolved(np.c_[radius + thickness * np.cos(angle), thickness * np.sin(angle)])


def stairs(rise, run, steps, width, cells):
    """They go up along x from the origin, with a floor before them and a landing behind. Each face has `cells`."""
    corners = [(-2, 0), *(point for k in range(steps) for point in ((k * run, k * rise), (k * run, (k + 1) * rise)))]
    corners.append((steps * run + 2, steps * rise))
    path = np.concatenate(
        [np.linspace(a, b, cells[0], endpoint=False) for a, b in itertools.pairwise(corners)] + [corners[-1:]]
    )
    y = np.linspace(-width / 2, width / 2, cells[1] + 1)
    return sheet(np.stack(np.broadcast_arrays(path[:, :1], y, path[:, 1:]), axis=-1))


def floor(size, cells, height):
    x, y = np.meshgrid(*[np.linspace(-size / 2, size / 2, cells + 1)] * 2, indexing="ij")
    return sheet(np.stack([x, y, height(x, y) + 0 * x], axis=-1))


_ARC = np.linspace(0, np.pi / 2, 7)[1:]
_HANDLE = ring(0.025, 0.005)[..., [0, 2, 1]] + [0.069, 0, 0.05]

# Each stands on z = 0, with its inner floor at z = 0.006.
CONTAINERS = {
    "bowl": revolved(
        [(0, 0), *((0.03 + 0.07 * np.sin(t), 0.07 - 0.07 * np.cos(t)) for t in (0, *_ARC))]
        + [(0.03 + 0.064 * np.sin(t), 0.07 - 0.064 * np.cos(t)) for t in (*_ARC[::-1], 0)]
        + [(0, 0.006)]
    ),
    "mug": np.concatenate(
        [revolved([(0, 0), (0.044, 0), (0.044, 0.1), (0.04, 0.1), (0.04, 0.006), (0, 0.006)]), _HANDLE]
    ),
    "bin": revolved([(0, 0), (0.2, 0), (0.2, 0.12), (0.192, 0.12), (0.192, 0.006), (0, 0.006)], 4),
    "sheet": revolved([(0.2, 0.12), (0.2, 0.006), (0, 0.006)], 4),
}
