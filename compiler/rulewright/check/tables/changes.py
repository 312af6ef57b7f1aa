"""Applies the rows of variants' `change`s to a table, so that each takes effect or is told why not.

A variant *claims* a cell for all the keys that its row wins in the table as that variant alone leaves it. Another in
the stack may take some of those keys with a row of its own: a nearer threshold, a row on top, or one out of
`otherwise`. The claim holds there too, so two variants' columns compose, and two values for one cell conflict. What
is left does not depend on the order of the stack.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, groupby
from typing import NamedTuple

from rulewright import model
from rulewright.base.diagnostics import Diagnostic, Label, Problem, has_errors, listing
from rulewright.base.source import Layer, Span
from rulewright.check.context import Unreadable
from rulewright.check.tables.keys import KeyReader, spelt_apart
from rulewright.check.tables.layout import Draft, Layout, keys_won
from rulewright.check.tables.pieces import Piece, Pieces
from rulewright.check.tables.versions import Written, cell_conflict, last_word, require_column
from rulewright.model.boxes import Box, box_in_both, boxes_without
from rulewright.syntax import ast
from rulewright.variants.versions import independent


class _Claim(NamedTuple):
    boxes: list[Box]
    column: str
    written: Written


def changed_rows(layout: Layout, drafts: list[Draft], node: ast.Table, first_match: bool) -> list[Draft]:
    context = layout.context
    rows, conflicts = _Stack(layout, drafts, node.name.text, first_match).after(node.changes)
    if has_errors(conflicts) and node.replaced_by:
        # Replacing the table has settled them, and then `original` is the base's.
        base = node.replaced_by.parents[0]
        changes = [block for block in node.changes if context.layer_of(block.span) in base.sees]
        rows, conflicts = _Stack(layout, drafts, node.name.text, first_match).after(changes)
    for found in conflicts:
        (context.diagnostics if found.severity == "error" else context.warnings).append(found)
    return rows


class _Stack:
    def __init__(self, layout: Layout, drafts: list[Draft], name: str, first_match: bool) -> None:
        self.layout, self.context, self.drafts, self.first_match = layout, layout.context, drafts, first_match
        self.table = Pieces(layout, drafts, name, first_match)
        self.domain = tuple(reader.domain for reader in layout.readers)
        self.everyone = frozenset(self.context.rules.layers)
        self.rows: dict[Layer, list[Draft]] = {}
        self.conflicts: dict[frozenset[Span], Diagnostic] = {}

    def after(self, changes: Sequence[ast.Rows]) -> tuple[list[Draft], list[Diagnostic]]:
        context, table = self.context, self.table
        before = len(context.diagnostics)
        claims: dict[Layer, list[_Claim]] = {}
        for layer, blocks in groupby(changes, lambda block: context.layer_of(block.span)):
            self.rows[layer] = []
            for block in blocks:
                with context.recovering():
                    for new in _read(table, block):
                        with context.recovering():
                            table.apply(new, layer)
                            self.rows[layer].append(new)
            if len(context.diagnostics) == before and self.layout.is_whole:
                claims[layer] = self._claims(layer)
        self.layout.is_whole &= len(context.diagnostics) == before
        table.sort_thresholds()
        for piece in table.pieces:
            self._settle(piece)
        self._compose(_standing(claims))
        if self.layout.is_grid and not table.first_match:
            table.square_up()
        drafts = [_drafted(piece) for piece in table.pieces]
        is_plain = not (table.steps or self.layout.is_grid or table.first_match)
        return self._rejoined(drafts) if is_plain else drafts, list(self.conflicts.values())

    def _claims(self, layer: Layer) -> list[_Claim]:
        """Warns of each row that claims nothing."""
        view = self.table
        if not layer.sees.issuperset(self.rows):
            view = Pieces(self.layout, self.drafts, view.name, self.first_match)
            mark = self.context.mark()  # Whatever is wrong with these rows has been said.
            for other, rows in self.rows.items():
                for new in rows if other in layer.sees else ():
                    with self.context.recovering():
                        view.apply(new, other)
            self.context.rewind(mark)
        rows = view.stretched()
        claims: dict[Span, _Claim] = {}
        for index, piece in enumerate(view.pieces):
            for column, (*_, last) in piece.cells.items():
                if last.layer is layer and (won := keys_won(rows, index, self.domain, self.first_match)):
                    claims.setdefault(last.span, _Claim([], column, last)).boxes.extend(won)
        heard = {claim.written.row for claim in claims.values()} | view.overlapping
        for new in self.rows[layer]:
            if new.kind != "never" and new.span not in heard:
                message = "This row can never be reached: its keys are all taken by other rows, or cannot come up."
                hint = f"Change the rows that hide it too, or write the whole anew with `replace table {view.name}`."
                self.context.warn("unreachable", new.span, message, hint)
        return list(claims.values())

    def _settle(self, piece: Piece) -> None:
        """Leaves each cell one version. Two that variants wrote into the same row, not inherited, are an error."""
        for column, versions in piece.cells.items():
            rivals = last_word(versions, self.everyone) if len(versions) > 1 else list(versions)
            if len(rivals) > 1:
                rows = [self.table.applied[rival.row] for rival in rivals]
                is_error = any(
                    len(last_word(pair, self.everyone)) > 1
                    and all(rival.verb == "changes" for rival in pair)
                    and not spelt_apart(self.layout.readers, *(self.table.applied[rival.row].keys for rival in pair))
                    for pair in combinations(rivals, 2)
                )
                # The keys are those of the two rows, since the pieces depend on which variant cut first.
                shared = (len(rows) == 2 and box_in_both(rows[0].box, rows[1].box)) or piece.box
                self._conflict(rivals, column, shared, is_error)
                rivals.sort(key=lambda rival: (rival.verb != "changes", self.table.respelt(rival.row)))
            piece.used = piece.used | {column: rivals[0]}

    def _compose(self, claims: list[_Claim]) -> None:
        """A claimed cell takes the place of one that its variant builds on. Against any other it only warns."""
        table = self.table
        rows = table.stretched() if claims else []
        for claim in claims:
            for box in claim.boxes:
                for index, piece, _ in reversed(list(self._without(claim, box, rows))):
                    if piece.used[claim.column].layer not in claim.written.layer.sees:
                        continue
                    rest = reduce(boxes_without, claim.boxes, keys_won(rows, index, self.domain, self.first_match))
                    if rest and not table.steps:  # Every run of thresholds has been split alike already.
                        table.pieces[index : index + 1] = parts = table.split(piece, box)
                        rows[index : index + 1] = [replace(part.origin, keys=part.keys) for part in parts]
                        piece = next(part for part in parts if box_in_both(part.box, box))
                    piece.used = piece.used | {claim.column: claim.written}
        for claim in claims:
            known = self._known_to(claim.written.layer)
            for box in filter(None, (box_in_both(box, known) for box in claim.boxes)):
                for _, piece, shared in self._without(claim, box, rows):
                    if len(rivals := last_word([claim.written, piece.used[claim.column]], self.everyone)) > 1:
                        self._conflict(rivals, claim.column, shared, is_error=False)

    def _without(self, claim: _Claim, box: Box, rows: list[Draft]) -> Iterator[tuple[int, Piece, Box]]:
        """Each piece that wins keys in a box and has yet to hear of a claim, with its place and some of those keys."""
        ours = claim.written
        for index, piece in enumerate(self.table.pieces):
            if box_in_both(rows[index].box, box) and not any(
                each.span == ours.span or (ours.layer in each.layer.sees and ours.layer is not each.layer)
                for each in (*piece.cells[claim.column], piece.used[claim.column])
            ):
                yield from ((index, piece, won) for won in keys_won(rows, index, box, self.first_match)[:1])

    def _known_to(self, layer: Layer) -> Box:
        """Every key, but for members that a layer has not heard of, and so can have no view on."""
        context = self.context
        return tuple(
            model.whole_keys(
                member.position
                for member in context.choices[reader.type.name].members
                if context.has_member(layer, reader.type.name, member)
            )
            if reader.type.kind == "choice"
            else reader.domain
            for reader in self.layout.readers
        )

    def _conflict(self, rivals: list[Written], column: str, keys: Box, is_error: bool) -> None:
        table = self.table
        found = cell_conflict(rivals, table.columns[column].title, table.situation(keys), table.name)
        self.conflicts.setdefault(
            frozenset(rival.span for rival in rivals), found if is_error else replace(found, severity="warning")
        )

    def _rejoined(self, drafts: list[Draft]) -> list[Draft]:
        """Where a variant's row has all its cells and all its keys still, it stands as one row, as it was typed."""
        parts: dict[object, list[Draft]] = {}
        for draft in drafts:
            parts.setdefault(frozenset(cell.span for cell in draft.cells.values()), []).append(draft)
        joined: dict[int, Draft | None] = {}
        for new in self.table.applied.values():
            if own := parts.get(frozenset(cell.span for cell in new.cells.values())):
                free = [new.box]
                for draft in own:
                    free = boxes_without(free, draft.box)
                joined |= {} if free else {id(draft): None if index else new for index, draft in enumerate(own)}
        return list(filter(None, (joined.get(id(draft), draft) for draft in drafts)))


def _standing(claims: dict[Layer, list[_Claim]]) -> list[_Claim]:
    """The claims that another variant may not have seen, less the keys that later variants have claimed again."""
    standing = []
    for layer in sorted(claims, key=lambda layer: layer.name):
        later = [claim for other in claims if other is not layer and layer in other.sees for claim in claims[other]]
        for claim in claims[layer] if any(independent(layer, other) for other in claims) else ():
            taken = [box for other in later if other.column == claim.column for box in other.boxes]
            standing.append(claim._replace(boxes=reduce(boxes_without, taken, claim.boxes)))
    return standing


def _drafted(piece: Piece) -> Draft:
    last = max(piece.used.values(), key=lambda written: len(written.layer.sees))
    return Draft(last.row, piece.keys, {column: each.cell for column, each in piece.used.items()}, piece.origin.kind)


def _read(table: Pieces, block: ast.Rows) -> list[Draft]:
    """A change's rows, with their keys in the table's own order."""
    readers = {reader.column.parameter.name: reader for reader in table.layout.readers}
    wanted = listing([f"`{reader.column.heading}`" for reader in readers.values()])
    where = Label(table.layout.block.heading.span, "the table's heading")
    hint = f"Head a change with {wanted}, then the columns that change. For other keys, use `replace table`."
    try:
        change = Layout(table.context, block, table.layout.parameters)
    except Unreadable:
        table.layout.is_whole = False
        return []
    except Problem as problem:
        if problem.diagnostic.code == "bad-heading":
            problem.diagnostic = replace(problem.diagnostic, hint=hint, labels=(where,))
        raise
    names = [reader.column.parameter.name for reader in change.readers]
    if {_role(reader) for reader in change.readers} != {_role(reader) for reader in readers.values()}:
        raise Problem("bad-heading", block.heading.span, f"These are not the keys of `{table.name}`.", hint, where)
    renamed = {}
    if change.is_grid and len(table.columns) == 1:
        renamed = {change.columns[0].name: next(iter(table.columns.values()))}
    for heading in change.columns.values():
        title = renamed.get(heading.name, heading).title
        require_column(replace(heading, title=title), table.columns, "table", table.name)
    drafts = change.rows([readers[name] for name in names])
    table.layout.is_whole &= change.is_whole
    if not block.rows:
        raise Problem("empty-block", block.heading.span, "This change has a heading, but no rows.", "Add them.")
    return [
        replace(
            draft,
            keys=tuple(draft.keys[names.index(name)] for name in readers),
            cells={renamed[name].name if renamed else name: cell for name, cell in draft.cells.items()},
        )
        for draft in drafts
    ]


def _role(reader: KeyReader) -> object:
    return reader.column.parameter.name, reader.column.step, reader.dice
