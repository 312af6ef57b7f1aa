"""Expressions, statements and notes as short plain words made from titles. It depends on the model alone.

`phrase(rules, expression, owner)` words one expression; `owner` is the rule, table or modifier that holds it, whose
parameters and results have titles of their own. A `Wording` words many things of one owner. Every result is a
`Phrase`: `str()` gives its plain text, and its runs remember which declaration each word refers to.
"""

from __future__ import annotations

import re

from rulewright import model
from rulewright.wording.calls import is_written_out
from rulewright.wording.english import title_of, type_in_words
from rulewright.wording.runs import Phrase, Run, joined, real_signs, words
from rulewright.wording.statements import Wording

__all__ = [
    "Phrase",
    "Run",
    "Wording",
    "is_written_out",
    "joined",
    "phrase",
    "real_signs",
    "row_keys",
    "statement_phrase",
    "title_of",
    "type_in_words",
    "words",
]


def phrase(rules: model.RuleSet, expression: model.Expression, owner: model.Declaration | None = None) -> Phrase:
    """An expression in words, as it would stand inside a sentence: "3d6 rolls over Shooting"."""
    return Wording(rules, owner).phrase(expression)


def row_keys(table: model.Table, row: model.Row) -> str:
    """Which row this is: "9-12". Several keys are each named: "location: arm or leg; type: crushing"."""
    keys = [(column, key.text) for column, key in zip(table.keys, row.keys, strict=False) if key.text]
    if row.kind == "never" or (row.kind == "otherwise" and len(keys) < 2):
        return keys[0][1] if keys else "otherwise"
    if len(table.keys) == 1:
        return f"{table.keys[0].step} {row.keys[0].text}".strip()
    parts = []
    for column, text in keys:
        name = str(table.dice) if table.dice and column.parameter == table.parameters[-1] else column.parameter.title
        name = name.lower() if name == name.capitalize() and not name[:1].isdigit() and name[1:] else name
        listed = text if column.parameter.type.kind == "text" or "{" in text else re.sub(r", +", " or ", text)
        parts.append(f"{name} {column.step} {listed}" if column.step else f"{name}: {listed}")
    return "; ".join(parts)


def statement_phrase(
    rules: model.RuleSet, statement: model.Statement | model.Branch, owner: model.Declaration | None = None
) -> Phrase:
    """A statement as a sentence with no full stop; for one with a body, its first line: "Add 1 to shots"."""
    return Wording(rules, owner).statement(statement)
