"""Small pieces of lowered code that every kind of item is made from."""

from __future__ import annotations

from dataclasses import replace

from rulewright import model
from rulewright.model import Expression, Type
from rulewright.python import lowered
from rulewright.python.lowered import Arm, Choose, Entry, Return, Set, Statement, Traced
from rulewright.python.lowering import Scope
from rulewright.source import Span


def when(test: Expression, *body: Statement) -> Choose:
    return Choose(test.span, (Arm(test.span, test, body),))


def negated(test: Expression) -> Expression:
    return model.Unary(test.span, model.YES_NO, "not", test)


def compared(operator: str, left: Expression, value: model.Value, type: Type = model.NOTHING) -> Expression:
    return model.Binary(left.span, model.YES_NO, operator, left, model.Constant(left.span, type, value))


def taken_up(scope: Scope, fact: str, span: Span) -> list[Statement]:
    """Moves a fact from the situation into a variable."""
    if fact in scope.held:
        return []
    value = scope.lower(model.FactValue(span, scope.rules.facts[fact].type, fact))
    return [Set(span, scope.hold(fact, span).name, value)]


def returned(value: Expression) -> list[Statement]:
    """Cases become real `if`s, which also shows each call that only hands its answer on."""
    if isinstance(value, model.Forbid):
        return [lowered.Refuse(value.span, value.reason)]
    if not isinstance(value, model.Cases):
        return [Return(value.span, value)]
    *cases, last = value.cases
    return [*(when(tested(case.test), *returned(case.value)) for case in cases if case.test), *returned(last.value)]


def tested(test: Expression) -> Expression:
    """A test whose working a trace shows only if it rolled dice."""
    return Traced(test.span, test.type, test, Entry("when", "")) if _has_working(test) else test


def _has_working(value: Expression) -> bool:
    return any(isinstance(node, lowered.Invoke) for node in model.walk(value))


def with_item(node: Expression, item: Expression) -> Expression:
    """The body of an Each, for one item. An Each inside it has an item of its own."""
    if isinstance(node, model.Each):
        return replace(node, values=with_item(node.values, item))
    return item if isinstance(node, model.Item) else model.rebuild(node, lambda part: with_item(part, item))
