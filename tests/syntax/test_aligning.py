from rulewright.syntax.aligning import WIDEST_COLUMN, align_rows


def test_bars_line_up():
    assert align_rows([["d6", "find"], ["1-5", "Rope"], ["6", ""]]) == [
        "| d6  | find |",
        "| 1-5 | Rope |",
        "| 6   |      |",
    ]


def test_wide_characters_take_two_columns_and_accents_none():
    assert align_rows([["出目"], ["e\u0301"]]) == ["| 出目 |", "| e\u0301    |"]


def test_a_markdown_rule_is_stretched_but_a_row_of_dashes_is_not():
    assert align_rows([["total", "a"], [":---------", "-:"], ["-", "-"]]) == [
        "| total | a   |",
        "| :---- | --: |",
        "| -     | -   |",
    ]


def test_a_ragged_row_keeps_its_length():
    assert align_rows([["a", "b"], ["long"]]) == ["| a    | b |", "| long |"]


def test_one_very_long_cell_does_not_pad_the_rest():
    long = "x" * (WIDEST_COLUMN + 1)
    assert align_rows([["ab"], [long], ["c"]]) == ["| ab |", f"| {long} |", "| c  |"]
