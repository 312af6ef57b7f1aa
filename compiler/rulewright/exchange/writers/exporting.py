"""Takes one checked table and returns it as CSV, TSV, Markdown or Foundry JSON that `import` reads back.

Cells go out as they were typed. A heading gains a mark only where `import` could not otherwise tell what its column is.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import copysign, inf
from typing import Literal, NamedTuple

from rulewright import model
from rulewright.base.diagnostics import Diagnostic, Problem
from rulewright.base.source import Source
from rulewright.documents.render.markdown import backslashed
from rulewright.exchange.found import LIVE_MARK, Block, FoundRow, Report
from rulewright.exchange.infer.keying import settle_keys
from rulewright.exchange.infer.keys import UNITS, key_of, reach, tidy_key
from rulewright.exchange.infer.names import text_key
from rulewright.exchange.infer.shaping import is_numeric, tables_in
from rulewright.exchange.readers.foundry import Result
from rulewright.exchange.readers.markup import one_line
from rulewright.exchange.writers.delimited import write_delimited
from rulewright.exchange.writers.foundry import write_foundry
from rulewright.exchange.writers.rules import kinds_in
from rulewright.runtime.dice import Dice
from rulewright.syntax.aligning import align_rows
from rulewright.syntax.cells import is_dash
from rulewright.syntax.quoting import escaped
from rulewright.wording.values import bare

Format = Literal["csv", "tsv", "md", "json"]

_EXPLODED_REACH = 9999
_OPEN_BRACE = re.compile(r"(?<!\{)(?:\{\{)*\{(?!\{)")


class Exported(NamedTuple):
    text: str
    warnings: list[Diagnostic]


def export_table(rules: model.RuleSet, table: model.Table, format: Format, foundry_version: int = 13) -> Exported:
    """Raises Problem for a table that the format cannot hold."""
    warnings = []
    cells = [cell for row in table.rows for cell in row.cells]
    if live := next((cell for cell in cells if _OPEN_BRACE.search(cell.text)), None):
        message = "This table has cells that are worked out in play. They are exported as written, braces and all."
        warnings.append(Diagnostic("export-loss", live.span, message, severity="warning"))
    if format == "json":
        return Exported(_for_foundry(table, foundry_version, warnings), warnings)
    grid = _as_grid(rules, table)
    rows = grid or _as_list(rules, table)
    if format == "md":
        heading, *body = [[backslashed(cell).replace(" \\\\ ", " \\ ") for cell in row] for row in rows]
        lines = align_rows([heading, ["---"] * len(heading), *body])
        return Exported("\n".join([f"## {backslashed(one_line(table.title))}", "", *lines, ""]), warnings)
    for number, row in enumerate(rows):
        keys = len(table.keys) if not grid else 1 if number else len(row)
        # A spreadsheet takes 3-4 for a date, but leaves it alone with an en dash.
        row[:keys] = [re.sub(r"^([0-9]{1,4})-(?=[0-9]{1,4}$)", r"\1–", cell) for cell in row[:keys]]
    return Exported(write_delimited(rows, "," if format == "csv" else "\t"), warnings)


def _as_list(rules: model.RuleSet, table: model.Table) -> list[list[str]]:
    results = _results(table)
    keys = [[_key_heading(table, n), *(_key(rules, table, r, n) for r in table.rows)] for n in range(len(table.keys))]
    if len(keys) == 1 and not table.first_match and ":" not in keys[0][0]:
        unquoted = [key[2:-2].replace('\\"', '"') if key.startswith('{"') else key for key in keys[0]]
        rows = [list(row) for row in zip(unquoted, *results, strict=True)]
        if _reads_back(rows, keys[0], table):
            return rows
    for index, column in enumerate(keys):
        column[0] += " (key, first match)" if table.first_match and not index else " (key)"
    return [list(row) for row in zip(*keys, *results, strict=True)]


def _reads_back(rows: list[list[str]], keys: list[str], table: model.Table) -> bool:
    """Whether `import` would find this very table, with these keys, without help."""
    report = Report(Source("", ""))
    found = tables_in(Block([FoundRow(list(row), 0) for row in rows]), report)
    if len(found) != 1 or [row.cells for row in (found[0].heading, *found[0].rows)] != rows:
        return False
    keyed = settle_keys(found[0], report)
    is_same = [tidy_key(row.cells[0]) for row in (found[0].heading, *found[0].rows)] == [*map(tidy_key, keys)]
    return is_same and keyed.count == 1 and not keyed.is_grid and bool(keyed.parameters) != bool(table.dice)


def _as_grid(rules: model.RuleSet, table: model.Table) -> list[list[str]] | None:
    """None unless the table is a grid whose corner can say all, and no variant has split some of its cells."""
    if (
        not table.is_grid
        or len(table.keys) != 2
        or table.first_match
        or any(":" in _key_heading(table, n) for n in (0, 1))
    ):
        return None
    places = [(_key(rules, table, row, 0), _key(rules, table, row, 1)) for row in table.rows]
    downs, acrosses = (list(dict.fromkeys(keys)) for keys in zip(*places, strict=True))
    if len(downs) * len(acrosses) != len(places) or len(set(places)) != len(places):
        return None
    heading, *cells = _results(table)[0]
    marks = re.search(rf"(?:: \S+)?(?:{re.escape(LIVE_MARK)})?$", heading)
    corner = f"{_key_heading(table, 0)} \\ {_key_heading(table, 1)}{marks[0] if marks else ''}"
    texts = dict(zip(places, cells, strict=True))
    return [[corner, *acrosses], *([down, *(texts[down, across] for across in acrosses)] for down in downs)]


def _key_heading(table: model.Table, index: int) -> str:
    key = table.keys[index]
    if table.dice and key.parameter.name == "total":
        return str(table.dice)
    type, heading = key.parameter.type, one_line(key.heading)
    texts = [row.keys[index].text for row in table.rows]
    numbers = [number for text in texts if (number := key_of(text))]
    if not type.is_numeric:
        return f"{heading}: text" if is_numeric(texts) else heading
    if type.unit and UNITS.get(type.unit.plural) == type.unit and not any(number.unit for number in numbers):
        return f"{heading}: {type.unit.plural}"
    return f"{heading}: number" if type.kind == "number" and all(number.is_whole for number in numbers) else heading


def _key(rules: model.RuleSet, table: model.Table, row: model.Row, index: int) -> str:
    key, column = row.keys[index], table.keys[index]
    type, text = column.parameter.type, one_line(key.text)
    if row.kind != "keyed" and (not text or is_dash(text)):
        return "—" if row.kind == "never" else "any"
    if text.lower() in ("any", "otherwise") or row.kind == "never":
        return text
    if type.kind == "choice":
        words = [m.spelling for m in rules.choices[type.name].members if model.covers(key.keys, m.position)]
    elif type.kind == "text" and "{" in key.span.text and not text.lower().startswith("not "):
        words = [word for position, word in enumerate(column.texts) if model.covers(key.keys, position)]
    else:
        return text
    return text_key(one_line(words[0])) if len(words) == 1 else one_line(", ".join(words))


def _results(table: model.Table) -> list[list[str]]:
    """Each result column, with its heading on top."""
    columns = []
    for index, slot in enumerate(table.columns):
        cells = [_cell(row.cells[index]) for row in table.rows]
        heading, kinds = one_line(slot.title), kinds_in(cells)
        if slot.type.kind in ("text", "choice", "list") and set(kinds) - {"text"}:
            heading += ": text"
        elif slot.type.kind == "dice" and "dice" not in kinds:
            heading += ": dice"
        elif slot.type.unit and UNITS.get(slot.type.unit.plural) == slot.type.unit and ":" in slot.span.text:
            heading += f": {slot.type.unit.plural}"
        if any(map(_OPEN_BRACE.search, cells)):
            columns.append([heading + LIVE_MARK, *cells])
        else:
            columns.append([heading, *(cell.replace("{{", "{").replace("}}", "}") for cell in cells)])
    return columns


def _cell(cell: model.Cell) -> str:
    value = bare(cell.value)
    if isinstance(value, model.Constant) and isinstance(value.value, model.Member):
        return escaped(one_line(value.value.spelling))
    return "" if is_dash(cell.text) else one_line(cell.text)


def _for_foundry(table: model.Table, version: int, warnings: list[Diagnostic]) -> str:
    if table.dice is None or len(table.keys) > 1:
        message = f'Foundry picks a row by a roll alone, and "{table.title}" is looked up by other keys.'
        raise Problem("cannot-export", table.span, message, "Export it as .csv or .md.")
    if any(group.kind in ("66", "!") and group.keep is not None for group in table.dice.groups):
        raise Problem("cannot-export", table.span, f"Foundry cannot roll {table.dice}.", "Export it as .csv or .md.")
    headings, *rows = zip(*_results(table), strict=True)
    results = []
    for row, cells, ranges in zip(table.rows, rows, _ranges(table, table.dice), strict=True):
        results += [Result(low, high, cells) for low, high in ranges]
        if not ranges:
            message = "No roll gives this row, and Foundry has no place for such a row, so it is left out."
            warnings.append(Diagnostic("export-loss", row.span, message, severity="warning"))
    if {-inf, inf}.intersection(reach(table.dice)):
        message = f"{table.dice} has no highest total, so the open row is closed at {_EXPLODED_REACH}."
        warnings.append(Diagnostic("export-loss", table.span, message, severity="warning"))
    return write_foundry(table.title, _note(table), table.dice, headings, sorted(results), version)


def _note(table: model.Table) -> str:
    parts: Sequence[str | model.Expression] = table.note.parts if table.note else ()
    return "".join(part if isinstance(part, str) else part.span.text for part in parts)


def _ranges(table: model.Table, dice: Dice) -> Iterator[list[tuple[int, int]]]:
    """The totals that choose each row. An open end is closed at the dice's reach, or at once if it lies beyond."""
    lowest, highest = (int(copysign(_EXPLODED_REACH, edge) if abs(edge) == inf else edge) for edge in reach(dice))
    taken: model.KeySet = ()
    for row in table.rows:
        keys = row.keys[0].keys if row.kind == "keyed" else ()
        if row.kind == "otherwise":
            keyed = model.key_set(part for other in table.rows if other.kind == "keyed" for part in other.keys[0].keys)
            keys = model.keys_without((model.Interval((lowest, 0), (highest + 1, 0)),), keyed)
        elif table.first_match:
            keys, taken = model.keys_without(keys, taken), model.key_set(taken + keys)
        yield [
            (int(min(lowest, end - 1) if low == -inf else low), int(max(highest, low) if end == inf else end - 1))
            for (low, _), (end, _) in keys
        ]
