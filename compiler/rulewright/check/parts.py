"""Checks values by member, and the setting of one part of a value, which is a copy with that change."""

from __future__ import annotations

from dataclasses import replace

from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.check import expressions, names
from rulewright.check.context import Scope, Variable, is_unknown, quoted, unknown
from rulewright.check.types import convert, every_member, in_words, present
from rulewright.model import Expression, Type
from rulewright.syntax import ast


def entry(scope: Scope, value: Expression, node: ast.Call) -> Expression:
    """`armor(head)`, or the copy `armor(head: 4)`."""
    context, value = scope.context, present(scope.context, value)
    type, choice = value.type, Type("choice", value.type.by)
    if len(node.arguments) == 1 and not node.arguments[0].name:
        member = expressions.fitted(scope, node.arguments[0].value, choice, quoted(value.span))
        return model.Entry(node.span, type.entries, value, member)
    for argument in node.arguments or [ast.Argument(node.span, None, node)]:
        if argument.name is None:
            hint = f"Write it as `{value.span.text}({context.choices[type.by].members[0].name})`."
            raise Problem("wrong-arguments", node.span, f"{quoted(value.span)} takes one member.", hint)
        if (named := names.member(context, type.by, argument.name)) is None:
            raise names.not_a_member(context, type.by, argument.name)
        new = expressions.fitted(scope, argument.value, type.entries, f"`{argument.name.text}`")
        value = model.WithEntry(node.span, type, value, named, new)
    return value


def for_each_member(scope: Scope, node: ast.Expression, target: Type, what: str) -> Expression | None:
    """Where a value by member is needed, a table or a rule that takes such a member is used for each."""
    context, name = scope.context, node.value if isinstance(node, ast.Dot) else node
    symbol = context.find(context.values, name) if isinstance(name, ast.Name) and not scope.variable(name) else None
    item = context.items.get(symbol.key) if symbol else None
    slot = (
        next((s for s in item.parameters if s.type.kind == "choice" and s.type.name == target.by), None)
        if item
        else None
    )
    if item is None or slot is None or item.type.entry:
        return None
    span, members = node.span, every_member(context, target.by, node.span)
    each = ast.Name(span, f"each {target.by}", target.by)
    call = ast.Call(name.span, name, (ast.Argument(span, ast.Name(span, slot.name, slot.name), each),))
    with scope.within(each.key, Variable(each.key, "item", members.type.items, span)):
        mark = len(context.references)
        body = expressions.expression(scope, replace(node, value=call) if isinstance(node, ast.Dot) else call)
        context.references[mark:] = [pair for pair in context.references[mark:] if pair[1] not in (span, slot.span)]
    variable, body = model.Local(span, members.type.items, each.key), convert(context, body, target.entries, what)
    values = model.Query(span, model.list_of(target.entries), members, variable, None, body)
    return model.ByMember(span, target.required, members, values, True)


def with_part_set(scope: Scope, part: ast.Dot | ast.Call, node: ast.Expression) -> Expression:
    """The whole of a name's value, once `node` is put in one `part` of it."""
    place = expressions.expression(scope, part)
    new = expressions.fitted(scope, node, place.type, quoted(part.span))
    is_last = True
    while not isinstance(place, model.Local | model.FactValue):
        if is_unknown(place):
            return unknown(part.span)
        if isinstance(place, model.Convert):
            place = place.value
            continue
        if isinstance(place, model.Entry):
            if not is_last and any(
                isinstance(n, model.Call | model.Roll | model.Draw) for n in model.walk(place.member)
            ):
                message, hint = "This member would be worked out twice.", "Put it in a local first, and use that here."
                raise Problem("wrong-target", place.member.span, message, hint)
            new = model.WithEntry(node.span, place.value.type, place.value, place.member, new)
        elif isinstance(place, model.Field) and place.value.type.kind == "record":
            new = model.Construct(
                node.span, place.value.type, place.value, (model.Argument(node.span, place.name, new),)
            )
        else:
            raise _fixed(scope, place)
        place, is_last = place.value, False
    return new


def _fixed(scope: Scope, place: Expression) -> Problem:
    whole = place.values if isinstance(place, model.Each) else place.value if isinstance(place, model.Field) else None
    hint = "Only a record's field can be set, as in `target.hp = 3`, or one member's value, as in `armor(head) = 0`."
    if whole is None:
        return Problem("wrong-target", place.span, f"{quoted(place.span)} cannot be set.", hint)
    if whole.type.item:
        hint = "Make a new list with a query, as in `squad = (f(alive: no) for each f in squad)`."
    message = f"{quoted(whole.span)} is {in_words(scope.context, whole.type)}, so no part of it can be set."
    return Problem("wrong-target", place.span, message, hint)
