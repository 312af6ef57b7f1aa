"""Loads a Lark grammar, and lets our own token streams drive its LALR parser."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer
from lark.parsers.lalr_analysis import Shift
from lark.parsers.lalr_parser_state import ParserState

from rulewright.bundled import GRAMMAR

# Lark's own cache is a pickle in the shared temp folder. Ours sits beside the bytecode, and is trusted as that is.
_CACHE = Path(__file__).parent / "__pycache__"


class Grammar:
    def __init__(self, name: str, starts: list[str], builder: Transformer[Token, Any]) -> None:
        text = (GRAMMAR / f"{name}.lark").read_text(encoding="utf-8")
        cache = str(_CACHE / f"{name}.{sys.implementation.cache_tag}.tables") if _CACHE.is_dir() else False
        lark = Lark(text, parser="lalr", lexer="basic", start=starts, transformer=builder, cache=cache)
        self._starts = {start: lark.parse_interactive("", start).parser_state.parse_conf for start in starts}
        # The terminal for each keyword and mark, by its spelling.
        self.spelled = {t.pattern.value: t.name for t in lark.terminals if t.pattern.type == "str"}
        ranked = sorted((t for t in lark.terminals if t.pattern.type == "re"), key=lambda t: -t.priority)
        marks = sorted((mark for mark in self.spelled if not mark[0].isalpha()), key=len, reverse=True)
        self.pattern = "|".join(
            [*(f"(?P<{t.name}>{t.pattern.value})" for t in ranked), f"(?P<MARK>{'|'.join(map(re.escape, marks))})"]
        )

    def start(self, rule: str) -> ParserState[Any]:
        return ParserState(self._starts[rule], None)  # type: ignore[arg-type]

    def parse(self, rule: str, tokens: Iterable[Token]) -> Any:
        """Raises Lark's UnexpectedToken where the tokens do not fit."""
        state = self.start(rule)
        for token in tokens:
            state.feed_token(token)
        return state.feed_token(Token("$END", ""), True)


class Probe:
    """The parser's states without its values, for asking what could come next."""

    __slots__ = ("_stack", "_table")

    def __init__(self, table: Any, stack: list[Any]) -> None:
        self._table, self._stack = table, stack

    @staticmethod
    def of(state: ParserState[Any]) -> Probe:
        """A probe that moves along with `state`."""
        return Probe(state.parse_conf.states, state.state_stack)

    def copy(self) -> Probe:
        return Probe(self._table, self._stack[:])

    def accepts(self, terminal: str) -> bool:
        """Whether `terminal` could come next. LALR's merged lookaheads alone would say yes too often."""
        return self._after(terminal) is not None

    def take(self, terminal: str) -> bool:
        """Moves past `terminal`, if it can come next."""
        stack = self._after(terminal)
        self._stack = stack or self._stack
        return stack is not None

    def _after(self, terminal: str) -> list[Any] | None:
        table, stack = self._table, self._stack[:]
        while terminal in table[stack[-1]]:
            action, rule = table[stack[-1]][terminal]
            if action is Shift:
                return [*stack, rule]
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(table[stack[-1]][rule.origin.name][1])
            if terminal == "$END" and len(stack) == 2 and not table[stack[-1]]:
                return stack
        return None
