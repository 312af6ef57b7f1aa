"""The measurements of a document's pages, in points."""

from __future__ import annotations

from dataclasses import dataclass

from rulewright.base.diagnostics import Problem
from rulewright.documents.render.layout import Measure, lines_of
from rulewright.documents.tree import Document
from rulewright.model.papers import MM

GUTTER = 12.0
FOOTER_TEXT = 6.2
LINE = 1.2  # In ems.

_CARD = (63 * MM, 88 * MM)
_LEAST_COLUMN = 60.0


@dataclass(frozen=True)
class Frame:
    width: float
    height: float
    columns: int
    margin: float
    running_title: str
    footer_lines: int

    @staticmethod
    def of(document: Document, measure: Measure) -> Frame:
        """Raises Problem if the paper is too narrow for its columns."""
        setup, title = document.setup, document.title
        width, height = setup.size
        margin = 26.0 if min(width, height) > 180 * MM else 20.0 if min(width, height) > 120 * MM else 15.0
        room = (width - 2 * margin) / FOOTER_TEXT - 10
        running = f"{title} · " if len(title) <= 40 and measure(title) < room / 3 else ""
        lines = lines_of(str(document.credit), room - measure(running), measure)
        frame = Frame(width, height, setup.columns, margin, running, lines)
        if frame.column_width < _LEAST_COLUMN:
            message = f"{setup.columns} columns on this paper would each be {frame.column_width / MM:.0f} mm wide."
            raise Problem("sheet-overflow", document.span, message, "Use fewer columns, or a larger paper.")
        return frame

    @property
    def has_credit(self) -> bool:
        """A credit that is too long for a footer closes the text instead."""
        return self.footer_lines <= 4

    @property
    def bottom(self) -> float:
        return max(self.margin, 20) + 2 + LINE * FOOTER_TEXT * (self.footer_lines if self.has_credit else 1)

    @property
    def text_width(self) -> float:
        return self.width - 2 * self.margin

    @property
    def column_width(self) -> float:
        return (self.text_width + GUTTER) / self.columns - GUTTER

    @property
    def column_height(self) -> float:
        return self.height - self.margin - self.bottom


@dataclass(frozen=True)
class CardPage:
    """A page of cards, turned whichever way holds more."""

    width: float
    height: float
    across: int
    down: int

    @staticmethod
    def of(document: Document) -> CardPage:
        """Raises Problem if no card fits. There is 5 mm all round for cut marks, and 10 mm one way for the credit."""
        short, long = sorted(document.setup.size)
        pages = (
            CardPage(width, height, int((width - x * MM) // _CARD[0]), int((height - y * MM) // _CARD[1]))
            for width, height in ((short, long), (long, short))
            for x, y in ((10, 20), (20, 10))
        )
        page = max(pages, key=lambda page: page.holds)
        if not page.holds:
            message = f"A card is 63 by 88 mm, and does not fit with its cut marks on {document.setup.paper} paper."
            raise Problem("card-overflow", document.span, message, "Use a paper of at least 73 by 108 mm, such as a6.")
        return page

    @property
    def holds(self) -> int:
        return self.across * self.down
