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
from rulewright.ir.lowering.scope import Scope, returned, searched_rows
from rulewright.ir.nodes import Expr, If, Return, Statement, op, test
from rulewright.model.usage import Part

_LONGEST_ROW_CHAIN = 12
_MOST_INDEXED_KEYS = 200


class Run(NamedTuple):
    """Rows that are one unbroken run of ranges, so that a bisection finds the right one."""

    search: str
    scale: int  # What makes all its limits whole.
    covered: model.Interval


def table_body(scope: Scope, table: model.Table, part: Part, type: model.Type) -> list[Statement]:
    data, cells = ir.Global(Part("item", table.key)), scope.lowering.cells(part)

    def stored(row: Expr) -> Expr:
        cell = op("index", table.type, op("cells", model.UNKNOWN, data), row)
        return values.field(cell, part.column, type) if part.column else cell

    found = op("noted_row", model.WHOLE, _row_found(scope, table, data), data)
    if scope.lowering.is_data(part):
        return [Return(stored(found))]
    if not part.column and (width := len(table.columns)) > 1:
        fields = [model.Argument(table.span, table.columns[n % width].name, cell) for n, cell in enumerate(cells)]
        starts = range(0, len(cells), width)
        cells = [model.Construct(table.span, table.type, None, tuple(fields[n : n + width])) for n in starts]
    row = scope.fresh("row", model.WHOLE)
    return [ir.Set(found, row), *by_row(scope, row, [*map(ir.whole, range(len(cells)))], cells, stored(row))]


def by_row(
    scope: Scope, row: Expr, keys: Sequence[Expr], cells: Sequence[model.Expression], stored: Expr
) -> list[Statement]:
    """Works out the cells that are not data. Rows that say the same share a branch, and many are halved first."""
    worked = [(key, cell) for key, cell in zip(keys, cells, strict=True) if not scope.lowering.is_constant(cell)]

    def chain(pairs: list[tuple[Expr, model.Expression]]) -> list[Statement]:
        if len(pairs) > _LONGEST_ROW_CHAIN and row.type.kind == "whole":
            half = len(pairs) // 2
            return [If(test("<", row, pairs[half][0]), chain(pairs[:half])), *chain(pairs[half:])]
        alike: list[tuple[list[Expr], model.Expression]] = []
        for key, cell in pairs:
            if same := next((keys for keys, other in alike[-_LONGEST_ROW_CHAIN:] if other == cell), None):
                same.append(key)
            else:
                alike.append(([key], cell))
        last = returned(lower(scope, alike.pop()[1])) if len(worked) == len(keys) else [Return(stored)]
        body: list[Statement] = []
        for same, cell in alike:
            chosen = (
                test("in", row, op("list", model.list_of(row.type), *same)) if same[1:] else test("=", row, same[0])
            )
            body.append(If(chosen, returned(lower(scope, cell))))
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
    type, rows = table.keys[0].parameter.type, searched_rows(table)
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
