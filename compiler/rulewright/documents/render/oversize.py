"""Keeps one enormous table from stopping a build. Typesetting takes about 2 ms and 65 kB for each row."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from rulewright.base.diagnostics import Diagnostic
from rulewright.documents.tree import Block, Document, Entry, Paragraph, PrintedTable
from rulewright.wording import words

MOST_PRINTED_ROWS = 10_000


def without_huge_tables(document: Document, warn: Callable[[Diagnostic], object]) -> Document:
    """Each table that is too long gives way to a line that says where to find it, and `warn` is told."""

    def printed(entry: Entry, block: Block) -> Block:
        if not isinstance(block, PrintedTable) or len(block.rows) <= MOST_PRINTED_ROWS:
            return block
        size = f"has {len(block.rows):,} rows"
        message = f'"{entry.title}" {size}, so it is left out of the PDF. The package and reference.md have them all.'
        hint = f"A build prints tables of up to {MOST_PRINTED_ROWS:,} rows. Write a `sheet` to choose what is printed."
        span = entry.subject.span if entry.subject else document.span
        warn(Diagnostic("sheet-overflow", span, message, hint, severity="warning"))
        return Paragraph(words(f"This table {size}, which are too many to print here. See reference.md."))

    def shortened(entry: Entry) -> Entry:
        return replace(entry, blocks=tuple(printed(entry, block) for block in entry.blocks))

    sections = (replace(section, entries=tuple(map(shortened, section.entries))) for section in document.sections)
    return replace(document, sections=tuple(sections))
