"""A whole number counts as dice, but a multiplier does not."""

import pytest

import rulewright

TABLE = "table wound:\n  | 1d3 | damage |\n  | 1 | 1d6 |\n  | 2 | 2d6 |\n  | 3 | CELL |\n"


def test_a_multiplier_among_dice_is_not_read_as_flat_damage(tmp_path):
    (tmp_path / "flat.rules").write_text(TABLE.replace("CELL", "2"))
    assert str(rulewright.load(tmp_path / "flat.rules").wound(3)) == "2"
    (tmp_path / "double.rules").write_text(TABLE.replace("CELL", "x2"))
    with pytest.raises(rulewright.CompileError) as refusal:
        rulewright.load(tmp_path / "double.rules")
    assert [(found.code, found.line) for found in refusal.value.diagnostics] == [("odd-cell", 5)]
