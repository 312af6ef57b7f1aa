"""Finds the tables in a Markdown page, each with the heading above it.

Rows are split here and not by the Markdown parser, which drops a row's extra cells in silence and passes over a table
whose rule has the wrong number of columns.
"""

from __future__ import annotations

import re
from html.parser import HTMLParser

from rulewright.base.source import LINE_BREAK
from rulewright.exchange.found import MOST_COLUMNS, Block, FoundRow, Report
from rulewright.exchange.readers.markup import WIKI_LINK, from_markdown, one_line

_QUOTE = re.compile(r"^(?:\s*>(?![=0-9]))*\s*")
_CELL = re.compile(r"((?:[^|\\]|\\.?)*+)(\||$)")
_HEADING = re.compile(r"#{1,6}\s+(.*)|#{2,6}(\w.*)")
_CAPTION = re.compile(r"(\*\*|__)((?:(?!\1).)+)\1:?|(?:Table|title): +(.+)")
_RULE_MARKS = " \t|:+=-–—"


def has_table(text: str) -> bool:
    """Whether a text holds a table that can only be Markdown or HTML."""
    lines = (_QUOTE.sub("", line) for line in LINE_BREAK.split(text))
    return any(_is_rule(line) or line.lower().startswith(("<table", "| ")) for line in lines)


def read_markdown(report: Report) -> list[Block]:
    lines = [_QUOTE.sub("", line.replace("\ufeff", "")).rstrip() for line in LINE_BREAK.split(report.source.text)]
    blocks: list[Block] = []
    title, index, follows_table = "", 0, False
    last_closing = max((index for index, line in enumerate(lines) if "-->" in line), default=-1)
    while index < len(lines):
        line, end = lines[index], index + 1
        if re.match("<table[ >]", line, re.IGNORECASE):
            end = next((n + 1 for n in range(index, len(lines)) if "</table>" in lines[n].lower()), len(lines))
            blocks += _HtmlTables(title, index).read("\n".join(lines[index:end]))
        elif line.startswith("<!--") and index <= last_closing:
            end = next((n + 1 for n in range(index, len(lines)) if "-->" in lines[n]), end)
        elif _is_row(line):
            end = _end_of_table(lines, index)
            ruled = any(map(_is_rule, lines[index:end]))
            if ruled or line.startswith("|"):
                rows = _rows(lines, index, end, report)
                if follows_table and not ruled:
                    blocks[-1].rows += rows
                else:
                    blocks.append(Block(rows, title, is_ruled=ruled))
                index, follows_table = end, True
                continue
        elif found := _HEADING.fullmatch(line) or _CAPTION.fullmatch(line):
            words = from_markdown(re.sub(r"\s#+$|\{[#:][^{}]*\}$", "", found[found.lastindex or 0]))
            title = re.sub(r"^Table[-:] +", "", words).strip(' ":')
        elif len(line) > 2 and not line.strip("=-") and index and lines[index - 1] and ":" not in lines[index - 1]:
            title = title if _is_row(lines[index - 1]) else from_markdown(lines[index - 1])
        index, follows_table = end, follows_table and not line
    return blocks


def _is_rule(line: str) -> bool:
    """Whether a line only rules off rows. Cells that each hold a lone dash make a row, unless they touch the bars."""
    return (
        ("|" in line or "-+-" in line)
        and not line.strip(_RULE_MARKS)
        and bool(re.search(r"--|==|[|:]-|-[|:]|- \| -", line))
    )


def _is_row(line: str) -> bool:
    return ("|" in WIKI_LINK.sub("", line).replace("\\|", "") or _is_rule(line)) and not re.match("#+ +[^| ]", line)


def _end_of_table(lines: list[str], index: int) -> int:
    """A row that was wrapped does not end its table."""
    end = index + 1
    while end < len(lines) and (_is_row(lines[end]) or _is_wrapped(lines, end)):
        end += 1
    return end


def _is_wrapped(lines: list[str], index: int) -> bool:
    """Whether a line is the rest of a row that lacks its closing bar, in a table whose other rows have one."""
    line, above, other = lines[index], lines[index - 1], lines[max(0, index - 2)]
    is_open = above.startswith("|") and not above.endswith("|") and other.endswith("|")
    return is_open and bool(line) and not line.startswith(("|", "#"))


def _rows(lines: list[str], start: int, end: int, report: Report) -> list[FoundRow]:
    joined: list[tuple[int, str]] = []
    for index in range(start, end):
        if joined and _is_wrapped(lines, index):
            report.guess(index + 1, "This line is read as the rest of the row above it.")
            joined[-1] = joined[-1][0], f"{joined[-1][1]} {lines[index]}"
        elif not _is_rule(lines[index]):
            joined.append((index + 1, lines[index]))
    # In a table without outer bars, a bar that opens a line follows an empty cell.
    outer = 2 * sum(line.startswith("|") for _, line in joined) >= len(joined)
    rows = []
    for number, line in joined:
        line = WIKI_LINK.sub(r"\1", line) if "[[" in line else line
        if line.count("|") > 2 * MOST_COLUMNS and line.count("|") - line.count("\\|") > MOST_COLUMNS:
            raise report.too_large(f"{MOST_COLUMNS} columns")
        cells = [found[1] for found in _CELL.finditer(line.removeprefix("|") if outer else line) if found[0]]
        rows.append(FoundRow(cells, number))
    _keep_bars(rows, report)
    return [FoundRow([from_markdown(_bars_in_code(cell.strip())) for cell in row.cells], row.place) for row in rows]


def _keep_bars(rows: list[FoundRow], report: Report) -> None:
    """Where a few rows have more cells than the first, their last cell holds a bar that was not escaped."""
    width = len(rows[0].cells) if rows else 0
    long = [row for row in rows if "".join(row.cells[width:]).strip()]
    for row in long if width > 1 and 2 * len(long) < len(rows) - 1 + (len(rows) > 2) else ():
        row.cells[width - 1 :] = ["\\|".join(row.cells[width - 1 :])]
        report.guess(row.place, "This row has more cells than the heading, so its last bar is read as text.")


def _bars_in_code(cell: str) -> str:
    """Backslashes are plain text between backticks, except before a bar in a table."""
    return re.sub(r"(?<!\\)`[^`]*`", lambda code: code[0].replace("\\|", "|"), cell) if "`" in cell else cell


class _HtmlTables(HTMLParser):
    def __init__(self, title: str, lines_above: int) -> None:
        super().__init__()
        self.title, self.lines_above = title, lines_above
        self.blocks: list[Block] = []
        self.words: list[str] = []
        self.open = ""  # The tag whose words are being gathered.
        self.span = 1

    def read(self, text: str) -> list[Block]:
        self.feed(text.replace("<![", "&lt;!["))  # The parser raises on a malformed marked section.
        self._close()
        return self.blocks

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("table", "tr", "td", "th", "caption"):
            self._close()
        if tag == "table":
            self.blocks.append(Block([], self.title))
        elif tag == "tr" and self.blocks:
            self.blocks[-1].rows.append(FoundRow([], self.lines_above + self.getpos()[0]))
        elif tag in ("td", "th", "caption"):
            span = dict(attrs).get("colspan") or ""
            self.open, self.span = tag, int(span) if re.fullmatch("[1-9][0-9]?", span) else 1
        elif tag in ("br", "p", "li", "div"):
            self.words.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("table", "tr", self.open):
            self._close()

    def handle_data(self, data: str) -> None:
        self.words.append(data)

    def _close(self) -> None:
        text = one_line("".join(self.words))
        if self.open == "caption" and self.blocks:
            self.blocks[-1].title = text
        elif self.open and self.blocks and self.blocks[-1].rows:
            self.blocks[-1].rows[-1].cells.extend([text, *[""] * (self.span - 1)])
        self.open, self.words = "", []
