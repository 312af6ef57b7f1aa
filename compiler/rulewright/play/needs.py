"""Describes the parameters and facts that an item may read, for a list of them or a form."""

from __future__ import annotations

from typing import NamedTuple

from rulewright import model
from rulewright.base.diagnostics import listing
from rulewright.wording import type_in_words


class Need(NamedTuple):
    subject: model.Slot | model.Fact  # With its name, title, type and default. A Slot is a parameter.
    is_required: bool  # It has no default, or one that comes to nothing. A fact is still missed only when it is read.
    section: str = ""  # The title of the section that a fact is declared in.


def needs_of(rules: model.RuleSet, item: model.Callable) -> list[Need]:
    """The required ones first; then parameters before facts, each in the order declared."""
    own = [slot for slot in item.parameters if not slot.is_fact]
    needs = [Need(slot, slot.default is None and not is_rolled(item, slot)) for slot in own]
    read = rules.usage.of_item(item.key).facts | {slot.name for slot in item.parameters if slot.is_fact}
    read -= {slot.name for slot in own}
    section = ""
    for declaration in rules.contents:
        if isinstance(declaration, model.Section):
            section = declaration.title
        elif isinstance(declaration, model.Fact) and declaration.name in read:
            needs.append(Need(declaration, _is_required(rules, declaration), section))
    return sorted(needs, key=lambda need: not need.is_required)


def _is_required(rules: model.RuleSet, fact: model.Fact) -> bool:
    """With `fact skill: whole = hero.skill + 0`, a skill must be given in one way or the other."""
    if fact.default is None or fact.type.optional:
        return fact.default is None
    pending = [fact.default]
    while pending:
        node = pending.pop()
        if isinstance(node, model.Convert | model.Unary) or getattr(node, "operator", "") in ("+", "-", "*", "/"):
            pending += (part for part in model.parts(node) if isinstance(part, model.Expression))
        elif isinstance(node, model.Cases):
            pending.append(node.cases[-1].value)
        elif isinstance(node, model.Field) and getattr(_usual(rules, node), "value", 0) is None:
            return True
    return False


def _usual(rules: model.RuleSet, node: model.Expression) -> model.Expression | None:
    """The constant that a record or its field is when nothing is given, if it is one."""
    if isinstance(node, model.Convert):
        return _usual(rules, node.value)
    if isinstance(node, model.FactValue):
        default = rules.facts[node.name].default
        return default and model.constant_of(default, rules.items)
    whole = _usual(rules, node.value) if isinstance(node, model.Field) else None
    if not (isinstance(node, model.Field) and isinstance(whole, model.Construct)):
        return whole if getattr(whole, "value", 0) is None else None
    usual = {slot.name: slot.default for slot in rules.records[whole.type.name].fields}
    part = (usual | {field.name: field.value for field in whole.fields})[node.name]
    return part and model.constant_of(part, rules.items)


def is_rolled(item: model.Callable, slot: model.Slot) -> bool:
    """Whether a parameter is the total of a roll table, which is rolled when it is left out."""
    return isinstance(item, model.Table) and item.dice is not None and slot is item.parameters[-1]


def allowed(rules: model.RuleSet, type: model.Type) -> str:
    """What may be typed for a value, in a few words: `0 to 10`, `yes or no`, `head, torso or arm`."""
    if type.item:
        return f"a list of: {allowed(rules, type.item)}"
    if type.entry:
        return f"{allowed(rules, type.entry)}, by {rules.choices[type.by].spelling}"
    if type.kind == "choice":
        return listing([member.name for member in rules.choices[type.name].members], "or", 30)
    if type.kind == "record":
        record = rules.records[type.name]
        return f"{record.spelling} ({', '.join(slot.name for slot in record.fields)})"
    return type_in_words(rules, type)
