"""Exact odds from plainly written rules, against dyce staged as an expert would stage it."""

import gc
from fractions import Fraction
from functools import cache
from math import prod
from types import SimpleNamespace

import peers
from measuring import Ratio, best_times, freshly_loaded

QUESTIONS = {
    "contest": lambda odds: odds.contest(),
    "attack": lambda odds: odds.attack(skill=14, of="injury"),
    "sweep": lambda odds: [odds.attack(skill=skill, of="injury") for skill in range(3, 21)][-1],
    "keep": lambda odds: odds.keep(),
    "big_sum": lambda odds: odds.big_sum(),
    "burst": lambda odds: odds.burst(),
    "duel": lambda odds: odds.duel(),
}


def ratios():
    caches = [each for each in gc.get_objects() if type(each) is type(cache(id))]
    loaded = SimpleNamespace()

    def forget():
        loaded.odds = freshly_loaded("attack.rules").odds
        for each in caches:
            each.cache_clear()

    found = []
    for work, ask in QUESTIONS.items():
        forget()
        theirs = peers.ODDS[work]()
        assert dict(ask(loaded.odds).items()) == {k: Fraction(n, theirs.total) for k, n in theirs.items() if n}, work
        found.append(best_times([lambda ask=ask: ask(loaded.odds), peers.ODDS[work]], before=forget))
        yield Ratio(f"odds: {work}", "dyce", *found[-1], 1 / 2)
    yield Ratio("odds: geometric mean", "dyce", *(prod(t) ** (1 / len(t)) for t in zip(*found, strict=True)), 1 / 8)
