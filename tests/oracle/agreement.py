"""Checks one generated program: the resolver against the interpreter and `explain`, and the odds against both."""

import heapq
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import count, product
from math import prod
from random import Random

from oracle import interpreter
from oracle.expressions import MAYBE, Expressions, entry_type
from oracle.interpreter import Failed, Group, Interpreter, chances
from oracle.tree import Kind, Program

_MOST_THROWS = 150
_BUDGET = 30_000
_CUT_OFF = Fraction(1, 10**11)


def check_item(package, program, item, random, reached):
    """Counts in `reached` what the resolutions did, and how far the odds could be checked."""
    for _ in range(8):
        given = check_resolving(package, program, item, random, reached)
    how_far = check_odds(package, item, given)
    reached[f"odds {how_far}"] += 1
    reached["odds of a hand exact"] += how_far == "exact" and item.name.startswith("deal")


def check_resolving(package, program, item, random, reached):
    """Tries one random situation, and gives it."""
    arguments = _arguments(program, item, random)
    given = {name: _as_input(value) for name, value in arguments.items()}
    resolve, explain, rolls = getattr(package, item.name), getattr(package.explain, item.name), []
    met = Counter()

    def throw(group):
        faces = chances(group.die)
        rolls.append(sum(group.kept(random.choices([*faces], [*map(float, faces.values())], k=group.count))))
        return rolls[-1]

    expected = _outcome(package, lambda: Interpreter(program, throw, met).call(item.name, arguments, {}))
    ending = expected[expected[0] == "error"] if isinstance(expected, Failure) else "result"
    reached.update(["resolutions", ending, *+met])
    resolved = _outcome(package, lambda: resolve(rolls=rolls, **given))
    explained = _outcome(package, lambda: explain(rolls=rolls, **given).value)
    note = f"{item.name} with {given} and rolls {rolls}"
    assert explained == resolved, note
    if resolved == ("limit",) or expected == ("unsettled",):  # The interpreter knows no limits.
        return given
    if isinstance(expected, Failure):
        if expected[0] != "forbidden" and isinstance(resolved, Failure) and resolved[0] == "dice":
            # The dice of one argument may be asked for ahead of the failure of an earlier one.
            assert isinstance(_outcome(package, lambda: resolve(rolls=rolls, rng=Random(0), **given)), Failure), note
            return given
        # The words of an error are not promised, but the reasons of a refusal and the name of a missing fact are.
        assert isinstance(resolved, Failure), (note, resolved, expected)
        assert resolved == expected or resolved[0] == expected[0] == "error", (note, resolved, expected)
        return given
    assert resolved == expected, (note, resolved, expected)
    trace = explain(rolls=rolls, **given)
    assert trace.rolls == rolls and isinstance(str(trace), str), note
    assert item.type != "whole" or type(trace.value) is int, note

    seed = random.random()
    seeded = _outcome(package, lambda: resolve(rng=Random(seed), **given))
    assert seeded == _outcome(package, lambda: explain(rng=Random(seed), **given).value), note
    if not isinstance(seeded, Failure):
        thrown = iter(explain(rng=Random(seed), **given).rolls)
        replay = _outcome(package, lambda: Interpreter(program, lambda _: next(thrown)).call(item.name, arguments, {}))
        assert replay in (seeded, ("unsettled",)), note
    return given


def check_odds(package, item, given):
    """Where there are too many throws to list, the likeliest still bound each chance from both sides."""
    listed, failures, rest = every_throw(package, lambda rolls: getattr(package, item.name)(rolls=rolls, **given))
    sampled = _samples(package, item, given) if rest else []
    for of in [None, *(slot.name for slot in item.results if item.type == item.name)]:
        note = f"odds of {item.name}.{of} with {given}"
        try:
            odds = getattr(package.odds, item.name)(of=of, budget=_BUDGET, **given)
        except package.LimitError:
            return "too large"
        except package.RuleError as error:
            assert rest or failures, (note, error)
            assert rest or failures != {"forbidden"} or isinstance(error, package.Forbidden), (note, error)
            continue
        assert "forbidden" not in failures, note
        expected, found = Counter(), Counter()
        for value, chance in listed.items():
            expected[plain(getattr(value, of) if of else value)] += chance
        for value, chance in odds.items():
            found[plain(value)] += chance
        if not rest and not failures:
            assert found == expected and not odds.unresolved, (note, found, expected)
        assert all(found[value] + _CUT_OFF >= chance for value, chance in expected.items()), (note, found, expected)
        assert all(found[plain(getattr(value, of) if of else value)] for value in sampled), (note, found, sampled)
        assert 0 <= odds.unresolved < _CUT_OFF, (note, float(odds.unresolved))
    return "fails" if failures else "bounded" if rest else "exact" if len(listed) > 1 else "certain"


def _samples(package, item, given):
    """Whole resolutions, which reach deeper than the likeliest throws do."""
    values = []
    for seed in range(20):
        with suppress(package.RuleError):
            values.append(getattr(package, item.name)(rng=Random(seed), **given))
    return values


def every_throw(package, resolve):
    """The chance of each value, the kinds of failure that were met, and the chance of the throws not tried."""
    values, failures, order = Counter(), set(), count()
    waiting = [(Fraction(-1), next(order), ())]
    for _ in range(_MOST_THROWS):
        if not waiting:
            break
        chance, _, rolls = heapq.heappop(waiting)
        try:
            values[resolve(rolls)] -= chance
        except package.MissingRoll as missing:
            for total, share in _totals(missing.dice).items():
                heapq.heappush(waiting, (chance * share, next(order), (*rolls, total)))
        except package.RuleError as error:
            failures.add("forbidden" if isinstance(error, package.Forbidden) else "error")
    return values, failures, 1 - sum(values.values())


class Failure(tuple):
    pass


def _outcome(package, work):
    try:
        return plain(work())
    except Failed as failed:
        return Failure(failed.args)
    except package.Forbidden as error:
        return Failure(("forbidden", *error.reasons))
    except package.LimitError:
        return Failure(("limit",))
    except package.MissingRoll as missing:
        return Failure(("dice", missing.dice, missing.purpose))  # Only `explain` can also say during what.
    except package.MissingFact as missing:
        return Failure(("missing", missing.name))
    except package.RuleError as error:
        return Failure(("error", str(error)))


def plain(value):
    """One form for the values of both the interpreter and a package."""
    if hasattr(value, "_asdict") or isinstance(value, Mapping):
        fields = value if isinstance(value, Mapping) else value._asdict()
        return tuple(sorted((getattr(name, "value", name), plain(part)) for name, part in fields.items()))
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, Kind):
        return value.name
    if hasattr(value, "amount"):
        return value.to("yd").amount
    return value if value is None or type(value) in (int, Fraction) else str(value)


def _arguments(program, item, random):
    slots = [slot for slot in item.parameters if not (slot.default or slot.is_fact or slot.name == "total")]
    slots += [slot for slot in (*item.parameters, *program.facts.values()) if random.random() < 0.4]
    make, value = Expressions(random, Program(columns=program.columns)).literal, Interpreter(program, None).value
    arguments = {slot.name: value(make(slot.type if slot.type != MAYBE else "whole"), {}, {}) for slot in slots}
    for slot in slots:
        if entry := entry_type(slot.type):
            least = 1 if slot.name in program.facts else len(program.members)
            members = random.sample(program.members, random.randint(least, len(program.members)))
            arguments[slot.name] = {kind.name: value(make(entry), {}, {}) for kind in members}
    return arguments | ({"fuel": random.randint(0, 2)} if "fuel" in arguments else {})


def _as_input(value):
    if isinstance(value, dict):
        return {name: f"{part} yd" if name == "reach" else _as_input(part) for name, part in value.items()}
    if isinstance(value, tuple):
        return list(map(_as_input, value))
    return plain(value) if isinstance(value, Kind | interpreter.Dice) else value


@cache
def _totals(dice):
    number, die, keep = re.fullmatch(r"(\d*)d(.+?)([kd][hl]\d+)?", dice).groups("")
    group, totals = Group(int(number or 1), die, keep), Counter()
    for faces in product(chances(die), repeat=group.count):
        totals[sum(group.kept(faces))] += prod(map(chances(die).get, faces))
    return totals
