"""Lowers a table, or a column of a choice: find the row, then give its stored cell or work one out."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright import model
from rulewright.model import Expression
from rulewright.model.usage import Part
from rulewright.python import lowered
from rulewright.python.bodies.shapes import returned, when
from rulewright.python.lowered import Return, Set, Statement
from rulewright.python.lowering import Scope, searched_rows

_LONGEST_ROW_CHAIN = 12


def table_body(scope: Scope, table: model.Table, part: Part) -> list[Statement]:
    span, cells = table.span, scope.lowering.cells(part)
    keys = []
    for slot in (key.parameter for key in table.keys):
        value = scope.lower((model.FactValue if slot.is_fact else model.Local)(span, slot.type, slot.name))
        keys.append(model.Convert(span, slot.type.required.unbounded, value) if slot.type.optional else value)
    row = scope.fresh("row", model.WHOLE, span)
    stored: Expression = lowered.CellAt(span, table.type, Part("item", table.key), row)
    if part.column:
        scope.function.type = next(column.type for column in table.columns if column.name == part.column)
        stored = model.Field(span, scope.function.type, stored, part.column)
    elif (width := len(table.columns)) > 1:
        fields = [model.Argument(span, table.columns[n % width].name, cell) for n, cell in enumerate(cells)]
        cells = [
            model.Construct(span, table.type, None, tuple(fields[n : n + width])) for n in range(0, len(cells), width)
        ]
    found = lowered.FindRow(span, model.WHOLE, table.key, tuple(keys))
    if scope.lowering.is_data(part):
        stored = lowered.CellAt(span, table.type, Part("item", table.key), found)
        return [Return(span, model.Field(span, scope.function.type, stored, part.column) if part.column else stored)]
    numbers = [model.Constant(span, model.WHOLE, number) for number in range(len(searched_rows(table)))]
    return [Set(span, row.name, found), *by_row(scope, row, numbers, cells, stored)]


def by_row(
    scope: Scope, row: Expression, keys: Sequence[Expression], cells: Sequence[Expression], stored: Expression
) -> list[Statement]:
    """Works out the cells that are not data. Rows that say the same share a branch, and many are halved first."""
    worked = [(key, cell) for key, cell in zip(keys, cells, strict=True) if not scope.lowering.constant(cell)]

    def chain(pairs: list[tuple[Expression, Expression]]) -> list[Statement]:
        if len(pairs) > _LONGEST_ROW_CHAIN and row.type.kind == "whole":
            half = len(pairs) // 2
            below = model.Binary(row.span, model.YES_NO, "<", row, pairs[half][0])
            return [when(below, *chain(pairs[:half])), *chain(pairs[half:])]
        alike: list[tuple[list[Expression], Expression]] = []
        for key, cell in pairs:
            same = next((keys for keys, other in alike[-_LONGEST_ROW_CHAIN:] if other == cell), None)
            alike += [([key], cell)] if same is None else []
            (same if same is not None else []).append(key)
        body: list[Statement] = []
        for same, cell in alike:
            among = model.ListOf(row.span, model.list_of(row.type), tuple(same)) if same[1:] else same[0]
            test = model.Binary(row.span, model.YES_NO, "in" if same[1:] else "=", row, among)
            is_last = len(worked) == len(keys) and same is alike[-1][0]
            body += returned(scope.lower(cell)) if is_last else [when(test, *returned(scope.lower(cell)))]
        return body if len(worked) == len(keys) else [*body, Return(row.span, stored)]

    return chain(worked) if keys else [Return(row.span, stored)]
