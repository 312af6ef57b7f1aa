"""Which facts go as plain arguments, and which must be read as a rule starts.

Changing a fact copies the situation, so a parameter that is a fact goes by value wherever nobody could tell: it is
sure to be read, and nothing further down reads it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulewright import model
from rulewright.base.source import Span
from rulewright.model.usage import Part
from rulewright.runtime.graphs import components


def by_value(rules: model.RuleSet, item: model.Callable) -> list[model.Slot]:
    """The parameters that the item's function takes. Its other parameters are facts in its situation."""
    if not any(slot.is_fact for slot in item.parameters):
        return list(item.parameters)
    further = rules.usage.no_facts
    for part, changed in rules.usage.of_item(item.key).uses:
        further = further.joined(rules.usage[part].facts - changed)
    sure = {key.parameter.name for key in item.keys} if isinstance(item, model.Table) else set(surely_read(item))
    return [
        slot
        for slot in item.parameters
        if not slot.is_fact
        or (slot.name in sure and not (slot.name in further or is_derived(rules, slot.name) or slot.type.entry))
    ]


def is_derived(rules: model.RuleSet, fact: str) -> bool:
    """Whether a fact's default hangs on other facts."""
    return bool(rules.usage[Part("fact", fact)].facts)


def behind_nothing(rules: model.RuleSet, value: model.Expression, owner: Span) -> str:
    """The one fact whose worked-out default can make a value nothing, however it is handed on; or else "".

    `owner` is the place of the declaration that holds the value.
    """
    found: set[str] = set()
    seen: set[tuple[int, int]] = set()
    home = next((item for item in rules.items.values() if item.span == owner), None)
    pending: list[tuple[model.Expression, model.Callable | None]] = [(value, home)]
    while pending:
        node, item = pending.pop()
        if not node.type.optional or (id(node), id(item)) in seen:
            continue
        seen.add((id(node), id(item)))
        if isinstance(node, model.FactValue):
            default = rules.facts[node.name].default
            found.add("" if default is None or isinstance(default, model.Constant) else node.name)
        elif isinstance(node, model.Call) and isinstance(called := rules.items[node.item], model.Formula):
            pending += [(called.value, called), *((each.value, item) for each in node.arguments if each.is_fact)]
        elif sources := _handed_on(node, item):
            pending += ((source, item) for source in sources)
        else:
            return ""
    return found.pop() if len(found) == 1 else ""


def _handed_on(node: model.Expression, item: model.Callable | None) -> list[model.Expression]:
    """The values of which a node gives one as it is. Empty if it may give some other."""
    if isinstance(node, model.Convert):
        return [node.value]
    if isinstance(node, model.Cases):
        return [case.value for case in node.cases]
    if isinstance(node, model.Builtin) and node.name == "default":
        return [node.arguments[1]]
    if isinstance(node, model.Local) and isinstance(item, model.Procedure) and node.name in item.locals:
        inside = list(model.walk(item))
        if not any(
            isinstance(n, model.Loop | model.Query) and getattr(n.variable, "name", "") == node.name for n in inside
        ):
            return [n.value for n in inside if isinstance(n, model.Assign) and n.name == node.name]
    return []


def surely_read(node: model.Node) -> Iterator[str]:
    if isinstance(node, model.FactValue):
        yield node.name
        return
    parts: Sequence[model.Node | None] = list(model.parts(node))
    if isinstance(node, model.Binary) and node.operator in ("and", "or"):
        parts = [node.left]
    elif isinstance(node, model.Line | model.Group) and node.when:
        parts = [node.when]
    elif isinstance(node, model.Cases | model.If | model.Condition):
        first = next((part for part in parts if not isinstance(part, model.Slot)), None)
        parts = [first.test if isinstance(first, model.Case | model.Branch) else first]
    elif isinstance(node, model.Loop | model.Require | model.Each | model.Query | model.Slot):
        parts = [node.value] if isinstance(node, model.Loop) else parts[: not isinstance(node, model.Slot)]
    elif isinstance(node, model.Builtin) and node.name == "default":
        parts = parts[:1]
    for part in filter(None, parts):
        yield from surely_read(part)
        is_statement = isinstance(part, model.Statement)
        if is_statement and any(
            type(n) in (model.Stop, model.StopRepeating) or (type(n) is model.Assign and n.is_fact)
            for n in model.walk(part)
        ):
            return


def would_drift(rules: model.RuleSet, item: model.Callable, fact: str) -> bool:
    """Whether an item, or what it calls, changes a fact that this one's default reads.

    A parameter or result starts from its fact's value and does not follow the default after that, so it must then be
    read on entry. Otherwise it is left unread until it is needed, like any fact.
    """
    behind = rules.usage[Part("fact", fact)].facts
    starts = [Part("item", item.key)] if behind else []
    for group in components(starts, lambda part: [used for used, _ in rules.usage[part].uses]):
        for part in group:
            owner = rules.items[part.name] if part.kind == "item" else None
            own = (*owner.parameters, *owner.results) if isinstance(owner, model.Procedure) else ()
            changed = {slot.name for slot in own if slot.is_fact}.union(*(c for _, c in rules.usage[part].uses))
            if any(name in behind for name in changed):
                return True
    return False
