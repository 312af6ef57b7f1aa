"""Finds the tables in a block of rows: their headings, and whether they are folded, side by side or stacked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rulewright.exchange.found import KEY_MARK, MOST_CELLS, Block, FoundRow, FoundTable, Report, column_of, quoted
from rulewright.exchange.infer.keys import DATE, KeyNumbers, are_consecutive, asks_for_roll, dice_in, key_of, value_of
from rulewright.runtime.dice import Dice
from rulewright.syntax.cells import is_dash, unmarked

_MOST_LINES_ABOVE = 20
_KEY_AND_TEXT = re.compile(r"([0-9]+(?:[-–][0-9]+)?)[.:)]? +(.+)")
_LOW_AND_HIGH = frozenset({("low", "high"), ("min", "max"), ("minimum", "maximum"), ("from", "to")})


def tables_in(block: Block, report: Report) -> list[FoundTable]:
    rows = _trimmed(block.rows, report)
    if not any(row.filled for row in rows):
        return []
    for straighten in (_keys_first, _upright, _keys_split_off):
        rows = straighten(rows, report)
    whole = _with_heading(replace(block, rows=rows), report)
    _join_low_and_high(whole, report)
    if any(map(KEY_MARK.search, whole.heading.cells)) or "\\" in whole.heading.cells[0] or has_second_die(whole):
        tables = [whole]
    else:
        tables = [table for stacked in _unstacked(whole, report) for table in _unfolded(stacked, report)]
    tables = [_tidied(table, report) for table in tables]
    # One line with no key is a remark, not a table.
    return [table for table in tables if len(table.rows) > 1 or (table.rows and len(table.rows[0].filled) > 1)]


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column holds numbers for keys, give or take a heading and some slips."""
    filled = [cell for cell in cells[:500] if cell and not is_dash(cell) and cell.lower() not in ("otherwise", "any")]
    keys = sum(key_of(cell) is not None or bool(DATE.fullmatch(cell)) for cell in filled)
    return keys > 0 and 2 * keys >= len(filled)


def has_second_die(table: FoundTable) -> bool:
    """Whether the first die only picks a group of rows, and the one in the next column picks among them."""
    headings = table.heading.cells
    if len(headings) < 3 or not (dice_in(headings[0]) and dice_in(headings[1])):
        return False
    firsts = column_of([row for row in table.rows if row.filled], 0)
    return is_numeric(column_of(table.rows, 1)) and 4 * len(set(firsts)) <= 3 * len(firsts)


def _keys(rows: Sequence[FoundRow], index: int = 0) -> list[KeyNumbers]:
    return [key for row in rows if (key := key_of(row.cells[index]))]


def _picked(row: FoundRow, indexes: Sequence[int]) -> FoundRow:
    return FoundRow([row.cells[index] for index in indexes], row.place)


def _trimmed(rows: list[FoundRow], report: Report) -> list[FoundRow]:
    """Rows of one width, without empty columns or rules. One blank row is kept for each run of them."""
    rows = [row for row in rows if not (row.filled and all(re.fullmatch(":?[-=]{3,}:?", cell) for cell in row.filled))]
    rows = [row for above, row in pairwise([FoundRow([], 0), *rows]) if any(row.cells) or any(above.cells)]
    used = sorted({index for row in rows for index, cell in enumerate(row.cells) if cell})
    if len(rows) * len(used) > MOST_CELLS:
        raise report.too_large(f"{MOST_CELLS:,} cells")
    return [FoundRow([row.cells[index] if index < len(row.cells) else "" for index in used], row.place) for row in rows]


def _keys_first(rows: list[FoundRow], report: Report) -> list[FoundRow]:
    """Moves the column of keys to the front, where its heading is the only one that names dice."""
    for position, row in enumerate(rows[:_MOST_LINES_ABOVE]):
        if key_of(row.cells[0]) or any(map(KEY_MARK.search, row.cells)):
            break
        rolled = [index for index, cell in enumerate(row.cells) if dice_in(cell)]
        if len(rolled) == 1 and rolled[0] and len(row.filled) > 1:
            keys = [cell for cell in column_of(rows[position + 1 :], rolled[0]) if cell]
            if is_numeric(keys) and 4 * len(set(keys)) > 3 * len(keys):
                report.guess(row.place, f"The column {quoted(row.cells[rolled[0]])} is moved to the front, as the key.")
                order = [*rolled, *(index for index in range(len(row.cells)) if index != rolled[0])]
                return [_picked(row, order) for row in rows]
        if len(row.filled) > 1:
            break
    return rows


def _upright(rows: list[FoundRow], report: Report) -> list[FoundRow]:
    """Turns a table whose keys run along its top, after a corner or with none."""
    filled = [row for row in rows if row.filled]
    top, *under = filled
    corner, *across = top.cells
    keys = _keys([FoundRow([cell], 0) for cell in top.cells])
    if not under or len(across) < 2 or not all(map(key_of, across)) or "\\" in corner or key_of(under[0].cells[0]):
        return rows
    if not (dice_in(corner) or (len(under) == 1 and not key_of(corner)) or (key_of(corner) and are_consecutive(keys))):
        return rows
    report.guess(top.place, "The keys run along the top, so the table is turned to run down.")
    return [FoundRow(column_of(filled, index), top.place) for index in range(len(top.cells))]


def _keys_split_off(rows: list[FoundRow], report: Report) -> list[FoundRow]:
    """Gives keys columns of their own where each shares a cell with its text, as in `1. Ash | 3. Fir`."""
    filled = [row for row in rows if row.filled]
    is_headed = not _KEY_AND_TEXT.fullmatch(filled[0].cells[0])
    keys = []
    for cell in (cell for row in filled[is_headed:] for cell in row.filled):
        if not (found := _KEY_AND_TEXT.fullmatch(cell)) or key_of(cell) or not (key := key_of(found[1])):
            return rows
        keys.append(key)
    if len(set(keys)) < 3 or keys[0].low != 1 or not are_consecutive([*set(keys)]):
        return rows
    report.guess(filled[is_headed].place, "Each cell starts with a number, which is read as its key.")
    split = [FoundRow([part for cell in row.cells for part in ("", cell)], row.place) for row in filled]
    for row in split[is_headed:]:
        for index in range(0, len(row.cells), 2):
            if found := _KEY_AND_TEXT.fullmatch(row.cells[index + 1]):
                row.cells[index : index + 2] = found.groups()
    return split


def _join_low_and_high(table: FoundTable, report: Report) -> None:
    names = tuple(_folded_cells(table.heading)[:2])
    if len(table.heading.cells) > 2 and names in _LOW_AND_HIGH and is_numeric(column_of(table.rows, 0)):
        table.heading.cells[:2] = [""]
        for row in table.rows:
            low, high = row.cells[:2]
            joiner = "-" if low.isdigit() else " to "
            row.cells[:2] = [f"{low}{joiner}{high}" if low and high and low != high else low or high]
        report.guess(table.heading.place, "The first two columns are read as the ends of one range of keys.")


def _with_heading(block: Block, report: Report) -> FoundTable:
    rows, width = block.rows, len(block.rows[0].cells)
    top = rows[:_MOST_LINES_ABOVE]
    numeric = width > 1 and is_numeric([row.cells[0] for row in rows if len(row.filled) > 1][1:] or [rows[-1].cells[0]])
    if numeric:
        top = top[: next((n for n, row in enumerate(top) if key_of(row.cells[0]) and len(row.filled) > 1), len(top))]
        top = [row for row in top if not is_dash(row.cells[0])]
    else:
        # Among words, only a title or a blank line can come before the heading.
        full = [n for n, row in enumerate(top) if len(row.filled) > width // 2 or _names_dice(row)]
        first = full[0] if full else 0
        # A heading that spans columns leaves blanks, and has the real one under it.
        spans = first + 1 in full and not all(top[first].cells[1:]) and all(top[first + 1].cells)
        top = top[: first + 2 if spans and not any(map(value_of, top[first + 1].cells)) else first + 1]

    def likeness(position: int) -> tuple[bool, bool, int, bool]:
        row = top[position]
        is_full = len(row.filled) > 1 or not row.cells[0]
        leads_on = all(later.filled for later in top[position:])
        return _names_dice(row) and (is_full or _is_dice(row.cells[0])), is_full, len(row.filled), leads_on

    best = max((n for n, row in enumerate(top) if row.filled), key=likeness, default=None)
    if best is not None and width > 1 and not any(likeness(best)[:2]) and not asks_for_roll(top[best].cells[0]):
        above, heading, body = rows[: len(top)], FoundRow([""] * width, top[best].place), rows[len(top) :]
    elif best is not None and (width > 1 or block.is_ruled or _is_list_heading(rows)):
        position = rows.index(top[best])
        above, heading, body = rows[:position], rows[position], rows[position + 1 :]
    else:
        above, heading, body = [], FoundRow([""] * width, rows[0].place), rows
    table = FoundTable(body, block.title, list(block.notes), list(block.asides), heading=heading)
    for number, row in enumerate(row for row in above if row.filled):
        if not number and len(set(row.filled)) == 1 and not row.text.startswith("#"):
            table.title = row.filled[0]
            report.guess(row.place, f"{quoted(table.title)} is read as the title of the table under it.")
        else:
            report.set_aside(table, row, "stands above the heading")
    while numeric and table.rows and table.rows[0].filled and not table.rows[0].cells[0] and any(heading.cells):
        row = table.rows.pop(0)
        heading.cells[:] = [f"{upper} {lower}".strip() for upper, lower in zip(heading.cells, row.cells, strict=True)]
        report.guess(row.place, "This row has no key, so it is read as the rest of the heading.")
    if not any(heading.cells):
        report.guess(heading.place, "This table has no heading, so its first row is read as data.")
    return table


def _is_dice(text: str) -> bool:
    return isinstance(value_of(text), Dice)


def _names_dice(row: FoundRow) -> bool:
    return dice_in(row.cells[0]) is not None and not key_of(row.cells[0])


def _is_list_heading(rows: list[FoundRow]) -> bool:
    """The top of a lone column is its heading, unless the count shows it to be an entry: six lines make a d6."""
    return _names_dice(rows[0]) or sum(bool(row.filled) for row in rows) not in (4, 6, 8, 10, 12, 20, 100)


def _unstacked(table: FoundTable, report: Report) -> Iterator[FoundTable]:
    """Splits rows where the keys start again, under a new heading or none."""
    numeric = is_numeric(column_of([row for row in table.rows if len(row.filled) > 1], 0))
    rows = [row for row in table.rows if row.filled]
    keys = [key_of(row.cells[0]) if numeric else None for row in rows]
    part, seen, index = replace(table, rows=[]), list[KeyNumbers](), 0
    while index < len(rows):
        # The rows up to the next key are the only ones that could be a new table's title and heading.
        end = next((n for n in range(index, min(index + 4, len(rows))) if keys[n]), index)
        between, key = rows[index:end], keys[end]
        after = keys[end + 1] if end + 1 < len(rows) else None
        headed = bool(between) and bool(between[-1].cells[0]) and not is_dash(between[-1].cells[0])
        repeats = _folded_cells(rows[index]) == _folded_cells(part.heading)
        if key and seen and _starts_again(seen, key, after, headed and (_names_dice(between[-1]) or repeats), headed):
            while between and (not between[0].cells[0] or (len(between) > 1 and len(between[0].filled) > 1)):
                part.rows.append(between.pop(0))
            yield part
            part, seen, index = _stacked(part, between, rows[end], report), [], end
        elif repeats:
            report.guess(rows[index].place, "This row repeats the heading, so it is passed over.")
            index += 1
        else:
            part.rows.append(rows[index])
            seen += filter(None, [keys[index]])
            index += 1
    yield part


def _folded_cells(row: FoundRow) -> list[str]:
    return [unmarked(cell).casefold() for cell in row.cells]


def _starts_again(
    seen: list[KeyNumbers], key: KeyNumbers, after: KeyNumbers | None, under_dice: bool, headed: bool
) -> bool:
    if under_dice:
        return key.low <= seen[-1].high and (seen[0].low <= seen[-1].low or key.low >= seen[0].low)
    # A doubled row or a slip, such as 1 for 11, is followed by keys that go on from where they were.
    goes_back = len(seen) > 1 and key.low <= seen[0].low < seen[-1].low
    return goes_back and (
        headed or (key.low == seen[0].low and after is not None and key.high < after.low <= seen[-1].high)
    )


def _stacked(above: FoundTable, between: list[FoundRow], first: FoundRow, report: Report) -> FoundTable:
    table = FoundTable([], above.title, heading=FoundRow(list(above.heading.cells), first.place))
    if between and (len(between[-1].filled) > 1 or _is_dice(between[-1].cells[0])):
        table.heading = between.pop()
    elif not between:
        # The die above may not be this table's.
        table.heading.cells[0] = "" if _names_dice(above.heading) else above.heading.cells[0]
    if between:
        table.title = between.pop().text
    for row in between:
        report.set_aside(table, row, "stands between two tables")
    report.guess(first.place, "The keys start again here, so a new table starts.")
    return table


def _unfolded(table: FoundTable, report: Report) -> list[FoundTable]:
    """Splits columns at each further column of keys. A part whose keys go on joins the one before it."""
    starts = _key_columns(table)
    if len(starts) == 1:
        return [table]
    tables: list[FoundTable] = []
    for start, end in pairwise([*starts, len(table.heading.cells)]):
        indexes = [n for n in range(start, end) if n == start or any(column_of(table.rows, n))]
        rows = [row for row in (_picked(row, indexes) for row in table.rows) if row.filled]
        heading = _picked(table.heading, indexes)
        if tables and _goes_on(tables[-1], heading, rows):
            last = tables[-1]
            if any(new not in ("", old) for old, new in zip(last.heading.cells, heading.cells, strict=True)):
                last.asides.append(f"The rows from {rows[0].cells[0]} were headed: {heading.text}")
            last.rows += rows
            report.guess(
                heading.place, f"The columns are folded: the rows from {rows[0].cells[0]} go on the same table."
            )
            if len(_keys(last.rows)) == len(last.rows) and _keys(last.rows[:2])[0].low < _keys(rows)[0].low:
                last.rows.sort(
                    key=lambda row: 10**9 if row.cells[0] == "0" and row is rows[-1] else _keys([row])[0].low
                )
        elif not tables:
            tables.append(replace(table, rows=rows, heading=heading))
        elif rows:
            tables.append(FoundTable(rows, table.title, heading=heading))
            report.guess(heading.place, f"The keys start again in column {start + 1}, so that is another table.")
    return tables


def _key_columns(table: FoundTable) -> list[int]:
    names, rows = _folded_cells(table.heading), table.rows
    if not is_numeric(column_of(rows, 0)):
        size = next(
            (n for n in range(2, len(names)) if names[0] and names == names[:n] * (len(names) // n)), len(names)
        )
        return list(range(0, len(names), size))
    starts = [0]
    for index in range(2, len(names) - 1):
        if index - starts[-1] < 2 or not is_numeric(column_of(rows, index)):
            continue
        before, keys = _keys(rows, starts[-1]), _keys(rows, index)
        if not before or not keys or 4 * len(set(keys)) <= 3 * len(keys):
            continue
        rises = sum(a.high < b.low for a, b in pairwise(keys)) >= len(keys) - 2
        joins = keys[0].low in (before[-1].high + 1, before[0].high + 1, before[0].low)
        is_even = len(names) % (index - starts[-1]) == 0
        if names[index]:
            is_rolled = rises and dice_in(names[index]) and (joins or keys[0].low <= 3)
            holds_keys = names[index] == names[0] or bool(is_rolled)
        else:
            is_next_d66 = keys[0].low == before[-1].high + 5
            holds_keys = rises and is_even and (joins or is_next_d66)
        if holds_keys:
            starts.append(index)
    return starts


def _goes_on(table: FoundTable, heading: FoundRow, rows: list[FoundRow]) -> bool:
    if len(heading.cells) != len(table.heading.cells) or not rows or not table.rows:
        return False
    if (dice := dice_in(heading.cells[0])) and dice != dice_in(table.heading.cells[0]):
        return False
    before, keys = _keys(table.rows), _keys(rows)
    if before and keys:
        return keys[0].low != before[0].low and 2 * len({k.low for k in keys} & {k.low for k in before}) < len(keys) + 1
    return not before and not keys and set(column_of(rows, 0)).isdisjoint(column_of(table.rows, 0))


def _tidied(table: FoundTable, report: Report) -> FoundTable:
    """Joins the rows that have no key to those above, and sets aside footnotes and subheadings."""
    rows = [row for row in table.rows if row.filled]
    used = [n for n, name in enumerate(table.heading.cells) if not n or name or any(column_of(rows, n))]
    table = replace(table, rows=[], heading=_picked(table.heading, used))
    numeric = len(used) > 1 and is_numeric([row.cells[0] for row in rows if len(row.filled) > 1])
    more: dict[tuple[int, int], list[str]] = {}
    has_keys, in_groups = any(column_of(rows, 0)), has_second_die(replace(table, rows=rows))
    for index in used[1:] if any(table.heading.cells[1:]) else ():
        if not table.heading.cells[used.index(index)]:
            row = next(row for row in rows if row.cells[index])
            report.guess(
                row.place, f"{quoted(row.cells[index])} is under no heading, so it starts a column of its own."
            )
    for row in (_picked(row, used) for row in rows):
        if in_groups and table.rows and row.cells[1]:
            row.cells[0] = row.cells[0] or table.rows[-1].cells[0]
        key = row.cells[0]
        if numeric and key and len(row.filled) == 1 and not (key_of(key) or is_dash(key) or key.lower() == "otherwise"):
            report.set_aside(table, row, "has no key and no result")
        elif numeric and row.place == rows[-1].place and unmarked(key).lower() in ("total", "sum"):
            report.set_aside(table, row, "adds up the table")
        elif key or not has_keys:
            table.rows.append(row)
        elif table.rows:
            for index, cell in enumerate(row.cells):
                more.setdefault((len(table.rows) - 1, index), []).append(cell)
            report.guess(row.place, f"This row has no key, so it is read as the rest of row {table.rows[-1].cells[0]}.")
        else:
            report.set_aside(table, row, "has no key")
    for (position, index), texts in more.items():
        cells = table.rows[position].cells
        cells[index] = " ".join(filter(None, [cells[index], *texts]))
    return table
