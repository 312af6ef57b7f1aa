"""Solves a loop as an absorbing Markov chain: where does it end, and how likely is each ending?

Each state's moves are worked out once. The states are then taken in order, each passing its chance on to those after
it; only inside a cycle are equations solved, by elimination on whole numbers. A chain whose states do not run out is
cut where almost nothing is left. Whatever is cut off, or circles for ever, is simply missing from the answer.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import mul
from typing import Any

from ..budget import MOST_DENOMINATOR_DIGITS, Budget, Weights
from ..graphs import components

NEGLIGIBLE = 1e-14

_SMALL_CYCLE = 24
_MOST_BITS = MOST_DENOMINATOR_DIGITS * 33 // 10

Flows = tuple[Sequence[int], int]  # What flows from each state of a cycle along a move of weight 1, and a divisor.


class _Numbers(dict[Any, int]):
    """Numbers the rows of one table as they are met, since a chain looks a number up much faster than a row."""

    def __init__(self, place: int, states: list[tuple[int, Any]]) -> None:
        self._place, self._states = place, states

    def __missing__(self, row: Any) -> int:
        self[row] = number = len(self._states)
        self._states.append((self._place, row))
        return number


class Chain:
    """A state is a row in one of some tables. Those in the first few go on, and those in the others are endings."""

    def __init__(self, budget: Budget, going: int, ending: int) -> None:
        self.states: list[tuple[int, Any]] = []
        self.numbers = [_Numbers(place, self.states) for place in range(going + ending)]
        self.moves: dict[int, tuple[Mapping[int, int], int]] = {}  # The weight of each next state, and their total.
        self._budget, self._going = budget, going
        self._start = Weights({}, 1)
        self._kept: Collection[int] = self.moves
        self._inverses: dict[object, tuple[list[list[int]], int] | None] = {}

    def explore(
        self, start: dict[int, int], total: int, patience: tuple[int, int], most_moves: int = 0
    ) -> Iterator[int]:
        """Gives each state whose moves the caller must now put in `moves`.

        `patience` is how many states to explore, and how deep, before asking whether the rest could matter.
        """
        self._start = Weights(start, total)
        if (reached := (yield from self._widen(0, *patience))) < len(self.states):
            likely = yield from self._likely(most_moves)
            # A long chain may still be a finite one, and is then solved whole.
            if most_moves or (yield from self._widen(reached, 2 * len(likely), len(likely))) < len(self.states):
                self._kept = likely

    def endings(self) -> Weights:
        """All the chance that is on its way has one denominator, which grows only when a state cannot share it out."""
        moves, kept, budget = self.moves, self._kept, self._budget
        arriving, total = defaultdict(int, self._start.of), self._start.total
        if budget.rounds:
            bits = 80 + max((own for _, own in moves.values()), default=1).bit_length()
            arriving, total = defaultdict(int, {state: w << bits for state, w in arriving.items()}), total << bits
        shortfalls: Counter[int] = Counter()
        for group in reversed(components(self._start.of, lambda state: moves[state][0] if state in kept else ())):
            if group[0] not in kept:
                continue
            if budget.rounds and len(group) > _SMALL_CYCLE:
                self._circulate(group, arriving)
                continue
            shares, divisor = self._flows(group, [arriving.pop(state, 0) for state in group])
            if not budget.rounds and any(share % divisor for share in shares):
                # A divisor that keeps coming back is provided for several times over, since all the weights change.
                shortfalls[divisor] += 1
                spare = min(shortfalls[divisor] // 3, (_MOST_BITS - total.bit_length()) // divisor.bit_length() - 1)
                common = (
                    gcd(total, *arriving.values(), *(share // gcd(share, divisor) for share in shares))
                    if spare < 0
                    else 1
                )
                shares = [share // common for share in shares]
                scale = divisor // gcd(divisor, *shares) * divisor ** max(spare, 0)
                shares, total = [share * scale for share in shares], total // common * scale
                budget.check_denominator(total)
                budget.spend(len(arriving))
                arriving = defaultdict(int, {state: weight // common * scale for state, weight in arriving.items()})
            for state, share in zip(group, shares, strict=False):
                if flow := share // divisor:
                    budget.spend(len(onward := moves[state][0]))
                    for to, weight in onward.items():
                        arriving[to] += flow * weight
            for state in group:
                arriving.pop(state, None)  # Its flow already counts the ways back to it.
        budget.has_rounded |= budget.rounds
        return Weights({s: weight for s, weight in arriving.items() if self.states[s][0] >= self._going}, total)

    def _is_unexplored(self, state: int) -> bool:
        return self.states[state][0] < self._going and state not in self.moves

    def _widen(self, reached: int, most_states: int, deepest: int) -> Generator[int, None, int]:
        """Explores breadth first, which is in the order of the numbers, and gives the first that it did not reach."""
        for _ in range(deepest):
            if reached == (known := len(self.states)) or len(self.moves) > most_states:
                break
            yield from filter(self._is_unexplored, range(reached, known))
            self._budget.check_states(reached := known)
        return reached if any(map(self._is_unexplored, range(reached, len(self.states)))) else len(self.states)

    def _likely(self, most_moves: int) -> Generator[int, None, set[int]]:
        """The states met before almost all has ended. Floats only choose where to cut; no answer is made of them."""
        masses = {state: weight / self._start.total for state, weight in self._start.of.items()}
        states: set[int] = set()
        passes, idle = 0, 0
        while sum(masses.values()) > NEGLIGIBLE and (passes < most_moves or not most_moves) and idle <= len(states):
            known = len(states)
            yield from filter(self._is_unexplored, masses)
            states.update(masses)
            following: dict[int, float] = defaultdict(float)
            for state, mass in masses.items():
                onward, total = self.moves[state]
                self._budget.spend(len(onward) + 2)
                for to, weight in onward.items():
                    following[to] += mass * (weight / total)
            self._budget.check_states(len(self.states))
            masses = {s: mass for s, mass in following.items() if mass > 1e-22 and self.states[s][0] < self._going}
            passes, idle = passes + 1, idle + 1 if len(states) == known else 0
        return states

    def _flows(self, group: list[int], entering: list[int]) -> Flows:
        """Over all the visits to each state. A cycle that has no way out has none."""
        moves = [self.moves[state] for state in group]
        if len(group) == 1:
            leaving = moves[0][1] - moves[0][0].get(group[0], 0)
            return (entering, leaving) if leaving else ((), 1)
        if len(group) > _SMALL_CYCLE:
            return self._balanced(group, entering)
        # Small cycles come in few shapes, such as a round in which everyone misses. A shape that recurs is inverted.
        shape = tuple([(total, *map(onward.get, group)) for onward, total in moves])
        if shape not in self._inverses:
            self._inverses[shape] = None
            return self._balanced(group, entering)
        if not (inverse := self._inverses[shape]):
            columns = [self._balanced(group, [int(state == entered) for state in group]) for entered in group]
            divisor = lcm(*(own for _, own in columns))
            rows = zip(*([share * (divisor // own) for share in shares] for shares, own in columns), strict=True)
            inverse = self._inverses[shape] = [*map(list, rows)], divisor
        self._budget.spend(len(group) ** 2)
        return [sum(map(mul, row, entering)) for row in inverse[0]], inverse[1]

    def _is_trap(self, group: list[int]) -> bool:
        inside, moves = set(group), map(self.moves.__getitem__, group)
        return all(sum(weight for to, weight in onward.items() if to in inside) == total for onward, total in moves)

    def _balanced(self, group: list[int], entering: list[int]) -> Flows:
        if self._is_trap(group) or not any(entering):
            return (), 1
        # For each state: its total times its flow, less the flows into it, is what enters. That stands at place -1.
        places, common = {state: place for place, state in enumerate(group)}, gcd(*entering)
        equations = [{place: self.moves[state][1], -1: entering[place] // common} for state, place in places.items()]
        for place, state in enumerate(group):
            for to, weight in self.moves[state][0].items():
                if to in places:
                    equation = equations[places[to]]
                    equation[place] = equation.get(place, 0) - weight
        flows = _eliminated(equations, self._budget)
        divisor = lcm(*(flow.denominator for flow in flows))
        return [flow.numerator * (divisor // flow.denominator) * common for flow in flows], divisor

    def _circulate(self, group: list[int], arriving: defaultdict[int, int]) -> None:
        """Passes chance round a large cycle, rounding down, until almost all has left."""
        entered = 0 if self._is_trap(group) else sum(map(arriving.__getitem__, group))
        while entered and sum(map(arriving.__getitem__, group)) / entered > NEGLIGIBLE:
            for state in group:
                onward, total = self.moves[state]
                self._budget.spend(len(onward) // 2 + 2)
                if flow := arriving[state] // (total - onward.get(state, 0)):
                    for to, weight in onward.items():
                        arriving[to] += flow * weight
                arriving[state] = 0
        for state in group:
            arriving.pop(state, None)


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
