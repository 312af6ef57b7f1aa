"""The odds of a question or a sweep as one whole table, with no outcome folded into another."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import accumulate

from rulewright.play import Answer, Report
from rulewright.play.enquiries import amount_of, outcomes_of
from rulewright.questions.asking import Asking
from rulewright.questions.findings import Cell, Figure, Findings
from rulewright.reports.odds import odds_chart
from rulewright.reports.odds.bands import are_ordered, have_means, label_of
from rulewright.reports.odds.text import refusals_of
from rulewright.reports.odds.words import caveats, heading_of


def odds_table(asking: Asking) -> Findings:
    asking.require_one_result("A table")
    report = asking.enquiry.report(asking.name)
    data = {"question": report.target.name, "points": [point.as_json() for point in report.points]}
    remarks = [*refusals_of(report), *caveats(report.allowed)]
    blank = Findings(heading_of(report), (), (), remarks, data, chart=partial(odds_chart, report))
    headings, cells = _by_point(report) if report.swept else _by_outcome(report)
    return replace(blank, headings=headings, cells=cells)


def _by_outcome(report: Report) -> tuple[list[str], list[list[Cell]]]:
    values = outcomes_of(report.answers)
    columns = [[answer.odds[value] for value in values] for answer in report.answers]
    headings = ["outcome", "chance"]
    if len(columns) > 1:
        headings = ["outcome", "base", "variant", "difference"]
        columns.append([new - old for old, new in zip(*columns, strict=True)])
    elif are_ordered(report.answers):
        headings.append("at least")
        columns.append([*accumulate(reversed(columns[0]))][::-1])
    figures = ([Figure(c, True, n == 2) for n, c in enumerate(row)] for row in zip(*columns, strict=True))
    return headings, [[label_of(value), *row] for value, row in zip(values, figures, strict=True)]


def _by_point(report: Report) -> tuple[list[str], list[list[Cell]]]:
    answers = report.allowed.answers
    values, has_mean = outcomes_of(answers), have_means(answers)
    sides = [["base"], ["variant"]] if report.sides[1:] else [[]]
    has_refusals = len(answers) < len(report.answers)
    headings = [*report.swept, *["side"] * len(sides[0]), *["mean"] * has_mean, *map(label_of, values)]

    def figures(answer: Answer) -> list[Cell]:
        if answer.refusal:
            return [*[""] * (has_mean + len(values)), answer.refusal.why]
        mean = [Figure(amount_of(answer.odds.mean), False)] if has_mean else []
        return [*mean, *(Figure(Fraction(answer.odds[value]), True) for value in values), *[""] * has_refusals]

    rows = [[*p.labels, *side, *figures(a)] for p in report.points for side, a in zip(sides, p.answers, strict=True)]
    return [*headings, *["not allowed"] * has_refusals], rows
