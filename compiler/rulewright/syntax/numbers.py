"""Reads a number token."""

from __future__ import annotations

from fractions import Fraction

from rulewright.runtime.values import number_from


def read_number(text: str) -> int | Fraction:
    """Only plain digits give an int, since `2.0` and `100%` are of type number, not whole."""
    digits = text.replace(",", "")
    return int(digits) if digits.isascii() and digits.isdigit() else Fraction(number_from(text))
