"""Each kind of declaration as an entry, before any house rule is marked."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from rulewright import model
from rulewright.documents.build.slots import allowed, given, gives
from rulewright.documents.build.tables import choice_rows, table_rows
from rulewright.documents.tree import Block, Entry, Paragraph, PrintedRow, PrintedTable, Step, Steps
from rulewright.wording import Phrase, Run, Wording, joined, real_signs, words
from rulewright.wording.names import distinct_title, inner_titles
from rulewright.wording.values import Level


@dataclass(frozen=True)
class Writer:
    """Writes the entries of one rule set. On a sheet, a step's note stands in for its statements unless stale."""

    rules: model.RuleSet
    known: Mapping[model.Expression, str]
    on_sheet: bool = False
    is_stale: Callable[[model.Step], bool] = lambda step: False

    def entry(self, subject: model.Declaration, owner: model.Declaration | None = None) -> Entry:
        """`owner` is the declaration as the rules have it, where `subject` is a copy with facts worked in."""
        wording = Wording(self.rules, owner or subject, self.known, in_full=not self.on_sheet)
        notes = self.notes(subject.note, is_note=not isinstance(subject, model.Note))
        summary, blocks = self._body(wording, subject)
        is_told = self.on_sheet and any(isinstance(node, model.Step) and node.note for node in model.walk(subject))
        remarks = [] if is_told else [given(wording, subject), gives(wording, subject)]
        blocks = (*blocks, *(Paragraph(text, is_note=True, source=subject) for text in remarks if text))
        # A procedure's note introduces it, where any other note is a remark on what stands above.
        ordered = (*notes, *blocks) if isinstance(subject, model.Procedure) else (*blocks, *notes)
        title = words(distinct_title(self.rules, subject)).capitalized()
        return Entry(str(title), subject.page, ordered, summary, subject=subject)

    def notes(self, note: model.Text | None, is_note: bool = False) -> tuple[Paragraph, ...]:
        paragraphs = Wording(self.rules, None, self.known).paragraphs(note)
        return tuple(Paragraph(text, is_note, source=note) for text in paragraphs)

    def _body(self, wording: Wording, subject: model.Declaration) -> tuple[Phrase, Sequence[Block]]:
        blocks: list[Block] = []
        summary = Phrase()
        match subject:
            case model.Table():
                blocks.append(table_rows(wording, subject))
                if subject.first_match:
                    blocks.append(Paragraph(words("Use the first row that fits."), is_note=True))
            case model.Choice() if subject.columns:
                blocks.append(choice_rows(wording, subject))
            case model.Choice():
                between = "; " if any("," in member.spelling for member in subject.members) else ", "
                summary = joined((words(member.spelling) for member in subject.members), between)
            case model.Record():
                rows = [_slot_row(wording, subject, slot) for slot in subject.fields]
                blocks.append(_trimmed(("Field", "Values", "Usually"), rows))
            case model.Fact():
                usual = words("; usually ", wording.phrase(subject.default)) if subject.default else Phrase()
                is_optional = subject.default is not None and subject.default.type.kind == "nothing"
                summary = words(allowed(self.rules, subject.type), ", if any" if is_optional else usual)
            case model.UnitDeclaration():
                summary = wording.phrase(subject.size) if subject.size else words("a unit")
            case model.Modifier():
                blocks.append(modifier_table(list(modifier_rows(wording, subject.lines))))
            case model.Condition() if subject.is_formula:
                test = subject.lines[0].value
                summary = words("" if isinstance(test, model.Constant) else "when ", wording.phrase(test))
            case model.Condition():
                rows = [_row(wording, line, words(line.label), _requirement(wording, line)) for line in subject.lines]
                blocks.append(_trimmed(("All must hold", "That is"), rows))
            case model.Formula(value=model.Cases(inline=False) as cases) if not wording.literal(cases):
                blocks.append(PrintedTable((words("When"), words("Result")), tuple(_case_rows(wording, cases))))
            case model.Formula() if subject.value.span.text[:1] == "+":
                summary = wording.signed(subject.value)
            case model.Formula():
                summary = wording.phrase(subject.value)
            case model.Procedure():
                blocks.append(Steps(tuple(self._steps(wording, subject.body, map(str, count(1))))))
        return summary, blocks

    def _steps(self, wording: Wording, body: Sequence[model.Statement], numbers: Iterator[str]) -> Iterator[Step]:
        for node in body:
            if isinstance(node, model.Step):
                number = next(numbers)
                inside = self._steps(wording, node.body, (f"{number}.{n}" for n in count(1)))
                is_stale = self.is_stale(node)
                inner = () if self.on_sheet and node.note and not is_stale else tuple(inside)
                note = Phrase() if is_stale else wording.aside(node.note)
                yield Step(note, number, node.label, node.page, inner, source=node)
            elif isinstance(node, model.If):
                for index, branch in enumerate(node.branches):
                    head = words("Otherwise, if ", wording.phrase(branch.test)) if index and branch.test else None
                    inner = tuple(self._steps(wording, branch.body, numbers))
                    yield _with_body(head or wording.statement(branch), wording.aside(branch.note), branch, inner)
            elif isinstance(node, model.Loop):
                inner = tuple(self._steps(wording, node.body, numbers))
                yield _with_body(wording.statement(node), wording.aside(node.note), node, inner)
            else:
                text = joined([words(wording.statement(node), "."), wording.aside(node.note)], " ")
                yield Step(text, page=node.page, source=node)


def _with_body(head: Phrase, note: Phrase, node: model.Branch | model.Loop, inner: tuple[Step, ...]) -> Step:
    """A branch or a loop. A body of a few plain statements follows on the same line."""
    simple = (model.Assign, model.Stop, model.StopRepeating)
    if note or len(inner) > 3 or not all(isinstance(s.source, simple) and not (s.source.note or s.page) for s in inner):
        return Step(joined([words(head, ":"), note], " "), page=node.page, inner=inner, source=node)
    clauses = []
    for step in inner:
        first, *rest = step.text.runs
        runs = [first if first.target else Run(first.text[0].lower() + first.text[1:]), *rest]
        clauses.append(words(*runs[:-1], replace(runs[-1], text=runs[-1].text.removesuffix("."))))
    return Step(words(head, ": ", joined(clauses, "; "), "."), page=node.page, source=node)


def modifier_table(rows: Sequence[PrintedRow]) -> PrintedTable:
    return replace(_trimmed(("Modifier", "Value", "When"), rows), link="if")


def modifier_rows(
    wording: Wording, lines: Sequence[model.Line | model.Group | model.Require], depth: int = 0
) -> Iterator[PrintedRow]:
    for line in lines:
        if isinstance(line, model.Require):
            needs = wording.requirement(line.test)
            if line.reason:
                when = wording.test(line.test, holds=False).phrase
                yield _row(wording, line, wording.text(line.reason), words("forbidden"), when, depth=depth)
            else:
                yield _row(wording, line, needs.capitalized(), words("required"), Phrase(), depth=depth)
            continue
        label = words(real_signs(line.label))
        yield _row(wording, line, label, wording.line_value(line), wording.line_proviso(line), depth=depth)
        if isinstance(line, model.Group):
            yield from modifier_rows(wording, line.lines, depth + 1)


def _requirement(wording: Wording, line: model.Line) -> Phrase:
    if line.when:
        return words("if ", wording.operand(line.when, Level.OR), ", ", wording.operand(line.value, Level.OR))
    return wording.requirement(line.value, line.label)


def _case_rows(wording: Wording, cases: model.Cases) -> Iterator[PrintedRow]:
    """Cases are tried in order, which each row after the first says."""
    for index, case in enumerate(cases.cases):
        test = words("else if " if index else "if ", wording.phrase(case.test)) if case.test else words("otherwise")
        yield _row(wording, case, test, wording.phrase(case.value))


def _row(
    wording: Wording,
    node: model.Line | model.Group | model.Require | model.Case | model.Slot,
    *cells: Phrase,
    depth: int = 0,
) -> PrintedRow:
    return PrintedRow(cells, node.page, depth, isinstance(node, model.Group), wording.aside(node.note), source=node)


def _slot_row(wording: Wording, record: model.Record, slot: model.Slot) -> PrintedRow:
    title = words(inner_titles(wording.rules, record)[slot.name]).capitalized()
    usual = wording.phrase(slot.default) if slot.default else Phrase()
    return _row(wording, slot, title, allowed(wording.rules, slot.type), usual)


def _trimmed(headings: Sequence[str], rows: Sequence[PrintedRow]) -> PrintedTable:
    """A table without its last column, if that is empty in every row."""
    width = len(headings) - (not any(any(row.cells[len(headings) - 1 :]) for row in rows))
    cut = (replace(row, cells=(*row.cells, Phrase())[:width]) for row in rows)
    return PrintedTable(tuple(map(words, headings[:width])), tuple(cut))
