"""Generated variants, chains and stacks resolve as the oracle's naive application of them does."""

from collections import Counter
from random import Random

import pytest

import rulewright
from oracle.agreement import check_resolving
from oracle.generator import EARLY_ITEMS, random_program
from oracle.seeds import noting, seeds
from oracle.tree import Call, Item, walk
from oracle.variant_generator import Variants
from oracle.variants import ChangeParts, ChangeRows, Declare, Variant, applied

TABLES = ["lookup", "first match", "from", "up to", "grid", "weighted"]
EDITS = [
    *(f"rows of {kind}" for kind in (*TABLES, "Kind")),
    *(
        f"{verb} in {kind}"
        for kind in ("modifier", "procedure")
        for verb in ("add", "after", "before", "replace", "remove")
    ),
    *(
        f"replace {kind}"
        for kind in ("formula", "procedure", "modifier", "condition", "lookup", "fact", "Kind", "Figure")
    ),
    *("add in condition", "replace in condition", "original", "add fact", "AddField", "Remove"),
]


def single(random, base):
    one = Variant("one", base, Variants(random, base, 100).edits())
    return [one], ["one"], applied(base, one.edits)


def chain(random, base):
    [one], _, middle = single(random, base)
    two = Variant("two", middle, Variants(random, middle, 300).edits(), "one")
    return [one, two], ["two"], applied(middle, two.edits)


def stack(random, base):
    claims = {}
    both = [Variant(name, base, Variants(random, base, n, claims).edits()) for name, n in (("one", 100), ("two", 300))]
    random.shuffle(both)
    return both, [each.name for each in both], applied(base, both[0].edits + both[1].edits)


def on_a_stack(random, base):
    both, names, middle = stack(random, base)
    top = Variant(
        "top", middle, Variants(random, middle, 500, named_base=base).edits(), f"game with {', '.join(names)}"
    )
    return [*both, top], ["top"], applied(middle, top.edits, base)


def said_twice(random, base):
    [one], _, result = single(random, base)
    return [one, one._replace(name="two")], ["one", "two"], result


@pytest.mark.parametrize("shape", [single, chain, stack, on_a_stack, said_twice])
def test_variants_resolve_as_their_naive_application(shape, tmp_path):
    unchanged = 0
    for seed in (tried := seeds(14 if shape is stack else 6)):
        random = Random(f"{shape.__name__} {seed}")
        base = random_program(random, 6)
        variants, names, expected = shape(random, base)
        with noting(seed, repr(base), *map(str, variants)):
            package = loaded(tmp_path, base, variants, names)
            check(package, expected, random)
            assert [name for name in base.items if hasattr(package, name) != (name in expected.items)] == []
        try:
            check(package, base, random)
            unchanged += 1
        except (AssertionError, AttributeError):
            pass
        rulewright.unload(package)
    assert unchanged <= len(tried) / 5


def test_two_replacements_conflict_until_a_third_settles_it(tmp_path):
    for seed in seeds(5):
        random = Random(seed)
        base = random_program(random, 3)
        item, variants = random.choice([*base.items.values()][EARLY_ITEMS:]), []
        while len({repr(each.edits) for each in variants[:2]}) < 2:
            variants = []
            for number, name in enumerate(["one", "two", "top"], 1):
                author = Variants(random, base, number * 100)
                author.look_from(item)
                of = "game with one, two" if name == "top" else "game"
                variants.append(Variant(name, base, [author.replacement(item)], of))
        with noting(seed, repr(base), *map(str, variants)):
            with pytest.raises(rulewright.CompileError) as refused:
                loaded(tmp_path, base, variants, ["one", "two"])
            assert {each.code for each in refused.value.diagnostics if each.severity == "error"} == {"variant-conflict"}
            check(loaded(tmp_path, base, variants, ["top"]), applied(base, variants[-1].edits), random)


def test_the_generator_makes_every_kind_of_edit():
    made = Counter()
    for seed in range(60):
        random = Random(seed)
        base = random_program(random, 6)
        made.update(kind for edit in Variants(random, base, 100).edits() for kind in kinds_of(edit, base))
    assert [kind for kind in EDITS if not made[kind]] == []


def kinds_of(edit, base):
    kind = base.items[edit.name].kind if edit.name in base.items else edit.name if edit.name.istitle() else "fact"
    if isinstance(edit, ChangeParts):
        return [f"{each.verb} in {kind}" for each in edit.edits]
    if isinstance(edit, Declare):
        body = edit.subject.body if isinstance(edit.subject, Item) else []
        calls = [node.name for node in walk(body) if isinstance(node, Call)]
        return [f"{edit.verb or 'add'} {kind}", *calls]
    return [f"rows of {kind}" if isinstance(edit, ChangeRows) else type(edit).__name__]


def loaded(folder, base, variants, names):
    for name, text in [("game", repr(base)), *((variant.name, str(variant)) for variant in variants)]:
        (folder / f"{name}.rules").write_text(text, encoding="utf-8")
    return rulewright.load(folder / "game.rules", [folder / f"{name}.rules" for name in names])


def check(package, program, random):
    for item in program.items.values():
        if "@" not in item.name:  # An original has no function of its own.
            for _ in range(40 if item.keys else 10):
                check_resolving(package, program, item, random, Counter())
