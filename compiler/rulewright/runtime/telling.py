"""Writes a trace's entries as a game master would tell them, or else in full."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from .brevity import (
    answers_among,
    changes,
    difference,
    holds_records,
    is_blank,
    is_list,
    name_of,
    results,
    short,
    spaced,
)
from .values import ABSENT, fields_of, show

if TYPE_CHECKING:
    from .trace import Entry

ITEMS = ("rule", "table", "modifier", "condition")

_ALWAYS_TOLD = frozenset({"roll", "house rule"})
_NOTABLE = _ALWAYS_TOLD | {"table", "modifier"}
_SHORT_STEP = 4  # Lines.
_SHORT_VALUE = 60  # Characters.


class Line(NamedTuple):
    text: str
    inner: Sequence[Line] = ()


def indented(lines: Sequence[Line], margin: str = "") -> Iterator[str]:
    for line in lines:
        yield margin + line.text
        yield from indented(line.inner, f"{margin}  ")


def in_full(entries: Sequence[Entry]) -> list[Line]:
    lines = []
    for entry in entries:
        item = "".join(f": {show(start.value)}" for start in entry.starts.values() if start.kind == "item")
        text = f"{entry.label} {entry.number}{item}" if entry.kind == "pass" else _text(entry, show)
        lines += in_full(entry.entries) if entry.kind == "loop" else [Line(text, in_full(entry.entries))]
    return lines


@dataclass
class _Frame:
    """What the listener knows of one call."""

    values: dict[str, Any] = field(default_factory=dict)  # What each variable holds.
    titles: dict[str, str] = field(default_factory=dict)
    handed_in: frozenset[str] = frozenset()
    actors: str = ""
    heard: set[object] = field(default_factory=set)  # Said in this pass: labels with values, and the ids of records.


class Telling:
    """Keeps each roll and house rule, and the rows and modifier lines that count. `top` is the item asked for."""

    def __init__(self, top: Entry) -> None:
        self._top = top
        self._frames = [_Frame()]
        self._fresh: set[str] = set()  # The values and rows that have been said since the last roll.
        self._house_values: set[str] = set()  # The house rules with no working that have been said.
        self._kinds: dict[int, frozenset[str]] = {}
        cast = (each for s in top.starts.values() for each in (s.value if is_list(s.value) else [s.value]))
        self._namesakes = {name for name, count in Counter(map(name_of, cast)).items() if count > 1}

    def lines(self, entries: Sequence[Entry]) -> list[Line]:
        lines: list[Line] = []
        idle = _idle_lines(entries)
        # What is worked out just before a procedure is called is only its arguments.
        call = max((place for place, entry in enumerate(entries) if _is_procedure(entry)), default=0)
        for place, entry in enumerate(entries):
            within = self._within(entry)
            if id(entry) in idle and not within & (_ALWAYS_TOLD | ({"change"} if not entry.detail else set())):
                continue
            if entry.kind in ITEMS:
                is_argument = place < call and entry.kind == "rule" and not within & _NOTABLE
                lines += [] if is_argument and not _is_procedure(entry) else self._item(entry)
            elif entry.kind == "loop":
                for each in entry.entries:
                    lines += self._pass(each, entry.number > 1) if each.kind == "pass" else self.lines([each])
            else:
                lines += _TELLERS.get(entry.kind, Telling._roll)(self, entry)
        return lines

    @property
    def _is_own(self) -> bool:
        """Whether this is the item that was asked for, and not one that it calls."""
        return len(self._frames) <= 2

    def _roll(self, entry: Entry) -> list[Line]:
        self._fresh.clear()
        return [Line(_text(entry))]

    def _step(self, entry: Entry) -> list[Line]:
        inside = self.lines(entry.entries)
        is_long = len(inside) > 1 and len(inside) + sum(len(line.inner) for line in inside) > _SHORT_STEP
        if entry.variant or (inside and (self._is_own or entry.page or is_long)):
            return [_headed(entry, _text(entry), inside)]
        return inside

    def _pass(self, entry: Entry, is_repeated: bool) -> list[Line]:
        frame = self._frames[-1]
        earlier, frame.heard = frame.heard, set()
        self._fresh.clear()
        frame.values |= {name: start.value for name, start in entry.starts.items()}
        item = next((start.value for start in entry.starts.values()), ABSENT)
        if item is ABSENT:
            heading = f"{entry.label} {entry.number}" if is_repeated else ""
            # The heading says what a count of the passes would.
            counts = (e for e in entry.entries[:1] if e.role == "update" and e.value == entry.number and heading)
            frame.heard |= {(each.label, short(each.value)) for each in counts}
        elif holds_records(item) and not name_of(item):
            heading = f"{entry.label} {entry.number}" if is_repeated else ""
        else:
            heading = "" if isinstance(item, bool) else f"{entry.label}: {short(item)}"
        inside = self.lines(entry.entries)
        earlier |= frame.heard
        frame.heard = earlier
        is_slight = item is ABSENT and len(inside) == 1 and not inside[0].inner
        return [Line(heading, inside)] if heading and inside and not is_slight else inside

    def _line(self, entry: Entry) -> list[Line]:
        inside = self.lines(entry.entries)
        if isinstance(entry.value, bool):  # A line of a condition.
            is_told = self._is_own or entry.variant or not entry.value or "roll" in self._within(entry)
            return [Line(_text(entry), inside)] if is_told else inside
        source = entry.entries[-1] if entry.entries else None
        is_passed_on = source and source.kind in ("rule", "modifier") and source.value == entry.value
        if source and is_passed_on and not source.variant and inside and inside[-1].text == _text(source):
            # A line that passes a total on as it is stands for that total.
            inside[-1:] = inside[-1].inner
            entry = replace(entry, page=entry.page or source.page)
        return [Line(_text(entry), inside)]

    def _test(self, entry: Entry) -> list[Line]:
        working = self.lines(entry.entries)
        checks = [each for each in entry.entries if each.kind in ITEMS and isinstance(each.value, bool)]
        is_thrown = any(each.kind in ("roll", "draw") for each in entry.entries)
        if not is_thrown and working and any(self._within(each) & _NOTABLE for each in checks):
            return working  # A condition has given the verdict.
        is_told = "roll" in self._within(entry) or (entry.value and entry.role == "reason")
        line = (entry.said if entry.value else entry.denied) + _sources(
            entry if entry.page or not checks else checks[-1]
        )
        return [*working, Line(line)] if is_told and self._is_news(line) else working

    def _set(self, entry: Entry) -> list[Line]:
        lines, frame, value = self.lines(entry.entries), self._frames[-1], entry.value
        old = frame.values.get(entry.name, ABSENT)
        frame.values[entry.name], frame.titles[entry.name] = value, entry.label
        is_rolled = "roll" in self._within(entry)
        if entry.role == "quiet":
            return lines
        if holds_records(value):
            said = self._record(entry, old)
            frame.heard |= {id(value), *(map(id, value) if is_list(value) else ())}
            return [*lines, Line(said + _sources(entry))] if said else lines
        shown = short(value)
        is_moved = entry.name in frame.handed_in and old is not ABSENT and old != value
        is_heard = (entry.label, shown) in frame.heard and not (is_rolled or is_moved and entry.role == "update")
        if not is_rolled and (old == value or (is_blank(value) and (old is ABSENT or is_blank(old)))):
            return lines
        frame.heard.discard((entry.label, short(old)))
        frame.heard.add((entry.label, shown))
        last = entry.entries[-1] if lines and entry.role == "echo" and not is_moved else None
        is_repeat = last and last.value == value and f": {shown}" in lines[-1].text
        if is_heard or (last and is_repeat and not (entry.detail and last.kind == "roll")):
            return lines
        return [*lines, Line(f"{entry.label}: {difference(old, value) if is_moved else shown}{_sources(entry)}")]

    def _record(self, entry: Entry, old: Any) -> str:
        """What there is to say of setting a record, or a list of them."""
        frame, value = self._frames[-1], entry.value
        who = self._name(value) or entry.label
        if entry.said and len(found := [*changes(old, value)]) == 1 and found[0].path:
            return f"{who}'s {entry.said}: {found[0].movement}"
        if entry.role == "update" or entry.name in frame.handed_in:
            said = difference(old, value, () if entry.said else frame.heard)
            return said and f"{who if name_of(old) == name_of(value) else entry.label}: {said}"
        is_repeat = old == value or id(value) in frame.heard or any(each.value == value for each in entry.entries)
        is_plain = all(map(name_of, value if is_list(value) else [value])) and not entry.entries
        is_wanted = self._is_own and (entry.detail or len(short(value)) <= _SHORT_VALUE)
        return f"{entry.label}: {short(value)}" if (is_plain or is_wanted) and not is_repeat else ""

    def _item(self, entry: Entry) -> list[Line]:
        is_top, within, caller = entry is self._top, self._within(entry), self._frames[-1]
        is_checked = isinstance(entry.value, bool) and entry.kind != "table" and not within & (_NOTABLE - {"table"})
        is_checked = is_checked and not self._is_own
        if not is_top and (is_checked or not within & _NOTABLE):
            return self._plain(entry)
        if entry.variant and entry.kind == "rule" and not entry.entries and not is_top:
            if _text(entry) in self._house_values:
                return []
            self._house_values.add(_text(entry))
        actors = self._actors(entry) if "roll" in within and not is_top else ""
        worked = _unwrapped(entry)
        starts = worked.starts
        frame = _Frame(
            {name: start.value for name, start in starts.items()},
            {name: start.title for name, start in starts.items()},
            frozenset(name for name, start in starts.items() if start.kind != "result"),
            actors or caller.actors,
        )
        self._frames.append(frame)
        inside = self.lines(worked.entries)
        self._frames.pop()
        if worked is entry and _original(entry) and inside:
            inside[0] = Line(inside[0].text.replace(entry.label, "Without the house rule", 1), inside[0].inner)
        if _is_procedure(worked) and not is_top:
            parts = dict(fields_of(entry.value))
            for name in answers_among(entry.value, starts)[:1]:
                answer = frame.titles.get(name, spaced(name).capitalize()), short(parts[name])
                if answer not in frame.heard and not holds_records(parts[name]):
                    inside.append(Line(": ".join(answer)))
                    frame.heard.add(answer)
        caller.heard |= frame.heard
        # A procedure's results are said as they are set, and a record that is long is said by how it changes.
        is_long = holds_records(entry.value) and len(short(entry.value)) > _SHORT_VALUE
        is_silent = entry.kind == "rule" and (
            is_long and not is_top or bool(fields_of(entry.value)) and (is_top or _is_procedure(behind(worked)))
        )
        label = f"{entry.label} ({actors})" if actors and actors != caller.actors else entry.label
        text = _text(replace(entry, label=label, value=ABSENT if is_silent else entry.value))
        if not is_silent:
            caller.heard.add((entry.label, short(entry.value)))
        if entry.kind == "table" and not (inside or is_top or self._is_news(text)):
            return []
        if entry.kind == "rule" and not (inside or is_top or entry.variant):
            return self._plain(entry)
        return [_headed(entry, text, inside)]

    def _plain(self, entry: Entry) -> list[Line]:
        """A call with no working that is worth showing."""
        value, heard = entry.value, self._frames[-1].heard
        if isinstance(value, bool):
            reasons = [Line(_text(line)) for line in reasons_of(entry)]
            return [Line(_text(entry), reasons)] if reasons and self._is_news(_text(entry)) else []
        if _is_procedure(entry) and self._is_own:
            parts, titles = dict(fields_of(value)), {name: start.title for name, start in entry.starts.items()}
            said = results(value, entry.starts).items()
            found = [(titles.get(name, name), text) for name, text in said if not holds_records(parts[name])]
            is_idle = any(map(holds_records, value)) and all(is_blank(v) or holds_records(v) for v in value)
            heard.update(found)
            heading = Line(entry.label + _sources(entry), [Line(": ".join(each)) for each in found])
            return [] if is_idle or not found else [_headed(entry, *heading)]
        if holds_records(value) or is_blank(value) or not self._is_news(_text(entry)):
            return []
        heard.add((entry.label, short(value)))
        return [Line(_text(entry))]

    def _actors(self, entry: Entry) -> str:
        """The records that a rule is given: each by its name, or else by what its caller calls it."""
        frame, actors = self._frames[-1], []
        for start in entry.starts.values():
            if start.kind == "parameter" and hasattr(start.value, "_fields"):
                holders = [frame.titles.get(name, "") for name, held in frame.values.items() if held is start.value]
                is_telling = len(holders) == 1 and self._is_own and holders[0] != start.title
                actors.append(self._name(start.value) or (holders[0] if is_telling else ""))
        return ", ".join(dict.fromkeys(actors)) if all(actors) else ""

    def _name(self, value: Any) -> str:
        return "" if name_of(value) in self._namesakes else name_of(value)

    def _is_news(self, text: str) -> bool:
        is_news = text not in self._fresh
        self._fresh.add(text)
        return is_news

    def _within(self, entry: Entry) -> frozenset[str]:
        """The kinds of an entry and of all under it; also `house rule`, and `change` for a line that adds something."""
        if id(entry) not in self._kinds:
            own = [
                "roll" if entry.kind == "draw" else entry.kind,
                "house rule" if entry.variant else "",
                "change" if entry.kind == "line" and not entry.detail and _adds(entry.value) else "",
            ]
            self._kinds[id(entry)] = frozenset(own).union(*map(self._within, entry.entries))
        return self._kinds[id(entry)]


_TELLERS = {"step": Telling._step, "test": Telling._test, "set": Telling._set}
_TELLERS |= {"line": Telling._line, "group": Telling._line}


def reasons_of(entry: Entry) -> list[Entry]:
    """The labelled lines of a condition that did not hold."""
    lines = entry.entries if entry.kind == "condition" else []
    return [line for line in lines if line.kind == "line" and not line.value and line.label != entry.label]


def _adds(value: object) -> bool:
    return not (isinstance(value, bool) or is_blank(value))


def _idle_lines(entries: Sequence[Entry]) -> set[int]:
    """The ids of the lines of a modifier that leave its total as it was."""
    idle = set()
    total: Any = 0  # None once it is not a plain number.
    for line in entries:
        if line.kind in ("line", "group") and not isinstance(line.value, bool):
            old, value = total, line.value
            if total is None or not isinstance(value, int | Fraction):
                total = None
            else:
                totals = {"": total + value, "at most": min(total, value), "at least": max(total, value)}
                total = totals.get(line.detail, value)
            if (total is not None and total == old) or (not line.detail and is_blank(value)):
                idle.add(id(line))
    return idle


def _is_procedure(entry: Entry) -> bool:
    return entry.role == "procedure"


def behind(entry: Entry) -> Entry:
    """The procedure whose results a formula hands on, if there is one."""
    last = entry.entries[-1] if entry.entries and not _is_procedure(entry) else None
    return behind(last) if last and (last.value is entry.value or last.whole is entry.value) else entry


def _original(entry: Entry) -> Entry | None:
    """The rule that a house rule replaces, where that is all its working."""
    inner = entry.entries[0] if entry.variant and entry.kind == "rule" and len(entry.entries) == 1 else None
    return inner if inner and (inner.kind, inner.label, inner.variant) == ("rule", entry.label, "") else None


def _unwrapped(entry: Entry) -> Entry:
    """The rule that a house rule replaces shows only where the two differ."""
    inner = _original(entry)
    return inner if inner and inner.value == entry.value else entry


def _headed(entry: Entry, text: str, inside: Sequence[Line]) -> Line:
    """A heading is not said twice."""
    if len(inside) == 1 and text == entry.label and re.match(rf"{re.escape(text)}($|: | [\[(])", inside[0].text):
        return inside[0]
    return Line(text, [each for line in inside for each in (line.inner if line.text == entry.label else [line])])


def _text(entry: Entry, worded: Callable[[Any], str] = short) -> str:
    kind, value = entry.kind, entry.value
    shown = worded(value) if value is not ABSENT else ""
    purpose = "" if entry.label.lower().split()[:1] == [kind] else f" for {entry.label}"
    if kind == "roll":
        found = re.search(r"d.*([-+][0-9]+)$", entry.detail) if type(value) is int else None
        bonus = int(found[1]) if found else 0
        working = f" ({value - bonus} {'+' if bonus > 0 else '-'} {abs(bonus)})" if bonus else ""
        return f"Roll {entry.detail}{purpose}: {shown}{working}"
    if kind == "draw":
        return f"Draw {entry.detail}{purpose}: {shown}"
    if kind in ("line", "group") and not isinstance(value, bool):
        signed = not entry.detail and not shown.startswith(("-", "0")) or shown.startswith("0d")
        shown = f"{entry.detail} {'+' if signed else ''}{shown}".lstrip()
    row = f" ({entry.detail})" if kind == "table" and entry.detail else ""
    return f"{entry.label}{row}{f': {shown}' if shown else ''}{_sources(entry)}"


def _sources(entry: Entry) -> str:
    return (f" [{entry.page}]" if entry.page else "") + (f" (house rule: {entry.variant})" if entry.variant else "")
