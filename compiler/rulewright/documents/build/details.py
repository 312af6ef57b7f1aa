"""Puts the parts that `model.changes` found to differ into words, for `diff` and for the marks on a sheet.

The old and the new never read the same: where words leave a difference out, the source is quoted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from rulewright import model
from rulewright.documents.tree import percent
from rulewright.model.changes import Change, Pair, Part
from rulewright.model.changes.meaning import PROSE, contrast
from rulewright.model.changes.parts import CELL
from rulewright.model.changes.rows import WEIGHT
from rulewright.wording import Wording, real_signs, row_keys, title_of, type_in_words

Action = Literal["added", "changed", "removed"]

_OPTIONS = {
    "first_match": "first match",
    "is_grid": "a grid",
    "shows_chances": "with chances",
    "is_weighted": "weighted",
}
_TOGETHER = {"parameter": "parameters", "key": "keys", "case": "value"}  # Parts that are said as one list.
_VALUED = (model.Fact, model.Formula, model.UnitDeclaration, model.Sheet)


@dataclass(frozen=True)
class Detail:
    """A part of a declaration that is added, changed or removed. A line inside another is indented by two spaces."""

    action: Action
    part: str
    label: str  # Empty where the declaration has only one such part.
    before: tuple[str, ...]
    after: tuple[str, ...]
    pairs: tuple[Pair, ...]  # What it tells of.
    place: str = ""  # Where it has been put: 'after "Smoke"'.
    brief: str = ""  # All of the change in a few words, where those are clearer: "weight 2 → 5 (66.7% → 83.3%)".

    @property
    def name(self) -> str:
        label = f'"{self.label}"' if self.part in ("line", "step", "requirement") else self.label
        return f"{self.part} {label}".strip()


class Teller:
    """Words the differences in one declaration."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.old, self.new = Wording(change.old_rules, change.old), Wording(change.new_rules, change.new)
        self.pair_of = {part: pair for pair in reversed(change.pairs) for part in (pair.old, pair.new) if part}
        self.is_weighted = all(getattr(each, "is_weighted", False) for each in (change.old, change.new) if each)

    def details(self, pairs: Sequence[Pair]) -> Iterator[Detail]:
        groups: dict[Pair | str, list[Pair]] = {}
        for pair in sorted(pairs, key=lambda pair: pair.part.kind != "parameter"):
            part = pair.part
            if not self.change.old and _goes_without_saying(self.change.subject, part):
                continue
            if part.kind == "declaration":
                for name in self._own_parts(pair):
                    groups.setdefault(name, []).append(pair)
            elif part.kind == "statement":
                groups.setdefault(self.pair_of[part.scope] if part.scope.parent else "statements", []).append(pair)
            else:
                groups.setdefault(_TOGETHER.get(part.kind, pair), []).append(pair)
        for key, group in groups.items():
            label = place = brief = ""
            if isinstance(key, str):
                name, (before, after) = key, self._whole(key, group)
                is_there = bool(before), bool(after)
            else:
                name, label, (before, after) = key.part.kind, self._label(key), self._single(key, group)
                is_there = bool(key.old), bool(key.new)
                brief = self.reweighed(key) if key.fields == {WEIGHT} and not key.is_moved else ""
                is_placed = name in ("line", "step") and self.change.old and not (key.old or self.change.builds_on)
                place = self.place(key.new, self.new) if key.new and (key.is_moved or is_placed) else ""
            if before == after and all(is_there) and (unsaid := next((p for p in group if p.alters), None)):
                was, now = _told_apart(unsaid)
                before, after = [*before, was], [*after, now]
            if any(is_there):
                action: Action = "changed" if all(is_there) else "added" if is_there[1] else "removed"
                yield Detail(action, name, label, tuple(before), tuple(after), tuple(group), place, brief)

    def place(self, part: Part, wording: Wording) -> str:
        """Where a part stands: 'after "Smoke"', 'first in "Cover"'."""
        inside = f" in {self._named(part.parent, wording)}" if part.parent and part.parent.parent else ""
        if not part.previous:
            return f"first{inside}"
        pair = self.pair_of[part]
        has_left = (
            pair.old and pair.new and pair.old.parent and self.pair_of[pair.old.parent].new is not pair.new.parent
        )
        return f"after {self._named(part.previous, wording)}{inside if has_left else ''}"

    def places(self, pair: Pair) -> tuple[str, str]:
        """Where a part that has moved was, and is."""
        assert pair.old and pair.new
        was, now = self.place(pair.old, self.old), self.place(pair.new, self.new)
        return (f"{was}, in its old place", f"{now}, in its new place") if was == now else (was, now)

    def said(self, pair: Pair) -> tuple[str, str]:
        """A part's own words in each version, without the parts inside it."""
        was = _words(self.old, pair.old) if pair.old else ""
        now = _words(self.new, pair.new) if pair.new else ""
        if was == now and pair.fields - PROSE:
            was, now = (f"{was} {more}".strip() for more in _told_apart(pair))
        return was, now

    def reweighed(self, pair: Pair) -> str:
        """What has become of a row's weight. Empty if it is the same."""
        if not (pair.old and pair.new and WEIGHT in pair.fields):
            return ""
        (was, old_chance), (now, new_chance) = _weight(self.old, pair.old), _weight(self.new, pair.new)
        return f"weight {was} → {now} ({old_chance} → {new_chance})" if now else "out of play"

    def old_weight(self, pair: Pair) -> str:
        """The same, to follow the "was" of a mark."""
        if not (pair.old and pair.new and WEIGHT in pair.fields):
            return ""
        return f"{_weight_said(self.old, pair.old)}, now {_weight_said(self.new, pair.new).removeprefix('weight ')}"

    def _own_parts(self, pair: Pair) -> Iterator[str]:
        """What differs in the declaration itself, by the name under which each is listed."""
        fields = pair.fields if pair.old else ("value", "dice", "first_match")
        is_recast = type(self.change.old) is not type(self.change.new)
        valued = [each for each in (self.change.old, self.change.new) if isinstance(each, _VALUED)]
        names = {}
        for name in sorted(set(fields) - {"note"}):
            if name in ("title", "page", "kind", "dice", "reads_as"):
                names[name] = 0
            elif name in _OPTIONS:
                names["options"] = 1
            elif valued or not (is_recast or name == "value"):
                names["value" if valued else name] = 2
        return iter(sorted(names, key=lambda name: (name != "title", names[name])))

    def _whole(self, name: str, pairs: list[Pair]) -> tuple[list[str], list[str]]:
        root = self.change.pairs[0]
        if name == "statements":
            return self._statements(root, pairs)
        if name in ("parameters", "keys") or (name == "value" and self._has_cases(root)):
            return self._listed(root.old, self.old, name), self._listed(root.new, self.new, name)
        was, now = (_own(w, part, name) if part else [] for w, part in ((self.old, root.old), (self.new, root.new)))
        if name == "value" and "type" in root.fields and "value" not in root.fields and was == now:
            was, now = ([f"{was[0]} ({_type(w, w.owner)})"] for w in (self.old, self.new))
        return was, now

    def _has_cases(self, root: Pair) -> bool:
        return any(part and part.inner and part.inner[0].kind == "case" for part in (root.old, root.new))

    def _listed(self, root: Part | None, wording: Wording, name: str) -> list[str]:
        parts = [part for part in (root.inner if root else ()) if _TOGETHER.get(part.kind) == name]
        if root and isinstance(root.node, model.Table) and root.node.dice:  # Its roll is listed as its dice.
            parts = [part for part in parts if part.name != "total"]
        if root and name == "value" and not parts:
            return _own(wording, root, name)
        return [self.said(self.pair_of[part])[wording is self.new] for part in parts]

    def _single(self, pair: Pair, pairs: list[Pair]) -> tuple[list[str], list[str]]:
        if pair.part.kind == "step":
            before, after = self._statements(pair, pairs)
        elif pair.part.kind in ("row", "member"):
            before, after = self._weighted(pair) if self.is_weighted else self._cells(pair)
        else:
            before, after = ([said] if said else [] for said in self.said(pair))
        if pair.is_moved:
            was, now = self.places(pair)
            before, after = _placed(before, was), _placed(after, now)
        return before, after

    def _statements(self, scope: Pair, pairs: list[Pair]) -> tuple[list[str], list[str]]:
        """A step inside is a part of its own, which is named here only if a statement may have moved past it."""
        has_moves = any(pair.is_moved for pair in pairs if pair is not scope)

        def lines(part: Part, side: int, depth: int) -> Iterator[str]:
            for inner in part.inner:
                if inner.kind == "statement":
                    yield "  " * depth + self.said(self.pair_of[inner])[side]
                    yield from lines(inner, side, depth + 1)
                elif has_moves and inner.holder == "body":
                    yield "  " * depth + f"({inner.kind} {self._named(inner, (self.old, self.new)[side])})"

        return [*lines(scope.old, 0, 0)] if scope.old else [], [*lines(scope.new, 1, 0)] if scope.new else []

    def _cells(self, pair: Pair) -> tuple[list[str], list[str]]:
        """Only the cells that differ. Where they do not show the change, each has the keys that it is for."""
        after = cells_said(self.new, pair.new) if pair.new else {}
        olds = {row: cells_said(self.old, row) for row in pair.earlier or ([pair.old] if pair.old else [])}
        if not (pair.old and pair.new):
            return [said for cells in olds.values() for said in cells.values()], [*after.values()]
        wanted = (pair.fields & after.keys()) or (after.keys() if pair.earlier or pair.is_moved else set())
        now = [said for name, said in after.items() if name in wanted]
        given = {
            row: [s for name, s in cells.items() if name in wanted or name not in after] for row, cells in olds.items()
        }
        if pair.earlier and any(was == now or was != given[pair.old] for was in given.values()):
            keyed = [f"{said} (for {_label(self.old, row)})" for row, was in given.items() for said in was]
            return keyed, [f"{said} (for {_label(self.new, pair.new)})" for said in now]
        was = given[pair.old] if now else []
        if "spelling" in pair.fields:
            return [_label(self.old, pair.old), *was], [_label(self.new, pair.new), *now]
        return was, now

    def _weighted(self, pair: Pair) -> tuple[list[str], list[str]]:
        """A weighted row is named by its first result, and has its weight before its other cells."""
        before, after = self._cells(pair)
        is_whole = not (pair.old and pair.new)
        for said, wording, row in ((before, self.old, pair.old), (after, self.new, pair.new)):
            if row and (is_whole or WEIGHT in pair.fields):
                said[:is_whole] = [_weight_said(wording, row)]
        return before, after

    def _label(self, pair: Pair) -> str:
        return self._title(self.new if pair.new else self.old, pair.part)

    def _title(self, wording: Wording, part: Part) -> str:
        row = part.node
        return (
            _cell(wording, row.cells[0]) if self.is_weighted and isinstance(row, model.Row) else _label(wording, part)
        )

    def _named(self, part: Part, wording: Wording) -> str:
        is_labelled = part.name is not None or part.kind == "row"
        return f'"{self._title(wording, part) if is_labelled else _words(wording, part).rstrip(":")}"'


def cells_said(wording: Wording, part: Part) -> dict[str, str]:
    """The cells of a row or a member, by their fields."""
    owner, row = wording.owner, part.node
    assert isinstance(owner, model.Table | model.Choice) and isinstance(row, model.Row)
    names = [name for name in part.fields if name.startswith(CELL)]
    said = {}
    for name, column, cell in zip(names, owner.columns, row.cells, strict=True):
        said[name] = _cell(wording, cell) if name == CELL else f"{column.title}: {_cell(wording, cell)}"
    return said


def _cell(wording: Wording, cell: model.Cell) -> str:
    return str(wording.inset(cell.value)) if "{" in cell.text else real_signs(cell.text) or "nothing"


def _weight(wording: Wording, part: Part) -> tuple[int, str]:
    """A row's weight, and its chance."""
    table, row = wording.owner, part.node
    assert isinstance(table, model.Table) and table.dice and isinstance(row, model.Row)
    weight = model.weight_of(table, row)
    return weight, percent(Fraction(weight, table.dice.sides))


def _weight_said(wording: Wording, part: Part) -> str:
    weight, chance = _weight(wording, part)
    return f"weight {weight} ({chance})" if weight else "out of play"


def outgrown_tosses(change: Change) -> frozenset[int]:
    """By `id`, the rolls on tables whose two rows printed in place, and that have more now. Only those are marked."""

    def has_grown(key: str) -> bool:
        old, new = (rules.items.get(key) for rules in (change.old_rules, change.new_rules))
        return isinstance(old, model.Table) and isinstance(new, model.Table) and len(old.rows) == 2 < len(new.rows)

    calls = (node for node in model.walk(change.old, change.new) if isinstance(node, model.Call))
    return frozenset(
        id(call) for call in calls if [a.name for a in call.arguments] == ["total"] and has_grown(call.item)
    )


def _placed(lines: list[str], place: str) -> list[str]:
    return [f"{lines[0]} ({place})"] if len(lines) == 1 else [f"({place})", *lines]


def _goes_without_saying(owner: model.Declaration, part: Part) -> bool:
    """Whether the rows of a new table or choice show all there is to know of a part of its heading."""
    if isinstance(owner, model.Table | model.Choice) and isinstance(part.node, model.Slot):
        return not (part.node.default or part.node.type.unit)
    return part.kind == "key"


def _label(wording: Wording, part: Part) -> str:
    owner, node = wording.owner, part.node
    if isinstance(node, model.Row) and isinstance(owner, model.Table):
        return real_signs(row_keys(owner, node))
    if isinstance(owner, model.Choice) and part.kind == "member":
        return owner.members[part.place].spelling
    return node.title if isinstance(node, model.Slot) else getattr(node, "label", "")


def _words(wording: Wording, part: Part) -> str:
    node = part.node
    match node:
        case model.Slot():
            typed = _typed(wording, node)
            return f"{node.title} ({typed})" if part.kind == "parameter" else typed
        case model.KeyColumn():
            return f"{node.parameter.title} {node.step}".strip()
        case model.Case():
            value = wording.phrase(node.value)
            return f"{value} when {wording.test(node.test).phrase}" if node.test else f"otherwise {value}"
        case model.Require() if part.kind == "requirement":
            return f"requires {wording.requirement(node.test)}"
        case model.Line() | model.Group():
            is_test = isinstance(node, model.Line) and isinstance(wording.owner, model.Condition)
            said = wording.requirement(node.value) if is_test else wording.line_value(node)  # type: ignore[union-attr]
            when = f" when {wording.test(node.when).phrase}" if node.when else ""
            return f"{said or 'a group of lines'}{when}"
        case model.Branch(test=model.Expression() as test) if part.fields["opens"] != _OPENS:
            return f"Otherwise, if {wording.test(test).phrase}:"
        case model.Branch() | model.Loop():
            return f"{wording.statement(node)}:"
        case model.Assign() | model.Stop() | model.StopRepeating() | model.Require():
            return str(wording.statement(node))
    return ""


_OPENS = (("value", "yes"),)


def _own(wording: Wording, root: Part, name: str) -> list[str]:
    """One of the things that a declaration has besides its parts."""
    node = root.node
    match name, node:
        case "value", model.Fact():
            return [_typed(wording, node)]
        case "value", model.Formula():
            return [str(wording.phrase(node.value))]
        case "value", model.UnitDeclaration():
            return [str(wording.phrase(node.size)) if node.size else "a new kind of unit"]
        case "value", model.Sheet():
            lists = [(section.title, ", ".join(map(_sheet_part, section.parts))) for section in node.sections]
            return [f"{title}: {parts}" if title else parts for title, parts in lists]
        case "options", model.Table():
            options = ", ".join(said for option, said in _OPTIONS.items() if getattr(node, option))
            return [options] if options else []
        case "dice", model.Table():
            return [real_signs(str(node.dice))] if node.dice else []
        case "value" | "options" | "dice", _:
            return []
    return [" ".join(str(value or "none") for _, value in root.fields.get(name, ()))]


def _type(wording: Wording, typed: Any) -> str:
    return real_signs(type_in_words(wording.rules, typed.type))


def _typed(wording: Wording, slot: model.Slot | model.Fact) -> str:
    return _type(wording, slot) + (f", by default {wording.phrase(slot.default)}" if slot.default else "")


def _sheet_part(part: model.SheetPart) -> str:
    remarks = [*([] if part.kind == "item" else [part.kind]), *(["wide"] if part.is_wide else []), *part.picks]
    return title_of(part.subject) + (f" ({', '.join(remarks)})" if remarks else "")


def _told_apart(pair: Pair) -> tuple[str, str]:
    """The source of two versions of a part; or if that is the same too, the first thing that differs in the model."""
    fields = sorted(pair.fields - PROSE)
    if not (pair.old and pair.new and fields):
        return "(in the old order)", "(in a new order)"
    was, now = (_source(part, fields) for part in (pair.old, pair.new))
    if was and now and was != now:
        return f"(written “{was}”)", f"(written “{now}”)"
    was, now = contrast(pair.old.fields.get(fields[0], ()), pair.new.fields.get(fields[0], ()))
    return f"({was or 'nothing more'})", f"({now or 'nothing more'})"


def _source(part: Part, fields: list[str]) -> str:
    node = part.node
    if isinstance(node, model.Row):
        cells = zip((name for name in part.fields if name.startswith(CELL)), node.cells, strict=True)
        return " | ".join(cell.text for name, cell in cells if name in fields)
    held = [value for name in fields if isinstance(value := getattr(node, name, None), model.Node)]
    return " ".join(" ".join(each.span.text for each in (held if len(held) == len(fields) else [node])).split())
