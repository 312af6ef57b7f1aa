"""Table coverage agrees with trying every key against every row."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from diagnostics.fixtures import compiled

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)

MEMBERS = ("head", "arm", "leg")
HALVES = [n / 2 for n in range(-2, 13)]
DICE = {
    "1d6": set(range(1, 7)),
    "2d4+1": {a + b + 1 for a, b in product(range(1, 5), repeat=2)},
    "1d4x2": {2, 4, 6, 8},
    "3d4kh1": {1, 2, 3, 4},
    "2dF": {-2, -1, 0, 1, 2},
    "1d4-1d4": set(range(-3, 4)),
}


@st.composite
def numeric_keys(draw, universe, low, high):
    """A key cell, and the values of `universe` that it covers."""
    a, b = sorted(draw(st.tuples(st.integers(low, high), st.integers(low, high))))
    forms = {
        f"{a}": lambda x: x == a,
        f"{a} to {b}": lambda x: a <= x <= b,
        f"{a}, {b}": lambda x: x in (a, b),
        f"{a}+": lambda x: x >= a,
        f"{b} or less": lambda x: x <= b,
        f"< {b}": lambda x: x < b,
        f"> {a}": lambda x: x > a,
        f"> {a} to {b + 1}": lambda x: a < x <= b + 1,
        f"{a} to < {b + 1}": lambda x: a <= x < b + 1,
        f"not {a}": lambda x: x != a,
    }
    text = draw(st.sampled_from(sorted(forms)))
    return text, {x for x in universe if forms[text](x)}


@st.composite
def member_keys(draw):
    chosen = draw(st.lists(st.sampled_from(MEMBERS), min_size=1, max_size=2, unique=True))
    listed = ", ".join(chosen)
    return draw(
        st.sampled_from([(listed, set(chosen)), (f"not {listed}", set(MEMBERS) - set(chosen)), ("any", set(MEMBERS))])
    )


COLUMNS = {
    "Part": (set(MEMBERS), member_keys()),
    "yes/no": ({0, 1}, st.sampled_from([("yes", {1}), ("no", {0}), ("any", {0, 1})])),
    "1 to 4": ({1, 2, 3, 4}, numeric_keys({1, 2, 3, 4}, 0, 4)),
    "0.0 to 3": ({x for x in HALVES if 0 <= x <= 3}, numeric_keys({x for x in HALVES if 0 <= x <= 3}, 0, 3)),
}


def codes_of(heading, names, rows, first_match, otherwise):
    cells = [[text for text, _ in row] for row in rows] + [["otherwise"] * len(names)] * otherwise
    lines = [f"  | {' | '.join(row)} | v |" for row in [names, *cells]]
    text = f"choice Part: {', '.join(MEMBERS)}\ntable t{heading}{', first match' * first_match}:\n" + "\n".join(lines)
    return [(found.code, found.line - 4) for found in compiled(text).diagnostics]


@quick
@given(st.data(), st.lists(st.sampled_from(sorted(COLUMNS)), min_size=1, max_size=3), st.booleans(), st.booleans())
def test_lookups(data, types, first_match, otherwise):
    rows = data.draw(st.lists(st.tuples(*(COLUMNS[type][1] for type in types)), min_size=1, max_size=5))
    names = [f"key{place}" for place in range(len(types))]
    heading = f"({', '.join(f'{name}: {type}' for name, type in zip(names, types, strict=True))})"
    found = codes_of(heading, names, rows, first_match, otherwise)

    takers = [
        [
            index
            for index, row in enumerate(rows)
            if all(key in keys for key, (_, keys) in zip(combination, row, strict=True))
        ]
        for combination in product(*(COLUMNS[type][0] for type in types))
    ]
    overlaps = not first_match and any(len(each) > 1 for each in takers)
    expected = {"table-overlap"} if overlaps else set()
    expected |= {"table-gap"} if not otherwise and not all(takers) else set()
    assert {code for code, _ in found} - {"unreachable"} == expected
    if not overlaps:
        winners = {each[0] if each else len(rows) for each in takers}
        assert {row for code, row in found if code == "unreachable"} == set(range(len(rows) + otherwise)) - winners


@quick
@given(
    st.sampled_from(sorted(DICE)), st.lists(numeric_keys(range(-9, 15), -3, 9), min_size=1, max_size=4), st.booleans()
)
def test_roll_tables(dice, keys, first_match):
    found = {code for code, _ in codes_of("", [dice], [[key] for key in keys], first_match, False)}
    covered = [total for _, totals in keys for total in totals]
    assert ("table-gap" in found) == bool(DICE[dice] - set(covered))
    assert ("table-overlap" in found) == (not first_match and len(covered) > len(set(covered)))
    assert "table-open-end" not in found


@quick
@given(st.lists(numeric_keys(range(-9, 15), -3, 9), min_size=1, max_size=4))
def test_a_key_without_bounds_is_covered_between_its_rows(keys):
    found = {code for code, _ in codes_of("(key)", ["key"], [[key] for key in keys], True, False)}
    covered = set().union(*(totals for _, totals in keys))
    has_gap = len(covered) < max(covered) - min(covered) + 1
    assert ("table-gap" in found) == has_gap
    assert ("table-open-end" in found) == (not has_gap and len(covered) < 24)
