"""Each kind of difference between a game and its variant, as `diff` and the handout of changes tell it."""

import json
import re

import pytest

from printed import rules_from
from rulewright.documents import build
from rulewright.documents.render.markdown import to_markdown
from rulewright.reports.diff import compare, report_json, report_text

SHARED = """
choice Posture: standing, prone
fact attacker: Posture = standing
fact target: Posture = standing
fact smoke = no
fact wet = no
fact mine = 1
fact yours = 2
rule two = 2
"""
ROLLED = "table t:\n | 1d6 | p |\n | 1-3 | 5 |\n | 4+ | 7 |"
FIRST = "table t(n: 1 to 3), first match:\n | n | p |\n | 1-2 | 5 |\n | 2-3 | 7 |"
GAP = "table t(gap: yards):\n | gap | reach: yards |\n | 5 | 6 |\n | otherwise | 7 |"
STEPPED = "table t(n):\n | n up to | p |\n | 4 | 1 |\n | 8 | 2 |\n | otherwise | 3 |"
WIDE = "table t(n: 1 to 2 = 1):\n | n | p | q |\n | 1 | 5 | 6 |\n | 2 | 7 | 8 |"
GRID = "table t(n: 1 to 2, m: 1 to 2):\n | n \\ m | 1 | 2 |\n | 1 | 5 | 6 |\n | 2 | 7 | 8 |"
TEXTS = "table t(item: text):\n | item | p |\n | Axe | 5 |\n | Bow | 6 |\n | otherwise | 7 |"
COVER = 'modifier m:\n "Cover", lowest only:\n  "Wall": -3\n  "Prone": -2'
CAPPED = 'modifier m:\n "Skill": 12\n "Cap": at most 9\n "Aim": +2'
SMOKE = 'modifier m:\n "Smoke": -4 when smoke\n "Prone": -2 when target is prone'
WET = 'rule r:\n result n = 0\n if wet:\n  n = 1\n step "Add":\n  n = n + 3'
DOUBLED = 'rule r:\n result n = 1\n n = n * 2\n step "Add":\n  n = n + 3'
REQUIRED = 'rule r:\n result n = 0\n require n < 1 else "Too many"\n n = 5'
NOTED = 'rule r:\n result n = 0\n step "Hit":\n  > Strike.\n  n = 4\n  step "More":\n   n = n + 1'
CASES = "rule r =\n 1 when smoke\n 2 when wet\n otherwise 3"
SIZES = "choice Size:\n | size | bonus | reach |\n | Small | 1 | 3 |\n | Large | 2 | 4 |"

# The game's declaration, the text to find in it and what to put there, and words for the old and for the new.
DIFFERENCES = {
    "dice": (ROLLED, "1d6", "1d8", "1d6", "1d8"),
    "group": (COVER, '  "Prone"', ' "Prone"', 'after "Wall" in "Cover"', "Prone"),
    "fold": (COVER, "lowest", "highest", "lowest only", "highest only"),
    "row order": (FIRST, "| 1-2 | 5 |\n | 2-3 | 7 |", "| 2-3 | 7 |\n | 1-2 | 5 |", "first", "1[-–]2"),
    "step in an if": (WET, ' step "Add":\n', '  step "Add":\n ', 'after "If wet"', "Add"),
    "statement order": (
        DOUBLED,
        'n = n * 2\n step "Add":\n  n = n + 3',
        'step "Add":\n  n = n + 3\n n = n * 2',
        "× 2",
        "Add",
    ),
    "member order": ("choice Wound: light, grave", "light, grave", "grave, light", "first|light, grave", "grave"),
    "key unit": (GAP, "gap: yards", "gap: feet", "yards", "feet"),
    "column unit": (GAP, "reach: yards", "reach: feet", "yards|6 yd", "feet"),
    "table default": (WIDE, "= 1", "= 2", "default 1", "default 2"),
    "rule default": ("rule r(n = 1) = n * 5", "= 1", "= 2", "default 1", "default 2"),
    "moved cap": (
        CAPPED,
        '"Cap": at most 9\n "Aim": +2',
        '"Aim": +2\n "Cap": at most 9',
        'after "Cap"',
        'after "Skill"',
    ),
    "dropped when": (SMOKE, " when smoke", "", "−4 when smoke", "−4"),
    "tested fact": (SMOKE, "target", "attacker", "target is prone", "attacker is prone"),
    "start value": (WET, "result n = 0", "result n = 5", "default 0", "default 5"),
    "higher threshold": (STEPPED, "| 8", "| 9", "for (up to )?8", "9"),
    "lower threshold": (STEPPED, "| 8", "| 7", "for (up to )?8", "7"),
    "dropped threshold": (STEPPED, " | 8 | 2 |\n", "", "8", "removed"),
    "step kind": (STEPPED, "up to", "from", "n up to", "n from"),
    "key fact": ("table t(mine):\n | mine | p |\n | 1 | 5 |\n | otherwise | 6 |", "mine", "yours", "mine", "yours"),
    "moved require": (
        REQUIRED,
        'require n < 1 else "Too many"\n n = 5',
        'n = 5\n require n < 1 else "Too many"',
        "first",
        "n is under 1",
    ),
    "field order": ("record Pair:\n a: whole\n b: whole", "a: whole\n b", "b: whole\n a", "first", "Pair"),
    "parameter order": (
        "rule gap(a, b) = a - b",
        "(a, b)",
        "(b, a)",
        r"a \(a whole number\); b",
        r"b \(a whole number\); a",
    ),
    "column order": (
        WIDE,
        "p | q |\n | 1 | 5 | 6 |\n | 2 | 7 | 8",
        "q | p |\n | 1 | 6 | 5 |\n | 2 | 8 | 7",
        "first",
        'after "p"',
    ),
    "option": (ROLLED, "t:", "t, with chances:", "", "with chances"),
    "declared unit": ("rule r: yards = if wet then 3 ft else 6 ft", "yards", "feet", "yards", "feet"),
    "a name for a number": ("rule r = 2", "= 2", "= two", "“2”", "“two”"),
    "a name in a cell": (ROLLED.replace("5", "2"), "| 2 |", "| {two} |", "“2”", "“{two}”"),
    "case order": (CASES, "1 when smoke\n 2 when wet", "2 when wet\n 1 when smoke", "smoke", "wet"),
    "under a note": (NOTED, "n = 4", "n = 6", "to \\*?4|to 4", "to 6"),
    "text key": (TEXTS, "Bow", "Club", "Bow", "Club"),
    "grid cell": (GRID, "| 8", "| 9", "8", "9"),
    "member cell": (SIZES, "| 4", "| 9", "4", "9"),
    "elif": (
        "rule r:\n result n = 0\n if wet: n = 1\n if smoke: n = 2",
        "if smoke",
        "else if smoke",
        "If smoke",
        "Otherwise, if",
    ),
    "kind": ("condition c = wet", "condition", "rule", "condition|when wet", "wet"),
    "unit size": ("unit hex = 1 yd", "1 yd", "2 yd", "1 yd", "2 yd"),
    "bounds": ("fact f: 0 to 5 = 1", "5", "6", "0 to 5", "0 to 6"),
    "reason": (NOTED + '\n   require wet else "Dry"', "Dry", "Arid", "Dry", "Arid"),
}


@pytest.fixture
def told(tmp_path):
    def tell(game, variant):
        base = rules_from(tmp_path, SHARED + game)
        rules = rules_from(tmp_path, f"variant v of game\n{variant}", "v")
        found = base, rules, compare(base, rules), []
        return json.loads(json.dumps(report_json(*found))), report_text(*found), to_markdown(build.changes(rules))

    return tell


@pytest.mark.parametrize("name", DIFFERENCES)
def test_a_difference_is_told_with_the_old_and_the_new(told, name):
    game, old, new, was, now = DIFFERENCES[name]
    found, text, handout = told(game, "replace " + game.replace(old, new))
    [change] = found["changes"]
    assert change["name"] == re.match(r"\w+ (\w+)", game)[1].lower()
    assert change["details"] and all(detail["before"] != detail["after"] for detail in change["details"])
    for said in (text, handout.replace("\\", "")):
        assert re.search(was, said) and re.search(now, said) and "Nothing" not in said, said
    assert "◆" in handout


RESTATED = [(game, f"replace {game}") for game in dict.fromkeys(case[0] for case in DIFFERENCES.values())] + [
    ("rule r(n = 1) = n * 5\n> A note.", "replace rule r = original"),
    ("rule r(n: 0 to 9) = if n = 0 then 1 else r(0) + 1", "replace rule r = original"),
    (WIDE + "\nrule r = t(2).q", "replace rule t = original"),
    (NOTED, "replace rule r = original"),
    (SMOKE, 'replace modifier m:\n "As before": original'),
    ("condition c = wet", "replace condition c = original"),
    ("condition c = wet", 'change c:\n replace "c": wet'),
    ("fact f = 3", "replace fact f = original"),
    (SMOKE, 'change m:\n replace "Smoke": -4 when smoke'),
    (CAPPED, 'change m:\n remove "Cap"\n add "Cap" after "Skill": at most 9'),
    (NOTED + "\nsheet s:\n r\n flowchart r", 'change r:\n replace step "More":\n  n = n + 1'),
    (WET + "\nsheet s:\n flowchart r", f"replace {WET}"),
    (STEPPED, "change t:\n | n up to | p |\n | 8 | 2 |"),
    (FIRST, "change t:\n | n | p |\n | 2-3 | 7 |"),
    (GRID, "change t:\n | n \\ m | 2 |\n | 1 | 6 |"),
    (SIZES + "\nsheet s:\n cards Size", "change Size:\n | size | reach |\n | Large | 4 |"),
    ("sheet s:\n two", "replace sheet s:\n two"),
]


@pytest.mark.parametrize(("game", "variant"), RESTATED)
def test_a_restatement_changes_neither_diff_nor_print(told, tmp_path, game, variant):
    found, _, handout = told(game, variant)
    assert found["changes"] == [] and "Nothing differs" in handout
    base = rules_from(tmp_path, SHARED + game)
    rules = rules_from(tmp_path, f"variant v of game\n{variant}", "v")
    assert build.reference(rules).sections == build.reference(base).sections
    assert build.default(rules).sections == build.default(base).sections


def test_a_new_title_marks_no_rule_that_it_does_not_touch(told):
    _, _, handout = told('fact fog "Fog" = 0\nrule aim = 10 - fog', 'fact rain "Fighting in Fog" = no')
    assert handout.count("◆") == 1 and "Aim" not in handout
    found, _, handout = told('fact fog "Fog" = 0\nrule aim = 10 - fog', 'replace fact fog "Mist" = 0')
    assert [(c["name"], d["part"]) for c in found["changes"] for d in c["details"]] == [("fog", "title")]
    assert "Aim" not in handout


def test_what_follows_from_a_change_elsewhere_is_not_listed(told):
    game = f"{ROLLED}\nrule r = roll t\nfact gap: yards = 1 yd\nrule far = gap * two\nrule next(gap) = gap"
    variant = f"replace {ROLLED.replace('1d6', '1d8')}\nreplace fact gap: feet = 1 ft\nreplace rule two = 2.5"
    assert [change["name"] for change in told(game, variant)[0]["changes"]] == ["two", "t", "gap"]


def test_a_named_number_is_marked_in_a_default(told):
    handout = told("rule r(n = two) = n + mine", "replace rule two = 3")[2]
    assert re.search(r"by default 3.*was n \(a whole number, by default 2", handout.replace("\\", ""))


def test_a_change_under_an_original_is_listed(told, tmp_path):
    rules_from(tmp_path, SHARED + WIDE)
    rules_from(tmp_path, "variant a of game\nchange t:\n | n | p |\n | 2 | 9 |", "a")
    rules = rules_from(tmp_path, "variant b of game with a\nreplace rule t(n: 1 to 2) = original.p + 1", "b")
    text = report_text(rules.game(), rules, compare(rules.game(), rules), [])
    assert "before: p: 7" in text and "after:  p: 9" in text
    assert "was 7" in to_markdown(build.changes(rules))


STOPS = """
rule r:
 result n = 0
 step "Aim":
  n = 1
 step "Hit":
  if wet:
   stop
  else:
   step "Dry":
    n = 2
"""


@pytest.mark.parametrize(
    ("where", "caveats"),
    [
        ('after "Aim"', []),
        ('after "Dry"', []),
        ('after "Hit"', ['This step is not always reached: the rule may stop in step "Hit".']),
    ],
)
def test_diff_says_when_an_added_step_may_not_be_reached(told, where, caveats):
    found, text, _ = told(STOPS, f'change r:\n add step "Bleed" {where}:\n  n = n + 1')
    assert found["changes"][0]["details"][0]["caveats"] == caveats
    assert ("may stop" in text) == bool(caveats)


def test_a_rule_that_a_fact_reads_as_original_is_still_printed(told):
    found, _, handout = told(ROLLED + '\nmodifier x:\n "Luck": mine', "replace fact x = original + 1")
    assert [change["name"] for change in found["changes"]] == ["x"]
    assert "Start from mine." in handout.partition("Usual X")[2]
