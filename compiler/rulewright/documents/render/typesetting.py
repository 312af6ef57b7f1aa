"""Turns a document into the plain data that `sheet.typ` draws, for one paper and one size of text.

The rules' text reaches Typst only as JSON strings, so none of it is ever read as markup or code.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, assert_never

from rulewright.documents.render import layout
from rulewright.documents.render.layout import Measure, Panel, lines_of
from rulewright.documents.tree import (
    Block,
    Card,
    Deck,
    Document,
    Entry,
    Mark,
    Paragraph,
    Picture,
    PrintedRow,
    PrintedTable,
    Steps,
)
from rulewright.project.files import MARK
from rulewright.wording import Phrase, Run, joined, words

Data = dict[str, Any]

PAPERS = {"a4": (595.28, 841.89), "letter": (612.0, 792.0)}  # In points, as are all lengths here.
SMALLEST_TEXT = 7.0

_MARGIN = 26.0
_GUTTER = 12.0
_FOOTER_TEXT = 6.2
_CARD_LINE = 146.0
_LINE = 1.2  # In ems.
_BOLD, _ITALIC, _BREAKS = 1, 2, 4


@dataclass(frozen=True)
class Frame:
    """The measurements of a document's pages."""

    width: float
    height: float
    columns: int
    footer_lines: int

    @staticmethod
    def of(document: Document, measure: Measure) -> Frame:
        setup = document.setup
        width, height = PAPERS[setup.paper][:: -1 if setup.landscape else 1]
        lines = lines_of(
            str(document.credit), (width - 2 * _MARGIN) / _FOOTER_TEXT - 10 - measure(_running_title(document)), measure
        )
        return Frame(width, height, setup.columns, lines)

    @property
    def has_credit(self) -> bool:
        """A credit that is too long for a footer closes the text instead."""
        return self.footer_lines <= 4

    @property
    def bottom(self) -> float:
        return _MARGIN + 2 + _LINE * _FOOTER_TEXT * (self.footer_lines if self.has_credit else 1)

    @property
    def column_width(self) -> float:
        return (self.width - 2 * _MARGIN + _GUTTER) / self.columns - _GUTTER

    @property
    def column_height(self) -> float:
        return self.height - _MARGIN - self.bottom

    def pages_up_to(self, page: int, x: float, y: float) -> float:
        """How many pages' worth of columns come before a point."""
        column = int((x - _MARGIN + _GUTTER / 2) // (self.column_width + _GUTTER))
        return page - 1 + (column + (y - _MARGIN) / self.column_height) / self.columns


def _running_title(document: Document) -> str:
    return f"{document.title} · " if len(document.title) <= 40 else ""


class Typesetter:
    def __init__(self, document: Document, size: float, measure: Measure) -> None:
        self.document = document
        self.size = size
        self.measure = measure
        self.frame = Frame.of(document, measure)
        self.width = self.frame.column_width / size  # Of a column, in ems.
        self.lines = self.frame.column_height / size / _LINE  # That a column holds.

    def data(self) -> Data:
        """The columns of text come first, then whatever takes whole pages: large pictures and cards."""
        document, frame = self.document, self.frame
        flow: list[Data] = []
        plates: list[Data] = []
        for section in document.sections:
            inside = [data for note in section.notes for data in self._block(note, None)]
            entries = []
            for entry in section.entries:
                whole = [block for block in entry.blocks if self._takes_a_page(block)]
                plates += (self._plate(entry, block) for block in whole)
                entries += [] if whole else [entry]
            inside += self._paired(entries)
            if inside and section.title:
                flow.append({"kind": "section", **self._title(section.title, section.page)})
            flow += inside
        if not frame.has_credit:
            flow += self._block(Paragraph(document.credit, is_note=True), None)
        return {
            "title": self._text(words(document.title), frame.width / 18),
            "name": document.title,
            "subtitle": self._text(words(document.subtitle), frame.width / 12),
            "credit": self._text(document.credit if frame.has_credit else Phrase(), frame.width / 12),
            "running-title": _running_title(document),
            "generator": MARK,
            "size": self.size,
            "frame": vars(frame) | {"margin": _MARGIN, "bottom": frame.bottom, "gutter": _GUTTER},
            "spacing": {"padding": layout.PADDING, "gap": layout.GAP, "indent": layout.INDENT, "small": layout.SMALL},
            "footer-size": _FOOTER_TEXT,
            "flow": flow,
            "plates": plates,
        }

    def _paired(self, entries: list[Entry]) -> Iterator[Data]:
        """The entries in order, with two small tables side by side wherever that saves room."""
        half = copy(self)
        half.width = (self.width - 2 * layout.GAP) / 2
        narrow = [half._holds(entry) for entry in entries]
        shapes = [
            [(len(b.headings), len(b.rows)) for b in entry.blocks if isinstance(b, PrintedTable)] for entry in entries
        ]
        index = 0
        while index < len(entries):
            data, two = self._entry(entries[index]), entries[index : index + 2]
            # Two tables of one shape are usually twins, so they are not parted for the sake of the one before.
            twins_follow = (
                narrow[index + 1 : index + 3] == [True, True]
                and shapes[index] != shapes[index + 1] == shapes[index + 2]
            )
            if narrow[index : index + 2] == [True, True] and not twins_follow:
                pair = [half._entry(entry) for entry in two]
                apart = data["lines"] + self._entry(two[1])["lines"]
                if max(each["lines"] for each in pair) < min(0.9 * apart, 0.45 * self.lines):
                    data, index = {"kind": "pair", "entries": pair}, index + 1
            yield data
            index += 1

    def _holds(self, entry: Entry) -> bool:
        """Whether an entry is a table that needs no wrapping here, nor does its title."""
        table = entry.blocks[0] if entry.blocks else None
        is_brief = 1.16 * self.measure(entry.title) + self.measure(entry.page) + 0.5 < self.width and not entry.mark
        return isinstance(table, PrintedTable) and is_brief and layout.natural_width(table, self.measure) <= self.width

    def _entry(self, entry: Entry) -> Data:
        title = {**self._title(entry.title, entry.page), "mark": self._mark(entry.mark)}
        blocks: list[Data] = []
        if entry.summary:
            line = words(Run(f"{entry.title}:", bold=True), " ", entry.summary)
            blocks += (
                {**d, "kind": "summary", "page": title["page"]}
                for d in self._block(Paragraph(line, mark=entry.mark), None)
            )
        elif not (entry.blocks and isinstance(entry.blocks[0], PrintedTable)):
            blocks.append({"kind": "title", **title, "lines": 2})
        for block in entry.blocks:
            blocks += self._block(block, None if blocks else title)
        for above, below in pairwise(blocks):
            # A remark that opened a column without its table would seem to be about nothing.
            if above["kind"] == "band" and below["kind"] in ("paragraph", "note", "footnote"):
                above["leads"] = above["lines"] + below["lines"] < 0.6 * self.lines
        lines = sum(block["lines"] for block in blocks)
        traits = {"lines": lines, "whole": lines < 0.3 * self.lines, "minor": bool(entry.summary)}
        return {"kind": "entry", "name": entry.title, "blocks": blocks, **traits}

    def _block(self, block: Block, title: Data | None) -> Iterator[Data]:
        """A table that opens an entry takes its `title`, so as to repeat it wherever the table goes on."""
        match block:
            case Paragraph():
                lines = self._lines(block.text, block.mark)
                kind = "note" if block.is_note else "paragraph"
                yield {"kind": kind, "text": self._text(block.text), "mark": self._mark(block.mark), "lines": lines}
            case PrintedTable():
                yield from self._table(block, title)
            case Steps():
                for depth, step in block.walk():
                    label = Run(f"{step.label}{'.' if step.text else ''} ", bold=True) if step.label else ""
                    text = words(label, step.text)
                    lines = self._lines(text, step.mark) + 0.5
                    yield {
                        "kind": "step",
                        "number": step.number,
                        "text": self._text(text, max(self.width / 2, self.width - 1.5 * depth) - 3),
                        "page": self._text(words(step.page)),
                        "depth": min(depth, int(self.width / 3)),
                        "leads": bool(step.inner) and lines < 6,
                        "mark": self._mark(step.mark),
                        "lines": lines,
                    }
            case Picture():
                width = block.width * self._scale_in_column(block)
                yield {"kind": "picture", "svg": block.svg, "width": width, "lines": 0}
            case Deck():
                pass
            case _:
                assert_never(block)

    def _table(self, table: PrintedTable, title: Data | None) -> Iterator[Data]:
        table, closing = layout.tightened(table, self.width, self.measure)
        for index, band in enumerate(layout.arrange(table, self.width, self.measure, int(0.5 * self.lines))):
            if title and index == 1:
                title = title | {"title": [*title["title"], (" (continued)", 0)], "mark": []}
            if title and len(band) > 1:
                yield {"kind": "title", **title, "lines": 2}
            lines = band[0].lines + 2
            # Panels side by side are read down and then across, so a break in them would shuffle the rows.
            is_short = lines < (0.85 if len(band) > 1 else 0.5 if len(band[0].rows) <= 16 else 0.35) * self.lines
            panels = [self._panel(table, panel, title if len(band) == 1 else None) for panel in band]
            yield {"kind": "band", "panels": panels, "whole": is_short, "leads": False, "lines": lines}
        yield from self._block(Paragraph(closing), None) if closing else ()
        for note, letter in table.footnotes.items():
            yield {"kind": "footnote", "letter": letter, "text": self._text(note), "lines": self._lines(note, None)}

    def _panel(self, table: PrintedTable, panel: Panel, title: Data | None) -> Data:
        letters = table.footnotes
        rows = [self._row(table, panel, row, letters.get(row.footnote, "")) for row in panel.rows]
        headings = [
            (self._text(table.headings[column.index], column.width / layout.SMALL - 0.7), column.is_numeric)
            for column in panel.columns
        ]
        return {
            "title": title,
            "widths": [column.width for column in panel.columns],
            "pages": panel.pages,
            "across": self._text(table.across),
            "keys": sum(column.index < table.keys for column in panel.columns),
            "headings": headings,
            "beneath": self._text(table.headings[panel.beneath[-1]] if panel.beneath else Phrase()),
            "clumps": self._clumps(panel, rows),
        }

    def _clumps(self, panel: Panel, rows: list[Data]) -> list[Data]:
        """Rows that stay in one column: the first three, the last two, and a group's label with its first line."""
        clumps: list[Data] = []
        for index, row in enumerate(rows):
            is_tied = index and (index < 3 or index == len(rows) - 1 or panel.rows[index - 1].is_group)
            if not is_tied or clumps[-1]["lines"] + row["lines"] > 0.2 * self.lines:
                clumps.append({"rows": [], "lines": 0})
            clumps[-1]["rows"].append(row | {"striped": index % 2 == 0})
            clumps[-1]["lines"] += row["lines"]
        return [clump | {"whole": clump["lines"] <= 0.2 * self.lines} for clump in clumps]

    def _row(self, table: PrintedTable, panel: Panel, row: PrintedRow, letter: str) -> Data:
        cells, place = [], 0
        while place < len(panel.columns):
            column, span = panel.columns[place], layout.span_of(row, panel.columns, place)
            room = sum(each.width for each in panel.columns[place : place + span]) - 2 * layout.PADDING
            is_key = row.is_group or bool(panel.beneath)
            cell = row.cells[column.index].styled(bold=is_key and not place)
            figure = column.figure(cell, self.measure)
            cells.append(
                (self._text(cell, room - layout.INDENT * row.depth * (not place)), span, figure, column.is_numeric)
            )
            place += span
        proviso, inset = layout.proviso(panel, row)
        return {
            "cells": cells,
            "proviso": (self._text(proviso, panel.columns[-1].width - 2 * layout.PADDING), inset),
            "depth": row.depth,
            "letter": letter,
            "page": self._text(words(row.page), (panel.pages or panel.columns[-1].width) / layout.SMALL - 0.7),
            "beneath": self._text(layout.beneath(table, panel, row)),
            "mark": self._mark(row.mark),
            "lines": layout.row_lines(row, panel, self.measure),
        }

    def _takes_a_page(self, block: Block) -> bool:
        if isinstance(block, Picture):
            entries = [entry for section in self.document.sections for entry in section.entries]
            is_alone = all(any(isinstance(each, Picture | Deck) for each in entry.blocks) for entry in entries)
            is_tiny = block.text_size * self._scale_in_column(block) < SMALLEST_TEXT - 0.5
            return self.frame.columns == 1 or is_alone or is_tiny
        return isinstance(block, Deck)

    def _scale_in_column(self, picture: Picture) -> float:
        room = self.frame.column_height - 9 * self.size
        return min(self.frame.column_width / picture.width, room / picture.height, self.size / picture.text_size)

    def _plate(self, entry: Entry, block: Block) -> Data:
        title = {**self._title(entry.title, entry.page), "name": entry.title, "mark": self._mark(entry.mark)}
        if isinstance(block, Picture):
            return {"kind": "picture", **title, "svg": block.svg, "width": block.width, "height": block.height}
        assert isinstance(block, Deck)
        cards = [
            {
                "name": card.title,
                "title": self._text(words(card.title), 12),
                "fields": [(self._text(head, 7), self._text(value, 8)) for head, value in card.fields],
                "texts": [(self._text(head, 14), self._text(value, 14)) for head, value in card.texts],
                "mark": self._mark(card.mark),
                "largest": self._largest_text(card),
            }
            for card in block.cards
        ]
        return {"kind": "deck", **title, "cards": cards}

    def _largest_text(self, card: Card) -> float:
        """The size of text, in points, above which a card's longest words would stick out."""

        def longest(phrases: Iterable[Phrase]) -> float:
            return max((self.measure(word) for each in phrases for word in str(each).split()), default=0)

        heads = max((self.measure(str(head)) for head, _ in card.fields), default=0)
        beside = min(heads, 7) + longest(value for _, value in card.fields) + 1
        alone = longest([words(card.title), *(text for pair in card.texts for text in pair)])
        return max(10, _CARD_LINE / max(beside, 1.1 * alone))

    def _title(self, title: str, page: str) -> Data:
        return {"title": self._text(words(title), 0.8 * self.width - 1), "page": self._text(words(page))}

    def _mark(self, mark: Mark | None) -> list[tuple[str, int]]:
        return self._text(mark.phrase) if mark else []

    def _lines(self, text: Phrase, mark: Mark | None) -> float:
        return lines_of(str(joined([text, mark.phrase if mark else Phrase()], " ")), self.width - 2, self.measure)

    def _text(self, phrase: Phrase, room: float | None = None) -> list[tuple[str, int]]:
        """Runs with their style. A word that is wider than `room` may break anywhere, or it would stick out."""
        room = self.width - 3 if room is None else room
        text = str(phrase)
        wide = [word for word in layout.pieces_of(text) if self.measure(word) > room + 0.05] if len(text) > room else []
        runs = []
        for run in phrase.runs:
            for piece in re.split("( )", run.text) if wide else [run.text]:
                breaks = self.measure(piece) > room / 3 and any(word in piece or piece in word for word in wide)
                runs.append((piece.replace("\t", " "), _BOLD * run.bold | _ITALIC * run.italic | _BREAKS * breaks))
        return runs
