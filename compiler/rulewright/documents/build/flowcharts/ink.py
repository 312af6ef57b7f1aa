"""Draws a planned flow as SVG. Each kind of box has its own outline, so the chart reads in black and white."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import copysign

from rulewright.documents.build.flowcharts.columns import (
    CONNECTOR,
    DIE,
    GUTTER,
    LANE,
    LINE,
    MARGIN,
    PADDING,
    SIDES,
    TEXT,
    TURN,
    Plan,
    Shape,
    badge_width,
    lanes_cut,
)
from rulewright.documents.build.flowcharts.flow import Flow, Jump
from rulewright.documents.pictures.drawing import ACCENT, INK, line_of_text, shape, svg
from rulewright.wording import words

Point = tuple[float, float]

_ARROW = "#3d4855"
_LOOP = "#1f6b4d"
_HOUSE, _HOUSE_FILL = "#7a3e00", "#fdf0d5"
_BAND = "#dfe7f1"
_COLOURS = {  # Of the outline, the inside and the text.
    "start": (ACCENT, "white", INK),
    "action": (ACCENT, "white", INK),
    "decision": (ACCENT, "#edf1f6", INK),
    "loop": (_LOOP, "#e2f2ea", INK),
    "end": (ACCENT, ACCENT, "white"),
    "refusal": ("#9b2c2c", "#fdf0f0", INK),
}


def drawn(flow: Flow, plan: Plan, title: str) -> str:
    shapes = [line for index in range(len(flow.stages) - 1) for line in _onward(flow, plan, index)]
    letters: dict[int, str] = {}
    shapes += dict.fromkeys(line for jump in flow.jumps for line in _jump(flow, plan, jump, letters))
    for stage, place in zip(flow.stages, plan.places, strict=True):
        middle = plan.left(place.column) + plan.column_width / 2
        if place.shape and place.exit:
            shapes += _exit(place.shape, place.exit, stage.exit_label, middle, place.y)
        for each in filter(None, (place.shape, place.exit)):
            shapes += _box(each, middle + each.x, place.y + each.y)
    return svg(plan.width, plan.height, title, shapes, plan.scale)


def _onward(flow: Flow, plan: Plan, index: int) -> Iterator[str]:
    label, place, following = flow.stages[index].onward, plan.places[index], plan.places[index + 1]
    if label is None:
        return
    x, y = _edge(plan, index, 0, 1)
    end = _edge(plan, index + 1, 0, -1)
    points = [(x, y), end]
    if following.column != place.column:
        low = place.y + place.height + place.gap + TURN - 5 + CONNECTOR * bool(lanes_cut(flow, index + 1))
        gutter = plan.left(following.column) - GUTTER / 2
        points[1:1] = [(x, low), (gutter, low), (gutter, MARGIN), (end[0], MARGIN)]
    yield from _arrow(points, _ARROW, has_head=following.shape is not None)
    yield _label(label, x - 5, y + 10.5, 1, _ARROW)


def _jump(flow: Flow, plan: Plan, jump: Jump, letters: dict[int, str]) -> Iterator[str]:
    """An arrow in its lane. Where it leaves its column, it goes on from a circle with the same letter."""
    source, target = plan.places[jump.source], plan.places[jump.target]
    side, is_back = -1 if source.shape else 1, jump.target < jump.source
    colour = _LOOP if is_back or (source.shape and source.shape.box.kind == "loop") else _ARROW
    offset = plan.column_width / 2 + side * (plan.column_width / 2 - LANE * flow.stages[jump.target].depth - 4)
    start, end = _edge(plan, jump.source, side, 0), _edge(plan, jump.target, side, 0)
    first, last = plan.left(source.column) + offset, plan.left(target.column) + offset
    is_shared = any(other.target == jump.target and other is not jump for other in flow.jumps)
    has_head = is_back or is_shared or flow.stages[jump.target - 1].onward is not None
    if source.column == target.column:
        yield from _arrow([start, (first, start[1]), (last, end[1]), end], colour, has_head)
    else:
        letter = letters.setdefault(jump.target, chr(ord("A") + len(letters) % 26))
        out, back = _rim(plan, source.column, not is_back), _rim(plan, target.column, is_back)
        yield from _arrow([start, (first, start[1]), (first, out + (6 if is_back else -6))], colour, True)
        yield from _arrow([(last, back), (last, end[1]), end], colour, has_head)
        for x, y in ((first - side * 2, out), (last - side * 2, back)):
            yield shape("circle", cx=x, cy=y, r=6.3, fill="white", stroke=colour)
            yield line_of_text(words(letter).styled(bold=True), x, y + 3.3, TEXT, 0.5, colour)
    x, y = end if is_back else start
    yield _label(jump.label, x + side * (6 if is_back else 3), y - 3.5, side < 0, colour)


def _exit(decision: Shape, ending: Shape, label: str, middle: float, top: float) -> Iterator[str]:
    if ending.y < decision.y + decision.height:
        x, y = middle + decision.width / 2, top + ending.y + ending.height / 2
        yield from _arrow([(x, y), (middle + ending.x, y)], _ARROW, True)
        yield _label(label, x + 3, y - 3.5, 0, _ARROW)
    else:
        x, y = middle + ending.x + ending.width / 2, top + decision.height
        yield from _arrow([(x, y), (x, top + ending.y)], _ARROW, True)
        yield _label(label, x + 5, y + 10.5, 0, _ARROW)


def _box(each: Shape, x: float, y: float) -> Iterator[str]:
    box, width, height = each.box, each.width, each.height
    outline, fill, colour = (_HOUSE, _HOUSE_FILL, INK) if box.marks else _COLOURS[box.kind]
    is_step = box.kind == "action" and bool(each.heading)
    if box.kind in ("decision", "loop"):
        cut, (high, low) = (10, (height / 2, height / 2)) if box.kind == "decision" else (6, (6, height))
        half = [(cut, 0), (0, high), (0, low), (cut if box.kind == "decision" else 0, height)]
        corners = [*half, *((width - across, down) for across, down in reversed(half))]
        points = " ".join(f"{x + across:.1f},{y + down:.1f}" for across, down in corners)
        yield shape("polygon", points=points, fill=fill, stroke=outline, stroke_width=0.9)
    else:
        frame = {"x": x, "y": y, "width": width, "rx": 2 if box.kind == "action" else 9.5}
        yield shape("rect", **frame, height=height, fill=fill)
        if is_step:
            band = len(each.heading) * LINE + 2 * PADDING - 1 if each.lines else height
            yield shape("rect", **frame, height=band, fill="#f7dfae" if box.marks else _BAND)
        yield shape("rect", **frame, height=height, fill="none", stroke=outline, stroke_width=0.9)
    left, top = x + SIDES[box.kind], y + PADDING
    if box.number:
        yield shape("rect", x=left - 2, y=top, width=badge_width(box) - 2, height=LINE - 0.5, rx=5.7, fill=outline)
        yield line_of_text(words(box.number).styled(bold=True), left + 2.5, top + 9, TEXT, fill="white")
    if box.rolls:
        yield from _die(x + width - SIDES[box.kind] - 9, top + 0.5 if box.kind == "action" else y + height / 2 - 5)
    centre = x + (width - DIE * box.rolls) / 2
    groups = [(each.heading, outline if is_step else colour), (each.lines, colour), (each.marks, _HOUSE)]
    for index, (lines, ink) in enumerate(groups):
        for line in lines:
            start = left + badge_width(box) * (index == 0) if box.kind == "action" else centre
            yield line_of_text(line, start, top + 9.2, TEXT, 0 if box.kind == "action" else 0.5, ink)
            top += LINE
        top += 2 * PADDING - 1 if index == 0 and is_step and each.lines else 0


def _die(x: float, y: float) -> Iterator[str]:
    yield shape("rect", x=x, y=y, width=10, height=10, rx=2, fill="white", stroke=INK, stroke_width=0.8)
    for across, down in ((2.7, 2.7), (7.3, 2.7), (5, 5), (2.7, 7.3), (7.3, 7.3)):
        yield shape("circle", cx=x + across, cy=y + down, r=0.95, fill=INK)


def _arrow(points: Sequence[Point], colour: str, has_head: bool) -> Iterator[str]:
    """Level and upright lines through some points."""
    (x0, y0), (x, y) = list(pairwise(points))[-1]
    dx, dy = (copysign(1, x - x0), 0.0) if abs(x - x0) > abs(y - y0) else (0.0, copysign(1, y - y0))
    stem = [*points[:-1], (x - 3 * dx * has_head, y - 3 * dy * has_head)]
    yield shape("polyline", points=_listed(stem), fill="none", stroke=colour, stroke_linecap="square")
    if has_head:
        barbs = [(x - 5.5 * dx + 2.8 * dy * sign, y - 5.5 * dy + 2.8 * dx * sign) for sign in (1, -1)]
        yield shape("polygon", points=_listed([(x, y), *barbs]), fill=colour)


def _edge(plan: Plan, index: int, across: int, down: int) -> Point:
    """The middle of one side of a stage's box."""
    place = plan.places[index]
    x, each = plan.left(place.column) + plan.column_width / 2, place.shape
    if each is None:
        return x, place.y
    return x + across * each.width / 2, place.y + each.y + (1 + down) * each.height / 2


def _rim(plan: Plan, column: int, at_the_foot: bool) -> float:
    """The height of the lettered circles at one end of a column."""
    last = [place for place in plan.places if place.column == column][-1]
    return last.y + last.height + last.gap + CONNECTOR / 2 if at_the_foot else MARGIN + CONNECTOR / 2 + 2


def _label(text: str, x: float, y: float, align: float, colour: str) -> str:
    return line_of_text(words(text).styled(italic=True), x, y, TEXT, align, colour)


def _listed(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
