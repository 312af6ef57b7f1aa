"""The situations that a rule set's examples call its items in. They are known to get past its requirements."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rulewright import model
from rulewright.probing.bench import Case
from rulewright.probing.mentions import plain_constant


def examples_of(rules: model.RuleSet) -> Iterator[Case]:
    """A fact or an argument that is not a constant is left out."""

    def value_of(node: model.Assign | model.Argument) -> dict[str, Any]:
        known = model.constant_of(node.value, rules.items)
        return {node.name: plain_constant(known)} if known else {}

    for example in rules.examples:
        facts: dict[str, Any] = {}
        for node in model.walk(*example.procedure.body):
            if isinstance(node, model.Assign) and node.is_fact:
                facts = facts | value_of(node)
            elif isinstance(node, model.Call):
                given = facts | {name: value for each in node.arguments for name, value in value_of(each).items()}
                yield Case(rules.items[node.item], given, example.rolls or ())
