"""Runs the resolver itself on one throw after another, for the two questions that staged code cannot answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import lcm
from typing import Any

from ..budget import Budget, Weights
from ..chances import dice_odds
from ..dice import Dice
from ..errors import Forbidden, MissingRoll
from ..situations import BaseSituation, Work, spend

_NEGLIGIBLE = Fraction(1, 10**18)

Resolve = Callable[[Any], Any]


def every_throw(resolve: Resolve, s: BaseSituation, first: tuple[int, ...], budget: Budget) -> Weights:
    """The odds once the `first` dice have been thrown."""
    chances: dict[Any, Fraction] = {}
    for value, chance in _throws(resolve, s, first, budget.spend):
        if isinstance(value, Forbidden):
            raise value
        chances[value] = chances.get(value, 0) + chance
    total = lcm(*(chance.denominator for chance in chances.values()))
    return Weights(Counter({value: int(chance * total) for value, chance in chances.items()}), total)


def always_refused(s: BaseSituation, resolve: Resolve) -> bool:
    """Stops at the first throw that is not refused."""
    return all(
        isinstance(value, Forbidden) for value, _ in _throws(resolve, s, (), lambda steps: spend(s, steps // 10))
    )


def _throws(
    resolve: Resolve, s: BaseSituation, first: tuple[int, ...], count: Callable[[int], object]
) -> Iterator[tuple[Any, Fraction]]:
    """Each value or refusal, with its chance."""
    throws = [(first, Fraction(1))]
    while throws:
        rolls, chance = throws.pop()
        work = Work()
        try:
            yield resolve(s.but(_given=rolls, _rng=None, _thrown=[], _work=work)), chance
        except MissingRoll as missing:
            totals = dice_odds(Dice.parse(missing.dice)) if chance > _NEGLIGIBLE else {}
            throws += (((*rolls, total), chance * share) for total, share in totals.items())
        except Forbidden as refusal:
            yield refusal, chance
        count(100 + 10 * (len(rolls) + work.steps))
