"""Fits a table to a column of the page, so that no renderer ever has to clip one. All lengths are in ems.

A long narrow table folds into panels side by side. In a wide one, a column of prose drops beneath the rest of its
row; if that is not enough, the columns are dealt into several bands, each of which repeats the keys.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil

from rulewright.printing.document import Row, Table
from rulewright.wording import Phrase, joined, words

Measure = Callable[[str], float]  # The width of some text.

PADDING = 0.32  # On each side of a cell.
GAP = 0.6  # Between panels.
INDENT = 0.8  # For each group that a row is in.
SMALL = 0.86  # The size of headings and page references.

_NUMBER = re.compile(r"[-+−×<>]?[0-9.,/¼-¾]*[0-9¼-¾]%?|–")
_LONGEST_WORD = 11.0  # A longer word is broken if there is no room for it.
_FEWEST_FOLDED = 7
_TALLEST_BAND = 26
_BOLD = 1.05


@dataclass(frozen=True)
class Column:
    index: int  # In the table's rows.
    width: float  # With its padding.
    numbers: float  # The width of its widest number, to which the others are aligned.
    is_numeric: bool


@dataclass(frozen=True)
class Panel:
    rows: tuple[Row, ...]
    columns: tuple[Column, ...]
    beneath: tuple[int, ...]  # The columns whose cells go on a line of their own, the longest last.
    pages: float  # The width of the column of page references, or 0.
    lines: float  # About how tall it is.


Band = tuple[Panel, ...]


def arrange(table: Table, width: float, measure: Measure) -> list[Band]:
    """A table as bands, one below another, of panels side by side."""
    fitter = _Fitter(table, measure)
    every = list(range(len(table.headings)))
    if folded := fitter.folded(every, width):
        return folded
    prose = sorted((i for i in every[table.keys :] if fitter.most[i] > 14), key=lambda i: -fitter.mean[i])
    best: Panel | None = None
    for count in range(len(prose) + 1):
        dropped = tuple(reversed(prose[:count]))
        shown = [index for index in every if index not in dropped]
        if fitter.fits(shown, width) and not (best and (len(every) < 4 or table.across)):
            panel = fitter.panel(table.rows, shown, dropped, width)
            best = panel if best is None or panel.lines < 0.9 * best.lines else best
    if best:
        return [(best,)]
    keys = every[: table.keys] if fitter.fits(every[: table.keys], 0.7 * width) else every[:1]
    rest = [index for index in every if index not in keys]
    for count in range(2, len(rest) + 2):
        size = max(1, ceil(len(rest) / count))
        dealt = [keys + rest[start : start + size] for start in range(0, max(1, len(rest)), size)]
        if size == 1 or all(fitter.fits(shown, width) for shown in dealt):
            break
    return [(fitter.panel(table.rows, shown, (), width),) for shown in dealt]


def is_number(cell: Phrase) -> bool:
    return bool(_NUMBER.fullmatch(str(cell)))


def is_numeric(cells: Iterable[Phrase]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and all(map(is_number, filled))


def span_of(row: Row, columns: Sequence[Column], place: int) -> int:
    """How many columns a cell takes: words run on into any empty cells after them."""
    cells = [row.cells[column.index] for column in columns[place:]]
    if not cells[0] or is_number(cells[0]):
        return 1
    return next((count for count, cell in enumerate(cells[1:], 1) if cell), len(cells))


def beneath(table: Table, panel: Panel, row: Row) -> Phrase:
    """The cells that go beneath a row. Each is named, except for the longest, which needs no introduction."""
    main = panel.beneath[-1:]
    cells = [(index, row.cells[index]) for index in panel.beneath if str(row.cells[index]) not in ("", "–")]
    parts = (
        words(words(table.headings[index], ": ").styled(italic=True) if index not in main else "", cell)
        for index, cell in cells
    )
    return joined(parts, " · ")


def lines_of(text: str, width: float, measure: Measure) -> int:
    """About how many lines some text takes."""
    if measure(text) <= width:
        return 1
    width, lines, used = max(width, 1), 1, 0.0
    for word in text.split(" "):
        length = measure(word)
        if used and used + length > width:
            lines, used = lines + 1, 0
        lines += int(length // width) if length > width else 0
        used += (length % width if length > width else length) + measure(" ")
    return lines


class _Fitter:
    def __init__(self, table: Table, measure: Measure) -> None:
        self.table = table
        self.measure = measure
        self.least: list[float] = []  # For each column, the width of its longest word,
        self.most: list[float] = []  # of its longest cell,
        self.mean: list[float] = []  # and of a typical cell.
        self.heads = [SMALL * _BOLD * measure(str(heading)) + 2 * PADDING for heading in table.headings]
        for index, heading in enumerate(table.headings):
            pieces = [SMALL * _BOLD * measure(word) for word in str(heading).split(" ")]
            cells = []
            for row in table.rows:
                text, extra = str(row.cells[index]), 0 if index else INDENT * row.depth + 0.5 * bool(row.footnote)
                runs_on = index + 1 < len(row.cells) and not row.cells[index + 1] and not is_number(row.cells[index])
                if text and not runs_on:
                    pieces += (_BOLD * measure(word) + extra for word in text.split(" "))
                    cells.append((_BOLD if index < table.keys else 1.01) * measure(text) + extra)
            self.least.append(min(max(pieces), _LONGEST_WORD) + 2 * PADDING)
            self.most.append(max(self.least[-1], max(cells, default=0) + 2 * PADDING))
            self.mean.append((sum(cell**2 for cell in cells) / max(1, len(table.rows))) ** 0.5 + 1)
        pages = [SMALL * measure(word) for row in table.rows for word in row.page.split(" ") if word]
        self.pages = min(max(pages), _LONGEST_WORD / 2) + 2 * PADDING + 0.05 if pages else 0

    def fits(self, shown: Sequence[int], width: float) -> bool:
        return sum(self.least[index] for index in shown) + self.pages <= width

    def folded(self, shown: list[int], width: float) -> list[Band]:
        rows = self.table.rows
        natural = sum(self.most) + self.pages
        folds = min(int((width + GAP) // (natural + GAP)), len(rows) // 3, 4)
        if folds < 2 or len(rows) < _FEWEST_FOLDED or any(row.depth or not all(row.cells) for row in rows):
            return []
        height = ceil(len(rows) / folds / ceil(len(rows) / folds / _TALLEST_BAND))
        folds = min(folds, ceil(len(rows) / height))
        first = self.panel(rows[:height], shown, (), (width - GAP * (folds - 1)) / folds)
        panels = [replace(first, rows=rows[start : start + height]) for start in range(0, len(rows), height)]
        return [tuple(panels[start : start + folds]) for start in range(0, len(panels), folds)]

    def panel(self, rows: tuple[Row, ...], shown: Sequence[int], beneath: tuple[int, ...], width: float) -> Panel:
        columns = []
        for index, share in zip(shown, self._widths(shown, width - self.pages), strict=True):
            cells = [row.cells[index] for row in self.table.rows]
            numbers = max((_BOLD * self.measure(str(cell)) for cell in cells if is_number(cell)), default=0)
            is_mixed_key = index < self.table.keys and not is_numeric(cells)
            numbers = 0 if is_mixed_key or numbers > share - 2 * PADDING + 0.01 else numbers
            columns.append(Column(index, share, numbers, bool(numbers) and is_numeric(cells)))
        panel = Panel(rows, tuple(columns), beneath, self.pages, 0)
        return replace(panel, lines=1.5 + sum(row_lines(row, panel, self.measure) + 0.3 for row in rows))

    def _widths(self, shown: Sequence[int], width: float) -> list[float]:
        """Widths that fill `width`. Where cells must wrap, a column's share grows with the length of its text."""
        least, most, mean = ([sizes[index] for index in shown] for sizes in (self.least, self.most, self.mean))
        if sum(least) >= width:
            return [size * width / sum(least) for size in least]
        if sum(most) <= width:
            roomy = [max(size, self.heads[index]) for size, index in zip(most, shown, strict=True)]
            if sum(roomy) <= width:
                return [size + (width - sum(roomy)) / len(shown) for size in roomy]
            share = (width - sum(most)) / (sum(roomy) - sum(most))
            return [size + (room - size) * share for size, room in zip(most, roomy, strict=True)]
        low, high = 0.0, max(most)
        for _ in range(40):
            scale = (low + high) / 2
            widths = [min(b, max(a, scale * m**0.7)) for a, b, m in zip(least, most, mean, strict=True)]
            low, high = (scale, high) if sum(widths) < width else (low, scale)
        return widths


def row_lines(row: Row, panel: Panel, measure: Measure) -> int:
    """About how many lines a row takes."""
    whole = sum(column.width for column in panel.columns) + panel.pages - 2 * PADDING
    tallest = 1
    for place, column in enumerate(panel.columns):
        room = sum(each.width for each in panel.columns[place : place + span_of(row, panel.columns, place)])
        tallest = max(tallest, lines_of(str(row.cells[column.index]), room - 2 * PADDING, measure))
    extras = [" ".join(str(row.cells[index]) for index in panel.beneath), str(row.mark.phrase) if row.mark else ""]
    return tallest + sum(lines_of(text, whole - INDENT, measure) for text in extras if text)
