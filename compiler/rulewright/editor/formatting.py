"""Lays out a rules file: two spaces for each block, even spacing inside lines, and table columns that line up.

Only white space and the bars of tables change. Line breaks stay where the author put them, each with its own ending.
The result is parsed again before it is handed back, so a file never comes back saying something else.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from rulewright.base.decoding import decode
from rulewright.base.diagnostics import CompileError, Diagnostic, has_errors, in_order
from rulewright.base.source import Source, Span
from rulewright.editor.columns import aligned
from rulewright.syntax import ast, parse
from rulewright.syntax.layout import Line, lay_out
from rulewright.syntax.tokens import Lexeme, opens

INDENT = 2
MOST_BLANK_LINES = 2

_LITERALS = frozenset({"NUMBER", "DICE", "DICE_SIDES", "DICE_KEEP"})


def format_source(source: Source) -> str:
    """The text of `source`, laid out. Raises CompileError if it has syntax errors; other mistakes do not matter."""
    file, problems = parse(source)
    if has_errors(problems):
        raise CompileError(in_order(problems))
    text = _Page(file).text()
    if text != source.text and not _say_the_same(file, *parse(Source(source.name, text))):
        message = "Formatting would change what this file says, so it was left as it is."
        hint = "This is a fault in Rulewright, not in the rules. Please report it, with the file."
        raise CompileError([Diagnostic("cannot-format", Span(source, 0, 0), message, hint)])
    return text


def format_bytes(name: str, data: bytes, warn: Callable[[Diagnostic], object] = lambda _: None) -> bytes:
    """A saved file, laid out, in its own encoding. Raises CompileError."""
    source, encoding, mark, problem = decode(name, data)
    if problem and problem.severity == "error":
        raise CompileError([problem])
    laid = mark + format_source(source).encode(encoding)
    if problem:
        # If this is UTF-8 but for a stray byte, what looks like a no-break space may be half of a letter, such as à.
        before, after = ([c for c in each.decode(errors="ignore") if not c.isascii()] for each in (data, laid))
        if before != after:
            raise CompileError([replace(problem, severity="error")])
        warn(problem)
    return laid


def _say_the_same(before: ast.File, after: ast.File, problems: list[Diagnostic]) -> bool:
    comments = [[comment.text.rstrip() for comment in file.comments] for file in (before, after)]
    return not has_errors(problems) and before.declarations == after.declarations and comments[0] == comments[1]


class _Laid(NamedTuple):
    """A physical line that holds more than a comment."""

    indent: int
    text: str
    blocks: Sequence[int]  # How far its blocks were indented as typed, outermost first.


class _Page:
    def __init__(self, file: ast.File) -> None:
        self.source = file.source
        self.laid: dict[int, _Laid] = {}  # By line number.
        # Tokens alone cannot tell `f(x)` from `in (x)`, or `-3` from `a - 3`.
        self.signs: set[int] = set()
        self.callee_ends: set[int] = set()
        self.rows: dict[int, ast.Row] = {}
        for node in ast.walk(file.declarations):
            if isinstance(node, ast.Amount) or (isinstance(node, ast.Unary) and node.operator in ("+", "-")):
                self.signs.add(node.span.start)
            elif isinstance(node, ast.Call | ast.Named | ast.SheetPart):
                self.callee_ends.add((node.callee if isinstance(node, ast.Call) else node.name).span.end)
            elif isinstance(node, ast.Row):
                self.rows[node.span.start] = node
        self._block(lay_out(self.source, [])[0], ())

    def text(self) -> str:
        source, starts = self.source, self.source.line_starts
        numbers = sorted(self.laid)
        following = iter([*numbers, None])
        above, below = None, next(following)
        lines: list[str] = []
        blanks: list[str] = []
        newline = "\n"
        for number, (start, end) in enumerate(pairwise([*starts, len(source.text)]), 1):
            typed = source.line(number)
            newline = source.text[start + len(typed) : end] or newline
            if number == below:
                above, below = number, next(following)
                text = " " * self.laid[number].indent + self.laid[number].text
            elif "#" in typed:
                indent = _comment_indent(
                    _width(typed[: typed.index("#")]), self.laid.get(above or 0), self.laid.get(below or 0)
                )
                text = " " * indent + typed[typed.index("#") :].rstrip()
            else:
                blanks += [newline] if lines else []
                continue
            lines += [*blanks[:MOST_BLANK_LINES], text + newline]
            blanks = []
        return ("\ufeff" if source.text.startswith("\ufeff") else "") + "".join(lines)

    def _block(self, lines: list[Line], outer: tuple[int, ...]) -> None:
        indent = INDENT * len(outer)
        rows = [line.tokens[0].span for line in lines if line.is_row]
        laid_rows = iter(aligned([(span, self.rows.get(span.start)) for span in rows]))
        for line in lines:
            blocks = (*outer, _width(line.indent))
            if line.is_row:
                self.laid[line.span.line] = _Laid(indent, next(laid_rows), blocks)
            else:
                self._statement(line, blocks)
            spills = line.span.line != line.tokens[-1].span.line
            for note in line.notes:
                inside = line.children or (spills and _column(note.span) > blocks[-1])
                text = note if len(note) == 1 or note[1].isspace() else f"> {note[1:]}"
                self.laid[note.span.line] = _Laid(indent + INDENT * bool(inside), str(text), blocks)
            if line.children:
                self._block(line.children, blocks)

    def _statement(self, line: Line, blocks: tuple[int, ...]) -> None:
        """Lays out a logical line, whose later physical lines hang under what they continue."""
        margin = INDENT * (len(blocks) - 1)
        # What continues a heading goes deeper than the block under it, so that the two can be told apart.
        hang = margin + INDENT * (2 if line.children else 1)
        # For the line itself and each open parenthesis: where its lines hang, where it closes, and the columns of
        # its first token as typed and as laid out, under which the author may have lined up the rest.
        opened: list[tuple[int, int, dict[int, int]]] = [(hang, margin, {})]
        starts_value = False
        for index, (number, group) in enumerate(groupby(line.tokens, lambda token: token.span.line)):
            tokens = list(group)
            if starts_value:
                opened[0] = (margin + 2 * INDENT, margin, {_column(tokens[0].span): margin + INDENT})
            hanging, closing, lined_up = opened[-1]
            indent = closing if tokens[0].word == ")" else lined_up.get(_column(tokens[0].span), hanging)
            indent = indent if index else margin
            text, tight = "", set(_tight_operators(tokens))
            for before, token in zip([None, *tokens], tokens, strict=False):
                text += self._gap(before, token, tight) if before else ""
                if before and (opens(before) or (before is line.tokens[0] and before.word in ("given", "rolls"))):
                    opened[-1][2][_column(token.span)] = indent + len(text)
                text += token
                if opens(token):
                    opened.append((max(hang, indent + INDENT), indent, {}))
                elif token.word == ")":
                    opened.pop()
            starts_value = len(opened) == 1 and tokens[-1].word == "="
            self.laid[number] = _Laid(indent, _with_comment(text, indent, tokens[-1].span), blocks)

    def _gap(self, before: Lexeme, token: Lexeme, tight: set[int]) -> str:
        touching = before.span.end == token.span.start
        if opens(before) or before.word == "." or token.word in (")", ",", ":", "."):
            return ""
        if before.type == "SIGN" and before.span.start in self.signs:
            return ""
        if token.type in ("DICE_SIDES", "DICE_KEEP") or (token.type == "DICE_OPEN" and token[0] in "dD"):
            return "" if touching or before.word == ")" else " "
        if token.word == "(" and before.span.end in self.callee_ends:
            return "" if touching or before.type == "NAME" else " "
        return "" if token.span.start in tight or before.span.start in tight else " "


def _tight_operators(tokens: list[Lexeme]) -> Iterator[int]:
    """Where operators stand inside what reads as one value, if it was typed so: `2d6+1`, `2/3`, `x^2`, `yes/no`."""
    for left, operator, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (left.word, operator.word, right.word) == ("yes", "/", "no"):
            yield operator.span.start
        elif left.span.end == operator.span.start and operator.span.end == right.span.start:
            kinds = {left.type, right.type}
            is_dice = operator.word in ("+", "-", "*") and kinds != {"NUMBER"}
            if operator.word == "^" or (kinds <= _LITERALS and (is_dice or operator.word == "/")):
                yield operator.span.start


def _with_comment(text: str, indent: int, last: Span) -> str:
    """A comment keeps its column where it can, since authors line them up."""
    rest = last.source.line(last.line)[last.end - last.source.line_starts[last.line - 1] :]
    if "#" not in rest:
        return text
    start = last.end + rest.index("#")
    return f"{text}  ".ljust(_column(Span(last.source, start, start)) - indent) + rest[rest.index("#") :].rstrip()


def _comment_indent(typed: int, above: _Laid | None, below: _Laid | None) -> int:
    """A comment goes with the line below it, unless it was typed as the end of a deeper block above."""
    depth = max((depth for depth, width in enumerate(above.blocks) if width <= typed), default=0) if above else 0
    return max(INDENT * depth if typed else 0, below.indent if below else 0)


def _column(span: Span) -> int:
    return _width(span.source.text[span.start - span.column + 1 : span.start])


def _width(text: str) -> int:
    return len(text.lstrip("\ufeff").expandtabs())
