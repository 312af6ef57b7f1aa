"""What the document tree says, read through its plainest form."""

import pytest

from printed import EXAMPLES, rules_from
from rulewright.base.diagnostics import Problem
from rulewright.documents import build, reference_markdown
from rulewright.documents.render.markdown import to_markdown
from rulewright.project import compile_rules


@pytest.fixture(scope="module")
def skirmish():
    return reference_markdown(compile_rules(EXAMPLES / "skirmish.rules").require())


@pytest.mark.parametrize(
    "line",
    [
        "| Lying down | −4 | −4 |",
        "**Darkness:** 0 to 10; usually 0 (p9)",
        "**Damage:** dice; usually 2d6+1",
        "### Range (p12)",
        "| Modifier | Value | When |",
        "| &emsp;Wall | −3 | behind wall |",
        "| **Cover** | lowest only |  |",
        "| 4–5 | The weapon lands ‹1d6› yd away. | 2 |",
        "| 6 | The weapon breaks. | – |",
        "| Rounds | Margin: −1 or less | 0–1 | 2–4 | 5+ |",
        "| 3 | 0 | 1 | 2 | 3 |",
        "| any | cutting | ×1.5 |",
        "Use the first row that fits.",
        "    - If total is over Shooting: stop.",
    ],
)
def test_the_reference_has(skirmish, line):
    assert line in skirmish.splitlines()


def test_the_reference_is_in_source_order_and_ends_with_the_credit(skirmish):
    headings = [line for line in skirmish.splitlines() if line.startswith("## ")]
    assert headings == ["## The fighters", "## Shooting", "## Getting hurt", "## Nerve"]
    assert skirmish.endswith("A small made-up game that uses most of the language.\n")


def test_values_in_notes_and_cells_are_worked_out(tmp_path):
    text = reference_markdown(
        rules_from(
            tmp_path,
            """
            rule base = 4
            rule twice(n) = n * 2
            fact luck: whole = 0
            table prize(rank: 1 to 2):
              | rank | gold               |
              | 1    | {twice(base) + 1}  |
              | 2    | {luck + base * 10} |
              > The best is {twice(base) + 1}, less {0 - twice(3)}.
            """,
        )
    )
    assert "| 1 | 9 |" in text
    assert "| 2 | luck + 40 |" in text
    assert "The best is 9, less −6." in text


def test_a_note_whose_value_fails_is_reported_at_that_value(tmp_path):
    rules = rules_from(tmp_path, "rule share(n): number = 6 / n\nnote split\n> Take {share(2)} or {share(0)}.\n")
    with pytest.raises(Problem) as raised:
        reference_markdown(rules)
    assert (raised.value.diagnostic.code, raised.value.diagnostic.span.text) == ("note-value", "share(0)")


def test_keys_are_typeset_and_named_lists_are_spelled_out(tmp_path):
    rules = rules_from(
        tmp_path,
        """
        choice Part: left_arm, right_arm, head
        rule arms: list of Part = (left_arm, right_arm)
        table harm(part: Part, margin):
          | part   | margin  | harm |
          | {arms} | <= -5   | 0    |
          | {arms} | -4--1   | 1    |
          | {arms} | >= 0    | 2    |
          | head   | any     | 3    |
        """,
    )
    lines = reference_markdown(rules).splitlines()
    assert {f"| left arm, right arm | {rest} |" for rest in ("≤ −5 | 0", "−4 to −1 | 1", "≥ 0 | 2")} <= set(lines)


def test_a_roll_table_can_show_the_chance_of_each_row(tmp_path):
    rules = rules_from(
        tmp_path,
        """
        table luck, with chances, first match:
          | 2d6       | result |
          | 7         | Even   |
          | 6-8       | Near   |
          | 13+       | Never  |
          | otherwise | Far    |
        choice Land: wood, hill
        table game(land: Land), with chances:
          | 1d4 \\ land | wood | hill |
          | 1          | Deer | Goat |
          | 2-4        | Hare | Hawk |
        """,
    )
    lines = set(reference_markdown(rules).splitlines())
    # Of 36 throws, 6 make 7, 10 make 6 or 8, and 20 are left.
    assert {"| 7 | 16.7% | Even |", "| 6–8 | 27.8% | Near |", "| 13+ | 0% | Never |"} <= lines
    assert {"| otherwise | 55.6% | Far |", "| 1 | 25.0% | Deer | Goat |", "| 2–4 | 75.0% | Hare | Hawk |"} <= lines


def test_on_a_sheet_a_steps_note_stands_in_for_its_statements(tmp_path):
    rules = rules_from(
        tmp_path,
        """
        rule shoot:
          result hits = 0
          step "Fire":
            > Pull the trigger.
            hits = roll 1d6
        sheet screen:
          shoot
        """,
    )
    sheet, reference = to_markdown(build.default(rules)), reference_markdown(rules)
    assert "Pull the trigger." in sheet and "Roll 1d6 for *hits*" not in sheet
    assert "Pull the trigger." in reference and "Roll 1d6 for *hits*" in reference


def test_on_a_sheet_a_cell_does_not_repeat_its_row_and_column(tmp_path):
    text = 'fact a "Sprint speed (not known)": whole\nfact b "Speed uphill (not known)": whole\n'
    text += "choice Gait:\n  | gait | speed |\n  | Sprint | {a} |\n  | Walk | {b} |\n"
    read = to_markdown(build.default(rules_from(tmp_path, f"{text}sheet screen:\n  Gait\n")))
    assert "| Sprint | *not known* |" in read and "uphill (not known) |" in read
