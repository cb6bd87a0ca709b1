"""Loads a file of the user's Python as it is now, apart from any other, and finds the files that it depends on."""

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import PathFinder, SourceFileLoader
from modulefinder import ModuleFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from droves._core import InputError

_added_folders: set[str] = set()  # to sys.path, for the file that was loaded last
_modules_before: set[str] | None = None  # the names in sys.modules before that file was loaded
_opened: list[set[Path]] = []  # one for each `files_read` that is open


@cache
def _installations() -> tuple[Path, ...]:
    folders = [*map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")), site.getusersitepackages()]
    return (
        *(Path(folder).resolve() for folder in [*folders, *site.getsitepackages()]),
        Path(__file__).resolve().parent,
    )


def is_users(file: Path) -> bool:
    """Whether a file is no part of Python or of an installed package."""
    file = file.resolve()
    return "site-packages" not in file.parts and not any(file.is_relative_to(each) for each in _installations())


def _file_of(module: object) -> Path | None:
    name = getattr(module, "__dict__", {}).get("__file__")
    return Path(name) if isinstance(name, str) and name.endswith(".py") and os.path.isabs(name) else None


def _forget_neighbours(folder: str) -> None:
    """Drops the modules that the last file brought along, and the user's that would hide one in this folder."""
    earlier = [Path(each) for each in (*_added_folders, folder)]
    for name, module in list(sys.modules.items()):
        file = _file_of(module)
        if file is None or name == "__main__" or not is_users(file):
            continue
        is_brought = (
            _modules_before is not None and name not in _modules_before and any(map(file.is_relative_to, earlier))
        )
        rival = PathFinder.find_spec(name.partition(".")[0], [folder])
        if is_brought or (rival is not None and rival.loader is not None):
            del sys.modules[name]
    sys.path[:] = [each for each in sys.path if each not in _added_folders]
    _added_folders.clear()


def load_module(file: Path) -> ModuleType:
    """Runs the file, never a cached copy. It can import its neighbours, as a script can."""
    global _modules_before
    loader = SourceFileLoader(f"droves_controller_{file.stem}", str(file))
    try:
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file}: cannot read it: {error.strerror}") from None
    try:
        code = loader.source_to_code(source, str(file))
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        raise InputError(f"{file}{f':{line}' if line else ''}: {getattr(error, 'msg', error)}") from None
    folder = str(file.resolve().parent)
    importlib.invalidate_caches()
    _forget_neighbours(folder)
    _modules_before = set(sys.modules)
    if folder not in sys.path:
        _added_folders.add(folder)
    sys.path[:] = [folder, *(each for each in sys.path if each != folder)]

    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    # Cached bytecode would hide an edit that keeps a file's size and falls in the same second.
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(code, vars(module))
    finally:
        sys.dont_write_bytecode = wrote_none
    return module


def imported_files(file: Path) -> set[Path]:
    """The user's own modules that a loaded file imports, directly or not, also within its functions."""
    finder = ModuleFinder([each for each in sys.path if is_users(Path(each))])
    with suppress(AttributeError, ImportError, SyntaxError):  # it cannot follow every kind of package
        finder.run_script(str(file))
    found = {Path(name) for module in finder.modules.values() if (name := getattr(module, "__file__", None))}
    loaded = {_file_of(sys.modules[name]) for name in set(sys.modules) - (_modules_before or set())}
    return {each.resolve() for each in found | loaded if each is not None and is_users(each) and each.is_file()}


def _note_opening(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _opened and not isinstance(arguments[0], int) and arguments[2] & os.O_ACCMODE == os.O_RDONLY:
        _opened[-1].add(Path(os.path.abspath(os.fsdecode(arguments[0]))))


@cache
def _listen_for_openings() -> None:
    sys.addaudithook(_note_opening)


@contextmanager
def files_read(folders: list[Path]) -> Iterator[set[Path]]:
    """Afterwards the set has the user's files in these folders that Python opened to read, but no hidden ones."""
    _listen_for_openings()
    files: set[Path] = set()
    _opened.append(set())
    try:
        yield files
    finally:
        opened = _opened.pop()
    for file in map(Path.resolve, opened):
        within = [file.relative_to(each.resolve()) for each in folders if file.is_relative_to(each.resolve())]
        is_plain = any(not any(part.startswith((".", "__")) for part in path.parts) for path in within)
        if is_plain and file.is_file() and is_users(file) and file.parts[1] not in ("proc", "sys", "etc"):
            files.add(file)
