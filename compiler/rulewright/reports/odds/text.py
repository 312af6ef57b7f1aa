"""Odds as text for a terminal: one question, a sweep, or either with a base beside its variant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from math import ceil

from rulewright.base.source import printable
from rulewright.documents.render.terminal import columns, paragraph
from rulewright.documents.tree import percent
from rulewright.play.enquiries import Answer, Report, amount_of, outcomes_of
from rulewright.reports.odds.bands import (
    MOST_BARS,
    MOST_COLUMNS,
    SLIGHT,
    Band,
    are_ordered,
    bands_of,
    have_means,
    label_of,
    likeliest,
    thresholds,
)
from rulewright.reports.odds.words import TINY, caveats, chance_text, figure, heading_of, mean_of, one_in
from rulewright.runtime.units import Quantity

_LONGEST_BAR = 40
_MOST_NAMED = 12
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def odds_text(report: Report, width: int = 100, blocks: bool = True) -> str:
    """Without `blocks`, bars are drawn in ASCII."""
    refusals = [line for refusal in refusals_of(report) for line in paragraph(refusal, width, "  ")]
    report = report.allowed
    title = printable(heading_of(report))
    outcomes = outcomes_of(report.answers)
    if len(outcomes) == 1 and not (refusals or any(caveats(report))):
        return "\n".join(paragraph(f"{title}: always {label_of(outcomes[0])}", width, hanging="  "))
    if report.swept:
        lines = _sweep(report, width)
    else:
        lines = _bars(report.answers[0], width, blocks) if len(report.sides) == 1 else _beside(report, width)
    remarks = [line for remark in caveats(report) for line in paragraph(remark, width, "  ")]
    return "\n".join([title, *lines, *refusals, *remarks])


def _bars(answer: Answer, width: int, blocks: bool) -> list[str]:
    bands = bands_of([answer], MOST_BARS)
    chances = [band.chance(answer) for band in bands]
    least = _at_least(bands, answer) if are_ordered([answer]) else [""] * len(bands)
    rows = [["", "chance", "at least" if any(least) else ""]]
    rows += [[band.label, percent(chance), text] for band, chance, text in zip(bands, chances, least, strict=True)]
    aligns = ">>>" if any(least) else "<>>"
    used = max(map(len, columns(rows, aligns)))
    room, most = max(12, min(_LONGEST_BAR, width - used - 2)), max(chances, default=1)
    bars = ["", *(_bar_or_odds(answer, chance, room * chance / most, blocks) for chance in chances)]
    lines = columns([[*row, bar] for row, bar in zip(rows, bars, strict=True)], aligns + "<", width) if bands else []
    return [*lines, f"  mean {mean_of(answer)}"] if have_means([answer]) else lines


def _bar_or_odds(answer: Answer, chance: Fraction, length: Fraction, blocks: bool) -> str:
    is_tiny = 0 < chance < (TINY if answer.odds.keys() <= {True, False} else SLIGHT) and not answer.samples
    return one_in(chance) if is_tiny else bar_text(length, blocks)


def _beside(report: Report, width: int) -> list[str]:
    old, new = report.answers
    bands = bands_of(report.answers, MOST_BARS)
    rows = [["", *report.sides, "difference"]]
    rows += [[band.label, *_compared(band.chance(old), band.chance(new))] for band in bands]
    is_ordered = are_ordered(report.answers)
    if is_ordered:
        extras = [("at least", ""), *zip(_at_least(bands, old), _at_least(bands, new), strict=True)]
        rows = [[*row, " -> ".join(filter(None, extra))] for row, extra in zip(rows, extras, strict=True)]
    if have_means(report.answers):
        rows.append(["mean", *_means(old, new), ""])
    return columns(rows, ">>>>>" if is_ordered else "<>>>", width)


def _sweep(report: Report, width: int) -> list[str]:
    """A row for each point and a column for each outcome, or the other way round where that would not fit."""
    answers, is_pair = report.answers, len(report.sides) > 1
    has_mean, bands = have_means(answers), likeliest(answers, 0)
    left = ">" * len(report.swept)
    if is_pair:
        tables = [("mean", [_means(*point.answers) for point in report.points])] if has_mean else []
        for band in [] if has_mean else likeliest(answers, MOST_COLUMNS):
            cells = [_compared(*map(band.chance, point.answers)) for point in report.points]
            tables.append((f"chance of {band.label}", cells))
        lines = []
        for heading, cells in tables:
            rows = [[*point.labels, *row] for point, row in zip(report.points, cells, strict=True)]
            lines += ["", f"  {printable(heading)}"]
            lines += columns([[*report.swept, *report.sides, "difference"], *rows], left + ">>>", width)
        return lines[1:]
    legend = []
    if len(bands) > MOST_COLUMNS and are_ordered(answers):
        bands = thresholds(answers)
        legend = [f"  {bands[0].label} is the chance of {bands[0].label[:-1]} or more."]
    rows = [[*report.swept, *(["mean"] if has_mean else []), *(band.label for band in bands)]]
    said = chance_text if len(bands) == 1 and not any(answer.samples for answer in answers) else percent
    for point, answer in zip(report.points, answers, strict=True):
        rows.append([*point.labels, *([mean_of(answer)] if has_mean else []), *(said(b.chance(answer)) for b in bands)])
    lines = columns(rows, ">" * len(rows[0]))
    turned = columns([list(column) for column in zip(*rows, strict=True)], "<" + ">" * len(report.points), width)
    return (turned if max(map(len, lines)) > max(width, *map(len, turned)) else lines) + legend


def refusals_of(report: Report) -> Iterator[str]:
    """The points of a sweep that are left out of its table, gathered by who refuses them and why."""
    places: dict[tuple[str, str], list[str]] = {}
    for point in report.points:
        at = ", ".join(f"{key}={label}" for key, label in zip(report.swept, point.labels, strict=True))
        reasons = [answer.refusal.why if answer.refusal else "" for answer in point.answers]
        for side, why in zip(report.sides, reasons, strict=True) if len(set(reasons)) > 1 else [("", reasons[0])]:
            if why:
                places.setdefault((side, why), []).append(at)
    for (side, why), points in places.items():
        points[_MOST_NAMED:] = (
            [f"and {len(points) - _MOST_NAMED:,} more"] if points[_MOST_NAMED + 1 :] else points[_MOST_NAMED:]
        )
        yield f"not allowed{f' in {side}' if side else ''} with {'; '.join(points)}: {why}"


def _at_least(bands: Sequence[Band], answer: Answer) -> list[str]:
    totals = list(accumulate(band.chance(answer) for band in reversed(bands)))[::-1]
    return ["" if band.values[0] is None else percent(total) for band, total in zip(bands, totals, strict=True)]


def _means(old: Answer, new: Answer) -> list[str]:
    before, after = old.odds.mean, new.odds.mean
    if isinstance(before, Quantity) and isinstance(after, Quantity) and before.measure.kind == after.measure.kind:
        before = before.amount * before.measure.factor_to(after.measure)
    change = amount_of(after) - amount_of(before)
    return [mean_of(old), mean_of(new), f"{'+' if change > 0 else ''}{figure(change)}" if change else "0"]


def _compared(old: Fraction, new: Fraction) -> list[str]:
    change = abs(new - old)
    sign = "+" if new > old else "-" if new < old else ""
    return [percent(old), percent(new), f"{sign}{'0.0%' if 0 < change < SLIGHT else percent(change).lstrip('>')}"]


def bar_text(length: Fraction, blocks: bool) -> str:
    if not blocks:
        return "#" * round(length)
    whole, part = divmod(ceil(length * 8 - Fraction(1, 2)), 8)
    return _EIGHTHS[8] * whole + _EIGHTHS[part].strip()
