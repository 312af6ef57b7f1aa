"""Odds as text for a terminal, and as charts: one question, a sweep, or either with a base beside its variant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, localcontext
from fractions import Fraction
from itertools import accumulate, groupby
from math import ceil
from typing import Any, NamedTuple

from rulewright.playing.enquiries import Answer, Report, amount_of, outcomes_of
from rulewright.playing.settings import InputError
from rulewright.printing.charts import Series, as_decimal, bar_chart, line_chart, round_step
from rulewright.printing.document import percent
from rulewright.printing.terminal import columns, paragraph
from rulewright.runtime.trace import brief
from rulewright.runtime.units import Quantity
from rulewright.runtime.values import fields_of, show
from rulewright.source import printable

_SLIGHT = Fraction(1, 2000)  # Less than this prints as <0.1%.
_MOST_UNFOLDED = 40
_MOST_BARS = 120
_MOST_COLUMNS = 9
_MOST_LINES = 8
_LONGEST_BAR = 40
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def odds_text(report: Report, width: int = 100, blocks: bool = True) -> str:
    """Without `blocks`, bars are drawn in ASCII."""
    refusals = [line for refusal in _refusals(report) for line in paragraph(refusal, width, "  ")]
    report = report.allowed
    title = printable(_title(report))
    outcomes = outcomes_of(report.answers)
    if len(outcomes) == 1 and not (refusals or any(each.samples or each.odds.unresolved for each in report.answers)):
        return "\n".join(paragraph(f"{title}: always {_label(outcomes[0])}", width, hanging="  "))
    if report.swept:
        lines = _sweep(report, width)
    else:
        lines = _bars(report.answers[0], width, blocks) if len(report.sides) == 1 else _beside(report, width)
    remarks = [line for remark in _remarks(report) for line in paragraph(remark, width, "  ")]
    return "\n".join([title, *lines, *refusals, *remarks])


def odds_chart(report: Report) -> str:
    """An SVG: bars for one question, and for a sweep, lines of the mean or of each outcome's chance."""
    report = report.allowed
    title, is_pair = _title(report), len(report.sides) > 1
    if samples := max(answer.samples for answer in report.answers):
        title = f"{title.removesuffix(')')} from {samples:,} samples)"
    if not report.swept:
        bands = _on_an_axis(_bands(report.answers, _MOST_BARS))
        series = [
            Series(side * is_pair, {band.label: band.chance(answer) for band in bands})
            for side, answer in zip(report.sides, report.answers, strict=True)
        ]
        return bar_chart(title, series, [band.label for band in bands])
    has_mean = _has_mean(report.answers)
    lines: dict[str, dict[str, Fraction]] = {}
    bands = _likeliest(report.answers, _MOST_LINES // len(report.sides))
    for point in report.points:
        others = [f"{key} {label}" for key, label in zip(report.swept[1:], point.labels[1:], strict=True)]
        for side, answer in zip(report.sides, point.answers, strict=True):
            figures = {"": amount_of(answer.odds.mean)} if has_mean else {b.label: b.chance(answer) for b in bands}
            for label, figure in figures.items():
                name = ", ".join(filter(None, [label, *others, side * is_pair]))
                lines.setdefault(name, {})[point.labels[0]] = figure
    if len(lines) > 2 * _MOST_LINES:
        raise InputError(f"This chart would have {len(lines)} lines.", "Sweep one key only, or narrow the second.")
    unit = report.target.type.unit
    title += f", mean{f' in {unit.plural}' if unit else ''}" if has_mean else ""
    series = [Series(name, values) for name, values in lines.items()]
    return line_chart(title, report.swept[0].replace("_", " "), series, chances=not has_mean)


class _Band(NamedTuple):
    """Outcomes that are shown as one."""

    label: str
    values: Sequence[Any]

    def chance(self, answer: Answer) -> Fraction:
        return sum((answer.odds[value] for value in self.values), Fraction(0))


def _bars(answer: Answer, width: int, blocks: bool) -> list[str]:
    bands = _bands([answer], _MOST_BARS)
    chances = [band.chance(answer) for band in bands]
    least = _at_least(bands, answer) if _is_ordered([answer]) else [""] * len(bands)
    rows = [["", "chance", "at least" * any(least)]]
    rows += [[band.label, percent(chance), text] for band, chance, text in zip(bands, chances, least, strict=True)]
    aligns = ">>>" if any(least) else "<>>"
    used = max(map(len, columns(rows, aligns)))
    room, most = max(12, min(_LONGEST_BAR, width - used - 2)), max(chances, default=1)
    bars = ["", *(_bar(room * chance / most, blocks) for chance in chances)]
    lines = columns([[*row, bar] for row, bar in zip(rows, bars, strict=True)], aligns + "<", width) if bands else []
    return [*lines, f"  mean {_mean(answer)}"] if _has_mean([answer]) else lines


def _beside(report: Report, width: int) -> list[str]:
    old, new = report.answers
    bands = _bands(report.answers, _MOST_BARS)
    rows = [["", *report.sides, "difference"]]
    rows += [[band.label, *_compared(band.chance(old), band.chance(new))] for band in bands]
    is_ordered = _is_ordered(report.answers)
    if is_ordered:
        extras = [("at least", ""), *zip(_at_least(bands, old), _at_least(bands, new), strict=True)]
        rows = [[*row, " -> ".join(filter(None, extra))] for row, extra in zip(rows, extras, strict=True)]
    if _has_mean(report.answers):
        rows.append(["mean", *_means(old, new), ""])
    return columns(rows, ">>>>>" if is_ordered else "<>>>", width)


def _sweep(report: Report, width: int) -> list[str]:
    """A row for each point and a column for each outcome, or the other way round where that would not fit."""
    answers, is_pair = report.answers, len(report.sides) > 1
    has_mean, bands = _has_mean(answers), _likeliest(answers, 0)
    left = ">" * len(report.swept)
    if is_pair:
        tables = [("mean", [_means(*point.answers) for point in report.points])] if has_mean else []
        for band in [] if has_mean else _likeliest(answers, _MOST_COLUMNS):
            cells = [_compared(*map(band.chance, point.answers)) for point in report.points]
            tables.append((f"chance of {band.label}", cells))
        lines = []
        for heading, cells in tables:
            rows = [[*point.labels, *row] for point, row in zip(report.points, cells, strict=True)]
            lines += ["", f"  {printable(heading)}"]
            lines += columns([[*report.swept, *report.sides, "difference"], *rows], left + ">>>", width)
        return lines[1:]
    legend = []
    if len(bands) > _MOST_COLUMNS and _is_ordered(answers):
        bands = _thresholds(answers)
        legend = [f"  {bands[0].label} is the chance of {bands[0].label[:-1]} or more."]
    rows = [[*report.swept, *["mean"] * has_mean, *(band.label for band in bands)]]
    for point, answer in zip(report.points, answers, strict=True):
        rows.append(
            [*point.labels, *([_mean(answer)] if has_mean else []), *(percent(b.chance(answer)) for b in bands)]
        )
    lines = columns(rows, ">" * len(rows[0]))
    turned = columns([list(column) for column in zip(*rows, strict=True)], "<" + ">" * len(report.points), width)
    return (turned if max(map(len, lines)) > max(width, *map(len, turned)) else lines) + legend


def _refusals(report: Report) -> Iterator[str]:
    """The points of a sweep that are left out of its table, gathered by who refuses them and why."""
    places: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for point in report.points:
        at = ", ".join(f"{key}={label}" for key, label in zip(report.swept, point.labels, strict=True))
        reasons = [answer.refusal.reasons if answer.refusal else () for answer in point.answers]
        for side, why in zip(report.sides, reasons, strict=True) if len(set(reasons)) > 1 else [("", reasons[0])]:
            if why:
                places.setdefault((side, why), []).append(at)
    for (side, why), points in places.items():
        yield f"not allowed{f' in {side}' * bool(side)} with {'; '.join(points)}: {'; '.join(why)}"


def _remarks(report: Report) -> Iterator[str]:
    answers = report.answers
    if left := max(answer.odds.unresolved for answer in answers):
        most = "up to " * (len({answer.odds.unresolved for answer in answers}) > 1)
        figure = percent(left) if left >= _SLIGHT else f"{as_decimal(100 * left):.2g}%"
        yield f"unresolved {most}{figure}: the chance that was cut off, or of never ending"
    if estimates := [answer for answer in answers if answer.samples]:
        is_pair = len(report.sides) > 1
        which = [
            ", ".join([*(f"{k}={v}" for k, v in zip(report.swept, point.labels, strict=True)), *[side] * is_pair])
            for point in report.points
            for side, answer in zip(report.sides, point.answers, strict=True)
            if answer.samples
        ]
        subject = "This is an estimate" if len(estimates) == len(answers) else f"For {'; '.join(which)}, an estimate"
        yield (
            f"{subject} from {estimates[0].samples:,} samples, since the exact odds are past the budget. "
            f"Each chance has an error of up to ±{100 * estimates[0].margin:.2g} percentage points (95% confidence)."
        )


def _title(report: Report) -> str:
    return report.target.title + " (estimate)" * any(answer.samples for answer in report.answers)


def _bands(answers: Sequence[Answer], most: int) -> list[_Band]:
    """A band for each outcome. Of many or endless numbers, slight tails are folded, and then neighbours are joined."""
    values = outcomes_of(answers)
    is_endless = any(answer.odds.unresolved for answer in answers)
    if (len(values) <= _MOST_UNFOLDED and not is_endless) or not _is_ordered(answers):
        return [_Band(_label(value), [value]) for value in values]
    head = [_Band(show(None), [values.pop(0)])] if values[0] is None else []
    peaks = [max(answer.odds[value] for answer in answers) for value in values]
    low, high = (sum(total < _SLIGHT for total in accumulate(side)) for side in (peaks, peaks[::-1]))
    low, high = (0, 0) if low + high >= len(values) else (low * (low > 2), high * (high > 2))
    middle = values[low : len(values) - high]
    runs = [[value] for value in middle]
    if len(middle) > most:
        size = round_step((amount_of(middle[-1]) - amount_of(middle[0])) / (most // 2))
        runs = [list(run) for _, run in groupby(middle, lambda value: amount_of(value) // size)]
    bands = [_Band(" to ".join(dict.fromkeys([show(run[0]), show(run[-1])])), run) for run in runs]
    below = [_Band(f"{show(values[low - 1])} or less", values[:low])] if low else []
    return [*head, *below, *bands, *([_Band(f"{show(values[-high])} or more", values[-high:])] if high else [])]


def _on_an_axis(bands: list[_Band]) -> list[_Band]:
    """Whole numbers that cannot come up get an empty place, so that a chart keeps its distances."""
    if not bands or not all(type(value) is int for band in bands for value in band.values):
        return bands
    first, last = bands[0].values[-1], bands[-1].values[0]
    if last - first > _MOST_BARS or any(len(band.values) > 1 for band in bands[1:-1]):
        return bands
    places = [_Band(str(number), [number]) for number in range(first, last + 1)]
    for end, sign in ((0, "≤"), (-1, "≥")):
        if len(bands[end].values) > 1:
            places[end] = _Band(sign + places[end].label, bands[end].values)
    return places


def _likeliest(answers: Sequence[Answer], most: int) -> list[_Band]:
    """A band for each outcome, or with `most`, for the likeliest and one for the rest. `no` goes without saying."""
    values = outcomes_of(answers)
    if all(isinstance(value, bool) for value in values):
        return [_Band(show(True), [True])]
    if not most or len(values) <= most:
        return [_Band(_label(value), [value]) for value in values]
    kept = set(sorted(values, key=lambda value: -max(answer.odds[value] for answer in answers))[: most - 1])
    bands = [_Band(_label(value), [value]) for value in values if value in kept]
    return [*bands, _Band("any other", [value for value in values if value not in kept])]


def _thresholds(answers: Sequence[Answer]) -> list[_Band]:
    """The chance of reaching each of a few round values."""
    values = [value for value in outcomes_of(answers) if value is not None]
    likely = [value for value in values if max(answer.odds[value] for answer in answers) >= _SLIGHT] or values
    low, high = amount_of(likely[0]), amount_of(likely[-1])
    size = round_step((high - low) / (_MOST_COLUMNS - 2) or Fraction(1))
    marks = {amount_of(values[1]), *(size * n for n in range(low // size + 1, high // size + 1))}
    bands = {}
    for mark in sorted(marks if low == amount_of(values[0]) else marks - {amount_of(values[1])} or marks):
        reaching = [value for value in values if amount_of(value) >= mark]
        bands[len(reaching)] = _Band(f"{show(reaching[0])}+", reaching)
    return list(bands.values())


def _at_least(bands: Sequence[_Band], answer: Answer) -> list[str]:
    totals = list(accumulate(band.chance(answer) for band in reversed(bands)))[::-1]
    return ["" if band.values[0] is None else percent(total) for band, total in zip(bands, totals, strict=True)]


def _is_ordered(answers: Sequence[Answer]) -> bool:
    """Whether the outcomes are numbers or amounts, apart from `nothing`."""
    values = [value for answer in answers for value in answer.odds if value is not None]
    return bool(values) and all(isinstance(v, int | Fraction | Quantity) and not isinstance(v, bool) for v in values)


def _has_mean(answers: Sequence[Answer]) -> bool:
    return _is_ordered(answers) and not any(None in answer.odds for answer in answers)


def _mean(answer: Answer) -> str:
    margin = f" ±{answer.mean_margin:.2g}" if answer.samples else ""
    mean = answer.odds.mean
    unit = f" {mean.measure.name_for(2)}" if isinstance(mean, Quantity) else ""
    return f"{_figure(amount_of(mean))}{margin}{unit}"


def _means(old: Answer, new: Answer) -> list[str]:
    before, after = old.odds.mean, new.odds.mean
    if isinstance(before, Quantity) and isinstance(after, Quantity) and before.measure.kind == after.measure.kind:
        before = before.amount * before.measure.factor_to(after.measure)
    change = amount_of(after) - amount_of(before)
    return [_mean(old), _mean(new), f"{'+' * (change > 0)}{_figure(change)}" if change else "0"]


def _compared(old: Fraction, new: Fraction) -> list[str]:
    change = abs(new - old)
    sign = "+" if new > old else "-" if new < old else ""
    return [percent(old), percent(new), f"{sign}{'0.0%' if 0 < change < _SLIGHT else percent(change).lstrip('>')}"]


def _figure(number: Fraction) -> str:
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{as_decimal(number):{'.2f' if not number or Fraction(1, 100) <= abs(number) < 10**15 else '.2g'}}"


def _label(value: object) -> str:
    return brief(value)[1:-1] if fields_of(value) else brief(value)


def _bar(length: Fraction, blocks: bool) -> str:
    if not blocks:
        return "#" * round(length)
    whole, part = divmod(ceil(length * 8 - Fraction(1, 2)), 8)
    return _EIGHTHS[8] * whole + _EIGHTHS[part].strip()
