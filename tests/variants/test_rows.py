"""Rows under `change`, on each kind of table and on choices."""

import pytest

from variants.stacks import checked, error, errors

GAME = """
ruleset g
choice Part: head, arm, leg
table reach(distance: yards):
  | distance up to | penalty | word  |
  | 5 yd           | 0       | close |
  | 20 yd          | -2      | near  |
  | 50 yd          | -4      | far   |
  | otherwise      | -9      | lost  |
table rank(score: 0 or more):
  | score from | level | pay |
  | 0          | 1     | 10  |
  | 10         | 2     | 20  |
table armor(part: Part, heavy: yes/no):
  | part     | heavy | points |
  | head     | any   | 1      |
  | not head | yes   | 2      |
  | not head | no    | 0      |
table sound(word: text):
  | word | noise |
  | any  | 1     |
table loot:
  | 1d6       | coins | gems |
  | 1         | 0     | 0    |
  | 4         | 4     | 0    |
  | otherwise | 9     | 1    |
"""


def rows(rules, name):
    table = rules.items.get(name) or rules.choices[name]
    return [" | ".join(part.text for part in (*row.keys, *row.cells)) for row in table.rows]


def change(name, *lines):
    return f"change {name}:\n" + "".join(f"  | {line} |\n" for line in lines)


def in_game(name, *lines):
    return rows(checked("v", g=GAME, v="variant v of g\n" + change(name, *lines)), name)


def in_skirmish(name, *lines):
    return rows(checked("v", v=change(name, *lines)), name.lower())


def test_a_row_is_split_around_the_keys_that_are_taken():
    assert in_skirmish("hit_location", "3d6 | location", "5-6 | Leg", "10 | Head") == [
        *("3-4 | Head", "5-6 | Leg", "7-8 | Arm", "9 | Torso", "10 | Head", "11-12 | Torso", "13 or more | Leg")
    ]


def test_columns_that_are_not_named_keep_their_cells():
    assert in_skirmish("fumble", "1d6 | turns lost", "3-4 | 5") == [
        "1-2 | The weapon jams. | 1",
        "3 | The weapon jams. | 5",
        "4 | The weapon lands {roll 1d6} yd away. | 5",
        "5 | The weapon lands {roll 1d6} yd away. | 2",
        "6 | The weapon breaks. | -",
    ]


def test_keys_may_come_in_another_order():
    assert in_game("armor", "heavy | points | part", "yes | 7 | leg") == [
        *("head | any | 1", "arm | yes | 2", "leg | yes | 7", "not head | no | 0")
    ]


def test_a_text_key_is_taken_out_of_any():
    assert sorted(in_game("sound", "word | noise", "bang | 9")) == ["bang | 9", "not bang | 1"]


def test_keys_that_fell_to_otherwise_get_a_row_in_order_with_its_other_cells():
    assert in_game("loot", "1d6 | gems", "2 | 5", "otherwise | 2") == [
        *("1 | 0 | 0", "2 | 9 | 5", "4 | 4 | 0", "otherwise | 9 | 2")
    ]


def test_a_step_replaces_its_threshold_or_is_inserted():
    assert in_game("reach", "distance up to | penalty", "100 yd | -6", "15 ft | 1", "10 yd | -1") == [
        "5 yd | 1 | close",
        "10 yd | -1 | near",
        "20 yd | -2 | near",
        "50 yd | -4 | far",
        "100 yd | -6 | lost",
        "otherwise | -9 | lost",
    ]
    assert in_game("rank", "score from | pay", "20 | 30", "5 | 15") == [
        *("0 | 1 | 10", "5 | 1 | 15", "10 | 2 | 20", "20 | 2 | 30")
    ]


@pytest.mark.parametrize("stack", [["a", "b"], ["b", "a"]])
def test_an_inserted_step_keeps_what_another_variant_gave_its_keys(stack):
    a = "variant a of g\n" + change("reach", "distance up to | word", "20 yd | middling", "15 yd | handy")
    b = "variant b of g\n" + change("reach", "distance up to | penalty", "10 yd | -1")
    assert rows(checked("g", stack, g=GAME, a=a, b=b), "reach")[1:4] == [
        *("10 yd | -1 | handy", "15 yd | -2 | handy", "20 yd | -2 | middling")
    ]


def test_under_first_match_a_row_replaces_its_like_or_goes_on_top():
    heading = "location | type | multiplier"
    a = change("wounding", heading, "leg, arm | impaling | x5", "leg | cutting | x6", "leg | any | x7")
    b = change("wounding", heading, "any | cutting | x8", "torso | any | x9")
    assert rows(checked("skirmish", ["a", "b"], a=a, b=b), "wounding") == [
        *("torso | any | x9", "leg | cutting | x6", "leg | any | x7", "head | any | x3"),
        *("arm, leg | impaling | x5", "any | crushing | x1", "any | cutting | x8", "any | impaling | x2"),
    ]


def test_a_grid_stays_a_grid():
    found = in_skirmish("burst_hits", "rounds \\ margin | 3-4 | 9+", "2 | 7 | 8")
    across = ("-1 or less", "0-1", "2", "3-4", "5-8", "9 or more")
    cells = {1: "011111", 2: "011728", 3: "012233"}
    assert found == [f"{n} | {key} | {cell}" for n in cells for key, cell in zip(across, cells[n], strict=True)]


def test_a_choices_row_changes_a_member_or_adds_one():
    text = change("Posture", "posture | target", "lying_down | -5") + change(
        "Posture", "posture | target | attack", "Crawling | -3 | -6"
    )
    assert rows(checked("v", v=text), "posture")[2:] == ["Lying down | -4 | -5", "Crawling | -6 | -3"]


def test_a_listed_choice_takes_rows_of_members():
    rules = checked("v", v=change("Outcome", "outcome", "Near miss", "hit"))
    assert [member.spelling for member in rules.choices["outcome"].members][3:] == ["hit", "Near miss"]


def test_a_new_member_is_told_each_table_that_must_cover_it():
    game = GAME + "table odds(part: Part):\n | part | n |\n | head, arm, leg | 1 |\n"
    game += "table ends(part: Part):\n | part | n |\n | head | 1 |\n | arm, leg | 2 |"
    found = errors("v", g=game, v="variant v of g\nchange Part:\n  add tail")
    assert [(each.code, each.file[-7:], each.line) for each in found] == [("table-gap", "v.rules", 3)] * 2
    assert '"odds"' in found[0].message + found[1].message


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (change("hit_location", "2d6 | location", "6 | Head"), "bad-heading", "`3d6`"),
        (change("hit_location", "roll | location", "6 | Head"), "bad-heading", "`3d6`"),
        (change("hit_location", "3d6 | locaton", "6 | Head"), "unknown-column", "`location`"),
        (change("hit_location", "3d6 | location: text", "6 | Head"), "bad-heading", "another type"),
        (change("hit_location", "3d6 | location", "6 | Haed"), "unknown-member", "`head`"),
        (change("hit_location", "3d6 | location", "6-7 | Head", "7 | Leg"), "table-overlap", "a roll of 7"),
        (change("hit_location", "3d6 | location"), "empty-block", "no rows"),
        (change("wounding", "location | multiplier", "head | x4"), "bad-heading", "`location` and `type`"),
        (change("range_penalty", "distance | penalty", "4 yd | 0"), "bad-heading", "`distance up to`"),
        (change("fumble", "1d6 | turns lost", "7 | 1"), "incomplete-row", "`effect`"),
        (change("Posture", "posture | attack", "Kneelng | 1"), "incomplete-row", "`Kneeling`"),
        (change("Posture", "posture | defence", "Kneeling | 1"), "unknown-column", "`attack` and `target`"),
        (change("Posture", "posture | attack", "Kneeling | 1", "kneeling | 2"), "changed-twice", "Kneeling"),
        ("change Posture:\n  add crawling", "ragged-row", "needs a row"),
    ],
)
def test_rows_that_do_not_fit_get_one_error_in_the_variant(text, code, words):
    found = error("v", v=text)
    assert (found.code, found.file.endswith("v.rules")) == (code, True)
    assert words in str(found)
