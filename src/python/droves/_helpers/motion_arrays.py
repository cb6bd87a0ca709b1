"""Finds a clip's arrays in an NPZ file, under the names that motion-tracking projects give them."""

import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from droves._helpers import FileError, Json

Arrays = Mapping[str, NDArray[Any]]

JOINTS = ("joint_pos", "dof_pos", "dof_positions")
JOINT_NAMES = ("joint_names", "dof_names")
# The keys of positions and quaternions, and whether w comes first in those.
ROOTS = (
    ("root_pos", "root_rot", False),
    ("root_pos", "root_quat", False),
    ("body_pos_w", "body_quat_w", True),
    ("body_positions", "body_rotations", True),
)


def _names(arrays: Arrays, keys: tuple[str, ...]) -> list[str]:
    try:
        return next((arrays[key].astype(str).ravel().tolist() for key in keys if key in arrays), [])
    except ValueError:  # NumPy would have to unpickle it
        raise FileError(f"its `{keys[0]}` holds Python objects; save it as np.array(names, str)") from None


def _table(values: NDArray[Any], key: str, shape: tuple[int, int] | None = None) -> NDArray[np.float64]:
    if values.ndim != 2 or values.size == 0 or values.shape != (shape or values.shape):
        raise FileError(f"its `{key}` has the shape {values.shape}, expected {shape or '(frames, joints)'}")
    if not np.isfinite(numbers := values.astype(float)).all():
        raise FileError(f"its `{key}` is not finite in frame {np.argwhere(~np.isfinite(numbers))[0, 0]}")
    return numbers


def _root(arrays: Arrays, link: str, frames: int) -> Json:
    for position, rotation, has_w_first in ROOTS:
        if position not in arrays or rotation not in arrays:
            continue
        bodies, parts = _names(arrays, ("body_names",)), []
        for key, width in ((position, 3), (rotation, 4)):
            values = arrays[key]
            if values.ndim == 3 and bodies and link not in bodies:
                raise FileError(f'its `body_names` lack the robot\'s root link, "{link}"')
            own = values[:, bodies.index(link) if bodies else 0] if values.ndim == 3 else values
            parts.append(_table(own, key, (frames, width)))
        return {"root": np.hstack(parts).tolist(), "has_w_first": has_w_first}
    raise FileError("it has no pose of the root, expected `root_pos` and `root_rot`, or `body_pos_w` and `body_quat_w`")


def _clip(arrays: Arrays, root: str) -> Json:
    key = next((key for key in JOINTS if key in arrays), None)
    if key is None:
        raise FileError(f"it has none of {', '.join(JOINTS)}; its arrays are {', '.join(arrays)}")
    joints, names = _table(arrays[key], key), _names(arrays, JOINT_NAMES)
    if names and len(names) != joints.shape[1]:
        raise FileError(f"its `{key}` has {joints.shape[1]} columns, and there are {len(names)} names of joints")
    clip = {"joints": joints.tolist(), "names": names, "has_w_first": False}
    if "fps" in arrays:
        clip["fps"] = rate = float(arrays["fps"].ravel()[0])
        if not 0 < rate < np.inf:
            raise FileError(f"its `fps` is {rate}, expected a positive number")
    return clip | (_root(arrays, root, len(joints)) if root else {})


def answer(request: Json) -> Json:
    """Gives each of the `files` under its name. `root` is the robot's root link, or empty if that is fixed."""
    clips = {}
    for file in request["files"]:
        try:
            with open(file, "rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
                clips[file] = _clip(arrays, request["root"])
        except (FileError, ValueError, IndexError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise FileError(f"{file}: {error}") from error
    return clips
