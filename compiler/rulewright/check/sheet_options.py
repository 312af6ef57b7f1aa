"""Checks the options of a sheet, which say how it goes on paper."""

from __future__ import annotations

from typing import Any

from rulewright.base.diagnostics import Problem, misspelt
from rulewright.check.context import Context
from rulewright.syntax import ast

_WORDS = {"a4": ("paper", "a4"), "letter": ("paper", "letter"), "landscape": ("landscape", True)}
_WORDS |= {"portrait": ("landscape", False)}
_COUNTS = {"column": ("columns", 6), "page": ("pages", 1000)}


def sheet_options(context: Context, node: ast.Sheet) -> dict[str, Any]:
    """The fields of `model.Sheet` that they set."""
    options: dict[str, Any] = {}
    for option in node.options:
        with context.recovering():
            options.update([_option(option)])
    return options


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
