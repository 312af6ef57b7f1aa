"""Expressions, statements and notes as short plain words made from titles. It depends on the model alone.

`phrase(rules, expression, owner)` words one expression; `owner` is the rule, table or modifier that holds it, whose
parameters and results have titles of their own. A `Wording` words many things of one owner. Every result is a
`Phrase`: `str()` gives its plain text, and its runs remember which declaration each word refers to.
"""

from __future__ import annotations

from rulewright import model
from rulewright.wording.english import title_of
from rulewright.wording.runs import Phrase, Run, joined, real_signs, words
from rulewright.wording.statements import Wording

__all__ = ["Phrase", "Run", "Wording", "joined", "phrase", "real_signs", "statement_phrase", "title_of", "words"]


def phrase(rules: model.RuleSet, expression: model.Expression, owner: model.Declaration | None = None) -> Phrase:
    """An expression in words, as it would stand inside a sentence: "3d6 rolls over Shooting"."""
    return Wording(rules, owner).phrase(expression)


def statement_phrase(
    rules: model.RuleSet, statement: model.Statement | model.Branch, owner: model.Declaration | None = None
) -> Phrase:
    """A statement as a sentence with no full stop; for one with a body, its first line: "Add 1 to shots"."""
    return Wording(rules, owner).statement(statement)
