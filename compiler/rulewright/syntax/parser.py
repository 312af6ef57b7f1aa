"""Parses a file one declaration at a time, and recovers one line at a time.

A declaration that does not parse is mended and parsed again, with any line that could not be repaired set aside. So
every mistake is found in one run, and the checker still sees all the other lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulewright.base.diagnostics import Diagnostic, Problem, in_order
from rulewright.base.source import Source, Span
from rulewright.syntax import ast
from rulewright.syntax.bulk import building_in_bulk
from rulewright.syntax.fitting import terminals
from rulewright.syntax.grammar import Misfit, Parser, Probe
from rulewright.syntax.layout import lay_out
from rulewright.syntax.lines import Line
from rulewright.syntax.recovery import mistakes
from rulewright.syntax.recovery.mending import MOST_SYNTAX_ERRORS, Mender
from rulewright.syntax.recovery.naming import names_in
from rulewright.syntax.recovery.sites import Site
from rulewright.syntax.sizes import MOST_NESTED_PARENTHESES, check_sizes
from rulewright.syntax.tokens import Lexeme, lexeme, plain, rules_grammar, scan

_BRACE = re.compile(r"\{\{|\}\}|[{}]")
_CELL = re.compile(r"(?:\||^)\s*((?:\\\||[^|])*)")
_RULED = re.compile(r"[|\s:+]*[-=][-=|\s:+]*")


@building_in_bulk()
def parse(source: Source) -> tuple[ast.File, list[Diagnostic]]:
    problems: list[Diagnostic] = []
    lines, comments = lay_out(source, problems)
    for root in lines:
        _read_all_ahead(root, problems)
    parsed = {root: _declaration(root, problems) for root in lines}
    mender = Mender(problems)
    # Facts go first, so that a bad name is reported where it is declared, and not where it is used.
    for root in sorted((root for root in lines if parsed[root] is None), key=lambda root: root.words[0] != "fact"):
        mender.mend(root)
        parsed[root] = _declaration(root, problems) or _set_aside(root, problems)
    declarations = (*(node for nodes in parsed.values() for node in nodes or ()), *mender.doubts)
    return ast.File(source, declarations, tuple(comments)), in_order(problems)[:MOST_SYNTAX_ERRORS]


def parse_type(span: Span) -> ast.Type | None:
    """The type that a table's heading gives after its colon, or None if the text is no type."""
    line = Line("", scan(span.source, span.text, span.start))
    try:
        check_sizes(line.tokens)
        type: ast.Type = _fragment(line, "type")
    except (Misfit, Problem):
        return None
    return type


def _read_all_ahead(root: Line, problems: list[Diagnostic]) -> None:
    for line in _all_lines(root):
        try:
            _read_ahead(line, problems)
        except Problem as problem:
            problems.append(problem.diagnostic)
            line.broken = True


def _declaration(root: Line, problems: list[Diagnostic]) -> list[ast.Declaration] | None:
    """None if it does not fit the grammar."""
    while True:
        state = rules_grammar().start("start")
        try:
            _feed_line(state, root)
            parsed: list[ast.Declaration] = state.finish()
            return parsed
        except Misfit:
            return None
        except Problem as problem:
            problems.append(problem.diagnostic)
            start = problem.diagnostic.span.start
            line = next((line for line in _all_lines(root) if line.span.start <= start < line.span.end), root)
            (root if line.broken or line.is_row or len(problems) >= MOST_SYNTAX_ERRORS else line).broken = True


def _set_aside(root: Line, problems: list[Diagnostic]) -> list[ast.Declaration]:
    if not problems:
        problems.append(Diagnostic("syntax", root.span, "I cannot read this declaration.", "Check the lines under it."))
    return [ast.Broken(root.span, tuple(names_in(root)))]


def _all_lines(line: Line) -> Iterator[Line]:
    yield line
    for child in line.children:
        yield from _all_lines(child)


def _feed_line(state: Parser, line: Line) -> None:
    if line.broken:
        _feed_broken(state, line, [line])
        return
    _feed_tokens(state, line)
    if not line.is_row:
        state.feed("_NL", None)
    for token in line.notes:
        state.feed(token.type, token)
    if not line.children:
        return
    state.feed("_INDENT", None)
    for chain in _chains(line.children):
        # An `if` and its `else` lines stand or fall together.
        if broken := next((part for part in chain if part.broken), None):
            _feed_broken(state, broken, chain)
        else:
            for part in chain:
                _feed_line(state, part)
    state.feed("_DEDENT", None)


def _chains(lines: list[Line]) -> list[list[Line]]:
    chains: list[list[Line]] = []
    for line in lines:
        if chains and line.tokens[0].word == "else" and (chains[-1][0].broken or chains[-1][0].tokens[0].word == "if"):
            chains[-1].append(line)
        else:
            chains.append([line])
    return chains


def _feed_broken(state: Parser, line: Line, skipped: list[Line]) -> None:
    token = lexeme("BROKEN", "", line.span)
    token.extra = tuple(name for top in skipped for name in names_in(top))
    state.feed(token.type, token)


def _feed_tokens(state: Parser, line: Line) -> None:
    for _, token in terminals(Probe.of(state), line):
        state.feed(token.type, token)


def _read_ahead(line: Line, problems: list[Diagnostic]) -> None:
    """Checks a line's sizes, and reads the insides of its rows, notes and quotes."""
    check_sizes(line.tokens)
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


def _row(token: Lexeme, problems: list[Diagnostic]) -> ast.Row | None:
    """None for a line that only rules off the heading."""
    if _RULED.fullmatch(token):
        return None
    source, offset, _ = token.span
    cells: list[ast.Cell] = []
    for found in _CELL.finditer(token):
        text = found[1].rstrip()
        if found.start() + 1 < len(token) or not cells:  # Even a lone bar makes a row with a cell.
            span = Span(source, offset + found.start(1), offset + found.start(1) + len(text))
            braced = _text(span, False, problems) if "{" in text or "}" in text else None
            cells.append(ast.Cell(span, plain(text).replace("\\|", "|"), braced))
    return ast.Row(token.span, tuple(cells))


def _text(span: Span, quoted: bool, problems: list[Diagnostic]) -> ast.Text:
    """Splits text at its braces. `{{` and `}}` are plain braces."""
    source, offset, _ = span
    text = span.text
    escape = '\\"' if quoted else "\\|"
    parts: list[str | ast.Expression] = []
    position = done = 0

    def add_plain(end: int) -> None:
        parts.append(plain(text[done:end]).replace("{{", "{").replace("}}", "}").replace(escape, escape[1]))

    while found := _BRACE.search(text, position):
        position = found.end()
        if len(found[0]) == 1:
            end = _closing_brace(text, position) if found[0] == "{" else None
            here = Span(source, offset + found.start(), offset + (position if end is None else end + 1))
            if end is None:
                hint = f"Braces hold a value to work out, as in {{roll 1d6}}. For a plain one, write {found[0] * 2}."
                problems.append(Diagnostic("unmatched-brace", here, f"This `{found[0]}` has no partner.", hint))
                return ast.Text(span, (ast.Broken(here),))
            add_plain(found.start())
            parts.append(_braced(here, quoted, problems))
            position = done = end + 1
    add_plain(len(text))
    return ast.Text(span, tuple(filter(None, parts)))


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
    return state.finish()


def _braced(span: Span, quoted: bool, problems: list[Diagnostic]) -> ast.Expression:
    text = span.text[1:-1]
    if quoted:
        text = re.sub(r'\\"(.*?)\\"', r' "\1" ', text)  # The spaces keep every offset as it is in the file.
    line = Line("", scan(span.source, text, span.start + 1))
    if not line.tokens:
        hint = "Put a value to work out between them, or write {{}} for plain braces."
        problems.append(Diagnostic("missing-value", span, "These braces are empty.", hint))
        return ast.Broken(span)
    try:
        _read_ahead(line, problems)
        value: ast.Expression = _fragment(line, "braced")
    except Problem as problem:
        problems.append(problem.diagnostic)
    except Misfit:
        if len(problems) >= MOST_SYNTAX_ERRORS:
            return ast.Broken(span)
        site = Site(line, Probe.of(rules_grammar().start("braced")), None, "", set())
        site.is_stuck()
        diagnostic = mistakes.explain(site).diagnostic
        hint = f"{diagnostic.hint} Braces hold a value to work out; for plain ones, write {{{{ and }}}}."
        problems.append(replace(diagnostic, hint=hint.strip()))
    else:
        return value
    return ast.Broken(span)
