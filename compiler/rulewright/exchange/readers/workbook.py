"""Reads the sheets of an xlsx workbook. Its size is checked before it is unpacked, and no formula is ever run."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter, range_boundaries

from rulewright.base.diagnostics import CompileError
from rulewright.exchange.found import MOST_BYTES, MOST_CELLS, MOST_COLUMNS, Block, FoundRow, Report
from rulewright.exchange.infer.keys import DATE_HINT
from rulewright.exchange.readers.markup import from_typed
from rulewright.exchange.readers.numbers import read_local_numbers

MOST_UNPACKED_BYTES = 50_000_000

_CELL_TAGS = (b"<c ", b"<c>", b"<c/", b"<si", b"<row")
_STYLE_TAGS = (b"<xf", b"<font", b"<fill", b"<border", b"<dxf", b"<cellStyle")
_MOST_STYLES = 100_000
_LAST_ROW = 1_048_576
_UNNAMED = re.compile(r"(?i)(?:sheet|tabelle|feuil|feuille|hoja|foglio|blad|planilha|лист) ?[0-9]*")


def read_workbook(data: bytes, report: Report) -> list[Block]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions, never values.
            return _blocks(data, report)
    except CompileError:
        raise
    except Exception as error:  # A damaged workbook can make openpyxl raise nearly anything.
        hint = "Open it in a spreadsheet program, and save it again as .xlsx or .csv."
        raise report.refusal("unreadable-tables", 0, "This is not an xlsx workbook, or it is damaged.", hint) from error


def _unpacked(data: bytes, report: Report) -> dict[str, bytes]:
    """The members of the archive, none of them longer than it claims to be."""
    parts = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise report.too_large(f"{MOST_UNPACKED_BYTES // 10**6} MB when unpacked")
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("Other methods cannot be stopped at a size.")
            with archive.open(member) as part:
                parts[member.filename] = part.read(member.file_size)
    if any(b"<!ENTITY" in part.replace(b"\0", b"") for part in parts.values()):
        raise ValueError("No spreadsheet declares XML entities, which can expand without bound.")
    for tags, most, what in ((_CELL_TAGS, MOST_CELLS, "cells"), (_STYLE_TAGS, _MOST_STYLES, "styles")):
        if any(sum(part.count(tag) for part in parts.values()) > most for tag in tags):
            raise report.too_large(f"{most:,} {what}")
    return parts


def _blocks(data: bytes, report: Report) -> list[Block]:
    parts = _unpacked(data, report)
    # openpyxl unpacks a member whole, whatever size it claims, so it is given only what has been measured.
    measured = io.BytesIO()
    with zipfile.ZipFile(measured, "w") as archive:
        for path, part in parts.items():
            archive.writestr(path, part)
    blocks = []
    cells = size = 0
    sheet: Any
    for sheet in load_workbook(measured, read_only=True, data_only=True, keep_links=False).worksheets:
        title, xml = from_typed(sheet.title), parts[sheet._worksheet_path]
        rows: dict[int, FoundRow] = {}
        for number, row in _rows(sheet):
            place = f'Sheet "{title}"'
            texts = [_text(cell, place, report) for cell in row]
            cells, size = cells + len(texts), size + sum(map(len, texts))
            if cells > MOST_CELLS or size > MOST_BYTES:
                raise report.too_large(f"{MOST_CELLS:,} cells or {MOST_BYTES // 10**6} MB of text")
            if any(texts[MOST_COLUMNS:]):
                raise report.too_large(f"{MOST_COLUMNS} columns")
            rows[number] = FoundRow(texts[:MOST_COLUMNS], f"{place}, row {number}")
        _fill_merged(rows, xml)
        read_local_numbers(list(rows.values()), report, may_be_local=False)
        for name in re.findall(
            rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<>]*</f>)(?:<v ?/>|<v></v>)?</c>', xml
        ):
            hint = "Open the workbook in a spreadsheet program and save it, which works out every formula."
            message = "This formula has no saved value, so the cell is left empty."
            report.warn("import-set-aside", f'Sheet "{title}", cell {name.decode()}', message, hint)
        blocks.append(Block(list(rows.values()), "" if _UNNAMED.fullmatch(title) else title))
    return blocks


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    """The rows that hold cells, and the first of each run of those that hold none."""
    sheet.reset_dimensions()  # The size that a sheet claims is often wrong.
    follows_cells = False
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _LAST_ROW:
            raise ValueError("No sheet has that many rows.")
        if row or follows_cells:
            yield number, row
        follows_cells = bool(row)


def _text(cell: Any, sheet: str, report: Report) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        # A spreadsheet shows 15 digits, which hides the error in a sum such as 0.1 + 0.2.
        number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
        return f"{(number * 100).normalize():f}%" if "%" in (cell.number_format or "") else f"{number:f}"
    place = f"{sheet}, cell {get_column_letter(cell.column)}{cell.row}"
    if isinstance(value, datetime.date):
        low, high = sorted((value.month, value.day))
        message = f"The spreadsheet has turned this cell into a date. It may have been typed as {low}-{high}."
        report.warn("import-date", place, message, DATE_HINT)
        return f"{value:%Y-%m-%d}"
    if cell.data_type == "e":
        report.guess(place, f"This cell holds the spreadsheet error {value}, which is kept as text.")
    return from_typed(str(value))


def _fill_merged(rows: dict[int, FoundRow], xml: bytes) -> None:
    """A result that is merged over several rows belongs to each of them."""
    budget = MOST_CELLS
    for area in re.findall(rb'<mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"', xml):
        column, top, _, bottom = (edge or 0 for edge in range_boundaries(area.decode()))
        first = rows.get(top, FoundRow([], 0)).cells
        if column > len(first) or not any(first[: column - 1]):
            continue
        budget -= (bottom - top) * (1 + len(first[column - 1]) // 10)
        if budget < 0:
            raise ValueError("Merged cells cannot overlap.")
        for row in filter(None, map(rows.get, range(top + 1, bottom + 1))):
            row.cells.extend([""] * (column - len(row.cells)))
            row.cells[column - 1] = first[column - 1]
