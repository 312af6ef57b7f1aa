"""On generated rule sets, the interpreter, the resolver, `explain` and `odds` all agree."""

from collections import Counter
from random import Random

from hypothesis import HealthCheck, given, settings, strategies

from oracle.agreement import check_item
from oracle.generator import programs, random_program
from oracle.interpreter import STRICT
from oracle.resolvers import loaded
from rulewright.python import unload_package


def test_all_four_agree():
    checked = Counter()

    @settings(max_examples=80, derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck])
    @given(programs(), strategies.randoms(use_true_random=True))
    def agree(program, random):
        package = loaded(repr(program))
        checked.update(check_item(package, program, item, random) for item in program.items.values())
        unload_package(package)

    agree()
    # A generator that made only errors or constants would pass without showing anything.
    assert checked["exact"] > 25 and checked["bounded"] > 25
    assert checked["fails"] + checked["too large"] < checked.total() / 5


def test_the_generator_uses_every_form_that_the_interpreter_knows():
    trees = "".join(repr(random_program(Random(seed), 7).items) for seed in range(100))
    assert [form for form in STRICT if f"form={form!r}" not in trees] == []
