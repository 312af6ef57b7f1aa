"""Writes the reference as Markdown pages for MkDocs, with links, charts and flowcharts.

MkDocs reads a dialect of its own and lets HTML through, so every sign in the rules' text is written as an entity.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rulewright import model
from rulewright.documents.build import Press, flowcharts
from rulewright.documents.build.house import only_changes
from rulewright.documents.render.html import styled
from rulewright.documents.render.html_tables import loose_table
from rulewright.documents.render.markdown import Markdown
from rulewright.documents.render.site.links import Links, anchor
from rulewright.documents.render.site.odds import charts_of
from rulewright.documents.tree import Document, Entry, Mark, PrintedTable, Section, Setup, Steps
from rulewright.wording import Phrase, Run, Wording, joined, words
from rulewright.wording.names import distinct_title

_LONGEST_OPEN_LIST = 10
_UNTITLED = "More rules"


@dataclass(frozen=True)
class Page:
    file: str
    title: str
    markdown: str


@dataclass(frozen=True)
class Site:
    """Its titles and credit are HTML, since the theme prints them as they are."""

    title: str
    credit: str
    pages: tuple[Page, ...]

    @staticmethod
    def of(rules: model.RuleSet) -> Site:
        press = Press(rules, rules.contents)
        document = press.document(rules.title, press.whole(), Setup())
        sections = list(document.sections)
        if not sections or sections[0].title:
            sections.insert(0, Section("", ()))
        writer = _PageWriter(press, Links(press.rules, sections))
        pages = [Page("index.md", "Overview", "\n\n".join(writer.front_page(document, sections)))]
        for section, file in zip(sections[1:], writer.links.files[1:], strict=True):
            title = quoted(section.title or _UNTITLED)
            pages.append(Page(file, title, "\n\n".join([f"# {title}", *writer.contents(section)])))
        return Site(quoted(document.title), quoted(str(document.credit)), tuple(pages))


def quoted(text: str) -> str:
    """Text that shows as typed in Markdown, in HTML and in an attribute."""
    return re.sub(r"[\"#$&'*<=>\[\\\]^_`{|}~!]", lambda found: f"&#{ord(found[0])};", re.sub(r"[\0-\x1f]", " ", text))


class _PageWriter(Markdown):
    def __init__(self, press: Press, links: Links) -> None:
        self.press = press
        self.links = links

    def front_page(self, document: Document, sections: Sequence[Section]) -> Iterator[str]:
        yield f"# {quoted(document.title)}"
        yield from [f'<p class="subtitle">{quoted(document.subtitle)}</p>'] if document.subtitle else ()
        yield from self.contents(replace(sections[0], entries=()))
        changed = [e.subject for section in sections for e in section.entries if e.subject and only_changes(e)]
        if changed:
            yield "## What the house rules change {: #house-rule-list }"
            yield self.paragraph(words(self._titles(changed), "."))
        if sections[1:]:
            yield "## Sections {: #section-list }"
            named = zip(sections[1:], self.links.files[1:], strict=True)
            listed = "\n".join(f"- [{quoted(section.title or _UNTITLED)}]({file})" for section, file in named)
            yield f'<div class="sections" markdown data-search-exclude>\n{listed}\n</div>'
        yield from self.contents(replace(sections[0], notes=()))

    def contents(self, section: Section) -> Iterator[str]:
        yield from [f'<p class="subtitle">{quoted(section.page)}</p>'] if section.page else ()
        for note in section.notes:
            yield from self.block(note)
        for entry in section.entries:
            yield from self.entry(entry)

    def entry(self, entry: Entry, level: int = 2) -> Iterator[str]:
        """Even a minor entry has a heading, which is what a search finds and a link leads to."""
        subject = entry.subject
        assert subject is not None
        page = f" <cite data-search-exclude>{quoted(entry.page)}</cite>" if entry.page else ""
        label = f' data-toc-label="{quoted(entry.title)}"' if page else ""
        yield f"## {quoted(entry.title)}{page} {{: #{anchor(subject)}{' .minor' if entry.summary else ''}{label} }}"
        if entry.summary or entry.mark:
            yield f"{self.paragraph(entry.summary.capitalized())}{self.mark(entry.mark)}".strip()
        for block in entry.blocks:
            if isinstance(block, Steps) and any(
                isinstance(n, model.Step | model.If | model.Loop) for n in model.walk(subject)
            ):
                yield _figure(flowcharts.on_screen(self.press.writer, entry), "flowchart")
            yield from self.block(block, level)
        if isinstance(subject, model.Table) and subject.dice:
            for chart in charts_of(Wording(self.press.rules, subject, self.press.writer.known), subject):
                yield _figure(chart.svg(), "odds")
        uses = [used for used in self.links.uses(subject) if not isinstance(used, model.Fact)]
        lists = {"Facts it reads": self.links.facts(subject), "Uses": uses, "Used by": self.links.users(subject)}
        if lines := [self._references(name, found) for name, found in lists.items() if found]:
            yield "\n\n".join(['<div class="references" markdown data-search-exclude>', *lines, "</div>"])

    def table(self, table: PrintedTable) -> Iterator[str]:
        yield loose_table(table, self.text)
        yield from (f"<sup>{letter}</sup> {self.text(note)}" for note, letter in table.footnotes.items())

    def steps(self, steps: Steps) -> Iterator[str]:
        yield '<div class="steps" markdown>\n'
        yield from super().steps(steps)
        yield "\n</div>"

    def mark(self, mark: Mark | None) -> str:
        return f" <mark>{self.text(mark.phrase)}</mark>" if mark else ""

    def text(self, phrase: Phrase) -> str:
        return "".join(map(self._run, phrase.runs))

    def _run(self, run: Run) -> str:
        text, address = quoted(run.text), self.links.address(run.target) if run.target else ""
        return styled(run, f'<a href="{address}">{text}</a>' if address else text)

    def _references(self, name: str, found: Sequence[model.Declaration]) -> str:
        listed = self.text(self._titles(found))
        if len(found) <= _LONGEST_OPEN_LIST:
            return f"<b>{name}:</b> {listed}"
        return f"<details markdown>\n<summary>{name} ({len(found)})</summary>\n\n{listed}\n\n</details>"

    def _titles(self, found: Sequence[model.Declaration]) -> Phrase:
        """Titles may hold commas, so a dot parts them."""
        titles = (words(distinct_title(self.press.rules, each)).capitalized().referring_to(each) for each in found)
        return joined(titles, " · ")


def _figure(svg: str, kind: str) -> str:
    return f'<div class="picture {kind}" data-search-exclude>\n{svg}</div>'
