"""What key cells and their headings mean to an importer: which numbers they cover, and which dice they call for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import NamedTuple

from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import MOST_SIDES, LimitError
from rulewright.runtime.units import by_spelling
from rulewright.syntax.cells import Amount, read_keys, read_value, unmarked

UNITS = by_spelling()
TYPES = frozenset({"text", "whole", "number", "dice", "yes/no", *UNITS})  # Those that a heading may name.
DATE = re.compile(
    r"(?i)[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{4}|[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:]+)?"
    r"|[0-9]{1,2}[-. ]+(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[- ][0-9]{1,2}"
)
DATE_HINT = "Format the column as text, and type the range again."

Edge = int | Fraction | float  # Only an open end is a float, and it is infinite.

_DICE_IN_WORDS = re.compile(
    r"(?i)(?<![a-z0-9])([0-9]*)[dwк]([0-9]+|%|f)(?![a-z0-9])((?: ?[-+] ?(?:[0-9]*d)?[0-9]+\b)*)"
)
_ROLL_WORDS = re.compile(r"(?i)\W*(?:(?:die|dice|d|rolls?|rolled|result|total|range|no|nr|number|index|id)\b\W*)*")
_HAS_NUMBER = re.compile(r"[\d¼-¾⅐-⅞]")
_USUAL_SIDES = (4, 6, 8, 10, 12, 20, 100)
_LONGEST_KEY = 400


class KeyNumbers(NamedTuple):
    """The numbers in a key cell."""

    ranges: tuple[tuple[Edge, Edge], ...]  # Each from low to high.
    unit: str = ""

    @property
    def low(self) -> Edge:
        return min(self.ranges)[0]

    @property
    def high(self) -> Edge:
        return max(high for _, high in self.ranges)

    @property
    def is_whole(self) -> bool:
        return not any(isinstance(edge, Fraction) for edges in self.ranges for edge in edges)


def tidy_key(text: str) -> str:
    """A key without its marks, list punctuation or long dashes. What is no key is left as typed."""
    if text.isdigit() or len(text) > _LONGEST_KEY:
        return text
    tidy = re.sub(r"(?<=[0-9])(?:[.:)]|\.0+)$", "", unmarked(text))
    tidy = re.sub(r"(?<=[0-9])(?:st|nd|rd|th)\b", "", tidy)
    tidy = re.sub(r"^([0-9]+) ?(?:--|[-−–—‒‑‐―]) ?(?=[0-9])", r"\1-", tidy)
    return tidy if _key(tidy) else text


def key_of(text: str) -> KeyNumbers | None:
    if not _HAS_NUMBER.search(text):
        return None
    return _key(tidy_key(text)) if 0 < len(text) <= _LONGEST_KEY else None


@lru_cache(maxsize=1 << 18)
def _key(text: str) -> KeyNumbers | None:
    if text.isascii() and text.isdigit() and len(text) < 20 and int(text):
        return KeyNumbers(((int(text), int(text)),))
    try:
        parts = read_keys(text)
    except LimitError:
        return None
    ranges: list[tuple[Edge, Edge]] = []
    unit = ""
    for first, last in parts or ():
        low: Edge = first.amount.value if first else -inf
        high: Edge = last.amount.value if last else inf
        if first and not first.closed and isinstance(low, int):
            low += 1
        if last and not last.closed and isinstance(high, int):
            high -= 1
        if last and last.amount.written in ("0", "00", "000") and (low > 0 or text in ("00", "000")):
            high = 1000 if last.amount.written == "000" else 10 if last.amount.written == "0" and low < 10 else 100
            low = low or high
        ranges.append((min(low, high), max(low, high)))
        for bound in filter(None, (first, last)):
            if bound.amount.unit and bound.amount.unit not in UNITS:
                return None
            unit = unit or bound.amount.unit
    return KeyNumbers(tuple(ranges), unit) if ranges else None


def are_consecutive(keys: Sequence[KeyNumbers]) -> bool:
    """Whether keys cover a run of whole numbers, each of them once."""
    ranges = sorted(edges for key in keys for edges in key.ranges)
    return all(before[1] + 1 == after[0] for before, after in pairwise(ranges))


def value_of(text: str) -> Amount | Dice | bool | None:
    """The value in a result cell, or None for text. `2 mastiffs` is text, since that is no unit."""
    try:
        value = read_value(text) if len(text) <= _LONGEST_KEY else None
    except LimitError:
        return None
    return None if isinstance(value, Amount) and value.unit and value.unit not in UNITS else value


def dice_in(heading: str) -> Dice | None:
    """The dice that a heading names, alone or among words: `2D`, `Roll (d20)`, `d6+Terrain`, `W6`."""
    value = value_of(heading)
    if not isinstance(value, Dice) and (found := _DICE_IN_WORDS.search(heading[:_LONGEST_KEY])):
        value = value_of(f"{found[1]}d{found[2]}{found[3]}")
    return value if isinstance(value, Dice) and value.groups else None


def asks_for_roll(heading: str) -> bool:
    """Whether a key heading is blank or says no more than "roll"."""
    return bool(_ROLL_WORDS.fullmatch(heading[:40]))


def dice_for(keys: Sequence[KeyNumbers], any_size: bool) -> Dice | None:
    """The dice whose totals run from the lowest key to the highest. Without `any_size`, only dice that people own."""
    if not keys or any(key.unit or not key.is_whole for key in keys):
        return None
    low, high = min(key.low for key in keys), max(key.high for key in keys)
    if not isinstance(low, int) or not isinstance(high, int):
        return None
    if (low, high) == (11, 66) and all(1 <= edge % 10 <= 6 for key in keys for edge in (key.low, key.high)):
        return Dice.parse("d66")
    if low == 1 and (high in _USUAL_SIDES or (any_size and high <= MOST_SIDES)):
        return die_with(high)
    if 2 <= low <= 4 and high % low == 0 and high // low in _USUAL_SIDES:
        return Dice.parse(f"{low}d{high // low}")
    return Dice.parse("4dF") if (low, high) == (-4, 4) and any_size and len(keys) == 9 else None


def die_with(sides: int) -> Dice | None:
    """None for 66 sides, since `d66` means two digits."""
    return None if sides == 66 or not 1 <= sides <= MOST_SIDES else Dice.parse(f"1d{sides}")


def reach(dice: Dice) -> tuple[Edge, Edge]:
    """The lowest and highest totals. Exploding dice have no end."""
    ends = [
        sorted((g.counted * g.faces[0] * g.scale, (inf if g.kind == "!" else g.counted * g.faces[-1]) * g.scale))
        for g in dice.groups
        if g.counted and g.scale
    ]
    return dice.bonus + sum(end[0] for end in ends), dice.bonus + sum(end[1] for end in ends)


def span_text(low: Edge, high: Edge) -> str:
    """Whole numbers as a key: `3`, `3-5`, `-4 to -1`."""
    return str(low) if low == high else f"{low}{' to ' if low < 0 else '-'}{high}"
