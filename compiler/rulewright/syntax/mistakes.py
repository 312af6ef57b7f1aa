"""Says why a line does not parse, in the author's words, and repairs the slips that can be read only one way."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from lark.parsers.lalr_parser_state import ParserState

from rulewright.diagnostics import Diagnostic, Edit, listing, nearest
from rulewright.source import Span
from rulewright.syntax.grammar import accepts
from rulewright.syntax.layout import Line
from rulewright.syntax.tokens import DECLARATION_WORDS, RESERVED, Lexeme, lexeme, rules_grammar

_WANTED = {"NUMBER": "a value", "NAME": "a name", "STRING": "a label in quotes", "COLON": "`:`", "RPAR": "`)`"}


def explain(
    line: Line, index: int, state: ParserState[Any], root: Line | None
) -> tuple[Diagnostic, list[Lexeme] | None]:
    """The mistake at token `index`, and the line's tokens without it if the repair is certain.

    An index just past the tokens means the end of the line, and one further the block that is or is not under it.
    `root` is the first line of the declaration, or None between braces.
    """
    tokens = line.tokens
    end = Span(line.span.source, line.span.end, line.span.end)
    if index >= len(tokens) and line.children and not line.opens_block:
        colon = lexeme("COLON", ":", end, ":")
        message = "This line has a block under it, so it must end in a colon."
        return Diagnostic("missing-colon", end, message, "Add `:` here.", edit=Edit(end, ":")), [*tokens, colon]
    if index > len(tokens):
        message = "The lines under this one are not what it needs." if line.children else "Nothing is under this line."
        return Diagnostic("empty-block", line.span, message, "Put what belongs to it on indented lines below."), None
    wanted = listing([words for kind, words in _WANTED.items() if accepts(state, kind)][:2], "or")
    hint = f"I expected {wanted} here." if wanted else "The line should end here."
    if index == len(tokens):
        return Diagnostic("syntax", end, "This line ends too soon.", hint), None
    token = tokens[index]
    if token.word == "=" and index and tokens[index - 1].word == "=":
        both = tokens[index - 1].span.through(token.span)
        diagnostic = Diagnostic("double-equals", both, "Compare with one `=`.", "Write `=`.", edit=Edit(both, "="))
        return diagnostic, tokens[:index] + tokens[index + 1 :]
    if token.word in RESERVED and token.type == "NAME" and accepts(state, "NAME"):
        message = f"`{token}` has a meaning of its own, so it cannot be a name."
        return Diagnostic("reserved-word", token.span, message, "Choose another name."), None
    if index == 0 and line is root and (near := nearest(token, DECLARATION_WORDS)):
        keyword = lexeme(rules_grammar().spelled[near[0]], near[0], token.span, near[0])
        message, edit = f"No declaration starts with `{token}`.", Edit(token.span, near[0])
        diagnostic = Diagnostic("unknown-keyword", token.span, message, f"Did you mean `{near[0]}`?", edit=edit)
        return diagnostic, [keyword, *tokens[1:]]
    return Diagnostic("syntax", token.span, f"I did not expect `{token[:40]}` here.", hint), None


def names_in(line: Line) -> list[str]:
    """The names that a broken line and its block seem to declare or set."""
    tokens = line.tokens[line.tokens[0].word == "replace" :] or line.tokens
    words = [token.word for token in tokens]
    names = [word for word, following in pairwise(words) if following == "="]
    if words[0] in ("choice", "unit"):
        names += [token.word for token in tokens[1:] if token.type == "NAME"]
    elif words[0] in DECLARATION_WORDS or words[0] == "result":
        names += words[1:2]
    else:
        names += words[:2]
    return names + [name for child in line.children if words[0] not in DECLARATION_WORDS for name in names_in(child)]
