"""Generated resolvers against unchecked Python written by hand, and against a decision table in zen-engine."""

import random

import peers
from measuring import Ratio, best_times, freshly_loaded


def ratios():
    rules, table = freshly_loaded("attack.rules"), peers.zen_lookup()
    distances = [random.Random(seed).randrange(1, 10 ** (1 + seed % 5)) for seed in range(200)]

    def by_zen(distance):
        return table({"distance": distance})["result"]["penalty"]

    ways = [lambda way=way: list(map(way, distances)) for way in (rules.lookup, peers.lookup, by_zen)]
    assert ways[0]() == ways[1]() == ways[2]()
    ours, by_hand = (time / len(distances) for time in best_times(ways[:2], calls=5, rounds=300))
    yield Ratio("lookup", "by hand", ours, by_hand, 2)
    yield Ratio("lookup", "zen-engine", ours, best_times(ways[2:])[0] / len(distances), 1 / 20)

    def given_facts(way):
        return lambda: way(skill=14, distance=27, aimed=True, braced=True, dark=True, posture="prone")

    ways = [given_facts(rules.stack), given_facts(peers.stack)]
    assert ways[0]() == ways[1]()
    yield Ratio("stack", "by hand", *best_times(ways, calls=500, rounds=300), 2.5)

    def attacking(way):
        return lambda: way(skill=14, distance=5, aimed=True, dodge=9, dr=2)

    ways = [attacking(rules.attack), attacking(peers.attack)]
    ours, theirs = (sum(injury(way()) for _ in range(50_000)) for way in ways)
    assert abs(ours / theirs - 1) < 0.05
    yield Ratio("attack", "by hand", *best_times(ways, calls=500, rounds=300), 3)


def injury(outcome):
    return getattr(outcome, "injury", outcome)
