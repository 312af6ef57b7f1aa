"""Renders a document as one HTML file with print styles. It loads nothing, and has no script."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import assert_never
from unicodedata import east_asian_width

from rulewright.documents.render import layout
from rulewright.documents.render.html_tables import cite, fitted_table
from rulewright.documents.render.typesetting import Frame
from rulewright.documents.tree import Block, Card, Deck, Document, Entry, Mark, Paragraph, Picture, PrintedTable, Steps
from rulewright.project.files import MARK
from rulewright.wording import Phrase, Run, words

_TEXT = 8.5  # In points, on paper.
_MOST_ROWS_KEPT_TOGETHER = 16
_WIDTHS = dict.fromkeys(" iljtfr.,:;'’()", 0.3) | dict.fromkeys("mwABCDGHKMNOQRUVWX", 0.75)


def to_html(document: Document) -> str:
    setup = document.setup
    width = Frame.of(document, _measure).column_width / _TEXT
    flow: list[str] = []
    plates: list[str] = []
    for section in document.sections:
        inside = [html for note in section.notes for html in _block(note, width)]
        for entry in section.entries:
            is_plate = any(_takes_a_page(block, width) for block in entry.blocks)
            (plates if is_plate else inside).append(_entry(entry, width))
        flow += [f"<h2>{escape(section.title)}{cite(section.page)}</h2>"] if section.title and inside else []
        flow += inside
    paper = f"{'A4' if setup.paper == 'a4' else 'letter'} {'landscape' if setup.landscape else 'portrait'}"
    lines = [
        "<!doctype html>",
        f"<!-- {MARK}. Edit the rules, not this file. -->",
        '<html><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(document.title)}</title>",
        f"<style>\n@page {{ size: {paper}; margin: 9mm; }}",
        f"@page cards {{ size: {paper.split()[0]} portrait; margin: 3mm; }}",
        f"@page tall {{ size: {paper.split()[0]} portrait; }} @page wide {{ size: {paper.split()[0]} landscape; }}",
        f":root {{ --columns: {setup.columns}; --column: {width:.1f}em; --text: {_TEXT}pt; }}",
        f"{Path(__file__).with_name('sheet.css').read_text(encoding='utf-8')}</style></head>",
        f'<body class="{"text" if flow else "plates"}">',
        f"<header><h1>{escape(document.title)}</h1><p>{escape(document.subtitle)}</p></header>",
        *(["<main>", *flow, "</main>"] if flow else []),
        *(f'<div class="plate">{plate}</div>' for plate in plates),
        f"<footer>{text_html(document.credit)}</footer>",
        "</body></html>\n",
    ]
    return "\n".join(lines)


def _takes_a_page(block: Block, width: float) -> bool:
    return block.width / block.text_size > 1.2 * width if isinstance(block, Picture) else isinstance(block, Deck)


def _entry(entry: Entry, width: float) -> str:
    if entry.summary:
        line = text_html(words(Run(f"{entry.title}:", bold=True), " ", entry.summary))
        head = f'<p class="summary">{line}{_mark(entry.mark)}{cite(entry.page)}</p>'
    else:
        head = f"<h3>{escape(entry.title)}{_mark(entry.mark)}{cite(entry.page)}</h3>"
    blocks = (html for block in entry.blocks for html in _block(block, width))
    return "\n".join(['<section class="minor">' if entry.summary else "<section>", head, *blocks, "</section>"])


def _block(block: Block, width: float) -> Iterator[str]:
    match block:
        case Paragraph():
            opening = '<p class="note">' if block.is_note else "<p>"
            yield f"{opening}{text_html(block.text)}{_mark(block.mark)}</p>"
        case PrintedTable():
            block, closing = layout.tightened(block, width, _measure)
            for band in layout.arrange(block, width, _measure):
                panels = (fitted_table(block, panel, text_html, width, _measure) for panel in band)
                kind = "band short" if len(band[0].rows) <= _MOST_ROWS_KEPT_TOGETHER else "band"
                yield f'<div class="{kind}">{"".join(panels)}</div>'
            yield from [f"<p>{text_html(closing)}</p>"] if closing else ()
            for note, letter in block.footnotes.items():
                yield f'<p class="note"><sup>{letter}</sup> {text_html(note)}</p>'
        case Steps():
            for depth, step in block.walk():
                label = (
                    f'<span class="number">{step.number}</span> <b>{escape(step.label)}{"." if step.text else ""}</b> '
                )
                line = f"{label if step.number else ''}{text_html(step.text)}{_mark(step.mark)}{cite(step.page)}"
                yield f'<p class="step" style="--depth:{depth}">{line}</p>'
        case Picture():
            said = escape(" ".join(f"{step.label} {step.text}".strip() for _, step in block.in_words.walk()))
            source = f"data:image/svg+xml;base64,{b64encode(block.svg.encode()).decode()}"
            way = "wide" if block.width > max(block.height, 545) else "tall"  # How to turn a page of its own.
            yield f'<img class="{way}" alt="{said}" style="width:{block.width / block.text_size:.1f}em" src="{source}">'
        case Deck():
            for start in range(0, len(block.cards), 9):
                yield f'<div class="cards">{"".join(map(_card, block.cards[start : start + 9]))}</div>'
        case _:
            assert_never(block)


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
