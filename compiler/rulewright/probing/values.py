"""Draws values that a player might give, and varies them.

A value is plain: a number in its type's unit, a bool, text (also for a member or dice), None, a tuple for a list, or a
dict for a record or a value by member. A record leaves out the fields that are at their defaults.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple, TypeVar

from rulewright import model
from rulewright.play.targets import slots_of
from rulewright.probing.mentions import Mentions, plain_constant
from rulewright.runtime.values import tidy

_T = TypeVar("_T")

Pick = Callable[[int], int]  # Chooses a number from 0 up to, but not including, its argument.
Path = tuple[str | int, ...]

ORDINARY = 60  # No number past this is drawn, unless the rules mention it.

_SMALL = (*range(21), 0, 0, 1, 1, 2, 3, 10, 12, -1, -1, -2, -3, -5, -10, 25, 30, 50)
_FRACTIONS = (Fraction(1, 2), Fraction(3, 2), Fraction(1, 4), Fraction(5, 2), Fraction(-1, 2))
_DICE = ("1d6", "2d6", "3d6", "1d6+1", "2d6+2", "1d6-3", "1d4", "1d8", "1d20", "6d6", "1", "0", "1d6+1d4")
_LENGTHS = (0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 12)
_DEEPEST = 4


class Leaf(NamedTuple):
    """A value that has no parts, and where it is."""

    path: Path
    name: str
    type: model.Type
    value: Any


class Values:
    def __init__(self, rules: model.RuleSet) -> None:
        self.rules, self._mentions = rules, Mentions(rules)
        self._pools: dict[tuple[str, model.Type], list[Sequence[Any]]] = {}
        self._usual: dict[int, Any] = {}

    def drawn(self, name: str, type: model.Type, pick: Pick, depth: int = 0) -> Any:
        if type.item:
            length = one_of(_LENGTHS, pick) if depth < _DEEPEST else 0
            items = [self.drawn(name, type.item, pick, depth + 2) for _ in range(length)]
            return tuple(items[:1] * length if length > 1 and pick(6) == 5 else items)
        if type.entry:
            usual, slots = self.drawn(name, type.entry, pick, depth + 1), slots_of(self.rules, type)
            return {s.name: self.drawn(name, s.type, pick, depth + 1) if pick(4) == 3 else usual for s in slots}
        if type.kind != "record":
            return one_of(one_of(self.pools(name, type), pick), pick)
        if (known := self._mentions.records.get(type.name)) and pick(2):
            return one_of(known, pick)
        slots = slots_of(self.rules, type)
        extra = [one_of(slots, pick).name for _ in range(pick(7) if slots and depth < _DEEPEST else 0)]
        return {s.name: self.drawn(s.name, s.type, pick, depth + 1) for s in slots if not s.default or s.name in extra}

    def varied(self, name: str, type: model.Type, value: Any, pick: Pick) -> Any:
        """The value with one part changed."""
        if value is None or not pick(8):
            may_be_nothing = type.optional and type.kind not in ("text", "list")  # Those cannot be typed as nothing.
            return None if may_be_nothing and not pick(4) else self.drawn(name, type, pick)
        if type.item and value:
            at, way = pick(len(value)), pick(6)
            if way > 2 or len(value) > _LENGTHS[-1]:
                return put(value, (at,), self.varied(name, type.item, value[at], pick))
            return (value[:at] + value[at + 1 :], (*value, value[at]), (*value, self.drawn(name, type.item, pick)))[way]
        if isinstance(value, dict) and (slots := slots_of(self.rules, type)):
            slot = one_of(slots, pick)
            part = self.varied(name if type.entry else slot.name, slot.type, value.get(slot.name), pick)
            return value | {slot.name: part}
        if type.is_numeric and not pick(3) and fits(type, near := value + one_of((1, -1, 2, -2), pick)):
            return near
        return not value if type.kind == "yes/no" else self.drawn(name, type, pick)

    def usual(self, subject: model.Slot | model.Fact) -> Any:
        """Its default, or None if that is not a constant."""
        if id(subject) not in self._usual:
            known = subject.default and model.constant_of(subject.default, self.rules.items)
            self._usual[id(subject)] = plain_constant(known) if known else None
        return self._usual[id(subject)]

    def leaves(self, name: str, type: model.Type, value: Any, path: Path) -> Iterator[Leaf]:
        if isinstance(value, tuple):
            for place, item in enumerate(value):
                yield from self.leaves(name, type.items, item, (*path, place))
        elif isinstance(value, dict):
            for slot in (slot for slot in slots_of(self.rules, type) if slot.name in value):
                own = name if type.entry else slot.name
                yield from self.leaves(own, slot.type, value[slot.name], (*path, slot.name))
        elif value is not None:
            yield Leaf(path, name, type, value)

    def pools(self, name: str, type: model.Type) -> list[Sequence[Any]]:
        """For a type without parts: sets of values, each as likely as another to be drawn from."""
        if (key := (name, type)) not in self._pools:
            self._pools[key] = [pool for pool in self._made(name, type) if pool] or [[type.low]]
        return self._pools[key]

    def is_far_fetched(self, leaf: Leaf) -> bool:
        """Whether it is a number larger than any that would be drawn for its name."""
        if not leaf.type.is_numeric or abs(leaf.value) <= ORDINARY:
            return False
        return all(abs(leaf.value) > abs(each) for pool in self.pools(leaf.name, leaf.type) for each in pool)

    def _made(self, name: str, type: model.Type) -> list[Sequence[Any]]:
        if type.kind == "choice":
            return [[member.name for member in self.rules.choices[type.name].members]]
        said = self._mentions.of(name, type)
        if not type.is_numeric:
            usual = {"yes/no": (False, True), "dice": _DICE, "text": ("other",)}.get(type.kind, (None,))
            if type.kind == "dice":
                usual = (*usual, *self._mentions.exploding)
            return [usual] if type.kind == "yes/no" else [said, said, usual]
        ends = [end for end in (type.low, type.high) if end is not None]
        steps = (0, 1, -1) if type.kind == "whole" else (0, 1, -1, 0, Fraction(1, 2), Fraction(-1, 2))
        said = [end for value in said for end in (floor(value), ceil(value))] if type.kind == "whole" else said
        pools: list[Sequence[Any]] = [
            _SMALL if type.kind == "whole" else (*_SMALL, *_FRACTIONS),
            [tidy(value + step) for value in (*said, *ends) for step in steps],
            ends,
        ]
        if len(ends) == 2:
            pools.append(range(ceil(ends[0]), floor(ends[1]) + 1, 1 + int(ends[1] - ends[0]) // 200))
        # A range such as `0 to 1000000000000` only says that there is no limit.
        kept = [[value for value in pool if fits(type, value)] for pool in pools]
        return [[value for value in pool if abs(value) <= 10**9] for pool in kept] if any(kept) else [ends]


def fits(type: model.Type, number: model.Number) -> bool:
    is_within = (type.low is None or number >= type.low) and (type.high is None or number <= type.high)
    return is_within and (type.kind != "whole" or number.denominator == 1)


def one_of(options: Sequence[_T], pick: Pick) -> _T:
    return options[pick(len(options))]


def put(whole: Any, path: Path, part: Any) -> Any:
    """A copy with `part` in the place that `path` leads to."""
    if not path:
        return part
    step: Any = path[0]
    part = put(whole[step], path[1:], part)
    return whole | {step: part} if isinstance(whole, dict) else (*whole[:step], part, *whole[step + 1 :])
