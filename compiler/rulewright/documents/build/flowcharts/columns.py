"""Gives each box of a flow its size and its place, and cuts the line of boxes into columns that fit a page.

Lengths are in units of which text is TEXT high. A plan's `scale` turns them into points.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from math import inf

from rulewright.documents.build.flowcharts.flow import Box, Flow, Stage
from rulewright.documents.pictures.drawing import measure, wrapped
from rulewright.wording import Phrase, Run, joined, words

TEXT = 10.0
LINE = 12.0
PADDING = 3.5  # Above and below a box's text.
LANE = 13.0
GUTTER = 22.0
MARGIN = 2.0
DIE = 14.0  # The room for the sign of a roll.
TURN = 9.0  # Above and below a column, for the arrow from one column to the next.
CONNECTOR = 19.0  # Likewise, for the lettered circles where a lane is cut.
SIDES = {"start": 10.0, "action": 6.0, "decision": 12.0, "loop": 9.0, "end": 8.0, "refusal": 8.0}

_REACH = 27.0  # Of a labelled arrow that leaves a box sideways.
_WIDEST = 310.0
_NARROWEST_BOX = 165.0
_MOST_STAGES = 300
_PORTRAIT, _LANDSCAPE = (543.0, 666.0), (740.0, 469.0)  # What both A4 and Letter leave under a heading, in points.
_LAYOUTS = ((_PORTRAIT, 1), (_LANDSCAPE, 2), (_LANDSCAPE, 3), (_PORTRAIT, 2), (_LANDSCAPE, 4), (_PORTRAIT, 3))
_COST_OF_A_CUT_LANE = 0.03  # In scale: smaller text is better than a chart that is hard to follow.


@dataclass(frozen=True)
class Shape:
    """A box with its text in lines. `x` is from the middle of the column, and `y` from the top of the stage."""

    box: Box
    heading: Sequence[Phrase]
    lines: Sequence[Phrase]
    marks: Sequence[Phrase]
    width: float
    x: float
    y: float = 0

    @property
    def height(self) -> float:
        band = 2 * PADDING - 1 if self.box.kind == "action" and self.heading and self.lines else 0
        return (len(self.heading) + len(self.lines) + len(self.marks)) * LINE + 2 * PADDING + band


@dataclass(frozen=True)
class Place:
    shape: Shape | None
    exit: Shape | None
    height: float
    gap: float  # Down to the next stage.
    column: int = 0
    y: float = 0


@dataclass(frozen=True)
class Plan:
    places: Sequence[Place]  # One for each stage.
    column_width: float
    width: float
    height: float
    scale: float

    def left(self, column: int) -> float:
        return MARGIN + column * (self.column_width + GUTTER)


def unbroken(flow: Flow) -> Plan:
    width = max(_WIDEST - 30, _least_width(flow))
    return _plan(flow, _sized(flow, width), [], width, 1)


def fitted(flow: Flow) -> Plan | None:
    """The plan for one page with the largest text and the fewest lanes cut, or None if 7 pt is not small enough."""
    best, most = None, 0.0
    for scale in (size / 20 for size in range(20, 13, -1) if len(flow.stages) <= _MOST_STAGES):
        for (across, down), count in _LAYOUTS if scale > most else ():
            width = min(_WIDEST, (across / scale - 2 * MARGIN + GUTTER) / count - GUTTER)
            width = max(width, _least_width(flow)) if count == 1 else width
            if not _least_width(flow) <= width <= across / scale - 2 * MARGIN:
                continue
            places = _sized(flow, width)
            cuts = _cuts(flow, places, count, down / scale - 2 * MARGIN)
            if cuts is None:
                continue
            worth = scale - _COST_OF_A_CUT_LANE * sum(lanes_cut(flow, cut) for cut in cuts) - 0.04 * bool(cuts)
            if best is None or worth > most:
                best, most = _plan(flow, places, cuts, width, scale), worth
    return best


def lanes_cut(flow: Flow, stage: int) -> int:
    """How many lanes pass the top of a stage."""
    return len({j.target for j in flow.jumps if min(j.source, j.target) < stage <= max(j.source, j.target)})


def badge_width(box: Box) -> float:
    return measure(box.number) * TEXT + 11 if box.number else 0


def _least_width(flow: Flow) -> float:
    return _NARROWEST_BOX + 2 * LANE * max(stage.depth for stage in flow.stages)


def _sized(flow: Flow, width: float) -> list[Place]:
    places = []
    for stage, following in zip(flow.stages, [*flow.stages[1:], None], strict=True):
        gap = 17 if stage.onward else 12 if following and following.box else 8
        places.append(_place(stage, width - 2 * LANE * stage.depth, gap))
    return places


def _place(stage: Stage, room: float, gap: float) -> Place:
    if stage.box is None:
        return Place(None, None, 0, gap)
    if stage.exit is None:
        shape = _shape(stage.box, room - 2 * (_REACH + 4) * (stage.box.kind in ("decision", "loop")))
        return Place(shape, None, shape.height, gap)
    ending = _shape(stage.exit, max(0.29 * room, 60))
    shape = _shape(stage.box, max(room - 2 * (ending.width + _REACH), 60))
    is_whole = all(measure(word) * TEXT < ending.width - 14 for word in str(stage.exit.title).split())
    fits = shape.width + 2 * (ending.width + _REACH) <= room + 0.1 and len(shape.heading) <= 2
    if fits and is_whole and max(shape.height, ending.height) < 3 * LINE and not (shape.lines or ending.lines):
        height = max(shape.height, ending.height)
        beside = replace(ending, x=room / 2 - ending.width, y=(height - ending.height) / 2)
        return Place(replace(shape, y=(height - shape.height) / 2), beside, height, gap)
    ending = _shape(stage.exit, room / 2 - 10)
    shape = _shape(stage.box, room)
    ending = replace(ending, x=min(room / 2 - ending.width, 24), y=shape.height + 17)
    # The decision must reach over the middle of its ending, where the arrow between them runs.
    width = min(room, max(shape.width, 2 * (ending.x + ending.width / 2 + 12)))
    return Place(replace(shape, width=width, x=-width / 2), ending, ending.y + ending.height, 8)


def _shape(box: Box, room: float) -> Shape:
    sides, die = 2 * SIDES[box.kind], DIE * box.rolls
    page = words(Run(f"({box.page})", italic=True)) if box.page else Phrase()
    title = joined([box.title.styled(bold=box.kind != "decision"), page], " ")
    texts = box.texts
    if not box.title and page:
        title, texts = Phrase(), (joined([texts[0], page], " "), *texts[1:])
    heading = wrapped(title, (room - sides - die - badge_width(box)) / TEXT)
    inside = (room - sides - die * (box.kind != "action" or not heading)) / TEXT
    lines = [line for text in texts for line in wrapped(text, inside)]
    marks = [line for mark in box.marks for line in wrapped(mark.phrase, inside)]
    natural = max(map(measure, (*heading, *lines, *marks)), default=0) * TEXT + sides + die
    width = room if box.kind == "action" else min(room, max(natural, 44))
    return Shape(box, heading, lines, marks, width, -width / 2)


def _cuts(flow: Flow, places: Sequence[Place], count: int, room: float) -> list[int] | None:
    """The stages that open the later of `count` columns: those that cut the fewest lanes, then the most even."""
    tops = [0, *accumulate(place.height + place.gap for place in places)]
    if tops[-1] > count * (room + 20):
        return None
    lanes = {index: lanes_cut(flow, index) for index, place in enumerate(places) if place.shape and index}
    extra = {index: TURN + CONNECTOR * bool(cut) for index, cut in lanes.items()}
    prices = {index: cut + _awkwardness(*flow.stages[index - 1 : index + 1]) for index, cut in lanes.items()}
    best: dict[int, tuple[float, list[int]]] = {0: (0, [])}
    for column in range(count):
        reached: dict[int, tuple[float, list[int]]] = {}
        for end in lanes if column + 1 < count else [len(places)]:
            for start, (cost, cuts) in best.items():
                height = tops[end] - tops[start] + extra.get(start, 0) + extra.get(end, -places[-1].gap)
                total = cost + prices.get(end, 0) + (height / room) ** 2
                if start < end and height <= room and total < reached.get(end, (inf,))[0]:
                    reached[end] = total, [*cuts, end]
        best = reached
    return best[len(places)][1][:-1] if best else None


def _awkwardness(above: Stage, below: Stage) -> float:
    """A question belongs with its answer, a heading with what it heads, and a column best opens with a step."""
    is_heading = above.box is not None and above.box.kind == "action" and not above.box.texts
    if below.depth > above.depth or is_heading or (below.box and below.box.kind == "end"):
        return 2
    return 0 if below.box and (below.box.number or below.box.kind == "loop") else 0.3


def _plan(flow: Flow, places: Sequence[Place], cuts: list[int], width: float, scale: float) -> Plan:
    placed, height = [], 0.0
    extra = {cut: TURN + CONNECTOR * bool(lanes_cut(flow, cut)) for cut in cuts}
    for column, (start, end) in enumerate(pairwise([0, *cuts, len(places)])):
        y = MARGIN + extra.get(start, 0) + (4 if column else 0)
        for place in places[start:end]:
            placed.append(replace(place, column=column, y=y))
            y += place.height + place.gap
        height = max(height, y + extra.get(end, 4 - places[-1].gap) - 4)
    return Plan(placed, width, 2 * MARGIN + (len(cuts) + 1) * (width + GUTTER) - GUTTER, height + MARGIN, scale)
