"""All the states that a rule can be in at one point, with their integer weights.

A frame is a product. Variables that have one value are kept once; the others stand in independent factors, stored by
column so that a step is one `map`. Factors are multiplied together only when a step reads from several. The first
factor carries the chance of being here at all, and each of the others adds up to 1. Nothing is changed in place, so
the branches of a test can share what they leave alone.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, compress, repeat
from math import gcd, lcm
from operator import mul, not_
from typing import Any, NamedTuple

from ..budget import Budget
from ..chances import Weights


class Factor(NamedTuple):
    columns: dict[str, Sequence[Any]]
    weights: Sequence[int]
    total: int
    is_merged: bool = True  # No two rows are the same.


class Frame(NamedTuple):
    fixed: dict[str, Any]
    factors: list[Factor]


CERTAIN = Factor({}, (1,), 1)


def factor_of(names: Sequence[str], outcomes: Weights) -> Factor:
    """A factor from weights whose outcomes are tuples, with a place for each name."""
    columns = dict(zip(names, zip(*outcomes.of, strict=True), strict=False))
    return Factor(columns, list(outcomes.of.values()), outcomes.total)  # type: ignore[arg-type]


def rows(frame: Frame, factor: Factor, names: Iterable[str]) -> list[Iterable[Any]]:
    """The column of each name, where none of them is in another factor."""
    return [factor.columns[n] if n in factor.columns else repeat(frame.fixed[n], len(factor.weights)) for n in names]


def gathered(frame: Frame, names: Collection[str], budget: Budget, main: bool = False) -> tuple[Frame, int | None]:
    """The same frame with all of `names` in one factor, and that factor's place; None if they are all fixed."""
    places = [place for place, factor in enumerate(frame.factors) if not factor.columns.keys().isdisjoint(names)]
    if main and places[:1] != [0]:
        places.insert(0, 0)
    if len(places) < 2:
        return frame, places[0] if places else None
    factors = list(frame.factors)
    product = factors[places[0]]
    for place in reversed(places[1:]):
        product = _times(merged(product, budget), merged(factors.pop(place), budget), budget)
    factors[places[0]] = product
    return Frame(frame.fixed, factors), places[0]


def only(frame: Frame, live: Collection[str], gone: str = "") -> Frame:
    """Forgets the variables that no longer matter, and `gone`. Rows that are now the same are merged later."""
    factors: list[Factor] = []
    for factor in frame.factors:
        for name in factor.columns:
            if name == gone or name not in live:
                columns = {name: column for name, column in factor.columns.items() if name in live and name != gone}
                factor = Factor(columns, factor.weights, factor.total, False)
                break
        if factor.columns or not factors:
            factors.append(factor)
    return Frame(frame.fixed, factors)


def merged(factor: Factor, budget: Budget) -> Factor:
    if factor.is_merged:
        return factor
    weights = _summed(factor.columns.values(), factor, budget)
    return factor_of(list(factor.columns), weights)


def settled(frame: Frame, budget: Budget) -> Frame:
    """Merges the main factor's rows, and fixes each of its variables that is left with one value."""
    factor = merged(frame.factors[0], budget)
    fixed = {name: column[0] for name, column in factor.columns.items() if column.count(column[0]) == len(column)}
    if fixed:
        factor = factor._replace(columns={name: column for name, column in factor.columns.items() if name not in fixed})
    return Frame(frame.fixed | fixed, [factor, *frame.factors[1:]])


def weights_of(frame: Frame, names: Sequence[str], budget: Budget) -> Weights:
    """The joint odds of some variables, as tuples."""
    frame, _ = gathered(only(frame, names), names, budget, main=True)
    return _summed(rows(frame, frame.factors[0], names), frame.factors[0], budget)


def split(frame: Frame, test: str, budget: Budget) -> tuple[Frame | None, Frame | None]:
    """The states in which a variable is true, and those in which it is false."""
    column = next((factor.columns[test] for factor in frame.factors if test in factor.columns), None)
    if column is None or all(column) or not any(column):
        return (frame, None) if (frame.fixed[test] if column is None else column[0]) else (None, frame)
    frame, _ = gathered(frame, (test,), budget, main=True)
    (columns, weights, total, is_merged), *others = frame.factors
    budget.spend(len(weights) * (1 + len(columns) // 8))
    sides = []
    for chosen in (columns[test], list(map(not_, columns[test]))):
        kept = {name: list(compress(column, chosen)) for name, column in columns.items() if name != test}
        sides.append(Frame(frame.fixed, [Factor(kept, list(compress(weights, chosen)), total, is_merged), *others]))  # type: ignore[arg-type]
    return sides[0], sides[1]


def joined(frames: Sequence[Frame], live: Collection[str], budget: Budget) -> Frame | None:
    """The states of several branches together."""
    if len(frames) < 2:
        return only(frames[0], live) if frames else None
    frames = [only(frame, live) for frame in frames]
    first = frames[0]
    shared = [side for side in first.factors[1:] if all(any(side is f for f in frame.factors) for frame in frames)]
    apart = {name for side in shared for name in side.columns}
    varying = {name for frame in frames for factor in frame.factors for name in factor.columns} - apart
    for name, value in first.fixed.items():
        if name in live and name not in apart and any(frame.fixed.get(name, value) != value for frame in frames):
            varying.add(name)
    names = sorted(varying)
    frames = [gathered(frame, varying, budget, main=True)[0] for frame in frames]
    total = lcm(*(frame.factors[0].total for frame in frames))
    columns: dict[str, Any] = {name: [] for name in names}
    weights: list[int] = []
    for frame in frames:
        factor = frame.factors[0]
        weights += factor.weights if factor.total == total else map(mul, factor.weights, repeat(total // factor.total))
        for name, column in zip(names, rows(frame, factor, names), strict=True):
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


def _summed(columns: Collection[Iterable[Any]], factor: Factor, budget: Budget) -> Weights:
    budget.spend(len(factor.weights) * (1 + len(columns) // 4))
    if not columns:
        return reduced(Weights({(): sum(factor.weights)}, factor.total))
    weights: dict[Any, int] = {}
    known = weights.get
    for state, weight in zip(zip(*columns, strict=True), factor.weights, strict=True):
        weights[state] = known(state, 0) + weight
    return reduced(Weights(weights, factor.total)) if factor.total >> 60 else Weights(weights, factor.total)


def _times(first: Factor, second: Factor, budget: Budget) -> Factor:
    size, other = len(first.weights), len(second.weights)
    budget.check_states(size * other)
    budget.spend(size * other * (1 + len(first.columns) // 8))
    budget.check_denominator(first.total * second.total)
    columns: dict[str, Any] = {name: list(column) * other for name, column in first.columns.items()}
    for name, column in second.columns.items():
        columns[name] = list(chain.from_iterable(map(repeat, column, repeat(size))))
    weights = [a * b for b in second.weights for a in first.weights]
    return Factor(columns, weights, first.total * second.total)
