"""The odds of mechanics from many games, against icepool or against equations that are solved here."""

from fractions import Fraction

import icepool
import pytest
from icepool import Again, Die, Reroll, d4, d6, d8, d10, d20, d100

from oracle.resolvers import loaded

CUT_OFF = Fraction(1, 10**12)


def chances(die):
    return {value: Fraction(ways, die.denominator()) for value, ways in die.items() if ways}


def risk_losses(attack, defence):
    return sum(a <= d for a, d in zip(attack[::-1], defence[::-1], strict=False))


def blades(pool):
    return 3 if pool[-2:] == (6, 6) else 2 if pool[-1] == 6 else int(pool[-1] >= 4)


def duel_round(ours, theirs, total):
    if not ours or not theirs:
        return ours, theirs
    return {1: (ours - 1, theirs), 2: (ours - 1, theirs), 3: (min(ours + 1, 3), min(theirs + 1, 3))}.get(
        total, (ours, theirs - 1)
    )


def death_save(state, total):
    passed, failed = state
    if 3 in state:
        return state
    return (
        (3, 0) if total == 20 else (passed + 1, failed) if total >= 10 else (passed, min(failed + 1 + (total == 1), 3))
    )


def craps(first):
    if first in (2, 3, 12, 7, 11):
        return int(first in (7, 11))
    return (2 @ d6).map(lambda total: 1 if total == first else 0 if total == 7 else Reroll)


EXACT = {
    "ability score": ("rule it = roll 4d6kh3", lambda: d6.highest(4, 3)),
    "keep three of ten": ("rule it = roll 10d10kh3", lambda: d10.highest(10, 3)),
    "a hundred dice": ("rule it = roll 100d6", lambda: 100 @ d6),
    "advantage against disadvantage": (
        "rule it = roll 2d20kh1 - roll 2d20kl1",
        lambda: d20.highest(2) - d20.lowest(2),
    ),
    "fate": ("rule it = roll 4dF + 2 - roll 4dF", lambda: 8 @ Die([-1, 0, 1]) + 2),
    "d66": ("rule it = roll d66", lambda: d6 * 10 + d6),
    "percentile margin": ("rule it = (65 - roll d%) / 10 rounded down", lambda: (65 - d100) // 10),
    "scaled and mixed": ("rule it = roll (1d6 * 10 + 2d4 - 1d8)", lambda: d6 * 10 + 2 @ d4 - d8),
    "dice of dice": ("rule it = roll (roll 1d4)d6", lambda: d4 @ d6),
    "successes": ("rule it = count(roll each 30d10 >= 8)", lambda: 30 @ (d10 >= 8)),
    "ones cancel": (
        """
        rule it:
          result value = 0
          pool = roll each 12d10
          value = count(pool >= 7) + count(pool = 10) - count(pool = 1)
        """,
        lambda: 12 @ Die([-1, 0, 0, 0, 0, 0, 1, 1, 1, 2]),
    ),
    "middle die": ("rule it = nth(roll each 5d20, 3) + 0", lambda: d20.middle(5)),
    "spread of a pool": (
        """
        rule it:
          result value = 0
          pool = roll each 5d8
          value = sum(highest(pool, 2)) - lowest(pool)
        """,
        lambda: d8.pool(5)[-1, 0, 0, 1, 1].sum(),
    ),
    "best two of mixed dice": (
        "rule it = sum(highest(roll each (2d6 + 1d8 + 1d10), 2))",
        lambda: icepool.highest(d6, d6, d8, d10, keep=2),
    ),
    "action roll": (
        """
        rule it:
          result value = 0
          pool = roll each 4d6
          if count(pool = 6) >= 2: value = 3
          else if highest(pool) = 6: value = 2
          else if highest(pool) >= 4: value = 1
        """,
        lambda: d6.pool(4).expand().map(blades, star=False),
    ),
    "opposed pools, die by die": (
        """
        rule it:
          result value = 0
          attack = roll each 3d6
          defence = roll each 2d6
          for each place in 1 to 2:
            if nth(attack, place) <= nth(defence, place): value = value + 1
        """,
        lambda: icepool.map(risk_losses, d6.pool(3), d6.pool(2), star=False),
    ),
    "dice that beat the other pool's best": (
        "rule it = count(roll each 6d6 > highest(roll each 4d6))",
        lambda: d6.highest(4).map(lambda best: 6 @ (d6 > best)),
    ),
    "hit, wound and save": (
        """
        rule it:
          result value = 0
          hits = count(roll each 10d6 >= 3)
          wounds = count(roll each (hits)d6 >= 4)
          repeat count(roll each (wounds)d6 < 5) times: value = value + roll 1d3
        """,
        lambda: (((10 @ (d6 >= 3)) @ (d6 >= 4)) @ (d6 < 5)) @ icepool.d3,
    ),
    "criticals double the dice": (
        """
        rule it:
          result value = 0
          natural = roll d20
          if natural = 20: value = roll 4d6 + 3
          else if natural > 1 and natural + 5 >= 15: value = roll 2d6 + 3
        """,
        lambda: d20.map(lambda n: 4 @ d6 + 3 if n == 20 else 2 @ d6 + 3 if n >= 10 else 0),
    ),
    "a table that rolls again": (
        """
        table loot:
          | 2d6   | gold        |
          | 2-6   | {roll 1d4}  |
          | 7     | {roll loot} |
          | 8-12  | 10          |
        rule it = roll loot
        """,
        lambda: (2 @ d6).map(lambda n: Reroll if n == 7 else d4 if n < 7 else 10),
    ),
    "rolling for a point": (
        """
        rule it:
          result value = 0
          point = roll 2d6
          if point in (7, 11): value = 1
          if point in (2, 3, 7, 11, 12): stop
          total = roll 2d6
          while total not in (7, point): total = roll 2d6
          if total = point: value = 1
        """,
        lambda: (2 @ d6).map(craps),
    ),
    "death saves": (
        """
        rule it:
          result value = 0
          passed = 0
          while passed < 3 and value < 3:
            total = roll d20
            if total = 20:
              value = 0
              stop
            if total >= 10: passed = passed + 1
            else: value = value + (if total = 1 then 2 else 1) but at most 3
        """,
        lambda: Die([(0, 0)]).map(death_save, d20, repeat=6, star=False).marginals[1],
    ),
    "a duel with healing": (
        """
        rule it:
          result value = 3
          theirs = 3
          while value > 0 and theirs > 0:
            total = roll 1d6
            if total <= 2: value = value - 1
            else if total = 3:
              value = value + 1 but at most 3
              theirs = theirs + 1 but at most 3
            else: theirs = theirs - 1
        """,
        lambda: Die([(3, 3)]).map(lambda s, n: duel_round(*s, n), d6, repeat="inf", star=False).marginals[0],
    ),
}

ENDLESS = {
    "an exploding die": ("rule it = roll d6!", lambda: d6.explode(depth=30)),
    "several exploding dice": ("rule it = roll 3d6!", lambda: 3 @ d6.explode(depth=30)),
    "a trait die and a wild die": (
        "rule it = max(roll d8!, roll d6!)",
        lambda: icepool.highest(d8.explode(depth=30), d6.explode(depth=30)),
    ),
    "roll and keep": (
        "rule it = sum(highest(roll each 4d10!, 2))",
        lambda: d10.explode(depth=17).highest(4, 2),
    ),
    "tens roll again": (
        """
        rule again(pool) =
          0 when pool = 0
          otherwise die + again(pool - 1)
        table face:
          | 1d10 | successes         |
          | 1-7  | 0                 |
          | 8-9  | 1                 |
          | 10   | {1 + roll face}   |
        rule die = roll face
        rule it = again(5)
        """,
        lambda: 5 @ Die([0] * 7 + [1, 1, 1 + Again], again_depth=30),
    ),
    "turns until a six": (
        """
        rule it:
          result value = 1
          while roll 1d6 < 6: value = value + 1
        """,
        lambda: Die({turns: 5 ** (turns - 1) * 6 ** (300 - turns) for turns in range(1, 301)}),
    ),
    "roll twice": (
        """
        table hoard:
          | 1d10 | gems                      |
          | 1-6  | 0                         |
          | 7-9  | 1                         |
          | 10   | {roll hoard + roll hoard} |
        rule it = roll hoard
        """,
        lambda: twice(),
    ),
}


def twice():
    """With G the generating function of the gems, G = 0.6 + 0.3 x + 0.1 G^2. Iterating it converges on G."""
    gems = [0.0] * 60
    for _ in range(60):
        gems = [sum(gems[k] * gems[n - k] for k in range(n + 1)) / 10 + (0.6, 0.3, 0)[min(n, 2)] for n in range(60)]
    return Die({count: round(chance * 10**18) for count, chance in enumerate(gems)})


def odds_of_it(text):
    return loaded(text).odds.it(of="value" if "result value" in text else None)


@pytest.mark.parametrize("name", EXACT)
def test_exact_odds(name):
    text, die = EXACT[name]
    odds = odds_of_it(text)
    assert dict(odds) == chances(die())
    assert odds.unresolved == 0
    assert odds.mean == die().mean()


@pytest.mark.parametrize("name", ENDLESS)
def test_what_can_grow_without_end_is_followed_to_the_cut_off(name):
    text, die = ENDLESS[name]
    odds, expected = odds_of_it(text), chances(die())
    assert 0 < odds.unresolved < CUT_OFF
    assert sum(odds.values()) + odds.unresolved == 1
    assert sum(abs(odds[value] - expected.get(value, 0)) for value in {*odds, *expected}) < CUT_OFF


def test_nothing_is_rescaled_at_the_cut_off():
    odds = odds_of_it("rule it = roll d6!")
    assert (odds[5], odds[6], odds[7], odds[13]) == (Fraction(1, 6), 0, Fraction(1, 36), Fraction(1, 216))


def test_tables_that_roll_on_one_another():
    odds = loaded("""
        table road:
          | 1d6 | met: text      |
          | 1-3 | Pedlar         |
          | 4-6 | {roll woods}   |
        table woods:
          | 1d6 | met: text      |
          | 1-2 | Wolf           |
          | 3   | {roll woods}   |
          | 4-6 | {roll road}    |
        """).odds
    # For the wolf: road = woods / 2, and woods = 1/3 + woods / 6 + road / 2.
    assert dict(odds.woods()) == {"Wolf": Fraction(4, 7), "Pedlar": Fraction(3, 7)}
    assert dict(odds.road()) == {"Wolf": Fraction(2, 7), "Pedlar": Fraction(5, 7)}


def test_a_long_cycle_of_rolling_again_is_solved():
    odds = loaded("""
        rule ruin(purse) =
          no when purse = 0
          yes when purse = 150
          otherwise ruin(if roll 1d2 = 1 then purse + 1 else purse - 1)
        """).odds
    assert dict(odds.ruin(50)) == {True: Fraction(1, 3), False: Fraction(2, 3)}


@pytest.mark.parametrize(
    ("before", "start"),
    [
        ("hits = 0", Die([0])),
        ("hits = 2", Die([2])),
        ("if roll 1d2 = 1: hits = 5", Die([0, 5])),
        ("repeat 2 times: hits = hits + roll 1d4", 2 @ d4),
    ],
)
def test_a_tally_adds_to_what_came_before(before, start):
    odds = loaded(f"""
        rule volley:
          result hits = 0
          {before}
          repeat 3 times:
            if roll 1d6 >= 5: hits = hits + 1
        """).odds
    assert dict(odds.volley(of="hits")) == chances(start + 3 @ Die([0, 0, 1]))


def test_rolls_that_decide_whether_to_roll_at_the_deepest_nesting_allowed():
    test, chance = "roll 1d2 = 1", Fraction(1, 2)
    for _ in range(48):
        test, chance = f"(roll 1d2 = 1 or roll 1d2 = 1 and {test})", Fraction(1, 2) + chance / 4
    blocks = "".join(f"{'  ' * depth}if roll 1d2 = 1 and roll 1d2 = 1:\n" for depth in range(1, 16))
    odds = loaded(f"rule it:\n  result x = no\n{blocks}{'  ' * 16}x = {test}").odds
    assert odds.it(of="x")[True] == chance / 4**15


def test_gamblers_ruin():
    odds = loaded("""
        rule play(stake, goal):
          result won = no
          while stake > 0 and stake < goal:
            stake = if roll 1d3 = 1 then stake + 1 else stake - 1
          won = stake = goal
        """).odds
    assert odds.play(7, 40, of="won")[True] == Fraction(2**7 - 1, 2**40 - 1)


def test_the_chance_of_never_ending_is_unresolved():
    odds = loaded("""
        rule maze:
          result room = roll 1d4
          while room > 1:
            if room = 2: room = roll 1d3
            else: room = 2 + roll 1d2
        rule after_the_maze:
          result coin = roll 1d2
          visit = maze
        table echo:
          | 1d2 | sound       |
          | 1-2 | {roll echo + 0} |
        rule stuck(trapped: yes/no) = if trapped then stuck(roll 1d2 > 0) else 1
        rule trap = stuck(roll 1d6 = 1)
        """).odds
    # Rooms 3 and 4 lead only to each other, and room 2 leads out half of the time.
    assert dict(odds.maze(of="room")) == {1: Fraction(3, 8)}
    assert odds.maze().unresolved == Fraction(5, 8)
    assert dict(odds.after_the_maze(of="coin")) == {1: Fraction(3, 16), 2: Fraction(3, 16)}
    assert (dict(odds.echo()), odds.echo().unresolved) == ({}, 1)
    assert (dict(odds.trap()), odds.trap().unresolved) == ({1: Fraction(5, 6)}, Fraction(1, 6))


def test_past_the_budget_comes_a_refusal_that_names_the_place():
    game = loaded("""
        rule tangle "The tangle":
          result value = 0
          first = roll 1d100
          second = roll 1d100
          value = first * second + first - second
        """)
    with pytest.raises(game.LimitError, match=r"budget of 5,000 steps.*The tangle \(game\.rules, line 1\).*Try"):
        game.odds.tangle(budget=5000)
    assert game.odds.tangle(of="value", budget=10**6).mean == Fraction(101, 2) ** 2
