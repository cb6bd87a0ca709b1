"""Reads a trajectory: a CSV file with a row for each world and instant."""

import array
import csv
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from droves import InputError

_KEYS = ["world", "time"]
_WORLD_INDICES = 2**32


class Trajectory:
    """The columns of a file that were asked for. Rows may come in any order; all other columns are passed over.

    Args:
        required: Columns that must be there, besides `world` and `time`.
        optional: Groups of columns, each of which may be absent as a whole.
    """

    def __init__(self, path: Path, required: Sequence[str], optional: Iterable[Sequence[str]]) -> None:
        self._path = path
        try:
            with open(path, encoding="utf-8-sig", newline="") as file:
                self._read(file, required, optional)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from None
        except UnicodeDecodeError:
            raise InputError(f"{path}: it is not UTF-8 text; save it as CSV in UTF-8") from None
        except csv.Error as error:
            raise InputError(f"{path}: it is not a CSV file: {error}") from None
        self._sort()
        worlds, firsts = np.unique(self._table[:, 0], return_index=True)
        self.worlds = [int(world) for world in worlds]
        self._rows = dict(zip(self.worlds, map(slice, firsts, [*firsts[1:], None]), strict=True))

    def has(self, column: str) -> bool:
        return column in self._places

    def values(self, world: int, columns: Sequence[str]) -> NDArray[np.float64]:
        """(instants, columns), in the order of time."""
        return self._table[self._rows[world], [self._places[column] for column in columns]]

    def check_quaternions(self, columns: Sequence[str]) -> None:
        lengths = np.linalg.norm(self._table[:, [self._places[column] for column in columns]], axis=1)
        for row in np.flatnonzero(abs(lengths - 1) > 0.1)[:1]:
            self._refuse(self._lines[row], f"{columns[0]} to {columns[-1]} have length {lengths[row]:.3g}, expected 1")

    def _refuse(self, line: int | np.integer[Any], cause: str) -> NoReturn:
        raise InputError(f"{self._path}:{line}: {cause}")

    def _read(self, file: Iterable[str], required: Sequence[str], optional: Iterable[Sequence[str]]) -> None:
        lines = iter(file)
        first_line = next(lines, "")
        delimiter = max(",;\t", key=first_line.count)
        reader = csv.reader(itertools.chain([first_line], lines), delimiter=delimiter, skipinitialspace=True)
        header = [name.strip() for name in next(reader, [])]
        # An apostrophe keeps a spreadsheet from taking a name for a formula.
        header = [name[1:].strip() if re.match(r"'\s*[-+=@]", name) else name for name in header]
        names = self._choose_columns(header, required, optional)
        self._places = {name: place for place, name in enumerate(names)}
        fields = [header.index(name) for name in names]

        numbers, line_numbers = array.array("d"), []
        for row in reader:
            if not any(map(str.strip, row)):
                continue
            if len(row) < len(header) or any(row[len(header) :]):
                self._refuse(reader.line_num, f"the row has {len(row)} fields, but the header has {len(header)}")
            numbers.extend(self._numbers([row[field] for field in fields], reader.line_num))
            line_numbers.append(reader.line_num)
        if not line_numbers:
            self._refuse(1, "there are no rows under the header")
        self._table = np.array(numbers).reshape(-1, len(names))
        self._lines = np.array(line_numbers)

    def _choose_columns(self, header: list[str], required: Sequence[str], groups: Iterable[Sequence[str]]) -> list[str]:
        present = set(header)
        if missing := [name for name in _KEYS if name not in present]:
            self._refuse(1, f"there is no {_named(missing)}; a trajectory starts with a header, as in world,time,...")
        if missing := [name for name in required if name not in present]:
            self._refuse(1, f"there is no {_named(missing)}; was it recorded with this config?")
        names = [*_KEYS, *required]
        for group in groups:
            missing = [name for name in group if name not in present]
            if not missing:
                names += group
            elif len(missing) < len(group):
                self._refuse(1, f"there is no {_named(missing)}; give all of {group[0]} to {group[-1]}, or none")
        if repeated := [name for name in names if header.count(name) > 1]:
            self._refuse(1, f'there are several columns "{repeated[0]}"; keep one')
        return names

    def _numbers(self, texts: list[str], line: int) -> list[float]:
        values = list(map(_number, texts))
        if not all(map(math.isfinite, values)):
            name, text = next(pair for pair in zip(self._places, texts, strict=True) if not _is_finite(pair[1]))
            advice = ", with a decimal point" if _is_finite(text.replace(",", ".")) else ""
            self._refuse(line, f'{name} is "{text}", expected a finite number{advice}')
        if not (values[0].is_integer() and 0 <= values[0] < _WORLD_INDICES):
            self._refuse(line, f'world is "{texts[0]}", expected a whole number from 0 to {_WORLD_INDICES - 1}')
        return values

    def _sort(self) -> None:
        order = np.lexsort((self._table[:, 1], self._table[:, 0]))
        self._table, self._lines = self._table[order], self._lines[order]
        keys = self._table[:, :2]
        for row in np.flatnonzero((keys[1:] == keys[:-1]).all(axis=1))[:1]:
            world, time = keys[row]
            self._refuse(
                self._lines[row + 1], f"world {world:.0f} at time {time} is already on line {self._lines[row]}"
            )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _is_finite(text: str) -> bool:
    return math.isfinite(_number(text))


def _named(columns: Sequence[str]) -> str:
    others = f", nor {len(columns) - 1} more that it needs" if len(columns) > 1 else ""
    return f'column "{columns[0]}"{others}'
