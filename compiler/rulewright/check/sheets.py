"""Checks `sheet` declarations, once all that they may name is known."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from rulewright import model
from rulewright.base.diagnostics import Problem, misspelt
from rulewright.check import expressions, slots
from rulewright.check.context import Context
from rulewright.runtime.values import folded
from rulewright.syntax import ast

_WORDS = {"a4": ("paper", "a4"), "letter": ("paper", "letter"), "landscape": ("landscape", True)}
_WORDS |= {"portrait": ("landscape", False)}
_COUNTS = {"column": ("columns", 6), "page": ("pages", 1000)}


class Subjects:
    """What a sheet may name: declarations by their names, and those under each section by its title."""

    def __init__(self, contents: Sequence[model.Declaration]) -> None:
        self.named: dict[str, list[model.Declaration]] = {}
        self.sections: dict[str, list[model.Declaration]] = {}
        under: list[model.Declaration] = []
        for each in contents:
            if isinstance(each, model.Section):
                under = self.sections.setdefault(" ".join(folded(each.title).split()), [])
            else:
                under.append(each)
                self.named.setdefault(each.name, []).append(each)


def sheet(context: Context, node: ast.Sheet, subjects: Subjects) -> model.Sheet:
    sections: list[model.SheetSection] = []
    runs = groupby(node.parts, lambda part: id(part) if isinstance(part, ast.SheetSection) else None)
    for written, *others in (list(run) for _, run in runs):
        with context.recovering():
            if isinstance(written, ast.SheetSection):
                parts = (
                    _parts(context, written.parts, subjects) if written.parts is not None else _whole(written, subjects)
                )
                sections.append(model.SheetSection(written.title.text, parts, expressions.note(context, written.note)))
            else:
                loose = [part for part in (written, *others) if isinstance(part, ast.SheetPart)]
                sections.append(model.SheetSection("", _parts(context, loose, subjects)))
    options: dict[str, Any] = {}
    for option in node.options:
        with context.recovering():
            options.update([_option(option)])
    return model.Sheet(**slots.heading(context, node, None), sections=tuple(sections), **options)


def _option(option: ast.Option) -> tuple[str, object]:
    first, *rest = option.words
    if not rest and first in _WORDS:
        return _WORDS[first]
    if len(rest) == 1 and rest[0].removesuffix("s") in _COUNTS:
        name, most = _COUNTS[rest[0].removesuffix("s")]
        if not (first.isascii() and first.isdigit() and 1 <= int(first) <= most):
            raise Problem(
                "unknown-option", option.span, f"A sheet has 1 to {most} {name}.", "Use a number in that range."
            )
        return name, int(first)
    message = f"`{option.span.text}` is not an option of a sheet."
    raise misspelt("unknown-option", option.span, message, option.span.text, [*_WORDS, "3 columns", "2 pages"])


def _whole(section: ast.SheetSection, subjects: Subjects) -> tuple[model.SheetPart, ...]:
    """All that stands under the rule set's own section of this title."""
    parts = [model.SheetPart("item", each) for each in subjects.sections.get(section.title.key, ())]
    if not parts:
        message = f'This heading lists nothing, and the rules have no section "{section.title.text}" to take whole.'
        raise misspelt(
            "unknown-name",
            section.span,
            message,
            section.title.text,
            subjects.sections,
            "List its items after a colon.",
        )
    return tuple(parts)


def _parts(context: Context, written: Sequence[ast.SheetPart], subjects: Subjects) -> tuple[model.SheetPart, ...]:
    parts = []
    gone = context.broken | {declaration.name.key for _, declaration in context.rules.removed}
    for part in written:
        name = part.name
        named = subjects.named.get(name.key, [])
        wanted = {"item": model.Declaration, "flowchart": model.Procedure, "cards": model.Choice}[part.kind]
        # Where a type and a value share a name, the spelling decides; failing that, a fact is the less likely.
        fitting = sorted(
            (each for each in named if isinstance(each, wanted)),
            key=lambda each: (
                not _is_known(context, name, each),
                each.span.text != name.text,
                isinstance(each, model.Fact),
            ),
        )
        if fitting:
            context.refer(name.span, fitting[0].span)
            parts.append(model.SheetPart(part.kind, fitting[0]))
        elif named and not context.layer_of(named[0].span).sees > context.layer_of(name.span).sees:
            what = "a rule that has results" if part.kind == "flowchart" else "a choice"
            context.report(
                "type-mismatch", name.span, f"`{part.kind}` needs {what}, and `{name.text}` is not one.", "Name one."
            )
        elif named:
            parts.append(model.SheetPart("item", named[0]))  # A variant has replaced it with another kind.
        elif name.key not in gone and not (name.key in context.values and name.key not in context.items):
            known = [each.span.text for alike in subjects.named.values() for each in alike if isinstance(each, wanted)]
            problem = misspelt(
                "unknown-name", name.span, f"I do not know `{name.text}`.", name.text, known, "Remove it."
            )
            context.record(problem.diagnostic)
    return tuple(parts)


def _is_known(context: Context, name: ast.Name, subject: model.Declaration) -> bool:
    table = context.types if isinstance(subject, model.Choice | model.Record) else context.values
    is_replacement = not isinstance(subject, model.UnitDeclaration) and context.find(table, name) is not None
    return is_replacement or context.sees(name.span, subject.span)
