"""Gathers the tries that failed, and makes one hole of each cause and place, which the plain resolver must confirm."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

from rulewright import model
from rulewright.play import Game
from rulewright.probing.bench import ENDLESS, Bench, Case, Fault, Outcome, parameters_of
from rulewright.probing.commands import error_of, settings_of
from rulewright.probing.report import Hole
from rulewright.probing.shrinking import Shrinker, leaves_of, size_of
from rulewright.probing.values import Values, put
from rulewright.probing.variants import Base
from rulewright.runtime.errors import LimitError

_MOST_ATTEMPTS = 3
_MOST_TYPED_ROLLS = 30
_MOST_SEEKING = 2_000_000  # The work for finding a seed whose dice lead to a hole.


class Findings:
    def __init__(
        self, bench: Bench, values: Values, base: Base | None, helpers: Collection[str], source: Sequence[str]
    ) -> None:
        """`helpers` are the items whose parameters are for other rules to give."""
        self._bench, self._values, self._base, self._helpers, self._source = bench, values, base, helpers, source
        self._failed: dict[Fault, dict[tuple[str, bool], Outcome]] = defaultdict(dict)

    def tell(self, outcome: Outcome) -> None:
        if not outcome.fault or self._is_only_large(outcome):
            return
        known, key = self._failed[outcome.fault], (outcome.case.item.key, self._is_new(outcome))
        if key not in known or size_of(outcome.case) < size_of(known[key].case):
            known[key] = outcome

    def holes(self, tell: Callable[[int, int], object]) -> Iterator[Hole]:
        for done, known in enumerate(self._failed.values()):
            tell(done, len(self._failed))
            ranked = sorted(
                (
                    (self._misused(found), not is_new, size_of(found.case), key)
                    for (key, is_new), found in known.items()
                ),
                key=lambda each: (bool(each[0]), *each[1:3]),
            )
            made = (self._hole(known[key, not is_old], names) for names, is_old, _, key in ranked[:_MOST_ATTEMPTS])
            if hole := next(filter(None, made), None):
                yield hole

    def _is_new(self, outcome: Outcome) -> bool:
        return bool(self._base and self._base.is_sound(outcome))

    def _is_only_large(self, outcome: Outcome) -> bool:
        """Whether a limit was met only for a number that no player would give. A `while` should end even so."""
        assert outcome.fault
        if outcome.fault.cause != ENDLESS and not isinstance(outcome.error, LimitError):
            return False
        is_while = getattr(self._bench.sites.nodes[outcome.fault.site], "kind", "") == "while"
        return not is_while and any(map(self._values.is_far_fetched, leaves_of(self._values, outcome)))

    def _misused(self, found: Outcome) -> tuple[str, ...]:
        """For a helper that was run by itself, the parameters that have no declared range and are to blame."""
        case = found.case
        if case.item.key not in self._helpers:
            return ()
        slots = [slot for slot in parameters_of(case.item) if slot.name in case.given and _is_open(slot.type)]
        return tuple(slot.name for slot in slots if self._matters(found, slot)) or tuple(
            slot.name for slot in slots if slots[1:] or not slot.type.is_numeric
        )

    def _matters(self, found: Outcome, slot: model.Slot) -> bool:
        case = found.case
        for turn in range(12):
            other = self._values.drawn(slot.name, slot.type, lambda options: turn * 7 % options)  # noqa: B023
            if self._bench.run(case._replace(given=put(case.given, (slot.name,), other))).fault != found.fault:
                return True
        return False

    def _hole(self, found: Outcome, misused: tuple[str, ...]) -> Hole | None:
        is_new, rules = self._is_new(found), self._bench.rules

        def is_alike(outcome: Outcome) -> bool:
            return outcome.fault == found.fault and (not is_new or self._is_new(outcome))

        shrunk = Shrinker(self._bench, self._values, found, is_alike).shrunk()
        for outcome in (shrunk, found)[: 1 + (shrunk.case != found.case)]:
            item, settings = outcome.case.item, settings_of(rules, outcome)
            rolls, seed = self._dice(outcome, is_alike)
            if error := error_of(self._game, item, settings, rolls, seed):
                assert found.fault
                dice = (
                    ["--rolls", ",".join(map(str, rolls))] if rolls else [] if seed is None else ["--seed", str(seed)]
                )
                words = ["rulewright", "run", *self._source, item.name, *settings, *dice]
                span = self._bench.sites.nodes[found.fault.site].span
                names = self._misused(outcome) or misused if misused else ()
                return Hole(str(error), span, item.name, shlex.join(words), is_new, names)
        return None

    def _dice(self, outcome: Outcome, is_alike: Callable[[Outcome], bool]) -> tuple[Sequence[int], int | None]:
        """The throws; or where they are too many to type, as in an endless loop, a seed that does as well."""
        case, due = outcome.case, self._bench.work + _MOST_SEEKING
        if len(case.rolls) <= _MOST_TYPED_ROLLS:
            return case.rolls, None
        seed = 0
        while self._bench.work < due:
            if is_alike(self._bench.run(Case(case.item, case.given, seed=(seed := seed + 1)))):
                return (), seed
        is_endless = outcome.fault and outcome.fault.cause == ENDLESS
        return (case.rolls[:_MOST_TYPED_ROLLS], 0) if is_endless else (case.rolls, None)

    @cached_property
    def _game(self) -> Game:
        return Game(self._bench.rules)


def _is_open(type: model.Type) -> bool:
    return not (type.is_bounded or type.kind in ("choice", "yes/no"))
