"""What is known while a rule set is lowered, and while one function is: its variables, its facts and its calls.

A fact that a function sets is kept in a variable, and is put into the situation only for the calls that read it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from rulewright import model
from rulewright.base.source import Span
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import facts, values
from rulewright.ir.nodes import SITUATION, Entry, Expr, FunctionKey, Op, Var
from rulewright.model import Type
from rulewright.model.usage import Part

ABSENT = ir.op("absent", model.UNKNOWN)  # An argument that was left out, or a fact that has not been set.


class Lowering:
    """`wanted` holds the functions that are called."""

    def __init__(self, rules: model.RuleSet) -> None:
        self.rules = rules
        self.wanted: dict[FunctionKey, None] = {}
        self.queue: list[FunctionKey] = []
        self.by_value = cache(lambda key: facts.by_value(rules, rules.items[key]))
        self.cells = cache(self._cells)
        self.is_data = cache(lambda part: all(map(self.is_constant, self.cells(part))))

    def want(self, key: FunctionKey) -> FunctionKey:
        if key not in self.wanted:
            self.wanted[key] = None
            self.queue.append(key)
        return key

    def watched(self, node: model.Expression | model.Table, value: Expr) -> Expr:
        """For a subclass that observes play: what stands for an expression, or for the search of a table's rows."""
        return value

    def before(self, statement: model.Statement) -> list[ir.Statement]:
        """For a subclass that observes play: what runs ahead of a statement."""
        return []

    def is_constant(self, node: model.Expression) -> bool:
        return model.constant_of(node, self.rules.items) is not None

    def constant(self, node: model.Expression | None) -> Expr | None:
        known = node and model.constant_of(node, self.rules.items)
        return values.constant(known) if known else None

    def simple_default(self, slot: model.Slot) -> Expr | None:
        """A default that callers fill in, since it can stand in a signature."""
        known = self.constant(slot.default)
        return (
            known if isinstance(known, ir.Const) and isinstance(known.value, int | str | model.Member | None) else None
        )

    def _cells(self, part: Part) -> list[model.Expression]:
        """The cells of one column of a table or a choice, or of all its columns."""
        owner = self.rules.choices[part.name] if part.kind == "choice" else self.rules.items[part.name]
        assert isinstance(owner, model.Choice | model.Table)
        places = [place for place, column in enumerate(owner.columns) if part.column in ("", column.name)]
        return [row.cells[place].value for row in model.searched_rows(owner) for place in places]


class Scope:
    """One function in the making."""

    def __init__(self, lowering: Lowering, span: Span) -> None:
        self.lowering, self.rules, self.span = lowering, lowering.rules, span
        self.held: dict[str, Var] = {}  # The facts that are in variables by now.
        self.unset: set[str] = set()  # Those of them whose variables are ABSENT until they are set.
        self.so_far: Expr = ir.NONE
        self.items: list[Expr] = []  # The item at hand of each list that is being gone through.
        self.bound: dict[str, Var] = {}  # The variables of the queries that are open.
        self.row: dict[str, Var] = {}  # The cells of the row at hand that others read.
        self.default_of = ""  # The fact whose default this is.
        self._made = 0

    def fresh(self, name: str, type: Type) -> Var:
        self._made += 1
        return Var(f"{name}#{self._made}", type)

    def hold(self, fact: str) -> Var:
        if fact not in self.held:
            self.held[fact] = self.fresh(fact, self.rules.facts[fact].type.unbounded)
        return self.held[fact]

    def read(self, slot: model.Slot) -> Expr:
        return self.fact(slot.name) if slot.is_fact else Var(slot.name, slot.type)

    def fact(self, name: str) -> Expr:
        type = self.rules.facts[name].type
        if name not in self.held:
            return self._given(name, self.situation(Part("fact", name)))
        held = self.held[name]
        return (
            ir.op("if", type, ir.test("is absent", held), self._given(name, SITUATION), held)
            if name in self.unset
            else held
        )

    def _given(self, name: str, situation: Expr) -> Expr:
        fact = self.rules.facts[name]
        given = Op("fact", (situation,), fact.type, (name,))
        if not (fact.type.entry and fact.default) or self.lowering.is_constant(fact.default):
            return given
        return self.filled(given, ir.Call(FunctionKey(Part("fact", name)), (situation,), fact.type))

    def filled(self, given: Expr, usual: Expr) -> Expr:
        """A caller may give a value by member for only some members."""
        type = given.type
        size = ir.whole(len(self.rules.choices[type.by].members))
        whole = ir.Lambda((), (values.converted(usual, usual.type, type.required, ""),))
        if not type.optional:
            return ir.op("filled", type, given, size, whole)
        some = self.fresh("given", type.required)
        return ir.op("unless_nothing", type, given, ir.Lambda((some,), (ir.op("filled", type, some, size, whole),)))

    def taken_up(self, fact: str) -> list[ir.Statement]:
        """Moves a fact from the situation into a variable."""
        return [] if fact in self.held else [ir.Set(self.fact(fact), self.hold(fact))]

    def situation(self, part: Part, given: dict[str, Expr] | None = None, passed: Sequence[str] = ()) -> Expr:
        """What a call must see: the facts that it names, and those that this function holds, changed."""
        read = self.rules.usage[part].facts
        changes: dict[str, Expr] = {
            name: ir.op("unless absent", held.type, held) if name in self.unset else held
            for name, held in self.held.items()
            if name in read and name not in passed
        }
        for name, value in (given or {}).items():
            is_same = isinstance(value, Op) and (value.name, value.labels) == ("fact", (name,))
            if (not is_same or facts.is_derived(self.rules, name)) and (name in read or not ir.is_atom(value)):
                changes.pop(name, None)
                changes[name] = value
        return Op("changed", (SITUATION, *changes.values()), SITUATION.type, tuple(changes)) if changes else SITUATION

    def entry(self, kind: str, node: model.Line | model.Group | model.Step, detail: str = "") -> Entry:
        """An entry is marked as a house rule unless what it stands in already is."""
        variant = self.rules.variant_of(node.span)
        return Entry(
            kind, node.label, node.page, "" if variant == self.rules.variant_of(self.span) else variant, detail
        )

    def section(self, entry: Entry, span: Span, body: Sequence[ir.Statement], value: Expr = ir.NONE) -> ir.Section:
        place = "" if span.source is self.span.source else self.rules.place(span)
        return ir.Section(value, body=body, entry=entry, place=place)


def noted(value: Expr, entry: Entry, *label: Expr) -> Expr:
    """A value that a trace shows, perhaps under a label that has to be worked out."""
    return Op("noted", (value, *label), value.type, entry)


def tested(test: Expr) -> Expr:
    """A test whose working a trace shows only if it rolled dice."""
    return noted(test, Entry("when", "")) if any(type(node) is ir.Call for node in ir.walk(test)) else test


def returned(value: Expr) -> list[ir.Statement]:
    """Cases become real `if`s, which also shows each call that only hands its answer on."""
    body: list[ir.Statement] = []
    while ir.name_of(value) == "if":
        test, then, value = value.args
        body.append(ir.If(tested(test), returned(then)))
    return [*body, ir.Do(value) if ir.name_of(value) == "refuse" else ir.Return(value)]
