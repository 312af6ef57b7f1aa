"""The working behind a result: each line, row, roll and decision, as data and as text that a player can follow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Generic, TypeVar

from .dice import Dice
from .situations import BaseSituation, roll_each
from .tables import Table
from .units import Quantity, Unit
from .values import ABSENT, as_json, fields_of, show

_T = TypeVar("_T")


@dataclass
class Entry:
    """One thing that was worked out, and under it what that took.

    `kind` is rule, table, modifier or condition; step, group, line, test, set or roll.
    """

    kind: str
    label: str
    page: str = ""
    variant: str = ""  # The title of the variant that it comes from, if it is a house rule.
    detail: str = ""  # A line's operation, a table's row, or a roll's dice.
    value: Any = ABSENT
    entries: list[Entry] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        detail = {"table": "row", "roll": "dice"}.get(self.kind, "operation")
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
        lines = list(_lines(self.entries, ""))
        if fields := fields_of(self.value):
            lines += ["Result", *(f"  {name.replace('_', ' ')}: {show(value)}" for name, value in fields)]
        return "\n".join(lines)


class Tracer:
    """Collects entries. `t.open(...).close(value)` nests under one entry all that working out `value` records."""

    def __init__(self, s: BaseSituation) -> None:
        self._situation = s
        self._open = [Entry("", "")]

    def open(
        self, kind: str, label: str, page: str = "", variant: str = "", detail: str = "", unit: Unit | None = None
    ) -> Opened:
        entry = Entry(kind, label, page, variant, detail)
        self._open[-1].entries.append(entry)
        self._open.append(entry)
        return Opened(self._open, unit)

    def close(self, value: object = ABSENT, unit: Unit | None = None) -> None:
        """Closes the entry that was opened last."""
        Opened(self._open, unit).close(value)

    def roll(self, dice: Dice, purpose: str) -> int:
        return self._rolled(dice, purpose, self._situation.roll(dice, purpose))

    def roll_each(self, dice: Dice, purpose: str) -> tuple[int, ...]:
        return self._rolled(dice, purpose, roll_each(self._situation, dice, purpose))

    def row(self, table: Table[Any], row: int) -> int:
        entry = self._open[-1]
        entry.detail = table.label(row)
        entry.variant = table.variants.get(row, entry.variant)
        return row

    def finish(self, value: _T) -> Trace[_T]:
        return Trace(value, self._open[0].entries, list(self._situation._thrown))

    def _rolled(self, dice: Dice, purpose: str, value: _T) -> _T:
        self._open[-1].entries.append(Entry("roll", purpose, detail=str(dice), value=value))
        return value


class Opened:
    def __init__(self, stack: list[Entry], unit: Unit | None) -> None:
        self._stack, self._depth, self._unit = stack, len(stack), unit

    def close(self, value: _T) -> _T:
        """Also closes any steps that a `stop` has left open."""
        entry = self._stack[self._depth - 1]
        del self._stack[self._depth - 1 :]
        entry.value = _with_unit(value, self._unit) if self._unit else value
        siblings = self._stack[-1].entries
        if entry.kind == "when" or (entry.kind == "line" and value is None) or (entry.kind == "test" and not value):
            # What did not apply is left out, unless dice were thrown to find that out or a house rule had a say.
            if any(each.kind == "roll" or each.variant for inner in entry.entries for each in inner.walk()):
                siblings[-1:] = [entry] if entry.kind == "test" else entry.entries
            else:
                siblings.pop()
        return value


def _with_unit(value: Any, unit: Unit) -> Any:
    if isinstance(value, tuple):
        return tuple(_with_unit(item, unit) for item in value)
    return Quantity(value, unit) if isinstance(value, int | Fraction) else value


def _lines(entries: list[Entry], indent: str) -> Iterator[str]:
    idle: list[str] = []
    for entry in entries:
        inside = [each for inner in entry.entries for each in inner.walk()]
        is_plain = not entry.variant and not any(each.kind == "roll" or each.variant for each in inside)
        adds_nothing = (
            entry.kind in ("line", "group") and not entry.detail and type(entry.value) is int and not entry.value
        )
        if adds_nothing and is_plain and not any(e.kind == "table" or (e.kind == "line" and e.value) for e in inside):
            idle += [entry.label] if entry.kind == "line" or inside else []
        elif entry.kind in ("test", "set"):
            # The working comes first, and then what follows from it.
            yield from _lines(entry.entries, indent)
            if not (entry.kind == "set" and entry.entries and _repeats(entry, entry.entries[-1])):
                yield indent + _line(entry)
        elif entry.kind != "step" or inside or entry.variant:
            yield indent + _line(entry)
            yield from _lines(entry.entries, indent + "  ")
    if idle:
        yield f"{indent}No change: {', '.join(idle)}"


def _repeats(entry: Entry, last: Entry) -> bool:
    """Whether setting a value would only say again what the line above it says."""
    return not entry.detail and not entry.variant and (last.value == entry.value or bool(fields_of(entry.value)))


def _line(entry: Entry) -> str:
    kind, value = entry.kind, entry.value
    shown = show(value) if value is not ABSENT else ""
    if kind == "roll":
        return f"Roll {entry.detail} for {entry.label}: {shown}"
    if kind in ("line", "group") and not isinstance(value, bool):
        signed = not entry.detail and not shown.startswith(("-", "0")) or shown.startswith("0d")
        shown = f"{entry.detail} {'+' * signed}{shown}".lstrip()
    if kind == "rule" and fields_of(value) and any(inner.kind in ("step", "set") for inner in entry.entries):
        shown = ""  # Its results are shown as they are set.
    row = f" ({entry.detail})" if kind == "table" and entry.detail else ""
    page = f" [{entry.page}]" if entry.page else ""
    house = f" (house rule: {entry.variant})" if entry.variant else ""
    return f"{entry.label}{row}{f': {shown}' if shown else ''}{page}{house}"
