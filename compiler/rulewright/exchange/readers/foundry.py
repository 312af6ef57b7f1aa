"""Reads the roll tables of Foundry VTT.

A row is read by the fields that it has, since version stamps are unreliable. Its `range` decides the roll, whatever its
`weight`. Foundry has one text for a row, so an export keeps the separate cells in `flags`, for `import` to find.
"""

from __future__ import annotations

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rulewright.exchange.found import LIVE_MARK, MOST_BYTES, MOST_COLUMNS, FoundRow, FoundTable, Report, quoted
from rulewright.exchange.infer.keys import dice_in, key_of, span_text
from rulewright.exchange.readers.markup import from_html, one_line
from rulewright.runtime.dice import Dice
from rulewright.syntax.quoting import escaped

FLAG = "rulewright"
_LINK = re.compile(r"[@&]([A-Z][A-Za-z]{1,20})\[([^\[\]]*)\](?:\{([^{}]*)\})?")
_INLINE_ROLL = re.compile(r"\[\[(?:/[a-z]+ )?((?:[^\[\]]|\[[^\[\]]*\])*)\]\](?:\{([^{}]*)\})?")
_DIGITS_OF_D66 = re.compile(r"\(?1?d6\*10\)?\+1?d6")


class Result(NamedTuple):
    low: int
    high: int
    cells: Sequence[str]


def read_foundry(report: Report) -> list[FoundTable]:
    """The file holds a table, a list of them, or one on each line as in a compendium."""
    tables = [_table(document, report) for document in _roll_tables(_documents(report), depth=3)]
    if not tables:
        hint = 'In Foundry, right-click a roll table and choose "Export Data".'
        message = 'This JSON holds no Foundry roll table, which would have a list of "results".'
        raise report.refusal("unreadable-tables", 0, message, hint)
    return tables


def row_html(headings: Sequence[str], cells: Sequence[str]) -> str:
    """A row as HTML: its first cell, then each other one after its heading."""
    lines = []
    for index, (heading, cell) in enumerate(zip(headings, cells, strict=True)):
        if LIVE_MARK in heading:
            cell = re.sub(r"\{\{|\}\}|\{roll ([0-9]*d[0-9]+(?: ?[-+] ?[0-9]+)?)\}", _live, cell)
        label = heading.replace(LIVE_MARK, "").partition(":")[0]
        if cell:
            lines.append(html.escape(f"{label}: {cell}" if index else cell, quote=False))
    return "<br>".join(lines)


def _live(found: re.Match[str]) -> str:
    return f"[[{found[1]}]]" if found[1] else found[0][0]


def formula_of(dice: Dice) -> str:
    terms = []
    for group in dice.groups:
        term = re.sub("ro(?=[<>0-9])", "r", str(group)).replace("!", "x").replace("d066", "d66")
        if group.kind == "66":
            term = f"({group.number}d6 * 10 + {group.number}d6)"
        scale = "" if abs(group.scale) == 1 else f" * {abs(group.scale)}"
        terms.append(f"{'-' if group.scale < 0 else '+'} {term}{scale}")
    if dice.bonus:
        terms.append(f"{'-' if dice.bonus < 0 else '+'} {abs(dice.bonus)}")
    return " ".join(terms).removeprefix("+ ")


def _documents(report: Report) -> list[Any]:
    text, documents, position = report.source.text, [], 0
    decoder, more = json.JSONDecoder(strict=False), re.compile(r"[^\s\ufeff]")
    try:
        while found := more.search(text, position):
            document, position = decoder.raw_decode(text, found.start())
            documents.append(document)
    except json.JSONDecodeError as error:
        line = report.source.position(error.pos)[0]
        message = f"This is not valid JSON. At column {error.colno}: {error.msg.removesuffix(' at').lower()}."
        raise report.refusal("unreadable-tables", line, message, "Export the table from Foundry again.") from None
    except (RecursionError, ValueError):
        raise report.refusal("limit", 0, "This JSON is nested too deeply, or holds too long a number.") from None
    return documents


def _roll_tables(document: Any, depth: int) -> Iterator[dict[str, Any]]:
    if isinstance(document, dict) and isinstance(document.get("results"), list):
        yield document
    elif depth and isinstance(document, dict | list):
        for part in document.values() if isinstance(document, dict) else document:
            yield from _roll_tables(part, depth - 1)


def _table(document: dict[str, Any], report: Report) -> FoundTable:
    title = one_line(_field(document, "name"))
    place = f"Table {quoted(title)}" if title else "The table"
    headings = _kept_cells(document, "headings") or ["result"]
    table = FoundTable([], title, heading=FoundRow([_dice(document, place, report), *headings], place))
    table.notes = [plain_words(part) for part in _field(document, "description").split("</p>")]
    results = []
    weighed = 0
    rows = [row if isinstance(row, dict) else {"text": row} for row in document["results"]]
    by_weight = not any(row.get("range") for row in rows)
    if by_weight and rows:
        report.guess(place, "No row has a range, so the rows are numbered by their weights.")
    for number, row in enumerate(rows, 1):
        cells, edges = _cells(row, headings), _range(row.get("range"))
        if by_weight:
            edges = weighed + 1, weighed + max(1, _whole(row.get("weight")) or 1)
            weighed = edges[1]
        if edges:
            results.append(Result(*edges, cells))
            if not any(cells):
                report.guess(f"{place}, result {number}", "This row has no words, so it gives nothing.")
        else:
            shown = FoundRow([json.dumps(row.get("range"))[:50], *cells], f"{place}, result {number}")
            report.set_aside(table, shown, "has no range from low to high")
    table.rows = list(_without_overlaps(results, place, report))
    if document.get("replacement") is False:
        report.guess(place, "Foundry draws each row of this table only once. Here a row can come up again.")
    return table


def _field(document: dict[str, Any], name: str) -> str:
    value = document.get(name)
    return "" if value is None or isinstance(value, dict | list) else str(value)


def _flag(document: dict[str, Any], name: str) -> Any:
    flags = document.get("flags")
    ours = flags.get(FLAG) if isinstance(flags, dict) else None
    return ours.get(name) if isinstance(ours, dict) else None


def _kept_cells(document: dict[str, Any], name: str) -> list[str]:
    cells = _flag(document, name)
    is_sound = isinstance(cells, list) and len(cells) < MOST_COLUMNS and all(isinstance(cell, str) for cell in cells)
    return [one_line(cell) for cell in cells] if is_sound else []


def _dice(document: dict[str, Any], place: str, report: Report) -> str:
    formula = one_line(_field(document, "formula"))
    kept = _flag(document, "dice")
    if isinstance(kept, str) and (dice := dice_in(kept)) and formula_of(dice) == formula:
        return str(dice)
    if _DIGITS_OF_D66.fullmatch(formula.replace(" ", "")):
        return "d66"
    formula = re.sub(r"(?<=[0-9])x(?![0-9a-z<>=])", "!", re.sub(r"\[[^\[\]]*\]", "", formula))
    formula = re.sub(r"(?<=[0-9])k([hl]?)([0-9]*)", lambda kept: f"k{kept[1] or 'h'}{kept[2] or 1}", formula)
    if formula and not dice_in(formula):
        report.guess(place, f"The formula {quoted(formula)} is not dice that rules can roll.")
    return formula


def _cells(row: dict[str, Any], headings: list[str]) -> list[str]:
    name, words = plain_words(html.escape(_field(row, "name"))), _field(row, "description") or _field(row, "text")
    kept = _kept_cells(row, "cells")
    # If the text has been edited in Foundry since the export, the cells that were kept are out of date.
    if not name and len(kept) == len(headings) and plain_words(row_html(headings, kept)) == plain_words(words):
        return kept
    text = plain_words(words)
    if name and not text.startswith(name):
        text = f"{name}{'' if name[-1] in '.:!?' else ':'} {text}" if text else name
    text = text or plain_words(_field(row, "documentUuid"))
    if LIVE_MARK in headings[0]:
        text = escaped(text)
    return [text, *[""] * (len(headings) - 1)]


def plain_words(words: str) -> str:
    """HTML as text, with each link and inline roll as the words that Foundry shows for it."""
    text = from_html(words)
    if "[" not in text:
        return text
    text = _LINK.sub(lambda link: link[3] or (link[2].rpartition(".")[2] if link[1] == "Compendium" else link[2]), text)
    return one_line(_INLINE_ROLL.sub(lambda roll: roll[2] or roll[1].replace(" #", " "), text))


def _whole(value: Any) -> int | None:
    digits = re.fullmatch(r" *(-?[0-9]{1,15})(?:\.0*)? *", str(value)) if isinstance(value, int | float | str) else None
    return int(digits[1]) if digits else None


def _range(value: Any) -> tuple[int, int] | None:
    if isinstance(value, str) and (key := key_of(value)):
        value = [key.low, key.high]
    low, high = map(_whole, value) if isinstance(value, list) and len(value) == 2 else (None, None)
    return None if low is None or high is None or low > high else (low, high)


def _without_overlaps(results: list[Result], place: str, report: Report) -> Iterator[FoundRow]:
    """Foundry draws every row that covers the roll, so wherever several do, they become one."""
    starting, ending = defaultdict(list), defaultdict(list)
    for index, result in enumerate(results):
        starting[result.low].append(index)
        ending[result.high + 1].append(index)
    drawn: set[int] = set()
    size = 0
    for low, end in pairwise(sorted({*starting, *ending})):
        drawn.update(starting[low])
        drawn.difference_update(ending[low])
        if not drawn:
            continue
        columns = zip(*(results[index].cells for index in sorted(drawn)), strict=True)
        cells, key = [_joined(column) for column in columns], span_text(low, end - 1)
        size += sum(map(len, cells)) + 10 * len(drawn) * len(cells)
        if size > MOST_BYTES:
            raise report.too_large(f"{MOST_BYTES // 10**6} MB of text once its overlapping rows are joined")
        if len(drawn) > 1:
            message = f"{len(drawn)} rows overlap at {key}. Foundry draws them all, so their texts are joined."
            report.guess(place, message, "If the overlap was a slip, give each text a row of its own.")
        yield FoundRow([key, *cells], f"{place}, row {key}")


def _joined(texts: Sequence[str]) -> str:
    *earlier, last = [text for text in texts if text] or [""]
    return "".join(text + (" " if text[-1] in ".:;!?" else "; ") for text in earlier) + last
