"""Loaded dice, with which an unlikely throw comes up often."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from rulewright.runtime.dice import Group

TEMPERS = FAIR, EVEN, EXTREME, HIGH, LOW, ALIKE = range(6)


def totals(group: Group) -> range:
    """From the lowest total to the highest, which for exploding dice is after a few explosions. It may have gaps."""
    low, high = group.ends
    return range(low * group.counted, high * (group.counted + 4 * (group.kind == "!")) + 1)


def biased(group: Group, temper: int, earlier: Sequence[int], rng: Random) -> int | None:
    """A total that the dice can show, or None to leave it to a fair throw."""
    if temper == FAIR:
        return None
    every, luck = totals(group), rng.random()
    total = every[int(rng.random() * len(every))]
    if temper == ALIKE and earlier and luck < 0.85:
        total = earlier[-1]
    elif temper in (HIGH, LOW) and luck < 0.8:
        total = every[-1] if temper == HIGH else every[0]
    elif temper == EXTREME and luck < 0.7:
        total = every[-1] if luck < 0.35 else every[0]
    return total if group.can_show(total) else None
