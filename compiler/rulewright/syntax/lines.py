"""Reads a file's physical lines, and joins those that go on into logical lines.

Comments are set aside, and notes are given to the line above them. Where a line that should go on does not, it is left
for the parser to report, and does not swallow the line after it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from rulewright.base.diagnostics import Diagnostic, Edit
from rulewright.base.source import Source, Span
from rulewright.syntax.tokens import BLANK, DECLARATION_WORDS, RESERVED, Lexeme, lexeme, opens, scan

GOES_ON = frozenset({",", "and", "or", "+", "-", "*", "/"})
INNER_WORDS = frozenset(
    {"result", "step", "require", "repeat", "for", "while", "expect", "given", "rolls", "add", "flowchart", "cards"}
)

_PHYSICAL = re.compile(rf"((?:{BLANK})*)([^\r\n]*)(?:\r\n|\r|\n|$)")
_FOREIGN_COMMENT = re.compile(r"//+|;+|--+(?= +[^\W\d]+ +[^\W\d])|/\*|<!--|\"\"\"|```")
_COMMENT_ENDS = {"/*": "*/", "<!--": "-->", '"""': '"""'}
_RULED = re.compile(r"[-+=: ]{3,}")
_MOST_UNCLOSED = 100


@dataclass(eq=False)
class Line:
    indent: str
    tokens: list[Lexeme]
    notes: list[Lexeme] = field(default_factory=list)
    children: list[Line] = field(default_factory=list)
    broken: bool = False  # Its mistake has been reported, so the parser skips it and all under it.

    @property
    def span(self) -> Span:
        return self.tokens[0].span.through(self.tokens[-1].span)

    @property
    def words(self) -> list[str]:
        return [token.word for token in self.tokens]

    @property
    def is_row(self) -> bool:
        return self.tokens[0].type == "ROW"

    @property
    def last(self) -> int:
        """The place of the last token, not counting a page reference."""
        return -2 if self.tokens[-1].type == "PAGE" and len(self.tokens) > 1 else -1

    @property
    def last_word(self) -> str:
        return self.tokens[self.last].word

    @property
    def opens_block(self) -> bool:
        return self.last_word in (":", "=")

    def starts_with(self, words: frozenset[str]) -> bool:
        """Whether the first word is one of these keywords, and not a name that is spelled like one."""
        if self.tokens[0].word not in words or len(self.tokens) < 2:
            return False
        second = self.tokens[1]
        if second.type == "NAME":
            starts_value = second.word in ("each", "not", "roll", "forbidden") and self.words[1:3] != ["not", "in"]
            return second.word not in RESERVED or starts_value
        return second.type in ("STRING", "NUMBER", "DICE")

    def has(self, *words: str) -> bool:
        """Whether one of these keywords or marks is in the line, other than after a dot or as a query's `when`."""
        queries = [False]  # For the line and each open parenthesis, whether it holds a `for each`.
        before = ""
        for token in self.tokens:
            if token.word in words and before != "." and not (token.word == "when" and any(queries[1:])):
                return True
            if opens(token):
                queries.append(False)
            elif token.word == ")" and queries[1:]:
                queries.pop()
            queries[-1] |= (before, token.word) == ("for", "each")
            before = token.word
        return False


def logical_lines(source: Source, comments: list[Span], problems: list[Diagnostic]) -> list[Line]:
    return _with_notes(_joined(_physical_lines(source, comments, problems)), problems)


@lru_cache(maxsize=256)
def width(indent: str, tab: int = 8) -> int:
    return len(re.sub("[\u200b\ufeff\u2060]", "", indent).expandtabs(tab))


def depth(tokens: list[Lexeme]) -> int:
    """How many more parentheses are opened than closed."""
    return sum(opens(token) - (token.word == ")") for token in tokens if token[-1] in "()")


def _physical_lines(source: Source, comments: list[Span], problems: list[Diagnostic]) -> list[Line]:
    lines: list[Line] = []
    skipped_to = 0
    for found in _PHYSICAL.finditer(source.text):
        text, start = found[2].rstrip(), found.start(2)
        span = Span(source, start, start + len(text))
        if not text or start < skipped_to:
            continue
        if text.startswith(("|", ">")):
            tokens = [lexeme("ROW" if text[0] == "|" else "NOTE_LINE", text, span)]
        elif lines and _is_bare_row(span, lines[-1]):
            tokens = [lexeme("ROW", text, span)]
            if lines[-1].tokens[0][0] == "|" or not lines[-1].is_row:
                problems.append(_missing_bar(span))
        elif mark := _FOREIGN_COMMENT.match(text):
            problems.append(_foreign_comment(Span(source, start, start + mark.end())))
            if mark[0] in _COMMENT_ENDS:
                skipped_to = source.text.find(_COMMENT_ENDS[mark[0]], start + mark.end(), start + 20_000) + 1
            continue
        else:
            tokens = _without_comment(scan(source, text, start), comments, problems)
        if tokens:
            lines.append(Line(found[1], tokens))
    return lines


def _without_comment(tokens: list[Lexeme], comments: list[Span], problems: list[Diagnostic]) -> list[Lexeme]:
    if tokens and tokens[-1].type == "COMMENT":
        comments.append(tokens.pop().span)
    for index, (first, second) in enumerate(pairwise(tokens)):
        if first.word == "/" and second.word in ("/", "*") and first.span.end == second.span.start:
            # `hits // 2` is more likely a division, which the parser explains.
            rest = tokens[index + 2 :]
            is_prose = any(
                a.type == b.type == "NAME" and {a.word, b.word}.isdisjoint(RESERVED) for a, b in pairwise(rest)
            )
            if index and (is_prose or not rest or second.word == "*" or tokens[index - 1].word in (":", "=")):
                problems.append(_foreign_comment(first.span.through(second.span)))
                return tokens[:index]
    return tokens


def _foreign_comment(mark: Span) -> Diagnostic:
    if mark.text == "```":
        message, hint = "This mark fences code in Markdown, and is no part of the rules.", "Remove this line."
        return Diagnostic("bad-comment", mark, message, hint, edit=Edit(mark, "#"))
    message = f"A comment starts with `#`, not with `{mark.text[:4]}`."
    hint = "Start each line of it with `#`, or with `>` for a note that is printed."
    return Diagnostic("bad-comment", mark, message, hint, edit=None if mark.text in _COMMENT_ENDS else Edit(mark, "#"))


def _is_bare_row(span: Span, above: Line) -> bool:
    text = span.text
    if text[0] == "#" or not (above.is_row or above.tokens[0].word in ("table", "change", "choice")):
        return False
    is_declaration = text.split()[0].lower() in DECLARATION_WORDS and ("=" in text or ":" in text)
    is_label = text[0] in '"“' or text.startswith(("add ", "replace "))
    has_bar = "|" in text and any(token.word == "|" for token in scan(span.source, text, span.start))
    return bool(_RULED.fullmatch(text)) or (has_bar and not is_declaration and not (is_label and "||" in text))


def _missing_bar(row: Span) -> Diagnostic:
    fixed = f"| {row.text}{'' if row.text.endswith('|') else ' |'}"
    hint = f"Write it as `{fixed[:80]}`, and any others like it. `rulewright import` can tidy a whole table."
    if _RULED.fullmatch(row.text):
        fixed, hint = "|---|", "Write it as `|---|`, or remove it."
    return Diagnostic("missing-bar", row, "Each row of a table starts with a bar.", hint, edit=Edit(row, fixed))


def _joined(lines: list[Line]) -> list[Line]:
    joined = []
    index = unclosed = 0
    while index < len(lines):
        tokens, end = _gathered(lines, index, trusts_parentheses=unclosed < _MOST_UNCLOSED)
        if end > index + 1 and depth(tokens) > 0:
            tokens, end = _gathered(lines, index, trusts_parentheses=False)
            unclosed += 1
        joined.append(Line(lines[index].indent, tokens))
        index = end
    return joined


def _gathered(lines: list[Line], index: int, trusts_parentheses: bool) -> tuple[list[Lexeme], int]:
    """The tokens of a line and of those that it goes on in. If a `)` is missing, indentation tells where it ends."""
    first = lines[index]
    tokens, end, opened = list(first.tokens), index + 1, depth(first.tokens)
    while end < len(lines):
        line = lines[end]
        is_inside = opened > 0 and (
            trusts_parentheses or (width(line.indent) > width(first.indent) and tokens[-1].word not in (":", "="))
        )
        if not (is_inside or tokens[-1].word in GOES_ON):
            break
        more, start = line.tokens, line.tokens[0]
        if start.type == "NOTE_LINE" and opened > 0 and trusts_parentheses:
            more = [token for token in scan(start.span.source, start, start.span.start) if token.type != "COMMENT"]
        elif _stands_alone(line, first, tokens[-1].word, is_inside):
            break
        tokens += more
        end, opened = end + 1, opened + depth(more)
    return tokens, end


def _stands_alone(line: Line, first: Line, last: str, is_inside: bool) -> bool:
    """Whether a line is plainly a new one, although the line `first`, which ends in `last`, has not ended."""
    start, second = line.tokens[0], line.tokens[1].word if len(line.tokens) > 1 else ""
    if start.type in ("ROW", "NOTE_LINE") or start.word == "otherwise" or (start.type == "STRING" and second == ":"):
        return True
    if not line.indent and line.starts_with(DECLARATION_WORDS):
        return True
    if last == "," and _lists_members(line) and (first.tokens[0].word == "choice" or _lists_members(first)):
        return False  # A list of members goes on, and one may be called `step "Step"`.
    if is_inside and ("for", "each") in pairwise(line.words[:3]) and not line.opens_block:
        return False  # A list query goes on.
    if line.starts_with(INNER_WORDS | {"replace", "remove", "section"}):
        return True
    if is_inside:
        return False
    if (line.words == ["stop"] and last != ",") or (first.tokens[0].word == "rolls" and start.type == "NAME"):
        return True
    if start.word in ("if", "else"):
        return line.has(":") and not line.has("then")
    if width(line.indent) > width(first.indent):
        return False
    assigns = second == "=" and first.words[1:2] == ["="] and last not in ("and", "or")
    labelled = start.type == "STRING" and line.has(":") and first.has(":")
    return assigns or labelled or (last == "," and second == ":") or (line.has("when") and first.has("when"))


def _lists_members(line: Line) -> bool:
    has_spaces = any(
        first.type == second.type == "NAME" and first.word != "add" for first, second in pairwise(line.tokens)
    )
    return not has_spaces and all(token.type in ("NAME", "STRING", "COMMA") for token in line.tokens)


def _with_notes(lines: list[Line], problems: list[Diagnostic]) -> list[Line]:
    kept: list[Line] = []
    for index, line in enumerate(lines):
        if line.tokens[0].type != "NOTE_LINE":
            kept.append(line)
        elif kept:
            kept[-1].notes += line.tokens
        elif index == 0:
            hint = 'Put a line such as `note introduction "Introduction"` above it, or start it with # as a comment.'
            problems.append(
                Diagnostic("stray-note", line.span, "A note belongs to the line above it, and there is none.", hint)
            )
    return kept
