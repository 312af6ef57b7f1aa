"""Warns where a step's note has a number typed into it that its statements also use.

A sheet prints the note in place of the statements, so the two could drift apart unseen.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction

from rulewright import model
from rulewright.base.diagnostics import Label
from rulewright.base.source import Span
from rulewright.check.context import Context
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import RuleError
from rulewright.runtime.values import folded, number_from

# Braces and page references are passed over, and so are digits in a word such as B409 or MG-42.
_TYPED = re.compile(
    r"\{[^{}]*\}|\[[^\[\]]*\]|\bp(?:ages?|p?\.) ?[0-9]+|[^\W\d]-[0-9]+"
    r"|(?<![\w.,/])(?P<figure>[0-9]*[dD][0-9]+|[0-9]+[dD]|[0-9]+(?:,[0-9]{3})*(?:[./][0-9]+)?%?)(?![\w/])"
)
_MOST_DIGITS = 30

Figure = int | Fraction | tuple[int, int]  # A size, or how many dice of how many sides.


def check_step_notes(context: Context, rules: model.RuleSet) -> None:
    procedures = (item for item in rules.items.values() if isinstance(item, model.Procedure))
    for step in (node for node in model.walk(*procedures) if isinstance(node, model.Step)):
        if step.note and re.search("[0-9]", step.note.span.text):
            _check(context, rules, step, step.note.span)


def _check(context: Context, rules: model.RuleSet, step: model.Step, note: Span) -> None:
    """Only what the note's own author wrote counts. Where a variant has changed the step, the note is not printed."""
    used: dict[Figure, tuple[model.Expression, str]] = {}
    for node in model.walk(*step.body):
        if isinstance(node, model.Expression) and rules.layer_of(node.span) is rules.layer_of(note):
            for value, name in _values(rules, node, folded(note.text)):
                for each in _figures(value):
                    used.setdefault(each, (node, name))
    for found in _TYPED.finditer(note.text):
        if found["figure"] and (figure := _read(found["figure"])) is not None and figure in used:
            node, name = used.pop(figure)
            place = Span(note.source, note.start + found.start(), note.start + found.end())
            hint = f"Write `{{{name}}}`, so that the note follows the rule."
            if not name:
                hint = (
                    f"Name it, as in `rule my_name = {node.span.text}`. Use that in the step, and `{{my_name}}` here."
                )
            message = f"This note types `{place.text}`, which its step also uses, so a sheet could go stale."
            context.warn("typed-number", place, message, hint, Label(node.span, "the step has it here"))


def _values(rules: model.RuleSet, node: model.Expression, note: str) -> Iterator[tuple[object, str]]:
    """The fixed values that a node stands for, each with the way to name it in braces if there is one."""
    if isinstance(node, model.Constant):
        yield node.value, ""
    elif isinstance(node, model.Call) and isinstance(item := rules.items[node.item], model.Formula):
        if isinstance(item.constant, model.Constant):
            yield item.constant.value, item.name
    elif isinstance(node, model.Field) and (choice := rules.choices.get(node.value.type.name)) and choice.rows:
        place = [column.name for column in choice.columns].index(node.name)
        for member, row in zip(choice.members, choice.rows, strict=True):
            cell = model.constant_of(row.cells[place].value, rules.items)
            is_meant = getattr(node.value, "value", None) == member or folded(member.spelling) in note
            if isinstance(cell, model.Constant) and is_meant:
                yield cell.value, f"{choice.spelling}.{member.name}.{node.name}"


def _figures(value: object) -> Iterator[Figure]:
    if isinstance(value, Dice):
        yield from ((group.number, group.sides) for group in value.groups)
    elif isinstance(value, int | Fraction) and not isinstance(value, bool):
        yield max(value, -value)


def _read(typed: str) -> Figure | None:
    if len(typed) > _MOST_DIGITS:
        return None
    if "d" in typed.lower():
        number, _, sides = typed.lower().partition("d")
        return int(number or 1), int(sides or 6)
    try:
        return number_from(typed.replace(",", ""))
    except (ValueError, RuleError):
        return None
