"""The nodes of the intermediate form, and the few ways that passes walk and rewrite them.

Every expression has a type and `args`. Every statement has a `value`, and perhaps a `target`, a `body` and an
`otherwise`. A variable whose name has a `#` was made up, and only what stands before the `#` is meant for a reader.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from rulewright.base.structs import Struct
from rulewright.model import NOTHING, UNKNOWN, WHOLE, YES_NO, Type
from rulewright.model.usage import Effects, Part


class FunctionKey(NamedTuple):
    """Names a function. A condition also has one that lists its "failures", and a table its "rows" or one "rolled"."""

    part: Part
    role: str = ""

    def also(self, role: str) -> FunctionKey:
        return FunctionKey(self.part, f"{self.role} {role}".strip())


class Entry(NamedTuple):
    """How something is shown in a trace."""

    kind: str
    label: str
    page: str = ""
    variant: str = ""
    detail: str = ""
    name: str = ""
    role: str = ""
    said: str = ""
    denied: str = ""


class Start(NamedTuple):
    """A variable whose first value a trace needs, to tell who acts and what has changed."""

    kind: str
    name: str
    title: str
    value: Expr


class Const(Struct):
    value: Any  # A number, yes/no, text, dice, a member, a unit or nothing.
    type: Type
    args: ClassVar[tuple[Expr, ...]] = ()


class Var(Struct):
    name: str
    type: Type = UNKNOWN
    args: ClassVar[tuple[Expr, ...]] = ()


class Global(Struct):
    """What a package holds once: a named constant, a table, a choice's column, or a function as a value."""

    name: Part | FunctionKey
    type: Type = UNKNOWN
    known: Any = None  # A named number's value.
    args: ClassVar[tuple[Expr, ...]] = ()


class Op(Struct):
    """One of the `primitives`. `labels` are the names that it needs, such as a field's or a fact's."""

    name: str
    args: tuple[Expr, ...]
    type: Type
    labels: tuple[str, ...] = ()


class Call(Struct):
    function: FunctionKey
    args: tuple[Expr, ...]
    type: Type
    charge: int = 0  # The steps to count for it, where its depth or its work has no bound.


class Lambda(Struct):
    """Only ever an argument of a primitive, which uses it at once. Its one `arg` is its body."""

    parameters: tuple[Var, ...]
    args: tuple[Expr, ...]
    type: Type = UNKNOWN


Expr = Const | Var | Global | Op | Call | Lambda

NONE = Const(None, NOTHING)
EMPTY_ROW = Op("row", (), UNKNOWN)
SITUATION = Var("s#", Type("unknown", "Situation"))  # The facts, the source of dice and the count of work.


class Statement(Struct):
    value: Expr
    # What a kind of statement does not have is empty, so that a pass can treat all kinds alike.
    target = EMPTY_ROW  # type: Expr
    body = ()  # type: Sequence[Statement]
    otherwise = ()  # type: Sequence[Statement]


class Set(Statement):
    target: Expr  # A variable, or a row of targets.


class Do(Statement):
    pass


class Return(Statement):
    pass


class Break(Statement):
    value: Expr = NONE


class If(Statement):
    body: Sequence[Statement]
    otherwise: Sequence[Statement] = ()


class While(Statement):
    body: Sequence[Statement]
    is_finite: bool = False
    entry: Entry | None = None  # How a trace heads each pass.


class For(Statement):
    target: Expr
    body: Sequence[Statement]
    entry: Entry | None = None


class Section(Statement, kw_only=True):
    """A labelled run of statements. In a trace it is an entry that ends with `value`, unless that is NONE."""

    body: Sequence[Statement]
    entry: Entry
    place: str = ""  # Where it was written, if not in its function's file.


@dataclass(frozen=True, eq=False)
class Function:
    key: FunctionKey
    origin: str  # What it is, and where it was written.
    parameters: tuple[Var, ...]
    type: Type
    body: Sequence[Statement]
    effects: Effects
    entry: Entry | None = None  # None for one that a trace does not show by itself.
    starts: tuple[Start, ...] = ()
    counts: bool = False  # It, or something that it calls, counts its steps.
    steps: int = 1  # At most this many for one call, apart from what is counted as it happens.
    charge: int = 0  # What a caller must count for it, if it is too heavy to go uncounted.
    cycle: FunctionKey | None = None  # The same for all functions that call one another, or for one that calls itself.

    @property
    def takes_situation(self) -> bool:
        return SITUATION in self.parameters


Functions = Mapping[FunctionKey, Function]


def op(name: str, type: Type, *args: Expr) -> Op:
    return Op(name, args, type)


def test(name: str, *args: Expr) -> Op:
    return Op(name, args, YES_NO)


def row(*args: Expr) -> Op:
    return Op("row", args, UNKNOWN)


def whole(number: int) -> Const:
    return Const(number, WHOLE)


def let(bindings: Sequence[tuple[Var, Expr]], body: Expr) -> Expr:
    """Works out some values once each, in order, and then the body."""
    within = Lambda(tuple(variable for variable, _ in bindings), (body,))
    return op("let", body.type, *(value for _, value in bindings), within) if bindings else body


def name_of(node: Expr) -> str:
    """Which primitive a node is, or ""."""
    return node.name if type(node) is Op else ""


def is_atom(node: Expr) -> bool:
    return type(node) is Var or type(node) is Const or type(node) is Global


def ends(body: Sequence[Statement]) -> bool:
    """Whether control never runs off the end of some statements."""
    last = body[-1] if body else None
    if isinstance(last, If | Section):
        return ends(last.body) and (isinstance(last, Section) or ends(last.otherwise))
    return isinstance(last, Return | Break) or (isinstance(last, Do) and name_of(last.value) == "refuse")


def breaks(body: Sequence[Statement]) -> bool:
    """Whether some statements may leave the loop that they are in."""
    inner = (each for each in body if not isinstance(each, For | While))
    return any(isinstance(each, Break) or breaks(each.body) or breaks(each.otherwise) for each in inner)


def walk(*nodes: Expr) -> Iterator[Expr]:
    """The nodes and all that is inside them, each before its parts and otherwise in order."""
    pending = [*reversed(nodes)]
    while pending:
        yield (node := pending.pop())
        pending += node.args[::-1]


def statements_in(body: Sequence[Statement]) -> Iterator[Statement]:
    pending = [*reversed(body)]
    while pending:
        yield (statement := pending.pop())
        pending += [*statement.body, *statement.otherwise][::-1]


def nodes_in(body: Sequence[Statement]) -> Iterator[Expr]:
    """Every expression that some statements work out."""
    return walk(*(statement.value for statement in statements_in(body)))


def variables(*nodes: Expr) -> dict[str, Var]:
    """Those that are free in the nodes, by name and in order."""
    found: dict[str, Var] = {}
    bound: list[Var] = []
    for node in walk(*nodes):
        if type(node) is Var:
            found[node.name] = node
        elif type(node) is Lambda:
            bound += node.parameters
    for variable in bound:  # A lambda's parameters have names of their own.
        found.pop(variable.name, None)
    return found


def reads(body: Sequence[Statement]) -> dict[str, Var]:
    return variables(*(statement.value for statement in statements_in(body)))


def writes(body: Sequence[Statement]) -> dict[str, Var]:
    return variables(*(statement.target for statement in statements_in(body)))


def with_args(node: Expr, args: tuple[Expr, ...]) -> Expr:
    if type(node) is Op:
        return Op(node.name, args, node.type, node.labels)
    if type(node) is Call:
        return Call(node.function, args, node.type, node.charge)
    return Lambda(node.parameters, args) if type(node) is Lambda else node


def rewritten(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Applies `change` to each node, from the inside out."""
    if node.args:
        node = with_args(node, tuple([rewritten(part, change) for part in node.args]))
    return change(node)


def substituted(node: Expr, values: Mapping[str, Expr]) -> Expr:
    return rewritten(node, lambda part: values.get(part.name, part) if type(part) is Var else part)


def with_parts(statement: Statement, **parts: Any) -> Statement:
    """A copy with other parts, of those that this kind of statement has."""
    return replace(statement, **{name: part for name, part in parts.items() if name in vars(statement)})


def transformed(
    body: Sequence[Statement],
    change: Callable[[Expr], Expr] | None = None,
    expand: Callable[[Statement], Sequence[Statement]] = lambda statement: (statement,),
) -> list[Statement]:
    """Rewrites every expression with `change`, and then puts what `expand` makes of each statement in its place."""
    done: list[Statement] = []
    for statement in body:
        value = rewritten(statement.value, change) if change else statement.value
        blocks = [transformed(block, change, expand) for block in (statement.body, statement.otherwise)]
        done += expand(with_parts(statement, value=value, body=blocks[0], otherwise=blocks[1]))
    return done
