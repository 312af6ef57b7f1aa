"""The examples in a rule set pass when they are true, and fail with a reason when they are not."""

from pathlib import Path

import pytest

from oracle.resolvers import compiled
from rulewright.project import compile_rules
from rulewright.python import run_examples

RULES = """
fact armor: whole
fact far: yards = 1 yd
rule shot:
  result total = roll 2d6
  result reach = far
  require far < 9 yd else "Too far"
rule risky:
  result total = roll 1d6
  require total < 6 else "Jammed"
rule hurt = roll 1d6 - armor
example "It":
"""

TRUE = [
    "rolls 7; expect shot.total = 7",
    "rolls 3, 4; first = shot; second = shot; expect first.total + second.total = 7",
    "rolls -1; expect roll 1dF = -1",
    "given armor = 2; expect hurt >= -1",
    "given far = 6 ft; expect shot.reach = 2 yd",
    "expect chance(shot.total = 7) = 1/6",
    "expect chance(shot.total > 12) = 0",
    "got = shot; expect chance(got.total = got.total) = 1",
    "expect chance(shot.total = shot.total) = 146/1296",
    "expect chance(shot.total = 7) > chance(shot.total = 6)",
    "expect chance(shot.total = 7) is about 16.7%",
    "expect chance(shot.total = 7) is about 0.17",
    "expect average(shot.total) = 7",
    "expect average(shot.reach * roll 1d2) = 1.5 yd",
    "expect average(roll d6!) is about 4.20",
    "expect 2/3 is about 0.667",
    "given far = 9 yd; expect forbidden shot",
    "expect forbidden shot(far: 10 yd).total",
    "rolls 6; expect forbidden risky",
    "total = 0; repeat 2 times: total = total + roll 1d2; expect chance(total = 3) = 50%",
]

FALSE = {
    "rolls 7; expect shot.total = 8": "is 7",
    "rolls 7, 4; expect shot.total = 7": "leaving 4",
    "rolls 7; expect 1 = 1": "leaving 7",
    "rolls 7; expect shot.total + shot.total = 7": "Another roll",
    "rolls 13; expect shot.total = 13": "cannot show",
    "expect shot.total < 12": "2.778% of throws",
    "expect hurt > 0": "armor",
    "expect chance(shot.total = 7) = 1/5": "1/6",
    "expect chance(shot.total = 7) is about 16.6%": "1/6",
    "expect chance(shot.total = 7) is about 0.170": "1/6",
    "expect average(roll d6!) = 4.2": "unresolved",
    "expect forbidden shot": "does not hold",
    "expect forbidden risky": "does not hold",
    "rolls 5; expect forbidden risky": "does not hold",
    "expect risky.total < 7": "Jammed",
}


def failures(lines):
    (verdict,) = run_examples(compiled(RULES + "".join(f"  {line}\n" for line in lines.split("; "))))
    assert verdict.passed == (not verdict.failures)
    return [failure.message for failure in verdict.failures]


@pytest.mark.parametrize("lines", TRUE)
def test_a_true_example_passes(lines):
    assert failures(lines) == []


@pytest.mark.parametrize("lines", FALSE)
def test_a_false_example_says_why(lines):
    (message,) = failures(lines)
    assert FALSE[lines] in message


@pytest.mark.parametrize(("name", "count"), [("skirmish", 7), ("night_raid", 2)])
def test_the_sample_rules_pass_their_own_examples_and_not_their_bases(name, count):
    rules = compile_rules(Path(__file__).parents[1] / "examples" / f"{name}.rules").require()
    assert [verdict.failures for verdict in run_examples(rules)] == [()] * count
