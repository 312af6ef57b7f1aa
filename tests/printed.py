"""Compiles rules from text, and reads back what each printed form shows."""

from html.parser import HTMLParser
from io import BytesIO
from pathlib import Path
from textwrap import dedent

from markdown_it import MarkdownIt
from pypdf import PdfReader

from rulewright.documents.render.html import to_html
from rulewright.documents.render.markdown import to_markdown
from rulewright.documents.render.pdf import to_pdf
from rulewright.project import compile_rules

EXAMPLES = Path(__file__).parent / "examples"


def rules_from(folder, text, name="game"):
    path = folder / f"{name}.rules"
    path.write_text(dedent(text).lstrip(), encoding="utf-8")
    return compile_rules(path).require()


def squeezed(text):
    """Text without any spacing, since a page may break a line anywhere."""
    return "".join(str(text).replace("\u2060", "").split())


def pdf_pages(pdf):
    return [squeezed(page.extract_text()) for page in PdfReader(BytesIO(pdf)).pages]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data if self.tags[-1:] not in (["style"], ["title"]) else ""


def page_of(document, form):
    if form == "html":
        return Page(to_html(document))
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(to_markdown(document)))


def shown(document, form):
    """All that a reader sees in one form: pdf, html or md."""
    return "".join(pdf_pages(to_pdf(document))) if form == "pdf" else squeezed(page_of(document, form).text)
