"""What the text and the charts of odds share: outcomes gathered into bands that are shown as one."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from rulewright.documents.pictures.charts import round_step
from rulewright.play.enquiries import Answer, amount_of, outcomes_of
from rulewright.runtime.brevity import brief
from rulewright.runtime.units import Quantity
from rulewright.runtime.values import fields_of, show

SLIGHT = Fraction(1, 2000)  # Less than this prints as <0.1%.
MOST_BARS = 120
MOST_COLUMNS = 9
_MOST_UNFOLDED = 40


class Band(NamedTuple):
    """Outcomes that are shown as one."""

    label: str
    values: Sequence[Any]

    def chance(self, answer: Answer) -> Fraction:
        return answer.odds.any_of(self.values)


def bands_of(answers: Sequence[Answer], most: int) -> list[Band]:
    """A band for each outcome. Of many or endless numbers, slight tails are folded, and then neighbours are joined."""
    values = outcomes_of(answers)
    if len(values) > most and not are_ordered(answers):
        return likeliest(answers, min(most, _MOST_UNFOLDED))
    is_endless = any(answer.odds.unresolved for answer in answers)
    if (len(values) <= _MOST_UNFOLDED and not is_endless) or not are_ordered(answers):
        return [Band(label_of(value), [value]) for value in values]
    head = [Band(show(None), [values.pop(0)])] if values[0] is None else []
    low, high = (_slight_run(answers, side) for side in (values, values[::-1]))
    low, high = (0, 0) if low + high >= len(values) else (low * (low > 2), high * (high > 2))
    middle = values[low : len(values) - high]
    starts: Sequence[int] = range(len(middle))
    if len(middle) > most:
        first, last = amount_of(middle[0]), amount_of(middle[-1])
        size = round_step((last - first) / (most // 2))
        starts = sorted({bisect_left(middle, n * size, key=amount_of) for n in range(first // size, last // size + 1)})
    runs = [middle[start:end] for start, end in pairwise([*starts, len(middle)])]
    bands = [Band(" to ".join(dict.fromkeys([show(run[0]), show(run[-1])])), run) for run in runs]
    below = [Band(f"{show(values[low - 1])} or less", values[:low])] if low else []
    return [*head, *below, *bands, *([Band(f"{show(values[-high])} or more", values[-high:])] if high else [])]


def _slight_run(answers: Sequence[Answer], values: Sequence[Any]) -> int:
    """How many of the first values have only a slight chance between them, on every side."""
    return bisect_left(
        range(len(values)), SLIGHT, key=lambda last: max(answer.odds.any_of(values[: last + 1]) for answer in answers)
    )


def likeliest(answers: Sequence[Answer], most: int) -> list[Band]:
    """A band for each outcome, or with `most`, for the likeliest and one for the rest. `no` goes without saying."""
    values = outcomes_of(answers)
    if all(isinstance(value, bool) for value in values):
        return [Band(show(True), [True])]
    if not most or len(values) <= most:
        return [Band(label_of(value), [value]) for value in values]
    kept = set(sorted(values, key=lambda value: -max(answer.odds[value] for answer in answers))[: most - 1])
    bands = [Band(label_of(value), [value]) for value in values if value in kept]
    return [*bands, Band("any other", [value for value in values if value not in kept])]


def thresholds(answers: Sequence[Answer]) -> list[Band]:
    """The chance of reaching each of a few round values."""
    values = [value for value in outcomes_of(answers) if value is not None]
    likely = list({value: None for answer in answers for value, chance in answer.odds.items() if chance >= SLIGHT})
    likely = sorted((value for value in likely if value is not None), key=amount_of) or values
    low, high = amount_of(likely[0]), amount_of(likely[-1])
    size = round_step((high - low) / (MOST_COLUMNS - 2) or Fraction(1))
    marks = {amount_of(values[1]), *(size * n for n in range(low // size + 1, high // size + 1))}
    bands = {}
    for mark in sorted(marks if low == amount_of(values[0]) else marks - {amount_of(values[1])} or marks):
        reaching = values[bisect_left(values, mark, key=amount_of) :]
        bands[len(reaching)] = Band(f"{show(reaching[0])}+", reaching)
    return list(bands.values())


def are_ordered(answers: Sequence[Answer]) -> bool:
    """Whether the outcomes are numbers or amounts, apart from `nothing`."""
    kinds = {kind for answer in answers for kind in set(map(type, answer.odds))} - {type(None)}
    return bool(kinds) and kinds <= {int, Fraction, Quantity}


def have_means(answers: Sequence[Answer]) -> bool:
    return are_ordered(answers) and not any(None in answer.odds for answer in answers)


def label_of(value: object) -> str:
    return brief(value)[1:-1] if fields_of(value) else brief(value)
