"""Tables and choice columns as Python data, and the code that finds a row."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import isinf, lcm
from typing import Any, NamedTuple

from rulewright import model
from rulewright.model.usage import Part
from rulewright.python.lowering import searched_rows
from rulewright.python.module import Module
from rulewright.python.text import called, indented, quote
from rulewright.runtime.values import bounds_text
from rulewright.wording import row_keys

_MOST_INDEXED_KEYS = 200


class _Run(NamedTuple):
    """Rows that are one unbroken run of ranges, so that a bisection finds the right one."""

    function: str
    scale: int
    covered: model.Interval


def find_row(module: Module, key: str, values: Sequence[str]) -> str:
    table = module.rules.items[key]
    assert isinstance(table, model.Table)
    data, run = module.data(Part("item", key)), _run_of(table)
    indexed = f"{data}[{', '.join(values)}]"
    if run is None:
        return indexed
    value = values[0]
    found = f"{module.use(run.function)}({data}.limits, {value}{f' * {run.scale}' * (run.scale > 1)})"
    low, high, ends = _ends(run.covered, table.keys[0].parameter.type)
    lower = f"{module.value(low)} {'<=' if ends[0] == '[' else '<'} " * (low is not None)
    upper = f" {'<=' if ends[1] == ']' else '<'} {module.value(high)}" * (high is not None)
    return f"{found} if {lower}{value}{upper} else {indexed}" if lower or upper else found


def table_data(module: Module, table: model.Table) -> list[str]:
    rules, rows, run = module.rules, searched_rows(table), _run_of(table)
    lines = [
        f"({', '.join([quote(row_keys(table, row)), *_keys(module, table, row), _stored(module, table, row)])}),"
        for row in rows
    ]
    variants = {
        number: variant
        for number, row in enumerate(rows if len(rules.layers) > 1 else ())
        for cell in row.cells
        if (variant := rules.variant_of(cell.span)) and variant != rules.variant_of(table.span)
    }
    keys = ", ".join(_column(module, key, [row.keys[place] for row in rows]) for place, key in enumerate(table.keys))
    arguments = [f"{quote(table.title)},", f"[{keys}],", "[", *indented(lines), "],"]
    arguments += [f"scale={run.scale},"] if run else []
    arguments += (
        [f"variants={{{', '.join(f'{n}: {quote(title)}' for n, title in variants.items())}}},"] if variants else []
    )
    name, kind = module.data(Part("item", table.key)), module.use("Table")
    return [f"{name}: {kind}[{module.annotation(table.type)}] = {kind}(", *indented(arguments), ")"]


def column_data(module: Module, choice: model.Choice, column: model.Slot) -> list[str]:
    part, type = Part("choice", choice.name, column.name), model.Type("choice", choice.name)
    lowering = module.package.lowering
    cells = [
        f"{module.value(member, type)}: {module.constant(known, inline=True)},"
        for member, cell in zip(choice.members, lowering.cells(part), strict=True)
        if (known := lowering.constant(cell))
    ]
    heading = f"{module.data(part)}: dict[{module.annotation(type)}, {module.annotation(column.type)}] = {{"
    return [heading, *indented(cells), "}"]


def _stored(module: Module, table: model.Table, row: model.Row) -> str:
    """A cell that must be worked out has ABSENT in its place."""
    wide = len(table.columns) > 1
    known = [module.package.lowering.constant(cell.value) for cell in row.cells]
    cells = [module.constant(each, wide, inline=True) if each else module.use("ABSENT") for each in known]
    return called(module.class_of(table.type.name), cells) if wide else cells[0]


def _column(module: Module, column: model.KeyColumn, keys: Sequence[model.Key]) -> str:
    type = column.parameter.type
    covered = model.key_set(interval for key in keys for interval in key.keys)
    covers = ", ".join(column.texts[:20])
    if type.is_numeric and covered:
        low, high, _ = _ends(model.Interval(covered[0].low, covered[-1].high), type)
        covers = "" if low is None and high is None else bounds_text(low, high, type.unit)
    details = [quote(column.parameter.name), *[quote(covers)] * bool(covers or type.unit)]
    return called(module.use("Key"), details + ([module.unit(type.unit)] if type.unit else []))


def _keys(module: Module, table: model.Table, row: model.Row) -> list[str]:
    codes = []
    for column, key in zip(table.keys, row.keys, strict=True):
        type = column.parameter.type
        if type.is_numeric:
            options = [_range(module, interval, type) for interval in key.keys]
        else:
            members: Sequence[model.Value] = column.texts if type.kind == "text" else (False, True)
            members = module.rules.choices[type.name].members if type.name else members
            options = [module.value(value, type) for n, value in enumerate(members) if model.covers(key.keys, n)]
            if type.kind == "text" and model.covers(key.keys, len(column.texts)) and len(options) < len(column.texts):
                left_out = [quote(text) for n, text in enumerate(column.texts) if not model.covers(key.keys, n)]
                options = [f"{{{', '.join(left_out)}}}"]
            elif len(options) == len(members) and (type.kind != "text" or model.covers(key.keys, len(members))):
                options = [module.use("ANY")]
        codes.append(options[0] if len(options) == 1 else f"[{', '.join(options)}]")
    return codes


def _ends(interval: model.Interval, type: model.Type) -> tuple[Any, Any, str]:
    (low, low_side), (high, high_side) = interval
    if type.kind == "whole":
        high, high_side = high - 1, 1
    ends = "[("[low_side] + ("]" if high_side or isinf(high) else ")")
    return None if isinf(low) else low, None if isinf(high) else high, ends


def _range(module: Module, interval: model.Interval, type: model.Type) -> str:
    low, high, ends = _ends(interval, type)
    if low == high:
        return module.use("ANY") if low is None else module.value(low, inline=True)
    bounds = [module.value(end, inline=True) for end in (low, high)]
    return called(module.use("Between"), bounds + [quote(ends)] * (ends != "[]"))


def _run_of(table: model.Table) -> _Run | None:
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
    function = "bisect_left" if type.kind == "whole" or cuts[0][1] else "bisect_right"
    return _Run(function, scale, model.Interval(ranges[0].low, ranges[-1].high)) if scale < 10**12 else None
