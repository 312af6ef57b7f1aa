"""Dice as values: groups of like dice and a bonus. They can be added, scaled, printed, read from text and thrown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Final, NamedTuple

from .errors import MOST_DICE, MOST_SIDES, MOST_WRITTEN_DIGITS, LimitError, RuleError

_GROUP = re.compile(r"([0-9]*)d(?:([0-9]+|%|f)(?:k([hl])([0-9]+)|(!))?)?")
_TERM = re.compile(rf"([+-]?)(?:({_GROUP.pattern})(?:x(?P<scale>[0-9]+))?|(?P<bonus>[0-9]+))")
_SCALED = re.compile(r"\(([^()]+)\)x([0-9]+)")
_TYPED = str.maketrans("−–—‒‑×*", "-----xx")
_D66 = tuple(10 * tens + ones for tens in range(1, 7) for ones in range(1, 7))
_MOST_LISTED_THROWS = 8000


class Group(NamedTuple):
    """Like dice that are thrown together."""

    number: int
    sides: int
    kind: str = ""  # "F" for Fudge dice, "66" for two dice read as digits, "!" where the top face rolls again.
    keep: int | None = None  # How many of the highest count; if negative, of the lowest.
    scale: int = 1

    @property
    def faces(self) -> Sequence[int]:
        return _D66 if self.kind == "66" else range(-1, 2) if self.kind == "F" else range(1, self.sides + 1)

    @property
    def counted(self) -> int:
        """How many dice go into the total."""
        return self.number if self.keep is None else min(abs(self.keep), self.number)

    def kept(self, faces: Iterable[int]) -> list[int]:
        """The faces that count, highest first."""
        ordered = sorted(faces, reverse=True)
        return ordered[len(ordered) - self.counted :] if (self.keep or 0) < 0 else ordered[: self.counted]

    def throw_one(self, random: Callable[[], float]) -> int:
        faces = self.faces
        total = face = faces[int(random() * len(faces))]
        while self.kind == "!" and face == self.sides:
            face = faces[int(random() * len(faces))]
            total += face
            if total > MOST_DICE * self.sides:
                raise LimitError(f"{self} exploded more than {MOST_DICE:,} times, the most dice in one roll.")
        return total

    def can_show(self, total: int) -> bool:
        """Whether the group, before it is scaled, can come to `total`."""
        dice = self.counted
        if self.kind == "!":
            return total >= dice and (dice > 1 and self.sides > 2 or self._can_explode_to(total))
        if self.kind == "66":
            return any(dice <= total - 10 * tens <= 6 * dice for tens in range(dice, 6 * dice + 1))
        return dice * self.faces[0] <= total <= dice * self.faces[-1]

    def _can_explode_to(self, total: int) -> bool:
        return (total - self.counted) % self.sides <= self.counted * (self.sides - 2)

    def __str__(self) -> str:
        keep = "" if self.keep is None else f"k{'l' if self.keep < 0 else 'h'}{abs(self.keep)}"
        number = "" if self.kind == "66" and self.number == 1 else self.number
        return f"{number}d{'F' if self.kind == 'F' else self.sides}{keep}{'!' if self.kind == '!' else ''}"


class Dice:
    """Dice that have not been rolled, such as `2d6+1`. Immutable."""

    __slots__ = ("bonus", "groups", "totals")

    def __init__(self, groups: tuple[Group, ...] = (), bonus: int = 0) -> None:
        if sum(group.number for group in groups) > MOST_DICE or len(groups) > MOST_DICE:
            raise LimitError(f"That is more than {MOST_DICE:,} dice, the most in one roll.")
        self.groups: Final = groups
        self.bonus: Final = bonus
        # For one small, unscaled group: the total of each equally likely throw. The first roll fills it in.
        self.totals: tuple[int, ...] = ()

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(text: str) -> Dice:
        """Reads `2d6+1`, `3D`, `d%`, `4dF`, `4d6kh3`, `d6!` or `1d6x10`. Raises ValueError for anything else."""
        if re.search(r"[0-9]\s+[0-9]", text):
            raise ValueError(f"{text!r} is not dice")
        plain = "".join(text.lower().translate(_TYPED).split())
        if re.search(f"[0-9]{{{MOST_WRITTEN_DIGITS + 1}}}", plain):
            raise LimitError(f"A number has at most {MOST_WRITTEN_DIGITS} digits.")
        if scaled := _SCALED.fullmatch(plain):
            return Dice.parse(scaled[1]) * int(scaled[2])
        groups: list[Group] = []
        bonus = position = 0
        while position < len(plain) or not position:
            term = _TERM.match(plain, position)
            if not term or (position and not term[1]) or term[2] == "d":
                raise ValueError(f"{text!r} is not dice")
            sign, position = -1 if term[1] == "-" else 1, term.end()
            if term["bonus"]:
                bonus += sign * int(term["bonus"])
            else:
                groups.append(_group(*term.group(3, 4, 5, 6, 7))._replace(scale=sign * int(term["scale"] or 1)))
        return Dice(tuple(groups), bonus)

    @property
    def count(self) -> int:
        if len({group.sides for group in self.groups}) > 1:
            raise RuleError(f"{self} has dice of several sizes, so it has no one count.")
        return sum(group.number for group in self.groups)

    @property
    def sides(self) -> int:
        sizes = {group.sides for group in self.groups}
        if len(sizes) != 1:
            raise RuleError(f"{self} does not have dice of one size, so it has no one number of sides.")
        return sizes.pop()

    @property
    def minimum(self) -> int:
        return -(-self).maximum

    @property
    def maximum(self) -> int:
        if any(group.kind == "!" and group.scale > 0 and group.number for group in self.groups):
            raise RuleError("Exploding dice have no limit to what they can show.")
        return self.bonus + sum(g.scale * g.counted * g.faces[-1 if g.scale > 0 else 0] for g in self.groups)

    def sized(self, number: int, sides: int | None = None) -> Dice:
        """`number` dice of the same kind as this one die, with other `sides` if they are given."""
        return _sized(self.groups[0], max(number, 0), sides)

    def __add__(self, other: Dice | int) -> Dice:
        if isinstance(other, int):
            return Dice(self.groups, self.bonus + other) if other else self
        return Dice(self.groups + other.groups, self.bonus + other.bonus)

    def __radd__(self, other: int) -> Dice:
        return self + other

    def __sub__(self, other: Dice | int) -> Dice:
        return self + -other

    def __rsub__(self, other: int) -> Dice:
        return -self + other

    def __neg__(self) -> Dice:
        return self * -1

    def __mul__(self, scale: int) -> Dice:
        groups = tuple(group._replace(scale=group.scale * scale) for group in self.groups)
        if any(abs(size).bit_length() > 3322 for size in (self.bonus * scale, *(group.scale for group in groups))):
            raise LimitError("These dice have been multiplied past 1,000 digits, the most in a number.")
        return Dice(groups, self.bonus * scale)

    __rmul__ = __mul__

    def __setattr__(self, name: str, value: object) -> None:
        # Parsed dice are shared, so a change would show in every rule. Plain slots read faster than properties.
        if name != "totals" and hasattr(self, name):
            raise AttributeError("Dice cannot be changed.")
        object.__setattr__(self, name, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dice) and self.bonus == other.bonus and self.groups == other.groups

    def __hash__(self) -> int:
        return hash((self.groups, self.bonus))

    def __reduce__(self) -> tuple[type[Dice], tuple[tuple[Group, ...], int]]:
        return Dice, (self.groups, self.bonus)

    def __repr__(self) -> str:
        return f"Dice.parse({str(self)!r})"

    def __str__(self) -> str:
        terms = [
            f"{'-' if group.scale < 0 else '+'}{group}{'' if abs(group.scale) == 1 else f'x{abs(group.scale)}'}"
            for group in self.groups
        ]
        if self.bonus or not terms:
            terms.append(f"{self.bonus:+}")
        return "".join(terms).removeprefix("+")


@lru_cache(maxsize=256)
def every_total(group: Group) -> tuple[int, ...]:
    """The total of each equally likely throw of a small group, so that one draw rolls it; empty for a large one."""
    if group.kind == "!" or not 0 < group.number < 14 or len(group.faces) ** group.number > _MOST_LISTED_THROWS:
        return ()
    throws = product(group.faces, repeat=group.number)
    return tuple(sorted(map(sum, throws if group.keep is None else map(group.kept, throws))))


def totals_of(dice: Dice) -> tuple[int, ...]:
    """The same for dice of one small group, with their bonus."""
    return tuple(total + dice.bonus for total in every_total(dice.groups[0]))


def _group(number: str, sides: str | None, end: str | None, keep: str | None, explodes: str | None) -> Group:
    kind = {"f": "F", "66": "66"}.get(sides or "", "")
    if (explodes and kind) or (end == "l" and not int(keep or 0)):
        raise ValueError("Only ordinary dice can explode, and at least one die must be kept")
    size = {"f": 3, "%": 100}.get(sides or "") or int(sides or 6)
    kept = None if keep is None else int(keep) * (-1 if end == "l" else 1)
    return _checked(Group(int(number or 1), size, explodes or kind, kept))


def _checked(group: Group) -> Group:
    if group.sides > MOST_SIDES:
        raise LimitError(f"A die has at most {MOST_SIDES:,} sides.")
    if group.sides < 1:
        raise RuleError("A die needs at least 1 side.")
    if group.sides == 1 and group.kind == "!":
        raise RuleError("A die with one side would explode for ever.")
    return group


@lru_cache(maxsize=1024)
def _sized(die: Group, number: int, sides: int | None) -> Dice:
    return Dice((_checked(die._replace(number=number, sides=die.sides if sides is None else sides)),))
