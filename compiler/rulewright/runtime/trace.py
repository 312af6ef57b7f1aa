"""The working behind a result: each line, row, roll and decision, as data and as text that a player can follow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby
from typing import Any, Generic, TypeVar

from .dice import Dice
from .errors import MissingRoll
from .situations import BaseSituation, draw_from, roll_each
from .tables import Table
from .units import Quantity, Unit
from .values import ABSENT, as_json, fields_of, show

_T = TypeVar("_T")

MOST_ENTRIES = 50_000

# A list that grows in a loop would be recorded whole at each pass. So a trace keeps only so many items of long values,
# and after that abridges each.
_LONG = 30
_MOST_ITEMS_KEPT = 20_000
_CHARACTERS_PER_ITEM = 8

_NOTABLE = frozenset({"roll", "table", "modifier", "house rule"})
_ITEMS = ("rule", "table", "modifier", "condition")
_SHORT_RECORD = 4
_PLAIN_DENOMINATOR = 100  # A fraction that is finer than this is hard to size up.


@dataclass
class Entry:
    """One thing that was worked out, and under it what that took.

    `kind` is rule, table, modifier or condition; step, group, line, test, set, roll or draw; or a note.
    """

    kind: str
    label: str
    page: str = ""
    variant: str = ""  # The title of the variant that it comes from, if it is a house rule.
    detail: str = ""  # A line's operation, a table's row, a roll's dice, or how many of how many are drawn.
    value: Any = ABSENT
    entries: list[Entry] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        detail = {"table": "row", "roll": "dice", "draw": "drawn"}.get(self.kind, "operation")
        texts = {"page": self.page, "variant": self.variant, detail: self.detail}
        return {
            "kind": self.kind,
            "label": self.label,
            **({} if self.value is ABSENT else {"value": as_json(self.value)}),
            **{name: text for name, text in texts.items() if text},
            "entries": [entry.as_json() for entry in self.entries],
        }

    def walk(self) -> Iterator[Entry]:
        yield self
        for entry in self.entries:
            yield from entry.walk()


@dataclass(frozen=True)
class Trace(Generic[_T]):
    """A result and its working. Passing `rolls` to the same rule gives the same result again."""

    value: _T
    entries: list[Entry]
    rolls: list[int]

    def as_json(self) -> dict[str, Any]:
        return {"value": as_json(self.value), "trace": [entry.as_json() for entry in self.entries], "rolls": self.rolls}

    def __str__(self) -> str:
        lines = _Telling(self.entries[-1]).lines(self.entries) if self.entries else []
        if fields := fields_of(self.value):
            lines += ["Result", *(f"  {name.replace('_', ' ')}: {brief(value)}" for name, value in fields)]
        return "\n".join(lines)


class Tracer:
    """Collects entries. `t.open(...).close(value)` nests under one entry all that working out `value` records."""

    def __init__(self, s: BaseSituation) -> None:
        self._situation = s
        self._open = [Entry("", "")]
        self._room = MOST_ENTRIES
        self._room_for_items = _MOST_ITEMS_KEPT
        self._unseen = Entry("", "")  # Takes what is recorded once there is no more room.

    def open(
        self, kind: str, label: str, page: str = "", variant: str = "", detail: str = "", unit: Unit | None = None
    ) -> Opened:
        self._open.append(self._added(Entry(kind, label, page, variant, detail)) if self._room else self._unseen)
        return Opened(self, unit)

    def close(self, value: object = ABSENT, unit: Unit | None = None) -> None:
        """Closes the entry that was opened last."""
        Opened(self, unit).close(value)

    def roll(self, dice: Dice, purpose: str) -> int:
        try:
            return self._rolled(dice, purpose, self._situation.roll(dice, purpose))
        except MissingRoll as missing:
            raise self._placed(missing) from None

    def roll_each(self, dice: Dice, purpose: str) -> tuple[int, ...]:
        try:
            return self._rolled(dice, purpose, roll_each(self._situation, dice, purpose))
        except MissingRoll as missing:
            raise self._placed(missing) from None

    def draw_from(self, items: tuple[_T, ...], count: int, purpose: str) -> tuple[_T, ...]:
        try:
            drawn = draw_from(self._situation, items, count, purpose)
        except MissingRoll as missing:
            raise self._placed(missing) from None
        if self._room:
            self._added(Entry("draw", purpose, detail=f"{len(drawn)} of {len(items)}", value=self._recorded(drawn)))
        return drawn

    def row(self, table: Table[Any], row: int) -> int:
        entry = self._open[-1]
        entry.detail = table.label(row)
        entry.variant = table.variants.get(row, entry.variant)
        return row

    def finish(self, value: _T) -> Trace[_T]:
        return Trace(value, self._open[0].entries, list(self._situation._thrown))

    def _placed(self, missing: MissingRoll) -> MissingRoll:
        """The same, with what lies between the item that was asked for and the one that rolls."""
        items = [place for place, entry in enumerate(self._open) if entry.kind in _ITEMS]
        between = self._open[items[0] + 1 : items[-1]] if items else []
        labels = (entry.label for entry in between if entry.kind in (*_ITEMS, "step", "line"))
        during = [label for label, _ in groupby(labels) if label.casefold() != missing.purpose.casefold()]
        return MissingRoll(missing.dice, missing.purpose, missing.rolls, during)

    def _rolled(self, dice: Dice, purpose: str, value: _T) -> _T:
        if self._room:
            self._added(Entry("roll", purpose, detail=str(dice), value=self._recorded(value)))
        return value

    def _recorded(self, value: Any, unit: Unit | None = None) -> Any:
        if isinstance(value, tuple | str) and len(self._open) > 1 and (size := _size(value)) > _LONG:
            self._room_for_items -= size
            if self._room_for_items < 0:
                return _abridged(value, unit)
        return _with_unit(value, unit) if unit else value

    def _added(self, entry: Entry) -> Entry:
        self._room -= 1
        self._open[-1].entries.append(entry)
        if not self._room:
            self._open[0].entries.append(Entry("note", f"The working stops after {MOST_ENTRIES:,} entries."))
        return entry


class Opened:
    def __init__(self, tracer: Tracer, unit: Unit | None) -> None:
        self._tracer, self._stack, self._depth, self._unit = tracer, tracer._open, len(tracer._open), unit

    def close(self, value: _T) -> _T:
        """Also closes any steps that a `stop` has left open."""
        entry = self._stack[self._depth - 1]
        del self._stack[self._depth - 1 :]
        entry.value = self._tracer._recorded(value, self._unit)
        siblings = self._stack[-1].entries
        if not siblings or siblings[-1] is not entry:
            return value
        if entry.kind == "when" or (entry.kind == "line" and value is None) or (entry.kind == "test" and not value):
            # What did not apply is left out, unless dice, a score, a labelled reason or a house rule had a say.
            kept = ("roll", "draw", "modifier", *(["table"] if entry.kind == "test" or value else []))
            has_reason = entry.kind == "test" and any(map(_reasons, entry.entries))
            if has_reason or any(each.kind in kept or each.variant for e in entry.entries for each in e.walk()):
                siblings[-1:] = [entry] if entry.kind == "test" else entry.entries
            else:
                siblings.pop()
        return value


def _size(value: Any) -> int:
    """Roughly how many items a value prints as. A list is judged by its last."""
    if not isinstance(value, tuple):
        return 1 + len(value) // _CHARACTERS_PER_ITEM if isinstance(value, str) else 1
    return sum(map(_size, value)) if fields_of(value) else len(value) and len(value) * _size(value[-1])


def _abridged(value: Any, unit: Unit | None = None) -> str:
    if _size(value) <= _LONG:
        return brief(_with_unit(value, unit) if unit else value)
    if isinstance(value, str):
        return f"{value[:40]} ... {value[-40:]} ({len(value):,} characters)"
    if fields := fields_of(value):
        return "(" + "; ".join(f"{name.replace('_', ' ')}: {_abridged(part)}" for name, part in fields) + ")"
    return f"{'..., ' if value[1:] else ''}{_abridged(value[-1], unit)} ({len(value):,} in all)"


def _with_unit(value: Any, unit: Unit) -> Any:
    if isinstance(value, tuple):
        return tuple(_with_unit(item, unit) for item in value)
    return Quantity(value, unit) if isinstance(value, int | Fraction) else value


class _Telling:
    """Writes entries as text. It keeps every roll, table row, modifier line and house rule, and skips bookkeeping."""

    def __init__(self, top: Entry) -> None:
        self._top = top
        self._said: dict[str, str] = {}  # The last value that was shown under each label.
        self._fresh: set[str] = set()  # The labels that have been shown since the last roll.
        self._house_values: set[str] = set()  # The lines for house rules with no working that have been shown.
        self._kinds: dict[int, frozenset[str]] = {}

    def lines(self, entries: list[Entry], is_own: bool = True) -> list[str]:
        """`is_own` says that these belong to the item that was asked for, not to one that it calls."""
        lines: list[str] = []
        for entry in entries:
            adds_nothing = entry.kind in ("line", "group") and not entry.detail and _is_zero(entry.value)
            if not adds_nothing or self._within(entry) & {"roll", "house rule", "table", "change"}:
                lines += self._entry(entry, is_own)
        return lines

    def _entry(self, entry: Entry, is_own: bool) -> list[str]:
        kind, is_notable = entry.kind, bool(self._within(entry) & _NOTABLE)
        if kind in ("roll", "draw"):
            self._fresh.clear()
            return [_line(entry)]
        if kind == "rule" and entry.variant and not entry.entries and entry is not self._top:
            if _line(entry) in self._house_values:
                return []
            self._house_values.add(_line(entry))
        if kind == "test" and not (entry.value or is_own or is_notable):
            return []
        if kind in ("test", "set"):
            # The working comes first, and then what follows from it.
            working = self.lines(entry.entries, is_own)
            if entry.variant or (kind == "test" and (is_own or is_notable or not entry.entries)):
                return [*working, _line(entry)]
            is_idle = kind == "test" or (working and _repeats(entry, entry.entries[-1]))
            is_idle = is_idle or (not is_notable and entry.label not in self._said and _is_blank(entry.value, is_own))
            return working if is_idle or not self._is_news(entry) else [*working, _line(entry)]
        if kind in ("rule", "condition") and entry is not self._top and not is_notable:
            if fields_of(entry.value):
                return [f"{entry.label}: {brief(entry.value)}{_sources(entry)}"] if is_own else []
            reasons = [f"  {_line(inner)}" for inner in _reasons(entry)]
            return [_line(entry), *reasons] if self._is_news(entry) else []
        inside = self.lines(_working(entry), is_own and (kind in ("step", "line", "group") or entry is self._top))
        if kind == "step" and not entry.variant and (not inside or not (is_own or entry.page or len(inside) > 4)):
            return inside
        if kind != "step":
            self._is_news(entry)
        # The results of the item itself close the trace, and those of one that it calls are shown as they are set.
        is_worked = any(inner.kind in ("step", "set") or inner.value == entry.value for inner in entry.entries)
        is_told = kind == "rule" and fields_of(entry.value) and (is_worked or entry is self._top)
        return [entry.label + _sources(entry) if is_told else _line(entry), *(f"  {line}" for line in inside)]

    def _is_news(self, entry: Entry) -> bool:
        """Notes that a value is shown, and tells whether it says anything that has not just been said."""
        shown = brief(entry.value)
        is_repeat = self._said.get(entry.label) == shown and (entry.label in self._fresh or entry.kind == "set")
        is_echo = is_repeat and (entry.label in self._fresh or _is_blank(entry.value, False) or len(shown) > 40)
        self._said[entry.label] = shown
        self._fresh.add(entry.label)
        return not is_echo

    def _within(self, entry: Entry) -> frozenset[str]:
        """The kinds of an entry and of all under it; also `house rule`, and `change` for a line that counts."""
        if id(entry) not in self._kinds:
            own = [
                "roll" if entry.kind == "draw" else entry.kind,
                "house rule" if entry.variant else "",
                "change" if entry.kind == "line" and entry.value else "",
            ]
            self._kinds[id(entry)] = frozenset(own).union(*map(self._within, entry.entries))
        return self._kinds[id(entry)]


def _working(entry: Entry) -> list[Entry]:
    """What lies under an entry. The rule that a house rule replaces shows only where the two differ."""
    if entry.variant and len(entry.entries) == 1:
        inner = entry.entries[0]
        if (inner.kind, inner.label, inner.variant) == ("rule", entry.label, "") and entry.kind == "rule":
            return inner.entries if inner.value == entry.value else [replace(inner, label="Without the house rule")]
    return entry.entries


def _reasons(entry: Entry) -> list[Entry]:
    """The labelled lines of a condition that did not hold."""
    lines = entry.entries if entry.kind == "condition" else []
    return [line for line in lines if line.kind == "line" and not line.value and line.label != entry.label]


def _repeats(entry: Entry, last: Entry) -> bool:
    """Whether setting a value would only say again what the line above it says."""
    return not entry.detail and (last.value == entry.value or bool(fields_of(entry.value)))


def _is_zero(value: object) -> bool:
    return type(value) is int and not value


def _is_blank(value: object, zero_counts: bool) -> bool:
    return value is None or value is False or value == () or (_is_zero(value) and not zero_counts)


def _line(entry: Entry) -> str:
    kind, value = entry.kind, entry.value
    shown = brief(value) if value is not ABSENT else ""
    if kind == "roll":
        found = re.search(r"d.*([-+][0-9]+)$", entry.detail) if type(value) is int else None
        bonus = int(found[1]) if found else 0
        working = f" ({value - bonus} {'+' if bonus > 0 else '-'} {abs(bonus)})" if bonus else ""
        purpose = "" if entry.label.lower().split()[:1] == ["roll"] else f" for {entry.label}"
        return f"Roll {entry.detail}{purpose}: {shown}{working}"
    if kind == "draw":
        return f"Draw {entry.detail} for {entry.label}: {shown}"
    if kind in ("line", "group") and not isinstance(value, bool):
        signed = not entry.detail and not shown.startswith(("-", "0")) or shown.startswith("0d")
        shown = f"{entry.detail} {'+' if signed else ''}{shown}".lstrip()
    row = f" ({entry.detail})" if kind == "table" and entry.detail else ""
    return f"{entry.label}{row}{f': {shown}' if shown else ''}{_sources(entry)}"


def _sources(entry: Entry) -> str:
    return (f" [{entry.page}]" if entry.page else "") + (f" (house rule: {entry.variant})" if entry.variant else "")


def brief(value: Any) -> str:
    """A value as it prints, except that a long record leaves out the fields that are as usual or empty."""
    if fields := fields_of(value):
        is_long = len(fields) > _SHORT_RECORD or any(fields_of(part) for _, part in fields)
        if is_long and hasattr(value, "_fields"):
            usual = [value._field_defaults.get(name, ABSENT) for name in value._fields]
            pairs = zip(fields, usual, strict=True)
            fields = [f for f, plain in pairs if f[1] != plain and not (plain is ABSENT and _is_blank(f[1], True))]
        return (
            "(" + ("; ".join(f"{name.replace('_', ' ')}: {brief(part)}" for name, part in fields) or "as usual") + ")"
        )
    amount = value.amount if isinstance(value, Quantity) else value
    if isinstance(amount, Fraction) and amount.denominator > _PLAIN_DENOMINATOR and 10**-9 < abs(amount) < 10**9:
        return f"{show(value)} (about {float(amount):{'.2f' if abs(amount) >= 1 else '.2g'}})"
    return ", ".join(map(brief, value)) if isinstance(value, tuple) and value else show(value)
