"""The exact odds of a draw. Items that the rules cannot tell apart are one kind, and one of them stands for all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from math import comb, perm
from typing import Any

from ..budget import Budget, Weights
from ..errors import LimitError, RuleError
from ..situations import check_draw

View = Callable[[Any], Any]


def draw_weights(items: Sequence[Any], count: int, is_ordered: bool, views: Sequence[View], budget: Budget) -> Weights:
    """`views` are all that is read of an item. Unless `is_ordered`, each hand comes in just one of its orders."""
    check_draw(len(items), count)
    count = max(count, 0)
    budget.spend(len(items) * (1 + 5 * len(views)))
    kinds: dict[Any, list[Any]] = {}
    for item, copies in Counter(items).items():  # A view may give a new situation, which equals no other.
        kinds.setdefault(tuple([_seen(view, item) for view in views]), []).extend([item] * copies)
    sizes = [(alike[0], len(alike)) for alike in kinds.values()]
    ways = perm if is_ordered else comb
    budget.check_denominator(total := ways(len(items), count))
    budget.check_states(ways(len(sizes), min(count, len(sizes))))
    return Weights(_in_order(sizes, count, budget) if is_ordered else _in_any_order(sizes, count, budget), total)


def _seen(view: View, item: Any) -> Any:
    """An item for which a view fails is like no other, and fails in earnest only if the rules come to read that."""
    try:
        return view(item)
    except LimitError:
        raise
    except (RuleError, ArithmeticError, AttributeError, TypeError):  # A view is taken ahead of any test that guards it.
        return RuleError, item


def _in_order(sizes: list[tuple[Any, int]], count: int, budget: Budget) -> dict[Any, int]:
    hands: dict[tuple[Any, ...], int] = {(): 1}
    for drawn in range(count):
        budget.spend(len(hands) * len(sizes) * (1 + drawn // 4))
        budget.check_states(len(hands) * max(len(sizes) - drawn, 1))
        hands = {
            (*hand, item): ways * left
            for hand, ways in hands.items()
            for item, size in sizes
            if (left := size - hand.count(item))
        }
    return hands


def _in_any_order(sizes: list[tuple[Any, int]], count: int, budget: Budget) -> dict[Any, int]:
    hands: dict[tuple[Any, ...], int] = {} if count else {(): 1}
    begun: list[tuple[tuple[Any, ...], int]] = [((), 1)] if count else []
    later = sum(size for _, size in sizes)
    for item, size in sizes:
        later -= size
        before, begun = begun, []
        for hand, ways in before:
            wanted = count - len(hand)
            taken = range(max(wanted - later, 0), min(wanted, size) + 1)
            budget.spend(len(taken) * (1 + count // 16))
            begun += ((hand + (item,) * times, ways * comb(size, times)) for times in taken if times < wanted)
            if wanted in taken:
                hands[hand + (item,) * wanted] = ways * comb(size, wanted)
        budget.check_states(len(hands) + len(begun))
    return hands
