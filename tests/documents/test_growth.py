"""Ten times the rules take about ten times the work to print, counted in calls, and ten times the text."""

import sys

import pytest

from printed import rules_from
from rulewright.documents import build
from rulewright.documents.render.markdown import to_markdown
from rulewright.project import compile_rules

GAME = """
fact a = 1
fact p = no
rule f(n) = n + a
table t(n):
  | n   | m   |
  | any | {a} |
"""


def nested(pattern, leaf="a"):
    def text(size):
        inner = leaf
        for _ in range(size):
            inner = pattern.replace("#", inner)
        return f"rule x = {inner}\n"

    return text


def lines(head, pattern):
    return lambda size: head + "".join(pattern.format(n=n, m=n + 1) for n in range(10 * size))


SHAPES = {
    "max": nested("max(#, 1)"),
    "min": nested("min(2, #)"),
    "fixed max": nested("max(#, 1)", "2"),
    "fixed parts": nested("max(#, 1 + 2)"),
    "table": nested("t(#)"),
    "rule": nested("f(#)"),
    "sign": nested("-(#)"),
    "limit": nested("(# but at most 3)"),
    "test": nested("not (# and p)", "p"),
    "case": nested("(if p then # else 0)"),
    "sum": lambda size: f"rule x = {' + '.join(['a * f(a)'] * 2 * size)}\n",
    "lines": lines("modifier x:\n", '  "Line {n}": a when a != 0 and p\n'),
    "statements": lines("rule x:\n  result v0 = 0\n", "  v{m} = v{n} + a\n"),
    "titles": lines("rule x = a\n", 'fact s{n} "Skill" = 1\n'),
    "insets": lines('rule x = "{r0}"\n', 'rule r{n} = a + count(("{{r{m}}}{{r{m}}}",))\n'),
    "chances": lines(
        "table x(k), with chances:\n  | 1d6 | k | m |\n  | otherwise | 0 | 0 |\n", "  | any | {m} | 1 |\n"
    ),
}


def cost(rules, build):
    calls = 0

    def counter(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(counter)
    try:
        text = to_markdown(build(rules))
    finally:
        sys.setprofile(None)
    return calls, len(text)


def assert_linear(rules_of, build):
    """What is the same at any size is taken off, so that it cannot hide the growth."""
    cost(rules_of(1), build)  # The first print pays for imports.
    least, small, large = (cost(rules_of(size), build) for size in (1, 5, 41))
    for base, one, ten in zip(least, small, large, strict=True):
        assert ten - base <= 15 * max(one - base, base / 50)


@pytest.mark.parametrize("on_sheet", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_printing_grows_with_the_rules(tmp_path, shape, on_sheet):
    def rules_of(size):
        end = f"rule r{10 * size} = a\nsheet s:\n  x\n"
        return rules_from(tmp_path, GAME + SHAPES[shape](size) + end)

    assert_linear(rules_of, build.default if on_sheet else build.reference)


def test_a_value_that_takes_too_many_calls_prints_in_words(tmp_path):
    text = "rule r0 = 2\n" + "".join(f"rule r{n + 1} = max(r{n}, r{n})\n" for n in range(40))
    printed = to_markdown(build.reference(rules_from(tmp_path, text)))
    assert "**r3:** 2\n" in printed and "**r40:** the higher of r39 and r39\n" in printed


@pytest.mark.parametrize("value", ["original + original", "max(original, original)"])
def test_printing_grows_with_a_stack_of_originals(tmp_path, value):
    def rules_of(size):
        rules_from(tmp_path, "fact a = 1\nrule x = a\n", "v0")
        for n in range(size + 1):
            (tmp_path / f"v{n + 1}.rules").write_text(f"variant v{n + 1} of v{n}\nreplace rule x = {value}\n")
        return compile_rules(tmp_path / f"v{size + 1}.rules").require()

    assert_linear(rules_of, build.reference)
