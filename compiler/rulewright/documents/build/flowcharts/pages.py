"""Fits a chart on a page: how much detail it has, how large its text is, and where it is cut into columns."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from math import inf

from rulewright.documents.build.flowcharts.arranging import Arrangement
from rulewright.documents.build.flowcharts.chart import Body, Box, Frame, size
from rulewright.documents.build.flowcharts.figures import Figure, Part, line
from rulewright.documents.build.flowcharts.layout import GAP, INSET, Row, reopening, rows_of, shared, stacked

_MARGIN = 2.0
_GUTTER = 18.0
_TURN = 9.0  # Above and below a column, for the arrow from one to the next.
_WIDEST = 420.0
_ONE_COLUMN = 340.0
_PORTRAIT, _LANDSCAPE = (543.0, 666.0), (740.0, 469.0)  # What both A4 and Letter leave under a heading, in points.
_LAYOUTS = ((_PORTRAIT, 1), (_PORTRAIT, 2), (_LANDSCAPE, 2), (_LANDSCAPE, 3), (_PORTRAIT, 3), (_LANDSCAPE, 4))
_SCALES = (1.0, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7)  # Points to a unit, so the last gives text of 7 pt.
# The scale that each kind of detail is worth.
_SMALLEST = {"own": 0.7, "outcome": 0.75, "aside": 0.8, "call": 0.8, "told call": 0.8}
_COST_OF_A_CUT = 0.045  # In scale.
_MOST_NODES = 400
_MOST_TRIALS = 60


@dataclass(frozen=True)
class Page:
    body: Body
    figure: Figure  # Its origin is its top left corner.
    scale: float


def fitted(traced: Body, shares_page: bool) -> Page | None:
    """The page with the most detail that is legible, or None if even the least is too much.

    A chart that `shares_page` with the rest of a sheet has no more than its own decisions, if those go in a column.
    """
    if shares_page and size(Arrangement(traced, ()).body) <= _MOST_NODES:
        page = unbroken(traced, has_details=False)
        if page.figure.height * _SCALES[-1] <= _PORTRAIT[1] and page.figure.width <= _WIDEST:
            return page
    for is_whole, is_flat in ((True, False), (True, True), (False, False)):
        arranged = partial(Arrangement, traced, is_whole=is_whole, is_flat=is_flat)
        if any(_pages(arranged(()).body, _SCALES[-1])):
            break
    else:
        return None
    first = _filled(arranged, set(), set())
    # A procedure whose decisions found no room gives its own to the other details.
    idle = arranged(first).idle
    second = _filled(arranged, first - idle, idle) if idle else first
    return _best(arranged(second - arranged(second).idle).body) or _best(arranged(first).body)


def unbroken(traced: Body, has_details: bool = True) -> Page:
    """One column, as long as it needs to be, with any details that the procedure's own statements lead to."""
    opened = {detail.key for _, detail in Arrangement(traced, ()).closed if has_details}
    room = _ONE_COLUMN
    while True:
        for chart in (Arrangement(traced, opened), Arrangement(traced, opened, is_flat=True)):
            if rows := rows_of(chart.body, room):
                return Page(chart.body, _columns(rows, [], room), 1)
        room *= 1.5


def _filled(
    arranged: Callable[[set[Hashable]], Arrangement], opened: set[Hashable], barred: set[Hashable]
) -> set[Hashable]:
    """Opens each detail that there is room for: the procedure's own first, then those that the most paths pass."""
    waiting, tried = arranged(opened).closed, set(barred)
    for _ in range(_MOST_TRIALS):
        if not (waiting := [each for each in waiting if each[1].key not in tried]):
            break
        _, detail = min(waiting, key=lambda each: (each[1].kind != "own", each[0]))
        tried.add(detail.key)
        trial = arranged(opened | {detail.key})
        if any(_pages(trial.body, _SMALLEST[detail.kind])):
            opened, waiting = opened | {detail.key}, waiting + trial.closed
    return opened


def _best(body: Body) -> Page | None:
    best, most = None, -inf
    for scale in _SCALES:
        for cost, page in _pages(body, scale) if scale > most else ():
            if (worth := scale - _COST_OF_A_CUT * cost) > most:
                best, most = page, worth
    return best


def _pages(body: Body, scale: float) -> Iterator[tuple[float, Page]]:
    """Each way to set a chart at one scale, after how awkward its cuts are."""
    for (across, down), count in _LAYOUTS if size(body) <= _MOST_NODES else ():
        room = min(_WIDEST, (across / scale - 2 * _MARGIN + _GUTTER) / count - _GUTTER) // 1
        rows = rows_of(body, room)
        if rows and (found := _cuts(rows, room, count, down / scale - 2 * _MARGIN)):
            yield found[0], Page(body, _columns(rows, found[1], room), scale)


def _cuts(rows: Sequence[Row], room: float, count: int, tallest: float) -> tuple[float, list[int]] | None:
    """The rows that open the later of `count` columns, and their cost: the least awkward, and then the most even."""
    closing = (len(row.frames) - shared(row, after) for row, after in zip(rows, [*rows[1:], None], strict=True))
    tops = [0, *accumulate(row.figure.height + GAP + INSET * n for row, n in zip(rows, closing, strict=True))]
    if tops[-1] - GAP > count * tallest:
        return None
    prices = {place: _awkwardness(rows[place - 1], rows[place]) for place in range(1, len(rows))}
    best: dict[int, tuple[float, list[int]]] = {0: (0, [])}
    for column in range(count):
        reached: dict[int, tuple[float, list[int]]] = {}
        for start, (cost, cuts) in best.items():
            above = _TURN + reopening(rows[start], room) if start else 0
            for end in range(start + 1, len(rows)) if column + 1 < count else [len(rows)]:
                height = above + tops[end] - tops[start] - GAP + _TURN * (end < len(rows))
                total = cost + prices.get(end, 0) + 0.3 * (height / tallest) ** 2
                if height <= tallest and total < reached.get(end, (inf,))[0]:
                    reached[end] = total, [*cuts, end]
        best = reached
    return next(((cost, cuts[:-1]) for cost, cuts in best.values()), None)


def _awkwardness(above: Row, below: Row) -> float:
    """A heading belongs with what it heads, and a column best opens with a step or a frame, outside any other."""
    if isinstance(above.node, Frame) or (isinstance(below.node, Box) and below.node.kind in ("end", "jump")):
        return 4
    opens = isinstance(below.node, Frame) or (isinstance(below.node, Box) and bool(below.node.title))
    return (0.5 if opens else 1.2) + 0.5 * shared(above, below)


def _columns(rows: Sequence[Row], cuts: list[int], room: float) -> Figure:
    parts: list[Part] = []
    height = 0.0
    for start, end in pairwise([0, *cuts, len(rows)]):
        figure, is_live = stacked(rows[start:end], room, rows[end] if end < len(rows) else None)
        room = room if cuts else figure.width
        x = _MARGIN + [0, *cuts].index(start) * (room + _GUTTER) + room / 2
        top = _MARGIN + _TURN * bool(start)
        foot = top + figure.height + _TURN * (end < len(rows))
        parts.append((x, top, figure))
        if is_live and end < len(rows):
            gutter, far = x + (room + _GUTTER) / 2, x + room + _GUTTER
            points = [(x, foot - _TURN), (x, foot), (gutter, foot), (gutter, _MARGIN), (far, _MARGIN)]
            parts.append(line(*points, (far, _MARGIN + _TURN), has_head=True))
        height = max(height, foot)
    return Figure(2 * _MARGIN + (len(cuts) + 1) * (room + _GUTTER) - _GUTTER, height + _MARGIN, parts)
