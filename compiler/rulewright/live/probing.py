"""Finds which way a rule usually goes, by playing it a few times with ordinary values for whatever it asks.

A large rule set may have a dozen required facts that only rare cases read, and a modifier for each kind of attack.
This only picks what a page puts first. No value from these plays is ever shown.
"""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import Any

from rulewright import model
from rulewright.live.situation import Situation
from rulewright.runtime.errors import LimitError, MissingFact, RuleError

_MOST_ASKED = 40


def usually_asked(situation: Situation) -> set[str]:
    """The facts that the item asks for when nothing has been said."""
    asked: dict[str, str] = {}
    for _ in _plays(Situation(situation.edition, situation.item, ()), "", 20, asked):
        pass
    return {key.partition(".")[0] for key in asked}


def in_use(situation: Situation, modifiers: list[model.Modifier]) -> list[model.Modifier]:
    """Those of the modifiers that the item adds up in this situation; or all, if it cannot be played to its end."""
    found = modifiers
    for trace in _plays(situation, "explain", 3, {}):
        titles = {each.label.lower() for entry in trace.entries for each in entry.walk() if each.kind == "modifier"}
        if found := [modifier for modifier in modifiers if modifier.title.lower() in titles]:
            break
    return found


def _plays(situation: Situation, module: str, count: int, asked: dict[str, str]) -> Iterator[Any]:
    """The result of each play that gives one. What had to be made up for them is put in `asked`."""
    seed, edition = 0, situation.edition
    while seed < count and len(asked) < _MOST_ASKED:
        try:
            yield situation.call(module, rng=Random(seed))
        except MissingFact as missing:
            key, _ = situation.wanted(missing)
            if not key or key in asked:
                return
            asked[key] = _ordinary(edition.rules, edition.game.place(situation.item, key).type)
            situation = Situation(edition, situation.item, [*situation.typed.items(), (key, asked[key])])
            continue
        except LimitError:
            return
        except RuleError:
            pass  # Other dice may take another path.
        seed += 1


def _ordinary(rules: model.RuleSet, type: model.Type) -> str:
    if type.is_numeric:
        value = 10 if type.low is None else max(10, type.low)
        return str(value if type.high is None else min(value, type.high))
    if type.kind == "choice":
        return rules.choices[type.name].members[0].name
    return {"yes/no": "no", "dice": "2d6"}.get(type.kind, "()")
