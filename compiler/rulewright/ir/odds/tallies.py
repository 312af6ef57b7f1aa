"""Finds the loops that only add to some totals.

In `repeat 6 times: if roll 1d6 >= 4: hits = hits + 1` no pass hangs on another. So the odds of what one pass adds can
be worked out once, and summed six times over, as an expert would stage it.
"""

from __future__ import annotations

from collections import Counter

from rulewright.ir import nodes as ir
from rulewright.ir.nodes import Expr, Statement, Var
from rulewright.ir.odds.needs import Needed


def totals_of(loop: Needed) -> list[Var] | None:
    """The totals of a `for` whose passes share nothing else."""
    statement = loop.plain
    inside = list(ir.statements_in(statement.body))
    if not isinstance(statement, ir.For) or any(isinstance(each, ir.Return) for each in inside):
        return None
    mentions = Counter(node.name for each in inside for node in ir.walk(each.value, each.target) if type(node) is Var)
    additions = Counter(name for each in inside if added_by(each) for name in ir.variables(each.target))
    carried = [variable for name, variable in ir.writes([statement]).items() if name in loop.head]
    # A total is named only on both sides of its own additions, so nothing in a pass can depend on it.
    return carried if all(0 < mentions[total.name] == 2 * additions[total.name] for total in carried) else None


def added_by(statement: Statement) -> Expr | None:
    """What a statement adds to a number, or takes from it, if that is all it does."""
    value, target = statement.value, statement.target
    value = value.args[0] if ir.name_of(value) == "sized" else value
    if not (isinstance(statement, ir.Set) and isinstance(target, Var) and ir.name_of(value) in ("add", "subtract")):
        return None
    so_far, added = value.args
    return added if isinstance(so_far, Var) and so_far.name == target.name and value.type.is_numeric else None
