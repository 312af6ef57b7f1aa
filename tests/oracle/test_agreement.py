"""On generated rule sets, the interpreter, the resolver, `explain` and `odds` all agree."""

from collections import Counter
from random import Random

import rulewright
from oracle.agreement import check_item
from oracle.generator import random_program
from oracle.interpreter import ROUNDED, STRICT
from oracle.resolvers import loaded
from oracle.seeds import noting, seeds

# In how many resolutions each must happen. A generator that made only errors or constants would show nothing.
AT_LEAST = {
    "forbidden": 150,
    "requirement failed": 60,
    "several reasons": 1,
    "missing": 30,
    "no row": 15,
    "division by zero": 5,
    "out of range": 5,
    "nothing": 5,
    "rounded product": 100,
    "rounded quotient": 100,
    "rounded below zero": 60,
    "rounded half": 30,
    "fact changed": 300,
    "fact as argument": 300,
    "lazy default": 300,
    "while pass": 150,
    "pool": 150,
    **dict.fromkeys(["ro", "rr", "!", "dl", "dh"], 15),
    **dict.fromkeys(["weighted", "cell of the row", "draw", "query", "query of a fact"], 100),
    **dict.fromkeys(["members", "rows", "shift", "remainder({}, {})", "sorted({})", "without({}, {})"], 40),
    **dict.fromkeys(["part set", "nested part set", "call for each member", "partly given"], 40),
    "entries as a list": 20,
    "query that rolls": 20,
    "tie": 15,
    "stop repeating": 50,
    "default met nothing": 15,
    "odds of a hand exact": 20,
    "odds exact": 25,
    "odds bounded": 25,
    "odds fails": 25,
}


def test_all_four_agree():
    reached = Counter()
    for seed in seeds(90):
        random = Random(seed)
        program = random_program(random, 2 + seed % 6)
        with noting(seed, repr(program)):
            package = loaded(repr(program))
            for item in program.items.values():
                check_item(package, program, item, random, reached)
        rulewright.unload(package)
    print(reached)
    assert {what: reached[what] for what, least in AT_LEAST.items() if reached[what] < least} == {}
    assert reached["result"] > reached["resolutions"] * 3 / 4
    assert reached["odds too large"] < reached["odds exact"] / 4


def test_the_generator_uses_every_form_that_the_interpreter_knows():
    trees = "".join(repr(random_program(Random(seed), 7).items) for seed in range(100))
    assert [form for form in (*STRICT, *ROUNDED) if f"form={form!r}" not in trees] == []
