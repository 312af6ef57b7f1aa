"""Has Lark make the LALR tables of each grammar, as plain data. The same grammar gives the same bytes.

After changing a grammar, run `python -m rulewright.syntax.tabulating` to save its tables beside it.
"""

from __future__ import annotations

import json
from typing import Any

from lark import Lark
from lark.parsers.lalr_analysis import Shift

from rulewright.base.bundled import GRAMMAR
from rulewright.syntax.grammar import checksum

STARTS = {"rules": ["start", "braced", "type"], "cells": ["start", "value"]}


def tables_text(name: str) -> str:
    """JSON with a line for each terminal, rule and state."""
    text = (GRAMMAR / f"{name}.lark").read_text(encoding="utf-8")
    lark = Lark(text, parser="lalr", lexer="basic", start=STARTS[name])
    table = lark.parse_interactive("", STARTS[name][0]).parser_state.parse_conf.parse_table
    ranked = sorted(lark.terminals, key=lambda terminal: -terminal.priority)
    lists: dict[str, list[Any]] = {
        "spelled": [(t.pattern.value, t.name) for t in lark.terminals if t.pattern.type == "str"],
        "patterns": [(t.name, t.pattern.value) for t in ranked if t.pattern.type == "re"],
        "rules": [_rule(rule) for rule in lark.rules],
        "states": _states(table.states, [table.start_states[start] for start in STARTS[name]], lark.rules),
    }
    starts = {start: number for number, start in enumerate(STARTS[name])}
    entries = [f'"checksum": {checksum(name)}', f'"starts": {json.dumps(starts)}']
    entries += [f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]" for key, items in lists.items()]
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _rule(rule: Any) -> tuple[str, int, str, list[int | None], list[int], bool]:
    """A rule's name and length, and how its value is built.

    That is: the builder's method; the place of each symbol that it is given, with None for an absent `[option]`; the
    places that hold several parts; and whether a lone part stands for the whole, as in a `?rule`.
    """
    symbols, options = rule.expansion, rule.options
    numbers = iter(range(len(symbols)))
    places = [None if absent else next(numbers) for absent in options.empty_indices or [False] * len(symbols)]
    dropped = [] if options.keep_all_tokens else [n for n, s in enumerate(symbols) if s.is_term and s.filter_out]
    return (
        rule.origin.name,
        len(symbols),
        rule.alias or rule.origin.name,
        [place for place in places if place not in dropped],
        [place for place, symbol in enumerate(symbols) if not symbol.is_term and symbol.name.startswith("_")],
        options.expand1 and not rule.alias,
    )


def _states(states: Any, starts: list[int], rules: list[Any]) -> list[list[tuple[int, str]]]:
    """Each state's actions, with the symbols that lead to each. Lark's own numbering changes from run to run."""
    reductions = {rule: ~number for number, rule in enumerate(rules)}
    order, found = starts[:], []
    for state in order:
        actions: dict[int, list[str]] = {}
        for symbol, (action, target) in sorted(states[state].items()):
            if action is Shift and target not in order:
                order.append(target)
            actions.setdefault(order.index(target) if action is Shift else reductions[target], []).append(symbol)
        found.append([(action, " ".join(symbols)) for action, symbols in actions.items()])
    return found


if __name__ == "__main__":
    for each in STARTS:
        (GRAMMAR / f"{each}.tables.json").write_text(tables_text(each), encoding="utf-8", newline="\n")
