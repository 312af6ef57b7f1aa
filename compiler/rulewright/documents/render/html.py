"""Renders a document as one HTML file with print styles. It loads nothing, and has no script."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from itertools import accumulate
from typing import NamedTuple, assert_never
from unicodedata import east_asian_width

from rulewright.documents.render import layout
from rulewright.documents.render.frame import CardPage, Frame
from rulewright.documents.render.html_style import TEXT, css_name, data_url, style_of
from rulewright.documents.render.html_tables import cite, fitted_table, table_parts
from rulewright.documents.render.pictures import restyled
from rulewright.documents.tree import (
    Block,
    Card,
    Deck,
    Document,
    Entry,
    Mark,
    Paragraph,
    Picture,
    PrintedTable,
    Section,
    Steps,
)
from rulewright.project.files import MARK
from rulewright.wording import Phrase, Run, words

_MOST_ROWS_KEPT_TOGETHER = 12
_CLEAN = ("", "")
_WIDTHS = dict.fromkeys(" iljtfr.,:;'’()", 0.3) | dict.fromkeys("mwABCDGHKMNOQRUVWX", 0.75)


class _Part(NamedTuple):
    """Some HTML, and about how many lines it takes."""

    html: str
    lines: float = 0
    seam: tuple[str, str] | None = None  # If the tail may start here, the tags to close before it and open again.
    is_wide: bool = False


def to_html(document: Document) -> str:
    """Raises Problem if the sheet's font or logo cannot be had. Typst is loaded only to read those."""
    setup, family, logo = document.setup, None, ""
    if setup.font:
        from rulewright.documents.render.families import family_of

        family = family_of(setup.font)
    if setup.logo:
        from rulewright.documents.render.logos import logo_png

        logo = data_url("image/png", logo_png(setup.logo, setup.black_and_white))
    writer = _Writer(restyled(document, css_name(family) if family else None))
    footer = f"<footer>{text_html(document.credit)}</footer>"
    flow, plates = writer.flow(footer), writer.plates()
    kinds = ["text" if flow else "plates", *["plain"] * setup.black_and_white]
    emblem = f'<img alt="" src="{logo}">' if logo else ""
    lines = [
        "<!doctype html>",
        f"<!-- {MARK}. Edit the rules, not this file. -->",
        '<html><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(document.title)}</title>",
        f"<style>\n{style_of(setup, writer.frame, writer.cards, family)}",
        *([f"article {{ background-image: url({logo}); }}"] if logo and writer.cards else []),
        f'</style></head><body class="{" ".join(kinds)}">',
        f"<header><h1>{emblem}{escape(document.title)}</h1><p>{escape(document.subtitle)}</p></header>",
        *(["<main>", *flow, "</main>"] if flow else []),
        *(f'<div class="plate">{plate}</div>' for plate in plates),
        *([] if flow else [footer]),
        "</body></html>\n",
    ]
    return "\n".join(lines)


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.frame = Frame.of(document, _measure)
        self.entries = [entry for section in document.sections for entry in section.entries]
        has_cards = any(isinstance(block, Deck) for entry in self.entries for block in entry.blocks)
        self.cards = CardPage.of(document) if has_cards else None

    def plates(self) -> list[str]:
        return ["\n".join(part.html for part in self._entry(entry)) for entry in self.entries if self._is_plate(entry)]

    def flow(self, footer: str) -> list[str]:
        """The browser breaks the pages, so the last lines go in a tail that it keeps whole: the last page has those."""
        parts = [part for section in self.document.sections for part in self._section(section)]
        html = [part.html for part in parts]
        column, count = self.frame.column_height / TEXT / 1.25, self.frame.columns
        left = list(accumulate(part.lines for part in reversed(parts)))[::-1]
        least = min(0.28 * count, 0.65) * column
        starts = [(at, part.seam) for at, part in enumerate(parts) if part.seam and left[at] >= least]
        if not starts or left[0] < 0.6 * count * column:
            return [*html, footer] if html else []
        clean = [(at, seam) for at, seam in starts if not seam[0] and left[at] < least + 0.3 * column]
        at, (closing, opening) = (clean or starts)[-1]
        kind = "tail spanning" if any(part.is_wide for part in parts[at:]) else "tail"
        return [*html[:at], f'{closing}<div class="{kind}">{opening}', *html[at:], footer, "</div>"]

    def _section(self, section: Section) -> list[_Part]:
        entries = [entry for entry in section.entries if not self._is_plate(entry)]
        parts = [part for note in section.notes for part in self._block(note, self.frame.column_width / TEXT)]
        parts += (part for entry in entries for part in self._entry(entry))
        if not (section.title and parts):
            return parts
        first = parts[0]._replace(seam=None)
        kind = ' class="spanning"' if first.is_wide else ""
        return [_Part(f"<h2{kind}>{escape(section.title)}{cite(section.page)}</h2>", 2.5, _CLEAN), first, *parts[1:]]

    def _width(self, entry: Entry) -> float:
        return (self.frame.text_width if entry.is_wide else self.frame.column_width) / TEXT

    def _is_plate(self, entry: Entry) -> bool:
        pictures = (block for block in entry.blocks if isinstance(block, Picture))
        is_large = any(picture.width / picture.text_size > 1.2 * self._width(entry) for picture in pictures)
        return is_large or any(isinstance(block, Deck) for block in entry.blocks)

    def _entry(self, entry: Entry) -> Iterator[_Part]:
        kind = ' class="spanning"' if entry.is_wide else ' class="minor"' if entry.summary else ""
        width, end = self._width(entry), f"{_mark(entry.mark)}{cite(entry.page)}"
        line = words(Run(f"{entry.title}:", bold=True), " ", entry.summary)
        head = (
            f'<p class="summary">{text_html(line)}{end}</p>'
            if entry.summary
            else f"<h3>{escape(entry.title)}{end}</h3>"
        )
        yield _Part(f"<section{kind}>{head}", _lines(line, width) + 0.5, _CLEAN, entry.is_wide)
        for index, part in enumerate(part for block in entry.blocks for part in self._block(block, width)):
            seam = (f"{part.seam[0]}</section>", f"<section{kind}>{part.seam[1]}") if part.seam and index > 1 else None
            yield part._replace(seam=seam, is_wide=entry.is_wide)
        yield _Part("</section>")

    def _block(self, block: Block, width: float) -> Iterator[_Part]:
        match block:
            case Paragraph():
                opening = '<p class="note">' if block.is_note else "<p>"
                yield _Part(
                    f"{opening}{text_html(block.text)}{_mark(block.mark)}</p>", _lines(block.text, width), _CLEAN
                )
            case PrintedTable():
                yield from _table(block, width)
            case Steps():
                for depth, step in block.walk():
                    label = (
                        f'<span class="number">{step.number}</span> <b>{escape(step.label)}{"." * bool(step.text)}</b> '
                    )
                    line = f"{label if step.number else ''}{text_html(step.text)}{_mark(step.mark)}{cite(step.page)}"
                    yield _Part(f'<p class="step" style="--depth:{depth}">{line}</p>', _lines(step.text, width), _CLEAN)
            case Picture():
                yield _Part(self._picture(block), block.height / block.text_size / 1.25)
            case Deck():
                assert self.cards
                for start in range(0, len(block.cards), self.cards.holds):
                    cards = "".join(map(_card, block.cards[start : start + self.cards.holds]))
                    yield _Part(f'<div class="cards">{cards}</div>')
            case _:
                assert_never(block)

    def _picture(self, picture: Picture) -> str:
        said = escape(" ".join(f"{step.label} {step.text}".strip() for _, step in picture.in_words.walk()))
        upright = min(self.frame.width, self.frame.height) - 2 * self.frame.margin
        way = "wide" if picture.width > max(picture.height, upright) else "tall"  # How to turn a page of its own.
        shape = f'class="picture {way}" style="width:{picture.width / picture.text_size:.1f}em"'
        if self.document.setup.font:  # An image cannot use the page's fonts.
            return picture.svg.replace("<svg ", f'<svg {shape} aria-label="{said}" ', 1)
        return f'<img {shape} alt="{said}" src="{data_url("image/svg+xml", picture.svg.encode())}">'


def _table(table: PrintedTable, width: float) -> Iterator[_Part]:
    table, closing = layout.tightened(table, width, _measure)
    for first, *others in layout.arrange(table, width, _measure, 2 * _MOST_ROWS_KEPT_TOGETHER):
        # Panels side by side are read down and then across, so a break in them would shuffle the rows.
        if others or len(first.rows) <= _MOST_ROWS_KEPT_TOGETHER and first.lines < 2 * _MOST_ROWS_KEPT_TOGETHER:
            panels = (fitted_table(table, panel, text_html, width, _measure) for panel in (first, *others))
            lines = 1 + sum(layout.row_lines(row, first, _measure) + 0.2 for row in first.rows)
            yield _Part(f'<div class="band short">{"".join(panels)}</div>', lines, _CLEAN)
            continue
        head, *rows = table_parts(table, first, text_html, width, _measure)
        yield _Part(f'<div class="band">{head}', 1)
        for index, (html, row) in enumerate(zip(rows, first.rows, strict=True)):
            is_inner = min(index, len(rows) - index) >= layout.FEWEST_ROWS
            seam = ("</table></div>", f'<div class="band">{head}') if is_inner else None
            yield _Part(html, layout.row_lines(row, first, _measure) + 0.2, seam)
        yield _Part("</table></div>")
    if closing:
        yield _Part(f"<p>{text_html(closing)}</p>", _lines(closing, width))
    for note, letter in table.footnotes.items():
        yield _Part(f'<p class="note"><sup>{letter}</sup> {text_html(note)}</p>', _lines(note, width))


def _lines(text: Phrase, width: float) -> float:
    return layout.lines_of(str(text), 1.1 * width, _measure) + 0.2


def _card(card: Card) -> str:
    texts = [words(name.styled(bold=True), ": ", text) if len(card.texts) > 1 else text for name, text in card.texts]
    extra = [card.mark.phrase] if card.mark else []

    def height(points: float) -> float:
        ems = 145 / points
        lines = sum(layout.lines_of(str(text), ems, _measure) + 0.5 for text in (*texts, *extra))
        for name, value in card.fields:
            lines += 0.3 + max(layout.lines_of(str(t), ems * s, _measure) for t, s in ((name, 0.38), (value, 0.55)))
        return 1.25 * points * (lines + 1 + 1.2 * layout.lines_of(card.title, ems / 1.3, _measure))

    points = next((half / 2 for half in range(24, 12, -1) if height(half / 2) < 220), 6)
    fields = "".join(
        f"<tbody><tr><th>{text_html(name)}</th><td>{text_html(value)}</td></tr></tbody>" for name, value in card.fields
    )
    prose = "".join(f"<p>{text_html(text)}</p>" for text in texts)
    body = f"<h4>{escape(card.title)}</h4><table>{fields}</table>{prose}{_mark(card.mark)}"
    return f'<article style="font-size:{points}pt">{body}</article>\n'


def text_html(phrase: Phrase) -> str:
    return "".join(styled(run, escape(run.text)) for run in phrase.runs)


def styled(run: Run, html: str) -> str:
    html = f"<i>{html}</i>" if run.italic else html
    return f"<b>{html}</b>" if run.bold else html


def _mark(mark: Mark | None) -> str:
    return f" <mark>{text_html(mark.phrase)}</mark>" if mark else ""


def _measure(text: str) -> float:
    """A guess on the wide side, since the browser chooses the font."""
    return sum(_WIDTHS.get(letter, 1 if east_asian_width(letter) in "WF" else 0.56) for letter in text)
