"""What `diff` and the marks on a sheet say of a weighted table."""

import json

import pytest

from commands import rulewright_command

GAME = """
    table arms, weighted:
      | weight | arm   |
      | 2      | Laser |
      | 1      | Gun   |
    table loot, weighted:
      | weight | find          | cost |
      | 2      | Rope          | 1    |
      | 1      | Lamp          | 2    |
      | 1      | A {roll arms} | 3    |
"""


def changed(folder, opening, *rows):
    """The lines of `diff` under the table's name, and the marked lines of the reference."""
    folder.write(GAME)
    folder.load(f"variant ours of game\n{opening}:\n" + "".join(f"  | {row} |\n" for row in rows), "ours")
    listed = rulewright_command("diff", folder.path / "ours.rules").splitlines()
    marks = [line for line in folder.printed.splitlines() if line.startswith("|") and "◆" in line]
    return [" ".join(line.split()) for line in listed if line.startswith("    ")], marks


def test_a_new_weight_is_a_change_to_its_own_row(folder):
    lines, (mark, *_) = changed(folder, "change arms", "weight | arm", "5 | Laser")
    assert lines == ["changed dice", "before: 1d3", "after: 1d6", "changed row Laser: weight 2 → 5 (66.7% → 83.3%)"]
    assert "Laser" in mark and "was weight 2 (66.7%), now 5 (83.3%)" in mark
    (change,) = json.loads(rulewright_command("diff", folder.path / "ours.rules", "--json"))["changes"]
    assert [change["details"][1][side] for side in ("before", "after")] == [["weight 2 (66.7%)"], ["weight 5 (83.3%)"]]


def test_weight_0_is_out_of_play(folder):
    lines, (mark,) = changed(folder, "change loot", "weight | find", "0 | Rope")
    assert lines[3:] == ["changed row Rope: out of play"]
    assert "Rope" in mark and "now out of play" in mark


def test_a_new_row_marks_neither_its_neighbours_nor_what_rolls_on_its_table(folder):
    lines, (mark,) = changed(folder, "change arms", "weight | arm", "1 | Bow")
    assert lines[3:] == ["added row Bow: weight 1 (25.0%)"]
    assert "Bow" in mark


def test_a_cell_and_a_weight_change_together(folder):
    lines, (mark,) = changed(folder, "change loot", "weight | find | cost", "2 | Lamp | 9")
    assert lines[3:] == ["changed row Lamp", "before: weight 1 (25.0%); cost: 2", "after: weight 2 (40.0%); cost: 9"]
    assert "was 2 (Cost), weight 1" in mark


@pytest.mark.parametrize(
    ("rows", "words"),
    [(("1 | Gun", "2 | Laser"), "moved row"), (("2 | Laser", "1 | Axe"), "removed row Gun: weight 1 (33.3%)")],
)
def test_a_table_that_is_written_anew(folder, rows, words):
    lines, marks = changed(folder, "replace table arms, weighted", "weight | arm", *rows)
    assert marks and any(line.startswith(words) for line in lines)


def test_a_sheet_of_changes_has_the_rows_whose_totals_have_moved(folder):
    changed(folder, "change loot", "weight | find", "1 | Rope", "2 | A {roll arms}")
    rulewright_command("sheet", folder.path / "ours.rules", "--changes", "-o", out := folder.path / "ours.md")
    assert "Lamp" in out.read_text(encoding="utf-8")
