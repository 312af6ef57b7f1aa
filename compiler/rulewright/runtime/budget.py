"""Keeps an odds question within its limits, and says where the work piled up when it is not."""

from __future__ import annotations

from collections.abc import Callable
from math import log10

from .errors import LimitError

DEFAULT_BUDGET = 20_000_000
MOST_STATES = 2_000_000
MOST_DENOMINATOR_DIGITS = 4_000

_DIGITS_PER_STEP = 200
_SHORT = 10**_DIGITS_PER_STEP
_PROGRESS_EVERY = 200_000
_ADVICE = "Try asking for one result, giving smaller numbers, or keeping fewer rolled values in use at once."


class OddsLimitError(LimitError):
    """An odds question is too large to answer exactly."""


class BudgetError(OddsLimitError):
    """It takes more steps than its budget. `why` is the message without the advice to raise that."""

    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Or raise the budget.")
        self.why = why


class Budget:
    """`progress` is called now and then with the steps spent and the place being worked on. It may raise to give up."""

    def __init__(self, steps: int = DEFAULT_BUDGET, progress: Callable[[int, str], object] | None = None) -> None:
        self.steps = steps
        self.spent = 0
        self.place = "the dice"
        self._progress = progress
        self._next_stop = min(steps, _PROGRESS_EVERY)
        self._most_states = 0, ""
        self._heft = 1  # What a step counts for, which grows with the digits of the weights last seen.

    def spend(self, steps: int) -> None:
        self.spent += steps * self._heft
        if self.spent > self._next_stop:
            if self.spent > self.steps:
                states, place = self._most_states
                where = f"; the states piled up to {states:,} in {place}" if states > 1000 else ""
                raise BudgetError(
                    f"These odds take more than the budget of {self.steps:,} steps, which ran out in {self.place}"
                    f"{where}. {_ADVICE}"
                )
            self._next_stop = min(self.steps, self.spent + _PROGRESS_EVERY)
            if self._progress:
                self._progress(self.spent, self.place)

    def check_states(self, states: int) -> None:
        if states > self._most_states[0]:
            self._most_states = states, self.place
        if states * self._heft > MOST_STATES:
            most = f"{MOST_STATES // self._heft:,} states at once{' with fractions this long' * (self._heft > 1)}"
            raise OddsLimitError(
                f"These odds need more than {most}, the most allowed. They piled up in {self.place}. {_ADVICE}"
            )

    def check_denominator(self, base: int, power: int = 1) -> None:
        if base < _SHORT and power == 1:
            self._heft = 1
            return
        digits = log10(base) * min(power, 10**9)
        self._heft = 1 + int(digits) // _DIGITS_PER_STEP
        if digits >= MOST_DENOMINATOR_DIGITS:
            raise OddsLimitError(
                f"These odds need fractions of more than {MOST_DENOMINATOR_DIGITS:,} digits, the most allowed, "
                f"in {self.place}. Try fewer dice or fewer rounds."
            )
