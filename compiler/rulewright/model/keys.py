"""The keys that a table row covers, as intervals on one line, whatever their type.

A member stands at its index in its choice, `no` at 0 and `yes` at 1, and a text at its index in its column's `texts`.
An interval runs between two cuts. The cut (5, 0) is just below 5, and (5, 1) just above it. Keys that are whole are
always cut below a number, so 3-5 is ((3, 0), (6, 0)) and meets 6-8 exactly.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from math import inf
from typing import NamedTuple

Cut = tuple[int | Fraction | float, int]

BOTTOM: Cut = (-inf, 0)
TOP: Cut = (inf, 0)


class Interval(NamedTuple):
    low: Cut
    high: Cut


KeySet = tuple[Interval, ...]  # In order, and no two touch.

EVERY_KEY: KeySet = (Interval(BOTTOM, TOP),)


def key_set(intervals: Iterable[Interval]) -> KeySet:
    merged: list[Interval] = []
    for interval in sorted(intervals):
        if merged and interval.low <= merged[-1].high:
            merged[-1] = Interval(merged[-1].low, max(merged[-1].high, interval.high))
        elif interval.low < interval.high:
            merged.append(interval)
    return tuple(merged)


def whole_keys(numbers: Iterable[int]) -> KeySet:
    return key_set(Interval((number, 0), (number + 1, 0)) for number in numbers)


def keys_outside(keys: KeySet) -> KeySet:
    cuts = [BOTTOM, *(cut for interval in keys for cut in interval), TOP]
    return key_set(map(Interval, cuts[::2], cuts[1::2]))


def keys_in_both(first: KeySet, second: KeySet) -> KeySet:
    return keys_outside(key_set(keys_outside(first) + keys_outside(second)))


def keys_without(keys: KeySet, taken: KeySet) -> KeySet:
    return keys_outside(key_set(keys_outside(keys) + taken))


def covers(keys: KeySet, key: int | Fraction) -> bool:
    return any(low <= (key, 0) < high for low, high in keys)
