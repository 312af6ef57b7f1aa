"""Applies the rows of a variant's `change` to a table. Only the keys and columns that they name change.

A row is split where a change takes part of its keys: 7 out of `6-8 Arm` leaves 6, 7 and 8. Each piece keeps every
version of each cell, and a variant inherits only from what it builds on. So the result does not depend on the order
of a stack, and a conflict is a cell that is left with two versions. Thresholds are single keys here; `tables`
stretches them afterwards.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from rulewright import model
from rulewright.check.cell_versions import History, Written, cell_conflict, incomplete, last_word, require_column
from rulewright.check.context import Unreadable
from rulewright.check.keys import KeyReader
from rulewright.check.table_layout import Draft, Layout
from rulewright.diagnostics import Diagnostic, Label, Problem, listing
from rulewright.model.boxes import Box, box_in_both, boxes_without, extent
from rulewright.source import Layer
from rulewright.syntax import ast


def changed_rows(layout: Layout, drafts: list[Draft], node: ast.Table, first_match: bool) -> list[Draft]:
    rows, conflicts = _Table(layout, drafts, node.name.text, first_match).after(node.changes)
    if conflicts and node.replaced_by:
        # Replacing the table has settled them, and then `original` is the base's.
        base = node.replaced_by.parents[0]
        changes = [block for block in node.changes if layout.context.layer_of(block.span) in base.sees]
        rows, conflicts = _Table(layout, drafts, node.name.text, first_match).after(changes)
    layout.context.diagnostics += conflicts
    return rows


@dataclass(eq=False)
class _Piece:
    """A row, or a part of one."""

    origin: Draft  # The row that first had these keys.
    known_to: frozenset[Layer]  # The layers that brought these keys in.
    keys: tuple[model.Key, ...]
    box: Box
    cells: History

    def __post_init__(self) -> None:
        self.low, self.high = extent(self.box)


class _Table:
    def __init__(self, layout: Layout, drafts: list[Draft], name: str, first_match: bool) -> None:
        self.layout, self.context, self.name = layout, layout.context, name
        self.columns = {heading.name: heading for heading in layout.columns.values()}
        self.steps = [place for place, reader in enumerate(layout.readers) if reader.column.step]
        self.first_match = first_match and not self.steps
        self.pieces = [_whole(draft, self.context.rules.layers[0]) for draft in drafts]
        keyed = [piece.box for piece in self.pieces if piece.origin.kind == "keyed"]
        self.falls = len(keyed) > 1 and keyed == sorted(keyed, reverse=True)
        self.is_sorted = self.falls or keyed == sorted(keyed)
        self.applied: list[Draft] = []

    def after(self, changes: Sequence[ast.Rows]) -> tuple[list[Draft], list[Diagnostic]]:
        before = len(self.context.diagnostics)
        for block in changes:
            with self.context.recovering():
                for new in self._read(block):
                    with self.context.recovering():
                        self._apply(new, self.context.layer_of(block.span))
        self.layout.is_whole &= len(self.context.diagnostics) == before
        self._sort_thresholds()
        if self.layout.is_grid and not self.first_match:
            self._square_up()
        conflicts: dict[tuple[object, ...], Diagnostic] = {}
        drafts = [self._settled(piece, conflicts) for piece in self.pieces]
        is_plain = not (self.steps or self.layout.is_grid or self.first_match)
        return self._rejoined(drafts) if is_plain else drafts, list(conflicts.values())

    # Reading a change

    def _read(self, block: ast.Rows) -> list[Draft]:
        """A change's rows, with their keys in the table's own order."""
        readers = {reader.column.parameter.name: reader for reader in self.layout.readers}
        wanted = listing([f"`{reader.column.heading}`" for reader in readers.values()])
        where = Label(self.layout.block.heading.span, "the table's heading")
        hint = f"Head a change with {wanted}, then the columns that change. For other keys, use `replace table`."
        try:
            change = Layout(self.context, block, self.layout.parameters)
        except Unreadable:
            self.layout.is_whole = False
            return []
        except Problem as problem:
            if problem.diagnostic.code == "bad-heading":
                problem.diagnostic = replace(problem.diagnostic, hint=hint, labels=(where,))
            raise
        names = [reader.column.parameter.name for reader in change.readers]
        if {_role(reader) for reader in change.readers} != {_role(reader) for reader in readers.values()}:
            raise Problem("bad-heading", block.heading.span, f"These are not the keys of `{self.name}`.", hint, where)
        renamed = {}
        if change.is_grid and len(self.columns) == 1:
            renamed = {change.columns[0].name: next(iter(self.columns.values()))}
        for heading in change.columns.values():
            title = renamed.get(heading.name, heading).title
            require_column(replace(heading, title=title), self.columns, "table", self.name)
        drafts = change.rows([readers[name] for name in names])
        self.layout.is_whole &= change.is_whole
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

    # Applying one row

    def _apply(self, new: Draft, layer: Layer) -> None:
        if new.kind == "keyed" and (empty := next((key for key in new.keys if not key.text), None)):
            raise Problem("bad-key", empty.span, "This row has some of its keys, but not this one.", "Write `any`.")
        box = _box(new)
        if self.first_match and new.kind != "never":
            self._put_on_top(new, layer)
            return
        for place in self.steps if new.kind != "never" else ():
            self._insert_threshold(new, place, layer)
        low, high = extent(box)
        near = [piece for piece in self.pieces if piece.low <= high and low <= piece.high]
        met = [piece for piece in near if box_in_both(piece.box, box) and _alike(piece.origin, new)]
        catchalls = [] if new.kind == "never" else [p for p in near if p.origin.kind == "otherwise"]
        catchalls = [piece for piece in catchalls if piece.known_to & layer.sees]
        self._require_columns(new, layer, [*met, *catchalls])
        free = [box]
        for piece in met:
            free = boxes_without(free, piece.box)
            parts = self._split(piece, box)
            inside = next(part for part in parts if box_in_both(part.box, box))
            self._write(inside, new, layer)
            index = self.pieces.index(piece)
            self.pieces[index : index + 1] = parts
        for piece in self._fresh(new, layer, free, catchalls):
            self.pieces.insert(self._place_for(piece), piece)
        self.applied.append(new)

    def _put_on_top(self, new: Draft, layer: Layer) -> None:
        box = _box(new)
        same = [piece for piece in self.pieces if _box(piece.origin) == box and piece.origin.kind == new.kind]
        below = [piece for piece in self.pieces if piece.known_to & layer.sees and piece.origin.kind != "never"]
        self._require_columns(new, layer, below)
        for piece in same:
            self._write(piece, new, layer)
        if not same:
            # One variant's rows keep the order in which it wrote them.
            own = next((n for n, piece in enumerate(self.pieces) if piece.known_to != {layer}), len(self.pieces))
            index = own if new.kind == "keyed" else len(self.pieces)
            self.pieces[index:index] = self._fresh(new, layer, [box], below)

    def _write(self, piece: _Piece, new: Draft, layer: Layer) -> None:
        for column in new.cells:
            if (earlier := piece.cells[column][-1]).layer is layer and earlier.verb == "changes":
                message = f"This variant has two rows for {self._situation(piece.box)} in `{self.name}`."
                hint = "Change the keys of one."
                self.context.report("table-overlap", new.span, message, hint, Label(earlier.row, "the other"))
        piece.cells = piece.cells | {c: (*piece.cells[c], Written(layer, new.cells[c], new.span)) for c in new.cells}
        piece.known_to |= set() if piece.known_to & layer.sees else {layer}

    def _require_columns(self, new: Draft, layer: Layer, sources: list[_Piece]) -> None:
        """A row may leave columns out only where its variant's base has cells for them."""
        if missing := [heading for name, heading in self.columns.items() if name not in new.cells]:
            free = [_box(new)]
            for piece in sources:
                free = boxes_without(free, piece.box) if piece.known_to & layer.sees else free
            if free:
                what = f"row for {self._situation(free[0])} in `{self.name}`"
                raise incomplete(new.keys[0].span, what, missing, Label(self.layout.block.heading.span, "its heading"))

    def _fresh(self, new: Draft, layer: Layer, boxes: list[Box], sources: list[_Piece]) -> list[_Piece]:
        """Pieces for keys that had no row of their own. Cells left out are those that `sources` gave for them."""
        whole = _whole(new, layer)
        if len(new.cells) == len(self.columns):
            return [self._narrowed(whole, box) for box in boxes]
        pieces = []
        for source in sources:
            for shared in filter(None, (box_in_both(box, source.box) for box in boxes)):
                pieces.append(self._narrowed(replace(whole, cells=_inherited(source, layer) | whole.cells), shared))
            boxes = boxes_without(boxes, source.box)
        return pieces

    def _place_for(self, new: _Piece) -> int:
        """Among rows that are in order, its place in that order; otherwise last, but for any `otherwise` row."""
        for index, piece in enumerate(self.pieces if new.origin.kind != "otherwise" else ()):
            is_keyed = piece.origin.kind == new.origin.kind == "keyed"
            if piece.origin.kind == "otherwise" or (
                is_keyed and self.is_sorted and (piece.box > new.box) != self.falls
            ):
                return index
        return len(self.pieces)

    # Step tables

    def _insert_threshold(self, new: Draft, place: int, layer: Layer) -> None:
        """Gives each run of thresholds that the row bears on this one too, as a copy of the row that held it."""
        threshold = new.keys[place].keys
        reach = tuple(model.EVERY_KEY if p in self.steps else keys for p, keys in enumerate(_box(new)))
        # A run is the rows with the same other keys, so all of them are split alike.
        self.pieces = [part for piece in self.pieces for part in self._split(piece, reach)]
        rises = self.layout.readers[place].column.step == "up to"
        for run in self._runs(place) if threshold != model.EVERY_KEY else ():
            known = [piece for piece in run if piece.known_to & layer.sees]
            holders = [p for p in known if p.box[place] == threshold or (p.box[place] > threshold) == rises]
            if not (holders and (self.layout.is_grid or box_in_both(run[0].box, reach))):
                continue
            if present := next((piece for piece in run if piece.box[place] == threshold), None):
                present.known_to |= set() if present in known else {layer}  # Another in the stack has inserted it.
                continue
            holder = (min if rises else max)(holders, key=lambda piece: piece.box[place])
            keys = (*holder.keys[:place], new.keys[place], *holder.keys[place + 1 :])
            box = tuple(key.keys for key in keys)
            copy = _Piece(holder.origin, frozenset({layer}), keys, box, _inherited(holder, layer))
            self.pieces.insert(self.pieces.index(holder) + (not rises), copy)

    def _runs(self, place: int) -> Iterable[list[_Piece]]:
        runs: dict[Box, list[_Piece]] = {}
        for piece in self.pieces:
            if piece.origin.kind != "never" and piece.box[place] not in ((), model.EVERY_KEY):
                runs.setdefault(piece.box[:place] + piece.box[place + 1 :], []).append(piece)
        return runs.values()

    def _sort_thresholds(self) -> None:
        for place in self.steps:
            moved: dict[_Piece, _Piece] = {}
            for run in self._runs(place):
                # The base's own rows stay as they are if they are out of order, so that it is told.
                own = [piece.box[place] for piece in run if self.context.rules.layers[0] in piece.known_to]
                moved |= zip(run, sorted(run, key=lambda p: p.box[place]) if own == sorted(own) else run, strict=True)
            self.pieces = [moved.get(piece, piece) for piece in self.pieces]

    # Splitting and joining

    def _split(self, piece: _Piece, box: Box) -> list[_Piece]:
        """The part of a piece inside a box and the parts outside it, in the table's order."""
        shared = box_in_both(piece.box, box)
        if shared is None or shared == piece.box:
            return [piece]
        boxes = [shared]
        for rest in boxes_without([piece.box], shared):
            # What is left of a range stands on each side of what was taken, not in one row as `6, 8`.
            is_cut = (r.type.is_numeric and len(k) == 1 for r, k in zip(self.layout.readers, piece.box, strict=True))
            boxes += product(*([(i,) for i in keys] if cut else [keys] for keys, cut in zip(rest, is_cut, strict=True)))
        return [self._narrowed(piece, part) for part in sorted(boxes, reverse=self.falls)]

    def _narrowed(self, piece: _Piece, box: Box) -> _Piece:
        keys = (
            key if key.keys == own else replace(key, keys=own, text=_key_text(reader, own))
            for reader, key, own in zip(self.layout.readers, piece.keys, box, strict=True)
        )
        return replace(piece, keys=tuple(keys), box=box)

    def _square_up(self) -> None:
        """Cuts a grid's cells along every row and column that any of them has, so that it still prints as a grid."""
        ranks: list[dict[model.KeySet, int]] = []
        for place in (0, 1):
            for keys in dict.fromkeys(piece.box[place] for piece in self.pieces):
                strip = (keys, model.EVERY_KEY) if place == 0 else (model.EVERY_KEY, keys)
                self.pieces = [
                    part
                    for piece in self.pieces
                    for part in ([piece] if _is_catchall(piece, place) else self._split(piece, strip))
                ]
            lines = list(dict.fromkeys(piece.box[place] for piece in self.pieces))
            if self.layout.readers[place].type.is_numeric:
                given = dict.fromkeys(_box(piece.origin)[place] for piece in self.pieces)
                falls = place not in self.steps and _falls([keys for keys in given if keys != model.EVERY_KEY])
                lines.sort(reverse=falls)
            lines.sort(key=lambda keys: keys == model.EVERY_KEY)
            ranks.append({keys: rank for rank, keys in enumerate(lines)})
        self.pieces.sort(key=lambda piece: (ranks[0][piece.box[0]], ranks[1][piece.box[1]]))

    def _settled(self, piece: _Piece, conflicts: dict[tuple[object, ...], Diagnostic]) -> Draft:
        if all(len(versions) == 1 and versions[0].row == piece.origin.span for versions in piece.cells.values()):
            return replace(piece.origin, keys=piece.keys, cells={c: v[0].cell for c, v in piece.cells.items()})
        everyone = frozenset(self.context.rules.layers)
        standing = {column: last_word(versions, everyone) for column, versions in piece.cells.items()}
        for column, rivals in standing.items():
            if len(rivals) > 1:
                # The keys are those of the two rows, since the pieces depend on which variant cut first.
                rows = [_box(new) for new in self.applied if any(new.span == rival.row for rival in rivals)]
                shared = len(rows) == 2 and box_in_both(*rows) or (_box(piece.origin) if not rows else piece.box)
                found = cell_conflict(rivals, self.columns[column].title, self._situation(shared), self.name)
                conflicts.setdefault(tuple(rival.span for rival in rivals), found)
        last = max((rivals[0] for rivals in standing.values()), key=lambda written: len(written.layer.sees))
        cells = {column: rivals[0].cell for column, rivals in standing.items()}
        return Draft(last.row, piece.keys, cells, piece.origin.kind)

    def _rejoined(self, drafts: list[Draft]) -> list[Draft]:
        """Where a variant's row has all its cells and all its keys still, it stands as one row, as it was typed."""
        parts: dict[object, list[Draft]] = {}
        for draft in drafts:
            parts.setdefault(frozenset(cell.span for cell in draft.cells.values()), []).append(draft)
        joined: dict[int, Draft | None] = {}
        for new in self.applied:
            if own := parts.get(frozenset(cell.span for cell in new.cells.values())):
                free = [_box(new)]
                for draft in own:
                    free = boxes_without(free, _box(draft))
                joined |= {} if free else {id(draft): None if index else new for index, draft in enumerate(own)}
        return list(filter(None, (joined.get(id(draft), draft) for draft in drafts)))

    def _situation(self, box: Box) -> str:
        return " with ".join(_named_keys(self.layout.readers, box)) or "any keys"


def _whole(draft: Draft, layer: Layer) -> _Piece:
    cells: History = {column: (Written(layer, cell, draft.span),) for column, cell in draft.cells.items()}
    return _Piece(draft, frozenset({layer}), draft.keys, _box(draft), cells)


def _inherited(piece: _Piece, layer: Layer) -> History:
    seen = {
        c: [w._replace(verb="gives") for w in versions if w.layer in layer.sees] for c, versions in piece.cells.items()
    }
    return {column: tuple(versions) or piece.cells[column] for column, versions in seen.items()}


def _box(draft: Draft) -> Box:
    return tuple(key.keys for key in draft.keys)


def _role(reader: KeyReader) -> object:
    return reader.column.parameter.name, reader.column.step, reader.dice


def _alike(old: Draft, new: Draft) -> bool:
    """A keyed row changes keyed rows. An `otherwise` changes the rows that have `otherwise` in the same columns."""
    if old.kind != "otherwise" or new.kind != "otherwise":
        return old.kind == new.kind == "keyed"
    return all(
        (ours == model.EVERY_KEY) == (theirs == model.EVERY_KEY)
        for ours, theirs in zip(_box(old), _box(new), strict=True)
    )


def _is_catchall(piece: _Piece, place: int) -> bool:
    return piece.origin.kind == "otherwise" and piece.box[place] == model.EVERY_KEY


def _falls(lines: list[model.KeySet]) -> bool:
    return sum(1 if later < earlier else -1 for earlier, later in pairwise(lines)) > 0


def _key_text(reader: KeyReader, keys: model.KeySet) -> str:
    """Keys as a cell would have them: `not head` rather than a list of all the other members."""
    listed = reader.words(keys, ",")
    if reader.type.kind not in ("choice", "text") or not (others := model.keys_without(reader.domain, keys)):
        return listed
    denied = f"not {reader.words(others, ',')}"
    is_endless = keys[-1].high == model.TOP
    return denied if is_endless or listed.count(",") > denied.count(",") + 2 else listed


def _named_keys(readers: list[KeyReader], box: Box) -> Iterator[str]:
    for reader, keys in zip(readers, box, strict=True):
        if keys and keys not in (reader.domain, model.EVERY_KEY):
            yield f"a roll of {reader.words(keys)}" if reader.dice else f"{reader.column.heading} {reader.words(keys)}"
