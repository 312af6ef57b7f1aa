"""Settles a traced chart: which details are drawn, which arm is the main line, and where each jump leads."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count, pairwise, product
from string import ascii_uppercase

from rulewright.documents.build.flowcharts.chart import (
    Arm,
    Body,
    Box,
    Detail,
    Fork,
    Frame,
    Node,
    decides,
    goes_on,
    inside,
    size,
    walk,
)
from rulewright.wording import words

_LONG_CALL = 16  # In nodes. A procedure of this size is the story itself, and not an aside in a frame.
_SMALL_ARM = 3  # In nodes. An arm of this size stays beside the others.


class Arrangement:
    """A chart with the details in `opened` drawn in full, and with every detail of its own if `is_whole`.

    If `is_flat`, long arms stand one after another, joined by letters, where they can be cut into columns.
    """

    def __init__(self, traced: Body, opened: Container[Hashable], is_whole: bool = True, is_flat: bool = False) -> None:
        self._opened, self._is_whole, self._is_flat = opened, is_whole, is_flat
        self._drawn: set[Hashable] = set()
        self._letters = map(str, count())  # They become letters at the end.
        self._forks = 0  # That hold the node at hand.
        self.closed: list[tuple[int, Detail]] = []  # The details that could be opened next, and in how many forks.
        self.idle: set[Hashable] = set()  # The procedures that are drawn, but without any of their decisions.
        self.body = _lettered(self._body(traced))

    def _body(self, body: Body) -> Body:
        return _merged([each for node in body for each in self._node(node)])

    def _node(self, node: Node) -> Iterator[Node]:
        match node:
            case Detail() if node.key in self._drawn:
                yield from self._body(node.brief)
            case Detail() if node.key in self._opened or (node.kind == "own" and self._is_whole):
                self._drawn.add(node.key)
                yield from (body := self._body(node.full))
                if node.kind in ("call", "told call") and not decides(body, by_dice=node.kind == "told call"):
                    self.idle.add(node.key)
            case Detail():
                self.closed.append((self._forks, node))
                yield from self._body(node.brief)
            case Fork():
                self._forks += 1
                arms = [Arm(arm.label, self._body(arm.body)) for arm in node.arms]
                self._forks -= 1
                yield from self._fork(node, arms) if any(arm.body for arm in arms) else ()
            case Frame():
                body = self._body(node.body)
                kind = "leave" if node.kind == "loop" else "return"
                letter = next(self._letters) if any(isinstance(n, Box) and n.kind == kind for n in walk(body)) else ""
                body = _mapped(body, partial(_aimed, kind, letter)) if letter else body
                is_framed = body and (node.kind == "loop" or size(body) < _LONG_CALL)
                yield from [replace(node, body=body)] if is_framed else body
                yield from [Box("spot", letter=letter)] if letter else ()
            case Box():
                yield node

    def _fork(self, fork: Fork, arms: list[Arm]) -> Iterator[Node]:
        """Where no two arms meet again, the one that goes on, or else the longest, becomes the main line."""
        onward = [arm for arm in arms if goes_on(arm.body)]
        long = [arm for arm in arms if size(arm.body) > (1 if self._is_flat else _SMALL_ARM)]
        main = max(onward if len(onward) == 1 else long, key=lambda arm: size(arm.body), default=None)
        if main not in long or (len(onward) > 1 and not self._is_flat):
            main = None
        later = [arm for arm in long if arm is not main] if self._is_flat else []
        if main is None and not later:
            yield replace(fork, arms=tuple(arms))
            return
        letters = {id(arm): next(self._letters) for arm in later}
        last = later[-1] if later else main
        meeting = next(self._letters) if any(arm is not last for arm in onward) else ""

        def closed(arm: Arm) -> Body:
            return (*arm.body, _jump(meeting)) if goes_on(arm.body) and arm is not last else arm.body

        stubs = (() if a is main else (_jump(letters[id(a)]),) if id(a) in letters else closed(a) for a in arms)
        yield replace(fork, arms=tuple(Arm(arm.label, stub) for arm, stub in zip(arms, stubs, strict=True)))
        yield from closed(main) if main else ()
        for arm in later:
            yield from (Box("spot", letter=letters[id(arm)]), *closed(arm))
        yield from [Box("spot", letter=meeting)] if meeting else ()


def _jump(letter: str) -> Box:
    return Box("jump", words("Go\u00a0to"), letter=letter)


def _aimed(kind: str, letter: str, box: Box) -> Body:
    is_meant = box.kind == kind
    return (replace(box, kind="jump", title=words(box.title, ": go\u00a0to"), letter=letter) if is_meant else box,)


def _lettered(body: Body) -> Body:
    """Letters run in the order that they are met, and spots that touch become one."""
    lines = [body, *(each.body for node in walk(body) for each in inside(node))]
    touching = ((a, b) for nodes in lines for a, b in pairwise(nodes) if isinstance(a, Box) and isinstance(b, Box))
    same: dict[str, str] = {}
    for first, second in touching:
        if first.kind == second.kind == "spot":
            same[second.letter] = same.get(first.letter, first.letter)
    met = dict.fromkeys(same.get(n.letter, n.letter) for n in walk(body) if isinstance(n, Box) and n.letter)
    alphabet = ("".join(each) for length in count(1) for each in product(ascii_uppercase, repeat=length))
    letters = dict(zip(met, alphabet, strict=False))

    def changed(box: Box) -> Body:
        if box.kind == "spot" and box.letter in same:
            return ()
        return (replace(box, letter=letters[same.get(box.letter, box.letter)]) if box.letter else box,)

    return _mapped(body, changed) if letters else body


def _mapped(body: Body, change: Callable[[Box], Body]) -> Body:
    def mapped(node: Node) -> Body:
        if isinstance(node, Fork):
            return (replace(node, arms=tuple(Arm(arm.label, _mapped(arm.body, change)) for arm in node.arms)),)
        if isinstance(node, Frame):
            return (replace(node, body=_mapped(node.body, change)),)
        return change(node) if isinstance(node, Box) else (node,)

    return tuple(each for node in body for each in mapped(node))


def _merged(nodes: list[Node]) -> Body:
    """Plain statements share a box, with each other and with the label of their step."""
    merged: list[Node] = []
    for node in nodes:
        last = merged[-1] if merged else None
        is_plain = isinstance(node, Box) and node.is_open and not (node.title or node.page)
        if is_plain and isinstance(node, Box) and isinstance(last, Box) and last.is_open and len(last.texts) < 12:
            merged[-1] = replace(last, texts=last.texts + node.texts, rolls=last.rolls or node.rolls)
        else:
            merged.append(node)
    return tuple(merged)
