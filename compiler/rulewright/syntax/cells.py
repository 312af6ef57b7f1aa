"""Reads table cells as people type them. What a cell means hangs on its column's type, so the checker calls these."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from rulewright.base.source import Span
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import MOST_WRITTEN_DIGITS, LimitError, RuleError
from rulewright.runtime.values import folded, name_from
from rulewright.syntax import ast
from rulewright.syntax.grammar import Grammar, Misfit
from rulewright.syntax.numbers import read_number

_PLAIN = str.maketrans({**dict.fromkeys("−–—‒‑‐―－~～〜", "-"), "≤": "<=", "≥": ">=", "⁄": "/", "，": ",", "、": ","})
_PLAIN |= {ord(mark) + 0xFEE0: mark for mark in "0123456789.+%/<>="}  # The full-width forms.
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|`)(?=\S)([^*`]{1,300}?)(?<=\S)\1(?![\w*])")
_NAMED = re.compile(r'(\S+)\s+["“”„](.+)["“”]')
_LONG_NUMBER = re.compile(f"[0-9][0-9,.]{{{MOST_WRITTEN_DIGITS * 4 // 3}}}|[0-9]{{{MOST_WRITTEN_DIGITS + 1}}}")


class Amount(NamedTuple):
    value: int | Fraction
    unit: str = ""  # Folded, and not yet known to be a unit.
    written: str = ""  # The digits as typed, which tell `00` from `0`.


class Bound(NamedTuple):
    amount: Amount
    closed: bool = True


class KeyRange(NamedTuple):
    """The keys from `low` to `high`, in the order typed. None is an open end."""

    low: Bound | None
    high: Bound | None


def unmarked(text: str) -> str:
    """A key or a heading without its bold, italic or code marks."""
    return _EMPHASIS.sub(r"\2", text).strip() if "*" in text or "_" in text or "`" in text else text.strip()


def member_in(cell: ast.Cell) -> tuple[str, str, Span]:
    """The name, printed spelling and place of the member that a cell declares."""
    text = unmarked(cell.text)
    both = _NAMED.fullmatch(text)
    if both and both[1].isidentifier():
        return folded(both[1]), both[2], cell.span
    return name_from(text), text.replace("_", " ") if text.isidentifier() else text, cell.span


def is_dash(text: str) -> bool:
    return unmarked(text).translate(_PLAIN) in ("-", "--", "---")


def read_keys(text: str) -> tuple[KeyRange, ...] | None:
    """The numbers that a key cell covers, or None if it is not numeric. Raises LimitError for a huge number."""
    keys: tuple[KeyRange, ...] | None = _read("start", text)
    return keys


def read_value(text: str) -> Amount | Dice | bool | None:
    """The value in a result cell or the dice in a heading, or None if it is text. Raises LimitError if it is huge."""
    word = unmarked(text).lower()
    value: Amount | Dice | bool | None = word == "yes" if word in ("yes", "no") else _read("value", text)
    return value


@lru_cache(maxsize=4096)
def _read(rule: str, text: str) -> Any:
    plain = " ".join(unmarked(text).lower().translate(_PLAIN).split())
    if plain.isascii() and plain.isdigit() and len(plain) <= MOST_WRITTEN_DIGITS:
        amount = Amount(int(plain), "", plain)
        return amount if rule == "value" else (KeyRange(Bound(amount), Bound(amount)),)
    if rule == "value" and plain[:1].isalpha() and plain[0] not in "dx":
        return None  # Most text ends here, which is many times faster than failing to parse.
    if rule == "start":
        # After a negative number, two dashes are a range and a minus: -4--1. Elsewhere they are one long dash.
        plain = re.sub(r"((?<![0-9])-[0-9.]+)--", r"\1- -", plain)
    grammar, scanner = _grammar()
    state = grammar.start(rule)
    try:
        for found in scanner.finditer(plain):
            kind, word = found.lastgroup or "", found[0]
            if kind in ("NUMBER", "DICE") and _LONG_NUMBER.search(word):
                raise LimitError(f"A number has at most {MOST_WRITTEN_DIGITS} digits.")
            state.feed(grammar.spelled.get(word, kind), word)
        return state.finish()
    except LimitError:
        raise
    except (Misfit, ValueError, RuleError, ZeroDivisionError):
        return None


@cache
def _grammar() -> tuple[Grammar, re.Pattern[str]]:
    grammar = Grammar("cells", _Builder())
    return grammar, re.compile(rf"{grammar.pattern}|(?P<STRAY>\S)")


class _Builder:
    def start(self, value: Any) -> Any:
        return value

    value = start

    def keys(self, *keys: KeyRange) -> tuple[KeyRange, ...]:
        return keys

    def exactly(self, amount: Amount) -> KeyRange:
        return KeyRange(Bound(amount), Bound(amount))

    def between(self, low: Amount | Bound, high: Bound) -> KeyRange:
        return KeyRange(low if isinstance(low, Bound) else Bound(low), high)

    def at_least(self, amount: Amount) -> KeyRange:
        return KeyRange(Bound(amount), None)

    def at_most(self, amount: Amount) -> KeyRange:
        return KeyRange(None, Bound(amount))

    def above(self, amount: Amount) -> KeyRange:
        return KeyRange(self.open(amount), None)

    def below(self, amount: Amount) -> KeyRange:
        return KeyRange(None, self.open(amount))

    def closed(self, amount: Amount) -> Bound:
        return Bound(amount)

    def open(self, amount: Amount) -> Bound:
        return Bound(amount, closed=False)

    def sign(self, token: str) -> int:
        return -1 if token == "-" else 1

    def amount(self, sign: int | None, number: str, unit: str | None) -> Amount:
        return Amount((sign or 1) * read_number(number), folded(unit or "").rstrip("."), number)

    def dice(self, dice: str, scale: str | None) -> Dice:
        return self.scaled(Dice.parse(dice), scale) if scale else Dice.parse(dice)

    def dice_sum(self, *terms: Any) -> Dice:
        total = Dice()
        for sign, term in zip(terms[::2], terms[1::2], strict=True):
            total += (term if isinstance(term, Dice) else int(term.replace(",", ""))) * (sign or 1)
        return total

    def scaled(self, dice: Amount | Dice, scale: str) -> Dice:
        if not isinstance(dice, Dice):
            raise ValueError("only dice are scaled")
        return dice * int(scale.replace(",", ""))
