"""One variant on its base: `change`, `replace` and `remove`."""

import pytest

from rulewright.project import compile_rules
from rulewright.python import run_examples
from rulewright.runtime.errors import Forbidden
from variants.stacks import checked, error, labels, loaded

TALLY = """
ruleset tally
fact a: whole = 10
modifier total:
  "A": a
  "Early limit": at most 20
  "B": 1
  "Half": becomes so_far / 2 rounded down
  require a > 0 else "Positive"
  "Limit": at most 6
"""


def test_night_raid_passes_its_own_examples_and_runs_none_of_its_bases():
    rules = checked("night_raid")
    assert len(rules.examples) == 2
    assert all(outcome.passed for outcome in run_examples(rules))


def test_night_raid_puts_each_line_where_the_language_says():
    assert labels(checked("night_raid"), "shooting_skill") == [
        *("Skill", "Range", "Aiming", "Recoil", "Visibility", "Darkness", "Smoke", "Fog", "Visibility limit"),
        *("Cover", "Wall", "Target posture", "Rain", "Snap shot", "Running"),
    ]


def test_an_addition_goes_ahead_of_the_closing_lines_only():
    rules = checked("v", tally=TALLY, v='variant v of tally\nchange total:\n  add "C": 1\n  add "D": 1')
    assert labels(rules, "total") == ["A", "Early limit", "B", "C", "D", "Half", "Limit"]


def test_additions_at_one_place_keep_their_order_and_can_be_anchors():
    text = """
    variant v of tally
    change total:
      add "X" after "A": 1
      add "Y" after "a": 1
      add "W" before "X": 1
      remove "B"
      add "B" after "Limit": 100
    """
    assert labels(checked("v", tally=TALLY, v=text), "total") == [*"AWXY", "Early limit", "Half", "Limit", "B"]
    assert loaded("v", tally=TALLY, v=text).total() == 106


def test_a_variant_of_a_variant_adds_straight_after_the_line_it_names():
    first = 'variant first of tally\nchange total:\n  add "X" after "A": 1'
    second = 'variant second of first\nchange total:\n  add "Y" after "A": 1\n  replace "X": -5'
    assert labels(checked("second", tally=TALLY, first=first, second=second), "total")[:3] == ["A", "Y", "X"]
    assert loaded("second", tally=TALLY, first=first, second=second).total() == 3


def test_a_requirement_is_addressed_by_its_words():
    game = loaded("v", tally=TALLY, v='variant v of tally\nchange total:\n  remove "Positive"')
    assert game.total(a=-5) == -2


def test_every_line_can_be_removed():
    game = loaded("v", v='change shooting_skill:\n  remove "Wall"\n  remove "Target posture"')
    assert game.shooting_skill(skill=14, behind_wall=True) == 14


def test_a_condition_changes_as_a_modifier_does():
    game = loaded("v", v='change may_dodge:\n  remove "On their feet"\n  add "Unhurried": not running')
    assert game.may_dodge(target_posture="kneeling") is True
    assert game.may_dodge(running=True) is False


def test_a_one_line_condition_has_its_title_for_a_label():
    base = 'ruleset g\nfact hp: whole\ncondition hurt "Badly hurt" = hp < 5'
    game = loaded("v", g=base, v='variant v of g\nchange hurt:\n  add "Alive" after "Badly hurt": hp > 0')
    assert [game.hurt(hp=hp) for hp in (0, 1, 5)] == [False, True, False]


def test_steps_are_added_replaced_and_removed():
    text = """
    change shoot:
      result noise = 0
      remove step "Dodge"
      add step "Bang" before "To hit":
        noise = 3
      replace step "Damage":
        outcome = hit
        injury = total
    """
    assert labels(checked("v", v=text), "shoot") == ["Bang", "To hit", "Damage"]
    shot = loaded("v", v=text).shoot(skill=14, rolls=[7])
    assert (shot.outcome, shot.injury, shot.noise) == ("hit", 7, 3)


def test_a_step_inside_a_loop_is_found():
    base = 'ruleset g\nrule r:\n  result n = 0\n  repeat 3 times:\n    step "Count":\n      n = n + 1'
    assert loaded("v", g=base, v='variant v of g\nchange r:\n  add step "More" after "Count": n = n * 2').r().n == 14


def test_a_requirement_added_to_a_procedure_is_tested_before_any_roll():
    game = loaded("v", v='change shoot:\n  add require not running else "Stand still"')
    with pytest.raises(Forbidden, match="Stand still"):
        game.shoot(skill=3, running=True, rolls=[17])


def test_a_record_takes_new_fields():
    text = "change Figure:\n  veteran: yes/no = no\nreplace rule passes = if figure.veteran then 2 else original"
    game = loaded("v", v=text)
    assert game.passes({"nerve": 1, "veteran": True}) == 2
    assert game.passes({"nerve": 1}, rolls=[6, 6]) == 0


def test_a_replacement_keeps_its_place_title_and_page():
    rules = checked("v", v='replace modifier shooting_skill:\n  "All": original + 1')
    assert (rules.items["shooting_skill"].title, rules.items["shooting_skill"].page) == ("Shooting", "p11")
    assert [found.name for found in rules.contents] == [found.name for found in checked("skirmish").contents]


def test_original_reaches_through_variants_of_variants():
    second = "variant second of first\nreplace rule dodge_score = original * 2"
    assert loaded("second", first="replace rule dodge_score = original - 1", second=second).dodge_score() == 14


def test_originals_own_recursion_stays_inside_it():
    game = loaded("v", v="replace rule range_penalty(distance: yards) = original - 1")
    assert game.range_penalty(100) == -11


def test_a_new_fact_may_share_a_name_with_a_local_of_the_base():
    game = loaded("v", v="fact through: whole = 50\nrule far = through")
    assert game.far() == 50
    assert game.shoot(skill=14, rolls=[7, 15, 10, 6]).injury == 14


def test_sheets_drop_what_is_removed():
    rules = checked("v", v="remove burst_hits")
    assert "burst_hits" not in rules.items
    assert [part.subject.name for part in rules.sheets["screen"].sections[0].parts][-1] == "fumble"


def test_a_kind_says_which_of_two_names_is_meant():
    base = "ruleset g\nchoice Mood: calm, cross\nrule mood = 1"
    assert error("v", g=base, v="variant v of g\nremove mood").code == "ambiguous-name"
    assert list(checked("v", g=base, v="variant v of g\nremove choice Mood").items) == ["mood"]
    assert len(checked("v", g=base, v="variant v of g\nchange Mood:\n  add glad").choices["mood"].members) == 3


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ('change shooting_skil:\n  add "X": 1', "unknown-name", "`shooting_skill`"),
        ('change shooting:\n  add "X": 1', "unknown-name", "title of `shooting_skill`"),
        ('change shooting_skill:\n  remove "Snapshot"', "unknown-label", '"Snap shot"'),
        ('change shooting_skill:\n  add "X" after "Zzz": 1', "unknown-label", '"Skill", "Range"'),
        ('change shoot:\n  remove step "Dodging"', "unknown-label", '"Dodge"'),
        ('change shooting_skill:\n  add "Smoke": 1', "duplicate-label", "`replace`"),
        ('change shooting_skill:\n  remove "Smoke"\n  replace "Smoke": 1', "changed-twice", "already removes"),
        ('change shooting_skill:\n  remove "Cover"\n  remove "Wall"', "unknown-label", 'removes the line "Cover"'),
        ('change shoot:\n  add "X": 1', "wrong-change", "add step"),
        ('change dodge_score:\n  add "X": 1', "wrong-change", "replace rule dodge_score"),
        ('change table shoot:\n  remove step "Dodge"', "wrong-change", "change rule shoot"),
        ('change tabel fumble:\n  remove "X"', "unknown-kind", "`table`"),
        ("change shoot:\n  result injury = 1", "duplicate-name", "already has the result"),
        ("change Location:\n  add head", "duplicate-name", "already has the member"),
        ("rule dodge_score = 1", "duplicate-name", "`replace rule`"),
        ("change rule dodge_score = 1", "unknown-keyword", "`replace rule dodge_score`"),
        ("change dodge_score = 1", "unknown-keyword", "`replace rule dodge_score`"),
        ("replace rule dodge_scor = original", "unknown-name", "`dodge_score`"),
        ("replace rule dodge_score = 1\nreplace rule dodge_score = 2", "changed-twice", "already replaces"),
    ],
)
def test_a_variant_that_does_not_fit_is_told_where_and_what_is_near(text, code, words):
    found = error("v", v=text)
    assert (found.code, found.file.endswith("v.rules")) == (code, True)
    assert words in str(found)


def test_an_error_shows_the_bases_line_beside_the_variants():
    found = error("v", v='change shooting_skill:\n  replace "Snapshot": 1')
    assert (found.line, found.edit.text) == (3, '"Snap shot"')
    assert found.labels[0].span.source.name.endswith("skirmish.rules")


def test_removing_what_a_rule_uses_is_an_error_in_the_variant():
    found = error("v", v="remove dodge_score")
    assert found.file.endswith("v.rules")


def test_a_whole_rule_set_cannot_change_things():
    assert error("g", g="ruleset g\nrule r = 1\nremove r").code == "not-a-variant"


@pytest.mark.parametrize(
    ("first", "code"),
    [("", "not-a-variant"), ("ruleset v", "not-a-variant"), ("house v of skirmish", "unknown-keyword")],
)
def test_house_rules_that_name_no_base_get_one_error(tmp_path, first, code):
    text = f'{first}\nchange shooting_skill:\n  add "Rain": -2\nremove fumble\nrule gloom = darkness * 2\n'
    (tmp_path / "v.rules").write_text(text)
    assert [found.code for found in compile_rules(tmp_path / "v.rules").diagnostics] == [code]


def test_a_line_that_cannot_be_read_has_no_echo():
    base = 'ruleset g\nmodifier m:\n  "A": 1\n  "B": 1 1 1'
    assert error("v", g=base, v='variant v of g\nchange m:\n  remove "B"').file.endswith("g.rules")


def test_the_bases_steps_read_a_local_from_the_step_that_replaced_its_setter():
    base = 'ruleset g\nrule r:\n  result n = 0\n  step "One": x = 1\n  step "Two": n = x + 1'
    assert loaded("v", g=base, v='variant v of g\nchange r:\n  replace step "One": x = 5').r().n == 6
    found = error("v", g=base, v='variant v of g\nchange r:\n  remove step "One"')
    assert (found.file[-7:], found.line, found.labels[0].span.line) == ("v.rules", 2, 5)


def test_an_error_that_a_variant_causes_in_the_base_points_at_the_variant():
    base = "ruleset g\nrule a = 2\nrule b = a + 1\nrule other = 1\nrule c: whole = b"
    found = error("v", g=base, v="variant v of g\nreplace rule other = 2\nreplace rule a = 1.5")
    assert (found.file[-7:], found.line, found.labels[0].span.line) == ("v.rules", 3, 5)


def test_an_error_of_the_bases_own_stays_in_the_base():
    assert error("v", g="ruleset g\nrule c: whole = 1.5", v="variant v of g").file.endswith("g.rules")


def test_what_is_left_empty_still_runs():
    base = """
    ruleset g
    modifier m:
      "A": 1
    condition c:
      "A": no
    rule r:
      result n = 1
      step "Outer":
        if n = 1:
          step "Inner": n = 2
        else:
          n = 3
    rule s:
      result n = 1
      step "Only": n = 2
    """
    removals = [("m", '"A"'), ("c", '"A"'), ("r", 'step "Inner"'), ("s", 'step "Only"')]
    text = "variant v of g\n" + "".join(f"change {name}:\n  remove {part}\n" for name, part in removals)
    game = loaded("v", g=base, v=text)
    assert (game.m(), game.c(), game.r().n, game.s().n) == (0, True, 1, 1)
    assert (game.explain.m().value, game.explain.c().value, game.explain.r().value.n) == (0, True, 1)
    assert (dict(game.odds.m()), dict(game.odds.r(of="n"))) == ({0: 1}, {1: 1})
