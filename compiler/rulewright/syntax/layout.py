"""Arranges a file's physical lines into a tree of logical lines, one tree for each declaration.

Continued lines are joined, notes are given to the line above them, comments are set aside, and indentation becomes
nesting. Indentation that makes no sense is reported here, and read in the likeliest way so that parsing can go on.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from rulewright.diagnostics import Diagnostic, Edit, Label
from rulewright.source import Source, Span
from rulewright.syntax.tokens import BLANK, DECLARATION_WORDS, Lexeme, lexeme, opens, scan

MOST_NESTED_BLOCKS = 16

_PHYSICAL = re.compile(rf"((?:{BLANK})*)([^\r\n]*)(?:\r\n|\r|\n|$)")
_GOES_ON = frozenset({",", "and", "or", "+", "-", "*", "/"})
_LEANS_BACK = frozenset({"and", "or", "then", "else", "but", "when", "rounded", "*", "/"})
_BLOCK_WORDS = frozenset(
    {"choice", "record", "table", "modifier", "condition", "rule", "sheet", "example", "change", "if", "else"}
    | {"repeat", "for", "while", "step", "section"}
)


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
    def is_row(self) -> bool:
        return self.tokens[0].type == "ROW"

    @property
    def last_word(self) -> str:
        """The last token, not counting a page reference."""
        return self.tokens[-2 if self.tokens[-1].type == "PAGE" and len(self.tokens) > 1 else -1].word

    @property
    def opens_block(self) -> bool:
        return self.last_word in (":", "=")


def lay_out(source: Source, problems: list[Diagnostic]) -> tuple[list[Line], list[Span]]:
    """The declarations and the comments of a file."""
    comments: list[Span] = []
    lines = _with_notes(_joined(_physical_lines(source, comments)), problems)
    margin = _width(lines[0].indent) if lines else 0
    groups: list[list[Line]] = []
    for line in lines:
        if not groups or _starts_declaration(line, groups[-1], margin, problems):
            groups.append([])
        groups[-1].append(line)
    return [_nest(_values_joined(group), problems) for group in groups], comments


def _physical_lines(source: Source, comments: list[Span]) -> list[Line]:
    lines = []
    for found in _PHYSICAL.finditer(source.text):
        text, start = found[2].rstrip(), found.start(2)
        if text.startswith(("|", ">")):
            tokens = [lexeme("ROW" if text[0] == "|" else "NOTE_LINE", text, Span(source, start, start + len(text)))]
        else:
            tokens = scan(source, text, start)
            if tokens and tokens[-1].type == "COMMENT":
                comments.append(tokens.pop().span)
        if tokens:
            lines.append(Line(found[1], tokens))
    return lines


def _joined(lines: list[Line]) -> list[Line]:
    """Joins each line to those that it goes on in. One that never ends stays alone, for the parser to report."""
    joined = []
    index = failures = 0
    while index < len(lines):
        line = lines[index]
        tokens, end, depth = list(line.tokens), index + 1, _depth(line.tokens)
        while depth > 0 or (tokens[-1].word in _GOES_ON and tokens[-1].type != "STRING"):
            more = _continuation(lines[end], depth) if end < len(lines) and failures < 100 else None
            if more is None:
                tokens, end, failures = line.tokens, index + 1, failures + 1
                break
            tokens += more
            end, depth = end + 1, depth + _depth(more)
        joined.append(Line(line.indent, tokens))
        index = end
    return joined


def _continuation(line: Line, depth: int) -> list[Lexeme] | None:
    first, *rest = line.tokens
    if first.type == "NOTE_LINE" and depth > 0:
        return [token for token in scan(first.span.source, first, first.span.start) if token.type != "COMMENT"]
    declares = not line.indent and first.word in DECLARATION_WORDS and rest and rest[0].type in ("NAME", "STRING")
    labelled = first.type == "STRING" and rest and rest[0].word == ":"
    return None if first.type in ("ROW", "NOTE_LINE") or declares or labelled else line.tokens


def _depth(tokens: list[Lexeme]) -> int:
    return sum(opens(token) - (token.word == ")") for token in tokens)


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


def _width(indent: str, tab: int = 8) -> int:
    return len(re.sub("[\u200b\ufeff\u2060]", "", indent).expandtabs(tab))


def _starts_declaration(line: Line, group: list[Line], margin: int, problems: list[Diagnostic]) -> bool:
    if line.is_row:
        return False
    first = line.tokens[0]
    declares = first.word in DECLARATION_WORDS and len(line.tokens) > 1 and line.tokens[1].type in ("NAME", "STRING")
    if _width(line.indent) > margin:
        # A few declaration words also start lines inside a `change` or a `sheet`.
        inner = first.word in ("replace", "remove", "section") and group[0].opens_block
        if declares and not inner and not (len(group) == 1 and group[0].opens_block):
            hint = "Move it to the left edge, like the other declarations."
            problems.append(_uneven(line, f"A `{first.word}` line cannot be indented.", hint))
            return True
        return False
    if not declares and group[0].opens_block and (len(group) == 1 or first.type == "STRING" or group[0].broken):
        # The lines of a block were typed at the margin. One report serves for them all.
        if not group[0].broken:
            message = "This line belongs to the declaration above it, so it must be indented."
            problems.append(_uneven(line, message, "Start it with two spaces, like every line of that block."))
        group[0].broken = True
        return False
    return True


def _values_joined(lines: list[Line]) -> list[Line]:
    """Lifts a value from the lines under an `=` onto its line, unless those are cases."""
    joined: list[Line] = []
    index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        joined.append(line)
        if line.last_word == "=":
            while end < len(lines) and not lines[end].is_row and _width(lines[end].indent) > _width(line.indent):
                end += 1
            below = lines[index + 1 : end]
            has_cases = any(t.word in ("when", "otherwise") and t.type == "NAME" for b in below for t in b.tokens)
            for number, part in enumerate(below):
                if has_cases and not (number and part.tokens[0].word in _LEANS_BACK):
                    joined.append(part)
                else:
                    joined[-1].tokens += part.tokens
                    joined[-1].notes += part.notes
        index = end
    return joined


def _nest(lines: list[Line], problems: list[Diagnostic]) -> Line:
    if lines[0].broken:
        return lines[0]
    # Where tabs and spaces are mixed, any tab width that makes sense will do, provided that all such widths agree.
    indents = "".join(line.indent for line in lines if not line.is_row)
    readings = [_parents(lines, tab) for tab in ((8, 4, 2) if "\t" in indents and indents.strip("\t") else (8,))]
    parents, faults = min(readings, key=lambda reading: len(reading[1]))
    for other, other_faults in readings:
        if not faults and not other_faults and other != parents:
            line = next(line for line, a, b in zip(lines[1:], parents, other, strict=True) if a is not b)
            message = "Tabs and spaces are mixed here, so it is unclear which block this line is in."
            faults = [_uneven(line, message, "Indent the whole declaration with spaces alone.")]
    problems += faults
    for line, parent in zip(lines[1:], parents, strict=True):
        parent.children.append(line)
    return lines[0]


def _parents(lines: list[Line], tab: int) -> tuple[list[Line], list[Diagnostic]]:
    """The line that each line after the first is nested in."""
    parents: list[Line] = []
    faults: list[Diagnostic] = []
    blocks: list[tuple[Line, Line]] = []  # Each open block's heading and first line.
    above = lines[0]
    forgiven = None  # An odd width that has been reported, so that its next lines are not.
    for line in lines[1:]:
        width = _width(line.indent, tab)
        deeper = width > _width(above.indent, tab)
        if not blocks or (above.opens_block and (deeper or line.is_row)) or (deeper and _lacks_colon(above)):
            blocks.append((above, line))
            if len(blocks) == MOST_NESTED_BLOCKS + 1:
                message = f"Blocks can be nested {MOST_NESTED_BLOCKS} deep at most."
                faults.append(Diagnostic("limit", line.span, message, "Move the inner part into a rule of its own."))
                lines[0].broken = True
                return [lines[0]] * (len(lines) - 1), faults
        elif not line.is_row:
            widths = [_width(first.indent, tab) for _, first in blocks]
            level = min(range(len(blocks)), key=lambda n: (abs(widths[n] - width), -n))
            del blocks[level + 1 :]
            heading, first = blocks[level]
            if first.is_row:
                blocks[level] = heading, line
            elif widths[level] != width and width != forgiven:
                faults.append(_misaligned(line, first))
                forgiven = width
        parents.append(blocks[-1][0])
        above = line
    return parents, faults


def _lacks_colon(line: Line) -> bool:
    """Whether a line looks like the heading of a block, but has no colon."""
    words = [token.word for token in line.tokens if token.word not in ("add", "replace")] or [""]
    return ":" not in words and (words[0] in _BLOCK_WORDS or words[0][:1] in '"“”„') and not line.is_row


def _misaligned(line: Line, first: Line) -> Diagnostic:
    if line.tokens[0].word in _LEANS_BACK - {"else"}:
        line.broken = True
        hint = "To go on over two lines, end the first with the word or sign, or put the whole value in parentheses."
        return _uneven(line, f"A line cannot start with `{line.tokens[0]}`.", hint)
    start = line.span.start
    return Diagnostic(
        "indentation",
        line.tokens[0].span,
        "This line is not lined up with the others in its block.",
        "Start it with the same spaces as the lines beside it.",
        (Label(first.tokens[0].span, "the block starts here"),),
        Edit(Span(line.span.source, start - len(line.indent), start), first.indent),
    )


def _uneven(line: Line, message: str, hint: str) -> Diagnostic:
    return Diagnostic("indentation", line.tokens[0].span, message, hint)
