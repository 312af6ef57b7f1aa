"""Cuts a program down to what some of its results depend on, and notes after each step which variables still matter.

The steps are read backwards, with the set of live variables. A step that sets none of them is dropped, unless it may
refuse or never end. A plan depends on no fact and no argument, so it is kept with its program.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from . import steps
from .steps import Program

Names = frozenset[str]

ORIGIN = "#origin"  # While a loop is explored, the state that each row came from. It is always live.
_TEST = "#test"

_MOST_PLANS = 256


class Formula(NamedTuple):
    work: Callable[..., Any]
    reads: tuple[str, ...]


class Compute(NamedTuple):
    target: str
    formula: Formula
    costly: bool
    reads: Names
    dead: Names  # What it reads or sets that nothing reads later.


class Draw(NamedTuple):
    """Sets `targets` at random. `kind` is "total", "faces", "readings", "call", "tally", "recursion" or "tail"."""

    kind: str
    targets: tuple[str, ...]
    formulas: tuple[Formula | None, ...]
    reads: tuple[str, ...]
    dead: Names
    program: Program | None = None
    wanted: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()  # The facts that the formulas after the arguments change.


class Arm(NamedTuple):
    first: Sequence[Any]  # What the test needs.
    test: Compute
    body: Sequence[Any]
    live: Names  # On entering the body.
    rest: Names  # On passing it by.


class Choose(NamedTuple):
    arms: Sequence[Arm]
    otherwise: Sequence[Any]
    live: Names


class Loop(NamedTuple):
    arm: Arm
    is_finite: bool
    touched: Names  # All that the loop reads or sets, and that is live at its head.
    leaves: Names  # All that it reads or sets.
    only_steers: bool  # Every variable that it carries has a say in when it ends.


class Finish(NamedTuple):
    pass


class Plan(NamedTuple):
    steps: Sequence[Any]
    outputs: tuple[str, ...]
    needs: Names


class _After(NamedTuple):
    """What follows a point in the program."""

    live: Names
    busy: bool = False  # Some step is still to run, so a `stop` here makes a difference.
    returns: tuple[str, ...] | None = None  # If all that follows is copying: the variable that each output comes from.


def plan_for(program: Program, wanted: tuple[str, ...]) -> Plan:
    plan: Plan | None = program.plans.get(wanted)
    if plan is None:
        outputs = tuple(program.results[name] for name in wanted)
        end = _After(frozenset({*outputs, ORIGIN, "s"}), False, outputs)
        planned, before = _Planner(end, {}).block(program.steps, end)
        plan = Plan(planned, outputs, before.live)
        if len(program.plans) < _MOST_PLANS:
            program.plans[wanted] = plan
    return plan


def _formula(work: Callable[..., Any] | Formula | str) -> Formula:
    if isinstance(work, Formula):
        return work
    if isinstance(work, str):
        return Formula(lambda value: value, (work,))
    return Formula(work, work.__code__.co_varnames[: work.__code__.co_argcount])


class _Planner:
    def __init__(self, end: _After, loops: dict[object, Any], depth: int = 0) -> None:
        self.end = end
        self.depth = depth
        self.touched: set[str] = set()
        self._loops = loops  # A loop's body is planned several times, so without these nested loops would take ages.

    def block(self, written: Sequence[steps.Step], after: _After) -> tuple[list[Any], _After]:
        planned: list[Any] = []
        for step in reversed(written):
            kept, after = self._step(step, after)
            if isinstance(step, steps.Stop):
                planned.clear()
            planned += reversed(kept)
        return planned[::-1], after

    def _before(self, after: _After, sets: Iterable[str], reads: Iterable[str]) -> _After:
        self.touched.update(sets, reads)
        return _After(after.live.difference(sets).union(reads), True)

    def _step(self, step: steps.Step, after: _After) -> tuple[list[Any], _After]:
        if isinstance(step, steps.Let):
            if step.target not in after.live and not step.always:
                return [], after
            formula = _formula(step.value)
            before = self._before(after, [step.target], formula.reads)
            if isinstance(step.value, str) and after.returns is not None:
                before = before._replace(returns=tuple(step.value if v == step.target else v for v in after.returns))
            reads = frozenset(formula.reads)
            return [Compute(step.target, formula, step.costly, reads, (reads | {step.target}) - after.live)], before
        if isinstance(step, steps.Stop):
            return [Finish()] if after.busy else [], self.end._replace(busy=after.busy)
        if isinstance(step, steps.Cases):
            return self._cases(step, after)
        if isinstance(step, steps.While | steps.ForEach):
            key = id(step), after.live, after.busy, self.end.live
            if key not in self._loops:
                alone = _Planner(self.end, self._loops, self.depth)
                self._loops[key] = *alone._loop(step, after._replace(returns=None)), alone.touched
            planned, before, touched = self._loops[key]
            self.touched |= touched
            return planned, before if planned else after
        draw = self._call(step, after) if isinstance(step, steps.Call) else _dice(step, after.live)
        return ([draw], self._before(after, draw.targets, draw.reads)) if draw else ([], after)

    def _call(self, step: steps.Call, after: _After) -> Draw | None:
        results = {target: name for name, target in step.targets.items() if target in after.live}
        if not results and not step.always:
            return None
        program, kind, targets = step.program(), "recursion" if step.recursive else "call", tuple(results)
        if step.recursive and after.returns is not None and results.keys() >= set(after.returns):
            kind, targets = "tail", after.returns
        wanted = tuple(results[target] for target in targets)
        needs = program.parameters if step.recursive else plan_for(program, wanted).needs
        formulas = [
            _formula(a) if p in needs else None for p, a in zip(program.parameters, step.arguments, strict=True)
        ]
        formulas += map(_formula, step.facts.values())
        formulas += [_formula(step.times)] if step.times else []
        reads = _reads(formulas)
        dead = frozenset(reads) - after.live
        return Draw(
            "tally" if step.times else kind, targets, tuple(formulas), reads, dead, program, wanted, (*step.facts,)
        )

    def _cases(self, step: steps.Cases, after: _After) -> tuple[list[Any], _After]:
        cases = list(step.cases)
        otherwise, rest = self.block(cases.pop().body, after) if cases[-1].test is None else ([], after)
        arms: list[Arm] = []
        for case in reversed(cases):
            body, entry = self.block(case.body, after)
            if body or arms or otherwise:
                arm, rest = self._arm(case.first, case.test, body, entry.live, rest.live)
                arms.append(arm)
            else:
                otherwise, rest = self.block(case.first, after)  # It decides nothing, but may yet refuse.
        return [Choose(arms[::-1], otherwise, after.live)] if arms else otherwise, rest

    def _arm(
        self, first: Sequence[steps.Step], test: Any, body: list[Any], live: Names, rest: Names
    ) -> tuple[Arm, _After]:
        planned, before = self.block([*first, steps.Let(_TEST, test)], _After(live | rest | {_TEST}, True))
        return Arm(planned[:-1], planned[-1], body, live, rest), before

    def _loop(self, step: steps.While | steps.ForEach, after: _After) -> tuple[list[Any], _After]:
        if isinstance(step, steps.While):
            loop, before = self._settled(step, after.live)
            steering = _Planner(self.end._replace(live=frozenset({ORIGIN, "s"})), self._loops, self.depth)
            needed = steering._settled(step, steering.end.live)[0].touched
            return [loop._replace(only_steers=needed >= loop.touched)], before
        rest = f"#rest{self.depth}"
        takes = [steps.Let(step.target, _of(rest, itemgetter(0)))] if step.target else []
        body = [*takes, steps.Let(rest, _of(rest, itemgetter(slice(1, None)))), *step.body]
        loop, before = self._settled(steps.While(_of(rest, bool), body), after.live)
        if len(loop.arm.body) == 1:  # It would only count its own passes.
            self.touched.clear()
            return [], after
        start, before = self._step(steps.Let(rest, step.values), before)
        return [*start, loop._replace(is_finite=True)], before

    def _settled(self, step: steps.While, rest: Names) -> tuple[Loop, _After]:
        """Plans a loop's body again and again, until what is live at its head stops growing."""
        inner = _Planner(self.end._replace(returns=None), self._loops, self.depth + 1)
        head = rest if step.first else rest.union(_formula(step.test).reads)
        while True:
            body, entry = inner.block(step.body, _After(head, True))
            arm, before = inner._arm(step.first, step.test, body, entry.live, rest)
            if before.live <= head:
                break
            head |= before.live
        self.touched |= inner.touched
        loop = Loop(arm, False, head.intersection(inner.touched) - {"s"}, frozenset(inner.touched), True)
        return loop, _After(head, True)


def _of(variable: str, work: Callable[[Any], Any]) -> Any:
    """A formula of a variable whose name no lambda's parameter could have."""
    return Formula(work, (variable,))


def _dice(step: steps.Roll | steps.RollEach, live: Names) -> Draw | None:
    readings = step.readings if isinstance(step, steps.RollEach) else None
    targets = tuple(target for target in ([step.target] if readings is None else readings) if target in live)
    formulas = (_formula(step.dice), *(_formula(readings[target]) for target in targets if readings))
    kind = "total" if isinstance(step, steps.Roll) else "faces" if readings is None else "readings"
    reads = _reads(formulas)
    return Draw(kind, targets, formulas, reads, frozenset(reads) - live) if targets else None


def _reads(formulas: Iterable[Formula | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for formula in formulas if formula for name in formula.reads))
