"""Works out what is plainly constant: literals, their sums and products, and the rules that only name them.

Table keys and record defaults must be known before anything runs, and back ends turn constants into data. Whatever
would fail, or grow large, is left for generated code to work out and report.
"""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from rulewright.model.expressions import (
    Binary,
    Builtin,
    ByMember,
    Call,
    Constant,
    Construct,
    Convert,
    Expression,
    ListOf,
    Query,
    Unary,
    WithEntry,
)
from rulewright.model.items import Callable, Formula, Table
from rulewright.model.keys import covers
from rulewright.model.rows import searched_rows
from rulewright.model.types import Type, list_of
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import RuleError
from rulewright.runtime.values import tidy

_ARITHMETIC: dict[str, Any] = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction}
_MOST_BITS = 400
_MOST_GROUPS = 20


def constant_of(node: Expression, items: Mapping[str, Callable]) -> Expression | None:
    """The node as a Constant, or as a ListOf, Construct or ByMember of constants; None if it is not known to be one."""
    match node:
        case Constant():
            return node
        case Call(arguments=()):
            item = items.get(node.item)
            return item.constant if isinstance(item, Formula) else None
        case ListOf():
            values = _all(node.items, items)
            # Lists of lists could double at each naming.
            return None if values is None or node.type.items.kind == "list" else replace(node, items=values)
        case Construct(base=None):
            values = _all(tuple(field.value for field in node.fields), items)
            if values is None:
                return None
            return replace(node, fields=tuple(replace(f, value=v) for f, v in zip(node.fields, values, strict=True)))
        case Builtin(name="union"):
            lists: Any = _all(node.arguments, items)
            members = lists and {item.value.position: item for values in lists for item in values.items}
            return lists and ListOf(node.span, node.type, tuple(members[place] for place in sorted(members)))
        case ByMember():
            members, whole = node.members.items, constant_of(node.value, items)
            each = [whole or _cell_for(node, member, items) for member in members]
            values = whole.items if isinstance(whole, ListOf) and node.is_listed else tuple(filter(None, each))
            listed = ListOf(node.span, list_of(node.type.entries), values)
            return replace(node, value=listed, is_listed=True) if all(each) else None
        case WithEntry():
            parts: Any = _all((node.value, node.member, node.new), items)
            if parts is None:
                return None
            old, at = parts[0].value.items, parts[1].value.position
            changed: ByMember = parts[0]
            return replace(changed, value=replace(parts[0].value, items=(*old[:at], parts[2], *old[at + 1 :])))
        case Convert():
            value = constant_of(node.value, items)
            return value and _converted(value, node.type)
        case Unary(operator="-"):
            return _arithmetic(node, operator.neg, _all((node.value,), items))
        case Binary(operator="+" | "-" | "*" | "/"):
            return _arithmetic(node, _ARITHMETIC[node.operator], _all((node.right, node.left), items))
    return None


def _cell_for(node: ByMember, member: Any, items: Mapping[str, Callable]) -> Expression | None:
    """Where the values are those of a table that is keyed on the member alone, the cell for one."""
    call = node.value.body if isinstance(node.value, Query) and node.is_listed else None
    call = call.value if isinstance(call, Convert) else call
    table = items.get(call.item) if isinstance(call, Call) else None
    if not (isinstance(call, Call) and isinstance(table, Table) and len(table.keys) == 1):
        return None
    if table.keys[0].parameter.name != call.arguments[0].name or (table.columns[1:] and not call.column):
        return None
    row = next((row for row in searched_rows(table) if covers(row.keys[0].keys, member.value.position)), None)
    place = next((place for place, column in enumerate(table.columns) if column.name == call.column), 0)
    cell = constant_of(row.cells[place].value, items) if row else None
    return cell and _converted(cell, node.type.entries)


def _all(nodes: tuple[Expression, ...], items: Mapping[str, Callable]) -> tuple[Expression, ...] | None:
    values = []
    for node in nodes:
        if (value := constant_of(node, items)) is None:
            return None
        values.append(value)
    return tuple(values)


def _arithmetic(node: Expression, work: Any, operands: Any) -> Expression | None:
    """The operands come last first, so that a long sum with a fact near its end is given up at once."""
    if operands is None or node.type.kind == "unknown":
        return None
    try:
        value = work(*(operand.value for operand in reversed(operands)))
    except (ZeroDivisionError, RuleError):
        return None
    if isinstance(value, Dice):
        return Constant(node.span, node.type, value) if len(value.groups) <= _MOST_GROUPS else None
    small = max(value.numerator.bit_length(), value.denominator.bit_length()) <= _MOST_BITS
    return Constant(node.span, node.type, tidy(value)) if small else None


def _converted(node: Expression, type: Type) -> Expression | None:
    if isinstance(node, ListOf):
        converted = [_converted(item, type.items) for item in node.items]
        return ListOf(node.span, type, tuple(filter(None, converted))) if all(converted) else None
    if isinstance(node, ByMember):
        listed = _converted(node.value, list_of(type.entries))
        return listed and replace(node, type=type.required, value=listed)
    if not isinstance(node, Constant):
        return node
    value: Any = node.value
    if value is None:
        return node if type.optional else None
    if type.unit and node.type.unit:
        value = tidy(value * node.type.unit.factor_to(type.unit))
    if (type.low is not None and value < type.low) or (type.high is not None and value > type.high):
        return None
    return Constant(node.span, type.required, Dice() + value if type.kind == "dice" else value)
