"""What the text and the charts of odds share: outcomes gathered into bands that are shown as one, and their words."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from rulewright.playing.enquiries import Answer, Report, amount_of, outcomes_of
from rulewright.printing.charts import round_step
from rulewright.runtime.trace import brief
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
        return sum((answer.odds[value] for value in self.values), Fraction(0))


def bands_of(answers: Sequence[Answer], most: int) -> list[Band]:
    """A band for each outcome. Of many or endless numbers, slight tails are folded, and then neighbours are joined."""
    values = outcomes_of(answers)
    if len(values) > most and not are_ordered(answers):
        return likeliest(answers, _MOST_UNFOLDED)
    is_endless = any(answer.odds.unresolved for answer in answers)
    if (len(values) <= _MOST_UNFOLDED and not is_endless) or not are_ordered(answers):
        return [Band(label_of(value), [value]) for value in values]
    head = [Band(show(None), [values.pop(0)])] if values[0] is None else []
    peaks = [max(answer.odds[value] for answer in answers) for value in values]
    low, high = (sum(total < SLIGHT for total in accumulate(side)) for side in (peaks, peaks[::-1]))
    low, high = (0, 0) if low + high >= len(values) else (low * (low > 2), high * (high > 2))
    middle = values[low : len(values) - high]
    runs = [[value] for value in middle]
    if len(middle) > most:
        size = round_step((amount_of(middle[-1]) - amount_of(middle[0])) / (most // 2))
        runs = [list(run) for _, run in groupby(middle, lambda value: amount_of(value) // size)]
    bands = [Band(" to ".join(dict.fromkeys([show(run[0]), show(run[-1])])), run) for run in runs]
    below = [Band(f"{show(values[low - 1])} or less", values[:low])] if low else []
    return [*head, *below, *bands, *([Band(f"{show(values[-high])} or more", values[-high:])] if high else [])]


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
    likely = [value for value in values if max(answer.odds[value] for answer in answers) >= SLIGHT] or values
    low, high = amount_of(likely[0]), amount_of(likely[-1])
    size = round_step((high - low) / (MOST_COLUMNS - 2) or Fraction(1))
    marks = {amount_of(values[1]), *(size * n for n in range(low // size + 1, high // size + 1))}
    bands = {}
    for mark in sorted(marks if low == amount_of(values[0]) else marks - {amount_of(values[1])} or marks):
        reaching = [value for value in values if amount_of(value) >= mark]
        bands[len(reaching)] = Band(f"{show(reaching[0])}+", reaching)
    return list(bands.values())


def are_ordered(answers: Sequence[Answer]) -> bool:
    """Whether the outcomes are numbers or amounts, apart from `nothing`."""
    values = [value for answer in answers for value in answer.odds if value is not None]
    return bool(values) and all(isinstance(v, int | Fraction | Quantity) and not isinstance(v, bool) for v in values)


def have_means(answers: Sequence[Answer]) -> bool:
    return are_ordered(answers) and not any(None in answer.odds for answer in answers)


def heading_of(report: Report) -> str:
    return report.target.title + " (estimate)" * any(answer.samples for answer in report.answers)


def label_of(value: object) -> str:
    return brief(value)[1:-1] if fields_of(value) else brief(value)
