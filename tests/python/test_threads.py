"""A package serves many threads at once, and a bot that runs for months."""

import gc
import random
import sys
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rulewright

SKIRMISH = Path(__file__).parents[1] / "examples" / "skirmish.rules"


def test_threads_get_what_one_thread_would(tmp_path):
    # A copy with its own text is a package that nothing has warmed up, so the threads race to fill its tables.
    (tmp_path / "skirmish.rules").write_text(SKIRMISH.read_text() + "# threads\n")
    shared, alone = rulewright.load(tmp_path / "skirmish.rules"), rulewright.load(SKIRMISH)

    def play(package, seed):
        facts = {"skill": 10 + seed % 9, "distance": f"{seed} ft", "damage": f"{1 + seed % 4}d6"}
        volley = package.empty_the_gun(10, rng=random.Random(seed), **facts)
        trace = package.explain.shoot(rng=random.Random(seed), **facts)
        return tuple(volley), str(trace), dict(package.odds.shoot(of="injury", **facts))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(lambda seed: play(shared, seed), range(120)))
    finally:
        sys.setswitchinterval(interval)
        rulewright.unload(shared)
    assert together == [play(alone, seed) for seed in range(120)]


def test_memory_stops_growing_however_many_different_questions_come():
    package, rng = rulewright.load(SKIRMISH), random.Random(1)

    def serve(numbers):
        for n in numbers:
            package.shoot(skill=n, distance=f"{n % 5000} ft", aim_turns=n, damage=f"2d6+{n}", rng=rng)
            package.burst_hits(2, n)
            if n % 100 == 0:
                package.odds.shoot(skill=n, damage=f"1d{n}" if n < 300 else f"1d6+{n}", of="injury")
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()  # Before the caches fill, or one that is reallocated later would count as new memory.
    try:
        serve(range(1, 4500))  # Enough to fill every cache.
        earlier, later = serve(range(4500, 5600)), serve(range(5600, 6600))
    finally:
        tracemalloc.stop()
    assert later - earlier < 1000 * 8  # Keeping as much as a pointer for each question would be more.


def test_an_unloaded_package_is_freed(tmp_path):
    (tmp_path / "game.rules").write_text(
        "choice Side: heads, tails\nrule toss = if roll 1d2 = 1 then heads else tails\n"
    )
    package = rulewright.load(tmp_path / "game.rules")
    assert len(package.odds.toss()) == 2
    function = weakref.ref(package.toss)
    rulewright.unload(package)
    del package
    gc.collect()
    assert function() is None
