"""What a rule gives in a situation, with its running totals and its working. All of it comes from generated code."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, NamedTuple

from rulewright import model
from rulewright.live.probing import in_use
from rulewright.live.situation import Situation
from rulewright.runtime.errors import FactError, Forbidden, MissingFact, MissingRoll, RuleError
from rulewright.runtime.telling import Line as Told
from rulewright.runtime.trace import Entry, Trace, told, told_results
from rulewright.runtime.values import fields_of, show
from rulewright.wording import title_of

_MOST_TOTALS = 2
_MOST_WORKING_LINES = 2000
_MOST_DICE_SHOWN = 60
_LONGEST_GIST = 30


class Line(NamedTuple):
    """A line of a modifier that made a difference."""

    label: str
    value: str
    page: str
    variant: str
    depth: int


@dataclass
class Working:
    text: str
    inner: list[Working] = field(default_factory=list)

    @property
    def is_roll(self) -> bool:
        return bool(re.match(r"(Roll \S*[0-9]d\S+|Draw [0-9]+ of [0-9]+)( for .*)?: ", self.text))

    @property
    def has_roll(self) -> bool:
        return any(line.is_roll or line.has_roll for line in self.inner)


@dataclass(frozen=True)
class Outcome:
    item: model.Callable
    value: str = ""  # Of what gives a single value.
    results: Sequence[tuple[str, str]] = ()  # Of what gives several, each with its title.
    all_results: Sequence[tuple[str, str]] = ()  # With the blanks and whole records, where `results` leaves any out.
    lines: Sequence[Line] = ()
    working: Sequence[Working] = ()
    rolls: Sequence[int | str] = ()
    in_base: str = ""
    message: str = ""  # Why there is no value.
    wanted: str = ""  # The key of the field that would give it one.


@dataclass(frozen=True)
class Answer:
    totals: Sequence[Outcome] = ()  # Of the modifiers that the rule leans on, which need no dice.
    main: Outcome | None = None
    thrown: Sequence[int] = ()  # The dice thrown by hand that fit.
    next: MissingRoll | None = None
    slip: str = ""  # What is wrong with a number that was thrown.
    is_begun: bool = False
    glance: str = ""  # The gist in a line, for a phone.


def answer(situation: Situation) -> Answer:
    if situation.problems:
        return Answer(glance=next(iter(situation.problems.values())))
    totals = [_outcome(each, _tried(each)) for each in map(situation.about, _modifiers_behind(situation))]
    found = _with_dice(situation) if situation.rolls_dice else Answer(main=_outcome(situation, _tried(situation)))
    # One missing fact stops them all, and is asked for once.
    totals = [total for total in totals if not (total.message and found.main and total.message == found.main.message)]
    gist = [*totals[:1], *filter(None, [found.main])]
    return replace(found, totals=totals, glance=" · ".join(dict.fromkeys(filter(None, map(_gist, gist)))))


def _with_dice(situation: Situation) -> Answer:
    thrown, seed, slip = situation.rolls, situation.seed, situation.slip

    def is_slip(count: int) -> bool:
        result = _tried(situation, thrown[:count])
        return isinstance(result, FactError) and not isinstance(result, MissingFact)

    if thrown and is_slip(len(thrown)) and not is_slip(0):
        count = bisect_left(range(len(thrown)), True, key=is_slip)
        thrown, seed, slip = thrown[: count - 1], None, str(_tried(situation, thrown[:count]))
    is_begun = bool(thrown) or seed is not None
    result = _tried(situation, thrown, seed)
    if isinstance(result, MissingRoll):
        return Answer((), Outcome(situation.item, rolls=thrown), thrown, result, slip, is_begun)
    used = thrown[: len(result.rolls)] if isinstance(result, Trace) else thrown
    return Answer((), _outcome(situation, result), used, None, slip, is_begun)


def _tried(situation: Situation, rolls: Sequence[int] = (), seed: int | None = None) -> Trace[Any] | RuleError:
    try:
        trace: Trace[Any] = situation.call("explain", rolls=rolls, rng=None if seed is None else Random(seed))
        str(trace)  # A number that is too long to print is refused only here.
    except RuleError as error:
        return error
    return trace


def _outcome(situation: Situation, trace: Trace[Any] | RuleError) -> Outcome:
    item = situation.item
    if isinstance(trace, RuleError):
        wanted, message = situation.wanted(trace) if isinstance(trace, MissingFact) else ("", str(trace))
        rolls = trace.rolls if isinstance(trace, MissingFact) else ()
        return Outcome(item, message=message, wanted=wanted, rolls=rolls[:_MOST_DICE_SHOWN])
    own = trace.entries[0].entries if len(trace.entries) == 1 else []
    is_modifier = isinstance(item, model.Modifier)
    outcome = Outcome(
        item,
        lines=list(_lines(own)) if is_modifier else (),
        working=_working(trace, item),
        rolls=[*trace.rolls[:_MOST_DICE_SHOWN], *(["…"] if len(trace.rolls) > _MOST_DICE_SHOWN else [])],
        in_base="" if situation.rolls_dice else _in_base(situation, trace.value),
    )
    if not situation.results or trace.value is None:
        return replace(outcome, value=show(trace.value) or "–")
    said = told_results(trace)
    whole = [(title_of(slot), _shown(value)) for slot, value in zip(situation.results, trace.value, strict=True)]
    shown = [(title_of(slot), said[slot.name]) for slot in situation.results if slot.name in said]
    return replace(outcome, results=shown, all_results=whole if whole != shown else ())


def _shown(value: object) -> str:
    """A result. Each record has a line to itself, with the fields that hold something."""
    if fields := fields_of(value):
        held = ((name, part) for name, part in fields if part is not None and part is not False and part != ())
        return (
            " · ".join(name.replace("_", " ") + (f": {show(part)}" if part is not True else "") for name, part in held)
            or "–"
        )
    if isinstance(value, tuple) and any(map(fields_of, value)):
        return "\n".join(f"{number}. {_shown(part)}" for number, part in enumerate(value, 1))
    return show(value)


def _in_base(situation: Situation, value: object) -> str:
    base = situation.in_base()
    if base is None or base.rolls_dice:
        return ""
    trace, title = _tried(base), base.edition.rules.title
    if isinstance(trace, Trace):
        return f"In {title}: {'the same' if show(trace.value) == show(value) else show(trace.value)}"
    return f"In {title}: not allowed" if isinstance(trace, Forbidden) else ""


def _gist(outcome: Outcome) -> str:
    shortest_first = sorted(outcome.results, key=lambda result: len(result[1]) > _LONGEST_GIST)
    results = [(title_of(outcome.item), outcome.value)] if outcome.value else shortest_first[:2]
    return outcome.message or " · ".join(f"{title}: {value}" for title, value in results)


def _modifiers_behind(situation: Situation) -> list[model.Modifier]:
    """The nearest modifiers that a procedure uses as the facts stand: what a player would add up before rolling."""
    rules = situation.edition.rules
    level = [situation.item] if isinstance(situation.item, model.Procedure) or situation.rolls_dice else []
    seen = {situation.item.key}
    while level:
        uses = [part for item in level for part, changed in rules.usage.of_item(item.key).uses if not changed]
        keys = [key for key in dict.fromkeys(part.name for part in uses if part.kind == "item") if key not in seen]
        seen.update(keys)
        level = [rules.items[key] for key in keys]
        modifiers = [item for item in level if isinstance(item, model.Modifier) and not item.is_original]
        if plain := [item for item in modifiers if not item.parameters and not rules.usage.of_item(item.key).rolls]:
            return in_use(situation, plain)[:_MOST_TOTALS]
    return []


def _lines(entries: Sequence[Entry], depth: int = 0) -> Iterator[Line]:
    for entry in entries:
        if entry.kind in ("line", "group") and not isinstance(entry.value, bool):
            inner = list(_lines(_lines_behind(entry), depth + 1))
            shown = show(entry.value)
            if shown not in ("0", "none") or entry.detail or inner:
                value = f"{entry.detail} {shown}" if entry.detail else ("+" if shown[0] not in "-0" else "") + shown
                yield Line(entry.label, value, entry.page, entry.variant, depth)
                yield from inner


def _lines_behind(entry: Entry) -> Sequence[Entry]:
    """A group's lines, or those of the modifier that a line passes on as it is."""
    if entry.kind == "group":
        return entry.entries
    last = entry.entries[-1] if entry.entries else None
    return last.entries if last and last.kind == "modifier" and last.value == entry.value else ()


def _working(trace: Trace[Any], item: model.Callable) -> list[Working]:
    """The trace in the words that `rulewright run` prints."""
    seen = 0

    def kept(lines: Sequence[Told]) -> list[Working]:
        nonlocal seen
        found = []
        for line in lines:
            seen += 1
            is_kept, inner = seen <= _MOST_WORKING_LINES, kept(line.inner)
            found += [Working(line.text, inner)] if is_kept else []
        return found

    top = kept(told(trace))
    rest = [Working(f"… and {seen - _MOST_WORKING_LINES:,} more lines")] if seen > _MOST_WORKING_LINES else []
    # The line for the item itself would repeat the heading above it. A table's also names the row.
    return (top[0].inner if len(top) == 1 and not isinstance(item, model.Table) else top) + rest
