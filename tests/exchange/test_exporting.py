"""Exports read back as the same table, and are safe in the programs that they are for."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imported_tables import checked, imported, values_of
from rulewright.base.diagnostics import Problem
from rulewright.exchange import export_table
from rulewright.exchange.readers.markup import one_line
from rulewright.syntax.cells import is_dash

FORMATS = ["csv", "tsv", "md", "json"]


def rules_text(head, rows):
    return (
        "choice Limb: arm, leg, left_hand\n" + "\n".join([f"table {head}:", *(f"  | {row} |" for row in rows)]) + "\n"
    )


def exported(head, rows, format, version=13):
    rules, problems = checked(rules_text(head, rows))
    assert [problem for problem in problems if problem.severity == "error"] == []
    table = rules.items["t"]
    return table, export_table(rules, table, format, version)


def meaning(table):
    """A choice comes back as text, whose keys are numbered in the order in which they appear."""
    rows = [(row.kind, [key.keys for key in row.keys], values_of(row)) for row in table.rows]
    return (
        table.dice,
        table.first_match,
        [(k.parameter.name, k.step) for k in table.keys],
        [c.name for c in table.columns],
        rows,
    )


def assert_reads_back(head, rows, format):
    table, export = exported(head, rows, format)
    outcome = imported(export.text, f"t.{format}")
    assert outcome.codes == set(), export.text + outcome.text
    assert meaning(outcome.table) == meaning(table), export.text + outcome.text


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "rows",
    [
        [
            "2d6 | Find | Cost | Size | Rare | Harm",
            "2-6 | Rope | 1.5 | 30 ft | no | 1d6",
            "7-12 | - | -2 | 2 yd | yes | 3",
        ],
        ["d66 | limb: Limb", "11-36 | Arm", "41-66 | left hand"],
        ["d% | code: text", "01-50 | 007", "51-00 | 1,5"],
        ["4dF | x", "-4 to -1 | Worse", "0-4 | Better"],
        ["d2 | x | y", "1 | Lands {roll 1d6} yd off {{sic}} | {1 + 1}", "2 | a \\| b | 3"],
    ],
)
def test_roll_tables_read_back(rows, format):
    assert_reads_back("t", rows, format)


@pytest.mark.parametrize("format", ["csv", "md"])
@pytest.mark.parametrize(
    ("head", "rows"),
    [
        ("t", ["d6 | x", "— | Never", "2 or less | a", "3, 5 | b", "otherwise | c"]),
        ("t(wounds: 1 to 4)", ["wounds | x", "1-2 | a", "3-4 | b"]),
        ("t(distance: yards)", ["distance up to | x", "3 | 0", "7 | -1", "otherwise | -2"]),
        ("t(load: number)", ["load | x", "< 3 | a", ">= 3 | b"]),
        ("t(limb: Limb)", ["limb | x", "arm or leg | 1", "left_hand | 2"]),
        ("t(gear: text)", ["gear | x", '{"Bow, long"} | 1', "Axe | 2"]),
        ("t(wet: yes/no, n: 1 to 2), first match", ["wet | n | x", "yes | 1 | a", "any | 1-2 | b"]),
        ("t(wet: yes/no)", ["d2 | wet | x", "1-2 | no | a", "1 | yes | b", "2 | yes | c"]),
        ("t(shots: 1 to 2, margin)", ["shots \\ margin | -1 or less | 0-1 | 2+", "1 | 0 | 1 | 1", "2 | 0 | 1 | 2"]),
    ],
)
def test_other_kinds_read_back(head, rows, format):
    assert_reads_back(head, rows, format)


MARKS = [
    *"|\\{}[]()<>*_`~&#=+-@'\",;:. 01",
    "&amp;",
    "<b>",
    "[[",
    "]]",
    "@UUID[x]",
    "d6",
    "(key)",
    "é",
    "鍵",
    "a",
    "1,5",
    "'1",
]
TEXTS = (
    (st.lists(st.sampled_from(MARKS), min_size=1, max_size=7).map("".join) | st.text(min_size=1, max_size=5))
    .map(one_line)
    .filter(lambda text: text and not is_dash(text))
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(1, 3), TEXTS, TEXTS), min_size=1, max_size=4), st.sampled_from(FORMATS))
def test_any_text_reads_back_and_is_no_formula(entries, format):
    rows, top = [], 0
    for width, *texts in entries:
        cells = [text.replace("{", "{{").replace("}", "}}").replace("|", "\\|") for text in texts]
        rows.append(" | ".join([f"{top + 1}-{top + width}", *cells]))
        top += width
    rows.insert(0, f"d{top} | a: text | b: text")
    assert_reads_back("t", rows, format)
    for row in csv.reader(io.StringIO(exported("t", rows, "csv")[1].text)):
        for cell in row:
            assert cell[0] not in "=+-@" or float(cell.rstrip("%")) is not None


def test_a_spreadsheet_finds_no_formula_and_no_date():
    _, export = exported("t", ["d4 | x | n", "1-2 | =SUM(A1) | -2", "3 | @a | +1", "4 | -b;=c | 0"], "csv")
    assert list(csv.reader(io.StringIO(export.text.removeprefix("\ufeff")))) == [
        ["1d4", "x", "n"],
        ["1–2", "'=SUM(A1)", "-2"],
        ["3", "'@a", "+1"],
        ["4", "'-b;=c", "0"],
    ]
    assert '"\'-b;=c"' in export.text


@pytest.mark.parametrize(
    ("head", "keys", "ranges"),
    [
        ("t", ["3d6", "5 or less", "6-12", "13+"], [[3, 5], [6, 12], [13, 18]]),
        ("t", ["1d6+1", "0 or less", "1-7", "8+"], [[0, 0], [1, 7], [8, 8]]),
        ("t", ["d6", "2, 4", "otherwise"], [[1, 1], [2, 2], [3, 3], [4, 4], [5, 6]]),
        ("t, first match", ["d6", "3", "any"], [[1, 2], [3, 3], [4, 6]]),
        ("t", ["d6!", "1-5", "6+"], [[1, 5], [6, 9999]]),
    ],
)
def test_foundry_rows_are_closed_and_weighted_by_width(head, keys, ranges):
    results = json.loads(exported(head, [f"{key} | x" for key in keys], "json")[1].text)["results"]
    assert [(result["range"], result["weight"]) for result in results] == [(r, r[1] - r[0] + 1) for r in ranges]


def test_foundry_versions_keep_their_words_in_different_fields():
    rows = ["d66 | x | turns", "11-66 | <i> & {roll 1d6} | 2"]
    old, new = (json.loads(exported("t", rows, "json", version)[1].text) for version in (12, 13))
    assert old["results"][0]["text"] == new["results"][0]["description"] == "&lt;i&gt; &amp; [[1d6]]<br>turns: 2"
    assert "description" not in old["results"][0] and "text" not in new["results"][0]
    assert new["formula"] == "(1d6 * 10 + 1d6)"


def test_a_row_edited_in_foundry_wins_over_the_kept_cells():
    text = exported("t", ["d2 | x | n", "1 | Rope | 1", "2 | Key | 2"], "json")[1].text
    assert imported(text.replace("Rope<br>n: 1", "Chain"), "t.json").gives() == {1: ("Chain", None), 2: ("Key", 2)}


def test_what_foundry_cannot_hold_is_said():
    _, export = exported("t", ["d2 | x", "— | Never", "1-2 | a"], "json")
    assert [(warning.code, warning.line) for warning in export.warnings] == [("export-loss", 4)]
    with pytest.raises(Problem, match="by a roll alone"):
        exported("t(n: 1 to 2)", ["n | x", "1-2 | a"], "json")
