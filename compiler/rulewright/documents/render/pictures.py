"""Gives a document's drawings the look of its sheet. The text in a drawing is escaped, so only our tags ever match."""

from __future__ import annotations

import re
from dataclasses import replace
from html import escape, unescape

from rulewright.documents.render.layout import Measure
from rulewright.documents.render.palette import luminance
from rulewright.documents.tree import Block, Document, Entry, Picture

_PAINT = re.compile(r'\b(fill|stroke)="(#[0-9a-f]{6}|white|black)"')
_WHITE_ON_BLACK = re.compile(
    r'<\w+ [^>]*fill="black"[^>]*/>(?:\s*<[^>]*fill="none"[^>]*/>)*'
    r'(?:\s*<text [^>]*fill="white".*?</text>)+'
)
_LINE = re.compile(r'(<text [^>]*font-size=")([0-9.]+)("[^>]*textLength="([0-9.]+)"[^>]*>(.*?)</text>)')


def restyled(document: Document, family: str | None, measure: Measure | None = None) -> Document:
    """A browser fits each line to its stated length in any font. For Typst, `measure` shrinks those that are longer."""

    def block(each: Block) -> Block:
        if not isinstance(each, Picture):
            return each
        svg = _in_black_and_white(each.svg) if document.setup.black_and_white else each.svg
        return replace(each, svg=_in_font(svg, family, measure) if family else svg)

    def entry(each: Entry) -> Entry:
        return replace(each, blocks=tuple(map(block, each.blocks)))

    sections = (replace(section, entries=tuple(map(entry, section.entries))) for section in document.sections)
    return replace(document, sections=tuple(sections))


def _in_black_and_white(svg: str) -> str:
    def plain(found: re.Match[str]) -> str:
        light = luminance({"white": "#ffffff", "black": "#000000"}.get(found[2], found[2]))
        return f'{found[1]}="{"white" if light > (0.5 if found[1] == "fill" else 0.99) else "black"}"'

    def outlined(found: re.Match[str]) -> str:
        shape, _, text = found[0].partition("/>")
        shape = shape.replace('fill="black"', 'fill="white"') + ("" if ' stroke="' in shape else ' stroke="black"')
        return shape + "/>" + text.replace('fill="white"', 'fill="black"')

    return _WHITE_ON_BLACK.sub(outlined, _PAINT.sub(plain, svg))


def _in_font(svg: str, family: str, measure: Measure | None) -> str:
    def fitted(found: re.Match[str]) -> str:
        ems = measure(unescape(re.sub("<[^>]*>", "", found[5]))) if measure else 0
        ems *= 1.05 if "font-weight" in found[5] else 1
        return f"{found[1]}{min(float(found[2]), float(found[4]) / max(ems, 0.01)):.2f}{found[3]}"

    name = escape(re.sub(r"['\\\0-\x1f]", "", family))
    return _LINE.sub(fitted, svg.replace('font-family="', f"font-family=\"'{name}',", 1))
