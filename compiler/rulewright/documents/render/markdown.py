"""Renders a document as Markdown. Every character of the rules' own text is escaped so that it shows as typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import assert_never

from rulewright.documents.render.layout import is_numeric
from rulewright.documents.tree import (
    Block,
    Deck,
    Document,
    Entry,
    Mark,
    Paragraph,
    Picture,
    PrintedRow,
    PrintedTable,
    Section,
    Steps,
)
from rulewright.project.files import MARK
from rulewright.wording import Phrase, Run, words

_SPECIAL = re.compile(r"[\\`*_\[\]{}|]|(?<![^ ])#+(?![^ ])|^#")
_SPECIAL_IN_COMMONMARK = re.compile(r"[\\`*\[\]|~]|<(?=\S)(?![=0-9])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_BLOCK = re.compile(r"^(?:[0-9]+(?=[.)](?: |$))|(?=[-+](?: |-|$)))")


def to_markdown(document: Document) -> str:
    return Markdown().document(document)


def escaped(text: str) -> str:
    """Text that any Markdown reader shows as it is."""
    text = re.sub(r"&(?=#?\w+;)", "&amp;", " ".join(text.splitlines()))
    text = _SPECIAL.sub(lambda found: "".join(f"\\{sign}" for sign in found[0]), text).replace("<", "&lt;")
    for sign, entity in (("$", "&#36;"), ("~", "&#126;")):
        text = text.replace(sign, entity) if text.count(sign) > 1 else text
    return text


def backslashed(text: str, keep: str = "") -> str:
    """Text for a CommonMark reader alone, with so few escapes that it also reads well raw. Signs in `keep` stay."""
    return _SPECIAL_IN_COMMONMARK.sub(lambda found: found[0] if found[0] in keep else f"\\{found[0]}", text)


class Markdown:
    """Each method gives paragraphs. A subclass can change how any part is written."""

    def document(self, document: Document) -> str:
        parts = [f"<!-- {MARK}. Edit the rules, not this file. -->", f"# {escaped(document.title)}"]
        parts += [self.text(words(document.subtitle).styled(italic=True))] if document.subtitle else []
        parts += (part for section in document.sections for part in self.section(section))
        parts += ["---", self.paragraph(document.credit)] if document.credit else []
        return "\n\n".join(parts) + "\n"

    def section(self, section: Section, level: int = 2) -> Iterator[str]:
        if section.title:
            yield f"{'#' * level} {escaped(section.title)}{_page(section.page)}"
        for note in section.notes:
            yield from self.block(note)
        for entry in section.entries:
            yield from self.entry(entry, level + 1)

    def entry(self, entry: Entry, level: int = 3) -> Iterator[str]:
        if entry.summary:
            line = self.paragraph(words(Run(f"{entry.title}:", bold=True), " ", entry.summary))
            yield f"{line}{_page(entry.page)}{self.mark(entry.mark)}"
        else:
            yield f"{'#' * level} {escaped(entry.title)}{_page(entry.page)}"
            yield from [self.mark(entry.mark).strip()] if entry.mark else ()
        for block in entry.blocks:
            yield from self.block(block, level)

    def block(self, block: Block, level: int = 3) -> Iterator[str]:
        match block:
            case Paragraph():
                yield f"{self.paragraph(block.text)}{self.mark(block.mark)}".strip()
            case PrintedTable():
                yield from self.table(block)
            case Steps():
                yield "\n".join(self.steps(block))
            case Picture():
                yield from self.picture(block)
            case Deck():
                for card in block.cards:
                    yield f"{'#' * (level + 1)} {escaped(card.title)}"
                    lines = [words(heading.styled(bold=True), ": ", text) for heading, text in card.fields + card.texts]
                    yield from ["\n".join(f"- {self.paragraph(line)}" for line in lines)] if lines else ()
                    yield from [self.mark(card.mark).strip()] if card.mark else ()
            case _:
                assert_never(block)

    def picture(self, picture: Picture) -> Iterator[str]:
        yield from [f"```mermaid\n{picture.mermaid}\n```"] if picture.mermaid else ()
        yield from self.block(picture.in_words)

    def table(self, table: PrintedTable) -> Iterator[str]:
        letters = table.footnotes
        lead = words(table.across, ": ") if table.across else Phrase()
        headings = [self.text(words(lead if i == table.keys else "", h)) for i, h in enumerate(table.headings)]
        rules = ["--:" if is_numeric(row.cells[i] for row in table.rows) else ":--" for i in range(len(headings))]
        lines = [headings, rules, *(self._cells(row, letters.get(row.footnote, "")) for row in table.rows)]
        pages = [escaped(row.page) for row in table.rows]
        marks = [self.mark(row.mark).strip() for row in table.rows]
        for heading, cells in (("Page", pages), ("House rule", marks)):
            for line, cell in zip(lines, [heading, ":--", *cells], strict=True) if any(cells) else ():
                line.append(cell)
        yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
        yield from (f"({letter}) {self.text(note)}" for note, letter in letters.items())

    def steps(self, steps: Steps) -> Iterator[str]:
        for depth, step in steps.walk():
            label = Run(f"{step.number}. {step.label}{'.' if step.text else ''}", bold=True) if step.number else ""
            line = self.paragraph(words(label, " " if label and step.text else "", step.text))
            yield f"{'    ' * depth}- {f'{line}{_page(step.page)}{self.mark(step.mark)}'.strip()}"

    def mark(self, mark: Mark | None) -> str:
        return f" {self.text(mark.phrase.styled(italic=True))}" if mark else ""

    def paragraph(self, phrase: Phrase) -> str:
        """Text at the start of a line, where more characters have a meaning."""
        text = _OPENS_A_BLOCK.sub(r"\g<0>\\", self.text(phrase).lstrip())
        return re.sub("^• ", "- ", re.sub("^>", "&gt;", text))

    def text(self, phrase: Phrase) -> str:
        styles = groupby(phrase.runs, lambda run: (run.bold, run.italic))
        groups = [(style, escaped("".join(run.text for run in runs))) for style, runs in styles]
        return "".join(_styled(groups, index) for index in range(len(groups)))

    def _cells(self, row: PrintedRow, letter: str) -> list[str]:
        first = self.text(row.cells[0].styled(bold=row.is_group))
        return [f"{'&emsp;' * row.depth}{first}{f' ({letter})' if letter else ''}", *map(self.text, row.cells[1:])]


def _styled(groups: Sequence[tuple[tuple[bool, bool], str]], index: int) -> str:
    """Emphasis in stars; or in tags, where a neighbour would keep the stars from being read."""
    (bold, italic), text = groups[index]
    core = text.strip()
    if not core or not (bold or italic):
        return text
    before = (groups[index - 1][1] if index else "") + text[: len(text) - len(text.lstrip())]
    after = text[len(text.rstrip()) :] + (groups[index + 1][1] if index + 1 < len(groups) else "")
    is_plain_after = index + 1 == len(groups) or groups[index + 1][0] == (False, False)
    if before[-1:] in ("", " ") and (after[:1] in ("", " ") or is_plain_after and after[0] in ".,:;)"):
        opening = closing = "*" * (2 * bold + italic)
    else:
        opening, closing = (
            ("<b>" if bold else "") + ("<i>" if italic else ""),
            ("</i>" if italic else "") + ("</b>" if bold else ""),
        )
    return text.replace(core, f"{opening}{core}{closing}", 1)


def _page(page: str) -> str:
    return f" ({escaped(page)})" if page else ""
