"""Answers one request: JSON on standard input, and JSON on standard output."""

import importlib
import json
import os
import signal
import sys

from droves._helpers import FileError, Json


def _answer(helper: str, request: Json) -> Json:
    try:
        module = importlib.import_module(f"droves._helpers.{helper}")
    except ModuleNotFoundError as error:
        return {"missing": error.name, "python": sys.executable}
    try:
        return dict(module.answer(request))
    except FileError as error:
        return {"error": " ".join(str(error).split())}


def main() -> None:
    # Ctrl-C must also stop a library in the middle of a long call, and what one prints is no part of the answer.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with os.fdopen(os.dup(1), "w") as out:
        os.dup2(2, 1)
        out.write(json.dumps(_answer(sys.argv[1], json.load(sys.stdin.buffer)), allow_nan=False, separators=(",", ":")))


if __name__ == "__main__":
    main()
