"""The charts of a roll table: how likely each result is when nothing is added to the dice."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from rulewright import model
from rulewright.documents.build.tables import row_chances, table_rows
from rulewright.documents.pictures.charts import Series, bar_chart
from rulewright.runtime.errors import RuleError
from rulewright.wording import Wording, joined, real_signs, words

_LONGEST_LABEL = 32
_MOST_CHARTS = 12
_CHART_WIDTH = 300


class Chart(NamedTuple):
    heading: str
    bars: tuple[tuple[str, Fraction], ...]

    def svg(self) -> str:
        return bar_chart(self.heading, [Series("", dict(self.bars))], width=_CHART_WIDTH)


def charts_of(wording: Wording, table: model.Table) -> list[Chart]:
    """A chart for each setting of the table's other keys. Short results are added up; long ones go by their rolls."""
    try:
        chances = row_chances(table, wording.rules)
    except RuleError:
        return []  # The dice are too many to count.
    printed = table_rows(wording, table)
    total = next(index for index, key in enumerate(table.keys) if key.parameter.name == "total")
    others = [index for index in range(printed.keys) if index != total]
    results = {str(row.cells[printed.keys]) for row in printed.rows}
    shown = printed.keys if len(results) > 1 and max(map(len, results)) <= _LONGEST_LABEL else total
    settings = dict.fromkeys(tuple(row.cells[index] for index in others) for row in printed.rows)
    charts = []
    for setting in settings if len(settings) <= _MOST_CHARTS else ():
        bars: dict[str, Fraction] = {}
        for row, chance in zip(printed.rows, chances, strict=True):
            if chance and tuple(row.cells[index] for index in others) == setting:
                label = str(row.cells[shown])
                bars[label] = bars.get(label, Fraction(0)) + chance
        # Where a row for several settings takes some of the rolls, these bars are not the whole story.
        if sum(bars.values()) > Fraction(999_999, 1_000_000):
            where = joined(words(printed.headings[i], ": ", key) for i, key in zip(others, setting, strict=True))
            title = f"Chances on an unmodified {real_signs(str(table.dice))}" + (f" ({where})" if where else "")
            charts.append(Chart(title, tuple(bars.items())))
    return charts
