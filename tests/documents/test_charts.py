import struct
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from rulewright.documents.pictures.charts import Series, bar_chart, line_chart
from rulewright.documents.pictures.drawing import WIDTHS
from rulewright.documents.render.fonts import typeface_for
from rulewright.documents.render.png import to_png

HOSTILE = '#read("x") $ <script> & ]]>'
TWO_DICE = {str(total): Fraction(6 - abs(total - 7), 36) for total in range(2, 13)}


def found(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{*}}{tag}")


def texts(svg):
    return ["".join(text.itertext()) for text in found(svg, "text")]


def test_upright_bars_are_as_tall_as_their_chances():
    heights = [float(bar.get("height")) for bar in found(bar_chart("2d6", [Series("", TWO_DICE)]), "rect")[1:]]
    assert [round(height / heights[0], 1) for height in heights] == [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]


def test_two_series_share_a_scale_and_a_missing_outcome_is_zero():
    base = Series("Base", {"missed": Fraction(3, 4), "hit": Fraction(1, 4)})
    svg = bar_chart("Outcome", [base, Series("Variant", {"missed": Fraction(1)})])
    widths = [float(bar.get("width")) for bar in found(svg, "rect")[1:]]
    assert [round(width / widths[1], 2) for width in widths] == [0.75, 1, 0.25, 0]
    assert texts(svg) == ["Outcome", "Base", "Variant", "missed", "75.0%", "100%", "hit", "25.0%", "0%"]


def test_a_line_follows_its_values_below_zero():
    values = {"8": Fraction(-2), "9": Fraction(0), "10": Fraction(4)}
    svg = line_chart("Margin", "Skill", [Series("", values)], chances=False)
    low, zero, high = map(float, found(svg, "polyline")[0].get("points").split()[1::2])
    assert zero - high == pytest.approx(2 * (low - zero), abs=0.2)
    assert {"−2", "0", "4", "8", "10", "Skill"} <= set(texts(svg))


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"0": Fraction(0)},
        {HOSTILE: Fraction(1)},
        {"W" * 300: Fraction(1, 10**400)},
        {str(number): Fraction(1, 500) for number in range(500)},
        {f"outcome number {number}": Fraction(1, 90) for number in range(90)},
    ],
)
def test_text_stays_text_and_inside_the_picture(values):
    series = [Series(HOSTILE, values), Series("long " * 60, values)]
    for svg in (bar_chart(HOSTILE, series), line_chart(HOSTILE, HOSTILE, series)):
        _, _, width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split())
        assert texts(svg)[:2] == [HOSTILE, HOSTILE]
        for text in found(svg, "text"):
            assert 0 <= float(text.get("x")) <= width - float(text.get("textLength"))
            assert 0 < float(text.get("y")) < height


def test_a_png_has_the_size_of_its_chart():
    png = to_png(bar_chart(HOSTILE, [Series("", TWO_DICE)], width=360), ppi=144)
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">I", png[16:20]) == (720,)


def test_the_stored_widths_of_letters_are_those_that_typst_measures():
    assert typeface_for("".join(WIDTHS)).widths == pytest.approx(WIDTHS)
