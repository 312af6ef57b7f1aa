"""Past a limit, generated code refuses and names it. Under the limits, nothing trips one of Python's own."""

from fractions import Fraction

import pytest

import rulewright
from rulewright.python import unload_package


@pytest.fixture
def load(tmp_path):
    loaded = []

    def load(text):
        (tmp_path / "game.rules").write_text(text)
        loaded.append(rulewright.load(tmp_path / "game.rules"))
        return loaded[-1]

    yield load
    for package in loaded:
        unload_package(package)


def procedure(*lines):
    return "rule f:\n" + "".join(f"  {line}\n" for line in lines)


def chain(first, link, length):
    return f"fact a: whole = 1\nrule r0 = {first}\n" + "".join(
        f"rule {'f' if n == length - 1 else f'r{n + 1}'} = {link.replace('R', f'r{n}')}\n" for n in range(length)
    )


def nested(heading, innermost):
    return procedure("result x = 0", *(f"{'  ' * n}{heading}" for n in range(15)), "  " * 15 + innermost)


STEPS, DEPTH, DIGITS = "1,000,000 steps", "100 deep", "1,000 digits"
BIG_TEXT = ('result x = "ab"', 'repeat 18 times: x = "{x}{x}"')

RESOLUTIONS = {
    "an endless loop": (procedure("result x = 0", "while yes: x = x + 1"), STEPS),
    "a huge repeat": (procedure("result x = 0", "repeat 10^30 times: x = x + 1"), STEPS),
    "runaway recursion": ("rule g(n) = g(n + 1)\nrule f = g(0)\n", DEPTH),
    "branching recursion": ("rule g(n) = if n > 60 then 1 else g(n + 1) + g(n + 1)\nrule f = g(0)\n", STEPS),
    "calls that double": (chain("a", "R + R", 60), STEPS),
    "a long chain of calls": (chain("a", "R + 1", 300), DEPTH),
    "doubling text": (procedure('result x = "ab"', 'repeat 100 times: x = "{x}{x}"'), "1 MB"),
    "a loop over a long text": (procedure(*BIG_TEXT, 'while yes: x = "{x}"'), STEPS),
    "a huge power": ("rule f = 9 ^ 9 ^ 9 ^ 9\n", DIGITS),
    "squaring": (procedure("result x = 3", "repeat 40 times: x = x * x"), DIGITS),
    "doubling": (procedure("result x = 3", "while yes: x = x + x"), DIGITS),
    "huge dice": ("fact n: whole = 100000000\nrule f = roll (n)d6\n", "10,000 dice"),
    "a loop of large rolls": (procedure("result x = 0", "while yes: x = roll 10000d6"), STEPS),
    "a growing list": (procedure("result x: list of whole = ()", "while yes: x = append(x, 1)"), "10,000 items"),
    "a loop over a long list": (procedure("result n = 0", "x = roll each 9999d6", "while yes: n = sum(x)"), STEPS),
}


@pytest.mark.parametrize(("text", "limit"), RESOLUTIONS.values(), ids=RESOLUTIONS)
def test_a_resolution_past_a_limit_is_refused(load, text, limit):
    package = load(text)
    with pytest.raises(package.LimitError, match=limit):
        package.f()


def test_a_long_trace_stops_recording_and_still_gives_the_result(load):
    trace = load(procedure("result x = 0", "repeat 60000 times: x = x + 1")).explain.f()
    assert trace.value.x == 60000
    assert "The working stops after 50,000 entries." in str(trace)


QUESTIONS = {
    "an endless tally": (procedure("result x = 0", "while yes: x = x + roll 1d6"), "budget of 300,000 steps"),
    "long fractions": ("rule f = roll 10000d1000000\n", "4,000 digits"),
    "many long fractions": ("rule f = roll 1000d1000\n", "states at once"),
    "a huge repeat": (procedure("result x = 0", "repeat 10^30 times: x = x + roll 1d2"), "4,000 digits"),
    "a large pool": ("rule f = roll each 100d100\n", "states at once"),
    "a large keep": ("rule f = roll 500d100kh250\n", "budget of 300,000 steps"),
    "a huge exploding die": ("rule f = roll 1d1000000!\n", "states at once"),
}


@pytest.mark.parametrize(("text", "limit"), QUESTIONS.values(), ids=QUESTIONS)
def test_an_odds_question_past_a_limit_is_refused_and_says_where(load, text, limit):
    package = load(text)
    with pytest.raises(package.LimitError, match=limit) as refusal:
        package.odds.f(budget=300_000)
    assert "game.rules, line 1" in str(refusal.value)


ONE = "fact a: whole = 1\n"
AT_THE_LIMITS = {
    "200 terms": (ONE + "rule f = " + " + ".join(["a"] * 200), 200),
    "200 factors": (ONE + "rule f = " + "a / a * " * 99 + "a * 7", 7),
    "200 limits": (ONE + "rule f = 5" + " but at most a" * 199, 1),
    "200 signs": (ONE + "rule f = " + "- " * 199 + "a", -1),
    "200 powers": (ONE + "rule f = 3 ^ " + "a ^ " * 198 + "a", 3),
    "200 rolls": ("rule f = " + " + ".join(["roll 1d1"] * 200), 200),
    "200 cases": (ONE + "rule f = 1 + (" + "".join(f"if a = {n + 5} then {n} else " for n in range(198)) + "7)", 8),
    "50 parentheses": (ONE + "rule g(n) = n\nrule f = " + "g(n: a / " * 49 + "1" + " rounded)" * 49, 1),
    "95 calls deep": ("rule g(n) = if n = 0 then 0 else roll 1d1 + g(n - 1)\nrule f = g(95)", 95),
    "a chain of 90 rules": (chain("roll 1d1", "R + 1", 90), 91),
    "16 nested repeats": (nested("repeat 1 times:", "x = x * x + roll 1d1"), (1,)),
    "16 nested whiles": (nested("while x < 2:", "x = x + roll 1d1"), (2,)),
    "16 nested tests": (nested("if roll 1d1 = 1 and roll 1d1 > 0:", "x = 1"), (1,)),
    "200 branches": (
        procedure("result x = 0", "if x = 9: stop", *[f"else if roll 1d1 = {n}: x = 4" for n in range(199, 0, -1)]),
        (4,),
    ),
}


@pytest.mark.parametrize(("text", "value"), AT_THE_LIMITS.values(), ids=AT_THE_LIMITS)
def test_what_is_within_the_limits_runs_in_all_three_modules(load, text, value):
    package = load(text + "\n")
    assert package.f() == package.explain.f().value == value
    assert dict(package.odds.f()) == {value: Fraction(1)}


def test_work_just_under_the_limits_is_done(load):
    assert load(procedure("result x = 0", "repeat 900000 times: x = x + 1")).f().x == 900_000
    assert (
        load(procedure("result n = 0", "x = ()", "repeat 10000 times: x = append(x, 2)", "n = sum(x)")).f().n == 20_000
    )
