"""Whatever the text, compiling it gives rules or diagnostics that can be shown, and never an exception."""

import re
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from diagnostics.fixtures import HERE, compiled, read_cases
from rulewright.base.decoding import decode
from rulewright.base.diagnostics import has_errors
from rulewright.runtime.errors import LimitError
from rulewright.syntax.cells import read_keys, read_value
from rulewright.syntax.tokens import rules_grammar

GAME = (Path(__file__).parent.parent / "examples" / "skirmish.rules").read_text(encoding="utf-8")
SEEDS = [
    [*case.files.values()][-1]
    for path in sorted((HERE / "cases").glob("*.txt"))
    for case in read_cases(path.read_text(encoding="utf-8"))
]
TOKEN = re.compile(r'"[^"\n]*"|\w+|\n *| +|.')
PIECES = [
    *rules_grammar().spelled,
    *"\"'{}[]|\\>#%-+/;&!\t\r\0“”×—½\u200b\u0301",
    *(
        "\n",
        "\n  ",
        "\n    ",
        "\n  | ",
        " ",
        "",
        "x",
        "0",
        "00",
        "1d6",
        "d%",
        "2.5",
        "1/0",
        "3 yd",
        '"A"',
        "[p1]",
        "()",
    ),
    *("any", "more", "whole", "dice", "text", "{x}", "max", "count", "chance", "default", "nth", "union", "9" * 101),
]
CELL_PIECES = [*"0123456789-+,.%/<>=dDxkhl!() *_½–≤", "or", " to ", "more", "less", "yd", "d6", "00", "9" * 60]


def quick(examples):
    return settings(
        max_examples=examples, derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
    )


def assert_sound(text):
    compilation = compiled(text)
    assert (compilation.rules is None) == has_errors(compilation.diagnostics)
    for found in compilation.diagnostics:
        assert 0 <= found.span.start <= found.span.end <= len(found.span.source.text)
        assert found.message in str(found)


@st.composite
def mutated(draw, texts):
    tokens = TOKEN.findall(draw(texts))
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.integers(0, len(tokens) - 1))
        piece = draw(st.sampled_from(PIECES) | st.sampled_from(tokens))
        tokens[place] = draw(st.sampled_from(["", piece, f"{piece} {tokens[place]}"]))
    return "".join(tokens)


@quick(60)
@given(st.binary(max_size=200))
def test_any_bytes(data):
    read = decode("a.rules", data)
    if not read.problem or read.problem.severity == "warning":
        assert_sound(read.source.text)


@quick(80)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join))
def test_any_tokens(text):
    assert_sound(text)


@quick(120)
@given(mutated(st.sampled_from(SEEDS)))
def test_slips_in_small_files(text):
    assert_sound(text)


@quick(15)
@given(mutated(st.just(GAME)))
def test_slips_in_a_whole_game(text):
    assert_sound(text)


@quick(120)
@given(st.text(max_size=20) | st.lists(st.sampled_from(CELL_PIECES), max_size=10).map("".join))
def test_any_cell(text):
    try:
        keys, value = read_keys(text), read_value(text)
    except LimitError:
        assert sum(map(str.isdigit, text)) > 4
    else:
        assert keys is None or all(key.low or key.high for key in keys)
        assert value is None or text.strip()
    assert_sound(
        f"table t(x: number):\n  | x | v |\n  | {text} | {text} |\ntable u:\n  | {text} | v |\n  | {text} | 1 |\n"
    )
