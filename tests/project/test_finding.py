"""Finding and reading rule sets, and what is said when that fails."""

import os
import sys
from pathlib import Path

import pytest

import rulewright
from rulewright.base import bundled
from rulewright.project import Workspace, compile_rules

GAME = "ruleset game\nrule luck = 1\n"
PLUS_ONE = "replace rule luck = original + 1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def problem(source, variants=(), name=None):
    result = compile_rules(source, variants, name)
    assert result.rules is None
    assert len(result.diagnostics) == 1, result.diagnostics
    return result.diagnostics[0]


def test_a_folder_is_its_visible_rules_files_in_name_order():
    junk = {"g/._a.rules": b"\0\5", "g/.old.rules": "?", "g/in/x.rules": "?", "g/notes.txt": "?"}
    save({"g/B.RULES": "rule second = first", "g/a.rules": "rule first = 1", **junk})
    result = compile_rules("g")
    assert [found.name for found in result.require().contents] == ["first", "second"]
    assert {path.name for path in result.files} == {"a.rules", "B.RULES"}
    assert result.folders == {Path("g").resolve()}


@pytest.mark.parametrize(("file", "name"), [("My Game.rules", "my_game"), ("2d20.rules", "rules_2d20")])
def test_the_name_defaults_to_the_files(file, name):
    save({file: "rule luck = 1"})
    assert compile_rules(file).require().name == compile_rules(Path(file).stem).require().name == name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_is_read_however_it_was_saved(encoding):
    save({"g.rules": 'ruleset g "Épée"\r\nrule luck = 1\r\n'.encode(encoding)})
    assert compile_rules("g.rules").require().title == "Épée"


@pytest.mark.parametrize(
    ("base", "reference"),
    [
        ("home/game.rules", "game"),
        ("home/Game.rules", "GAME"),
        ("home/game/all.rules", "game"),
        ("home/Our game (2).rules", "game"),
        ("books/game.rules", '"../books/game.rules"'),
        ("books/game.rules", '"..\\books\\game"'),
    ],
)
@pytest.mark.parametrize("variant", ["home/ours.rules", "home/ours/1.rules"])
def test_a_base_is_found_beside_its_variant_or_by_its_path(base, reference, variant):
    save({base: GAME, variant: f"variant ours of {reference}\n{PLUS_ONE}"})
    assert rulewright.load("home/ours").luck() == 2


def test_a_variant_in_the_current_folder_finds_its_base_one_up(monkeypatch):
    save({"game.rules": GAME, "ours/a.rules": PLUS_ONE, "ours/b.rules": "variant ours of game"})
    monkeypatch.chdir("ours")
    assert rulewright.load(".").luck() == 2


def test_bundled_packs_and_variants_are_found_by_name_unless_one_is_nearer(monkeypatch, tmp_path):
    monkeypatch.setattr(bundled, "RULES", tmp_path / "packs")
    save({"packs/game/all.rules": GAME, "packs/variants/lucky.rules": f"variant lucky of game\n{PLUS_ONE}"})
    save({"game/__init__.py": "", "mine/game.rules": "ruleset game\nrule luck = 10"})
    assert rulewright.load("lucky").luck() == rulewright.load("game", ["lucky"]).luck() == 2
    assert rulewright.load("mine/game.rules", "lucky").luck() == 11
    Path("mine/game.rules").unlink()
    save({"game.rules": "variant ours of game\nreplace rule luck = original * 5"})
    assert rulewright.load("game").luck() == 5


def test_a_stack_gives_its_base_and_takes_a_name():
    save({"game.rules": GAME, "lucky.rules": f"variant lucky of game\n{PLUS_ONE}"})
    stack = compile_rules("game.rules", ["lucky.rules", "lucky"], "Friday")
    assert (stack.require().name, stack.base.require().name, stack.base.base) == ("friday", "game", None)
    assert problem("game.rules", name="../x").code == "bad-name"


@pytest.mark.parametrize(
    ("files", "source", "code", "words"),
    [
        ({"game.rules": GAME}, "gane.rules", "missing-file", "`game.rules`"),
        ({}, "", "missing-file", "empty"),
        ({}, "a\0b", "missing-file", "no file"),
        ({}, "x" * 5000, "missing-file", "no file"),
        ({"game.rules.txt": GAME}, "game.rules", "missing-file", "Rename it to `game.rules`"),
        ({"game.rules.txt": GAME}, "game.rules.txt", "not-a-rules-file", "Rename it to `game.rules`"),
        ({"g/a.rules.txt": GAME}, "g", "empty-folder", "Rename it to `a.rules`"),
        ({"g/in/a.rules": GAME}, "g", "empty-folder", str(Path("g/in"))),
        ({"g.rules": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81"}, "g.rules", "not-text", "plain text"),
        ({"g.rules": "{\\rtf1 rule luck = 1}"}, "g.rules", "not-text", "rich text"),
        ({"g/a.rules": GAME, "g/b.rules": "variant b of game"}, "g", "two-headers", "name one file"),
        ({"game.rules": GAME, "v.rules": "variant v of gaem"}, "v.rules", "missing-base", "`game`"),
        ({"v.rules": 'variant v of "no/where"'}, "v.rules", "missing-file", "v.rules:1"),
        ({"a.rules": GAME, "b.rules": GAME, "v.rules": "variant v of game"}, "v", "ambiguous-base", "b.rules"),
        ({"v.rules": "variant v of v"}, "v", "variant-cycle", "`v` builds on `v`"),
        (
            {"a.rules": "variant a of b", "b.rules": "variant b of c", "c.rules": "variant c of a"},
            "a",
            "variant-cycle",
            "`a` builds on `b`, which builds on `c`, which builds on `a`",
        ),
        ({"g.rules": GAME, "h.rules": GAME, "v.rules": "variant v of g with h"}, "v", "not-a-variant", "whole"),
        (
            {"g.rules": "", "h.rules": "", "w.rules": "variant w of h", "v.rules": "variant v of g with w"},
            "v",
            "wrong-base",
            "`w` is a variant of `h`",
        ),
    ],
)
def test_each_mistake_gets_one_error_that_says_what_to_do(files, source, code, words):
    save(files)
    found = problem(source)
    assert found.code == code
    assert words in str(found)


def test_a_faulty_variant_line_is_the_only_error():
    save({"v.rules": f"variant v\n{PLUS_ONE}"})
    assert problem("v.rules").line == 1


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes and links")
def test_a_pipe_and_a_dead_link_are_unreadable():
    os.mkfifo("pipe.rules")
    os.symlink("loop.rules", "loop.rules")
    assert problem("pipe.rules").code == problem("loop.rules").code == "unreadable-file"


def test_the_size_limit_counts_all_the_files_before_any_is_read():
    save({"g/a.rules": "", "g/b.rules": ""})
    for path in Path("g").iterdir():
        os.truncate(path, 10_000_001)
    assert "20 MB" in problem("g").message


def test_variants_go_fifty_deep_and_no_deeper():
    save({"v0.rules": "rule luck = 0"} | {f"v{n}.rules": f"variant v{n} of v{n - 1}\n{PLUS_ONE}" for n in range(1, 52)})
    limit = sys.getrecursionlimit()
    assert rulewright.load("v50").luck() == 50
    assert problem("v51").code == "limit"
    assert sys.getrecursionlimit() == limit


def test_unsaved_text_wins_and_only_changed_files_are_parsed_again():
    save({"g/a.rules": "rule first = 1", "g/b.rules": "broken broken"})
    workspace = Workspace({Path("g/b.rules").resolve(): "rule second = 2"})
    before = compile_rules("g", workspace=workspace)
    workspace.unsaved[Path("g/c.rules").resolve()] = "rule third = 3"
    after = compile_rules("g", workspace=workspace)
    assert list(after.require().items) == ["first", "second", "third"]
    assert len(after.paths.keys() - before.paths.keys()) == 1


def test_load_raises_every_diagnostic():
    save({"g.rules": "rule a = b\nrule c = d"})
    with pytest.raises(rulewright.CompileError) as raised:
        rulewright.load(Path("g.rules"))
    assert [found.line for found in raised.value.diagnostics] == [1, 2]
    assert isinstance(raised.value.diagnostics[0], rulewright.Diagnostic)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("fact skill = 12\n", "rule aim = skill - 2\nrule twice = skill * 2\n"),
        ("ruleset duel\nfact skill = 12\nrule broken = (\n", "rule aim = skill - 2\n"),
        ("variant house of nuts\n", "remove in_sight_dice\n"),
    ],
)
def test_one_file_of_a_folder_is_told_to_name_the_folder(first, second):
    save({"game/a.rules": first, "game/b.rules": second})
    (found,) = compile_rules("game/b.rules").diagnostics
    assert "Name their folder, `game`" in found.hint


def test_a_mistake_of_its_own_is_not_blamed_on_the_folder():
    save({"game/a.rules": "fact skill = 12\n", "game/b.rules": "rule aim = skill - 2\nrule x = aimm\n"})
    assert [found.hint for found in compile_rules("game/b.rules").diagnostics][1:] == ["Did you mean `aim`?"]
    save({"game/b.rules": "rule aim = 2\nrule x = aimm\n"})
    assert [found.hint for found in compile_rules("game/b.rules").diagnostics] == ["Did you mean `aim`?"]
