"""Solves a loop as an absorbing Markov chain: where does it end, and how likely is each ending?

Each state's moves are worked out once. The states are then taken in order, each passing its chance on to those after
it; only inside a cycle are equations solved, by elimination on whole numbers. A chain whose states do not run out is
cut where almost nothing is left. Whatever is cut off, or circles for ever, is simply missing from the answer.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any, NamedTuple

from ..budget import Budget
from ..chances import Weights
from ..graphs import components

_NEGLIGIBLE = 1e-14

# Shares of a chance, as numerators by their denominator. Adding them up is put off, since most denominators recur.
Shares = dict[int, int]


class Moves(NamedTuple):
    """What one pass does from a state: on to other states, or out with an ending, each by a weight over `total`."""

    onward: dict[Any, int]
    out: dict[Any, int]
    total: int


class Chain:
    """`patience` is how many states and how many passes to explore before asking whether the rest could matter."""

    def __init__(
        self,
        explore: Callable[[list[Any]], Sequence[Moves]],
        budget: Budget,
        patience: tuple[int, int],
        most_passes: int | None = None,
    ) -> None:
        self._explore = explore
        self._budget = budget
        self._patience = patience
        self._most_passes = most_passes
        self._moves: dict[Hashable, Moves] = {}

    def endings(self, start: Weights) -> Weights:
        reached = dict.fromkeys(start.of)
        frontier = self._widen(reached, list(reached), *self._patience)
        states: Collection[Any] = reached
        if frontier:
            states = self._likely(start)
            # A long chain may still be a finite one, and is then solved whole.
            if not self._most_passes and not self._widen(reached, frontier, 2 * len(states), len(states)):
                states = reached
        return self._solved(start, states)

    def _learn(self, states: Collection[Any]) -> None:
        if new := [state for state in states if state not in self._moves]:
            self._moves.update(zip(new, self._explore(new), strict=True))
            self._budget.check_states(len(self._moves))

    def _widen(self, reached: dict[Any, None], frontier: list[Any], most_states: int, most_passes: int) -> list[Any]:
        """Explores breadth first, and gives the states that are left unexplored."""
        for _ in range(most_passes):
            if not frontier or len(reached) > most_states:
                break
            self._learn(frontier)
            frontier = [*{to: None for state in frontier for to in self._moves[state].onward if to not in reached}]
            reached.update(dict.fromkeys(frontier))
        return frontier

    def _likely(self, start: Weights) -> dict[Any, None]:
        """The states met before almost all has ended. Floats only choose where to cut; no answer is made of them."""
        masses = {state: weight / start.total for state, weight in start.of.items()}
        states: dict[Any, None] = {}
        passes, idle = 0, 0
        while sum(masses.values()) > _NEGLIGIBLE and passes != self._most_passes and idle <= len(states):
            known = len(states)
            self._learn(masses)
            states.update(dict.fromkeys(masses))
            following: dict[Any, float] = {}
            for state, mass in masses.items():
                onward, _, total = self._moves[state]
                for to, weight in onward.items():
                    following[to] = following.get(to, 0.0) + mass * (weight / total)
            self._budget.spend(4 * len(masses) + 4)
            masses = {state: mass for state, mass in following.items() if mass > 1e-22}
            passes, idle = passes + 1, idle + 1 if len(states) == known else 0
        return states

    def _solved(self, start: Weights, states: Collection[Any]) -> Weights:
        moves, budget = self._moves, self._budget
        arriving: dict[Any, Shares] = {state: {} for state in states}
        for state, weight in start.of.items():
            arriving.get(state, {})[start.total] = weight
        ending: dict[Any, Shares] = {}
        order = components(states, lambda state: [to for to in moves[state].onward if to in arriving])
        for group in reversed(order):
            for state, (top, bottom) in self._flows(group, arriving).items():
                onward, out, _ = moves[state]
                budget.check_denominator(bottom)
                budget.spend(len(onward) + len(out))
                for to, weight in onward.items():
                    if (shares := arriving.get(to)) is not None:
                        shares[bottom] = shares.get(bottom, 0) + top * weight
                for end, weight in out.items():
                    shares = ending.setdefault(end, {})
                    shares[bottom] = shares.get(bottom, 0) + top * weight
        sums = {end: _sum(shares) for end, shares in ending.items()}
        total = lcm(*(bottom for _, bottom in sums.values()))
        budget.check_denominator(total)
        return Weights({end: top * (total // bottom) for end, (top, bottom) in sums.items() if top}, total)

    def _flows(self, group: list[Any], arriving: dict[Any, Shares]) -> dict[Any, tuple[int, int]]:
        """For each state of a cycle, the chance that flows along a move of weight 1, over all visits to it."""
        moves = self._moves
        entering = [_sum(arriving.pop(state)) for state in group]
        if len(group) == 1:
            onward, _, total = moves[group[0]]
            (top, bottom), leaving = entering[0], total - onward.get(group[0], 0)
            return {group[0]: (top, bottom * leaving)} if leaving else {}
        places = {state: place for place, state in enumerate(group)}
        if all(
            sum(w for to, w in moves[state].onward.items() if to in places) == moves[state].total for state in group
        ):
            return {}
        # For each state: its total times its flow, less the flows into it, is what enters. That stands at place -1.
        common = lcm(*(bottom for _, bottom in entering))
        equations = [
            {n: moves[s].total, -1: top * (common // bottom)}
            for n, (s, (top, bottom)) in enumerate(zip(group, entering, strict=True))
        ]
        for place, state in enumerate(group):
            for to, weight in moves[state].onward.items():
                if to in places:
                    equation = equations[places[to]]
                    equation[place] = equation.get(place, 0) - weight
        flows = _eliminated(equations, self._budget)
        return {state: (flow.numerator, flow.denominator * common) for state, flow in zip(group, flows, strict=True)}


def _sum(shares: Shares) -> tuple[int, int]:
    bottom = lcm(*shares)
    top = sum(share * (bottom // own) for own, share in shares.items())
    common = gcd(top, bottom) if bottom >> 256 else 1
    return top // common, bottom // common


def _eliminated(equations: list[dict[int, int]], budget: Budget) -> list[Fraction]:
    """Solves sparse equations, each time removing the unknown that causes the least fill."""
    users: list[set[int]] = [set() for _ in equations]
    for place, equation in enumerate(equations):
        for unknown in equation.keys() - {place, -1}:
            users[unknown].add(place)
    left = set(range(len(equations)))
    order = []
    while left:
        budget.spend(len(left) // 4)
        pivot = min(left, key=lambda unknown: len(users[unknown]) * len(equations[unknown]))
        left.remove(pivot)
        order.append(pivot)
        source = equations[pivot]
        others = source.keys() - {pivot, -1}
        budget.check_denominator(source[pivot])
        for unknown in others:
            users[unknown].discard(pivot)
        for place in users[pivot]:
            target = equations[place]
            common = gcd(source[pivot], target[pivot])
            keep, take = source[pivot] // common, target[pivot] // common
            budget.spend(2 * (len(source) + len(target)))
            combined = {unknown: weight * keep for unknown, weight in target.items()}
            for unknown, weight in source.items():
                combined[unknown] = combined.get(unknown, 0) - weight * take
            del combined[pivot]
            common = gcd(*combined.values())
            equations[place] = {unknown: weight // common for unknown, weight in combined.items()}
            for unknown in others - {place}:
                users[unknown].add(place)
    values: list[Fraction] = [Fraction()] * len(equations)
    for pivot in reversed(order):
        equation = equations[pivot]
        shares: Shares = {1: equation[-1]}
        for unknown in equation.keys() - {pivot, -1}:
            value = values[unknown]
            shares[value.denominator] = shares.get(value.denominator, 0) - equation[unknown] * value.numerator
        top, bottom = _sum(shares)
        values[pivot] = Fraction(top, bottom * equation[pivot])
    return values
