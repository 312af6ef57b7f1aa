"""Puts the body of a small function in place of a call to it, where that changes neither the dice nor their order."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import count

from rulewright.ir import nodes as ir
from rulewright.ir.nodes import Call, Expr, Function, FunctionKey, Functions, Var
from rulewright.ir.primitives import LAZY, is_harmless

_MOST_NODES = 30


class Inliner:
    """Gives each function with its small callees inlined, when it is first asked for."""

    def __init__(self, functions: Functions) -> None:
        self._functions = functions
        self._done: dict[FunctionKey, Function] = {}
        self._made = count()

    def __call__(self, key: FunctionKey) -> Function:
        if key not in self._done:
            function = self._functions[key]
            self._done[key] = replace(function, body=ir.transformed(function.body, self.inlined))
        return self._done[key]

    def inlined(self, node: Expr) -> Expr:
        if type(node) is not Call or node.charge:
            return node
        written = self._functions[node.function]
        if len(written.body) != 1 or not isinstance(written.body[0], ir.Return) or written.cycle:
            return node
        body = self(node.function).body[0].value
        parts = list(ir.walk(body))
        values = {parameter.name: value for parameter, value in zip(written.parameters, node.args, strict=True)}
        if len(parts) > _MOST_NODES or not _fits(body, values, Counter(p.name for p in parts if type(p) is Var)):
            return node
        renamed = ir.rewritten(body, partial(_renamed, next(self._made)))
        return replace(ir.substituted(renamed, values), type=node.type)


def _renamed(number: int, node: Expr) -> Expr:
    """A lambda's parameters must not meet the caller's variables."""
    if type(node) is not ir.Lambda:
        return node
    fresh = {old.name: Var(f"{old.name}.inlined{number}", old.type) for old in node.parameters}
    return ir.Lambda(tuple(fresh.values()), (ir.substituted(node.args[0], fresh),))


def _fits(body: Expr, values: dict[str, Expr], uses: Counter[str]) -> bool:
    """An argument that takes work may go in only if it is the one such, and is used once, before all other work."""
    worked = [name for name, value in values.items() if not ir.is_atom(value)]
    constants = [value for value in values.values() if type(value) is ir.Const]
    if any(value.type.optional for value in constants) or (constants and any(map(_tests_nothing, ir.walk(body)))):
        return False
    return not worked or (len(worked) == 1 and uses[worked[0]] == 1 and _comes_first(body, worked[0]))


def _tests_nothing(node: Expr) -> bool:
    return node == ir.NONE or ir.name_of(node) in ("default", "is absent")


def _comes_first(node: Expr, name: str) -> bool:
    if type(node) is Var:
        return node.name == name
    for part in node.args[: 1 if ir.name_of(node) in LAZY else None]:
        if name in ir.variables(part):
            return type(part) is not ir.Lambda and _comes_first(part, name)
        if not is_harmless(part):
            break
    return False
