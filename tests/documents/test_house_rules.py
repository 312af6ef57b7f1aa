from textwrap import dedent

import pytest

from printed import EXAMPLES, rules_from, shown, squeezed
from rulewright.documents import build, reference_markdown
from rulewright.documents.build.tables import as_grid
from rulewright.documents.render.markdown import to_markdown
from rulewright.documents.tree import PrintedRow, PrintedTable
from rulewright.project import compile_rules
from rulewright.wording import words

GAME = """
ruleset game "Game"
> The credit.
fact fog: yes/no = no
rule fog_penalty = -2
rule spare = 1
modifier aim:
  "Base": 10
  "Fog": fog_penalty when fog
  "Luck": 1
  > Fog costs {fog_penalty}.
table hits(rounds: 1 to 2, margin: 0 to 3):
  | rounds \\ margin | 0-1 | 2-3 |
  | 1               | 0   | 1   |
  | 2               | 1   | 2   |
table reach(yards):
  | yards up to | penalty |
  | 5           | 0       |
  | 20          | -4      |
  | otherwise   | -9      |
rule shoot:
  result harm = 0
  step "Fire":
    > Pull the trigger.
    harm = roll 1d6
    step "Bonus":
      harm = harm + 1
  step "Rest":
    > Catch your breath.
    harm = harm * 2
sheet screen:
  section "All": aim, hits, reach, shoot
"""


@pytest.fixture
def variant(tmp_path):
    rules_from(tmp_path, GAME)
    return lambda text, name="ours": rules_from(
        tmp_path, f'variant {name} "{name.title()}" of game\n{dedent(text)}', name
    )


def sheet_of(rules):
    return to_markdown(build.default(rules))


def test_an_empty_variant_marks_nothing(variant):
    rules = variant("")
    assert "◆" not in sheet_of(rules) + reference_markdown(rules)
    assert "Nothing differs" in to_markdown(build.changes(rules))


def test_a_replaced_number_is_marked_wherever_it_shows(variant):
    text = sheet_of(variant("replace rule fog_penalty = -3"))
    assert "| Fog | −3 | *◆ Ours: was −2* |" in text
    assert "| Luck (a) | +1 | *◆ Ours: was Fog costs −2.* |" in text
    assert "Start from 10.\n" in text


def test_what_is_removed_is_named_with_its_old_value(variant):
    rules = variant('change aim:\n  remove "Luck"\n  > No luck here.\nremove spare\n> Never needed.')
    assert "◆ Ours: removed Luck (+1)" in sheet_of(rules)
    handout = to_markdown(build.changes(rules))
    assert all(said in handout for said in ("removed Luck (+1)", "No luck here.", "Spare", "Never needed."))


def test_a_grid_stays_a_grid_while_it_is_full(variant):
    text = sheet_of(variant("change hits:\n  | rounds \\ margin | 2-3 |\n  | 2 | 5 |"))
    assert "| 2 | 1 | **5** | *◆ Ours: was 2 under 2–3* |" in text


def test_a_grid_with_a_split_cell_gains_a_column(variant):
    lines = sheet_of(variant("change hits:\n  | rounds \\ margin | 3 |\n  | 2 | 5 |")).splitlines()
    assert {"| 1 | 0 | 1 | 1 |  |", "| 2 | 1 | 2 | **5** | *◆ Ours: was 2 under 3* |"} <= set(lines)


def test_rows_that_make_no_full_grid_stay_rows():
    rows = tuple(
        PrintedRow(tuple(map(words, cells))) for cells in (("1", "2–3", "1"), ("2", "2", "2"), ("2", "3", "5"))
    )
    table = PrintedTable(tuple(map(words, ("Rounds", "Margin", "Hits"))), rows, keys=2)
    assert as_grid(table) == table


def test_an_inserted_threshold_shows_what_it_took_over(variant):
    text = sheet_of(variant("change reach:\n  | yards up to | penalty |\n  | 10 | -2 |"))
    assert "| 10 | −2 | *◆ Ours: was −4* |" in text and text.count("◆") == 1


@pytest.mark.parametrize("change", ['replace step "Bonus":\n    harm = harm + 2', 'remove step "Bonus"'])
def test_a_note_gives_way_to_statements_that_a_variant_changed(variant, change):
    text = sheet_of(variant(f"change shoot:\n  {change}"))
    assert "Roll 1d6 for *harm*" in text and "**1. Fire.** Pull the trigger." not in text
    assert "**2. Rest.** Catch your breath.\n" in text


def test_each_mark_in_a_stack_names_its_own_variant(variant, tmp_path):
    variant("replace rule fog_penalty = -3", "misty")
    variant('change aim:\n  add "Wind": -1', "windy")
    text = sheet_of(compile_rules(tmp_path / "game.rules", ["misty", "windy"]).require())
    assert "| Fog | −3 | *◆ Misty: was −2* |" in text
    assert "| Wind | −1 | *◆ Windy* |" in text


def test_additions_close_the_bases_sheet_but_not_the_variants_own(variant):
    rules = variant('note manners\n> Be kind.\nsheet mine:\n  section "Mine": aim')
    closing = to_markdown(build.sheet(rules, rules.sheets["screen"])).partition("## House rules")[2]
    assert "Be kind." in closing and closing.endswith("The credit.\n")
    assert "Be kind." not in to_markdown(build.sheet(rules, rules.sheets["mine"]))


def test_a_change_to_something_off_the_sheet_closes_it_too(tmp_path):
    rules_from(tmp_path, 'rule a = 1\nmodifier luck:\n  "Star": 1\nsheet s:\n  a')
    rules = rules_from(tmp_path, 'variant ours of game\nchange luck:\n  add "Moon": 2', "ours")
    closing = sheet_of(rules).partition("## House rules")[2]
    assert "| Moon | +2 |" in closing and "Star" not in closing


@pytest.mark.parametrize("form", ["pdf", "html", "md"])
def test_the_handout_has_only_the_changes(form):
    text = shown(build.changes(compile_rules(EXAMPLES / "night_raid.rules").require()), form)
    rain = "Rain −2 raining" if form == "md" else "Rain if raining −2"
    for said in (rain, "6 Head ◆ Night raid: was Arm", "was target speed + 3", "Nobody aims", "Bleeding"):
        assert squeezed(said) in text
    assert not any(said in text for said in ("Smoke", "Torso", "Fumbles", "Tohit"))


def test_what_a_replacement_reads_as_original_is_still_printed(variant):
    rules = variant("""
        replace rule reach(yards) = original + 1
        replace modifier aim:
          "As before": original
          "Prayer": 3
        """)
    for text in (sheet_of(rules), to_markdown(build.changes(rules))):
        assert "removed" not in text
        assert text.index("Prayer") < text.index("Usual Aim") < text.index("| Luck")
        assert text.index("Usual Reach") < text.index("| 20 | −4 |")
