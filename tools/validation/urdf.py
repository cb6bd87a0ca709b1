"""Writes the small robots that cases make up as URDF files, which both simulators read."""

import hashlib
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

ORIGIN = (0, 0, 0)
WORLD = '<link name="world"/>'
"""As the root, it makes the base fixed."""


def words(numbers: ArrayLike) -> str:
    return " ".join(map(repr, np.asarray(numbers, float).tolist()))


def link(name: str, mass: float, moments: ArrayLike, centre: ArrayLike = ORIGIN, collision: str = "") -> str:
    """`moments` are the principal moments of inertia about `centre`, along the link's axes."""
    inertia = '<inertia ixx="{}" iyy="{}" izz="{}" ixy="0" ixz="0" iyz="0"/>'.format(*np.asarray(moments))
    inertial = f'<inertial><origin xyz="{words(centre)}"/><mass value="{mass}"/>{inertia}</inertial>'
    return f'<link name="{name}">{inertial}{collision}</link>'


def box(name: str, mass: float, size: ArrayLike, centre: ArrayLike = ORIGIN, *, collides: bool = False) -> str:
    """A link with the inertia of a solid box."""
    squares = np.asarray(size, float) ** 2
    shape = f'<collision><origin xyz="{words(centre)}"/><geometry><box size="{words(size)}"/></geometry></collision>'
    return link(name, mass, mass / 12 * (squares.sum() - squares), centre, shape if collides else "")


def roller(name: str, mass: float, radius: float, width: float) -> str:
    """A link that is a solid cylinder about its y axis."""
    across = mass * (3 * radius**2 + width**2) / 12
    geometry = f'<geometry><cylinder radius="{radius}" length="{width}"/></geometry>'
    shape = f'<collision><origin rpy="{np.pi / 2} 0 0"/>{geometry}</collision>'
    return link(name, mass, [across, mass * radius**2 / 2, across], collision=shape)


def joint(name: str, kind: str, parent: str, child: str, axis: ArrayLike, at: ArrayLike, extra: str = "") -> str:
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    place = f'<origin xyz="{words(at)}"/><axis xyz="{words(axis)}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}{place}{extra}</joint>'


def hinge(name: str, parent: str, child: str, axis: ArrayLike, at: ArrayLike = ORIGIN) -> str:
    """A joint that turns without limits."""
    return joint(name, "continuous", parent, child, axis, at)


def limits(lower: float, upper: float, effort: float = 1e6, velocity: float = 1e6) -> str:
    return f'<limit lower="{lower}" upper="{upper}" effort="{effort}" velocity="{velocity}"/>'


@cache
def folder() -> tempfile.TemporaryDirectory[str]:
    """It is removed when the process ends."""
    return tempfile.TemporaryDirectory(prefix="droves-validation-")


def write(*parts: str) -> Path:
    """The file of a robot of these links and joints. Joints must come depth first, to have one order everywhere."""
    text = "\n".join(['<robot name="made">', *parts, "</robot>"])
    path = Path(folder().name) / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.urdf"
    path.write_text(text, encoding="utf-8")
    return path
