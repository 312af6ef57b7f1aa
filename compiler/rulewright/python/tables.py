"""Constants, tables and the columns of choices as Python data."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright import model
from rulewright.ir.lowering.tables import ends_of, run_of
from rulewright.ir.lowering.values import boxed
from rulewright.model.usage import Part
from rulewright.python.expressions import Printer
from rulewright.python.module import Module
from rulewright.python.text import called, indented, quote
from rulewright.runtime.values import bounds_text
from rulewright.wording import row_keys


def constant(module: Module, node: model.Expression | None, is_boxed: bool = False) -> str:
    """The code for a value that is known before anything runs, or else ""."""
    known = module.package.lowering.constant(node)
    return Printer(module, inline=True).code(boxed(known) if is_boxed else known) if known else ""


def table_data(module: Module, table: model.Table) -> list[str]:
    rules, rows, run = module.rules, model.searched_rows(table), run_of(table)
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
    cells = [
        f"{module.value(member, type, inline=True)}: {known},"
        for member, cell in zip(choice.members, module.package.lowering.cells(part), strict=True)
        if (known := constant(module, cell))
    ]
    heading = f"{module.data(part)}: dict[{module.annotation(type)}, {module.annotation(column.type)}] = {{"
    return [heading, *indented(cells), "}"]


def _stored(module: Module, table: model.Table, row: model.Row) -> str:
    """A cell that must be worked out has ABSENT in its place."""
    wide = len(table.columns) > 1
    cells = [constant(module, cell.value, wide) or module.use("ABSENT") for cell in row.cells]
    return called(module.class_of(table.type.name), cells) if wide else cells[0]


def _column(module: Module, column: model.KeyColumn, keys: Sequence[model.Key]) -> str:
    type = column.parameter.type
    covered = model.key_set(interval for key in keys for interval in key.keys)
    covers = ", ".join(column.texts[:20])
    if type.is_numeric and covered:
        low, high, _ = ends_of(model.Interval(covered[0].low, covered[-1].high), type)
        covers = "" if low is None and high is None else bounds_text(low, high, type.unit)
    details = [quote(column.parameter.name), *([quote(covers)] if covers or type.unit else [])]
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
            options = [module.value(value, type, True) for n, value in enumerate(members) if model.covers(key.keys, n)]
            if type.kind == "text" and model.covers(key.keys, len(column.texts)) and len(options) < len(column.texts):
                left_out = [quote(text) for n, text in enumerate(column.texts) if not model.covers(key.keys, n)]
                options = [f"{{{', '.join(left_out)}}}"]
            elif len(options) == len(members) and (type.kind != "text" or model.covers(key.keys, len(members))):
                options = [module.use("ANY")]
        codes.append(options[0] if len(options) == 1 else f"[{', '.join(options)}]")
    return codes


def _range(module: Module, interval: model.Interval, type: model.Type) -> str:
    low, high, ends = ends_of(interval, type)
    if low == high:
        return module.use("ANY") if low is None else module.value(low, inline=True)
    bounds = [module.value(end, inline=True) for end in (low, high)]
    return called(module.use("Between"), bounds + ([quote(ends)] if ends != "[]" else []))
