"""Decides what kind of table an imported one is: what it is rolled with or looked up by, and how its keys are typed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from math import inf

from rulewright.exchange.found import KEY_MARK, LIVE_MARK, FoundRow, FoundTable, Report, column_of, quoted
from rulewright.exchange.infer.keys import (
    DATE,
    DATE_HINT,
    TYPES,
    UNITS,
    KeyNumbers,
    are_consecutive,
    asks_for_roll,
    dice_for,
    dice_in,
    die_with,
    key_of,
    reach,
    span_text,
    tidy_key,
    value_of,
)
from rulewright.exchange.infer.names import spelling_for, text_key
from rulewright.exchange.infer.shaping import has_second_die, is_numeric
from rulewright.runtime.dice import Dice
from rulewright.runtime.values import bounds_text, folded, name_from
from rulewright.syntax.cells import unmarked
from rulewright.syntax.quoting import escaped

_STEP = re.compile(r"(.+) (up to|from)", re.IGNORECASE)
_NEVER_ROLLED = frozenset({"level", "lvl", "rank", "tier"})
_MOST_GUESSED_KEYS = 3
_ORDINAL = ("st", "nd", "rd", "th")


@dataclass
class Keyed:
    """How a table is keyed. The table's own key cells and their headings have been rewritten as rules text."""

    count: int = 1  # The columns that hold keys.
    parameters: dict[str, str] = field(default_factory=dict)  # Each name, with its type.
    is_grid: bool = False
    first_match: bool = False


def settle_keys(table: FoundTable, report: Report) -> Keyed:
    headings = table.heading.cells
    marks = [KEY_MARK.search(heading) for heading in headings]
    headings[:] = [unmarked(KEY_MARK.sub("", heading)) for heading in headings]
    keyed = Keyed(first_match=any(mark and mark[1] for mark in marks))
    if len(headings) == 1 or not any(column_of(table.rows, 0)):
        _number_rows(table, report)
    elif "\\" in headings[0] or (
        len(headings) > 2 and all(key_of(h) and not h.endswith(_ORDINAL) for h in headings[1:]) and not any(marks)
    ):
        _settle_grid(table, keyed, report)
    elif any(marks):
        keyed.count = min(max(n for n, mark in enumerate(marks) if mark) + 1, len(headings) - 1)
        for index in range(keyed.count):
            _settle_column(table, index, keyed, as_written=True)
    elif not is_numeric(column_of(table.rows, 0)):
        _settle_words(table, keyed, report)
    elif has_second_die(table):
        _settle_two_dice(table, keyed, report)
    elif not _settle_dice(table, report):
        if name_from(headings[0]) == "roll":
            headings[0] = "total"
        _settle_steps(table, report)
        _settle_column(table, 0, keyed)
        message = f"No dice fit these keys, so the table is looked up by `{next(iter(keyed.parameters))}`."
        report.guess(table.heading.place, message, "To roll on it, put the dice in its first heading.")
    return keyed


def _number_rows(table: FoundTable, report: Report) -> None:
    headings = table.heading.cells
    if len(headings) == 1:
        for row in (table.heading, *table.rows):
            row.cells.insert(0, "")
        if dice_in(headings[1]):
            headings.reverse()
    dice = _named_dice(table, report)
    totals: Sequence[int] = range(1, len(table.rows) + 1)
    if dice is None:
        dice = die_with(len(totals)) or Dice.parse(f"1d{len(totals) + 1}")
    elif dice.groups[0].kind == "66" and len(totals) <= 36:
        totals = dice.groups[0].faces
    elif isinstance(low := reach(dice)[0], int):
        totals = range(low, low + len(totals))
    for row, total in zip(table.rows, totals, strict=False):
        row.cells[0] = str(total)
    headings[0] = str(dice)
    message = f"The {len(table.rows):,} rows have no keys, so they are numbered in order for {dice}."
    report.guess(table.heading.place, message)


def _named_dice(table: FoundTable, report: Report) -> Dice | None:
    heading = table.heading.cells[0]
    dice = dice_in(heading)
    if dice and not isinstance(value_of(heading), Dice):
        report.guess(table.heading.place, f"The heading {quoted(heading)} is read as {dice}.")
        if not asks_for_roll(re.sub("(?i)[0-9]*d[0-9%]+", "", heading)):
            table.asides.append(f"The first heading was: {heading}")
    return dice


def _settle_dice(table: FoundTable, report: Report) -> bool:
    heading, cells = table.heading.cells[0], _tidy_keys(table, 0, report)
    dice = _named_dice(table, report)
    plain = [cell.replace("%", "").strip() for cell in cells]
    is_percentile = dice_for(_keys(plain), any_size=False) == die_with(100) and are_consecutive(_keys(plain))
    if plain != cells and (dice or is_percentile):
        report.guess(table.heading.place, "The keys are read as rolls, without their percent signs.")
        for row, cell in zip(table.rows, plain, strict=True):
            row.cells[0] = cell
    keys = _keys(column_of(table.rows, 0))
    if cells[-1] == "0" and len(keys) > 1 and keys[-2].high in (9, 99):
        keys[-1] = KeyNumbers(((keys[-2].high + 1, keys[-2].high + 1),))
    if dice is None and not (_STEP.fullmatch(heading) or name_from(heading) in _NEVER_ROLLED or _is_sparse(keys)):
        unnamed = asks_for_roll(heading) or heading == "%"
        dice = dice_for(keys, any_size=unnamed)
        titled = dice_in(table.title) if unnamed else None
        if titled and (dice is None or dice == titled or reach(dice) != reach(titled)):
            dice = titled
            report.guess(table.heading.place, f"The dice are taken from the title: {dice}.")
        elif dice:
            message = f"The heading names no dice. The keys run from {' to '.join(map(str, reach(dice)))}"
            report.guess(table.heading.place, f"{message}, so the table is rolled with {dice}.")
        if dice and not unnamed:
            table.asides.append(f"The first heading was: {heading}")
    if dice:
        table.heading.cells[0] = str(dice)
        _settle_zero(table, dice, keys, report)
        _find_swallowed_rows(table, report)
        for row in table.rows:
            row.cells[0] = escaped(row.cells[0])
    return dice is not None


def _settle_two_dice(table: FoundTable, keyed: Keyed, report: Report) -> None:
    """Two six-sided dice become the digits of a d66. Any other second die becomes a parameter."""
    pairs = [(key_of(row.cells[0]), key_of(row.cells[1])) for row in table.rows]
    faces = [(a, b) for a, b in pairs if a and b and all(1 <= k.low <= k.high <= 6 and k.is_whole for k in (a, b))]
    if len(faces) == len(pairs) and {*map(dice_in, table.heading.cells[:2])} == {die_with(6)}:
        table.heading.cells[:2] = ["d66"]
        for row, (first, second) in zip(table.rows, faces, strict=True):
            tens = [10 * face for low, high in first.ranges for face in range(int(low), int(high) + 1)]
            row.cells[:2] = [", ".join(span_text(t + low, t + high) for t in tens for low, high in second.ranges)]
        report.guess(table.heading.place, "The two dice are read as the tens and the ones of a d66.")
    else:
        keyed.count, table.heading.cells[1] = 2, f"second roll {dice_in(table.heading.cells[1])}"
        _settle_dice(table, report)
        _settle_column(table, 1, keyed)
        report.guess(table.heading.place, f"The second die becomes the parameter `{next(iter(keyed.parameters))}`.")


def _settle_zero(table: FoundTable, dice: Dice, keys: list[KeyNumbers], report: Report) -> None:
    """Ten-sided dice show 0 for their highest face, which a table may list first or last."""
    sides = reach(dice)[1]
    if dice not in (die_with(10), die_with(100), die_with(1000)):
        return
    first, last = table.rows[0], table.rows[-1]
    if sides != 100 and (closing := re.fullmatch("([0-9]+-)?(0+)", last.cells[0])) and len(table.rows) > 1:
        last.cells[0] = f"{closing[1] or ''}{sides}"
        report.guess(last.place, f"The closing {closing[2]} is read as {sides}.")
    elif (opening := re.fullmatch("0+(?:-([0-9]+))?", first.cells[0])) and keys[-1].high == sides - 1:
        first.cells[0] = f"{span_text(1, int(opening[1]))}, {sides}" if int(opening[1] or 0) else str(sides)
        report.guess(first.place, f"The keys run from 0 to {sides - 1}, so 0 is read as {sides}.")


def _find_swallowed_rows(table: FoundTable, report: Report) -> None:
    """Points at a missing row whose key stands in the text of the row above, where a line break was lost."""
    for row, below in pairwise(table.rows):
        key, after = key_of(row.cells[0]), key_of(below.cells[0])
        if key and after and key.high + 1 < after.low:
            for found in re.finditer(r" ([0-9]+(?:[-–][0-9]+)?) [A-Z]", row.cells[-1]):
                if (inner := key_of(found[1])) and inner.low == key.high + 1:
                    message = f"The missing row {found[1]} seems to have run into the text of this one."
                    report.guess(row.place, message, "It is left there. Give it a row of its own.")


def _tidy_keys(table: FoundTable, index: int, report: Report) -> list[str]:
    for row in table.rows:
        if DATE.fullmatch(row.cells[index]) and isinstance(row.place, int):
            message = (
                f"The key {quoted(row.cells[index])} looks like a range that a spreadsheet has turned into a date."
            )
            report.warn("import-date", row.place, message, DATE_HINT)
        row.cells[index] = tidy_key(row.cells[index])
    return column_of(table.rows, index)


def _keys(cells: Sequence[str]) -> list[KeyNumbers]:
    return [key for cell in cells if (key := key_of(cell))]


def _is_sparse(keys: Sequence[KeyNumbers]) -> bool:
    """Whether keys are thresholds, such as 0, 300 and 900, and not a run with a row missing."""
    if len(keys) < 2 or any(key.low != key.high for key in keys[1:-1]) or (keys[0].low not in (keys[0].high, -inf)):
        return False
    if keys[-1].high not in (keys[-1].low, inf) or (len(keys) < 3 and keys[0].low == 1):
        return False
    if any(key.unit or not key.is_whole for key in keys):
        return True
    return 2 * sum(after.low - before.high not in (-1, 0, 1) for before, after in pairwise(keys)) >= len(keys)


def _settle_steps(table: FoundTable, report: Report) -> None:
    """Keys that leave room between them become the thresholds of a step table."""
    heading, keys = table.heading.cells[0], _keys(column_of(table.rows, 0))
    if _STEP.fullmatch(heading) or len(keys) != len(table.rows) or len(keys) < 2:
        return
    units = {UNITS[key.unit] for key in keys if key.unit}
    sizes = [key.low * (UNITS[key.unit].size if key.unit else 1) for key in keys]
    if all(before > after for before, after in pairwise(sizes)) and _is_sparse(keys[::-1]):
        table.rows.reverse()
        keys.reverse()
    elif not all(before < after for before, after in pairwise(sizes)):
        return
    if _is_sparse(keys) and keys[0].low != -inf:
        step, reading = "from", "from its key up to the next"
        table.rows[-1].cells[0] = (
            table.rows[-1].cells[0] if keys[-1].high != inf else f"{keys[-1].low} {keys[-1].unit}".strip()
        )
    elif len(units) == 1 and are_consecutive(keys):
        step, reading = "up to", "up to the top of its range"
        for row, key in zip(table.rows, keys, strict=True):
            row.cells[0] = "otherwise" if key.high == inf else f"{key.high} {next(k.unit for k in keys if k.unit)}"
    else:
        return
    table.heading.cells[0] = f"{heading or 'key'} {step}"
    report.guess(table.heading.place, f"The keys leave room between them, so each row is read as holding {reading}.")


def _settle_words(table: FoundTable, keyed: Keyed, report: Report) -> None:
    """Takes as many columns for keys as it needs to tell the rows apart."""
    if dice_in(table.heading.cells[0]) and any(map(key_of, column_of(table.rows, 0))):
        _settle_dice(table, report)
        return
    for count in range(1, min(_MOST_GUESSED_KEYS + 1, len(table.heading.cells))):
        keys = {tuple(folded(cell) for cell in row.cells[:count]) for row in table.rows}
        if len(keys) == len(table.rows) and all(map(all, keys)):
            keyed.count = count
            break
    if dice_in(table.heading.cells[0]):
        table.heading.cells[0] = f"by {table.heading.cells[0]}"
    for index in range(keyed.count):
        _settle_column(table, index, keyed)
    names = " and ".join(f"`{name}`" for name in keyed.parameters)
    report.guess(table.heading.place, f"The first column holds words, so the table is looked up by {names}.")


def _settle_column(table: FoundTable, index: int, keyed: Keyed, as_written: bool = False) -> None:
    heading, cells = _settled(
        table.heading.cells[index], column_of(table.rows, index), keyed, as_written, may_roll=not index
    )
    for row, cell in zip((table.heading, *table.rows), (heading, *cells), strict=True):
        row.cells[index] = cell


def _settle_grid(table: FoundTable, keyed: Keyed, report: Report) -> None:
    keyed.is_grid = True
    down, as_written, across = (part.strip() for part in table.heading.cells[0].partition("\\"))
    across, colon, kind = across.replace(LIVE_MARK, "").partition(":")
    marks = (colon + kind if kind.strip() in TYPES else "") + (LIVE_MARK if LIVE_MARK in table.heading.cells[0] else "")
    if not as_written:
        report.guess(table.heading.place, "The headings are numbers, so this is read as a grid with two keys.")
    down = str(dice_in(down) or down or "row")
    down, keys = _settled(down, column_of(table.rows, 0), keyed, bool(as_written), may_roll=True)
    across, headings = _settled(across or "column", table.heading.cells[1:], keyed, bool(as_written), may_roll=False)
    table.heading.cells[:] = [f"{down} \\ {across}{marks}", *headings]
    table.rows[:] = [FoundRow([key, *row.cells[1:]], row.place) for key, row in zip(keys, table.rows, strict=True)]


def _settled(heading: str, cells: list[str], keyed: Keyed, as_written: bool, may_roll: bool) -> tuple[str, list[str]]:
    """The heading and cells of one key as rules text. Keys `as_written` are in our own form, so lists are lists."""
    heading, _, kind = heading.partition(":") if as_written else (heading, "", "")
    numeric = is_numeric(cells) and kind.strip() != "text"
    cells = [escaped(tidy_key(cell)) if numeric else _words_key(cell, as_written) for cell in cells]
    if may_roll and numeric and isinstance(dice := value_of(heading), Dice):
        return str(dice), cells
    step = _STEP.fullmatch(heading) if numeric else None
    spelling = spelling_for(step[1] if step else heading, "key", keyed.parameters, is_parameter=True)
    if numeric:
        kind = _number_type(cells, step[2].lower() if step else "", kind.strip())
    else:
        kind = "yes/no" if {cell.lower() for cell in cells} <= {"yes", "no", "any", "otherwise"} else "text"
    keyed.parameters[name_from(spelling)] = kind
    return f"{spelling} {step[2]}" if step else spelling, cells


def _words_key(cell: str, as_written: bool) -> str:
    return cell if as_written and ("{" not in cell or re.fullmatch(r'\{"[^{}]*"\}', cell)) else text_key(cell)


def _number_type(cells: Sequence[str], step: str, declared: str) -> str:
    """The range that the keys cover, so that `check` finds no open end and a key outside it is refused."""
    keys = _keys(cells)
    unit = UNITS.get(declared) or next((UNITS[key.unit] for key in keys if key.unit), None)
    is_whole = declared != "number" and all(key.is_whole for key in keys)
    ends = [
        edge * UNITS[key.unit].factor_to(unit) if unit and key.unit else edge
        for key in keys
        if not key.unit or (unit and UNITS[key.unit].kind == unit.kind)
        for edge in (key.low, key.high)
    ]
    low, high = min(ends, default=-inf), max(ends, default=inf)
    has_rest = any(cell.lower() in ("otherwise", "any") or cell.lower().startswith("not ") for cell in cells)
    if step or has_rest:
        low = low if step == "from" and not has_rest else -inf
        high = high if step == "up to" and not has_rest else inf
    bounds = [None if isinstance(edge, float) else edge for edge in (low, high)]
    if bounds == [None, None]:
        return unit.plural if unit else "whole" if is_whole else "number"
    text = bounds_text(bounds[0], bounds[1], unit)
    # A range holds fractions only if one of its ends is written as one.
    if not unit and not is_whole:
        text = re.sub(r"([0-9]+)(?:/([0-9]+))?", _decimal, text)
    return text


def _decimal(fraction: re.Match[str]) -> str:
    return f"{Decimal(fraction[1]) / Decimal(fraction[2]):f}" if fraction[2] else f"{fraction[1]}.0"
