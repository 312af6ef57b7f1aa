"""Flowcharts of procedures. `flow` decides what the boxes say, `columns` where they go, and `ink` draws them.

A procedure has no jumps, so its boxes can stand in one line, in the order written, with each branch and loop in a
lane beside them. No two arrows ever cross, and the line can be cut into columns to fit a page.
"""

from __future__ import annotations

from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.documents.build.entries import Writer
from rulewright.documents.build.flowcharts import columns, ink
from rulewright.documents.build.flowcharts.flow import flow_of
from rulewright.documents.build.flowcharts.mermaid import mermaid
from rulewright.documents.tree import Entry, Paragraph, Picture, Steps

__all__ = ["on_one_page", "on_screen"]


def on_one_page(writer: Writer, entry: Entry) -> Picture:
    """A procedure and its notes as a picture for A4 or Letter. Raises Problem if that takes text under 7 pt."""
    assert isinstance(entry.subject, model.Procedure)
    flow = flow_of(writer, entry, [block for block in entry.blocks if isinstance(block, Paragraph)])
    plan = columns.fitted(flow)
    if plan is None:
        boxes = sum(bool(stage.box) for stage in flow.stages)
        message = f'The flowchart of "{entry.title}" has {boxes} boxes, and does not fit on one page even at 7 pt.'
        hint = "Move a part of it into a rule of its own, or put it in steps with short notes, which stand in for it."
        raise Problem("flowchart-overflow", entry.subject.span, message, hint)
    steps = next(block for block in entry.blocks if isinstance(block, Steps))
    width, height = plan.width * plan.scale, plan.height * plan.scale
    return Picture(ink.drawn(flow, plan, entry.title), width, height, columns.TEXT * plan.scale, steps, mermaid(flow))


def on_screen(writer: Writer, entry: Entry) -> str:
    """A procedure's entry as SVG in one column, narrow enough for a phone and as long as it needs to be."""
    flow = flow_of(writer, entry, [])
    return ink.drawn(flow, columns.unbroken(flow), entry.title)
