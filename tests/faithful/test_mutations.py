"""A mutation that changes some result changes the whole reference, and both `diff` and `--changes` name it."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

from faithful.declarations import PACKS, SHARED, bare_rules, pack_text
from faithful.trials import many_at_once, one_in_place
from oracle.generator import random_program
from oracle.seeds import noting, seeds

KINDS = "arguments;condition;default;dice;dropped line;limit;name;nesting;number;operands;operator;order;parentheses"
KINDS += ";rounding;sign;unit;yes or no"


def assert_faithful(complaints, changed):
    print(f"{changed.total()} mutations changed a result: {dict(changed)}")
    if complaints:
        pytest.fail("\n\n".join(complaints), pytrace=False)


def test_on_generated_rules(tmp_path):
    complaints, changed = [], Counter()
    for seed in seeds(5):
        random = Random(seed)
        text = repr(random_program(random, 7))
        with noting(seed, text):
            complaints += many_at_once(tmp_path, bare_rules(text), 80, random, changed)
    assert_faithful(complaints, changed)
    assert changed.total() >= 80 and len(changed) >= 12


@pytest.mark.parametrize("pack", PACKS)
def test_on_a_pack(pack, tmp_path):
    complaints, changed = [], Counter()
    for seed in seeds(1):
        complaints += many_at_once(tmp_path, bare_rules(pack_text(pack)), 100, Random(seed), changed)
    assert_faithful(complaints, changed)
    assert changed.total() >= 25 and len(changed) >= 6


def test_on_units_types_and_facts(tmp_path):
    rules = bare_rules(Path(__file__).with_name("shared.rules").read_text(encoding="utf-8"))
    subjects = [each for each in rules if each.kind in SHARED]
    complaints, changed = [], Counter()
    for seed in seeds(1):
        random = Random(seed)
        for subject in subjects:
            for _ in range({"fact": 2, "record": 12}.get(subject.kind, 6)):
                complaints += one_in_place(tmp_path, rules, subject, random, changed)
    assert_faithful(complaints, changed)
    assert [kind for kind in SHARED if changed[kind] < 3] == []
