"""The one expression emitter, which the resolver, `explain` and `odds` all use."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from rulewright import model
from rulewright.model import Expression, Type
from rulewright.model.usage import Part
from rulewright.python import conventions, lowered
from rulewright.python.lowered import Entry, Function
from rulewright.python.module import HOME_OF, Module
from rulewright.python.naming import Namespace
from rulewright.python.tables import find_row
from rulewright.python.text import called, quote, tuple_of

# Python's precedence, from loosest to tightest.
_IF, _OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _SIGN, _ATOM = range(9)

_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "in": "not in", "not in": "in"}
_FUNCTIONS = {"lowest so far": "lower_of", "highest so far": "higher_of"}

# What a variable must not hide. Other built-in names, such as `type`, are the author's to use.
_USED = frozenset({*HOME_OF, "s", "t", "min", "max", "abs", "sum", "len", "tuple", "range", "int", "str", "bool"})

Code = tuple[str, int]  # The text, and how tightly it binds.


class Emitter:
    """Writes the expressions of one function. `reads` gathers the variables that they use, and "s"."""

    def __init__(self, module: Module, function: Function, traced: bool = False) -> None:
        self.module, self.package, self.function, self.traced = module, module.package, function, traced
        called_here = {
            self.package.function(n.function) for n in model.walk(*function.body) if type(n) is lowered.Invoke
        }
        self._variables = Namespace(called_here | _USED, self.package.names.class_names)
        self._items: list[str] = []
        self.reads: dict[str, None] = {}
        for name in sorted(function.variables, key=lambda name: "#" in name and name not in function.parameters):
            self.variable(name)

    def variable(self, name: str) -> str:
        whole, dot, field = name.rpartition(".") if "." in name.rpartition("#")[2] else (name, "", "")
        wanted = (whole.rpartition("#")[0] or whole).rstrip("'") + "_" * bool(dot) + field
        return self._variables(name, "ell" if wanted == "l" else wanted)

    def code(self, node: Expression, binding: int = _IF) -> str:
        text, own = self._emit(node)
        return text if own >= binding else f"({text})"

    def boxed(self, node: Expression) -> str:
        """A value as a caller sees it, with each amount a Quantity."""
        if isinstance(node, model.Constant):
            return self.module.constant(node, boxed=True)
        return self.box(self.code(node), node.type)

    def box(self, code: str, type: Type) -> str:
        if not _has_unit(type):
            return code
        if type.optional:
            return self._use("unless_nothing", code, f"lambda value: {self.box('value', type.required)}")
        if type.item:
            return f"tuple({self.box('each', type.item)} for each in {code})"
        assert type.unit
        return self._use("Quantity", self._use("tidy", code), self.module.unit(type.unit), self.module.use("UNITS"))

    def opening(self, entry: Entry, type: Type = model.UNKNOWN) -> str:
        """The call that opens an entry of a trace."""
        label = quote(entry.label) if isinstance(entry.label, str) else self.code(entry.label)
        named = [f"{name}={quote(text)}" for name, text in zip(entry._fields[2:], entry[2:], strict=True) if text]
        return called("t.open", [quote(entry.kind), label, *named, *self.unit_of(type)])

    def unit_of(self, type: Type) -> list[str]:
        return self.unit_of(type.item) if type.item else [f"unit={self.module.unit(type.unit)}"] if type.unit else []

    def situation(self, changes: Sequence[model.Argument] = ()) -> str:
        self.reads["s"] = None
        changed = [f"{self.package.names.fact(change.name)}={self.code(change.value)}" for change in changes]
        if any(isinstance(c.value, model.Local) and c.value.name in self.function.unset for c in changes):
            return self._use("with_those_set", "s", *changed)
        return called("s.but", changed) if changed else "s"

    def _use(self, function: str, *arguments: str) -> str:
        return called(self.module.use(function), arguments)

    def _emit(self, node: Expression) -> Code:
        module = self.module
        match node:
            case model.Local():
                self.reads[name := self.variable(node.name)] = None
                return name, _ATOM
            case model.Constant():
                return (text := module.constant(node)), _SIGN if text.startswith("-") else _ATOM
            case model.FactValue():
                return f"{self.situation()}.{self.package.names.fact(node.name)}", _ATOM
            case lowered.ChangedFact():
                return f"{self.situation(node.changes)}.{self.package.names.fact(node.name)}", _ATOM
            case lowered.Named():
                return module.data(Part("item", node.item)), _ATOM
            case lowered.Traced():
                if not self.traced:
                    return self._emit(node.value)
                return f"{self.opening(node.entry, node.type)}.close({self.code(node.value)})", _ATOM
            case lowered.Invoke():
                return self._invoke(node), _ATOM
            case model.Binary():
                return self._binary(node)
            case model.Unary():
                return self._unary(node)
            case model.Convert():
                return self._converted(self._emit(node.value), node.value.type, node.type, node.what)
            case model.Field():
                if node.value.type.kind == "dice":
                    return f"{self.code(node.value, _ATOM)}.{node.name}", _ATOM
                field = self.package.names.field(node.value.type.name, node.name)
                return self._unboxed(f"{self.code(node.value, _ATOM)}.{field}", node.type), _ATOM
            case model.Cases():
                *cases, last = node.cases
                arms = [f"{self.code(c.value, _OR)} if {self.code(c.test, _OR)} else " for c in cases if c.test]
                return "".join(arms) + self.code(last.value), _IF
        return self._atom(node), _ATOM

    def _atom(self, node: Expression) -> str:
        module = self.module
        match node:
            case model.Roll():
                arguments = [self.code(node.dice), quote(node.purpose)]
                if self.traced:
                    return called("t.roll_each" if node.each else "t.roll", arguments)
                return (
                    self._use("roll_each", self.situation(), *arguments)
                    if node.each
                    else called(f"{self.situation()}.roll", arguments)
                )
            case model.Builtin():
                return self._builtin(node)
            case model.ListOf():
                return tuple_of([self.code(item) for item in node.items])
            case model.Construct():
                fields = [f"{module.names.field(node.type.name, f.name)}={self.boxed(f.value)}" for f in node.fields]
                if node.base:
                    return called(f"{self.code(node.base, _ATOM)}._replace", fields)
                in_order = [f.name for f in node.fields] == [
                    f.name for f in module.rules.records[node.type.name].fields
                ]
                # Going by position is twice as fast, and says as much where each value is a variable of that name.
                plain = in_order and all(isinstance(f.value, model.Local | model.FactValue) for f in node.fields)
                return called(
                    module.class_of(node.type.name), [f.partition("=")[2] for f in fields] if plain else fields
                )
            case model.Text():
                parts = [quote(part) if isinstance(part, str) else self.boxed(part) for part in node.parts]
                return self._use("words", *parts)
            case model.SizedDice():
                sizes = [self.code(size) for size in (node.count, node.sides) if size]
                return called(f"{module.value(node.die)}.sized", sizes)
            case model.Item():
                return self._items[-1]
            case model.Each():
                return f"tuple({self._for_each(node.values, node.body)})"
            case model.Count():
                return self._count(node)
            case model.Range():
                assert node.low and node.high
                if isinstance(node.high, model.Constant) and isinstance(node.high.value, int):
                    return f"range({self.code(node.low)}, {node.high.value + 1})"
                return f"range({self.code(node.low)}, {self.code(node.high, _SUM)} + 1)"
            case lowered.FindRow():
                table = module.data(Part("item", node.table))
                row = find_row(module, node.table, [self.code(key, _ATOM) for key in node.keys])
                return f"t.row({table}, {row})" if self.traced else row
            case lowered.CellAt():
                return f"{module.data(node.part)}{'.cells' * (node.part.kind == 'item')}[{self.code(node.row)}]"
            case lowered.Let():
                values = [self.code(binding.value) for binding in node.bindings]
                names = [self.variable(binding.name) for binding in node.bindings]
                body = self.code(node.body)
                self.reads = {name: None for name in self.reads if name not in names}
                return self._use("with_values", tuple_of(values), f"lambda {', '.join(names)}: {body}")
            case lowered.Absent():
                return module.use("ABSENT")
            case model.Forbid():
                return self._use("forbid", self.code(node.reason))
            case model.Refused():
                return self._use("refused", f"lambda: {self.code(node.value)}")
        raise AssertionError(f"{type(node).__name__} was not lowered")

    def _invoke(self, node: lowered.Invoke) -> str:
        callee = self.package.functions[node.function]
        name = self.package.function(node.function)
        name = name if self.module.name != "_chances" else f"{self.module.use('_rules', '.')}.{name}"
        situation = [self.situation(node.changes)] if callee.uses_situation or self.traced or node.changes else []
        arguments = [*situation, *["t"] * self.traced, *(self.code(argument) for argument in node.arguments)]
        if conventions.is_counted(self.function, callee):
            return self._use("counted", str(conventions.charge(callee.steps)), name, *arguments)
        if situation and not callee.uses_situation and not self.traced:
            # The changed facts are not read, but working them out may roll dice.
            return f"({situation[0]}, {called(name, arguments[1:])})[1]"
        return called(name, arguments)

    def _builtin(self, node: model.Builtin) -> str:
        name, (first, *others) = node.name, node.arguments
        if name == "default":
            return self._default(first, others[0])
        if name == "is absent":
            return f"({self.code(first)} is {self.module.use('ABSENT')})"
        if name == "fails":
            return self._use("fails", f"lambda: {self.code(first)}", self.code(others[0]))
        arguments = [self.code(argument) for argument in node.arguments]
        if name == "sum" and node.type.kind == "dice":
            return f"sum({arguments[0]}, {self._use('Dice')})"
        if name in ("min", "max") and not others:
            name = "lowest" if name == "min" else "highest"
        if name == "abs" and node.type.kind != "whole":
            name = "absolute"  # Type checkers lose track of `abs` on a Number.
        if name in ("min", "max", "abs", "sum", "count"):
            return called("len" if name == "count" else name, arguments)
        return self._use(
            f"several_{name}" if name in ("highest", "lowest") and others else _FUNCTIONS.get(name, name), *arguments
        )

    def _default(self, value: Expression, other: Expression) -> str:
        """The second value is worked out only if it is needed."""
        if not value.type.optional:
            return self.code(value, _ATOM)
        if isinstance(other, model.Constant | model.Local | lowered.Named) or other == model.ListOf(
            other.span, other.type, ()
        ):
            return self._use("default", self.code(value), self.code(other))
        return self._use("default_to", self.code(value), f"lambda: {self.code(other)}")

    def _for_each(self, values: Expression, body: Expression) -> str:
        source = self.code(values, _OR)
        self._items.append(self.variable(f"each#item{len(self._items)}"))
        code = self.code(body)
        return f"{code} for {self._items.pop()} in {source}"

    def _count(self, node: model.Count) -> str:
        item = model.Item(node.span, node.values.type.items)
        if _has_effect(node.bound):
            # The bound is worked out once, after the list.
            is_plain = all(type.is_numeric and not type.optional for type in (item.type, node.bound.type))
            if is_plain and not node.operator.endswith("in"):
                return self._use("count_passing", self.code(node.values), quote(node.operator), self.code(node.bound))
            ends = (node.bound.low, node.bound.high) if isinstance(node.bound, model.Range) else (node.bound,)
            values = [part for part in (node.values, *ends) if part]
            held = [
                model.Local(node.span, part.type, f"{'bound' if n else 'values'}#count{n}")
                for n, part in enumerate(values)
            ]
            rest = iter(held[1:])
            bound = model.rebuild(node.bound, lambda _: next(rest)) if isinstance(node.bound, model.Range) else held[1]
            bindings = tuple(model.Argument(node.span, local.name, v) for local, v in zip(held, values, strict=True))
            return self.code(
                lowered.Let(
                    node.span, node.type, bindings, model.Count(node.span, node.type, held[0], node.operator, bound)
                )
            )
        passes = model.Binary(node.span, model.YES_NO, node.operator, item, node.bound)
        return f"sum({self._for_each(node.values, passes)})"

    # Operators

    def _unary(self, node: model.Unary) -> Code:
        value = self._plain(node.value)
        if node.operator == "-":
            return f"-{self.code(value, _ATOM)}", _SIGN
        if node.operator == "not":
            if isinstance(value, model.Unary) and value.operator == "not":
                return self._emit(value.value)
            if isinstance(value, model.Binary) and value.operator in _OPPOSITES:
                return self._binary(
                    model.Binary(node.span, node.type, _OPPOSITES[value.operator], value.left, value.right)
                )
            return f"not {self.code(value, _NOT)}", _NOT
        if value.type.kind == "whole":
            return self._emit(value)
        is_product = isinstance(value, model.Binary) and value.operator in "*/"
        if is_product and isinstance(value, model.Binary) and not _known(value.right):
            if value.operator == "/":
                return self._rounded(
                    node.operator, self._emit(value.left), self._use("nonzero", self.code(value.right))
                )
            if node.operator == "rounded down" and value.left.type.kind == "whole":
                return self._use("product_down", self.code(value.left), self.code(value.right)), _ATOM
        top, bottom = self._ratio(value)
        return self._rounded(node.operator, top, str(bottom))

    def _rounded(self, how: str, top: Code, bottom: str) -> Code:
        if how == "rounded down":
            return f"{_bound(top, _PRODUCT)} // {bottom}", _PRODUCT
        return self._use(
            "divide_up" if how == "rounded up" else "divide_nearest", top[0], *[bottom] * (bottom != "1")
        ), _ATOM

    def _ratio(self, node: Expression) -> tuple[Code, int]:
        """A number as some code over a positive constant, so that `hp <= st / 3` and the like make no Fraction."""
        node = self._plain(node)
        known = _known(node) if not self.traced or isinstance(node, model.Constant) else None
        if isinstance(known, Fraction):
            return (str(known.numerator), _ATOM if known > 0 else _SIGN), known.denominator
        if isinstance(node, model.Binary) and node.type.kind in ("number", "quantity"):
            divisor = _known(self._plain(node.right)) if node.operator == "/" else None
            if divisor and divisor > 0:
                top, bottom = self._ratio(node.left)
                return _scaled(top, divisor.denominator), bottom * divisor.numerator
            if node.operator in "+-" or (
                node.operator == "*" and any(_known(self._plain(s)) for s in (node.left, node.right))
            ):
                (left, left_bottom), (right, right_bottom) = self._ratio(node.left), self._ratio(node.right)
                if node.operator == "*":
                    product = f"{_bound(left, _PRODUCT)} * {_bound(right, _SIGN)}", _PRODUCT
                    return left if right[0] == "1" else right if left[0] == "1" else product, left_bottom * right_bottom
                bottom = lcm(left_bottom, right_bottom)
                left, right = _scaled(left, bottom // left_bottom), _scaled(right, bottom // right_bottom)
                return (f"{_bound(left, _SUM)} {node.operator} {_bound(right, _PRODUCT)}", _SUM), bottom
        return self._emit(node), 1

    def _binary(self, node: model.Binary) -> Code:
        operator, left, right = node.operator, node.left, node.right
        if operator in ("and", "or"):
            binding = _AND if operator == "and" else _OR
            sides = [self._emit(side) for side in (left, right)]
            # An `and` inside an `or` gets parentheses for the reader's sake.
            texts = [f"({text})" if own < binding or (own == _AND != binding) else text for text, own in sides]
            return f" {operator} ".join(texts), binding
        if operator in ("at most", "at least") and node.type.is_numeric:
            return self._use(operator.replace(" ", "_"), self.code(left), self.code(right)), _ATOM
        if operator in ("at most", "at least"):
            return called("min" if operator == "at most" else "max", (self.code(left), self.code(right))), _ATOM
        if operator in ("in", "not in"):
            return self._membership(node)
        if operator in _OPPOSITES:
            return self._comparison(node), _COMPARE
        if operator in "+-":
            right = self._plain(right)
            if isinstance(right, model.Unary) and right.operator == "-":
                operator, right = "-" if operator == "+" else "+", right.value
            elif isinstance(right, model.Constant) and type(right.value) is int and right.value < 0:
                operator, right = "-" if operator == "+" else "+", model.Constant(right.span, right.type, -right.value)
            return f"{self.code(left, _SUM)} {operator} {self.code(right, _PRODUCT)}", _SUM
        if operator in "*/" and isinstance(right, model.Constant) and right.value == 1:
            return self._emit(left)  # As in `distance / 1 yd`, which only drops the unit.
        if operator == "*" and (node.type.kind == "dice" or _is_small(left) or _is_small(right)):
            return f"{self.code(left, _PRODUCT)} * {self.code(right, _SIGN)}", _PRODUCT
        return self._use(
            {"*": "times", "/": "divide", "^": "power"}[operator], self.code(left), self.code(right)
        ), _ATOM

    def _comparison(self, node: model.Binary) -> str:
        operator, left, right = "==" if node.operator == "=" else node.operator, node.left, node.right
        if node.operator in ("=", "!=") and "nothing" in (left.type.kind, right.type.kind):
            operator = "is" if node.operator == "=" else "is not"
        elif left.type.is_numeric and not (left.type.optional or right.type.optional):
            (first, first_bottom), (second, second_bottom) = self._ratio(left), self._ratio(right)
            bottom = lcm(first_bottom, second_bottom)
            first, second = _scaled(first, bottom // first_bottom), _scaled(second, bottom // second_bottom)
            return f"{_bound(first, _SUM)} {operator} {_bound(second, _SUM)}"
        return f"{self.code(left, _SUM)} {operator} {self.code(right, _SUM)}"

    def _membership(self, node: model.Binary) -> Code:
        left, among = self.code(node.left, _SUM), node.right
        if not isinstance(among, model.Range):
            return f"{left} {node.operator} {self.code(among, _SUM)}", _COMPARE
        low, high = (self.code(end, _SUM) if end else "" for end in (among.low, among.high))
        if _has_effect(among) and low and high:
            test = self._use("is_between", left, low, high)  # All three are worked out, in order.
        else:
            test = f"{low} <= {left} <= {high}" if low and high else f"{left} >= {low}" if low else f"{left} <= {high}"
        return (test, _COMPARE) if node.operator == "in" else (f"not {test}", _NOT)

    def _plain(self, node: Expression) -> Expression:
        return self._plain(node.value) if isinstance(node, lowered.Traced) and not self.traced else node

    # Conversions

    def _converted(self, value: Code, source: Type, target: Type, what: str) -> Code:
        if source.optional and target.optional:
            inner = self._converted(("value", _ATOM), source.required, target.required, what)[0]
            return (
                value if inner == "value" else (self._use("unless_nothing", value[0], f"lambda value: {inner}"), _ATOM)
            )
        if source.optional:
            value = self._use("need", value[0], quote(source.origin or "this")), _ATOM
        if source.item and target.item:
            inner = self._converted(("each", _ATOM), source.item, target.item, what)[0]
            return value if inner == "each" else (f"tuple({inner} for each in {_bound(value, _OR)})", _ATOM)
        if source.unit and target.unit and (factor := source.unit.factor_to(target.unit)) != 1:
            value = _scaled(value, factor.numerator)
            value = (
                value if factor.denominator == 1 else (self._use("divide", value[0], str(factor.denominator)), _ATOM)
            )
        if target.kind == "dice" and source.kind == "whole":
            return self._use("as_dice", value[0]), _ATOM
        if target.is_bounded and (source.low, source.high, source.unit) != (target.low, target.high, target.unit):
            ends = [self.module.value(end) for end in (target.low, target.high)]
            unit = [self.module.unit(target.unit)] if target.unit else []
            return self._use("within", value[0], *ends, quote(what.replace("`", "") or "A value"), *unit), _ATOM
        return value

    def _unboxed(self, code: str, type: Type) -> str:
        if not _has_unit(type):
            return code
        if type.optional:
            return self._use("unless_nothing", code, f"lambda value: {self._unboxed('value', type.required)}")
        return f"tuple({self._unboxed('each', type.item)} for each in {code})" if type.item else f"{code}.amount"


def _bound(code: Code, binding: int) -> str:
    return code[0] if code[1] >= binding else f"({code[0]})"


def _scaled(code: Code, factor: int) -> Code:
    if factor == 1:
        return code
    return (
        (str(int(code[0]) * factor), _ATOM) if code[0].isdigit() else (f"{_bound(code, _PRODUCT)} * {factor}", _PRODUCT)
    )


def _has_effect(node: Expression) -> bool:
    """Whether it would show if a value were worked out twice, or not at all: it may roll, or meet a nothing."""
    return any(
        isinstance(part, model.Roll | lowered.Invoke) or (isinstance(part, model.Convert) and part.value.type.optional)
        for part in model.walk(node)
    )


def _has_unit(type: Type) -> bool:
    return _has_unit(type.item) if type.item else type.unit is not None


def _known(node: Expression) -> model.Number | None:
    node = node.value if isinstance(node, lowered.Named) else node
    return node.value if isinstance(node, model.Constant) and isinstance(node.value, int | Fraction) else None


def _is_small(node: Expression) -> bool:
    """Whether multiplying by this adds only a few digits, so that the product needs no check of its size."""
    known = _known(node)
    if known is not None:
        return max(abs(known.numerator), known.denominator) < 1000
    return isinstance(node, model.Count) or (isinstance(node, model.Roll) and isinstance(node.dice, model.Constant))
