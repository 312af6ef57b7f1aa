"""Which point of a sweep is best, and which come nearest to a figure that is aimed at."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from rulewright.play import InputError, Point, Report, Setting
from rulewright.questions.asking import Asking, facts_json
from rulewright.questions.findings import Cell, Findings
from rulewright.reports.odds.words import caveats, heading_of
from rulewright.runtime.errors import RuleError
from rulewright.runtime.values import number_from

_MOST_POINTS = 20_000
_MOST_SHOWN = 20
_MOST_REASONS = 5


class _Scored(NamedTuple):
    point: Point
    score: Fraction

    def as_json(self, keys: Sequence[str]) -> dict[str, Any]:
        estimate = {name: part for name, part in self.point.answers[0].as_json().items() if name == "estimate"}
        return {**_point_json(self.point, keys), "value": str(self.score), **estimate}


def best(asking: Asking, worst: bool = False, by: Setting | None = None) -> Findings:
    """With `by`, the best at each of its values."""
    if by:
        asking.enquiry.settings = [by, *asking.enquiry.settings]
    report, scored = _swept(asking, "Ranking", "maneuver=.. or skill=8..16")
    word, keys = "worst" if worst else "best", report.swept
    if by and (0 not in asking.enquiry.sweeps(asking.target.item.name) or len(keys) < 2):
        hint = "Sweep what is to be chosen, and give --by a sweep of its own: maneuver=.. --by skill=8..18."
        raise InputError("A tactics card needs two sweeps.", hint)
    data = {**asking.heading_json(), "order": word, "set_aside": _set_aside_json(report)}
    remarks = [*_set_aside(report), *caveats(report.allowed)]
    if by:
        runs = list(_runs(report, scored, worst))
        data |= {"by": keys[0], "runs": [_run_json(run, keys) for run in runs]}
        cells = [_run_cells(asking, run, len(keys)) for run in runs]
        headings = [*keys, asking.measure, "up to"]
        return Findings(f"{heading_of(report)}, {word} by {keys[0]}", headings, cells, remarks, data)
    scored.sort(key=lambda each: each.score if worst else -each.score)
    ranks = {each.score: place for place, each in reversed(list(enumerate(scored, 1)))}
    data["ranked"] = [{"rank": ranks[each.score], **each.as_json(keys)} for each in scored]
    rows: list[list[Cell]] = [[str(ranks[s.score]), *s.point.labels, asking.cell(s.score)] for s in scored]
    bars = [max(each.score, Fraction()) for each in scored]
    title = f"{heading_of(report)}, {word} first"
    return Findings(title, ["rank", *keys, asking.measure], rows, remarks, data, bars, most_shown=_MOST_SHOWN)


def aim(asking: Asking, typed: str) -> Findings:
    """`typed` is a chance such as 65%, or a mean."""
    asking.require_figure("Aiming")
    wanted = _wanted(asking, typed)
    report, scored = _swept(asking, "Aiming", "skill=3..25")
    exact = [each for each in scored if each.score == wanted]
    sides = [[each for each in scored if (each.score - wanted) * sign > 0] for sign in (-1, 1)]
    least = [min((abs(each.score - wanted) for each in side), default=None) for side in sides]
    low, high = ([s for s in side if abs(s.score - wanted) == gap] for side, gap in zip(sides, least, strict=True))
    # Of points that give the same figure, the one next to the others is where the figure is first reached.
    places = {id(each): place for place, each in enumerate(scored)}

    def nearest(some: list[_Scored], others: Sequence[_Scored]) -> _Scored | None:
        mark = places[id(others[0])] if others else 0
        return min(some, key=lambda each: abs(places[id(each)] - mark), default=None)

    found = {
        "below": nearest(low, exact or high or sides[0]),
        "exactly": nearest(exact, low or high),
        "above": nearest(high, exact or low or sides[1]),
    }
    kept = {side: each for side, each in found.items() if each}
    cells: list[list[Cell]] = [
        [side, *each.point.labels, asking.cell(each.score), asking.cell(each.score - wanted, True)]
        for side, each in kept.items()
    ]
    is_reached = bool(exact or (low and high))
    end = "gets as high as" if low else "gets as low as"
    remarks = (
        [] if is_reached else [f"No point {end} {asking.cell(wanted)}. Widen the sweep, or change something else."]
    )
    data = {**asking.heading_json(), "aim": str(wanted), "reached": is_reached, "set_aside": _set_aside_json(report)}
    data |= {side: each and each.as_json(report.swept) for side, each in found.items()}
    remarks += [*_set_aside(report), *caveats(report.allowed)]
    title = f"{heading_of(report)}, aiming at {asking.cell(wanted)}"
    return Findings(title, ["nearest", *report.swept, asking.measure, "off by"], cells, remarks, data)


def _wanted(asking: Asking, typed: str) -> Fraction:
    try:
        wanted = Fraction(number_from(typed.strip().replace("−", "-")))
    except (ValueError, RuleError):
        hint = "Give a chance, as in 65%, or for a number its mean, as in 4.5."
        raise InputError(f"`{typed}` is not a figure to aim at.", hint) from None
    if asking.is_chance and not 0 <= wanted <= 1:
        hint = f"For a percentage, write {typed}%." if 0 < wanted <= 100 and "%" not in typed else "Aim between them."
        raise InputError(f"A chance is from 0% to 100%, and `{typed}` is not.", hint)
    if "%" in typed and not asking.is_chance:
        hint = f'Aim at a mean, as in 4.5, or ask a test, as in "{asking.name} >= 1".'
        raise InputError(f"`{asking.name}` is a number, so it has no one chance to aim at.", hint)
    return wanted


def _swept(asking: Asking, what: str, example: str) -> tuple[Report, list[_Scored]]:
    asking.require_figure(what)
    enquiry = asking.enquiry
    if not enquiry.sweeps(asking.target.item.name):
        raise InputError(f"{what} needs several points to choose from.", f"Sweep a fact, as in {example}.")
    enquiry.is_lenient, enquiry.most_points = True, _MOST_POINTS
    report = enquiry.report(asking.name)
    return report, [_Scored(point, asking.figure(point.answers[0])) for point in report.allowed.points]


class _Run(NamedTuple):
    """Neighbouring values of `by` that have one best choice, or none that is allowed."""

    values: list[str]
    points: list[_Scored]


def _runs(report: Report, scored: Sequence[_Scored], worst: bool) -> Iterator[_Run]:
    """Among choices that tie, the one that keeps a run going is taken."""
    tops: dict[str, dict[tuple[str, ...], _Scored]] = {point.labels[0]: {} for point in report.points}
    for each in sorted(scored, key=lambda each: each.score if worst else -each.score):
        top = tops[each.point.labels[0]]
        if not top or next(iter(top.values())).score == each.score:
            top[each.point.labels[1:]] = each
    values: list[str] = []
    shared: list[tuple[str, ...]] = []
    for value, top in tops.items():
        if values and not (any(choice in top for choice in shared) if shared else not top):
            yield _Run(values, [tops[each][choice] for choice in shared[:1] for each in values])
            values = []
        shared = [choice for choice in shared if choice in top] if values else list(top)
        values.append(value)
    yield _Run(values, [tops[each][choice] for choice in shared[:1] for each in values])


def _run_cells(asking: Asking, run: _Run, keys: int) -> list[Cell]:
    is_counted = run.values[0].lstrip("-")[:1].isdigit()
    span = " to ".join(dict.fromkeys([run.values[0], run.values[-1]])) if is_counted else ", ".join(run.values)
    if not run.points:
        return [span, "none is allowed", *[""] * keys]
    low, high = min(each.score for each in run.points), max(each.score for each in run.points)
    return [span, *run.points[0].point.labels[1:], asking.cell(low), asking.cell(high) if high != low else ""]


def _run_json(run: _Run, keys: Sequence[str]) -> dict[str, Any]:
    choice = dict(zip(keys[1:], run.points[0].point.labels[1:], strict=True)) if run.points else None
    return {"values": run.values, "choice": choice, "points": [each.as_json(keys) for each in run.points]}


def _point_json(point: Point, keys: Sequence[str]) -> dict[str, Any]:
    return {"point": dict(zip(keys, point.labels, strict=True)), "facts": facts_json(point.facts)}


def _set_aside_json(report: Report) -> list[dict[str, Any]]:
    refused = ((point, point.answers[0].refusal) for point in report.points)
    return [{**_point_json(point, report.swept), "forbidden": list(why.reasons)} for point, why in refused if why]


def _set_aside(report: Report) -> Iterator[str]:
    refused = [(point, refusal.why) for point in report.points if (refusal := point.answers[0].refusal)]
    first = {why: point for point, why in reversed(refused)}
    reasons = Counter(why for _, why in refused).most_common()
    for why, times in reasons[:_MOST_REASONS]:
        at = " ".join(map("=".join, zip(report.swept, first[why].labels, strict=True)))
        yield f"set aside: {at}{f' and {times - 1:,} more' if times > 1 else ''}: {why}"
    if rest := sum(times for _, times in reasons[_MOST_REASONS:]):
        yield f"set aside: {rest:,} more, for other reasons"
