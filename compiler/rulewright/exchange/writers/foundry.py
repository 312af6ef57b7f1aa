"""Writes a roll table for Foundry VTT."""

from __future__ import annotations

import hashlib
import html
import json
from collections.abc import Sequence

from rulewright.exchange.found import LIVE_MARK
from rulewright.exchange.readers.foundry import FLAG, Result, formula_of, plain_words, row_html
from rulewright.runtime.dice import Dice


def write_foundry(
    title: str, note: str, dice: Dice, headings: Sequence[str], results: Sequence[Result], version: int
) -> str:
    rows = []
    for low, high, cells in results:
        words = row_html(headings, cells)
        # Braces that are found in Foundry's own text come back as plain text.
        is_plain = list(cells) == [plain_words(words)] and not (LIVE_MARK in headings[0] and "{" in words)
        row = {
            "_id": hashlib.sha256(f"{title} {low}".encode()).hexdigest()[:16],
            "type": "text",
            **({"text": words} if version < 13 else {"name": "", "description": words}),
            "img": "icons/svg/d20-black.svg",
            "weight": high - low + 1,
            "range": [low, high],
            "drawn": False,
            "flags": {} if is_plain else {FLAG: {"cells": list(cells)}},
        }
        rows.append(row)
    table = {
        "name": title,
        "img": "icons/svg/d20-grey.svg",
        "description": "".join(f"<p>{html.escape(part, quote=False)}</p>" for part in note.split("\n") if part),
        "formula": formula_of(dice),
        "replacement": True,
        "displayRoll": True,
        "results": rows,
        "flags": {FLAG: {"headings": list(headings), "dice": str(dice)}},
    }
    return json.dumps(table, indent=2, ensure_ascii=False) + "\n"
