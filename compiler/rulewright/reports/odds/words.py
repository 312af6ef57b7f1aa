"""What is said of odds wherever they are shown: their heading, their mean, and how far they can be trusted."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, ROUND_UP, Decimal, localcontext
from fractions import Fraction

from rulewright.documents.pictures.charts import as_decimal
from rulewright.documents.tree import percent
from rulewright.play.enquiries import Answer, Report, amount_of
from rulewright.reports.odds.bands import SLIGHT
from rulewright.runtime.units import Quantity

TINY = Fraction(1, 100)


def one_in(chance: Fraction) -> str:
    """As in "1 in 216" and "1 in 5,300"."""
    times = as_decimal(1 / chance)
    return f"1 in {round(times) if times < 1000 else Decimal(f'{times:.2g}'):,{'f' if 1000 <= times < 10**15 else ''}}"


def chance_text(chance: Fraction, is_change: bool = False) -> str:
    """A percentage, which for a slight chance would say too little."""
    return f"{percent(chance)} ({one_in(chance)})" if 0 < chance < TINY / 10 and not is_change else percent(chance)


def heading_of(report: Report) -> str:
    if any(answer.samples for answer in report.answers):
        return f"{report.target.title} (estimate)"
    is_rounded = any(answer.odds.estimate for answer in report.answers)
    return f"{report.target.title} (floating point)" if is_rounded else report.target.title


def caveats(report: Report) -> Iterator[str]:
    # What floating point loses is unresolved too, and its own remark says so.
    rests = {a.odds.unresolved for a in report.answers if not a.odds.estimate or a.odds.unresolved >= SLIGHT}
    if left := max(rests, default=None):
        share = percent(left) if left >= SLIGHT else f"{as_decimal(100 * left):.2g}%"
        yield f"unresolved {'up to ' if len(rests) > 1 else ''}{share}: the chance that was cut off, or of never ending"
    for is_sampled in (False, True):
        found = [
            ([*map("=".join, zip(report.swept, point.labels, strict=True)), side if report.sides[1:] else ""], estimate)
            for point in report.points
            for side, answer in zip(report.sides, point.answers, strict=True)
            if (estimate := answer.odds.estimate) and bool(estimate.samples) == is_sampled
        ]
        if not found:
            continue
        which = "; ".join(", ".join(filter(None, where)) for where, _ in found)
        subject = "This is" if len(found) == len(report.answers) else f"For {which}, this is"
        margin = 100 * max(estimate.margin for _, estimate in found)
        fewest, *others = sorted({estimate.samples for _, estimate in found})
        if is_sampled:
            yield (
                f"{subject} an estimate from {fewest:,}{' or more' if others else ''} samples, since the exact odds "
                f"take too long. Each chance has an error of up to ±{margin:.2g} percentage points (95% confidence)."
            )
        else:
            with localcontext(rounding=ROUND_UP):
                bound = f"{Decimal(margin):.1g}"
            yield (
                f"{subject} worked out in floating point, since exact fractions take too long. "
                f"No chance is out by more than {bound} percentage points."
            )


def mean_of(answer: Answer) -> str:
    margin = f" ±{answer.mean_margin:.2g}" if answer.samples else ""
    mean = answer.odds.mean
    unit = f" {mean.measure.name_for(2)}" if isinstance(mean, Quantity) else ""
    return f"{figure(amount_of(mean))}{margin}{unit}"


def figure(number: Fraction) -> str:
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{as_decimal(number):{'.2f' if not number or Fraction(1, 100) <= abs(number) < 10**15 else '.2g'}}"
