"""Model to intermediate form. Every table, modifier, condition and rule becomes the one kind of function.

Each function takes the situation first. Modifiers, conditions, units and rounding are gone, and a table is data with
a search.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import lines
from rulewright.ir.lowering.expressions import call, lower, named_constant
from rulewright.ir.lowering.facts import would_drift
from rulewright.ir.lowering.procedures import ProcedureBody
from rulewright.ir.lowering.scope import Lowering, Scope, returned
from rulewright.ir.lowering.tables import by_row, rows_body, table_body, worked_rows
from rulewright.ir.nodes import SITUATION, Function, FunctionKey, Statement, Var
from rulewright.model.usage import Part
from rulewright.wording import title_of

__all__ = ["Lowering", "lowered"]

_ROLES = {"": "", "failures": ": the label of each line that fails", "rolled": ", rolled", "rows": ": all its rows"}


def lowered(lowering: Lowering) -> dict[FunctionKey, Function]:
    """A function for each item and each default that must be worked out, and for whatever else those call."""
    for key, item in lowering.rules.items.items():
        lowering.want(FunctionKey(Part("item", key)))
        if isinstance(item, model.Table) and item.dice and not item.is_original:
            lowering.want(FunctionKey(Part("item", key), "rolled"))
    for name, fact in lowering.rules.facts.items():
        if fact.default and not lowering.is_constant(fact.default):
            lowering.want(FunctionKey(Part("fact", name)))
    makers = {"fact": _default, "choice": _column, "item": _item}
    return {key: makers[key.part.kind](lowering, key) for key in lowering.queue}  # Lowering one may queue others.


def _function(
    scope: Scope, key: FunctionKey, title: str, parameters: list[Var], type: model.Type, body: list[Statement]
) -> Function:
    origin = f"{title[:1].upper()}{title[1:]}{_ROLES[key.role]} ({scope.rules.place(scope.span)})"
    return Function(key, origin, (SITUATION, *parameters), type, body, scope.rules.usage[key.part])


def _default(lowering: Lowering, key: FunctionKey) -> Function:
    fact = lowering.rules.facts[key.part.name]
    assert fact.default
    scope = Scope(lowering, fact.span)
    scope.default_of = fact.name
    return _function(scope, key, f"The default of {fact.title}", [], fact.type, returned(lower(scope, fact.default)))


def _column(lowering: Lowering, key: FunctionKey) -> Function:
    choice = lowering.rules.choices[key.part.name]
    column = next(column for column in choice.columns if column.name == key.part.column)
    scope = Scope(lowering, column.span)
    member = scope.fresh("member", model.Type("choice", choice.name))
    members = [ir.Const(each, member.type) for each in choice.members]
    stored = ir.op("index", column.type, ir.Global(key.part), member)
    body = by_row(scope, member, members, worked_rows(scope, choice, column.name), stored)
    return _function(scope, key, f"{choice.title}: {column.title}", [member], column.type, body)


def _item(lowering: Lowering, key: FunctionKey) -> Function:
    item, column = lowering.rules.items[key.part.name], key.part.column
    scope = Scope(lowering, span := item.span)
    if isinstance(item, model.Table) and key.role == "rows":
        listed = model.list_of(item.type)
        return _function(scope, key, item.title, [], listed, rows_body(scope, item, listed))
    slots = lowering.by_value(item.key)[: -1 if key.role == "rolled" else None]
    parameters = [replace(scope.hold(s.name), type=s.type) if s.is_fact else Var(s.name, s.type) for s in slots]
    if isinstance(item, model.Table) and key.role == "rolled":
        roll = model.Roll(span, model.WHOLE, model.Constant(span, model.DICE, item.dice), False, item.title)
        passed = [model.Argument(span, s.name, model.Local(span, s.type, s.name)) for s in slots if not s.is_fact]
        looked_up = call(scope, model.Call(span, item.type, item.key, (*passed, model.Argument(span, "total", roll))))
        function = _function(scope, key, item.title, parameters, item.type, [ir.Return(looked_up)])
        return replace(function, effects=replace(function.effects, rolls=True, cycle=None))
    type = lines.REASONS if key.role else item.type
    if isinstance(item, model.Table) and column:
        type = next(each.type for each in item.columns if each.name == column)
    body = [*_opening(scope, item), *_body(scope, item, key, type)]
    function = _function(scope, key, f"{item.title}: {column}" if column else item.title, parameters, type, body)
    entry = ir.Entry(model.keyword_of(item), title_of(item), item.page, scope.rules.variant_of(span))
    if isinstance(item, model.Procedure):
        entry = entry._replace(role="procedure")
    held = {slot.name: variable for slot, variable in zip(slots, parameters, strict=True)}
    return function if key.role else replace(function, entry=entry, starts=tuple(_starts(item, held)))


def _starts(item: model.Callable, held: dict[str, Var]) -> Iterator[ir.Start]:
    """All of a procedure's parameters and results, and the records that a formula or a condition is given."""
    if isinstance(item, model.Procedure):
        slots = [*item.parameters, *(r for r in item.results if all(r.name != p.name for p in item.parameters))]
    else:
        slots = [slot for slot in item.parameters if slot.type.kind == "record"]
    for slot in slots:
        kind = "parameter" if slot in item.parameters else "fact" if slot.is_fact else "result"
        read = ir.Op("fact", (SITUATION,), slot.type, (slot.name,)) if slot.is_fact else Var(slot.name, slot.type)
        yield ir.Start(kind, slot.name, title_of(slot), held.get(slot.name, read))


def _opening(scope: Scope, item: model.Callable) -> list[Statement]:
    """Reads the facts that must be read at the start, and works out the defaults of what was left out."""
    body: list[Statement] = []
    for slot in (*item.parameters, *(item.results if isinstance(item, model.Procedure) else ())):
        if slot.is_fact and would_drift(scope.rules, item, slot.name):
            body += scope.taken_up(slot.name)
        elif slot in item.parameters and slot.default and not scope.lowering.simple_default(slot):
            parameter = Var(slot.name, slot.type)
            usual = lower(scope, slot.default)
            is_filled = slot.type.entry and not scope.lowering.is_constant(slot.default)
            rest = [ir.Set(scope.filled(parameter, lower(scope, slot.default)), parameter)] if is_filled else []
            body.append(ir.If(ir.test("is absent", parameter), [ir.Set(usual, parameter)], rest))
    return body


def _body(scope: Scope, item: model.Callable, key: FunctionKey, type: model.Type) -> list[Statement]:
    match item:
        case model.Formula():
            return returned(named_constant(item) if item.constant else lower(scope, item.value))
        case model.Table():
            return table_body(scope, item, key.part, type)
        case model.Modifier():
            return lines.modifier_body(scope, item)
        case model.Condition():
            return lines.failures_body(scope, item) if key.role else lines.condition_body(scope, item)
        case model.Procedure():
            return ProcedureBody(scope, item).body()
    raise AssertionError(item)
