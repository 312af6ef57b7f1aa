"""Closes a variant's sheet of changes with the odds of its questions, before and after."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.documents.tree import Document, Entry, Paragraph, PrintedRow, PrintedTable, Section
from rulewright.play.enquiries import outcomes_of
from rulewright.project import Compilation
from rulewright.questions.asking import Asking
from rulewright.questions.findings import Figure
from rulewright.reports.odds.bands import MOST_COLUMNS, likeliest
from rulewright.runtime.errors import MissingFact, RuleError
from rulewright.runtime.odds.asking import Approximation
from rulewright.wording import real_signs, title_of, words

_BUDGET = 3_000_000
_SAMPLES = 10_000


def with_odds(document: Document, variant: Compilation) -> Document:
    rules, base = variant.require(), variant
    while base.base:
        base = base.base
    asked = [each for each in rules.contents if isinstance(each, model.Formula) and each.is_question]
    found = [row for each in asked if rules.variant_of(each.span) for row in _rows(base, variant, each)]
    if not found:
        return document
    table = PrintedTable(tuple(map(words, ("Question", "Before", "After", "Change"))), tuple(row for row, _ in found))
    remark = (
        f"Some are estimates from {_SAMPLES:,} samples, marked ≈." if any(is_rough for _, is_rough in found) else ""
    )
    entry = Entry("Odds, before and after", blocks=(table, *([Paragraph(words(remark), True)] if remark else ())))
    return replace(document, sections=(*document.sections, Section("What it does", (entry,))))


def _rows(base: Compilation, variant: Compilation, question: model.Formula) -> Iterator[tuple[PrintedRow, bool]]:
    try:
        with Asking([base, variant], question.value.span.text, (), _BUDGET, Approximation(_SAMPLES)) as asking:
            asking.require_one_result("A question")
            answers = asking.answers({})[1]
    except RuleError as error:
        hint = getattr(error, "hint", "") or "Ask it in another way."
        hint = f"Give it in the call, as in `({error.name}: ...)`." if isinstance(error, MissingFact) else hint
        raise Problem("question-failed", question.span, f"This question has no answer. {error}", hint) from None
    allowed, title = [answer for answer in answers if not answer.refusal], title_of(question)
    is_rough = any(answer.samples for answer in answers)
    if asking.has_figure or not allowed or not outcomes_of(allowed):
        lines = [(title if asking.is_chance else f"{title}, on average", asking.figure, asking.is_chance)]
    else:
        lines = [(f"{title}: {band.label}", band.chance, True) for band in likeliest(allowed, MOST_COLUMNS)]
    for label, figure, is_chance in lines:
        old, new = (None if answer.refusal else figure(answer) for answer in answers)
        cells = ["not allowed" if each is None else f"{'≈' * is_rough}{Figure(each, is_chance)}" for each in (old, new)]
        change = "" if old is None or new is None else str(Figure(new - old, is_chance, True))
        yield (
            PrintedRow((words(label), *(words(real_signs(cell)) for cell in (*cells, change))), page=question.page),
            is_rough,
        )
