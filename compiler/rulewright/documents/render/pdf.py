"""Renders a document as a PDF, through Typst. The same document gives the same bytes.

Nothing is clipped or dropped: a sheet that cannot fit its pages, a card that cannot hold its text and a character
that no font has each raise a Problem instead.
"""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from math import ceil, floor
from pathlib import Path

import typst

from rulewright.base.diagnostics import Diagnostic, Problem, listing
from rulewright.base.source import Span
from rulewright.documents.render.fonts import MissingCharacters, Typeface, typeface_for
from rulewright.documents.render.typesetting import SMALLEST_TEXT, Frame, Typesetter
from rulewright.documents.tree import Document

_USUAL_TEXT = 9.0
_SIZE_STEP = 0.2
_ENDS = """(
  ends: query(<end>).map(end => {
    let (page, x, y) = end.location().position()
    (end.value, page, x.pt(), y.pt())
  }),
  overfull: query(<overfull>).map(card => card.value),
)"""


def to_pdf(document: Document, warn: Callable[[Diagnostic], object] = lambda _: None) -> bytes:
    """The PDF. `warn` is told when a variant has pushed its base's sheet past the pages that it should have."""
    face = _typeface(document)
    limit = document.setup.pages
    proof = _fitted(document, face, limit) if limit else _proof(document, face, _USUAL_TEXT)
    if limit and proof.pages > limit:
        problem = _too_long(document, proof, limit)
        if not document.setup.may_run_over:
            hint = "Allow more pages, take something off the sheet, or try another number of columns."
            raise Problem("sheet-overflow", document.span, problem, hint)
        hint = "It is printed on more pages. To choose what to leave out, write a `replace sheet` in the variant."
        warn(Diagnostic("sheet-overflow", document.span, problem, hint, severity="warning"))
        proof = _fitted(document, face, proof.pages)
    if proof.overfull:
        names = listing([f'"{name}"' for name in proof.overfull])
        message = f"The text of {names} does not fit on a card, even at 6 pt."
        raise Problem("card-overflow", document.span, message, "Shorten it, or print the choice as a table.")
    pdf = proof.compiler.compile(_template(), format="pdf", timestamp=0, pdf_tags=False)
    assert isinstance(pdf, bytes)
    return pdf


@dataclass(frozen=True)
class _Proof:
    """A document laid out at one size."""

    compiler: typst.Compiler
    size: float
    ends: list[tuple[str, float]]  # Each entry, with how many pages are full where it ends.
    plates: int  # The pages that pictures and cards have to themselves.
    overfull: list[str]

    @property
    def length(self) -> float:
        return self.ends[-1][1] if self.ends else 0

    @property
    def pages(self) -> int:
        return ceil(self.length - 1e-4) + self.plates


def _fitted(document: Document, face: Typeface, limit: int) -> _Proof:
    """The largest text that fits, or the smallest allowed. Length grows nearly with the square of the size."""
    sizes = [
        round(SMALLEST_TEXT + n * _SIZE_STEP, 1) for n in range(round((_USUAL_TEXT - SMALLEST_TEXT) / _SIZE_STEP) + 1)
    ]
    best, size = None, 8.4
    while True:
        proof = _proof(document, face, size)
        fits = proof.pages <= limit
        best = proof if fits else best
        sizes = [other for other in sizes if (other > size if fits else other < size)]
        wanted = size * (max(0.1, limit - proof.plates) / max(0.01, proof.length)) ** 0.55
        if not sizes or (fits and wanted < size + 1.5 * _SIZE_STEP):
            return best or proof
        size = max((other for other in sizes if other <= wanted), default=sizes[0])


def _proof(document: Document, face: Typeface, size: float) -> _Proof:
    data = Typesetter(document, size, cache(face.measure)).data()
    compiler = typst.Compiler(_template(), font_paths=face.fonts, sys_inputs={"data": json.dumps(data)})
    found = json.loads(compiler.eval(_ENDS))
    frame = Frame.of(document, face.measure)
    ends = [(name, frame.pages_up_to(*place)) for name, *place in found["ends"]]
    plates = sum(ceil(len(plate["cards"]) / 9) if "cards" in plate else 1 for plate in data["plates"])
    return _Proof(compiler, size, ends, plates, found["overfull"])


def _too_long(document: Document, proof: _Proof, limit: int) -> str:
    room = limit - proof.plates
    over = (proof.length - room) * document.setup.columns
    amount = f"{over:.1f} columns" if over >= 1 else f"{max(1, floor(over * 100))}% of a column"
    left = [f'"{name}"' for name, end in proof.ends if name and end > room]
    message = f'"{document.title}" does not fit on {limit} page{"s" if limit > 1 else ""}, even at {proof.size:g} pt.'
    if room < 1:
        return f"{message} It needs {proof.pages}, of which its pictures and cards take {proof.plates}."
    return f"{message} It is over by {amount}{f', which would hold {listing(left, most=6)}' if left else ''}."


def _typeface(document: Document) -> Typeface:
    data = Typesetter(document, _USUAL_TEXT, lambda text: len(text) / 2).data()
    try:
        return typeface_for("".join(_strings(data)))
    except MissingCharacters as error:
        letters = error.characters
    named = [
        f"{f'“{c}” ' if c.isprintable() else ''}(U+{ord(c):04X} {unicodedata.name(c, '')}".rstrip() + ")"
        for c in letters
    ]
    places = (Span(file.source, at, at + 1) for file in document.sources if (at := file.text.find(letters[0])) >= 0)
    hint = "Install a font that has it, such as one of the Noto fonts; or print to .html, which uses the browser's."
    message = f"No font on this computer has {listing(named, 'or')}, so it cannot be printed."
    raise Problem("missing-character", next(places, document.span), message, hint)


def _strings(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list | tuple):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _strings(part)


@cache
def _template() -> bytes:
    return Path(__file__).with_name("sheet.typ").read_bytes()
