"""Rewrites numbers as spreadsheets save them around the world (`1,5`, `1.000`, `1 000`, `1E+3`) in our one form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from rulewright.exchange.found import FoundRow, Report
from rulewright.exchange.infer.keys import are_consecutive, key_of

_AMOUNTS = re.compile(r"[-+−–x×<>=≤≥ ]*[0-9][0-9., ]*(?:(?:-|–|to )[-−0-9., ]+)?(?:\+|%|[^\W\d]+\.?|or \w+)?")
_WITH_COMMA = re.compile(r"(?<![0-9.,])(?:[0-9]{1,3}(?:[. ][0-9]{3})+|[0-9]+),[0-9]+(?![0-9.,])")
_GROUPED = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*(?![0-9.,])")
_SPACED = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:[ '’][0-9]{3})+(?:\.[0-9]+)?")
_EXPONENT = re.compile(r"-?[0-9](?:\.[0-9]+)?[eE][-+][0-9]{1,2}")
_LONGEST = 100


def is_local(cell: str) -> bool:
    """Whether a cell would set off a rewrite."""
    return len(cell) < _LONGEST and bool(
        _has_decimal_comma(cell) or _SPACED.fullmatch(cell) or _EXPONENT.fullmatch(cell)
    )


def read_local_numbers(rows: Sequence[FoundRow], report: Report, may_be_local: bool) -> None:
    """`may_be_local` says that the file could come from where the comma is the decimal point, as one with `;` does."""
    amounts: list[tuple[FoundRow, int]] = []
    for row in rows:
        for index, cell in enumerate(row.cells):
            if len(cell) >= _LONGEST or cell.isdigit():
                continue
            if _SPACED.fullmatch(cell):
                row.cells[index] = re.sub("[ '’]", "", cell)
            elif _EXPONENT.fullmatch(cell):
                row.cells[index] = f"{Decimal(cell).normalize():f}"
            elif ("," in cell or "." in cell) and _AMOUNTS.fullmatch(cell):
                amounts.append((row, index))
    columns = {index for row, index in amounts if _has_decimal_comma(row.cells[index])}
    # `1,2` and then `3,4` are lists of keys.
    if 0 in columns and are_consecutive([key for row in rows if row.cells and (key := key_of(row.cells[0]))]):
        columns.remove(0)
        amounts = [(row, index) for row, index in amounts if index]
    told = set()
    for row, index in amounts:
        cell = row.cells[index]
        if index in columns or (columns and may_be_local):
            whole = re.sub(r"(?<=[0-9])[. ](?=[0-9]{3}(?![0-9]))", "", cell)
            row.cells[index] = re.sub("(?<=[0-9]),(?=[0-9])", ".", whole)
            if index not in told and row.cells[index] != cell:
                told.add(index)
                report.guess(row.place, f"This file has decimal commas, so {cell} is read as {row.cells[index]}.")
        elif (may_be_local or columns) and index not in told and (grouped := _GROUPED.search(cell)):
            told.add(index)
            reading = "a comma that groups thousands" if grouped[1] == "," else "a decimal point"
            hint = "If that is wrong, write the numbers of this column with a decimal point and no other mark."
            report.guess(row.place, f"{cell} could be read in two ways. It is read as having {reading}.", hint)


def _has_decimal_comma(cell: str) -> bool:
    commas = _WITH_COMMA.findall(cell) if "," in cell and _AMOUNTS.fullmatch(cell) else []
    return any(not _GROUPED.fullmatch(found) for found in commas)
