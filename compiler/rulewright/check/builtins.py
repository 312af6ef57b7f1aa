"""Checks the built-in functions. Each takes its checked arguments, and gives its type and the arguments converted."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from rulewright import model
from rulewright.base.diagnostics import Edit, Problem
from rulewright.check import advice, expressions, lists, misreadings, operators
from rulewright.check.context import Context, Scope, is_unknown, quoted
from rulewright.check.types import convert, in_words, is_zero, present, shared_type
from rulewright.model import Expression, Type
from rulewright.runtime.dice import Dice
from rulewright.syntax import ast

Typed = tuple[Type, list[Expression]]


class Builtin(NamedTuple):
    least: int
    most: int
    check: Callable[[Context, list[Expression]], Typed] | None
    example: str
    whole: Callable[[Scope, ast.Call, Type | None], Expression] | None = None  # For one that checks its own arguments.

    @property
    def usage(self) -> str:
        return f"Write it as `{self.example}`."


def builtin(scope: Scope, name: ast.Name, node: ast.Call, expected: Type | None) -> Expression:
    function = BUILTINS[name.key]
    nodes = [argument.value for argument in node.arguments]
    named = [argument.name.key for argument in node.arguments if argument.name]
    is_by = named == ["by"] and node.arguments[-1].name is not None and name.key in ("sorted", "highest", "lowest")
    if len(named) > is_by or not function.least <= len(nodes) - is_by <= function.most:
        hint = function.usage
        if "by" in named and name.key in ("min", "max", "sum"):
            listed, by = nodes[0].span.text, nodes[named.index("by") - len(named)].span.text
            best = {"min": "lowest", "max": "highest"}.get(name.key)
            hint = f"Write `{name.key}({listed}.{by})`."
            hint += f" For the item that has it, write `{best}({listed}, by: {by})`." if best else ""
        elif name.key == "sorted" and {"descending", "reverse", "order"} & {*named}:
            hint = advice.FUNCTIONS["reversed"]
        raise Problem("wrong-arguments", node.span, f"These are not the values that `{name.text}` takes.", hint)
    if is_by:
        return lists.ranked(scope, name.key, node)
    if name.key not in ("min", "max", "abs", "default", "whole_root", "remainder", "shift", "members", "rows"):
        lists.refuse_table(scope, nodes[0])
    if function.whole:
        return function.whole(scope, node, expected)
    assert function.check
    test = nodes[0]
    if (
        name.key == "count"
        and isinstance(test, ast.Binary)
        and test.operator in (*operators.COMPARISONS, "in", "not in")
    ):
        return _count_passing(scope, node, test)
    # A place in a list, or how many to keep, has nothing to do with the type of the items.
    place = nodes.pop(1) if name.key in ("highest", "lowest", "nth", "replace_nth", "shift") and nodes[1:] else None
    values = expressions.alike(scope, nodes, None if name.key == "count" else expected)
    if place:
        values.insert(1, expressions.expression(scope, place))
    if is_unknown(values[0]) and name.key not in ("min", "max", "default"):
        return values[0]
    if name.key in ("highest", "lowest", "nth", "count", "sorted") or (name.key in ("min", "max") and len(values) == 1):
        _refuse_total(values[0])
    type, arguments = function.check(scope.context, values)
    return model.Builtin(node.span, type, name.key, tuple(arguments))


def _count_passing(scope: Scope, node: ast.Call, test: ast.Binary) -> Expression:
    values, bound = operators.operands(scope, test)
    if bound.type.item and not values.type.item and test.operator in operators.COMPARISONS:
        flipped = test.operator.translate(str.maketrans("<>", "><"))
        values, bound, test = bound, values, replace(test, operator=flipped)
    _refuse_total(values)
    values = lists.as_list(scope.context, values)
    compared = operators.compare(scope, test, model.Item(values.span, values.type.items), bound)
    if not isinstance(compared.left, model.Item):
        values = model.Each(values.span, model.list_of(compared.left.type), values, compared.left)
    return model.Count(node.span, model.WHOLE, values, test.operator, compared.right)


def _refuse_total(value: Expression) -> None:
    """A lone value counts as a list, but one who picks among the total of several dice means their faces."""
    if not isinstance(value, model.Roll) or value.each:
        return
    dice = value.dice.value if isinstance(value.dice, model.Constant) else None
    if not isinstance(dice, Dice) or sum(group.number for group in dice.groups) > 1:
        message = f"{quoted(value.span)} is one number, the total, but the face of each die is needed here."
        faces = f"roll each {value.dice.span.text}"
        raise Problem("type-mismatch", value.span, message, f"Write `{faces}`.", edit=Edit(value.span, faces))


def _list_of(context: Context, value: Expression, judge: Callable[[Context, Expression], Expression]) -> Expression:
    """A list whose items are all there, and pass `judge`."""
    values = lists.as_list(context, value)
    item = judge(context, model.Item(value.span, values.type.items))
    return convert(context, values, model.list_of(item.type.unbounded))


def _extreme(context: Context, values: list[Expression]) -> Typed:
    if len(values) == 1:
        values = [_list_of(context, values[0], operators.ordered)]
        return values[0].type.items, values
    values = [operators.ordered(context, value) for value in values]
    type = shared_type(context, values)
    return type, [convert(context, value, type) for value in values]


def _abs(context: Context, values: list[Expression]) -> Typed:
    value = operators.numeric(context, values[0])
    return value.type.unbounded, [value]


def _default(context: Context, values: list[Expression]) -> Typed:
    type = shared_type(context, values)
    result = type.or_nothing(values[1].type.origin) if values[1].type.optional else type.required
    return result, [convert(context, values[0], type), convert(context, values[1], result)]


def _whole_root(context: Context, values: list[Expression]) -> Typed:
    return model.WHOLE, [convert(context, values[0], model.NUMBER, "`whole_root`")]


def _sum(context: Context, values: list[Expression]) -> Typed:
    summed = _list_of(context, values[0], lambda context, item: operators.numeric(context, item, dice=True))
    return model.WHOLE if summed.type.items.kind == "unknown" else summed.type.items.unbounded, [summed]


def _count(context: Context, values: list[Expression]) -> Typed:
    counted = lists.as_list(context, values[0])
    if values[0].type.item or values[0].type.entry:
        misreadings.warn_of_counting(context, counted)
    return model.WHOLE, [counted]


def _best(context: Context, values: list[Expression]) -> Typed:
    if values[0].type.items.kind == "record":
        lists.sortable(context, model.Item(values[0].span, values[0].type.items))
    ranked = _list_of(context, values[0], operators.ordered)
    if len(values) == 1:
        return ranked.type.items, [ranked]
    return ranked.type, [ranked, convert(context, values[1], model.WHOLE, "how many to keep")]


def _nth(context: Context, values: list[Expression]) -> Typed:
    items = lists.as_list(context, values[0])
    origin = f"`nth` past the end of `{' '.join(values[0].span.text.split())[:60]}`"
    type = model.NOTHING if items.type.items.kind == "unknown" else items.type.items.or_nothing(origin)
    return type, [items, convert(context, values[1], model.WHOLE, "a place in a list")]


def _put(context: Context, values: list[Expression]) -> Typed:
    items, *place, new = values
    items = lists.as_list(context, items)
    item = shared_type(context, [model.Item(items.span, items.type.items), new])
    places = [convert(context, value, model.WHOLE, "a place in a list") for value in place]
    return model.list_of(item), [convert(context, items, model.list_of(item)), *places, convert(context, new, item)]


def _union(context: Context, values: list[Expression]) -> Typed:
    values = [lists.as_list(context, value) for value in values]
    type = model.list_of(shared_type(context, values).items.required)
    if type.items.kind not in ("choice", "unknown"):
        raise Problem("type-mismatch", values[0].span, "`union` joins lists of members.", "Use `append` instead.")
    return type, [convert(context, value, type) for value in values]


def _sorted(context: Context, values: list[Expression]) -> Typed:
    ranked = _list_of(context, values[0], lists.sortable)
    return ranked.type, [ranked]


def _without(context: Context, values: list[Expression]) -> Typed:
    kept, taken = lists.as_list(context, values[0]), values[1]
    type = shared_type(context, [kept, taken]).required
    return type, [convert(context, kept, type), convert(context, taken, type)]


def _remainder(context: Context, values: list[Expression]) -> Typed:
    values = [operators.numeric(context, value) for value in values]
    if is_zero(values[1]):
        raise Problem("division-by-zero", values[1].span, "This divides by zero.", "Divide by another number.")
    type = shared_type(context, values)
    return type, [convert(context, value, type) for value in values]


def _shift(context: Context, values: list[Expression]) -> Typed:
    member = present(context, values[0])
    if member.type.kind != "choice":
        message = f"`shift` moves along a choice, and {quoted(member.span)} is {in_words(context, member.type)}."
        raise Problem("type-mismatch", member.span, message, "Give it a member, as in `shift(wound, +1)`.")
    return member.type, [member, convert(context, values[1], model.WHOLE, "how far to shift")]


BUILTINS = {
    "min": Builtin(1, 200, _extreme, "min(a, b)"),
    "max": Builtin(1, 200, _extreme, "max(a, b)"),
    "abs": Builtin(1, 1, _abs, "abs(x)"),
    "default": Builtin(2, 2, _default, "default(x, 0)"),
    "whole_root": Builtin(1, 1, _whole_root, "whole_root(x)"),
    "sum": Builtin(1, 1, _sum, "sum(list)"),
    "count": Builtin(1, 1, _count, "count(list)` or `count(list >= 5)"),
    "highest": Builtin(1, 2, _best, "highest(list)` or `highest(list, 3)"),
    "lowest": Builtin(1, 2, _best, "lowest(list)` or `lowest(list, 3)"),
    "nth": Builtin(2, 2, _nth, "nth(list, 1)"),
    "append": Builtin(2, 2, _put, "append(list, x)"),
    "replace_nth": Builtin(3, 3, _put, "replace_nth(list, 1, x)"),
    "union": Builtin(1, 200, _union, "union(a, b)"),
    "sorted": Builtin(1, 1, _sorted, "sorted(list)` or `sorted(squad, by: rep)"),
    "without": Builtin(2, 2, _without, "without(deck, hand)"),
    "remainder": Builtin(2, 2, _remainder, "remainder(a, b)"),
    "shift": Builtin(2, 2, _shift, "shift(wound, +1)"),
    "members": Builtin(1, 1, None, "members(Card)", lambda *given: lists.members(*given)),
    "rows": Builtin(1, 1, None, "rows(loot)", lambda *given: lists.rows(*given)),
    "draw": Builtin(1, 2, None, "draw(deck, 4)", lambda *given: lists.draw(*given)),
}
