"""Lowers expressions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import arithmetic, facts, values
from rulewright.ir.lowering.scope import ABSENT, Scope, noted
from rulewright.ir.nodes import SITUATION, Const, Expr, FunctionKey, Lambda, Op, Var, op, test
from rulewright.ir.primitives import OPPOSITES, ROLLS
from rulewright.model import Type
from rulewright.model.usage import Part
from rulewright.wording import title_of

_LONGEST_CHAIN = 30
_FOLDABLE = (model.Convert, model.Binary, model.Unary, model.Builtin, model.ByMember, model.WithEntry)
_OF_A_LIST = {"min": "lowest", "max": "highest", "count": "length", "sorted": "in_order"}


def lower(scope: Scope, node: model.Expression) -> Expr:
    """A long chain of operators is cut into lengths, so that no expression is nested very deep."""
    spine = [node]
    while len(spine) <= _LONGEST_CHAIN and isinstance(link := spine[-1], model.Binary | model.Unary | model.Convert):
        is_power = isinstance(link, model.Binary) and link.operator == "^"
        spine.append(link.value if not isinstance(link, model.Binary) else link.right if is_power else link.left)
    if len(spine) <= _LONGEST_CHAIN:
        value = _lower(scope, node)
        # What took no work, such as a conversion between like units, still changes the type.
        is_alike = value.type is node.type or isinstance(value, Const) or value.type == node.type
        return scope.lowering.watched(node, value if is_alike else replace(value, type=node.type))
    *links, first = spine
    part = scope.fresh("part", first.type)
    rest: model.Expression = model.Local(first.span, first.type, part.name)
    for link, inner in zip(reversed(links), reversed(spine), strict=False):
        changed: dict[str, Any] = {name: rest for name, held in vars(link).items() if held is inner}
        rest = replace(link, **changed)
    return scope.lowering.watched(node, ir.let([(part, lower(scope, first))], _lower(scope, rest)))


def call(scope: Scope, node: model.Call, role: str = "") -> Expr:
    lowering, item = scope.lowering, scope.rules.items[node.item]
    if isinstance(item, model.Formula) and item.constant and not node.arguments:
        named, variant = named_constant(item), scope.rules.variant_of(item.span)
        return noted(named, ir.Entry("rule", title_of(item), item.page, variant)) if variant else named
    whole_row = bool(node.column) and lowering.is_data(Part("item", item.key))
    part, taken = Part("item", item.key, "" if whole_row else node.column), lowering.by_value(item.key)
    given = {argument.name: lower(scope, argument.value) for argument in node.arguments}
    # Changed facts are worked out before arguments, so dice that were written in another order are rolled ahead.
    # Where one argument may be refused, so is every other that could fail.
    order = [name for name in given if all(slot.name != name for slot in taken)] + [slot.name for slot in taken]
    effects = {argument.name: scope.rules.usage.of(argument.value) for argument in node.arguments}
    may_refuse = any(each.refuses for each in effects.values())
    rolling = [name for name, each in effects.items() if each.rolls or (may_refuse and (each.refuses or each.facts))]
    bindings = []
    for name in rolling if rolling != [name for name in order if name in rolling] else ():
        bindings.append((scope.fresh(name, given[name].type), given[name]))
        given[name] = bindings[-1][0]
    arguments = [
        given.pop(slot.name)
        if slot.name in given
        else scope.fact(slot.name)
        if slot.is_fact
        else lowering.simple_default(slot) or ABSENT
        for slot in taken
    ]
    situation = scope.situation(part, given, [slot.name for slot in taken if slot.is_fact])
    type = model.list_of(model.TEXT) if role == "failures" else item.type if whole_row else node.type
    called = ir.let(bindings, ir.Call(lowering.want(FunctionKey(part, role)), (situation, *arguments), type))
    return values.field(called, node.column, node.type) if whole_row else called


def named_constant(item: model.Formula) -> Expr:
    return ir.Global(Part("item", item.key), item.type, getattr(item.constant, "value", None))


def for_item(scope: Scope, body: model.Expression, item: Expr) -> Expr:
    scope.items.append(item)
    lowered = lower(scope, body)
    scope.items.pop()
    return lowered


def _lower(scope: Scope, node: model.Expression) -> Expr:
    type = node.type
    if isinstance(node, _FOLDABLE) and (known := scope.lowering.constant(node)) and not _has_house_rule(scope, node):
        return known
    match node:
        case model.Local():
            return scope.bound.get(node.name) or Var(node.name, type)
        case model.RowCell():
            return scope.row[node.column]
        case model.Constant():
            return Const(node.value, type)
        case model.FactValue():
            return scope.fact(node.name)
        case model.Call():
            return call(scope, node)
        case model.Binary(operator="in" | "not in"):
            return _tested(node.operator, lower(scope, node.left), node.right, _operands(scope, node.right))
        case model.Binary():
            left, right = lower(scope, node.left), lower(scope, node.right)
            if node.operator in OPPOSITES:
                return arithmetic.compared(node.operator, left, right)
            is_logic = node.operator in ("and", "or")
            return (
                test(node.operator, left, right) if is_logic else arithmetic.combined(node.operator, type, left, right)
            )
        case model.Unary(operator="-" | "not"):
            return op("not" if node.operator == "not" else "negate", type, lower(scope, node.value))
        case model.Unary():
            return arithmetic.rounded(node.operator, lower(scope, node.value))
        case model.Convert():
            return _converted(scope, node)
        case model.Field():
            if node.value.type.kind == "choice":
                return _column(scope, node)
            return values.field(lower(scope, node.value), node.name, type)
        case model.Cases():
            *cases, (_, value) = [
                (lower(scope, case.test) if case.test else ir.NONE, lower(scope, case.value)) for case in node.cases
            ]
            for when, then in reversed(cases):
                value = op("if", type, when, then, value)
            return value
        case model.SoFar():
            return scope.so_far
        case model.Item():
            return scope.items[-1]
        case model.Each():
            each = scope.fresh("each", node.values.type.items)
            return op("map", type, lower(scope, node.values), Lambda((each,), (for_item(scope, node.body, each),)))
        case model.Query():
            return _query(scope, node)
        case model.Ranked():
            return _ranked(scope, node)
        case model.Rows():
            key = scope.lowering.want(FunctionKey(part := Part("item", node.item), "rows"))
            return ir.Call(key, (scope.situation(part),), type)
        case model.Draw():
            count = lower(scope, node.count) if node.count else ir.whole(1)
            drawn = op(
                "draw_from", node.values.type, SITUATION, lower(scope, node.values), count, values.text(node.purpose)
            )
            return drawn if node.count else op("index", type, drawn, ir.whole(0))
        case model.Entry():
            return values.unboxed(op("index", type, *_parts(scope, node)))
        case model.WithEntry():
            return op("with_entry", type, lower(scope, node.value), lower(scope, node.member), _boxed(scope, node.new))
        case model.ByMember():
            return op(
                "by_member" if node.is_listed else "for_all",
                type,
                lower(scope, node.members),
                _boxed(scope, node.value),
            )
        case model.Count():
            return _count(scope, node)
        case model.Builtin():
            return _builtin(node.name, type, _parts(scope, node))
        case model.Roll():
            return op(ROLLS[node.each], type, SITUATION, lower(scope, node.dice), values.text(node.purpose))
        case model.SizedDice():
            return op("sized_dice", type, Const(node.die, type), *_parts(scope, node))
        case model.ListOf() | model.Range():
            return op("list" if isinstance(node, model.ListOf) else "range", type, *_parts(scope, node))
        case model.Construct():
            base = node.base and lower(scope, node.base)
            fields = tuple(_boxed(scope, field.value) for field in node.fields)
            names = tuple(field.name for field in node.fields)
            return Op("copy", (base, *fields), type, names) if base else Op("record", fields, type, names)
        case model.Text():
            return op("words", type, *(values.text(p) if isinstance(p, str) else _boxed(scope, p) for p in node.parts))
        case model.Forbid():
            return op("refuse", type, lower(scope, node.reason))
        case model.Refused():
            return test("refused", Lambda((), (lower(scope, node.value),)))
    raise AssertionError(f"{node.__class__.__name__} has no lowering")


def _parts(scope: Scope, node: model.Expression) -> list[Expr]:
    return [lower(scope, part) for part in model.parts(node) if isinstance(part, model.Expression)]


def _operands(scope: Scope, node: model.Expression) -> list[Expr]:
    """The ends of a range. Any other value is its own one operand."""
    return _parts(scope, node) if isinstance(node, model.Range) else [lower(scope, node)]


def _boxed(scope: Scope, node: model.Expression) -> Expr:
    return values.boxed(lower(scope, node), node.type)


def _converted(scope: Scope, node: model.Convert) -> Expr:
    """Where a fact's default comes to nothing and a value is needed, it is that fact which is missing."""
    value, source = lower(scope, node.value), node.value.type
    is_needed = source.optional and not node.type.optional
    if is_needed and (name := scope.default_of or facts.behind_nothing(scope.rules, node.value, scope.span)):
        value, source = Op("supplied", (SITUATION, value), source.required, (name,)), source.required
    return values.converted(value, source, node.type, node.what)


def _query(scope: Scope, node: model.Query) -> Expr:
    listed, name = lower(scope, node.values), node.variable.name
    before = dict(scope.bound), dict(scope.held), set(scope.unset)
    each = scope.fresh(name, node.variable.type)
    if isinstance(node.variable, model.FactValue):
        scope.held[name] = each
        scope.unset.discard(name)
    else:
        scope.bound[name] = each
    parts = lower(scope, node.test) if node.test else Const(True, model.YES_NO), lower(scope, node.body)
    scope.bound, scope.held, scope.unset = before
    return op("select", node.type, listed, *(Lambda((each,), (part,)) for part in parts))


def _ranked(scope: Scope, node: model.Ranked) -> Expr:
    listed, each = scope.fresh("items", node.values.type), scope.fresh("each", node.values.type.items)
    given = lower(scope, node.values)
    items = given if ir.is_atom(given) else listed
    keys = op("map", model.list_of(node.key.type), items, Lambda((each,), (for_item(scope, node.key, each),)))
    downward = [Const(True, model.YES_NO)] if node.name == "highest" else []
    ordered = ir.let([] if items is given else [(listed, given)], op("in_order", listed.type, items, keys, *downward))
    if node.count:
        return op("first_few", node.type, ordered, lower(scope, node.count))
    return ordered if node.name == "sorted" else op("first_of", node.type, ordered, values.text(node.name))


def _tested(operator: str, value: Expr, against: model.Expression, operands: Sequence[Expr]) -> Expr:
    """A comparison or a test of membership, where `operands` are those of `against`."""
    if operator not in ("in", "not in"):
        return arithmetic.compared(operator, value, operands[0])
    if not isinstance(against, model.Range):
        return test(operator, value, operands[0])
    if against.low and against.high:
        # `between` may skip its upper end, and so leave a fact unread.
        inside: Expr = test("is_between" if any(map(_has_effect, operands)) else "between", value, *operands)
    else:
        inside = arithmetic.compared(">=" if against.low else "<=", value, operands[0])
    return inside if operator == "in" else test("not", inside)


def _count(scope: Scope, node: model.Count) -> Expr:
    """The bound is worked out once, after the list."""
    each, bound = scope.fresh("each", node.values.type.items), node.bound
    parts = [lower(scope, node.values), *_operands(scope, bound)]
    bindings = []
    for place, part in enumerate(parts) if any(map(_has_effect, parts[1:])) else ():
        if not ir.is_atom(part):
            bindings.append((scope.fresh("bound" if place else "values", part.type), part))
            parts[place] = bindings[-1][0]
    passes = _tested(node.operator, each, bound, parts[1:])
    return ir.let(bindings, op("count", node.type, parts[0], Lambda((each,), (passes,))))


def _builtin(name: str, type: Type, arguments: list[Expr]) -> Expr:
    if name in ("min", "max") and (half := len(arguments) // 2):
        # Two at a time, so that the odds of several rolls never need all their outcomes together.
        sides = arguments[:-half], arguments[-half:]
        return op(name, type, *(_builtin(name, type, side) if side[1:] else side[0] for side in sides))
    if name == "entries":
        return values.unboxed(op(name, type, *arguments))
    if name == "default" and not arguments[0].type.optional:
        return arguments[0]
    is_several = name in ("highest", "lowest") and arguments[1:]
    return op(f"several_{name}" if is_several else _OF_A_LIST.get(name, name), type, *arguments)


def _column(scope: Scope, node: model.Field) -> Expr:
    lowering, part, member = scope.lowering, Part("choice", node.value.type.name, node.name), lower(scope, node.value)
    if lowering.is_data(part):
        return op("index", node.type, ir.Global(part), member)
    if isinstance(member, Const) and (known := lowering.constant(lowering.cells(part)[member.value.position])):
        return known
    return ir.Call(lowering.want(FunctionKey(part)), (scope.situation(part), member), node.type)


def _has_effect(node: Expr) -> bool:
    """Whether it would show if a value were worked out twice, or not at all: it may roll, refuse or meet a nothing."""
    names = (*ROLLS, "need", "supplied", "refuse")
    return any(type(part) is ir.Call or ir.name_of(part) in names for part in ir.walk(node))


def _has_house_rule(scope: Scope, node: model.Expression) -> bool:
    """Whether working a constant out now would hide from a trace that a variant set part of it."""
    rules = scope.rules
    return len(rules.layers) > 1 and any(
        isinstance(part, model.Call) and rules.variant_of(rules.items[part.item].span) for part in model.walk(node)
    )
