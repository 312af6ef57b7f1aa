"""A table's rows while variants' rows are laid over them. Only the keys and columns that those name change.

A row is split where a change takes part of its keys: 7 out of `6-8 Arm` leaves 6, 7 and 8. Each piece keeps every
version of each cell, and a variant inherits only from what it builds on. Thresholds are single keys here.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from math import isinf

from rulewright import model
from rulewright.base.diagnostics import Label, Problem
from rulewright.base.source import Layer, Span
from rulewright.check.tables.keys import CASE_IS_IGNORED, KeyReader, spelt_apart
from rulewright.check.tables.layout import Draft, Layout, stretched
from rulewright.check.tables.versions import History, Written, incomplete
from rulewright.model.boxes import Box, box_in_both, boxes_without, extent


@dataclass(eq=False)
class Piece:
    """A row, or a part of one."""

    origin: Draft  # The row that first had these keys.
    known_to: frozenset[Layer]  # The layers that brought these keys in.
    keys: tuple[model.Key, ...]
    box: Box
    cells: History
    used: dict[str, Written] = field(default_factory=dict)  # The version of each cell that stands in the end.

    def __post_init__(self) -> None:
        self.low, self.high = extent(self.box)


class Pieces:
    def __init__(self, layout: Layout, drafts: list[Draft], name: str, first_match: bool) -> None:
        self.layout, self.context, self.name = layout, layout.context, name
        self.columns = {heading.name: heading for heading in layout.columns.values()}
        self.steps = [place for place, reader in enumerate(layout.readers) if reader.column.step]
        self.first_match = first_match and not self.steps
        self.pieces = [_whole(draft, self.context.rules.layers[0]) for draft in drafts]
        keyed = [piece.box for piece in self.pieces if piece.origin.kind == "keyed"]
        self.falls = len(keyed) > 1 and keyed == sorted(keyed, reverse=True)
        self.is_sorted = self.falls or keyed == sorted(keyed)
        self.applied: dict[Span, Draft] = {}
        self.overlapping: set[Span] = set()  # Rows that have been told so.

    def stretched(self) -> list[Draft]:
        """For each piece, the keys that it fits in play."""
        self.sort_thresholds()
        return stretched(self.layout, [replace(piece.origin, keys=piece.keys) for piece in self.pieces])

    # Applying one row

    def apply(self, new: Draft, layer: Layer) -> None:
        if new.kind == "keyed" and (empty := next((key for key in new.keys if not key.text), None)):
            raise Problem("bad-key", empty.span, "This row has some of its keys, but not this one.", "Write `any`.")
        box, self.applied[new.span] = new.box, new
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
            parts = self.split(piece, box)
            inside = next(part for part in parts if box_in_both(part.box, box))
            self._write(inside, new, layer)
            index = self.pieces.index(piece)
            self.pieces[index : index + 1] = parts
        for piece in self._fresh(new, layer, free, catchalls):
            self.pieces.insert(self._place_for(piece), piece)

    def _put_on_top(self, new: Draft, layer: Layer) -> None:
        box = new.box
        same = [piece for piece in self.pieces if piece.origin.box == box and piece.origin.kind == new.kind]
        below = [piece for piece in self.pieces if piece.known_to & layer.sees and piece.origin.kind != "never"]
        self._require_columns(new, layer, below)
        for piece in same:
            self._write(piece, new, layer)
        if not same:
            # One variant's rows keep the order in which it wrote them.
            own = next((n for n, piece in enumerate(self.pieces) if piece.known_to != {layer}), len(self.pieces))
            index = own if new.kind == "keyed" else self._place_for(_whole(new, layer))
            self.pieces[index:index] = self._fresh(new, layer, [box], below)

    def _write(self, piece: Piece, new: Draft, layer: Layer) -> None:
        for column, cell in new.cells.items():
            if (earlier := piece.cells[column][-1]).layer is layer and earlier.verb == "changes":
                message = f"This variant has two rows for {self.situation(piece.box)} in `{self.name}`."
                hint, other, keys = (
                    "Change the keys of one.",
                    Label(earlier.row, "the other"),
                    self.applied[earlier.row].keys,
                )
                if not spelt_apart(self.layout.readers, keys, new.keys):
                    self.context.report("table-overlap", new.span, message, hint, other)
                else:
                    self.context.warn("table-overlap", new.span, f"{message} {CASE_IS_IGNORED}", hint, other)
                    self.overlapping |= {new.span, earlier.row}
                    if self.respelt(new.span) >= self.respelt(earlier.row):
                        continue
            piece.cells = piece.cells | {column: (*piece.cells[column], Written(layer, cell, new.span))}
        piece.known_to |= set() if piece.known_to & layer.sees else {layer}

    def respelt(self, row: Span) -> int:
        """Of rows whose keys differ only in case, the one that scores least here is used."""
        return sum(map(KeyReader.respelt, self.layout.readers, self.applied[row].keys))

    def _require_columns(self, new: Draft, layer: Layer, sources: list[Piece]) -> None:
        """A row may leave columns out only where its variant's base has cells for them."""
        if missing := [heading for name, heading in self.columns.items() if name not in new.cells]:
            free = [new.box]
            for piece in sources:
                free = boxes_without(free, piece.box) if piece.known_to & layer.sees else free
            if free:
                what = f"row for {self.situation(free[0])} in `{self.name}`"
                raise incomplete(new.keys[0].span, what, missing, Label(self.layout.block.heading.span, "its heading"))

    def _fresh(self, new: Draft, layer: Layer, boxes: list[Box], sources: list[Piece]) -> list[Piece]:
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

    def _place_for(self, new: Piece) -> int:
        """Among rows that are in order, its place in that order; otherwise last, but for any `otherwise` row."""
        for index, piece in enumerate(self.pieces):
            if new.origin.kind == "otherwise":
                # It goes ahead of a wider `otherwise`, which would leave it nothing.
                if piece.origin.kind == "otherwise" and not boxes_without([new.box], piece.box):
                    return index
            elif piece.origin.kind == "otherwise" or (
                piece.origin.kind == new.origin.kind == "keyed"
                and self.is_sorted
                and (piece.box > new.box) != self.falls
            ):
                return index
        return len(self.pieces)

    # Step tables

    def _insert_threshold(self, new: Draft, place: int, layer: Layer) -> None:
        """Gives each run of thresholds that the row bears on this one too, as a copy of the row that held it."""
        threshold = new.keys[place].keys
        reach = tuple(model.EVERY_KEY if p in self.steps else keys for p, keys in enumerate(new.box))
        # A run is the rows with the same other keys, so all of them are split alike.
        self.pieces = [part for piece in self.pieces for part in self.split(piece, reach)]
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
            copy = Piece(holder.origin, frozenset({layer}), keys, box, _inherited(holder, layer))
            self.pieces.insert(self.pieces.index(holder) + (not rises), copy)

    def _runs(self, place: int) -> Iterable[list[Piece]]:
        runs: dict[Box, list[Piece]] = {}
        for piece in self.pieces:
            if piece.origin.kind != "never" and piece.box[place] not in ((), model.EVERY_KEY):
                runs.setdefault(piece.box[:place] + piece.box[place + 1 :], []).append(piece)
        return runs.values()

    def sort_thresholds(self) -> None:
        for place in self.steps:
            moved: dict[Piece, Piece] = {}
            for run in self._runs(place):
                # The base's own rows stay as they are if they are out of order, so that it is told.
                own = [piece.box[place] for piece in run if self.context.rules.layers[0] in piece.known_to]
                moved |= zip(run, sorted(run, key=lambda p: p.box[place]) if own == sorted(own) else run, strict=True)
            self.pieces = [moved.get(piece, piece) for piece in self.pieces]

    # Splitting and joining

    def split(self, piece: Piece, box: Box) -> list[Piece]:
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

    def _narrowed(self, piece: Piece, box: Box) -> Piece:
        keys = (
            key if key.keys == own else replace(key, keys=own, text=_key_text(reader, own))
            for reader, key, own in zip(self.layout.readers, piece.keys, box, strict=True)
        )
        return replace(piece, keys=tuple(keys), box=box)

    def square_up(self) -> None:
        """Cuts a grid's cells along every row and column that any of them has, so that it still prints as a grid."""
        ranks: list[dict[model.KeySet, int]] = []
        for place in (0, 1):
            for keys in dict.fromkeys(piece.box[place] for piece in self.pieces):
                strip = (keys, model.EVERY_KEY) if place == 0 else (model.EVERY_KEY, keys)
                self.pieces = [
                    part
                    for piece in self.pieces
                    for part in ([piece] if _is_catchall(piece, place) else self.split(piece, strip))
                ]
            lines = list(dict.fromkeys(piece.box[place] for piece in self.pieces))
            if self.layout.readers[place].type.is_numeric:
                given = dict.fromkeys(piece.origin.box[place] for piece in self.pieces)
                falls = place not in self.steps and _falls([keys for keys in given if keys != model.EVERY_KEY])
                lines.sort(reverse=falls)
            lines.sort(key=lambda keys: keys == model.EVERY_KEY)
            ranks.append({keys: rank for rank, keys in enumerate(lines)})
        self.pieces.sort(key=lambda piece: (ranks[0][piece.box[0]], ranks[1][piece.box[1]]))

    def situation(self, box: Box) -> str:
        return " with ".join(_named_keys(self.layout.readers, box)) or "any keys"


def _whole(draft: Draft, layer: Layer) -> Piece:
    cells: History = {column: (Written(layer, cell, draft.span),) for column, cell in draft.cells.items()}
    return Piece(draft, frozenset({layer}), draft.keys, draft.box, cells)


def _inherited(piece: Piece, layer: Layer) -> History:
    seen = {
        c: [w._replace(verb="gives") for w in versions if w.layer in layer.sees] for c, versions in piece.cells.items()
    }
    return {column: tuple(versions) or piece.cells[column] for column, versions in seen.items()}


def _alike(old: Draft, new: Draft) -> bool:
    """A keyed row changes keyed rows. An `otherwise` changes the rows that have `otherwise` in the same columns."""
    if old.kind != "otherwise" or new.kind != "otherwise":
        return old.kind == new.kind == "keyed"
    return all(
        (ours == model.EVERY_KEY) == (theirs == model.EVERY_KEY) for ours, theirs in zip(old.box, new.box, strict=True)
    )


def _is_catchall(piece: Piece, place: int) -> bool:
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
            low = keys[0].low[0]
            is_stretched = reader.column.step and (isinf(low) or keys != (reader.interval(low, low),))
            heading = reader.column.parameter.name if is_stretched else reader.column.heading
            yield f"{'a roll of' if reader.dice else heading} {reader.words(keys)}"
