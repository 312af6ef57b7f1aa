"""Lowers the statements of a procedure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from rulewright import model
from rulewright.model import Expression
from rulewright.python import conventions, lowered
from rulewright.python.bodies.lines import required
from rulewright.python.bodies.shapes import taken_up, tested
from rulewright.python.lowered import Arm, Choose, Entry, Return, Section, Set, Statement, Traced
from rulewright.python.lowering import Scope
from rulewright.source import Span
from rulewright.wording import statement_phrase, title_of


class ProcedureBody:
    def __init__(self, scope: Scope, procedure: model.Procedure) -> None:
        self.scope, self.procedure = scope, procedure
        self.titles = {slot.name: title_of(slot) for slot in (*procedure.parameters, *procedure.results)}
        self.in_loop = scope.function.effects.cycle is not None

    def body(self) -> list[Statement]:
        scope, procedure = self.scope, self.procedure
        scope.function.variables |= procedure.locals
        body: list[Statement] = []
        for slot in procedure.results:
            if slot.default and slot.name not in scope.function.parameters:
                scope.function.variables[slot.name] = slot.type
                body.append(Set(slot.span, slot.name, scope.lower(slot.default)))
        body += self._block(procedure.body, is_sure=True)
        return body if lowered.ends(body) else [*body, self._finish(procedure.span)]

    def _finish(self, span: Span) -> Return:
        fields = tuple(
            model.Argument(
                span, r.name, self.scope.lower((model.FactValue if r.is_fact else model.Local)(span, r.type, r.name))
            )
            for r in self.procedure.results
        )
        return Return(span, model.Construct(span, self.procedure.type, None, fields))

    def _block(self, statements: Sequence[model.Statement], is_sure: bool = False) -> list[Statement]:
        """`is_sure` says that every path to what follows has been through these statements."""
        body: list[Statement] = []
        for statement in statements:
            if is_sure and isinstance(statement, model.If | model.Loop):
                for node in model.walk(statement):
                    target = node.variable if isinstance(node, model.Loop) else node
                    if (isinstance(target, model.Assign) and target.is_fact) or (
                        target is not node and isinstance(target, model.FactValue)
                    ):
                        body += self._before_setting(target.name, statement.span)
            body += self._statement(statement, is_sure)
            if lowered.ends(body):
                break
        return body

    def _before_setting(self, fact: str, span: Span) -> list[Statement]:
        """A fact that only some paths set goes into a variable first. One that may be missing is not read for that,
        unless it is sure to be read anyway: it is a result, and each new value is made from the old."""
        scope, declared = self.scope, self.scope.rules.facts[fact]
        is_replaced = any(
            (type(node) is model.Loop and isinstance(node.variable, model.FactValue) and node.variable.name == fact)
            or (type(node) is model.Assign and node.name == fact and fact not in conventions.surely_read(node.value))
            for node in model.walk(*self.procedure.body)
        )
        is_needed = not is_replaced and any(result.name == fact for result in self.procedure.results)
        is_split = declared.type.kind == "record" and scope.rules.records[declared.type.name].origin != "record"
        if fact in scope.held or declared.default or is_needed or is_split:
            return taken_up(scope, fact, span)
        scope.function.unset.add(scope.hold(fact, span).name)
        return [Set(span, scope.hold(fact, span).name, lowered.Absent(span, model.UNKNOWN))]

    def _statement(self, node: model.Statement, is_sure: bool) -> list[Statement]:
        scope, span = self.scope, node.span
        match node:
            case model.Assign():
                return self._assign(node)
            case model.Stop():
                return [self._finish(span)]
            case model.Require():
                return required(scope, node)
            case model.Step():
                return [
                    Section(
                        span, scope.entry("step", node.label, node, node.page), tuple(self._block(node.body, is_sure))
                    )
                ]
            case model.If():
                return [
                    Choose(span, tuple(Arm(b.span, self._test(b), tuple(self._block(b.body))) for b in node.branches))
                ]
            case model.Loop():
                outer, self.in_loop = self.in_loop, True
                value, body = scope.lower(node.value), tuple(self._block(node.body))
                self.in_loop = outer
                if node.kind == "repeat":
                    value = model.Range(span, model.list_of(model.WHOLE), model.Constant(span, model.WHOLE, 1), value)
                target = node.variable
                variable = scope.held[target.name] if isinstance(target, model.FactValue) else target
                name = variable.name if isinstance(variable, model.Local) else None
                return [lowered.Loop(span, name, tested(value) if node.kind == "while" else value, body)]
            case _:
                assert_never(node)

    def _test(self, branch: model.Branch) -> Expression | None:
        if branch.test is None:
            return None
        said = str(statement_phrase(self.scope.rules, branch, self.procedure)).removeprefix("Otherwise, ")
        entry = Entry("test", said[:1].upper() + said[1:], branch.page)
        return Traced(branch.span, model.YES_NO, self.scope.lower(branch.test), entry)

    def _assign(self, node: model.Assign) -> list[Statement]:
        scope, span = self.scope, node.span
        value = scope.lower(node.value)
        if isinstance(value, model.Forbid):
            return [lowered.Refuse(span, value.reason)]
        if self.in_loop and value.type.is_numeric and _may_swell(value):
            value = model.Builtin(span, value.type, "sized", (value,))
        title = self.titles.get(node.name) or node.name.replace("_", " ").rstrip("'").capitalize()
        entry = Entry(
            "set", title, node.page, detail="result" * any(r.name == node.name for r in self.procedure.results)
        )
        return [
            Set(
                span,
                scope.hold(node.name, span).name if node.is_fact else node.name,
                Traced(span, value.type, value, entry),
            )
        ]


def _may_swell(value: Expression) -> bool:
    """Whether a value could gain a digit on each pass of a loop. Adding a constant or a roll cannot."""
    if value.type.optional or not any(
        isinstance(node, model.Binary | lowered.Invoke | model.Builtin) for node in model.walk(value)
    ):
        return False
    is_sum = isinstance(value, model.Binary) and value.operator in "+-" and value.type.kind == "whole"
    plain = (model.Constant, model.Roll, lowered.Named, model.Count, model.FactValue)
    return not (
        is_sum
        and isinstance(value, model.Binary)
        and isinstance(value.left, model.Local)
        and isinstance(value.right, plain)
    )
