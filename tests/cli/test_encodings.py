"""Every reader of the user's files takes the same bytes for the same text, and says when it may be wrong."""

import codecs
import io
from pathlib import Path

import bs4.dammit
import pytest

from rulewright.base.decoding import decode

MIXED = 'rule x = "Épée"\r\n'.encode() + b"# caf\xe9\r\n"
RUSSIAN = "d4;Находка\n1-2;Верёвка\n3-4;Ключ\n"


@pytest.mark.parametrize("text", ["", "é → 剑 🎲 \ufffd, and more than one line\r\nof it\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"])
def test_unicode_is_read_in_silence_and_can_be_written_back(text, encoding, caplog):
    for mark in ["\ufeff"] if "32" in encoding else ["\ufeff", ""]:
        data = (mark + text).encode(encoding)
        read = decode("a", data)
        if data in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            assert read.source.text == "\ufeff"
        else:
            assert read.source.text == text
        assert read.byte_order_mark + read.source.text.encode(read.encoding) == data
        assert not read.problem and not caplog.records


@pytest.mark.parametrize(
    "data", [b'<?xml encoding="koi8-r"?>\n\x81', b"a\n\x90", codecs.BOM_UTF8 + b"a\n\xe9", b"rule x = 1 # one\n\0"]
)
def test_nothing_is_guessed_or_replaced(data, monkeypatch):
    monkeypatch.setattr(bs4.dammit, "_chardet_dammit", lambda _: "cp1251")
    problem = decode("a", data).problem
    assert (problem.code, problem.severity) == ("not-text", "error") and "line 2" in problem.message


def test_a_stray_byte_is_shown_with_its_line(cli):
    Path("g.rules").write_bytes(MIXED)
    for command in (["run", "g.rules", "x"], ["show", "g.rules"], ["check", "g.rules"], ["fmt", "g.rules"]):
        ran = cli(*command)
        assert ran.status == 0 and all(part in ran.err for part in ("line 2", "E9", "Windows-1252", "UTF-8"))
    assert cli("check", "g.rules", "--strict").status == 1 and Path("g.rules").read_bytes() == MIXED


def test_a_facts_file_in_windows_1252_is_read_with_a_warning(cli):
    Path("g.rules").write_text("fact name: text\nrule x = name\n")
    Path("f.toml").write_bytes('# Ann\nname = "Zoë"\n'.encode("cp1252"))
    ran = cli("run", "g.rules", "x", "--facts", "f.toml")
    assert "Zoë" in ran.out and "`f.toml` is not UTF-8: line 2" in ran.err


def test_import_takes_an_encoding(cli, monkeypatch):
    Path("a.csv").write_bytes(RUSSIAN.encode("cp1251"))
    assert "--encoding" in cli("import", "a.csv").err
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(RUSSIAN.encode("koi8-r"))))
    for ran in (cli("import", "a.csv", "--encoding", "cp1251"), cli("import", "--encoding", "KOI8-R")):
        assert "Верёвка" in ran.out and not ran.err
    assert "Ê" in cli("import", "a.csv", "--encoding", "latin-1").out
    assert cli("import", "a.csv", "--encoding", "utf-8").status == 1
    assert cli("import", "a.csv", "--encoding", "hex").status == cli("import", "a.csv", "--encoding", "x").status == 2


def test_fmt_keeps_stray_bytes_and_never_splits_a_letter(cli):
    path = Path("g.rules")
    path.write_bytes(MIXED.replace(b" = ", b"="))
    assert cli("fmt", path).status == 0 and path.read_bytes() == MIXED
    path.write_bytes(data := MIXED + "# voilà\n".encode())
    assert cli("fmt", path).status == 1 and path.read_bytes() == data
