"""A loaded config as Python values, from which another can be made."""

import json
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from droves._core import Config, InputError

Table = dict[str, Any]

_VECTORS = ("x", "y", "z", "w"), ("xx", "yy", "zz", "xy", "xz", "yz"), ("radius", "length"), ("r", "g", "b")


def keys_of(config: Config) -> Table:
    """What was written in the config, with the overrides applied."""
    return json.loads(os.fsdecode(config.json()), object_pairs_hook=_table) or {}


def _table(entries: list[tuple[str, Any]]) -> Table | list[Any]:
    """An override may have repeated a pattern, or named a part of a list."""
    table = in_order(entries)
    if not isinstance(table.get("list"), list):
        return table
    numbers = table.pop("list")
    parts = next(names for names in _VECTORS if table.keys() <= set(names))
    if len(numbers) < max(map(parts.index, table)) + 1:
        numbers += [0] * (len(parts) - len(numbers))
    return [table.get(part, number) for part, number in zip(parts, numbers, strict=False)]


def _is_pattern(key: str) -> bool:
    return not set(key).isdisjoint("*?[")


def _may_overlap(one: str, other: str) -> bool:
    if "/" in one + other or (_is_pattern(one) and _is_pattern(other)):
        return True
    return fnmatchcase(one, other) or fnmatchcase(other, one)


def _respelt(pattern: str) -> str:
    """Another pattern that picks the same."""
    other = pattern.replace("*", "**", 1) if "*" in pattern else re.sub(r"^([^[]*)(\w)", r"\1[\2]", pattern)
    if other == pattern:
        raise InputError(f"the pattern {pattern!r} is given twice; give it once")
    return other


def in_order(entries: Iterable[tuple[str, Any]]) -> Table:
    """Patterns with their settings, of which later ones win, as a table that means the same and repeats no key."""
    table: Table = {}
    for key, settings in entries:
        while key in table:
            earlier, later = table[key] or {}, settings or {}
            between = list(table)[list(table).index(key) + 1 :]
            contested = {name for other in between if _may_overlap(key, other) for name in table[other] or {}}
            if any(isinstance(later[name], dict) for name in later.keys() & earlier.keys()):
                key = _respelt(key)
            elif contested.isdisjoint(later):
                settings = earlier | later
                break
            elif contested.isdisjoint(earlier.keys() - later.keys()):
                settings = earlier | later
                del table[key]
            else:
                key = _respelt(key)
        table[key] = settings
    return table
