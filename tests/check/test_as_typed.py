"""A file means the same however it was saved, and a table however its keys and dice were typed."""

import re
from pathlib import Path

import pytest

from diagnostics.fixtures import compiled
from rulewright import model
from rulewright.project import compile_rules

GAME = (Path(__file__).parent.parent / "examples" / "skirmish.rules").read_text(encoding="utf-8")
ACCENTED = GAME + '\nrule épée "Épée – ½ reach" = 1\n'

TYPINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line break": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "doubled line breaks": lambda text: text.replace("\n", "\n\n"),
    "tabs": lambda text: re.sub("(?m)^ +", lambda found: "\t" * (len(found[0]) // 2), text),
    "tabs between words": lambda text: re.sub(r" ([|=]) ", "\t\\1\t", text),
    "four spaces": lambda text: re.sub("(?m)^ +", lambda found: found[0] * 2, text),
    "all indented": lambda text: re.sub("(?m)^", "    ", text),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "curly quotes": lambda text: re.sub('"([^"\n]*)"', "“\\1”", text),
    "minus signs": lambda text: re.sub(r"(?<= )(?<!another )-(?=\w| \w)", "−", text),
    "en dashes": lambda text: re.sub(r"(?<=[ 0-9])(?<!another )-(?=\w| \w)", "–", text),
    "typographic signs": lambda text: (
        text.replace("<=", "≤").replace(">=", "≥").replace(" * ", " × ").replace("| x", "| ×")
    ),
    "capital dice": lambda text: re.sub(r"(?<=[0-9)])d6", "D6", text),
    "rows at the margin": lambda text: re.sub(r"(?m)^ +\|", "|", text),
}


def meaning(node):
    """All of a model but the text that it keeps as typed."""
    typed = ("span", "text", "heading", "layers", "notes", "shown", "usage")
    if isinstance(node, model.Member):
        return node[:3]
    if isinstance(node, dict):
        return {key: meaning(part) for key, part in node.items() if isinstance(key, str) and key not in typed}
    if isinstance(node, tuple):
        return [meaning(part) for part in node]
    return meaning(vars(node)) if hasattr(node, "__dataclass_fields__") else node


def meaning_of(compilation, warnings=()):
    assert [each.code for each in compilation.diagnostics] == list(warnings)
    rules = compilation.rules
    return meaning((rules.title, rules.contents, rules.examples))


@pytest.mark.parametrize("typing", TYPINGS)
def test_however_it_was_typed(typing):
    assert TYPINGS[typing](GAME) != GAME
    assert meaning_of(compiled(TYPINGS[typing](GAME))) == meaning_of(compiled(GAME))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "game.rules"
    path.write_bytes(ACCENTED.replace("\n", "\r\n").encode(encoding))
    warnings = ["not-unicode"] if encoding == "cp1252" else []
    assert meaning_of(compile_rules(path), warnings) == meaning_of(compiled(ACCENTED))


def table(dice, keys):
    return f"table t:\n  | {dice} | v |\n" + "".join(f"  | {key} | {n} |\n" for n, key in enumerate(keys.split(";")))


@pytest.mark.parametrize(
    ("dice", "keys", "clean_dice", "clean_keys"),
    [
        ("D6", "1–2;3‒4;5 - 6", "1d6", "1-2;3-4;5-6"),
        ("2D", "up to 4;5 or 6;7 or higher", "2d6", "4 or less;5, 6;7+"),
        ("**2d6**", "4-;*5--9*;**10+**", "2d6", "4 or less;5-9;10 or more"),
        ("_d8_", "≤ 2;+3;≥4", "1d8", "2 or less;3;4+"),
        ("1d%", "01--08;09-99;00", "d100", "1-8;9-99;100"),
        ("d100", "01-05;06–90;91-0", "d100", "1-5;6-90;91-100"),
        ("D100", "1-99;0", "d100", "1-99;100"),
        ("d100", "91-00;01-90", "d100", "91-100;1-90"),
        ("d100", "00;01-99", "d100", "100;1-99"),
        ("d100", "0;1-100", "1d100", "0 to 0;1-100"),
        ("D66", "11–36;41–66", "d66", "11-36;41-66"),
        ("1d6−6", "−1 to −5;–6 or lower;0", "1d6-6", "-5 to -1;-6 or less;0"),
        ("d4", "1-4;—;--", "1d4", "1-4;-;-"),
    ],
)
def test_keys_and_dice(dice, keys, clean_dice, clean_keys):
    assert meaning_of(compiled(table(dice, keys))) == meaning_of(compiled(table(clean_dice, clean_keys)))


@pytest.mark.parametrize(("typed", "clean"), [("−2", "-2"), ("–2", "-2"), ("½", "0.5"), ("×2", "2"), ("2D+1", "2d6+1")])
def test_result_cells(typed, clean):
    typed, clean = (f"table t:\n  | 1d2 | **v** |\n  | 1-2 | {cell} |\n" for cell in (typed, clean))
    assert meaning_of(compiled(typed)) == meaning_of(compiled(clean.replace("**", "")))
