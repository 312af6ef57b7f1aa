"""What the code under probe reports to as it runs: where it has been, and how near it came to each threshold.

Each thing that can be seen has a number, which `sites` hands out. A threshold has three: below it, on it and above it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from rulewright.model import Number
from rulewright.runtime.errors import RuleError

_T = TypeVar("_T")
_MOST_WORK = 150_000
_MOST_PASSES = 1_200
_TESTS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class TooLong(Exception):
    """A try has used up its work. It may be endless, or only long."""


class Watch:
    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.seen: dict[int, Number] = {}  # With the least distance from the threshold, or else 0.
        self.passes: dict[int, int] = {}  # Of each loop, since it last began.
        self.work = 0

    def at(self, site: int, work: Callable[[], _T]) -> _T:
        """Works out a value. What stops that collects the sites that it passes through, innermost first."""
        self.seen[site] = 0
        self.work += 1
        try:
            if self.work > _MOST_WORK:
                raise TooLong
            return work()
        except (RuleError, TooLong) as error:
            sites_of(error).append(site)
            raise

    def look_up(self, site: int, search: Callable[[], int]) -> int:
        row = self.at(site, search)
        self.seen[site + 1 + row] = 0
        return row

    def mark(self, site: int) -> None:
        self.seen[site] = 0

    def begin(self, loop: int) -> None:
        self.passes[loop] = 0

    def again(self, loop: int, is_while: bool) -> None:
        self.passes[loop] = passes = self.passes[loop] + 1
        self.seen[loop + min(passes, 3) - 1] = 0
        self.work += 1
        if (is_while and passes > _MOST_PASSES) or self.work > _MOST_WORK:
            raise TooLong

    def near(self, site: int, value: Any, threshold: Any) -> Any:
        self.work += 1 if type(gap := value - threshold) is int else 5
        if gap:
            site, gap = (site + 2, gap) if gap > 0 else (site, -gap)
            if site not in self.seen or gap < self.seen[site]:
                self.seen[site] = gap
        else:
            self.seen[site + 1] = 0
        return value

    def compare(self, site: int, test: str, left: Any, right: Any) -> Any:
        return _TESTS[test](self.near(site, left, right), right)


def sites_of(error: Exception) -> list[int]:
    sites: list[int] = vars(error).setdefault("sites", [])
    return sites
