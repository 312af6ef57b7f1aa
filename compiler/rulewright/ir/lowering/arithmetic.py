"""Operators as primitives. Fractions are slow, so a comparison or a rounding is done on whole numbers where it can be:
`hp <= st / 3` becomes `hp * 3 <= st`."""

from __future__ import annotations

from fractions import Fraction
from math import lcm

from rulewright.ir.nodes import Const, Expr, Global, name_of, op, test, whole
from rulewright.model import NUMBER, WHOLE, Number, Type

_NAMES = {"+": "add", "-": "subtract", "*": "times", "/": "divide", "^": "power", "at most": "min", "at least": "max"}


def combined(operator: str, type: Type, left: Expr, right: Expr) -> Expr:
    if operator in ("*", "/") and isinstance(right, Const) and right.value == 1:
        return left  # As in `distance / 1 yd`, which only drops the unit.
    is_unchecked = operator == "*" and (type.kind == "dice" or _is_small(left) or _is_small(right))
    return op("multiply" if is_unchecked else _NAMES[operator], type, left, right)


def compared(operator: str, left: Expr, right: Expr) -> Expr:
    if left.type.optional or right.type.optional:
        return test(operator, left, right)
    if left.type.kind == right.type.kind == "choice" and operator not in ("=", "!="):
        return test(operator, op("position", WHOLE, left), op("position", WHOLE, right))
    return test(operator, *_over_one_bottom(left, right)[:2]) if left.type.is_numeric else test(operator, left, right)


def rounded(how: str, value: Expr) -> Expr:
    if value.type.kind == "whole":
        return value
    name, is_down = name_of(value), how == "rounded down"
    bottom: Expr
    if name == "divide" and not _known(value.args[1]):
        top, bottom = value.args[0], op("nonzero", NUMBER, value.args[1])
    elif name == "times" and is_down and value.args[0].type.kind == "whole" and not _known(value.args[1]):
        return op("product_down", WHOLE, *value.args)
    else:
        top, number = _ratio(value)
        bottom = whole(number)
    return op(
        "floor_divide" if is_down else "divide_up" if how == "rounded up" else "divide_nearest", WHOLE, top, bottom
    )


def scaled(value: Expr, factor: int) -> Expr:
    if factor == 1:
        return value
    if isinstance(value, Const) and type(value.value) is int:
        return whole(value.value * factor)
    return op("multiply", value.type, value, whole(factor))


def _ratio(node: Expr) -> tuple[Expr, int]:
    """A number as something over a positive constant."""
    known, name = _known(node), name_of(node)
    if isinstance(known, Fraction):
        return whole(known.numerator), known.denominator
    if node.type.kind not in ("number", "quantity"):
        return node, 1
    if name == "divide" and (divisor := _known(node.args[1])) and divisor > 0:
        top, bottom = _ratio(node.args[0])
        return scaled(top, divisor.denominator), bottom * divisor.numerator
    if name in ("add", "subtract"):
        left, right, bottom = _over_one_bottom(*node.args)
        return op(name, NUMBER, left, right), bottom
    if name in ("times", "multiply") and any(map(_known, node.args)):
        (left, left_bottom), (right, right_bottom) = map(_ratio, node.args)
        product = left if right == whole(1) else right if left == whole(1) else op("multiply", NUMBER, left, right)
        return product, left_bottom * right_bottom
    return node, 1


def _over_one_bottom(first: Expr, second: Expr) -> tuple[Expr, Expr, int]:
    (left, left_bottom), (right, right_bottom) = _ratio(first), _ratio(second)
    bottom = lcm(left_bottom, right_bottom)
    return scaled(left, bottom // left_bottom), scaled(right, bottom // right_bottom), bottom


def _known(node: Expr) -> Number | None:
    value = node.value if isinstance(node, Const) else node.known if isinstance(node, Global) else None
    return value if isinstance(value, int | Fraction) else None


def _is_small(node: Expr) -> bool:
    """Whether multiplying by this adds only a few digits, so that the product needs no check of its size."""
    if (known := _known(node)) is not None:
        return max(abs(known.numerator), known.denominator) < 1000
    return name_of(node) == "count" or (name_of(node) == "roll" and isinstance(node.args[1], Const))
