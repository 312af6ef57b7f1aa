"""Lowers a table, or a column of a choice: find the row, then give its stored cell or work one out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import isinf, lcm
from typing import Any, NamedTuple

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import arithmetic, values
from rulewright.ir.lowering.expressions import lower
from rulewright.ir.lowering.scope import Scope, returned
from rulewright.ir.nodes import Expr, If, Return, Statement, op, test
from rulewright.model.usage import Part

_LONGEST_ROW_CHAIN = 12
_MOST_INDEXED_KEYS = 200


class Run(NamedTuple):
    """Rows that are one unbroken run of ranges, so that a bisection finds the right one."""

    search: str
    scale: int  # What makes all its limits whole.
    covered: model.Interval


class _Worked(NamedTuple):
    """What a row gives, and the cells that must be worked out first, by their columns."""

    value: model.Expression
    before: tuple[tuple[str, model.Expression], ...] = ()


def table_body(scope: Scope, table: model.Table, part: Part, type: model.Type) -> list[Statement]:
    data = ir.Global(Part("item", table.key))

    def stored(row: Expr) -> Expr:
        cell = op("index", table.type, op("cells", model.UNKNOWN, data), row)
        return values.field(cell, part.column, type) if part.column else cell

    found = op("noted_row", model.WHOLE, scope.lowering.watched(table, _row_found(scope, table, data)), data)
    if scope.lowering.is_data(part):
        return [Return(stored(found))]
    row, rows = scope.fresh("row", model.WHOLE), worked_rows(scope, table, part.column)
    return [ir.Set(found, row), *by_row(scope, row, [*map(ir.whole, range(len(rows)))], rows, stored(row))]


def rows_body(scope: Scope, table: model.Table, type: model.Type) -> list[Statement]:
    """`rows(table)`. Each copy of a row is worked out afresh."""
    part, weights = Part("item", table.key), [model.weight_of(table, row) for row in model.searched_rows(table)]
    if scope.lowering.is_data(part):
        cells = op("cells", type, ir.Global(part))
        listed = op("list", model.list_of(model.WHOLE), *map(ir.whole, weights))
        return [Return(op("copies", type, cells, listed) if table.is_weighted else cells)]
    found = scope.fresh("found", type)
    body: list[Statement] = [ir.Set(op("list", type), found)]
    for weight, row in zip(weights, worked_rows(scope, table, ""), strict=True):
        once = [*_first(scope, row), ir.Set(op("append", type, found, lower(scope, row.value)), found)]
        passes = op("range", model.list_of(model.WHOLE), ir.whole(1), ir.whole(weight))
        body += [ir.For(passes, ir.EMPTY_ROW, once)] if weight > 1 else once
    return [*body, Return(found)]


def worked_rows(scope: Scope, owner: model.Table | model.Choice, column: str) -> list[_Worked]:
    """What each row gives for one column, or for "" as a whole."""
    columns, rows = owner.columns, []
    wanted = [place for place, each in enumerate(columns) if column in ("", each.name)]
    for row in model.searched_rows(owner):
        cells = [cell.value for cell in row.cells]
        before: list[tuple[str, model.Expression]] = []
        if any(type(node) is model.RowCell for place in wanted for node in model.walk(cells[place])):
            order = model.cells_behind(owner, row, wanted)
            for place in (
                place for place in order[: None if wanted[1:] else -1] if not scope.lowering.is_constant(cells[place])
            ):
                before.append((columns[place].name, cells[place]))
                cells[place] = model.RowCell(row.span, columns[place].type, columns[place].name)
        fields = tuple(model.Argument(owner.span, columns[place].name, cells[place]) for place in wanted)
        value = fields[0].value
        if isinstance(owner, model.Table) and fields[1:]:
            value = model.Construct(owner.span, owner.type, None, fields)
        rows.append(_Worked(value, tuple(before)))
    return rows


def _first(scope: Scope, row: _Worked) -> list[Statement]:
    body: list[Statement] = []
    for column, cell in row.before:
        value = lower(scope, cell)
        scope.row[column] = scope.fresh(column, cell.type)
        body.append(ir.Set(value, scope.row[column]))
    return body


def by_row(scope: Scope, row: Expr, keys: Sequence[Expr], cells: Sequence[_Worked], stored: Expr) -> list[Statement]:
    """Works out the cells that are not data. Rows that say the same share a branch, and many are halved first."""
    worked = [pair for pair in zip(keys, cells, strict=True) if not scope.lowering.is_constant(pair[1].value)]

    def given(cell: _Worked) -> list[Statement]:
        return [*_first(scope, cell), *returned(lower(scope, cell.value))]

    def chain(pairs: list[tuple[Expr, _Worked]]) -> list[Statement]:
        if len(pairs) > _LONGEST_ROW_CHAIN and row.type.kind == "whole":
            half = len(pairs) // 2
            return [If(test("<", row, pairs[half][0]), chain(pairs[:half])), *chain(pairs[half:])]
        alike: list[tuple[list[Expr], _Worked]] = []
        for key, cell in pairs:
            if same := next((keys for keys, other in alike[-_LONGEST_ROW_CHAIN:] if other == cell), None):
                same.append(key)
            else:
                alike.append(([key], cell))
        last = given(alike.pop()[1]) if len(worked) == len(keys) else [Return(stored)]
        body: list[Statement] = []
        for same, cell in alike:
            chosen = (
                test("in", row, op("list", model.list_of(row.type), *same)) if same[1:] else test("=", row, same[0])
            )
            body.append(If(chosen, given(cell)))
        return [*body, *last]

    return chain(worked) if keys else [Return(stored)]


def _row_found(scope: Scope, table: model.Table, data: Expr) -> Expr:
    slots = [key.parameter for key in table.keys]
    keys = [values.converted(scope.read(slot), slot.type, slot.type.required, "") for slot in slots]
    searched, run = op("find_row", model.WHOLE, data, *keys), run_of(table)
    if run is None:
        return searched
    found = op(run.search, model.WHOLE, data, arithmetic.scaled(keys[0], run.scale))
    low, high, ends = ends_of(run.covered, slots[0].type)
    tests = [
        test(operator, keys[0], ir.Const(end, model.NUMBER))
        for end, operator in ((low, ">=" if ends[0] == "[" else ">"), (high, "<=" if ends[1] == "]" else "<"))
        if end is not None
    ]
    return op("if", model.WHOLE, test("and", *tests) if tests[1:] else tests[0], found, searched) if tests else found


def ends_of(interval: model.Interval, type: model.Type) -> tuple[Any, Any, str]:
    """The lowest key and the highest, or None for no end; and brackets, of which a round one leaves its end out."""
    (low, low_side), (high, high_side) = interval
    if type.kind == "whole":
        high, high_side = high - 1, 1
    ends = "[("[low_side] + ("]" if high_side or isinf(high) else ")")
    return None if isinf(low) else low, None if isinf(high) else high, ends


def run_of(table: model.Table) -> Run | None:
    type, rows = table.keys[0].parameter.type, model.searched_rows(table)
    if len(table.keys) > 1 or not type.is_numeric or not rows or any(len(row.keys[0].keys) != 1 for row in rows):
        return None
    ranges = [row.keys[0].keys[0] for row in rows]
    if rows[-1].kind == "otherwise" and len(rows) > 1:
        ranges[-1] = model.Interval(ranges[-2].high, model.TOP)  # What lies below the first row is found by search.
    cuts = [each.high for each in ranges if each.high != model.TOP]
    is_unbroken = all(a.high == b.low < b.high for a, b in pairwise(ranges))
    if not is_unbroken or not cuts or len({side for _, side in cuts}) > 1:
        return None
    if type.kind == "whole" and cuts[-1][0] - cuts[0][0] < _MOST_INDEXED_KEYS and not table.keys[0].step:
        return None  # The table's own index is faster still.
    scale = lcm(*(value.denominator for value, _ in cuts if not isinstance(value, float)))
    search = "row_up_to" if type.kind == "whole" or cuts[0][1] else "row_below"
    return Run(search, scale, model.Interval(ranges[0].low, ranges[-1].high)) if scale < 10**12 else None
