"""Parses a file one declaration at a time, and recovers one line at a time.

When a line does not parse, its mistake is reported, the line is either repaired or marked as broken, and the
declaration is parsed again. So every mistake is found in one run, and the checker still sees all the other lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lark import Token
from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_parser_state import ParserState

from rulewright.diagnostics import Diagnostic, Problem
from rulewright.runtime.errors import MOST_WRITTEN_DIGITS
from rulewright.source import Source, Span
from rulewright.syntax import ast, mistakes
from rulewright.syntax.grammar import accepts
from rulewright.syntax.layout import Line, lay_out
from rulewright.syntax.tokens import RESERVED, Lexeme, lexeme, opens, plain, rules_grammar, scan

MOST_NESTED_PARENTHESES = 50
MOST_TERMS = 200
MOST_SYNTAX_ERRORS = 100

_OPERATORS = frozenset({"+", "-", "*", "/", "^", ".", "and", "or", "not", "but", "rounded", "else"})
_BRACE = re.compile(r"\{\{|\}\}|[{}]")
_CELL = re.compile(r"\|\s*((?:\\\||[^|])*)")
_RULED = re.compile(r"[|\s:]*-[-|\s:+]*")


def parse(source: Source) -> tuple[ast.File, list[Diagnostic]]:
    problems: list[Diagnostic] = []
    lines, comments = lay_out(source, problems)
    declarations: list[ast.Declaration] = []
    for line in lines:
        declarations += _declaration(line, problems)
    return ast.File(source, tuple(declarations), tuple(comments)), problems[:MOST_SYNTAX_ERRORS]


def parse_type(span: Span) -> ast.Type | None:
    """The type that a table's heading gives after its colon, or None if the text is no type."""
    line = Line("", scan(span.source, span.text, span.start))
    try:
        _check_sizes(line.tokens)
        type: ast.Type = _fragment(line, "type")
    except (_Stuck, Problem):
        return None
    return type


class _Stuck(Exception):
    """The parser could not take token `index` of `line`. An index past the end means what follows the line."""

    def __init__(self, line: Line, index: int, state: ParserState[Any]) -> None:
        self.line, self.index, self.state = line, index, state


def _declaration(root: Line, problems: list[Diagnostic]) -> list[ast.Declaration]:
    for line in _all_lines(root):
        try:
            _read_ahead(line, problems)
        except Problem as problem:
            problems.append(problem.diagnostic)
            line.broken = True
    repairs: dict[Line, int] = {}
    while True:
        root.broken |= len(problems) >= MOST_SYNTAX_ERRORS
        state = rules_grammar().start("start")
        try:
            _feed_line(state, root)
            parsed: list[ast.Declaration] = state.feed_token(Token("$END", ""), True)
            return parsed
        except Problem as problem:
            problems.append(problem.diagnostic)
            root.broken = True
        except _Stuck as stuck:
            line = stuck.line
            if line.broken:
                # A broken line cannot stand everywhere, such as among a table's rows. Its whole block goes with it.
                next(above for above in _all_lines(root) if line in above.children).broken = True
                continue
            diagnostic, repaired = mistakes.explain(line, stuck.index, stuck.state, root)
            if repairs.setdefault(line, 0) == 0 or repaired:
                problems.append(diagnostic)
            repairs[line] += 1
            if repaired and repairs[line] < 5:
                line.tokens = repaired
            else:
                line.broken = True


def _all_lines(line: Line) -> Iterator[Line]:
    yield line
    for child in line.children:
        yield from _all_lines(child)


def _feed_line(state: ParserState[Any], line: Line) -> None:
    if line.broken:
        _feed_broken(state, line, [line])
        return
    _feed_tokens(state, line)
    end = Span(line.span.source, line.span.end, line.span.end)
    after = [] if line.is_row else [lexeme("_NL", "", end)]
    after += [*line.notes, *([lexeme("_INDENT", "", end)] if line.children else [])]
    for token in after:
        _feed(state, token, line, len(line.tokens) + (token.type == "_INDENT"))
    if not line.children and not line.is_row and line.opens_block:
        raise _Stuck(line, len(line.tokens) + 1, state)
    for chain in _chains(line.children):
        # An `if` and its `else` lines stand or fall together.
        if broken := next((part for part in chain if part.broken), None):
            _feed_broken(state, broken, chain)
        else:
            for part in chain:
                _feed_line(state, part)
    if line.children:
        _feed(state, lexeme("_DEDENT", "", end), line, len(line.tokens) + 1)


def _chains(lines: list[Line]) -> list[list[Line]]:
    chains: list[list[Line]] = []
    for line in lines:
        if chains and line.tokens[0].word == "else" and (chains[-1][0].broken or chains[-1][0].tokens[0].word == "if"):
            chains[-1].append(line)
        else:
            chains.append([line])
    return chains


def _feed_broken(state: ParserState[Any], line: Line, skipped: list[Line]) -> None:
    token = lexeme("BROKEN", "", line.span)
    token.extra = tuple(name for top in skipped for name in mistakes.names_in(top))
    _feed(state, token, line, 0)


def _feed(state: ParserState[Any], token: Lexeme, line: Line, index: int) -> None:
    try:
        state.feed_token(token)
    except UnexpectedToken:
        raise _Stuck(line, index, state) from None


def _feed_tokens(state: ParserState[Any], line: Line) -> None:
    keywords, tokens = rules_grammar().spelled, line.tokens
    skip = False
    for index, token in enumerate(tokens):
        if skip:
            skip = False
            continue
        if token.type == "NAME" and token.word in keywords and not (index and tokens[index - 1].word == "."):
            following = tokens[index + 1].word if index + 1 < len(tokens) else ""
            phrase = f"_OR_{following.upper()}"
            if token.word == "or" and following in ("more", "less") and accepts(state, phrase):
                token, skip = lexeme(phrase, token, token.span), True
            elif token.word in RESERVED or _is_keyword(state, line, index, following):
                token = lexeme(keywords[token.word], token, token.span, token.word)
        _feed(state, token, line, index)


def _is_keyword(state: ParserState[Any], line: Line, index: int, following: str) -> bool:
    """Whether a word that is not reserved is a keyword where it stands. It is a name in `step = 2` and `add step`."""
    word = line.tokens[index].word
    if not accepts(state, rules_grammar().spelled[word]):
        return False
    if word == "list":
        return following == "of"
    if word == "step" and index == 1 and line.tokens[0].word == "add":
        return any(token.word == ":" for token in line.tokens) or bool(line.children)
    return not (following in ("=", ",") or (index == 0 and following in (":", "."))) or not accepts(state, "NAME")


def _read_ahead(line: Line, problems: list[Diagnostic]) -> None:
    """Checks a line's sizes, and reads the insides of its rows, notes and quotes."""
    _check_sizes(line.tokens)
    for token in [*line.tokens, *line.notes]:
        source, start, end = token.span
        if token.type == "ROW":
            token.extra = _row(token, problems)
        elif token.type == "NOTE_LINE":
            token.extra = _text(Span(source, start + 1, end), False, problems)
        elif token.type == "STRING":
            # Titles and labels keep their braces, so a mistake in these counts only once the quotes are used as text.
            faults: list[Diagnostic] = []
            token.extra = _text(Span(source, start + 1, end - 1), True, faults), faults, problems


def _check_sizes(tokens: list[Lexeme]) -> None:
    terms = [0]  # For each open parenthesis, the operators since the last comma.
    for index, token in enumerate(tokens):
        if opens(token):
            terms.append(0)
        elif token.word == ")" and len(terms) > 1:
            inner = terms.pop()
            terms[-1] += inner + (index + 1 < len(tokens) and opens(tokens[index + 1]))
        elif token.word == ",":
            terms[-1] = 0
        elif token.word in _OPERATORS and token.type != "STRING":
            signs = token.type == "SIGN" and index > 1 and tokens[index - 1].word in _OPERATORS
            terms[-1] += not signs or tokens[index - 2].word in _OPERATORS
        if token.type in ("NUMBER", "DICE_OPEN") and sum(map(str.isdigit, token)) > MOST_WRITTEN_DIGITS:
            raise Problem("limit", token.span, f"A number has at most {MOST_WRITTEN_DIGITS} digits.", "Shorten it.")
        if len(terms) > MOST_NESTED_PARENTHESES + 1:
            message = f"Parentheses can be nested {MOST_NESTED_PARENTHESES} deep at most."
            raise Problem("limit", token.span, message, "Give the inner part a rule of its own.")
        if terms[-1] >= MOST_TERMS:
            message = f"An expression has at most {MOST_TERMS} terms."
            raise Problem("limit", token.span, message, "Split it into several rules, or use a table or a modifier.")


def _row(token: Lexeme, problems: list[Diagnostic]) -> ast.Row | None:
    """None for a line that only rules off the heading."""
    if _RULED.fullmatch(token):
        return None
    source, offset, _ = token.span
    cells = []
    for found in _CELL.finditer(token):
        text = found[1].rstrip()
        if found.start() + 1 < len(token):
            span = Span(source, offset + found.start(1), offset + found.start(1) + len(text))
            braced = _text(span, False, problems) if "{" in text or "}" in text else None
            cells.append(ast.Cell(span, plain(text).replace("\\|", "|"), braced))
    return ast.Row(token.span, tuple(cells))


def _text(span: Span, quoted: bool, problems: list[Diagnostic]) -> ast.Text:
    """Splits text at its braces. `{{` and `}}` are plain braces."""
    source, offset, _ = span
    text = span.text
    parts: list[str | ast.Expression] = [""]
    position = 0
    while found := _BRACE.search(text, position):
        parts[-1] += text[position : found.start()] + (found[0][0] if len(found[0]) == 2 else "")  # type: ignore[operator]
        position = found.end()
        if len(found[0]) == 1:
            end = _closing_brace(text, position) if found[0] == "{" else None
            here = Span(source, offset + found.start(), offset + (position if end is None else end + 1))
            if end is None:
                hint = f"Braces hold a value to work out, as in {{roll 1d6}}. For a plain one, write {found[0] * 2}."
                problems.append(Diagnostic("unmatched-brace", here, f"This `{found[0]}` has no partner.", hint))
                return ast.Text(span, (ast.Broken(here),))
            parts += [_braced(here, quoted, problems), ""]
            position = end + 1
    parts[-1] += text[position:]  # type: ignore[operator]
    escape = '\\"' if quoted else "\\|"
    return ast.Text(span, tuple(plain(p).replace(escape, escape[1]) if isinstance(p, str) else p for p in parts if p))


def _closing_brace(text: str, position: int) -> int | None:
    depth = 1
    for found in re.compile("[{}]").finditer(text, position):
        depth += 1 if found[0] == "{" else -1
        if depth == 0 or depth > MOST_NESTED_PARENTHESES:
            return None if depth else found.start()
    return None


def _fragment(line: Line, rule: str) -> Any:
    state = rules_grammar().start(rule)
    _feed_tokens(state, line)
    try:
        return state.feed_token(Token("$END", ""), True)
    except UnexpectedToken:
        raise _Stuck(line, len(line.tokens), state) from None


def _braced(span: Span, quoted: bool, problems: list[Diagnostic]) -> ast.Expression:
    text = span.text[1:-1]
    if quoted:
        text = re.sub(r'\\"(.*?)\\"', r' "\1" ', text)  # The spaces keep every offset as it is in the file.
    line = Line("", scan(span.source, text, span.start + 1) or [lexeme("STRAY", "}", span)])
    try:
        _read_ahead(line, problems)
        value: ast.Expression = _fragment(line, "braced")
    except Problem as problem:
        problems.append(problem.diagnostic)
    except _Stuck as stuck:
        diagnostic, _ = mistakes.explain(line, stuck.index, stuck.state, None)
        hint = f"{diagnostic.hint} Braces hold a value to work out; for plain ones, write {{{{ and }}}}."
        problems.append(replace(diagnostic, hint=hint.strip()))
    else:
        return value
    return ast.Broken(span)
