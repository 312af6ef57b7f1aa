"""Reads the columns of a table or a choice, each after those that its cells read as `{row.cost}`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from rulewright import model
from rulewright.base.diagnostics import Label, Problem, misspelt
from rulewright.check.context import Scope, is_unknown
from rulewright.check.tables.cells import Heading, cell_value, read_column
from rulewright.check.types import read_type
from rulewright.model import Expression
from rulewright.runtime.graphs import components
from rulewright.syntax import ast

Column = tuple[model.Slot, list[model.Cell]]
Key = Callable[[int, ast.Dot], Expression]  # Gives the key of a row, by the row's place.

_MOST_COPIED = 200


def read_columns(
    scope: Scope, owner: str, written: Sequence[tuple[Heading, Sequence[ast.Cell]]], keys: Mapping[str, Key]
) -> list[Column]:
    reader = _Reader(scope, {heading.name: (heading, cells) for heading, cells in written}, keys)
    for group in components(reader.written, reader.read_by):
        for name in group:
            reader.done[name] = read_column(scope, owner, *reader.written[name], partial(reader.value, name))
    return [reader.done[name] for name in reader.written]


class _Reader:
    def __init__(
        self, scope: Scope, written: dict[str, tuple[Heading, Sequence[ast.Cell]]], keys: Mapping[str, Key]
    ) -> None:
        self.scope, self.written, self.keys = scope, written, keys
        self.done: dict[str, Column] = {}
        self.open: list[str] = []  # The cells of one row that are being read, each for the one before.

    def read_by(self, name: str) -> list[str]:
        nodes = ast.walk(tuple(cell.braced for cell in self.written[name][1] if cell.braced))
        dots = (node for node in nodes if isinstance(node, ast.Dot) and isinstance(node.value, ast.Name))
        return sorted({dot.name.key for dot in dots if dot.value.span.text.lower() == "row"} & self.written.keys())

    def value(self, name: str, row: int, declared: model.Type | None) -> Expression:
        scope, outer = self.scope, (self.scope.row, self.scope.columns)
        scope.row, scope.columns = partial(self._other, row), self.written.keys() - {name}
        self.open.append(name)
        try:
            return cell_value(scope, self.written[name][1][row], declared)
        finally:
            self.open.pop()
            scope.row, scope.columns = outer

    def _other(self, row: int, node: ast.Dot) -> Expression:
        context, name = self.scope.context, node.name.key
        if name not in self.written:
            if name in self.keys:
                return self.keys[name](row, node)
            message = f"This row has no column `{node.name.text}`."
            raise misspelt("unknown-column", node.name.span, message, node.name.text, [*self.written, *self.keys])
        heading, cells = self.written[name]
        context.refer(node.name.span, heading.span)
        if name in self.open:
            chain = ", which needs ".join(f"`{each}`" for each in [*self.open[self.open.index(name) + 1 :], name])
            message = f"In this row, `{name}` needs {chain}, so it can never be worked out."
            raise Problem("row-cycle", cells[row].span, message, "Write one of them without `row`.")
        if name not in self.done:
            return self._copied(name, row, node)
        slot, read = self.done[name]
        known = context.constant(read[row].value)
        if known is None:
            return model.RowCell(node.span, slot.type, name)
        is_empty = known.type.kind == "nothing"
        return replace(known, span=node.span, type=slot.type if is_empty else known.type)

    def _copied(self, name: str, row: int, node: ast.Dot) -> Expression:
        """Where two columns read each other in different rows, one has no type yet, so the cell itself stands in."""
        context, (heading, cells) = self.scope.context, self.written[name]
        value = self.value(name, row, read_type(context, heading.type) if heading.type else None)
        value = context.constant(value) or value
        nodes = list(islice(model.walk(value), _MOST_COPIED))
        may_roll = any(isinstance(part, model.Call | model.Roll | model.Draw | model.Rows) for part in nodes)
        if (may_roll or len(nodes) == _MOST_COPIED) and not is_unknown(value):
            message = f"The columns `{self.open[-1]}` and `{name}` read each other, so this can only read a plain cell."
            hint = "Have one of the two columns do without `row`."
            raise Problem("row-cycle", node.span, message, hint, Label(cells[row].span, "this is not plain"))
        return value
