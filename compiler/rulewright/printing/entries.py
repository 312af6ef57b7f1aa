"""Each kind of declaration as an entry, before any house rule is marked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from rulewright import model
from rulewright.printing.document import Block, Entry, Paragraph, Row, Step, Steps, Table
from rulewright.printing.tables import choice_rows, table_rows
from rulewright.wording import Phrase, Run, Wording, joined, real_signs, title_of, type_in_words, words


@dataclass(frozen=True)
class Writer:
    """Writes the entries of one rule set. On a sheet, a step's note stands in for its statements."""

    rules: model.RuleSet
    known: Mapping[model.Expression, str]
    on_sheet: bool = False

    def entry(self, subject: model.Declaration) -> Entry:
        wording = Wording(self.rules, subject, self.known)
        notes = self.notes(subject.note, is_note=not isinstance(subject, model.Note))
        summary, blocks = self._body(wording, subject)
        # A procedure's note introduces it, where any other note is a remark on what stands above.
        ordered = (*notes, *blocks) if isinstance(subject, model.Procedure) else (*blocks, *notes)
        return Entry(title_of(subject), subject.page, ordered, summary, subject=subject)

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
                summary = joined(words(member.spelling) for member in subject.members)
            case model.Record():
                rows = [_slot_row(wording, slot) for slot in subject.fields]
                blocks.append(_trimmed(("Field", "Values", "Usually"), rows))
            case model.Fact():
                usual = words("; usually ", wording.phrase(subject.default)) if subject.default else Phrase()
                is_optional = str(usual) == "; usually nothing"
                summary = words(_allowed(self.rules, subject.type), ", if any" if is_optional else usual)
            case model.UnitDeclaration():
                summary = wording.phrase(subject.size) if subject.size else words("a unit")
            case model.Modifier():
                table = _trimmed(("Modifier", "Value", "When"), list(_modifier_rows(wording, subject.lines)))
                blocks.append(replace(table, link="if"))
            case model.Condition() if subject.is_formula:
                summary = words("when ", wording.phrase(subject.lines[0].value))
            case model.Condition():
                rows = [_row(wording, line, words(line.label), _requirement(wording, line)) for line in subject.lines]
                blocks.append(_trimmed(("All must hold", "That is"), rows))
            case model.Formula(value=model.Cases(inline=False) as cases) if not wording.literal(cases):
                blocks.append(Table((words("When"), words("Result")), tuple(_case_rows(wording, cases))))
            case model.Formula():
                summary = (
                    wording.signed(subject.value)
                    if subject.value.span.text[:1] == "+"
                    else wording.phrase(subject.value)
                )
            case model.Procedure():
                blocks += self._procedure(wording, subject)
        return summary, blocks

    def _procedure(self, wording: Wording, rule: model.Procedure) -> Iterator[Block]:
        yield Steps(tuple(self._steps(wording, rule.body, map(str, count(1)))))
        is_told = self.on_sheet and any(isinstance(node, model.Step) and node.note for node in model.walk(rule))
        if rule.results and not is_told:
            parts = [_result(wording, slot) for slot in rule.results]
            results = joined(parts, "; ") if any("," in str(part) for part in parts) else joined(parts, last=" and ")
            yield Paragraph(words("Gives ", results, "."), is_note=True, source=rule)

    def _steps(self, wording: Wording, body: Sequence[model.Statement], numbers: Iterator[str]) -> Iterator[Step]:
        for node in body:
            if isinstance(node, model.Step):
                number = next(numbers)
                inside = self._steps(wording, node.body, (f"{number}.{n}" for n in count(1)))
                is_stale = self._is_stale(node)
                inner = () if self.on_sheet and node.note and not is_stale else tuple(inside)
                note = Phrase() if is_stale else _note(wording, node)
                yield Step(note, number, node.label, node.page, inner, source=node)
            elif isinstance(node, model.If):
                for index, branch in enumerate(node.branches):
                    head = words("Otherwise, if ", wording.phrase(branch.test)) if index and branch.test else None
                    inner = tuple(self._steps(wording, branch.body, numbers))
                    yield _with_body(head or wording.statement(branch), _note(wording, branch), branch, inner)
            elif isinstance(node, model.Loop):
                inner = tuple(self._steps(wording, node.body, numbers))
                yield _with_body(wording.statement(node), _note(wording, node), node, inner)
            else:
                text = joined([words(wording.statement(node), "."), _note(wording, node)], " ")
                yield Step(text, page=node.page, source=node)

    def _is_stale(self, step: model.Step) -> bool:
        """Whether a variant has changed a step's statements since its note was written."""
        seen = self.rules.layer_of((step.note or step).span).sees
        return any(self.rules.layer_of(node.span) not in seen for node in model.walk(step))


def _with_body(head: Phrase, note: Phrase, node: model.Branch | model.Loop, inner: tuple[Step, ...]) -> Step:
    """A branch or a loop. A body of a few plain statements follows on the same line."""
    simple = (model.Assign, model.Stop)
    if note or len(inner) > 3 or not all(isinstance(s.source, simple) and not (s.source.note or s.page) for s in inner):
        return Step(joined([words(head, ":"), note], " "), page=node.page, inner=inner, source=node)
    clauses = []
    for step in inner:
        first, *rest = step.text.runs
        runs = [first if first.target else Run(first.text[0].lower() + first.text[1:]), *rest]
        clauses.append(words(*runs[:-1], replace(runs[-1], text=runs[-1].text.removesuffix("."))))
    return Step(words(head, ": ", joined(clauses, "; "), "."), page=node.page, source=node)


def _modifier_rows(
    wording: Wording, lines: Sequence[model.Line | model.Group | model.Require], depth: int = 0
) -> Iterator[Row]:
    for line in lines:
        if isinstance(line, model.Require):
            needs = wording.requirement(line.test)
            if line.reason:
                when = wording.test(line.test, holds=False).phrase
                yield _row(wording, line, wording.phrase(line.reason), words("forbidden"), when, depth=depth)
            else:
                yield _row(wording, line, needs.capitalized(), words("required"), Phrase(), depth=depth)
            continue
        label = words(real_signs(line.label))
        yield _row(wording, line, label, wording.line_value(line), wording.line_proviso(line), depth=depth)
        if isinstance(line, model.Group):
            yield from _modifier_rows(wording, line.lines, depth + 1)


def _requirement(wording: Wording, line: model.Line) -> Phrase:
    needs = wording.requirement(line.value, line.label)
    return words("if ", wording.phrase(line.when), ", ", wording.phrase(line.value)) if line.when else needs


def _case_rows(wording: Wording, cases: model.Cases) -> Iterator[Row]:
    """Cases are tried in order, which each row after the first says."""
    for index, case in enumerate(cases.cases):
        test = words("else if " if index else "if ", wording.phrase(case.test)) if case.test else words("otherwise")
        yield _row(wording, case, test, wording.phrase(case.value))


def _row(
    wording: Wording,
    node: model.Line | model.Group | model.Require | model.Case | model.Slot,
    *cells: Phrase,
    depth: int = 0,
) -> Row:
    return Row(cells, node.page, depth, isinstance(node, model.Group), _note(wording, node), source=node)


def _slot_row(wording: Wording, slot: model.Slot) -> Row:
    usual = wording.phrase(slot.default) if slot.default else Phrase()
    return _row(wording, slot, words(title_of(slot)), _allowed(wording.rules, slot.type), usual)


def _result(wording: Wording, slot: model.Slot) -> Phrase:
    start = wording.phrase(slot.default) if slot.default else Phrase()
    is_blank = str(start) in ("", "nothing", "none")
    detail = joined([Phrase() if is_blank else words(start, " at first"), _note(wording, slot)], "; ")
    return words(wording.name(slot.name, slot.is_fact), words(" (", detail, ")") if detail else "")


def _note(wording: Wording, node: model.Node) -> Phrase:
    """A note on one line. A semicolon closes each paragraph that would otherwise run into the next."""
    paragraphs = wording.paragraphs(getattr(node, "note", None))
    closed = (words(text, ";" * (str(text)[-1:] not in ".,:;!?")) for text in paragraphs[:-1])
    return joined([*closed, *paragraphs[-1:]], " ")


def _allowed(rules: model.RuleSet, kind: model.Type) -> Phrase:
    if kind.item:
        return words("a list (", _allowed(rules, kind.item), ")")
    named = rules.choices.get(kind.name) if kind.kind == "choice" else rules.records.get(kind.name)
    if isinstance(named, model.Choice) and len(named.members) <= 5:
        return joined((words(member.spelling) for member in named.members), last=" or ").referring_to(named)
    if named:
        return words("see ", Run(title_of(named), named))
    return words(real_signs(type_in_words(rules, kind)))


def _trimmed(headings: Sequence[str], rows: Sequence[Row]) -> Table:
    """A table without its last column, if that is empty in every row."""
    width = len(headings) - (not any(row.cells[-1] for row in rows))
    return Table(tuple(map(words, headings[:width])), tuple(replace(row, cells=row.cells[:width]) for row in rows))
