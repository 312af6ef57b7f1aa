"""A variant that was written for one version of a game gives the same answers on the next, with warnings at most."""

import pytest

import rulewright
from rulewright.project import compile_rules

OLD = """
choice Hurt: none, light
record Figure:
  rep = 3
fact skill = 10
fact hurt: Hurt = none
modifier aim:
  "Skill": skill
rule shot:
  result hits = 0
  step "Aim":
    hits = aim
rule spare = 1
"""
NEW = """
choice Hurt: none, light, grave
choice Victor: first, heavy
record Figure:
  rep = 3
  ammo = 6
record Fighter:
  skill = 10
  hp = 8
fact defender: Fighter = Fighter()
fact skill = defender.skill
fact hurt: Hurt = none
table toll(defender_hp):
  | defender hp | who: Fighter |
  | any         | {defender}   |
fact defender_hp = defender.hp
modifier aim:
  "Skill": skill
  "Wounds": -5 when hurt is grave
rule shot:
  result hits = 0
  result defender
  result grazed = no
  step "Aim":
    hits = aim
  step "Wound":
    loss = 1
    defender.hp = toll.hp - loss
    grazed = yes
rule spare = 1
rule duel = "{shot.defender.hp} {shot.grazed} {Figure().ammo} {spare}"
gained "1.1":
  Victor, Fighter, defender, defender_hp, toll, duel
  Hurt: grave
  Figure: ammo
  aim: "Wounds"
  shot: defender, grazed, loss, "Wound"
"""
VARIANTS = {
    "fact": "fact defender = 4\nrule it = defender + shot.hits",
    "key": "fact defender_hp = 4\nrule it = defender_hp + shot.hits",
    "rule": "rule duel(a) = a + 1\nrule it = duel(2)",
    "record": "record Fighter:\n  luck: whole\nrule it = Fighter(2).luck",
    "member as a value": "choice Side: defender, other\nrule side = defender\nrule it = side is other",
    "parameter": "rule twice(defender) = defender * 2\nrule it = twice(4)",
    "local": "rule work:\n  result n = 0\n  defender = 3\n  n = defender\nrule it = work.n",
    "local in a step": 'change shot:\n  add step "Own":\n    defender = 3\n    hits = defender\nrule it = shot.hits',
    "local around a step": (
        'change shot:\n  add step "Own" before "Aim":\n    loss = 7\n'
        '  add step "End":\n    hits = loss\nrule it = shot.hits'
    ),
    "result": "change shot:\n  result grazed = 5\nrule it = shot.grazed",
    "line": 'change aim:\n  add "Wounds": -2\nrule it = aim',
    "step": 'change shot:\n  add step "Wound":\n    hits = 1\nrule it = shot.hits',
    "field": 'change Figure:\n  ammo = "none"\nrule it = Figure(1, "few").ammo',
    "member": "change Hurt:\n  add grave\nrule it = grave > light",
    "table": "table it(hurt):\n  | hurt | n |\n  | none | 0 |\n  | light | 1 |",
    "replaced choice": "replace choice Hurt: none, light, dead\nrule it = dead > light",
    "replaced record": "replace record Figure:\n  rep = 1\n  rank = 2\nrule it = Figure(5, 6).rank",
    "replaced procedure": "replace rule shot:\n  result hits = 99\nrule it = shot.hits",
}


def written(tmp_path, game, variant):
    (tmp_path / "game.rules").write_text(game)
    (path := tmp_path / "house.rules").write_text(f"variant house of game\n{variant}\n")
    return path


@pytest.mark.parametrize("kind", VARIANTS)
def test_a_variant_keeps_its_answers_and_the_game_its_own(tmp_path, kind):
    before = rulewright.load(written(tmp_path, OLD, VARIANTS[kind])).it()
    path = written(tmp_path, NEW, VARIANTS[kind])
    assert {found.code for found in compile_rules(path).diagnostics} - {"resolved-twice"} == {"base-has-grown"}
    game = rulewright.load(path)
    assert game.it() == before
    assert getattr(game, "game_duel", game.duel)() == ("8 no 6 1" if kind == "replaced procedure" else "7 yes 6 1")


@pytest.mark.parametrize(
    ("variant", "answer"),
    [
        ("change Figure:\n  rank = 2\nrule it = Figure(5, 6).rank", 6),
        ("choice Load: heavy, light_load\nrule load = heavy\nrule it = load < light_load", True),
        ("rule left(defender: Fighter) = defender_hp\nrule it = left(Fighter(hp: 2))", 2),
        ('change shot:\n  add step "Mend":\n    defender = defender(hp: 1)\nrule it = shot.defender.hp', 1),
        ('change aim:\n  replace "Wounds": -1\nrule it = aim', 9),
        ('rule it = defender_hp\nexample "E":\n  given defender = Fighter(hp: 2)\n  expect it = 2', 8),
    ],
)
def test_a_variant_may_use_what_is_gained(tmp_path, variant, answer):
    path = written(tmp_path, NEW, variant)
    assert compile_rules(path).diagnostics == ()
    assert rulewright.load(path).it() == answer


def test_a_table_fails_only_where_the_gained_member_comes_up(tmp_path):
    game = rulewright.load(written(tmp_path, NEW, VARIANTS["table"]))
    with pytest.raises(game.RuleError, match="no row for hurt grave"):
        game.it("grave")


def test_a_gained_rule_that_does_not_fit_is_left_out(tmp_path):
    path = written(tmp_path, NEW, "remove spare")
    assert [found.code for found in compile_rules(path).diagnostics] == ["base-has-grown"]
    assert not hasattr(rulewright.load(path), "duel")


def test_a_newer_variant_in_the_stack_still_means_the_games(tmp_path):
    old = written(tmp_path, NEW, VARIANTS["fact"])
    (new := tmp_path / "new.rules").write_text("variant new of game\nrule left = defender.hp\n")
    game = rulewright.load(tmp_path / "game.rules", variants=[old, new])
    assert (game.it(defender=1), game.left(game_defender={"hp": 3})) == (11, 3)


def test_a_gain_must_be_there(tmp_path):
    (path := tmp_path / "game.rules").write_text(NEW.replace("Figure: ammo", "Figure: amo"))
    assert [found.code for found in compile_rules(path).diagnostics if found.severity == "error"] == ["unknown-name"]
