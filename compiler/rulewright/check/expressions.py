"""Checks an expression: the one place that dispatches on its kind, and the kinds that need no module of their own.

A mistake is reported where it is found, and the value becomes unknown, which fits anywhere. So each is told once.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from rulewright import model
from rulewright.base.diagnostics import Label, Problem
from rulewright.base.source import Span
from rulewright.check import calls, dice, lists, misreadings, names, operators, parts
from rulewright.check.context import Context, Scope, is_unknown, unknown
from rulewright.check.types import convert, join, list_of, read_unit, shared_type
from rulewright.model import Expression, Type
from rulewright.runtime.values import tidy
from rulewright.syntax import ast
from rulewright.syntax.notation import foreign_dice


def expression(scope: Scope, node: ast.Expression, expected: Type | None = None) -> Expression:
    """`expected` only tells which choice a bare member is of. Use `fitted` to insist on a type."""
    try:
        value = _checked(scope, node, expected)
    except Problem as problem:
        scope.context.record(problem.diagnostic)
        return unknown(node.span)
    if (value.type.item or value.type.entry) and isinstance(node, ast.Name | ast.Dot):
        misreadings.warn_of_brackets(scope, value)
    return value


def fitted(scope: Scope, node: ast.Expression, target: Type, what: str = "") -> Expression:
    if isinstance(node, ast.Cases) and target.kind != "unknown":
        # Fitting each case by itself puts an error on the case that is wrong.
        return _cases(scope, node, [fitted(scope, case.value, target, what) for case in node.cases], target)
    try:
        value = (target.entry and parts.for_each_member(scope, node, target, what)) or expression(scope, node, target)
        return convert(scope.context, value, target, what)
    except Problem as problem:
        scope.context.record(problem.diagnostic)
        return unknown(node.span)


def test(scope: Scope, node: ast.Expression) -> Expression:
    return fitted(scope, node, model.YES_NO)


def optional_test(scope: Scope, node: ast.Expression | None) -> Expression | None:
    return test(scope, node) if node else None


def alike(scope: Scope, nodes: Sequence[ast.Expression], expected: Type | None = None) -> list[Expression]:
    """Checks values that should share a type, so that each can tell the choice of another that is a bare member."""
    values: dict[int, Expression] = {}
    choices = [names.choices_meant(scope, node) for node in nodes]
    common = set.intersection(*map(set, filter(None, choices))) if any(choices) else set()
    for index in sorted(range(len(nodes)), key=lambda index: len(choices[index])):
        if expected is None and choices[index] and len(common) == 1:
            expected = Type("choice", min(common))
        values[index] = value = expression(scope, nodes[index], expected)
        if expected is None or expected.kind == "unknown":
            expected = value.type if value.type.kind != "nothing" and value.type.item != model.UNKNOWN else expected
    return [values[index] for index in range(len(nodes))]


def note(context: Context, node: ast.Text | None) -> model.Text | None:
    if node is None:
        return None
    context.notes.append(model.Text(node.span, model.TEXT, _parts(Scope(context), node)))
    return context.notes[-1]


def text(scope: Scope, node: ast.Text) -> Expression:
    if all(isinstance(part, str) for part in node.parts):
        return model.Constant(node.span, model.TEXT, "".join(map(str, node.parts)))
    return model.Text(node.span, model.TEXT, _parts(scope, node))


def _parts(scope: Scope, node: ast.Text) -> tuple[str | Expression, ...]:
    shown = tuple(part if isinstance(part, str) else expression(scope, part) for part in node.parts)
    misreadings.warn_of_rows(scope.context, shown)
    return shown


def _checked(scope: Scope, node: ast.Expression, expected: Type | None) -> Expression:
    match node:
        case ast.Name():
            return names.bare_name(scope, node, expected)
        case ast.Amount():
            return _amount(scope.context, node)
        case ast.Binary():
            return operators.binary(scope, node, expected)
        case ast.Dot():
            return names.dot(scope, node)
        case ast.Call():
            return calls.call(scope, node, expected)
        case ast.Unary():
            return operators.unary(scope, node)
        case ast.Word():
            return _word(scope, node)
        case ast.Text():
            return text(scope, node)
        case ast.Parentheses():
            return expression(scope, node.value, expected)
        case ast.DiceLiteral():
            return dice.literal(scope, node)
        case ast.Query():
            return lists.query(scope, node, expected)
        case ast.ListOf():
            items = alike(scope, node.items, expected and (expected.item or expected))
            wanted = expected.item if expected and expected.item and expected.item.unit else None
            item = wanted.unbounded if wanted and items else shared_type(scope.context, items)
            fitting = tuple(convert(scope.context, each, item) for each in items)
            return model.ListOf(node.span, list_of(item, node.span), fitting)
        case ast.Cases():
            values = alike(scope, [case.value for case in node.cases], expected)
            shared = shared_type(scope.context, values)
            return _cases(scope, node, [convert(scope.context, value, shared) for value in values], shared)
        case ast.Range():
            raise Problem("syntax", node.span, "A range can only follow `in`.", "Write it as `x in 1 to 6`.")
        case ast.Broken():
            return unknown(node.span)
        case _:
            assert_never(node)


def _amount(context: Context, node: ast.Amount) -> Expression:
    if node.unit is None:
        return number(node.span, node.value)
    is_unit = node.unit.key in context.units or node.unit.key in context.broken
    if not is_unit and (problem := foreign_dice(node.span)):
        raise problem
    unit = read_unit(context, node.unit)
    return model.Constant(node.span, Type("quantity", unit=unit), tidy(node.value)) if unit else unknown(node.span)


def number(span: Span, value: model.Number) -> Expression:
    return model.Constant(span, model.WHOLE if isinstance(value, int) else model.NUMBER, tidy(value))


def _word(scope: Scope, node: ast.Word) -> Expression:
    if node.word == "original":
        return calls.original(scope, node, None)
    if node.word == "so_far":
        if scope.so_far is None:
            message = "`so_far` is a modifier's running total, so it has no meaning here."
            raise Problem("misplaced-word", node.span, message, "Use it only in the lines of a modifier.")
        return model.SoFar(node.span, scope.so_far)
    if node.word == "nothing":
        return model.Constant(node.span, model.NOTHING, None)
    return model.Constant(node.span, model.YES_NO, node.word == "yes")


def _cases(scope: Scope, node: ast.Cases, values: list[Expression], type: Type) -> Expression:
    context = scope.context
    if len(node.cases) > operators.MOST_CASES and not node.inline:
        context.report("limit", node.span, f"A chain has at most {operators.MOST_CASES} cases.", "Use a table instead.")
    cases = []
    for case, value in zip(node.cases, values, strict=True):
        when = optional_test(scope, case.test)
        cases.append(model.Case(case.span, when, value, case.page, note(context, case.note)))
    last = next((index for index, case in enumerate(cases) if case.test is None), None)
    if last is None and not any(isinstance(case.value, ast.Broken) for case in node.cases):
        hint = "End them with a line such as `otherwise 0`."
        context.report(
            "missing-otherwise", cases[-1].span, "These cases do not say what happens when none holds.", hint
        )
    warn_of_unreachable(context, [(case.span, case.test) for case in cases], "case")
    if all(is_unknown(value) for value in values):
        type = model.UNKNOWN
    elif not any(value.type.optional for value in values):
        type = type.required
    elif joined := join(next(value.type for value in values if value.type.optional), type):
        type = type.or_nothing(joined.origin)
    return model.Cases(node.span, type, tuple(cases if last is None else cases[: last + 1]), node.inline)


def warn_of_unreachable(context: Context, tests: list[tuple[Span, Expression | None]], what: str) -> None:
    """Warns of the first case or branch that an earlier one plainly always takes from it."""
    for index, (span, when) in enumerate(tests[: operators.MOST_CASES]):
        for earlier_span, earlier in tests[:index]:
            if earlier is None or operators.always_when(earlier, when):
                message = f"This {what} can never be reached, since an earlier one always comes first."
                label = Label(earlier_span, "this takes all that it would")
                context.warn("unreachable", span, message, "Move it above that one, or remove it.", label)
                return


def joined_notes(*notes: model.Text | None) -> model.Text | None:
    """Several notes as the paragraphs of one."""
    given = [each for each in notes if each]
    pieces = [part for each in given for part in ("\n\n", *each.parts)]
    return model.Text(given[0].span, model.TEXT, tuple(pieces[1:])) if given else None
