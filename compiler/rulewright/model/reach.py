"""Which shared declarations a rule set has no use for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rulewright.base.source import Span
from rulewright.model.expressions import Node, walk
from rulewright.model.items import Declaration, Record, Section, Slot, UnitDeclaration
from rulewright.model.usage import part_used_by
from rulewright.runtime.graphs import components

if TYPE_CHECKING:
    from rulewright.model.ruleset import RuleSet


def unreached(rules: RuleSet) -> frozenset[Span]:
    shared = {source for layer in rules.layers for source in layer.shared}
    if not shared:
        return frozenset()
    units = {each.unit: each for each in rules.contents if isinstance(each, UnitDeclaration)}
    known: dict[int, Declaration] = {}

    def used(node: Node) -> Iterator[Declaration | None]:
        if (part := part_used_by(node)) and part.kind != "choice":
            yield rules.facts.get(part.name) if part.kind == "fact" else rules.items.get(part.name)
        if getattr(node, "is_fact", False):
            yield rules.facts.get(getattr(node, "name", ""))
        if isinstance(node, Slot | Declaration) and node.note:
            yield from (found for inner in walk(node.note) for found in used(inner))
        type = getattr(node, "type", None)
        while type:
            yield rules.choices.get(type.by or type.name) or rules.records.get(type.name) or units.get(type.unit)
            type = type.item or type.entry
        if isinstance(node, Record) and node.origin != "record":
            yield rules.items.get(node.name.rstrip("()|"))

    def numbered(found: Declaration) -> int:
        known[id(found)] = found
        return id(found)

    own = [each for each in rules.contents if each.span.source not in shared and not isinstance(each, Section)]
    own += [part.subject for sheet in rules.sheets.values() for section in sheet.sections for part in section.parts]
    groups = components(
        [*map(numbered, own)], lambda key: [numbered(f) for node in walk(known[key]) for f in used(node) if f]
    )
    reached = {known[key].span for group in groups for key in group}
    return frozenset(each.span for each in rules.contents if each.span.source in shared) - reached
