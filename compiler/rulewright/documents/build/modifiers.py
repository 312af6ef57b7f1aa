"""A modifier as a sheet prints it: where to start, and then each situation with its number."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import takewhile

from rulewright import model
from rulewright.documents.build.entries import modifier_rows, modifier_table
from rulewright.documents.build.line_values import plain_value
from rulewright.documents.build.settling import Settler
from rulewright.documents.build.situations import Situation, Speller, is_zero
from rulewright.documents.build.trials import path_of
from rulewright.documents.tree import Block, Mark, Paragraph, PrintedRow
from rulewright.runtime.values import name_from
from rulewright.wording import Phrase, joined, real_signs, words
from rulewright.wording.conditions import Term, terms_of
from rulewright.wording.idle import is_idle, needs_one_of, rivals
from rulewright.wording.values import bare

AnyLine = model.Line | model.Group | model.Require


@dataclass(frozen=True)
class Spelt:
    """One line and its rows."""

    line: AnyLine
    rows: tuple[PrintedRow, ...]
    value: model.Expression | None = None  # Where it always adds, and prints as one row.
    terms: tuple[Term, ...] = ()  # Where it prints as one row: when that applies.


@dataclass(frozen=True)
class ModifierWriter:
    modifier: model.Modifier
    speller: Speller
    settler: Settler | None  # None where no facts are given.

    def spelt(self, lines: Sequence[AnyLine] | None = None, depth: int = 0) -> list[Spelt]:
        """Every line in order, those of groups too. One that cannot apply has no rows."""
        found: list[Spelt] = []
        for line in self.modifier.lines if lines is None else lines:
            terms = None if isinstance(line, model.Require) else self._terms(line)
            if isinstance(line, model.Require):
                settled = replace(line, test=self._settled(line.test))
                is_met = bare(settled.test) == model.Constant(line.span, bare(settled.test).type, True)
                found.append(Spelt(line, () if is_met else (self._row(line, settled, depth),)))
            elif isinstance(line, model.Group):
                inner = self.spelt(line.lines, depth + 1)
                counts = terms is not None and any(each.rows and not _is_moot_limit(each.line) for each in inner)
                head = replace(line, when=self._when(terms or ())) if counts else None
                found.append(Spelt(line, (self._row(line, head, depth),) if head else ()))
                found += inner if counts else (Spelt(each.line, ()) for each in inner)
            else:
                found.append(Spelt(line, ()) if terms is None else self._line(line, terms, depth))
        return found

    def blocks(self, spelt: Sequence[Spelt]) -> Iterator[Block]:
        lines = [each for each in spelt if each.rows]
        needs = list(takewhile(lambda each: isinstance(each.line, model.Require), lines))
        if opening := self._opening(lines[len(needs) :]):
            yield self._lead_in(opening)
        lines = [*needs, *lines[len(needs) + len(opening) :]]
        if rows := [row for each in _with_limits_joined(lines) for row in each.rows]:
            yield modifier_table(rows)
        elif not opening:
            yield Paragraph(words("Nothing applies."))

    @property
    def _first(self) -> AnyLine | None:
        return next((line for line in self.modifier.lines if not isinstance(line, model.Require)), None)

    def _terms(self, line: model.Line | model.Group) -> list[Term] | None:
        """The parts of its `when` that are left to say. None if it is known not to hold."""
        kept = []
        for term in terms_of(line.when, True, "and") if line.when else ():
            settled = bare(self._settled(term[0]))
            if isinstance(settled, model.Constant):
                if settled.value != term[1]:
                    return None
            elif not self._changes_nothing(line, term):
                kept.append(term)
        return kept

    def _changes_nothing(self, line: model.Line | model.Group, term: Term) -> bool:
        # An earlier test may be what keeps a later one from failing, as by dividing by 0.
        if any(isinstance(node, model.Binary) and node.operator == "/" for node in model.walk(line.when)):
            return False
        if is_idle(self.speller.wording.rules, self.modifier, line, term):
            return True
        if not isinstance(line, model.Line) or self._keeps_zeros(line) or self.speller.wording.literal(line.value):
            return False
        return self.speller.is_idle(term, line.value)

    def _keeps_zeros(self, line: model.Line) -> bool:
        return line.operation != "add" or id(line) in rivals(self.speller.wording.rules, self.modifier)

    def _line(self, line: model.Line, terms: Sequence[Term], depth: int) -> Spelt:
        wording, value = self.speller.wording, self._settled(line.value)
        found = None if wording.literal(value) else self.speller.situations(line, terms, self._keeps_zeros(line))
        if found is None:
            is_opening = line is self._first and not terms
            if value is not line.value and is_zero(value) and not (is_opening or self._keeps_zeros(line)):
                return Spelt(line, ())
            said = self._settled(self.speller.written_out(line.value))
            row = self._row(line, replace(line, value=said, when=self._when(terms), label=self._label(line)), depth)
            if line.when and not terms and wording.literal(value):  # The facts have decided it.
                row = replace(row, cells=(*row.cells[:2], words("always")))
            return Spelt(line, (row,), value if line.operation == "add" and not terms else None, (*terms,))
        shared = [term for first in found[:1] for term in first.terms if all(term in each.terms for each in found)]
        is_headed = len(found) > 1 and (bool(shared) or not all(self._is_clear(line, each) for each in found))
        rows = []
        for each in found:
            is_clear = is_headed or self._is_clear(line, each)
            text = each.words if is_clear else words(line.label, ": ", joined([each.subject, each.words], " "))
            when = self._when([term for term in each.terms if not (is_headed and term in shared)])
            one = replace(
                line,
                label=str(text) if is_clear else line.label,
                when=when,
                value=self._settled(each.value),
                note=None,
                page="",
            )
            row = self._row(line, one, depth + is_headed)
            rows.append(replace(row, cells=(text.capitalized(), row.cells[1], row.cells[2] if when else Phrase())))
        head = self._row(line, replace(line, when=self._when(shared)), depth)
        if is_headed:
            by = words(", by ", found[0].subject) if _adds_to(found[0].subject, line.label) else ""
            cells = (words(head.cells[0], by), Phrase(), head.cells[2] if shared else Phrase())
            rows.insert(0, replace(head, cells=cells))
        elif rows:
            rows[0] = replace(rows[0], page=head.page, footnote=head.footnote)
        return Spelt(line, tuple(rows), None, found[0].terms if len(found) == 1 else ())

    def _label(self, line: model.Line) -> str:
        """With the member that a number comes from, where that is known: "Posture: kneeling"."""
        node = bare(line.value)
        member = bare(self._settled(node.value)) if isinstance(node, model.Field) and path_of(node.value) else None
        if not (isinstance(member, model.Constant) and isinstance(member.value, model.Member)):
            return line.label
        spelling = member.value.spelling
        is_said = name_from(spelling) == name_from(line.label)
        return line.label if is_said else f"{line.label}: {self.speller.wording.mid_sentence(spelling)}"

    def _is_clear(self, line: model.Line, situation: Situation) -> bool:
        """Whether a situation can do without its line's label. "Kneeling" can, if only one thing here can kneel."""
        if situation.stands_alone or name_from(str(situation.words)) == name_from(line.label):
            return True
        choice = situation.words.runs[0].target if situation.words else None
        if not isinstance(choice, model.Choice) or name_from(line.label) not in (choice.name, name_from(choice.title)):
            return False
        lines = (each for each in model.walk(self.modifier) if isinstance(each, model.Line))
        owners = (node.value for line in lines for node in model.walk(line.value) if isinstance(node, model.Field))
        is_alone = len({path_of(owner) for owner in owners if owner.type.name == choice.name}) <= 1
        return is_alone and bool(re.search(r"\w \w|ing\b", str(situation.words)))

    def _settled(self, node: model.Expression) -> model.Expression:
        return self.settler.expression(node) if self.settler else node

    def _when(self, terms: Sequence[Term]) -> model.Expression | None:
        settled = ((self._settled(test), holds) for test, holds in terms)
        tests = [test if holds else model.Unary(test.span, model.YES_NO, "not", test) for test, holds in settled]
        return reduce(lambda a, b: model.Binary(a.span, model.YES_NO, "and", a, b), tests) if tests else None

    def _row(self, source: AnyLine, line: AnyLine, depth: int) -> PrintedRow:
        row = replace(next(modifier_rows(self.speller.wording, [line], depth)), source=source)
        if isinstance(line, model.Require):
            return row
        wording = self.speller.wording
        said = plain_value(wording, line) if isinstance(line, model.Line) else Phrase()
        when = wording.line_proviso(line, terms_of(line.when, True, "and")) if line.when else row.cells[2]
        return replace(row, cells=(row.cells[0], said or row.cells[1], when))

    def _opening(self, lines: Sequence[Spelt]) -> Sequence[Spelt]:
        """The first line, if it is a score to start from. One that is known takes the fixed numbers after it along."""
        first = lines[0] if lines else None
        if not (first and isinstance(line := first.line, model.Line) and first.value and _is_plain(first)):
            return ()
        type, said = line.value.type, str(first.rows[0].cells[1])
        is_signed = line.value.span.text.startswith(("+", "-", "−")) or (type.low or 0) < 0 or said.startswith("−")
        if line is not self._first or line.when or is_signed or type.item or type.optional:
            return ()
        if said.startswith(("see ", "by ")):
            return ()
        count, rules = 1, self.speller.wording.rules
        while first.value is not line.value and isinstance(bare(first.value), model.Constant) and count < len(lines):
            each = lines[count]
            is_fixed = isinstance(each.line, model.Line) and not each.line.when and each.value is each.line.value
            if not (
                is_fixed and _is_plain(each) and _number(rules, first.value) is not None and _number(rules, each.value)
            ):
                break
            count += 1
        return lines[:count]

    def _lead_in(self, opening: Sequence[Spelt]) -> Paragraph:
        wording, (first, *others) = self.speller.wording, opening
        assert first.value and isinstance(first.line, model.Line)
        start, label = wording.phrase(first.value), words(wording.mid_sentence(real_signs(first.line.label)))
        if others:
            rules = wording.rules
            parts = [words(label, " ", start), *(joined(each.rows[0].cells[:2], " ") for each in others)]
            start, label = (
                words(real_signs(str(sum(_number(rules, each.value) or 0 for each in opening)))),
                joined(parts),
            )
        is_telling = wording.literal(first.value) and (others or name_from(first.line.label) not in ("base", "start"))
        page = f" ({first.line.page})" if first.line.page else ""
        if isinstance(rolled := bare(first.value), model.Roll) and not rolled.each:
            start = words("a roll of ", wording.phrase(rolled.dice))
        text = words("Start from ", start, words(" (", label, ")") if is_telling else "", page, ".")
        return Paragraph(text, source=first.line)


def with_marks(
    spelt: Sequence[Spelt],
    marks: Mapping[int, Mark],
    before: Mapping[int, Spelt],
    marker: Callable[[AnyLine, str], Mark] | None,
) -> Iterator[Spelt]:
    """Moves the mark of each line to its rows. By the id of a line, `before` has how the game itself spells it.

    With a `marker`, a row is also marked where it differs only through a table that its line reads.
    """
    for each in spelt:
        mark, old = marks.get(id(each.line)), before.get(id(each.line))
        rows = [replace(row, mark=mark if row.depth == each.rows[0].depth else None) for row in each.rows]
        is_same = old and [row.cells for row in old.rows] == [row.cells for row in rows]
        if old and not is_same and (len(rows) != 1 or len(old.rows) != 1 or not mark) and (mark or marker):
            rows = list(_compared(rows, old.rows, mark or (marker and marker(each.line, "")), each.line))
            if mark and rows and not any(row.mark for row in rows):  # The change is in a heading.
                rows[0] = replace(rows[0], mark=mark)
        yield replace(each, rows=tuple(rows))


def _compared(
    rows: Sequence[PrintedRow], olds: Sequence[PrintedRow], mark: Mark | None, line: AnyLine
) -> Iterator[PrintedRow]:
    """A row that has lost a member to another is as it was. One that is gone altogether stays, with a 0."""
    assert mark
    was = {key: row for row in olds for key in _keys(row)}
    for row in rows:
        former = {key: was.pop(key, None) for key in _keys(row)}
        values = {key: str(joined(old.cells[1:], ", ") if old else "0") for key, old in former.items()}
        differing = {key: old for key, old in values.items() if old != str(joined(row.cells[1:], ", "))}
        is_alike = len(differing) == len(values) and len(set(differing.values())) == 1
        said = [*differing.values()][:1] if is_alike else [f"{old} for {key}" for key, old in differing.items()]
        yield replace(row, mark=Mark(mark.variant, "changed", ", ".join(said)) if said and row.cells[1] else None)
    for key, old in was.items():
        if old.cells[1]:
            cells = (words(getattr(line, "label", ""), ": ", key), words("0"), Phrase())
            yield PrintedRow(cells, mark=Mark(mark.variant, "changed", str(old.cells[1])), source=line)


def _keys(row: PrintedRow) -> list[str]:
    members = [run.text for run in row.cells[0].runs if isinstance(run.target, model.Choice)]
    is_listed = members and "any but " not in str(row.cells[0]).lower() and " is " not in str(row.cells[0])
    return [key.lower() for key in (members if is_listed else [str(row.cells[0])])]


def _with_limits_joined(lines: Sequence[Spelt]) -> list[Spelt]:
    """A limit at the very end goes beside the number that applies with it: "−4, at most 9"."""
    kept = list(lines)
    for last in reversed(lines):
        if not (isinstance(last.line, model.Line) and last.line.operation == "at most") or last.rows[0].depth:
            break
        for at, each in enumerate(kept if last.terms and _is_plain(last) else ()):
            is_sum = isinstance(each.line, model.Line) and each.line.operation == "add"
            if is_sum and each.terms == last.terms and _is_plain(each) and _is_unconditional(each, last):
                label, value, when = each.rows[0].cells
                row = replace(each.rows[0], cells=(label, words(value, ", ", last.rows[0].cells[1]), when))
                kept[at] = replace(each, rows=(row,))
                kept.remove(last)
                break
    return kept


def _is_unconditional(each: Spelt, limit: Spelt) -> bool:
    """Whether a row applies wherever a limit does, and not just for one member."""
    return not any(isinstance(run.target, model.Choice) for run in each.rows[0].cells[0].runs) or (
        name_from(str(each.rows[0].cells[0])) in name_from(getattr(limit.line, "label", ""))
    )


def _adds_to(subject: Phrase, label: str) -> bool:
    return bool(subject) and not set(name_from(str(subject)).split("_")) <= set(name_from(label).split("_"))


def _is_plain(each: Spelt) -> bool:
    return len(each.rows) == 1 and not (each.rows[0].mark or each.rows[0].footnote or each.rows[0].depth)


def _is_moot_limit(line: AnyLine) -> bool:
    return isinstance(line, model.Line) and needs_one_of(line, [])


def _number(rules: model.RuleSet, value: model.Expression | None) -> int | None:
    number = getattr(value and model.constant_of(value, rules.items), "value", None)
    return number if value and value.type.kind == "whole" and type(number) is int else None
