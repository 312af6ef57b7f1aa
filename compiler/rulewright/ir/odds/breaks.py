"""Replaces each `break` with a variable that says so, since a loop's odds are worked out a whole pass at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.nodes import Const, If, Set, Statement, Var


def without_breaks(function: ir.Function, fresh: Callable[[str, model.Type], Var]) -> list[Statement]:
    """What one guard sets and a later one reads would look unset, so it starts as nothing."""
    everywhere = _times_set(function.body) + Counter(parameter.name for parameter in function.parameters)
    shared: dict[str, Var] = {}

    def unbroken(loop: Statement) -> list[Statement]:
        if not (isinstance(loop, ir.For | ir.While) and ir.breaks(loop.body)):
            return [loop]
        goes_on = fresh("goes on", model.YES_NO)
        written, inside = ir.writes(loop.body), _times_set(loop.body)
        own = [variable for name, variable in written.items() if inside[name] >= everywhere[name]]
        shared.update((name, variable) for name, variable in written.items() if variable not in own)
        start = Set(Const(True, model.YES_NO), goes_on)
        inner = [*(Set(ir.NONE, variable) for variable in own), *_guarded(loop.body, goes_on)]
        if isinstance(loop, ir.While):
            return [start, ir.While(ir.test("and", goes_on, loop.value), inner)]
        if loop.target == ir.EMPTY_ROW:
            return [start, ir.For(loop.value, loop.target, [If(goes_on, inner)])]
        item = fresh("item", loop.target.type)
        return [start, ir.For(loop.value, item, [If(goes_on, [Set(item, loop.target), *inner])])]

    body, given = ir.transformed(function.body, expand=unbroken), ir.variables(*function.parameters)
    return [*(Set(ir.NONE, variable) for name, variable in shared.items() if name not in given), *body]


def _times_set(body: Sequence[Statement]) -> Counter[str]:
    return Counter(name for each in ir.statements_in(body) for name in ir.variables(each.target))


def _guarded(body: Sequence[Statement], goes_on: Var) -> list[Statement]:
    done: list[Statement] = []
    rest = done  # Each part is guarded by itself, so that many ways out do not nest.
    for statement in body:
        if isinstance(statement, ir.Break):
            rest.append(Set(Const(False, model.YES_NO), goes_on))
            break
        if not ir.breaks([statement]):
            rest.append(statement)
            continue
        rest.append(
            ir.with_parts(
                statement, body=_guarded(statement.body, goes_on), otherwise=_guarded(statement.otherwise, goes_on)
            )
        )
        done.append(If(goes_on, rest := []))
    return [each for each in done if not isinstance(each, If) or each.body or each.value != goes_on]
