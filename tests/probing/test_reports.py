"""What is a hole, what is advice and what is neither; variants; and how the command behaves."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from commands import rulewright_command
from rulewright.probing import probe
from rulewright.project import compile_rules

GAME = """ruleset game "The game"
fact skill: 0 to 20 = 10
fact allies: 0 to 5 = 1
rule share = 60 / (allies + 1)
rule edge = 1 / (skill - 13)
rule bonus "Bonus" = 2
table wound:
  | 1d6 | harm |
  | 1-5 | 1    |
  | 6   | 2    |
modifier aim:
  "Skill": skill
  "Crowd": -1 when allies > 3
  "Floor": at least -5
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.rules").write_text(GAME)


def probed(text, name=None, tries=600):
    Path("mine.rules").write_text(text)
    return probe(compile_rules("mine.rules"), name, tries=tries)


def test_refusals_missing_facts_and_totals_beyond_the_dice_are_not_holes():
    found = probed("""
record Hero:
  st: 1 to 9
fact hero: Hero = nothing
fact st: whole = hero.st
fact foes: whole
table luck:
  | 1d4 | gain    |
  | 1-4 | 1       |
  | 5   | {1 / (total - 5)} |
rule split(parts: 1 to 4):
  result each_gets: number = 0
  require foes != 0 else "Nobody is there"
  each_gets = st / foes / parts
""")
    assert (found.holes, found.alone) == ((), ())
    assert str(found).endswith("none found in 600 tries.")


HELPED = "fact men: 1 to 9 = 2\nrule per_head(heads) = 12 / heads\nrule ration = per_head(men)\n"


def test_a_helper_that_fails_only_by_itself_is_advice_unless_it_is_named():
    found = probed(HELPED)
    assert found.holes == ()
    assert [(hole.command, hole.parameters) for hole in found.alone] == [
        ("rulewright run mine.rules per_head heads=0", ("heads",))
    ]
    assert [hole.line for hole in probed(HELPED, "per_head").holes] == [2]


def test_a_helper_that_a_rule_misuses_is_one_hole_shown_through_that_rule():
    found = probed(HELPED.replace("per_head(men)", "per_head(men - 4)"))
    assert [hole.command for hole in found.holes] == ["rulewright run mine.rules ration men=4"]
    assert found.alone == ()


def test_a_rule_that_nothing_calls_answers_for_its_parameters():
    [hole] = probed("rule per_head(heads) = 12 / heads").holes
    assert hole.command.endswith("per_head heads=0")


def test_two_places_are_two_holes():
    found = probed("fact a = 1\nfact b = 1\nrule both:\n  result x = 1 / a\n  result y = 1 / b\n  stop\n")
    assert [hole.line for hole in found.holes] == [4, 5]


def test_a_long_loop_that_ends_is_not_a_hole():
    text = "rule wait:\n  result n = 0\n  while n < 3000: n = n + 1\n  while roll 1d6 > 1: n = n + 1\n"
    assert probed(text, tries=20).holes == ()


def test_what_nothing_reaches_is_advice():
    found = probed("""fact rank: 1 to 3 = 1
table pay(grade: 1 to 9):
  | grade | coins |
  | 1-3   | 1     |
  | 4-9   | 5     |
modifier clout:
  "Rank": rank
  "General": 2 when rank > 3
rule wage =
  0 when rank = 0
  otherwise pay(rank)
rule parade:
  result cheers = 0
  step "March": cheers = 1
  stop
""")
    assert found.holes == ()
    assert [(spot.kind, spot.label, spot.line) for spot in found.unreached] == [
        ("row", "4-9", 5),
        ("line", "General", 8),
        ("case", "when rank = 0", 10),
    ]


def test_a_ready_made_character_is_a_seed():
    Path("characters").mkdir()
    Path("characters/ann.toml").write_text('name = "Ann"\nalias = "Ann"\n')
    text = 'record Hero:\n  name = "A"\n  alias = "B"\nfact hero: Hero\n'
    [hole] = probed(text + 'rule mask = 1 / (if hero.name = hero.alias and hero.name != "other" then 0 else 1)').holes
    assert hole.command.endswith("mask hero.name=Ann hero.alias=Ann")


VARIANT = """variant house of game
replace rule share = 60 / allies
change modifier aim:
  add "Horde": -3 when allies > 5
  replace "Floor": at least -9
replace rule bonus = 3
"""


def test_a_variant_is_told_first_what_it_breaks_and_what_does_nothing():
    Path("house.rules").write_text(VARIANT)
    arguments = "probe", "game.rules", "--with", "house.rules", "--tries", 800
    found = json.loads(rulewright_command(*arguments, "--json", status=1))
    assert [(hole["new"], hole["file"], hole["line"], hole["command"]) for hole in found["holes"]] == [
        (True, "house.rules", 2, "rulewright run game.rules --with house.rules share allies=0"),
        (False, "game.rules", 5, "rulewright run game.rules --with house.rules edge skill=13"),
    ]
    assert {(spot["label"], spot["why"]) for spot in found["no_effect"]} == {
        ("Horde", "never reached"),
        ("Floor", "same results"),
    }
    text = rulewright_command(*arguments, status=1)
    assert text.index("share allies=0") < text.index("Horde") < text.index("edge skill=13")


def test_a_variant_that_widens_a_hole_of_its_base_has_broken_something():
    [hole] = probed("variant mine of game\nreplace fact skill: 0 to 20 = 13\n", "edge").holes
    assert (hole.is_new, hole.command) == (True, "rulewright run mine.rules edge")


def test_the_library_names_a_stack_by_its_files():
    Path("house.rules").write_text(VARIANT)
    Path("more.rules").write_text("variant more of game\nrule extra = 1\n")
    [hole] = probe(compile_rules("game.rules", ["house.rules", "more.rules"]).require(), "share", tries=100).holes
    assert shlex.split(hole.command)[2:] == ["house.rules", "--with", "more.rules", "share", "allies=0"]


def test_every_process_says_the_same_and_leaves_nothing_behind():
    command = [sys.executable, "-m", "rulewright", "probe", "nuts", "--tries", "600", "--json"]
    runs = [
        subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    ]
    assert runs[0].stdout == runs[1].stdout == rulewright_command(*command[3:])
    assert [run.stderr for run in runs] == ["", ""]
    assert os.listdir() == ["game.rules"]


def test_wrong_usage():
    rulewright_command("probe", "game.rules", "shore", status=1)
    rulewright_command("probe", "game.rules", "--tries", "0", status=2)
