"""Marks house rules, by comparing each entry with the same entry of the game itself.

What is compared is the printed text. So a variant that replaces one named number is marked on every line and in
every note where that number shows, each with the old value beside it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from rulewright import model
from rulewright.check import check
from rulewright.model.usage import part_used_by
from rulewright.printing.document import Block, Entry, Mark, Paragraph, Row, Step, Steps, Table, step_text
from rulewright.runtime.values import folded
from rulewright.syntax import ast, parse
from rulewright.wording import Phrase, Wording, joined

_LONGEST_QUOTED_WHOLE = 70


def game_of(rules: model.RuleSet) -> model.RuleSet | None:
    """The game under a variant, without any house rule. None if there is no variant, or it is needed to compile."""
    if len(rules.layers) == 1:
        return None
    layer = rules.layers[0]
    written = [declaration for source in layer.sources for declaration in parse(source)[0].declarations]
    headers = tuple(found for found in written if isinstance(found, ast.Header))
    kept = tuple(d for d in written if isinstance(d, ast.Named | ast.Section) and not isinstance(d, ast.Header))
    return check(ast.RuleSet(layer.name, layer.title, (layer,), headers, kept)).rules


def only_changes(entry: Entry) -> Entry | None:
    """An entry with just its house rules, or None if it has none."""
    if entry.mark:
        return entry
    blocks: list[Block] = []
    for block in entry.blocks:
        if isinstance(block, Table) and any(row.mark for row in block.rows):
            blocks.append(replace(block, rows=tuple(_changed_rows(block.rows))))
        elif isinstance(block, Steps) and (steps := tuple(_changed_steps(block.steps))):
            blocks.append(Steps(steps))
        elif isinstance(block, Paragraph) and block.mark:
            blocks.append(block)
    return replace(entry, blocks=tuple(blocks)) if blocks else None


@dataclass(frozen=True)
class Marker:
    rules: model.RuleSet
    known: Mapping[model.Expression, str]

    def removed(self, subject: model.Declaration | None, label: str, what: str) -> tuple[Phrase, Mark]:
        """The mark for a declaration that is gone, or for its line or step `label`, and the author's note on that."""
        wanted = subject and (subject.name, folded(label))
        found = next((line for line in self.rules.removals if (line.name, folded(line.label)) == wanted), None)
        why = joined(Wording(self.rules, None, self.known).paragraphs(found.note if found else None), " ")
        return why, Mark(self._author(found or subject), "removed", what)

    def marked(self, entry: Entry, old: Entry | None) -> Entry:
        if old is None:
            return replace(entry, mark=self._mark(entry.subject))
        if self._only_lists_members(entry.subject, old.subject):
            return entry
        body, old_body = ([b for b in each.blocks if not isinstance(b, Paragraph)] for each in (entry, old))
        if entry.summary != old.summary or list(map(_shape, body)) != list(map(_shape, old_body)):
            was = _difference(str(entry.summary), str(old.summary)) or "; ".join(map(_text, old_body))
            return replace(entry, mark=self._mark(entry.subject, was or "different"))
        blocks: list[Block] = []
        earlier = iter(old_body)
        old_notes = [block for block in old.blocks if isinstance(block, Paragraph)]
        notes = iter(self.paragraphs([block for block in entry.blocks if isinstance(block, Paragraph)], old_notes))
        for block in entry.blocks:
            before = None if isinstance(block, Paragraph) else next(earlier)
            if isinstance(block, Table) and isinstance(before, Table):
                blocks += self._table(block, before, entry.subject)
            elif isinstance(block, Steps) and isinstance(before, Steps):
                blocks.append(Steps(self._steps(block.steps, before.steps, entry.subject)))
            else:
                blocks.append(next(notes))
        return replace(entry, blocks=tuple(blocks))

    def _only_lists_members(self, new: model.Declaration | None, old: model.Declaration | None) -> bool:
        """A fact that no variant has touched reads differently when its choice grows, which is marked on the choice."""
        if not (isinstance(new, model.Fact) and isinstance(old, model.Fact)) or self.rules.variant_of(new.span):
            return False
        is_fixed = not any(isinstance(node, model.Call | model.Field) for node in model.walk(new, new.note))
        return (new.type.item or new.type).kind == "choice" and is_fixed

    def paragraphs(self, new: Sequence[Paragraph], old: Sequence[Paragraph]) -> Iterator[Paragraph]:
        same = {paragraph.text for paragraph in old}
        for index, paragraph in enumerate(new):
            is_theirs = paragraph.source and not self.rules.variant_of(paragraph.source.span)
            if paragraph.text in same or not isinstance(paragraph.source, model.Text):
                yield paragraph
            elif is_theirs and index < len(old):
                was = _difference(str(paragraph.text), str(old[index].text))
                yield replace(paragraph, mark=self._mark(paragraph.source, was))
            else:
                yield replace(paragraph, mark=self._mark(paragraph.source))

    def _table(self, table: Table, old: Table, subject: model.Declaration | None) -> Iterator[Block]:
        by_key: dict[tuple[Phrase, ...], list[Row]] = {}
        for row in old.rows:
            by_key.setdefault(row.cells[: old.keys], []).append(row)
        rows: list[Row] = []
        seen: set[int] = set()
        for row in table.rows:
            earlier = by_key.get(row.cells[: table.keys]) or _overlapped(row, old.rows)
            seen.update(map(id, earlier))
            olds = [_old_cells(table, row, before) for before in earlier]
            is_same = earlier and (not any(olds) or not all(olds) and row.cells[: table.keys] in by_key)
            was = " or ".join(dict.fromkeys(filter(None, olds)))
            rows.append(row if is_same else replace(row, mark=self._mark(row.source, was)))
        yield replace(table, rows=tuple(rows))
        for row in old.rows:
            if id(row) not in seen:
                why, mark = self.removed(subject, getattr(row.source, "label", "-"), _row_text(row))
                yield Paragraph(why, True, mark)

    def _steps(self, steps: Sequence[Step], old: Sequence[Step], subject: model.Declaration | None) -> tuple[Step, ...]:
        result: list[Step] = []
        old_keys, keys = ([step.label or str(step.text) for step in each] for each in (old, steps))
        for _, start, end, first, last in SequenceMatcher(None, old_keys, keys, autojunk=False).get_opcodes():
            before, after = list(old[start:end]), steps[first:last]
            for step in after:
                earlier = before.pop(0) if before and before[0].label == step.label else None
                result.append(self._step(step, earlier, subject))
            for step in before:
                what = f"{step.label} ({step_text(step)})" if step.label else step_text(step)
                why, mark = self.removed(subject, step.label or "-", what)
                result.append(Step(why, mark=mark))
        return tuple(result)

    def _step(self, step: Step, old: Step | None, subject: model.Declaration | None) -> Step:
        if old is None:
            return replace(step, mark=self._mark(step.source))
        is_theirs = step.source is not None and not self.rules.variant_of(step.source.span)
        if is_theirs and bool(step.inner) == bool(old.inner):
            was = _difference(str(step.text), str(old.text)) if step.text else ""
            inner = self._steps(step.inner, old.inner, subject)
            return replace(step, inner=inner, mark=self._mark(step.source, was) if was else None)
        was = _difference(step_text(step), step_text(old))
        return replace(step, mark=self._mark(step.source, was) if was or not is_theirs and step.label else None)

    def _mark(self, node: model.Node | None, was: str = "") -> Mark:
        return Mark(self._author(node), "changed" if was else "added", was)

    def _author(self, node: model.Node | None) -> str:
        """The variants that wrote a node or some part of it, or else what it uses."""
        variants = [layer.title for layer in self.rules.layers if layer.is_variant and layer.sources]
        pending = [node] if node and len(variants) > 1 else []
        seen: set[tuple[str, str]] = set()
        while pending:
            nodes = list(model.walk(*pending))
            nodes += model.walk(*(getattr(inner, "note", None) for inner in nodes))
            nodes += [model.Node(member.span) for member in node.members] if isinstance(node, model.Choice) else []
            if authors := {self.rules.variant_of(inner.span) for inner in nodes} - {""}:
                return ", ".join(title for title in variants if title in authors)
            used = {part[:2] for inner in nodes if (part := part_used_by(inner))} - seen
            seen |= used
            shelves: dict[str, Mapping[str, model.Node]] = {
                "item": self.rules.items,
                "choice": self.rules.choices,
                "fact": self.rules.facts,
            }
            pending = [shelves[kind][name] for kind, name in used]
        return variants[0] if len(variants) == 1 else "House rule"


def _overlapped(row: Row, old: Sequence[Row]) -> list[Row]:
    """The game's rows that would have been chosen for the keys of a new or split row."""
    if not isinstance(row.source, model.Row) or not row.source.keys:
        return []
    keys = [key.keys for key in row.source.keys]
    found: list[Row] = []
    for before in old:
        if isinstance(before.source, model.Row) and before.source.kind != "never":
            theirs = [key.keys for key in before.source.keys] if before.source.kind == "keyed" else keys
            pairs = list(zip(keys, theirs, strict=False))
            if all(model.keys_in_both(*pair) for pair in pairs) and not (found and before.source.kind == "otherwise"):
                found.append(before)
                if not any(model.keys_without(*pair) for pair in pairs):
                    break
    return found


def _old_cells(table: Table, row: Row, before: Row) -> str:
    """What differed in a row, or "" if nothing did."""
    if isinstance(row.source, model.Line | model.Group | model.Require):
        new, old = (joined(each.cells[1:], " when ") for each in (row, before))
        if new == old:
            is_reworded = row.footnote and before.footnote and row.source == before.source
            return _difference(str(row.footnote), str(before.footnote)) if is_reworded else ""
        return str(before.cells[1] if row.cells[2:] == before.cells[2:] else old) or "unconditional"
    pairs = list(zip(table.headings, row.cells, before.cells, strict=False))[table.keys :]
    named = len(pairs) > 1
    return ", ".join(
        f"{_difference(str(new), str(old))}{f' ({heading})' * named}"
        for heading, new, old in pairs
        if str(new) != str(old)
    )


def _difference(new: str, old: str) -> str:
    """The old text, or where it is long, just the few places that differ."""
    if new == old:
        return ""
    before, after = old.split(), new.split()
    if len(old) > _LONGEST_QUOTED_WHOLE:
        groups = list(SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(1))
        places = [" ".join(before[group[0][1] : group[-1][2]]) for group in groups]
        if places and sum(map(len, places)) < len(old) / 2:
            return ", ".join(f"“{place}”" for place in places)
    return old


def _shape(block: Block) -> object:
    """Two blocks can be compared part by part if their shapes are equal."""
    if isinstance(block, Table):
        is_keyed = block.rows and isinstance(block.rows[0].source, model.Row)
        return tuple(map(str, block.headings if is_keyed else block.headings[:1]))
    return type(block)


def _text(block: Block) -> str:
    if isinstance(block, Table):
        return "; ".join(map(_row_text, block.rows))
    return " ".join(map(step_text, block.steps)) if isinstance(block, Steps) else ""


def _row_text(row: Row) -> str:
    rest = joined(row.cells[1:])
    return f"{row.cells[0]} ({rest})" if rest else str(row.cells[0])


def _changed_rows(rows: Sequence[Row]) -> Iterator[Row]:
    """The marked rows, each under the groups that hold it, and a new group with its lines."""
    groups: list[Row] = []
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
