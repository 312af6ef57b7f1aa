"""Resolves an item once, with dice that are random, seeded, given or asked for. No roll is ever made twice."""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from typing import Any, Protocol

from rulewright import model
from rulewright.play.game import Game
from rulewright.play.settings import InputError, Setting
from rulewright.runtime.dice import Dice, Group
from rulewright.runtime.errors import MissingFact, MissingRoll
from rulewright.runtime.trace import Trace

_SIGNS = str.maketrans("−–", "--")


class Player(Protocol):
    def ask(self, question: str) -> str | None:
        """The answer, or None if there will be no more."""

    def tell(self, news: str) -> None: ...


def play(
    game: Game,
    item: model.Callable,
    settings: Sequence[Setting] = (),
    rolls: Sequence[int] | None = None,
    seed: int | None = None,
    player: Player | None = None,
) -> Trace[Any]:
    """Uses `rolls`, else dice from `seed`, else asks `player`, else rolls at random.

    Raises MissingFact or MissingRoll for what is needed and has no player to give it.
    """
    settings = list(settings)
    thrown = list(rolls or ())
    is_by_hand = seed is None and (rolls is not None or player is not None)
    while True:
        # Each try starts again from the top, with the same seed or the same dice, and so takes the same path.
        dice = {"rolls": thrown} if is_by_hand else {"rolls": rolls, "rng": random.Random(seed)}
        try:
            trace: Trace[Any] = game.call("explain", item, game.values(item, settings), **dice)
            return trace
        except MissingFact as missing:
            setting = _asked_fact(game, item, settings, missing, player) if player else None
            if setting is None:
                raise
            settings.append(setting)
        except MissingRoll as missing:
            if player and len(thrown) == len(rolls or ()):
                player.tell("Type what the dice show, without any bonus, or press Enter to have them rolled.")
            total = _asked_roll(missing, player) if player else None
            if total is None:
                raise
            thrown.append(total)


def read_rolls(text: str) -> list[int]:
    """Reads `9,12`. Spaces may stand for the commas."""
    parts = [part for part in re.split(r"[\s,;]+", text.translate(_SIGNS).strip("[]() ")) if part]
    for part in parts:
        if not re.fullmatch(r"[-+]?[0-9]{1,100}", part):
            hint = "Give the total of each throw, without its bonus, as in 9,12."
            raise InputError(f"The rolls must be whole numbers, and `{part}` is not one.", hint)
    return [100 if part == "00" else int(part) for part in parts]


def _asked_fact(
    game: Game, item: model.Callable, settings: Sequence[Setting], missing: MissingFact, player: Player
) -> Setting | None:
    is_named = missing.title.lower() == missing.name.replace("_", " ")
    subject = missing.name if is_named else f"{missing.title} [{missing.name}]"
    while (answer := player.ask(f"{subject} ({missing.allowed}): ")) is not None:
        setting = Setting(missing.name, answer)
        try:
            game.values(item, [*settings, setting])
        except MissingFact:
            pass  # This answer is good, and the next try asks for what else is needed.
        except InputError as error:
            player.tell(str(error))
            continue
        return setting
    return None


def _asked_roll(missing: MissingRoll, player: Player) -> int | None:
    group = Dice.parse(missing.dice).groups[0]
    while (answer := player.ask(f"Roll {missing.wanted}: ")) is not None:
        if not answer.strip():
            total = sum(group.kept(group.throw_one(random.random) for _ in range(group.number)))
            player.tell(f"Rolled {total}.")
            return total
        if (typed := _total(group, answer)) is not None:
            return typed
        player.tell(f"{missing.dice} cannot show {answer.strip()}. Give the dice alone, or press Enter to roll them.")
    return None


def _total(group: Group, answer: str) -> int | None:
    """What a player threw, given as a total or as the face of each die."""
    try:
        numbers = read_rolls(answer.replace("+", " "))
    except InputError:
        return None
    if len(numbers) == 1:
        return numbers[0] if group.can_show(numbers[0]) else None
    return sum(group.kept(numbers)) if len(numbers) == group.number and all(map(group.die.can_show, numbers)) else None
