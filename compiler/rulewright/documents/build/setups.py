"""How a sheet goes on paper, by its options."""

from __future__ import annotations

from dataclasses import replace
from math import prod

from rulewright import model
from rulewright.base.source import Span
from rulewright.documents.tree import Named, Setup
from rulewright.model.papers import is_on_its_side

_USUAL_COLUMN = 300  # In points, with its share of the margins.
_MOST_COLUMNS = 6


def setup_of(sheet: model.Sheet, may_run_over: bool = False) -> Setup:
    setup = Setup(
        sheet.paper or "a4",
        sheet.landscape,
        pages=sheet.pages,
        may_run_over=may_run_over,
        accent=sheet.accent,
        font=_named(sheet, sheet.font),
        logo=_named(sheet, sheet.logo),
        black_and_white=sheet.black_and_white,
    )
    return replace(setup, columns=sheet.columns or _whole(setup.size[0] / _USUAL_COLUMN))


def on_paper(setup: Setup, paper: str) -> Setup:
    """The same on another paper, with columns of about the same width. A much smaller one lifts the limit on pages."""
    moved = replace(setup, paper=paper, landscape=setup.landscape or is_on_its_side(paper))
    pages = setup.pages if prod(moved.size) > 0.9 * prod(setup.size) else None
    return replace(moved, columns=_whole(setup.columns * moved.size[0] / setup.size[0]), pages=pages)


def _whole(columns: float) -> int:
    return max(1, min(_MOST_COLUMNS, round(columns)))


def _named(sheet: model.Sheet, text: str | None) -> Named | None:
    if text is None:
        return None
    source, line = sheet.span.source, sheet.span.line
    at = source.line(line).rfind(f'"{text}"')
    start = source.line_starts[line - 1] + at
    return Named(text, Span(source, start, start + len(text) + 2) if at >= 0 else sheet.span)
