"""One odds question: runs each program once for each distinct call of it, and follows recursion as far as it matters.

A call that only hands its answer on is a move in a chain, so a table that rolls again is solved exactly. Any other
recursion is unfolded to a depth, which is raised until almost nothing is left or the depth limit is reached.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import lcm
from typing import Any, NamedTuple

from ..budget import Budget
from ..chances import (
    Reading,
    Weights,
    dice_odds,
    pool_weights,
    repeated,
    sum_reading,
    total_weights,
)
from ..dice import Dice
from ..errors import MOST_CALL_DEPTH, Forbidden, LimitError, MissingRoll, RuleError
from ..situations import BaseSituation, Work, spend
from ..values import ABSENT
from . import frames
from .chains import Chain, Moves
from .planning import Draw, plan_for
from .running import Run
from .steps import Program

_DEPTHS = (8, 16, 24, 32, 48, 64, MOST_CALL_DEPTH)
_MOST_NESTED = 24  # Calls deeper than this are put off and made from the top, which keeps Python's stack short.


class Request(NamedTuple):
    program: Program
    wanted: tuple[str, ...]
    arguments: tuple[Any, ...]
    changes: tuple[tuple[str, Any], ...] = ()


class _PutOff(Exception):
    def __init__(self, request: Request, depth: int) -> None:
        self.call = request, depth


class Question:
    def __init__(self, situation: BaseSituation, budget: Budget) -> None:
        self._work = Work()
        self._situation = situation.but(_work=self._work)
        self._budget = budget
        self._dice: dict[Dice, Weights] = {}
        self._complete: dict[Request, Weights] = {}
        self._partial: dict[tuple[Request, int], Weights] = {}
        self._is_cut = False  # The call at hand has met the end of its depth.
        self._nested = 0
        self._grid = 0

    def answer(self, request: Request) -> Weights:
        for depth in _DEPTHS:
            pending = [(request, depth)]
            while pending:
                self._is_cut, self._nested = False, 0
                try:
                    weights = self._called(*pending[-1])
                    pending.pop()
                except _PutOff as later:
                    pending.append(later.call)
            if not self._is_cut or (weights.total - sum(weights.of.values())) * 10**12 < weights.total:
                break
        return weights

    def _called(self, request: Request, depth: int) -> Weights:
        if request in self._complete:
            return self._complete[request]
        if depth < 0 or (request, depth) in self._partial:
            self._is_cut = True
            return self._partial.get((request, depth), Weights({}, 1))
        if self._nested >= _MOST_NESTED:
            raise _PutOff(request, depth)
        was_cut, self._is_cut = self._is_cut, False
        self._nested += 1
        first = self._run(request, depth)
        weights = Weights(first.out, first.total)
        if first.onward:

            def explore(requests: list[Request]) -> list[Moves]:
                return [first if each == request else self._run(each, depth) for each in requests]

            chain = Chain(explore, self._budget, (200_000, MOST_CALL_DEPTH + 1), MOST_CALL_DEPTH + 1)
            weights = chain.endings(Weights({request: 1}, 1))
        self._nested -= 1
        weights = frames.reduced(weights)
        if self._is_cut:
            weights = self._partial[request, depth] = self._trimmed(weights)
        else:
            self._complete[request] = weights
        self._is_cut |= was_cut
        return weights

    def _run(self, request: Request, depth: int) -> Moves:
        program, budget = request.program, self._budget
        outer, budget.place = budget.place, program.place
        s = self._situation.but(**dict(request.changes)) if request.changes else self._situation
        run = Run(
            plan_for(program, request.wanted), budget, self._work, lambda *draw: self._draw(request, depth, *draw)
        )
        out = run.outcomes({"s": s, **dict(zip(program.parameters, request.arguments, strict=True))})
        budget.place = outer
        if not run.tail_calls:
            return Moves({}, *out)
        onward = frames.added(run.tail_calls)
        total = lcm(onward.total, out.total)
        scaled = [{key: weight * (total // part.total) for key, weight in part.of.items()} for part in (onward, out)]
        return Moves(scaled[0], scaled[1], total)

    def _draw(self, caller: Request, depth: int, step: Draw, inputs: Sequence[Any]) -> Weights:
        known = dict(zip(step.reads, inputs, strict=True))
        self._work.steps = 0
        if step.kind == "readings":
            pool, *readings = (partial(f.work, *map(known.__getitem__, f.reads)) for f in step.formulas if f)
            return self._read_pool(pool(), readings)
        values: list[Any] = [each and each.work(*map(known.__getitem__, each.reads)) for each in step.formulas]
        if step.program:
            count = len(step.program.parameters)
            changes = dict(caller.changes)
            changes.update(pair for pair in zip(step.facts, values[count:], strict=False) if pair[1] is not ABSENT)
            read = tuple((name, changes[name]) for name in step.program.facts if name in changes) if changes else ()
            request = Request(step.program, step.wanted, tuple(values[:count]), read)
            if step.kind == "tail":
                return Weights({request: 1}, 1)
            if step.kind == "tally":
                if values[-1] <= 0:
                    return Weights({(0,) * len(step.wanted): 1}, 1)
                return repeated(self._called(request, depth), values[-1], self._budget)
            return self._called(request, depth - (step.kind == "recursion"))
        (dice,) = values
        if step.kind == "faces":
            return _as_rows(pool_weights(dice, None, self._budget))
        if dice not in self._dice:
            self._dice[dice] = _as_rows(total_weights(dice, self._budget))
        return self._dice[dice]

    def _read_pool(self, dice: Dice, readings: Sequence[Callable[[], Reading]]) -> Weights:
        """Readings are taken at the throw, ahead of any test that guards them. So one that fails gives its error as
        its value, to be raised only where it is used."""
        try:
            return pool_weights(dice, [reading() for reading in readings], self._budget)
        except LimitError:
            raise
        except RuleError as error:
            if len(readings) == 1:
                return Weights({(error,): 1}, 1)
        alone = [next(iter(self._read_pool(dice, [reading]).of))[0] for reading in readings]
        failed = {place: value for place, value in enumerate(alone) if isinstance(value, RuleError)}
        sound = [partial(sum_reading, 0) if place in failed else reading for place, reading in enumerate(readings)]
        weights, total = pool_weights(dice, [reading() for reading in sound], self._budget)
        return Weights({tuple(map(failed.get, range(len(row)), row)): w for row, w in weights.items()}, total)

    def _trimmed(self, weights: Weights) -> Weights:
        """Keeps an answer that is cut off anyway from swelling, since branching recursion doubles its digits each time.

        The least likely outcomes go, and the rest are rounded down to a grid that is the first large denominator met.
        A chance that a few levels settle lies on that grid and stays exact. All that is lost counts as unresolved.
        """
        if weights.total >> 160 and not self._grid:
            self._grid = weights.total
        total = min(weights.total, self._grid or weights.total)
        least = weights.total // 10**19
        return Weights({key: w * total // weights.total for key, w in weights.of.items() if w > least}, total)


def always_refused(s: BaseSituation, work: Callable[[Any], object]) -> bool:
    """Whether `work` is forbidden on every throw. It tries throws in turn, and stops at the first that is not."""
    throws: list[tuple[int, ...]] = [()]
    while throws:
        rolls = throws.pop()
        spend(s, 10 + len(rolls))
        try:
            work(s.but(_given=rolls, _rng=None, _thrown=[]))
        except MissingRoll as missing:
            throws += ((*rolls, total) for total in dice_odds(Dice.parse(missing.dice)))
        except Forbidden:
            continue
        else:
            return False
    return True


def _as_rows(weights: Weights) -> Weights:
    return Weights({(outcome,): weight for outcome, weight in weights.of.items()}, weights.total)
