"""Dice notation. Odds are checked against every throw of the dice, written out here from the manual's words."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from language.games import value_of
from rulewright.runtime.dice import Dice


def die(sides, once=(), until=()):
    faces = [face for face in range(1, sides + 1) if face not in until]
    throws = Counter(second if first in once else first for first in faces for second in faces)
    return {face: Fraction(ways, len(faces) ** 2) for face, ways in throws.items()}


def exploding(first, sides):
    """To four extra throws."""
    chances = {face: chance for face, chance in first.items() if face < sides}
    for extra, face in product(range(1, 5), range(1, sides)):
        chances[extra * sides + face] = first[sides] / sides**extra
    return chances


def totals(one, number, kept=slice(None)):
    found = Counter()
    for throw in product(one.items(), repeat=number):
        chance = Fraction(1)
        for _, share in throw:
            chance *= share
        found[sum(sorted(face for face, _ in throw)[kept])] += chance
    return found


DICE = {
    "4d6dl1": totals(die(6), 4, slice(1, None)),
    "4d6dl": totals(die(6), 4, slice(1, None)),
    "4d6dh1": totals(die(6), 4, slice(3)),
    "5d4DL2": totals(die(4), 5, slice(2, None)),
    "2d6dl5": {0: 1},
    "4d6k3": totals(die(6), 4, slice(1, None)),
    "2d20kh": totals(die(20), 2, slice(1, None)),
    "2d20k": totals(die(20), 2, slice(1, None)),
    "2d20kl": totals(die(20), 2, slice(1)),
    "d20kh": die(20),
    "2d6ro1": totals(die(6, once=[1]), 2),
    "2d6ro=6": totals(die(6, once=[6]), 2),
    "2d6ro<=2": totals(die(6, once=[1, 2]), 2),
    "2d6ro≤2": totals(die(6, once=[1, 2]), 2),
    "2d6ro<3": totals(die(6, once=[1, 2]), 2),
    "d6ro<3": die(6, once=[1, 2]),
    "d6ro1": die(6, once=[1]),
    "2d6ro>4": totals(die(6, once=[5, 6]), 2),
    "4d6rr1": totals(die(6, until=[1]), 4),
    "2d6rr2": totals(die(6, until=[2]), 2),
    "1d10rr<3": die(10, until=[1, 2]),
    "3d8rr>=7": totals(die(8, until=[7, 8]), 3),
    "4d6ro1kh3": totals(die(6, once=[1]), 4, slice(1, None)),
    "3d6rr3dh1": totals(die(6, until=[3]), 3, slice(2)),
    "(1 + 2)d6ro<3dl1": totals(die(6, once=[1, 2]), 3, slice(1, None)),
    "(1 + 2)d(4 + 4)ro>=7kl2": totals(die(8, once=[7, 8]), 3, slice(2)),
    "(1 + 1)d(2 + 2)dl": totals(die(4), 2, slice(1, None)),
}


@pytest.mark.parametrize("dice", DICE)
def test_odds_throws_and_hand_dice_fit_the_notation(folder, dice):
    game, expected = folder.load(f"rule it = roll {dice}\nrule faces = sum(roll each {dice})\n"), DICE[dice]
    assert dict(game.odds.it()) == dict(game.odds.faces()) == expected
    mean = sum(total * chance for total, chance in expected.items())
    for throw in (game.it, game.faces, lambda rng: game.explain.it(rng=rng).value):
        rng = Random(1)
        thrown = [throw(rng=rng) for _ in range(1500)]
        assert set(thrown) <= set(expected) and abs(sum(thrown) / 1500 - mean) < 0.45
    for total in range(-1, 45):
        if total in expected:
            assert game.it(rolls=[total]) == total
        else:
            with pytest.raises(game.FactError):
                game.it(rolls=[total])


@pytest.mark.parametrize(
    ("dice", "expected"),
    [
        ("2d6!kh1", totals(exploding(die(6), 6), 2, slice(1, None))),
        ("3d4!dh1", totals(exploding(die(4), 4), 3, slice(2))),
        ("2d6ro1!", totals(exploding(die(6, once=[1]), 6), 2)),
        ("2d4rr1!kl1", totals(exploding(die(4, until=[1]), 4), 2, slice(1))),
    ],
)
def test_an_exploding_die_is_rerolled_first_and_kept_whole(folder, dice, expected):
    odds = folder.load(f"rule it = roll {dice}\n").odds.it()
    lost = 1 - sum(expected.values())
    assert all(-Fraction(1, 10**12) <= odds[total] - chance <= lost for total, chance in expected.items())
    assert all(Dice.parse(dice).groups[0].can_show(total) for total in odds)


def test_the_ends_of_dice_leave_out_what_is_always_rerolled(folder):
    game = folder.load("rule it = (4d6rr<3.minimum, 4d6rr6dl1.maximum, 2d6ro1.minimum, 4d6dl1.count)\n")
    assert game.it() == (12, 15, 2, 4)


def test_each_die_of_a_pool_is_given_as_it_stands_after_its_reroll(folder):
    game = folder.load("rule it = roll each 3d6rr1dl1\n")
    assert value_of(game, rolls=[2, 6, 4]) == (6, 4)
    with pytest.raises(game.MissingRoll) as missing:
        game.it(rolls=[])
    assert missing.value.dice == "1d6rr1"


def test_print_says_which_faces(folder):
    folder.load("rule a = 2d6ro<3\nrule b = 4d6dl1 + 2\nrule c = 1d10rr<4\nrule e = 2d6!kl\n")
    for words in (
        "2d6 (reroll 1 or 2 once)",
        "4d6 (drop the lowest) + 2",
        "1d10 (reroll 1 to 3 until another shows)",
        "2d6 (each 6 rolls again and adds to its die; keep the lowest)",
    ):
        assert words in folder.printed


def test_an_authors_name_wins_over_new_dice(folder):
    game = folder.load("""
        unit d6dl1
        fact d20kh = 7
        fact d6ro = 2
        choice Mark: d8dl1, other
        rule it = (d20kh, roll d20kh, 4d6dl1 / 2 d6dl1)
        rule compared = (d6ro<3, roll d6ro>2, d8dl1 is other)
    """)
    assert game.it() == (7, 7, 2)
    assert game.compared() == (True, False, False)


def test_a_cell_that_was_words_stays_words_unless_its_heading_says_dice(folder):
    table = "table it:\n  | 1d2 | stat{} |\n  | 1 | 4d6dl1 |\n  | 2 | 2d20kh |\n"
    assert folder.problem(table.format("")).severity == "warning"
    assert folder.load(table.format("")).it(1) == "4d6dl1"
    assert folder.problems(table.format(": dice")) == folder.problems(table.format(": text")) == ()
    assert folder.load(table.format(": dice")).it(2).maximum == 20


def test_new_dice_fit_among_other_dice_and_as_a_heading(folder):
    game = folder.load("table it:\n  | 2d4kh | harm |\n  | 1-2 | 1d6 |\n  | 3 | 2d6 |\n  | 4 | 3d6ro1 |\n")
    assert game.odds.it()[Dice.parse("3d6ro1")] == Fraction(7, 16)


@pytest.mark.parametrize(
    ("written", "ours"),
    [
        ("3d6!!", ["3d6!"]),
        ("1W6", ["1d6"]),
        ("W20", ["d20"]),
        ("2W6+1", ["2d6"]),
        ("6dx2", ["6d6 * 2"]),
        ("½d6", ["1d3"]),
        ("1½d6", ["(1d6 + 1d3)"]),
        ("1d6x6", ["1d6 * 6", "1d6!"]),
        ("1d6x10", ["1d6 * 10"]),
        ("4d6r1", ["4d6ro1", "4d6rr1"]),
        ("d20r1", ["d20ro1", "d20rr1"]),
        ("2d6r<3", ["2d6ro<3", "2d6rr<3"]),
        ("4d6r1kh3", ["4d6ro1kh3", "4d6rr1kh3"]),
        ("4d6kh3ro1", ["4d6ro1kh3"]),
        ("2d6kh1!", ["2d6!kh1"]),
        ("4d6d1", ["4d6dl1"]),
    ],
)
def test_other_notations_are_shown_ours(folder, written, ours):
    found = folder.problem(f"rule it = roll {written}\n")
    assert found.severity == "error" and all(f"`{each}`" in found.hint for each in ours)


@pytest.mark.parametrize("dice", ["1d6rr<7", "1d6ro7", "1d6ro<1", "1d6rr6!", "4dFro1", "d66ro11"])
def test_a_reroll_that_cannot_work_is_an_error(folder, dice):
    assert folder.problem(f"rule it = roll {dice}\n").code == "bad-dice"


@pytest.mark.parametrize(
    ("written", "shown", "chance"),
    [
        ("8d10>=7", "count(roll each 8d10 >= 7)", (True, 1)),
        ("5d10>7", "count(roll each 5d10 > 7)", (False, Fraction(21, 10**5))),
        ("1d10!>=9", "1d10! >= 9", (False, Fraction(8, 10))),
        ("3d(2)", "3d2", (3, Fraction(1, 8))),
        ("d666", "1d6 * 100 + d66", (7, Fraction(1, 666))),
    ],
)
def test_misleading_dice_keep_their_meaning_with_a_warning(folder, written, shown, chance):
    found = folder.problem(text := f"rule it = roll {written}\n")
    assert found.severity == "warning" and shown in found.hint
    assert folder.load(text).odds.it()[chance[0]] == chance[1]


@pytest.mark.parametrize(
    "written", ["3d6<=10", "3d6<=4", "2d6>=5", "1d10! >= 9", "8d10 >= 7", "2d20kh>=15", "(1 + 2)d(2)", "(1)d666", "d66"]
)
def test_plain_tests_get_no_warning(folder, written):
    assert folder.problems(f"rule it = roll {written}\n") == ()
