"""The things that a question reads, each with its value now and the values that it might be moved to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from rulewright import model
from rulewright.documents.build.trials import path_of
from rulewright.play import Game, needs_of
from rulewright.play.enquiries import amount_of
from rulewright.play.game import Place
from rulewright.play.needs import is_rolled
from rulewright.play.sweeps import every_value
from rulewright.play.targets import slots_of
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import RuleError
from rulewright.runtime.values import ABSENT, Choice, fields_of, show, tidy

_MOST_ITEMS = 4  # Of a list of records, whose fields are moved.


class Lever(NamedTuple):
    place: Place
    now: Any  # ABSENT where it has no value yet.

    @property
    def key(self) -> str:
        return self.place.key


def levers(game: Game, item: model.Callable, values: Mapping[str, Any]) -> list[Lever]:
    """A field that a fact takes its default from is left to that fact."""
    subjects = [need.subject for need in needs_of(game.rules, item)]
    defaults = model.walk(*(each.default for each in subjects if isinstance(each, model.Fact)))
    covered = {".".join(path_of(node)) for node in defaults if isinstance(node, model.Field)}
    found: list[Lever] = []
    for subject in subjects:
        if not (isinstance(subject, model.Slot) and is_rolled(item, subject)):
            now = values.get(subject.name, ABSENT)
            with suppress(RuleError):
                now = game.usual(item, subject, values) if now is ABSENT else now
            found += _inside(game.rules, Lever(Place(subject, (), subject.type), now))
    return [lever for lever in found if not (lever.place.path and lever.key in covered)]


def text_of(value: Any) -> str:
    """As it is typed after KEY=."""
    if isinstance(value, tuple):
        return ",".join(map(text_of, value)) or "()"
    return str(value) if isinstance(value, Choice) else show(value)


def steps_of(game: Game, lever: Lever) -> list[str]:
    """One step each way for a number or for the bonus of dice, and every other member."""
    type, now = lever.place.type, lever.now
    if type.items.kind == "choice":
        held = [] if now in (ABSENT, None) else [str(member) for member in now]
        names = [member.name for member in game.rules.choices[type.items.name].members]
        return [text_of(tuple(n for n in names if (n in held) != (n == name))) for name in names]
    if isinstance(now, Dice):
        return [str(now + step) for step in (-1, 1)]
    if type.is_numeric:
        return [] if now in (ABSENT, None) else within(type, [amount_of(now) - 1, amount_of(now) + 1])
    return [text for text in every_value(game, lever.place) if now is ABSENT or text != text_of(now)]


def within(type: model.Type, numbers: Iterable[Fraction]) -> list[str]:
    kept = (n for n in numbers if (type.low is None or n >= type.low) and (type.high is None or n <= type.high))
    return [show(tidy(n)) for n in dict.fromkeys(kept) if n.denominator == 1 or type.kind != "whole"]


def _inside(rules: model.RuleSet, lever: Lever) -> Iterator[Lever]:
    root, path, type = lever.place
    if type.items.kind == "record" and lever.now not in (ABSENT, None):
        for number, item in enumerate(lever.now[:_MOST_ITEMS], 1):
            yield from _inside(rules, Lever(Place(root, (*path, number), type.items), item))
    elif type.kind in ("record", "by"):
        parts = dict(lever.now if isinstance(lever.now, dict) else fields_of(lever.now))
        if type.entry and not parts and isinstance(lever.now, tuple):
            parts = {slot.name: part for slot, part in zip(slots_of(rules, type), lever.now, strict=False)}
        for slot in slots_of(rules, type) if lever.now is not None else ():
            yield from _inside(rules, Lever(Place(root, (*path, slot.name), slot.type), parts.get(slot.name, ABSENT)))
    elif type.kind != "text":
        yield lever
