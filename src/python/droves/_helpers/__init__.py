"""What the loader leaves to other packages: compiling MJCF, expanding xacro, cutting meshes, and reading NPZ.

It runs each in a process of its own, as `src/formats/helper.hpp` describes.
"""

from typing import Any

Json = dict[str, Any]


class FileError(Exception):
    """A fault in the user's file."""
