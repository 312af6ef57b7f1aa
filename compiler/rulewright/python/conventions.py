"""How functions call one another: which facts go as plain arguments, who needs the situation, and what is counted.

Changing a fact copies the situation, so a parameter that is a fact goes by value wherever nobody could tell: it is
sure to be read, and nothing further down reads it. Steps and depth are counted only where they cannot be bounded.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from rulewright import model
from rulewright.model.usage import Part
from rulewright.python import lowered
from rulewright.python.lowered import Function, Invoke, Key
from rulewright.runtime.graphs import components

_READERS = (model.FactValue, model.Roll, lowered.ChangedFact)
_MOST_UNCOUNTED_STEPS = 2_000
_MOST_UNCOUNTED_DEPTH = 16
_MOST_UNCOUNTED_PASSES = 50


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
        if not slot.is_fact or (slot.name in sure and slot.name not in further and not is_derived(rules, slot.name))
    ]


def is_derived(rules: model.RuleSet, fact: str) -> bool:
    """Whether a fact's default hangs on other facts."""
    return bool(rules.usage[Part("fact", fact)].facts)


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
    elif isinstance(node, model.Loop | model.Require | model.Each | model.Slot):
        parts = [node.value] if isinstance(node, model.Loop) else parts[: not isinstance(node, model.Slot)]
    elif isinstance(node, model.Builtin) and node.name == "default":
        parts = parts[:1]
    for part in filter(None, parts):
        yield from surely_read(part)
        is_statement = isinstance(part, model.Statement)
        if is_statement and any(
            type(n) is model.Stop or (type(n) is model.Assign and n.is_fact) for n in model.walk(part)
        ):
            return


def settle(functions: Mapping[Key, Function]) -> None:
    """Fills in what each function needs and costs, callees first."""
    nodes = {key: list(model.walk(*function.body)) for key, function in functions.items()}
    callees = {
        key: [*{callee: None for node in nodes[key] if (callee := _callee(node)) in functions and callee}]
        for key in functions
    }
    for group in components(functions, callees.__getitem__):
        members = [functions[key] for key in group]
        called = [functions[callee] for key in group for callee in callees[key]]
        own = [node for key in group for node in nodes[key]]
        height = 1 + max((callee.height for callee in called), default=0)
        is_cycle = len(group) > 1 or group[0] in callees[group[0]]
        counts = is_cycle or any(callee.counts or is_heavy(callee) for callee in called) or any(map(spends, own))
        reads = counts or any(callee.uses_situation for callee in called)
        reads = reads or any(type(n) in _READERS or (type(n) is Invoke and n.changes) for n in own)
        for function in members:
            function.cycle = group[0] if is_cycle else None
        costs = [steps_of(function.body, function, functions) for function in members]
        for function, steps in zip(members, costs, strict=True):
            function.steps, function.height, function.counts = 1 + steps, height, counts
            function.uses_situation = reads or is_heavy(function)


def _callee(node: model.Node) -> Key | None:
    """Reading a fact calls the function for its default, if it has one."""
    if type(node) is model.FactValue or type(node) is lowered.ChangedFact:
        return Key(Part("fact", node.name))
    return node.function if type(node) is Invoke else None


def is_heavy(function: Function) -> bool:
    return function.steps > _MOST_UNCOUNTED_STEPS or function.height > _MOST_UNCOUNTED_DEPTH


def is_counted(caller: Function, callee: Function) -> bool:
    return is_heavy(callee) or (callee.cycle is not None and callee.cycle == caller.cycle)


def charge(steps: int) -> int:
    """What to count for work of at most `steps`. The bound takes in every branch, so only a part of it is charged."""
    return 1 + steps // 4


def spends(node: model.Node) -> bool:
    """Whether a node is a loop that counts its passes as it goes."""
    return type(node) is lowered.Loop and _passes(node) is None


def _passes(loop: lowered.Loop) -> int | None:
    values = loop.value
    if any(type(node) is lowered.Loop for node in model.walk(*loop.body)):
        return None
    if isinstance(values, model.Range):
        low, high = (end.value if isinstance(end, model.Constant) else None for end in (values.low, values.high))
        if isinstance(low, int) and isinstance(high, int) and high - low < _MOST_UNCOUNTED_PASSES:
            return max(high - low + 1, 0)
    return len(values.items) if isinstance(values, model.ListOf) else None


def steps_of(body: Sequence[model.Node], owner: Function, functions: Mapping[Key, Function]) -> int:
    steps = 0
    for node in body:
        if isinstance(node, lowered.Choose):
            steps += sum(steps_of([arm.test], owner, functions) for arm in node.arms if arm.test)
            steps += max(steps_of(arm.body, owner, functions) for arm in node.arms)
        elif isinstance(node, lowered.Loop):
            steps += steps_of([node.value], owner, functions)
            steps += (_passes(node) or 0) * (1 + steps_of(node.body, owner, functions))
        elif isinstance(node, lowered.Section):
            steps += steps_of(node.body, owner, functions)
        else:
            for part in model.walk(node):
                if (key := _callee(part)) and (callee := functions.get(key)):
                    steps += 1 if is_counted(owner, callee) else callee.steps
                steps += type(part) is model.Roll
    return steps
