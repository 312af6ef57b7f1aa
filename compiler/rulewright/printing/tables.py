"""Tables and choices as printed tables: headings, keys and cells as their author typed them, but typeset."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from math import isinf

from rulewright import model
from rulewright.printing.document import Mark, Row, Table, percent
from rulewright.runtime.values import folded, name_from, show, tidy
from rulewright.syntax.cells import is_dash, unmarked
from rulewright.wording import Phrase, Run, Wording, joined, real_signs, title_of, words
from rulewright.wording.english import key_words
from rulewright.wording.values import bare

DASH = words("–")


def table_rows(wording: Wording, table: model.Table) -> Table:
    """A table with one printed row for each of its rows. A grid stays in this form until `as_grid`."""
    headings = [_key_heading(table, column) for column in table.keys] + [words(title_of(c)) for c in table.columns]
    signs = _signed_columns(table.rows)
    rows = []
    for row in table.rows:
        keys = [_key(wording, column, key) for column, key in zip(table.keys, row.keys, strict=False)]
        if row.kind == "otherwise" and not table.is_grid:
            keys = [words("otherwise")]
        keys += [Phrase()] * (len(table.keys) - len(keys))
        cells = (_cell(wording, cell, index in signs) for index, cell in enumerate(row.cells))
        rows.append(Row((*keys, *cells), source=row))
    return Table(tuple(headings), tuple(rows), len(table.keys))


def choice_rows(wording: Wording, choice: model.Choice) -> Table:
    signs = _signed_columns(choice.rows)
    rows = (
        Row((words(member.spelling), *(_cell(wording, c, i in signs) for i, c in enumerate(row.cells))), source=row)
        for member, row in zip(choice.members, choice.rows, strict=True)
    )
    first = words((choice.heading or choice.title).replace("_", " ")).capitalized()
    headings = (first, *(words(title_of(column)) for column in choice.columns))
    return Table(headings, tuple(_without_echoes(row, headings) for row in rows))


def _without_echoes(row: Row, headings: tuple[Phrase, ...]) -> Row:
    """Under Speed, in the row Sprint, a fact titled "Sprint speed (not known)" has only "not known" left to say."""
    cells = list(row.cells)
    for index, (cell, heading) in enumerate(zip(row.cells, headings, strict=True)):
        fact = cell.runs[0].target if len(cell.runs) == 1 else None
        # Only a remark can stand alone: "(yards)" and "(per turn)" cannot.
        found = re.fullmatch(r"(.+) \(((?:not|assumed|unknown|unconfirmed)\b[^()]*)\)", str(cell))
        if isinstance(fact, model.Fact) and found and key_words(found[1]) <= key_words(f"{row.cells[0]} {heading}"):
            cells[index] = words(Run(found[2], fact, italic=True))
    return replace(row, cells=tuple(cells))


def as_grid(table: Table) -> Table:
    """A grid's rows with their last key laid across. If some cell is missing or has split, they stay as they are."""
    down = table.keys - 1
    across = list(dict.fromkeys(row.cells[down] for row in table.rows))
    lines: dict[tuple[Phrase, ...], dict[Phrase, Row]] = {}
    for row in table.rows:
        lines.setdefault(row.cells[:down], {})[row.cells[down]] = row
    if any(len(line) != len(across) for line in lines.values()) or len(table.rows) != len(lines) * len(across):
        return table
    rows = []
    for keys, line in lines.items():
        marks = [(key, mark) for key in across if (mark := line[key].mark)]
        old = "; ".join(f"{mark.old} under {key}" for key, mark in marks if mark.old)
        variants = ", ".join(dict.fromkeys(mark.variant for _, mark in marks))
        cells = (line[key].cells[-1].styled(bold=bool(line[key].mark)) for key in across)
        rows.append(Row((*keys, *cells), mark=Mark(variants, "changed" if old else "added", old) if marks else None))
    headings = (*table.headings[:down], *(key.capitalized() for key in across))
    return Table(headings, tuple(rows), down, across=table.headings[down])


def row_chances(table: model.Table) -> list[Fraction]:
    """The chance that a roll table's dice pick each row, where its other keys fit."""
    from rulewright.runtime.chances import dice_odds

    assert table.dice is not None
    place = next(index for index, key in enumerate(table.keys) if key.parameter.name == "total")
    odds = dice_odds(table.dice)
    totals = sorted(odds)
    below = [Fraction(0), *accumulate(odds[total] for total in totals)]
    taken: dict[tuple[model.KeySet, ...], model.KeySet] = {}
    chances = []
    for row in table.rows:
        others = tuple(key.keys for index, key in enumerate(row.keys) if index != place)
        keys = () if row.kind == "never" else row.keys[place].keys if row.kind == "keyed" else model.EVERY_KEY
        earlier = model.key_set(part for held, parts in taken.items() if _holds(held, others) for part in parts)
        taken[others] = model.key_set((*taken.get(others, ()), *keys))
        cuts = [
            bisect_left(totals, c, key=lambda t: (t, 0)) for part in model.keys_without(keys, earlier) for c in part
        ]
        chances.append(
            sum((below[high] - below[low] for low, high in zip(cuts[::2], cuts[1::2], strict=True)), below[0])
        )
    return chances


def with_chances(printed: Table, table: model.Table) -> Table:
    """A roll table with a column of chances; or for a grid whose dice run across, a last row."""
    chances = [words(percent(chance)) for chance in row_chances(table)]
    if printed.across:
        width = len(printed.headings) - printed.keys
        if table.keys[-1].parameter.name == "total":
            last = Row((words("Chance"), *[Phrase()] * (printed.keys - 1), *chances[:width]))
            return replace(printed, rows=(*printed.rows, last))
        chances = chances[::width]
    # The chances count as a key, which keeps them beside the dice and out from under a grid's heading.
    at = printed.keys
    rows = (replace(r, cells=(*r.cells[:at], c, *r.cells[at:])) for r, c in zip(printed.rows, chances, strict=True))
    headings = (*printed.headings[:at], words("Chance"), *printed.headings[at:])
    return replace(printed, headings=headings, rows=tuple(rows), keys=at + 1)


def _holds(outer: tuple[model.KeySet, ...], inner: tuple[model.KeySet, ...]) -> bool:
    return not any(model.keys_without(part, whole) for whole, part in zip(outer, inner, strict=False))


def _key_heading(table: model.Table, column: model.KeyColumn) -> Phrase:
    heading = column.heading.replace("_", " ")
    if table.dice and column.parameter.name == "total":
        return words(real_signs(heading))
    if column.step and not name_from(heading).endswith(name_from(column.step)):
        heading = f"{heading} {column.step}"
    return words(heading).capitalized()


def _key(wording: Wording, column: model.KeyColumn, key: model.Key) -> Phrase:
    text, kind = unmarked(key.text), column.parameter.type
    if is_dash(text):
        return DASH
    if kind.kind == "choice":
        choice = wording.rules.choices[kind.name]
        if "{" not in text and "_" not in text:
            return words(text)
        return joined(words(m.spelling) for m in choice.members if model.covers(key.keys, m.position))
    if not kind.is_numeric:
        return words(text)
    if "{" in text:
        return joined(words(real_signs(_interval(interval, kind, column.step))) for interval in key.keys)
    return words(", ".join(map(_numbers, text.split(", "))))


def _numbers(text: str) -> str:
    """One key or range: 3–4, −4 to −1, ≥ 25%."""
    found = re.fullmatch(r"([-+−]?[0-9.,/]*[0-9%])\s*[-–—]\s*([-+−]?\.?[0-9].*)", text)
    if found:
        text = f"{found[1]} to {found[2]}" if found[1][0] in "-+−" else f"{found[1]}–{found[2].lstrip('-')}"
    return real_signs(re.sub(r"([<>≤≥])-", r"\1 -", text.replace("<=", "≤").replace(">=", "≥")))


def _interval(interval: model.Interval, kind: model.Type, step: str) -> str:
    (low, above), (high, through) = interval
    if kind.kind == "whole" and not isinf(high):
        high, through = high - 1, 1

    def amount(number: Fraction | float) -> str:
        value = tidy(Fraction(number))
        return f"{show(value)} {kind.unit.name_for(value)}" if kind.unit else show(value)

    if isinf(low) and isinf(high):
        return "any"
    if step or low == high:
        return amount(high if isinf(low) or (step == "up to" and not isinf(high)) else low)
    if isinf(low):
        return f"{amount(high)} or less" if through else f"< {amount(high)}"
    if isinf(high):
        return f"> {amount(low)}" if above else f"{amount(low)} or more"
    return f"{'> ' * above}{amount(low)} to {'' if through else '< '}{amount(high)}"


def _signed_columns(rows: tuple[model.Row, ...]) -> set[int]:
    return {index for row in rows for index, cell in enumerate(row.cells) if re.match(r"\+[0-9]|\{-", cell.text)}


def _cell(wording: Wording, cell: model.Cell, is_signed: bool) -> Phrase:
    value = bare(cell.value)
    if isinstance(value, model.Constant) and value.value is None or isinstance(value, model.ListOf) and not value.items:
        return DASH
    if isinstance(value, model.Text):
        return joined(wording.paragraphs(value), " ")
    if isinstance(value, model.Constant) and isinstance(value.value, str):
        return joined(wording.paragraphs(model.Text(value.span, value.type, (value.value,))), " ")
    if isinstance(value, model.ListOf):
        return joined(map(wording.phrase, value.items))
    if value.type.kind == "choice" and folded(unmarked(cell.text)) == folded(str(wording.phrase(value))):
        return words(unmarked(cell.text))
    if "{" in cell.text or not cell.text or value.type.kind == "choice":
        phrase = wording.signed(value) if is_signed and value.type.is_numeric else wording.phrase(value)
        return DASH if str(phrase) == "nothing" else phrase
    typed = re.sub(r"(?<![A-Za-z])[x*](?= ?[0-9.])", "×", real_signs(unmarked(cell.text)))
    return words(Run(typed, bold=cell.text.startswith("**")))
