"""How long a person is kept waiting for odds, before a rougher method is tried."""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from time import monotonic

from rulewright.runtime.odds.asking import Approximation

_SECONDS = {"exact": 3.0, "floating point": 4.0, "sampled": 3.0}
_FEWEST_SECONDS = 0.3


class Patience(Approximation):
    """A method that runs out of time gets less for the next question, so that a hard sweep does not drag on.

    Without `is_hurried`, the exact method has as long as its budget lasts.
    """

    def __init__(self, seed: int = 0, is_hurried: bool = True) -> None:
        super().__init__(seed=seed)
        self._seconds = _SECONDS if is_hurried else _SECONDS | {"exact": inf}

    def timer(self, method: str) -> Callable[[], bool]:
        seconds = self._seconds[method]
        due = monotonic() + seconds

        def is_late() -> bool:
            if monotonic() < due:
                return False
            self._seconds = self._seconds | {method: max(seconds / 3, _FEWEST_SECONDS)}
            return True

        return is_late
