"""What the long commands that are written in Python share: their signals, their exit codes and their files."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from droves._config import ConfigWarning
from droves._core import InputError

DONE, FAILURE, BAD_INPUT = range(3)


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Ctrl-C, SIGTERM and SIGHUP are added to the list, and do not act. One that is being ignored stays so."""
    caught: list[int] = []
    with ExitStack() as stack:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            former = signal.getsignal(number)
            if threading.current_thread() is threading.main_thread() and former not in (signal.SIG_IGN, None):
                stack.callback(signal.signal, number, former)
                signal.signal(number, lambda number, _frame: caught.append(number))
        yield caught


def as_command(work: Callable[[], object], *, warns: bool = True) -> int:
    """Prints its warnings and its error, and returns the exit code."""

    def show_warning(message: Warning | str, *_place: object, **_more: object) -> None:
        if warns:
            print(f"warning: {message}", file=sys.stderr)

    warnings.simplefilter("once", ConfigWarning)
    warnings.showwarning = show_warning
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    try:
        work()
    except KeyboardInterrupt:
        # A shell stops its own loop only if the signal is what ends the process.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    except (InputError, FloatingPointError, MemoryError, ModuleNotFoundError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILURE
    return DONE


def expect_writable(file: Path) -> None:
    """Its folders need not exist yet."""
    nearest = next(folder for folder in file.absolute().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{file} cannot be written, as {nearest} is not a folder that can be written to")


@contextmanager
def whole_file(file: Path) -> Iterator[Path]:
    """Gives a path to write to. The file gets its name only once it is whole."""
    partial = file.with_name(f".{file.name}.partial")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    except OSError as error:
        raise OSError(f"cannot write {file}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def write_whole(file: Path, contents: bytes | str) -> None:
    with whole_file(file) as partial:
        partial.write_bytes(contents.encode(errors="replace") if isinstance(contents, str) else contents)
