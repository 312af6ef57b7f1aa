"""What holds for every variant, on generated ones."""

from itertools import pairwise, product

from hypothesis import given, settings
from hypothesis import strategies as st

from rulewright import model
from rulewright.reports.diff import compare
from variants.stacks import checked, compiled, loaded

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)

SIDES = ("left", "right", "back")
COLUMNS = ("p", "q")
LABELS = ("A", "B", "G", "G1", "G2", "Cap")

values = st.integers(0, 2)
spans = st.tuples(st.integers(1, 6), st.integers(1, 6)).map(sorted)
side_sets = st.lists(st.sampled_from(SIDES), min_size=1, unique=True)
row_changes = st.tuples(spans, side_sets, st.dictionaries(st.sampled_from(COLUMNS), values, min_size=1))


@st.composite
def games(draw):
    """The text of a game, and what its table gives for each key, worked out here by enumeration."""
    cuts = sorted({1, 7, *draw(st.lists(st.integers(2, 6)))})
    rows, expected = [], {}
    for low, end in pairwise(cuts):
        for sides in draw(st.sampled_from([[SIDES], [SIDES[:1], SIDES[1:]], [SIDES[::2], SIDES[1:2]]])):
            cells = {column: draw(values) + 10 for column in COLUMNS}
            keys = "any" if sides == SIDES else ", ".join(sides)
            rows.append(f"  | {low}-{end - 1} | {keys} | {cells['p']} | {cells['q']} |\n")
            expected |= {key: dict(cells) for key in product(range(low, end), sides)}
    if draw(st.booleans()) and len(rows) > 1:
        rows[-1] = f"  | otherwise | | {cells['p']} | {cells['q']} |\n"
    text = (
        "ruleset g\nchoice Side: left, right, back\nrule r = 1\n"
        'modifier m:\n  "A": 1\n  "G":\n    "G1": 2\n    "G2": 3\n  "B": 4\n  "Cap": at most 99\n'
        f"table t(n: 1 to 6, side: Side):\n  | n | side | p | q |\n{''.join(rows)}"
    )
    return text, expected


def change_of_row(change):
    (low, high), sides, cells = change
    heading = f"  | side | n | {' | '.join(cells)} |"
    return f"change t:\n{heading}\n  | {', '.join(sides)} | {low}-{high} | {' | '.join(map(str, cells.values()))} |\n"


def cells_of(change):
    (low, high), sides, cells = change
    return {(key, column): value for key in product(range(low, high + 1), sides) for column, value in cells.items()}


def lookups(game, keys):
    return {key: {column: getattr(game.t(*key), column) for column in COLUMNS} for key in keys}


@quick
@given(games(), st.sampled_from(["", "> Only a note.", "# Only a comment."]))
def test_an_empty_variant_changes_nothing(game, rest):
    result = compiled("v", g=game[0], v=f"variant v of g\n{rest}")
    base, variant = result.base.require(), result.require()
    assert variant.contents == base.contents
    assert [node.span for node in model.walk(*variant.contents)] == [node.span for node in model.walk(*base.contents)]
    assert compare(base, variant).changes == ()


@quick
@given(games(), st.lists(row_changes, min_size=1, max_size=3))
def test_a_change_alters_only_the_keys_and_columns_that_it_names(game, changes):
    text, expected = game
    texts = {"v0": text.replace("ruleset g", "ruleset v0")}
    for number, change in enumerate(changes, 1):
        texts[f"v{number}"] = f"variant v{number} of v{number - 1}\n{change_of_row(change)}"
        for (key, column), value in cells_of(change).items():
            expected[key][column] = value
    assert lookups(loaded(f"v{len(changes)}", **texts), expected) == expected


@quick
@given(games(), row_changes, row_changes)
def test_cells_conflict_exactly_where_two_variants_differ(game, first, second):
    text, expected = game
    texts = {"g": text, "a": f"variant a of g\n{change_of_row(first)}", "b": f"variant b of g\n{change_of_row(second)}"}
    ours, theirs = cells_of(first), cells_of(second)
    differ = any(theirs.get(cell, value) != value for cell, value in ours.items())
    for (key, column), value in (ours | theirs).items():
        expected[key][column] = value
    for stack in (["a", "b"], ["b", "a"]):
        codes = {found.code for found in compiled("g", stack, **texts).diagnostics if found.severity == "error"}
        assert codes == ({"variant-conflict"} if differ else set())
        assert differ or lookups(loaded("g", stack, **texts), expected) == expected


labels = st.sampled_from(LABELS)
deeds = st.one_of(
    st.builds('change m:\n  replace "{}": {}\n'.format, labels, values),
    st.builds('change m:\n  remove "{}"\n'.format, labels),
    st.builds('change m:\n  add "{}" after "{}": {}\n'.format, st.sampled_from("XY"), labels, values),
    st.builds('change m:\n  add "{}": {}\n'.format, st.sampled_from("XY"), values),
    st.builds("replace rule {} = original + {}\n".format, st.sampled_from("mr"), values),
    st.builds("remove {}\n".format, st.sampled_from("rt")),
    st.builds("rule new = {}\n".format, values),
    row_changes.map(change_of_row),
)


@settings(quick, max_examples=100)
@given(games(), st.lists(deeds, min_size=1, max_size=3), st.lists(deeds, min_size=1, max_size=3))
def test_conflicts_are_the_same_in_either_order(game, first, second):
    texts = {"g": game[0], "a": "variant a of g\n" + "".join(first), "b": "variant b of g\n" + "".join(second)}
    forward, backward = (compiled("g", stack, **texts) for stack in (["a", "b"], ["b", "a"]))
    assert list(map(str, forward.diagnostics)) == list(map(str, backward.diagnostics))
    if forward.rules:
        assert _lines(forward.rules) == _lines(checked("g", ["b", "a"], **texts))


def _lines(rules):
    return sorted((line.label, line.value.value) for line in model.walk(*rules.contents) if type(line) is model.Line)
