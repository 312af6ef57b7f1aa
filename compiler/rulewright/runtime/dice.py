"""Dice as values: groups of like dice and a bonus. They can be added, scaled, printed, read from text and thrown."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Final, NamedTuple

from .errors import MOST_DICE, MOST_SIDES, MOST_WRITTEN_DIGITS, LimitError, RuleError

_MARKS = re.compile(
    r"(?:r(?P<again>[or])(?P<test>[<>]?=?)(?P<face>[0-9]+))?(?P<explodes>!)?(?:(?P<end>k[hl]?|d[hl])(?P<few>[0-9]*))?"
)
_TERM = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<group>(?P<number>[0-9]*)d(?:(?P<sides>[0-9]+|%|f){_MARKS.pattern})?)"
    r"(?:x(?P<scale>[0-9]+))?|(?P<bonus>[0-9]+))"
)
_SCALED = re.compile(r"\(([^()]+)\)x([0-9]+)")
_TYPED = str.maketrans({**dict.fromkeys("−–—‒‑", "-"), "×": "x", "*": "x", "≤": "<=", "≥": ">="})
_D66 = tuple(10 * tens + ones for tens in range(1, 7) for ones in range(1, 7))
_MOST_LISTED_THROWS = 8000


class Reroll(NamedTuple):
    """Which faces of a die are thrown again: `once`, or else until another shows."""

    once: bool
    test: str  # "", "<=" or ">=".
    face: int

    def faces(self, sides: int) -> range:
        low, high = 1 if self.test == "<=" else self.face, sides if self.test == ">=" else self.face
        return range(max(low, 1), min(high, sides) + 1)

    def __str__(self) -> str:
        return f"r{'o' if self.once else 'r'}{self.test}{self.face}"


class Group(NamedTuple):
    """Like dice that are thrown together. Each is rerolled and then explodes, and some of those totals are kept."""

    number: int
    sides: int
    kind: str = ""  # "F" for Fudge dice, "66" for two dice read as digits, "!" where the top face rolls again.
    keep: int | None = None  # How many of the highest count; if negative, of the lowest.
    scale: int = 1
    drops: bool = False  # The size of `keep` is how many do not count.
    reroll: Reroll | None = None

    @property
    def faces(self) -> Sequence[int]:
        return _D66 if self.kind == "66" else range(-1, 2) if self.kind == "F" else range(1, self.sides + 1)

    @property
    def rerolled(self) -> range:
        return self.reroll.faces(self.sides) if self.reroll else range(0)

    @property
    def ends(self) -> tuple[int, int]:
        """The lowest face that can stand, and the highest."""
        low, high, barred = self.faces[0], self.faces[-1], self._barred
        return barred.stop if low in barred else low, barred.start - 1 if high in barred else high

    @property
    def is_fair(self) -> bool:
        """Whether a die gives each of its faces as often as any other, and nothing else."""
        return self.kind != "!" and not self.reroll

    @property
    def counted(self) -> int:
        """How many dice go into the total."""
        few = min(abs(self.keep or 0), self.number)
        return self.number if self.keep is None else self.number - few if self.drops else few

    @property
    def die(self) -> Group:
        return Group(1, self.sides, self.kind, reroll=self.reroll)

    @property
    def _barred(self) -> range:
        return self.rerolled if self.reroll and not self.reroll.once else range(0)

    def kept(self, faces: Iterable[int]) -> list[int]:
        """The faces that count, highest first."""
        ordered = sorted(faces, reverse=True)
        return ordered[len(ordered) - self.counted :] if (self.keep or 0) < 0 else ordered[: self.counted]

    def weight(self, face: int) -> int:
        """How often a face stands after any reroll, beside the others."""
        again = self.rerolled
        if self.reroll and self.reroll.once:
            return len(again) + self.sides * (face not in again)
        return int(face not in again)

    def throw_one(self, random: Callable[[], float]) -> int:
        faces = self.faces
        face = faces[int(random() * len(faces))]
        if self.reroll and face in self.rerolled:
            barred = self._barred
            face = faces[int(random() * (len(faces) - len(barred)))]
            face += len(barred) * (face >= barred.start)
        total = face
        while self.kind == "!" and face == self.sides:
            face = faces[int(random() * len(faces))]
            total += face
            if total > MOST_DICE * self.sides:
                raise LimitError(f"{self} exploded more than {MOST_DICE:,} times, the most dice in one roll.")
        return total

    def can_show(self, total: int) -> bool:
        """Whether the group, before it is scaled, can come to `total`."""
        dice, (low, high), barred = self.counted, self.ends, self._barred
        if self.kind == "66":
            return any(dice <= total - 10 * tens <= 6 * dice for tens in range(dice, 6 * dice + 1))
        if self.kind == "!" and dice:
            if (total - dice) % self.sides > dice * (self.sides - 2) and not (dice > 1 and self.sides > 2):
                return False
            if total > self.sides + (dice - 1) * low:
                return True
        if not barred or not low < barred.start < high:
            return dice * low <= total <= dice * high
        # Some of the dice stand above the faces that are barred, and the rest below.
        return any(
            above * barred.stop + (dice - above) * low <= total <= above * high + (dice - above) * (barred.start - 1)
            for above in range(dice + 1)
        )

    def __str__(self) -> str:
        end = ("dl", "dh") if self.drops else ("kh", "kl")
        keep = "" if self.keep is None else f"{end[self.keep < 0]}{abs(self.keep)}"
        number = "" if self.kind == "66" and self.number == 1 else self.number
        # One die of 66 sides must not read back as two digits.
        sides = "F" if self.kind == "F" else "066" if self.sides == 66 and self.kind != "66" else self.sides
        return f"{number}d{sides}{self.reroll or ''}{'!' if self.kind == '!' else ''}{keep}"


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
        """Reads `2d6+1`, `3D`, `d%`, `4dF`, `4d6ro1kh3`, `d6!` or `1d6x10`. Raises ValueError for anything else."""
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
            if not term or (position and not term["sign"]) or term["group"] == "d":
                raise ValueError(f"{text!r} is not dice")
            sign, position = -1 if term["sign"] == "-" else 1, term.end()
            if term["bonus"]:
                bonus += sign * int(term["bonus"])
            else:
                groups.append(_group(term)._replace(scale=sign * int(term["scale"] or 1)))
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
        if any(group.kind == "!" and group.scale > 0 and group.counted for group in self.groups):
            raise RuleError("Exploding dice have no limit to what they can show.")
        return self.bonus + sum(g.scale * g.counted * g.ends[g.scale > 0] for g in self.groups)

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
    if sum(map(group.weight, group.faces)) ** group.number > _MOST_LISTED_THROWS:
        return ()
    throws = product([face for face in group.faces for _ in range(group.weight(face))], repeat=group.number)
    return tuple(sorted(map(sum, throws if group.keep is None else map(group.kept, throws))))


def totals_of(dice: Dice) -> tuple[int, ...]:
    """The same for dice of one small group, with their bonus."""
    return tuple(total + dice.bonus for total in every_total(dice.groups[0]))


def _group(term: re.Match[str]) -> Group:
    sides, end, few = term["sides"] or "6", term["end"], int(term["few"] or 1)
    kind = {"f": "F", "66": "66"}.get(sides, "")
    if kind and (term["explodes"] or term["again"]):
        raise ValueError("Only ordinary dice can explode or be rerolled")
    if end == "kl" and not few:
        raise ValueError("At least one die must be kept")
    reroll = None
    if term["again"]:
        test, step = {"<": ("<=", -1), ">": (">=", 1), "=": ("", 0)}.get(term["test"], (term["test"], 0))
        reroll = Reroll(term["again"] == "o", test, max(int(term["face"]) + step, 0))
    keep = None if end is None else -few if end in ("kl", "dh") else few
    size = {"f": 3, "%": 100}.get(sides) or int(sides)
    return _checked(
        Group(int(term["number"] or 1), size, term["explodes"] or kind, keep, 1, end in ("dl", "dh"), reroll)
    )


def _checked(group: Group) -> Group:
    if group.sides > MOST_SIDES:
        raise LimitError(f"A die has at most {MOST_SIDES:,} sides.")
    if group.sides < 1:
        raise RuleError("A die needs at least 1 side.")
    if group.sides == 1 and group.kind == "!":
        raise RuleError("A die with one side would explode for ever.")
    if len(group._barred) == group.sides:
        raise RuleError(f"{group} would reroll every face, and so never stop.")
    if group.kind == "!" and group.sides in group._barred:
        raise RuleError(f"{group} rerolls its top face every time, so it can never explode.")
    return group


@lru_cache(maxsize=1024)
def _sized(die: Group, number: int, sides: int | None) -> Dice:
    return Dice((_checked(die._replace(number=number, sides=die.sides if sides is None else sides)),))
