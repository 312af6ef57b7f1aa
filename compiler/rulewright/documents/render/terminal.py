"""Plain text for a terminal: aligned columns, and the entries of the document tree."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import assert_never

from wcwidth import wcswidth

from rulewright.base.source import printable
from rulewright.documents.tree import Block, Deck, Entry, Mark, Paragraph, Picture, PrintedTable, Steps

_NARROWEST = 14


def columns(rows: Sequence[Sequence[str]], aligns: str, width: int = 0, indent: str = "  ") -> list[str]:
    """Rows in columns. `aligns` has `<` or `>` for each. With a `width`, the widest cells are wrapped to fit it."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max((wcswidth(row[place]) for row in cells), default=0) for place in range(len(aligns))]
    # A word is never broken, since it may be a name to type.
    least = [
        max([_NARROWEST, *(wcswidth(word) for row in cells for word in row[place].split())])
        for place in range(len(aligns))
    ]
    excess = len(indent) + sum(size + 2 for size in widths if size) - 2 - width if width else 0
    for _ in range(excess):
        loose = [place for place, size in enumerate(widths) if size > least[place]]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    lines = []
    for row in cells:
        wrapped = [
            [cell] if wcswidth(cell) <= size else _wrap(cell, size) for cell, size in zip(row, widths, strict=True)
        ]
        for parts in zip_longest(*wrapped, fillvalue=""):
            padded = (_padded(*cell) for cell in zip(parts, widths, aligns, strict=True) if cell[1])
            lines.append((indent + "  ".join(padded)).rstrip())
    return lines


def paragraph(text: str, width: int, indent: str = "", hanging: str = "") -> list[str]:
    return _wrap(printable(text), width, indent, indent + hanging)


def entry_lines(entry: Entry, width: int) -> Iterator[str]:
    """All of an entry but its title, with a blank line before each part."""
    if entry.summary:
        yield from ["", *paragraph(str(entry.summary.capitalized()), width, "  ")]
    for block in entry.blocks:
        if lines := list(_block(block, width)):
            yield from ["", *lines]


def marked(page: str, mark: Mark | None) -> str:
    return " ".join(filter(None, [f"[{page}]" if page else "", str(mark.phrase) if mark else ""]))


def _block(block: Block, width: int) -> Iterator[str]:
    match block:
        case Paragraph():
            yield from paragraph(f"{block.text} {marked('', block.mark)}", width, "  ")
        case PrintedTable():
            yield from _table(block, width)
        case Steps():
            for depth, step in block.walk():
                label = f"{step.number}. {step.label}{'.' if step.text else ''}" if step.number else ""
                line = " ".join(filter(None, [label, str(step.text), marked(step.page, step.mark)]))
                yield from paragraph(line, width, "  " + "   " * depth, "  ")
        case Picture():
            yield from _block(block.in_words, width)
        case Deck():
            for card in block.cards:
                fields = "; ".join(f"{heading}: {text}" for heading, text in card.fields + card.texts)
                yield from paragraph(f"{card.title}. {fields}", width, "  ", "  ")
        case _:
            assert_never(block)


def _table(table: PrintedTable, width: int) -> Iterator[str]:
    letters = table.footnotes
    lead = f"{table.across}: " if table.across else ""
    rows = [[*(f"{lead if place == table.keys else ''}{heading}" for place, heading in enumerate(table.headings)), ""]]
    for row in table.rows:
        letter = f" ({letters[row.footnote]})" if row.footnote else ""
        rows.append([f"{'  ' * row.depth}{row.cells[0]}{letter}", *map(str, row.cells[1:]), marked(row.page, row.mark)])
    yield from columns(rows, "<" * len(rows[0]), width)
    if letters:
        yield ""
    for note, letter in letters.items():
        yield from paragraph(f"({letter}) {note}", width, "  ", "    ")


def _wrap(text: str, width: int, first: str = "", later: str = "") -> list[str]:
    later = later or " " * (len(text) - len(text.lstrip()))
    room = max(width, len(later) + _NARROWEST)
    return textwrap.wrap(
        text, room, initial_indent=first, subsequent_indent=later, break_long_words=False, break_on_hyphens=False
    )


def _padded(text: str, width: int, align: str) -> str:
    gap = " " * (width - wcswidth(text))
    return gap + text if align == ">" else text + gap
