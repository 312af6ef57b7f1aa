"""A variant takes effect, or says why not."""

from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulewright import model
from rulewright.python import load_package
from variants.stacks import compiled

BOTH_ORDERS = pytest.mark.parametrize("stack", ["ab", "ba"])


def stacked(game, stack=None, **variants):
    """The loaded game, or None, and each diagnostic as its severity, code and file."""
    texts = {n: text if text.startswith("variant") else f"variant {n} of g\n{text}" for n, text in variants.items()}
    result = compiled("g", list(stack or variants), g=f"ruleset g\n{game}", **texts)
    found = [f"{each.severity} {each.code} {each.file[-7]}" for each in result.diagnostics]
    return result.rules and load_package(result.rules), found


def block(first, *rows):
    return f"{first}:\n" + "".join(f"  | {row} |\n" for row in rows)


def change(*rows):
    return block("change t", *rows)


# Text keys

PRICES = block("table t(item: text)", "item | price", "Axe | 5", "Straße | 6")


@pytest.mark.parametrize(
    ("key", "asked"), [("axe", "Axe"), ("ＡＸＥ", "axe"), ("STRASSE", "straße"), ('{"aXe"}', "AXE")]
)
def test_a_row_finds_its_text_key_as_play_does(key, asked):
    game, found = stacked(PRICES, v=change("item | price", f"{key} | 7"))
    assert (game.t(asked), found) == (7, [])


def test_a_grid_finds_its_text_keys_on_both_sides():
    grid = block("table t(a: text, b: text)", "a \\ b | Left | Right", "Up | 1 | 2", "Down | 3 | 4")
    game, found = stacked(grid, v=change("a \\ b | RIGHT", "up | 9"))
    assert ([game.t(a, b) for a in ("up", "down") for b in ("left", "right")], found) == ([1, 9, 3, 4], [])


@pytest.mark.parametrize(
    ("heading", "rows", "expected"),
    [
        ("", ["Axe | 1", "axe | 2"], ["warning table-overlap g"]),
        ("", ["Axe | 1", "Axe | 2"], ["error table-overlap g"]),
        ("", ["Axe | 1", "any | 2"], ["error table-overlap g"]),
        ("", ["Axe | 1", "not axe | 2"], []),
        (", first match", ["Axe | 1", "axe | 2"], ["warning unreachable g"]),
        (", first match", ["not Axe | 2", "not axe | 3"], ["warning table-open-end g", "warning unreachable g"]),
    ],
)
def test_one_tables_text_keys_overlap_whatever_their_case(heading, rows, expected):
    assert stacked(block(f"table t(item: text){heading}", "item | price", *rows))[1] == expected


@BOTH_ORDERS
def test_keys_that_clash_only_by_case_warn_and_the_bases_spelling_wins(stack):
    game, found = stacked(PRICES, stack, a=change("item | price", "axe | 7"), b=change("item | price", "Axe | 8"))
    assert (game.t("axe"), found) == (8, ["warning variant-conflict a"])
    game, found = stacked(PRICES, v=change("item | price", *[{"a": "axe | 7", "b": "Axe | 8"}[n] for n in stack]))
    assert (game.t("axe"), found) == (8, ["warning table-overlap v"])


# Stacks on tables

KINDS = {
    "up to": ("", "n up to", ["3", "7", "otherwise"]),
    "from": ("", "n from", ["1", "5"]),
    "otherwise": ("", "n", ["1-2", "5", "otherwise"]),
    "first match": (", first match", "n", ["4-5", "any"]),
}
POINTS = list(product(range(1, 10), (False, True)))


@st.composite
def table_stacks(draw):
    """A table, and variants whose every cell is a number that no other cell has."""
    kind = draw(st.sampled_from(list(KINDS)))
    option, heading, keys = KINDS[kind]
    rows = [f"{key} | any | {-n} | {-n}" for n, key in enumerate(keys, 1)]
    game = block(f"table t(n: 1 to 9, wet: yes/no){option}", f"{heading} | wet | p | q", *rows)
    new_keys = st.integers(1, 9).map(str) | st.sampled_from(keys)
    if heading == "n":
        new_keys |= st.integers(1, 7).map(lambda low: f"{low}-{low + 2}")
    variants = {}
    for number, name in enumerate("abc"[: draw(st.integers(2, 3))], 1):
        columns = draw(st.sampled_from(["p", "q", "p", "q", "pq"]))
        own = draw(st.lists(st.tuples(new_keys, st.sampled_from(["any", "yes", "no"])), min_size=1, max_size=2))
        rows = [" | ".join([*key, *[str(number * 10 + n)] * len(columns)]) for n, key in enumerate(own)]
        variants[name] = change(" | ".join([heading, "wet", *columns]), *rows)
    return game, variants


def cells(game):
    return {(point, column): getattr(game.t(*point), column) for point in POINTS for column in "pq"}


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(table_stacks())
def test_a_stack_gives_every_cell_that_a_variant_gives_alone_or_else_conflicts(case):
    text, variants = case
    alone = [stacked(text, **{name: own})[0] for name, own in variants.items()]
    if not all(alone):
        return
    expected, clash = cells(stacked(text)[0]), False
    for game in alone:
        own = {cell: value for cell, value in cells(game).items() if value > 0}
        clash |= any(expected[cell] > 0 for cell in own)
        expected |= own
    for stack in list(permutations(variants))[::3] if len(variants) > 2 else permutations(variants):
        game, found = stacked(text, stack, **variants)
        if clash:
            assert any("variant-conflict" in each for each in found)
        elif game:
            assert cells(game) == expected
            assert not any("variant-conflict" in each for each in found)
        else:  # Both wrote one row, though for one of them it is hidden.
            assert any("variant-conflict" in each for each in found)


@BOTH_ORDERS
def test_a_grids_new_threshold_keeps_anothers_cell(stack):
    grid = block("table t(n: 0 to 10, m: 1 to 2)", "n up to \\ m | 1 | 2", "10 | 1 | 2")
    game, found = stacked(grid, stack, a=change("n up to \\ m | 1", "10 | 9"), b=change("n up to \\ m | 2", "5 | 8"))
    assert ([game.t(n, m) for n in (2, 7) for m in (1, 2)], found) == ([9, 8, 9, 2], [])


@BOTH_ORDERS
def test_a_roll_taken_out_of_otherwise_keeps_anothers_cell(stack):
    table = block("table t", "1d6 | p | q", "1 | 0 | 0", "otherwise | 1 | 1")
    game, found = stacked(table, stack, a=change("1d6 | p", "otherwise | 9"), b=change("1d6 | q", "2 | 8"))
    assert ([(game.t(n).p, game.t(n).q) for n in (1, 2, 3)], found) == ([(0, 0), (9, 8), (9, 1)], [])


STEPS = block("table t(n: 0 or more)", "n up to | p | q", "20 | -2 | 1", "otherwise | -4 | 2")


@BOTH_ORDERS
def test_the_narrower_of_two_rival_rows_stands_with_a_warning_that_can_be_settled(stack):
    a, b = change("n up to | p", "20 | -9"), change("n up to | p", "10 | 5")
    game, found = stacked(STEPS, stack, a=a, b=b)
    assert (game.t(8).p, game.t(15).p, found) == (5, -9, ["warning variant-conflict a"])
    ours = f"variant o of g with {', '.join(stack)}\n" + change("n up to | p", "10 | 6")
    game, found = stacked(STEPS, "o", a=a, b=b, o=ours)
    assert (game.t(8).p, found) == (6, [])


@BOTH_ORDERS
def test_only_the_last_word_of_a_chain_is_composed(stack):
    a = "variant a of z\n" + change("n up to | p", "5 | -7")
    game, found = stacked(
        STEPS, stack, z=change("n up to | p", "20 | -9"), a=a, b=change("n up to | q", "3 | 8", "9 | 9")
    )
    assert ([(game.t(n).p, game.t(n).q) for n in (2, 4, 8, 15)], found) == ([(-7, 8), (-7, 9), (-9, 9), (-9, 1)], [])


@BOTH_ORDERS
def test_a_row_for_a_new_member_does_not_conflict_with_anothers_otherwise(stack):
    table = "choice Part: head, arm\n" + block("table t(part: Part)", "part | p", "head | 1", "otherwise | 2")
    b = "change Part:\n  add tail\n" + change("part | p", "tail | 4")
    game, found = stacked(table, stack, a=change("part | p", "otherwise | 3"), b=b)
    assert (game.t("arm"), game.t("tail"), found) == (3, 4, [])


def test_a_narrower_otherwise_goes_ahead_of_the_bases():
    table = block("table t(n: 1 to 3, wet: yes/no)", "n | wet | p", "1 | any | 1", "otherwise | | 2")
    game, found = stacked(table, v=change("n | wet | p", "otherwise | yes | 9"))
    assert ([game.t(*keys) for keys in ((1, True), (2, True), (2, False))], found) == ([1, 9, 2], [])


@pytest.mark.parametrize("rows", [["1-3 | 7", "2 | 8"], ["12 | 8"]])
def test_a_row_that_wins_no_key_is_unreachable(rows):
    table = block("table t(n: 1 to 9), first match", "n | p", "any | 1")
    assert stacked(table, v=change("n | p", *rows))[1] == ["warning unreachable v"]


# Names

UNITS = "unit hex = 6 ft\nrule r(gap: feet = 6 ft) = (gap + 1 hex) / 1 yd + t(1) / 1 yd\n"
UNITS += block("table t(n: 1 to 1)", "n | reach", "1 | 9 ft")


@pytest.mark.parametrize(
    "unit", ["unit ft = 1 yd", "unit pace, feet = 1 yd", "unit ft", "replace unit hex, ft = 2 yd", "unit yd = 1 hex"]
)
def test_a_variants_unit_leaves_the_bases_text_alone(unit):
    game, found = stacked(UNITS, v=unit)
    assert (game.r(), found) == (7, ["warning duplicate-name v"])


def test_a_variant_reads_its_own_unit_and_may_replace_the_bases():
    game, found = stacked(UNITS, v="replace unit hex = 5 yd\nunit mile = 2 yd\nrule own = 1 mile / 1 yd")
    assert (game.r(), game.own(), found) == (10, 2, [])


def test_a_unit_from_elsewhere_in_the_stack_serves_with_a_warning():
    game, found = stacked("rule r = 1", a="unit hex = 2 yd", b="replace rule r = 1 hex / 1 yd")
    assert (game.r(), found) == (2, ["warning unknown-unit b"])


PARTS = "choice Part: head, arm\n"
KEPT = {
    "words in a cell": (block("table t(n: 1 to 1)", "n | p", "1 | 2 doses") + "rule r = t(1)", "unit doses", "2 doses"),
    "a rule as a type": ("rule hit:\n  result n = 3\nrule f(h: hit) = h.n\nrule r = f(hit)", "unit hit", 3),
    "a field, from a member": (
        "choice Gun: colt\nrecord Stats:\n  reach = 4\nfact gun = Stats()\nrule r = gun.reach",
        "replace choice Gun: colt, reach",
        4,
    ),
    "a function": ("rule r = max(1, 2)", "rule max(a, b) = 0", 2),
    "a rule, from a member": (
        PARTS + "rule best = arm\nrule r = Part.arm is best",
        "replace choice Part: head, arm, best",
        True,
    ),
    "a member, from another's": (
        PARTS + "choice Side: left\nrule r = head < arm",
        "replace choice Side: arm, head",
        True,
    ),
    "the key not head": (
        PARTS + block("table t(part: Part)", "part | p", "not head | 1", "otherwise | 2") + "rule r = t(arm)",
        "change Part:\n  | part |\n  | Not head |",
        1,
    ),
    "the key otherwise": (
        PARTS + block("table t(part: Part)", "part | p", "head | 2", "otherwise | 1") + "rule r = t(arm)",
        "change Part:\n  | part |\n  | Otherwise |",
        1,
    ),
}


@pytest.mark.parametrize("case", KEPT)
def test_the_bases_text_keeps_what_its_names_mean(case):
    base, variant, expected = KEPT[case]
    game, found = stacked(base, v=variant)
    assert (game.r(), found) == (expected, [])


# Steps and lines


def procedure(*lines):
    return 'rule on = yes\nrule hit(wet = no):\n  result n = 0\n  step "Hit":\n' + "".join(f"    {n}\n" for n in lines)


BLEED = 'change hit:\n  add step "Bleed" after "Hit": n = n + 1\n'


@pytest.mark.parametrize(
    ("lines", "is_dead"),
    [
        (["stop"], True),
        (['step "Inner": stop'], True),
        (["if wet: stop", 'else: require no else "Dry"'], True),
        (['n = forbidden "Never"'], True),
        (["if on or wet: stop"], True),
        (["repeat 2 times: stop"], True),
        (["for each k in 1 to 3: stop"], True),
        (["while yes:", "  if roll 1d6 = 1: stop"], True),
        (["if wet: stop"], False),
        (["if not on: stop"], False),
        (["if wet: stop", "else if n > 0: stop"], False),
        (["if wet: stop", "else: n = 1"], False),
        (["repeat n times: stop"], False),
        (["while wet: stop"], False),
    ],
)
def test_a_step_that_no_throw_reaches_is_unreachable(lines, is_dead):
    assert stacked(procedure(*lines), v=BLEED)[1] == (["warning unreachable v"] if is_dead else [])


def test_a_step_is_unreachable_inside_what_never_runs():
    base = procedure("if not on:", '  step "Option": n = 1')
    assert stacked(base)[1] == []
    assert stacked(base, v=BLEED.replace("Hit", "Option"))[1] == ["warning unreachable v"]


def test_a_variant_may_cut_its_base_short_but_not_another_in_the_stack():
    a = 'change hit:\n  add step "End" before "Hit": stop'
    assert stacked(procedure("n = 1"), a=a)[1] == []
    assert stacked(procedure("n = 1"), a=a, b=BLEED)[1] == ["warning unreachable b"]


def test_a_value_that_is_always_set_again_is_told():
    early, reset = BLEED.replace("after", "before"), 'change hit:\n  add step "Reset": n = 5'
    assert stacked(procedure("n = 1"), v=early)[1] == ["warning no-effect v"]
    assert stacked(procedure("if wet: stop", "n = 1"), v=early)[1] == []
    assert stacked(procedure("n = n * 2"), v=early)[1] == []
    assert stacked(procedure("n = 1"), v=reset)[1] == []
    assert stacked(procedure("n = 1"), a=BLEED, b=reset)[1] == ["warning variant-conflict a"]


def lines(*written):
    return "change m:\n" + "".join(f"  {line}\n" for line in written)


MODIFIER = 'modifier m:\n  "Skill": 12\n  "Sight":\n    "Fog": -1\n'


def test_a_line_that_a_later_one_always_replaces_is_told():
    rain = lines('add "Rain": -2')
    assert stacked(MODIFIER + '  "Flat": becomes 9', v=rain)[1] == ["warning no-effect v"]
    assert stacked(MODIFIER + '  "Twice": becomes so_far * 2', v=rain)[1] == []
    assert stacked(MODIFIER, a=rain, b=lines('add "Flat": becomes 9'))[1] == ["warning variant-conflict a"]


def test_a_line_after_anothers_last_limit_is_told():
    variants = {"a": lines('add "Cap": at most 9'), "b": lines('add "Aim": +2')}
    results = [stacked(MODIFIER, stack, **variants) for stack in ("ab", "ba")]
    assert [(game.m(), found) for game, found in results] == [(11, ["warning variant-conflict b"]), (9, [])]


@pytest.mark.parametrize(("place", "expected"), [("", ["warning variant-conflict o"]), (' after "Cap"', [])])
def test_a_line_after_a_stacked_limit_is_told_unless_it_was_put_there(place, expected):
    ours = "variant o of g with a\n" + lines(f'add "Aim"{place}: +2')
    game, found = stacked(MODIFIER, "o", a=lines('add "Cap": at most 9'), o=ours)
    assert (game.m(), found) == (11, expected)


@BOTH_ORDERS
def test_a_line_that_one_removes_and_another_moves_is_told(stack):
    move = lines('remove "Fog"', 'add "Fog" before "Skill": -1')
    assert stacked(MODIFIER, stack, a=lines('remove "Fog"'), b=move)[1] == ["warning variant-conflict a"]
    assert stacked(MODIFIER, stack, a=move, b=move)[1] == []


def test_a_line_that_its_own_variant_throws_away_is_told():
    assert stacked(MODIFIER, v=lines('replace "Fog": -3', 'replace "Sight": -2'))[1] == ["warning no-effect v"]


@pytest.mark.parametrize("kind", ["rule", "fact"])
def test_a_chain_that_reads_original_twice_makes_a_model_in_proportion(kind):
    texts = {"v0": f"ruleset v0\nfact a = 1\n{kind} x = a\nrule y = x"}
    texts |= {f"v{n}": f"variant v{n} of v{n - 1}\nreplace {kind} x = original + original" for n in range(1, 31)}
    short, long = (compiled(top, **texts).require() for top in ("v10", "v30"))
    sizes = [len(list(model.walk(*rules.facts.values(), *rules.items.values()))) for rules in (short, long)]
    assert sizes[1] < 5 * sizes[0]
    assert load_package(short).y() == 2**10


# A conflict stands alone

ECHOES = {
    "a result": (
        'change hit:\n  result bleeding = no\nexample "Bleeds":\n  expect not hit.bleeding',
        "replace rule hit:\n  result n = 0\n  n = 2",
    ),
    "a type": ("rule luck = yes\nrule x = not luck", "rule luck = 2\nrule y = luck + 1"),
    "a member": ("choice Mood: calm\nrule x = calm", "choice Mood: cross\nrule y = cross"),
    "parameters": ("rule f(k) = k\nrule x = f(1)", "rule f = 2\nrule y = f"),
}


@BOTH_ORDERS
@pytest.mark.parametrize("case", ECHOES)
def test_a_conflict_brings_no_other_error_but_hides_no_true_one(case, stack):
    a, b = ECHOES[case]
    for extra, more in (("", []), ("\nrule z = typo", ["error unknown-name b"])):
        _, found = stacked(procedure("n = 1"), stack, a=a, b=b + extra)
        assert [each[:-2] for each in found[: len(found) - len(more)]] == ["error variant-conflict"]
        assert found[1:] == more


def test_the_variant_that_stacks_a_conflict_is_told_only_its_own_mistakes():
    a, b = ECHOES["a result"]
    ours = "variant o of g with a, b\nrule x = hit.bleeding\nrule y = typo\nrule z = 1 + yes"
    _, found = stacked(procedure("n = 1"), "o", a=a, b=b, o=ours)
    assert found[1:] == ["error unknown-name o", "error type-mismatch o"]
