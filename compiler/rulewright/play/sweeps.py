"""Reads a sweep, such as `8..16`, `10yd..100yd:10` or `standing..lying_down`, as the text of each of its points."""

from __future__ import annotations

import re
from fractions import Fraction

from rulewright import model
from rulewright.play.game import Game, Place
from rulewright.play.settings import InputError
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import RuleError
from rulewright.runtime.units import Quantity
from rulewright.runtime.values import Number, number_from, show, tidy

MOST_POINTS = 1_000

_SWEEP = re.compile(r"(.*?)\.\.(.*?)(?::(.*))?")


def sweep_of(game: Game, place: Place, typed: object) -> list[str] | None:
    """Both ends are included, and the first may be the higher. None if `typed` is not a sweep."""
    found = _SWEEP.fullmatch(typed) if isinstance(typed, str) else None
    if not found or place.type.kind in ("text", "record", "list", "by"):
        return None
    first, last, step = (part.strip() for part in found.groups(""))
    try:
        if not first or not last or last.startswith(".") or (found[3] is not None and not step):
            raise ValueError
        if place.type.is_numeric:
            return _numbers(game, place, first, last, step)
        ends = [game.reader(place.type.required).given(place.key, end) for end in (first, last)]
        stride = int(step or 1)
        if place.type.kind == "dice":
            return _dice(place, ends[0], ends[1], stride)
        members = game.rules.choices[place.type.name].members if place.type.kind == "choice" else ()
        names = [member.name for member in members] or ["no", "yes"]
        start, end = (int(getattr(end, "position", end)) for end in ends)
        return [names[int(index)] for index in _steps(place, start, end, stride)]
    except RuleError:
        raise
    except ValueError:
        hint = "Write the first and the last, as in 8..16, and after a colon any step, as in 10..100:10."
        raise InputError(f"`{place.key}={typed}` is not a sweep that {place.key} can take.", hint) from None


def _numbers(game: Game, place: Place, *texts: str) -> list[str]:
    """A part with no unit is in that of the first part that has one, or else in the declared unit."""
    parts = [_amount(game, place.type, text or "1") for text in texts]
    unit = next((part.measure for part in parts if isinstance(part, Quantity)), place.type.unit)
    first, last, step = (
        part.amount * part.measure.factor_to(unit or part.measure) if isinstance(part, Quantity) else part
        for part in parts
    )
    numbers = _steps(place, first, last, step)
    return [show(Quantity(number, unit) if unit else number) for number in numbers]


def _amount(game: Game, type: model.Type, text: str) -> Number | Quantity:
    if not (type.unit and text[-1].isalpha()):
        return number_from(text)
    amount = Quantity.parse(text, game.rules.units)
    if amount.measure.kind != type.unit.kind:
        raise ValueError
    return amount


def _dice(place: Place, first: Dice, last: Dice, step: int) -> list[str]:
    """Dice that differ in their number, or in their bonus."""
    if first.groups == last.groups:
        return [str(Dice(first.groups, int(bonus))) for bonus in _steps(place, first.bonus, last.bonus, step)]
    if len(first.groups) != 1 or len(last.groups) != 1 or first.sized(last.count) + first.bonus != last:
        hint = "Change only the number of dice, as in 1d6..4d6, or only the bonus, as in 2d6..2d6+3."
        raise InputError(f"There is no one way from {first} to {last}.", hint)
    return [str(first.sized(int(count)) + first.bonus) for count in _steps(place, first.count, last.count, step)]


def _steps(place: Place, first: Number, last: Number, step: Number) -> list[Number]:
    if step <= 0:
        raise InputError(f"The step of the sweep of {place.key} must be more than 0.", "Write it as in 10..100:10.")
    count = abs(Fraction(last - first)) // step + 1
    if count > MOST_POINTS:
        message = f"The sweep of {place.key} has more than {MOST_POINTS:,} points, the most allowed."
        raise InputError(message, "Narrow it, or add a step, as in 0..5000:100.")
    return [tidy(first + index * (step if last >= first else -step)) for index in range(count)]
