"""Corners that generated rule sets have found."""

from fractions import Fraction

import pytest

import rulewright
from language.games import value_of
from rulewright.play.needs import needs_of
from rulewright.project import compile_rules


def test_a_weighted_table_may_roll_only_in_a_row_that_never_comes_up(folder):
    game = folder.load("""
        table loot, weighted:
          | weight | coins      |
          | 3      | 1          |
          | 0      | {roll 1d6} |
          | 1      | 5          |
    """)
    assert value_of(game, "loot", rolls=[4]) == 5
    assert dict(game.odds.loot()) == {1: Fraction(3, 4), 5: Fraction(1, 4)}


def test_equal_cards_all_count_where_a_query_makes_each_a_fact(folder):
    game = folder.load("""
        fact skill = 0
        rule passes = roll 1d4 <= skill
        rule doubled = 2 * skill
        rule first = nth((passes for each skill in draw((1, 1, 4), 2)), 1)
        rule total = sum(doubled + roll 1d1 for each skill in draw((1, 1, 4), 2))
    """)
    assert dict(game.odds.first()) == {True: Fraction(1 + 1 + 4, 12), False: Fraction(3 + 3, 12)}
    assert dict(game.odds.total()) == {2 + 2 + 2: Fraction(1, 3), 2 + 8 + 2: Fraction(2, 3)}


def test_odds_of_one_column_are_refused_by_rows_that_another_lists(folder):
    game = folder.load("""
        table reach(far: yes/no):
          | far | penalty               |
          | no  | 0                     |
          | yes | {forbidden "Too far"} |
        table attack(aimed: yes/no):
          | aimed | damage     | penalties: list of whole |
          | any   | {roll 1d6} | {rows(reach)}            |
    """)
    with pytest.raises(game.Forbidden, match="Too far"):
        game.odds.attack(True, of="damage")


def test_an_amount_that_is_a_part_of_something_drops_its_unit(folder):
    game = folder.load("""
        choice Side: left, right
        record Figure:
          reach: yards = 5/2 yd
        fact hero: Figure = Figure()
        fact strides: yards by Side = 3/2 yd
        rule in_yards(length: yards) = length / 1 yd
        rule it = (hero.reach / 1 yd rounded up) + strides.left / 1 yd + in_yards(hero.reach)
    """)
    assert value_of(game) == 3 + Fraction(3, 2) + Fraction(5, 2)


def test_a_count_is_refused_by_its_bound_even_with_nothing_to_count(folder):
    game = folder.load(
        'rule it(marks: list of whole, dark: yes/no) = count(marks > (if dark then forbidden "No" else 1))'
    )
    assert game.it([1, 2], False) == 1
    with pytest.raises(game.Forbidden):
        game.it([], True)


@pytest.mark.parametrize("default", ["roll 1d2", "if sure then two(roll 1d2) else nothing"])
def test_members_that_are_left_out_may_have_a_default_that_rolls(folder, default):
    game = folder.load(f"""
        choice Side: left, right
        fact sure = yes
        rule two(each_side: whole): whole by Side = each_side
        rule it(pads: whole by Side = {default}) = sum(pads)
    """)
    half = Fraction(1, 2)
    assert dict(game.odds.it()) == {1 + 1: half, 2 + 2: half}
    assert dict(game.odds.it({"left": 10})) == {10 + 1: half, 10 + 2: half}
    assert dict(game.odds.it({"left": 10, "right": 20})) == {30: 1}


@pytest.mark.parametrize("loop", ["repeat 2 times", "while score < 2"])
@pytest.mark.parametrize("earlier", ["", "if score > 0: blow = attack"])
def test_a_local_may_be_set_between_two_ways_out_of_a_loop(folder, loop, earlier):
    game = folder.load(f"""
        rule attack:
          result hits = roll 1d2 - 1
        rule it:
          result score = 0
          {earlier}
          {loop}:
            if roll 1d2 = 1: stop repeating
            blow = attack
            bonus = blow.hits
            if blow.hits = 0: stop repeating
            score = score + blow.hits * bonus
    """)
    goes_on = Fraction(1, 4)
    assert dict(game.odds.it(of="score")) == {0: 1 - goes_on, 1: goes_on * (1 - goes_on), 2: goes_on**2}


def test_a_parameter_that_is_a_member_may_share_its_name_with_a_fighter(tmp_path):
    text = "choice Pose: up, down\nrecord Man:\n  pose: Pose = down\nfact foe: Man = Man()\n"
    text += "rule edge(foe: Pose) = if foe is down then 2 else 0\nrule total = edge(foe.pose) + edge(up)\n"
    (tmp_path / "game.rules").write_text(text)
    game = rulewright.load(tmp_path / "game.rules")
    assert (game.total(), game.total(foe={"pose": "up"}), game.edge(foe="down")) == (2, 0, 2)


def test_a_fact_whose_default_comes_to_nothing_is_listed_as_required(tmp_path):
    text = "record Man:\n  skill: whole = nothing\n  hp = 9\nfact hero: Man = Man()\n"
    (tmp_path / "game.rules").write_text(f"{text}fact skill = hero.skill + 0\nfact hp = hero.hp\nrule x = skill + hp\n")
    rules = compile_rules(tmp_path / "game.rules").require()
    assert [need.subject.name for need in needs_of(rules, rules.items["x"]) if need.is_required] == ["skill"]
