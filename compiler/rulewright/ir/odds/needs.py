"""Works out, for every statement and every variable, which of a function's results need it.

The answer is a mask. Result n has bit n + 1, and bit 0 stands for every question: what may refuse or never end is
always needed. A question comes with the mask of what it wants, so one staged function serves every choice of results.

    repeated(call, times)   a draw: the sums of that many independent results of a call
    read_pool(dice, ...)    a draw: one reading of a pool for each target
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from rulewright.ir import nodes as ir
from rulewright.ir.nodes import Call, Expr, FunctionKey, Functions, Statement, Var
from rulewright.ir.primitives import is_draw, may_refuse

ALWAYS = 1


class Flow(NamedTuple):
    """What follows a point in a function."""

    live: Mapping[str, int]
    busy: int = 0  # The results that still take work, so that to return here would make a difference to them.
    returns: tuple[Expr, ...] = ()  # What each of the others will be.


class Needed(NamedTuple):
    """A statement that some question needs. For a loop, `head` is what is live as each pass begins."""

    statement: Statement
    mask: int
    before: Flow
    after: Flow
    body: Sequence[Needed] = ()
    otherwise: Sequence[Needed] = ()
    head: Mapping[str, int] = {}
    arguments: Sequence[int] = ()  # For a draw, the mask of each argument of it or of its call.

    @property
    def plain(self) -> Statement:
        """The statement without what nothing needs."""
        return ir.with_parts(self.statement, body=plain(self.body), otherwise=plain(self.otherwise))


class Summary(NamedTuple):
    """What a caller must know: whether a function is always needed, and which results need each parameter."""

    is_always: bool
    parameters: Sequence[int]


def plain(steps: Sequence[Needed]) -> list[Statement]:
    return [step.plain for step in steps]


def steps_in(steps: Sequence[Needed]) -> Iterator[Needed]:
    for step in steps:
        yield step
        yield from steps_in([*step.body, *step.otherwise])


def union(masks: Iterator[int]) -> int:
    return reduce(or_, masks, 0)


def every_result(width: int) -> int:
    return (2 << width) - 2


def targets_of(statement: Statement) -> list[Var]:
    return [*ir.variables(statement.target).values()]


def call_in(draw: Expr) -> Call | None:
    call = draw.args[0] if ir.name_of(draw) == "repeated" else draw
    return call if isinstance(call, Call) else None


def is_drawn(statement: Statement, functions: Functions) -> bool:
    return is_draw(statement.value, functions) or ir.name_of(statement.value) in ("repeated", "read_pool", "hands")


def is_always(value: Expr, functions: Functions) -> bool:
    call = call_in(value)
    effects = call and functions[call.function].effects
    return bool(effects and effects.rolls and effects.loops) or may_refuse(value, functions)


class Needs:
    """Reads statements backwards. Of a callee that has no summary, every argument is needed."""

    def __init__(self, functions: Functions, summary: Callable[[FunctionKey], Summary | None] = lambda _: None) -> None:
        self._functions, self._summary = functions, summary
        self._loops: dict[int, tuple[Mapping[str, int], int]] = {}  # A loop inside another starts from where it got to.

    def of(self, body: Sequence[Statement]) -> tuple[list[Needed], Flow]:
        return self._block(body, Flow({}, ~ALWAYS))

    def _block(self, body: Sequence[Statement], after: Flow) -> tuple[list[Needed], Flow]:
        steps: list[Needed] = []
        for statement in reversed(body):
            step = self._step(statement, after)
            if ir.ends([statement]):
                steps.clear()
            if step.mask or ir.ends([statement]):
                steps.append(step)
                after = step.before
        return steps[::-1], after

    def _step(self, statement: Statement, after: Flow) -> Needed:
        value = statement.value
        own = ALWAYS if is_always(value, self._functions) else 0
        if isinstance(statement, ir.Return):
            live: dict[str, int] = {}
            mask = after.busy & ALWAYS | own
            for place, result in enumerate(value.args):
                bit = 2 << place
                _read(live, result, bit | own)
                mask |= bit if after.busy & bit or result != after.returns[place] else 0
            return Needed(statement, mask, Flow(live, own, value.args), after)
        if isinstance(statement, ir.Do):
            return Needed(statement, own, Flow(_read({}, value, own), -1), after)
        if isinstance(statement, ir.Set):
            return self._set(statement, after, own)
        if not isinstance(statement, ir.If):
            return self._loop(statement, after, own)
        (body, then), (otherwise, rest) = self._block(statement.body, after), self._block(statement.otherwise, after)
        mask = own | union(step.mask for step in (*body, *otherwise))
        live = _read(_joined(then.live, rest.live), value, mask)
        return Needed(statement, mask, Flow(live, then.busy | rest.busy | mask, rest.returns), after, body, otherwise)

    def _set(self, statement: Statement, after: Flow, own: int) -> Needed:
        value, live = statement.value, dict(after.live)
        targets = [live.pop(target.name, 0) for target in targets_of(statement)]
        call = call_in(value) if is_drawn(statement, self._functions) else None
        summary = call and self._summary(call.function)
        if call and summary and not summary.is_always:
            own = 0
        mask = own | union(iter(targets))
        arguments: list[int] = []
        if call and summary:
            arguments = [
                mask if needs & ALWAYS else union(live for place, live in enumerate(targets) if needs & 2 << place)
                for needs in summary.parameters
            ]
        elif ir.name_of(value) == "read_pool":
            arguments = [mask, *targets]
        parts = list(zip((call or value).args, arguments, strict=False))
        for part, needs in [*parts, *((times, mask) for times in value.args[1:] if call and call is not value)]:
            _read(live, part, needs)
        if not arguments:
            _read(live, value, mask)
        if isinstance(value, Var) and isinstance(target := statement.target, Var):
            # A copy leaves a result as good as returned.
            copied = [isinstance(result, Var) and result.name == target.name for result in after.returns]
            returns = tuple(value if is_copy else result for is_copy, result in zip(copied, after.returns, strict=True))
            idle = union(2 << place for place, is_copy in enumerate(copied) if is_copy)
            return Needed(statement, mask, Flow(live, after.busy | mask & ~idle, returns), after)
        return Needed(statement, mask, Flow(live, after.busy | mask, after.returns), after, arguments=arguments)

    def _loop(self, loop: Statement, after: Flow, own: int) -> Needed:
        """Goes through the body again and again, until what is live at its head stops growing."""
        head, mask = self._loops.get(id(loop), ({}, own))
        mask |= ALWAYS if isinstance(loop, ir.While) and not loop.is_finite else 0
        head, item = _joined(head, after.live), ir.variables(loop.target)
        while True:
            body, entry = self._block(loop.body, Flow(head, after.busy | mask, after.returns))
            needs = mask | union(step.mask for step in body) | union(after.live.get(name, 0) for name in item)
            live = _joined(head, {name: needed for name, needed in entry.live.items() if name not in item})
            live = _read(live, loop.value, needs) if isinstance(loop, ir.While) else live
            if (live, needs) == (head, mask):
                break
            head, mask = live, needs
        self._loops[id(loop)] = head, mask
        before = Flow(_read(dict(head), loop.value, mask), after.busy | mask, after.returns)
        return Needed(loop, mask, before, after, body, (), head)


def _read(live: dict[str, int], value: Expr, mask: int) -> dict[str, int]:
    for name in ir.variables(value) if mask else ():
        live[name] = live.get(name, 0) | mask
    return live


def _joined(first: Mapping[str, int], second: Mapping[str, int]) -> dict[str, int]:
    return {**first, **{name: mask | first.get(name, 0) for name, mask in second.items()}}
