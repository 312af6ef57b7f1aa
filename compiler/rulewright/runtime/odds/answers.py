"""Asks an odds question, and holds its answer."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import repeat
from operator import mul
from typing import Any

from ..budget import DEFAULT_BUDGET, Budget, OddsLimitError
from ..dice import Dice
from ..errors import FactError, RuleError
from ..inputs import nearest
from ..situations import BaseSituation
from ..units import Quantity
from ..values import Choice, folded, show, tidy
from .questions import Question, Request
from .steps import Program

Of = str | Sequence[str] | None


class Odds(Mapping[Any, Fraction]):
    """The exact chance of each value that can come up, in order. Looking up any other value gives 0."""

    def __init__(self, weights: Mapping[Any, int], total: int) -> None:
        try:
            order = sorted(weights)
        except (TypeError, ValueError):  # A member refuses to be compared with nothing.
            order = sorted(weights, key=_rank)
        self._weights = {value: weights[value] for value in order}
        self._total = total

    def __getitem__(self, value: object) -> Fraction:
        return Fraction(self._weights.get(value, 0), self._total)

    def __contains__(self, value: object) -> bool:
        return value in self._weights

    def items(self) -> ItemsView[Any, Fraction]:
        # Making the fractions can cost more than finding the weights, and many weights recur.
        chances = {weight: Fraction(weight, self._total) for weight in set(self._weights.values())}
        return {value: chances[weight] for value, weight in self._weights.items()}.items()

    def get(self, value: object, default: Any = None) -> Any:
        return self[value] if value in self._weights else default

    def __iter__(self) -> Iterator[Any]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __repr__(self) -> str:
        return f"<Odds {', '.join(f'{show(value)}: {chance}' for value, chance in self.items())}>"

    @property
    def unresolved(self) -> Fraction:
        """The chance that was cut off, or of never ending. With the chances of all values, it adds up to 1."""
        return 1 - Fraction(sum(self._weights.values()), self._total)

    @property
    def is_numeric(self) -> bool:
        """Whether there is a mean."""
        return all(issubclass(kind, int | Fraction | Quantity) for kind in set(map(type, self._weights)))

    @property
    def mean(self) -> Any:
        """A Fraction, or a Quantity for amounts. What is unresolved counts for nothing."""
        if not self.is_numeric:
            odd = next(value for value in self._weights if not isinstance(value, int | Fraction | Quantity))
            raise RuleError(f"These odds have no mean, since one outcome is {show(odd)}, which is not a number.")
        first = next(iter(self._weights), 0)
        if isinstance(first, Quantity):
            return replace(
                first, amount=tidy(Fraction(sum(v.amount * w for v, w in self._weights.items()), self._total))
            )
        return Fraction(sum(map(mul, self._weights, self._weights.values())), self._total)

    def any_of(self, values: Iterable[Any]) -> Fraction:
        """The chance that one of some values comes up."""
        return Fraction(sum(map(self._weights.get, set(values), repeat(0))), self._total)

    def at_least(self, least: Any) -> Fraction:
        """The chance of `least` or more. Members count in their declared order."""
        return Fraction(
            sum(w for value, w in self._weights.items() if value is not None and value >= least), self._total
        )


def odds_of(
    program: Program, s: BaseSituation, arguments: tuple[Any, ...], of: Of, budget: int | Budget | None
) -> Odds:
    wanted = _wanted(program.record, of) if program.record else ("value",)
    if not isinstance(budget, Budget):
        if budget is not None and (type(budget) is not int or budget < 1):
            raise FactError(f"budget must be a whole number of steps, 1 or more, not {budget!r}.")
        budget = Budget(budget or DEFAULT_BUDGET)
    try:
        weights, total = Question(s, budget).answer(Request(program, wanted, arguments))
    except RecursionError:
        raise OddsLimitError("These rules call one another too deeply for their odds to be worked out.") from None
    if program.boxes:
        boxes: list[Any] = [program.boxes.get(name, lambda value: value) for name in wanted]
        weights = {tuple(box(value) for box, value in zip(boxes, row, strict=True)): w for row, w in weights.items()}
    if of is None and program.record:
        return Odds({program.record(*row): weight for row, weight in weights.items()}, total)
    if program.record:
        return Odds({row[0]: weight for row, weight in weights.items()} if isinstance(of, str) else weights, total)
    picked: dict[Any, int] = {}
    for (value,), weight in weights.items():
        part = value if of is None else _picked(value, of)
        picked[part] = picked.get(part, 0) + weight
    return Odds(picked, total)


def no_dice(rng: object, rolls: object) -> None:
    if rng is not None or rolls not in (None, (), []):
        name = "rolls" if rng is None else "rng"
        raise FactError(f"Odds cover every throw, so they cannot use {name}. Leave it out, or call the rule itself.")


def certain(value: Any, of: Of) -> Odds:
    """The odds of what needs no dice."""
    return Odds({value if of is None else _picked(value, of): 1}, 1)


def _picked(value: Any, of: Of) -> Any:
    if value is None:
        return None
    parts = tuple(getattr(value, name) for name in _wanted(type(value), of))
    return parts[0] if isinstance(of, str) else parts


def _wanted(record: Any, of: Of) -> tuple[str, ...]:
    fields: tuple[str, ...] = getattr(record, "_fields", ())
    if of is None:
        return fields
    if isinstance(of, str) and of in fields:
        return (of,)
    known = dict(zip(record._names() if hasattr(record, "_names") else fields, fields, strict=True))
    names = [of] if isinstance(of, str) or not isinstance(of, Sequence) else of
    for name in names:
        if name not in fields and folded(str(name)) not in known:
            others = f"It has {', '.join(known)}." if known else "It gives a single value."
            raise FactError(f"This has no result called {name}.{nearest(str(name), known) or f' {others}'}")
    return tuple(name if name in fields else known[folded(name)] for name in names)


def _rank(value: Any) -> Any:
    """An order for values that Python cannot compare: nothing comes first, and dice go by their text."""
    if isinstance(value, tuple):
        return 1, tuple(map(_rank, value))
    if value is None:
        return (0,)
    return 1, str(value) if isinstance(value, Dice) else value.position if isinstance(value, Choice) else value
