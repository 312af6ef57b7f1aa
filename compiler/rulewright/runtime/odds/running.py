"""Pushes a frame of states through the steps of one plan."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import repeat
from math import lcm
from typing import Any

from ..budget import Budget
from ..chances import Weights, plain_totals
from ..errors import MOST_STEPS
from ..situations import Work
from . import frames
from .chains import Chain, Moves, Numbers
from .frames import CERTAIN, Factor, Frame, merged
from .planning import ORIGIN, Arm, Choose, Compute, Draw, Loop, Plan

# What a step costs even with one state, so that an endless loop runs out of budget soon.
_STEP_COST = 12
_CALL_COST = 8

# How many states and passes of a loop to explore before asking whether it may go on without end. One that carries a
# mere tally, such as a count of rounds, usually does.
_PATIENCE = {True: (200_000, 2_000), False: (2_000, 120)}


class Run:
    """One program in one situation. `draw` gives the odds of a Draw step from the values that it reads."""

    def __init__(self, plan: Plan, budget: Budget, work: Work, draw: Callable[[Draw, Sequence[Any]], Weights]) -> None:
        self._plan, self._budget, self._work, self._draw = plan, budget, work, draw
        self._stopped: list[Frame] = []
        self._chains: dict[int, tuple[Chain, Numbers]] = {}
        self.tail_calls: list[Weights] = []

    def outcomes(self, given: dict[str, Any]) -> Weights:
        self._situation = given["s"]
        last = self._block(self._plan.steps, Frame(given, [CERTAIN]))
        ends = [*self._stopped, last] if last else self._stopped
        return frames.outcomes_in(ends, self._plan.outputs, self._budget)

    def _block(self, steps: Sequence[Any], frame: Frame | None) -> Frame | None:
        for step in steps:
            if frame is None:
                break
            kind = type(step)
            if kind is Compute:
                frame = self._compute(step, frame)
            elif kind is Draw:
                frame = self._drawn(step, frame)
            elif kind is Choose:
                frame = self._choose(step, frame)
            elif kind is Loop:
                frame = self._repeat(step, frame) if step.is_finite else self._solve(step, frame)
            else:
                self._stopped.append(frame)
                return None
        return frame

    def _compute(self, step: Compute, frame: Frame) -> Frame:
        place, value = self._worked_out(step, frame)
        if place is None:
            frame.fixed[step.target] = value
            return frame
        factor = frame.factors[place]
        is_merged = factor.is_merged and step.target not in factor.columns
        columns = {**factor.columns, step.target: value}
        frame.put(place, Factor(columns, factor.weights, factor.total, is_merged), step.dead)
        return frame

    def _worked_out(self, step: Compute, frame: Frame) -> tuple[int | None, Any]:
        """The place of a factor and a value for each of its rows; or None, and the one value."""
        _, (work, order), costly, reads, _ = step
        budget, meter = self._budget, self._work
        meter.steps, meter.most_steps = 0, MOST_STEPS
        place = frame.gather(reads, budget)
        if place is None:
            value = work(*map(frame.fixed.__getitem__, order))
            budget.spend(meter.steps + _STEP_COST)
            return None, value
        factor = frame.factors[place]
        if not factor.is_merged and len(factor.columns) == 1:
            factor = frame.factors[place] = merged(factor, budget)
        inputs, size = frame.rows(factor, order), len(factor.weights)
        budget.spend(size + _STEP_COST)
        # Resolver code counts its steps for all the states together, and they come out of the budget.
        meter.most_steps += 100 * size
        if costly and not (factor.is_merged and factor.columns.keys() <= reads):
            keys = list(zip(*inputs, strict=True))
            known = {key: work(*key) for key in dict.fromkeys(keys)}
            column, size = list(map(known.__getitem__, keys)), len(known)
        else:
            column = list(map(work, *inputs))
        if costly:
            budget.spend(meter.steps + _CALL_COST * size)
        return place, column

    def _drawn(self, step: Draw, frame: Frame) -> Frame | None:
        budget, factors = self._budget, frame.factors
        budget.spend(_STEP_COST)
        place = frame.gather(frozenset(step.reads), budget, main=step.kind == "tail")
        if place is None and step.kind == "total" and (formula := step.formulas[0]):
            self._work.steps = 0
            if plain := plain_totals(formula.work(*map(frame.fixed.__getitem__, formula.reads)), budget):
                factors.append(Factor({step.targets[0]: plain[0]}, plain[1], plain[2]))
                return frame
        if place is None:
            outcomes = self._draw(step, [frame.fixed[name] for name in step.reads])
            if sum(outcomes.of.values()) != outcomes.total:
                main = merged(factors[0], budget)
                factors[0] = frames.expanded(main, step.targets, [outcomes] * len(main.weights), budget)
            elif len(outcomes.of) == 1:
                frame.fixed.update(zip(step.targets, *outcomes.of, strict=True))
            else:
                factors.append(frames.factor_of(step.targets, outcomes))
            return frame if outcomes.of else None
        factor = merged(factors[place], budget)
        keys = list(zip(*frame.rows(factor, step.reads), strict=True)) or [()] * len(factor.weights)
        known = {key: self._draw(step, key) for key in dict.fromkeys(keys)}
        budget.spend(_STEP_COST * len(known))
        if step.kind == "tail":
            # Each outcome stands for a call that is yet to be made. The caller solves those as a chain.
            for key, weight in zip(keys, factor.weights, strict=True):
                self.tail_calls.append(Weights(dict.fromkeys(known[key].of, weight), factor.total))
            return None
        factors[place] = factor = frames.expanded(factor, step.targets, list(map(known.__getitem__, keys)), budget)
        if not factor.weights:
            return None
        if place and any(sum(each.of.values()) != each.total for each in known.values()):
            frame.gather(factor.columns.keys(), budget, main=True)  # Only the first may fall short of 1.
            place, factor = 0, Factor(factors[0].columns.copy(), factors[0].weights, factors[0].total)
        frame.put(place, factor, step.dead)
        return frame

    def _tested(self, arm: Arm, frame: Frame | None) -> Sequence[Frame | None]:
        """The states that pass an arm's test, and those that fail it."""
        frame = self._block(arm.first, frame) if arm.first else frame
        if frame is None:
            return None, None
        place, passes = self._worked_out(arm.test, frame)
        if place is not None:
            if any(passes) and not all(passes):
                return frame.split(place, passes, (arm.live, arm.rest), self._budget)
            passes = passes[0]
        return (frame.keep(arm.live), None) if passes else (None, frame.keep(arm.rest))

    def _choose(self, step: Choose, frame: Frame | None) -> Frame | None:
        ends = []
        for arm in step.arms:
            passed, frame = self._tested(arm, frame)
            ends.append(self._block(arm.body, passed))
            if frame is None:
                break
        ends.append(self._block(step.otherwise, frame))
        return frames.joined([end for end in ends if end], step.live, self._budget)

    def _repeat(self, step: Loop, frame: Frame | None) -> Frame | None:
        done = []
        while frame:
            frame, left = self._tested(step.arm, frame.settle(self._budget))
            done += [left] if left else []
            frame = self._block(step.arm.body, frame)
        return frames.joined(done, step.arm.rest, self._budget)

    def _solve(self, step: Loop, frame: Frame) -> Frame | None:
        """Solves a `while` for each value of whatever merely rides along with its own variables."""
        budget, own = self._budget, sorted(step.touched)
        stopped = [name for name in dict.fromkeys(self._plan.outputs) if name in step.leaves]
        left = sorted(step.arm.rest & step.leaves - {"s"})
        if id(step) not in self._chains:
            explore = partial(self._moves, step, own, (left, stopped), numbers := Numbers())
            self._chains[id(step)] = Chain(explore, budget, _PATIENCE[step.only_steers]), numbers
        chain, numbers = self._chains[id(step)]
        frame.gather(step.touched, budget, main=True)
        main = merged(frame.factors[0], budget)
        riders = [name for name in main.columns if name not in step.leaves]
        starts: dict[tuple[Any, ...], dict[Any, int]] = {}
        columns = frame.rows(main, riders + own)
        for *values, weight in zip(*columns, main.weights, strict=True):
            states, state = starts.setdefault(tuple(values[: len(riders)]), {}), numbers[tuple(values[len(riders) :])]
            states[state] = states.get(state, 0) + weight
        solved: dict[Any, Weights] = {}
        parts: tuple[list[Weights], list[Weights]] = [], []
        for riding, states in starts.items():
            mass = sum(states.values())
            start = frames.reduced(Weights(states, mass))
            if (key := tuple(start.of.items())) not in solved:
                solved[key] = chain.endings(start)
            endings, total = solved[key]
            for side, part in enumerate(parts):
                weights = {riding + end: weight * mass for (stops, end), weight in endings.items() if stops == side}
                part += [Weights(weights, total * main.total)] if weights else []
        normal, early = (
            Frame(frame.fixed.copy(), [frames.factor_of(riders + names, frames.added(part)), *frame.factors[1:]])
            if part
            else None
            for names, part in zip((left, stopped), parts, strict=True)
        )
        self._stopped += [early] if early else []
        return normal and normal.keep(step.arm.rest)

    def _moves(
        self, step: Loop, own: list[str], ends: Sequence[list[str]], numbers: Numbers, states: list[int]
    ) -> list[Moves]:
        """One pass of a loop from each of some states, all at once."""
        budget, outer, self._stopped = self._budget, self._stopped, []
        start = Weights({(origin, *numbers.states[state]): 1 for origin, state in enumerate(states)}, 1)
        frame = Frame({"s": self._situation}, [frames.factor_of([ORIGIN, *own], start)]).settle(budget)
        passed, failed = self._tested(step.arm, frame)
        groups: list[Sequence[Frame | None]] = [[self._block(step.arm.body, passed)], [failed], self._stopped]
        self._stopped = outer
        parts = [
            (side, *end.listed([ORIGIN, *names], budget))
            for side, (group, names) in enumerate(zip(groups, [own, *ends], strict=True), -1)
            for end in group
            if end
        ]
        total = lcm(*(factor.total for _, _, factor in parts))
        onward: list[dict[Any, int]] = [{} for _ in states]
        out: list[dict[Any, int]] = [{} for _ in states]
        for side, (origins, *columns), factor in parts:
            budget.spend(len(factor.weights) * (1 + len(columns) // 4))
            rows: Iterable[Any] = zip(*columns, strict=True) if columns else repeat(())
            rows, tables = (map(numbers.__getitem__, rows), onward) if side < 0 else (zip(repeat(side), rows), out)
            weights = frames.over(factor, total)
            for table, row, weight in zip(map(tables.__getitem__, origins), rows, weights, strict=False):
                table[row] = table.get(row, 0) + weight
        return list(map(Moves, onward, out, repeat(total)))
