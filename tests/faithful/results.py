"""Looks for a situation in which two packages give different results. It knows only their public types."""

import inspect
from collections.abc import Mapping, Sequence
from enum import Enum
from random import Random
from types import UnionType
from typing import Union, get_args, get_origin, get_type_hints

IDLE_RULE = "rule idle_rule = 0\n"  # Every function checks the facts that it is given, and this one does no more.
_TRIES = 40
_WHOLES = [*range(1, 7)] * 3 + [-1, 0, 0, 8, 9, 10, 10, 12, 12, 15, 20, 50]
_VALUES = {"int": _WHOLES, "bool": [False, True], "str": ["it", "Axe", "long sword"], "Dice": ["1d6", "2d6+1", "1d3"]}


class Situations:
    def __init__(self, package, random):
        self.package, self.random, self.facts = package, random, {}
        for name, type in get_type_hints(package.Facts).items():
            values = [self.value(type) for _ in range(12)]
            self.facts[name] = [each for each in values if _outcome(package, "idle_rule", [], {name: each}, 0) == 0]

    def tell_apart(self, other, name, words):
        """A call that `other` answers differently, or None. The facts among `words` are the likeliest to matter."""
        name = name.lower() if hasattr(self.package, name.lower()) else f"{name.lower()}_"
        function, random = getattr(self.package, name), self.random
        types = get_type_hints(function)
        parameters = [each for each in inspect.signature(function).parameters.values() if each.kind < each.KEYWORD_ONLY]
        needed = []
        for seed in range(_TRIES):
            least = sum(each.default is each.empty for each in parameters)
            given = [each.name for each in parameters[: random.randint(least, len(parameters))]]
            arguments = [
                min(self.value(types[each]), 2) if each == "fuel" else self.value(types[each]) for each in given
            ]
            share = random.choice([0, 0.03, 0.3])
            facts = {
                fact: random.choice(values)
                for fact, values in self.facts.items()
                if values and (fact in needed or random.random() < (0.5 if fact in words else share))
            }
            old, new = (_outcome(package, name, arguments, facts, seed) for package in (self.package, other))
            if ("LimitError",) in (old, new):  # A loop without end takes long to find out, and shows little.
                return None
            if old != new:
                return f"{name}(*{arguments}, **{facts}) gave {old}, then {new}"
            if isinstance(old, tuple) and old[:1] == ("MissingFact",):
                needed.append(old[1])
        return None

    def value(self, type):
        """As plain data, which any package takes."""
        pick = self.random.choice
        if get_origin(type) in (Union, UnionType):
            arms = get_args(type)
            if any(getattr(arm, "__name__", "") in ("Fraction", "Quantity") for arm in arms):
                return pick([pick(_WHOLES), f"{pick(_WHOLES)}/4"])
            return self.value(arms[0])
        if get_origin(type) in (tuple, list, Sequence):
            return [self.value(get_args(type)[0]) for _ in range(pick([0, 1, 1, 2, 3]))]
        if get_origin(type) and issubclass(get_origin(type), Mapping):
            return self.value(get_args(type)[1])  # One value stands for all the members.
        if issubclass(type, Enum):
            return pick([*type]).value
        if hasattr(type, "_fields"):
            fields = get_type_hints(type).items()
            return {n: self.value(t) for n, t in fields if n not in type._field_defaults or self.random.random() < 0.2}
        return pick(_VALUES.get(type.__name__, _WHOLES))


def _outcome(package, name, arguments, facts, seed):
    try:
        return _plain(getattr(package, name)(*arguments, rng=Random(seed), **facts))
    except package.MissingFact as missing:
        return "MissingFact", missing.name
    except package.RuleError as error:
        return (type(error).__name__,)
    except TypeError:  # A mutation took a parameter away.
        return ("TypeError",)


def _plain(value):
    if hasattr(value, "_asdict") or isinstance(value, Mapping):
        parts = value if isinstance(value, Mapping) else value._asdict()
        return {str(name): _plain(part) for name, part in parts.items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, Enum) or hasattr(value, "bonus") or hasattr(value, "amount") else value
