"""Expands a xacro file, with the xacro package and without ROS."""

import sys
from types import ModuleType

import xacro

from droves._helpers import FileError, Json


def answer(request: Json) -> Json:
    """Gives the `text` and the `files` that it came from, or else the name of a package whose folder it `needs`."""
    needed = []

    def find(package: str) -> str:
        if package not in request["packages"]:
            needed.append(package)
        return str(request["packages"][package])

    # This is how xacro asks ROS for `$(find package)`.
    index = ModuleType("ament_index_python.packages")
    vars(index)["get_package_share_directory"] = find
    sys.modules.update({"ament_index_python": ModuleType("ament_index_python"), index.__name__: index})
    try:
        document = xacro.process_file(request["file"], mappings=request["arguments"])
    except Exception as error:  # an expression in the file can raise anything
        if needed:
            return {"needs": needed[0]}
        included = [file for file in xacro.filestack or () if file != request["file"]]
        advice = "; give it under `arguments`" if "Undefined substitution argument" in str(error) else ""
        raise FileError(f"xacro: {error}" + (f", in {included[-1]}" if included else "") + advice) from error
    document.childNodes[:] = [document.documentElement]  # the banner has the file's path
    return {"text": document.toprettyxml(indent="  "), "files": list(dict.fromkeys(xacro.all_includes))}
