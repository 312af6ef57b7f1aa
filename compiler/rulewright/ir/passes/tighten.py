"""Turns the limits that end many assignments into tests, which are several times quicker than calls."""

from __future__ import annotations

from dataclasses import replace

from rulewright.ir import nodes as ir
from rulewright.ir.nodes import Function, Statement, Var

_PLAINLY_SMALL = 10**9


def tightened(function: Function) -> Function:
    return replace(function, body=ir.transformed(function.body, expand=_tight))


def _tight(statement: Statement) -> list[Statement]:
    value, target, name = statement.value, statement.target, ir.name_of(statement.value)
    if not (isinstance(statement, ir.Set) and isinstance(target, Var) and value.type.is_numeric):
        return [statement]
    if name == "sized" and value.type.kind == "whole":
        is_small = ir.test("between", target, ir.whole(-_PLAINLY_SMALL), ir.whole(_PLAINLY_SMALL))
        limiting = ir.If(ir.test("not", is_small), [ir.Do(ir.with_args(value, (target,)))])
    elif name in ("min", "max") and ir.is_atom(limit := value.args[1]) and target.name not in ir.variables(limit):
        limiting = ir.If(ir.test(">" if name == "min" else "<", target, limit), [ir.Set(limit, target)])
    else:
        return [statement]
    first = value.args[0]
    return (
        [limiting]
        if isinstance(first, Var) and first.name == target.name
        else [*_tight(ir.Set(first, target)), limiting]
    )
