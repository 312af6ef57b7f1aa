"""The exact odds of a rule's result as a chart and a table, beside those of the base where the rules are a variant."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from heapq import nlargest
from itertools import accumulate
from typing import Any

from rulewright.editor.live.situation import Situation
from rulewright.printing.charts import Series, as_decimal, bar_chart
from rulewright.printing.document import percent
from rulewright.runtime.budget import Budget, BudgetError
from rulewright.runtime.errors import Forbidden, MissingFact, RuleError
from rulewright.runtime.odds.answers import Odds
from rulewright.runtime.units import Quantity
from rulewright.runtime.values import Choice, show
from rulewright.wording import title_of

_CHART_WIDTH = 290  # Narrow enough that its text can be read on a phone.
_MOST_WORDED_BARS = 24
_MOST_NUMBERED_BARS = 1000
_MOST_ROWS = 500
_THIN_TAIL = Fraction(1, 500)
_LEFT_OUT = "The chart leaves out"


@dataclass(frozen=True)
class Chances:
    message: str = ""  # Why there are none.
    title: str = ""
    chart: str = ""
    remarks: Sequence[str] = ()
    headings: Sequence[str] = ()
    rows: Sequence[tuple[str, Sequence[Fraction]]] = ()


def chances(situation: Situation, progress: Callable[[int, str], object]) -> Chances:
    """`progress` is called now and then, and may raise to abandon the question."""
    if situation.problems:
        return Chances("The odds will show once what is marked in red is mended.")
    try:
        ours = _odds(situation, progress)
    except MissingFact as missing:
        return Chances(situation.wanted(missing)[1])
    except RuleError as error:
        return Chances(
            f"{error.why} `rulewright odds --budget` can go further." if isinstance(error, BudgetError) else str(error)
        )
    named: list[tuple[str, Odds]] = [("", ours)]
    remarks = []
    base = situation.in_base()
    if base and (base.result and base.result.name) == (situation.result and situation.result.name):
        theirs = base.edition.rules.title
        try:
            named = [(situation.edition.rules.title, ours), (theirs, _odds(base, progress))]
        except RuleError as error:
            why = (
                "it is not allowed"
                if isinstance(error, Forbidden)
                else error.why
                if isinstance(error, BudgetError)
                else str(error)
            )
            remarks.append(f"There are no odds to compare in {theirs}: {why.rstrip('.')}.")
    elif situation.edition.base:
        remarks.append(f"{situation.edition.base.rules.title} has nothing like this to compare.")
    subject = situation.result or situation.item
    try:
        found = _charted(title_of(subject), named, remarks)
        return _by_member(found, named) if subject.type.items.kind == "choice" else found
    except RuleError as error:
        return Chances(str(error))


def _odds(situation: Situation, progress: Callable[[int, str], object]) -> Odds:
    progress(0, "")
    of = situation.result and situation.result.name
    odds: Odds = situation.call("odds", of=of, budget=Budget(progress=progress))
    return odds


def _charted(title: str, named: Sequence[tuple[str, Odds]], remarks: list[str]) -> Chances:
    series = [Series(name, _by_label(odds)) for name, odds in named]
    values = {show(value): value for _, odds in named for value in odds}
    is_numeric = all(odds.is_numeric for _, odds in named)
    labels = list(values)
    if is_numeric:
        with suppress(TypeError, RuleError):  # A variant may have turned a number into an amount.
            labels = sorted(values, key=values.__getitem__)
    towering = _towering(labels, series) if is_numeric else ""
    charted = [label for label in labels if label != towering]
    charted = _bulk(charted, series) if is_numeric else charted
    if is_numeric and charted and all(type(value) is int for value in values.values()):
        # Totals that cannot come up keep their place, so that the bars stand on a true scale.
        low, high = values[charted[0]], values[charted[-1]]
        if high - low < min(_MOST_NUMBERED_BARS, 4 * len(charted)) and len(charted) > 4:
            charted = list(map(str, range(low, high + 1)))
    charted = _likeliest(charted, series, _MOST_NUMBERED_BARS if is_numeric else _MOST_WORDED_BARS)
    said = []
    if is_numeric and labels:
        said.append(f"Average: {'; '.join(_in(_decimal(odds.mean), name) for name, odds in named)}.")
    if len(series) == 2 and series[0].values == series[1].values:
        said.append("The house rules leave these odds as they were.")
    if towering:
        shares = "; ".join(_in(percent(each.values.get(towering, Fraction(0))), each.name) for each in series)
        said.insert(0, f"Not charted, since it would dwarf the rest: the chance of {towering} is {shares}.")
    if left := set(labels) - {towering, *charted}:
        share = percent(
            max(sum((each.values.get(label, Fraction(0)) for label in left), Fraction(0)) for each in series)
        )
        said.append(f"{_LEFT_OUT} {len(left):,} of the rarer results ({share} in all).")
    said += (f"{_in(f'{percent(odds.unresolved)} is unresolved', name)}." for name, odds in named if odds.unresolved)
    listed = _likeliest(labels, series, _MOST_ROWS)
    if len(listed) < len(labels):
        said.append(f"The table has the {_MOST_ROWS} likeliest results. `rulewright odds` lists them all.")
    shown = set(charted)
    drawn = [Series(each.name, {k: v for k, v in each.values.items() if k in shown}) for each in series]
    if is_numeric and len(series) == 1 and len(labels) > 2:
        tails = accumulate(series[0].values[label] for label in reversed(labels))
        series.append(Series("That or more", dict(zip(reversed(labels), tails, strict=True))))
    return Chances(
        "" if labels else "This never comes to an end.",
        title,
        bar_chart("", drawn, charted, _CHART_WIDTH) if labels else "",
        [*said, *remarks],
        [each.name or "Chance" for each in series],
        [(label, [each.values.get(label, Fraction(0)) for each in series]) for label in listed],
    )


def _by_member(found: Chances, named: Sequence[tuple[str, Odds]]) -> Chances:
    """For a list of members, the chart has the chance of each, since a player asks "Is he stunned?"."""
    series = []
    for name, odds in named:
        shares: dict[Choice, Fraction] = {}
        for members, chance in odds.items():
            for member in set(members if isinstance(members, tuple) else ()) - {None}:
                shares[member] = shares.get(member, 0) + chance
        series.append(Series(name, {show(member): shares[member] for member in sorted(shares)}))
    if not any(each.values for each in series):
        return found
    kept = [remark for remark in found.remarks if not remark.startswith(_LEFT_OUT)]
    said = "Each bar is the chance that the list includes it. The exact figures are for whole lists."
    return replace(found, chart=bar_chart("", series, width=_CHART_WIDTH), remarks=[said, *kept])


def _by_label(odds: Odds) -> dict[str, Fraction]:
    """The base's members are of other classes than the variant's, so outcomes are matched by how they print."""
    found: dict[str, Fraction] = {}
    for value, chance in odds.items():
        found[show(value)] = found.get(show(value), 0) + chance
    return found


def _towering(labels: list[str], series: Sequence[Series]) -> str:
    """The lowest number, such as the 0 of every miss, if its bar would flatten all the others."""
    heights = [max(each.values.get(label, 0) for each in series) for label in labels]
    return labels[0] if len(labels) > 6 and heights[0] > 5 * max(heights[1:]) else ""


def _bulk(labels: list[str], series: Sequence[Series]) -> list[str]:
    """The numbers without their long thin tails, which would squeeze the bars that matter into a corner."""
    heights = [max(each.values.get(label, 0) for each in series) for label in labels]
    least = _THIN_TAIL * sum(heights) * (len(labels) > _MOST_WORDED_BARS)
    low, high = (sum(total < least for total in accumulate(way)) for way in (heights, heights[::-1]))
    return labels[low : len(labels) - high]


def _likeliest(labels: list[str], series: Sequence[Series], most: int) -> list[str]:
    kept = set(nlargest(most, labels, key=lambda label: max(each.values.get(label, 0) for each in series)))
    return [label for label in labels if label in kept]


def _decimal(mean: Any) -> str:
    if isinstance(mean, Quantity):
        return f"{_decimal(mean.amount)} {mean.unit}"
    number = as_decimal(mean)
    return f"{number:.2f}".rstrip("0").rstrip(".") if 1 <= abs(number) < 10**9 else f"{number:.3g}"


def _in(text: str, name: str) -> str:
    return f"{text} in {name}" if name else text
