"""Generated resolvers against unchecked Python written by hand, and against a decision table in zen-engine."""

import json
import random
from bisect import bisect_left
from itertools import product

import zen
from measuring import Ratio, best_times

LIMITS = [base * 10**power for power in range(5) for base in (2, 3, 5, 7, 10, 15)]
PENALTIES = [-row for row in range(31)]
POSTURES = {"standing": 0, "kneeling": -2, "prone": -4}
THREE_DICE = sorted(map(sum, product(range(1, 7), repeat=3)))
DAMAGE = {"2d6+1": sorted(sum(faces) + 1 for faces in product(range(1, 7), repeat=2))}
LOCATIONS = [None] * 3 + ["head"] * 3 + ["arm"] * 3 + ["torso"] * 4 + ["leg"] * 6


def range_penalty(distance):
    return PENALTIES[bisect_left(LIMITS, distance)]


def shooting(
    skill,
    distance=2,
    aim=0,
    recoil=0,
    darkness=0,
    smoke=False,
    running=False,
    size=0,
    posture="standing",
    target_posture="standing",
):
    total = skill + range_penalty(distance) + min(aim, 3) - recoil - darkness
    if smoke:
        total -= 4
    total += size + POSTURES[posture] + POSTURES[target_posture]
    if aim == 0 and total < 8:
        total -= 4
    return min(total, 9) if running else total


def attack(rng, skill, distance=2, aim=0, dodge=8, armor=0, damage="2d6+1", damage_type="crushing"):
    draw = rng.random
    if THREE_DICE[int(draw() * 216)] > shooting(skill, distance, aim):
        return "missed", None, 0
    if THREE_DICE[int(draw() * 216)] <= dodge:
        return "dodged", None, 0
    location = LOCATIONS[THREE_DICE[int(draw() * 216)]]
    totals = DAMAGE[damage]
    through = max(totals[int(draw() * len(totals))] - armor, 0)
    if location == "head":
        return "hit", location, through * 3
    if damage_type == "cutting":
        return "hit", location, through * 3 // 2
    return "hit", location, through * 2 if damage_type == "impaling" and location == "torso" else through


def zen_engine():
    rules = [
        {"_id": str(row), "in": f"<= {LIMITS[row]}" if row < 30 else "", "out": str(penalty)}
        for row, penalty in enumerate(PENALTIES)
    ]
    inputs, outputs = [{"id": "in", "name": "", "field": "distance"}], [{"id": "out", "name": "", "field": "penalty"}]
    table = {"hitPolicy": "first", "inputs": inputs, "outputs": outputs, "rules": rules}
    nodes = [
        {"id": "request", "name": "request", "type": "inputNode"},
        {"id": "table", "name": "table", "type": "decisionTableNode", "content": table},
        {"id": "response", "name": "response", "type": "outputNode"},
    ]
    pairs = (("request", "table"), ("table", "response"))
    edges = [{"id": source, "sourceId": source, "targetId": target} for source, target in pairs]
    content = zen.ZenDecisionContent(json.dumps({"nodes": nodes, "edges": edges}))
    return zen.ZenEngine({"loader": lambda key: content})


def ratios(rules):
    engine = zen_engine()
    distances = [random.Random(seed).randrange(1, 10 ** (1 + seed % 6)) for seed in range(200)]

    def by_zen(distance):
        return engine.evaluate("range", {"distance": distance})["result"]["penalty"]

    ways = [lambda way=way: list(map(way, distances)) for way in (rules.range_penalty, range_penalty, by_zen)]
    assert ways[0]() == ways[1]() == ways[2]()
    ours, by_hand = (time / len(distances) for time in best_times(ways[:2], calls=100))
    yield Ratio("lookup in a 30-row step table", "by hand", ours, by_hand, 3)
    yield Ratio("lookup in a 30-row step table", "zen-engine", ours, best_times(ways[2:])[0] / len(distances), 1 / 20)

    def modifier(way):
        return lambda: way(skill=14, distance=35, aim=1, darkness=2, smoke=True, target_posture="kneeling")

    ways = [modifier(rules.shooting), modifier(shooting)]
    assert ways[0]() == ways[1]()
    yield Ratio("an 11-line modifier", "by hand", *best_times(ways, calls=10_000), 4)

    def whole_attack(way):
        rng = random.Random(1)
        return lambda: way(rng=rng, skill=16, distance=10, aim=1, armor=2, damage="2d6+1", damage_type="cutting")

    ways = [whole_attack(rules.attack), whole_attack(attack)]
    assert all(ways[0]() == ways[1]() for _ in range(2000))
    yield Ratio("a whole attack", "by hand", *best_times(ways, calls=10_000), 4)
