import pytest

from rulewright import model
from rulewright.project import compile_rules

NOTED = {
    "choice": "choice Mood:\n  | mood | bonus |\n  | Calm | 1 |\n  > Up to {limit}.",
    "table": "table luck:\n  | 1d2 | bonus |\n  | 1-2 | 1 |\n  > Up to {limit}.",
    "line": 'modifier aim:\n  "Base": 1\n  > Up to {limit}.',
    "step": 'rule shoot:\n  result hits = 0\n  step "Fire":\n    > Up to {limit}.\n    hits = 1',
    "rule that it uses": "rule base = 1\n> Up to {limit}.",
}


@pytest.mark.parametrize("noted", NOTED.values(), ids=NOTED)
def test_a_note_can_show_a_value_that_is_declared_after_it(tmp_path, noted):
    path = tmp_path / "game.rules"
    path.write_text(f"{noted}\nrule limit = {'base + 2' if 'base =' in noted else 3}\n")
    first = compile_rules(path).require().contents[0]
    (note,) = (node.note for node in model.walk(first) if getattr(node, "note", None))
    assert (note.parts[1].item, note.parts[1].type.kind) == ("limit", "whole")
