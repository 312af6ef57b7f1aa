"""Units, and amounts of them. Units of one kind convert exactly."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import total_ordering

from .errors import FactError
from .values import Number, folded, number_from, number_text, tidy

_AMOUNT = re.compile(r"(.*?[0-9¼-¾⅐-⅞.])\s*([^\W\d¼-¾⅐-⅞]\w*)\.?")


@dataclass(frozen=True)
class Unit:
    """`size` is in the base unit of `kind`. `short` is how it prints, where it has an abbreviation."""

    singular: str
    plural: str
    kind: str
    size: Number = 1
    short: str = ""
    others: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.singular, self.plural, self.short, *self.others)))

    def name_for(self, amount: Number) -> str:
        return self.short or (self.singular if amount and -1 <= amount <= 1 else self.plural)

    def factor_to(self, other: Unit) -> Number:
        return tidy(Fraction(self.size, 1) / other.size)


_INCH, _OUNCE = Fraction(254, 10), Fraction(28_349_523_125, 10**9)

BUILT_IN = (
    Unit("inch", "inches", "length", _INCH, "", ("in",)),
    Unit("foot", "feet", "length", 12 * _INCH, "ft"),
    Unit("yard", "yards", "length", 36 * _INCH, "yd", ("yds",)),
    Unit("mile", "miles", "length", 63_360 * _INCH, "", ("mi",)),
    Unit("millimeter", "millimeters", "length", 1, "mm", ("millimetre", "millimetres")),
    Unit("centimeter", "centimeters", "length", 10, "cm", ("centimetre", "centimetres")),
    Unit("meter", "meters", "length", 1000, "m", ("metre", "metres")),
    Unit("kilometer", "kilometers", "length", 10**6, "km", ("kilometre", "kilometres")),
    Unit("second", "seconds", "time", 1, "sec", ("secs",)),
    Unit("minute", "minutes", "time", 60, "min", ("mins",)),
    Unit("hour", "hours", "time", 3600, "", ("hr", "hrs")),
    Unit("day", "days", "time", 86_400),
    Unit("week", "weeks", "time", 604_800),
    Unit("ounce", "ounces", "weight", _OUNCE, "oz"),
    Unit("pound", "pounds", "weight", 16 * _OUNCE, "lb", ("lbs",)),
    Unit("gram", "grams", "weight", 1),
    Unit("kilogram", "kilograms", "weight", 1000, "kg", ("kgs",)),
)


def by_spelling(own: Iterable[Unit] = ()) -> dict[str, Unit]:
    """The built-in units and a rule set's own, which win, under each of their spellings."""
    return {folded(spelling): unit for unit in (*BUILT_IN, *own) for spelling in unit.spellings}


@total_ordering
@dataclass(frozen=True, eq=False)
class Quantity:
    """An amount of a unit. Two are equal when they are the same size: 3 ft is 1 yd."""

    amount: Number
    measure: Unit
    units: Mapping[str, Unit] = field(default_factory=by_spelling, repr=False)  # Those that `to` knows.

    @staticmethod
    def parse(text: str, units: Mapping[str, Unit]) -> Quantity:
        """Reads `30 ft` or `1/3 inch`. Raises ValueError for anything else."""
        found = _AMOUNT.fullmatch(text.strip()[:300])
        if not found or folded(found[2]) not in units:
            raise ValueError(f"{text!r} is not an amount of a known unit")
        return Quantity(number_from(found[1]), units[folded(found[2])], units)

    @property
    def unit(self) -> str:
        """The unit's name: `yd`, `hex`."""
        return self.measure.short or self.measure.singular

    def to(self, unit: str) -> Quantity:
        other = self.units.get(folded(unit))
        if other is None or other.kind != self.measure.kind:
            alike = dict.fromkeys(u.short or u.singular for u in self.units.values() if u.kind == self.measure.kind)
            raise FactError(f"{self} cannot be given in {unit!r}: use {', '.join(alike)}.")
        return Quantity(tidy(self.amount * self.measure.factor_to(other)), other, self.units)

    def _size(self) -> tuple[str, Number]:
        return self.measure.kind, self.amount * self.measure.size

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quantity) and self._size() == other._size()

    def __lt__(self, other: Quantity) -> bool:
        if not isinstance(other, Quantity) or other.measure.kind != self.measure.kind:
            return NotImplemented
        return self._size() < other._size()

    def __hash__(self) -> int:
        return hash(self._size())

    def __repr__(self) -> str:
        return f"<Quantity {self}>"

    def __str__(self) -> str:
        return f"{number_text(self.amount)} {self.measure.name_for(self.amount)}"
