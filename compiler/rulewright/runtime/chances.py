"""The exact odds of dice: of their total, of their faces, and of what is read from a pool without listing its faces."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import accumulate, groupby, repeat
from math import comb, gcd, lcm
from operator import add, floordiv, mul, sub
from typing import Any, NamedTuple

from .budget import Budget, Weights
from .dice import Dice, Group

# A die that explodes is followed until less than one part in this many is left.
_FOLLOWED = 10**15

# Up to this many dice and totals, the weights of kept dice are worked out together as the digits of one long number.
_MOST_PACKED = 200

# A power is worked out in one go if that takes no more steps than this.
_MOST_DIRECT_STEPS = 2_000_000


class Reading(NamedTuple):
    """One thing that is read from a pool: a count, a sum or some faces, which is added up from parts.

    `part(face, times, before)` is what `times` dice that show `face` add, with `before` dice ahead of them. Faces that
    have the same `kind` are alike to it, and it looks at no dice after the first `depth`.
    """

    part: Callable[[int, int, int], Any]
    kind: Callable[[int], Hashable] = int
    depth: int | None = None
    from_lowest: bool = False


def dice_odds(dice: Dice) -> dict[int, Fraction]:
    """The chance of each total, lowest first."""
    weights = total_weights(dice, Budget())
    return {total: Fraction(weights.of[total], weights.total) for total in sorted(weights.of)}


def total_weights(dice: Dice, budget: Budget) -> Weights:
    bonus, groups = dice.bonus, []
    plain: dict[int, int] = {}
    for group in dice.groups:
        number, sides, kind, keep, scale, _, reroll = group
        if kind or keep is not None or abs(scale) != 1 or reroll:
            groups.append(group)
        else:  # To take a die away is to add one, less its lowest and highest faces.
            plain[sides] = plain.get(sides, 0) + number
            bonus -= number * (sides + 1) if scale < 0 else 0
    parts = []
    for group in [*map(Group, plain.values(), plain), *groups] or [Group(0, 1)]:
        budget.check_denominator(len(group.faces), group.number)
        weights = _group_weights(group, budget) if group.scale else Weights({0: 1}, 1)
        if group.scale != 1 or bonus:
            weights = Weights({total * group.scale + bonus: w for total, w in weights.of.items()}, weights.total)
        parts.append(weights)
        bonus = 0
    return parts[0] if len(parts) == 1 else reduce(partial(_added, budget=budget), parts)


def pool_weights(dice: Dice, readings: Sequence[Reading] | None, budget: Budget) -> Weights:
    """The joint odds of some `readings` of `roll each`; with None, the odds of the list of faces itself."""
    groups = [group for group in dice.groups if group.number]
    for group in groups:
        budget.check_denominator(len(group.faces), group.number)
    # Counts and sums add up over groups. The best few faces do not.
    adds_up = len(groups) == 1 or (groups and all(reading.depth is None for reading in readings or ()))
    if readings and adds_up and all(group.keep is None for group in groups):
        return reduce(partial(_paired, _each_added, budget), [_folded(group, readings, budget) for group in groups])
    faces = Weights({(): 1}, 1)
    for group in groups:
        budget.check_states(comb(group.counted + len(group.faces) - 1, min(group.counted, len(group.faces) - 1, 50)))
        listed = _folded(group._replace(scale=1), [_kept(group, faces_reading)], budget)
        faces = _paired(partial(_with_faces, group.scale), budget, faces, listed)
    if readings is None:
        return faces
    return _paired(lambda pool, _: tuple(_read(r, pool) for r in readings), budget, faces, Weights({(): 1}, 1))


def repeated(once: Weights, times: int, budget: Budget) -> Weights:
    """The odds of the sum of `times` independent outcomes, which are numbers or rows of them. None counts as 0."""
    if not budget.rounds:
        budget.check_denominator(once.total, times)
    is_lone = type(next(iter(once.of), ())) is not tuple
    rows = [(value or 0,) if is_lone else tuple([part or 0 for part in value]) for value in once.of]
    columns = list(zip(*rows, strict=True))
    are_apart = (0,) * len(columns) in rows and all(len(line) - line.count(0) <= 1 for line in (*rows, *columns))
    if are_apart and not is_lone and len(rows) > 2 and times < 200 and not budget.rounds:
        return _counted(columns, [*once.of.values()], once.total, times, budget)
    # Each row becomes one whole number with a digit for each place, wide enough that adding never carries.
    lows = [min(column) for column in columns]
    grains = [_grain([value - low for value in column]) for column, low in zip(columns, lows, strict=True)]
    bases = [(max(column) - low) // grain * times + 1 for column, low, grain in zip(columns, lows, grains, strict=True)]
    units = [*accumulate(bases, mul, initial=1)]
    packed: dict[int, int] = {}
    for row, weight in zip(rows, once.of.values(), strict=True):
        number = sum(map(mul, map(floordiv, map(sub, row, lows), grains), units))
        packed[number] = packed.get(number, 0) + weight
    sums, total = _power(Weights(packed, once.total), times, budget)
    digits = [
        [n // unit % base * grain + start for n in sums]
        for low, base, grain, unit in zip(lows, bases, grains, units, strict=False)
        for start in [low * times]
    ]
    return Weights(dict(zip(digits[0] if is_lone else zip(*digits, strict=True), sums.values(), strict=False)), total)


def count_reading(passes: Callable[[int], bool]) -> Reading:
    return Reading(lambda face, times, _: times * passes(face), passes)


def sum_reading(depth: int | None = None, from_lowest: bool = False) -> Reading:
    """The sum of all dice, or of the `depth` highest or lowest."""
    if depth is None:
        return Reading(lambda face, times, _: face * times)
    return Reading(lambda face, times, before: face * max(0, min(times, depth - before)), int, depth, from_lowest)


def faces_reading(depth: int, from_lowest: bool = False) -> Reading:
    """The `depth` highest or lowest faces, best first."""
    return Reading(lambda face, times, before: (face,) * max(0, min(times, depth - before)), int, depth, from_lowest)


def _with_faces(scale: int, pool: tuple[int, ...], more: tuple[tuple[int, ...]]) -> tuple[int, ...]:
    return tuple(sorted((*pool, *(face * scale for face in more[0])), reverse=True))


def _kept(group: Group, reading: Callable[[int, bool], Reading]) -> Reading:
    return reading(group.counted, (group.keep or 0) < 0)


def _read(reading: Reading, pool: tuple[int, ...]) -> Any:
    faces = pool[::-1] if reading.from_lowest else pool
    return reduce(add, (reading.part(face, 1, before) for before, face in enumerate(faces)), reading.part(0, 0, 0))


def _each_added(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(add, first, second))


def _grain(steps: list[Any]) -> Any:
    """The largest number that all of some numbers are whole multiples of."""
    bottom = lcm(*[step.denominator for step in steps])
    top = gcd(*[int(step * bottom) for step in steps]) or 1
    return Fraction(top, bottom) if bottom > 1 else top


def _counted(columns: list[tuple[Any, ...]], weights: list[int], total: int, times: int, budget: Budget) -> Weights:
    """Where each outcome adds to one place of its own, or to none, every way to share the passes out is a new row."""
    budget.check_states(rows := comb(times + sum(map(any, columns)), times))
    budget.spend(2 * rows)
    dealt: list[tuple[int, tuple[Any, ...], int]] = [(times, (), 1)]
    idle = sum(weights)
    for column in columns:
        value, weight = next((pair for pair in zip(column, weights, strict=True) if pair[0]), (0, 0))
        idle -= weight
        shares = [
            [(left - n, (n * value,), comb(left, n) * weight**n) for n in range(left + 1 if weight else 1)]
            for left in range(times + 1)
        ]
        dealt = [(rest, row + more, ways * n) for left, row, ways in dealt for rest, more, n in shares[left]]
    return Weights({row: ways * idle**left for left, row, ways in dealt}, total**times)


def _power(once: Weights, times: int, budget: Budget) -> Weights:
    """For outcomes that are whole numbers from 0 up, by whichever way takes the fewest steps."""
    pairs, total = sorted(once.of.items()), once.total
    if len(pairs) < 2 and (total == 1 or not pairs):
        return Weights({value * times: 1 for value, _ in pairs}, 1)
    span = (pairs[-1][0] - pairs[0][0]) * times
    deals = comb(times + len(pairs) - 1, len(pairs) - 1) if len(pairs) < 12 and times < 1000 else _MOST_DIRECT_STEPS
    if min(2 * deals, span * len(pairs)) > _MOST_DIRECT_STEPS or (budget.rounds and total.bit_length() * times > 4000):
        budget.spend(times)
        return reduce(lambda so_far, one: budget.reduced(_added(so_far, one, budget)), repeat(once, times))
    budget.spend(min(2 * deals, span * len(pairs)))
    (low, first), *others = pairs
    if 2 * deals < span * len(pairs):
        # Deal the passes out to each outcome in turn.
        dealt = [(times, 0, 1)]
        for value, weight in others:
            shares = {
                left: [(left - n, n * value, comb(left, n) * weight**n) for n in range(left + 1)]
                for left in (range(times + 1) if len(dealt) > 1 else [times])
            }
            dealt = [(rest, got + more, ways * n) for left, got, ways in dealt for rest, more, n in shares[left]]
        rests = [*accumulate(repeat(first, times), mul, initial=1)]
        sums: dict[int, int] = {}
        for left, so_far, ways in dealt:
            so_far += left * low
            sums[so_far] = sums.get(so_far, 0) + ways * rests[left]
        return Weights(sums, total**times)
    # With g = f^n, comparing coefficients in f g' = n f' g gives each from those before it.
    budget.check_states(span)
    series, steps = [first**times], [(value - low, weight) for value, weight in others]
    for m in range(1, span + 1):
        series.append(sum([(times * j + j - m) * w * series[m - j] for j, w in steps if j <= m]) // (m * first))
    return Weights({value: ways for value, ways in enumerate(series, low * times) if ways}, total**times)


def _die_weights(group: Group, budget: Budget) -> Weights:
    if group.is_fair:
        return Weights(dict.fromkeys(group.faces, 1), len(group.faces))
    first = {face: weight for face in group.faces if (weight := group.weight(face))}
    total = sum(first.values())
    if group.kind != "!":
        return budget.reduced(Weights(first, total))
    sides, rounds = group.sides, 1
    while sides**rounds < _FOLLOWED * group.number * (2 if group.reroll else 1) or rounds < 2:
        rounds += 1
    budget.check_states(sides * rounds)
    top, later = first.pop(sides), sides ** (rounds - 1)
    more = {n * sides + f: top * sides ** (rounds - n - 1) for n in range(1, rounds) for f in range(1, sides)}
    return Weights({face: weight * later for face, weight in first.items()} | more, total * later)


def _group_weights(group: Group, budget: Budget) -> Weights:
    budget.check_states(group.counted * len(group.faces))
    if (
        0 < group.counted < group.number <= _MOST_PACKED
        and not (group.kind or group.reroll)
        and group.counted * group.sides <= _MOST_PACKED
    ):
        return _best_totals(group, budget)
    if group.counted < group.number:
        kept = _folded(group._replace(scale=1), [_kept(group, sum_reading)], budget)
        return Weights({total: weight for (total,), weight in kept.of.items()}, kept.total)
    die = _die_weights(group, budget)
    if group.reroll and group.kind != "!" and group.number:
        return repeated(die, group.number, budget)
    if group.kind in ("!", "66") or not group.number:
        result = Weights({0: 1}, 1)
        for _ in range(group.number):
            result = _added(result, die, budget)
            if group.kind == "!":
                # Throws with many explosions in all are far too rare to matter, and would swell the work. Rounding
                # down to this grid drops them, and leaves exact the chance of any total that few explosions give.
                budget.check_denominator(grid := min(result.total, die.total**2 * group.sides**group.number))
                step, least = result.total // grid, result.total // (_FOLLOWED * 10**4 * group.number * group.sides)
                result = Weights({total: weight // step for total, weight in result.of.items() if weight > least}, grid)
        return result
    budget.spend(group.number * die.total)
    ways = _fair_totals(group.number, die.total)
    return Weights(dict(enumerate(ways, group.number * group.faces[0])), die.total**group.number)


def _fair_totals(n: int, s: int) -> Sequence[int]:
    """The ways that n dice of s sides make each total: the coefficients of f = ((1 - x^s) / (1 - x))^n.

    Comparing coefficients in (1 - x)(1 - x^s) f' = n (1 - s x^(s-1) + (s - 1) x^s) f gives each from three before it.
    """
    size = n * (s - 1) + 1
    ways = [0] * (s + 1) + [1]
    for m in range(1, (size + 1) // 2):
        ways.append(((m - 1 + n) * ways[-1] + (m - s - n * s) * ways[-s] + (n * s - n + s + 1 - m) * ways[-s - 1]) // m)
    del ways[: s + 1]
    return ways + ways[: size // 2][::-1]


def _best_totals(group: Group, budget: Budget) -> Weights:
    """The totals of the few highest or lowest dice, by the face of the last die kept and how many dice beat it.

    Each total has a digit in one long number, so a die more is a multiplication.
    """
    number, sides, kept = group.number, group.sides, group.counted
    width = (total := sides**number).bit_length()
    budget.spend(sides * kept * (10 + kept * sides // 20))
    packed = better = 0
    for face in range(sides - 1, -1, -1):  # Counted from 0.
        sums = 0
        short = 0  # The ways that the other dice show this face or less, but too few of them show this one.
        for above in range(kept - 1, -1, -1):
            rest = number - above
            short = short * (face + 1) + comb(rest - 1, number - kept) * face ** (number - kept + 1)
            sums = sums * better + comb(number, above) * ((face + 1) ** rest - short)
        packed += sums << width * face * kept
        better = (better + 1) << width
    ways = [packed >> width * place & (1 << width) - 1 for place in range(kept * (sides - 1) + 1)]
    return Weights(dict(enumerate(ways if (group.keep or 0) > 0 else reversed(ways), kept)), total)


def _added(first: Weights, second: Weights, budget: Budget) -> Weights:
    """As `_paired` with addition, which is common enough to be spared a call for each pair."""
    budget.spend(len(first.of) * len(second.of) + 5)
    if len(first.of) > len(second.of):
        first, second = second, first
    weights: dict[int, int] = {}
    known, pairs = weights.get, second.of.items()
    for a, a_weight in first.of.items():
        for b, b_weight in pairs:
            b += a
            weights[b] = known(b, 0) + a_weight * b_weight
        budget.check_states(len(weights))
    return Weights(weights, first.total * second.total)


def _paired(combine: Callable[[Any, Any], Any], budget: Budget, first: Weights, second: Weights) -> Weights:
    budget.spend(3 * len(first.of) * len(second.of) + 5)
    weights: dict[Any, int] = {}
    for a, a_weight in first.of.items():
        for b, b_weight in second.of.items():
            both = combine(a, b)
            weights[both] = weights.get(both, 0) + a_weight * b_weight
        budget.check_states(len(weights))
    return Weights(weights, first.total * second.total)


def _folded(group: Group, readings: Sequence[Reading], budget: Budget) -> Weights:
    """Deals the dice out to each kind of face in turn, keeping only how many are placed and what the readings hold."""
    number, die, is_lone = group.number, _die_weights(group, budget), len(readings) == 1
    budget.check_denominator(die.total, number)
    upward = all(reading.from_lowest for reading in readings if reading.depth is not None)
    deepest = max(number if r.depth is None or r.from_lowest != upward else r.depth for r in readings)
    faces = sorted(((face * group.scale, weight) for face, weight in die.of.items()), reverse=not upward)
    alike = groupby(faces, lambda pair: [reading.kind(pair[0]) for reading in readings])
    kinds = [(same[0][0], sum(weight for _, weight in same)) for _, run in alike for same in [list(run)]]
    left = sum(weight for _, weight in kinds)

    def parts(face: int, times: int, placed: int) -> Any:
        each = [r.part(face, times, placed if r.from_lowest == upward else number - placed - times) for r in readings]
        return each[0] if is_lone else each

    combine: Any = add if is_lone else _each_added
    states = {0: {combine(*[parts(0, 0, 0)] * 2): 1}}  # The values so far, by how many dice are placed.
    done: dict[Any, int] = {}
    for face, weight in kinds:
        left -= weight
        before, states = states, {}
        for placed, values in before.items():
            for times, share, settles in _deals(number - placed, deepest - placed, weight, left):
                budget.spend(2 * len(values) * len(readings) + 10)
                part, after = parts(face, times, placed), done if settles else states.setdefault(placed + times, {})
                for value, ways in values.items():
                    new = combine(value, part)
                    after[new] = after.get(new, 0) + ways * share
                budget.check_states(len(after))
    settled = {(value,) if is_lone else value: ways for value, ways in done.items()}
    if any(reading.from_lowest != upward and reading.depth is not None for reading in readings):
        # Faces that are read from the far end were met in the wrong order.
        turned = [reading.from_lowest != upward for reading in readings]
        settled = {
            tuple(v[::-1] if turn and type(v) is tuple else v for v, turn in zip(values, turned, strict=True)): ways
            for values, ways in settled.items()
        }
    return Weights(settled, die.total**number)


def _deals(dice: int, wanted: int, weight: int, left: int) -> Iterator[tuple[int, int, bool]]:
    """Each number of the `dice` that may show this face, the ways of that, and whether the pool is then settled.

    Once `wanted` more dice are placed the rest cannot matter, so all the larger numbers are one case.
    """
    wanted = max(min(wanted, dice), 0)
    rest, share, others = (weight + left) ** dice, 1, left**dice
    for times in range(wanted if left else 0):
        rest -= share * others
        yield times, share, False
        share, others = share * weight * (dice - times) // (times + 1), others // left
    yield wanted, rest, True
