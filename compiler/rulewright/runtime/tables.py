"""A table as data: rows of keys and cells, and the search for the row that some keys select."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, Generic, NamedTuple, TypeVar

from .errors import RuleError
from .units import Unit
from .values import Number, folded, show

_Cell = TypeVar("_Cell")
_FIRST_INDEXED = 100
_MOST_INDEXED = 4096


class Between(NamedTuple):
    """The keys from `low` to `high`. None is no end; in `ends`, a round bracket leaves its end out."""

    low: Number | None
    high: Number | None
    ends: str = "[]"

    def holds(self, key: Any) -> bool:
        low, high, ends = self
        if low is not None and (key < low or (key == low and ends[0] == "(")):
            return False
        return high is None or key < high or (key == high and ends[1] == "]")


ANY = Between(None, None)


class Key(NamedTuple):
    """A key column, as an error names it."""

    name: str
    covers: str = ""
    unit: Unit | None = None


class Table(dict[Any, int], Generic[_Cell]):
    """`table[keys]` is the number of the first row that matches, and `table.cells[row]` is what that row holds.

    A row is its label, a key for each key column, and its cell. A key is a value, a Between, a list of those,
    or a set of the texts that it leaves out.

    The dictionary is an index. It starts with the first rows' whole numbers, and fills as it is used, up to a fixed
    size. Where the rows are one run of ranges, `limits` holds their upper ends times `scale`, so that generated code
    can bisect whole numbers instead.
    """

    __slots__ = ("_keys", "_rows", "cells", "limits", "title", "variants")

    def __init__(
        self,
        title: str,
        keys: Sequence[Key],
        rows: Sequence[tuple[Any, ...]],
        scale: int = 0,
        variants: Mapping[int, str] | None = None,
    ) -> None:
        self.title = title
        self.cells: tuple[_Cell, ...] = tuple(row[-1] for row in rows)
        self.variants = variants or {}  # The title of the variant that changed each row.
        self.limits = [_upper_end(row[1], scale) for row in rows] if scale else []
        self._keys = keys
        self._rows = rows
        for number, (_, key, *_) in enumerate(rows if len(keys) == 1 else ()):
            low, high, ends = key if type(key) is Between else (key, key, "[]")
            if type(low) is not int or type(high) is not int or ends != "[]" or len(self) + high - low > _FIRST_INDEXED:
                break
            for whole in range(low, high + 1):
                self.setdefault(whole, number)

    def label(self, row: int) -> str:
        return str(self._rows[row][0])

    def __missing__(self, wanted: Any) -> int:
        keys = wanted if len(self._keys) > 1 else (wanted,)
        for number, row in enumerate(self._rows):
            if all(map(_matches, row[1:-1], keys)):
                if len(self) < _MOST_INDEXED and not any(type(key) is str for key in keys):
                    self[wanted] = number
                return number
        asked = " and ".join(
            f"{column.name} {show(key)[:100]}{f' {column.unit.name_for(key)}' if column.unit else ''}"
            for column, key in zip(self._keys, keys, strict=True)
        )
        covered = "; ".join(f"{column.name} {column.covers}" for column in self._keys if column.covers)
        raise RuleError(
            f'The table "{self.title}" has no row for {asked}.{f" It covers {covered}." if covered else ""}'
        )


def _matches(key: Any, value: Any) -> bool:
    if type(key) is Between:
        return key.holds(value)
    if type(key) is list or type(key) is set:
        return any(_matches(each, value) for each in key) == (type(key) is list)
    return bool(folded(key) == folded(value) if type(key) is str else key == value)


def _upper_end(key: Any, scale: int) -> float:
    end = key.high if type(key) is Between else key
    return inf if end is None else int(end * scale)
