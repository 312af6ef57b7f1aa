"""Lowers each kind of item to a function."""

from __future__ import annotations

from dataclasses import replace

from rulewright import model
from rulewright.model import Type
from rulewright.model.usage import Part
from rulewright.python import conventions, lowered
from rulewright.python.bodies.lines import condition_body, failures_body, final, running_total
from rulewright.python.bodies.procedures import ProcedureBody
from rulewright.python.bodies.shapes import returned, taken_up, when
from rulewright.python.bodies.tables import by_row, table_body
from rulewright.python.lowered import Entry, Function, Key, Return, Set, Statement
from rulewright.python.lowering import Lowering, Scope
from rulewright.runtime.graphs import components
from rulewright.wording import title_of

_KINDS = {model.Table: "table", model.Modifier: "modifier", model.Condition: "condition"}


def lower(lowering: Lowering) -> dict[Key, Function]:
    """A function for each item and each default that must be worked out, and for whatever else those call."""
    rules = lowering.rules
    for key, item in rules.items.items():
        lowering.want(Key(Part("item", key)))
        if isinstance(item, model.Table) and item.dice and not item.is_original:
            lowering.want(Key(Part("item", key), "rolled"))
    for name, fact in rules.facts.items():
        if fact.default and not lowering.constant(fact.default):
            lowering.want(Key(Part("fact", name)))
    functions = {}
    for wanted in lowering.queue:  # Lowering one function may queue others.
        functions[wanted] = _function(lowering, wanted)
    conventions.settle(functions)
    return functions


def _function(lowering: Lowering, key: Key) -> Function:
    rules, part = lowering.rules, key.part
    effects = rules.usage[part]
    if part.kind == "fact":
        fact = rules.facts[part.name]
        assert fact.default
        scope = Scope(lowering, Function(key, fact.span, fact.title, fact.type, effects, None))
        scope.function.body = returned(scope.lower(fact.default))
    elif part.kind == "choice":
        choice = rules.choices[part.name]
        column = next(column for column in choice.columns if column.name == part.column)
        scope = Scope(
            lowering, Function(key, column.span, f"{choice.title}: {column.title}", column.type, effects, None)
        )
        member = scope.fresh("member", Type("choice", part.name), column.span)
        scope.function.parameters.append(member.name)
        keys = [model.Constant(column.span, member.type, each) for each in choice.members]
        scope.function.body = by_row(
            scope, member, keys, lowering.cells(part), lowered.CellAt(column.span, column.type, part, member)
        )
    else:
        item = rules.items[part.name]
        entry = Entry(_KINDS.get(type(item), "rule"), title_of(item), item.page, rules.variant_of(item.span))
        scope = Scope(lowering, Function(key, item.span, item.title, item.type, effects, None if key.role else entry))
        scope.function.body = _item(scope, item, key)
    return scope.function


def _item(scope: Scope, item: model.Callable, key: Key) -> list[Statement]:
    function, span = scope.function, item.span
    slots = scope.lowering.by_value(item.key)[: -1 if key.role == "rolled" else None]
    for slot in slots:
        local = scope.hold(slot.name, span) if slot.is_fact else model.Local(span, slot.type, slot.name)
        function.variables[local.name] = slot.type
        function.parameters.append(local.name)
    if isinstance(item, model.Table) and item.dice and key.role == "rolled":
        function.effects = replace(function.effects, rolls=True, cycle=None)
        roll = model.Roll(span, model.WHOLE, model.Constant(span, model.DICE, item.dice), False, item.title)
        passed = [model.Argument(span, s.name, model.Local(span, s.type, s.name)) for s in slots if not s.is_fact]
        call = model.Call(span, item.type, item.key, (*passed, model.Argument(span, "total", roll)))
        return [Return(span, scope.lower(call))]
    body: list[Statement] = []
    for slot in (*item.parameters, *(item.results if isinstance(item, model.Procedure) else ())):
        if slot.is_fact and _would_drift(scope.rules, item, slot.name):
            body += taken_up(scope, slot.name, span)
        elif slot in item.parameters and slot.default and not scope.lowering.simple_default(slot):
            absent = model.Builtin(span, model.YES_NO, "is absent", (model.Local(span, slot.type, slot.name),))
            body.append(when(absent, Set(span, slot.name, scope.lower(slot.default))))
    match item:
        case model.Formula():
            value = (
                lowered.Named(span, item.type, item.key, item.constant) if item.constant else scope.lower(item.value)
            )
            return body + returned(value)
        case model.Table():
            return body + table_body(scope, item, key.part)
        case model.Modifier():
            total = scope.fresh("total", item.widest, span)
            return [
                *body,
                *running_total(scope, total, "sum", item.lines),
                Return(span, final(total, "sum", item.type)),
            ]
        case model.Condition():
            return body + (failures_body(scope, item) if key.role else condition_body(scope, item))
        case model.Procedure():
            return body + ProcedureBody(scope, item).body()
    raise AssertionError(item)


def _would_drift(rules: model.RuleSet, item: model.Callable, fact: str) -> bool:
    """Whether an item, or what it calls, changes a fact that this one's default reads.

    A parameter or result starts from its fact's value and does not follow the default after that, so it must then be
    read on entry. Otherwise it is left unread until it is needed, like any fact.
    """
    behind = rules.usage[Part("fact", fact)].facts
    starts = [Part("item", item.key)] if behind else []
    for group in components(starts, lambda part: [used for used, _ in rules.usage[part].uses]):
        for part in group:
            owner = rules.items[part.name] if part.kind == "item" else None
            own = (*owner.parameters, *owner.results) if isinstance(owner, model.Procedure) else ()
            changed = {slot.name for slot in own if slot.is_fact}.union(*(c for _, c in rules.usage[part].uses))
            if any(name in behind for name in changed):
                return True
    return False
