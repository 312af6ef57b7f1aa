"""The odds of a question or a sweep as a picture."""

from __future__ import annotations

from fractions import Fraction

from rulewright.documents.pictures.charts import Series, bar_chart, line_chart
from rulewright.play.enquiries import Report, amount_of
from rulewright.play.settings import InputError
from rulewright.reports.odds.bands import MOST_BARS, Band, bands_of, have_means, likeliest
from rulewright.reports.odds.words import heading_of

_MOST_LINES = 8


def odds_chart(report: Report) -> str:
    """An SVG: bars for one question, and for a sweep, lines of the mean or of each outcome's chance."""
    report = report.allowed
    title, is_pair = heading_of(report), len(report.sides) > 1
    if samples := max(answer.samples for answer in report.answers):
        title = f"{title.removesuffix(')')} from {samples:,} samples)"
    if not report.swept:
        bands = on_an_axis(bands_of(report.answers, MOST_BARS))
        series = [
            Series(side if is_pair else "", {band.label: band.chance(answer) for band in bands})
            for side, answer in zip(report.sides, report.answers, strict=True)
        ]
        return bar_chart(title, series, [band.label for band in bands])
    has_mean = have_means(report.answers)
    lines: dict[str, dict[str, Fraction]] = {}
    bands = likeliest(report.answers, _MOST_LINES // len(report.sides))
    for point in report.points:
        others = [f"{key} {label}" for key, label in zip(report.swept[1:], point.labels[1:], strict=True)]
        for side, answer in zip(report.sides, point.answers, strict=True):
            figures = {"": amount_of(answer.odds.mean)} if has_mean else {b.label: b.chance(answer) for b in bands}
            for label, figure in figures.items():
                name = ", ".join(filter(None, [label, *others, side if is_pair else ""]))
                lines.setdefault(name, {})[point.labels[0]] = figure
    if len(lines) > 2 * _MOST_LINES:
        raise InputError(f"This chart would have {len(lines)} lines.", "Sweep one key only, or narrow the second.")
    unit = report.target.type.unit
    title += f", mean{f' in {unit.plural}' if unit else ''}" if has_mean else ""
    series = [Series(name, values) for name, values in lines.items()]
    return line_chart(title, report.swept[0].replace("_", " "), series, chances=not has_mean)


def on_an_axis(bands: list[Band]) -> list[Band]:
    """Whole numbers that cannot come up get an empty place, so that a chart keeps its distances."""
    if not bands or not all(type(value) is int for band in bands for value in band.values):
        return bands
    first, last = bands[0].values[-1], bands[-1].values[0]
    if last - first > MOST_BARS or any(len(band.values) > 1 for band in bands[1:-1]):
        return bands
    places = [Band(str(number), [number]) for number in range(first, last + 1)]
    for end, sign in ((0, "≤"), (-1, "≥")):
        if len(bands[end].values) > 1:
            places[end] = Band(sign + places[end].label, bands[end].values)
    return places
