"""Reads types, finds the type that several values share, and fits a value to the type that is needed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from rulewright import model
from rulewright.base.diagnostics import Edit, Label, Problem, is_slip_for, misspelt
from rulewright.base.source import Span
from rulewright.check.context import Context, quoted, subject
from rulewright.model import Expression, Type
from rulewright.runtime.units import Unit
from rulewright.runtime.values import folded, tidy
from rulewright.syntax import ast
from rulewright.syntax.recovery.lists import by_member_hint

_MOST_NESTED_LISTS = 50
_PLAIN = {type.kind: type for type in (model.WHOLE, model.NUMBER, model.YES_NO, model.TEXT, model.DICE)}
_FOREIGN = {
    **dict.fromkeys(("int", "integer"), "whole"),
    **dict.fromkeys(("float", "decimal", "fraction", "real"), "number"),
    **dict.fromkeys(("bool", "boolean", "yesno", "flag"), "yes/no"),
    **dict.fromkeys(("str", "string"), "text"),
}
_IN_WORDS = {
    "whole": "a whole number",
    "number": "a number that can have a fraction",
    "yes/no": "yes or no",
    "unknown": "a value",
}


def read_type(context: Context, node: ast.Type) -> Type:
    """The type, or UNKNOWN after reporting why there is none."""
    with context.recovering():
        if isinstance(node, ast.ListType):
            return list_of(read_type(context, node.item), node.span)
        if isinstance(node, ast.ByType):
            return _by_choice(context, node)
        return _range(context, node) if isinstance(node, ast.RangeType) else _named(context, node)
    return model.UNKNOWN


def read_unit(context: Context, name: ast.Name) -> Unit | None:
    """None for a unit whose own declaration is broken."""
    if name.key in context.units or name.key in context.broken:
        unit = context.unit(name.key, name.span)
        if name.key in context.own_units and unit is context.units[name.key]:
            context.refer(name.span, context.own_units[name.key])
        return unit
    if re.fullmatch("x[0-9]*|times", name.key):
        ours = name.key.replace("times", "x").replace("x", " * ").rstrip()
        message = "Multiplying is written with `*` outside a table."
        raise Problem("wrong-sign", name.span, message, f"Write `{ours.strip()}`.", edit=Edit(name.span, ours))
    if is_slip_for(name.key, "rounded") or name.key == "round":
        message = f"I do not know the word `{name.text}` here."
        raise Problem("unknown-keyword", name.span, message, "Did you mean `rounded`?", edit=Edit(name.span, "rounded"))
    if name.key in context.values:
        message = f"`{name.text}` is not a unit, so it cannot follow a number."
        raise Problem(
            "unknown-unit", name.span, message, f"Put `*`, another sign, a comma or `when` before `{name.text}`."
        )
    hint = f"Declare it, as in `unit {name.text}`."
    raise misspelt("unknown-unit", name.span, f"I do not know the unit `{name.text}`.", name.text, context.units, hint)


def in_words(context: Context, type: Type) -> str:
    """A type as a message names it: "a whole number", "a member of Posture"."""
    name = context.describe(type.unbounded)
    phrases = {"quantity": f"an amount of {name}", "choice": f"a member of {name}", "list": f"a {name}"}
    if type.kind == "record":
        origin = context.records[type.name].origin if type.name in context.records else "record"
        return {"record": f"a {name}", "results": f"the results of {name}", "row": f"a row of {name}"}[origin]
    if type.entry:
        return f"a value for each {context.choices[type.by].spelling}"
    return phrases.get(type.kind) or _IN_WORDS.get(type.kind, name)


def join(first: Type, second: Type) -> Type | None:
    """The narrowest type that holds both, without bounds. Amounts take the first one's unit."""
    if first.kind in ("unknown", "nothing") or second.kind in ("unknown", "nothing"):
        joined = first if second.kind == "unknown" or first.kind not in ("unknown", "nothing") else second
    elif first.kind == "list" or second.kind == "list":
        item = join(first.item or first.required, second.item or second.required)
        if item is None:
            return None
        joined = model.list_of(item)
    elif first.entry and second.entry:
        entry = join(first.entry, second.entry) if first.by == second.by else None
        if entry is None:
            return None
        joined = model.by_choice(entry, first.by)
    elif first.unit and second.unit:
        if first.unit.kind != second.unit.kind:
            return None
        joined = first
    elif (first.kind, first.name) == (second.kind, second.name):
        joined = first
    elif {first.kind, second.kind} in ({"whole", "number"}, {"whole", "dice"}):
        joined = second if first.kind == "whole" else first
    else:
        return None
    origins = [type for type in (first, second) if type.optional]
    return joined.unbounded.or_nothing(origins[0].origin) if origins else joined.unbounded


def shared_type(context: Context, values: Sequence[Expression]) -> Type:
    """The type that holds all of the values. A plain 0 goes with any unit."""
    has_unit = any(value.type.unit for value in values)
    shared, witness = model.UNKNOWN, None
    for value in values:
        if has_unit and is_zero(value):
            continue
        joined = join(shared, value.type)
        if joined is None and witness:
            raise mismatch(context, value, shared, "", Label(witness.span, f"this is {in_words(context, shared)}"))
        shared, witness = joined or shared, witness if joined == shared else value
    return shared


def list_of(item: Type, span: Span) -> Type:
    if _depth(item) >= _MOST_NESTED_LISTS:
        message = f"Lists can be nested {_MOST_NESTED_LISTS} deep at most."
        raise Problem("limit", span, message, "Keep the items in one flat list.")
    return model.list_of(item)


def is_zero(value: Expression) -> bool:
    return isinstance(value, model.Constant) and value.type.kind == "whole" and value.value == 0


def present(context: Context, value: Expression) -> Expression:
    """The value, to be computed with. If it may be nothing, that is a run-time error."""
    if value.type.kind == "nothing":
        raise Problem("type-mismatch", value.span, "There is no computing with `nothing`.", "Use a value such as 0.")
    return model.Convert(value.span, value.type.required, value) if value.type.optional else value


def convert(context: Context, value: Expression, target: Type, what: str = "") -> Expression:
    """`value` as `target`, checked against its bounds if it has any. `what` names the receiver in messages."""
    source = value.type
    if source == target or source.kind == "unknown" or target.kind == "unknown":
        return value
    if source.kind == "nothing":
        if not target.optional:
            raise mismatch(context, value, target, what)
        return value
    if target.entry and not source.entry:
        if source.item and target.entry.kind not in ("list", "unknown"):
            raise mismatch(context, value, target, what)
        one = convert(context, value, target.entry, what)
        return model.ByMember(value.span, target.required, every_member(context, target.by, value.span), one, False)
    if target.kind == "list":
        if isinstance(value, model.ListOf) and _depth(source) >= _depth(target) - (source.items.kind == "unknown"):
            items = tuple(convert(context, item, target.items, what) for item in value.items)
            return model.ListOf(value.span, target.required, items)
        if _depth(source) < _depth(target) and _innermost(source).kind != "unknown":
            return model.ListOf(value.span, target.required, (convert(context, value, target.items, what),))
    if target.unit and is_zero(value):
        value = model.Constant(value.span, target.required.unbounded, 0)
        source = value.type
    if not _fits(source, target):
        raise mismatch(context, value, target, what)
    if not _needs_work(source, target):
        return value
    converted = model.Convert(value.span, target if source.optional else target.required, value, what)
    if target.is_bounded and isinstance(known := context.constant(value), model.Constant) and known.value is not None:
        if context.constant(converted) is None:
            message = f"{what or 'This'} must be {context.describe(target)}, and {quoted(value.span)} is not."
            raise Problem("out-of-range", value.span, message, "Use a value in that range, or widen the range.")
        return convert(context, value, target.unbounded)
    return converted


def every_member(context: Context, choice: str, span: Span) -> model.Members:
    type = Type("choice", choice)
    members = tuple(model.Constant(span, type, member) for member in context.choices[choice].members)
    return model.Members(span, model.list_of(type), members, choice)


def mismatch(context: Context, value: Expression, target: Type, what: str = "", *labels: Label) -> Problem:
    problem = _mismatch(context, value, target, what, *labels)
    found = problem.diagnostic
    is_name = isinstance(value, model.Local | model.FactValue | model.Field)
    typing = (is_name and type_hint(context, value.type, target)) or type_hint(context, target, value.type)
    if typing and not found.edit:
        other = "" if found.hint.startswith("Give a") else f" Otherwise, {found.hint[0].lower()}{found.hint[1:]}"
        problem.diagnostic = replace(found, hint=typing + other)
    return problem


def type_hint(context: Context, assumed: Type, meant: Type) -> str:
    """The repair where something is whole only because it was given no type. Empty if that is not the trouble."""
    if id(assumed) not in context.untyped or meant.kind in ("nothing", "unknown"):
        return ""
    span = context.untyped[id(assumed)][1]
    symbol = context.values.get(folded(span.text))
    keyword = "fact " if symbol and symbol.declaration.name.span == span else ""
    written = f"{keyword}{span.text}: {context.describe(meant.unbounded)}"
    return (
        f"`{span.text}` has no type, so it is a whole number. To give it one, write `{written}` where it is declared."
    )


def results_hint(context: Context, type: Type, name: str = "") -> str:
    """The repair where a procedure is asked for something that it does not hand back. Empty if it is not one."""
    item = context.items.get(type.name.removesuffix("()")) if type.kind == "record" else None
    if not isinstance(item, model.Procedure) or item.type.name != type.name:
        return ""
    if any(slot.name == name for slot in item.parameters):
        return f"`{name}` is a parameter of `{item.name}`. To hand it back, add the line `result {name}` there."
    sets = [
        n for n in model.walk(item) if isinstance(n, model.Assign) and (n.name == name or not (name or item.results))
    ]
    if not sets:
        return "" if item.results else f"`{item.name}` has no results. Add one, as in `result {name or 'total'} = 0`."
    first = context.constant(sets[0].value)
    start = sets[0].value.span.text if first else {"yes/no": "no", "whole": "0"}.get(sets[0].value.type.kind, "...")
    name = sets[0].name
    return f"`{name}` is only a local of `{item.name}`. To hand it back, declare it there: `result {name} = {start}`."


def _mismatch(context: Context, value: Expression, target: Type, what: str, *labels: Label) -> Problem:
    source, shown = value.type, quoted(value.span)
    needs = f"{what} needs {in_words(context, target)}" if what else f"{in_words(context, target)} is needed here"
    message = f"{subject(value)} is {in_words(context, source)}, but {needs}."
    while (source.item and target.item) or (source.entry and source.by == target.by):
        source, target = source.item or source.entries, target.item or target.entries
    if source.kind == "number" and target.kind in ("whole", "dice"):
        hint = "Say how to round it: add `rounded down`, `rounded up` or `rounded`."
        return Problem("needs-rounding", value.span, f"{shown} can have a fraction, but {needs}.", hint, *labels)
    if source.kind == "dice" and target.is_numeric:
        return needs_roll(value)
    if source.is_numeric and target.is_numeric:
        if source.unit and target.unit:
            hint = f"{source.unit.plural.capitalize()} cannot be turned into {target.unit.plural}."
        elif target.unit:
            hint = f"Give it a unit, or multiply it by `1 {target.unit.name_for(1)}`."
        else:
            hint = f"To get a plain number, divide it by `1 {source.unit.name_for(1) if source.unit else ''}`."
        return Problem("unit-mismatch", value.span, message, hint, *labels)
    hint = f"Give {in_words(context, target)}."
    if source.kind == "yes/no" and target.is_numeric:
        hint = f"To count it, write `if {shown[1:-1]} then 1 else 0`."
    if target.kind == "choice" and folded(value.span.text) in context.members(target.name):
        hint = f"Here that name is not the member. For the member, write `{context.describe(target)}.{shown[1:-1]}`."
    elif target.entry and source.item:
        hint = by_member_hint(context.choices[target.by].spelling)
    elif target.kind == "yes/no" and source.item:
        test = f"yes in {shown[1:-1]}" if source.item.kind == "yes/no" else f"count({shown[1:-1]}) > 0"
        hint = f"To ask whether there is any, write `{test}`."
    elif source.item and not target.item and _fits(source.item, target):
        is_drawn = isinstance(value.values if isinstance(value, model.Each) else value, model.Draw)
        hint = "To draw one item, leave out the number." if is_drawn else f"Pick one, as in `nth({shown[1:-1]}, 1)`."
        hint += f" For their total, write `sum({shown[1:-1]})`." if target.is_numeric else ""
    elif source.entry and not target.entry:
        hint = f"Say for which member, as in `{shown[1:-1]}({context.choices[source.by].members[0].name})`."
    elif source.kind == "nothing":
        hint = "Only a fact, field or result whose default is `nothing` can be nothing."
    elif source.kind == "record" and source.name in context.records and context.records[source.name].fields:
        fitting = min(context.records[source.name].fields, key=lambda field: field.type.kind != target.kind)
        hint = f"Pick one of its parts with a dot, as in `{shown[1:-1]}.{fitting.name}`."
    elif missing := results_hint(context, source):
        hint = missing
    elif target.kind == "yes/no":
        hint = f"Compare it with something, as in `{shown[1:-1]} {'> 0' if source.is_numeric else 'is ...'}`."
    elif source.kind == "text" and target.kind == "choice":
        hint = f"Write a member without quotes. In a table, put `: {context.describe(target)}` in the column's heading."
    return Problem("type-mismatch", value.span, message, hint, *labels)


def needs_roll(value: Expression) -> Problem:
    text = value.span.text
    rolled = f"roll ({text})" if isinstance(value, model.Binary | model.Cases) else f"roll {text}"
    message = f"{quoted(value.span)} is dice that have not been rolled, but a number is needed here."
    return Problem("needs-roll", value.span, message, f"Write `{rolled}`.", edit=Edit(value.span, rolled))


def _depth(type: Type) -> int:
    return 1 + _depth(type.item) if type.item else 0


def _innermost(type: Type) -> Type:
    return _innermost(type.item) if type.item else type


def _fits(source: Type, target: Type) -> bool:
    if "unknown" in (source.kind, target.kind) or (source.kind == "nothing" and target.optional):
        return True
    if source.item and target.item:
        return _fits(source.item, target.item)
    if source.entry and target.entry:
        return source.by == target.by and _fits(source.entry, target.entry)
    if source.unit and target.unit:
        return source.unit.kind == target.unit.kind
    widens = source.kind == "whole" and target.kind in ("number", "dice")
    return widens or (source.kind, source.name) == (target.kind, target.name)


def _needs_work(source: Type, target: Type) -> bool:
    if source.kind in ("unknown", "nothing") or target.kind == "unknown":
        return False
    if (source.optional and not target.optional) or source.unit != target.unit:
        return True
    if source.item and target.item:
        return _needs_work(source.item, target.item)
    if source.entry and target.entry:
        return _needs_work(source.entry, target.entry)
    too_low = target.low is not None and (source.low is None or source.low < target.low)
    too_high = target.high is not None and (source.high is None or source.high > target.high)
    return too_low or too_high or (target.kind == "dice" and source.kind != "dice")


def _by_choice(context: Context, node: ast.ByType) -> Type:
    entry, choice = read_type(context, node.entry), _named(context, node.choice)
    if choice.kind not in ("choice", "unknown"):
        message = f"`by` needs a choice, and `{node.choice.text}` is not one."
        raise Problem("type-mismatch", node.choice.span, message, "Declare one, as in `choice Location: head, body`.")
    is_known = choice.kind == "choice" and context.choices[choice.name].members
    return model.by_choice(entry, choice.name) if is_known else model.UNKNOWN


def _named(context: Context, name: ast.Name) -> Type:
    symbol = context.find(context.types, name)
    rule = context.find(context.values, name)
    if rule and not isinstance(rule.declaration, ast.Procedure | ast.Table | ast.Formula):
        rule = None
    if symbol and not (rule and rule.declaration.name.text == name.text != symbol.declaration.name.text):
        context.refer(name.span, symbol.declaration.name.span)
        return Type("choice" if isinstance(symbol.declaration, ast.Choice) else "record", symbol.key)
    if name.key in _PLAIN:
        return _PLAIN[name.key]
    if context.sees_unit(name.key, name.span) or (name.key in context.units and not rule):
        return Type("quantity", unit=read_unit(context, name))
    item = context.items.get(rule.key) if rule else None
    if rule and (item is None or item.type.kind in ("record", "unknown")):
        context.refer(name.span, rule.declaration.name.span)
        return item.type if item else model.UNKNOWN
    if name.key in context.broken:
        return model.UNKNOWN
    raise removed(context, name) or _unknown_type(context, name)


def removed(context: Context, name: ast.Name) -> Problem | None:
    """The problem with using what a variant has removed. It points at the `remove` line."""
    for line, declaration in context.rules.removed:
        if declaration.name.key == name.key and not context.sees(name.span, line.span):
            message = f"`{line.name.text}` cannot be removed while a rule uses it."
            hint = "Change or remove what uses it as well, or replace it instead."
            return Problem("still-used", line.name.span, message, hint, Label(name.span, "used here"))
    return None


def _unknown_type(context: Context, name: ast.Name) -> Problem:
    message = f"I do not know the type `{name.text}`."
    if name.key in _FOREIGN:
        ours = _FOREIGN[name.key]
        return Problem("unknown-type", name.span, message, f"Write `{ours}`.", edit=Edit(name.span, ours))
    known = [*_PLAIN, *(symbol.declaration.name.text for symbol in context.types.values()), *context.units]
    hint = "Use whole, number, yes/no, text, dice, a range such as `0 to 10`, a unit, or a choice or record of yours."
    return misspelt("unknown-type", name.span, message, name.text, known, hint)


def _range(context: Context, node: ast.RangeType) -> Type:
    ends = [end for end in (node.low, node.high) if end]
    units = {id(end): read_unit(context, end.unit) for end in ends if end.unit}
    unit = next(iter(units.values()), None)

    def amount(end: ast.Amount | None) -> model.Number | None:
        own = units.get(id(end))
        if own and unit and own.kind != unit.kind:
            raise Problem(
                "unit-mismatch", node.span, "The ends of this range measure different things.", "Use one unit."
            )
        return tidy(end.value * (own.factor_to(unit) if own and unit else 1)) if end else None

    plain = model.WHOLE if all(isinstance(end.value, int) for end in ends) else model.NUMBER
    type = replace(Type("quantity", unit=unit) if unit else plain, low=amount(node.low), high=amount(node.high))
    if type.low is not None and type.high is not None and type.low > type.high:
        raise backwards(node.span)
    return type


def backwards(span: Span) -> Problem:
    return Problem("backwards-range", span, f"The range {quoted(span)} runs backwards.", "Put the lower end first.")
