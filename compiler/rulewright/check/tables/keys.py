"""Reads key cells into sets of keys, and puts sets of keys back into words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, isinf
from typing import Any

from rulewright import model
from rulewright.base.diagnostics import Problem, listing, misspelt
from rulewright.base.source import Span
from rulewright.check import expressions
from rulewright.check.context import Context, Scope, Unreadable, is_unknown
from rulewright.check.tables.cells import amount_in, find_member, read_member, sole_expression, split_list
from rulewright.check.types import backwards, convert, in_words
from rulewright.model import Interval, KeySet
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import LimitError
from rulewright.runtime.values import folded, tidy
from rulewright.syntax import ast, cells

CASE_IS_IGNORED = "Text keys match whatever their case, so only one of these is used."
_EXAMPLES = "Write a key such as `7`, `3-4`, `13, 14`, `17+`, `6 or less` or `any`."


class KeyReader:
    """Reads the cells of one key column."""

    def __init__(self, context: Context, column: model.KeyColumn, dice: Dice | None) -> None:
        self.context = context
        self.column = column
        self.type = column.parameter.type.required
        self.dice = dice  # Where this is the total of a roll table.
        self.texts: list[str] = []  # As first spelt. A text's place here is its key.
        self.spelt: dict[Span, set[str]] = {}  # The texts in each cell, as typed.
        self.denied: dict[int, set[str]] = {}  # The spellings of each text that follow a `not`.
        self._places: dict[str, int] = {}
        self._highest: model.Number = 0

    @property
    def is_whole(self) -> bool:
        return self.type.kind not in ("number", "quantity")

    @property
    def domain(self) -> KeySet:
        """Every key that the type allows."""
        type = self.type
        if type.kind in ("choice", "yes/no"):
            size = len(self.context.choices[type.name].members) if type.kind == "choice" else 2
            return (Interval((0, 0), (size, 0)),)
        return (self.interval(type.low, type.high),)

    def interval(self, low: Any, high: Any, low_closed: bool = True, high_closed: bool = True) -> Interval:
        if self.is_whole:
            start = (ceil(low) if low_closed else floor(low) + 1, 0) if low is not None else model.BOTTOM
            return Interval(
                start, (floor(high) + 1 if high_closed else ceil(high), 0) if high is not None else model.TOP
            )
        start = model.BOTTOM if low is None else (low, int(not low_closed))
        return Interval(start, model.TOP if high is None else (high, int(high_closed)))

    def read(self, cell: ast.Cell) -> model.Key:
        """In a step table the keys are just the threshold, until `tables` stretches them to meet."""
        text = " ".join(cells.unmarked(cell.text).split())
        if self.type.kind == "unknown":
            raise Unreadable
        keys = self._keys(cell, text)
        if self.column.step:
            (low, high), *others = keys or (Interval(model.BOTTOM, model.TOP),)
            if low == model.BOTTOM and self.column.step == "up to" and high != model.TOP:
                low = (high[0] - 1, 0) if self.is_whole else (high[0], 0)
            elif not others and high == model.TOP and self.column.step == "from":
                high = self.interval(low[0], low[0]).high if low != model.BOTTOM else high
            keys = (Interval(low, high),)
            if others or isinf(low[0]) or keys[0] != self.interval(low[0], low[0]):
                message = f"Under `{self.column.heading}`, each key is one threshold, and `{text}` is not."
                raise Problem("bad-key", cell.span, message, "Write a single number, or `otherwise` in the last row.")
        return model.Key(cell.span, self.words(keys, ",") if cell.braced else text, keys)

    def words(self, keys: KeySet, joiner: str = "or") -> str:
        """Keys as a reader would say them: "11 or 12", "3-5", "arm, leg". The joiner "," gives a key cell."""
        type = self.type
        if type.is_numeric:
            parts = [part for interval in keys for part in self._range_words(interval, joiner != ",")]
        else:
            every = self.texts if type.kind == "text" else ["no", "yes"]
            if type.kind == "choice":
                every = [member.spelling for member in self.context.choices[type.name].members]
            parts = [word for place, word in enumerate(every) if model.covers(keys, place)] or ["any other"]
        return ", ".join(parts) if joiner == "," else listing(parts, joiner)

    def respelt(self, key: model.Key) -> int:
        """How many of a key's texts are typed in another way than they first were."""
        return sum(text != self.texts[self._places[folded(text)]] for text in self.spelt.get(key.span, ()))

    def _range_words(self, interval: Interval, spell_out: bool) -> list[str]:
        (low, low_side), (high, high_side) = interval
        if self.is_whole:
            high, high_side = high - 1, 1
        start, end = self._amount_words(low), self._amount_words(high)
        if isinf(low):
            return ["any" if isinf(high) else f"{end} or less" if high_side else f"< {end}"]
        if isinf(high):
            return [f"> {start}" if low_side else f"{start} or more"]
        if low == high or (self.is_whole and spell_out and high == low + 1):
            return list(dict.fromkeys((start, end)))
        if self.is_whole and low >= 0:
            return [f"{start}-{end}"]
        return [f"{'> ' * low_side}{start} to {'< ' if not high_side else ''}{end}"]

    def _amount_words(self, amount: Any) -> str:
        decimal = isinstance(amount, Fraction) and 10**6 % amount.denominator == 0 and abs(amount) < 10**6
        text = f"{float(amount):.6f}".rstrip("0").rstrip(".") if decimal else str(amount)
        return f"{text} {self.type.unit.name_for(amount)}" if self.type.unit else text

    def _keys(self, cell: ast.Cell, text: str) -> KeySet:
        type = self.type
        if node := sole_expression(cell):
            return self._constant(node, cell.span)
        if type.kind == "choice" and (member := find_member(self.context, type.name, text, cell.span)):
            self.context.refer(cell.span, member.span)
            return model.whole_keys([member.position])
        if folded(text) == "any":
            return self.domain
        if folded(text).startswith("not "):
            negated = cell.braced and ast.Text(cell.span, cell.braced.parts[1:])
            keys = self._keys(ast.Cell(cell.span, text[4:], negated), text[4:])
            for spelling in self.spelt.pop(cell.span, ()):
                self.denied.setdefault(self._places[folded(spelling)], set()).add(spelling)
            return model.keys_without(self.domain, keys)
        if not text:
            raise Problem(
                "bad-key", cell.span, "This row has some of its keys, but not this one.", "Write one, or `any`."
            )
        if type.is_numeric:
            return self._numbers(text, cell.span)
        parts = split_list(text if type.kind == "text" else re.sub(r"(?i),? or ", ",", text))
        return model.whole_keys(self._place(part, cell.span) for part in parts)

    def _place(self, text: str, span: Span) -> int:
        if self.type.kind == "choice":
            return read_member(self.context, self.type.name, text, span).position
        if self.type.kind == "text":
            self.spelt.setdefault(span, set()).add(text)
            place = self._places.setdefault(folded(text), len(self.texts))
            if place == len(self.texts):
                self.texts.append(text)
            return place
        if folded(text) not in ("yes", "no"):
            raise Problem("bad-key", span, f"`{text}` is not a key of a yes/no column.", "Write `yes`, `no` or `any`.")
        return int(folded(text) == "yes")

    def _constant(self, node: ast.Expression, span: Span) -> KeySet:
        context = self.context
        value = expressions.expression(Scope(context), node, self.type)
        if is_unknown(value) or value.type.item == model.UNKNOWN:
            raise Unreadable
        known = context.constant(convert(context, value, model.list_of(self.type.unbounded), "this key"))
        if not isinstance(known, model.ListOf):
            message = "A key in braces must be a plain value or list that needs no facts or dice."
            raise Problem("not-constant", value.span, message, "Name one, as in `rule limbs = (arm, leg)`.")
        values: list[Any] = [item.value for item in known.items if isinstance(item, model.Constant)]
        if self.type.kind == "text":
            values = [self._place(text, span) for text in values]
        places = [value.position if isinstance(value, model.Member) else value + 0 for value in values]
        return model.key_set(self.interval(place, place) for place in places)

    def _numbers(self, text: str, span: Span) -> KeySet:
        try:
            ranges = cells.read_keys(text)
        except LimitError as error:
            raise Problem("limit", span, str(error), "Shorten it.") from None
        if ranges is None:
            name = self.column.parameter.name
            owners = self.context.owners.get(folded(split_list(text + ",x")[0]).replace(" ", "_"))
            hint = (
                f"If `{name}` is a choice, say so: `{name}: {self.context.choices[owners[0]].spelling}`."
                if owners
                else ""
            )
            if self.type.unit and re.search("""[0-9] ?["”″'’′]""", text):
                hint = "Write the unit in letters, as in `6 in` or `10 ft`."
            message = f"I cannot read `{text[:60]}` as a key, where {in_words(self.context, self.type)} is needed."
            raise misspelt("bad-key", span, message, text, ("otherwise", "any"), hint or _EXAMPLES)
        intervals = []
        # In `1-5 yd` and `1, 2 yd`, the unit at the end serves for all.
        unit = next((end.amount.unit for pair in ranges[::-1] for end in pair[::-1] if end and end.amount.unit), "")
        for low, high in ranges:
            ends = [
                end and self._amount(end.amount._replace(unit=end.amount.unit or unit), span) for end in (low, high)
            ]
            if ends[0] is not None and ends[1] is not None and ends[0] > ends[1]:
                if ends[1] >= 0:
                    raise backwards(span)
                low, high, ends = high, low, ends[::-1]  # Penalties are often listed from mild to severe.
            intervals.append(self.interval(ends[0], ends[1], not low or low.closed, not high or high.closed))
        return model.key_set(intervals)

    def _amount(self, amount: cells.Amount, span: Span) -> model.Number:
        context, type = self.context, self.type
        if self.dice and self.dice == Dice.parse("d100"):
            # A lone 0 means 100 only once the rows have climbed, since a table may also start with one.
            if amount.written in ("00", "000") or (amount.written == "0" and self._highest >= 50):
                return 100
            self._highest = max(self._highest, amount.value)
        if not amount.unit and (not self.is_whole or isinstance(amount.value, int)):
            return tidy(amount.value)
        value = amount_in(context, amount, type, span)
        if value is None:
            message = f"I do not know the unit `{amount.unit}`."
            raise misspelt(
                "unknown-unit" if type.unit else "bad-key", span, message, amount.unit, context.units, _EXAMPLES
            )
        if not type.unit:
            name = self.column.parameter.name
            message = f"`{name}` is {in_words(context, type)}, so `{span.text}` cannot be one of its keys."
            hint = f"Give the parameter a type that fits: `{name}: {context.describe(value.type)}`."
            raise Problem("bad-key", span, message, _EXAMPLES if self.dice else hint)
        known: Any = context.constant(convert(context, value, type.unbounded, "this key"))
        return tidy(known.value)


def spelt_apart(readers: Sequence[KeyReader], first: Sequence[model.Key], second: Sequence[model.Key]) -> bool:
    """Whether two rows meet only because case is ignored. Files that do this must load, so it earns a warning."""
    for reader, one, other in zip(readers, first, second, strict=True):
        ours, theirs = reader.spelt.get(one.span), reader.spelt.get(other.span)
        if ours and theirs and ours.isdisjoint(theirs):
            return True
    return False
