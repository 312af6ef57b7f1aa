"""Adds, replaces and removes the labelled lines of a modifier or a condition, and the steps of a procedure.

Each line has a spot, which keeps every version of it, and what has been added just before and after it. A removed
line keeps its spot. So each variant finds the outline as its own base left it, whatever else has been stacked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from rulewright.base.diagnostics import Diagnostic, Edit, Label, Problem, listing, nearest
from rulewright.base.source import Layer, Span
from rulewright.runtime.values import folded
from rulewright.syntax import ast
from rulewright.syntax.quoting import in_quotes
from rulewright.variants.kinds import capital, described
from rulewright.variants.versions import agree, by_name, conflict, independent, latest

Part = ast.AnyLine | ast.Statement
Address = tuple[bool, str]  # Whether it is a step, and its folded label.


@dataclass(eq=False)
class _Version:
    layer: Layer
    span: Span
    verb: str
    part: Part | None  # None for a removal.
    spot: _Spot
    blocks: list[list[_Spot]] = field(default_factory=list)


@dataclass(eq=False)
class _Spot:
    label: ast.Name | None
    is_step: bool
    inside: _Version | None
    place: ast.Place | None = None
    versions: list[_Version] = field(default_factory=list)
    before: list[_Spot] = field(default_factory=list)
    after: list[_Spot] = field(default_factory=list)


def label_of(part: Part) -> ast.Name | None:
    """What a variant calls a line or a step. `require may_dodge` goes by the name of its condition."""
    if isinstance(part, ast.Require) and not part.label:
        test = part.test.callee if isinstance(part.test, ast.Call) else part.test
        return test if isinstance(test, ast.Name) else None
    return part.label if isinstance(part, ast.Line | ast.Group | ast.Require | ast.Step) else None


class Outline:
    def __init__(self, owner: ast.Named, parts: Sequence[Part], game: Layer) -> None:
        self._owner = owner
        self._index: dict[Address, list[_Spot]] = defaultdict(list)
        self._top = [self._spot(part, game, None) for part in parts]
        self._opening: list[_Spot] = []
        self._twins: dict[_Version, list[_Version]] = defaultdict(list)  # What each kept version also stands for.
        self._closing: dict[Layer, _Spot | None] = {}
        self.warnings: list[Diagnostic] = []

    def amend(self, amendment: ast.AddPart | ast.ReplacePart | ast.RemovePart, layer: Layer) -> None:
        """Raises Problem if the amendment does not fit what `layer` builds on."""
        if isinstance(amendment, ast.AddPart):
            self._add(amendment, layer)
            return
        part = amendment.part if isinstance(amendment, ast.ReplacePart) else None
        label = amendment.label if isinstance(amendment, ast.RemovePart) else label_of(amendment.part)
        if label is None:
            hint = 'End it with `else "..."` and the words of the requirement that it replaces.'
            raise Problem("unknown-label", amendment.span, "This does not say which requirement it replaces.", hint)
        is_step = amendment.is_step if isinstance(amendment, ast.RemovePart) else isinstance(part, ast.Step)
        for spot in self._find(label, layer, [is_step] if part or is_step else [False, True]):
            earlier = spot.versions[-1]
            if earlier.layer is layer:
                message = f"This variant already {earlier.verb} {_named(spot)}."
                raise Problem("changed-twice", label.span, message, "Keep one of the two.", Label(earlier.span, "here"))
            self._warn_of_lost(spot, layer, amendment.span)
            self._write(spot, part, layer, "replaces" if part else "removes", amendment.span)

    def parts(self, seen: frozenset[Layer], conflicts: list[Diagnostic]) -> tuple[Any, ...]:
        """The lines or statements as they stand once the layers `seen` have had their say."""
        conflicts += self._put_back(seen)
        return self._build([*self._opening, *self._top], seen, conflicts, {})

    def shared_locals(self) -> Iterator[tuple[Span, Layer]]:
        """A step that is replaced, moved or said twice may be where a local was first set. Its readers still see it."""
        setters: dict[str, list[tuple[ast.Name, _Version]]] = defaultdict(list)
        for version in (version for spot in _all_spots(self._top) for version in spot.versions):
            part = version.part
            name = part.name if isinstance(part, ast.Assign) else part.variable if isinstance(part, ast.Loop) else None
            if name:
                setters[name.key].append((name, version))
        for alike in setters.values():
            layers = dict.fromkeys(version.layer for _, version in alike)
            for name, version in alike:
                twins = {twin.layer for twin in self._twins.get(_outermost(version), ())}
                yield from ((name.span, layer) for layer in layers if layer in version.layer.sees or layer in twins)

    # Amending

    def _spot(self, part: Part, layer: Layer, inside: _Version | None, place: ast.Place | None = None) -> _Spot:
        spot = _Spot(label_of(part), isinstance(part, ast.Step), inside, place)
        if spot.label:
            self._index[spot.is_step, spot.label.key].append(spot)
        self._write(spot, part, layer, "adds", part.span)
        return spot

    def _write(self, spot: _Spot, part: Part | None, layer: Layer, verb: str, span: Span) -> None:
        version = _Version(layer, span, verb, part, spot)
        version.blocks = [[self._spot(inner, layer, version) for inner in block] for block in _blocks(part)]
        spot.versions.append(version)

    def _warn_of_lost(self, spot: _Spot, layer: Layer, span: Span) -> None:
        """A variant that does away with a group or a step loses what it has just written inside it."""
        inside = (inner for version in spot.versions for block in version.blocks for inner in _all_spots(block))
        for inner in inside:
            if (own := inner.versions[-1]).layer is layer and own.part and _outermost(own) is own:
                message = (
                    f"This has no effect, since the variant goes on to do away with {_named(spot)}, which holds it."
                )
                labels = (Label(span, "here"),)
                self.warnings.append(
                    Diagnostic("no-effect", own.span, message, "Keep one of the two.", labels, severity="warning")
                )

    def _add(self, amendment: ast.AddPart, layer: Layer) -> None:
        part, place = amendment.part, amendment.place
        label, is_step = label_of(part), isinstance(part, ast.Step)
        if label and (taken := self._visible((is_step, label.key), layer)):
            message = f"{capital(described(self._owner))} already has {_named(taken[0])}."
            hint = "To change it, write `replace` instead of `add`. Otherwise give the new one another label."
            raise Problem("duplicate-label", label.span, message, hint, Label(_shown(taken[0], layer).span, "here"))
        if place:
            for anchor in self._find(place.label, layer, [is_step, not is_step], is_anchor=True):
                spot = self._spot(part, layer, anchor.inside, place)
                if place.side == "before":
                    anchor.before.append(spot)
                else:
                    # It goes straight after the line as this variant knows it, so ahead of what its base put there.
                    known = [other.versions[0].layer in layer.sees - {layer} for other in anchor.after]
                    anchor.after.insert([*known, True].index(True), spot)
        elif isinstance(self._owner, ast.Procedure) and isinstance(part, ast.Require) and not self._reads_work(part):
            self._opening.append(self._spot(part, layer, None))
        else:
            closing = self._first_closing(layer)
            (closing.before if closing else self._top).append(self._spot(part, layer, None))

    def _reads_work(self, require: ast.Require) -> bool:
        """Whether a requirement reads something that the procedure sets, and so cannot be tested at its start."""
        parts = tuple(version.part for spot in _in_order(self._top) for version in spot.versions)
        assigned = {node.name.key for node in ast.walk(parts) if isinstance(node, ast.Assign)}
        return any(isinstance(node, ast.Name) and node.key in assigned for node in ast.walk(require.test))

    def _first_closing(self, layer: Layer) -> _Spot | None:
        """The first of the lines at the end that depend on the total, as the variant's base has them."""
        if layer not in self._closing:
            self._closing[layer] = None
            for spot in reversed(list(_in_order(self._top))):
                parts = [version.part for version in latest(spot.versions, layer.parents[0].sees) if version.part]
                if any(map(_closes, parts)):
                    self._closing[layer] = spot
                elif not all(isinstance(part, ast.Require) for part in parts):
                    break
        return self._closing[layer]

    def _visible(self, address: Address, layer: Layer) -> list[_Spot]:
        return [spot for spot in self._index.get(address, ()) if _stands(spot, layer.sees)]

    def _find(self, label: ast.Name, layer: Layer, kinds: list[bool], is_anchor: bool = False) -> list[_Spot]:
        """The spot with a label; or several, where stacked variants have each added one."""
        spots = next(filter(None, (self._visible((kind, label.key), layer) for kind in kinds)), [])
        if not spots:
            everywhere = [spot for kind in kinds for spot in self._index.get((kind, label.key), ())]
            # What this variant has removed still marks a place, and what its stack has removed can be put back.
            removers = layer.sees - layer.parents[0].sees
            causes = [
                (spot, _taken_by(spot, layer.sees)) for spot in everywhere if spot.versions[0].layer in layer.sees
            ]
            spots = [spot for spot, cause in causes if cause and cause.spot is spot and cause.layer in removers]
            if not spots or not (is_anchor or len(spots) == 1):
                raise self._unknown(label, layer, everywhere, kinds)
        first = spots[0].versions[0]
        for other in (spot.versions[0] for spot in spots[1:]):
            if other.layer is first.layer and other.part is not first.part:
                message = f"{capital(described(self._owner))} has {_named(spots[0])} more than once."
                places = (Label(first.span, "here"), Label(other.span, "and here"))
                raise Problem("ambiguous-label", label.span, message, "Replace what holds the one you mean.", *places)
        return spots

    def _unknown(self, label: ast.Name, layer: Layer, gone: list[_Spot], kinds: list[bool]) -> Problem:
        noun = "step" if isinstance(self._owner, ast.Procedure) and True in kinds else "line"
        message = f'{capital(described(self._owner))} has no {noun} "{label.text}".'
        for spot in gone:
            if spot.versions[0].layer in layer.sees and (cause := _taken_by(spot, layer.sees)):
                where = Label(cause.span, f"{cause.layer.name} {cause.verb} {_named(cause.spot)} here")
                return Problem("unknown-label", label.span, message, "Delete this line, or `add` it afresh.", where)
        known = {
            spot.label.text: spot
            for spot in _all_spots(self._top)
            if spot.label and spot.is_step in kinds and _stands(spot, layer.sees)
        }
        if near := nearest(label.text, known, 3):
            hint = f"Did you mean {listing([in_quotes(text) for text in near], 'or')}?"
            where = Label(_shown(known[near[0]], layer).span, "the nearest is here")
            return Problem("unknown-label", label.span, message, hint, where, edit=Edit(label.span, in_quotes(near[0])))
        hint = f"Its {noun}s are {listing([in_quotes(text) for text in known], most=30)}."
        hint = hint if known else f"It has no {noun}s. Use `replace rule` to write it anew."
        return Problem("unknown-label", label.span, message, hint, Label(self._owner.span, "it is declared here"))

    # Building

    def _build(
        self,
        block: list[_Spot],
        seen: frozenset[Layer],
        conflicts: list[Diagnostic],
        built: dict[Address, _Version] | None,
    ) -> tuple[Part, ...]:
        """With `built`, the labels so far, a line that two variants add is kept once. An emptied group goes."""
        parts = []
        kept: list[_Version] = []
        for spot in _in_order(block):
            standing = by_name(latest(spot.versions, seen))
            if len(spot.versions) > 1:
                conflicts += self._conflicts(spot, standing, seen)
            version = next((version for version in standing if version.part), None)
            if version is None:
                continue
            self._twins[version] += standing[1:]
            twin = version
            if built is not None and spot.label:
                twin = built.setdefault((spot.is_step, spot.label.key), version)
            if twin is version or not (twin.part is version.part or independent(twin.layer, version.layer)):
                parts.append(self._part(version, seen, conflicts, built))
                kept.append(version)
            elif not self._agree(twin, version, seen) or (
                twin.part is not version.part and twin.spot.place != spot.place
            ):
                conflicts.append(self._conflict(spot, [twin, version]))
            else:
                self._twins[twin].append(version)
        conflicts += _past_limits(kept)
        return tuple(part for part in parts if not isinstance(part, ast.Group) or part.lines)

    def _part(
        self,
        version: _Version,
        seen: frozenset[Layer],
        conflicts: list[Diagnostic],
        built: dict[Address, _Version] | None,
    ) -> Any:
        part = version.part
        blocks: list[Any] = [self._build(block, seen, conflicts, built) for block in version.blocks]
        if isinstance(part, ast.If):
            branches = zip(part.branches, blocks, strict=True)
            return replace(part, branches=tuple(replace(branch, body=body) for branch, body in branches))
        if isinstance(part, ast.Group):
            return replace(part, lines=blocks[0])
        if isinstance(part, ast.Step) and blocks[0] != part.body:
            return replace(part, body=blocks[0], note=None)  # Sheets print the note instead of what it describes.
        return replace(part, body=blocks[0]) if isinstance(part, ast.Loop) else part

    def _put_back(self, seen: frozenset[Layer]) -> Iterator[Diagnostic]:
        """Warns where one variant removes what another moves, which is to remove it and add it again."""
        for spots in (spots for spots in self._index.values() if len(spots) > 1):
            standing = [version for spot in spots for version in latest(spot.versions, seen)]
            for gone, back in product(standing, standing):
                is_back = (
                    not gone.part and back.part and independent(gone.layer, back.layer) and _stands(back.spot, seen)
                )
                if is_back and not any(_stands(spot, gone.layer.sees) for spot in spots):
                    yield replace(self._conflict(back.spot, [gone, back]), severity="warning")

    def _agree(self, first: _Version, second: _Version, seen: frozenset[Layer]) -> bool:
        return agree(self._part(first, seen, [], None), self._part(second, seen, [], None))

    def _conflicts(self, spot: _Spot, standing: list[_Version], seen: frozenset[Layer]) -> Iterator[Diagnostic]:
        if not all(self._agree(standing[0], other, seen) for other in standing[1:]):
            yield self._conflict(spot, standing)
        all_gone = not any(version.part for version in standing)
        overwritten = (block for version in spot.versions if version not in standing for block in version.blocks)
        lost = [
            replace(inner, verb="changes")
            for block in overwritten
            for inner_spot in _all_spots(block)
            for inner in latest(inner_spot.versions, seen)
            if (inner.part or not all_gone) and not any(inner.layer in version.layer.sees for version in standing)
        ]
        if lost:
            yield self._conflict(spot, [*standing, *lost])

    def _conflict(self, spot: _Spot, versions: list[_Version]) -> Diagnostic:
        line = f"replace {'step ' if spot.is_step else ''}{in_quotes(spot.label.text if spot.label else '')}: ..."
        settlement = f"under `change {self._owner.name.text}:`, write `{line}`"
        return conflict(f"{_named(spot)} of `{self._owner.name.text}`", versions, settlement)


def _blocks(part: Part | None) -> Sequence[Sequence[Part]]:
    if isinstance(part, ast.If):
        return [branch.body for branch in part.branches]
    if isinstance(part, ast.Group):
        return [part.lines]
    return [part.body] if isinstance(part, ast.Step | ast.Loop) else []


def _in_order(block: Iterable[_Spot]) -> Iterator[_Spot]:
    """The spots of one block, with those added around them. A chain of additions may be longer than the stack."""
    pending = [(spot, False) for spot in reversed(list(block))]
    while pending:
        spot, is_due = pending.pop()
        if is_due:
            yield spot
        else:
            pending += [(other, other is spot) for other in reversed([*spot.before, spot, *spot.after])]


def _all_spots(block: Iterable[_Spot]) -> Iterator[_Spot]:
    for spot in _in_order(block):
        yield spot
        for version in spot.versions:
            for inner in version.blocks:
                yield from _all_spots(inner)


def _stands(spot: _Spot, seen: frozenset[Layer]) -> bool:
    return spot.versions[0].layer in seen and _taken_by(spot, seen) is None


def _taken_by(spot: _Spot, seen: frozenset[Layer]) -> _Version | None:
    """The version that did away with a spot: its own removal, or the replacement or removal of what held it."""
    holder = spot.inside
    while holder:
        standing = latest(holder.spot.versions, seen)
        if holder not in standing:
            return standing[0]
        holder = holder.spot.inside
    standing = latest(spot.versions, seen)
    return None if any(version.part for version in standing) else standing[0]


def _outermost(version: _Version) -> _Version:
    """The step that a variant wrote this as a part of."""
    while version.spot.inside and version.spot.inside.layer is version.layer:
        version = version.spot.inside
    return version


def _shown(spot: _Spot, layer: Layer) -> _Version:
    return latest(spot.versions, layer.sees)[0]


def _past_limits(block: list[_Version]) -> Iterator[Diagnostic]:
    """Warns of each line that lands after a limit which another variant put last."""
    for index, limit in enumerate(block):
        if not (limit.layer.is_variant and isinstance(limit.part, ast.Line) and limit.part.operation.startswith("at")):
            continue
        adding = [each for each in block[index + 1 :] if each.part and _adds(each.part)]
        if any(each.spot.versions[0].layer in limit.layer.sees for each in adding):
            continue
        for line in adding:
            is_rival = independent(line.layer, limit.layer)
            # A variant's lines go ahead of its base's limits, but not of those of the variants that it stacks.
            is_unplaced = not line.spot.place and limit.layer not in {line.layer, *line.layer.parents[0].sees}
            if line.verb == "adds" and (is_rival or is_unplaced):
                ours, theirs = f"`{line.layer.name}`", f"`{limit.layer.name}`"
                message = (
                    f"The variant {ours} adds {_named(line.spot)} after the last limit of {theirs}, and so lifts it."
                )
                hint = f"Say where it goes: `before` or `after` {in_quotes(limit.part.label.text)}."
                if is_rival:
                    hint = f"List {theirs} after {ours}, or move the line in a variant that stacks them with `with`."
                labels = (Label(limit.span, "the limit"),)
                yield Diagnostic("variant-conflict", line.span, message, hint, labels, severity="warning")


def _adds(part: Part) -> bool:
    return isinstance(part, ast.Group) or (isinstance(part, ast.Line) and part.operation == "add")


def _closes(part: Part) -> bool:
    if isinstance(part, ast.Line) and part.operation != "add":
        return True
    read = part.when if isinstance(part, ast.Group) else part  # Inside a group, `so_far` is the group's own total.
    return isinstance(part, ast.Stop) or ast.Word(part.span, "so_far") in ast.walk(read)


def _named(spot: _Spot) -> str:
    return f"the {'step' if spot.is_step else 'line'} {in_quotes(spot.label.text if spot.label else '')}"


def title_label(condition: ast.Condition) -> ast.Name:
    """The label of the one line of `condition x = test`."""
    title = condition.title or condition.name.text.replace("_", " ")
    return ast.Name(condition.name.span, folded(title), title)
