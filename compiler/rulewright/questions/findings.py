"""The answer to a question: one table and some remarks, as text, as CSV or as JSON."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from rulewright.base.source import printable
from rulewright.documents.render.terminal import columns, paragraph
from rulewright.exchange.writers.delimited import write_delimited
from rulewright.reports.odds.text import bar_text
from rulewright.reports.odds.words import chance_text, figure

_LONGEST_BAR = 24


class Figure(NamedTuple):
    """A cell that is a number."""

    value: Fraction
    is_chance: bool
    is_change: bool = False

    def __str__(self) -> str:
        sign = "-" if self.value < 0 else "+" if self.value and self.is_change else ""
        size = abs(self.value)
        return sign + (chance_text(size, self.is_change) if self.is_chance else figure(size))


Cell = str | Figure


@dataclass(frozen=True)
class Findings:
    """`str()` gives it as the command line prints it."""

    title: str
    headings: Sequence[str]
    cells: Sequence[Sequence[Cell]]
    remarks: Sequence[str]
    data: dict[str, Any] = field(repr=False)
    bars: Sequence[Fraction] = ()  # One for each row, if the text has a chart beside it.
    chart: Callable[[], str] | None = field(default=None, repr=False)  # Draws an SVG.
    most_shown: int = 0  # As text, the rows after this many are left out.

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Each row by its headings, with chances and means as exact fractions."""
        values = ([cell.value if isinstance(cell, Figure) else cell for cell in row] for row in self.cells)
        return [dict(zip(self.headings, row, strict=True)) for row in values]

    def as_json(self) -> dict[str, Any]:
        return self.data

    def as_csv(self) -> str:
        """Chances are decimals from 0 to 1."""
        rows = ([_decimal(cell.value) if isinstance(cell, Figure) else cell for cell in row] for row in self.cells)
        return write_delimited([self.headings, *rows], ",")

    def as_text(self, width: int = 100, blocks: bool = True) -> str:
        shown = self.cells[: self.most_shown or None]
        rows = [[*self.headings], *([*map(str, row)] for row in shown)]
        aligns = "".join(">" if any(isinstance(row[n], Figure) for row in shown) else "<" for n in range(len(rows[0])))
        if most := max(self.bars, default=0):
            bars = ["", *(bar_text(_LONGEST_BAR * bar / most, blocks) for bar in self.bars)]
            rows, aligns = [[*row, bar] for row, bar in zip(rows, bars, strict=False)], f"{aligns}<"
        more = [f"{len(self.cells) - len(shown):,} more rows are in --csv and --json."] * (len(shown) < len(self.cells))
        remarks = (line for remark in (*more, *self.remarks) for line in paragraph(remark, width, "  "))
        return "\n".join([printable(self.title), *(columns(rows, aligns, width) if shown else ()), *remarks])

    def __str__(self) -> str:
        return self.as_text()


def _decimal(value: Fraction) -> str:
    return str(value.numerator) if value.denominator == 1 else f"{float(value):.10g}"
