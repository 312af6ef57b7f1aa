import io
import os
import sys
from pathlib import Path

import pytest

UNTIDY, TIDY = b"rule a=1+2\r\n", b"rule a = 1 + 2\r\n"


def saved(name, data=UNTIDY):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_fmt_rewrites_the_rules_files_under_a_folder(cli):
    wanted = [saved("game/a.rules"), saved("game/variants/b.RULES"), saved("game/c.rules", TIDY)]
    others = [saved("game/notes.txt"), saved("game/.git/d.rules")]
    ran = cli("fmt", "game", "game/a.rules")
    assert (ran.status, ran.err) == (0, "2 files formatted, 1 file already tidy.\n")
    assert [path.read_bytes() for path in wanted + others] == [TIDY] * 3 + [UNTIDY] * 2


def test_fmt_check_names_the_files_and_changes_none(cli):
    path = saved("a.rules")
    assert cli("fmt", "--check", path)[:2] == (1, "Would format a.rules\n")
    assert path.read_bytes() == UNTIDY
    assert cli("fmt", "--check", saved("b.rules", TIDY))[:2] == (0, "")


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("bad.rules", b"rule  a=1\nrule b = (\n", "bad.rules:2:"),
        ("bad.rules", b"PK\3\4\xff", "not plain text"),
        ("readme.md", b"  # Title", "not a .rules file"),
    ],
)
def test_fmt_leaves_a_faulty_file_alone_and_goes_on(cli, name, data, words):
    bad, good = saved(name, data), saved("good.rules")
    ran = cli("fmt", bad, good)
    assert ran.status == 1
    assert words in ran.err
    assert (bad.read_bytes(), good.read_bytes()) == (data, TIDY)


def test_fmt_says_when_there_is_nothing_to_format(cli):
    Path("empty").mkdir()
    assert cli("fmt", "empty") == (1, "", "error: There are no .rules files in `empty`.\n")
    assert "no file or folder `gone.rules`" in cli("fmt", "gone.rules").err


def test_fmt_respects_a_read_only_file(cli, monkeypatch):
    path = saved("a.rules")
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert "read-only" in cli("fmt", path).err
    assert path.read_bytes() == UNTIDY


def test_fmt_filters_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(UNTIDY)))
    assert cli("fmt", "-") == (0, TIDY.decode(), "")
