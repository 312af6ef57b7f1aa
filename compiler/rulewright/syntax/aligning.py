"""Lays out table rows so that their bars line up on screen, for the formatter, `import` and `export`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest

from wcwidth import wcwidth

# A longer cell sticks out. Padding every row to match it would make the text grow faster than the table.
WIDEST_COLUMN = 160

_RULE = re.compile(r":?-+:?")


def align_rows(rows: Sequence[Sequence[str]]) -> list[str]:
    """One line for each row, `| a | b |`, not indented. Cells come stripped, with any bar in them already escaped.

    Cells are padded on the right, and a ragged row keeps its own length. A row of nothing but hyphens and colons, with
    a cell of three or more, is a Markdown rule (`|---|`), and is stretched to fit.
    """
    rules = [all(map(_RULE.fullmatch, row)) and any(len(cell) >= 3 for cell in row) for row in rows]
    sizes = [[3] * len(row) if rule else [_width(cell) for cell in row] for row, rule in zip(rows, rules, strict=True)]
    widths = [
        max((size for size in column if size <= WIDEST_COLUMN), default=1)
        for column in zip_longest(*sizes, fillvalue=1)
    ]
    lines = []
    for row, rule, row_sizes in zip(rows, rules, sizes, strict=True):
        cells = (
            cell[0] + "-" * (width - 2) + cell[-1] if rule else cell + " " * (width - size)
            for cell, size, width in zip(row, row_sizes, widths, strict=False)
        )
        lines.append(f"| {' | '.join(cells)} |")
    return lines


def _width(cell: str) -> int:
    return len(cell) if cell.isascii() else sum(max(0, wcwidth(character)) for character in cell)
