"""Refuses a line that is past a limit, before any work is done on it that could nest too deeply."""

from __future__ import annotations

from dataclasses import dataclass

from rulewright.base.diagnostics import Problem
from rulewright.runtime.errors import MOST_WRITTEN_DIGITS
from rulewright.syntax.tokens import Lexeme, opens

MOST_NESTED_PARENTHESES = 50
MOST_TERMS = 200

_BETWEEN_TERMS = frozenset({"+", "-", "*", "/", "^", "and", "or", "but"})
_BETWEEN_EXPRESSIONS = frozenset({",", ":", "when", "then", "else"})
_ROUND_A_TERM = frozenset({"+", "-", ".", "not", "rounded", "of", "("})
_BEFORE_A_SIGN = _BETWEEN_TERMS | _BETWEEN_EXPRESSIONS | {"(", "=", "!=", "<", "<=", ">", ">=", "", "if", "otherwise"}
_BEFORE_A_SIGN |= {"is", "in", "to", "not", "most", "least", "becomes", "about", "expect", "require", "while"}
_FREE_LAYERS = 4  # Signs, dots, calls and the like round one term. Any more count as terms, since they nest as deep.


@dataclass
class _Level:
    """What has been counted inside one pair of parentheses."""

    operators: int = 0
    most: int = 0
    layers: int = 0


def check_sizes(tokens: list[Lexeme]) -> None:
    if len(tokens) <= MOST_NESTED_PARENTHESES and max(map(len, tokens), default=0) <= MOST_WRITTEN_DIGITS:
        return  # Nearly every line is too short to reach any limit.
    levels = [_Level()]
    before, tests = "", 0
    for token in tokens:
        level, word = levels[-1], "(" if opens(token) else token.word
        if word in _BETWEEN_TERMS and not (token.type == "SIGN" and before in _BEFORE_A_SIGN):
            level.operators, level.layers = level.operators + 1, 0
        elif word in _BETWEEN_EXPRESSIONS:
            levels[-1] = _Level(most=max(level.most, level.operators))
        elif word in _ROUND_A_TERM or token.type == "DICE_SIDES":
            level.layers += 1
            level.operators += level.layers > _FREE_LAYERS
        if word == "(":
            levels.append(_Level())
        elif word == ")" and len(levels) > 1:
            levels.pop()
            levels[-1].operators += max(level.most, level.operators)
        before, tests = word, tests + (word == "if")
        if token.type in ("NUMBER", "DICE_OPEN") and sum(map(str.isdigit, token)) > MOST_WRITTEN_DIGITS:
            raise Problem("limit", token.span, f"A number has at most {MOST_WRITTEN_DIGITS} digits.", "Shorten it.")
        if len(levels) > MOST_NESTED_PARENTHESES + 1:
            message = f"Parentheses can be nested {MOST_NESTED_PARENTHESES} deep at most."
            raise Problem("limit", token.span, message, "Give the inner part a rule of its own.")
        if levels[-1].operators >= MOST_TERMS:
            message = f"An expression has at most {MOST_TERMS} terms."
            raise Problem("limit", token.span, message, "Split it into several rules, or use a table or a modifier.")
        if tests > MOST_TERMS + 1:
            raise Problem("limit", token.span, f"A chain has at most {MOST_TERMS} `else if`s.", "Use a table instead.")
