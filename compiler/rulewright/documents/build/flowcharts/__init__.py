"""Flowcharts of procedures.

`tracing` turns statements into a `chart` of boxes, forks and frames, with `questions` and `scope` for tests, and
`calls` and `rows` for what is called. `pages` tries details until the page is full: `arranging` settles each
trial, `layout` fits it to a width, and `figures` has the shapes.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.documents.build.entries import Writer
from rulewright.documents.build.flowcharts import pages
from rulewright.documents.build.flowcharts.calls import Library, Place, asker_in
from rulewright.documents.build.flowcharts.chart import Body
from rulewright.documents.build.flowcharts.figures import TEXT
from rulewright.documents.build.flowcharts.mermaid import mermaid
from rulewright.documents.build.flowcharts.scope import Scope
from rulewright.documents.build.flowcharts.tracing import traced
from rulewright.documents.pictures.drawing import svg
from rulewright.documents.tree import Entry, Picture, Steps

__all__ = ["on_one_page", "on_screen"]


def on_one_page(writer: Writer, entry: Entry, shares_a_page: bool = False) -> Picture:
    """A procedure and its notes as a picture for A4 or Letter. Raises Problem if that takes text under 7 pt."""
    assert isinstance(entry.subject, model.Procedure)
    page = pages.fitted(chart_of(writer, entry), shares_a_page)
    if page is None:
        message = f'The flowchart of "{entry.title}" does not fit on one page even at 7 pt.'
        hint = "Move a part of it into a rule of its own, or put it in steps with short notes, which stand in for it."
        raise Problem("flowchart-overflow", entry.subject.span, message, hint)
    steps = next(block for block in entry.blocks if isinstance(block, Steps))
    width, height = page.figure.width * page.scale, page.figure.height * page.scale
    return Picture(_drawn(page, entry), width, height, TEXT * page.scale, steps, mermaid(page.body))


def on_screen(writer: Writer, entry: Entry) -> str:
    """A procedure's entry as SVG in one column, as long as it needs to be. Those that it calls have their own."""
    assert isinstance(entry.subject, model.Procedure)
    library = replace(_whole_library(writer.rules), trace=None)
    return _drawn(pages.unbroken(traced(_place(library, writer, entry.subject), entry, False)), entry)


def chart_of(writer: Writer, entry: Entry) -> Body:
    """A procedure's chart for a page, with every detail that might be drawn."""
    assert isinstance(entry.subject, model.Procedure)
    library = _library(writer.rules, _called(writer.rules, entry.subject))
    return traced(_place(library, writer, entry.subject), entry, False, has_notes=True)


def _place(library: Library, writer: Writer, rule: model.Procedure) -> Place:
    return Place(library, rule, asker_in(writer, rule, Scope(writer.rules).entering(rule)))


def _library(rules: model.RuleSet, items: Sequence[model.Callable]) -> Library:
    from rulewright.documents.build import Press  # Which imports this package.

    press = Press(rules, items, on_sheet=True)
    entry = cache(lambda key: press.entry(rules.items[key]))
    return Library(press.writer, lambda item: entry(item.key), traced)


@lru_cache(maxsize=1)
def _whole_library(rules: model.RuleSet) -> Library:
    return _library(rules, [item for item in rules.items.values() if not item.is_original])


def _called(rules: model.RuleSet, rule: model.Procedure) -> list[model.Callable]:
    """The items that a rule leads to."""
    found: dict[str, model.Callable] = {}
    pending: list[model.Callable] = [rule]
    while pending:
        keys = (node.item for node in model.walk(pending.pop()) if isinstance(node, model.Call))
        pending += (found.setdefault(key, rules.items[key]) for key in keys if key not in found)
    return [item for item in found.values() if not item.is_original]


def _drawn(page: pages.Page, entry: Entry) -> str:
    return svg(page.figure.width, page.figure.height, entry.title, page.figure.drawn(0, 0), page.scale)
