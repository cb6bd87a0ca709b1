"""What the loader leaves to other packages: compiling MJCF, expanding xacro, and cutting meshes into convex parts.

It runs each in a process of its own, as `src/formats/helper.hpp` describes.
"""

from typing import Any

Json = dict[str, Any]


class FileError(Exception):
    """A fault in the user's file."""
