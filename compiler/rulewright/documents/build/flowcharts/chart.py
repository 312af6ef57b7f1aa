"""What a chart says, before anything has a size or a place: boxes, forks and frames, one inside another."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rulewright.documents.tree import BLANK, Mark
from rulewright.wording import Phrase

# A `leave` is a `stop repeating`, and a `return` the `stop` of a called procedure. Arranging makes each a `jump`,
# which leads to the `spot` that has its letter.
Kind = Literal["start", "action", "result", "question", "end", "refusal", "leave", "return", "jump", "spot"]


@dataclass(frozen=True)
class Box:
    kind: Kind
    title: Phrase = BLANK
    texts: tuple[Phrase, ...] = ()
    number: str = ""
    page: str = ""
    rolls: bool = False  # It throws dice; or for a question, dice have decided it.
    marks: tuple[Mark, ...] = ()
    letter: str = ""
    is_open: bool = False  # The plain statements that follow may join it.


@dataclass(frozen=True)
class Arm:
    label: Phrase
    body: Body


@dataclass(frozen=True)
class Fork:
    """A question, and an arm for each answer. The arms that go on meet again beneath it."""

    question: Box
    arms: tuple[Arm, ...]
    is_ordered: bool = False  # More than one label may fit, and the first counts.


@dataclass(frozen=True)
class Frame:
    """A loop, or a called procedure drawn in place. A long one of those gets no outline."""

    kind: Literal["loop", "call"]
    heading: Box
    body: Body
    is_endless: bool = False  # Nothing comes after it.


@dataclass(frozen=True)
class Detail:
    """A part that is drawn in `full` if the page allows. Of those with the same key, only the first ever is."""

    key: Hashable
    brief: Body
    full: Body
    # The procedure's `own` text has the first claim on the page. A `told call` is one that a note stands in for.
    kind: Literal["own", "outcome", "aside", "call", "told call"] = "outcome"


Node = Box | Fork | Frame | Detail
Body = tuple[Node, ...]


def goes_on(body: Body) -> bool:
    """Whether an arrow leaves the foot of it."""
    match body[-1:]:
        case [Box(kind=kind)]:
            return kind not in ("end", "refusal", "leave", "return", "jump")
        case [Fork(arms=arms)]:
            return any(goes_on(arm.body) for arm in arms)
        case [Frame(is_endless=is_endless)]:
            return not is_endless
        case [Detail(kind="own", full=full)]:
            return goes_on(full)
    return True


def inside(node: Node) -> Sequence[Arm | Frame]:
    return node.arms if isinstance(node, Fork) else [node] if isinstance(node, Frame) else ()


def walk(body: Body) -> Iterator[Node]:
    """Each node before those inside it. Details are not looked into."""
    for node in body:
        yield node
        for inner in inside(node):
            yield from walk(inner.body)


def size(body: Body) -> int:
    return sum(1 for _ in walk(body))


def decides(body: Body, by_dice: bool = False) -> bool:
    """Whether it holds a decision, other than a requirement. `by_dice` asks for one that is rolled or has many arms."""
    for node in walk(body):
        if isinstance(node, Detail) and decides(node.full, by_dice):
            return True
        is_wanted = isinstance(node, Fork) and (not by_dice or node.question.rolls or len(node.arms) > 2)
        arms = node.arms if isinstance(node, Fork) and is_wanted else ()
        if any(arm.body and getattr(arm.body[0], "kind", "") != "refusal" for arm in arms):
            return True
    return False
