"""Weighted tables, `rows`, and cells that read their row."""

from fractions import Fraction

import pytest

import rulewright
from language.games import by_hand, value_of
from rulewright.project import compile_rules

LOOT = """
    table gem, weighted:
      | weight | gem  |
      | 2      | Opal |
      | 1      | Ruby |
    table loot, weighted:
      | weight | find       | worth |
      | 3      | Coins      | 1     |
      | 0      | Crown      | 99    |
      | 1      | {roll gem} | 5     |
      | 2      | Rope       | {row.weight} |
    rule it = roll loot.find
    rule gems = rows(gem)
    rule worths = rows(loot).worth
"""


def test_a_weighted_table_is_a_roll_table(folder):
    game = folder.load(LOOT)
    assert dict(game.odds.it()) == {
        "Coins": Fraction(1, 2),
        "Rope": Fraction(1, 3),
        "Opal": Fraction(1, 9),
        "Ruby": Fraction(1, 18),
    }
    assert [value_of(game, rolls=rolls) for rolls in ([3], [4, 3], [5])] == ["Coins", "Ruby", "Rope"]
    assert value_of(game, "gems") == ("Opal", "Opal", "Ruby")
    assert value_of(game, "worths") == (1, 1, 1, 5, 2, 2)
    assert "1d6" in folder.printed and "1–3" in folder.printed and "Chance" not in folder.printed


def test_weights_that_fit_no_die_print_with_chances(folder):
    folder.load("table it, weighted:\n  | weight | sky |\n  | 3 | Sun |\n  | 4 | Rain |\n")
    assert "42.9%" in folder.printed


def test_weights_that_come_to_66_are_one_die(folder):
    game = folder.load("table it, weighted:\n  | weight | sky |\n  | 7 | Sun |\n  | 59 | Rain |\n")
    assert dict(game.odds.it()) == by_hand(game) == {"Sun": Fraction(7, 66), "Rain": Fraction(59, 66)}


def variant(name, *rows):
    return f"variant {name} of game\nchange gem:\n  | weight | gem |\n" + "".join(f"  | {row} |\n" for row in rows)


def test_variants_add_reweigh_and_strike_rows(folder):
    base = folder.write(LOOT)
    more = folder.write(variant("more", "4 | Jade", "3 | ruby"), "more")
    less = folder.write(variant("less", "0 | Opal", "1 | Onyx"), "less")
    assert rulewright.load(more).gems() == ("Opal", "Opal", *["Ruby"] * 3, *["Jade"] * 4)
    for stack in ([more, less], [less, more]):
        odds = rulewright.load(base, variants=stack).odds.gem()
        assert dict(odds) == {"Ruby": Fraction(3, 8), "Jade": Fraction(4, 8), "Onyx": Fraction(1, 8)}
    rival = folder.write(variant("rival", "5 | Jade"), "rival")
    assert [found.code for found in compile_rules(base, [more, rival]).diagnostics] == ["variant-conflict"]


ROWS = """
    fact markup = 1
    table gear(level: 1 to 3):
      | level | half           | cost         | tag                       | reach: feet | far                        |
      | 1     | {row.cost / 2} | 10           | Costs {row.cost}          | 1 yd        | {row.reach * 2}            |
      | 2     | {row.cost / 2} | {roll 1d6}   | {row.half} at {row.level} | 4           | {row.reach}                |
      | 3     | 4              | {8 * markup} | -                         | -           | {default(row.reach, 1 ft)} |
    choice Weapon:
      | weapon | cost         | resale         |
      | Axe    | {6 * markup} | {row.cost / 2} |
    rule resale = axe.resale
    rule half = gear(2).half
    rule far = (gear(n).far / 1 ft for each n in 1 to 3)
"""


def test_a_cell_reads_the_same_value_that_its_row_gives(folder):
    game = folder.load(ROWS)
    assert value_of(game, "gear", 1)[:3] == (5, 10, "Costs 10")
    assert value_of(game, "gear", 2, rolls=[5])[:3] == (Fraction(5, 2), 5, "5/2 at 2")
    assert dict(game.odds.half()) == {Fraction(n, 2): Fraction(1, 6) for n in range(1, 7)}
    assert value_of(game, "resale", markup=3) == 9
    assert value_of(game, "far") == (6, 4, 1)


def test_columns_may_read_each_other_in_different_rows(folder):
    game = folder.load("table it:\n  | 1d2 | buy | sell |\n  | 1 | 4 | {row.buy - 1} |\n  | 2 | {row.sell * 2} | 5 |\n")
    assert (game.it(1), game.it(2)) == ((4, 3), (10, 5))


def test_a_variant_that_changes_a_cell_changes_those_that_read_it(folder):
    folder.write(ROWS)
    game = folder.load("variant dear of game\nchange gear:\n  | level | cost |\n  | 1 | 30 |\n", "dear")
    assert game.gear(1).half == 15


def test_an_authors_row_wins(folder):
    game = folder.load("""
        record Line:
          cost = 7
        fact row = Line()
        table it:
          | 1d1 | cost | twice          |
          | 1   | 1    | {row.cost * 2} |
    """)
    assert game.it(1).twice == 14


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        (":\n  | 1d1 | a | b |\n  | 1 | {row.b} | {row.a} |", "row-cycle"),
        (":\n  | 1d1 | a |\n  | 1 | {row.a + 1} |", "row-cycle"),
        (":\n  | 1d1 | cost | b |\n  | 1 | 1 | {row.cots} |", "unknown-column"),
        (", weighted:\n  | weight | a |\n  | 1-3 | x |", "bad-weight"),
        (", weighted:\n  | weight | a |\n  | 1.5 | x |", "bad-weight"),
        (", weighted:\n  | weight | a |\n  | -1 | x |", "bad-weight"),
        (", weighted:\n  | weight | a |\n  | 0 | x |", "bad-weight"),
        (", weighted:\n  | weight | a |\n  | 9999999 | x |", "limit"),
        (", weighted:\n  | weight |\n  | 1 |", "bad-heading"),
        ("(n), weighted:\n  | weight | n | a |\n  | 1 | 1 | x |", "bad-heading"),
        (":\n  | 1d2 | a |\n  | 1-2 | {total} |\nrule all = rows(it)", "wrong-arguments"),
    ],
)
def test_mistake(folder, rows, code):
    assert folder.problem(f"table it{rows}\n").code == code
