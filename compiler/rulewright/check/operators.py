"""Checks operators: which types each takes, which it gives, and what must be converted on the way."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from rulewright import model
from rulewright.base.diagnostics import Edit, Problem
from rulewright.check import advice, expressions, names
from rulewright.check.context import Context, Scope, is_unknown, quoted, subject
from rulewright.check.dice import as_comparison, warn_of_touching
from rulewright.check.types import backwards, convert, in_words, is_zero, mismatch, needs_roll, present, shared_type
from rulewright.model import Expression, Type
from rulewright.syntax import ast

MOST_CASES = 200
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")


def unary(scope: Scope, node: ast.Unary) -> Expression:
    context, operator = scope.context, node.operator
    if operator == "not":
        return model.Unary(node.span, model.YES_NO, "not", expressions.test(scope, node.value))
    if operator.startswith("roll"):
        compared = as_comparison(scope, node)
        return binary(scope, compared, None) if compared else _roll(scope, node)
    if operator == "forbidden":
        return model.Forbid(node.span, model.UNKNOWN, expressions.fitted(scope, node.value, model.TEXT, "`forbidden`"))
    value = expressions.expression(scope, node.value)
    if is_unknown(value):
        return value
    value = numeric(context, value, dice=operator in "+-")
    if operator == "+":
        return replace(value, span=node.span) if isinstance(value, model.Constant) else value
    if operator == "-":
        negated = model.Unary(node.span, value.type.unbounded, "-", value)
        return (isinstance(value, model.Constant) and context.constant(negated)) or negated
    if value.type.unit:
        one = f"1 {value.type.unit.name_for(1)}"
        hint = f"Round the number of them instead: `({node.value.span.text} / {one} {operator}) * {one}`."
        raise Problem("unit-mismatch", node.span, "Only plain numbers can be rounded, and this has a unit.", hint)
    return model.Unary(node.span, model.WHOLE, operator, value)  # type: ignore[arg-type]


def binary(scope: Scope, node: ast.Binary, expected: Type | None) -> Expression:
    context, operator = scope.context, node.operator
    if operator in ("and", "or"):
        word = node.right.left if isinstance(node.right, ast.Binary) else node.right
        if (
            isinstance(word, ast.Name)
            and word.key in ("more", "less")
            and not (scope.variable(word) or word.key in context.values)
        ):
            message = f"`or {word.key}` makes a range, which cannot stand here."
            hint = "A range is a type, as in `fact armor: 0 or more`, or follows `in`. To compare, use `>=` or `<=`."
            raise Problem("misplaced-word", word.span, message, hint)
        left = expressions.test(scope, node.left)
        _refuse_bare_option(scope, node, left)
        right = expressions.test(scope, node.right)
        return model.Binary(node.span, model.YES_NO, operator, left, right)
    if operator in COMPARISONS or operator in ("in", "not in"):
        return compare(scope, node, *operands(scope, node))
    if operator == "about":
        message = "`is about` can only be the whole test of an `expect` line."
        raise Problem("misplaced-word", node.span, message, "Compare with `=`, or test a range, as in `x in 2 to 3`.")
    if operator in ("at most", "at least"):
        sides = [ordered(context, side) for side in expressions.alike(scope, (node.left, node.right), expected)]
        type = shared_type(context, sides)
        return model.Binary(node.span, type, operator, *(convert(context, side, type) for side in sides))
    left, right = expressions.expression(scope, node.left), expressions.expression(scope, node.right)
    if is_unknown(left, right):
        return left if is_unknown(left) else right
    if hint := advice.for_sign(left, operator, right):
        raise _not_a_number(context, left, hint)
    left, right = (numeric(context, side, dice=operator in "+-*") for side in (left, right))
    if operator in "+-":
        return _sum(context, node, left, right)
    if operator == "^":
        base, power = convert(context, left, model.NUMBER), convert(context, right, model.WHOLE, "a power")
        if isinstance(power, model.Constant) and isinstance(power.value, int) and power.value < 0:
            hint = f"Divide instead, as in `1 / {node.left.span.text} ^ {-power.value}`."
            raise Problem("out-of-range", power.span, "A power must be 0 or more.", hint)
        return model.Binary(node.span, left.type.unbounded, operator, base, power)
    return _product(context, node, left, right)


def _refuse_bare_option(scope: Scope, node: ast.Binary, left: Expression) -> None:
    """Recognises `x is 1 or 2` and `size is small or large`."""
    if not (node.operator == "or" and isinstance(left, model.Binary) and left.operator == "="):
        return
    word, choice = node.right, scope.context.choices.get(left.right.type.name)
    is_member = (
        isinstance(word, ast.Name)
        and choice is not None
        and any(member.name == word.key for member in choice.members)
        and not (scope.variable(word) or word.key in scope.context.values)
    )
    if is_member or (word.span.text.lstrip("-").isdecimal() and left.right.type.is_numeric):
        message = f"`or` joins two tests, and {quoted(word.span)} by itself is not one."
        hint = f"Write `{left.left.span.text} in ({left.right.span.text}, {word.span.text})`."
        raise Problem("type-mismatch", word.span, message, hint)


def operands(scope: Scope, node: ast.Binary) -> tuple[Expression, Expression]:
    """The two sides of a comparison. Either side can tell which choice the other is a member of."""
    if isinstance(node.right, ast.Range):
        ends = [end for end in (node.right.low, node.right.high) if end]
        left, *values = expressions.alike(scope, [node.left, *ends])
        low, high = values[0] if node.right.low else None, values[-1] if node.right.high else None
        return left, model.Range(node.right.span, model.list_of(model.UNKNOWN), low, high)
    warn_of_touching(scope.context, node)
    left, right = expressions.alike(scope, (node.left, node.right))
    wanted = right.type.item or right.type
    is_open = isinstance(node.left, ast.Name) and not scope.variable(node.left) and wanted.kind == "choice"
    if is_open and isinstance(node.left, ast.Name) and not scope.context.constant(right):
        left = names.member(scope.context, wanted.name, node.left) or left
    return left, right


def compare(scope: Scope, node: ast.Binary, left: Expression, right: Expression) -> model.Binary:
    context, operator = scope.context, node.operator
    if isinstance(right, model.Range):
        ends = [ordered(context, end) for end in (left, right.low, right.high) if end]
        type = shared_type(context, ends)
        left, *ends = (convert(context, end, type) for end in ends)
        known: list[Any] = [end.value for end in ends if isinstance(end, model.Constant) and end.type.is_numeric]
        if len(known) == 2 and known[0] > known[1]:
            raise backwards(right.span)
        right = model.Range(right.span, model.list_of(type), right.low and ends[0], right.high and ends[-1])
    elif operator in ("in", "not in"):
        right = present(context, right)
        items = (
            right.items if isinstance(right, model.ListOf) else (model.Item(right.span, right.type.item or right.type),)
        )
        _refuse_unrolled(scope, left, *items)
        type = shared_type(context, [left, *items])
        left, right = convert(context, left, type), convert(context, right, model.list_of(type))
    else:
        if operator in ("=", "!="):
            _refuse_unrolled(scope, left, right)
        elif left.type.item and left.type.item.is_numeric and right.type.is_numeric:
            hint = f"Write `count({node.span.text})` for how many pass, or compare `sum({left.span.text})`."
            raise _not_a_number(context, left, hint)
        else:
            left, right = ordered(context, left), ordered(context, right)
        type = shared_type(context, (left, right))
        left, right = convert(context, left, type), convert(context, right, type)
    return model.Binary(node.span, model.YES_NO, operator, left, right)


def numeric(context: Context, value: Expression, dice: bool = False) -> Expression:
    value = present(context, value)
    if not (value.type.is_numeric or is_unknown(value) or (dice and value.type.kind == "dice")):
        raise _not_a_number(context, value)
    return value


def ordered(context: Context, value: Expression) -> Expression:
    """A value that can be more or less than another: a number, an amount or a member."""
    return present(context, value) if value.type.kind == "choice" else numeric(context, value)


def always_when(earlier: Expression, later: Expression | None) -> bool:
    """Whether `earlier` plainly holds whenever `later` does: it is `yes`, the same test, or a wider bound."""
    if isinstance(earlier, model.Constant):
        return earlier.value is True
    if later is None or type(earlier) is not type(later):
        return False
    first, second = _bound(earlier), _bound(later)
    wider = first and second and first[0] == second[0] and not model.keys_without(second[1], first[1])
    return bool(wider or earlier == later) and not any(
        isinstance(part, model.Roll | model.Draw | model.Rows | model.Call)
        or (isinstance(part, model.Expression) and is_unknown(part))
        for part in model.walk(earlier)
    )


def _bound(test: Expression) -> tuple[Expression, model.KeySet] | None:
    """For a test such as `x <= 4`: x, and the values that pass."""
    if not (isinstance(test, model.Binary) and isinstance(test.right, model.Constant) and test.right.type.is_numeric):
        return None
    value: Any = test.right.value
    below, above = (value, 0), (value, 1)
    cuts = {"=": (below, above), "<": (model.BOTTOM, below), "<=": (model.BOTTOM, above)}
    cuts |= {">": (above, model.TOP), ">=": (below, model.TOP)}
    return (test.left, (model.Interval(*cuts[test.operator]),)) if test.operator in cuts else None


def _not_a_number(context: Context, value: Expression, hint: str = "") -> Problem:
    if value.type.kind in ("dice", "record", "by"):
        return mismatch(context, value, model.WHOLE)
    hints = {
        "yes/no": f"To count it, write `if {value.span.text} then 1 else 0`.",
        "list": f"Use `sum({value.span.text})` or `count({value.span.text})`.",
        "text": 'To join text, put values in braces, as in "{first} {second}".',
    }
    if isinstance(value, model.Item):
        hints["yes/no"] = f"To count each yes, write `count({value.span.text} = yes)`."
    message = f"{subject(value)} is {in_words(context, value.type)}, but a number is needed here."
    hint = hint or hints.get(value.type.kind, "Use a number, or a column that has one.")
    return Problem("type-mismatch", value.span, message, hint)


def _refuse_unrolled(scope: Scope, *sides: Expression) -> None:
    """Dice equal other dice. Against a number they must be rolled, except where an example checks a rule's dice."""
    dice = next((side for side in sides if side.type.kind == "dice"), None)
    only_dice = not any(side.type.is_numeric for side in sides)
    if dice and not only_dice and not (scope.statistic and not isinstance(dice, model.Constant)):
        raise needs_roll(dice)


def _roll(scope: Scope, node: ast.Unary) -> Expression:
    start = node.value
    while isinstance(start, ast.Dot | ast.Call):
        start = start.value if isinstance(start, ast.Dot) else start.callee
    outer, scope.roll_target = scope.roll_target, start
    value = expressions.expression(scope, node.value)
    rolled_table, scope.roll_target = scope.roll_target is None, outer
    each = node.operator == "roll each"
    if rolled_table and each:
        raise Problem("type-mismatch", node.span, "`roll each` takes dice, not a table.", "Write `roll` alone.")
    if rolled_table or is_unknown(value):
        return value
    if value.type.kind not in ("dice", "whole"):
        message = f"{quoted(value.span)} is {in_words(scope.context, value.type)}, so it cannot be rolled."
        hint = "Only dice and roll tables can follow `roll`."
        hint += f" For an item at random, write `draw({value.span.text})`." if value.type.item else ""
        if isinstance(value, model.Call) and getattr(scope.context.items[value.item], "dice", None):
            hint = "A total in parentheses looks up its row. Leave out that total, or else `roll`."
        raise Problem("type-mismatch", value.span, message, hint)
    dice = convert(scope.context, value, model.DICE)
    return model.Roll(node.span, model.list_of(model.WHOLE) if each else model.WHOLE, dice, each, scope.purpose)


def _terms(node: ast.Expression) -> list[ast.Expression]:
    terms = []
    while isinstance(node, ast.Binary) and node.operator in ("+", "-"):
        terms.append(node.right)
        node = node.left
    return [*terms, node]


def _starts(node: ast.Expression, word: str) -> bool:
    return isinstance(node, ast.Unary) and node.operator.split()[0] == word


def _sum(context: Context, node: ast.Binary, left: Expression, right: Expression) -> Expression:
    if right.type.kind == "dice" and left.type.kind != "dice":
        rolled = next((term for term in _terms(node.left) if _starts(term, "roll")), None)
        if isinstance(rolled, ast.Unary):
            dice = rolled.value.span.through(node.right.span)
            message = f"It is unclear whether `roll` takes in {quoted(right.span)}."
            hint = f"To roll it all, write `roll ({dice.text})`."
            raise Problem("needs-parentheses", node.span, message, hint, edit=Edit(dice, f"({dice.text})"))
    rounded_left = right.type.kind == "number" and any(_starts(term, "rounded") for term in _terms(node.left))
    if rounded_left or (left.type.kind == "number" and _starts(node.right, "rounded")):
        message = "Only one term of this sum is rounded, and another can have a fraction too."
        hint = "Show which you mean: `(a + b) rounded down` rounds the sum, and `a + (b rounded down)` one term."
        raise Problem("needs-parentheses", node.span, message, hint)
    if "dice" in (left.type.kind, right.type.kind):
        left, right = (
            s if s.type.kind == "dice" else convert(context, s, model.WHOLE, "a bonus") for s in (left, right)
        )
        return model.Binary(node.span, model.DICE, node.operator, left, right)
    type = shared_type(context, (left, right))
    return model.Binary(node.span, type, node.operator, convert(context, left, type), convert(context, right, type))


def _product(context: Context, node: ast.Binary, left: Expression, right: Expression) -> Expression:
    units = [side.type for side in (left, right) if side.type.unit]
    if node.operator == "/" and is_zero(right):
        raise Problem("division-by-zero", node.span, "This divides by zero.", "Divide by another number.")
    if "dice" in (left.type.kind, right.type.kind):
        dice, scale = (left, right) if left.type.kind == "dice" else (right, left)
        if scale.type.kind != "whole":
            raise needs_roll(dice)
        type = model.DICE
    elif node.operator == "/" and right.type.unit:
        if not left.type.unit:
            raise mismatch(context, left, right.type)
        right, type = convert(context, right, left.type.unbounded), model.NUMBER
    elif len(units) == 2:
        message = "Two amounts with units cannot be multiplied."
        raise Problem("unit-mismatch", node.span, message, "Divide one by its unit first, as in `distance / 1 yd`.")
    elif units:
        type = units[0].unbounded
    else:
        type = model.WHOLE if node.operator == "*" and left.type.kind == right.type.kind == "whole" else model.NUMBER
    return model.Binary(node.span, type, node.operator, left, right)
