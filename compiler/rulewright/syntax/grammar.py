"""Runs the LALR tables that Lark makes from a grammar, over our own token streams, and builds values as it reduces.

Making the tables takes longer than checking a large rule set, so they are kept beside the grammar. Tables that were
made from another text are never used.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Callable
from typing import Any

from rulewright.base.bundled import GRAMMAR

END = "$END"

_Build = Callable[[list[Any]], Any]


class Misfit(Exception):
    """A token cannot come where it stands."""


class Grammar:
    """`builder` has a method for each rule or alias, which takes the parts that Lark would keep in its tree."""

    def __init__(self, name: str, builder: object) -> None:
        tables = _tables(name)
        self.starts: dict[str, int] = tables["starts"]
        # A state maps each symbol to the state that it shifts to, or to the complement of the rule that it reduces.
        self.states: list[dict[str, int]] = [
            {symbol: action for action, symbols in state for symbol in symbols.split()} for state in tables["states"]
        ]
        self.rules = [(origin, size, _build(builder, size, *shape)) for origin, size, *shape in tables["rules"]]
        self.spelled: dict[str, str] = dict(tables["spelled"])  # The terminal for each keyword and mark.
        marks = sorted((mark for mark in self.spelled if not mark[0].isalpha()), key=len, reverse=True)
        patterns = [*tables["patterns"], ("MARK", "|".join(map(re.escape, marks)))]
        self.pattern = "|".join(f"(?P<{terminal}>{pattern})" for terminal, pattern in patterns)

    def start(self, rule: str) -> Parser:
        return Parser(self, [self.starts[rule]])


class Parser:
    __slots__ = ("grammar", "stack", "values")

    def __init__(self, grammar: Grammar, stack: list[int]) -> None:
        self.grammar, self.stack = grammar, stack
        self.values: list[Any] = []

    def feed(self, terminal: str, token: object) -> None:
        """Raises Misfit."""
        states, rules, stack, values = self.grammar.states, self.grammar.rules, self.stack, self.values
        while (action := states[stack[-1]].get(terminal)) is not None:
            if action >= 0:
                stack.append(action)
                values.append(token)
                return
            origin, size, build = rules[~action]
            if build is None:
                stack[-1] = states[stack[-2]][origin]
            else:
                first = len(values) - size
                values[first:] = (build(values[first:]),)
                stack[first + 1 :] = (states[stack[first]][origin],)
        if terminal != END or states[stack[-1]]:
            raise Misfit

    def finish(self) -> Any:
        """The value of all that was fed. Raises Misfit if more is needed."""
        self.feed(END, None)
        return self.values[0]


class Probe:
    """The parser's states without its values, for asking what could come next."""

    __slots__ = ("_grammar", "_stack")

    def __init__(self, grammar: Grammar, stack: list[int]) -> None:
        self._grammar, self._stack = grammar, stack

    @staticmethod
    def of(parser: Parser) -> Probe:
        """A probe that moves along with `parser`."""
        return Probe(parser.grammar, parser.stack)

    def copy(self) -> Probe:
        return Probe(self._grammar, self._stack[:])

    def accepts(self, terminal: str) -> bool:
        """Whether `terminal` could come next. LALR's merged lookaheads alone would say yes too often."""
        return self._after(terminal) is not None

    def take(self, terminal: str) -> bool:
        """Moves past `terminal`, if it can come next."""
        stack = self._after(terminal)
        self._stack = stack or self._stack
        return stack is not None

    def _after(self, terminal: str) -> list[int] | None:
        states, rules, stack = self._grammar.states, self._grammar.rules, self._stack[:]
        while (action := states[stack[-1]].get(terminal)) is not None:
            if action >= 0:
                return [*stack, action]
            origin, size, _ = rules[~action]
            del stack[len(stack) - size :]
            stack.append(states[stack[-1]][origin])
        return stack if terminal == END and not states[stack[-1]] else None


def checksum(name: str) -> int:
    return zlib.crc32((GRAMMAR / f"{name}.lark").read_text(encoding="utf-8").encode())


def _tables(name: str) -> Any:
    tables = json.loads((GRAMMAR / f"{name}.tables.json").read_bytes())
    if tables["checksum"] == checksum(name):
        return tables
    from rulewright.syntax.tabulating import tables_text

    return json.loads(tables_text(name))


def _build(
    builder: object, size: int, method: str, places: list[int | None], spliced: list[int], unwraps: bool
) -> _Build | None:
    """What makes a rule's value from those of its symbols. None if the value is that of its only symbol."""
    if unwraps and size == 1 and places == [0] and not spliced:
        return None
    make: Any = None if method[0] == "_" else getattr(builder, method, None)
    if make and not unwraps and not spliced:
        if places == [*range(size)]:
            return lambda values: make(*values)
        return lambda values: make(*[None if place is None else values[place] for place in places])

    def build(values: list[Any]) -> Any:
        parts: list[Any] = []
        for place in places:
            if place is None:
                parts.append(None)
            elif place not in spliced:
                parts.append(values[place])
            elif parts:
                parts += values[place]
            else:
                parts = values[place]  # A repetition grows in place, since copying it each time would be quadratic.
        if method[0] == "_":
            return parts
        return parts[0] if unwraps and len(parts) == 1 else make(*parts)

    return build
