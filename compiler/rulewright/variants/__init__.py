"""Lays variants over a base, AST to AST. Every node keeps its span, so it remembers who wrote it."""

from rulewright.variants.book import Book, not_a_variant
from rulewright.variants.merging import merge

__all__ = ["Book", "merge", "not_a_variant"]
