"""What a variant changes, as data in the game's own words: `compare(base, variant)` takes the two checked models.

The two must come from one reading, so that what the variant leaves alone has the very same spans in both. Only what
a variant wrote is listed, not its effects elsewhere: a rule that reads a replaced constant has not itself changed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rulewright import model
from rulewright.model.boxes import Box, boxes_without, extent
from rulewright.printing.diff.pieces import Piece, Said, cell_said, keys_text, pieces
from rulewright.printing.known import known_values
from rulewright.source import Span
from rulewright.wording import Phrase, Wording, title_of, words

Action = Literal["added", "changed", "removed"]
_Pieces = dict[tuple[str, str, int], Piece]  # By part and label, and a count for the few that can share a label.


@dataclass(frozen=True)
class Detail:
    """A part of a declaration that is added, changed or removed."""

    action: Action
    part: str  # As in `Piece.part`, or title or page.
    label: str  # Empty where the declaration has only one such part.
    before: tuple[Said, ...] = ()
    after: tuple[Said, ...] = ()
    place: str = ""  # Where a line or a step has been put: 'after "Smoke"'.
    notes: tuple[Phrase, ...] = ()


@dataclass(frozen=True)
class Change:
    action: Action
    subject: model.Declaration  # The variant's; or the base's, if it is removed.
    variants: tuple[str, ...]  # The titles of those that had a hand in it.
    details: tuple[Detail, ...] = ()  # For one that is added, all of its parts.
    notes: tuple[Phrase, ...] = ()

    @property
    def kind(self) -> str:
        return model.keyword_of(self.subject)

    @property
    def title(self) -> str:
        return title_of(self.subject)


@dataclass(frozen=True)
class Catch:
    """A row of the base's, such as `any` or `otherwise`, that takes a new member although nobody has said so."""

    choice: model.Choice
    member: model.Member
    table: model.Table
    row: str
    result: tuple[Said, ...]


@dataclass(frozen=True)
class Comparison:
    notes: tuple[Phrase, ...]  # The variants' opening notes.
    changes: tuple[Change, ...]  # In print order, with what is removed last.
    catches: tuple[Catch, ...]


def compare(base: model.RuleSet, variant: model.RuleSet) -> Comparison:
    comparer = _Comparer(base, variant)
    old, new = _by_identity(base), _by_identity(variant)
    changes = [comparer.change(old.get(key), declaration) for key, declaration in new.items()]
    changes += [comparer.removal(declaration) for key, declaration in old.items() if key not in new]
    notes = (note for layer, note in variant.notes.items() if layer not in base.layers)
    opening = tuple(paragraph for note in notes for paragraph in _paragraphs(variant, note))
    return Comparison(opening, tuple(filter(None, changes)), tuple(comparer.catches()))


class _Comparer:
    def __init__(self, base: model.RuleSet, variant: model.RuleSet) -> None:
        self.base = base
        self.variant = variant
        self._base_sources = {source for layer in base.layers for source in layer.sources}
        self._removals = [removal for removal in variant.removals if self._is_new(removal.span)]

    def change(self, old: model.Declaration | None, new: model.Declaration) -> Change | None:
        if isinstance(old, model.Table) and isinstance(new, model.Table) and old.span == new.span:
            details = list(self._row_details(old, new))
            nodes: list[model.Node] = [cell for row in new.rows for cell in row.cells]
        else:
            before = self._pieces(self.base, old) if old else {}
            after = self._pieces(self.variant, new)
            nodes = [node for piece in after.values() for node in piece.nodes]
            details = [*_heading_details(old, new), *self._details(new, before, after)]
        notes = self._new_notes(old.note if old else None, new.note, new)
        # A requirement inside a step has no detail of its own to carry the note on its removal.
        listed = {"", *(detail.label.casefold() for detail in details if detail.action == "removed")}
        notes += self._why([r for r in self._removals if r.name == new.name and r.label.casefold() not in listed])
        if old and not (details or notes):
            return None
        spans = [node.span for node in (new, *nodes, *(r for r in self._removals if r.name == new.name and r.label))]
        return Change("changed" if old else "added", new, self._authors(spans), tuple(details), notes)

    def removal(self, old: model.Declaration) -> Change:
        removals = [removal for removal in self._removals if (removal.name, removal.label) == (old.name, "")]
        return Change("removed", old, self._authors(removal.span for removal in removals), (), self._why(removals))

    def catches(self) -> Iterator[Catch]:
        for table in self.variant.contents:
            if isinstance(table, model.Table):
                for index, column in enumerate(table.keys):
                    name = column.parameter.type.name
                    if name in self.base.choices and name in self.variant.choices:
                        known = {member.name for member in self.base.choices[name].members}
                        choice = self.variant.choices[name]
                        for member in (member for member in choice.members if member.name not in known):
                            yield from self._catches(table, index, choice, member)

    def _catches(self, table: model.Table, index: int, choice: model.Choice, member: model.Member) -> Iterator[Catch]:
        wording = Wording(self.variant, table)
        lookup = _Lookup(self.variant, table)
        box = list(lookup.reach)
        box[index] = model.whole_keys([member.position])
        for row in lookup.rows_for(box):
            if not any(self._is_new(cell.span) for cell in row.cells):
                result = (cell_said(wording, *pair) for pair in zip(table.columns, row.cells, strict=True))
                yield Catch(choice, member, table, keys_text(table, row), tuple(result))

    def _pieces(self, rules: model.RuleSet, declaration: model.Declaration) -> _Pieces:
        counts: Counter[tuple[str, str]] = Counter()
        keyed = {}
        for piece in pieces(rules, declaration):
            key = piece.part, piece.label.casefold()
            counts[key] += 1
            keyed[(*key, counts[key])] = piece
        return keyed

    def _details(self, owner: model.Declaration, before: _Pieces, after: _Pieces) -> Iterator[Detail]:
        old_order, new_order = _predecessors(before, after), _predecessors(after, before)
        for key, new in after.items():
            old = before.get(key)
            notes = self._new_notes(old.note if old else None, new.note, owner)
            if old is None:
                yield Detail("added", new.part, new.label, (), new.said, new.place if before else "", notes)
            elif [node.span for node in old.nodes] != [node.span for node in new.nodes]:
                place = new.place if old_order[key] != new_order[key] else ""
                # Words can leave a difference out, so what a variant has singled out is listed even if it reads alike.
                is_singled_out = new.part == "value" or not self._is_new(owner.span)
                if place or notes or old.said != new.said or is_singled_out:
                    was, now = _differing(old.said, new.said) if new.part in ("row", "member") else (old.said, new.said)
                    yield Detail("changed", new.part, new.label, was, now, place, notes)
        # A replacement that reads `original` still has all that it does not repeat.
        builds_on = self._is_new(owner.span) and owner.name in self.variant.originals
        for key, old in before.items():
            if key not in after and not (builds_on and old.part in ("line", "requirement", "step", "row")):
                why = self._why([r for r in self._removals if (r.name, r.label.casefold()) == (owner.name, key[1])])
                yield Detail("removed", old.part, old.label, old.said, (), "", why if key[1] else ())

    def _row_details(self, old: model.Table, new: model.Table) -> Iterator[Detail]:
        """Each row that a variant has written in, beside what the base gave for the same keys."""
        old_wording, new_wording = Wording(self.base, old), Wording(self.variant, new)
        lookup = None
        for row in new.rows:
            written = [index for index, cell in enumerate(row.cells) if self._is_new(cell.span)]
            if not written:
                continue
            lookup = lookup or _Lookup(self.base, old)
            earlier = lookup.rows_for(key.keys for key in row.keys)
            earlier = [other for other in earlier if row.kind == "keyed" or other.kind == row.kind]
            after = tuple(cell_said(new_wording, new.columns[index], row.cells[index]) for index in written)
            given = {
                keys_text(old, other): tuple(cell_said(old_wording, old.columns[i], other.cells[i]) for i in written)
                for other in earlier
            }
            before = next(iter(given.values()), ())
            if len(set(given.values())) > 1:
                before = tuple(Said(words(s.phrase, f" (for {keys})")) for keys, said in given.items() for s in said)
            if before != after:
                before, after = _differing(before, after) if len(set(given.values())) == 1 else (before, after)
                yield Detail("changed" if before else "added", "row", keys_text(new, row), before, after)

    def _new_notes(
        self, old: model.Text | None, new: model.Text | None, owner: model.Declaration
    ) -> tuple[Phrase, ...]:
        if new is None or (old and (old.span, len(old.parts)) == (new.span, len(new.parts))):
            return ()
        known = _paragraphs(self.base, old, owner)
        return tuple(said for said in _paragraphs(self.variant, new, owner) if said not in known)

    def _why(self, removals: Sequence[model.Removal]) -> tuple[Phrase, ...]:
        return tuple(said for removal in removals for said in _paragraphs(self.variant, removal.note))

    def _authors(self, spans: Iterable[Span]) -> tuple[str, ...]:
        authors = {self.variant.layer_of(span) for span in spans if self._is_new(span)}
        return tuple(layer.title for layer in self.variant.layers if layer in authors)

    def _is_new(self, span: Span) -> bool:
        return span.source not in self._base_sources


class _Lookup:
    """Finds the rows of a table that are chosen for some keys."""

    def __init__(self, rules: model.RuleSet, table: model.Table) -> None:
        rows = [(tuple(key.keys for key in row.keys), row) for row in table.rows if row.kind != "never"]
        self._rows = [(*extent(box), box, row) for box, row in rows]
        # A member that these rules lack is beyond them, even where they have a row for `any`.
        self.reach: list[model.KeySet] = []
        for place, type in enumerate(column.parameter.type for column in table.keys):
            size = len(rules.choices[type.name].members) if type.kind == "choice" else 2 * (type.kind == "yes/no")
            covered = (interval for box, _ in rows for interval in box[place])
            self.reach.append(model.whole_keys(range(size)) or model.key_set(covered))

    def rows_for(self, keys: Iterable[model.KeySet]) -> list[model.Row]:
        box: Box = tuple(map(model.keys_in_both, keys, self.reach))
        left, chosen = [box], []
        start, end = extent(box)
        for own, row in [(own, row) for low, high, own, row in self._rows if low <= end and start <= high]:
            rest = boxes_without(left, own)
            chosen += [row] if rest != left else []
            left = rest
        return chosen


def _paragraphs(
    rules: model.RuleSet, note: model.Text | None, owner: model.Declaration | None = None
) -> tuple[Phrase, ...]:
    """A note as it prints, with the values between its braces worked out."""
    return Wording(rules, owner, known_values(rules, [note])).paragraphs(note)


def _differing(before: tuple[Said, ...], after: tuple[Said, ...]) -> tuple[tuple[Said, ...], tuple[Said, ...]]:
    """Two versions of a row, without the cells that they share."""
    if before == after or len(before) != len(after):
        return before, after
    pairs = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    return tuple(old for old, _ in pairs), tuple(new for _, new in pairs)


def _predecessors(pieces: _Pieces, others: _Pieces) -> dict[tuple[str, str, int], object]:
    """What comes before each piece, counting only those that both sides have."""
    shared = [key for key in pieces if key in others]
    return dict(zip(shared, [None, *shared], strict=False))


def _heading_details(old: model.Declaration | None, new: model.Declaration) -> Iterator[Detail]:
    for part, was, now in (("title", old.title, new.title), ("page", old.page, new.page)) if old else ():
        if was != now:
            yield Detail("changed", part, "", (Said(words(was or "none")),), (Said(words(now or "none")),))


def _by_identity(rules: model.RuleSet) -> dict[tuple[str, str], model.Declaration]:
    declared = (*rules.contents, *rules.sheets.values())
    return {model.identity(found): found for found in declared if not isinstance(found, model.Section)}
