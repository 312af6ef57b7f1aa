"""Folds pools of dice and lists that are only counted, summed or topped, so that their odds need no list of faces.

`count(roll each 30d10 >= 8)` has 31 outcomes, where the faces have 211 million. Each way that a pool is read becomes a
variable, and one draw sets them all.

A pool that a loop goes through is thrown a die at a time instead, if the loop only adds to totals. A list that such a
loop appends to is replaced by totals first. So a reroll and any number of filters become one loop that only tallies.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.nodes import Const, Expr, Lambda, Op, Set, Statement, Var, op, whole
from rulewright.ir.odds.needs import Needed, Needs, steps_in
from rulewright.ir.odds.tallies import totals_of
from rulewright.ir.primitives import is_harmless
from rulewright.runtime.dice import Dice

Fresh = Callable[[str, model.Type], Var]

_ENDS = {"highest": False, "several_highest": False, "lowest": True, "several_lowest": True, "nth": False}
_EXTREMES = {"highest": "higher_of", "lowest": "lower_of"}


class Reading(NamedTuple):
    """`kind` is "count", with a test of one die as `detail`; or "sum" or "faces", with how many dice."""

    kind: str
    detail: Expr
    from_lowest: bool = False


def reading_of(node: Expr, name: str) -> Reading | None:
    """What a node reads of the list in a variable, if that is less than all of it."""
    if not isinstance(node, Op) or not node.args:
        return None
    first, *others = node.args
    if node.name == "sum" and ir.name_of(first).startswith("several") and (part := reading_of(first, name)):
        return part._replace(kind="sum")
    if not isinstance(first, Var) or first.name != name:
        return None
    if node.name in _ENDS:
        return Reading("faces", others[0] if others else whole(1), _ENDS[node.name])
    if node.name in ("count", "length"):
        return Reading("count", others[0] if others else Lambda((Var("face#any"),), (Const(True, model.YES_NO),)))
    return Reading("sum", ir.NONE) if node.name == "sum" and node.type.is_numeric else None


def thrown_late(body: Sequence[Statement]) -> list[Statement]:
    """Moves each throw of a pool down to where it is first read, so that more is settled by then."""
    done: list[Statement] = []
    pools: list[Statement] = []
    for statement in body:
        written = ir.writes([statement])
        named = (ir.reads([statement]) | written).keys()
        for pool in [
            p for p in pools if named & ir.variables(p.target).keys() or written.keys() & ir.variables(p.value)
        ]:
            pools.remove(pool)
            done.append(pool)
        if ir.name_of(statement.value) == "roll_each":
            pools.append(statement)
        else:
            done.append(
                ir.with_parts(statement, body=thrown_late(statement.body), otherwise=thrown_late(statement.otherwise))
            )
    return done if ir.ends(done) else done + pools


def folded(body: Sequence[Statement], fresh: Fresh) -> Sequence[Statement]:
    """Folds each pool that is thrown in one place, and then read only in part, by what is settled before the throw."""
    for pool in [each for each in ir.statements_in(body) if ir.name_of(each.value) == "roll_each"]:
        assert isinstance(pool.target, Var)
        name, statements = pool.target.name, list(ir.statements_in(body))
        throw, *again = [place for place, each in enumerate(statements) if name in ir.variables(each.target)]
        readings = _readings(statements, name)
        later = ir.variables(*(each.target for each in statements[throw:]))
        if not again and readings and later.keys().isdisjoint(ir.variables(*(r.detail for r in readings.values()))):
            body = _fold(body, name, [*readings.values()], fresh)
    return body


def _readings(statements: Sequence[Statement], name: str) -> dict[int, Reading] | None:
    """The reading that each mention of a list is part of, by its node's identity; None if any is part of none."""
    found: dict[int, Reading] = {}
    pending = [each.value for each in reversed(statements)]
    while pending:
        if reading := reading_of(node := pending.pop(), name):
            found[id(node)] = reading
            pending.append(reading.detail)
        elif isinstance(node, Var) and node.name == name:
            return None
        else:
            pending += node.args
    return found


def _replaced(body: Sequence[Statement], name: str, change: Callable[[Expr, Reading], Expr]) -> list[Statement]:
    def replace(node: Expr) -> Expr:
        reading = reading_of(node, name)
        return change(node, reading) if reading else ir.with_args(node, tuple(map(replace, node.args)))

    return ir.transformed(body, expand=lambda each: [ir.with_parts(each, value=replace(each.value))])


def _fold(body: Sequence[Statement], name: str, readings: list[Reading], fresh: Fresh) -> list[Statement]:
    held = {reading: fresh(reading.kind, model.UNKNOWN) for reading in dict.fromkeys(readings)}

    def read(node: Expr, reading: Reading) -> Expr:
        # A reading is taken ahead of any test that guards it. If it fails, the error is its value until it is used.
        value = held[reading] if is_harmless(reading.detail) else op("worked_out", model.UNKNOWN, held[reading])
        return ir.with_args(node, (value, *node.args[1:])) if reading.kind == "faces" else value

    def thrown(statement: Statement) -> list[Statement]:
        if name not in ir.variables(statement.target):
            return [statement]
        ways = [
            op(f"{r.kind}_reading", model.UNKNOWN, r.detail, *([Const(True, model.YES_NO)] if r.from_lowest else []))
            for r in held
        ]
        return [Set(op("read_pool", model.UNKNOWN, statement.value.args[1], *ways), ir.row(*held.values()))]

    return ir.transformed(_replaced(body, name, read), expand=thrown)


def fused(body: Sequence[Statement], functions: ir.Functions, fresh: Fresh) -> Sequence[Statement]:
    while any(isinstance(statement, ir.For | ir.While) for statement in ir.statements_in(body)):
        steps, _ = Needs(functions).of(body)
        mentions = _mentions([step.plain for step in steps])
        if (changed := _fuse_one(steps, mentions, fresh)) is None:
            break
        body = changed
    return body


def _mentions(body: Sequence[Statement]) -> Counter[str]:
    parts = (part for each in ir.statements_in(body) for part in (each.value, each.target))
    return Counter(node.name for node in ir.walk(*parts) if isinstance(node, Var))


def _fuse_one(steps: Sequence[Needed], mentions: Counter[str], fresh: Fresh) -> list[Statement] | None:
    """The statements with one list gone, the last that can be; or None."""
    body = [step.plain for step in steps]
    for place, step in reversed(list(enumerate(steps))):
        for field, inner in (("body", step.body), ("otherwise", step.otherwise)):
            if changed := _fuse_one(inner, mentions, fresh):
                return [*body[:place], ir.with_parts(body[place], **{field: changed}), *body[place + 1 :]]
        value, target = step.statement.value, step.statement.target
        is_start = (ir.name_of(value) == "list" and not value.args) or _one_die(value)
        if is_start and isinstance(step.statement, Set) and isinstance(target, Var):
            is_alone = _mentions(body[place:])[target.name] == mentions[target.name]
            if is_alone and (rest := _Fusion(target.name, fresh).of(steps[place:], body[place:])):
                return [*body[:place], *rest]
    return None


def _one_die(value: Expr) -> tuple[Expr, Expr] | None:
    """For a pool of like dice that all count: a roll of one of them, and how many there are."""
    if ir.name_of(value) != "roll_each":
        return None
    situation, dice, purpose = value.args
    kind = dice.args[0] if ir.name_of(dice) == "sized_dice" else dice
    if (
        not isinstance(kind, Const)
        or len(groups := kind.value.groups) != 1
        or (groups[0].keep, groups[0].scale) != (None, 1)
    ):
        return None
    if kind is dice:
        die: Expr = Const(Dice((groups[0]._replace(number=1),)), model.DICE)
    else:
        die = ir.with_args(dice, (kind, whole(1), *dice.args[2:]))
    return op("roll", model.WHOLE, situation, die, purpose), whole(groups[0].number) if kind is dice else dice.args[1]


class _Fusion:
    """Moves all that reads a list to where its items are made."""

    def __init__(self, name: str, fresh: Fresh) -> None:
        self.name, self.fresh = name, fresh
        self.totals: list[Var] = []
        self.extremes: list[Var] = []  # Each is nothing until it has met an item.
        self.readers: list[tuple[Var, Sequence[Statement]]] = []  # An item, and what is done with it.

    def of(self, steps: Sequence[Needed], body: list[Statement]) -> list[Statement] | None:
        """The first statement starts the list."""
        name, pool = self.name, _one_die(body[0].value)
        made = max(place for place, statement in enumerate(body) if name in ir.writes([statement]))
        appends = [each for each in ir.statements_in(body[1 : made + 1]) if self._appends(each)]
        if _mentions(body[1 : made + 1])[name] != 2 * len(appends) or bool(pool) == bool(appends):
            return None
        rest: list[Statement] = []
        has_loop = False
        for place in range(made + 1, len(body)):
            step, count = steps[place], len(self.readers)
            is_sure = not any(isinstance(each.statement, ir.Return) for each in steps_in(steps[:place]))
            is_loop = isinstance(step.statement, ir.For) and isinstance(step.statement.value, Var)
            is_loop = is_loop and name in ir.variables(step.statement.value)
            read = self._loop(step) if is_loop else self._read(body[place], is_sure)
            has_loop |= is_loop
            inputs = {n for _, work in self.readers[count:] for n in ir.reads(work)}
            changed = ir.writes(body[: place + 1])
            if read is None or (is_loop and not is_sure) or not inputs.isdisjoint(changed):
                return None
            rest += read
        if pool and not has_loop:
            return None
        zeros = [*(Set(whole(0), total) for total in self.totals), *(Set(ir.NONE, best) for best in self.extremes)]
        if pool:
            return [
                *zeros,
                ir.For(op("range", model.UNKNOWN, whole(1), pool[1]), ir.EMPTY_ROW, self._each(pool[0])),
                *rest,
            ]
        making = ir.transformed(
            body[1 : made + 1], expand=lambda s: self._each(s.value.args[1]) if self._appends(s) else [s]
        )
        return [*zeros, *making, *rest]

    def _appends(self, statement: Statement) -> bool:
        value, target = statement.value, statement.target
        if not (isinstance(statement, Set) and isinstance(target, Var) and ir.name_of(value) == "append"):
            return False
        return target.name == self.name and isinstance(value.args[0], Var) and value.args[0].name == self.name

    def _each(self, value: Expr) -> list[Statement]:
        item = self.fresh("item", value.type)
        work = [each for own, work in self.readers for each in (Set(item, own), *ir.transformed(work))]
        return [Set(value, item), *work]

    def _total(self, type: model.Type) -> Var:
        self.totals.append(self.fresh("total", type))
        return self.totals[-1]

    def _loop(self, loop: Needed) -> list[Statement] | None:
        totals, statement = totals_of(loop), loop.plain
        if totals is None or self.name in ir.reads(statement.body):
            return None
        own: dict[str, Expr] = {n: self.fresh(n.partition("#")[0], v.type) for n, v in ir.writes([statement]).items()}
        own |= {total.name: self._total(total.type) for total in totals}
        (renamed,) = ir.transformed(
            [statement],
            lambda node: own.get(node.name, node) if isinstance(node, Var) else node,
            lambda each: [ir.with_parts(each, target=ir.substituted(each.target, own))],
        )
        assert isinstance(renamed.target, Var)
        self.readers.append((renamed.target, renamed.body))
        return [Set(op("add", total.type, total, own[total.name]), total) for total in totals]

    def _read(self, statement: Statement, is_sure: bool) -> list[Statement] | None:
        readings = _readings(list(ir.statements_in([statement])), self.name)
        is_sure = is_sure and isinstance(statement, Set) and ir.name_of(statement.value) != "if"
        nodes = {id(node): node for node in ir.nodes_in([statement])}
        if readings is None or not all(
            (r.kind == "count" or r.detail == ir.NONE or ir.name_of(nodes[key]) in _EXTREMES)
            and (is_sure or is_harmless(r.detail))
            for key, r in readings.items()
        ):
            return None

        def total_for(node: Expr, reading: Reading) -> Expr:
            item = self.fresh("item", node.args[0].type.items)
            if (name := ir.name_of(node)) in _EXTREMES:
                self.extremes.append(best := self.fresh(name, node.type.or_nothing("")))
                self.readers.append((item, [Set(op(_EXTREMES[name], best.type, best, item), best)]))
                listed = op(
                    "if",
                    node.args[0].type,
                    ir.test("=", best, ir.NONE),
                    op("list", model.UNKNOWN),
                    op("list", model.UNKNOWN, best),
                )
                return ir.with_args(node, (listed,))
            total = self._total(node.type)
            added: Statement = Set(op("add", node.type, total, item if reading.kind == "sum" else whole(1)), total)
            if isinstance(test := reading.detail, Lambda) and not isinstance(test.args[0], Const):
                added = ir.If(ir.substituted(test.args[0], {test.parameters[0].name: item}), [added])
            self.readers.append((item, [added]))
            return total

        return _replaced([statement], self.name, total_for)
