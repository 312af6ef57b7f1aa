"""Dice against every throw of their faces."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from rulewright.runtime import Dice
from rulewright.runtime.budget import Budget
from rulewright.runtime.chances import count_reading, dice_odds, faces_reading, pool_weights, sum_reading
from rulewright.runtime.situations import BaseSituation

D66 = [10 * tens + ones for tens in range(1, 7) for ones in range(1, 7)]

# The faces of one die, how many are thrown, and which count once they are sorted from the lowest.
GROUPS = {
    "1d1": ([1], 1, slice(None)),
    "3d1": ([1], 3, slice(None)),
    "5d2": ([1, 2], 5, slice(None)),
    "4d5": (range(1, 6), 4, slice(None)),
    "3dF": ([-1, 0, 1], 3, slice(None)),
    "2d66": (D66, 2, slice(None)),
    "4d4kh3": (range(1, 5), 4, slice(1, None)),
    "4d3kl2": (range(1, 4), 4, slice(2)),
    "2d3kh5": (range(1, 4), 2, slice(None)),
}


def pools(text):
    faces, number, kept = GROUPS[text]
    return [sorted(throw)[kept][::-1] for throw in product(faces, repeat=number)]


def chances(outcomes):
    return {outcome: Fraction(ways, len(outcomes)) for outcome, ways in Counter(outcomes).items()}


@pytest.mark.parametrize("text", GROUPS)
def test_totals(text):
    dice, totals = Dice.parse(text), [sum(pool) for pool in pools(text)]
    assert dice_odds(dice) == chances(totals)
    assert dice_odds(3 - dice * 2) == chances([3 - total * 2 for total in totals])
    assert {total for total in range(-9, 140) if dice.groups[0].can_show(total)} == set(totals)


@pytest.mark.parametrize(("number", "sides"), list(product([2, 3, 5], [1, 2, 3, 6])))
def test_every_number_of_dice_kept(number, sides):
    throws = [sorted(throw) for throw in product(range(1, sides + 1), repeat=number)]
    for kept in range(1, number + 1):
        assert dice_odds(Dice.parse(f"{number}d{sides}kh{kept}")) == chances([sum(each[-kept:]) for each in throws])
        assert dice_odds(Dice.parse(f"{number}d{sides}kl{kept}")) == chances([sum(each[:kept]) for each in throws])


@pytest.mark.parametrize("sides", [200, 201])
def test_the_best_of_many_large_dice(sides):
    # The highest of 30 is n when all are n or less, but not all are less.
    expected = {n: Fraction(n**30 - (n - 1) ** 30, sides**30) for n in range(1, sides + 1)}
    assert dice_odds(Dice.parse(f"30d{sides}kh1")) == expected


@pytest.mark.parametrize("scale", [1, 2, 0, -1])
@pytest.mark.parametrize("text", GROUPS)
def test_pools(text, scale):
    thrown = [tuple(sorted((face * scale for face in pool), reverse=True)) for pool in pools(text)]
    ways = [
        (count_reading(lambda face: face >= 2), lambda pool: sum(face >= 2 for face in pool)),
        (sum_reading(), sum),
        (sum_reading(2), lambda pool: sum(pool[:2])),
        (sum_reading(1, from_lowest=True), lambda pool: pool[-1]),
        (faces_reading(2), lambda pool: pool[:2]),
        (faces_reading(2, from_lowest=True), lambda pool: pool[::-1][:2]),
    ]
    for chosen in [None, *([way] for way in ways), *product(ways, repeat=2)]:
        weights, total = pool_weights(Dice.parse(text) * scale, chosen and [way[0] for way in chosen], Budget())
        expected = [tuple(read(pool) for _, read in chosen) if chosen else pool for pool in thrown]
        assert {outcome: Fraction(weight, total) for outcome, weight in weights.items() if weight} == chances(expected)


@pytest.mark.parametrize(("number", "sides"), list(product([1, 2, 3], [2, 3, 4, 6])))
def test_what_exploding_dice_can_show(number, sides):
    one = [total for total in range(1, 30) if total % sides]
    (group,) = Dice.parse(f"{number}d{sides}!").groups
    possible = {sum(throw) for throw in product(one, repeat=number)}
    assert [total for total in range(30) if group.can_show(total)] == sorted(n for n in possible if n < 30)


@pytest.mark.parametrize("text", ["3d6+1", "4d6kh3", "20d2", "2d4!", "d66", "4dF", "1d4x10-1d6"])
def test_throws_follow_the_odds(text):
    dice, s = Dice.parse(text), BaseSituation().but(_rng=Random(1), _thrown=[])
    seen, odds = Counter(s.roll(dice, "") for _ in range(5000)), dice_odds(dice)
    assert seen.keys() <= odds.keys()
    assert max(abs(seen[total] / 5000 - chance) for total, chance in odds.items()) < 0.02


@pytest.mark.parametrize(
    ("typed", "printed"),
    [("3D", "3d6"), ("d20", "1d20"), ("2d6 − 1", "2d6-1"), ("d%", "1d100"), ("(1d6+1)x2", "1d6x2+2"), ("-4", "-4")],
)
def test_dice_as_text(typed, printed):
    assert str(Dice.parse(typed)) == printed
    assert Dice.parse(printed) == Dice.parse(typed)


@pytest.mark.parametrize("typed", ["", "d", "2d6+", "2 3d6", "2d6d6", "1.5d6", "dF!"])
def test_other_text_is_not_dice(typed):
    with pytest.raises(ValueError):
        Dice.parse(typed)
