"""Moves an error that a variant has caused in someone else's text onto the variant's own line.

Say a variant makes a rule give a fraction, and a line of the base needs a whole number. The checker stops at the
base's line, which the variant's author did not write and may not be able to edit.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from rulewright.diagnostics import Diagnostic, Label
from rulewright.source import Span
from rulewright.syntax import ast
from rulewright.variants.book import Book


def blamed(error: Diagnostic, author: Book, book: Book, merged: ast.RuleSet) -> Diagnostic:
    """`error` is in the text of `author`, which is sound by itself but not as a part of `book`."""
    later = [other for other in book.lineage if other not in author.lineage]
    sources = {source for other in later for source in other.layer.sources}
    labelled = [label.span for label in error.labels if label.span.source in sources]
    headers = [other.header.span for other in later if other.header]
    cause = next(iter(labelled), None) or _nearest_change(error.span, later, merged) or headers[-1]
    labels = [label for label in error.labels if label.span != cause]
    here = Label(error.span, f"because of that, this line of {author.layer.name} no longer fits")
    hint = "Alter this, or have your variant change that line too." + f" For that line: {error.hint}" * bool(error.hint)
    return replace(error, span=cause, hint=hint, labels=(here, *labels), edit=None)


def _nearest_change(place: Span, variants: list[Book], merged: ast.RuleSet) -> Span | None:
    """The variants' line that alters what is named at a place; or failing that, what those names use, and so on."""
    touched = {name: span for variant in variants for name, span in _touched(variant)}
    named: dict[str, list[ast.Named]] = {}
    for declaration in merged.declarations:
        if isinstance(declaration, ast.Named):
            named.setdefault(declaration.name.key, []).append(declaration)
    holders = (
        declaration
        for declarations in named.values()
        for declaration in declarations
        if any(node.span.source is place.source and node.span.line == place.line for node in ast.walk(declaration))
    )
    holder = next(holders, None)
    names = _names(holder)
    on_line = [name for name in names if name.span.source is place.source and name.span.line == place.line]
    inside = [name for name in on_line if place.start <= name.span.start < place.end]
    seen: set[str] = set()
    for start in (inside, on_line, [holder.name] if holder else []):
        pending = deque(name.key for name in start)
        while pending:
            key = pending.popleft()
            if key in touched:
                return touched[key]
            if key not in seen:
                seen.add(key)
                pending += (name.key for name in _names(tuple(named.get(key, ()))))
    return None


def _touched(variant: Book) -> Iterator[tuple[str, Span]]:
    for line in variant.declarations:
        if isinstance(line, ast.Change | ast.Remove):
            yield line.name.key, line.span
        elif isinstance(line, ast.Replace):
            yield line.declaration.name.key, line.span


def _names(node: object) -> Iterable[ast.Name]:
    return sorted((part for part in ast.walk(node) if isinstance(part, ast.Name)), key=lambda name: name.span.start)
