"""Typed expressions. Every conversion is explicit, so the operands of an operator always fit it.

A quantity is a plain number here, counted in the unit of its type. Parts are listed in the order they are worked out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field, fields, replace
from fractions import Fraction
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from rulewright.base.source import Span
from rulewright.base.structs import Struct
from rulewright.model.types import Type
from rulewright.runtime.dice import Dice


class Member(NamedTuple):
    position: int  # Its place in its choice, which is how members compare.
    name: str
    spelling: str  # As it prints.
    span: Span


Value = int | Fraction | bool | str | Dice | Member | None


class Node(Struct):
    span: Span = field(compare=False, repr=False)
    _holders: ClassVar[tuple[str, ...]] = ()  # The fields that may hold parts, which are all that a walk looks at.

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        super().__init_subclass__(kw_only)
        plain = ("Span", "Type", "Value", "str", "bool", "int")
        cls._holders = tuple(each.name for each in fields(cls) if each.name != "note" and each.type not in plain)


class Expression(Node):
    type: Type


class Constant(Expression):
    value: Value


class Local(Expression):
    """A parameter, result or local that is not a fact. A name that a variant hides has an apostrophe added."""

    name: str


class FactValue(Expression):
    """The current value of a fact, also where the fact is a parameter or a result."""

    name: str


class SoFar(Expression):
    pass


class Text(Expression):
    parts: tuple[str | Expression, ...]


class ListOf(Expression):
    items: tuple[Expression, ...]


class Members(ListOf):
    """`members(Card)`."""

    choice: str


class Rows(Expression):
    """`rows(loot)`."""

    item: str  # The table's key in `RuleSet.items`.


class RowCell(Expression):
    """`row.cost`, where that cell has to be worked out. One that is constant is just its value."""

    column: str


class Convert(Expression):
    """`value` as another type: in another unit, as dice, within bounds, or known not to be nothing."""

    value: Expression
    what: str = field(default="", compare=False)  # What receives it, for the error when it is out of bounds.


class Unary(Expression):
    operator: Literal["-", "not", "rounded", "rounded down", "rounded up"]
    value: Expression


class Binary(Expression):
    operator: str  # + - * / ^, = != < <= > >=, and, or, in, not in, at most or at least.
    left: Expression
    right: Expression  # After `in`, a list or a Range.


class Range(Expression):
    """`3 to 6`, after `in` or in `for each`. Its type is a list."""

    low: Expression | None
    high: Expression | None


class Case(Node):
    test: Expression | None  # None for the last.
    value: Expression
    page: str = ""
    note: Text | None = None


class Cases(Expression):
    cases: tuple[Case, ...]
    inline: bool = False  # Written as `if a then b else c`.


class SizedDice(Expression):
    """`(count)d6` or `(count)d(sides)`. `die` is one die of the kind written."""

    die: Dice
    count: Expression
    sides: Expression | None


class Roll(Expression):
    dice: Expression
    each: bool = False
    purpose: str = ""  # What it is for: the step, line, table or rule.


class Draw(Expression):
    values: Expression
    count: Expression | None  # None for one item, which is then not in a list.
    purpose: str = ""


class Argument(Node):
    name: str
    value: Expression
    is_fact: bool = False


class Call(Expression):
    """A use of a rule, table, modifier or condition. `roll table` is a call whose last argument, `total`, is a Roll."""

    item: str  # Its key in `RuleSet.items`.
    arguments: tuple[Argument, ...] = ()  # Those that were written, for parameters and for facts.
    column: str = ""  # The one cell wanted from a table that has several result columns.


class Construct(Expression):
    """A new record, or a copy of `base` with some fields changed. Fields left out of a new one take their defaults."""

    base: Expression | None
    fields: tuple[Argument, ...]


class Field(Expression):
    """A record's field, a member's column, or a part of dice such as `bonus`."""

    value: Expression
    name: str


class Item(Expression):
    """The list item at hand, inside an Each."""


class Each(Expression):
    """The list of `body` for each Item of `values`, as in `afflictions.attack`."""

    values: Expression
    body: Expression


class Query(Expression):
    """`(body for each variable in values when test)`."""

    values: Expression  # A list or a Range.
    variable: Local | FactValue
    test: Expression | None
    body: Expression


class Ranked(Expression):
    """`highest(squad, by: rep)` and the like, where `key` is worked out for each Item."""

    name: str  # sorted, highest or lowest.
    values: Expression
    key: Expression
    count: Expression | None


class Entry(Expression):
    """`armor(head)`."""

    value: Expression
    member: Expression


class WithEntry(Expression):
    """A copy of a value by member, in which one member has a `new` one."""

    value: Expression
    member: Expression
    new: Expression


class ByMember(Expression):
    """Makes a value by member: from a list with an item for each of `members`, or else from one `value` for all."""

    members: Members
    value: Expression
    is_listed: bool


class Count(Expression):
    """`count(values >= bound)`."""

    values: Expression
    operator: str  # A comparison, `in` or `not in`.
    bound: Expression


class Builtin(Expression):
    name: str
    arguments: tuple[Expression, ...]


class Forbid(Expression):
    reason: Expression


class Refused(Expression):
    """Whether working out `value` is forbidden. Only examples have it."""

    value: Expression


def parts(node: Node) -> Iterator[Node]:
    """The nodes directly inside a node. Notes are left out, since nothing in them is worked out in play."""
    for name in node._holders:
        value = getattr(node, name)
        if type(value) is tuple:
            yield from (part for part in value if isinstance(part, Node))
        elif isinstance(value, Node):
            yield value


def walk(*nodes: Node | None) -> Iterator[Node]:
    """The nodes and all that is inside them, each before its parts and otherwise in order."""
    pending: list[object] = [*reversed(nodes)]
    while pending:
        node = pending.pop()
        if isinstance(node, Node):
            yield node
            for name in reversed(node._holders):
                value = getattr(node, name)
                if type(value) is tuple:
                    pending += value[::-1]
                elif value is not None:
                    pending.append(value)


_N = TypeVar("_N", bound=Node)
_LEAVES = frozenset({Constant, Local, FactValue, SoFar, Item})


def rebuild(node: _N, change: Callable[[Any], Any]) -> _N:
    """A copy of a node with `change` applied to each expression directly inside it, in order."""

    def changed(part: Any) -> Any:
        if isinstance(part, Expression):
            return change(part)
        if isinstance(part, Node):
            return rebuild(part, change)
        return tuple(map(changed, part)) if type(part) is tuple else part

    if type(node) in _LEAVES:
        return node
    return replace(node, **{name: changed(part) for name, part in vars(node).items() if name != "note"})
