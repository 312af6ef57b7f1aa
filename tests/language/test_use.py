"""Shared rules."""

import pytest

import rulewright
from commands import rulewright_command
from rulewright.project import compile_rules

COMMON = """
    ruleset dice_tricks "Dice tricks"
    choice Grade: miss, hit
    choice Weather: sun, rain
    fact bonus = 0
    fact idle = 0
    rule graded(total): Grade = if total + bonus > 10 then hit else miss
    rule unwanted "Never printed" = sun
    sheet theirs:
      graded
    example "Theirs":
      expect 1 = 2
"""


@pytest.mark.parametrize("line", ["use dice_tricks", "use common", 'use "common.rules"', 'use "../shared/common"'])
def test_declarations_join_and_print_only_where_reached(folder, line):
    folder.write(COMMON, "shared/common" if ".." in line else "games/common")
    text = f'{line}\nrule it = graded(9)\nexample "Ours":\n  expect it is miss\n'
    assert folder.problems(text, "games/game") == ()
    game = folder.load(text, "games/game")
    assert (game.it(bonus=2), game.unwanted()) == ("hit", "sun")
    assert all(words in folder.printed for words in ("Dice tricks", "Graded", "Grade", "Bonus"))
    assert not any(words in folder.printed for words in ("Never printed", "Weather", "Idle"))
    compiled = compile_rules(path := folder.path / "games/game.rules")
    assert not compiled.rules.sheets and "common.rules" in {each.name for each in compiled.files}
    assert "1 example passed" in rulewright_command("test", path)


def test_what_is_used_twice_joins_once_and_variants_can_change_it(folder):
    folder.write(COMMON, "common")
    folder.write("use common\nrule middle = graded(12)\n", "middle")
    folder.write("use common\nuse middle\nrule it = (middle, graded(9))\n")
    variant = folder.load("variant easy of game\nuse common\nreplace fact bonus = 5\n", "easy")
    assert variant.it() == ("hit", "hit")


def test_two_variants_may_each_use_one_file(folder):
    folder.write(COMMON, "common")
    base = folder.write("rule it = 1\n")
    stack = [folder.write(f"variant {n} of game\nuse common\nrule {n}_grade = graded(11)\n", n) for n in ("a", "b")]
    game = rulewright.load(base, variants=stack)
    assert (game.a_grade(), game.b_grade(bonus=-1)) == ("hit", "miss")


def test_a_clash_and_a_circle_name_both_files(folder):
    folder.write(COMMON, "common")
    clash = folder.problem("use common\nrule graded = 1\n")
    folder.write("use game\nrule b = 1\n", "other")
    circle = folder.problem("use other\nrule a = 1\n")
    assert (clash.code, circle.code) == ("duplicate-name", "use-cycle")
    assert "game.rules" in clash.message and "common.rules" in clash.message
    assert "game.rules" in circle.message and "other.rules" in circle.message


def test_a_missing_file_and_a_variant_cannot_be_used(folder):
    assert folder.problem("use nowhere\nrule a = b\n").code == "missing-base"
    folder.write("rule a = 1\n", "base")
    folder.write("variant house of base\n", "house")
    assert folder.problem("use house\n").code == "wrong-base"
