"""Lowers the statements of a procedure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import values
from rulewright.ir.lowering.expressions import lower
from rulewright.ir.lowering.facts import surely_read
from rulewright.ir.lowering.hints import Hints
from rulewright.ir.lowering.lines import required
from rulewright.ir.lowering.scope import ABSENT, Scope, noted, tested
from rulewright.ir.nodes import Expr, Set, Statement, Var


class ProcedureBody:
    def __init__(self, scope: Scope, procedure: model.Procedure) -> None:
        self.scope, self.procedure = scope, procedure
        slots = (*procedure.results, *procedure.parameters)
        self.hints = Hints(scope.rules, procedure)
        self.types = {slot.name: slot.type for slot in slots} | procedure.locals
        self.in_loop = scope.rules.usage.of_item(procedure.key).cycle is not None

    def body(self) -> list[Statement]:
        procedure = self.procedure
        given = {slot.name for slot in procedure.parameters}
        body: list[Statement] = [
            Set(lower(self.scope, slot.default), Var(slot.name, slot.type))
            for slot in procedure.results
            if slot.default and slot.name not in given
        ]
        body += self._block(procedure.body, is_sure=True)
        return body if ir.ends(body) else [*body, self._finish()]

    def _finish(self) -> Statement:
        results = {slot.name: self.scope.read(slot) for slot in self.procedure.results}
        return ir.Return(values.record(self.procedure.type, results))

    def _block(self, statements: Sequence[model.Statement], is_sure: bool = False) -> list[Statement]:
        """`is_sure` says that every path to what follows has been through these statements."""
        body: list[Statement] = []
        for statement in statements:
            body += self.scope.lowering.before(statement)
            if is_sure and isinstance(statement, model.If | model.Loop):
                for fact in filter(None, map(_fact_set_by, model.walk(statement))):
                    body += self._before_setting(fact)
            body += self._statement(statement, is_sure)
            if ir.ends(body):
                break
        return body

    def _before_setting(self, fact: str) -> list[Statement]:
        """A fact that only some paths set goes into a variable first. One that may be missing is not read for that,
        unless it is sure to be read anyway: it is a result, and each new value is made from the old."""
        scope, declared = self.scope, self.scope.rules.facts[fact]
        is_split = declared.type.kind == "record" and scope.rules.records[declared.type.name].origin != "record"
        if fact in scope.held or declared.default or is_split:
            return scope.taken_up(fact)
        is_replaced = any(
            _fact_set_by(node) == fact and not (type(node) is model.Assign and fact in surely_read(node.value))
            for node in model.walk(*self.procedure.body)
        )
        if not is_replaced and any(result.name == fact for result in self.procedure.results):
            return scope.taken_up(fact)
        scope.unset.add(fact)
        return [Set(ABSENT, scope.hold(fact))]

    def _statement(self, node: model.Statement, is_sure: bool) -> list[Statement]:
        scope = self.scope
        match node:
            case model.Assign():
                return [self._assign(node, is_sure)]
            case model.Stop():
                return [self._finish()]
            case model.StopRepeating():
                return [ir.Break()]
            case model.Require():
                return required(scope, node)
            case model.Step():
                return [scope.section(scope.entry("step", node), node.span, self._block(node.body, is_sure))]
            case model.If():
                rest: list[Statement] = []
                for test, body in reversed([(self._test(each), self._block(each.body)) for each in node.branches]):
                    rest = [ir.If(test, body, rest)] if test else body
                return rest
            case model.Loop():
                outer, self.in_loop = self.in_loop, True
                value, body = lower(scope, node.value), self._block(node.body)
                self.in_loop, entry = outer, self.hints.loop(node)
                if node.kind == "while":
                    return [ir.While(tested(value), body, entry=entry)]
                if isinstance(node.variable, model.Local | model.FactValue):
                    return [ir.For(value, self._variable(node.variable.name, bool(_fact_set_by(node))), body, entry)]
                return [
                    ir.For(ir.op("range", model.list_of(model.WHOLE), ir.whole(1), value), ir.EMPTY_ROW, body, entry)
                ]
            case _:
                assert_never(node)

    def _variable(self, name: str, is_fact: bool) -> Var:
        return self.scope.hold(name) if is_fact else Var(name, self.types[name])

    def _test(self, branch: model.Branch) -> Expr | None:
        test = branch.test
        return noted(lower(self.scope, test), self.hints.test(branch, test)) if test else None

    def _assign(self, node: model.Assign, is_sure: bool) -> Statement:
        value = lower(self.scope, node.value)
        if ir.name_of(value) == "refuse":
            return ir.Do(value)
        if self.in_loop and value.type.is_numeric and _may_swell(value):
            value = ir.op("sized", value.type, value)
        return Set(noted(value, self.hints.assignment(node, is_sure)), self._variable(node.name, node.is_fact))


def _fact_set_by(node: model.Node) -> str | None:
    if isinstance(node, model.Loop) and isinstance(node.variable, model.FactValue):
        return node.variable.name
    return node.name if isinstance(node, model.Assign) and node.is_fact else None


def _may_swell(value: Expr) -> bool:
    """Whether a value could gain a digit on each pass of a loop. Adding a constant or a roll cannot."""
    name = ir.name_of(value)
    if value.type.optional or ir.is_atom(value) or name in ("roll", "count", "fact", "field", "length"):
        return False
    if name in ("min", "max"):
        return any(map(_may_swell, value.args))
    if name not in ("add", "subtract") or value.type.kind != "whole":
        return True
    left, right = value.args
    return _may_swell(left) or not (
        isinstance(right, ir.Const | ir.Global) or ir.name_of(right) in ("roll", "count", "fact")
    )
