"""Lowers the labelled lines of modifiers and conditions, and `require`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rulewright import model
from rulewright.model import Expression, Type
from rulewright.python import lowered
from rulewright.python.bodies.shapes import compared, negated, returned, tested, when, with_item
from rulewright.python.lowered import Entry, Return, Section, Set, Statement, Traced
from rulewright.python.lowering import Scope


def running_total(
    scope: Scope, total: model.Local, fold: str, lines: Sequence[model.Line | model.Group | model.Require]
) -> list[Statement]:
    span = total.span
    if fold != "sum":
        total = replace(total, type=total.type.or_nothing(""))
        scope.function.variables[total.name] = total.type
    body: list[Statement] = [Set(span, total.name, model.Constant(span, total.type, 0 if fold == "sum" else None))]
    for line in lines:
        scope.so_far = final(total, fold, model.WHOLE)
        if isinstance(line, model.Require):
            body += required(scope, line)
            continue
        applies = line.when and tested(scope.lower(line.when))
        if isinstance(line, model.Group):
            own = scope.fresh(line.label.lower(), line.widest, line.span)
            value = final(own, line.fold, line.type)
            inner = tuple(running_total(scope, own, line.fold, line.lines))
            applied: list[Statement] = [
                Section(line.span, scope.entry("group", line.label, line, line.page), inner, value)
            ]
            applied.append(_applied(total, fold, "add", value))
        else:
            applied = [Section(line.span, Entry("", line.label), tuple(_line(scope, total, fold, line)))]
        if applies and isinstance(section := applied[0], Section) and isinstance(line, model.Line):
            body.append(replace(section, body=(when(applies, *section.body),)))
        else:
            body += [when(applies, *applied)] if applies else applied
    return body


def final(total: model.Local, fold: str, type: Type) -> Expression:
    """A total as a value: 0 where no line of a `lowest only` applied, and dice even where no dice were added."""
    value: Expression = total
    if fold != "sum":
        maybe, zero = replace(total, type=total.type.or_nothing("")), model.Constant(total.span, model.WHOLE, 0)
        value = model.Builtin(total.span, total.type.required, "default", (maybe, zero))
    return model.Convert(total.span, type, replace(value, type=model.WHOLE)) if type.kind == "dice" else value


def _line(scope: Scope, total: model.Local, fold: str, line: model.Line) -> list[Statement]:
    value, span = scope.lower(line.value), line.span
    entry = scope.entry("line", line.label, line, line.page, "" if line.operation == "add" else line.operation)
    if isinstance(value, model.Forbid):
        return [lowered.Refuse(span, value.reason)]
    if value.type.kind == "nothing" or value.type.items.kind == "nothing":
        return []
    if not value.type.item:
        return _unless_nothing(scope, total, fold, line.operation, Traced(span, value.type, value, entry))
    if value.type.optional:
        value = model.Builtin(
            span, value.type.required, "default", (value, model.ListOf(span, value.type.required, ()))
        )
    # Each item is a line of its own, labelled with the member that it comes from.
    values, body = (
        (value.values, value.body) if isinstance(value, model.Each) else (value, model.Item(span, value.type.items))
    )
    item = scope.fresh("item", values.type.items, span)
    if item.type.kind == "choice":
        entry = entry._replace(label=model.Text(span, model.TEXT, (f"{line.label}: ", item)))
    each = Traced(span, body.type, with_item(body, item), entry)
    return [lowered.Loop(span, item.name, values, tuple(_unless_nothing(scope, total, fold, "add", each)))]


def _unless_nothing(scope: Scope, total: model.Local, fold: str, operation: str, value: Expression) -> list[Statement]:
    if not value.type.optional:
        return [_applied(total, fold, operation, value)]
    held = scope.fresh("value", value.type, value.span)
    applied = _applied(total, fold, operation, replace(held, type=value.type.required))
    return [Set(value.span, held.name, value), when(compared("!=", held, None), applied)]


def _applied(total: model.Local, fold: str, operation: str, value: Expression) -> Statement:
    span, type = value.span, total.type.required
    if operation == "add" and fold != "sum":
        value = model.Builtin(span, type, f"{fold} so far", (total, value))
    elif operation != "becomes":
        value = model.Binary(
            span, type, "+" if operation == "add" else operation, final(total, fold, model.WHOLE), value
        )
    return Set(span, total.name, value)


def _line_test(scope: Scope, line: model.Line, is_traced: bool) -> Expression:
    test = scope.lower(line.value)
    test = Traced(line.span, test.type, test, scope.entry("line", line.label, line, line.page)) if is_traced else test
    return (
        model.Binary(line.span, model.YES_NO, "or", negated(tested(scope.lower(line.when))), test)
        if line.when
        else test
    )


def condition_body(scope: Scope, condition: model.Condition) -> list[Statement]:
    span = condition.span
    tests = [_line_test(scope, line, not condition.is_formula) for line in condition.lines]
    if condition.is_formula:
        return returned(tests[0])
    no = Return(span, model.Constant(span, model.YES_NO, False))
    body: list[Statement] = [
        *(when(negated(test), no) for test in tests[:-1]),
        *(Return(span, test) for test in tests[-1:]),
    ]
    sections: list[Statement] = [
        Section(span, Entry("", line.label), (s,)) for line, s in zip(condition.lines, body, strict=True)
    ]
    return sections or [Return(span, model.Constant(span, model.YES_NO, True))]


def failures_body(scope: Scope, condition: model.Condition) -> list[Statement]:
    span, scope.function.type = condition.span, model.list_of(model.TEXT)
    failed = scope.fresh("failed", scope.function.type, span)
    body: list[Statement] = [Set(span, failed.name, model.ListOf(span, failed.type, ()))]
    for place, line in enumerate(condition.lines):
        test = _line_test(scope, line, True)
        is_guarded = place > 0 and not scope.rules.usage.of(line).rolls
        fails = model.Builtin(span, model.YES_NO, "fails", (test, failed)) if is_guarded else negated(test)
        longer = model.Builtin(span, failed.type, "append", (failed, model.Constant(span, model.TEXT, line.label)))
        body.append(when(fails, Set(span, failed.name, longer)))
    return [*body, Return(span, failed)]


def required(scope: Scope, line: model.Require) -> list[Statement]:
    if line.reason or not isinstance(line.test, model.Call):
        reason = scope.lower(line.reason or model.Constant(line.span, model.TEXT, line.label))
        return [when(negated(tested(scope.lower(line.test))), lowered.Refuse(line.span, reason))]
    failures = scope.call(line.test, "failures")
    if not scope.rules.usage.of(line.test).rolls:
        return [when(negated(tested(scope.lower(line.test))), lowered.Refuse(line.span, failures))]
    failed = scope.fresh("failed", failures.type, line.span)
    some = model.Binary(line.span, model.YES_NO, "!=", failed, model.ListOf(line.span, failed.type, ()))
    return [Set(line.span, failed.name, failures), when(some, lowered.Refuse(line.span, failed))]
