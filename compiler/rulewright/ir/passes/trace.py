"""Turns the notes that lowering left into calls on a tracer, or else drops them.

open(t, kind, label, ...)   starts an entry
close(entry, value)         ends it, or the tracer's latest, and gives the value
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
        if not isinstance(statement, ir.Section):
            return [statement]
        if not statement.entry.kind:
            return statement.body
        value = [] if statement.value == ir.NONE else [statement.value, *_unit(statement.value.type)]
        closing = ir.Do(op("close", model.UNKNOWN, TRACER, *value))
        body = _closed_early(statement.body, closing)
        return [ir.Do(_opening(statement.entry, model.UNKNOWN)), *body, *([] if ir.ends(body) else [closing])]

    opening = [ir.Set(_opening(function.entry, function.type), _ENTRY)] if function.entry else []
    body = [*opening, *ir.transformed(function.body, _recorded, expand)]
    return replace(function, parameters=(*function.parameters, TRACER), body=body)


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
