"""All the states that a rule can be in at one point, with their integer weights.

A frame is a product. Variables that have one value are kept once; the others stand in independent factors, stored by
column so that a step is one `map`. Factors are multiplied together only when a step reads from several. The first
factor carries the chance of being here at all, and each of the others adds up to 1. A stored factor never changes, so
the branches of a test can share those that they leave alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from itertools import chain, compress, repeat
from math import gcd, lcm
from operator import mul, not_
from typing import Any

from ..budget import Budget
from ..chances import Weights


class Factor:
    __slots__ = ("columns", "is_merged", "total", "weights")

    def __init__(self, columns: dict[str, Any], weights: Sequence[int], total: int, is_merged: bool = True) -> None:
        self.columns = columns
        self.weights = weights
        self.total = total
        self.is_merged = is_merged  # No two rows are the same.


class Frame:
    """A column hides any value of the same name in `fixed`. No factor has a column that no longer matters."""

    __slots__ = ("factors", "fixed")

    def __init__(self, fixed: dict[str, Any], factors: list[Factor]) -> None:
        self.fixed = fixed
        self.factors = factors

    def rows(self, factor: Factor, names: Iterable[str]) -> list[Iterable[Any]]:
        """The column of each name, where none of them is in another factor."""
        columns, size = factor.columns, len(factor.weights)
        return [columns[name] if name in columns else repeat(self.fixed[name], size) for name in names]

    def gather(self, names: AbstractSet[str], budget: Budget, main: bool = False) -> int | None:
        """Brings all of `names` into one factor, and gives its place; None if they are all fixed."""
        factors = self.factors
        found = None
        place = len(factors)
        while place:
            place -= 1
            if not names.isdisjoint(factors[place].columns) or (main and not place):
                if found is not None:
                    factors[place] = _times(merged(factors[place], budget), merged(factors.pop(found), budget), budget)
                found = place
        return found

    def put(self, place: int, factor: Factor, dead: AbstractSet[str]) -> None:
        """Stores a factor that has just been made, less its `dead` columns. Rows now the same are merged later."""
        for name in dead:
            if factor.columns.pop(name, None) is not None:
                factor.is_merged = False
        if factor.columns or not place:
            self.factors[place] = factor
        else:
            del self.factors[place]

    def keep(self, live: AbstractSet[str]) -> Frame:
        """Forgets every variable but these."""
        kept: list[Factor] = []
        for factor in self.factors:
            if not factor.columns.keys() <= live:
                columns = {name: column for name, column in factor.columns.items() if name in live}
                if kept and not columns:
                    continue
                factor = Factor(
                    columns, factor.weights if columns else [sum(factor.weights)], factor.total, not columns
                )
            kept.append(factor)
        self.factors = kept
        return self

    def settle(self, budget: Budget) -> Frame:
        """Merges the main factor's rows, and fixes each of its variables that is left with one value."""
        factor = merged(self.factors[0], budget)
        fixed = {name: column[0] for name, column in factor.columns.items() if column.count(column[0]) == len(column)}
        self.fixed |= fixed
        self.factors[0] = Factor(
            {n: c for n, c in factor.columns.items() if n not in fixed}, factor.weights, factor.total
        )
        return self

    def listed(self, names: Sequence[str], budget: Budget) -> tuple[list[Iterable[Any]], Factor]:
        """The columns of some variables, and the factor that weighs their rows. The frame is used up."""
        if len(self.keep(wanted := set(names)).factors) > 1:
            self.gather(wanted, budget, main=True)
        return self.rows(self.factors[0], names), self.factors[0]

    def split(self, place: int, tests: list[Any], lives: Sequence[AbstractSet[str]], budget: Budget) -> list[Frame]:
        """The states whose rows in a factor pass their `tests`, and the rest, each with what is live in it."""
        factor = self.factors.pop(place)
        main, *others = self.factors if place else (CERTAIN, *self.factors)
        main = merged(main, budget)
        budget.spend(len(tests) * (1 + len(factor.columns) // 8))
        sides = []
        for chosen, live in zip((tests, list(map(not_, tests))), lives, strict=True):
            if live.isdisjoint(factor.columns):
                side = _scaled(main, sum(compress(factor.weights, chosen)), factor.total, budget)
            else:
                kept = {name: list(compress(column, chosen)) for name, column in factor.columns.items() if name in live}
                is_merged = factor.is_merged and len(kept) == len(factor.columns)
                side = Factor(kept, list(compress(factor.weights, chosen)), factor.total, is_merged)
                side = side if main is CERTAIN else _times(main, merged(side, budget), budget)
            sides.append(Frame(self.fixed.copy(), [side, *others]).keep(live))
        return sides


CERTAIN = Factor({}, (1,), 1)


def factor_of(names: Sequence[str], outcomes: Weights) -> Factor:
    """A factor from weights whose outcomes are tuples, with a place for each name."""
    columns = dict(zip(names, zip(*outcomes.of, strict=True), strict=False))
    return Factor(columns, list(outcomes.of.values()), outcomes.total)


def merged(factor: Factor, budget: Budget) -> Factor:
    if factor.is_merged:
        return factor
    columns = factor.columns
    budget.spend(len(factor.weights) * (1 + len(columns) // 4))
    states: Iterable[Any] = zip(*columns.values(), strict=True) if columns else repeat(())
    if is_lone := len(columns) == 1:
        (states,) = columns.values()
    weights: dict[Any, int] = {}
    known = weights.get
    for state, weight in zip(states, factor.weights, strict=False):
        weights[state] = known(state, 0) + weight
    summed = reduced(Weights(weights, factor.total)) if factor.total >> 60 else Weights(weights, factor.total)
    if is_lone:
        return Factor({next(iter(columns)): list(weights)}, list(summed.of.values()), summed.total)
    return factor_of(list(columns), summed)


def outcomes_in(ends: Sequence[Frame], names: Sequence[str], budget: Budget) -> Weights:
    """The joint odds of some variables over several branches, as tuples. The frames are used up."""
    parts = [end.listed(names, budget) for end in ends]
    total = lcm(*[factor.total for _, factor in parts])
    weights: dict[Any, int] = {}
    for columns, factor in reversed(parts):  # The last is usually the largest.
        budget.spend(len(factor.weights) * (1 + len(names) // 4))
        pairs = zip(zip(*columns, strict=True) if names else repeat(()), over(factor, total), strict=False)
        if factor.is_merged and not weights:
            weights.update(pairs)
        else:
            for row, weight in pairs:
                weights[row] = weights.get(row, 0) + weight
    return Weights(weights, total)


def over(factor: Factor, total: int) -> Iterable[int]:
    """A factor's weights, over a multiple of its total."""
    return factor.weights if factor.total == total else map(mul, factor.weights, repeat(total // factor.total))


def joined(frames: Sequence[Frame], live: AbstractSet[str], budget: Budget) -> Frame | None:
    """The states of several branches together."""
    if len(frames) < 2:
        return frames[0].keep(live) if frames else None
    frames = [frame.keep(live) for frame in frames]
    first = frames[0]
    shared = [side for side in first.factors[1:] if all(any(side is f for f in frame.factors) for frame in frames)]
    apart = {name for side in shared for name in side.columns}
    varying = {name for frame in frames for factor in frame.factors for name in factor.columns} - apart
    for name, value in first.fixed.items():
        if name in live and name not in apart and any(frame.fixed.get(name, value) != value for frame in frames):
            varying.add(name)
    names = sorted(varying)
    for frame in frames:
        frame.gather(varying, budget, main=True)
    total = lcm(*(frame.factors[0].total for frame in frames))
    columns: dict[str, Any] = {name: [] for name in names}
    weights: list[int] = []
    for frame in frames:
        factor = frame.factors[0]
        weights += over(factor, total)
        for name, column in zip(names, frame.rows(factor, names), strict=True):
            columns[name] += column
    budget.check_states(len(weights))
    return Frame(first.fixed, [Factor(columns, weights, total, False), *shared])


def expanded(factor: Factor, names: Sequence[str], outcomes: Sequence[Weights], budget: Budget) -> Factor:
    """Each row of a factor times its own `outcomes`, which set `names`."""
    sizes = [len(each.of) for each in outcomes]
    budget.check_states(sum(sizes))
    budget.spend(sum(sizes) * (1 + len(factor.columns) // 8))
    total = lcm(*{each.total for each in outcomes})
    budget.check_denominator(total * factor.total)
    weights: list[int] = []
    for weight, each in zip(factor.weights, outcomes, strict=True):
        weights += map(mul, each.of.values(), repeat(weight * (total // each.total)))
    columns: dict[str, Any] = {
        name: list(chain.from_iterable(map(repeat, column, sizes))) for name, column in factor.columns.items()
    }
    columns.update(zip(names, zip(*chain.from_iterable(each.of for each in outcomes), strict=True), strict=False))
    return Factor(columns, weights, total * factor.total, False)


def added(parts: Sequence[Weights]) -> Weights:
    """The outcomes of several cases that exclude one another."""
    if len(parts) == 1:
        return parts[0]
    total = lcm(*(part.total for part in parts))
    weights: dict[Any, int] = {}
    for part in parts:
        scale = total // part.total
        for outcome, weight in part.of.items():
            weights[outcome] = weights.get(outcome, 0) + weight * scale
    return Weights(weights, total)


def reduced(weights: Weights) -> Weights:
    common = gcd(weights.total, *weights.of.values())
    if common == 1:
        return weights
    return Weights({outcome: weight // common for outcome, weight in weights.of.items()}, weights.total // common)


def _scaled(factor: Factor, weight: int, total: int, budget: Budget) -> Factor:
    budget.check_denominator(total := total * factor.total)
    return Factor(factor.columns, list(map(mul, factor.weights, repeat(weight))), total, factor.is_merged)


def _times(first: Factor, second: Factor, budget: Budget) -> Factor:
    if first is CERTAIN:
        return second
    size, other = len(first.weights), len(second.weights)
    if size == 1 and not first.columns:
        return _scaled(second, first.weights[0], first.total, budget)
    budget.check_denominator(total := first.total * second.total)
    budget.check_states(size * other)
    budget.spend(size * other * (1 + len(first.columns) // 8))
    columns: dict[str, Any] = {name: list(column) * other for name, column in first.columns.items()}
    for name, column in second.columns.items():
        columns[name] = list(chain.from_iterable(map(repeat, column, repeat(size))))
    weights = [a * b for b in second.weights for a in first.weights]
    return Factor(columns, weights, total)
