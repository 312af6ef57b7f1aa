"""Links each use of a name or label to its definition: the checker's links, and those that only variants have."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rulewright.base.source import Source, Span
from rulewright.project import Compilation
from rulewright.runtime.values import folded, name_from
from rulewright.syntax import ast
from rulewright.variants import Book
from rulewright.variants.kinds import KINDS

WORD = re.compile(r"[\w\u0300-\u036f\u0483-\u1dff\u200c\u200d\u3099\u309a]+")
Part = ast.Line | ast.Group | ast.Require | ast.Step


class Link(NamedTuple):
    use: Span
    definition: Span


def links_of(compilation: Compilation) -> list[Link]:
    """Every link in a rule set and its bases. A definition links to itself, unless it replaces another."""
    books = compilation.book.lineage if compilation.book else ()
    names = {
        (node.span.source, node.span.start): node.name.span for book in books for node in _named(book.declarations)
    }
    links = [Link(_among_keys(use, target), names.get(target[:2], target)) for use, target in compilation.references]
    links += [link for book in books if book.parents for link in _variant_links(book)]
    targets = [link.definition for link in links] + [*names.values()]
    declarations = tuple(declaration for book in books for declaration in book.declarations)
    sections = {name_from(each.title): each.span for each in declarations if isinstance(each, ast.Section)}
    for node in ast.walk(declarations):
        if isinstance(node, ast.SheetSection) and node.parts is None and name_from(node.title.text) in sections:
            links.append(Link(node.title.span, sections[name_from(node.title.text)]))
        elif isinstance(node, ast.Slot | ast.Member):
            targets.append(node.name.span)
        elif isinstance(node, Part) and node.label:
            targets.append(node.label.span)
    return list(dict.fromkeys([*links, *(Link(target, target) for target in targets)]))


def link_at(compilation: Compilation, links: Iterable[Link], source: Source, offset: int) -> Link | None:
    """The link under the cursor. In a line that did not check, a word is taken for the declaration of that name."""
    here = [link for link in links if link.use.source is source and link.use.start <= offset <= link.use.end]
    if here:
        return min(here, key=lambda link: (link.use.end == offset, link.use.end - link.use.start))
    word = word_at(source, offset)
    books = compilation.book.lineage if compilation.book else ()
    faulty = {found.line for found in compilation.diagnostics if found.span.source is source}
    if word and (word.line in faulty or compilation.rules is None):
        named = [each for book in books for each in _named(book.declarations) if each.name.key == folded(word.text)]
        best = max(reversed(named), key=lambda each: each.name.text == word.text, default=None)
        return Link(word, best.name.span) if best else None
    return None


def word_at(source: Source, offset: int) -> Span | None:
    """The name that touches an offset, outside comments, quotes and the plain text of notes and cells."""
    line, column = source.position(offset)
    start, text = offset - column + 1, source.line(line)
    for found in WORD.finditer(text):
        if found.start() < column <= found.end() + 1 and code_before(text[: found.start()]) is not None:
            return Span(source, start + found.start(), start + found.end())
    return None


def code_before(typed: str) -> str | None:
    """The code that the start of a line ends in, with `""` for its quotes. None in plain text or a comment."""
    if not typed.lstrip().startswith(("|", ">")):
        typed = re.sub(r'["“”„](?:[^"“”\\]|\\.)*["“”]', "\0", typed)
        mark = re.search('["“”„#]', typed)
        if not mark:
            return typed.replace("\0", '""')
        if mark[0] == "#":
            return None
    braced = re.search(r"\{([^{}]*)$", typed.replace("{{", ""))
    return braced and f"({braced[1]}"


def broken_kind(node: ast.Broken) -> str:
    """The kind of declaration that a broken line starts, or "" if it has none, or no name."""
    first = node.span.text.lower().split()[:1]
    return first[0] if node.names and first and first[0] in KINDS.values() else ""


def inherited(book: Book) -> dict[tuple[str, str], ast.Named]:
    """The declarations that a variant builds on, by kind and name."""
    found: dict[tuple[str, str], ast.Named] = {}
    for earlier in book.lineage[:-1]:
        found |= {(KINDS[type(each)], each.name.key): each for each in _named(earlier.declarations)}
        for removal in (each for each in earlier.declarations if isinstance(each, ast.Remove)):
            if target := _target(found, removal):
                del found[KINDS[type(target)], target.name.key]
    return found


def parts_of(book: Book, name: str, before: Span) -> dict[tuple[bool, str], ast.Name]:
    """The labels that a `change` of `name` can address at `before`, by whether each is a step's and by its key."""
    labels: dict[tuple[bool, str], ast.Name] = {}
    for declaration in (each for earlier in book.lineage for each in earlier.declarations):
        node = declaration.declaration if isinstance(declaration, ast.Replace) else declaration
        if isinstance(node, ast.Modifier | ast.Condition | ast.Procedure) and node.name.key == name:
            labels = _labels(node)
        elif isinstance(node, ast.Change) and node.name.key == name:
            for amendment in node.amendments:
                if amendment.span.source is before.source and amendment.span.line >= before.line:
                    return labels
                if isinstance(amendment, ast.RemovePart):
                    labels.pop((amendment.is_step, amendment.label.key), None)
                labels |= _labels(amendment)
    return labels


def _among_keys(use: Span, definition: Span) -> Span:
    """The checker links a whole cell to each member in it. This finds the one member in `arm, leg`."""
    for found in re.finditer(r"[^,\s](?:[^,]*[^,\s])?", use.text) if "," in use.text else ():
        if name_from(found[0]) == name_from(definition.text):
            return Span(use.source, use.start + found.start(), use.start + found.end())
    return use


def _labels(node: ast.Node) -> dict[tuple[bool, str], ast.Name]:
    parts = sorted((part for part in ast.walk(node) if isinstance(part, Part)), key=lambda part: part.span.start)
    return {(isinstance(part, ast.Step), part.label.key): part.label for part in parts if part.label}


def _named(declarations: Iterable[ast.Declaration]) -> Iterator[ast.Named]:
    for declaration in declarations:
        node = declaration.declaration if isinstance(declaration, ast.Replace) else declaration
        if isinstance(node, ast.Named) and type(node) in KINDS:
            yield node


def _target(base: dict[tuple[str, str], ast.Named], line: ast.Change | ast.Remove) -> ast.Named | None:
    found = [
        base[kind, line.name.key]
        for kind in ([line.kind.key] if line.kind else KINDS.values())
        if (kind, line.name.key) in base
    ]
    # A unit may share its name with a value, which is far likelier to be meant.
    return max(found, key=lambda each: (each.name.text == line.name.text, type(each) is not ast.Unit), default=None)


def _variant_links(book: Book) -> Iterator[Link]:
    header = book.header
    if header and header.base:
        for reference, parent in zip((header.base, *header.stack), book.parents, strict=False):
            yield Link(
                reference.span, parent.header.name.span if parent.header else Span(parent.layer.sources[0], 0, 0)
            )
    yield from (Link(line.reference.span, Span(source, 0, 0)) for line, source in book.uses)
    base = inherited(book)
    for declaration in book.declarations:
        if isinstance(declaration, ast.Replace):
            new = declaration.declaration
            if old := base.get((KINDS[type(new)], new.name.key)):
                yield Link(new.name.span, old.name.span)
                originals = (node for node in ast.walk(new) if isinstance(node, ast.Word) and node.word == "original")
                yield from (Link(node.span, old.name.span) for node in originals)
        elif isinstance(declaration, ast.Change | ast.Remove) and (target := _target(base, declaration)):
            yield Link(declaration.name.span, target.name.span)
        if isinstance(declaration, ast.Change):
            yield from _label_links(book, declaration)


def _label_links(book: Book, change: ast.Change) -> Iterator[Link]:
    for amendment in change.amendments:
        if isinstance(amendment, ast.RemovePart):
            is_step, label = amendment.is_step, amendment.label
        elif isinstance(amendment, ast.ReplacePart) and amendment.part.label:
            is_step, label = isinstance(amendment.part, ast.Step), amendment.part.label
        elif isinstance(amendment, ast.AddPart) and amendment.place:
            is_step, label = isinstance(amendment.part, ast.Step), amendment.place.label
        else:
            continue
        if target := parts_of(book, change.name.key, amendment.span).get((is_step, label.key)):
            yield Link(label.span, target.span)
