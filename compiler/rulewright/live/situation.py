"""Reads an address's query: the facts as `rulewright run` takes them, and the page's own keys, which start with `-`.

A list of records has its length under its own key, as in `squad=2&squad.1.nerve=3`, so that a form can hold an item
of which nothing has been said yet.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from rulewright import model
from rulewright.live.watching import Edition
from rulewright.play import InputError, Setting, needs_of, read_rolls
from rulewright.play.game import Place
from rulewright.play.needs import is_rolled
from rulewright.play.targets import holds_records, slots_of
from rulewright.runtime.errors import MissingFact, RuleError
from rulewright.runtime.values import folded, show
from rulewright.wording import title_of

MOST_RECORDS = 50


class Given(NamedTuple):
    key: str
    text: str
    is_read: bool = True


class Situation:
    """One item, and all that an address says about it. A mistake there is in `problems` or `slip`, never raised."""

    def __init__(self, edition: Edition, item: model.Callable, query: Iterable[tuple[str, str]]) -> None:
        self.edition, self.item = edition, item
        self._query = {key: value for key, value in query if value.strip()}
        self.needs = needs_of(edition.rules, item)
        self.rolls_dice = edition.rules.usage.of_item(item.key).rolls or any(
            is_rolled(item, s) for s in item.parameters
        )
        self.results = slots_of(edition.rules, item.type)
        # Unless another is asked for, the odds are those of the first result that makes a readable chart.
        of = folded(self._query.get("-of", ""))
        self.result = min(self.results, key=lambda s: (s.name != of, s.type.kind in ("record", "list")), default=None)
        self.rolls: list[int] = []
        self.seed: int | None = None
        self.slip = ""
        try:
            self.rolls = read_rolls(self._query.get("-rolls", ""))
        except InputError as error:
            self.slip = str(error)
        if re.fullmatch("[0-9]{1,100}", seed := self._query.get("-seed", "")):
            self.seed = int(seed)
        elif seed:
            self.slip = f"The seed must be a whole number, and `{seed}` is not one."

        self.typed: dict[str, str] = {}  # By key, in its usual spelling. Only what the item reads is here.
        self.values: dict[str, Any] = {}  # Those of `typed` that are allowed and hold no record, checked.
        self.lengths: dict[str, int] = {}  # Of each list of records.
        self.problems: dict[str, str] = {}
        self.given: list[Given] = []
        self._read_names = {need.subject.name for need in self.needs}
        for key, text in self._query.items():
            if not key.startswith("-"):
                self._read(key, text)

    def call(self, module: str, **options: Any) -> Any:
        """Calls the item in `explain`, `odds` or, for "", the resolver. Raises RuleError."""
        if self.problems:
            raise InputError(next(iter(self.problems.values())))
        return self.edition.game.call(module, self.item, self.arguments, **options)

    def about(self, item: model.Callable) -> Situation:
        """The same facts, for another item."""
        own = {slot.name for slot in self.item.parameters if not slot.is_fact}
        return Situation(self.edition, item, (pair for pair in self._query.items() if pair[0].split(".")[0] not in own))

    def in_base(self) -> Situation | None:
        """The same question of the base, if it has the item, without the facts and fields that it lacks."""
        base = self.edition.base
        item = base and base.item(self.item.name)
        if not base or not item:
            return None
        return Situation(base, item, (p for p in self._query.items() if p[0][:1] == "-" or base.game.knows(item, p[0])))

    def wanted(self, missing: MissingFact) -> tuple[str, str]:
        """The key of the field that must be filled in, and words that ask for it."""
        if not self.edition.game.knows(self.item, missing.name):
            return "", str(missing)
        place = self.edition.game.place(self.item, missing.name)
        return place.key, f"Fill in {self._title(place)}."

    @cached_property
    def arguments(self) -> dict[str, Any]:
        settings = [Setting(key, [{}] * length) for key, length in self.lengths.items()]
        settings += (Setting(key, text) for key, text in self.typed.items() if key not in self.lengths)
        # A record that is not given is missed field by field, so that the page can point at one.
        for need in self.needs:
            name, type = need.subject.name, need.subject.type
            is_unsaid = not any(setting.key.split(".")[0] == name for setting in settings)
            if need.is_required and type.kind == "record" and is_unsaid and self._starts_empty(need.subject):
                settings.append(Setting(name, {}))
        return self.edition.game.values(self.item, settings)

    def _starts_empty(self, subject: model.Slot | model.Fact) -> bool:
        """A parameter is always needed. A fact is missed only when it is read, unless its fields all have defaults."""
        fields = slots_of(self.edition.rules, subject.type)
        return isinstance(subject, model.Slot) or all(slot.default for slot in fields)

    def _read(self, key: str, text: str) -> None:
        game = self.edition.game
        try:
            place = game.place(self.item, key)
        except InputError as error:
            self.problems[key] = f"{error} {error.hint}"
            self.given.append(Given(key, f"{key}: {text}"))
            return
        title, shown = self._title(place), text
        is_read = place.root.name in self._read_names
        lengths = {".".join(place.key.split(".")[: at + 1]): n for at, n in enumerate(place.path) if isinstance(n, int)}
        if holds_records(place.type) and place.type.item and re.fullmatch("[0-9]{1,9}", text):
            lengths[place.key] = int(text)
        try:
            if max(lengths.values(), default=0) > MOST_RECORDS:
                raise InputError(f"A list has at most {MOST_RECORDS} items on this page.")
            if not holds_records(place.type):
                self.values[place.key] = game.reader(place.type).given(title, text)
                shown = show(self.values[place.key])
        except RuleError as error:
            lengths = {list_key: length for list_key, length in lengths.items() if length <= MOST_RECORDS}
            self.problems |= {key: str(error)} if is_read else {}
        if is_read:
            self.typed[place.key] = text
            for list_key, length in lengths.items():
                if holds_records(game.place(self.item, list_key).type):
                    self.lengths[list_key] = max(length, self.lengths.get(list_key, 0))
        self.given.append(Given(key, title if self.values.get(place.key) is True else f"{title}: {shown}", is_read))

    def _title(self, place: Place) -> str:
        """A place in the words of its form, such as "Squad 2 › Nerve"."""
        title, type = title_of(place.root), place.root.type
        for step in place.path:
            if isinstance(step, int):
                title, type = f"{title} {step}", type.items
            else:
                slot = next(slot for slot in slots_of(self.edition.rules, type) if slot.name == step)
                title, type = f"{title} › {title_of(slot)}", slot.type
        return title
