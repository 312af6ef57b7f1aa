"""Keeps an odds question within its limits, and says where the work piled up when it is not."""

from __future__ import annotations

from collections.abc import Callable
from math import gcd, log10
from typing import Any, NamedTuple

from .errors import LimitError

DEFAULT_BUDGET = 20_000_000
MOST_STATES = 2_000_000
MOST_DENOMINATOR_DIGITS = 4_000

_DIGITS_PER_STEP = 200
_SHORT = 10**_DIGITS_PER_STEP
_PROGRESS_EVERY = 100_000
_KEPT_BITS = 72
_ADVICE = "Try asking for one result, giving smaller numbers, or keeping fewer rolled values in use at once."


class Weights(NamedTuple):
    """Each outcome's chance is its weight over `total`. Weights that add up to less leave the rest unresolved."""

    of: dict[Any, int]
    total: int


class OddsLimitError(LimitError):
    """An odds question is too large to answer exactly."""


class BudgetError(OddsLimitError):
    """It takes more steps than its budget. `why` is the message without the advice to raise that."""

    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Or raise the budget.")
        self.why = why


class Budget:
    """`progress` is called now and then with the steps spent and the place being worked on. It may raise to give up.

    With `rounds`, fractions that grow long become floating point: the weights of one table share a power of two as
    their total, and the largest keeps 72 bits. They are only ever rounded down, so what is lost shows as unresolved.
    """

    spent = 0
    place = "the dice"
    heft = 1  # What a step counts for, which grows with the digits of the weights last seen.
    has_rounded = False
    _most_states = 0, ""

    def __init__(
        self, steps: int = DEFAULT_BUDGET, progress: Callable[[int, str], object] | None = None, rounds: bool = False
    ) -> None:
        self.steps, self.progress, self.rounds = steps, progress, rounds
        self.next_stop = min(steps, _PROGRESS_EVERY)

    def spend(self, steps: int) -> None:
        self.spent += steps * self.heft
        if self.spent > self.next_stop:
            if self.spent > self.steps:
                states, place = self._most_states
                where = f"; the states piled up to {states:,} in {place}" if states > 1000 else ""
                raise BudgetError(
                    f"These odds take more than the budget of {self.steps:,} steps, which ran out in {self.place}"
                    f"{where}. {_ADVICE}"
                )
            self.next_stop = min(self.steps, self.spent + _PROGRESS_EVERY)
            if self.progress:
                self.progress(self.spent, self.place)

    def check_states(self, states: int) -> None:
        if states > self._most_states[0]:
            self._most_states = states, self.place
        if states * self.heft > MOST_STATES:
            most = f"{MOST_STATES // self.heft:,} states at once{' with fractions this long' if self.heft > 1 else ''}"
            raise OddsLimitError(
                f"These odds need more than {most}, the most allowed. They piled up in {self.place}. {_ADVICE}"
            )

    def check_denominator(self, base: int, power: int = 1) -> None:
        if base < _SHORT and power == 1:
            self.heft = 1
            return
        digits = log10(base) * min(power, 10**9)
        self.heft = 1 + int(digits) // _DIGITS_PER_STEP
        if digits >= MOST_DENOMINATOR_DIGITS:
            raise OddsLimitError(
                f"These odds need fractions of more than {MOST_DENOMINATOR_DIGITS:,} digits, the most allowed, "
                f"in {self.place}. Try fewer dice or fewer rounds."
            )

    def reduced(self, weights: Weights) -> Weights:
        """The same chances over a total that is as short as it can be, or as `rounds` lets it be."""
        of, total = weights
        if (common := gcd(total, *of.values())) > 1:
            of, total = {outcome: weight // common for outcome, weight in of.items()}, total // common
        if self.rounds and (largest := max(of.values(), default=0).bit_length()) > 2 * _KEPT_BITS:
            bits, self.has_rounded = _KEPT_BITS + total.bit_length() - largest, True
            of, total = {outcome: kept for outcome, w in of.items() if (kept := (w << bits) // total)}, 1 << bits
        self.check_denominator(total)
        return Weights(of, total)
