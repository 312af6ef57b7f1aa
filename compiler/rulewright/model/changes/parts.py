"""Breaks a declaration into a tree of parts, and pairs those of two versions.

Whatever is not a part of its own stays a field of the part that holds it. So if all parts are paired, none has moved
and no field differs, the two versions are the same.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from rulewright import model
from rulewright.model.changes.meaning import PROSE, Meaning, meaning, meanings, measure
from rulewright.runtime.values import folded

CELL = "cell "  # With a column's name after it, a field of a row or a member.

# The fields that hold parts, with the kind of each. Order counts within one such list.
_LISTS = {
    "parameters": "parameter",
    "keys": "key",
    "columns": "column",
    "results": "result",
    "fields": "field",
    "members": "member",
    "rows": "row",
    "lines": "line",
    "body": "statement",
}


@dataclass(eq=False)
class Part:
    """The declaration itself, or a parameter, key, column, result, field, member, row, case, line, requirement, step
    or statement. Each branch of an `if` is a statement."""

    kind: str
    node: model.Node
    fields: dict[str, Meaning]
    name: str | None = None  # What it is paired by, where it has a name or a label.
    parent: Part | None = None
    holder: str = ""  # The field of its parent that lists it.
    place: int = 0  # In that list.
    previous: Part | None = None
    inner: list[Part] = field(default_factory=list)

    def walk(self) -> Iterator[Part]:
        pending = [self]
        while pending:
            yield (part := pending.pop())
            pending += reversed(part.inner)

    @property
    def meaning(self) -> tuple[Meaning, ...]:
        return tuple(value for name, value in self.fields.items() if name not in PROSE)

    @property
    def scope(self) -> Part:
        """The step that it is in, or else the declaration."""
        part = self.parent or self
        while part.parent and part.kind != "step":
            part = part.parent
        return part


@dataclass(eq=False)
class Pair:
    """One part in two versions. It has no `old` if it is added, and no `new` if it is removed."""

    old: Part | None
    new: Part | None
    fields: frozenset[str] = frozenset()  # Those that differ.
    is_moved: bool = False
    earlier: tuple[Part, ...] = ()  # For a row whose keys no row had, all that held some of them. `old` is the first.

    @property
    def part(self) -> Part:
        part = self.new or self.old
        assert part
        return part

    @property
    def alters(self) -> bool:
        """Whether a result can differ for it."""
        return not (self.old and self.new) or self.is_moved or bool(self.fields - PROSE)


def parts_of(rules: model.RuleSet, declaration: model.Declaration) -> Part:
    root = Part("declaration", declaration, meanings(declaration, declaration, _lists(declaration)), "")
    root.fields["kind"] = (("kind", model.keyword_of(declaration)),)
    if isinstance(declaration, model.UnitDeclaration):
        root.fields["unit"] = meaning(declaration.unit.spellings, declaration, "spelling")
    if isinstance(declaration, model.Formula):
        root.fields["type"] = measure(declaration.type)
        if isinstance(cases := declaration.value, model.Cases) and not cases.inline:
            root.fields["value"] = tuple(t for m in meanings(cases, declaration, ["cases"]).values() for t in m)
            _adopt(root, "cases", [Part("case", case, meanings(case, declaration)) for case in cases.cases])
    _grow(rules, declaration, root)
    return root


def paired(old: Part, new: Part) -> list[Pair]:
    """All parts but rows: those of the new version in order, then those that are removed."""
    olds, news = ([part for part in root.walk() if part.kind != "row"] for root in (old, new))
    former: dict[Part, Part] = {}
    named = [[part for part in parts if part.name is not None] for parts in (olds, news)]
    match(named[0], named[1], lambda part: (part.kind, part.name), former)
    scopes: dict[str | None, tuple[list[Part], list[Part]]] = defaultdict(lambda: ([], []))
    for side, parts in enumerate((olds, news)):
        for part in (part for part in parts if part.name is None):
            scopes[part.scope.name][side].append(part)
    for before, after in scopes.values():
        _match_unnamed(before, after, former)
    lists: dict[tuple[Part | None, str], list[tuple[Part, Part]]] = defaultdict(list)
    moved = set()
    for part in (part for part in news[1:] if part in former and part.kind != "key"):
        if part.parent and former.get(part.parent) is former[part].parent:
            lists[part.parent, part.holder].append((former[part], part))
        else:
            moved.add(part)
    moved.update(part for pairs in lists.values() for part in out_of_order(pairs))
    found = [Pair(was := former.get(p), p, differing(was, p) if was else frozenset(), p in moved) for p in news]
    kept = set(former.values())
    return found + [Pair(part, None) for part in olds if part not in kept]


def differing(old: Part, new: Part) -> frozenset[str]:
    names = {name for name in old.fields.keys() | new.fields.keys() if old.fields.get(name) != new.fields.get(name)}
    if (heading := _typed_heading(new)) and heading == _typed_heading(old):
        names.discard("type")  # It is declared as before, or else inferred from what counts elsewhere.
    if old.node.span == new.node.span:
        names.discard("sections")  # An untouched sheet only follows what the rules have gained or lost.
    if getattr(new.node, "note", None) is None:
        names.discard("note")  # A replacement need not repeat a note.
    return frozenset(names)


def _typed_heading(part: Part) -> str:
    """For a column or a formula, the text that would declare its type."""
    source, start, end = part.node.span
    if isinstance(part.node, model.Formula):
        return source.text[start : part.node.value.span.start]
    return source.text[start:end] if part.kind == "column" else ""


def out_of_order(pairs: Sequence[tuple[Part, Part]]) -> set[Part]:
    """The fewest new parts that must have moved. Where there is a choice, they are labelled ones, newly written."""
    ends: list[int] = []  # For each length, the least place at which a rising run can end.
    runs: list[tuple[Part, object]] = []
    for old, new in pairs:
        for _ in range(2 + (new.name is None) + (old.node.span == new.node.span)):
            length = bisect_right(ends, old.place)
            ends[length : length + 1] = [old.place]
            runs[length : length + 1] = [(new, runs[length - 1] if length else None)]
    moved = {new for _, new in pairs}
    run: object = runs[-1] if runs else None
    while isinstance(run, tuple):
        moved.discard(run[0])
        run = run[1]
    return moved


def _lists(node: model.Node) -> dict[str, str]:
    return {holder: kind for holder, kind in _LISTS.items() if isinstance(getattr(node, holder, None), tuple)}


def _grow(rules: model.RuleSet, owner: model.Declaration, parent: Part) -> None:
    for holder, kind in _lists(parent.node).items():
        for part in _adopt(parent, holder, list(_listed(rules, owner, kind, getattr(parent.node, holder)))):
            if part.kind == "requirement" and parent.parent and holder == "body":
                part.kind, part.name = "statement", None
            if kind in ("line", "statement"):
                _grow(rules, owner, part)


def _adopt(parent: Part, holder: str, parts: list[Part]) -> list[Part]:
    for place, part in enumerate(parts):
        part.parent, part.holder, part.place, part.previous = parent, holder, place, parts[place - 1] if place else None
    parent.inner += parts
    return parts


def _listed(rules: model.RuleSet, owner: model.Declaration, kind: str, nodes: Sequence[object]) -> Iterator[Part]:
    for node in nodes:
        if isinstance(node, model.If):
            for branch in node.branches:
                rest = meanings(node, owner, ["branches"]) | {"opens": meaning(branch is node.branches[0], owner)}
                yield Part(kind, branch, meanings(branch, owner, _lists(branch)) | rest)
        elif isinstance(node, model.Member) and isinstance(owner, model.Choice):
            row = owner.rows[node.position] if owner.rows else model.Row(node.span, (), ())
            fields = _cells(owner, row) | {"spelling": meaning(node.spelling, owner, "spelling")}
            yield Part(kind, row, fields, node.name)
        elif isinstance(node, model.Row) and isinstance(owner, model.Table):
            yield Part(kind, node, _cells(owner, node))
        elif isinstance(node, model.KeyColumn):
            yield Part(kind, node, meanings(node, owner, ["parameter"]), node.parameter.name)
        elif isinstance(node, model.Slot):
            yield Part(kind, node, _slot(rules, owner, kind, node), node.name)
        elif isinstance(node, model.Node) and not isinstance(node, model.Row):
            yield _labelled(owner, kind, node)


def _labelled(owner: model.Declaration, kind: str, node: model.Node) -> Part:
    fields = meanings(node, owner, _lists(node)) | {"node": (("node", type(node).__name__),)}
    label: str | None = getattr(node, "label", None)
    if isinstance(node, model.Require) and isinstance(node.test, model.Call) and not node.reason:
        label, fields["label"] = node.test.item, ()  # Its label is only its condition's title.
    elif isinstance(owner, model.Condition) and label == owner.title:
        label, fields["label"] = "(title)", ()
    kind = "step" if isinstance(node, model.Step) else "requirement" if isinstance(node, model.Require) else kind
    return Part(kind, node, fields, label and folded(label))


def _slot(rules: model.RuleSet, owner: model.Declaration, kind: str, slot: model.Slot) -> dict[str, Meaning]:
    fields = meanings(slot, owner)
    if kind == "column":
        fields["type"] = measure(slot.type) + meaning((slot.type.low, slot.type.high), owner, "bound")
    elif fact := slot.is_fact and rules.facts.get(slot.name):
        # What it takes from its fact counts there.
        fields["type"] = () if slot.type in (fact.type, fact.type.unbounded) else fields["type"]
        fields["title"] = () if slot.title == fact.title else fields["title"]
    return fields


def _cells(owner: model.Table | model.Choice, row: model.Row) -> dict[str, Meaning]:
    """Keys only tell which row it is. A table's one column is the same one, whatever it is called."""
    is_alone = isinstance(owner, model.Table) and len(owner.columns) == 1
    names = [""] if is_alone else [column.name for column in owner.columns]
    cells = {CELL + name: meaning(cell, owner) for name, cell in zip(names, row.cells, strict=True)}
    keys = tuple(t for key in row.keys for found in meanings(key, owner, ["keys"]).values() for t in found)
    return meanings(row, owner, ["keys", "cells", "kind"]) | cells | {"key": keys}


def _match_unnamed(olds: list[Part], news: list[Part], former: dict[Part, Part]) -> None:
    """Those at each end that are the same, then any that are the same, then any of one sort."""

    def sort(part: Part) -> Hashable:
        return type(part.node).__name__, getattr(part.node, "name", "")

    def around(part: Part) -> Hashable:
        return part.parent and (part.parent.name if part.parent.name is not None else part.parent.meaning)

    for _ in ("end", "start"):
        while olds and news and (olds[-1].meaning, around(olds[-1])) == (news[-1].meaning, around(news[-1])):
            former[news.pop()] = olds.pop()
        olds.reverse()
        news.reverse()
    keys: list[Callable[[Part], Hashable]] = [lambda p: (p.meaning, around(p)), lambda p: p.meaning, sort]
    for key in keys:
        olds, news = match(olds, news, key, former)


def match(
    olds: list[Part], news: list[Part], key: Callable[[Part], Hashable], former: dict[Part, Part]
) -> tuple[list[Part], list[Part]]:
    """Pairs parts that have equal keys, in order. Gives those that are left on each side."""
    waiting: dict[Hashable, deque[Part]] = defaultdict(deque)
    for part in olds:
        waiting[key(part)].append(part)
    for part in news:
        if queue := waiting.get(key(part)):
            former[part] = queue.popleft()
    left = {part for queue in waiting.values() for part in queue}
    return [part for part in olds if part in left], [part for part in news if part not in former]
