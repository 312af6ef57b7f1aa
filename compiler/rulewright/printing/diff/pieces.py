"""Breaks a declaration into pieces that can be compared one by one: its lines, steps, rows, members and so on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rulewright import model
from rulewright.wording import Phrase, Wording, joined, real_signs, row_keys, title_of, type_in_words, words


class Said(NamedTuple):
    """One line of words. A statement inside another is one deeper."""

    phrase: Phrase
    depth: int = 0


@dataclass(frozen=True)
class Piece:
    part: str  # value, line, requirement, step, statements, row, member, field, result or parameters.
    label: str
    said: tuple[Said, ...]
    nodes: tuple[model.Node, ...]  # What it is made from, which tells who wrote it.
    note: model.Text | None = None
    place: str = ""  # Where a line or a step stands: 'after "Smoke"'.


def pieces(rules: model.RuleSet, declaration: model.Declaration) -> list[Piece]:
    wording = Wording(rules, declaration)
    found = []
    if isinstance(declaration, model.Callable) and not isinstance(declaration, model.Table) and declaration.parameters:
        said = (Said(words(slot.title, " (", _typed(wording, slot), ")")) for slot in declaration.parameters)
        found.append(Piece("parameters", "", tuple(said), declaration.parameters))
    return [*found, *_pieces(wording, declaration)]


def keys_text(table: model.Table, row: model.Row) -> str:
    return real_signs(row_keys(table, row))


def cell_said(wording: Wording, column: model.Slot, cell: model.Cell) -> Said:
    value = wording.inset(cell.value) if "{" in cell.text else words(real_signs(cell.text) or "nothing")
    is_alone = isinstance(wording.owner, model.Table) and len(wording.owner.columns) == 1
    return Said(value if is_alone else words(column.title, ": ", value))


def _pieces(wording: Wording, declaration: model.Declaration) -> Iterator[Piece]:
    match declaration:
        case model.Fact():
            yield Piece("value", "", (Said(_typed(wording, declaration)),), (declaration,))
        case model.Formula():
            yield Piece("value", "", tuple(_cases(wording, declaration.value)), (declaration,))
        case model.UnitDeclaration():
            size = wording.phrase(declaration.size) if declaration.size else words("a new kind of unit")
            yield Piece("value", "", (Said(size),), (declaration,))
        case model.Modifier() | model.Condition():
            yield from _lines(wording, declaration.lines)
        case model.Record():
            yield from (_slot(wording, "field", slot) for slot in declaration.fields)
        case model.Procedure():
            yield from (_slot(wording, "result", slot) for slot in declaration.results)
            loose = [part for part in declaration.body if not isinstance(part, model.Step | model.Require)]
            if loose:
                yield Piece("statements", "", tuple(_statements(wording, loose)), tuple(_own(loose)))
            yield from _lines(wording, (part for part in declaration.body if isinstance(part, model.Require)))
            place = "first"
            for step in model.walk(*declaration.body):
                if isinstance(step, model.Step):
                    said = tuple(_statements(wording, step.body))
                    yield Piece("step", step.label, said, (step, *_own(step.body)), step.note, place)
                    place = f'after "{step.label}"'
        case model.Table():
            for row in declaration.rows:
                yield Piece("row", keys_text(declaration, row), _cells(wording, declaration, row), row.cells)
        case model.Choice():
            for member in declaration.members:
                rows = declaration.rows[member.position :][:1]
                said = tuple(cell for row in rows for cell in _cells(wording, declaration, row))
                nodes = (model.Node(member.span), *(cell for row in rows for cell in row.cells))
                yield Piece("member", member.spelling, said, nodes)
        case model.Sheet():
            lines = [
                words(f"{section.title}: " * bool(section.title), joined(map(_sheet_part, section.parts)))
                for section in declaration.sections
            ]
            yield Piece("value", "", tuple(map(Said, lines)), (declaration,))


def _typed(wording: Wording, slot: model.Slot | model.Fact) -> Phrase:
    kind = real_signs(type_in_words(wording.rules, slot.type))
    return words(kind, ", by default ", wording.phrase(slot.default)) if slot.default else words(kind)


def _slot(wording: Wording, part: str, slot: model.Slot) -> Piece:
    return Piece(part, slot.title, (Said(_typed(wording, slot)),), (slot,), slot.note)


def _cases(wording: Wording, value: model.Expression) -> Iterator[Said]:
    if not isinstance(value, model.Cases) or value.inline:
        yield Said(wording.phrase(value))
        return
    for case in value.cases:
        said = wording.phrase(case.value)
        yield Said(words(said, " when ", wording.test(case.test).phrase) if case.test else words("otherwise ", said))


def _lines(
    wording: Wording, lines: Iterable[model.Line | model.Group | model.Require], place: str = "first"
) -> Iterator[Piece]:
    for line in lines:
        if isinstance(line, model.Require):
            said = words("requires ", wording.requirement(line.test))
        elif isinstance(wording.owner, model.Condition) and isinstance(line, model.Line):
            said = wording.requirement(line.value)
        else:
            said = wording.line_value(line) or words("a group of lines")
        if not isinstance(line, model.Require) and line.when:
            said = words(said, " when ", wording.test(line.when).phrase)
        part = "requirement" if isinstance(line, model.Require) else "line"
        yield Piece(part, line.label, (Said(said),), (line,), line.note, place if part == "line" else "")
        place = f'after "{line.label}"'
        if isinstance(line, model.Group):
            yield from _lines(wording, line.lines, f'first in "{line.label}"')


def _statements(wording: Wording, body: Iterable[model.Statement | model.Branch], depth: int = 0) -> Iterator[Said]:
    """Steps are left out, since each is a piece of its own."""
    for index, part in enumerate(body):
        if isinstance(part, model.If):
            yield from _statements(wording, part.branches, depth)
        elif isinstance(part, model.Branch | model.Loop):
            said = wording.statement(part)
            is_else_if = isinstance(part, model.Branch) and index and part.test
            yield Said(words("Otherwise, i" + str(said)[1:] if is_else_if else said, ":"), depth)
            yield from _statements(wording, part.body, depth + 1)
        elif not isinstance(part, model.Step):
            yield Said(wording.statement(part), depth)


def _own(body: Iterable[model.Statement | model.Branch]) -> Iterator[model.Node]:
    """The statements at any depth, but for those in steps."""
    for part in body:
        if not isinstance(part, model.Step):
            yield part
            yield from _own(part.branches if isinstance(part, model.If) else getattr(part, "body", ()))


def _cells(wording: Wording, owner: model.Table | model.Choice, row: model.Row) -> tuple[Said, ...]:
    return tuple(cell_said(wording, column, cell) for column, cell in zip(owner.columns, row.cells, strict=False))


def _sheet_part(part: model.SheetPart) -> Phrase:
    return words(title_of(part.subject), "" if part.kind == "item" else f" ({part.kind})")
