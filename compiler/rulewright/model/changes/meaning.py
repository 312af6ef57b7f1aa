"""What a node means, as a flat tuple that is equal in any two rule sets where the node does the same.

Every field of every node counts, except those listed here. So a new field or node is compared without being named.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterator
from functools import cache
from itertools import zip_longest
from typing import Any, cast

from rulewright import model
from rulewright.base.structs import Struct
from rulewright.runtime.units import Unit
from rulewright.runtime.values import folded

Meaning = tuple[tuple[str, object], ...]  # Each value, outermost first, with the name of the field that holds it.

PROSE = frozenset({"title", "page", "note", "heading", "reads_as"})  # People read these, but no result depends on them.

# Places, the form in which something was typed, and what the checker works out from fields that do count.
_WITHOUT_MEANING: dict[type, tuple[str, ...]] = {
    model.Node: ("span",),
    model.Type: ("origin",),
    model.Expression: ("type",),
    model.Cases: ("inline",),
    model.Roll: ("purpose",),
    model.Draw: ("purpose",),
    model.Members: ("items",),
    model.Group: ("type", "widest"),
    model.KeyColumn: ("heading", "texts"),
    model.Key: ("text",),
    model.Cell: ("text",),
    model.Declaration: ("unprinted",),
    model.Choice: ("spelling",),
    model.Record: ("spelling",),
    model.Callable: ("key", "type"),
    model.Modifier: ("widest",),
    model.Condition: ("is_formula",),
    model.Formula: ("constant", "is_question"),
    model.Procedure: ("locals",),
}


def meanings(node: Struct, owner: model.Declaration, without: Collection[str] = ()) -> dict[str, Meaning]:
    """The meaning of each field of a node, prose too."""
    return {
        name: meaning(getattr(node, name), owner, name)
        for name in _counted(cast(type, type(node)))
        if name not in without
    }


def meaning(value: object, owner: model.Declaration, name: str = "value") -> Meaning:
    """`owner` holds the value, and tells a call of itself from a call of its `original`."""
    found: list[tuple[str, object]] = []
    pending = [(name, value)]
    while pending:
        name, value = pending.pop()
        while isinstance(value, model.Convert):  # It follows from the types at both ends, which count where declared.
            value = value.value
        if isinstance(value, model.Call) and value.column:
            value = model.Field(value.span, value.type, dataclasses.replace(value, column=""), value.column)
        if isinstance(value, model.Declaration):
            found.append((name, model.identity(value)))
        elif isinstance(value, model.Member):  # Its place counts in its choice.
            found.append((name, value.name))
        elif isinstance(value, Unit):  # Its size counts in its declaration.
            found.append((name, folded(value.singular)))
        elif isinstance(value, Struct):
            found.append((name, type(value).__name__))
            pending += reversed(list(_inside(value, owner)))
        elif isinstance(value, tuple):
            found.append((f"number of {name}", len(value)))
            pending += ((name, each) for each in reversed(value))
        else:
            found.append((name, ("yes" if value else "no") if isinstance(value, bool) else value))
    return tuple(found)


def measure(type: model.Type) -> Meaning:
    """All that a type which may have been inferred does to a value: it can change its unit, or make dice of it."""
    type = type.inner
    return (("unit", type.unit and folded(type.unit.singular)), ("dice", type.kind == "dice"))


def contrast(old: Meaning, new: Meaning) -> tuple[str, str]:
    """The first place where two meanings differ, in the model's own terms."""
    first = next(pair for pair in zip_longest(old, new, fillvalue=("", None)) if pair[0] != pair[1])
    was, now = (f"{name.replace('_', ' ')} {'none' if value is None else value}".strip() for name, value in first)
    return was, now


@cache
def _counted(kind: Any) -> tuple[str, ...]:
    skipped = {name for base, names in _WITHOUT_MEANING.items() if issubclass(kind, base) for name in names}
    return tuple(each.name for each in dataclasses.fields(kind) if each.name not in skipped)


def _inside(node: Struct, owner: model.Declaration) -> Iterator[tuple[str, object]]:
    is_sheet = isinstance(owner, model.Sheet)  # A sheet is nothing but prose.
    fields = {name: getattr(node, name) for name in _counted(cast(type, type(node))) if is_sheet or name not in PROSE}
    if isinstance(node, model.Constant | model.Construct):
        fields |= {"kind": node.type.kind == "text", "of": _named(node.type), "unit": node.type.unit}
    elif isinstance(node, model.Type):
        fields["name"] = _named(node)
    elif isinstance(node, model.Rows) and "@" in node.item:
        fields["item"] = "(original)"
    elif isinstance(node, model.Call):
        if isinstance(owner, model.Callable) and node.item == owner.key:
            fields["item"] = "(itself)"
        elif "@" in node.item:
            fields["item"] = "(original)"
        # `roll table` throws the table's own dice, which count there.
        fields["arguments"] = tuple(
            "(its dice)" if isinstance(each.value, model.Roll) and each.value.span == node.span else each
            for each in node.arguments
        )
    return iter(fields.items())


def _named(type: model.Type) -> str:
    """The results of an original go by its key, which changes with each variant above it."""
    return type.name.partition("@")[0].rstrip("()|")
