"""Runs a base's examples under its variant, to show what the house rules have upset."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rulewright.base.diagnostics import Diagnostic
from rulewright.base.source import Span
from rulewright.project import Compilation
from rulewright.python.examples import Unmet, run_examples


class Upset(NamedTuple):
    """One of the base's examples that does not pass under the variant."""

    title: str
    span: Span
    failures: tuple[str, ...]


def upsets(base: Compilation, variant: Compilation) -> Iterator[Upset]:
    """The base's examples that pass there, but fail under the variant or no longer compile."""
    examples = base.book.examples if base.book else []
    if not examples:
        return
    rules, unfit = variant.with_examples(examples)
    failures: dict[Span, tuple[str, ...]] = {
        example.span: (f"It no longer fits: {error.message}",) for example, error in unfit
    }
    failed = {v.example.span: v.failures for v in (run_examples(rules) if rules else ()) if not v.passed}
    if failed:
        # Running examples is the slow part, so the base runs only those that have failed.
        suspects, _ = base.with_examples(example for example in examples if example.span in failed)
        for span in (verdict.example.span for verdict in run_examples(suspects or base.require()) if verdict.passed):
            failures[span] = tuple(_failure_text(failure, span) for failure in failed[span])
    yield from (Upset(each.title, each.span, failures[each.span]) for each in examples if each.span in failures)


def _failure_text(failure: Diagnostic, example: Span) -> str:
    """The line that fails, then what was found instead. The example's title stands above it already."""
    if failure.span == example:
        return failure.message
    line = " ".join(failure.span.text.split())
    return f"{line}, but this fails{failure.how}" if isinstance(failure, Unmet) else f"{line}: {failure.message}"
