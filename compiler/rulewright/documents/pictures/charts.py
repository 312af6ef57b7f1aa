"""Charts of odds as self-contained SVG: bars for the outcomes of one question, and lines for a sweep.

Series differ in shade or in the shape of their points as well as in colour, so a chart reads in black and white.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import cycle
from math import ceil, floor
from typing import NamedTuple

from rulewright.documents.pictures.drawing import ACCENT, MUTED, line_of_text, measure, shape, svg, wrapped
from rulewright.documents.tree import percent
from rulewright.wording import Phrase, real_signs, words

_TEXT = 10.0
_LINE = 12.5
_MARGIN = 10.0
_PLOT_HEIGHT = 150.0
_MOST_ROWS = 60
_GRID = "#d9dfe7"
_COLOURS = (ACCENT, "#e69f00", "#009e73", "#c2457f", "#56b4e9", "#d55e00", "#7a5fb5", "#777777")
_POINTS = ("m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-2.7-2.7h5.4v5.4h-5.4z", "m0-3.8l3.6 6.3h-7.2z", "m0-4l4 4-4 4-4-4z")


class Series(NamedTuple):
    name: str  # Shown in the legend, unless it is empty.
    values: Mapping[str, Fraction]  # By label, in order: the printed outcome, or the printed point of a sweep.


def bar_chart(title: str, series: Sequence[Series], labels: Sequence[str] = (), width: float = 460) -> str:
    """The chance of each outcome, with the series side by side. Numbers get upright bars, and words level ones.

    `labels` gives the order of the outcomes, which is otherwise that in which the series first name them.
    """
    labels = labels or _labels(series)
    chart = _Chart(title, series, width, lambda index: "m-4-4h8v8h-8z")
    is_numeric = all(re.fullmatch(r"[≤≥]?[-+−]?[0-9./]{1,6}", label) for label in labels)
    if len(labels) > _MOST_ROWS or (is_numeric and len(labels) > 4):
        chart.columns(labels)
    else:
        chart.rows(labels)
    return chart.finished()


def line_chart(title: str, across: str, series: Sequence[Series], chances: bool = True, width: float = 460) -> str:
    """A line for each series over a sweep of the fact called `across`. Without `chances`, values are plain numbers."""
    chart = _Chart(title, series, width, lambda index: _POINTS[index % len(_POINTS)])
    chart.lines(_labels(series), across, chances)
    return chart.finished()


def span_chart(
    title: str, spans: Mapping[str, Sequence[Fraction]], usual: Fraction, chances: bool, width: float = 460
) -> str:
    """A level bar for each label, from its least to its most, about a line at what is `usual`."""
    chart = _Chart(title, [], width, lambda index: "")
    chart.spans(spans, usual, percent if chances else lambda value: real_signs(f"{float(value):.2f}"))
    return chart.finished()


def round_step(least: Fraction) -> Fraction:
    """The first of 1, 2 or 5 times a power of ten that is `least` or more."""
    power = Fraction(10) ** as_decimal(least).adjusted()
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)


def as_decimal(number: Fraction) -> Decimal:
    """For display, where a float could overflow."""
    return Decimal(number.numerator) / number.denominator


class _Chart:
    """Draws from the top down. `y` is how far it has got."""

    def __init__(self, title: str, series: Sequence[Series], width: float, point: Callable[[int], str]) -> None:
        self.title, self.series, self.width, self.point = title, series, width, point
        self.shapes: list[str] = []
        self.y = _MARGIN
        for line in wrapped(words(title).styled(bold=True), (width - 2 * _MARGIN) / 13):
            self.shapes.append(line_of_text(line, _MARGIN, self.y + 11, 13, fill=ACCENT))
            self.y += 17
        self.y += 3
        self._legend()

    def finished(self) -> str:
        return svg(self.width, self.y + _MARGIN, self.title or "Odds", self.shapes)

    def rows(self, labels: Sequence[str]) -> None:
        texts = [wrapped(words(real_signs(label)), 0.4 * self.width / _TEXT) for label in labels]
        left = _MARGIN + max((measure(line) for lines in texts for line in lines), default=0) * _TEXT + 6
        room, most = self.width - left - _MARGIN - 36, self._highest() or 1
        for label, lines in zip(labels, texts, strict=True):
            height = max(len(lines), len(self.series)) * _LINE
            for index, line in enumerate(lines):
                self._text(line, left - 6, self.y + (height - len(lines) * _LINE) / 2 + (index + 0.75) * _LINE, 1)
            for index, (each, colour) in enumerate(zip(self.series, cycle(_COLOURS))):
                chance = each.values.get(label, Fraction(0))
                top, length = self.y + (height - len(self.series) * _LINE) / 2 + index * _LINE, room * (chance / most)
                self.shapes.append(shape("rect", x=left, y=top + 0.5, width=length, height=_LINE - 1, fill=colour))
                self._text(percent(chance), left + length + 4, top + 0.75 * _LINE, 0)
            self.y += height + 4

    def spans(self, spans: Mapping[str, Sequence[Fraction]], usual: Fraction, said: Callable[[Fraction], str]) -> None:
        texts = [wrapped(words(label), 0.35 * self.width / _TEXT) for label in spans]
        left = _MARGIN + max((measure(line) for lines in texts for line in lines), default=0) * _TEXT + 6
        every = [usual, *(value for values in spans.values() for value in values)]
        scale = Fraction(self.width - left - _MARGIN - 72) / (max(every) - min(every) or 1)

        def x_of(value: Fraction) -> float:
            return left + 36 + float(scale * (value - min(every)))

        self._text(f"now {said(usual)}", x_of(usual), self.y + 0.75 * _LINE, 0.5)
        top = self.y = self.y + _LINE + 2
        for values, lines in zip(spans.values(), texts, strict=True):
            for index, line in enumerate(lines):
                self._text(line, left - 6, self.y + (index + 0.75) * _LINE, 1)
            for end, colour, side in ((min(*values, usual), _COLOURS[1], -1), (max(*values, usual), ACCENT, 1)):
                if end != usual:
                    start, length = x_of(min(end, usual)), abs(x_of(end) - x_of(usual))
                    self.shapes.append(shape("rect", x=start, y=self.y, width=length, height=_LINE - 1, fill=colour))
                    self._text(said(end), x_of(end) + 4 * side, self.y + 0.75 * _LINE, side < 0)
            self.y += len(lines) * _LINE + 4
        self.shapes.append(shape("rect", x=x_of(usual) - 0.4, y=top - 2, width=0.8, height=self.y - top, fill=MUTED))

    def columns(self, labels: Sequence[str]) -> None:
        left, step, height_of = self._axes(labels, 0, self._highest(), chances=True)
        thickness = min(0.84 * step / len(self.series), 40)
        figures = [percent(chance).rstrip("%") for each in self.series for chance in each.values.values()]
        has_figures = max(map(measure, figures), default=0) * 8 <= thickness + (2 if len(self.series) == 1 else 0)
        for index, (each, colour) in enumerate(zip(self.series, cycle(_COLOURS))):
            for place, label in enumerate(labels):
                chance = each.values.get(label, Fraction(0))
                x, top = left + (place + 0.5) * step + (index - len(self.series) / 2) * thickness, height_of(chance)
                self.shapes.append(shape("rect", x=x, y=top, width=thickness, height=height_of(0) - top, fill=colour))
                if has_figures:
                    self.shapes.append(line_of_text(percent(chance).rstrip("%"), x + thickness / 2, top - 3, 8, 0.5))

    def lines(self, labels: Sequence[str], across: str, chances: bool) -> None:
        lowest = min([Fraction(0), *(value for each in self.series for value in each.values.values())])
        left, step, height_of = self._axes(labels, lowest, self._highest(), chances)
        for index, (each, colour) in enumerate(zip(self.series, cycle(_COLOURS))):
            known = [(place, each.values[label]) for place, label in enumerate(labels) if label in each.values]
            points = [f"{left + (place + 0.5) * step:.1f} {height_of(value):.1f}" for place, value in known]
            self.shapes.append(shape("polyline", points=" ".join(points), fill="none", stroke=colour, stroke_width=1.6))
            if step >= 8 and points:
                self.shapes.append(shape("path", d="".join(f"M{at}{self.point(index)}" for at in points), fill=colour))
        for line in wrapped(words(across), (self.width - left - _MARGIN) / _TEXT):
            self.y += _LINE
            self._text(line, (left + self.width - _MARGIN) / 2, self.y, 0.5)

    def _axes(
        self, labels: Sequence[str], low: Fraction | int, high: Fraction, chances: bool
    ) -> tuple[float, float, Callable[[Fraction | int], float]]:
        """Draws a plot's grid. Gives its left edge, the width for each label, and the `y` of a value."""
        ticks = _ticks(Fraction(low), high if high > low else Fraction(low + 1))
        names = [real_signs(f"{float(tick * 100):g}%" if chances else _figure(tick)) for tick in ticks]
        left, bottom = _MARGIN + max(map(measure, names)) * _TEXT + 5, self.y + 10 + _PLOT_HEIGHT
        step = (self.width - left - _MARGIN) / max(1, len(labels))

        def height_of(value: Fraction | int) -> float:
            return bottom - _PLOT_HEIGHT * float((value - ticks[0]) / (ticks[-1] - ticks[0]))

        for tick, name in zip(ticks, names, strict=True):
            path = f"M{left:.1f} {height_of(tick):.1f}H{self.width - _MARGIN:g}"
            self.shapes.append(shape("path", d=path, stroke=_GRID if tick else MUTED, stroke_width=0.7))
            self._text(name, left - 5, height_of(tick) + 3.3, 1)
        widest = min(max(map(measure, labels), default=0), 7)
        every = ceil(round_step(Fraction((widest * _TEXT + 5) / step)))
        tallest = 1
        for place in range(0, len(labels), every):
            lines = wrapped(words(real_signs(labels[place])), widest + 0.4)
            edge = _MARGIN / 2 + max(map(measure, lines), default=0) * _TEXT / 2
            for index, line in enumerate(lines, 1):
                self._text(
                    line, max(edge, min(left + (place + 0.5) * step, self.width - edge)), bottom + index * _LINE, 0.5
                )
            tallest = max(tallest, len(lines))
        self.y = bottom + tallest * _LINE + 2
        return left, step, height_of

    def _legend(self) -> None:
        x = _MARGIN
        for index, (each, colour) in enumerate(zip(self.series, cycle(_COLOURS))):
            for place, line in enumerate(wrapped(words(real_signs(each.name)), (self.width - 4 * _MARGIN) / _TEXT)):
                length = 13 + measure(line) * _TEXT
                if x > _MARGIN and (place or x + length > self.width - _MARGIN):
                    x, self.y = _MARGIN, self.y + _LINE
                if not place:
                    self.shapes.append(
                        shape("path", d=f"M{x + 4:.1f} {self.y + 6:.1f}{self.point(index)}", fill=colour)
                    )
                self._text(line, x + 13, self.y + 9.3, 0)
                x += length + 12
        self.y += (_LINE + 5) * (x > _MARGIN)

    def _highest(self) -> Fraction:
        return max([Fraction(0), *(value for each in self.series for value in each.values.values())])

    def _text(self, text: Phrase | str, x: float, y: float, align: float) -> None:
        self.shapes.append(line_of_text(text, x, y, _TEXT, align))


def _labels(series: Sequence[Series]) -> list[str]:
    return list(dict.fromkeys(label for each in series for label in each.values))


def _ticks(low: Fraction, high: Fraction) -> list[Fraction]:
    """At most seven round values that take in `low` and `high`."""
    step = round_step((high - low) / 5)
    return [step * n for n in range(floor(low / step), ceil(high / step) + 1)]


def _figure(value: Fraction) -> str:
    return f"{value.numerator:,}" if value.denominator == 1 and abs(value) < 10**9 else f"{as_decimal(value):.3g}"
