"""Finds the gaps, overlaps and dead rows of a table.

Each key column is swept from low to high, which splits it into stretches that the same rows cover. The next column is
then searched once for each distinct set of rows, never for each combination of keys. A stretch that no row covers is a
gap where the table must cover it, an open end where it only might be asked, and nothing beyond the reach of the dice.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import groupby
from math import isinf
from operator import itemgetter

from rulewright import model
from rulewright.base.diagnostics import Label, Problem, listing
from rulewright.base.source import Span
from rulewright.check.context import Context
from rulewright.check.tables.keys import CASE_IS_IGNORED, KeyReader, spelt_apart
from rulewright.model import Interval, KeySet
from rulewright.runtime.chances import dice_odds
from rulewright.runtime.dice import Dice

_GAP, _OPEN_END, _UNASKED = range(3)
_MOST_REPORTS = 20
_MOST_WORK = 5_000_000

Hole = tuple[int, tuple[KeySet, ...]]  # How much it matters, and its keys in each column as far as they are known.


def check_coverage(context: Context, table: model.Table, readers: list[KeyReader], changed: bool) -> None:
    # A step key comes last, so that its open end is told apart from a combination that has no rows at all.
    order = sorted(range(len(readers)), key=lambda place: bool(readers[place].column.step))
    readers = [readers[place] for place in order]
    rows = sorted((row for row in table.rows if row.kind != "never"), key=lambda row: row.kind == "otherwise")
    search = _Search(table, readers, rows, [[row.keys[place].keys for row in rows] for place in order])
    holes = search.holes(0, tuple(range(len(rows))))
    if not table.first_match:
        _report_overlaps(context, table, readers, search, order)
    gaps = [keys for zone, keys in holes if zone == _GAP]
    if gaps:
        _report_gaps(context, table, readers, rows, gaps)
    elif ends := [keys for zone, keys in holes if zone == _OPEN_END]:
        message = f'The table "{table.title}" has no result for {_situations(readers, ends)}.'
        hint = "Add `or less`, `or more` or an `otherwise` row, or give the parameter a range such as `1 to 6`."
        if readers[-1].column.step and any(len(keys) == len(readers) for keys in ends):
            # A threshold cannot be left open with `or less` or `or more`.
            hint = "Add a last row `otherwise`, or give the parameter a range that the rows cover."
        gained = (
            member
            for keys in ends
            for reader, own in zip(readers, keys, strict=False)
            if reader.type.kind == "choice" and own != reader.domain
            for member in context.gained(reader.type.name)
            if model.covers(own, member.position)
        )
        if member := next(gained, None):
            hint = f"The base has since added `{member.name}`. Add a row, or it is an error when it comes up."
        context.warn("base-has-grown" if member else "table-open-end", table.span, message, hint)
    if not changed and (table.first_match or not search.overlaps):
        for row in [row for index, row in enumerate(rows) if index not in search.winners][:_MOST_REPORTS]:
            message = "This row can never be reached: its keys are all taken by other rows, or cannot come up."
            context.warn("unreachable", row.keys[0].span, message, "Move it above the rows that hide it, or remove it.")


def reach(dice: Dice) -> KeySet:
    """Every total that the dice can show."""
    if _is_small(dice):
        totals = model.whole_keys(dice_odds(dice))
        low, high = totals[0].low, totals[-1].high
    else:
        ends = [sorted(g.scale * g.counted * face for face in g.ends) for g in dice.groups]
        low, high = ((sum(end[side] for end in ends) + dice.bonus + side, 0) for side in (0, 1))
        totals = (Interval(low, high),)
    beyond = [
        Interval(high, model.TOP) if g.scale > 0 else Interval(model.BOTTOM, low)
        for g in dice.groups
        if g.kind == "!" and g.counted
    ]
    return model.key_set([*totals, *beyond])


def _is_small(dice: Dice) -> bool:
    sizes = [group.number * group.sides * (20 if group.keep or not group.is_fair else 1) for group in dice.groups]
    return sum(sizes) <= 1200 and len(sizes) <= 3


class _Search:
    def __init__(self, table: model.Table, readers: list[KeyReader], rows: list[model.Row], keys: list[list[KeySet]]):
        self.table, self.rows, self.keys = table, rows, keys
        self.domains = [reader.domain for reader in readers]
        self.zones = [_zones(reader, column) for reader, column in zip(readers, keys, strict=True)]
        self.overlaps: set[tuple[int, int]] = set()
        self.winners: set[int] = set()
        self._known: dict[tuple[int, tuple[int, ...]], list[Hole]] = {}
        self._work = 0

    def holes(self, column: int, rows: tuple[int, ...]) -> list[Hole]:
        if (column, rows) not in self._known:
            stretches: dict[tuple[int, tuple[int, ...]], list[Interval]] = {}
            for interval, zone, active in self._sweep(column, rows):
                stretches.setdefault((zone, active), []).append(interval)
            found: list[Hole] = []
            for (zone, active), intervals in stretches.items():
                inner = self.holes(column + 1, active) if active else [(_GAP, ())]
                found += [(max(zone, inner_zone), (model.key_set(intervals), *rest)) for inner_zone, rest in inner]
            self._known[column, rows] = sorted(found, key=itemgetter(0))[:_MOST_REPORTS]
        return self._known[column, rows]

    def _sweep(self, column: int, rows: tuple[int, ...]) -> Iterator[tuple[Interval, int, tuple[int, ...]]]:
        """Each stretch with its zone and its rows. The last column judges those that have rows, and yields the rest."""
        is_last = column == len(self.keys) - 1
        marks = [self.domains[column], *self.zones[column]]  # They are swept as rows -1, -2 and -3.
        sets = [*((row, self.keys[column][row]) for row in rows), *((~place, keys) for place, keys in enumerate(marks))]
        events = sorted(
            (cut, opens, row) for row, keys in sets for ends in keys for cut, opens in zip(ends, (1, 0), strict=True)
        )
        active: set[int] = set()
        inside: set[int] = set()
        earliest: list[int] = []
        entered: list[int] = []
        previous = model.BOTTOM
        for cut, changes in groupby(events, itemgetter(0)):
            if -1 in inside and active and is_last:
                while earliest[0] not in active:
                    heappop(earliest)
                self._judge(earliest[0], active, entered)
            elif -1 in inside:
                self._work += len(active)
                zone = _GAP if -2 in inside else _OPEN_END if -3 in inside else _UNASKED
                yield Interval(previous, cut), zone, tuple(sorted(active))
            if self._work > _MOST_WORK:
                message = f'The keys of "{self.table.title}" combine in too many ways to check.'
                raise Problem("limit", self.table.span, message, "Split it into smaller tables.")
            for _, opens, row in changes:
                if not opens:
                    (inside if row < 0 else active).discard(row)
                elif row < 0:
                    inside.add(row)
                else:
                    active.add(row)
                    entered.append(row)
                    heappush(earliest, row)
            previous = cut
        self._work += len(self.keys) > 1 and len(events) // 4

    def _judge(self, winner: int, active: set[int], entered: list[int]) -> None:
        self.winners.add(winner)
        if len(active) > 1 and not self.table.first_match and len(self.overlaps) < _MOST_REPORTS:
            rivals = active if winner in entered else active.intersection(entered)
            self.overlaps.update((winner, row) for row in rivals if row != winner and self.rows[row].kind == "keyed")
        entered.clear()


def _zones(reader: KeyReader, column: Sequence[KeySet]) -> tuple[KeySet, KeySet]:
    """The keys that must be covered, and those that should be."""
    type = reader.type
    if reader.dice:
        return reach(reader.dice), ()
    if type.kind == "text":
        # `not Axe` and `not axe` may have been meant to cover each other, and a file that says so must load.
        doubtful = model.whole_keys(place for place, spellings in reader.denied.items() if len(spellings) > 1)
        return model.keys_without(model.whole_keys(range(len(reader.texts))), doubtful), doubtful
    if type.kind == "choice":
        gained = model.whole_keys(member.position for member in reader.context.gained(type.name))
        return model.keys_without(reader.domain, gained), gained
    if type.is_bounded or not type.is_numeric:
        return reader.domain, ()
    cuts = [cut for keys in column for interval in keys for cut in interval if not isinf(cut[0])]
    between = model.key_set([Interval(min(cuts), max(cuts))]) if cuts and not reader.column.step else ()
    return between, model.EVERY_KEY


def _report_overlaps(
    context: Context, table: model.Table, readers: list[KeyReader], search: _Search, order: list[int]
) -> None:
    """A key that is too wide may run into many others, and gets one report. A grid's keys serve for many cells."""
    clashes: dict[tuple[Span, Span], list[KeySet]] = {}
    exact: set[tuple[Span, Span]] = set()
    for earlier, later in sorted(search.overlaps):
        pairs = [(a.span, b.span) for a, b in zip(search.rows[earlier].keys, search.rows[later].keys, strict=True)]
        pair = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
        clashes.setdefault(pair, [model.keys_in_both(keys[earlier], keys[later]) for keys in search.keys])
        if not spelt_apart(readers, *([search.rows[row].keys[place] for place in order] for row in (earlier, later))):
            exact |= {pair, (pair[1], pair[0])}
    counts = Counter(span for pair in clashes for span in pair)
    blamed: dict[Span, list[tuple[Span, list[KeySet]]]] = {}
    for (first, second), shared in clashes.items():
        culprit, other = (first, second) if counts[first] > counts[second] else (second, first)
        blamed.setdefault(culprit, []).append((other, shared))
    for culprit, others in list(blamed.items())[:_MOST_REPORTS]:
        message = (
            f'The table "{table.title}" has two results for {_situations(readers, [tuple(k) for _, k in others])}.'
        )
        hint = "Change the keys of one. If the upper row should win, put `, first match` before the table's colon."
        if dice := next((c.title for c in table.columns if re.fullmatch("[0-9]*[dD][0-9%]+", c.title)), None):
            hint = hint if table.dice else f"To roll on this table, make `{dice}` its first column."
        labels = [Label(other, "these keys overlap them") for other, _ in others[:3]]
        if any((culprit, other) in exact for other, _ in others):
            context.report("table-overlap", culprit, message, hint, *labels)
        else:
            context.warn("table-overlap", culprit, f"{message} {CASE_IS_IGNORED}", hint, *labels)


def _report_gaps(
    context: Context,
    table: model.Table,
    readers: list[KeyReader],
    rows: list[model.Row],
    gaps: list[tuple[KeySet, ...]],
) -> None:
    if len(readers) > 1 or not readers[0].type.is_numeric:
        message = f'The table "{table.title}" has no result for {_situations(readers, gaps)}.'
        message += "".join(
            _how_often(table, keys) for r, keys in zip(readers, gaps[0], strict=False) if r.dice and not gaps[1:]
        )
        member = _added_member(context, table, readers, gaps)
        hint = f"Add rows under `change {table.name}:`." if member else "Add a row for each, or a last row `otherwise`."
        context.report(
            "table-gap", member or table.span, message, hint, *([Label(table.span, "the table")] if member else [])
        )
        return
    reader, ends = readers[0], [(interval, row) for row in rows for interval in row.keys[0].keys]
    for gap, stretches in groupby(
        gaps[0][0], lambda gap: max((e.high for e, _ in ends if e.high <= gap.low), default=None)
    ):
        keys = tuple(stretches)
        below = next((row for interval, row in ends if interval.high == gap), None)
        above = min(((e.low, n) for n, (e, _) in enumerate(ends) if e.low >= keys[-1].high), default=None)
        beside = [row.keys[0].span for row in (above and ends[above[1]][1], below) if row] or [table.span]
        message = f'The table "{table.title}" has no result for {_situation(readers, [keys])}.{_how_often(table, keys)}'
        hint = f"Add a row for {reader.words(keys, ',')}, or widen a row beside it."
        if not reader.is_whole and keys[0].low[1] and not keys[0].high[1]:
            name = reader.column.parameter.name
            hint = f"Keys can have fractions here. Write rows such as `> 5 to 10`, or head the column `{name} up to`."
        context.report(
            "table-gap", beside[0], message, hint, *(Label(span, "the row before the gap") for span in beside[1:])
        )
        if sum(found.code == "table-gap" for found in context.diagnostics[-_MOST_REPORTS:]) == _MOST_REPORTS:
            return


def _added_member(
    context: Context, table: model.Table, readers: list[KeyReader], gaps: list[tuple[KeySet, ...]]
) -> Span | None:
    """Where a variant adds a member that a table from an earlier layer does not cover."""
    for gap in gaps:
        for reader, keys in zip(readers, gap, strict=False):
            for member in context.choices[reader.type.name].members if reader.type.kind == "choice" else ():
                if model.covers(keys, member.position) and not context.sees(table.span, member.span):
                    return member.span
    return None


def _how_often(table: model.Table, keys: KeySet) -> str:
    if table.dice is None or not _is_small(table.dice):
        return ""
    odds = dice_odds(table.dice)
    chance = sum((chance for total, chance in odds.items() if model.covers(keys, total)), Fraction())
    throws = max(each.denominator for each in odds.values())
    exactly = f"{chance * throws} in {throws}, " if throws < 10**6 and (chance * throws).denominator == 1 else ""
    return f" On {table.dice} that comes up {exactly}about {float(chance) * 100:.3g}% of the time."


def _situation(readers: list[KeyReader], keys: Sequence[KeySet]) -> str:
    named = [
        f"a roll of {reader.words(own)}" if reader.dice else f"{reader.column.parameter.name} {reader.words(own)}"
        for reader, own in zip(readers, keys, strict=False)
        if own != reader.domain or len(readers) == 1
    ]
    return " with ".join(named) or "any keys"


def _situations(readers: list[KeyReader], holes: list[tuple[KeySet, ...]]) -> str:
    situations = [_situation(readers, keys) for keys in holes]
    return (
        "; ".join(situations[:4]) + ("; and more" if len(situations) > 4 else "") if holes[1:] else listing(situations)
    )
