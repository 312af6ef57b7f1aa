"""A rules file as written. Every node has a span; two nodes are equal when they say the same, wherever they stand."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import field
from fractions import Fraction
from typing import Literal

from rulewright.base.source import Layer, Source, Span
from rulewright.base.structs import Struct
from rulewright.runtime.dice import Dice


class Node(Struct):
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


class Name(Node):
    """A word, or a quoted label or title. `key` is the folded form by which it is compared."""

    key: str
    text: str = field(compare=False)


class Amount(Node):
    value: int | Fraction  # An int only if it was written as a whole number.
    unit: Name | None = None


class Word(Node):
    word: str  # yes, no, nothing, original or so_far.


class Text(Node):
    """Quoted text, a note or a cell: plain pieces, and the expressions that stood in braces."""

    parts: tuple[str | Expression, ...]


class DiceLiteral(Node):
    """`dice` as written, or one die of the kind written where `count` or `sides` is worked out."""

    dice: Dice
    count: Expression | None = None
    sides: Expression | None = None


class Parentheses(Node):
    value: Expression


class ListOf(Node):
    items: tuple[Expression, ...]


class Unary(Node):
    operator: str  # +, -, not, roll, roll each, forbidden, rounded, rounded down or rounded up.
    value: Expression


class Binary(Node):
    operator: str  # + - * / ^, = != < <= > >=, and, or, in, not in, at most, at least or about. `is` is =.
    left: Expression
    right: Expression


class Range(Node):
    low: Expression | None
    high: Expression | None


class Dot(Node):
    value: Expression
    name: Name


class Argument(Node):
    name: Name | None
    value: Expression


class Call(Node):
    callee: Expression
    arguments: tuple[Argument, ...]


class Query(Node):
    """`value for each variable in values when test`."""

    value: Expression
    variable: Name
    values: Expression
    test: Expression | None


class Case(Node):
    value: Expression
    test: Expression | None  # None for `otherwise`.
    page: str = ""
    note: Text | None = None


class Cases(Node):
    """Lines of `value when test`, or `if a then b else c` when `inline`."""

    cases: tuple[Case, ...]
    inline: bool = False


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
    | Query
    | Cases
    | Broken
)


# Types


class ListType(Node):
    item: Type


class RangeType(Node):
    low: Amount | None
    high: Amount | None


class ByType(Node):
    entry: Type
    choice: Name


Type = Name | ListType | RangeType | ByType  # `yes/no` is a Name with that key.


# The parts of declarations


class Slot(Node):
    """A parameter, a field or a result."""

    name: Name
    title: str | None = None
    type: Type | None = None
    default: Expression | None = None
    page: str = ""
    note: Text | None = None


class Member(Node):
    name: Name
    spelling: str | None = None


class Cell(Node):
    text: str  # Trimmed, with `\|` as a bar.
    braced: Text | None = field(default=None, compare=False)  # Set where the text holds a brace.


class Row(Node):
    cells: tuple[Cell, ...]


class Rows(Node):
    """A heading row and the rows under it. Separator lines are left out."""

    heading: Row
    rows: tuple[Row, ...]
    note: Text | None = None


class Line(Node):
    """A labelled line of a modifier or a condition."""

    label: Name
    operation: Literal["add", "at most", "at least", "becomes"]
    value: Expression
    when: Expression | None
    page: str = ""
    note: Text | None = None


class Group(Node):
    label: Name
    fold: Literal["sum", "lowest", "highest"]
    lines: tuple[AnyLine, ...]
    when: Expression | None
    page: str = ""
    note: Text | None = None


class Require(Node):
    test: Expression
    label: Name | None  # The words after `else`.
    reason: Text | None  # The same words, with their braces read.
    page: str = ""
    note: Text | None = None


AnyLine = Line | Group | Require | Broken


class Assign(Node):
    name: Name
    value: Expression
    page: str = ""
    note: Text | None = None
    part: Dot | Call | None = None  # All that stands before the `=`, where only a part of the name's value is set.
    type: Type | None = None


class StopRepeating(Node):
    page: str = ""
    note: Text | None = None


class Stop(Node):
    page: str = ""
    note: Text | None = None


class Branch(Node):
    test: Expression | None  # None for `else`.
    body: tuple[Statement, ...]
    page: str = ""
    note: Text | None = None


class If(Node):
    branches: tuple[Branch, ...]


class Loop(Node):
    kind: Literal["repeat", "for each", "while"]
    variable: Name | None
    value: Expression  # The count, the list or range, or the test.
    body: tuple[Statement, ...]
    page: str = ""
    note: Text | None = None


class Step(Node):
    label: Name
    body: tuple[Statement, ...]
    page: str = ""
    note: Text | None = None


Statement = Assign | Stop | StopRepeating | Require | If | Loop | Step | Broken


class Option(Node):
    """What follows a comma in a heading, word by word: `first match`, `3 columns`, `version "1.0"`."""

    words: tuple[str, ...]  # Folded, unless they were quoted.


# Declarations. The span of each is its first line.


class Named(Node, kw_only=True):
    name: Name
    parameters: tuple[Slot, ...] = ()
    title: str | None = None
    page: str = ""
    options: tuple[Option, ...] = ()
    note: Text | None = None
    replaces: Named | None = field(default=None, compare=False)  # Set by a variant: what `original` means here.


class Header(Named, kw_only=True):
    """The `ruleset` line, or the `variant` line where there is a `base`."""

    base: Reference | None = None
    stack: tuple[Reference, ...] = ()


class Reference(Node):
    text: str
    is_path: bool


class Use(Node):
    reference: Reference


class Gain(Node):
    """A declaration, or with an `owner` a name or a label inside one, that an earlier version did not have."""

    version: str
    owner: Name | None
    name: Name
    is_label: bool


class Gained(Node):
    gains: tuple[Gain, ...]


class Section(Node):
    title: str
    page: str = ""
    note: Text | None = None


class Note(Named, kw_only=True):
    pass


class Unit(Named, kw_only=True):
    spellings: tuple[Name, ...]  # The singular, which is also `name`, then the plural and any others.
    size: Expression | None


class Fact(Named, kw_only=True):
    type: Type | None
    default: Expression | None


class Choice(Named, kw_only=True):
    members: tuple[Member, ...] = ()  # Those that are listed. They follow the ones in `rows`.
    rows: Rows | None = None
    changes: tuple[Rows, ...] = ()  # Set by variants, in the order in which they apply.


class Record(Named, kw_only=True):
    fields: tuple[Slot | Broken, ...]


class Table(Named, kw_only=True):
    rows: Rows
    changes: tuple[Rows, ...] = ()  # Set by variants, in the order in which they apply.
    replaced_by: Layer | None = field(default=None, compare=False)  # Set where this is only an `original`.


class Modifier(Named, kw_only=True):
    lines: tuple[AnyLine, ...]


class Condition(Named, kw_only=True):
    lines: tuple[AnyLine, ...] = ()
    value: Expression | None = None  # The test of `condition x = test`.


class Formula(Named, kw_only=True):
    type: Type | None
    value: Expression


class Procedure(Named, kw_only=True):
    results: tuple[Slot, ...]
    body: tuple[Statement, ...]


class SheetPart(Node):
    kind: Literal["item", "flowchart", "cards"]
    name: Name
    picks: tuple[Name, ...] = ()  # Columns, lines or steps.
    is_wide: bool = False


class SheetSection(Node):
    title: Name
    parts: tuple[SheetPart, ...] | None  # None takes the rule set's section of that title, whole.
    note: Text | None = None


class Sheet(Named, kw_only=True):
    parts: tuple[SheetSection | SheetPart, ...]


class Given(Node):
    settings: tuple[Assign, ...]


class Rolls(Node):
    throws: tuple[Amount, ...]


class Expect(Node):
    test: Expression


class Example(Node):
    title: str
    body: tuple[Statement | Given | Rolls | Expect, ...]


class Place(Node):
    side: Literal["before", "after"]
    label: Name


class AddPart(Node):
    part: Line | Group | Require | Step
    place: Place | None = None


class ReplacePart(Node):
    part: Line | Group | Require | Step


class RemovePart(Node):
    label: Name
    is_step: bool
    note: Text | None = None


class AddMembers(Node):
    members: tuple[Member, ...]
    note: Text | None = None


class AddSlot(Node):
    slot: Slot
    is_result: bool  # Otherwise it is a record's field.


Amendment = AddPart | ReplacePart | RemovePart | AddMembers | AddSlot | Rows | Broken


class Change(Node):
    kind: Name | None
    name: Name
    amendments: tuple[Amendment, ...]
    note: Text | None = None
    title: str | None = None
    options: tuple[Option, ...] = ()


class Replace(Node):
    declaration: Named


class Remove(Node):
    kind: Name | None
    name: Name
    note: Text | None = None


Declaration = Named | Use | Gained | Section | Example | Change | Replace | Remove | Broken


class File(Struct):
    source: Source
    declarations: tuple[Declaration, ...]
    comments: tuple[Span, ...]


class RuleSet(Struct):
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
    gains: tuple[Gain, ...] = ()  # Those of the layers that variants build on.
    game: RuleSet | None = field(default=None, compare=False)  # Under a variant: the game alone, without examples.
