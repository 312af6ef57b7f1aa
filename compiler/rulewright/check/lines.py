"""Checks the labelled lines of modifiers and conditions, and `require`."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.base.source import Span
from rulewright.check import expressions, slots
from rulewright.check.context import Context, Scope, Symbol, is_unknown, quoted, title_of
from rulewright.check.types import convert, in_words, is_zero, join, mismatch, needs_roll
from rulewright.model import Expression, Type
from rulewright.syntax import ast

Lines = tuple[model.Line | model.Group | model.Require, ...]


def modifier(context: Context, symbol: Symbol, node: ast.Modifier) -> model.Modifier:
    scope = Scope(context, symbol, title_of(node))
    parameters = slots.declare(scope, node.parameters, "parameter")
    _check_labels(context, node.lines, {})
    lines, type, widest = _total(scope, node.lines, "sum")
    heading = slots.heading(context, node)
    return model.Modifier(**heading, key=symbol.key, parameters=parameters, type=type, lines=lines, widest=widest)


def condition(context: Context, symbol: Symbol, node: ast.Condition) -> model.Condition:
    scope = Scope(context, symbol, title_of(node))
    parameters = slots.declare(scope, node.parameters, "parameter")
    _check_labels(context, node.lines, {})
    lines = (
        [model.Line(node.span, title_of(node), "add", None, expressions.test(scope, node.value))] if node.value else []
    )
    for line in node.lines:
        if isinstance(line, ast.Line) and line.operation == "add":
            when, value = expressions.optional_test(scope, line.when), expressions.test(scope, line.value)
            note = expressions.note(context, line.note)
            lines.append(model.Line(line.span, line.label.text, "add", when, value, line.page, note))
        elif not isinstance(line, ast.Broken):
            message = "A condition only has labelled tests, all of which must hold."
            context.report("misplaced-word", line.span, message, 'Write this line as `"Label": test`.')
    return model.Condition(
        **slots.heading(context, node),
        key=symbol.key,
        parameters=parameters,
        type=model.YES_NO,
        lines=tuple(lines),
        is_formula=node.value is not None and not node.lines,
    )


def require(scope: Scope, node: ast.Require) -> model.Require:
    context = scope.context
    test = expressions.test(scope, node.test)
    note = expressions.note(context, node.note)
    if node.reason and node.label:
        return model.Require(node.span, test, node.label.text, expressions.text(scope, node.reason), node.page, note)
    item = context.items.get(test.item) if isinstance(test, model.Call) else None
    if not isinstance(item, model.Condition) and not is_unknown(test):
        message = "This requirement has no words to give when it refuses."
        context.report("missing-reason", node.span, message, 'Add them: `else "The target is out of range"`.')
    return model.Require(node.span, test, item.title if item else "", None, node.page, note)


def _check_labels(context: Context, lines: Sequence[ast.AnyLine], seen: dict[str, Span]) -> None:
    for line in lines:
        if not isinstance(line, ast.Broken) and line.label:
            context.is_new(seen, line.label.key, line.label.span, f'a line "{line.label.text}"', "duplicate-label")
        if isinstance(line, ast.Group):
            _check_labels(context, line.lines, seen)


def _total(
    scope: Scope, nodes: Sequence[ast.AnyLine], fold: str, start: Type = model.UNKNOWN
) -> tuple[Lines, Type, Type]:
    """The lines of one running total, its type at the end, and the type that holds it all along."""
    outer = scope.so_far, scope.purpose
    total = widest = start  # Until a line adds something, the total is a 0 that goes with any unit.
    lines: list[model.Line | model.Group | model.Require] = []
    for node in nodes:
        scope.so_far = model.WHOLE if total.kind == "unknown" else total
        if isinstance(node, ast.Require):
            lines.append(require(scope, node))
        elif not isinstance(node, ast.Broken):
            with scope.context.recovering():
                line, total = _line(scope, node, total, fold)
                lines.append(line)
                widest = join(widest, total) or total
    scope.so_far, scope.purpose = outer
    total, widest = (model.WHOLE if type.kind == "unknown" else type for type in (total, widest))
    return tuple(lines), total, widest


def _line(scope: Scope, node: ast.Line | ast.Group, total: Type, fold: str) -> tuple[model.Line | model.Group, Type]:
    context = scope.context
    scope.purpose = node.label.text
    when = expressions.optional_test(scope, node.when)
    note = expressions.note(context, node.note)
    if isinstance(node, ast.Group):
        # A group counts in the unit of the total that it is added to.
        lines, type, widest = _total(scope, node.lines, node.fold, total if total.unit else model.UNKNOWN)
        group = model.Group(node.span, node.label.text, node.fold, when, lines, type, widest, node.page, note)
        return group, _added(context, model.Item(node.span, type), total, "add" if fold == "sum" else fold)
    value = expressions.expression(scope, node.value)
    if is_unknown(value) or value.type.kind == "nothing":
        return model.Line(node.span, node.label.text, node.operation, when, value, node.page, note), total
    is_list = value.type.item is not None and node.operation == "add"
    one = model.Item(value.span, value.type.items) if is_list else value
    after = _added(context, one, total, fold if fold != "sum" and node.operation == "add" else node.operation)
    if node.operation == "becomes" and when is None and not value.type.optional and after.kind == "number":
        after = one.type.unbounded
    target = after if after.unit else one.type.required.unbounded
    target = target.or_nothing("") if one.type.optional else target
    target = (
        (model.list_of(target).or_nothing("") if value.type.optional else model.list_of(target)) if is_list else target
    )
    value = convert(context, value, target)
    return model.Line(node.span, node.label.text, node.operation, when, value, node.page, note), after


def _added(context: Context, value: Expression, total: Type, operation: str) -> Type:
    """The type of the total once `value` has been applied to it."""
    type = value.type.required.unbounded
    if not (type.is_numeric or type.kind in ("dice", "unknown")):
        hint = "To add something only in that case, write the amount, then `when`, then the test."
        message = f"{quoted(value.span)} is {in_words(context, type)}, but a modifier's line needs a number."
        raise Problem("type-mismatch", value.span, message, hint if type.kind == "yes/no" else "Give a number here.")
    if is_zero(value) and total.kind in ("unknown", "quantity"):
        return total
    if operation not in ("add", "becomes") and "dice" in (type.kind, total.kind):
        if type.kind == "dice":
            raise needs_roll(value)
        message = "The total holds dice that have not been rolled, so it cannot be limited."
        raise Problem("needs-roll", value.span, message, "Put `roll` before the dice in the lines above.")
    joined = join(total, type)
    if joined is None:
        raise mismatch(context, value, total, "the total")
    return joined
