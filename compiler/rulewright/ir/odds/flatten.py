"""Makes each draw, which is a roll or a call that rolls, a statement of its own, so that the rest is plain code.

The results of a procedure and the cells of a row become a variable each, so that those which nobody reads can be
dropped, and a function returns a row of them. Long sums are taken in parts, so that their terms stay apart. What may
refuse is also set apart, since it must be worked out even if its value is not wanted. The order is free.

    always_refused(s, work)     whether `work` is refused on every throw
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from itertools import count

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import values
from rulewright.ir.nodes import SITUATION, Call, Const, Expr, If, Lambda, Op, Set, Statement, Var, op, test
from rulewright.ir.passes.meter import COUNTING
from rulewright.ir.primitives import LAZY, OPPOSITES, draws, is_draw, may_refuse
from rulewright.model import Type
from rulewright.runtime.dice import Dice

_JOINING = frozenset({"add", "subtract", "multiply", "times", "min", "max", *OPPOSITES})
_MOST_JOINED_DICE = 1000
_DEEPEST = 30


def results_of(rules: model.RuleSet, type: Type) -> Sequence[model.Slot] | None:
    """The fields of a type whose values are kept apart."""
    record = rules.records.get(type.name) if type.kind == "record" and not type.optional else None
    return record.fields if record and record.origin != "record" else None


class Flattener:
    def __init__(self, rules: model.RuleSet, function: ir.Function, functions: ir.Functions) -> None:
        self.function, self.functions, self.fields = function, functions, partial(results_of, rules)
        statements = list(ir.statements_in(function.body))
        whole = ir.variables(*function.parameters, *(each.target for each in statements if isinstance(each, ir.For)))
        self._split = {n: v for n, v in ir.writes(function.body).items() if n not in whole and self._is_split(v.type)}
        self._pools: set[str] = (
            set()
        )  # The variables that may hold the faces of dice, or a list that was made by rolling.
        self._made = count(1)
        self._out: list[Statement] = []
        self._depth = 0

    def fresh(self, name: str, type: Type) -> Var:
        return Var(f"{name}#odds{next(self._made)}", type)

    def block(self, body: Sequence[Statement]) -> list[Statement]:
        outer, self._out = self._out, []
        self._depth += 1
        for statement in body:
            self._statement(statement)
        self._depth -= 1
        inner, self._out = self._out, outer
        return inner

    def _statement(self, node: Statement) -> None:
        value = node.value
        match node:
            case ir.Section():
                self._out += self.block(node.body)
            case ir.Set(target=Var() as target):
                self._set(target, value)
            case ir.Return():
                is_split = self._is_split(self.function.type)
                results = self._fields_of(value, self.function.type) if is_split else [self._flat(value)]
                self._out.append(ir.Return(ir.row(*results)))
            case ir.If(value=Op("and", (first, second)), otherwise=[]) if draws(second, self.functions):
                # One test inside the other, so that those who fail the first are not mixed back in for the second.
                self._statement(If(first, [If(second, node.body)]))
            case ir.While() if draws(value, self.functions) or may_refuse(value, self.functions):
                tested = Set(value, goes_on := self.fresh("goes on", value.type))
                self._statement(tested)
                self._out.append(
                    ir.While(goes_on, self.block(node.body if ir.ends(node.body) else [*node.body, tested]))
                )
            case ir.While():
                self._out.append(ir.While(self._plain(value), self.block(node.body)))
            case _ if ir.name_of(value) not in COUNTING:
                value = self._flat(value, is_whole=True)
                self._out.append(
                    ir.with_parts(node, value=value, body=self.block(node.body), otherwise=self.block(node.otherwise))
                )

    def _set(self, target: Var, value: Expr) -> None:
        is_split = target.name in self._split
        if ir.name_of(value) == "if" and (is_split or draws(value, self.functions)):
            when, then, otherwise = value.args
            self._statement(If(when, [Set(then, target)], [Set(otherwise, target)]))
        elif is_draw(value, self.functions) and is_split == (type(value) is Call and self._is_split(value.type)):
            drawn = ir.with_args(value, tuple(map(self._flat, value.args)))
            self._pools.update([target.name] if ir.name_of(value) == "roll_each" else [])
            self._out.append(Set(drawn, ir.row(*self._parts(target)) if is_split else target))
        elif is_split and value == ir.NONE:
            self._out += (Set(value, part) for part in self._parts(target))
        elif is_split:
            parts, fields = self._parts(target), self._fields_of(value, target.type)
            if not ir.variables(*parts).keys().isdisjoint(ir.variables(*fields)):
                fields = [self._held(field, "field") for field in fields]
            self._out += map(Set, fields, parts)
        elif ir.name_of(value) == "select" and target.name not in ir.variables(value) and self._is_stepped(value):
            self._selected(value, target)
        elif is_draw(value := _gathered(value, target), self.functions) and type(value) is not Call:
            self._set(target, value)
        else:
            self._out.append(Set(self._flat(value, is_whole=True), target))

    def _is_split(self, type: Type) -> bool:
        return self.fields(type) is not None

    def _parts(self, variable: Var) -> list[Var]:
        name = variable.name.partition("#")[0].rstrip("'")
        return [Var(f"{name}_{slot.name}#{variable.name}", slot.type) for slot in self.fields(variable.type) or ()]

    def _fields_of(self, value: Expr, type: Type) -> list[Expr]:
        record = self._flat(value)
        slots = self.fields(type) or ()
        if not (isinstance(record, Op) and record.name == "record" and len(record.labels) == len(slots)):
            record = Var(self._held(record, "record").name, type)
        return [_picked(values.field(record, slot.name, slot.type)) for slot in slots]

    def _held(self, value: Expr, name: str = "value") -> Var:
        self._out.append(Set(value, variable := self.fresh(name, value.type)))
        return variable

    def _through(self, value: Expr, name: str) -> Expr:
        """Sets a new variable, which takes statements, and gives what reads it."""
        variable = self.fresh(name, value.type)
        if self._is_split(value.type):
            self._split[variable.name] = variable
        self._set(variable, value)
        return self._plain(variable)

    def _plain(self, node: Expr) -> Expr:
        """For what may go unread, and so can be given no statement."""

        def change(part: Expr) -> Expr:
            if type(part) is Var and (variable := self._split.get(part.name)):
                names = (slot.name for slot in self.fields(variable.type) or ())
                return values.record(variable.type, dict(zip(names, self._parts(variable), strict=True)))
            if ir.name_of(part) == "refused" and draws(part.args[0], self.functions):
                return test("always_refused", SITUATION, Lambda((SITUATION,), part.args[0].args))
            return _picked(part)

        return ir.rewritten(node, change)

    def _flat(self, node: Expr, is_whole: bool = False) -> Expr:
        """Writes the statements that a value needs, and gives what is left. `is_whole` says that it gets one anyway."""
        node = _gathered(node)
        name = ir.name_of(node)
        if not (node.args or type(node) is Call) or name == "refused" or type(node) is Lambda:
            return self._plain(node)
        if is_draw(node, self.functions):
            return self._through(node, name or "outcome")
        if name == "let":
            *bound, within = node.args
            assert isinstance(within, Lambda)
            for variable, value in zip(within.parameters, bound, strict=True):
                self._set(variable, value)
            return self._flat(within.args[0], is_whole)
        if name == "select" and self._is_stepped(node):
            return self._selected(node, self.fresh("values", node.type))
        is_lazy = name in LAZY or any(type(part) is Lambda for part in node.args)
        if is_lazy and any(draws(part, self.functions) for part in node.args[name != "fails" :]):
            return self._stepped(node, name)
        parts = [self._plain(part) if place and is_lazy else self._flat(part) for place, part in enumerate(node.args)]
        if name in _JOINING and all(map(ir.variables, parts)):
            parts = [self._held(part, "part") if self._narrows(part) else part for part in parts]
        flat = _picked(ir.with_args(node, tuple(parts)))
        is_apart = is_lazy or type(node) is Call or name in ("refuse", "fact")
        is_apart = is_apart and not is_whole and self._depth < _DEEPEST
        return self._held(flat) if is_apart and may_refuse(flat, self.functions) else flat

    def _narrows(self, part: Expr) -> bool:
        """Whether a value may have fewer outcomes than what it is made from."""
        names = ir.variables(part).keys() - {SITUATION.name}
        is_drawn = any("#odds" in name for name in names) and ir.name_of(part) not in ("add", "subtract", "negate")
        return not ir.is_atom(part) and (len(names) > 1 or is_drawn)

    def _is_stepped(self, query: Expr) -> bool:
        """Whether a query is better as a loop, which `pools` can fuse with what makes its list and what reads it."""
        source = query.args[0].args[1]
        if any(draws(part, self.functions) for part in query.args[1:]):
            return True
        is_pool = ir.name_of(source) == "roll_each" or (type(source) is Var and source.name in self._pools)
        return is_pool or (ir.name_of(source) == "select" and self._is_stepped(source))

    def _selected(self, query: Expr, result: Var) -> Var:
        paced, passes, gives = query.args
        assert isinstance(passes, Lambda)
        source = self._flat(paced.args[1], is_whole=True)
        added: Statement = Set(op("append", query.type, result, *gives.args), result)
        is_every = passes.args[0] == Const(True, model.YES_NO)
        self._out.append(Set(op("list", query.type), result))
        self._statement(ir.For(source, passes.parameters[0], [added if is_every else If(passes.args[0], [added])]))
        self._pools.add(result.name)
        return result

    def _stepped(self, node: Expr, name: str) -> Expr:
        """For a primitive that draws only sometimes, or many times."""
        first, second = node.args[:2]
        if name == "if":
            return self._through(node, "outcome")
        if name == "fails":
            return self._flat(test("not", first.args[0]))
        if name == "filled":
            result, usual = self._held(self._flat(first)), node.args[2].args[0]
            held = self.fresh("usual", usual.type)
            completed = Set(ir.with_args(node, (result, second, Lambda((), (held,)))), result)
            self._statement(If(test("<", op("length", model.WHOLE, result), second), [Set(usual, held), completed]))
            return result
        if name == "unless_nothing" and isinstance(second, Lambda):
            result = self._held(self._flat(first))
            there = [Set(result, second.parameters[0]), Set(second.args[0], result)]
            self._statement(If(test("!=", result, ir.NONE), there))
            return result
        if isinstance(second, Lambda):
            result = self._held(op("list", node.type), "values")
            self._statement(
                ir.For(first, second.parameters[0], [Set(op("append", node.type, result, *second.args), result)])
            )
            return result
        result = self.fresh("value", first.type)
        tests: dict[str, Expr] = {"and": result, "or": test("not", result), "default": test("=", result, ir.NONE)}
        self._out += self.block([Set(first, result), If(tests[name], [Set(second, result)])])
        return Var(result.name, node.type)


def _picked(node: Expr) -> Expr:
    """A field straight from the record that is made of it."""
    match node:
        case Op("field", (Op("record") as record,)) if node.labels[0] in record.labels:
            return record.args[record.labels.index(node.labels[0])]
        case Op("unbox", (inner,)):
            return values.unboxed(inner) if (inner := _picked(inner)) and ir.name_of(inner) == "box" else node
    return node


def _gathered(node: Expr, total: Var | None = None) -> Expr:
    """A sum with all its constant dice as one roll, and with `total` in front, where it is being added to."""
    if total and ir.name_of(node) == "sized":
        return ir.with_args(node, (_gathered(node.args[0], total),))
    if ir.name_of(node) not in ("add", "subtract") or not node.type.is_numeric:
        return node
    terms = _terms(node, 1)
    rolls = [(sign, term) for sign, term in terms if ir.name_of(term) == "roll" and type(term.args[1]) is Const]
    dice = [term.args[1].value * sign for sign, term in rolls if isinstance(term.args[1], Const)]
    numbers = [(sign, term) for sign, term in terms if isinstance(term, Const) and type(term.value) is int]
    is_joined = dice and len(rolls + numbers) > 1 and sum(g.number for d in dice for g in d.groups) <= _MOST_JOINED_DICE
    if is_joined:
        situation, _, purpose = rolls[0][1].args
        joined = sum(dice, Dice()) + sum(sign * term.value for sign, term in numbers)
        terms = [pair for pair in terms if pair not in rolls + numbers]
        terms.append((1, op("roll", model.WHOLE, situation, Const(joined, model.DICE), purpose)))
    own = next(
        (
            pair
            for pair in terms
            if total and pair[0] > 0 and getattr(pair[1], "name", "") == total.name and type(pair[1]) is Var
        ),
        None,
    )
    if own and len(terms) > 1:
        terms.remove(own)
        return op("add", node.type, own[1], _sum(terms, node.type))
    return _sum(terms, node.type) if is_joined else node


def _terms(node: Expr, sign: int) -> list[tuple[int, Expr]]:
    if (name := ir.name_of(node)) not in ("add", "subtract"):
        return [(sign, node)]
    return _terms(node.args[0], sign) + _terms(node.args[1], sign if name == "add" else -sign)


def _sum(terms: list[tuple[int, Expr]], type: Type) -> Expr:
    (sign, first), *others = terms
    start = first if sign > 0 else op("negate", type, first)
    return reduce(lambda so_far, pair: op("add" if pair[0] > 0 else "subtract", type, so_far, pair[1]), others, start)
