"""Text at each limit compiles, one past it is refused, and the work grows in step with the text."""

import sys

import pytest

from diagnostics.fixtures import codes, compiled


def lines(form, count):
    return "".join(form.format(n=n, next=n + 1) + "\n" for n in range(count))


def nested(count, heading):
    blocks = "".join(f"{'  ' * depth}{heading.format(n=depth)}\n" for depth in range(1, count + 1))
    return blocks + "  " * (count + 1)


FIGURE = "record Figure:\n  rep: whole\n"
LIMITS = {
    "blocks": (16, lambda n: f"rule r:\n  result x = 0\n{nested(n, 'repeat 1 times:')}x = 1"),
    "groups": (16, lambda n: "modifier m:\n" + nested(n, '"Group {n}":') + '"Line": 1'),
    "parentheses": (50, lambda n: f"rule r = {'(' * n}1{')' * n}"),
    "calls": (50, lambda n: f"rule r = {'abs(' * n}1{')' * n}"),
    "terms": (200, lambda n: f"rule r(x) = {' + '.join(['x'] * n)}"),
    "signed terms": (200, lambda n: f"rule r(x) = {' * '.join(['-x'] * n)}"),
    "dotted terms": (200, lambda n: f"{FIGURE}rule r(x: Figure) = {' + '.join(['x.rep'] * n)}"),
    "tests": (200, lambda n: f"rule r(x) = {' and '.join(['not x > -1'] * n)}"),
    "terms beside a test": (200, lambda n: f'modifier m(x):\n  "A": {" + ".join(["x"] * n)} when x > 1 and x < 9'),
    "cases": (200, lambda n: f"rule r(x) =\n{lines('  {n} when x = {n}', n - 1)}  otherwise 0"),
    "else ifs": (
        200,
        lambda n: f"rule r(x):\n  result y = 0\n  if x < 0: stop\n{lines('  else if x = {n}: y = 1', n)}",
    ),
    "else ifs in a value": (200, lambda n: f"rule r(x) =\n{lines('  if x = {n} then -1 - x else', n + 1)}  0"),
    "digits": (100, lambda n: f"rule r = {'9' * n}"),
    "decimal digits": (100, lambda n: f"rule r = 1.{'9' * (n - 1)}"),
    "digits in a cell": (100, lambda n: f"table t:\n  | 1d2 | v |\n  | 1-2 | {'9' * n} |"),
    "decimal digits in a cell": (100, lambda n: f"table t:\n  | 1d2 | v |\n  | 1-2 | {'9' * 60}.{'9' * (n - 60)} |"),
    "digits in a key": (100, lambda n: f"table t:\n  | 1d2 | v |\n  | 1-{'9' * n} | 1 |"),
    "dice": (10_000, lambda n: f"rule r = {n}d6"),
    "dice in a heading": (10_000, lambda n: f"table t:\n  | {n}d6 | v |\n  | any | 1 |"),
    "sides": (1_000_000, lambda n: f"rule r = 1d{n}"),
    "lists in lists": (50, lambda n: f"rule r0 = 1\n{lines('rule r{next} = (r{n},)', n)}"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_at_the_limit_and_one_past_it(name):
    most, text = LIMITS[name]
    assert codes(text(most)) == []
    assert codes(text(most + 1)) == ["limit"]


@pytest.mark.parametrize("layer", ["-", "not ", "(", "abs(", "if yes then ", "2 ^ "])
def test_deep_nesting_of_any_kind_is_refused(layer):
    assert codes(f"rule r = {layer * 5000}1") == ["limit"]


@pytest.mark.parametrize("layer", [".bonus", " rounded", "()", " but at most 1"])
def test_a_long_tail_of_any_kind_is_refused(layer):
    assert codes(f"rule r = 1d6{layer * 5000}") == ["limit"]


def test_checking_stops_when_there_are_too_many_errors_and_says_so():
    diagnostics = compiled(lines("rule r{n} = 1 + yes", 1000)).diagnostics
    assert [found.code for found in diagnostics] == ["type-mismatch"] * 199 + ["limit"]


GROWING = {
    "rows": lambda n: f"table t:\n  | 1d{n + 1200} | v |\n{lines('  | {next} | {n} |', n)}  | otherwise | 0 |",
    "gaps": lambda n: f"table t(x):\n  | x | v |\n{lines('  | {n}0 | 1 |', n)}",
    "two keys": lambda n: f"table t(x, y):\n  | x | y | v |\n{lines('  | {n} | any | 1 |', n)}",
    "a chain of rules": lambda n: f"fact f: whole\nrule r0 = f\n{lines('rule r{next} = r{n} + 1', n)}",
    "a circle of rules": lambda n: (
        f"{lines('rule r{n}(x) = r{next}(x)', n)}rule r{n}(x) = if x > 0 then r0(x) else 1/2"
    ),
    "locals": lambda n: f"rule r:\n  result x0 = 0\n{lines('  x{next} = x{n}', n)}",
    "fields": lambda n: f"record R:\n{lines('  f{n}: whole', n)}fact x: R\n{lines('rule r{n} = x.f{n}', n)}",
    "arguments": lambda n: f"rule r(\n{lines('a{n},', n)}z) = 1\nrule s = r(\n{lines('a{n}: 1,', n)}z: 1)",
    "a sheet": lambda n: f"{lines('rule r{n} = 1', n)}sheet s:\n{lines('  r{n}', n)}",
    "typing mistakes": lambda n: f"rule r:\n  result x = 0\n{lines('  x == {n}', n)}",
}


def calls_to_compile(text):
    count = 0

    def counter(frame, event, argument):
        nonlocal count
        count += event == "call"

    sys.setprofile(counter)
    try:
        compiled(text)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("name", GROWING)
def test_work_grows_in_step_with_the_text(name):
    compiled(GROWING[name](2))
    assert calls_to_compile(GROWING[name](240)) < 4.4 * calls_to_compile(GROWING[name](60))
