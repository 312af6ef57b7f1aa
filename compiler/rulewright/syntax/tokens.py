"""Splits one line into tokens, using the terminals of the grammar."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from rulewright.base.source import Source, Span
from rulewright.runtime.values import folded
from rulewright.syntax.grammar import Grammar

RESERVED = frozenset(
    {"and", "or", "not", "is", "in", "to", "if", "then", "else", "when", "otherwise", "but", "at", "rounded", "roll"}
    | {"each", "about", "becomes", "forbidden", "original", "so_far", "yes", "no", "nothing"}
)
DECLARATION_WORDS = frozenset(
    {"ruleset", "variant", "section", "note", "unit", "fact", "choice", "record", "table", "modifier", "condition"}
    | {"rule", "sheet", "example", "change", "replace", "remove"}
)
BLANK = r"[^\S\r\n]|[\u200b\ufeff\u2060]"

_TYPOGRAPHIC = {"×": "*", "≤": "<=", "≥": ">=", "≠": "!="}
_MARKS = re.compile(r"(?i)(?=[rkd!])(?:r[or](?:[<>]?=?|[≤≥])[0-9]+)?(?:!(?!=))?(?:(?:k[hl]?|d[hl])[0-9]*)?(?![\w!])")
# Dice that start like a name, apart from those that have never been allowed as one.
_NAME_LIKE = re.compile(r"(?i)(?!d(?:[0-9]+|f)(?:k[hl][0-9]+)?$)(d(?:[0-9]+|f)\w*)(?:[<>=≤≥][^!]*)?")
_FREE_AS_UNITS = ("by", "gained", "repeating", "use", "wide")


class Lexeme(str):
    """A token that knows its place. `word` is the folded name or the plain form of a mark; `extra` is read ahead."""

    __slots__ = ("extra", "span", "type", "word")
    type: str
    span: Span
    word: str
    extra: Any


def lexeme(kind: str, text: str, span: Span, word: str = "") -> Lexeme:
    token = Lexeme(text)
    token.type, token.span, token.word = kind, span, word
    return token


@cache
def rules_grammar() -> Grammar:
    from rulewright.syntax.builder import Builder  # The builder takes Lexemes, so it imports this module.

    return Grammar("rules", Builder())


@cache
def _scanner() -> re.Pattern[str]:
    others = f'(?P<COMMENT>#.*)|(?P<TYPOGRAPHIC>[{"".join(_TYPOGRAPHIC)}])|(?P<STRAY>\\\\"|.)|$'
    return re.compile(f"(?:{BLANK})*(?:{rules_grammar().pattern}|{others})")


def scan(source: Source, text: str, offset: int) -> list[Lexeme]:
    """The tokens of `text`, which stands at `offset`. What is no token is a STRAY; a COMMENT may come last."""
    spelled = rules_grammar().spelled
    tokens: list[Lexeme] = []
    position = 0
    while kind := (found := _scanner().match(text, position)) and found.lastgroup:
        assert found
        written, position = found[kind], found.end()
        start, before = position - len(written), tokens[-1] if tokens else None
        if before and before.word == ")":
            if before.span.end == offset + start and (marks := _MARKS.match(text, start)) and marks[0]:
                kind, written, position = "DICE_KEEP", marks[0], marks.end()
        elif kind == "DICE" and (name := _as_name(written, before)):
            kind, written, position = "NAME", name, start + len(name)
        word = written
        if kind == "NAME":
            word = folded(written)
            kind = kind if written.isidentifier() else "STRAY"
        elif kind in ("MARK", "TYPOGRAPHIC"):
            word = _TYPOGRAPHIC.get(written, written)
            kind = spelled[word]
        elif kind == "SIGN" and written != "+":
            word = "-"
        elif kind == "_SLASH":
            word = "/"
        tokens.append(lexeme(kind, written, Span(source, offset + start, offset + position), word))
        if len(tokens) > 1:
            _join_phrases(tokens, spelled)
    return tokens


def _as_name(dice: str, before: Lexeme | None) -> str:
    """`d20kh` is a name, and `d6ro<3` compares one with 3. After `roll` that is dice, which the checker can undo."""
    found = _NAME_LIKE.fullmatch(dice)
    is_rolled = before is not None and before.word in ("roll", "each")
    return found[1] if found and (found[1] == dice or not is_rolled) else ""


def _join_phrases(tokens: list[Lexeme], keywords: dict[str, str]) -> None:
    """Rereads the last tokens where their meaning hangs on their neighbours: `(n)d6`, `(n)d(m)` and `1/3 inch`."""
    before, last = tokens[-2:]
    if before.word == "." and last.type == "DICE" and last.isidentifier():
        last.type, last.word = "NAME", folded(last)
    elif before.word == ")":
        if (last.type == "DICE" and last[0] in "dD") or (last.word == "d" and before.span.end == last.span.start):
            last.type = "DICE_SIDES"
    elif last.word == "(" and before.type == "DICE_SIDES" and before.word == "d":
        _merge(tokens, -2, None, "DICE_OPEN")
    elif last.type == "NAME" and before.type == "NUMBER" and len(tokens) > 3:
        fraction = tokens[-4].span.through(before.span).text
        if (last.word not in keywords or last.word in _FREE_AS_UNITS) and re.fullmatch(
            "[0-9]+/0*[1-9][0-9]*", fraction
        ):
            _merge(tokens, -4, -1, "NUMBER")


def _merge(tokens: list[Lexeme], start: int, stop: int | None, kind: str) -> None:
    parts = tokens[start:stop]
    text = "".join(parts)
    tokens[start:stop] = [lexeme(kind, text, parts[0].span.through(parts[-1].span), text)]


def opens(token: Lexeme) -> bool:
    return token.word == "(" or token.type == "DICE_OPEN"


def plain(text: str) -> str:
    """Text with the spaces that word processors put in as ordinary ones."""
    return text.replace("\t", " ") if text.isascii() else re.sub("[\t\u00a0\u2007\u202f]", " ", text)
