"""Finds the simplest situation that still fails in the same way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from rulewright import model
from rulewright.play.targets import slots_of
from rulewright.probing import engine
from rulewright.probing.bench import Bench, Case, Outcome
from rulewright.probing.throws import FAIR, totals
from rulewright.probing.values import Leaf, Values, fits, put
from rulewright.runtime.values import ABSENT

_MOST_WORK = 500_000
_MOST_NUMBERS = 20
_MANY_ROLLS = 12


def size_of(case: Case) -> tuple[int, int]:
    return str(case.given).count(":") + len(case.rolls), len(str(case.given))


def leaves_of(values: Values, outcome: Outcome) -> list[Leaf]:
    given = outcome.case.given
    return [x for s in outcome.read if s.name in given for x in values.leaves(s.name, s.type, given[s.name], (s.name,))]


class Shrinker:
    def __init__(self, bench: Bench, values: Values, found: Outcome, is_alike: Callable[[Outcome], bool]) -> None:
        self._bench, self._values, self._best, self._is_alike = bench, values, found, is_alike
        self._due = 0

    def shrunk(self) -> Outcome:
        for stage in (self._cut, self._lower, self._cut, self._lower):
            self._due = self._bench.work + _MOST_WORK
            stage()
        return self._best

    def _failing(self, case: Case) -> Outcome | None:
        if self._bench.work > self._due:
            return None
        outcome = self._bench.run(case._replace(temper=FAIR))
        return outcome if self._is_alike(outcome) else None

    def _cut(self) -> None:
        """Leaves out facts, fields, items and throws, going round until none can go."""
        place, idle = 0, 0
        cases = [*self._smaller()]
        while idle < len(cases):
            outcome = self._failing(cases[place % len(cases)])
            if outcome and size_of(outcome.case) < size_of(self._best.case):
                self._best, idle = outcome, 0
                cases = [*self._smaller()]
            else:
                place, idle = place + 1, idle + 1

    def _smaller(self) -> Iterator[Case]:
        case = self._best.case
        for subject in (subject for subject in self._best.read if subject.name in case.given):
            rest = {name: value for name, value in case.given.items() if name != subject.name}
            for value in (ABSENT, *self._less(subject.type, case.given[subject.name])):
                smaller = case._replace(given=rest if value is ABSENT else rest | {subject.name: value})
                yield smaller
                if case.rolls[1:]:  # What is left out may have had throws of its own.
                    yield from (smaller._replace(rolls=case.rolls[skipped:]) for skipped in (1, 2))
        if len(case.rolls) > 2:
            yield from (case._replace(rolls=case.rolls[: seed % 3], seed=seed) for seed in range(12))
        for width in (len(case.rolls) // 2, 4, 3, 2, 1):
            starts = range(0, len(case.rolls) - width, max(width if case.rolls[_MANY_ROLLS:] else 1, 1))[:30]
            yield from (case._replace(rolls=case.rolls[:at] + case.rolls[at + width :]) for at in starts)

    def _less(self, type: model.Type, value: Any) -> Iterator[Any]:
        if isinstance(value, tuple):
            yield from (value[:at] + value[at + 1 :] for at in range(len(value)))
            for at, item in enumerate(value):
                yield from (put(value, (at,), less) for less in self._less(type.items, item))
        elif isinstance(value, dict):
            for slot in (slot for slot in slots_of(self._values.rules, type) if slot.name in value):
                if slot.default:
                    yield {name: part for name, part in value.items() if name != slot.name}
                yield from (value | {slot.name: less} for less in self._less(slot.type, value[slot.name]))

    def _lower(self) -> None:
        """Has Hypothesis make each value and each throw as plain as it can be."""
        case, groups = self._best.case, self._best.groups
        ladders = [(("given", *leaf.path), self._ladder(leaf)) for leaf in leaves_of(self._values, self._best)]
        for at, total in enumerate(() if case.rolls[_MANY_ROLLS:] else case.rolls):
            lower = range(totals(groups[at])[0], total, 1 + abs(total) // 200)
            ladders.append((("rolls", at), [*filter(groups[at].can_show, lower), total]))
        ladders = [(path, ladder) for path, ladder in ladders if ladder[1:]][:_MOST_NUMBERS]

        @cache
        def failing(rungs: tuple[int, ...]) -> Outcome | None:
            parts: Any = {"given": case.given, "rolls": case.rolls}
            for (path, ladder), rung in zip(ladders, rungs, strict=True):
                parts = put(parts, path, ladder[rung])
            outcome = self._failing(case._replace(**parts))
            is_short = outcome and len(outcome.case.rolls) <= len(case.rolls)
            return outcome if is_short or case.rolls[_MANY_ROLLS * 10 :] else None

        if ladders:
            rungs = engine.lowest([len(ladder) - 1 for _, ladder in ladders], lambda rungs: bool(failing(rungs)))
            self._best = failing(rungs) or self._best

    def _ladder(self, leaf: Leaf) -> Sequence[Any]:
        """From the plainest value up to the leaf's own."""
        known = [value for pool in self._values.pools(leaf.name, leaf.type) for value in pool]
        if not leaf.type.is_numeric:
            known = [*dict.fromkeys(sorted(known, key=len) if leaf.type.kind == "dice" else known), leaf.value]
            return known[: known.index(leaf.value) + 1]
        size, sign = int(abs(leaf.value)), -1 if leaf.value < 0 else 1
        wholes = [*range(21), *range(0, sign * (size + 2), sign * (1 + size // 2000))]
        numbers = {number for number in (*known, *wholes) if fits(leaf.type, number)} | {leaf.value}
        ladder = sorted(numbers, key=lambda number: (number.denominator, number < 0, abs(number)))
        return ladder[: ladder.index(leaf.value) + 1]
