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


def accepts(state: ParserState[Any], terminal: str) -> bool:
    """Whether the parser could shift `terminal` next. LALR's merged lookaheads alone would say yes too often."""
    table, stack = state.parse_conf.states, state.state_stack[:]
    while terminal in table[stack[-1]]:
        action, rule = table[stack[-1]][terminal]
        if action is Shift:
            return True
        del stack[len(stack) - len(rule.expansion) :]
        stack.append(table[stack[-1]][rule.origin.name][1])
    return False
