"""The exact odds of dice: of their total, of their faces, and of what is read from a pool without listing its faces."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from math import comb
from typing import Any, NamedTuple

from .budget import Budget
from .dice import Dice, Group

# A die that explodes is followed until less than one part in this many is left.
_FOLLOWED = 10**15


class Weights(NamedTuple):
    """Each outcome's chance is its weight over `total`. Weights that add up to less leave the rest unresolved."""

    of: dict[Any, int]
    total: int


class Reading(NamedTuple):
    """One thing that is read from a pool, built up from its faces in order.

    `add(value, face, times, before)` takes in `times` dice that show `face`, with `before` dice already taken. Faces
    that have the same `kind` are alike to it, and it looks at no dice after the first `depth`.
    """

    start: Any
    add: Callable[[Any, int, int, int], Any]
    kind: Callable[[int], Hashable] = int
    depth: int | None = None
    from_lowest: bool = False


def dice_odds(dice: Dice) -> dict[int, Fraction]:
    """The chance of each total, lowest first."""
    weights = total_weights(dice, Budget())
    return {total: Fraction(weights.of[total], weights.total) for total in sorted(weights.of)}


def total_weights(dice: Dice, budget: Budget) -> Weights:
    result = Weights({dice.bonus: 1}, 1)
    for group in dice.groups:
        budget.check_denominator(len(group.faces), group.number)
        weights = _group_weights(group, budget)
        scaled = {total * group.scale: weight for total, weight in weights.of.items()}
        result = _added(result, Weights(scaled, weights.total) if group.scale else Weights({0: 1}, 1), budget)
    return result


def pool_weights(dice: Dice, readings: Sequence[Reading] | None, budget: Budget) -> Weights:
    """The joint odds of some `readings` of `roll each`; with None, the odds of the list of faces itself."""
    groups = [group for group in dice.groups if group.number]
    for group in groups:
        budget.check_denominator(len(group.faces), group.number)
    plain = all(group.keep is None for group in groups)
    if readings is not None and plain and all(reading.depth is None for reading in readings):
        # Counts and sums add up over groups.
        result = Weights({tuple(reading.start for reading in readings): 1}, 1)
        for group in groups:
            result = _paired(
                result, _folded(group, readings, budget), lambda a, b: tuple(map(int.__add__, a, b)), budget
            )
        return result
    if readings is not None and plain and len(groups) == 1:
        return _folded(groups[0], readings, budget)
    faces = Weights({(): 1}, 1)
    for group in groups:
        budget.check_states(comb(group.counted + len(group.faces) - 1, min(group.counted, len(group.faces) - 1, 50)))
        listed = _folded(group._replace(scale=1), [_kept(group, faces_reading)], budget)
        scaled = Weights({tuple(face * group.scale for face in f): w for (f,), w in listed.of.items()}, listed.total)
        faces = _paired(faces, scaled, lambda a, b: tuple(sorted(a + b, reverse=True)), budget)
    if readings is None:
        return faces
    return _paired(faces, Weights({(): 1}, 1), lambda pool, _: tuple(_read(r, pool) for r in readings), budget)


def count_reading(passes: Callable[[int], bool]) -> Reading:
    return Reading(0, lambda count, face, times, _: count + times * passes(face), passes)


def sum_reading(depth: int | None = None, from_lowest: bool = False) -> Reading:
    """The sum of all dice, or of the `depth` highest or lowest."""
    if depth is None:
        return Reading(0, lambda total, face, times, _: total + face * times)
    most = max(depth, 0)
    return Reading(
        0, lambda t, face, times, before: t + face * max(0, min(times, most - before)), int, most, from_lowest
    )


def faces_reading(depth: int | None, from_lowest: bool = False) -> Reading:
    """The `depth` highest or lowest faces, best first."""
    most = 10**9 if depth is None else max(depth, 0)
    return Reading(
        (), lambda kept, face, times, before: kept + (face,) * min(times, most - before), int, most, from_lowest
    )


def _kept(group: Group, reading: Callable[[int | None, bool], Reading]) -> Reading:
    return reading(group.counted, (group.keep or 0) < 0)


def _read(reading: Reading, pool: tuple[int, ...]) -> Any:
    value = reading.start
    for before, face in enumerate(pool[::-1] if reading.from_lowest else pool):
        value = reading.add(value, face, 1, before)
    return value


def _die_weights(group: Group) -> Weights:
    if group.kind != "!":
        return Weights(dict.fromkeys(group.faces, 1), len(group.faces))
    sides, rounds = group.sides, 1
    while sides**rounds < _FOLLOWED * group.number:
        rounds += 1
    return Weights(
        {n * sides + f: sides ** (rounds - n - 1) for n in range(rounds) for f in range(1, sides)}, sides**rounds
    )


def _group_weights(group: Group, budget: Budget) -> Weights:
    budget.check_states(group.counted * len(group.faces))
    if group.counted < group.number:
        kept = _folded(group._replace(scale=1), [_kept(group, sum_reading)], budget)
        return Weights({total: weight for (total,), weight in kept.of.items()}, kept.total)
    die = _die_weights(group)
    if group.kind in ("!", "66"):
        result = Weights({0: 1}, 1)
        for _ in range(group.number):
            result = _added(result, die, budget)
            if group.kind == "!":
                # Totals that many explosions would take are each far too rare to matter, and would swell the work.
                least = result.total // (_FOLLOWED * 10**4 * group.number * group.sides)
                result = Weights({total: weight for total, weight in result.of.items() if weight > least}, result.total)
        return result
    ways = _fair_totals(group.number, die.total, budget)
    return Weights(dict(enumerate(ways, group.number * group.faces[0])), die.total**group.number)


def _fair_totals(n: int, s: int, budget: Budget) -> list[int]:
    """The ways that n dice of s sides make each total: the coefficients of f = ((1 - x^s) / (1 - x))^n.

    Comparing coefficients in (1 - x)(1 - x^s) f' = n (1 - s x^(s-1) + (s - 1) x^s) f gives each from three before it.
    """
    size = n * (s - 1) + 1
    budget.spend(size * (1 + n // 200))
    ways = [0] * (s + 1) + [1]
    for m in range(1, (size + 1) // 2):
        ways.append(((m - 1 + n) * ways[-1] + (m - s - n * s) * ways[-s] + (n * s - n + s + 1 - m) * ways[-s - 1]) // m)
    del ways[: s + 1]
    return ways + ways[: size // 2][::-1]


def _added(first: Weights, second: Weights, budget: Budget) -> Weights:
    if first.total == 1 and first.of:
        (bonus,) = first.of
        return (
            Weights({total + bonus: weight for total, weight in second.of.items()}, second.total) if bonus else second
        )
    return _paired(first, second, int.__add__, budget)


def _paired(first: Weights, second: Weights, combine: Callable[[Any, Any], Any], budget: Budget) -> Weights:
    budget.spend(len(first.of) * len(second.of))
    weights: dict[Any, int] = {}
    for a, a_weight in first.of.items():
        for b, b_weight in second.of.items():
            both = combine(a, b)
            weights[both] = weights.get(both, 0) + a_weight * b_weight
        budget.check_states(len(weights))
    return Weights(weights, first.total * second.total)


def _folded(group: Group, readings: Sequence[Reading], budget: Budget) -> Weights:
    """Deals the dice out to each kind of face in turn, keeping only how many are placed and what the readings hold."""
    number, die = group.number, _die_weights(group)
    upward = all(reading.from_lowest for reading in readings if reading.depth is not None)
    deepest = max(number if r.depth is None or r.from_lowest != upward else r.depth for r in readings)
    faces = sorted(((face * group.scale, weight) for face, weight in die.of.items()), reverse=not upward)
    alike = groupby(faces, lambda pair: [reading.kind(pair[0]) for reading in readings])
    kinds = [(same[0][0], sum(weight for _, weight in same)) for _, run in alike for same in [list(run)]]
    left = sum(weight for _, weight in kinds)
    states = {(0, tuple(reading.start for reading in readings)): 1}
    done: dict[Any, int] = {}
    for face, weight in kinds:
        left -= weight
        following: dict[tuple[int, tuple[Any, ...]], int] = {}
        for (placed, values), ways in states.items():
            for times, share, finished in _deals(number - placed, deepest - placed, weight, left, budget):
                new = values
                if times:
                    new = tuple(
                        r.add(v, face, times, placed) if r.from_lowest == upward or r.depth is None
                        else _add_from_far_end(r, v, face, times, number - placed - times)
                        for r, v in zip(readings, values, strict=True)
                    )  # fmt: skip
                if finished:
                    done[new] = done.get(new, 0) + ways * share
                else:
                    following[placed + times, new] = following.get((placed + times, new), 0) + ways * share
            budget.check_states(len(following) + len(done))
        states = following
    return Weights(done, die.total**number)


def _add_from_far_end(reading: Reading, value: Any, face: int, times: int, before: int) -> Any:
    """For a reading that runs against the deal. Its value so far belongs after these dice, not before them."""
    return reading.add(reading.start, face, times, before) + value


def _deals(dice: int, wanted: int, weight: int, left: int, budget: Budget) -> Iterator[tuple[int, int, bool]]:
    """Each number of the `dice` that may show this face, the ways of that, and whether the pool is then settled.

    Once `wanted` more dice are placed the rest cannot matter, so all the larger numbers are one case.
    """
    wanted = max(min(wanted, dice), 0)
    budget.spend(wanted + 1 if left else 1)
    rest = (weight + left) ** dice
    for times in range(wanted if left else 0):
        share = comb(dice, times) * weight**times
        rest -= share * left ** (dice - times)
        yield times, share, False
    yield wanted, rest, True
