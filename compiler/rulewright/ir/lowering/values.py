"""Constants, conversions and amounts as primitives.

Inside the rules an amount is a plain number in its type's unit. It is boxed wherever a caller can see it: in a record,
by member, in a text, and on its way out.
"""

from __future__ import annotations

from rulewright import model
from rulewright.ir.lowering.arithmetic import scaled
from rulewright.ir.nodes import Const, Expr, Lambda, Op, Var, name_of, op, whole
from rulewright.model import Type
from rulewright.runtime.units import Unit


def constant(node: model.Expression) -> Expr:
    """What `model.constant_of` gave."""
    if isinstance(node, model.ListOf):
        return op("list", node.type, *map(constant, node.items))
    if isinstance(node, model.Construct):
        return record(node.type, {field.name: constant(field.value) for field in node.fields})
    if isinstance(node, model.ByMember):
        return op("by_member", node.type, constant(node.members), boxed(constant(node.value)))
    assert isinstance(node, model.Constant)
    return Const(node.value, node.type)


def text(words: str) -> Const:
    return Const(words, model.TEXT)


def record(type: Type, fields: dict[str, Expr]) -> Op:
    return Op("record", tuple(map(boxed, fields.values())), type, tuple(fields))


def field(value: Expr, name: str, type: Type) -> Expr:
    return unboxed(Op("field", (value,), type, (name,)))


def unit_of(type: Type) -> Unit | None:
    return unit_of(type.item) if type.item else type.unit


def boxed(value: Expr, type: Type | None = None) -> Expr:
    type = type or value.type
    if not unit_of(type) or (isinstance(value, Const) and value.value is None):
        return value
    return op("list", type, *map(boxed, value.args)) if name_of(value) == "list" else op("box", type, value)


def unboxed(value: Expr) -> Expr:
    if name_of(value) == "box":
        return value.args[0]
    return op("unbox", value.type, value) if unit_of(value.type) else value


def converted(value: Expr, source: Type, target: Type, what: str, depth: int = 0) -> Expr:
    """`what` receives the value, for the error when it is out of bounds."""
    if source.optional and not target.optional:
        value = op("need", source.required, value, text(source.origin or "this"))
    if (is_optional := source.optional and target.optional) or (source.item and target.item):
        inner, outer = (source.required, target.required) if is_optional else (source.items, target.items)
        each = Var(f"each#converted{depth}", inner)
        body = converted(each, inner, outer, what, depth + 1)
        name = "unless_nothing" if is_optional else "map"
        return value if body is each else op(name, target, value, Lambda((each,), (body,)))
    if source.entry and target.entry:
        each = Var(f"each#converted{depth}", source.entry)
        held = unboxed(each)
        body = converted(held, source.entry, target.entry, what, depth + 1)
        return (
            value
            if body is held
            else op("with_each_entry", target, value, Lambda((each,), (boxed(body, target.entry),)))
        )
    if source.unit and target.unit and (factor := source.unit.factor_to(target.unit)) != 1:
        value = scaled(value, factor.numerator)
        value = op("divide", target, value, whole(factor.denominator)) if factor.denominator > 1 else value
    if target.kind == "dice" and source.kind == "whole":
        return op("as_dice", target, value)
    if target.is_bounded and (source.low, source.high, source.unit) != (target.low, target.high, target.unit):
        ends = (Const(end, model.NUMBER) for end in (target.low, target.high))
        unit = [Const(target.unit, model.UNKNOWN)] if target.unit else []
        return op("within", target, value, *ends, text(what.replace("`", "") or "A value"), *unit)
    return value
