"""Writes text into a rules file so that it stays text."""

from __future__ import annotations

import re


def in_quotes(text: str) -> str:
    """A title or a label. The language has no way to write a backslash before a quote, so a space goes between."""
    return '"' + re.sub(r'\\(?="|$)', r"\\ ", text).replace('"', '\\"') + '"'


def escaped(text: str) -> str:
    """The text of a note or a cell, where a single brace would start an expression."""
    return text.replace("{", "{{").replace("}", "}}")
