"""Finds tests that change no total, such as the one in `-darkness when darkness > 0`.

Authors write them to keep a line that adds 0 out of the trace. On a sheet they are only noise.
"""

from __future__ import annotations

from rulewright import model
from rulewright.wording.conditions import Term, terms_of
from rulewright.wording.english import remembered
from rulewright.wording.values import bare


def is_idle(rules: model.RuleSet, owner: model.Modifier, line: model.Line | model.Group, term: Term) -> bool:
    """Whether a line adds nothing anyway whenever this part of its `when` fails."""
    if id(line) in rivals(rules, owner) or rules.usage.of(term[0]).rolls:
        return False
    if isinstance(line, model.Group):
        return all(needs_one_of(inner, terms_of(*term, "or")) for inner in line.lines)
    test, holds = term
    if not holds or not isinstance(test, model.Binary):
        return False
    value, subject, other = bare(line.value), bare(test.left), bare(test.right)
    if test.operator == "!=" and other.type.kind == "nothing":
        return value == subject and _is_steady(subject)
    if line.operation != "add":
        return False
    if test.operator == "!=" and isinstance(value, model.Binary) and value.operator == "-":
        return {bare(value.left), bare(value.right)} == {subject, other} and _is_steady(subject, other)
    if not (isinstance(other, model.Constant) and _is_steady(subject)):
        return False
    if isinstance(other.value, model.Member):
        if test.operator != "!=" or not (isinstance(value, model.Field) and bare(value.value) == subject):
            return False
        choice = rules.choices[subject.type.name]
        cell = choice.rows[other.value.position].cells[[column.name for column in choice.columns].index(value.name)]
        return isinstance(found := bare(cell.value), model.Constant) and not found.value
    bounds = model.WHOLE if isinstance(subject, model.FactValue) and subject.name in facts_set(rules) else subject.type
    one_sided = {"!=": True, ">": bounds.low == 0, "<": bounds.high == 0}
    return other.value == 0 and one_sided.get(test.operator, False) and _vanishes_with(rules, value, subject)


@remembered
def rivals(rules: model.RuleSet, owner: model.Modifier) -> set[int]:
    """The ids of the lines of which only the lowest or highest counts. Among them, a 0 can win."""
    contests = (node for node in model.walk(*owner.lines) if isinstance(node, model.Group) and node.fold != "sum")
    return {id(line) for group in contests for line in group.lines}


@remembered
def facts_set(rules: model.RuleSet) -> set[str]:
    """The facts that some rule sets, which may put them beyond their bounds."""
    procedures = (item for item in rules.items.values() if isinstance(item, model.Procedure))
    return {slot.name for rule in procedures for slot in (*rule.parameters, *rule.results) if slot.is_fact}


def _is_steady(*expressions: model.Expression) -> bool:
    """Whether each is the same at every mention, as a roll is not."""
    return all(isinstance(node, model.FactValue | model.Local | model.Field) for node in model.walk(*expressions))


def _vanishes_with(rules: model.RuleSet, expression: model.Expression, factor: model.Expression) -> bool:
    node = bare(expression)
    if isinstance(node, model.Unary):
        return _vanishes_with(rules, node.value, factor)
    if isinstance(node, model.Binary) and node.operator == "/":
        return _vanishes_with(rules, node.left, factor) and _is_positive(rules, node.right)
    if isinstance(node, model.Binary) and node.operator == "*":
        return _vanishes_with(rules, node.left, factor) or _vanishes_with(rules, node.right, factor)
    if isinstance(node, model.Builtin) and node.name == "min" and factor.type.low == 0:
        parts = list(map(bare, node.arguments))
        return factor in parts and all(part == factor or _is_positive(rules, part) for part in parts)
    return node == factor


def _is_positive(rules: model.RuleSet, expression: model.Expression) -> bool:
    node = bare(expression)
    item = rules.items[node.item] if isinstance(node, model.Call) else None
    node = bare(item.value) if isinstance(item, model.Formula) else node
    return isinstance(node, model.Constant) and isinstance(node.value, int) and node.value > 0


def needs_one_of(line: model.Line | model.Group | model.Require, terms: list[Term]) -> bool:
    """Whether a line of a group leaves its total at 0 unless one of `terms` holds."""
    if isinstance(line, model.Require):
        return False
    if line.when and any(term in terms for term in terms_of(line.when, True, "and")):
        return True
    limit = bare(line.value) if isinstance(line, model.Line) else None
    if isinstance(line, model.Line) and isinstance(limit, model.Constant) and isinstance(limit.value, int):
        return {"at least": limit.value <= 0, "at most": limit.value >= 0}.get(line.operation, False)
    return False
