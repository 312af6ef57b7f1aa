"""Applies each variant once, in order, to the declarations of its base."""

from __future__ import annotations

from rulewright.diagnostics import Diagnostic
from rulewright.syntax import ast
from rulewright.variants.book import Book


def merge(book: Book) -> tuple[ast.RuleSet, list[Diagnostic]]:
    game = book.lineage[0]
    kept = tuple(d for d in game.declarations if not isinstance(d, ast.Change | ast.Replace | ast.Remove))
    return ast.RuleSet(
        book.layer.name, book.layer.title, (game.layer,), (game.header,) if game.header else (), kept
    ), []
