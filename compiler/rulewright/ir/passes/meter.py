"""Counts steps and call depth wherever they cannot be bounded, and takes the situation from functions that need none.

spend(s, steps)          counts steps, and fails past the limit
weigh(s, value, times)   counts the work that a long list or text causes
paced(s, values, steps)  counts that many steps for each of the values, which a query is about to go through
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.nodes import SITUATION, Call, Expr, Function, FunctionKey, Functions, Op, Statement
from rulewright.ir.primitives import ROLLS
from rulewright.model.usage import Part
from rulewright.runtime.graphs import components

COUNTING = ("spend", "weigh")

_MOST_UNCOUNTED_STEPS = 2_000
_MOST_UNCOUNTED_DEPTH = 16
_MOST_UNCOUNTED_PASSES = 50


def metered(functions: Functions) -> dict[FunctionKey, Function]:
    nodes = {key: list(ir.nodes_in(function.body)) for key, function in functions.items()}
    callees = {
        key: [each for each in dict.fromkeys(map(callee_of, nodes[key])) if each in functions] for key in functions
    }
    done: dict[FunctionKey, Function] = {}
    heights: dict[FunctionKey, int] = {}
    for group in components(functions, callees.__getitem__):
        called = [done[callee] for key in group for callee in callees[key] if callee in done]
        height = 1 + max((heights[callee.key] for callee in called), default=0)
        cycle = group[0] if len(group) > 1 or group[0] in callees[group[0]] else None
        loops = any(_spends(statement) for key in group for statement in ir.statements_in(functions[key].body))
        loops = loops or any(ir.name_of(node) == "select" for key in group for node in nodes[key])
        counts = bool(cycle) or loops or any(callee.counts or callee.charge for callee in called)
        rolls = any(functions[key].effects.rolls for key in group)  # Perhaps only in a row that never comes up.
        reads = counts or rolls or any(callee.takes_situation for callee in called)
        reads = reads or any(ir.name_of(node) in ("fact", "supplied", *ROLLS) for key in group for node in nodes[key])
        for key, steps in [(key, 1 + _steps(functions[key].body, done)) for key in group]:
            charge = _charge(steps) if steps > _MOST_UNCOUNTED_STEPS or height > _MOST_UNCOUNTED_DEPTH else 0
            parameters = functions[key].parameters[0 if reads or charge else 1 :]
            done[key] = replace(
                functions[key], parameters=parameters, counts=counts, steps=steps, charge=charge, cycle=cycle
            )
            heights[key] = height
    return {key: replace(done[key], body=_Meter(done[key], done).block(done[key].body)) for key in functions}


def callee_of(node: Expr) -> FunctionKey:
    """The function that a node may call. Reading a fact calls the one for its default, if there is one."""
    if type(node) is Call:
        return node.function
    return FunctionKey(Part("fact", node.labels[0])) if type(node) is Op and node.name == "fact" else _NOBODY


_NOBODY = FunctionKey(Part("item", ""))


class _Meter:
    def __init__(self, function: Function, functions: Functions) -> None:
        self.function, self.functions = function, functions
        self.set = {parameter.name for parameter in function.parameters}

    def block(self, body: Sequence[Statement], in_loop: bool = False) -> list[Statement]:
        done: list[Statement] = []
        for statement in body:
            counting = self._counting(statement) if _spends(statement) else []
            self.set.update(ir.variables(statement.target))
            inner, otherwise = (self.block(b, in_loop or bool(counting)) for b in (statement.body, statement.otherwise))
            value = ir.rewritten(statement.value, self._call)
            done.append(ir.with_parts(statement, value=value, body=[*counting, *inner], otherwise=otherwise))
            if in_loop and isinstance(statement, ir.Set) and _is_bulky(value) and not _is_small(value):
                done.append(_count("weigh", statement.target))
        return done

    def _call(self, node: Expr) -> Expr:
        if ir.name_of(node) == "select":
            values, *parts = node.args
            steps = _steps([*map(ir.Do, parts)], self.functions, self.function.cycle)
            return ir.with_args(
                node, (ir.op("paced", values.type, SITUATION, values, ir.whole(_charge(steps))), *parts)
            )
        if type(node) is not Call:
            return node
        callee = self.functions[node.function]
        if callee.charge or (callee.cycle and callee.cycle == self.function.cycle):
            return replace(node, charge=_charge(callee.steps))
        if callee.takes_situation:
            return node
        # Changed facts that are not read are still worked out, since that may roll dice.
        changes = [value for value in node.args[0].args[1:] if not ir.is_atom(value)]
        bindings = [(ir.Var(f"unread#fact{place}"), value) for place, value in enumerate(changes)]
        return ir.let(bindings, Call(node.function, node.args[1:], node.type))

    def _counting(self, loop: Statement) -> list[Statement]:
        """A pass is charged for its steps, and for the lists and texts from before the loop that it goes through."""
        each_pass = [*([ir.Do(loop.value)] if isinstance(loop, ir.While) else []), *loop.body]
        nodes = list(ir.nodes_in(each_pass))
        looked_into = {id(node.args[0]) for node in nodes if ir.name_of(node) in ("nth", "length")}
        unchanged = self.set - ir.writes([loop]).keys()
        scanned = {
            node.name: node
            for node in nodes
            if type(node) is ir.Var and node.name in unchanged and _is_bulky(node) and id(node) not in looked_into
        }
        spent = _count("spend", ir.whole(_charge(_steps(each_pass, self.functions, self.function.cycle))))
        return [spent, *(_count("weigh", variable, ir.whole(8)) for variable in scanned.values())]


def _count(name: str, *args: Expr) -> Statement:
    return ir.Do(ir.op(name, model.UNKNOWN, SITUATION, *args))


def _charge(steps: int) -> int:
    """What to count for work of at most `steps`. The bound takes in every branch, so only a part of it is charged."""
    return 1 + steps // 4


def _steps(body: Sequence[Statement], functions: Functions, cycle: FunctionKey | None = None) -> int:
    """A call that is counted as it happens is one step here."""
    steps = 0
    for statement in body:
        for node in ir.walk(statement.value):
            if (key := callee_of(node)) in functions:
                callee = functions[key]
                steps += 1 if callee.charge or (cycle and callee.cycle == cycle) else callee.steps
            else:
                steps += type(node) is Call or ir.name_of(node) in ROLLS
        if not isinstance(statement, ir.For | ir.While):
            steps += max(_steps(statement.body, functions, cycle), _steps(statement.otherwise, functions, cycle))
        elif passes := _passes(statement):
            steps += passes * (1 + _steps(statement.body, functions, cycle))
    return steps


def _spends(statement: Statement) -> bool:
    """Whether it is a loop that counts its passes as it goes."""
    return isinstance(statement, ir.For | ir.While) and _passes(statement) is None


def _passes(loop: Statement) -> int | None:
    values = loop.value
    if isinstance(loop, ir.While) or any(isinstance(each, ir.For | ir.While) for each in ir.statements_in(loop.body)):
        return None
    if ir.name_of(values) == "range":
        low, high = (end.value if isinstance(end, ir.Const) else None for end in values.args)
        if isinstance(low, int) and isinstance(high, int) and high - low < _MOST_UNCOUNTED_PASSES:
            return max(high - low + 1, 0)
    return len(values.args) if ir.name_of(values) == "list" else None


def _is_bulky(value: Expr) -> bool:
    return value.type.kind in ("list", "text", "dice")


def _is_small(value: Expr) -> bool:
    value = value.args[0] if ir.name_of(value) == "noted" else value
    return type(value) in (ir.Const, ir.Var) or ir.name_of(value) in ("field", "list", "union")
