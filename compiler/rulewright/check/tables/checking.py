"""Checks a table: its layout, any changes that variants make to it, its cells and its coverage."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from rulewright import model
from rulewright.base.diagnostics import Label, Problem
from rulewright.check import expressions, names, slots
from rulewright.check.context import Context, Scope, Symbol, Unreadable, Variable, title_of
from rulewright.check.tables import changes
from rulewright.check.tables.cells import read_heading
from rulewright.check.tables.columns import Key, read_columns
from rulewright.check.tables.coverage import check_coverage
from rulewright.check.tables.layout import Draft, Layout, stretched
from rulewright.check.tables.weights import as_roll_table
from rulewright.runtime.values import name_from
from rulewright.syntax import ast


def table(context: Context, symbol: Symbol, node: ast.Table) -> model.Table | None:
    """None if the heading cannot be read."""
    title = title_of(node)
    scope = Scope(context, symbol, title)
    heading = slots.heading(context, node, ("first match", "with chances", "weighted"))
    parameters = slots.declare(scope, _with_heading_types(node), "parameter")
    is_weighted = slots.has_option(node, "weighted")
    block, weights = as_roll_table(context, node) if is_weighted else (node.rows, [])
    try:
        layout = Layout(context, block, parameters)
    except Unreadable:
        return None
    if layout.dice:
        if "total" in scope.variables:
            message = "A roll table calls its roll `total`, so no parameter can have that name."
            raise Problem("duplicate-name", scope.variables["total"][0].span, message, "Remove the parameter.")
        parameters += tuple(reader.column.parameter for reader in layout.readers if reader.dice)
        scope.declare("total", Variable("total", "parameter", model.WHOLE, parameters[-1].span))
    first_match = slots.has_option(node, "first match")
    drafts = layout.rows()
    if not node.rows.rows:
        raise Problem(
            "empty-block", node.rows.heading.span, "This table has a heading, but no rows.", "Add them below."
        )
    _check_order(layout, drafts)
    if node.changes and not is_weighted:
        drafts = changes.changed_rows(layout, drafts, node, first_match)
    drafts = stretched(layout, drafts)
    keys = {name_from(reader.column.parameter.name): _key(scope, reader.column.parameter) for reader in layout.readers}
    if is_weighted:
        keys[read_heading(node.rows.heading.cells[0]).name] = lambda row, dot: expressions.number(
            dot.span, weights[row]
        )
    written = [(h, [draft.cells[h.name] for draft in drafts]) for h in layout.columns.values()]
    read = read_columns(scope, title, written, keys)
    columns = tuple(slot for slot, _ in read)
    rows = tuple(
        model.Row(draft.span, draft.keys, tuple(cells[index] for _, cells in read), draft.kind)
        for index, draft in enumerate(drafts)
    )
    type = columns[0].type
    if len(columns) > 1:
        type = model.Type("record", f"{symbol.key}|")
        context.records[type.name] = model.Record(
            node.name.span, name=type.name, title=title, spelling=node.name.text, fields=columns, origin="row"
        )
    notes = [expressions.note(context, block.note) for block in (node.rows, *node.changes)]
    checked = model.Table(
        **{**heading, "note": expressions.joined_notes(heading["note"], *notes)},
        key=symbol.key,
        parameters=parameters,
        type=type,
        keys=tuple(replace(reader.column, texts=tuple(reader.texts)) for reader in layout.readers),
        columns=columns,
        rows=rows,
        dice=layout.dice,
        first_match=first_match,
        is_grid=layout.is_grid,
        shows_chances=slots.has_option(node, "with chances"),
        is_weighted=is_weighted,
    )
    if layout.is_whole and not is_weighted:
        check_coverage(context, checked, layout.readers, changed=bool(node.changes))
    return checked


def _key(scope: Scope, parameter: model.Slot) -> Key:
    return lambda _, dot: names.bare_name(scope, ast.Name(dot.span, parameter.name, parameter.name), None)


def _with_heading_types(node: ast.Table) -> list[ast.Slot]:
    """A parameter with no type of its own may be given one in its column's heading."""
    types = {heading.name: heading.type for heading in map(read_heading, node.rows.heading.cells)}
    return [replace(slot, type=slot.type or types.get(slot.name.key)) for slot in node.parameters]


def _check_order(layout: Layout, drafts: list[Draft]) -> None:
    context = layout.context
    for draft in drafts:
        if draft.kind == "keyed" and (empty := next((key for key in draft.keys if not key.text), None)):
            context.report(
                "bad-key", empty.span, "This row has some of its keys, but not this one.", "Write one, or `any`."
            )
            layout.is_whole = False
    chosen = [draft for draft in drafts if draft.kind != "never"]
    for draft, following in pairwise(chosen):
        if draft.kind == "otherwise" and all(key.keys == model.EVERY_KEY for key in draft.keys) and not layout.is_grid:
            message = "`otherwise` takes what no other row does, so it must be the last row."
            context.report(
                "table-order", draft.keys[0].span, message, "Move it down.", Label(following.span, "this follows it")
            )
