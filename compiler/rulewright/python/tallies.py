"""Finds the `repeat` loops that only add to some totals, so that their odds are those of one pass, added up.

In `repeat 6 times: if roll 1d6 >= 4: hits = hits + 1` no pass hangs on another. The odds of what one pass adds are
worked out once, and then summed six times over, as an expert would stage it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulewright import model
from rulewright.python import lowered
from rulewright.python.lowered import Function, Statement


class Tally(NamedTuple):
    totals: list[str]
    inputs: list[str]  # What a pass reads, and no pass sets.


def tally_in(loop: lowered.Loop, body: Sequence[Statement], function: Function) -> Tally | None:
    """`body` is the whole function's, which shows whether a variable of the loop is used outside it."""
    inside = list(model.walk(*loop.body))
    is_repeat = loop.variable is None and isinstance(loop.value, model.Range)
    if not is_repeat or function.cycle or any(isinstance(node, lowered.Return) for node in inside):
        return None
    mentions, everywhere = _mentions(inside), _mentions(model.walk(*body))
    additions = Counter(node.name for node in inside if isinstance(node, lowered.Set) and _adds_to_itself(node))
    changed = {name for node in inside if (name := _set_by(node))}
    # A total is named only on both sides of its own additions, so nothing in a pass can depend on it.
    totals = [name for name, times in additions.items() if mentions[name] == 2 * times]
    own = {name for name in changed if mentions[name] == everywhere[name] and name not in function.parameters}
    if not totals or changed - own - set(totals):
        return None
    return Tally(totals, [name for name in mentions if name not in changed and name in function.variables])


def is_zero_at(loop: lowered.Loop, total: str, body: Sequence[Statement]) -> bool:
    """Whether a total is sure to be 0 as the loop begins, so that what the loop adds is all of it."""
    is_zero = False
    for statement in body:
        if statement is loop:
            return is_zero
        if isinstance(statement, lowered.Set) and statement.name == total:
            is_zero = isinstance(statement.value, model.Constant) and statement.value.value == 0
        elif any(_set_by(node) == total for node in model.walk(statement)):
            is_zero = False
    return False


def _set_by(node: model.Node) -> str | None:
    return node.name if isinstance(node, lowered.Set) else node.variable if isinstance(node, lowered.Loop) else None


def _mentions(nodes: Iterable[model.Node]) -> Counter[str]:
    bound = set()
    names = []
    for node in nodes:
        bound |= {binding.name for binding in node.bindings} if isinstance(node, lowered.Let) else set()
        names.append(node.name if isinstance(node, model.Local) else _set_by(node))
    return Counter(name for name in names if name and name not in bound)


def _adds_to_itself(node: lowered.Set) -> bool:
    value = node.value
    value = value.arguments[0] if isinstance(value, model.Builtin) and value.name == "sized" else value
    while isinstance(value, model.Binary) and value.operator in ("+", "-") and value.type.is_numeric:
        value = value.left
    return (
        isinstance(value, model.Local) and value.name == node.name and value.type.is_numeric and not value.type.optional
    )
