import pytest

from rulewright.base.source import Source
from rulewright.editor.services.documents import Documents
from rulewright.editor.services.outline import outline
from rulewright.project import Workspace, workspace
from rulewright.project.homes import home_of
from rulewright.syntax import parse


def saved(folder, **texts):
    folder.mkdir()
    for name, text in texts.items():
        (folder / f"{name}.rules").write_text(text)
    return [folder / f"{name}.rules" for name in texts]


@pytest.mark.parametrize(
    ("texts", "together"),
    [
        ({"a": "ruleset game\nrule x = 1", "b": "rule x = 2"}, True),
        ({"intro": "ruleset duel", "b": ""}, True),
        ({"duel": "ruleset duel\nrule x = 1", "b": "rule y = x"}, True),
        ({"a": "rule x = 1", "b": "rule y = 2"}, True),
        ({"a": "rule x = 1\nrule z = 1", "b": "rule y = x\nrule z = 2"}, True),
        ({"a": "ruleset (\nrule x = 1", "b": "rule y = x"}, True),
        ({"main": "variant house of pack", "b": "rule y = 1"}, True),
        ({"house": "variant house of pack", "b": "remove y"}, True),
        ({"a": "variant a of pack", "b": "variant b of pack", "c": ""}, False),
        ({"a": "variant a of pack", "b": "variant b of"}, False),
        ({"duel": "ruleset duel", "house": "variant house of duel"}, False),
        ({"duel": "rule x = 1", "b": "variant house of duel\nrule y = x"}, False),
        ({"duel": "rule x = 1", "b": 'variant house of "./duel.rules"\nrule y = x'}, False),
        ({"duel": "rule x = 1", "house": "variant house of pack"}, False),
        ({"a": "fact x: whole\nfact y: whole", "b": "fact x: whole\nrule z(y) = x + y"}, False),
    ],
)
def test_whether_the_files_of_a_folder_are_one_rule_set(tmp_path, texts, together):
    paths = saved(tmp_path / "game", **texts)
    assert [home_of(Workspace(), path) for path in paths] == [path.parent if together else path for path in paths]


def test_a_keystroke_parses_only_the_edited_file(tmp_path, monkeypatch):
    saved(tmp_path / "game", a="ruleset game\nrule x = 1", b="rule y = x")
    _, edited = saved(tmp_path / "house", a="variant house of game", b="rule z = y")
    documents = Documents()
    documents.put(edited, "rule z = y")
    assert documents.diagnostics() == {edited: []}
    parsed = []
    monkeypatch.setattr(workspace, "parse", lambda source: parsed.append(source.name) or parse(source))
    documents.put(edited, "rule z = y +")
    assert len(documents.diagnostics()[edited]) == 1
    assert parsed == [str(edited)]


@pytest.mark.parametrize("heading", ["choice A:", "table a:", "table a(b):"])
def test_a_table_that_has_only_its_first_bar_is_an_error(tmp_path, heading):
    documents = Documents()
    documents.put(tmp_path / "a.rules", f"{heading}\n  | ")
    assert {found.severity for found in documents.diagnostics()[tmp_path / "a.rules"]} == {"error"}


def test_the_outline_stays_in_order_around_a_mended_line():
    text = "fact hit points: whole\nrule a = 1\nrule b = 2\n"
    entries = outline(parse(Source("a.rules", text))[0])
    assert [entry.whole.text for entry in entries] == text.splitlines()
