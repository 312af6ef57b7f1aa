"""Stages the functions that roll, as an expert does by hand in a dice library, so that each gives its own odds.

In order: `breaks` and `flatten` set each draw apart; `pools`, `hands` and `tallies` fold what is only added up; `parts`
takes out what is independent; `needs` tells which results need what; and `stages` writes the loops.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.nodes import SITUATION, Call, Function, FunctionKey, Set, Statement, Var, op
from rulewright.ir.odds import parts, pools
from rulewright.ir.odds.breaks import without_breaks
from rulewright.ir.odds.flatten import Flattener, results_of
from rulewright.ir.odds.hands import folded_draws
from rulewright.ir.odds.needs import ALWAYS, Needs, Summary, every_result, is_always, union
from rulewright.ir.odds.stages import QUESTION, WANT, WEIGHTS, Stager, is_staged
from rulewright.ir.passes.inline import Inliner
from rulewright.ir.passes.meter import callee_of
from rulewright.ir.passes.tighten import tightened
from rulewright.ir.primitives import is_draw

__all__ = ["Staged", "Staging", "results_of"]


class Staged(NamedTuple):
    function: Function
    width: int  # How many results a row of its odds has.
    facts: int  # A bit for each fact that it may read, in the order declared.
    summary: Summary


class Staging:
    """`staged` has a function for each one that rolls, and for each part that was taken out of those."""

    def __init__(self, rules: model.RuleSet, functions: ir.Functions) -> None:
        self._rules, self._functions, self._inlined = rules, dict(functions), Inliner(functions)
        self._bits = {name: 1 << place for place, name in enumerate(rules.facts)}
        self._facts: dict[FunctionKey, int] = {}
        self._made = count(1)
        self.staged: dict[FunctionKey, Staged] = {}
        for key, function in functions.items():
            if function.effects.rolls:
                self._summary(key)

    def _summary(self, key: FunctionKey) -> Summary:
        if key not in self.staged:
            function = self._inlined(key)
            function = replace(function, body=without_breaks(function, self._fresh))
            results = results_of(self._rules, function.type)
            flat = Flattener(self._rules, function, self._functions).block(function.body)
            flat = ir.transformed(flat, self._inlined_if_plain)
            self._stage(function, self._in_parts(function, flat), 1 if results is None else len(results))
        return self.staged[key].summary

    def _inlined_if_plain(self, node: ir.Expr) -> ir.Expr:
        """More calls can be inlined once their arguments are in variables."""
        return node if is_draw(node, self._functions) else self._inlined.inlined(node)

    def _fresh(self, name: str, type: model.Type) -> Var:
        return Var(f"{name}#made{next(self._made)}", type)

    def _in_parts(self, function: Function, body: Sequence[Statement]) -> list[Statement]:
        functions, outline = self._functions, partial(self._outline, function, count(1))
        body = pools.fused(body, functions, self._fresh)
        body = folded_draws(body, function.parameters, functions)
        if not function.cycle:
            body = parts.with_tallies(Needs(functions).of(body)[0], functions, outline)
        body = parts.sunk(pools.folded(pools.thrown_late(body), self._fresh), functions)
        return parts.Parts(function, functions, outline).of(Needs(functions).of(body)[0])

    def _outline(
        self,
        owner: Function,
        made: Iterator[int],
        role: str,
        body: Sequence[Statement],
        inputs: Sequence[Var],
        results: Sequence[Var],
    ) -> Call:
        key, inside = owner.key.also(f"{role} {next(made)}"), ir.statements_in(body)
        refuses = any(isinstance(each, ir.While) or is_always(each.value, self._functions) for each in inside)
        inputs = (SITUATION, *(variable for variable in inputs if variable.name != SITUATION.name))
        body, effects = [*body, ir.Return(ir.row(*results))], replace(owner.effects, refuses=refuses, loops=False)
        function = self._functions[key] = Function(key, owner.origin, inputs, model.UNKNOWN, body, effects)
        self._facts[key] = union(map(self._facts_behind, ir.nodes_in(body)))
        self._stage(function, self._in_parts(function, body) if role == "pass" else body, len(results))
        return Call(key, inputs, model.UNKNOWN)

    def _stage(self, function: Function, body: Sequence[Statement], width: int) -> None:
        functions, function = self._functions, replace(function, body=ir.transformed(body, expand=self._as_while))

        def summary(key: FunctionKey) -> Summary | None:
            return None if function.cycle and functions[key].cycle == function.cycle else self._summary(key)

        steps, start = Needs(functions, summary).of(function.body)
        own = Summary(bool(start.busy & ALWAYS), [start.live.get(each.name, 0) for each in function.parameters])
        body = Stager(function, functions, width, ALWAYS if own.is_always else every_result(width)).body(steps)
        parameters = (QUESTION, WANT, SITUATION, *(Var(each.name) for each in function.parameters[1:]))
        staged = replace(function, key=function.key.also("odds"), parameters=parameters, type=WEIGHTS, body=body)
        self.staged[function.key] = Staged(tightened(staged), width, self._facts_of(function.key), own)

    def _facts_of(self, key: FunctionKey) -> int:
        if key not in self._facts:
            self._facts[key] = sum(map(self._bits.__getitem__, self._functions[key].effects.facts))
        return self._facts[key]

    def _facts_behind(self, node: ir.Expr) -> int:
        own = self._bits[node.labels[0]] if isinstance(node, ir.Op) and node.name == "fact" else 0
        return own | (self._facts_of(key) if (key := callee_of(node)) in self._functions else 0)

    def _as_while(self, loop: Statement) -> list[Statement]:
        """A `for` that is staged keeps its place in a variable. Counting down lets unlike counts merge."""
        if not isinstance(loop, ir.For) or not is_staged(loop, self._functions):
            return [loop]
        left, last, one = self._fresh("left", model.WHOLE), self._fresh("last", model.WHOLE), ir.whole(1)
        if ir.name_of(loop.value) != "range":
            start, goes_on = [Set(loop.value, left)], ir.test("!=", left, op("list", model.UNKNOWN))
            step = [
                Set(op("index", model.UNKNOWN, left, ir.whole(0)), loop.target),
                Set(op("rest", left.type, left), left),
            ]
        elif loop.target == ir.EMPTY_ROW:
            start, goes_on = [Set(loop.value.args[1], left)], ir.test(">", left, ir.whole(0))
            step = [Set(op("subtract", left.type, left, one), left)]
        else:
            start, goes_on = [*map(Set, loop.value.args, (left, last))], ir.test("<=", left, last)
            step = [Set(left, loop.target), Set(op("add", left.type, left, one), left)]
        return [*start, ir.While(goes_on, [*step, *loop.body], is_finite=True)]
