"""Exact odds from plainly written rules, against dyce and icepool staged as an expert would stage them."""

import gc
import warnings
from fractions import Fraction
from functools import cache
from math import prod

import dyce
import icepool
from measuring import Ratio, best_times

warnings.simplefilter("ignore")  # dyce calls `expand` experimental.

SKILLS = range(3, 21)
ATTACK = {"aim": 1, "armor": 2, "damage_type": "cutting"}


def exact(counts):
    total = sum(counts.values())
    return {outcome: Fraction(count, total) for outcome, count in counts.items() if count}


def exact_of(odds):
    return dict(odds.items())


def injury(is_head, damage):
    through = max(damage - 2, 0)
    return through * 3 if is_head else through * 3 // 2


def shots_in(total):
    """Each peer adds up shots as one whole number, with a digit in base 7 for each thing that is counted."""
    return total % 7, total // 7 % 7, total // 49 % 7, total // 343 >= 2


class Dyce:
    def contest(self):
        three = 3 @ dyce.H(6)
        return exact(three - three + 2)

    def attacks(self, skills):
        three = 3 @ dyce.H(6)
        wound = three.le(5).apply(injury, 2 @ dyce.H(6) + 1) * three.gt(8)
        return [exact(wound * three.le(skill + 1)) for skill in skills]

    def best_three(self):
        return exact((10 @ dyce.P(10)).at(slice(-3, None)))

    def hundred_dice(self):
        return exact(100 @ dyce.H(6))

    def six_shots(self):
        harm = dyce.H({1: 1, 7: 2, 49: 3})
        shot = dyce.expand(lambda die: harm if die.outcome >= 4 else 343 * (die.outcome == 1), dyce.H(6))
        return exact((6 @ shot).apply(shots_in))

    def duel(self):
        three = 3 @ dyce.H(6)
        ours, theirs = ((dyce.H(6) * three.le(skill)).lowest_terms() for skill in (12, 11))

        @cache
        def wins(own, other):
            # The round in which both miss is left out, which solves the loop.
            chance = sum(
                a * b * (1 if dealt >= other else 0 if taken >= own else wins(own - taken, other - dealt))
                for dealt, a in ours.items()
                for taken, b in theirs.items()
                if dealt or taken
            )
            return Fraction(chance, ours.total * theirs.total - ours[0] * theirs[0])

        return {True: wins(12, 12), False: 1 - wins(12, 12)}


class Icepool:
    def contest(self):
        three = 3 @ die(6)
        return exact(three - three + 2)

    def attacks(self, skills):
        three = 3 @ die(6)
        wound = (three > 8).if_else(icepool.map(injury, three <= 5, 2 @ die(6) + 1), 0)
        return [exact((three <= skill + 1).if_else(wound, 0)) for skill in skills]

    def best_three(self):
        return exact(die(10).highest(10, 3))

    def hundred_dice(self):
        return exact(100 @ die(6))

    def six_shots(self):
        harm = icepool.Die({1: 1, 7: 2, 49: 3})
        shot = die(6).map(lambda face: harm if face >= 4 else 343 * (face == 1))
        return exact((6 @ shot).map(shots_in))

    def duel(self):
        three = 3 @ die(6)
        ours, theirs = ((three <= skill).if_else(die(6), 0).simplify() for skill in (12, 11))

        def fight(state, dealt, taken):
            own, other = state
            if own <= 0 or other <= 0:
                return state
            return (1, 0) if dealt >= other else (0, 1) if taken >= own else (own - taken, other - dealt)

        return exact(icepool.Die([(12, 12)]).map(fight, ours, theirs, repeat="inf", star=False).marginals[0] > 0)


def die(sides):
    """A new die each time, since icepool keeps its sums on the die."""
    return icepool.Die(range(1, sides + 1))


def ratios(rules):
    odds = rules.odds

    def attacks(skills):
        return [exact_of(odds.attack(skill=skill, of="injury", **ATTACK)) for skill in skills]

    questions = {
        "a 3d6 contest": (lambda: exact_of(odds.contest(12, 10)), lambda peer: peer.contest()),
        "an attack's injury": (lambda: attacks([12]), lambda peer: peer.attacks([12])),
        "the attack over 18 skills": (lambda: attacks(SKILLS), lambda peer: peer.attacks(SKILLS)),
        "10d10kh3": (lambda: exact_of(odds.best_three()), lambda peer: peer.best_three()),
        "100d6": (lambda: exact_of(odds.hundred_dice()), lambda peer: peer.hundred_dice()),
        "six shots, with out of ammo": (lambda: exact_of(odds.six_shots(4, 3)), lambda peer: peer.six_shots()),
        "a duel from 12 hit points": (lambda: exact_of(odds.duel(12, 12, of="won")), lambda peer: peer.duel()),
    }
    peers = {"dyce": Dyce(), "icepool": Icepool()}
    caches = [each for each in gc.get_objects() if type(each) is type(cache(id))]
    found = {name: [] for name in peers}
    for work, (ours, theirs) in questions.items():
        ways = [ours, *(lambda peer=peer, theirs=theirs: theirs(peer) for peer in peers.values())]
        assert ways[0]() == ways[1]() == ways[2](), work
        own, *others = best_times(ways, before=lambda: [each.cache_clear() for each in caches])
        for name, time in zip(peers, others, strict=True):
            found[name].append((own, time))
            yield Ratio(f"odds: {work}", name, own, time, 1)
    for name, pairs in found.items():
        own, time = (prod(times) ** (1 / len(times)) for times in zip(*pairs, strict=True))
        yield Ratio("odds: geometric mean", name, own, time, 1 / 3)
