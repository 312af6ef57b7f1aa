"""The outline of one file: its sections, their declarations, and the parts of those. It needs only the parse."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rulewright.base.source import Span
from rulewright.editor.services.navigation import broken_kind
from rulewright.syntax import ast
from rulewright.syntax.cells import unmarked
from rulewright.variants.kinds import KINDS


@dataclass
class Entry:
    name: str
    kind: str
    detail: str
    whole: Span
    heading: Span
    children: list[Entry] = field(default_factory=list)


def outline(file: ast.File) -> list[Entry]:
    source = file.source
    entries: list[Entry] = []
    # The parser also notes, out of order, the names that a mended line may have meant. Those are no entries.
    kept = [each for each in file.declarations if not isinstance(each, ast.Broken) or broken_kind(each)]
    by_line = {each.span.line: each for each in sorted(kept, key=lambda each: not isinstance(each, ast.Broken))}
    declarations = [by_line[line] for line in sorted(by_line)]
    starts = [*(declaration.span.start for declaration in declarations), len(source.text)]
    for declaration, (start, end) in zip(declarations, pairwise(starts), strict=True):
        entry = _declaration(declaration, Span(source, start, start + len(source.text[start:end].rstrip())))
        if entry.kind != "section" and entries and entries[-1].kind == "section":
            entries[-1].children.append(entry)
            entries[-1].whole = entries[-1].whole.through(entry.whole)
        else:
            entries.append(entry)
    return entries


def _declaration(node: ast.Declaration, whole: Span) -> Entry:
    if isinstance(node, ast.Section | ast.Example):
        return Entry(node.title, type(node).__name__.lower(), "", whole, node.span)
    if isinstance(node, ast.Gained):
        return Entry("gained", "section", "", whole, node.span)
    if isinstance(node, ast.Use):
        return Entry(node.reference.text, "ruleset", "use", whole, node.reference.span)
    if isinstance(node, ast.Broken):
        return Entry(node.names[0], broken_kind(node), broken_kind(node), whole, node.span)
    if isinstance(node, ast.Change | ast.Remove):
        kind = type(node).__name__.lower()
        return Entry(node.name.text, kind, kind, whole, node.name.span, [*_parts(node)])
    named = node.declaration if isinstance(node, ast.Replace) else node
    kind = KINDS.get(type(named), "ruleset")
    return Entry(named.name.text, kind, named.title or kind, whole, named.name.span, [*_parts(named)])


def _parts(node: ast.Node) -> Iterator[Entry]:
    if isinstance(node, ast.Choice) and node.rows:
        for cell in (row.cells[0] for row in node.rows.rows if row.cells[0].text):
            yield Entry(unmarked(cell.text), "member", "", cell.span, cell.span)
    inside = [part for name, value in vars(node).items() if name != "parameters" for part in _nodes(value)]
    for part in sorted(inside, key=lambda part: part.span.start):
        if isinstance(part, ast.Slot | ast.Member):
            kind = "member" if isinstance(part, ast.Member) else "field"
            yield Entry(part.name.text, kind, "", part.span, part.span)
        elif isinstance(part, ast.Line | ast.Group | ast.Step):
            whole = Span(part.span.source, part.span.start, max(each.span.end for each in ast.walk(part)))
            kind = "step" if isinstance(part, ast.Step) else "line"
            yield Entry(part.label.text, kind, "", whole, part.label.span, [*_parts(part)])
        elif not isinstance(part, ast.Expression | ast.Rows):
            yield from _parts(part)


def _nodes(value: object) -> list[ast.Node]:
    return [part for part in (value if type(value) is tuple else (value,)) if isinstance(part, ast.Node)]
