"""Warns of values that are allowed, but that their author most likely reads in another way."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rulewright import model
from rulewright.base.source import Span
from rulewright.check.context import Context, Scope, quoted
from rulewright.model import Expression
from rulewright.runtime.values import folded

_BRACKETED = re.compile(r"\[(\w+)\]")


def warn_of_counting(context: Context, values: Expression) -> None:
    """`count(squad.alive)` counts each no as well. After a query's `when`, that is what is meant."""
    if values.type.items.kind != "yes/no" or (isinstance(values, model.Query) and values.test):
        return
    ours = f"{values.span.text} = yes"
    if isinstance(values, model.Query):
        name = values.variable.span.text
        ours = f"{name} for each {name} in {values.values.span.text} when {values.body.span.text}"
    hint = f"To count each yes, write `count({ours})`. To count them all, write `count(1 for each x in ...)`."
    context.warn("counts-all", values.span, f"This counts every item of {quoted(values.span)}, yes or no.", hint)


def warn_of_rows(context: Context, shown: Iterable[str | Expression]) -> None:
    """A row in a text shows every one of its cells."""
    for value in shown:
        if isinstance(value, str):
            continue
        row = context.records.get((value.type.item or value.type).name)
        if row and row.origin == "row" and value.type.inner.kind == "record":
            column = min(row.fields, key=lambda field: field.type.kind not in ("text", "choice")).name
            is_rolled = isinstance(value, model.Call) and any(a.value.span == value.span for a in value.arguments)
            hint = f"Pick one column, as in `{{{'roll ' * is_rolled}{value.span.text}.{column}}}`."
            context.warn("whole-row", value.span, f"This shows every column of a row of {row.spelling}.", hint)


def warn_of_brackets(scope: Scope, value: Expression) -> None:
    """At the end of a line, the `[1]` of `squad[1]` is a page reference."""
    source, _, end = value.span
    if not (found := _BRACKETED.match(source.text, end)):
        return
    inside, written = found[1], value.span.text
    if inside.isdecimal() or folded(inside) in (*scope.variables, *scope.context.values, *scope.context.owners):
        ours = f"{written}({inside})" if value.type.entry else f"nth({written}, {inside})"
        message = f"`{found[0]}` is a page reference, so this is all of {quoted(value.span)}."
        hint = f"To pick one, write `{ours}`. Before a page reference, put a space."
        scope.context.warn("misleading-page", Span(source, *found.span()), message, hint)
