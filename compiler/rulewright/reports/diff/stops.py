"""Finds the steps that a procedure does not always reach, because it may stop first."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright import model
from rulewright.base.diagnostics import listing

_MOST_NAMED = 3


def caveats(rule: model.Procedure) -> dict[str, str]:
    """By the label of each such step, a sentence that says so."""
    found: dict[str, str] = {}

    def after(body: Sequence[model.Statement], where: str, stops: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
        """The places where the rule may have stopped by the end of a body, and whether it surely has."""
        has_stopped = False
        for node in body:
            if isinstance(node, model.Stop):
                stops, has_stopped = _joined(stops, (where,)), True
            elif isinstance(node, model.Step):
                if stops:
                    often, may = ("never", "always stops") if has_stopped else ("not always", "may stop")
                    found[node.label] = f"This step is {often} reached: the rule {may} {listing(stops, 'or')}."
                stops, is_sure = after(node.body, f'in step "{node.label}"', stops)
                has_stopped |= is_sure
            elif isinstance(node, model.If):
                ends = [after(branch.body, where, stops) for branch in node.branches]
                stops = _joined(*(places for places, _ in ends))
                has_stopped |= node.branches[-1].test is None and all(is_sure for _, is_sure in ends)
            elif isinstance(node, model.Loop):
                stops, _ = after(node.body, where, stops)
        return stops, has_stopped

    after(rule.body, "in an earlier statement", ())
    return found


def _joined(*places: tuple[str, ...]) -> tuple[str, ...]:
    every = tuple(dict.fromkeys(place for each in places for place in each))
    return every if len(every) <= _MOST_NAMED else (*every[:_MOST_NAMED], "later")
