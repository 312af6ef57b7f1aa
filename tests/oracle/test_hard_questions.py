"""The hard questions of the benchmarks, against arithmetic or a plain recursion, and within a budget of steps."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb
from pathlib import Path
from random import Random

import pytest

from oracle.resolvers import loaded
from rulewright.runtime.odds.asking import Approximation

HARD = loaded((Path(__file__).parents[1] / "benchmarks" / "hard.rules").read_text(encoding="utf-8"))


def at_most(target):
    return Fraction(sum(sum(faces) <= target for faces in product(range(1, 7), repeat=3)), 216)


def blow(skill, dodge, armor):
    lands = at_most(skill) * (1 - at_most(dodge))
    harms = Counter({0: 1 - lands})
    for faces in product(range(1, 7), repeat=2):
        harms[max(0, sum(faces) + 1 - armor)] += lands / 36
    return harms


def chance_to_win(hp, we_start, number=Fraction):
    ours, theirs = ({harm: number(p) for harm, p in blow(*side).items()} for side in ((14, 8, 3), (12, 9, 2)))

    @cache
    def wins(own, other):
        ends = (
            p * q * (we_start if dealt >= other and taken >= own else after(own - taken, other - dealt))
            for (dealt, p), (taken, q) in product(ours.items(), theirs.items())
            if dealt or taken
        )
        return sum(ends) / (1 - ours[0] * theirs[0])

    def after(own, other):
        return 1 if other <= 0 else 0 if own <= 0 else wins(own, other)

    return wins(hp, hp)


def test_a_duel_and_rolled_initiative_are_exact():
    assert HARD.odds.duel(9, of="won")[True] == chance_to_win(9, 1)
    assert HARD.odds.initiative(9, of="won")[True] == chance_to_win(9, Fraction(26, 36))


def test_floating_point_keeps_within_its_margin():
    class Impatient(Approximation):
        def timer(self, method):
            return lambda: method == "exact"

    found = HARD.odds.duel(50, of="won", approximate=Impatient())
    assert found.estimate.method == "floating point" and found.estimate.margin < 1e-15
    assert 0 <= HARD.odds.duel(50, of="won")[True] - found[True] <= found.estimate.margin
    assert float(found[True]) == pytest.approx(chance_to_win(50, 1, float), abs=1e-12)


def test_sampling_is_labelled_and_repeats():
    with pytest.raises(HARD.LimitError):
        HARD.odds.duel(9, of="won", budget=100)
    first, again = (HARD.odds.duel(9, of="won", budget=100, approximate=Approximation(2000)) for _ in range(2))
    assert dict(first) == dict(again) and first.estimate.samples == 2000
    assert abs(first[True] - chance_to_win(9, 1)) < 2 * first.estimate.margin
    assert HARD.odds.duel(9, of="won", approximate=True).estimate is None


def test_sixty_dice_are_a_binomial():
    p = Fraction(4, 6) * Fraction(7, 6) * Fraction(3, 6) * Fraction(4, 6)
    assert dict(HARD.odds.unsaved(of="wounds", budget=10**6)) == {
        n: comb(60, n) * p**n * (1 - p) ** (60 - n) for n in range(61)
    }


def test_volleys_put_their_share_on_each_location():
    missiles = 2 * Fraction(26, 36) * Fraction(3 * 6 + 3 * 9 + 20 * 12 + 7 * 16 + 3 * 20, 36)
    spread = HARD.odds.volleys(budget=10**6)
    means = [sum(harm[place] * chance for harm, chance in spread.items()) for place in range(4)]
    assert means == [missiles * Fraction(ways, 36) for ways in (1, 17, 9, 9)]


def test_the_best_of_three_exploding_dice():
    odds = HARD.odds.best_of_three(budget=10**5)
    assert odds[9] == Fraction(9**3 - 8**3, 10**3) and odds[11] == Fraction(91**3 - 90**3, 100**3)


def test_the_rounds_of_a_melee_agree_with_play():
    rng = Random(1)
    played = sum(HARD.melee(3, rng=rng).rounds for _ in range(4000)) / 4000
    assert float(HARD.odds.melee(3, of="rounds").mean) == pytest.approx(played, abs=0.06)


FILTERS = """
rule sieve(dice):
  result kept = 0
  result sixes = 0
  hits = ()
  for each face in roll each (dice)d6:
    if face = 1: face = roll d6
    if face >= 3: hits = append(hits, face)
  for each hit in hits:
    if roll d6 >= 4: kept = kept + 1
  sixes = count(hits = 6)
"""


def test_lists_that_are_only_filtered_and_counted_are_never_made():
    odds = loaded(FILTERS).odds.sieve
    assert odds(60, of="kept", budget=10**5).mean == 60 * Fraction(4, 6) * Fraction(7, 6) / 2
    assert odds(60, of="sixes", budget=10**5)[60] == Fraction(7, 36) ** 60
