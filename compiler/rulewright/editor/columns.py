"""Lines up the rows of one table, keeping two choices of its author: the look of its rule, and numbers set right."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rulewright.base.source import Span
from rulewright.syntax import ast
from rulewright.syntax.aligning import align_rows

_NUMERIC = re.compile(r"[^\w{}]*(?:x?[0-9].*)?")


def aligned(lines: Sequence[tuple[Span, ast.Row | None]]) -> list[str]:
    """The text of each line. A line that has no row is a rule, such as `|---|`."""
    rows = [row for _, row in lines if row]
    count = len(rows[0].cells) if rows else 0
    table = [[cell.span.text for cell in row.cells] if row else _rule(span.text, count) for span, row in lines]
    rules = [cells for cells, (_, row) in zip(table, lines, strict=True) if not row]
    for column in range(count):
        spans = [row.cells[column].span for row in rows if column < len(row.cells)]
        if _is_set_right(spans) or any(rule[column] == "---:" for rule in rules):
            _set_right([cells for cells, (_, row) in zip(table, lines, strict=True) if row], column, 3 if rules else 0)
    laid = []
    for (span, row), text in zip(lines, align_rows(table), strict=True):
        if not row and " " not in span.text:
            text = re.sub(r" (:?)(-+)(:?) ", r"\1-\2-\3", text)
        laid.append(text)
    return laid


def _rule(text: str, count: int) -> list[str]:
    """A cell for each column, with any colons by which Markdown aligns it."""
    typed = [cell.strip() for cell in text.split("|")[1:]] + [""] * count
    return [f"{':' if cell.startswith(':-') else ''}---{':' if cell.endswith('-:') else ''}" for cell in typed[:count]]


def _is_set_right(cells: list[Span]) -> bool:
    """Whether a column holds numbers under its heading, with more cells pushed to the right than to the left."""
    left = right = 0
    for source, start, end in (cell for cell in cells if cell.text):
        left += source.text[end : end + 2] == "  "
        right += source.text[start - 2 : start] == "  "
    return right > left and all(_NUMERIC.fullmatch(cell.text) for cell in cells[1:])


def _set_right(table: list[list[str]], column: int, narrowest: int) -> None:
    rows = [cells for cells in table if column < len(cells)]
    # The dot shows where the padding ends, and keeps a cell of dashes from being taken for a rule.
    padded = align_rows([*([cells[column], "."] for cells in rows), ["." * narrowest]])
    for cells, line in zip(rows, padded, strict=False):
        cells[column] = cells[column].rjust(len(line) - len("|  | . |"))
