"""Spends the tries. Hypothesis draws the first; after that, most vary one that went somewhere new or came nearest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from heapq import heapify, heappop, heappush
from random import Random
from typing import Any

from rulewright import model
from rulewright.probing import engine
from rulewright.probing.bench import Bench, Case, Draw, Outcome, Subject
from rulewright.probing.examples import examples_of
from rulewright.probing.throws import EVEN, EXTREME, TEMPERS, biased
from rulewright.probing.values import Leaf, Pick, Values, fits, one_of, put
from rulewright.runtime.values import ABSENT, tidy

_MOST_OPENING_TRIES = 1_000
_BATCH = 40
_HEAVY = 3_000
_SPARSENESS = (2, 1, 3, 8, 30, 200)  # One in so many of the facts that have a default is given.
_FARTHEST = 10**6


@dataclass
class _Ground:
    """What the tries of one item have covered."""

    item: model.Callable
    best: dict[int, Outcome] = field(default_factory=dict)  # The nearest try for each thing that was seen.
    kept: list[Outcome] = field(default_factory=list)
    work: int = 0
    stale: int = 0  # Tries since the last that was kept.


class Search:
    def __init__(
        self, bench: Bench, values: Values, items: Sequence[model.Callable], seed: int, tell: Callable[[Outcome], None]
    ) -> None:
        self.tries = 0
        self._bench, self._values, self._seed, self._tell = bench, values, seed, tell
        self._grounds = [_Ground(item) for item in items]
        random = Random(seed).random
        self._pick: Pick = lambda options: int(random() * options)

    def seen(self) -> Iterator[tuple[model.Callable, int]]:
        return ((ground.item, site) for ground in self._grounds for site in ground.best)

    def run(self, most_tries: int, share_spent: Callable[[], float]) -> None:
        """Ends after `most_tries`, or when `share_spent` comes to 1."""

        def goes_on(share: float = 1) -> bool:
            return self.tries < most_tries and share_spent() < share

        def opening(pick: Pick) -> bool:
            self._fresh(one_of(live, pick), pick)
            return goes_on(0.25)

        # What reads and rolls nothing has only one situation.
        live = [g for g in self._grounds if goes_on() and ((o := self._fresh(g, self._pick)).read or o.groups)]
        by_key = {ground.item.key: ground for ground in live}
        for case in examples_of(self._bench.rules):
            if case.item.key in by_key and self.tries < most_tries // 4:
                self._try(by_key[case.item.key], case, lambda _: ABSENT)
        if live and (count := min((most_tries - self.tries) // 10, _MOST_OPENING_TRIES)):
            engine.generate(opening, count, self._seed)
        queue = [(0.0, place) for place in range(len(live))]
        heapify(queue)
        while queue and goes_on():
            ground = live[place := heappop(queue)[1]]
            frontier = self._frontier(ground)
            due = ground.work + 500 * _BATCH
            for _ in range(min(_BATCH, 1 + most_tries // len(live) // 4, most_tries - self.tries)):
                if ground.work < due:
                    self._next(ground, frontier)
            # A large item gets more of the work than a small one, and less when it has long shown nothing new.
            weight = (10 + len(ground.best)) / (1 + ground.stale / 500) ** 0.5
            heappush(queue, (ground.work / weight, place))

    def _frontier(self, ground: _Ground) -> list[int]:
        """The sides of thresholds that have been seen, where another side has not."""
        best = ground.best
        sides = ([n for n in range(site, site + 3) if n in best] for site in self._thresholds(ground))
        return [n for seen in sides if len(seen) < 3 for n in seen]

    def _thresholds(self, ground: _Ground) -> list[int]:
        known = self._bench.sites.thresholds
        return sorted({site for n in ground.best for site in (n, n - 1, n - 2) if site in known})

    def _next(self, ground: _Ground, frontier: list[int]) -> None:
        pick = self._pick
        way = pick(10)
        if way < 2:
            self._fresh(ground, pick)
            return
        if way < 6 and frontier:
            side = min(one_of(frontier, pick), one_of(frontier, pick), key=lambda n: _drawback(ground.best[n]))
            parent = ground.best[side]
            names = self._bench.sites.names_behind(side) if pick(4) else frozenset()
            subjects = [subject for subject in parent.read if subject.name in names] or parent.read
            case = self._nudged(parent, subjects, parent.seen[side]) if way < 4 else None
        else:
            later = (ground.kept[max(pick(len(ground.kept)), pick(len(ground.kept)))] for _ in range(2))
            parent, case = min(later, key=_drawback), None
            subjects = parent.read
        if case is None:
            case = parent.case
            for _ in range(one_of((1, 1, 1, 2, 2, 3, 5), pick)):
                case = self._varied(parent, subjects, case)
        settled = {subject.name for subject in parent.read if subject.default}
        draw = self._drawing(pick, settled)
        self._try(ground, case._replace(seed=pick(1 << 30), temper=one_of(TEMPERS, pick)), draw)

    def _fresh(self, ground: _Ground, pick: Pick) -> Outcome:
        case = Case(ground.item, seed=pick(1 << 30), temper=one_of(TEMPERS, pick))
        return self._try(ground, case, self._drawing(pick, set()))

    def _drawing(self, pick: Pick, settled: set[str]) -> Draw:
        sparseness = one_of(_SPARSENESS, pick)

        def draw(subject: Subject) -> Any:
            if subject.default and (subject.name in settled or pick(sparseness) < sparseness - 1):
                return ABSENT
            return self._values.drawn(subject.name, subject.type, pick)

        return draw

    def _try(self, ground: _Ground, case: Case, draw: Draw) -> Outcome:
        before, best = self._bench.work, ground.best
        outcome = self._bench.run(case, draw)
        self.tries += 1
        self._tell(outcome)
        ground.work += self._bench.work - before
        ground.stale += 1
        is_new, is_whole = False, outcome.error is None
        for site, gap in outcome.seen.items():
            if site not in best or (is_whole and best[site].error and gap <= best[site].seen[site]):
                best[site], is_new = outcome, True
            elif gap and gap < best[site].seen[site]:
                best[site] = outcome
        if is_new:
            ground.kept.append(outcome)
            ground.stale = 0
        return outcome

    def _varied(self, parent: Outcome, subjects: list[Subject], case: Case) -> Case:
        """With one fact or one throw changed."""
        pick, given = self._pick, dict(case.given)
        if parent.groups and (not subjects or not pick(3)):
            at = pick(min(len(parent.groups), 60))
            rng = Random(pick(1 << 30))
            total = biased(parent.groups[at], one_of((EVEN, EXTREME), pick), (), rng)
            rolls = (*case.rolls[:at], total or 0, *(case.rolls[at + 1 :] if pick(4) else ()))
            return case._replace(rolls=rolls)
        if not subjects:
            return case
        # A record has many parts, so it is chosen more often than other facts.
        subject = one_of(subjects, pick)
        if subject.name not in given and subject.type.inner.kind != "record":
            other = one_of(subjects, pick)
            subject = other if other.type.inner.kind == "record" else subject
        if subject.default and subject.name in given and not pick(8):
            del given[subject.name]
        else:
            given[subject.name] = self._values.varied(subject.name, subject.type, self._now(subject, case), pick)
        return case._replace(given=given)

    def _nudged(self, parent: Outcome, subjects: list[Subject], gap: model.Number) -> Case | None:
        """With one number moved by about as much as a threshold was missed by."""
        pick, case = self._pick, parent.case
        steps: Sequence[model.Number] = (
            gap,
            gap,
            gap,
            gap + 1,
            gap + 1,
            1,
            gap * 2,
            gap // 2,
            gap // 3,
            Fraction(gap) / 2,
        )
        step = one_of(steps, pick) or 1
        step *= one_of((1, -1), pick)
        subjects = [subject for subject in subjects if subject.type.inner.kind not in ("yes/no", "choice", "text")]
        at = pick(len(subjects) + min(len(case.rolls), 10)) - len(subjects)
        if at >= 0:
            total = case.rolls[at] + int(step) if case.rolls else 0
            is_shown = case.rolls and parent.groups[at].can_show(total)
            return case._replace(rolls=put(case.rolls, (at,), total)) if is_shown else None
        subject = subjects[at]
        value = self._now(subject, case)
        leaves: list[Leaf] = [
            x for x in self._values.leaves(subject.name, subject.type, value, ()) if x.type.is_numeric
        ]
        if not leaves:
            return None
        leaf = one_of(leaves, pick)
        moved = tidy(leaf.value + step)
        if not fits(leaf.type, moved) or abs(moved) > _FARTHEST or moved.denominator > 1000:
            return None
        return case._replace(given={**case.given, subject.name: put(value, leaf.path, moved)})

    def _now(self, subject: Subject, case: Case) -> Any:
        return case.given[subject.name] if subject.name in case.given else self._values.usual(subject)


def _drawback(outcome: Outcome) -> int:
    """A try that was refused, or that took long, is a poorer one to vary."""
    return outcome.work // _HEAVY + 5 * bool(outcome.error)
