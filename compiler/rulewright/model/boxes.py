"""The keys that a row covers in all of a table's key columns at once: a set of keys for each, in every combination."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from rulewright.model.keys import KeySet, keys_in_both, keys_without

Box = tuple[KeySet, ...]


def extent(box: Box) -> tuple[int | Fraction | float, int | Fraction | float]:
    """The ends of its first column. Comparing these rules out most rows of a long table at little cost."""
    return (box[0][0].low[0], box[0][-1].high[0]) if box[0] else (0, 0)


def box_in_both(first: Box, second: Box) -> Box | None:
    """None if they do not meet."""
    for ours, theirs in zip(first, second, strict=True):
        if not (ours and theirs) or ours[-1].high <= theirs[0].low or theirs[-1].high <= ours[0].low:
            return None
    shared = tuple(map(keys_in_both, first, second))
    return shared if all(shared) else None


def boxes_without(boxes: Iterable[Box], taken: Box) -> list[Box]:
    """What is left of some boxes, as boxes that do not meet one another."""
    left = []
    for box in boxes:
        shared = box_in_both(box, taken)
        if shared is None:
            left.append(box)
            continue
        for place, keys in enumerate(box):
            if rest := keys_without(keys, shared[place]):
                left.append((*shared[:place], rest, *box[place + 1 :]))
    return left
