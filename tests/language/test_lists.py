"""Queries, order, draws, and leaving a loop."""

from fractions import Fraction
from math import comb, prod

import pytest

from language.games import by_hand, value_of

SQUAD = """
    choice Wound: fine, hurt, down
    record Figure:
      name: text
      rep: whole
      alive = yes
      reach: yards = 1 yd
    fact squad: list of Figure = (Figure("b", 4), Figure("A", 3, no), Figure("c", 5, reach: 6 ft), Figure("d", 4))
    fact level = 100
    rule doubled = level * 2
"""
VALUES = {
    "(f.rep + 1 for each f in squad when f.alive)": (5, 6, 5),
    "count(f for each f in squad when f.alive)": 3,
    "sum(n * n for each n in 1 to 4)": 30,
    "(n for each n in 3 to 2)": (),
    "((a * b for each b in 1 to a) for each a in 1 to 2)": ((1,), (2, 4)),
    "sum(sum(n for each n in 1 to n) for each n in 1 to 3)": 10,
    "sum(doubled for each level in 1 to 3) + doubled": 212,
    "(level.rep for each level in squad when level.rep < 4)": (3,),
    "sum(f.reach for each f in squad) / 1 ft": 15,
    "(w is hurt for each w in members(Wound))": (False, True, False),
    "(2 for each n in 1 to 2)": (2, 2),
    "count((f.rep for each f in squad) >= 4)": 3,
    "sorted((3, 1, 2))": (1, 2, 3),
    "sorted((down, fine))": ("fine", "down"),
    "sorted(squad, by: rep).name": ("A", "b", "d", "c"),
    "sorted(squad, by: name).rep": (3, 4, 5, 4),
    "highest(squad, by: reach).name": "c",
    "highest(squad, 3, by: rep).name": ("c", "b", "d"),
    "lowest((f for each f in squad when f.alive), by: rep).name": "b",
    "without((1, 2, 1, 3, 1), (1, 3, 1, 9))": (2, 1),
    "without(members(Wound), hurt)": ("fine", "down"),
    "without(squad, highest(squad, by: rep)).name": ("b", "A", "d"),
    "(remainder(7, 3), remainder(-7, 3), remainder(7, -3), remainder(7/2, 1))": (1, 2, -2, Fraction(1, 2)),
    "remainder(7 ft, 2 yd) = 1 ft": True,
    "(shift(fine, +1), shift(hurt, 5), shift(hurt, -5), shift(down, 0))": ("hurt", "down", "fine", "down"),
}


@pytest.mark.parametrize("expression", VALUES)
def test_value(folder, expression):
    assert value_of(folder.load(f"{SQUAD}    rule it = {expression}\n")) == VALUES[expression]


def test_a_query_tests_and_then_gives_each_item_in_turn(folder):
    game = folder.load("rule it = (roll 1d4 * n for each n in 1 to 3 when roll 1d2 = 1)\n")
    assert value_of(game, rolls=[1, 4, 2, 1, 3]) == (4, 9)
    assert dict(game.odds.it()) == by_hand(game)


def test_a_fact_that_a_query_goes_through_is_not_asked_for(folder):
    game = folder.load("fact level: whole\nrule doubled = level * 2\nrule it = sum(doubled for each level in 1 to 3)\n")
    assert value_of(game) == 12


def test_an_authors_names_win(folder):
    game = folder.load("""
        unit use, uses
        unit by
        unit for
        fact repeating = 1
        fact weighted: 0 by to 5 by = 2 by
        rule draw(a, b) = a + b
        rule sorted(x) = -x
        rule it = (draw(1, 2), sorted(repeating), 1/2 use / 1 use, weighted / 1 by, (2 for) / 1 for)
    """)
    assert game.it() == (3, -1, Fraction(1, 2), 2, 2)


@pytest.mark.parametrize(
    "expression", ["count(n for each n in 1 to 10^9)", "sum(sum(a for each a in 1 to 9999) for each b in 1 to 9999)"]
)
def test_a_huge_query_is_refused(folder, expression):
    game = folder.load(f"rule it = {expression}\n")
    with pytest.raises(game.LimitError):
        game.it()


RANKS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"]
SUITS = ["clubs", "diamonds", "hearts", "spades"]
CARDS = (
    f"choice Rank: {', '.join(RANKS)}, wild\nchoice Suit: {', '.join(SUITS)}, none\nchoice Card:\n"
    "  | card | rank: Rank | suit: Suit | points |\n"
    + "".join(f"  | {r} of {s} | {r} | {s} | {n + 2} |\n" for n, r in enumerate(RANKS) for s in SUITS)
    + "  | red joker | wild | none | 0 |\n  | black joker | wild | none | 0 |\n"
    "rule deck = members(Card)\nrule plain = (c for each c in deck when c.rank is not wild)\n"
    "rule paired(cards: list of Card) =\n  yes when count(union(cards.rank)) < count(cards)\n  otherwise no\n"
)
JOKER = 1 - Fraction(comb(52, 4), comb(54, 4))
PAIR = 1 - Fraction(comb(13, 5) * 4**5, comb(52, 5))


@pytest.mark.parametrize(
    ("drawn", "test", "chance"),
    [
        ("deck, 4", "count(hand.rank = wild) > 0", JOKER),
        ("deck, 4", "red_joker in hand or black_joker in hand", JOKER),
        ("deck, 4", "wild in hand.rank", JOKER),
        ("deck, 4", "count(c for each c in hand when c in (red_joker, black_joker)) >= 1", JOKER),
        ("deck, 4", "lowest(hand.points) = 0", JOKER),
        ("plain, 5", "count(union(hand.rank)) < 5", PAIR),
        ("plain, 5", "paired(hand)", PAIR),
        ("plain, 5", "count(r for each r in members(Rank) when count(hand.rank = r) >= 2) > 0", PAIR),
        ("plain, 5", "max(count(hand.rank = c.rank) for each c in hand) >= 2", PAIR),
        ("plain, 5", "count(union(hand.suit)) = 1", Fraction(4 * comb(13, 5), comb(52, 5))),
        ("plain, 26", "count(hand.suit = hearts) = 0", Fraction(comb(39, 26), comb(52, 26))),
    ],
)
def test_the_odds_of_a_counted_hand_fit_a_small_budget(folder, drawn, test, chance):
    game = folder.load(
        f"{CARDS}rule it:\n  result hand: list of Card = ()\n  result got = no\n"
        f"  hand = draw({drawn})\n  got = {test}\n"
    )
    assert game.odds.it(of="got", budget=1_500_000)[True] == chance


SMALL = """
choice Card:
  | card | rank | red |
  | a    | 1    | yes |
  | b    | 1    | no  |
  | c    | 2    | yes |
  | d    | 3    | no  |
rule deck = (a, b, c, c, d)
rule reds(cards: list of Card) = count(x for each x in cards when x.red) * 10 + nth(cards, 1).rank
rule it:
  result got = 0
  result hand: list of Card = ()
  hand = draw(deck, 3)
"""


@pytest.mark.parametrize(
    "lines",
    [
        "got = sum(hand.rank)",
        "got = nth(hand, 2).rank",
        "got = highest(hand, by: red).rank",
        "got = reds(hand)",
        "got = count(hand.rank >= roll 1d3)",
        "got = count(x for each x in hand when roll 1d2 <= x.rank)",
        "got = sum(draw(without(deck, hand), 1).rank)",
        "got = nth(sorted(hand.rank), 2)",
        "got = default(nth((x.rank for each x in hand when x.red), 1), 0)",
        "for each x in hand:\n    got = got * 3 + x.rank",
        "for each x in hand:\n    if x.red: got = got + x.rank",
        "for each x in hand:\n    if x.red: stop repeating\n    got = got + x.rank",
        "best = a\n  for each x in hand:\n    if x.rank > best.rank: got = got + 1\n    best = x",
        "n = 1\n  repeat 2 times:\n    got = got + count(hand.rank = n)\n    hand = draw(hand, 2)\n    n = n + 1",
        "got = draw(hand).rank",
    ],
)
def test_folding_a_draw_changes_no_chance(folder, lines):
    game = folder.load(f"{SMALL}  {lines}\n")
    for of in ("got", "hand", None):
        assert dict(game.odds.it(of=of)) == by_hand(game, of=of)


def test_a_draw_by_hand_is_by_place_among_those_left(folder):
    game = folder.load("fact n = 3\nrule it = draw((10, 20, 30, 40), n)\n")
    assert value_of(game, rolls=[2, 2, 1]) == (20, 30, 10)
    assert value_of(game, n=0) == value_of(game, n=-1) == ()
    assert sorted(game.it(n=4)) == [10, 20, 30, 40]
    with pytest.raises(game.FactError, match="cannot show"):
        game.it(rolls=[4, 4, 1])
    for ask in (game.it, game.explain.it, game.odds.it):
        with pytest.raises(game.RuleError, match="only 4"):
            ask(n=5)


def test_a_draw_from_66_is_not_a_d66(folder):
    game = folder.load("rule it = draw(n for each n in 1 to 66)\n")
    assert by_hand(game) == dict.fromkeys(range(1, 67), Fraction(1, 66))


@pytest.mark.parametrize(
    "counted",
    [
        "count(n for each n in 1 to 30 when roll 1d6 >= 5)",
        "count((roll 1d6 for each n in 1 to 30) >= 5)",
        "count(face for each face in roll each 30d6 when face >= 5)",
        "sum(if roll 1d6 >= 5 then 1 else 0 for each n in 1 to 30)",
        "count(n for each n in 1 to 30 when roll 1d6 + n >= 5 + n)",
    ],
)
def test_the_odds_of_a_counted_query_fit_a_small_budget(folder, counted):
    odds = folder.load(f"rule it = {counted}\n").odds.it(budget=50_000)
    assert dict(odds) == {k: Fraction(comb(30, k) * 2 ** (30 - k), 3**30) for k in range(31)}


def test_the_odds_of_the_best_of_a_query_fit_a_small_budget(folder):
    odds = folder.load("rule it = highest(roll 1d20 + n for each n in 1 to 12)\n").odds.it(budget=50_000)
    assert odds.at_least(26) == 1 - prod(Fraction(min(25 - n, 20), 20) for n in range(1, 13))


LOOPS = """
    rule it:
      result found = 0
      result passes = 0
      for each n in 1 to 3:
        step "Look":
          while yes:
            passes = passes + 1
            if passes >= 4 or roll 1d2 = 1: stop repeating
          if roll 1d3 = n:
            found = n
            stop repeating
        found = -n
      step "After":
        passes = passes * 10
"""


def test_stop_repeating_ends_the_innermost_loop(folder):
    assert folder.problems(LOOPS) == ()
    game = folder.load(LOOPS)
    assert value_of(game, rolls=[2, 1, 3, 1, 2]) == (2, 30)
    assert dict(game.odds.it()) == by_hand(game)
    (top,) = game.explain.it(rolls=[1, 1]).entries
    assert [entry.label for entry in top.entries if entry.kind == "step"] == ["Look", "After"]


def test_a_loop_that_is_left_early_does_not_count_the_passes_that_it_skips(folder):
    game = folder.load("rule it:\n  result n = 0\n  repeat 10^9 times:\n    n = n + 1\n    if n = 3: stop repeating\n")
    assert value_of(game) == (3,)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("rule it:\n  result n = 0\n  stop repeating\n", "misplaced-word"),
        ("rule it:\n  result n = 0\n  repeat 2 times:\n    stop repeating\n    n = 1\n", "unreachable"),
        ("rule it = n for each n in 1 to 3\n", "needs-parentheses"),
        ("rule it = highest(n for each n in 1 to 3, 2)\n", "needs-parentheses"),
        ("rule it = sum(n for each n in 1 to 3) + n\n", "unknown-name"),
        ("rule it = draw(5, 1)\n", "type-mismatch"),
        ("fact hand: list of whole = draw((1, 2), 1)\nrule it = hand\n", "default-rolls"),
        ("rule it = shift(3, 1)\n", "type-mismatch"),
        ("rule it = remainder(3, 0)\n", "division-by-zero"),
        ("rule it = members(Crad)\nchoice Card: a, b\n", "unknown-type"),
        ("record F:\n  rep: whole\nrule it = sorted((F(1),))\n", "type-mismatch"),
        ("record F:\n  rep: whole\nrule it = sorted((F(1),), by: rap)\n", "unknown-column"),
    ],
)
def test_mistake(folder, text, code):
    assert folder.problem(text).code == code
