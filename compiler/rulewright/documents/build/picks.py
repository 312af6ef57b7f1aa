"""Keeps only the columns, lines or steps that a sheet names. A house rule is never left out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count

from rulewright import model
from rulewright.documents.tree import Block, Entry, PrintedRow, PrintedTable, Step, Steps


def picked(entry: Entry, picks: Sequence[str], changed_columns: Collection[str] = ()) -> Entry:
    def block(each: Block) -> Block:
        if isinstance(each, Steps):
            return Steps(tuple(_numbered(list(_steps(each.steps, picks)), map(str, count(1)))))
        if not isinstance(each, PrintedTable):
            return each
        if isinstance(entry.subject, model.Table | model.Choice):
            names = [column.name for column in entry.subject.columns]
            wanted = dict.fromkeys([*picks, *(name for name in names if name in changed_columns)])
            return each if each.across else _columns(each, [names.index(name) - len(names) for name in wanted], names)
        return replace(each, rows=tuple(_lines(each.rows, picks)))

    return replace(entry, blocks=tuple(map(block, entry.blocks))) if picks else entry


def _columns(table: PrintedTable, wanted: Sequence[int], every: Sequence[str]) -> PrintedTable:
    places = [*range(len(table.headings) - len(every)), *wanted]
    rows = (replace(row, cells=tuple(row.cells[place] for place in places)) for row in table.rows)
    return replace(table, headings=tuple(table.headings[place] for place in places), rows=tuple(rows))


def _lines(rows: Sequence[PrintedRow], picks: Sequence[str]) -> Iterator[PrintedRow]:
    """A group comes with its lines, and a line under its groups."""
    wanted = [row.source for row in rows if row.mark or getattr(row.source, "label", "") in picks]
    inside = {id(node) for node in model.walk(*wanted)}
    return (row for row in rows if any(id(node) in inside for node in model.walk(row.source)))


def _steps(steps: Sequence[Step], picks: Sequence[str]) -> Iterator[Step]:
    for step in steps:
        if step.mark or step.label in picks:
            yield step
        elif inner := tuple(_steps(step.inner, picks)):
            yield replace(step, inner=inner)
        elif any(isinstance(node, model.Step) and node.label in picks for node in model.walk(step.source)):
            yield step  # Its note stands for the step that was asked for.


def _numbered(steps: Sequence[Step], numbers: Iterator[str]) -> Iterator[Step]:
    for step in steps:
        number = step.number and next(numbers)
        inner = (f"{number}.{n}" for n in count(1)) if number else numbers
        yield replace(step, number=number, inner=tuple(_numbered(step.inner, inner)))
