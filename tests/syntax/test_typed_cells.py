"""Keys, values and dice as people type them into a table."""

from fractions import Fraction

import pytest

from rulewright.runtime.dice import Dice
from rulewright.syntax.cells import is_dash, read_keys, read_value


@pytest.mark.parametrize(
    ("forms", "ends"),
    [
        ("3-4;3–4;3‒4;3—4;03--04;3 - 4;3\xa0–\xa04;3 to 4;3 Through 4;3 thru 4;3..4;**3-4**;*3–4*;３～４", [(3, 4)]),
        ("-1 to -5;−1 to −5;–1 to –5;-1--5;-1 – -5", [(-1, -5)]),
        ("4-;4–;4 or less;4 or lower;Up to 4;≤4;<= 4;4 and under", [(None, 4)]),
        ("4+;4 +;4 or higher;4 OR MORE;≥ 4;at least 4;+4 or more", [(4, None)]),
        ("1 or 2;1, 2;1,2;1, or 2", [(1, 1), (2, 2)]),
        ("+2;02;_2_;`2`", [(2, 2)]),
    ],
)
def test_keys(forms, ends):
    for form in forms.split(";"):
        assert [tuple(end and end.amount.value for end in key) for key in read_keys(form)] == ends, form


@pytest.mark.parametrize("slip", ["91=94", "l-5", "3-4-5", "2024-03-04", "1 2"])
def test_a_slip_is_no_key(slip):
    assert read_keys(slip) is None


@pytest.mark.parametrize(
    ("forms", "value"),
    [("-2;−2;–2;**−2**", -2), ("1½;1 ½;1 1/2;×1.5;x1.5;150%;１．５", Fraction(3, 2)), ("1,000;+1000", 1000)],
)
def test_numbers(forms, value):
    assert {form: read_value(form).value for form in forms.split(";")} == dict.fromkeys(forms.split(";"), value)


@pytest.mark.parametrize(
    ("form", "dice"), [("D6", "1d6"), ("2D", "2d6"), ("1d%", "1d100"), ("**D66**", "d66"), ("1D4 × 10", "1d4x10")]
)
def test_dice(form, dice):
    assert read_value(form) == Dice.parse(dice)


def test_words_and_dashes():
    assert [read_value(word) for word in ("Dragon", "Xorn", "Rope 2", "1d6 wolves")] == [None] * 4
    assert all(map(is_dash, ("-", "--", "—", "–", "**—**")))
