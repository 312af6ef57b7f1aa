"""Lowers a rule set to functions: what every kind of item shares, and the lowering of expressions.

A fact that a function sets is kept in a variable, and is put into the situation only for the calls that read it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from rulewright import model
from rulewright.model import Expression, Type
from rulewright.model.usage import Part
from rulewright.python import conventions
from rulewright.python.lowered import Absent, CellAt, ChangedFact, Entry, Function, Invoke, Key, Let, Named, Traced
from rulewright.source import Span
from rulewright.wording import title_of

_LONGEST_CHAIN = 30
_FOLDABLE = (model.Convert, model.Binary, model.Unary, model.Builtin)


class Lowering:
    """What is known of a whole rule set while its functions are made. `wanted` holds those that are called."""

    def __init__(self, rules: model.RuleSet) -> None:
        self.rules = rules
        self.wanted: dict[Key, None] = {}
        self.queue: list[Key] = []
        self.by_value = cache(lambda key: conventions.by_value(rules, rules.items[key]))
        self.cells = cache(self._cells)
        self.is_data = cache(lambda part: all(map(self.constant, self.cells(part))))

    def want(self, key: Key) -> Key:
        if key not in self.wanted:
            self.wanted[key] = None
            self.queue.append(key)
        return key

    def constant(self, node: Expression) -> Expression | None:
        return model.constant_of(node, self.rules.items)

    def simple_default(self, slot: model.Slot) -> model.Constant | None:
        """A default that callers fill in, since it can stand in a signature."""
        known = slot.default and self.constant(slot.default)
        is_simple = isinstance(known, model.Constant) and isinstance(known.value, int | str | model.Member | None)
        return known if isinstance(known, model.Constant) and is_simple else None

    def _cells(self, part: Part) -> list[Expression]:
        """The cells of one column of a table or a choice, or of all its columns."""
        owner = self.rules.choices[part.name] if part.kind == "choice" else self.rules.items[part.name]
        assert isinstance(owner, model.Choice | model.Table)
        places = [place for place, column in enumerate(owner.columns) if part.column in ("", column.name)]
        return [row.cells[place].value for row in searched_rows(owner) for place in places]


def searched_rows(owner: model.Table | model.Choice) -> list[model.Row]:
    """The rows that can be chosen, in the order that they are tried."""
    return sorted((row for row in owner.rows if row.kind != "never"), key=lambda row: row.kind == "otherwise")


class Scope:
    """One function in the making."""

    def __init__(self, lowering: Lowering, function: Function) -> None:
        self.lowering = lowering
        self.rules = lowering.rules
        self.function = function
        self.held: dict[str, model.Local] = {}  # The facts that are in variables by now.
        self.so_far: Expression | None = None

    def fresh(self, name: str, type: Type, span: Span) -> model.Local:
        variables = self.function.variables
        variables[made := f"{name}#{len(variables)}"] = type
        return model.Local(span, type, made)

    def hold(self, fact: str, span: Span) -> model.Local:
        if fact not in self.held:
            self.held[fact] = self.fresh(fact, self.rules.facts[fact].type.unbounded, span)
        return self.held[fact]

    def entry(self, kind: str, label: str | Expression, node: model.Node, page: str = "", detail: str = "") -> Entry:
        """An entry is marked as a house rule unless what it stands in already is."""
        variant = self.rules.variant_of(node.span)
        return Entry(kind, label, page, variant * (variant != self.rules.variant_of(self.function.span)), detail)

    def lower(self, node: Expression) -> Expression:
        """A long chain of operators is cut into lengths, since Python nests no more than 200 parentheses."""
        spine = [node]
        while len(spine) <= _LONGEST_CHAIN and isinstance(
            link := spine[-1], model.Binary | model.Unary | model.Convert
        ):
            is_power = isinstance(link, model.Binary) and link.operator == "^"
            spine.append(link.value if not isinstance(link, model.Binary) else link.right if is_power else link.left)
        if len(spine) <= _LONGEST_CHAIN:
            return self._lower(node)
        *links, first = spine
        local = self.fresh("part", first.type, first.span)
        rest: Expression = local
        for link, inner in zip(reversed(links), reversed(spine), strict=False):
            changed: dict[str, Any] = {name: rest for name, part in vars(link).items() if part is inner}
            rest = replace(link, **changed)
        return Let(
            node.span, node.type, (model.Argument(first.span, local.name, self.lower(first)),), self._lower(rest)
        )

    def _lower(self, node: Expression) -> Expression:
        if isinstance(node, _FOLDABLE) and (known := self.lowering.constant(node)) and not self._has_house_rule(node):
            return known
        match node:
            case model.FactValue():
                if node.name in self.held:
                    return self._held_value(node.name)
                part = Part("fact", node.name)
                changes = self._changes(part, {}, node.span)
                return ChangedFact(node.span, node.type, changes, node.name) if changes else node
            case model.SoFar():
                assert self.so_far
                return self.so_far
            case model.Call():
                return self.call(node)
            case model.Field() if node.value.type.kind == "choice":
                return self._column(node)
        return model.rebuild(node, self.lower)

    def call(self, node: model.Call, role: str = "") -> Expression:
        item = self.rules.items[node.item]
        if isinstance(item, model.Formula) and item.constant and not node.arguments:
            named = Named(node.span, node.type, item.key, item.constant)
            variant = self.rules.variant_of(item.span)
            entry = Entry("rule", title_of(item), item.page, variant)
            return Traced(node.span, node.type, named, entry) if variant else named
        whole_row = bool(node.column) and self.lowering.is_data(Part("item", item.key))
        part = Part("item", item.key, "" if whole_row else node.column)
        taken = self.lowering.by_value(item.key)
        values = {argument.name: self.lower(argument.value) for argument in node.arguments}
        order = [name for name in values if all(slot.name != name for slot in taken)] + [slot.name for slot in taken]
        rolling = [argument.name for argument in node.arguments if self.rules.usage.of(argument.value).rolls]
        bindings = []
        if rolling != [name for name in order if name in rolling]:
            for name in rolling:
                local = self.fresh(name, values[name].type, node.span)
                bindings.append(model.Argument(node.span, local.name, values[name]))
                values[name] = local
        arguments = [
            values.pop(slot.name) if slot.name in values else self._left_out(slot, node.span) for slot in taken
        ]
        changes = self._changes(part, values, node.span, [slot.name for slot in taken if slot.is_fact])
        type = model.list_of(model.TEXT) if role == "failures" else item.type if whole_row else node.type
        call: Expression = Invoke(node.span, type, changes, tuple(arguments), self.lowering.want(Key(part, role)))
        call = Let(node.span, type, tuple(bindings), call) if bindings else call
        return model.Field(node.span, node.type, call, node.column) if whole_row else call

    def _held_value(self, fact: str) -> Expression:
        held = self.held[fact]
        if held.name not in self.function.unset:
            return held
        span, given = held.span, model.FactValue(held.span, held.type, fact)
        is_absent = model.Builtin(span, model.YES_NO, "is absent", (held,))
        return model.Cases(span, held.type, (model.Case(span, is_absent, given), model.Case(span, None, held)))

    def _left_out(self, slot: model.Slot, span: Span) -> Expression:
        if slot.is_fact:
            return self.lower(model.FactValue(span, slot.type, slot.name))
        return self.lowering.simple_default(slot) or Absent(span, slot.type)

    def _changes(
        self, part: Part, given: dict[str, Expression], span: Span, passed: Sequence[str] = ()
    ) -> tuple[model.Argument, ...]:
        """The facts that a call must see changed: those that it names, and those that this function holds."""
        read = self.rules.usage[part].facts
        changes: dict[str, Expression] = {n: held for n, held in self.held.items() if n in read and n not in passed}
        for name, value in given.items():
            is_same = (
                isinstance(value, model.FactValue)
                and value.name == name
                and not conventions.is_derived(self.rules, name)
            )
            if not is_same and (name in read or not isinstance(value, model.Constant | model.Local)):
                changes.pop(name, None)
                changes[name] = value
        return tuple(model.Argument(span, name, value, True) for name, value in changes.items())

    def _column(self, node: model.Field) -> Expression:
        part, member = Part("choice", node.value.type.name, node.name), self.lower(node.value)
        if self.lowering.is_data(part):
            return CellAt(node.span, node.type, part, member)
        if isinstance(member, model.Constant) and isinstance(member.value, model.Member):
            cell = self.lowering.cells(part)[member.value.position]
            if known := self.lowering.constant(cell):
                return known
        return Invoke(
            node.span, node.type, self._changes(part, {}, node.span), (member,), self.lowering.want(Key(part))
        )

    def _has_house_rule(self, node: Expression) -> bool:
        """Whether working a constant out now would hide from a trace that a variant set part of it."""
        return len(self.rules.layers) > 1 and any(
            isinstance(part, model.Call) and self.rules.variant_of(self.rules.items[part.item].span)
            for part in model.walk(node)
        )
