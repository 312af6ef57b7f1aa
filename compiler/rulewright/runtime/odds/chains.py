"""Solves a loop as an absorbing Markov chain: where does it end, and how likely is each ending?

Each state's moves are worked out once. The states are then taken in order, each passing its chance on to those after
it; only inside a cycle are equations solved, by elimination on whole numbers. A chain whose states do not run out is
cut where almost nothing is left. Whatever is cut off, or circles for ever, is simply missing from the answer.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any, NamedTuple

from ..budget import Budget
from ..chances import Weights
from ..graphs import components
from .frames import added

_NEGLIGIBLE = 1e-14


class Moves(NamedTuple):
    """What one pass does from a state: on to other states, or out with an ending, each by a weight over `total`."""

    onward: dict[Any, int]
    out: dict[Any, int]
    total: int


class Numbers(dict[Any, int]):
    """Numbers states as they are met, since a chain looks a number up much faster than a tuple."""

    def __init__(self) -> None:
        self.states: list[Any] = []

    def __missing__(self, state: Any) -> int:
        self[state] = number = len(self.states)
        self.states.append(state)
        return number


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
            following: dict[Any, int] = {}
            for state in frontier:
                following |= self._moves[state].onward
            frontier = [state for state in following if state not in reached]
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
        """All the chance that is on its way has one denominator, which grows only when a state cannot share it out."""
        moves, budget = self._moves, self._budget
        arriving, total = defaultdict(int, start.of), start.total
        ending: dict[Any, int] = defaultdict(int)
        ended: list[Weights] = []
        for group in reversed(components(states, lambda state: moves[state].onward if state in states else ())):
            entering = [arriving.pop(state, 0) for state in group]
            flows, scale = self._flows(group, entering) if group[0] in states and any(entering) else ([], 1)
            if scale > 1:
                ended += [Weights(ending, total)] if ending else []
                common = gcd(total, *flows, *arriving.values()) if total >> 256 else 1
                flows, total, ending = [flow // common for flow in flows], total // common * scale, defaultdict(int)
                budget.check_denominator(total)
                budget.spend(len(arriving))
                arriving = defaultdict(int, {state: weight // common * scale for state, weight in arriving.items()})
            for state, flow in zip(group, flows, strict=False):
                onward, out, _ = moves[state]
                budget.spend(len(onward) + len(out))
                for to, weight in onward.items():
                    arriving[to] += flow * weight
                for end, weight in out.items():
                    ending[end] += flow * weight
            for state in group:
                arriving.pop(state, None)  # Its flow already counts the ways back to it.
        endings = added([*ended, Weights(dict(ending), total)])
        budget.check_denominator(endings.total)
        return endings

    def _flows(self, group: list[Any], entering: list[int]) -> tuple[list[int], int]:
        """What flows from each state of a cycle along a move of weight 1, over all its visits; and a denominator."""
        moves = self._moves
        if len(group) == 1:
            onward, _, total = moves[group[0]]
            leaving = total - onward.get(group[0], 0)
            common = gcd(entering[0], leaving)
            return ([entering[0] // common], leaving // common) if leaving else ([], 1)
        places = {state: place for place, state in enumerate(group)}
        if all(
            sum(w for to, w in moves[state].onward.items() if to in places) == moves[state].total for state in group
        ):
            return [], 1
        # For each state: its total times its flow, less the flows into it, is what enters. That stands at place -1.
        common = gcd(*entering)
        equations = [{place: moves[state].total, -1: entering[place] // common} for state, place in places.items()]
        for place, state in enumerate(group):
            for to, weight in moves[state].onward.items():
                if to in places:
                    equation = equations[places[to]]
                    equation[place] = equation.get(place, 0) - weight
        flows = [flow * common for flow in _eliminated(equations, self._budget)]
        scale = lcm(*(flow.denominator for flow in flows))
        return [flow.numerator * (scale // flow.denominator) for flow in flows], scale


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
        shares = {1: equation[-1]}  # Numerators by their denominator, since most denominators recur.
        for unknown in equation.keys() - {pivot, -1}:
            value = values[unknown]
            shares[value.denominator] = shares.get(value.denominator, 0) - equation[unknown] * value.numerator
        bottom = lcm(*shares)
        top = sum(share * (bottom // own) for own, share in shares.items())
        values[pivot] = Fraction(top, bottom * equation[pivot])
    return values
