"""Checks dice as they are written, and warns where a player would mean something else by them."""

from __future__ import annotations

import re

from rulewright import model
from rulewright.base.source import Span
from rulewright.check import expressions
from rulewright.check.context import Context, Scope, quoted
from rulewright.model import Expression
from rulewright.runtime.dice import Dice
from rulewright.runtime.values import folded
from rulewright.syntax import ast

_COMPARED = re.compile(r"(\w+)([<>]=?|[=≤≥])([0-9]+)")
_SIGNS = {"≤": "<=", "≥": ">="}


def literal(scope: Scope, node: ast.DiceLiteral) -> Expression:
    context, span, dice = scope.context, node.span, node.dice
    if node.count is None:
        if amount := _as_amount(context, span):
            return expressions.expression(scope, amount)
        if re.fullmatch("1?[dD]666", span.text):
            hint = "For three dice read as digits, write `(1d6 * 100 + d66)`. For 666 sides, write `(1)d666`."
            context.warn("misleading-dice", span, "This is one die of 666 sides, though `d66` is two digits.", hint)
        return constant(context, span, dice)
    if found := re.fullmatch(r"([0-9]+)[dD]\(\s*([0-9]+)\s*\)", span.text):
        number, sides = found.groups()
        message = f"This is {number} dice of {sides} sides, not {number}d6 with an armor divisor of {sides}."
        hint = f"Write `{number}d{sides}` for those dice. Otherwise write `{number}d6`, and give the divisor by itself."
        context.warn("misleading-dice", span, message, hint)
    if not node.sides:
        warn_of_marks(context, span, dice, is_counted=False)
    count = expressions.fitted(scope, node.count, model.WHOLE, "the number of dice")
    size = expressions.fitted(scope, node.sides, model.WHOLE, "the number of sides") if node.sides else None
    return model.SizedDice(span, model.DICE, dice, count, size)


def constant(context: Context, span: Span, dice: Dice) -> Expression:
    warn_of_marks(context, span, dice)
    return model.Constant(span, model.DICE, dice)


def warn_of_marks(context: Context, span: Span, dice: Dice, is_counted: bool = True) -> None:
    """A mark that takes in every die or every face is most likely a slip."""
    for group in dice.groups:
        if group.reroll and len(group.rerolled) == group.sides:
            hint = "After `ro` come the faces to throw again: `2d6ro1` rerolls each 1, and `2d6ro<=2` each 1 or 2."
            context.warn("misleading-dice", span, f"{quoted(span)} rerolls every face, which changes nothing.", hint)
        elif is_counted and group.number and group.keep and (abs(group.keep) > group.number or not group.counted):
            does = f"{'drops' if group.drops else 'keeps'} {abs(group.keep)}"
            message = f"{quoted(span)} {does} of only {group.number}, so {'no' if group.drops else 'every'} die counts."
            hint = "The first number is how many are thrown: `3d20kh2` throws three, and keeps the highest two."
            context.warn("misleading-dice", span, message, hint)
        elif is_counted and group.keep == 0 and not group.drops:
            hint = "Say how many to keep, as in `2d20kh1`."
            context.warn("misleading-dice", span, f"{quoted(span)} keeps no dice, so it is always 0.", hint)


def _as_amount(context: Context, span: Span) -> ast.Amount | None:
    """`4d6dl1` is 4 of a unit, for an author who has called one `d6dl1`."""
    found = re.fullmatch(r"(?i)([0-9]+)(d(?:[0-9]+|f)(?!k[hl][0-9]+$)[a-z]\w*)", span.text)
    if not (found and context.sees_unit(folded(found[2]), span)):
        return None
    return ast.Amount(
        span, int(found[1]), ast.Name(span._replace(start=span.start + len(found[1])), folded(found[2]), found[2])
    )


def as_comparison(scope: Scope, node: ast.Unary) -> ast.Binary | None:
    """`roll d6ro<3` rolls the author's `d6ro`, if there is one, and compares that with 3."""
    span = node.value.span
    found = _COMPARED.fullmatch(span.text) if isinstance(node.value, ast.DiceLiteral) else None
    name = found and ast.Name(span._replace(end=span.start + found.end(1)), folded(found[1]), found[1])
    if not (found and name and scope.has_name(name)):
        return None
    rolled = ast.Unary(node.span._replace(end=name.span.end), node.operator, name)
    bound = ast.Amount(span._replace(start=span.start + found.start(3)), int(found[3]))
    return ast.Binary(node.span, _SIGNS.get(found[2], found[2]), rolled, bound)


def warn_of_touching(context: Context, node: ast.Binary) -> None:
    """In a dice roller, a comparison that touches its dice is a part of them."""
    left, right = node.left, node.right
    if not (isinstance(left, ast.Unary) and left.operator == "roll" and isinstance(left.value, ast.DiceLiteral)):
        return
    written, after = left.value.span, left.span.source.text[left.span.end : left.span.end + 1]
    if after not in ("<", ">", "=", "≤", "≥") or not isinstance(right, ast.Amount):
        return
    dice: Dice = left.value.dice
    group, test = dice.groups[0], f"{node.operator} {right.span.text}"
    if written.text.endswith("!"):
        message = f"This tests the total of {quoted(written)}. It does not say which faces explode."
        hint = (
            f"Only the top face explodes; for others, write a loop. To test the total, write `{written.text} {test}`."
        )
        if group.number > 1 or left.value.count:
            hint += f" To count the dice that pass, write `count(roll each {written.text} {test})`."
        context.warn("misleading-dice", node.span, message, hint)
    elif right.value <= group.ends[1] and (left.value.count or group.counted > 1):
        is_settled = not left.value.count and right.value <= dice.minimum - (node.operator in ("<=", ">", "="))
        if is_settled or (node.operator[0] == ">" and (left.value.count or group.counted > 2)):
            always = "fail" if node.operator[0] == ">" else "pass"
            message = f"This tests the total of {quoted(written)}, not each die"
            message += f", and so can never {always}." if is_settled else "."
            hint = f"To count the dice that pass, write `count(roll each {written.text} {test})`."
            context.warn("misleading-dice", node.span, message, f"{hint} To test the total, put spaces round the sign.")
