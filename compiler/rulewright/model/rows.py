"""What the rows of a table or a choice hold besides their cells: their weights, and which cells read which."""

from __future__ import annotations

from collections.abc import Iterable

from rulewright.model.expressions import RowCell, walk
from rulewright.model.items import Choice, Row, Table
from rulewright.runtime.graphs import components


def searched_rows(owner: Table | Choice) -> list[Row]:
    """The rows that can be chosen, in the order that they are tried."""
    return sorted((row for row in owner.rows if row.kind != "never"), key=lambda row: row.kind == "otherwise")


def weight_of(table: Table, row: Row) -> int:
    return sum(int(high[0] - low[0]) for low, high in row.keys[0].keys) if table.is_weighted else 1


def cells_behind(owner: Table | Choice, row: Row, wanted: Iterable[int]) -> list[int]:
    """The places of some cells and of all that they read in their row, in the order in which they are worked out."""

    def read_by(place: int) -> list[int]:
        names = [node.column for node in walk(row.cells[place].value) if type(node) is RowCell]
        return [at for at, column in enumerate(owner.columns if names else ()) if column.name in names]

    return [place for group in components(wanted, read_by) for place in group]
