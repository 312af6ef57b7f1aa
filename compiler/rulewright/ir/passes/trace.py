"""Turns the notes that lowering left into calls on a tracer, or else drops them.

open(t, kind, label, ...)   starts an entry
open_group(t, kind, label)  starts a loop, or one pass of it
close(entry, value)         ends it, or the tracer's latest, and gives the value
start(t, kind, name, ...)   notes a variable's first value; peek(t, lambda) reads a fact for that, if it is there
record_roll, record_roll_each, record_draw_from, record_row
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering.values import text, unit_of
from rulewright.ir.nodes import Entry, Expr, Function, Op, Statement, op
from rulewright.ir.primitives import ROLLS

TRACER = ir.Var("t#", model.Type("unknown", "Tracer"))
_ENTRY = ir.Var("entry#", model.Type("unknown", "Opened"))


def untraced(function: Function) -> Function:
    return replace(function, body=ir.transformed(function.body, _unnoted))


def traced(function: Function) -> Function:
    """The tracer becomes the last parameter."""

    def expand(statement: Statement) -> Sequence[Statement]:
        if isinstance(statement, ir.Return) and function.entry:
            return [ir.Return(op("close", function.type, _ENTRY, statement.value))]
        if isinstance(statement, ir.For | ir.While) and statement.entry:
            return _in_passes(statement, statement.entry)
        if not isinstance(statement, ir.Section):
            return [statement]
        if not statement.entry.kind:
            return statement.body
        value = [] if statement.value == ir.NONE else [statement.value, *_unit(statement.value.type)]
        return _entered(_opening(statement.entry, model.UNKNOWN), statement.body, *value)

    body = ir.transformed(function.body, _recorded, expand)
    for start in reversed(function.starts):
        # A result has its first value once its default is worked out.
        sets = (place + 1 for place, each in enumerate(body) if each.target == start.value)
        if function.takes_situation or ir.name_of(start.value) != "fact":
            body.insert(next(sets) if start.kind == "result" else 0, _started(start))
    opening = [ir.Set(_opening(function.entry, function.type), _ENTRY)] if function.entry else []
    return replace(function, parameters=(*function.parameters, TRACER), body=[*opening, *body])


def _entered(opening: Expr, body: Sequence[Statement], *value: Expr) -> list[Statement]:
    closing = ir.Do(op("close", model.UNKNOWN, TRACER, *value))
    body = _closed_early(body, closing)
    return [ir.Do(opening), *body, *([] if ir.ends(body) else [closing])]


def _in_passes(loop: Statement, entry: Entry) -> list[Statement]:
    item = [_started(ir.Start("item", entry.name, entry.label, loop.target))] if entry.name else []
    body = _entered(op("open_group", _ENTRY.type, TRACER, text("pass"), text(entry.label)), [*item, *loop.body])
    return _entered(op("open_group", _ENTRY.type, TRACER, text(entry.kind)), [ir.with_parts(loop, body=body)])


def _started(start: ir.Start) -> Statement:
    value = start.value
    read = op("peek", value.type, TRACER, ir.Lambda((), (value,))) if ir.name_of(value) == "fact" else value
    return ir.Do(op("start", model.UNKNOWN, TRACER, *map(text, start[:3]), read, *_unit(value.type)))


def _closed_early(body: Sequence[Statement], closing: Statement) -> Sequence[Statement]:
    """An entry ends too where its loop is left from inside it."""
    done: list[Statement] = []
    for each in body:
        if isinstance(each, ir.If) and ir.breaks([each]):
            each = ir.If(each.value, _closed_early(each.body, closing), _closed_early(each.otherwise, closing))
        done += [closing, each] if isinstance(each, ir.Break) else [each]
    return done


def _unnoted(node: Expr) -> Expr:
    return node.args[0] if type(node) is Op and node.name in ("noted", "noted_row") else node


def _recorded(node: Expr) -> Expr:
    if type(node) is ir.Call:
        return ir.with_args(node, (*node.args, TRACER))
    if type(node) is not Op:
        return node
    if node.name == "noted":
        value, *label = node.args
        return op("close", node.type, _opening(Entry(*node.labels), node.type, *label), value)
    if node.name in ROLLS:
        return op(f"record_{node.name}", node.type, TRACER, *node.args[1:])
    return op("record_row", node.type, TRACER, *reversed(node.args)) if node.name == "noted_row" else node


def _opening(entry: Entry, type: model.Type, label: Expr | None = None) -> Expr:
    named: dict[str, Expr] = {name: text(words) for name, words in list(entry._asdict().items())[2:] if words}
    named |= zip(["unit"], _unit(type), strict=False)
    return Op("open", (TRACER, text(entry.kind), label or text(entry.label), *named.values()), _ENTRY.type, (*named,))


def _unit(type: model.Type) -> list[Expr]:
    return [ir.Const(unit, model.UNKNOWN)] if (unit := unit_of(type)) else []
