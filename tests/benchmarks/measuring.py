"""Times several ways of doing one thing, in turns, so that all of them meet the same load."""

import gc
import time
from pathlib import Path
from typing import NamedTuple

import rulewright
from rulewright.python.loading import unload_package


class Ratio(NamedTuple):
    work: str
    against: str
    ours: float
    theirs: float
    most: float  # The target: ours over theirs is at most this.

    @property
    def value(self):
        return self.ours / self.theirs


def best_times(ways, calls=1, rounds=15, before=None):
    """The least CPU time of one call of each way. `before` runs ahead of each timing, to empty any caches."""
    best = [float("inf")] * len(ways)
    for _ in range(rounds):
        for place, way in enumerate(ways):
            if before:
                before()
            gc.collect()
            start = time.process_time()
            for _ in range(calls):
                way()
            best[place] = min(best[place], (time.process_time() - start) / calls)
    return best


def freshly_loaded(name):
    """A package that has answered nothing yet. Rules that are loaded twice would share one."""
    path = Path(__file__).with_name(name)
    unload_package(rulewright.load(path))
    return rulewright.load(path)
