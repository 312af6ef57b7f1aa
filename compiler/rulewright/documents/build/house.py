"""Marks house rules on an entry, where `model.changes` finds that it differs from the game itself.

A mark goes on the row or step that prints the part, with the game's words for it. A difference that those words do not
show gets a paragraph of its own. A part that is the same is marked only where a number that it names has another value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from rulewright import model
from rulewright.documents.build.details import Detail, Teller, outgrown_tosses
from rulewright.documents.build.entries import Writer
from rulewright.documents.tree import Block, Entry, Mark, Paragraph, PrintedRow, PrintedTable, Step, Steps, step_text
from rulewright.model.changes import Change, Pair, Part
from rulewright.model.changes.meaning import PROSE
from rulewright.model.changes.parts import CELL
from rulewright.model.usage import part_used_by
from rulewright.runtime.values import folded
from rulewright.wording import Phrase, Wording, joined, words

_LONGEST_QUOTED_WHOLE = 70
_MOST_WORDS_COMPARED = 400  # Finding the places that differ in a longer text would take too long.
_HEADINGS = ("parameter", "key", "column", "result")  # Parts that have no row or step of their own.


def only_changes(entry: Entry) -> Entry | None:
    """An entry with just its house rules, or None if it has none. A table is whole if its heading has changed."""
    if entry.mark:
        return entry
    is_whole = any(isinstance(b, Paragraph) and b.mark and isinstance(b.source, model.Table) for b in entry.blocks)
    is_weighted = getattr(entry.subject, "is_weighted", False)  # One weight moves the totals of other rows.
    blocks: list[Block] = []
    for block in entry.blocks:
        if isinstance(block, PrintedTable) and (is_whole or any(row.mark for row in block.rows)):
            blocks.append(block if is_whole or is_weighted else replace(block, rows=tuple(_changed_rows(block.rows))))
        elif isinstance(block, Steps) and (steps := tuple(_changed_steps(block.steps))):
            blocks.append(Steps(steps))
        elif isinstance(block, Paragraph) and block.mark:
            blocks.append(block)
    return replace(entry, blocks=tuple(blocks)) if blocks else None


@dataclass(frozen=True)
class Marker:
    """Makes marks, and tells whose they are."""

    rules: model.RuleSet
    known: Mapping[model.Expression, str]

    def mark(self, node: model.Node | None, was: str = "") -> Mark:
        return Mark(self._author(node), "changed" if was else "added", was)

    def removed(self, subject: model.Declaration, label: str, what: str) -> tuple[Phrase, Mark]:
        """The mark for a declaration that is gone, or for its line or step `label`, and the author's note on that."""
        found = self._removals.get((subject.name, folded(label)))
        why = joined(Wording(self.rules, None, self.known).paragraphs(found.note if found else None), " ")
        return why, Mark(self._author(found or subject), "removed", what)

    @cached_property
    def _removals(self) -> dict[tuple[str, str], model.Removal]:
        return {(line.name, folded(line.label)): line for line in reversed(self.rules.removals)}

    def _author(self, node: model.Node | None) -> str:
        """The variants that wrote a node or some part of it, or else what it uses."""
        variants = list(dict.fromkeys(each.title for each in self.rules.layers if each.is_variant and each.sources))
        pending = [node] if node and len(variants) > 1 else []
        seen: set[tuple[str, str]] = set()
        types: set[str] = set()
        while pending:
            nodes = list(model.walk(*pending))
            nodes += model.walk(*(getattr(inner, "note", None) for inner in nodes))
            nodes += [model.Node(member.span) for member in node.members] if isinstance(node, model.Choice) else []
            if authors := {self.rules.variant_of(inner.span) for inner in nodes} - {""}:
                return ", ".join(title for title in variants if title in authors)
            used = {part[:2] for inner in nodes if (part := part_used_by(inner))} - seen
            seen |= used
            types |= {inner.type.name for inner in nodes if isinstance(inner, model.Constant | model.Construct)}
            shelves: dict[str, Mapping[str, model.Node]] = {
                "item": self.rules.items,
                "choice": self.rules.choices,
                "fact": self.rules.facts,
            }
            pending = [shelves[kind][name] for kind, name in used if name in shelves[kind]]
        named = filter(None, (self.rules.choices.get(name) or self.rules.records.get(name) for name in types))
        authors = {self.rules.variant_of(found.span) for found in named}
        return ", ".join(title for title in variants if title in authors or len(variants) == 1) or "House rule"


def marked(entry: Entry, change: Change, marker: Marker, game: Writer) -> Entry:
    """`game` writes the entries of the game itself, with statements in place of each step's note."""
    if not change.old:
        return replace(entry, mark=marker.mark(change.new))
    old, new = Wording(game.rules, change.old, game.known), Wording(marker.rules, change.new, marker.known)
    if not change.differences and _figures(old, change.old) == _figures(new, change.subject):
        return entry
    return _Marking(marker, change, game.entry(change.old), old, new).entry(entry)


def stale_steps(change: Change) -> Iterator[model.Node]:
    """The steps whose statements differ from the game's, under a note that was written before they did."""
    rules = change.new_rules
    pairs = change.pairs if isinstance(change.new, model.Procedure) and change.differences else []
    altered = {part for pair in pairs if pair.alters for part in (pair.old, pair.new)}
    for pair in pairs:
        if pair.new and isinstance(step := pair.new.node, model.Step) and step.note:
            inside = [part for each in (pair.old, pair.new) if each for part in each.walk() if part is not each]
            seen = rules.layer_of(step.note.span).sees
            is_older = any(rules.layer_of(node.span) not in seen for node in model.walk(step))
            if not altered.isdisjoint(inside) and (is_older or (pair.old and "note" not in pair.fields)):
                yield step


class _Marking:
    def __init__(self, marker: Marker, change: Change, before: Entry, old: Wording, new: Wording) -> None:
        self.marker, self.change, self.before = marker, change, before
        self.teller, self.old = Teller(change), old
        self.pair_of = self.teller.pair_of
        self.printing = {id(pair.new.node): pair for pair in change.pairs if pair.new}
        self.rows = {id(row.source): row for b in before.blocks if isinstance(b, PrintedTable) for row in b.rows}
        self.steps = {id(step.source): step for b in before.blocks if isinstance(b, Steps) for _, step in b.walk()}
        named = outgrown_tosses(change)
        self.reached = {
            pair
            for pair in change.pairs
            if pair.old and pair.new and _own_figures(old, pair.old, named) != _own_figures(new, pair.new, named)
        }
        self.unmarked = {pair for pair in change.pairs if pair.alters}

    def entry(self, entry: Entry) -> Entry:
        change, before = self.change, self.before
        body = [pair for pair in change.pairs if pair.part.kind not in _HEADINGS]
        if change.builds_on or _shape(entry) != _shape(before):
            was = "" if change.builds_on else "; ".join(filter(None, map(_text, before.blocks)))
            was = _difference(str(entry.summary), str(before.summary)) or was
            if was or change.builds_on:
                self.unmarked -= {*body, *(pair for pair in change.pairs if not pair.old)}
                return self._closed(replace(entry, mark=self.marker.mark(change.new, was)))
        was = _difference(str(entry.summary), str(before.summary))
        if was and any(pair.alters or pair in self.reached for pair in body):
            self.unmarked -= set(body)
            entry = replace(entry, mark=self.marker.mark(change.new, was))
        blocks: list[Block] = []
        notes = iter(self._notes([block for block in entry.blocks if _is_note(block)]))
        for block in entry.blocks:
            if isinstance(block, PrintedTable):
                blocks += self._table(block)
            elif isinstance(block, Steps):
                blocks.append(Steps(self._steps(block.steps, change.pairs[0])))
            else:
                blocks.append(next(notes) if _is_note(block) else block)
        return self._closed(replace(entry, blocks=tuple(blocks)))

    def _closed(self, entry: Entry) -> Entry:
        """Adds a paragraph for each difference that no mark has shown."""
        hidden = {pair for pair in self.reached if pair.part.kind in _HEADINGS}
        details = self.teller.details([pair for pair in self.change.pairs if pair in self.unmarked or pair in hidden])
        shown = (detail for detail in details if detail.part not in PROSE)
        extra = (self._paragraph(d) for d in shown if d.before != d.after or d.action != "changed")
        return replace(entry, blocks=(*entry.blocks, *extra))

    def _paragraph(self, detail: Detail) -> Paragraph:
        was, now = ([line.strip() for line in side] for side in (detail.before, detail.after))
        if detail.part in ("step", "statements") and (shared := set(was) & set(now)) not in (set(was), set(now)):
            was, now = ([line for line in side if line not in shared] for side in (was, now))
        node = next((pair.new.node for pair in detail.pairs if pair.new), self.change.new)
        if detail.action == "removed":
            what = f"{detail.name} ({'; '.join(was)})" if was else detail.name
            return Paragraph(
                Phrase(), mark=self.marker.removed(self.change.subject, "-", what)[1], source=self.change.new
            )
        text = words(detail.name, f": {'; '.join(now)}" if now else "").capitalized()
        return Paragraph(text, mark=self.marker.mark(node, "; ".join(was)), source=self.change.new)

    def _notes(self, new: Sequence[Block]) -> Iterator[Block]:
        old = [block.text for block in self.before.blocks if isinstance(block, Paragraph) and _is_note(block)]
        same = set(old)
        for index, paragraph in enumerate(new):
            assert isinstance(paragraph, Paragraph) and paragraph.source
            is_theirs = index < len(old) and not self.marker.rules.variant_of(paragraph.source.span)
            was = _difference(str(paragraph.text), str(old[index])) if is_theirs else ""
            yield (
                paragraph
                if paragraph.text in same
                else replace(paragraph, mark=self.marker.mark(paragraph.source, was))
            )

    def _marked(self, pair: Pair, was: str, covered: Sequence[Pair] = ()) -> Mark | None:
        """The mark for a part that the game has too, given what its words were. None if there is nothing to say."""
        if was:
            self.unmarked -= {pair, *covered}
        if pair.is_moved:
            was = ", ".join(filter(None, [was.removesuffix("."), "; now ".join(self.teller.places(pair))]))
            self.unmarked -= set() if pair.fields - PROSE else {pair}
        return self.marker.mark(pair.part.node, was) if was else None

    def _added(self, pair: Pair) -> Mark:
        self.unmarked.discard(pair)
        return self.marker.mark(pair.part.node)

    # Rows

    def _table(self, table: PrintedTable) -> Iterator[Block]:
        yield replace(table, rows=tuple(replace(row, mark=self._row_mark(table, row)) for row in table.rows))
        for pair in self.change.pairs:
            if not pair.new and pair in self.unmarked and (row := self.rows.get(id(pair.part.node))):
                self.unmarked.discard(pair)
                why, mark = self.marker.removed(self.change.subject, getattr(row.source, "label", "-"), _row_text(row))
                yield Paragraph(why, True, mark)

    def _row_mark(self, table: PrintedTable, row: PrintedRow) -> Mark | None:
        pair = self.printing.get(id(row.source))
        if pair is None or not (pair.fields or pair.alters or pair in self.reached):
            return None
        if not pair.old:
            return self._added(pair)
        if isinstance(row.source, model.Row):
            said = self._old_cells(table, row, pair), self.teller.old_weight(pair)
            return self._marked(pair, ", ".join(filter(None, said)))
        before = self.rows.get(id(pair.old.node))
        if before is None:
            return self._marked(pair, "")
        if "when" in pair.fields and isinstance(line := pair.old.node, model.Line | model.Group):
            # A sheet may leave a condition to its label, in either version.
            is_shown = not getattr(row.source, "when", None) or (
                any(row.cells[2:]) and row.cells[2:] != before.cells[2:]
            )
            if not is_shown or isinstance(self.change.new, model.Modifier):
                return self._marked(
                    pair, self.teller.said(pair)[0] + ("" if line.when else ", always") if is_shown else ""
                )
        first = 0 if isinstance(row.source, model.Case) else 1
        new, old = ([str(cell) for cell in each.cells[first:] if cell] for each in (row, before))
        if new == old or not (pair.fields - PROSE or pair in self.reached):
            is_reworded = row.footnote and before.footnote and "note" not in pair.fields
            was = _difference(str(row.footnote), str(before.footnote)) if is_reworded else ""
            return self._marked(pair, "" if pair.fields - PROSE else was)
        if not isinstance(row.source, model.Line | model.Group | model.Require):
            return self._marked(pair, ", ".join(was for was in old if was not in new) or ", ".join(old))
        is_value = list(filter(None, row.cells[2:])) == list(filter(None, before.cells[2:])) and before.cells[1:2]
        was = str(before.cells[1]) if is_value else " when ".join(old)
        return self._marked(pair, was or ("a sum" if "fold" in pair.fields else "unconditional"))

    def _old_cells(self, table: PrintedTable, row: PrintedRow, pair: Pair) -> str:
        """What a row's cells were, where they differ. If that does not show the change, which keys each was for."""
        assert pair.old and pair.new
        names = [name for name in pair.new.fields if name.startswith(CELL)]
        cells = dict(zip(names, zip(table.headings[table.keys :], row.cells[table.keys :], strict=False), strict=False))
        olds = []
        for part in pair.earlier or (pair.old,):
            printed = self.rows[id(part.node)]
            held = [name for name in part.fields if name.startswith(CELL)]
            keys = len(printed.cells) - len(held)
            was = {
                name: _difference(str(cells[name][1]), str(cell))
                for name, cell in zip(held, printed.cells[keys:], strict=True)
                if name in cells and (name in pair.fields or pair in self.reached)
            }
            said = [f"{old} ({cells[name][0]})" if len(cells) > 1 else old for name, old in was.items() if old]
            olds.append((", ".join(said), joined(printed.cells[keys:]), joined(printed.cells[:keys])))
        if pair.earlier and pair.alters and not all(said for said, _, _ in olds):
            return " and ".join(f"{said or whole} for {keys}" for said, whole, keys in olds)
        if not (pair.earlier or pair.is_moved or pair.fields & pair.old.fields.keys()):
            self.unmarked.discard(pair)  # It differs only in a new column, which is marked once.
        spelling = [str(olds[0][2])] if "spelling" in pair.fields else []
        return ", ".join(filter(None, [*spelling, " or ".join(dict.fromkeys(said for said, _, _ in olds if said))]))

    # Steps

    def _steps(self, steps: Sequence[Step], holder: Pair) -> tuple[Step, ...]:
        """The steps with their marks, and after each what has been removed there."""
        removed: dict[int, list[Step]] = {}
        after = 0
        for part in (part for part in (holder.old.inner if holder.old else ()) if part.holder == "body"):
            pair, old = self.pair_of[part], self.steps.get(id(part.node))
            if pair.new and not pair.is_moved:
                after = id(pair.new.node)
            elif not pair.new:
                said = step_text(old) if old else self.teller.said(pair)[0]
                what = f"{old.label} ({said})" if old and old.label else said
                why, mark = self.marker.removed(self.change.subject, getattr(part.node, "label", "-"), what)
                removed.setdefault(after, []).append(Step(why, mark=mark))
                self.unmarked -= {inner for each in part.walk() if not (inner := self.pair_of[each]).new}
        kept = (each for step in steps for each in (self._step(step), *removed.get(id(step.source), ())))
        return (*removed.get(0, ()), *kept)

    def _step(self, step: Step, is_in_new: bool = False) -> Step:
        pair = self.printing.get(id(step.source))
        if not (pair and pair.new):
            return step
        inside = [self.pair_of[part] for part in pair.new.walk()]
        if not pair.old:
            mark = None if is_in_new else self._added(pair)
            self.unmarked -= {inner for inner in inside if not inner.old}
            return replace(step, inner=tuple(self._step(inner, True) for inner in step.inner), mark=mark)
        old = self.steps.get(id(pair.old.node)) or Step(words(self.teller.said(pair)[0]))
        old = replace(old, text=self.old.aside(getattr(old.source, "note", None))) if old.label else old
        former = [self.pair_of[part] for part in pair.old.walk()][1:]
        inside = [*inside[1:], *former]
        is_rewritten = 2 * sum(inner.alters for inner in former) > len(former)
        is_rewritten &= not any(inner.part.kind == "step" for inner in inside)
        is_own = bool(pair.fields) or pair in self.reached
        if step.inner and not is_rewritten:
            old = old if old.inner or old.label else Step(words(self.teller.said(pair)[0]))
            was = _difference(str(step.text), str(old.text)) if is_own and step.text else ""
            mark = self._marked(pair, was) or (self._added(pair) if "note" in pair.fields and not pair.alters else None)
            return replace(step, inner=self._steps(step.inner, pair), mark=mark)
        if not (is_own or any(inner.fields or inner.alters or inner in self.reached for inner in inside)):
            return replace(step, mark=self._marked(pair, ""))
        # Both are told as the new one is: by its note, by its statements, or by both.
        if step.label and not (step.inner and step.text):
            old = replace(old, text=Phrase()) if step.inner or not old.text else replace(old, inner=())
        return replace(step, mark=self._marked(pair, _difference(step_text(step), step_text(old)), inside))


def _figures(wording: Wording, *nodes: model.Node | None, skipped: frozenset[int] = frozenset()) -> list[str]:
    """The values that print in place of names, in some nodes and their notes."""
    found = []
    pending = [(node, False) for node in nodes if node]
    while pending:
        node, is_inset = pending.pop()
        if isinstance(node, model.Constant) or id(node) in skipped:
            continue
        if isinstance(node, model.Call | model.Field | model.Builtin | model.Binary | model.Unary | model.Cases) and (
            (value := wording.literal(node)) is not None
        ):
            found.append(str(value))
            continue
        if isinstance(node, model.Call) and (is_inset or getattr(wording.rules.items[node.item], "dice", None)):
            # A short formula or table may be written out where it is used.
            for run in (wording.inset(node) if is_inset else wording.phrase(node)).runs:
                found += [run.text] if isinstance(run.target, model.Choice) else re.findall("[0-9]+", run.text)
        is_inset = isinstance(node, model.Text) or (is_inset and isinstance(node, model.Convert))
        pending += ((inner, is_inset) for inner in (*model.parts(node), getattr(node, "note", None)) if inner)
    return found


def _own_figures(wording: Wording, part: Part, skipped: frozenset[int]) -> list[str]:
    if isinstance(part.node, model.Declaration) and not isinstance(part.node, model.Formula | model.Fact):
        return _figures(wording, getattr(part.node, "size", None))
    inner = skipped.union(id(each.node) for each in part.inner)
    return _figures(wording, *([*model.parts(part.node)] if part.parent is None else [part.node]), skipped=inner)


def _is_note(block: Block) -> bool:
    return isinstance(block, Paragraph) and isinstance(block.source, model.Text)


def _difference(new: str, old: str) -> str:
    """The old text, or where it is long, just the few places that differ."""
    if new == old:
        return ""
    before, after = old.split(), new.split()
    if len(old) > _LONGEST_QUOTED_WHOLE and max(len(before), len(after)) <= _MOST_WORDS_COMPARED:
        groups = list(SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(1))
        places = [" ".join(before[group[0][1] : group[-1][2]]) for group in groups]
        if places and sum(map(len, places)) < len(old) / 2:
            return ", ".join(f"“{place}”" for place in places)
    return old


def _shape(entry: Entry) -> object:
    """Two entries can be marked part by part if their shapes are equal."""
    return type(entry.subject), [type(block) for block in entry.blocks if not isinstance(block, Paragraph)]


def _text(block: Block) -> str:
    if isinstance(block, PrintedTable):
        return "; ".join(map(_row_text, block.rows))
    return " ".join(map(step_text, block.steps)) if isinstance(block, Steps) else ""


def _row_text(row: PrintedRow) -> str:
    rest = joined(row.cells[1:])
    return f"{row.cells[0]} ({rest})" if rest else str(row.cells[0])


def _changed_rows(rows: Sequence[PrintedRow]) -> Iterator[PrintedRow]:
    """The marked rows, each under the groups that hold it, and a new group with its lines."""
    groups: list[PrintedRow] = []
    shown: set[int] = set()
    for row in rows:
        groups[row.depth :] = [row]
        if any(group.mark for group in groups):
            yield from (group for group in groups if id(group) not in shown)
            shown.update(map(id, groups))


def _changed_steps(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        if step.mark:
            yield step
        elif inner := tuple(_changed_steps(step.inner)):
            yield replace(step, inner=inner)
