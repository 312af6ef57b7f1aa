"""Writes CSV or TSV that is safe to open in a spreadsheet, and reads back the same."""

import csv
import io
from collections.abc import Iterable, Sequence

from rulewright.exchange.readers.delimited import DELIMITERS, needs_guard


def write_delimited(rows: Iterable[Sequence[str]], delimiter: str) -> str:
    out = io.StringIO()
    cells = [[f"'{cell}" if needs_guard(cell) else cell for cell in row] for row in rows]
    # A spreadsheet set up for another delimiter would split a bare cell there, and could find a formula in the rest.
    risky = any(mark in cell for row in cells for cell in row for mark in DELIMITERS if mark != delimiter)
    csv.writer(out, delimiter=delimiter, quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL).writerows(cells)
    # Without the mark, Excel reads UTF-8 as Windows-1252.
    return out.getvalue() if out.getvalue().isascii() else f"\ufeff{out.getvalue()}"
