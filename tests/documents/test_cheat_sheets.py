"""A sheet gives each situation with its number, for anyone or for one character, as its author has chosen."""

import random
import re
from itertools import product

import pytest

from commands import rulewright_command
from printed import rules_from
from rulewright import load
from rulewright.cli import main
from rulewright.documents import build
from rulewright.documents.render.markdown import to_markdown
from rulewright.project import compile_rules

GAME = """
choice Posture:
  | posture    | melee | defense | low |
  | Standing   |     0 |       0 | no  |
  | Crouching  |    -2 |       0 | yes |
  | Kneeling   |    -2 |      -2 | yes |
  | Lying down |    -4 |      -3 | yes |
choice Maneuver:
  | maneuver        | melee |
  | Attack          |     0 |
  | All-Out Attack  |    +4 |
  | Move and Attack |    -4 |
record Fighter:
  name = "Nobody"
  skill = 10
  speed = 5
  damage = 1d6
  posture: Posture = standing
fact hero: Fighter = Fighter()
fact skill: whole = hero.skill
fact posture: Posture = hero.posture
fact foe_posture "Foe's posture": Posture = standing
fact maneuver: Maneuver = attack
fact darkness "Partial darkness": 0 to 9 = 0
fact smoke = no
fact shots: 1 or more = 1
fact gap: 0 yd or more = 0 yd
table burst(shots):
  | shots | bonus |
  | 1-4   |     0 |
  | 5-8   |    +1 |
  | 9+    |    +2 |
table height(mine: Posture, theirs: Posture) "Posture and height", first match:
  | mine       | theirs     | bonus |
  | standing   | crouching  |    +1 |
  | standing   | kneeling   |    +2 |
  | crouching  | standing   |    -1 |
  | kneeling   | standing   |    -2 |
  | lying down | standing   |    -3 |
  | any        | any        |     0 |
"""
MELEE = """
modifier melee:
  "Skill": skill
  "Maneuver": maneuver.melee when maneuver is not attack
  "Posture": posture.melee
  "Darkness": -darkness
  "Smoke": -3 when smoke
  "Height": height(posture, foe_posture)
  "Cap": at most 9 when smoke
modifier dodge:
  "Speed": hero.speed
  "Base": +3
  "Posture": posture.defense
rule blow = roll hero.damage + 1
"""


def lines_of(text):
    """The lines below the title, with a table's cells parted by one bar, and nesting as dashes."""
    lines = [line for line in text.splitlines()[5:] if line and not line.startswith(("| :-", "| Modifier", "#"))]
    return [re.sub(r"( \| )+", " | ", line.strip("| ").replace("&emsp;", "- ")).strip("| ") for line in lines]


def printed(folder, text, parts="m", **facts):
    return lines_of(to_markdown(build.default(rules_from(folder, f"{GAME}{text}\nsheet s:\n  {parts}\n"), facts)))


def test_a_modifier_reads_as_a_hand_made_one(tmp_path):
    assert printed(tmp_path, MELEE, "melee") == [
        "Start from skill.",
        "All-Out Attack | +4",
        "Move and Attack | −4",
        "Crouching, kneeling | −2",
        "Lying down | −4",
        "Darkness | −1 to −9",
        "Smoke | −3, at most 9",
        "Height | see Posture and height",
    ]


@pytest.mark.parametrize(
    ("line", "rows"),
    [
        ('"Foe": foe_posture.defense', ["Foe", "- Kneeling | −2", "- Lying down | −3"]),
        ('"Foe": foe_posture.defense when foe_posture is not kneeling', ["Foe: lying down | −3"]),
        ('"Foe": foe_posture.defense when smoke', ["Foe |  | smoke", "- Kneeling | −2", "- Lying down | −3"]),
        ('"Foe": +2 when foe_posture is kneeling', ["Foe | +2 | foe's posture is Kneeling"]),
        ('"Rapid fire": burst', ["Rapid fire, by shots", "- 5–8 | +1", "- 9+ | +2"]),
        ('"Gloom": -(darkness / 4 rounded down)', ["Gloom, by partial darkness", "- 4 to 7 | −1", "- 8 to 9 | −2"]),
        ('"Shots": -2 * shots', ["Shots | −2 each"]),
        ('"Shots": +shots', ["Shots | +1 or more"]),
        ('"Far": if gap > 9 yd then -2 else 0', ["Far: gap is over 9 yd | −2"]),
        ('"Tired": becomes so_far / 2 rounded up', ["Tired | halve the total, rounding up"]),
        ('"Low": if smoke and posture.low then 1 else 0', ["Low: smoke; crouching, kneeling or lying down | +1"]),
    ],
)
def test_a_line_is_spelt_out(tmp_path, line, rows):
    found = printed(tmp_path, f'modifier m:\n  "Base": 10\n  {line}')
    assert found == ["Start from 10.", *(row.replace("|  |", "|") for row in rows)]


def test_a_zero_stays_where_it_can_win(tmp_path):
    text = 'modifier m:\n  "Best", highest only:\n    "Foe": foe_posture.melee\n    "Smoke": -1 when smoke'
    assert "- - Standing | 0" in printed(tmp_path, text)


def test_a_group_keeps_its_condition_and_so_does_a_rival_line(tmp_path):
    text = 'modifier m:\n  "Storm" when smoke, lowest only:\n    "Wind": -1\n    "Murk": darkness when darkness != 0'
    assert printed(tmp_path, text) == [
        "**Storm** | lowest only | smoke",
        "- Wind | −1",
        "- Murk | +1 to +9 | partial darkness is not 0",
    ]


def test_a_note_can_show_a_cell_of_its_own_choice(tmp_path):
    text = "choice Gun:\n  | gun | range |\n  | Colt | 50 |\n> A Colt reaches {Gun.colt.range}."
    assert "A Colt reaches 50." in printed(tmp_path, text, "Gun")


def test_a_limit_is_not_moved_past_a_line_that_comes_after_it(tmp_path):
    text = 'modifier m:\n  "Smoke": -3 when smoke\n  "Cap": at most 9 when smoke\n  "Luck": +1'
    assert printed(tmp_path, text) == ["Smoke | −3", "Cap | at most 9 | smoke", "Luck | +1"]


def test_a_limit_is_not_put_beside_one_member_when_it_holds_for_all(tmp_path):
    text = 'modifier m:\n  "Foe": if foe_posture is kneeling then 1 else 0 when smoke\n  "Cap": at most 9 when smoke'
    assert "Cap | at most 9 | smoke" in printed(tmp_path, text)


@pytest.mark.parametrize("seed", range(12))
def test_the_printed_rows_add_up_to_what_the_resolver_gives(tmp_path, seed):
    rng = random.Random(seed)
    kinds = {name: [f"{name}{letter}" for letter in "abcde"[: rng.randint(2, 5)]] for name in ("p", "q", "r")}
    text = ""
    for name, members in kinds.items():
        rows = "".join(f"  | {member} | {rng.choice([0, 0, -2, 1, 3])} |\n" for member in members)
        text += f"choice Kind{name}:\n  | kind | n |\n{rows}fact {name}: Kind{name}\n"
    text += 'modifier m:\n  "Base": 10\n'
    for name, members in kinds.items():
        when = rng.choice(["", f" when {name} is not {rng.choice(members)}", f" when {name}.n != 1"])
        text += f'  "Line": {rng.choice(["", "-", "2 * "])}{name}.n{when}\n'.replace("Line", f"Line {name}")
    rules = rules_from(tmp_path, f"{text}sheet s:\n  m\n")
    rows = [line.split(" | ") for line in lines_of(to_markdown(build.default(rules)))[1:] if " | " in line]
    assert all(len(row) == 2 for row in rows)
    game = load(tmp_path / "game.rules")
    for members in product(*kinds.values()):
        read = [int(n.replace("−", "-")) for said, n in rows if set(re.findall(r"\w+", said.lower())) & set(members)]
        assert 10 + sum(read) == game.m(**dict(zip(kinds, members, strict=True)))


def test_yes_and_no_are_ticks_on_a_sheet_and_words_in_the_reference(tmp_path):
    assert {"Standing | 0 | 0 | –", "Kneeling | −2 | −2 | ✓"} <= set(printed(tmp_path, "", "Posture"))
    assert "| Kneeling | −2 | −2 | yes |" in to_markdown(build.reference(rules_from(tmp_path, GAME)))


def test_no_parentheses_of_ours_are_nested(tmp_path):
    text = "rule f(a, b) = a - b\nrule m = 2 * (f(f(shots, 1), 3 * (skill - 1)) + 1)"
    (line,) = printed(tmp_path, text)
    assert not re.search(r"\([^()]*\(", line) and line.count("(") + line.count("[") == 4


def test_an_unprinted_rule_is_kept_off_a_sheet_and_written_where_it_is_read(tmp_path):
    text = 'section "Sums"\nrule half, unprinted = skill / 2\nrule m = half + 3\nsheet s:\n  section "Sums"\n'
    rules = rules_from(tmp_path, GAME + text)
    assert lines_of(to_markdown(build.default(rules))) == ["**M:** skill ÷ 2 + 3"]
    assert "**Half:** skill ÷ 2\n\n**M:** half + 3" in to_markdown(build.reference(rules))


def test_a_declaration_reads_as_its_author_says(tmp_path):
    text = """
condition beats(a, b = 3), reads as "{a} beats {B}" = a > b
fact running "Attacker is on the run", reads as "Running" = no
modifier m:
  "Running": -2 when running
  "Edge": +1 when beats(skill, shots) and beats(shots)
"""
    assert printed(tmp_path, text) == ["Running | −2", "Edge | +1 | skill beats shots and shots beats 3"]
    assert "attacker is on the run" in to_markdown(build.reference(rules_from(tmp_path, GAME + text)))


STEPS = 'rule go:\n  result n = 0\n  step "One": n = 1\n  step "Two": n = 2\n  step "Three": n = 3\n'


def test_a_sheet_picks_columns_lines_and_steps(tmp_path):
    assert printed(tmp_path, "", "Posture(low, melee)")[:2] == ["Posture | Low | Melee", "Standing | – | 0"]
    assert printed(tmp_path, MELEE, 'melee("Darkness")') == ["Start from skill.", "Darkness | −1 to −9"]
    labels = [line for line in printed(tmp_path, STEPS, 'go("One", "Three")') if "**" in line]
    assert labels == ["- **1. One**", "- **2. Three**"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("sheet s:\n  Posture(mele)", "Did you mean `melee`?"),
        (f'{STEPS}sheet s:\n  go("Tow")', "`go` has no step `Tow`."),
        ("sheet s:\n  skill(a)", "Remove the parentheses."),
        ('rule f(a), reads as "half of {b}" = a', "Its parameters are a."),
        ("rule f, reads as half = 1", "takes a phrase in quotes"),
        ("rule f, unprintd = 1", "Did you mean `unprinted`?"),
        ("rule f, unprinted = 1\nsheet s:\n  f", "no sheet shows it"),
    ],
)
def test_a_slip_in_what_to_print_is_explained(tmp_path, text, said):
    (tmp_path / "game.rules").write_text(f"{GAME}{text}\n")
    assert any(said in f"{each.message} {each.hint}" for each in compile_rules(tmp_path / "game.rules").diagnostics)


def house(folder, changes, parts, name="house"):
    rules_from(folder, f"{GAME}{MELEE}sheet s:\n  {parts}\n")
    return rules_from(folder, f"variant {name} of game\n{changes}\n", name)


def test_a_changed_cell_is_marked_in_the_row_that_it_is_spelt_into(tmp_path):
    rules = house(tmp_path, "change Posture:\n  | posture | melee |\n  | Kneeling | -4 |\n  | Crouching | 0 |", "melee")
    marked = [line for line in lines_of(to_markdown(build.default(rules)))[:9] if "◆" in line]
    assert marked == [
        "Kneeling, lying down | −4 | *◆ house: was −2 for kneeling*",
        "Posture: crouching | 0 | *◆ house: was −2*",
    ]
    assert "Darkness" not in to_markdown(build.changes(rules))


def test_a_changed_condition_is_marked_on_the_heading_of_its_rows(tmp_path):
    rules_from(tmp_path, f'{GAME}modifier m:\n  "Foe": foe_posture.defense when smoke\n')
    rules = rules_from(
        tmp_path, 'variant h of game\nchange m:\n  replace "Foe": foe_posture.defense when shots > 1', "h"
    )
    head, *rows = lines_of(to_markdown(build.changes(rules)))
    assert head.startswith("Foe | shots are over 1 | *◆ h: was") and rows == ["- Kneeling | −2", "- Lying down | −3"]


def test_a_column_that_a_house_rule_changes_is_printed_though_it_was_not_picked(tmp_path):
    rules = house(tmp_path, "change Posture:\n  | posture | defense |\n  | Kneeling | -1 |", "Posture(melee)")
    assert "Kneeling | −2 | −1 | *◆ house: was −2 (Defense)*" in lines_of(to_markdown(build.default(rules)))


def test_a_variant_retitles_and_unprints(tmp_path):
    rules = house(tmp_path, 'change melee "Swordplay"\nchange blow, unprinted', "melee, blow")
    text = to_markdown(build.default(rules))
    assert "### Swordplay" in text and "Blow" not in text and "Blow" in to_markdown(build.reference(rules))


def test_two_titles_in_a_stack_conflict(tmp_path):
    for name in ("one", "two"):
        house(tmp_path, f'change melee "{name}"', "melee", name)
    (tmp_path / "both.rules").write_text("variant both of game with one, two\n")
    assert [each.code for each in compile_rules(tmp_path / "both.rules").diagnostics] == ["variant-conflict"]


def test_a_characters_sheet_has_her_numbers_and_no_line_that_cannot_apply(tmp_path):
    rules_from(tmp_path, f"{GAME}{MELEE}sheet s:\n  melee, dodge, blow\n")
    (tmp_path / "ann.toml").write_text('smoke = false\n[hero]\nname = "Ann"\nskill = 14\nspeed = 6\ndamage = "2d6"\n')
    rulewright_command(
        "sheet", tmp_path / "game.rules", "maneuver=attack", "--facts", tmp_path / "ann.toml", "-o", tmp_path / "a.md"
    )
    text = (tmp_path / "a.md").read_text()
    assert "*For Ann · game*" in text
    assert lines_of(text) == [
        "Start from 14 (skill).",
        "Crouching, kneeling | −2",  # Her posture was not given, so its default does not count.
        "Lying down | −4",
        "Darkness | −1 to −9",
        "Height | see Posture and height",
        "Start from 9 (speed 6, Base +3).",
        "Kneeling | −2",
        "Lying down | −3",
        "**Blow:** 2d6 roll + 1",
    ]


def test_what_is_known_to_apply_says_so(tmp_path):
    found = printed(tmp_path, MELEE, "melee", smoke=True, posture="kneeling", darkness=0, maneuver="attack")
    assert found[1:] == [
        "Posture: kneeling | −2",
        "Smoke | −3 | always",
        "Height: foe's posture standing | −2",
        "Cap | at most 9 | always",
    ]


def test_a_fact_that_the_sheet_shows_with_another_value_stays_open(tmp_path):
    text = "rule own = skill + 1\nrule feeble = own(skill: 3) + shots\nrule other = skill + 2"
    assert printed(tmp_path, text, "own, feeble, other", skill=14)[::2] == ["**Own:** skill + 1", "**Other:** 16"]


def test_her_amounts_keep_their_units_and_a_flowchart_is_for_anyone(tmp_path):
    text = "record Bow:\n  reach: feet\n  arrows = 3\nfact bow: Bow\nrule m = bow.reach + 1 yd\n"
    text += "rule go:\n  result n = 0\n  if smoke: n = 1\nsheet s:\n  m\n  flowchart go\n"
    rules_from(tmp_path, GAME + text)
    rulewright_command("sheet", tmp_path / "game.rules", "bow.reach=2yd", "smoke=no", "-o", tmp_path / "a.md")
    assert all(said in (tmp_path / "a.md").read_text() for said in ("**M:** 9 ft", "If smoke"))


def test_a_branch_that_she_cannot_take_is_gone(tmp_path):
    text = "rule m:\n  result n = 0\n  if smoke:\n    n = 1\n  else if shots > 2:\n    n = skill\n  else:\n    n = 3"
    assert printed(tmp_path, text, smoke=False, skill=14)[:2] == [
        "- If shots are over 2: set *n* to 14.",
        "- Otherwise: set *n* to 3.",
    ]


@pytest.mark.parametrize(
    ("words", "said"), [(["skil=3"], "skill"), (["darkness=12"], "0 to 9"), (["skill=3", "--all"], "takes no facts")]
)
def test_a_wrong_fact_is_refused(tmp_path, capsys, words, said):
    rules_from(tmp_path, GAME + MELEE)
    with pytest.raises(SystemExit, match="[12]"):
        main(["sheet", str(tmp_path / "game.rules"), *words, "-o", str(tmp_path / "a.md")])
    assert said in " ".join(capsys.readouterr().err.split()) and not (tmp_path / "a.md").exists()


@pytest.mark.parametrize(
    ("note", "statement", "hint"),
    [
        ("Roll 3d6.", "n = roll 3d6", "Name it"),
        ("Roll 3d.", "n = roll pool", "{pool}"),
        ("It is -2 in fog.", "n = fog", "{fog}"),
        ("Kneeling is −2.", "n = posture.melee", "{Posture.kneeling.melee}"),
        ("Roll {pool} at {fog}; see B2 and p. 2.", "n = roll pool + fog", None),
        ("It takes 5 seconds.", "n = roll 3d6 + 3", None),
    ],
)
def test_a_number_typed_into_a_steps_note_is_warned_of(tmp_path, note, statement, hint):
    text = f'rule pool = 3d6\nrule fog = -2\nrule m:\n  result n = 0\n  step "Go":\n    > {note}\n    {statement}\n'
    (tmp_path / "game.rules").write_text(GAME + text)
    found = [each for each in compile_rules(tmp_path / "game.rules").diagnostics if each.code == "typed-number"]
    assert [hint in each.hint for each in found] == [True] if hint else not found
