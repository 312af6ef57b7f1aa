"""The shapes of a chart, measured and ready to be drawn anywhere. Each kind has its own outline, and none a colour.

Lengths are in units of which text is TEXT high. A figure's origin is the top of the line that runs down through it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import copysign

from rulewright.documents.build.flowcharts.chart import Box
from rulewright.documents.pictures.drawing import line_of_text, measure, shape, wrapped
from rulewright.wording import Phrase, Run, joined, words

TEXT = 10.0
LINE = 11.5

_PADDING = 3.0  # Above and below a box's text.
_SIGN = 14.0  # The room for a die.
_LONGEST_WHOLE_WORD = 90.0
_BLACK, _GREY, _PALE, _HOUSE = "#000000", "#777777", "#e8e8e8", "#fdf0d5"

Point = tuple[float, float]
Ink = Callable[[float, float], str]  # An element of SVG, given where its origin is.


@dataclass(frozen=True)
class Figure:
    width: float  # It reaches half of this to each side.
    height: float
    parts: Sequence[tuple[float, float, Figure | Ink]] = ()

    def drawn(self, x: float, y: float) -> Iterator[str]:
        for across, down, part in self.parts:
            yield from part.drawn(x + across, y + down) if isinstance(part, Figure) else [part(x + across, y + down)]


Part = tuple[float, float, Figure | Ink]


def line(*points: Point, has_head: bool = False) -> Part:
    """Level and upright lines through some points."""

    def ink(x: float, y: float) -> str:
        *stem, (x1, y1) = path = [(x + across, y + down) for across, down in points]
        if not has_head:
            return shape("polyline", points=_listed(path), fill="none", stroke=_BLACK, stroke_width=0.9)
        x0, y0 = stem[-1]
        dx, dy = (copysign(1, x1 - x0), 0.0) if abs(x1 - x0) > abs(y1 - y0) else (0.0, copysign(1, y1 - y0))
        barbs = [(x1 - 5 * dx + 2.6 * dy * side, y1 - 5 * dy + 2.6 * dx * side) for side in (1, -1)]
        shaft = _listed([*stem, (x1 - 3 * dx, y1 - 3 * dy)])
        head = shape("polygon", points=_listed([(x1, y1), *barbs]), fill=_BLACK)
        return shape("polyline", points=shaft, fill="none", stroke=_BLACK, stroke_width=0.9) + head

    return 0, 0, ink


@lru_cache(maxsize=4096)
def label(text: Phrase, room: float) -> Figure | None:
    """The answer on an arrow."""
    lines = _lines([text.styled(bold=True)], room)
    return None if lines is None else Figure(_widest(lines), len(lines) * LINE, _written(lines, 0, 0, 0.5))


@lru_cache(maxsize=4096)
def box_figure(box: Box, room: float) -> Figure | None:
    """A box of at most this width, or None if that would break an ordinary word."""
    if box.kind == "question":
        return _diamond(box, room)
    if box.kind == "spot":
        return _letter(box.letter)
    is_round = box.kind not in ("action", "result")
    is_dark = box.kind == "end" and not box.marks
    found = _contents(box, room, 8 if is_round else 4, 0 if box.kind == "action" else 0.5, is_dark)
    if found is None:
        return None
    fill = _HOUSE if box.marks else _BLACK if is_dark else _PALE if box.kind == "result" else "white"
    dashes = "3 2" if box.kind == "refusal" else "none"
    outline = _rect(found.width, found.height, rx=8.7 if is_round else 1.5, fill=fill, stroke_dasharray=dashes)
    return Figure(found.width, found.height, [outline, *found.parts])


@lru_cache(maxsize=4096)
def heading(box: Box, width: float, is_loop: bool) -> Figure | None:
    """The band at the top of a frame. A loop's has an arrow that goes round."""
    found = _contents(box, width - _SIGN * is_loop, 4, 0, False, is_wide=True)
    if found is None:
        return None
    band = _rect(width, found.height, fill=_HOUSE if box.marks else _PALE, stroke="none")
    sign = [(-width / 2 + 10, _PADDING + LINE / 2, _round_arrow)] if is_loop else []
    return Figure(width, found.height, [band, *sign, (_SIGN * is_loop / 2, 0, found)])


def frame(width: float, top: float, bottom: float, is_loop: bool, is_cut: bool) -> Part:
    """The outline of a frame. One that goes on in the next column is open at the foot."""
    corners = [(-width / 2, bottom), (-width / 2, top), (width / 2, top), (width / 2, bottom)]
    style = {"stroke": _GREY, "stroke_dasharray": "none" if is_loop else "4 2", "fill": "none"}

    def ink(x: float, y: float) -> str:
        path = _listed([(x + across, y + down) for across, down in corners])
        return shape("path", d=f"M{path}{'' if is_cut else 'Z'}", stroke_width=1.5 if is_loop else 1, **style)

    return 0, 0, ink


def _contents(box: Box, room: float, side: float, align: float, is_dark: bool, is_wide: bool = False) -> Figure | None:
    """A box's words and signs: its number to the left of its first lines, and its die or letter to the right."""
    page = words(Run(f"({box.page})", italic=True)) if box.page else Phrase()
    first, *rest = [*filter(None, [box.title.styled(bold=True), *box.texts])] or [Phrase()]
    badge = _letter(box.number, is_dark=True) if box.number else None
    sign = _letter(box.letter) if box.letter else Figure(10, 10, [(-5, 0, _die)]) if box.rolls else None
    before, after = (each.width + 3 if each else 0 for each in (badge, sign))
    first, beside = joined([first, page], " "), room - 2 * side - before - after
    if (
        box.kind == "action"
        and box.title
        and len(rest) == 1
        and measure(both := words(first, ": ", rest[0])) * TEXT < beside - 4
    ):
        first, rest = both, []
    top = _lines([first], beside)
    lines = _lines([*rest, *(mark.phrase.styled(italic=True) for mark in box.marks)], room - 2 * side)
    if top is None or lines is None:
        return None
    width = max(_widest(top) + before + after, _widest(lines), 16) + 2 * side
    width = room if is_wide or (box.kind == "action" and box.title and width > 0.6 * room) else width
    start, ink = (align - 0.5) * (width - 2 * side), "white" if is_dark else _BLACK
    parts = _written(top, start + before - align * (before + after), _PADDING, align, ink)
    parts += _written(lines, start, _PADDING + len(top) * LINE, align, ink)
    parts += [(side - (width - badge.width) / 2, _PADDING + (LINE - badge.height) / 2, badge)] if badge else []
    parts += [((width - sign.width) / 2 - side, _PADDING + (LINE - sign.height) / 2, sign)] if sign else []
    return Figure(width, len(top + lines) * LINE + 2 * _PADDING, parts)


def _diamond(box: Box, room: float) -> Figure | None:
    """The lowest diamond that holds a question. For a long one, the top and bottom corners are cut off."""
    texts = [box.title.styled(bold=True), *box.texts]
    shapes = []
    for share in (0.7, 0.55, 0.4):
        lines = _lines(texts, room * share) or []
        half = len(lines) * LINE / 2
        reaches = [(measure(each) * TEXT / 2 + 3, abs((n + 0.5) * LINE - half) + 5.5) for n, each in enumerate(lines)]
        for down in (half + 9, half + 13, half + 18) if 0 < len(lines) < 4 else ():
            across = max(24, *(x / (1 - y / down) for x, y in reaches))
            shapes += [(down + across / 7, across, down, 0.0, lines)] if 2 * across <= room else []
    if not shapes:
        if not (lines := _lines(texts, room - 28) or []):
            return None
        across = _widest(lines) / 2 + 14
        shapes.append((0, across, len(lines) * LINE / 2 + _PADDING, across - 12, lines))
    _, across, down, flat, lines = min(shapes, key=lambda each: each[0])
    corners = [(-flat, 0), (flat, 0), (across, down), (flat, 2 * down), (-flat, 2 * down), (-across, down)]

    def ink(x: float, y: float) -> str:
        points = _listed([(x + dx, y + dy) for dx, dy in dict.fromkeys(corners)])
        return shape("polygon", points=points, fill="white", stroke=_BLACK, stroke_width=1.2)

    return Figure(2 * across, 2 * down, [(0, 0, ink), *_written(lines, 0, down - len(lines) * LINE / 2, 0.5)])


def _letter(text: str, is_dark: bool = False) -> Figure:
    """A step's number, or the letter of a jump, in a ring."""
    said, height = words(text).styled(bold=True), 11.5 if is_dark else 13.5
    width = max(measure(said) * TEXT + 6, height)
    ring = _rect(width, height, rx=height / 2, fill=_BLACK if is_dark else "white")
    return Figure(width, height, [ring, *_written([said], 0, (height - LINE) / 2, 0.5, "white" if is_dark else _BLACK)])


def _lines(texts: Sequence[Phrase], room: float) -> list[Phrase] | None:
    lines = []
    for text in filter(None, texts):
        whole, longest_word = _widths(text)
        if whole > room and room < min(longest_word, _LONGEST_WHOLE_WORD):
            return None
        lines += [text] if whole <= room else wrapped(text, room / TEXT)
    return lines


@lru_cache(maxsize=4096)
def _widths(text: Phrase) -> tuple[float, float]:
    """Of all of a text, and of its longest word if that were bold."""
    return measure(text) * TEXT, max(measure(words(Run(word, bold=True))) for word in str(text).split(" ")) * TEXT + 0.1


def _widest(lines: Sequence[Phrase]) -> float:
    return max(map(measure, lines), default=0) * TEXT


def _written(lines: Sequence[Phrase], x: float, y: float, align: float, fill: str = _BLACK) -> list[Part]:
    def ink(text: Phrase) -> Ink:
        return lambda x, y: line_of_text(text, x, y, TEXT, align, fill)

    return [(x, y + place * LINE + 9, ink(text)) for place, text in enumerate(lines)]


def _rect(width: float, height: float, **style: str | float) -> Part:
    style = {"stroke": _BLACK, "stroke_width": 0.8, **style}
    return -width / 2, 0, lambda x, y: shape("rect", x=x, y=y, width=width, height=height, **style)


def _die(x: float, y: float) -> str:
    pips = ((2.7, 2.7), (7.3, 2.7), (5, 5), (2.7, 7.3), (7.3, 7.3))
    face = shape("rect", x=x, y=y, width=10, height=10, rx=2, fill="white", stroke=_BLACK, stroke_width=0.7)
    return face + "".join(shape("circle", cx=x + across, cy=y + down, r=0.95, fill=_BLACK) for across, down in pips)


def _round_arrow(x: float, y: float) -> str:
    arc = shape("path", d=f"m{x + 3.7:.1f},{y + 1.5:.1f}a4,4 0 1 1 -1.2,-4.6", fill="none", stroke=_BLACK)
    return arc + shape("polygon", points=_listed([(x + 5, y - 0.6), (x + 0.4, y - 1.4), (x + 4.4, y - 5.3)]))


def _listed(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
