"""Turns a weighted table, with any changes that variants make to it, into the roll table that it stands for."""

from __future__ import annotations

from dataclasses import dataclass, replace

from rulewright.base.diagnostics import Label, Problem
from rulewright.base.source import Layer
from rulewright.check import expressions
from rulewright.check.context import Context, Scope, is_unknown
from rulewright.check.tables.cells import check_heading, read_heading, rows_of, sole_expression
from rulewright.check.tables.versions import History, Written, cell_conflict, incomplete, last_word, require_column
from rulewright.runtime.dice import Group
from rulewright.runtime.errors import MOST_SIDES
from rulewright.runtime.values import folded, name_from
from rulewright.syntax import ast, cells


def as_roll_table(context: Context, node: ast.Table) -> tuple[ast.Rows, list[int]]:
    """Its rows under one die, which has a side for each unit of weight, and the weight of each."""
    check_heading(node.rows)
    table = _Weighted(context, node)
    for block in node.changes:
        with context.recovering():
            table.change(block)
    rows, weights, total = [], [], 0
    for row in table.rows():
        weights.append(weight := _weight(context, row.cells[0]))
        keys = "-" if not weight else str(total + 1) if weight == 1 else f"{total + 1}-{total + weight}"
        rows.append(replace(row, cells=(ast.Cell(row.cells[0].span, keys), *row.cells[1:])))
        total += weight
    first, *others = node.rows.heading.cells
    if total > MOST_SIDES:
        raise Problem("limit", first.span, f"Weights add up to {MOST_SIDES:,} at most.", "Divide them all alike.")
    if rows and not total:
        raise Problem("bad-weight", first.span, "Every weight is 0, so no row can come up.", "Give one a weight.")
    heading = replace(node.rows.heading, cells=(ast.Cell(first.span, str(Group(1, total or 1))), *others))
    return replace(node.rows, heading=heading, rows=tuple(rows)), weights


def _weight(context: Context, cell: ast.Cell) -> int:
    """A weight that cannot be read counts as 1, so that the other rows are still checked."""
    read: object = 0 if cells.is_dash(cell.text) else None
    if node := sole_expression(cell):
        value = expressions.expression(Scope(context), node)
        read = 1 if is_unknown(value) else getattr(context.constant(value), "value", None)
        read = None if value.type.unit else read
    elif len(cell.text) < 50 and isinstance(amount := cells.read_value(cell.text), cells.Amount):
        read = None if amount.unit or "%" in cell.text else amount.value
    if type(read) is int and read >= 0:
        return read
    hint = "A row of weight 3 comes up three times as often as one of weight 1. For ranges, remove `, weighted`."
    message = f"A weight is a whole number, 0 or more, and `{cell.text[:60]}` is not."
    if node and not context.constant(value):
        message = f"A weight must be constant, and `{cell.text[:60]}` is only known in play."
        hint = "Make a table for each case, or look up a modified roll in a roll table, as in `loot(roll 1d6 + luck)`."
    elif cell.text.endswith("%"):
        hint = "Leave out the `%`. Weights need not add up to 100."
    elif cell.text[:1].isalpha():
        hint = f"The weights go in the first column. To use a constant, put it in braces: {{{cell.text[:60]}}}."
    context.report("bad-weight", cell.span, message, hint)
    return 1


@dataclass
class _Row:
    layers: set[Layer]  # Those that brought it in.
    cells: History


class _Weighted:
    """A change's row alters the one that has the same first result, or else is added at the end."""

    def __init__(self, context: Context, node: ast.Table) -> None:
        self.context, self.name = context, node.name.text
        self.weight, *headings = map(read_heading, node.rows.heading.cells)
        if not headings:
            message = "The first column of a weighted table holds its weights, so this one has nothing to give."
            raise Problem("bad-heading", node.rows.heading.span, message, "Head it as | weight | result |.")
        parameters = {name_from(slot.name.key) for slot in node.parameters}
        if key := next((heading for heading in headings if heading.name in parameters), None):
            hint = f"Make a weighted table for each `{key.name}`, and a lookup whose cells roll them: {{roll name}}."
            raise Problem(
                "bad-heading", key.span, "A weighted table goes by its weights alone, so it has no keys.", hint
            )
        self.columns = {heading.name: heading for heading in headings}
        self.names = ["", *(heading.name for heading in headings)]
        self.written = rows_of(context, node.rows, [0])
        self.is_changed = bool(node.changes) and len(self.columns) == len(headings)
        self.alike: dict[str, list[_Row]] = {}
        self.all: list[_Row] = []
        for row in self.written if self.is_changed else ():
            self._add(row, dict(zip(self.names, row.cells, strict=False)))

    def rows(self) -> list[ast.Row]:
        return [self._standing(row) for row in self.all] if self.is_changed else self.written

    def change(self, block: ast.Rows) -> None:
        check_heading(block)
        first, *others = headings = list(map(read_heading, block.heading.cells))
        has_weights = first.name not in self.columns
        for heading in others if has_weights else headings:
            require_column(heading, self.columns, "table", self.name)
        names = ["" if has_weights else first.name, *(heading.name for heading in others)]
        if self.names[1] not in names or len(set(names)) < len(names):
            title = self.columns[self.names[1]].title
            message = f"A change to `{self.name}` finds its rows by `{title}`, and names each column once."
            raise Problem("bad-heading", block.heading.span, message, f"Head it as | {self.weight.title} | {title} |.")
        for row in rows_of(self.context, block, [0]):
            with self.context.recovering():
                self._change_row(row, dict(zip(names, row.cells, strict=False)))

    def _change_row(self, row: ast.Row, given: dict[str, ast.Cell]) -> None:
        layer, first = self.context.layer_of(row.span), given[self.names[1]]
        found = self.alike.get(_plain(first), [])
        if len(found) > 1:
            found = [
                old for old in found if all(_plain(old.cells[n][-1].cell) == _plain(c) for n, c in given.items() if n)
            ]
        if len(found) > 1:
            places = (Label(old.cells[""][0].row, "here") for old in found[:2])
            hint = f"Give enough columns to tell them apart, or write it anew with `replace table {self.name}`."
            raise Problem("ambiguous-label", first.span, f"`{self.name}` has this row more than once.", hint, *places)
        missing = [self.columns.get(name, self.weight) for name in self.names if name not in given]
        if missing and (not found or found[0].layers.isdisjoint(layer.sees)):
            raise incomplete(first.span, f"row `{first.text[:60]}` in `{self.name}`", missing)
        if not found:
            self._add(row, given)
            return
        found[0].layers.add(layer)
        for name, cell in given.items():
            if (last := found[0].cells[name][-1]).layer is layer:
                message, hint = "This variant already has a row for that.", "Keep one of the two, with both weights."
                raise Problem("changed-twice", first.span, message, hint, Label(last.row, "here"))
            if name != self.names[1]:  # That one only says which row is meant.
                found[0].cells[name] += (Written(layer, cell, row.span),)

    def _add(self, row: ast.Row, given: dict[str, ast.Cell]) -> None:
        layer = self.context.layer_of(row.span)
        self.all.append(
            _Row({layer}, {name: (Written(layer, cell, row.span, "adds"),) for name, cell in given.items()})
        )
        self.alike.setdefault(_plain(given[self.names[1]]), []).append(self.all[-1])

    def _standing(self, row: _Row) -> ast.Row:
        standing = [last_word(row.cells[name], frozenset(self.context.rules.layers)) for name in self.names]
        for name, rivals in zip(self.names, standing, strict=True):
            if len(rivals) > 1:
                title = self.columns.get(name, self.weight).title
                self.context.record(cell_conflict(rivals, title, standing[1][0].cell.text[:60], self.name))
        last = max((rivals[0] for rivals in standing), key=lambda written: len(written.layer.sees))
        return ast.Row(last.row, tuple(rivals[0].cell for rivals in standing))


def _plain(cell: ast.Cell) -> str:
    return " ".join(folded(cells.unmarked(cell.text)).split())
