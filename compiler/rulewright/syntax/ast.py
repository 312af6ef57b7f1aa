"""A rules file as written. Every node has a span; two nodes are equal when they say the same, wherever they stand."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from rulewright.runtime.dice import Dice
from rulewright.source import Layer, Source, Span


@dataclass(frozen=True)
class Node:
    span: Span = field(compare=False, repr=False)


def walk(node: object) -> Iterator[Node]:
    """Every node in a node or a tuple of nodes, in no particular order. What a declaration `replaces` is left out."""
    pending = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            pending.extend(part for name, part in vars(item).items() if name != "replaces")
        elif type(item) is tuple:
            pending.extend(item)


# Expressions


@dataclass(frozen=True)
class Name(Node):
    """A word, or a quoted label or title. `key` is the folded form by which it is compared."""

    key: str
    text: str = field(compare=False)


@dataclass(frozen=True)
class Amount(Node):
    value: int | Fraction  # An int only if it was written as a whole number.
    unit: Name | None = None


@dataclass(frozen=True)
class Word(Node):
    word: str  # yes, no, nothing, original or so_far.


@dataclass(frozen=True)
class Text(Node):
    """Quoted text, a note or a cell: plain pieces, and the expressions that stood in braces."""

    parts: tuple[str | Expression, ...]


@dataclass(frozen=True)
class DiceLiteral(Node):
    """`dice` as written, or one die of the kind written where `count` or `sides` is worked out."""

    dice: Dice
    count: Expression | None = None
    sides: Expression | None = None


@dataclass(frozen=True)
class Parentheses(Node):
    value: Expression


@dataclass(frozen=True)
class ListOf(Node):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Unary(Node):
    operator: str  # +, -, not, roll, roll each, forbidden, rounded, rounded down or rounded up.
    value: Expression


@dataclass(frozen=True)
class Binary(Node):
    operator: str  # + - * / ^, = != < <= > >=, and, or, in, not in, at most, at least or about. `is` is =.
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Range(Node):
    low: Expression | None
    high: Expression | None


@dataclass(frozen=True)
class Dot(Node):
    value: Expression
    name: Name


@dataclass(frozen=True)
class Argument(Node):
    name: Name | None
    value: Expression


@dataclass(frozen=True)
class Call(Node):
    callee: Expression
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class Case(Node):
    value: Expression
    test: Expression | None  # None for `otherwise`.
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Cases(Node):
    """Lines of `value when test`, or `if a then b else c` when `inline`."""

    cases: tuple[Case, ...]
    inline: bool = False


@dataclass(frozen=True)
class Broken(Node):
    """Text whose mistake has been reported. `names` are what it seems to declare or set, so that no echo follows."""

    names: tuple[str, ...] = ()


Expression = (
    Name
    | Amount
    | Word
    | Text
    | DiceLiteral
    | Parentheses
    | ListOf
    | Unary
    | Binary
    | Range
    | Dot
    | Call
    | Cases
    | Broken
)


# Types


@dataclass(frozen=True)
class ListType(Node):
    item: Type


@dataclass(frozen=True)
class RangeType(Node):
    low: Amount | None
    high: Amount | None


Type = Name | ListType | RangeType  # `yes/no` is a Name with that key.


# The parts of declarations


@dataclass(frozen=True)
class Slot(Node):
    """A parameter, a field or a result."""

    name: Name
    title: str | None = None
    type: Type | None = None
    default: Expression | None = None
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Member(Node):
    name: Name
    spelling: str | None = None


@dataclass(frozen=True)
class Cell(Node):
    text: str  # Trimmed, with `\|` as a bar.
    braced: Text | None = field(default=None, compare=False)  # Set where the text holds a brace.


@dataclass(frozen=True)
class Row(Node):
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Rows(Node):
    """A heading row and the rows under it. Separator lines are left out."""

    heading: Row
    rows: tuple[Row, ...]
    note: Text | None = None


@dataclass(frozen=True)
class Line(Node):
    """A labelled line of a modifier or a condition."""

    label: Name
    operation: Literal["add", "at most", "at least", "becomes"]
    value: Expression
    when: Expression | None
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Group(Node):
    label: Name
    fold: Literal["sum", "lowest", "highest"]
    lines: tuple[AnyLine, ...]
    when: Expression | None
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Require(Node):
    test: Expression
    label: Name | None  # The words after `else`.
    reason: Text | None  # The same words, with their braces read.
    page: str = ""
    note: Text | None = None


AnyLine = Line | Group | Require | Broken


@dataclass(frozen=True)
class Assign(Node):
    name: Name
    value: Expression
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Stop(Node):
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Branch(Node):
    test: Expression | None  # None for `else`.
    body: tuple[Statement, ...]
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class If(Node):
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class Loop(Node):
    kind: Literal["repeat", "for each", "while"]
    variable: Name | None
    value: Expression  # The count, the list or range, or the test.
    body: tuple[Statement, ...]
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Step(Node):
    label: Name
    body: tuple[Statement, ...]
    page: str = ""
    note: Text | None = None


Statement = Assign | Stop | Require | If | Loop | Step | Broken


@dataclass(frozen=True)
class Option(Node):
    """What follows a comma in a heading, word by word: `first match`, `3 columns`, `version "1.0"`."""

    words: tuple[str, ...]  # Folded, unless they were quoted.


# Declarations. The span of each is its first line.


@dataclass(frozen=True, kw_only=True)
class Named(Node):
    name: Name
    parameters: tuple[Slot, ...] = ()
    title: str | None = None
    page: str = ""
    options: tuple[Option, ...] = ()
    note: Text | None = None
    replaces: Named | None = field(default=None, compare=False)  # Set by a variant: what `original` means here.


@dataclass(frozen=True, kw_only=True)
class Header(Named):
    """The `ruleset` line, or the `variant` line where there is a `base`."""

    base: Reference | None = None
    stack: tuple[Reference, ...] = ()


@dataclass(frozen=True)
class Reference(Node):
    text: str
    is_path: bool


@dataclass(frozen=True)
class Section(Node):
    title: str
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True, kw_only=True)
class Note(Named):
    pass


@dataclass(frozen=True, kw_only=True)
class Unit(Named):
    spellings: tuple[Name, ...]  # The singular, which is also `name`, then the plural and any others.
    size: Expression | None


@dataclass(frozen=True, kw_only=True)
class Fact(Named):
    type: Type | None
    default: Expression | None


@dataclass(frozen=True, kw_only=True)
class Choice(Named):
    members: tuple[Member, ...] = ()  # Those that are listed. They follow the ones in `rows`.
    rows: Rows | None = None
    changes: tuple[Rows, ...] = ()  # Set by variants, in the order in which they apply.


@dataclass(frozen=True, kw_only=True)
class Record(Named):
    fields: tuple[Slot | Broken, ...]


@dataclass(frozen=True, kw_only=True)
class Table(Named):
    rows: Rows
    changes: tuple[Rows, ...] = ()  # Set by variants, in the order in which they apply.
    replaced_by: Layer | None = field(default=None, compare=False)  # Set where this is only an `original`.


@dataclass(frozen=True, kw_only=True)
class Modifier(Named):
    lines: tuple[AnyLine, ...]


@dataclass(frozen=True, kw_only=True)
class Condition(Named):
    lines: tuple[AnyLine, ...] = ()
    value: Expression | None = None  # The test of `condition x = test`.


@dataclass(frozen=True, kw_only=True)
class Formula(Named):
    type: Type | None
    value: Expression


@dataclass(frozen=True, kw_only=True)
class Procedure(Named):
    results: tuple[Slot, ...]
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class SheetPart(Node):
    kind: Literal["item", "flowchart", "cards"]
    name: Name


@dataclass(frozen=True)
class SheetSection(Node):
    title: Name
    parts: tuple[SheetPart, ...] | None  # None takes the rule set's section of that title, whole.
    note: Text | None = None


@dataclass(frozen=True, kw_only=True)
class Sheet(Named):
    parts: tuple[SheetSection | SheetPart, ...]


@dataclass(frozen=True)
class Given(Node):
    settings: tuple[Assign, ...]


@dataclass(frozen=True)
class Rolls(Node):
    throws: tuple[Amount, ...]


@dataclass(frozen=True)
class Expect(Node):
    test: Expression


@dataclass(frozen=True)
class Example(Node):
    title: str
    body: tuple[Statement | Given | Rolls | Expect, ...]


@dataclass(frozen=True)
class Place(Node):
    side: Literal["before", "after"]
    label: Name


@dataclass(frozen=True)
class AddPart(Node):
    part: Line | Group | Require | Step
    place: Place | None = None


@dataclass(frozen=True)
class ReplacePart(Node):
    part: Line | Group | Require | Step


@dataclass(frozen=True)
class RemovePart(Node):
    label: Name
    is_step: bool
    note: Text | None = None


@dataclass(frozen=True)
class AddMembers(Node):
    members: tuple[Member, ...]
    note: Text | None = None


@dataclass(frozen=True)
class AddSlot(Node):
    slot: Slot
    is_result: bool  # Otherwise it is a record's field.


Amendment = AddPart | ReplacePart | RemovePart | AddMembers | AddSlot | Rows | Broken


@dataclass(frozen=True)
class Change(Node):
    kind: Name | None
    name: Name
    amendments: tuple[Amendment, ...]
    note: Text | None = None


@dataclass(frozen=True)
class Replace(Node):
    declaration: Named


@dataclass(frozen=True)
class Remove(Node):
    kind: Name | None
    name: Name
    note: Text | None = None


Declaration = Named | Section | Example | Change | Replace | Remove | Broken


@dataclass(frozen=True)
class File:
    source: Source
    declarations: tuple[Declaration, ...]
    comments: tuple[Span, ...]


@dataclass(frozen=True)
class RuleSet:
    """What the checker takes: the declarations of a base in print order, with any variants laid over them."""

    name: str
    title: str
    layers: tuple[Layer, ...]  # The base first; each layer comes after all that it builds on.
    headers: tuple[Header, ...]  # The `ruleset` or `variant` line of each layer that has one, in the same order.
    declarations: tuple[Named | Section | Example | Broken, ...]  # No Header is among them.
    removed: tuple[tuple[Remove, Named], ...] = ()  # Each `remove` line, and what it took out.
    intact: bool = True  # False after any earlier error, which makes an unused fact no news.
    removed_parts: tuple[tuple[Change, RemovePart], ...] = ()  # Each line or step that is removed.
    shared: tuple[tuple[Span, Layer], ...] = ()  # Definitions that stand in for ones that another layer wrote.
