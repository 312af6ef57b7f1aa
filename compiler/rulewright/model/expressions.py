"""Typed expressions. Every conversion is explicit, so the operands of an operator always fit it.

A quantity is a plain number here, counted in the unit of its type. Parts are listed in the order they are worked out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeVar

from rulewright.model.types import Type
from rulewright.runtime.dice import Dice
from rulewright.source import Span


class Member(NamedTuple):
    position: int  # Its place in its choice, which is how members compare.
    name: str
    spelling: str  # As it prints.
    span: Span


Value = int | Fraction | bool | str | Dice | Member | None


@dataclass(frozen=True)
class Node:
    span: Span = field(compare=False, repr=False)


@dataclass(frozen=True)
class Expression(Node):
    type: Type


@dataclass(frozen=True)
class Constant(Expression):
    value: Value


@dataclass(frozen=True)
class Local(Expression):
    """A parameter, result or local that is not a fact. A name that a variant hides has an apostrophe added."""

    name: str


@dataclass(frozen=True)
class FactValue(Expression):
    """The current value of a fact, also where the fact is a parameter or a result."""

    name: str


@dataclass(frozen=True)
class SoFar(Expression):
    pass


@dataclass(frozen=True)
class Text(Expression):
    parts: tuple[str | Expression, ...]


@dataclass(frozen=True)
class ListOf(Expression):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Convert(Expression):
    """`value` as another type: in another unit, as dice, within bounds, or known not to be nothing."""

    value: Expression
    what: str = field(default="", compare=False)  # What receives it, for the error when it is out of bounds.


@dataclass(frozen=True)
class Unary(Expression):
    operator: Literal["-", "not", "rounded", "rounded down", "rounded up"]
    value: Expression


@dataclass(frozen=True)
class Binary(Expression):
    operator: str  # + - * / ^, = != < <= > >=, and, or, in, not in, at most or at least.
    left: Expression
    right: Expression  # After `in`, a list or a Range.


@dataclass(frozen=True)
class Range(Expression):
    """`3 to 6`, after `in` or in `for each`. Its type is a list."""

    low: Expression | None
    high: Expression | None


@dataclass(frozen=True)
class Case(Node):
    test: Expression | None  # None for the last.
    value: Expression
    page: str = ""
    note: Text | None = None


@dataclass(frozen=True)
class Cases(Expression):
    cases: tuple[Case, ...]
    inline: bool = False  # Written as `if a then b else c`.


@dataclass(frozen=True)
class SizedDice(Expression):
    """`(count)d6` or `(count)d(sides)`. `die` is one die of the kind written."""

    die: Dice
    count: Expression
    sides: Expression | None


@dataclass(frozen=True)
class Roll(Expression):
    dice: Expression
    each: bool = False
    purpose: str = ""  # What it is for: the step, line, table or rule.


@dataclass(frozen=True)
class Argument(Node):
    name: str
    value: Expression
    is_fact: bool = False


@dataclass(frozen=True)
class Call(Expression):
    """A use of a rule, table, modifier or condition. `roll table` is a call whose last argument, `total`, is a Roll."""

    item: str  # Its key in `RuleSet.items`.
    arguments: tuple[Argument, ...] = ()  # Those that were written, for parameters and for facts.
    column: str = ""  # The one cell wanted from a table that has several result columns.


@dataclass(frozen=True)
class Construct(Expression):
    """A new record, or a copy of `base` with some fields changed. Fields left out of a new one take their defaults."""

    base: Expression | None
    fields: tuple[Argument, ...]


@dataclass(frozen=True)
class Field(Expression):
    """A record's field, a member's column, or a part of dice such as `bonus`."""

    value: Expression
    name: str


@dataclass(frozen=True)
class Item(Expression):
    """The list item at hand, inside an Each."""


@dataclass(frozen=True)
class Each(Expression):
    """The list of `body` for each Item of `values`, as in `afflictions.attack`."""

    values: Expression
    body: Expression


@dataclass(frozen=True)
class Count(Expression):
    """`count(values >= bound)`."""

    values: Expression
    operator: str  # A comparison, `in` or `not in`.
    bound: Expression


@dataclass(frozen=True)
class Builtin(Expression):
    name: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Forbid(Expression):
    reason: Expression


@dataclass(frozen=True)
class Refused(Expression):
    """Whether working out `value` is forbidden. Only examples have it."""

    value: Expression


def parts(node: Node) -> Iterator[Node]:
    """The nodes directly inside a node. Notes are left out, since nothing in them is worked out in play."""
    for name, value in vars(node).items():
        if isinstance(value, Node):
            if name != "note":
                yield value
        elif type(value) is tuple:
            yield from (part for part in value if isinstance(part, Node))


def walk(*nodes: Node | None) -> Iterator[Node]:
    """The nodes and all that is inside them, each before its parts and otherwise in order."""
    pending = [node for node in reversed(nodes) if node is not None]
    while pending:
        node = pending.pop()
        yield node
        if type(node) not in _LEAVES:
            pending += reversed([*parts(node)])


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
