"""Tells keywords from names as a line is read, and finds where a line stops fitting the grammar."""

from __future__ import annotations

from collections.abc import Iterator

from rulewright.syntax.grammar import Probe
from rulewright.syntax.lines import Line
from rulewright.syntax.tokens import RESERVED, Lexeme, lexeme, rules_grammar


def terminals(probe: Probe, line: Line) -> Iterator[tuple[int, Lexeme]]:
    """Each token's place, and the token as the parser should take it. The caller moves `probe` on in between."""
    keywords, tokens = rules_grammar().spelled, line.tokens
    skip = False
    for index, token in enumerate(tokens):
        if skip:
            skip = False
            continue
        if token.type == "NAME" and token.word in keywords and not (index and tokens[index - 1].word == "."):
            following = tokens[index + 1].word if index + 1 < len(tokens) else ""
            phrase = f"_OR_{following.upper()}"
            if token.word == "or" and following in ("more", "less") and probe.accepts(phrase):
                token, skip = lexeme(phrase, token, token.span), True
            elif token.word in RESERVED or _is_keyword(probe, line, index, following):
                token = lexeme(keywords[token.word], token, token.span, token.word)
        yield index, token


def misfit(probe: Probe, line: Line, closing: str = "_NL") -> int | None:
    """The place of the first token that does not fit, or None. `probe` is moved on to there.

    The place just past the tokens is the end of the line, and the next is the block that is or is not under it.
    """
    for index, token in terminals(probe, line):
        if not probe.take(token.type):
            return index
    if closing != "_NL":
        return None if probe.accepts(closing) else len(line.tokens)
    if not line.is_row and not probe.take(closing):
        return len(line.tokens)
    fits = probe.take("_INDENT") if line.children else probe.accepts("_DEDENT") or probe.accepts("$END")
    return None if fits else len(line.tokens) + 1


def _is_keyword(probe: Probe, line: Line, index: int, following: str) -> bool:
    """Whether a word that is not reserved is a keyword where it stands. It is a name in `step = 2` and `add step`."""
    word = line.tokens[index].word
    if not probe.accepts(rules_grammar().spelled[word]):
        return False
    if word == "list":
        return following == "of"
    if word in ("by", "wide"):
        return index + 1 < len(line.tokens) and line.tokens[index + 1].type == "NAME"
    if word == "for" and index:
        return following == "each" or not probe.accepts("NAME")
    if word == "step" and index == 1 and line.tokens[0].word == "add":
        return line.has(":") or bool(line.children)
    is_alone = not following and word in ("cards", "flowchart", "section")
    is_name = following in ("=", ",", ".") or (index == 0 and (following == ":" or is_alone))
    is_name |= following == "(" and word in (
        "step",
        "result",
        "stop",
        "given",
        "rolls",
        "cards",
        "flowchart",
        "section",
    )
    return not is_name or not probe.accepts("NAME")
