"""Replacements and what they read as `original`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from rulewright import model
from rulewright.model.changes.meaning import meaning


def chain_of(rules: model.RuleSet, declaration: model.Declaration | None) -> list[model.Callable]:
    """A declaration's original, then that one's, and so on."""
    found = rules.originals.get(declaration.name, []) if isinstance(declaration, model.Callable | model.Fact) else []
    return sorted(found, key=lambda item: int(item.key.partition("@")[2]))


def without_restatements(rules: model.RuleSet) -> model.RuleSet:
    """The rules with each replacement that is nothing but `original` giving way to it. They are only for reading."""
    items = dict(rules.items)
    for name in rules.originals:
        chain = [rules.items[name], *chain_of(rules, rules.items[name])] if name in rules.items else []
        for outer, key in reversed(list(zip(chain, (item.key for item in chain[1:]), strict=False))):
            if _only_calls(outer, items[key]):
                inner = _redirected(items.pop(key), key, outer.key)
                note = outer.note or inner.note
                items[outer.key] = replace(inner, key=outer.key, title=outer.title, page=outer.page, note=note)
    if len(items) == len(rules.items):
        return rules
    contents = tuple(items[each.key] if isinstance(each, model.Callable) else each for each in rules.contents)
    return replace(rules, items=items, contents=contents)


def _only_calls(outer: model.Callable, inner: model.Callable) -> bool:
    value = outer.value if isinstance(outer, model.Formula) else None
    if isinstance(outer, model.Modifier | model.Condition) and len(outer.lines) == 1:
        line = outer.lines[0]
        if isinstance(line, model.Line) and line.operation == "add" and not (line.when or line.note):
            value = line.value if type(outer) is type(inner) else None
    if not isinstance(value, model.Call) or value.item != inner.key or value.column:
        return False
    passed = [(a.name, getattr(a.value, "name", "")) for a in value.arguments if type(a.value) in _VARIABLES]
    is_plain = len(passed) == len(value.arguments) and all(name == given for name, given in passed)
    return is_plain and meaning(outer.parameters, outer) == meaning(inner.parameters, inner)


_VARIABLES = (model.Local, model.FactValue)


def _redirected(node: Any, old_key: str, new_key: str) -> Any:
    """An original's calls of itself follow it to its new key."""
    if not any(isinstance(part, model.Call) and part.item == old_key for part in model.walk(node)):
        return node
    node = model.rebuild(node, lambda part: _redirected(part, old_key, new_key))
    return replace(node, item=new_key) if isinstance(node, model.Call) and node.item == old_key else node
