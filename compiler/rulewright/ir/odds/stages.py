"""Turns a flat function that rolls into ordinary code that goes through every throw at once.

The states that a function can be in at one point stand in a table, with whole weights: a row holds the variables that
are live there and differ from throw to throw. A stage goes through one table's rows. It runs the function's own code
for each, with a loop over the outcomes of each draw, and adds the weight to a later table. Equal rows merge there, so
a new stage begins where branches meet, and before a draw if something has died. A loop's stages run under the runtime's
`looped`, which decides the order.

The primitives here are the methods of the runtime's `Question`, with `new_table`, `outcomes`, `add_weight`, `wanted`,
`passed_on`, `skipped`, `constant_odds`, `memo` and `remembered`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from rulewright.ir import nodes as ir
from rulewright.ir.nodes import NONE, Call, Const, Expr, If, Lambda, Set, Statement, Var, op, whole
from rulewright.ir.odds import needs
from rulewright.ir.odds.hands import ASKED
from rulewright.ir.odds.needs import ALWAYS, Needed, steps_in, targets_of, union
from rulewright.ir.odds.tallies import added_by
from rulewright.ir.passes.meter import callee_of
from rulewright.model import UNKNOWN, WHOLE, Type

QUESTION = Var("q#", Type("unknown", "Question"))
WANT = Var("want#", WHOLE)
WEIGHTS = Type("unknown", "Weights")

_ROWS, _TOTAL, _WEIGHT, _STAGE = (Var(f"{name}#") for name in ("rows", "total", "weight", "stage"))
_DEEPEST = 30
_MOST_CONSTANT_TOTALS = 100


@dataclass
class _Path:
    """A place where code is being written, and what is known there."""

    code: list[Statement]
    values: dict[str, Var]  # What holds each of the function's variables.
    weights: tuple[Expr, ...] = ()  # Its weight is the product of these, over the product of `totals`.
    totals: tuple[Expr, ...] = ()
    sources: frozenset[str] = frozenset()  # The variables of the loops that it is in, but for yes/no.
    draws: tuple[_Draw, ...] = ()
    depth: int = 0

    def branch(self) -> _Path:
        return replace(self, code=[], values=dict(self.values), depth=self.depth + 1)


@dataclass
class _Draw:
    """A loop over outcomes, which is the last statement of `code`. Ahead of it go the lookups of what it adds to."""

    code: list[Statement]
    outcomes: Var
    into: dict[str, Var] = field(default_factory=dict)


class Stager:
    def __init__(self, function: ir.Function, functions: ir.Functions, width: int, known: int) -> None:
        """Some bit of `known` is sure to be wanted."""
        self.function, self.functions, self.width, self.known = function, functions, width, known
        self._made = count(1)
        self._opening: list[Statement] = []
        self._stages: list[tuple[Var, list[Statement]]] = []
        self._is_looping = False
        self._varying: set[str] = set()
        self._constants: dict[Const, Var] = {}
        self._masks: dict[str, int] = {}  # A variable is nothing unless this is wanted.
        self._types = {n: v.type for n, v in (ir.reads(function.body) | ir.writes(function.body)).items()}
        self._end = self._table("ended")
        self._done: list[Statement] = []

    def body(self, steps: Sequence[Needed]) -> list[Statement]:
        start = _Path([], {ASKED.name: WANT, **{p.name: Var(p.name) for p in self.function.parameters}})
        self._block(steps, [start], self.known)
        self._flush()
        ending = [] if ir.ends(start.code) else [*self._done, ir.Return(op("weights", WEIGHTS, QUESTION, self._end))]
        read = ir.reads(body := [*start.code, *ending])
        return [*(each for each in self._opening if targets_of(each)[0].name in read), *body]

    def _block(self, steps: Sequence[Needed], paths: list[_Path], known: int) -> list[_Path]:
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            statement = step.statement
            if not paths or (isinstance(statement, ir.Return) and len(paths) <= 3):
                break
            is_lone = len(paths) == 1 and paths[0].depth < _DEEPEST
            path = paths[0] if is_lone else self._joined(paths, step.before.live, known)
            paths = [path]
            if needs.is_drawn(statement, self.functions):
                paths = self._draw(step, following, path, known)
            elif isinstance(statement, ir.While):
                paths = [self._loop(step, path, known)]
            elif isinstance(statement, If) and is_staged(statement, self.functions):
                then, otherwise = path.branch(), path.branch()
                test, within = self._test(step, path, known)
                path.code.append(If(test, then.code, otherwise.code))
                paths = self._block(step.body, [then], within) + self._block(step.otherwise, [otherwise], known)
            elif not isinstance(statement, ir.Return):
                self._plain(step, path, known)
                paths = [] if ir.ends([step.plain]) else paths
        if not steps or not isinstance(last := steps[-1].statement, ir.Return):
            return paths
        for path in paths:
            results = (self._guarded(self._code(r, path), 2 << n, known) for n, r in enumerate(last.value.args))
            self._add(path, self._end, ir.row(*results))
        return []

    # Plain code

    def _fresh(self, name: str, is_varying: bool = False, mask: int = ALWAYS) -> Var:
        variable = Var(f"{name.partition('#')[0]}#stage{next(self._made)}")
        self._masks[variable.name] = mask
        if is_varying:
            self._varying.add(variable.name)
        return variable

    def _varies(self, value: Expr) -> list[Var]:
        return [variable for name, variable in ir.variables(value).items() if name in self._varying]

    def _guarded(self, value: Expr, mask: int, known: int, otherwise: Expr = NONE) -> Expr:
        is_moot = otherwise is NONE and isinstance(value, Var) and not self._masks.get(value.name, ALWAYS) & ~mask
        if _is_sure(mask, known) or is_moot or value == otherwise:
            return value
        return op("if", value.type, _wants(mask), value, otherwise) if mask else otherwise

    def _test(self, step: Needed, path: _Path, known: int) -> tuple[Expr, int]:
        """A test fails where it is not needed. Also gives what is known once it has passed."""
        test = self._code(step.statement.value, path)
        return (test, known) if _is_sure(step.mask, known) else (ir.test("and", _wants(step.mask), test), step.mask)

    def _code(self, node: Expr, path: _Path) -> Expr:
        """An expression on a path. What is costly is counted, and is worked out once for each set of inputs."""
        callee = self.functions.get(callee_of(node))
        has_lambda = any(type(part) is Lambda for part in node.args)
        is_light = (
            callee
            and not callee.counts
            and callee.steps < 4
            and (not path.weights or self._varies(self._renamed(node, path)))
        )
        if is_light or not (callee or has_lambda):
            return (
                ir.with_args(node, tuple(self._code(part, path) for part in node.args))
                if node.args
                else self._renamed(node, path)
            )
        callees = [self.functions[key] for part in ir.walk(node) if (key := callee_of(part)) in self.functions]
        steps = 4 * sum(each.steps for each in callees) + (8 if has_lambda else 0)
        return self._once(op("worked", node.type, QUESTION, self._renamed(node, path), whole(steps)), path)

    def _renamed(self, node: Expr, path: _Path) -> Expr:
        held = path.values
        return ir.rewritten(node, lambda n: Var(held[n.name].name, n.type) if type(n) is Var and n.name in held else n)

    def _once(self, value: Expr, path: _Path) -> Expr:
        if not path.weights:
            return value
        self._opening.append(Set(op("memo", UNKNOWN), memo := self._fresh("known")))
        return op("remembered", value.type, memo, ir.row(*self._varies(value)), value)

    def _plain(self, step: Needed, path: _Path, known: int) -> None:
        """Each assignment gets a new variable, since the loop that it is in must not see it again."""
        statement = step.plain
        if isinstance(statement, Set):
            (target,), value = targets_of(statement), self._code(statement.value, path)
            if ir.name_of(value) == "add" and value.type.is_numeric and self._is_zero(value.args[0]):
                value = value.args[1]
            if isinstance(value, Const):
                if value not in self._constants:
                    self._constants[value] = self._fresh("zero" if value == whole(0) else target.name)
                    self._opening.append(Set(value, self._constants[value]))
                value = self._constants[value]
            elif not isinstance(value, Var):
                held = self._fresh(target.name, bool(self._varies(value)), step.mask)
                path.code.append(Set(self._guarded(value, step.mask, known), held))
                value = held
            path.values[target.name] = Var(value.name)
            return
        written = ir.writes([statement])
        inputs = [
            path.values[n] for n in (*ir.reads([statement]), *written) if n in path.values and n in step.before.live
        ]
        for name in written:
            start = path.values.get(name, NONE) if name in step.before.live else NONE
            path.values[name] = self._fresh(name, True)
            path.code.append(Set(start, path.values[name]))
        path.code += self._inline([step], replace(path, weights=(*path.weights, _WEIGHT)), known)
        if not self._varies(ir.row(*inputs)):
            self._varying.difference_update(path.values[name].name for name in written)

    def _is_zero(self, value: Expr) -> bool:
        return isinstance(value, Var) and Var(value.name) == self._constants.get(whole(0))

    def _inline(self, steps: Sequence[Needed], path: _Path, known: int) -> list[Statement]:
        body: list[Statement] = []
        for step in steps:
            statement, within = step.statement, known
            if isinstance(statement, If):
                value, within = self._test(step, path, known)
            elif isinstance(statement, ir.For):
                values = op("metered", UNKNOWN, QUESTION, self._code(statement.value, path), whole(len(step.body) + 1))
                value = self._guarded(values, step.mask, known, op("list", UNKNOWN))
            else:
                value = self._guarded(self._code(statement.value, path), step.mask, known)
            inner, otherwise = self._inline(step.body, path, within), self._inline(step.otherwise, path, known)
            target = ir.substituted(statement.target, path.values)
            body.append(ir.with_parts(statement, value=value, target=target, body=inner, otherwise=otherwise))
        return body

    # Draws

    def _draw(self, step: Needed, following: Needed | None, path: _Path, known: int) -> list[_Path]:
        held = {path.values[name].name for name in step.before.live if name in path.values}
        has_died = not path.sources <= held and (bool(path.draws) or len(held & self._varying) < len(path.sources))
        if has_died or len(path.draws) > 1:
            path = self._joined([path], step.before.live, known)
        targets, call = targets_of(step.statement), step.statement.value
        cycle = isinstance(call, Call) and self.function.cycle and self.functions[call.function].cycle
        is_recursive = bool(cycle) and cycle == self.function.cycle
        if is_recursive and not (rest := self._tail_call(step, path, known)):
            return []
        path = rest if is_recursive and rest else path
        odds = self._odds(step, path, known, is_recursive)
        if not path.weights and not path.depth and following and following.statement == ir.Return(ir.row(*targets)):
            path.code.append(ir.Return(odds))
            return []
        level = len(path.draws)
        outcomes, total, weight = (Var(f"{name}#{level}") for name in ("outcomes", "throws", "ways"))
        inner = path.branch()
        inner.values |= {t.name: self._fresh(t.name, True, step.after.live.get(t.name, 0)) for t in targets}
        drawn = [inner.values[target.name] for target in targets]
        inner.sources |= {v.name for v, target in zip(drawn, targets, strict=True) if target.type.kind != "yes/no"}
        inner.weights, inner.totals = (*path.weights, weight), (*path.totals, total)
        inner.draws = (*path.draws, _Draw(path.code, outcomes))
        path.code.append(Set(odds, ir.row(outcomes, total)))
        path.code.append(ir.For(op("outcomes", UNKNOWN, outcomes), ir.row(ir.row(*drawn), weight), inner.code))
        return [inner]

    def _odds(self, step: Needed, path: _Path, known: int, is_recursive: bool) -> Expr:
        draw, targets = step.statement.value, targets_of(step.statement)
        name, masks = ir.name_of(draw), [step.after.live.get(target.name, 0) for target in targets]
        within = known if _is_sure(step.mask, known) else step.mask
        if call := needs.call_in(draw):
            if all(not mask or _is_sure(mask, within) for mask in masks):
                want: Expr = whole(ALWAYS | union(2 << place for place, mask in enumerate(masks) if mask))
            else:
                want = op("passed_on", WHOLE, WANT, *map(whole, masks))
            times = [self._code(part, path) for part in draw.args[1:] if call is not draw]
            method = "tally" if times else "recur" if is_recursive else "ask"
            odds: Expr = op(
                method, WEIGHTS, QUESTION, *times, _program(call), want, *self._arguments(step, path, within)
            )
        elif name == "read_pool":
            dice, *readings = (self._renamed(part, path) for part in draw.args)
            ways = (self._guarded(Lambda((), (way,)), m, within) for way, m in zip(readings, masks, strict=True))
            odds = op("read_pool", WEIGHTS, QUESTION, dice, *ways)
        elif name == "hands":
            items, number, *rest = draw.args
            parts = self._code(items, path), self._code(number, path), *(self._renamed(part, path) for part in rest)
            odds = op(name, WEIGHTS, QUESTION, *parts)
        elif name == "roll" and isinstance(dice := draw.args[1], Const) and _is_small(dice):
            odds = op("constant_odds", WEIGHTS, dice)
        else:
            odds = op("totals" if name == "roll" else "faces", WEIGHTS, QUESTION, self._code(draw.args[1], path))
        odds = odds if ir.name_of(odds) == "constant_odds" else self._once(odds, path)
        return self._guarded(odds, step.mask, known, op("skipped", WEIGHTS, whole(len(targets))))

    def _arguments(self, step: Needed, path: _Path, known: int) -> list[Expr]:
        call = needs.call_in(step.statement.value)
        assert call
        masks = step.arguments or [step.mask] * len(call.args)
        situation, *others = (self._code(part, path) for part in call.args)
        situation = self._guarded(situation, masks[0], known, ir.SITUATION)
        return [situation, *(self._guarded(part, mask, known) for part, mask in zip(others, masks[1:], strict=True))]

    def _tail_call(self, step: Needed, path: _Path, known: int) -> _Path | None:
        """Where all that is wanted is just handed on from a call, the call itself is the outcome, for the runtime to
        follow as a chain. Gives the path on which that is not so."""
        call, after = step.statement.value, step.after
        assert isinstance(call, Call)
        places = {target.name: place for place, target in enumerate(targets_of(step.statement))}
        handed = [places.get(result.name) if isinstance(result, Var) else None for result in after.returns]
        simple = union(2 << n for n, place in enumerate(handed) if place is not None) & ~after.busy
        if after.busy & ALWAYS or not simple:
            return path
        tail, rest = path.branch(), path.branch()
        mapping = op("list", UNKNOWN, *(Const(place, WHOLE) for place in handed))
        request = op("tail", UNKNOWN, QUESTION, _program(call), mapping, *self._arguments(step, path, known))
        others = needs.every_result(self.width) & ~simple
        self._add(tail if others else path, self._end, request)
        if others:
            path.code.append(If(_wants(others), rest.code, tail.code))
        return rest if others else None

    # Tables

    def _table(self, name: str) -> Var:
        self._opening.append(Set(op("new_table", UNKNOWN), table := self._fresh(name)))
        return table

    def _add(self, path: _Path, table: Var, row: Expr) -> None:
        into: Expr = op("index", UNKNOWN, table, _product(path.totals))
        if path.draws and (draw := path.draws[-1]):
            if table.name not in draw.into:
                draw.into[table.name] = Var(f"into#{len(path.draws)}.{len(draw.into)}")
                if len(draw.into) == 1:
                    into = op("into", UNKNOWN, QUESTION, table, into.args[1], op("length", WHOLE, draw.outcomes))
                draw.code.insert(-1, Set(into, draw.into[table.name]))
            into = draw.into[table.name]
        path.code.append(ir.Do(op("add_weight", UNKNOWN, into, row, _product(path.weights))))

    def _send(self, paths: Sequence[_Path], table: Var, columns: Mapping[str, int], known: int) -> None:
        for path in paths:
            row = (self._guarded(path.values.get(name, NONE), mask, known) for name, mask in columns.items())
            self._add(path, table, ir.row(*row))

    def _joined(self, paths: Sequence[_Path], live: Mapping[str, int], known: int) -> _Path:
        return self._stage(paths, live, known, ())[0]

    def _stage(
        self, paths: Sequence[_Path], live: Mapping[str, int], known: int, changing: Sequence[str]
    ) -> tuple[_Path, dict[str, int]]:
        """Ends some paths in a new table, and begins its stage. Also gives its columns."""
        values: dict[str, Var] = {}
        columns: dict[str, int] = {}
        for name, mask in sorted(live.items()):
            first, *others = (path.values.get(name) for path in paths)
            if name in changing or any(other != first for other in others) or (first and self._varies(first)):
                columns[name], values[name] = mask, self._fresh(name, True, mask)
            elif first:
                values[name] = first
        self._send(paths, table := self._table("states"), columns, known)
        sources = frozenset(values[name].name for name in columns if self._types[name].kind != "yes/no")
        path = _Path([], values, (_WEIGHT,), (_TOTAL,), sources)
        self._stages.append(
            (table, [ir.For(_ROWS, ir.row(ir.row(*map(values.__getitem__, columns)), _WEIGHT), path.code)])
        )
        return path, columns

    def _flush(self) -> None:
        for table, code in self._stages:
            self._done += [Set(op("settled", UNKNOWN, QUESTION, table), ir.row(_ROWS, _TOTAL)), *code]
        self._stages = []

    def _loop(self, step: Needed, path: _Path, known: int) -> _Path:
        """The stages of loops inside this one are its own, with each head after its body."""
        is_outermost, written = not self._is_looping, ir.writes(step.statement.body)
        if is_outermost:
            self._flush()
        self._is_looping = True
        head, columns = self._stage([path], step.head, known, [*written])
        own, again, leaving = self._stages.pop(), head.branch(), head.branch()
        test, within = self._test(step, head, known)
        head.code.append(If(test, again.code, leaving.code))
        self._send(self._block(step.body, [again], within), own[0], columns, known)
        self._stages.append(own)
        if not is_outermost:
            return leaving
        stages, self._stages, self._is_looping = self._stages, [], False
        after = self._joined([leaving], step.after.live, known)
        chosen = stages[-1][1]
        for place, (_, code) in reversed(list(enumerate(stages[:-1]))):
            chosen = [If(ir.test("=", _STAGE, whole(place)), code, chosen)]
        tables = op("list", UNKNOWN, *(table for table, _ in stages))
        order = op(
            "looped", UNKNOWN, QUESTION, tables, op("list", UNKNOWN, self._stages[0][0], self._end), *_manner(step)
        )
        self._done.append(ir.For(order, ir.row(_STAGE, _ROWS, _TOTAL), chosen))
        return after


def is_staged(statement: Statement, functions: ir.Functions) -> bool:
    """Whether a statement takes more than plain code."""
    return any(
        isinstance(each, ir.Return | ir.While) or needs.is_drawn(each, functions)
        for each in ir.statements_in([statement])
    )


def _manner(loop: Needed) -> list[Expr]:
    """For a loop that might not end: whether it counts its passes, and carries what has no say in its end."""
    endless = [
        each for each in steps_in([loop]) if isinstance(each.statement, ir.While) and not each.statement.is_finite
    ]
    if not endless:
        return []
    written = [target.name for each in steps_in(loop.body) for target in targets_of(each.statement)]
    counting = [each for each in loop.body if isinstance(by := added_by(each.statement), Const) and by.value]
    counters = union(each.mask for each in counting if written.count(targets_of(each.statement)[0].name) == 1)
    carried = union(mask for name, mask in loop.head.items() if name in written and not mask & ALWAYS)
    counters = counters if endless == [loop] else 0
    return [op("wanted", WHOLE, WANT, whole(mask)) if mask else whole(0) for mask in (counters, carried)]


def _is_sure(mask: int, known: int) -> bool:
    return bool(mask & ALWAYS) or not known & ~mask


def _wants(mask: int) -> Expr:
    return ir.test("wanted", WANT, whole(mask))


def _product(factors: Sequence[Expr]) -> Expr:
    if len(factors) < 2:
        return factors[0] if factors else whole(1)
    return op("multiply", WHOLE, _product(factors[:-1]), factors[-1])


def _program(call: Call) -> Expr:
    return ir.Global(call.function.also("odds"))


def _is_small(dice: Const) -> bool:
    groups = dice.value.groups
    return (
        not any(group.kind for group in groups)
        and sum(group.number * group.sides * abs(group.scale) for group in groups) <= _MOST_CONSTANT_TOTALS
    )
