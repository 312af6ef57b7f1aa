"""Each pass by itself: what it does to the listing of a small rule, and that leaving it out changes no result."""

from collections import Counter
from random import Random

import pytest

from oracle.agreement import check_item
from oracle.generator import random_program
from oracle.resolvers import compiled, loaded
from oracle.seeds import noting, seeds
from rulewright.ir.listing import listing
from rulewright.ir.lowering import Lowering, lowered
from rulewright.ir.passes.inline import Inliner
from rulewright.ir.passes.meter import metered
from rulewright.ir.passes.tighten import tightened
from rulewright.ir.passes.trace import traced, untraced
from rulewright.python import unload_package

RULES = """
fact wet = no
rule twice(n) = n * 2
rule reach(gap: yards) = gap / 1 ft
modifier aim:
  "Base": 10
  "Wet": -2 when wet
  "Cap": at most 9
rule hit(n) = twice(n) + roll 1d6
rule spin(n):
  result turns = 0
  while turns < n: turns = turns + 1
"""
FUNCTIONS = lowered(Lowering(compiled(RULES)))
KEYS = {key.part.name: key for key in FUNCTIONS if key.part.kind == "item"}


def test_modifiers_and_units_are_gone_once_lowered():
    aim = listing(untraced(FUNCTIONS[KEYS["aim"]]))
    assert "if fact[wet](s)" in aim and "min(" in aim
    reach = listing(untraced(FUNCTIONS[KEYS["reach"]]))
    assert "feet" not in reach and "yards" not in reach


def test_only_a_loop_with_no_bound_is_metered():
    functions = metered(FUNCTIONS)
    assert [name for name, key in KEYS.items() if "spend(" in listing(functions[key])] == ["spin"]
    assert listing(functions[KEYS["twice"]]).startswith("function twice(n)")


def test_tracing_records_each_roll_and_hands_the_tracer_on():
    text = listing(traced(metered(FUNCTIONS)[KEYS["hit"]]))
    assert "record_roll(t, 1d6" in text and "call twice(n, t)" in text


def test_a_small_callee_is_inlined_and_a_limit_becomes_a_test():
    functions = {key: untraced(function) for key, function in metered(FUNCTIONS).items()}
    assert "call twice" in listing(functions[KEYS["hit"]]) and "call" not in listing(Inliner(functions)(KEYS["hit"]))
    assert "min(" not in listing(tightened(functions[KEYS["aim"]]))


WITHOUT = {
    "ir.passes.inline.Inliner.inlined": lambda _, node: node,
    "ir.odds.tightened": lambda function: function,
    "ir.odds.pools.fused": lambda body, *_: body,
    "ir.odds.pools.folded": lambda body, *_: body,
    "ir.odds.parts.sunk": lambda body, *_: body,
    "ir.odds.parts.totals_of": lambda _: None,
    "ir.odds.parts.Parts._best_run": lambda *_: (0, [], []),
    "python.quick.Quick._suits": lambda *_: False,
}


@pytest.mark.parametrize("name", WITHOUT)
def test_the_oracle_agrees_without_a_pass_that_is_only_for_speed(monkeypatch, name):
    monkeypatch.setattr(f"rulewright.{name}", WITHOUT[name])
    reached = Counter()
    for seed in seeds(3):
        random = Random(f"{name} {seed}")
        program = random_program(random, 6)
        with noting(seed, repr(program)):
            package = loaded(repr(program))
            for item in program.items.values():
                check_item(package, program, item, random, reached)
            unload_package(package)
    assert reached["result"] > 30
