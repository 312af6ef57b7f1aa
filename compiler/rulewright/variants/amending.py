"""Applies the `change` blocks of any number of variants to one declaration.

Rows need typed keys, so they are only attached here, in order, for the checker to apply.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rulewright.base.diagnostics import Diagnostic, Label, Problem
from rulewright.base.source import Layer, Span
from rulewright.syntax import ast
from rulewright.variants.gains import parts_gained
from rulewright.variants.kinds import capital, described, keyword
from rulewright.variants.outline import Outline, title_label
from rulewright.variants.versions import Findings, agree, by_name, conflict, latest

_LINES = 'Under it, write `add "Label": ...`, `replace "Label": ...` or `remove "Label"`.'
_USAGE: dict[type[ast.Named], str] = {
    ast.Modifier: _LINES,
    ast.Condition: _LINES,
    ast.Procedure: 'Under it, write `add step "Label":`, `replace step "Label":`, `remove step "Label"` or `result`.',
    ast.Table: "Under it, write a heading row, then the rows that change.",
    ast.Choice: "Under it, write `add` and the new members, or a heading row and the rows that are new or change.",
    ast.Record: "Under it, write each new field, as `name: type = default`.",
}


class Changed(NamedTuple):
    layer: Layer
    change: ast.Change
    verb: str = "changes"

    @property
    def span(self) -> Span:
        return self.change.span


class _Addition(NamedTuple):
    """A member, a field or a result."""

    layer: Layer
    node: ast.Member | ast.Slot
    verb: str = "adds"

    @property
    def span(self) -> Span:
        return self.node.span


def can_change(declaration: ast.Named) -> bool:
    return type(declaration) in _USAGE


def amended(
    declaration: ast.Named,
    changes: Sequence[Changed],
    game: Layer,
    findings: Findings,
    conflicts: list[Diagnostic],
) -> ast.Named:
    seen = frozenset[Layer]().union(*(changed.layer.sees for changed in changes))
    declaration = _reheaded(declaration, changes, seen, conflicts)
    if not any(changed.change.amendments for changed in changes):
        return replace(declaration, **_with_notes(declaration, changes)) if changes else declaration
    if isinstance(declaration, ast.Condition) and declaration.value:
        line = ast.Line(declaration.span, title_label(declaration), "add", declaration.value, None)
        declaration = replace(declaration, lines=(line,), value=None)
    listed, outlined = _FIELDS[type(declaration)]
    outline = Outline(declaration, getattr(declaration, outlined, ()), game)
    own = getattr(declaration, listed, ())
    additions: dict[str, list[_Addition]] = defaultdict(list)
    for node in own:
        if not isinstance(node, ast.Broken):
            additions[node.name.key] = [_Addition(game, node)]
    inherited, gained = len(additions), parts_gained(findings.gains, declaration)
    rows: list[ast.Rows] = []
    broken: list[ast.Broken] = []
    for layer, change, _ in changes:
        for amendment in change.amendments:
            try:
                _require_fit(declaration, amendment)
                if isinstance(amendment, ast.Broken):
                    broken.append(amendment)
                elif isinstance(amendment, ast.Rows):
                    rows.append(replace(amendment, note=None))
                elif isinstance(amendment, ast.AddMembers | ast.AddSlot):
                    for node in amendment.members if isinstance(amendment, ast.AddMembers) else [amendment.slot]:
                        if isinstance(node, ast.Member) and node.name.key in gained:
                            findings.problems.append(_same_member(declaration, node))
                        else:
                            _add(declaration, additions[node.name.key], _Addition(layer, node))
                else:
                    outline.amend(amendment, layer)
            except Problem as problem:
                # The label that is missed may well be on a line that could not be read.
                unread = broken or any(isinstance(node, ast.Broken) for node in ast.walk(declaration))
                if not (unread and problem.diagnostic.code == "unknown-label"):
                    findings.problems.append(problem.diagnostic)
    new: dict[str, Any] = _with_notes(declaration, changes)
    if outlined:
        new[outlined] = (*broken, *outline.parts(seen, conflicts))
        findings.shared += outline.shared_locals()
        findings.problems += outline.warnings
    if listed:
        added = [_settled(declaration, each, seen, conflicts) for each in list(additions.values())[inherited:]]
        findings.shared += ((node.span, each.layer) for node in added for each in additions[node.name.key])
        new[listed] = (*own, *added)
    if isinstance(declaration, ast.Record):
        # A record can be made by position, so a variant's fields stay where they were before the base gained any.
        newer = [field for field in own if isinstance(field, ast.Slot) and field.name.key in gained]
        new[listed] = (*(field for field in new[listed] if field not in newer), *newer, *broken)
    if rows:
        new["changes"] = tuple(rows)
    return replace(declaration, **new)


def _reheaded(
    declaration: ast.Named, changes: Sequence[Changed], seen: frozenset[Layer], conflicts: list[Diagnostic]
) -> ast.Named:
    """With the title and the options that `change` lines give it."""
    if retitled := by_name(latest([each for each in changes if each.change.title is not None], seen)):
        if len({each.change.title for each in retitled}) > 1:
            name = declaration.name.text
            conflicts.append(conflict(f"the title of `{name}`", retitled, f'write `change {name} "..."` there'))
        declaration = replace(declaration, title=retitled[0].change.title)
    options = [option for each in changes for option in each.change.options]
    for option in options:
        if option.words != ("unprinted",) and option.words[:2] not in (("reads", "as"), ("with", "chances")):
            message = "`change` takes the options `unprinted`, `reads as` and `with chances`, which alter no result."
            hint = f"For any other, write it anew with `replace {keyword(declaration)}`."
            conflicts.append(Diagnostic("unknown-option", option.span, message, hint))
            return declaration
    return replace(declaration, options=(*declaration.options, *options)) if options else declaration


# For each kind, the field that lists what can be added by name, and the one that holds its labelled parts.
_FIELDS: dict[type[ast.Named], tuple[str, str]] = {
    ast.Modifier: ("", "lines"),
    ast.Condition: ("", "lines"),
    ast.Procedure: ("results", "body"),
    ast.Table: ("", ""),
    ast.Choice: ("members", ""),
    ast.Record: ("fields", ""),
}


def _require_fit(declaration: ast.Named, amendment: ast.Amendment) -> None:
    lined: tuple[type[ast.Named], ...] = (ast.Modifier, ast.Condition)
    match amendment:
        case ast.Broken():
            return
        case ast.Rows():
            what, fits = "rows", isinstance(declaration, ast.Table | ast.Choice)
        case ast.AddMembers():
            what, fits = "members", isinstance(declaration, ast.Choice)
        case ast.AddSlot(is_result=False):
            what, fits = "fields", isinstance(declaration, ast.Record)
        case ast.AddSlot():
            what, fits = "results", isinstance(declaration, ast.Procedure)
        case ast.RemovePart(is_step=True) | ast.AddPart(part=ast.Step()) | ast.ReplacePart(part=ast.Step()):
            what, fits = "steps", isinstance(declaration, ast.Procedure)
        case ast.RemovePart() | ast.AddPart(part=ast.Require()) | ast.ReplacePart(part=ast.Require()):
            what, fits = "labelled lines", isinstance(declaration, (*lined, ast.Procedure))
        case _:
            what, fits = "labelled lines", isinstance(declaration, lined)
    if not fits:
        span = amendment.heading.span if isinstance(amendment, ast.Rows) else amendment.span
        message = f"{capital(described(declaration))} has no {what} to change."
        if isinstance(amendment, ast.AddSlot) and not (amendment.is_result or amendment.slot.type):
            message = f"This line cannot stand by itself under `change {declaration.name.text}:`."
        hint = _USAGE[type(declaration)]
        if isinstance(amendment, ast.RemovePart):
            hint += f" To take something out, write it anew with `replace {keyword(declaration)}`."
        raise Problem("wrong-change", span, message, hint, Label(declaration.span, "it is declared here"))


def _add(declaration: ast.Named, versions: list[_Addition], addition: _Addition) -> None:
    """A name that is taken can be given again only to settle a conflict over it."""
    known = latest(versions, addition.layer.sees)
    if known and all(agree(known[0].node, other.node) for other in known):
        message = f"{capital(described(declaration))} already has {_named(declaration, addition)}."
        hint = f"Delete it here. To alter it, write the whole anew with `replace {keyword(declaration)}`."
        raise Problem("duplicate-name", addition.span, message, hint, Label(known[0].span, "here"))
    versions.append(addition)


def _same_member(choice: ast.Named, member: ast.Member) -> Diagnostic:
    message = f"The base has since added `{member.name.text}` to {described(choice)} itself, so this is that member."
    hint = "Delete it here, or if yours means something else, give it another name."
    return Diagnostic("base-has-grown", member.span, message, hint, severity="warning")


def _settled(
    declaration: ast.Named, versions: list[_Addition], seen: frozenset[Layer], conflicts: list[Diagnostic]
) -> ast.Member | ast.Slot:
    first, *others = standing = by_name(latest(versions, seen))
    if not all(agree(first.node, other.node) for other in others):
        name = declaration.name.text
        thing = f"{_named(declaration, first)} of `{name}`"
        conflicts.append(conflict(thing, standing, f"under `change {name}:`, add it as it should be"))
    return first.node


def _named(declaration: ast.Named, addition: _Addition) -> str:
    return f"the {_FIELDS[type(declaration)][0].removesuffix('s')} `{addition.node.name.text}`"


def _with_notes(declaration: ast.Named, changes: Iterable[Changed]) -> dict[str, Any]:
    """A note on a `change`, on its rows or on its new members is printed after the declaration's own."""
    holders = [holder for _, change, _ in changes for holder in (change, *change.amendments)]
    notes = [h.note for h in holders if isinstance(h, ast.Change | ast.Rows | ast.AddMembers) and h.note]
    if not notes:
        return {}
    rows = declaration.rows if isinstance(declaration, ast.Table | ast.Choice) else None
    notes = [note for note in (declaration.note, rows and rows.note, *notes) if note]
    joined = ast.Text(notes[0].span, tuple(part for note in notes for part in ("\n\n", *note.parts))[1:])
    return {"note": joined, **({"rows": replace(rows, note=None)} if rows else {})}
