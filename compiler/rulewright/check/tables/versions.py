"""What changing a table and changing a choice have in common: the columns named, and who last wrote each cell."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from rulewright.base.diagnostics import Diagnostic, Label, Problem, listing, misspelt
from rulewright.base.source import Layer, Span
from rulewright.check.tables.cells import Heading
from rulewright.runtime.errors import LimitError
from rulewright.runtime.values import folded
from rulewright.syntax import ast, cells
from rulewright.variants.versions import by_name, conflict, latest


class Written(NamedTuple):
    """One version of a cell."""

    layer: Layer
    cell: ast.Cell
    row: Span
    verb: str = "changes"

    @property
    def span(self) -> Span:
        return self.cell.span


History = dict[str, tuple[Written, ...]]  # For each column of a row, its versions in the order applied.


def require_column(heading: Heading, columns: Mapping[str, Heading], kind: str, name: str) -> None:
    """Raises Problem unless a change's heading names one of `columns` as it is."""
    anew = f"write it anew with `replace {kind} {name}`"
    if heading.name not in columns:
        message = f"The {kind} `{name}` has no column `{heading.title}`."
        titles = [column.title for column in columns.values()]
        hint = f"Its columns are {listing([f'`{title}`' for title in titles])}. " if titles else ""
        where = [Label(column.span, "its columns start here") for column in columns.values()][:1]
        raise misspelt(
            "unknown-column", heading.span, message, heading.title, titles, f"{hint}To add one, {anew}.", *where
        )
    if heading.type and heading.type != columns[heading.name].type:
        message = f"A `change` cannot give the column `{heading.title}` another type."
        where = [Label(columns[heading.name].span, "the column")]
        raise Problem("bad-heading", heading.span, message, f"Leave the type out, or {anew}.", *where)


def incomplete(span: Span, what: str, missing: Collection[Heading], *labels: Label) -> Problem:
    """The problem with a row that is new, and so has no cells to keep, but does not fill every column."""
    titles = listing([f"`{column.title}`" for column in missing])
    hint = f"If it is meant to be new, give {titles} too."
    return Problem("incomplete-row", span, f"There is no {what} to change.", hint, *labels)


def last_word(versions: Iterable[Written], seen: frozenset[Layer]) -> list[Written]:
    """The one version that stands; or several, if stacked variants disagree."""
    standing = by_name(latest(tuple(versions), seen))
    return standing[:1] if len({_meaning(version.cell) for version in standing}) == 1 else standing


def cell_conflict(rivals: list[Written], column: str, row: str, name: str) -> Diagnostic:
    return conflict(
        f"`{column}` for {row} in `{name}`", rivals, f"under `change {name}:`, write that row as it should be"
    )


def _meaning(cell: ast.Cell) -> object:
    """The same for `x3` and `3`, or `Head` and `head`."""
    if cell.braced:
        return cell.braced.parts
    try:
        value = cells.read_value(cell.text)
    except LimitError:
        value = None
    if isinstance(value, cells.Amount):
        return value.value, value.unit
    return "" if cells.is_dash(cell.text) else folded(cell.text) if value is None else value
