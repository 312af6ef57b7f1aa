"""Reads a table's heading to tell its kind, and its rows into keys and cells that are not yet typed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

from rulewright import model
from rulewright.base.diagnostics import Edit, Label, Problem, is_slip_for, listing, nearest
from rulewright.base.source import Span
from rulewright.check import expressions
from rulewright.check.context import Context, Scope, Unreadable, is_unknown
from rulewright.check.dice import warn_of_marks
from rulewright.check.tables.cells import Heading, check_heading, find_member, read_heading, rows_of, sole_expression
from rulewright.check.tables.keys import KeyReader
from rulewright.check.types import in_words
from rulewright.model.boxes import Box, box_in_both, boxes_without
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import LimitError
from rulewright.runtime.values import folded, name_from
from rulewright.syntax import ast, cells
from rulewright.syntax.notation import as_dice

_STEP = re.compile(r"(.+)_(up_to|from)")


@dataclass(frozen=True)
class Draft:
    """A row whose keys are read. A grid has one for each of its cells."""

    span: Span
    keys: tuple[model.Key, ...]
    cells: dict[str, ast.Cell]  # By column name.
    kind: Literal["keyed", "otherwise", "never"] = "keyed"

    @cached_property
    def box(self) -> Box:
        return tuple(key.keys for key in self.keys)


class Layout:
    """What the heading of a table, or of a variant's change to one, says."""

    def __init__(self, context: Context, block: ast.Rows, parameters: tuple[model.Slot, ...]) -> None:
        self.context = context
        self.block = block
        self.parameters = parameters
        self.readers: list[KeyReader] = []
        self.columns: dict[int, Heading] = {}  # The result columns, by place. A grid's one column is at 0.
        self.dice: Dice | None = None
        self.is_whole = True  # False once a row has been lost to a mistake, when gaps would be echoes.
        self._places: list[int] = []
        check_heading(block)
        corner = block.heading.cells[0]
        self.is_grid = "\\" in corner.text
        if self.is_grid:
            self._read_corner(corner)
        else:
            self._read_headings()

    def rows(self, readers: list[KeyReader] | None = None) -> list[Draft]:
        """The rows. A change passes the table's own `readers`, in the order of its own, to share their texts."""
        readers = readers or self.readers
        before = len(self.context.diagnostics)
        rows = rows_of(self.context, self.block, self._places)
        self.is_whole &= len(self.context.diagnostics) == before
        if not self.is_grid:
            drafts = [
                _draft(
                    row.span, [self._key(r, row.cells[p]) for r, p in zip(readers, self._places, strict=True)], cells
                )
                for row in rows
                for cells in [{heading.name: row.cells[place] for place, heading in self.columns.items()}]
            ]
        else:
            across = [self._key(readers[1], cell) for cell in self.block.heading.cells[1:]]
            drafts = [
                _draft(cell.span, [down, key], {self.columns[0].name: cell})
                for row in rows
                for down in [self._key(readers[0], row.cells[0])]
                for key, cell in zip(across, row.cells[1:], strict=False)
            ]
        return [draft for draft in drafts if draft]

    def _key(self, reader: KeyReader, cell: ast.Cell) -> tuple[model.Key, str] | None:
        word = folded(cells.unmarked(cell.text))
        is_member = reader.type.kind == "choice" and find_member(self.context, reader.type.name, word, cell.span)
        if not is_member and (word == "otherwise" or cells.is_dash(word) or not word):
            keys = model.EVERY_KEY if word == "otherwise" else ()
            return model.Key(cell.span, cells.unmarked(cell.text), keys), word if word in ("otherwise", "") else "never"
        try:
            with self.context.recovering():
                return reader.read(cell), "keyed"
        except Unreadable:
            pass
        self.is_whole = False
        return None

    def _read_corner(self, corner: ast.Cell) -> None:
        heading = read_heading(corner)
        for side in heading.title.split("\\", 1):
            part = Heading(corner.span, cells.unmarked(side))
            if not self._add_key(part, ast.Cell(corner.span, part.title), self.dice is None, as_dice(part.title)):
                raise self._not_a_parameter(part)
        self._places = [0]
        self.columns[0] = Heading(corner.span, "result", heading.type)

    def _read_headings(self) -> None:
        seen: dict[str, Span] = {}
        for place, cell in enumerate(self.block.heading.cells):
            heading = read_heading(cell)
            if self._add_key(heading, cell, may_roll=place == 0):
                self._places.append(place)
            elif not heading.name:
                raise Problem(
                    "bad-heading", cell.span, "This column has no name.", "Give it a heading of a word or two."
                )
            elif self.context.is_new(seen, heading.name, cell.span, f"a column called `{heading.name}`"):
                self.columns[place] = heading
        first = self.block.heading.cells[0]
        if 0 in self.columns and (dice := as_dice(cells.unmarked(first.text))):
            if self.readers:
                message = f"`{first.text}` is read as the name of a column here, not as dice."
                hint = f"To roll them, write the heading in braces: {{{first.text}}}."
                self.context.warn("misleading-dice", first.span, message, hint)
            else:
                self._add_key(self.columns.pop(0), first, may_roll=True, dice=dice)
                self._places.append(0)
        if not self.readers:
            raise self._not_a_parameter(self.columns.get(0) or Heading(self.block.heading.span, ""))
        self._check_spelling()
        if not self.columns:
            message = "Every column of this table is a key, so it has nothing to give."
            raise Problem("bad-heading", self.block.heading.span, message, "Add a column for the result.")

    def _check_spelling(self) -> None:
        """A misspelt key heading would quietly become a result, and leave its parameter unread."""
        keyed = {reader.column.parameter.name for reader in self.readers}
        for slot in [slot for slot in self.parameters if slot.name not in keyed and not slot.is_fact][:20]:
            for heading in self.columns.values():
                if is_slip_for(heading.name, slot.name) and len(slot.name) > 3 and not self._reads(slot.name):
                    message = f"No column is headed `{slot.name}`, and no cell reads that parameter."
                    edit = Edit(heading.span, slot.name) if heading.type is None else None
                    hint = f"Did you mean `{slot.name}`, rather than `{heading.title}`?"
                    raise Problem("bad-heading", heading.span, message, hint, edit=edit)

    def _reads(self, name: str) -> bool:
        return any(isinstance(node, ast.Name) and node.key == name for node in ast.walk(self.block))

    def _add_key(self, heading: Heading, cell: ast.Cell, may_roll: bool, dice: Dice | None = None) -> bool:
        """`dice` are newer ones such as `2d20kh`, for a heading that has no other way to be read."""
        step = _STEP.fullmatch(heading.name)
        slot = self._parameter(heading.name)
        kind: Any = ""
        if slot is None and step:
            slot, kind = self._parameter(step[1]), step[2].replace("_", " ")
        dice = (self._dice(cell) or dice) if may_roll and slot is None else None
        if dice:
            warn_of_marks(self.context, cell.span, dice)
            self.dice, slot, kind = dice, model.Slot(cell.span, "total", "total", model.WHOLE), ""
        if slot is None:
            return False
        if any(reader.column.parameter.name == slot.name for reader in self.readers):
            raise Problem("bad-heading", cell.span, f"`{slot.name}` already has a column.", "Rename this one.")
        if slot.type.kind in ("dice", "record", "list", "by") or (
            kind and not slot.type.is_numeric and slot.type.kind != "unknown"
        ):
            message = f"`{slot.name}` is {in_words(self.context, slot.type)}, which cannot be a key in this way."
            raise Problem("bad-heading", cell.span, message, "Key the table on a number, a choice, text or yes/no.")
        self.context.refer(cell.span, slot.span)
        column = model.KeyColumn(cell.span, slot, str(dice) if cell.braced else heading.title, kind)
        self.readers.append(KeyReader(self.context, column, dice))
        return True

    def _parameter(self, name: str) -> model.Slot | None:
        named = [slot for slot in self.parameters if name_from(slot.name) == name]
        return named[0] if named else None

    def _dice(self, cell: ast.Cell) -> Dice | None:
        if node := sole_expression(cell):
            value = expressions.expression(Scope(self.context), node)
            if is_unknown(value):
                raise Unreadable
            known = self.context.constant(value)
            if not (isinstance(known, model.Constant) and isinstance(known.value, Dice)):
                message = "A heading in braces must be plain dice that need no facts."
                raise Problem("not-constant", cell.span, message, "Name them, as in `rule test_dice = 3d6`.")
            return known.value
        try:
            read = cells.read_value(cell.text)
        except LimitError as error:
            raise Problem("limit", cell.span, str(error), "Use fewer or smaller dice.") from None
        return read if isinstance(read, Dice) else None

    def _not_a_parameter(self, heading: Heading) -> Problem:
        names = [slot.name for slot in self.parameters]
        name = heading.name.removesuffix("_up_to").removesuffix("_from") or "key"
        if near := nearest(name, names):
            hint = f"Did you mean `{near[0]}`?"
        elif dice := re.search(r"(?i)\b[0-9]*d(?:[0-9]+\b|%)", heading.title):
            hint = f"To roll on this table, head the column with the dice alone: `{dice[0]}`."
        elif name in ("roll", "die", "dice", "d", "total"):
            hint = "Head it with the dice that are rolled, such as `1d6` or `d100`."
        elif name in ("weight", "weights"):
            hint = "If these are weights, put `, weighted` after the table's name."
        elif names:
            hint = f"Head each key column with a parameter's name: {listing([f'`{each}`' for each in names], 'or')}."
        else:
            hint = (
                f"Head it with dice, such as `1d6`, or put `({name})` after the table's name to look things up by it."
            )
        message = f"The heading `{heading.title}` is neither dice nor a parameter, so the table has nothing to go by."
        return Problem("bad-heading", heading.span, message, hint)


def stretched(layout: Layout, drafts: list[Draft]) -> list[Draft]:
    """Stretches each threshold to meet its neighbour among the rows that have the same other keys."""
    drafts = list(drafts)
    for place, reader in enumerate(layout.readers):
        runs: dict[object, list[int]] = {}
        for index, draft in enumerate(drafts if reader.column.step else ()):
            if draft.kind != "never" and draft.keys[place].keys not in ((), model.EVERY_KEY):
                runs.setdefault(tuple(key.keys for key in draft.keys if key is not draft.keys[place]), []).append(index)
        for run in runs.values():
            keys = [drafts[index].keys[place] for index in run]
            lows, highs = [key.keys[0].low for key in keys], [key.keys[0].high for key in keys]
            for earlier, key in pairwise(keys):
                if key.keys <= earlier.keys:
                    message = f"The thresholds must rise, but {key.text} comes after {earlier.text}."
                    hint = "Put the rows in rising order, with each threshold once."
                    layout.context.report("table-order", key.span, message, hint, Label(earlier.span, "the row above"))
                    layout.is_whole = False
            ends = ([model.BOTTOM, *highs], highs) if reader.column.step == "up to" else (lows, [*lows[1:], model.TOP])
            for index, key, low, high in zip(run, keys, *ends, strict=False):
                all_keys = list(drafts[index].keys)
                all_keys[place] = replace(key, keys=(model.Interval(low, high),))
                drafts[index] = replace(drafts[index], keys=tuple(all_keys))
    return drafts


def keys_won(rows: Sequence[Draft], index: int, within: Box, first_match: bool) -> list[Box]:
    """The keys `within` a box for which one of some stretched rows is the one chosen."""
    row = rows[index]
    shared = box_in_both(row.box, within)
    if shared is None or row.kind == "never":
        return []
    boxes = [shared]
    for place, other in enumerate(rows if first_match or row.kind == "otherwise" else ()):
        if other.kind != "never" and (other.kind == "otherwise", place) < (row.kind == "otherwise", index):
            boxes = boxes_without(boxes, other.box)
    return boxes


def _draft(span: Span, read: list[tuple[model.Key, str] | None], cells: dict[str, ast.Cell]) -> Draft | None:
    pairs = [pair for pair in read if pair]
    if len(pairs) < len(read):
        return None
    kinds = {kind for _, kind in pairs}
    keys = tuple(key for key, _ in pairs)
    if "otherwise" in kinds:
        # Beside `otherwise`, an empty key or a dash takes any value.
        keys = tuple(key if kind == "keyed" else replace(key, keys=model.EVERY_KEY) for key, kind in pairs)
        return Draft(span, keys, cells, "otherwise")
    return Draft(span, keys, cells, "never" if "never" in kinds else "keyed")
