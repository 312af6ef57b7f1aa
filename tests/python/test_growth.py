"""Ten times the input costs about ten times the work, counted in calls and characters."""

import cProfile
import json

import pytest

from oracle.resolvers import compiled, loaded
from rulewright.play import Enquiry, Game
from rulewright.reports.odds import odds_text

GROWING = {
    "a list": ("list of whole = ()", "append(seen, 1)"),
    "a text": ('text = ""', '"{seen} again"'),
    "a list in a record": ("Log = Log(())", "seen(lines: append(seen.lines, 1))"),
}


def calls_in(work):
    with cProfile.Profile() as profile:
        work()
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(("start", "longer"), GROWING.values(), ids=GROWING)
def test_the_trace_of_a_value_that_grows_in_a_loop(start, longer):
    game = loaded(f"""
        record Log:
          lines: list of whole
        rule grow(passes):
          result seen: {start}
          repeat passes times: seen = {longer}
        """)

    def size(passes):
        trace = game.explain.grow(passes)
        assert trace.value == trace.entries[0].value == game.grow(passes)
        return len(str(trace)) + len(json.dumps(trace.as_json()))

    assert size(3000) < 12 * size(300)


def test_showing_the_odds_of_a_die_makes_no_fraction_for_each_face():
    def calls(sides):
        report = Enquiry([Game(compiled(f"rule it = roll 1d{sides}"))]).report("it")
        assert f"mean {sides // 2}.50" in odds_text(report)
        return calls_in(lambda: odds_text(report))

    assert calls(100_000) < 3 * calls(10_000)
