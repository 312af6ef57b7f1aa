"""Reads the result cells of a table or a choice, a column at a time, and finds each column's type."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rulewright import model
from rulewright.base.diagnostics import Problem, misspelt
from rulewright.base.source import Span
from rulewright.check import dice, expressions, misreadings
from rulewright.check.context import Context, Scope, Unreadable, is_unknown, unknown
from rulewright.check.types import convert, in_words, is_zero, read_type, shared_type
from rulewright.model import Expression, Type
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import LimitError
from rulewright.runtime.values import folded, name_from, tidy
from rulewright.syntax import ast, cells, parse_type
from rulewright.syntax.notation import as_dice, read_dice

_MARKED_DICE = re.compile(r"(?i)d(?:[0-9]+|[%f])[rkd!]")


@dataclass(frozen=True)
class Heading:
    """A heading cell: `Turns lost` or `location: Location`."""

    span: Span
    title: str
    type: ast.Type | None = None

    @cached_property
    def name(self) -> str:
        return name_from(self.title)


def read_heading(cell: ast.Cell) -> Heading:
    title, colon, rest = cells.unmarked(cell.text).rpartition(":")
    if not colon or not rest.strip():
        return Heading(cell.span, cells.unmarked(title or rest))
    written = cell.span.text
    span = Span(
        cell.span.source, cell.span.start + written.rindex(":") + 1, cell.span.start + len(written.rstrip("*_`"))
    )
    type = parse_type(span)
    if type is None:
        message = f"What follows a colon in a heading is the column's type, and `{rest.strip()}` is not one."
        raise Problem("unknown-type", span, message, "Remove the colon, or end the heading with `: text`.")
    return Heading(cell.span, cells.unmarked(title), type)


def rows_of(context: Context, block: ast.Rows, keys: Sequence[int]) -> list[ast.Row]:
    """The rows that have the right number of cells. One whose `keys` are empty is joined to the row above."""
    width = len(block.heading.cells)
    runs: list[list[ast.Row]] = []
    for row in block.rows:
        if _is_ragged(row, width):
            message = f"This row has {_cells(row)}, but the heading has {width}."
            context.report("ragged-row", row.span, message, _ragged_hint(row, width))
        elif any(row.cells[index].text for index in keys):
            runs.append([row])
        elif runs:
            runs[-1].append(row)
        elif any(cell.text for cell in row.cells):
            message = "This row has no key, and no row above it to continue."
            context.report("bad-key", row.span, message, "Give it a key.")
    return [
        replace(first, cells=tuple(map(_continued, first.cells[:width], *(row.cells for row in more))))
        if more
        else first
        for first, *more in runs
    ]


def check_heading(block: ast.Rows) -> None:
    """Where the rows agree with one another, it is the heading that has lost or gained a bar."""
    width, rows = len(block.heading.cells), block.rows
    if not width:
        raise Problem("bad-heading", block.heading.span, "This heading has no cells.", "Name each column between bars.")
    if rows[1:] and all(len(row.cells) == len(rows[0].cells) and _is_ragged(row, width) for row in rows):
        message = f"This heading has {_cells(block.heading)}, but every row under it has {len(rows[0].cells)}."
        raise Problem("ragged-row", block.heading.span, message, "Give each column one heading, between bars.")


def _is_ragged(row: ast.Row, width: int) -> bool:
    return len(row.cells) != width and (len(row.cells) < width or any(cell.text for cell in row.cells[width:]))


def _cells(row: ast.Row) -> str:
    return f"{len(row.cells)} cell{'s' if len(row.cells) != 1 else ''}"


def _ragged_hint(row: ast.Row, width: int) -> str:
    if len(row.cells) < width:
        return "Put a bar between each two cells, and write an empty cell as | - |."
    if row.cells[width].text.startswith(("#", "//", ">", "[")):
        return "A row cannot end in a comment, a note or a page. Put it on a line of its own."
    return "Remove a bar, or write one that belongs to the text as \\|."


def _continued(*cells: ast.Cell) -> ast.Cell:
    filled = [cell for cell in cells if cell.text]
    if len(filled) < 2:
        return filled[0] if filled else cells[0]
    parts = [part for cell in filled for part in (" ", *(cell.braced.parts if cell.braced else (cell.text,)))]
    span = filled[0].span
    return ast.Cell(span, " ".join(cell.text for cell in filled), ast.Text(span, tuple(parts[1:])))


def read_column(
    scope: Scope,
    owner: str,
    heading: Heading,
    written: Sequence[ast.Cell],
    value_at: Callable[[int, Type | None], Expression],
) -> tuple[model.Slot, list[model.Cell]]:
    context = scope.context
    declared = read_type(context, heading.type) if heading.type else None
    values = []
    for row, cell in enumerate(written):
        try:
            values.append(value_at(row, declared))
        except Problem as problem:
            context.record(problem.diagnostic)
            values.append(unknown(cell.span))
        except Unreadable:
            values.append(unknown(cell.span))
    type = declared or _column_type(context, heading, written, values)
    if type.kind == "text":
        misreadings.warn_of_rows(context, values)
        values = [_as_text(cell, value) for cell, value in zip(written, values, strict=True)]
        if not declared and (odd := next(filter(_is_newer_dice, written), None)):
            message = f"`{odd.text}` is read as words here, not as dice."
            hint = f"Head the column `{heading.title}: dice`, or `{heading.title}: text` if it is meant to be words."
            context.warn("misleading-dice", odd.span, message, hint)
    if any(value.type.optional for value in values):
        type = type.or_nothing(f'an empty cell under "{heading.title}" in "{owner}"')
    fitted = []
    for cell, value in zip(written, values, strict=True):
        if value.type != type:
            with context.recovering():
                if type.kind == "dice" and cells.unmarked(cell.text).lower().startswith(("x", "×", "*")):
                    raise _odd_cell(context, cell.text, cell.span, "is a multiplier, but this column holds dice")
                value = convert(context, value, type, f'the column "{heading.title}"')
        fitted.append(model.Cell(cell.span, cell.text, value))
    return model.Slot(heading.span, heading.name, heading.title, type), fitted


def find_member(context: Context, choice: str, text: str, use: Span | None = None) -> model.Member | None:
    """The member with this printed spelling or name. With `use`, only one that the text there knows."""
    plain = folded(" ".join(cells.unmarked(text).split()))
    spelled = context.spellings(choice).get(plain)
    # A sign at the end can be all that tells two members apart, as with "pi" and "pi+".
    named = None if plain.endswith(("+", "-")) else context.members(choice).get(name_from(plain))
    return next((m for m in (spelled, named) if m and (use is None or context.has_member(use, choice, m))), None)


def read_member(context: Context, choice: str, text: str, span: Span) -> model.Member:
    member = find_member(context, choice, text, span) or find_member(context, choice, text)
    if member is None and name_from(text) in context.broken:
        raise Unreadable
    if member is None:
        message = f"{context.choices[choice].spelling} has no member called `{text}`."
        spellings = [member.spelling for member in context.choices[choice].members]
        raise misspelt("unknown-member", span, message, text, spellings)
    context.refer(span, member.span)
    return member


def split_list(text: str) -> list[str]:
    return [part.strip() for part in re.split(r",(?![0-9]{3}(?![0-9]))", text) if part.strip()]


def sole_expression(cell: ast.Cell) -> ast.Expression | None:
    """The expression of a cell that is wholly in braces."""
    parts = cell.braced.parts if cell.braced else ()
    return parts[0] if len(parts) == 1 and not isinstance(parts[0], str) else None


def amount_in(context: Context, amount: cells.Amount, type: Type | None, span: Span) -> Expression | None:
    """A typed amount, or None if its unit is no unit. A bare number in a column of amounts takes the column's unit."""
    if not amount.unit and not (type and type.unit):
        return expressions.number(span, amount.value)
    if amount.unit and not (type or context.sees_unit(amount.unit, span) or context.layer_of(span).is_variant):
        return None  # The base's words stay words, though a variant makes a unit of one.
    unit = context.unit(amount.unit, span) if amount.unit else type and type.unit
    return model.Constant(span, Type("quantity", unit=unit), tidy(amount.value)) if unit else None


def cell_value(scope: Scope, cell: ast.Cell, declared: Type | None) -> Expression:
    context, span = scope.context, cell.span
    if node := sole_expression(cell):
        if declared and declared.entry:
            return expressions.fitted(scope, node, declared.or_nothing(""))
        return expressions.expression(scope, node, declared)
    if declared and declared.kind == "unknown":
        return unknown(span)
    if declared and declared.entry:
        return cell_value(scope, cell, declared.entry)
    if declared and declared.item:
        whole = declared.item.kind == "choice" and find_member(context, declared.item.name, cell.text, span)
        parts = [] if cells.is_dash(cell.text) else [cell.text] if whole else split_list(cell.text)
        items = [convert(context, _literal(context, part, declared.item, span), declared.item) for part in parts]
        return model.ListOf(span, declared, tuple(items))
    if not cell.text or cells.is_dash(cell.text):
        return model.Constant(span, model.NOTHING, None)
    if cell.braced and (not declared or declared.kind == "text"):
        return expressions.text(scope, cell.braced)
    if (read := re.search(r"\brow\.(\w+)", cell.text)) and folded(read[1]) in scope.columns and not declared:
        hint = f"To read that cell, use braces, as in {{{read[0]}}}. If it is words, end the heading with `: text`."
        context.warn("odd-cell", span, f"Without braces, `{read[0]}` is only words.", hint)
    return _literal(context, cell.text, declared, span)


def _literal(context: Context, text: str, declared: Type | None, span: Span) -> Expression:
    if declared and declared.kind == "choice":
        return model.Constant(span, declared, read_member(context, declared.name, text, span))
    try:
        read = None if declared == model.TEXT else cells.read_value(text)
    except LimitError as error:
        raise Problem("limit", span, str(error), "Make it smaller, or put `: text` in the column's heading.") from None
    if isinstance(read, bool | Dice):
        return (
            dice.constant(context, span, read) if isinstance(read, Dice) else model.Constant(span, model.YES_NO, read)
        )
    if read and (amount := amount_in(context, read, declared, span)):
        return amount
    if declared and declared.kind == "dice" and as_dice(cells.unmarked(text)):
        return dice.constant(context, span, read_dice(cells.unmarked(text), span))
    if declared and declared.kind != "text":
        raise _odd_cell(context, text, span, f"should be {in_words(context, declared)}")
    return model.Constant(span, model.TEXT, text)


def _is_newer_dice(cell: ast.Cell) -> bool:
    """Whether a cell is dice such as `4d6dl1`. Where those could be words they are, since stored tables may say so."""
    text = cells.unmarked(cell.text)
    return bool(_MARKED_DICE.search(text) and as_dice(text)) and not isinstance(cells.read_value(text), Dice)


def _odd_cell(context: Context, text: str, span: Span, expectation: str) -> Problem:
    read = cells.read_value(text)
    hint = "Mend it, or put `: text` in the column's heading if the column is meant to be words."
    message = f"`{text[:60]}` {expectation}."
    if isinstance(read, cells.Amount) and read.unit and read.unit not in context.units:
        hint += f" If `{read.unit}` is a unit, declare it: `unit {read.unit}`."
        return misspelt("odd-cell", span, message, read.unit, context.units, hint)
    if folded(text) in context.values:
        hint = f"To use the value of `{text}`, put it in braces: {{{text}}}."
    return Problem("odd-cell", span, message, hint)


def _column_type(context: Context, heading: Heading, written: Sequence[ast.Cell], values: list[Expression]) -> Type:
    """The type that fits every cell, else text. Odd cells among values are reported, and become unknown."""
    filled = {index: value for index, value in enumerate(values) if value.type.kind not in ("nothing", "unknown")}
    samples = list({(value.type, is_zero(value)): value for value in filled.values()}.values())
    try:
        shared = shared_type(context, samples).required
        return model.TEXT if values and not filled and not is_unknown(*values) else shared
    except Problem:
        pass
    families = Counter(_family(value) for value in filled.values() if not is_zero(value))
    texts = families.pop("text", 0)
    family, size = families.most_common(1)[0] if families else ("number", 0)
    zeros = len(filled) - texts - families.total()
    if 2 * (size + zeros) <= len(filled) and not 0 < 2 * texts < len(filled):
        return model.TEXT
    usual = [value for value in filled.values() if _family(value) == family or is_zero(value)]
    try:
        type = shared_type(context, usual).required
    except Problem:
        return model.TEXT
    for index, value in filled.items():
        if value.type.kind == "text" and type.kind in ("whole", "dice") and _is_newer_dice(cell := written[index]):
            values[index], type = _literal(context, cell.text, model.DICE, cell.span), model.DICE
        elif _family(value) != family and not is_zero(value):
            odd = f'is not like the other cells under "{heading.title}", each of which is {in_words(context, type)}'
            context.record(_odd_cell(context, written[index].text, value.span, odd).diagnostic)
            values[index] = unknown(value.span)
    return type


def _family(value: Expression) -> str:
    type = value.type
    return (
        type.unit.kind if type.unit else "number" if type.kind in ("whole", "number", "dice") else type.kind + type.name
    )


def _as_text(cell: ast.Cell, value: Expression) -> Expression:
    if value.type.kind in ("text", "nothing", "unknown"):
        return value
    if sole_expression(cell):
        return model.Text(cell.span, model.TEXT, (value,))
    return model.Constant(cell.span, model.TEXT, cell.text)
