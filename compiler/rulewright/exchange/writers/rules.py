"""Writes an imported table as aligned rules text, with a type on each column that needs one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from rulewright.exchange.found import LIVE_MARK, FoundTable, Place, Report, quoted
from rulewright.exchange.infer.keying import settle_keys
from rulewright.exchange.infer.keys import TYPES, UNITS
from rulewright.exchange.infer.names import spelling_for
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import LimitError
from rulewright.runtime.values import name_from
from rulewright.syntax.aligning import align_rows
from rulewright.syntax.cells import Amount, is_dash, read_value
from rulewright.syntax.quoting import escaped, in_quotes


def table_lines(table: FoundTable, name: str, report: Report) -> list[tuple[str, Place]]:
    """Each line of the declaration, with the place that it came from."""
    keyed = settle_keys(table, report)
    headings, width = table.heading.cells, len(table.heading.cells)
    if keyed.is_grid:
        headings[0] = _typed(headings[0], table, range(1, width), report)
    else:
        keys = [*keyed.parameters, *(["total"] if len(keyed.parameters) < keyed.count else [])]
        taken = {key + step for key in keys for step in ("", "_from", "_up_to")}
        for index in range(keyed.count, width):
            spelling, colon, kind = _typed(headings[index], table, [index], report).partition(":")
            headings[index] = spelling_for(spelling, "result", taken) + colon + kind
            taken.add(name_from(headings[index].partition(":")[0]))
    parameters = ", ".join(f"{parameter}: {kind}" for parameter, kind in keyed.parameters.items())
    head = f"table {name}({parameters})" if parameters else f"table {name}"
    if table.title and table.title != name.replace("_", " "):
        head += f" {in_quotes(table.title)}"
    rows = [table.heading, *table.rows]
    for row in table.rows:
        if is_dash(row.cells[0]):
            row.cells[0] = "—"  # A row of nothing but hyphens would be taken for a rule under the heading.
    aligned = align_rows([[cell.replace("|", "\\|") for cell in row.cells] for row in rows])
    notes = [f"> {escaped(line)}" for note in table.notes for line in note.split("\n") if line]
    return [
        *((f"# {aside}", table.heading.place) for aside in table.asides),
        (f"{head}{', first match' if keyed.first_match else ''}:", table.heading.place),
        *((f"  {line}", row.place) for line, row in zip(aligned, rows, strict=True)),
        *((f"  {line}", table.heading.place) for line in [*chain(*((">", note) for note in notes))][1:]),
    ]


def kinds_in(cells: Sequence[str]) -> Counter[str]:
    """How many cells there are of each kind that cannot share a column with another. Empty ones are not counted."""
    kinds = Counter[str]()
    for cell, number in Counter(cells).items():
        if cell and not is_dash(cell):
            kinds[_kind(cell)] += number
    if kinds.keys() & {unit.kind for unit in UNITS.values()}:
        kinds -= Counter(whole=cells.count("0"))  # Zero needs no unit.
    if "dice" in kinds and "number" not in kinds:
        kinds["dice"] += kinds.pop("whole", 0)
    elif "whole" in kinds:
        kinds["number"] += kinds.pop("whole")
    return kinds


def _kind(cell: str) -> str:
    try:
        value = read_value(cell)
    except LimitError:
        return "huge"
    if isinstance(value, Amount) and value.unit and value.unit not in UNITS:
        return "text"
    if isinstance(value, Amount):
        return UNITS[value.unit].kind if value.unit else "whole" if isinstance(value.value, int) else "number"
    return "text" if value is None else "dice" if isinstance(value, Dice) else "yes/no"


def _typed(heading: str, table: FoundTable, columns: Sequence[int], report: Report) -> str:
    """Escapes the cells of some columns, and gives their heading with the type that they need."""
    is_live = LIVE_MARK in heading
    heading = heading.replace(LIVE_MARK, "")
    if is_live:
        message = f"The heading {quoted(heading)} ends in{LIVE_MARK}, so the braces under it are worked out in play."
        report.guess(table.heading.place, message, "To keep a brace as text, double it.")
    for row in () if is_live else table.rows:
        for index in columns:
            row.cells[index] = escaped(row.cells[index])
    spelling, colon, kind = heading.rpartition(":")
    if colon and kind.strip() in TYPES:
        return f"{spelling.replace(':', '')}: {kind.strip()}"
    heading = heading.replace(":", "")
    cells = [
        (row.cells[n], row.place) for row in table.rows for n in columns if not (is_live and row.cells[n][:1] == "{")
    ]
    kinds = kinds_in([cell for cell, _ in cells])
    usual, number = kinds.most_common(1)[0] if kinds else ("", 0)
    if len(kinds) > 1 and usual not in ("text", "huge") and 2 * number > kinds.total():
        fits = (usual, "whole") if usual in ("number", "dice") else (usual,)
        odd, place = next((c, place) for c, place in cells if c and not is_dash(c) and _kind(c) not in fits)
        message = f"Most cells in its column are values, but {quoted(odd)} is not like them, so all are read as text."
        report.guess(place, message, "If it is a slip, mend it and take `: text` out of the heading.")
    is_plainly_text = 2 * kinds["text"] > kinds.total()
    needs_type = "huge" in kinds or (len(kinds) > 1 and not is_plainly_text)
    return f"{heading}: text" if needs_type else heading
