"""Turns the Markdown and HTML in a cell into plain text on one line."""

from __future__ import annotations

import html
import re
from functools import cache

from markdown_it import MarkdownIt

_BREAKS = "br|p|div|li|ul|ol|h[1-6]|hr|tr|td|th|table|thead|tbody|blockquote|section|dl|dt|dd|center"
_SPANS = "a|b|i|u|s|em|strong|span|font|sup|sub|small|big|code|img|mark|del|ins|abbr|cite|kbd|nobr|wbr|strike"
# Only real tags are markup: `<name of patron>` is a blank for the reader to fill in.
_ATTRIBUTES = r"(?:\s[^<>=]*=[^<>]*|\s*/?)"
_BREAK = re.compile(rf"(?:</?(?:{_BREAKS}){_ATTRIBUTES}>\s*)+", re.IGNORECASE)
_SPAN = re.compile(rf"</?(?:{_SPANS}){_ATTRIBUTES}>|<!--[^<>]*-->", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*[/#.][^()\s]*\)")
WIKI_LINK = re.compile(r"(?<!\\)!?\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_ROLLER = re.compile(r"^dice(?:-mod)?: *")
_UNSEEN = re.compile("[\u200b\ufeff\u2060\xad\ud800-\udfff]|\x1b\\[[0-9;]*m")
_SPACE = re.compile("[\x00-\x1f\x7f-\xa0\u2007\u202f\u2028\u2029]")
_MARKED = re.compile(r"[\\`*_\[<&~]")
_LONGEST_MARKED = 20_000  # The Markdown parser is too slow on a cell of millions of brackets.


def one_line(text: str) -> str:
    """Text without line breaks, control characters or invisible marks."""
    if text.isprintable():
        return text.strip()
    text = _UNSEEN.sub("", text)
    return " ".join(filter(None, (part.strip() for part in _SPACE.split(text))))


def from_html(text: str) -> str:
    if "<" in text:
        text = _without_tags(text)
    return one_line(_ENTITY.sub(lambda found: html.unescape(found[0]), text) if "&" in text else text)


def from_typed(text: str) -> str:
    """The text of a cell that is not meant as Markdown, where an asterisk is an asterisk but a link is still a link."""
    return from_html(_LINK.sub(r"\1", text) if "](" in text else text)


def from_markdown(text: str) -> str:
    if not _MARKED.search(text) or len(text) > _LONGEST_MARKED:
        return from_typed(text)
    # Markdown would read the signs in `2*3*4` as italics.
    text = re.sub(r"(?<=[0-9])\*(?=[0-9])", r"\\*", WIKI_LINK.sub(r"\1", text))
    parts = []
    for token in _parser().parseInline(text)[0].children or ():
        if token.type == "html_inline":
            parts.append(_without_tags(token.content))
        elif token.type == "code_inline":
            parts.append(_ROLLER.sub("", token.content))
        else:
            parts.append(token.content)
    return one_line("".join(parts))


def _without_tags(text: str) -> str:
    return _BREAK.sub("\n", _SPAN.sub("", text))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # Only the words of a link are kept.
    return parser
