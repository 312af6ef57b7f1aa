"""Gives a function that reads few facts a twin that takes them as plain arguments, and so needs no situation.

The twin is for calls that give every fact with no default and no dice thrown by hand. Nothing can then be missing, so
it keeps no list of its rolls. A fact whose default must be worked out is ABSENT unless it was given.

    draw(random, dice)      the total of small constant dice
    throw(random, dice)     the total of any dice
    throw_each(random, dice), draw_by(random, items, count)
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.nodes import SITUATION, Call, Expr, Function, FunctionKey, Functions, Op, Var, op
from rulewright.ir.passes.meter import callee_of
from rulewright.ir.passes.tighten import tightened
from rulewright.ir.primitives import ROLLS, is_harmless
from rulewright.runtime.dice import every_total
from rulewright.runtime.graphs import components

RANDOM = Var("random#", model.Type("unknown", "Chance"))

# With more than this many, passing them all costs more than making a situation does.
_MOST_FACTS = 32

_THROWS = dict(zip(ROLLS, ("throw", "throw_each", "draw_by"), strict=True))


class Direct:
    """`needs` has the facts of each function that can do without a situation. It keeps one only to count steps in."""

    def __init__(self, functions: Functions, facts: dict[str, model.Type]) -> None:
        self._plain = functions
        self._facts = {name: Var(f"{name}#fact", type.unbounded) for name, type in facts.items()}
        self._order = {name: place for place, name in enumerate(facts)}
        self._made = count()
        self.needs: dict[FunctionKey, list[str]] = {}
        uses = {
            key: [
                node
                for node in ir.nodes_in(function.body)
                if type(node) is Call or ir.name_of(node) in ("fact", "supplied")
            ]
            for key, function in functions.items()
        }
        for group in components(functions, lambda key: filter(functions.__contains__, map(callee_of, uses[key]))):
            self._settle(group, uses)
        self.functions = {**functions, **{self.key(key): self._twin(functions[key]) for key in self.needs}}

    def key(self, key: FunctionKey) -> FunctionKey:
        return key.also("direct") if self._plain[key].takes_situation else key

    def fact(self, name: str) -> Var:
        return self._facts[name]

    def _settle(self, group: list[FunctionKey], uses: dict[FunctionKey, list[Expr]]) -> None:
        self.needs |= {key: [] for key in group}
        is_growing = True
        while is_growing:
            is_growing = False
            for key in group:
                found = [self._needs_of(node) for node in uses[key]]
                names = {name for each in found for name in each or ()}
                if None in found or len(names) > _MOST_FACTS:
                    for member in group:
                        del self.needs[member]
                    return
                is_growing |= len(names) > len(self.needs[key]) and self._plain[key].cycle is not None
                self.needs[key] = sorted(names, key=self._order.__getitem__)

    def _needs_of(self, node: Expr) -> list[str] | None:
        callee = callee_of(node)
        if (callee in self._plain and callee not in self.needs) or ir.name_of(node) == "supplied":
            return None
        changes = _changes(node)
        read = [*(node.labels if type(node) is Op else ()), *self.needs.get(callee, ())]
        return [name for name in read if name not in changes or ir.name_of(changes[name]) == "unless absent"]

    def _twin(self, function: Function) -> Function:
        parameters = (*self._surroundings(function), *(p for p in function.parameters if p != SITUATION))
        body = ir.transformed(function.body, lambda node: self._changed(node, function))
        facts = map(self.fact, self.needs[function.key])
        return tightened(replace(function, key=self.key(function.key), parameters=(*parameters, *facts), body=body))

    def _surroundings(self, function: Function) -> list[Var]:
        counts = function.counts or function.charge
        return [*([SITUATION] if counts else []), *([RANDOM] if function.effects.rolls else [])]

    def _changed(self, node: Expr, function: Function) -> Expr:
        name = ir.name_of(node)
        if name in ROLLS:
            dice = node.args[1]
            if name == "roll" and isinstance(dice, ir.Const) and _is_small(dice):
                return op("draw", node.type, RANDOM, dice)
            counter = [SITUATION] if function.counts else []
            return op(_THROWS[name], node.type, RANDOM, *node.args[1:-1], *counter)
        if name != "fact" and (type(node) is not Call or not self._plain[node.function].takes_situation):
            return node
        # What a call changes is worked out first, in order, even if it is never read.
        key, changes, arguments = callee_of(node), _changes(node), list(node.args[1:])
        worked = [
            fact for fact, value in changes.items() if not is_harmless(value) and ir.name_of(value) != "unless absent"
        ]
        is_in_order = len(worked) == 1 and worked[0] in self.needs.get(key, ()) and all(map(is_harmless, arguments))
        bindings = (
            []
            if is_in_order and name != "fact"
            else [(Var(f"{f}#changed{next(self._made)}"), changes[f]) for f in worked]
        )
        changes |= {fact: variable for fact, (variable, _) in zip(worked, bindings, strict=False)}
        if key not in self._plain:
            return self.fact(key.part.name)
        callee = self._plain[key]
        passed = (*self._surroundings(callee), *arguments, *(self._value(fact, changes) for fact in self.needs[key]))
        called: Expr = Call(self.key(key), passed, node.type, node.charge if type(node) is Call else callee.charge)
        if name == "fact":
            given = self.fact(key.part.name)
            called = op("if", node.type, ir.test("is absent", given), called, given)
        return ir.let(bindings, called)

    def _value(self, fact: str, changes: dict[str, Expr]) -> Expr:
        value = changes.get(fact, self.fact(fact))
        if ir.name_of(value) != "unless absent":
            return value
        return op("if", value.type, ir.test("is absent", value.args[0]), self.fact(fact), value.args[0])


def _changes(node: Expr) -> dict[str, Expr]:
    situation = node.args[0] if node.args else node
    is_changed = isinstance(situation, Op) and situation.name == "changed"
    return (
        dict(zip(situation.labels, situation.args[1:], strict=True)) if is_changed and isinstance(situation, Op) else {}
    )


def _is_small(dice: ir.Const) -> bool:
    groups = dice.value.groups
    return len(groups) == 1 and groups[0].scale == 1 and bool(every_total(groups[0]))
