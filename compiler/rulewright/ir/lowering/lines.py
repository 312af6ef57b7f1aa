"""Lowers the labelled lines of modifiers and conditions, and `require`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import arithmetic
from rulewright.ir.lowering.expressions import call, for_item, lower
from rulewright.ir.lowering.scope import Scope, noted, returned, tested
from rulewright.ir.lowering.values import text
from rulewright.ir.nodes import Entry, Expr, If, Return, Set, Statement, Var, op, test

REASONS = model.list_of(model.TEXT)


def modifier_body(scope: Scope, modifier: model.Modifier) -> list[Statement]:
    total = _Total(scope, "total", modifier.widest, "sum")
    return [*total.lines(modifier.lines), Return(total.value(modifier.type))]


class _Total:
    """The running total of a modifier or a group. That of a `lowest only` is nothing until a line applies."""

    def __init__(self, scope: Scope, name: str, type: model.Type, fold: str) -> None:
        self.scope, self.fold = scope, fold
        self.variable = scope.fresh(name, type if fold == "sum" else type.or_nothing(""))

    def value(self, type: model.Type = model.WHOLE) -> Expr:
        """It is dice, if it is meant to be, even where no dice were added."""
        total = self.variable
        value = total if self.fold == "sum" else op("default", total.type.required, total, ir.whole(0))
        return op("as_dice", type, value) if type.kind == "dice" else value

    def lines(self, lines: Sequence[model.Line | model.Group | model.Require]) -> list[Statement]:
        scope = self.scope
        body: list[Statement] = [Set(ir.whole(0) if self.fold == "sum" else ir.NONE, self.variable)]
        for line in lines:
            scope.so_far = self.value()
            if isinstance(line, model.Require):
                body += required(scope, line)
                continue
            applies = tested(lower(scope, line.when)) if line.when else None
            if isinstance(line, model.Group):
                own = _Total(scope, line.label.lower(), line.widest, line.fold)
                value = own.value(line.type)
                group = scope.section(scope.entry("group", line), line.span, own.lines(line.lines), value)
                body += _when(applies, [group, self._applied("add", value)])
            else:
                body.append(scope.section(Entry("", line.label), line.span, _when(applies, self._line(line))))
        return body

    def _line(self, line: model.Line) -> list[Statement]:
        scope, node = self.scope, line.value
        entry = scope.entry("line", line, "" if line.operation == "add" else line.operation)
        if isinstance(node, model.Forbid):
            return [ir.Do(lower(scope, node))]
        if node.type.kind == "nothing" or node.type.items.kind == "nothing":
            return []
        if not node.type.item:
            return self._unless_nothing(line.operation, noted(lower(scope, node), entry))
        # Each item is a line of its own, labelled with the member that it comes from.
        values = lower(scope, node.values if isinstance(node, model.Each) else node)
        if values.type.optional:
            values = op("default", values.type.required, values, op("list", values.type.required))
        item = scope.fresh("item", values.type.items)
        label = [op("words", model.TEXT, text(f"{line.label}: "), item)] if item.type.kind == "choice" else []
        each = for_item(scope, node.body, item) if isinstance(node, model.Each) else item
        return [ir.For(values, item, self._unless_nothing("add", noted(each, entry, *label)))]

    def _unless_nothing(self, operation: str, value: Expr) -> list[Statement]:
        if not value.type.optional:
            return [self._applied(operation, value)]
        held = self.scope.fresh("value", value.type)
        applied = self._applied(operation, replace(held, type=value.type.required))
        return [Set(value, held), If(test("!=", held, ir.NONE), [applied])]

    def _applied(self, operation: str, value: Expr) -> Statement:
        type = self.variable.type.required
        if operation == "add" and self.fold != "sum":
            value = op("lower_of" if self.fold == "lowest" else "higher_of", type, self.variable, value)
        elif operation != "becomes":
            value = arithmetic.combined("+" if operation == "add" else operation, type, self.value(), value)
        return Set(value, self.variable)


def _when(applies: Expr | None, body: list[Statement]) -> list[Statement]:
    return [If(applies, body)] if applies else body


def _line_test(scope: Scope, line: model.Line, is_noted: bool) -> Expr:
    holds = lower(scope, line.value)
    holds = noted(holds, scope.entry("line", line)) if is_noted else holds
    return test("or", test("not", tested(lower(scope, line.when))), holds) if line.when else holds


def condition_body(scope: Scope, condition: model.Condition) -> list[Statement]:
    if condition.is_formula:
        return returned(_line_test(scope, condition.lines[0], False))
    body: list[Statement] = []
    for line in condition.lines:
        holds, no = _line_test(scope, line, True), Return(ir.Const(False, model.YES_NO))
        statement = Return(holds) if line is condition.lines[-1] else If(test("not", holds), [no])
        body.append(scope.section(Entry("", line.label), condition.span, [statement]))
    return body or [Return(ir.Const(True, model.YES_NO))]


def failures_body(scope: Scope, condition: model.Condition) -> list[Statement]:
    failed = scope.fresh("failed", REASONS)
    body: list[Statement] = [Set(op("list", REASONS), failed)]
    for place, line in enumerate(condition.lines):
        holds = _line_test(scope, line, True)
        fails = test("fails", ir.Lambda((), (holds,)), failed) if place else test("not", holds)
        body.append(If(fails, [Set(op("append", REASONS, failed, text(line.label)), failed)]))
    return [*body, Return(failed)]


def required(scope: Scope, line: model.Require) -> list[Statement]:
    """A refusal's reasons are a text, or the list of the labels of a condition's lines that failed."""

    def refusal(reasons: Expr) -> list[Statement]:
        return [ir.Do(op("refuse", model.UNKNOWN, reasons))]

    if line.reason or not isinstance(line.test, model.Call):
        reasons = lower(scope, line.reason) if line.reason else text(line.label)
    else:
        reasons = call(scope, line.test, "failures")
        if scope.rules.usage.of(line.test).rolls:
            failed: Var = scope.fresh("failed", REASONS)
            return [Set(reasons, failed), If(test("!=", failed, op("list", REASONS)), refusal(failed))]
    return [If(test("not", tested(lower(scope, line.test))), refusal(reasons))]
