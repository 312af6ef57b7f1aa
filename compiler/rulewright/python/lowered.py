"""The lowered form: every table, modifier, condition and rule as one kind of function, with a few kinds of statement.

Expressions are the model's, except that calls, changed facts and constants have been settled by the nodes below. A
Local here is any variable of the function; one whose name has a `#` was made up, and the rest of that name is ignored.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rulewright import model
from rulewright.model import Expression, Node, Type
from rulewright.model.usage import Effects, Part
from rulewright.source import Span


class Key(NamedTuple):
    """Names a function. A condition also has one that lists its "failures", and a roll table one that is "rolled"."""

    part: Part
    role: str = ""


class Entry(NamedTuple):
    """How something is shown in a trace."""

    kind: str
    label: str | Expression
    page: str = ""
    variant: str = ""
    detail: str = ""


class Invoke(Expression):
    """`changes` are worked out before `arguments`."""

    changes: tuple[model.Argument, ...]
    arguments: tuple[Expression, ...]
    function: Key


class ChangedFact(Expression):
    """A fact whose default reads others that this function has changed."""

    changes: tuple[model.Argument, ...]
    name: str


class Named(Expression):
    """A rule that only names a constant."""

    item: str
    value: Expression


class Let(Expression):
    """Works out some values first, so that dice are rolled in the order written."""

    bindings: tuple[model.Argument, ...]
    body: Expression


class Traced(Expression):
    """Just `value`, except in `explain`."""

    value: Expression
    entry: Entry


class FindRow(Expression):
    table: str
    keys: tuple[Expression, ...]


class CellAt(Expression):
    """What a table's data holds for a row, or a choice's for a member, in one column."""

    part: Part
    row: Expression


class Absent(Expression):
    """An argument that was left out."""


class Set(Node):
    name: str
    value: Expression


class Arm(Node):
    test: Expression | None
    body: tuple[Statement, ...]


class Choose(Node):
    arms: tuple[Arm, ...]


class Loop(Node):
    """A `while` if `value` is a test; else once for each item of a list or a Range."""

    variable: str | None
    value: Expression
    body: tuple[Statement, ...]


class Return(Node):
    value: Expression


class Refuse(Node):
    reasons: Expression  # A text, or a list of the labels of a condition's lines that failed.

    def arguments(self, reasons: str) -> str:
        """What Forbidden is given, from the code of `reasons`."""
        return f"*{reasons}, unmet=True" if self.reasons.type.item else reasons


class Section(Node):
    """A labelled run of statements: a comment in the resolver, and an entry that ends with `value` in a trace."""

    entry: Entry
    body: tuple[Statement, ...]
    value: Expression | None = None


Statement = Set | Choose | Loop | Return | Refuse | Section


@dataclass(eq=False)
class Function:
    key: Key
    span: Span
    title: str
    type: Type
    effects: Effects
    entry: Entry | None  # None for one that a trace does not show by itself.
    parameters: list[str] = field(default_factory=list)
    variables: dict[str, Type] = field(default_factory=dict)  # The parameters too.
    body: Sequence[Statement] = ()
    unset: set[str] = field(default_factory=set)  # The variables for facts that are ABSENT until they are set.
    uses_situation: bool = False
    counts: bool = False  # It, or something that it calls, counts its steps.
    steps: int = 1  # At most this many for one call, apart from what is counted as it happens.
    height: int = 1
    cycle: Key | None = None  # The same for all functions that call one another, or for one that calls itself.


def ends(body: Sequence[Statement]) -> bool:
    """Whether control never runs off the end of some statements."""
    last = body[-1] if body else None
    if isinstance(last, Choose):
        return last.arms[-1].test is None and all(ends(arm.body) for arm in last.arms)
    return isinstance(last, Return | Refuse) or (isinstance(last, Section) and ends(last.body))
