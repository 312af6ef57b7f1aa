"""`rulewright diff`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from rulewright.cli import odds
from rulewright.cli.common import (
    ForceOption,
    JsonOption,
    NameOption,
    WithOption,
    compiled,
    complete_source,
    fail,
    print_json,
)
from rulewright.cli.situations import FactsOption, SettingsArgument
from rulewright.diagnostics import Diagnostic
from rulewright.project import Compilation
from rulewright.source import Span

if TYPE_CHECKING:
    from rulewright.printing.change_report import Upset


def diff(
    source: Annotated[
        str,
        typer.Argument(
            metavar="VARIANT",
            help="A variant, or a rule set that --with stacks one on.",
            autocompletion=complete_source,
        ),
    ],
    item: Annotated[
        str | None,
        typer.Argument(metavar="[NAME[.RESULT]]", help="Compare the odds of this rule, table, modifier or condition."),
    ] = None,
    words: SettingsArgument = None,
    variants: WithOption = None,
    name: NameOption = None,
    facts: FactsOption = None,
    as_json: JsonOption = False,
    plot: odds.PlotOption = None,
    budget: odds.BudgetOption = None,
    simulate: odds.SimulateOption = None,
    seed: odds.SeedOption = None,
    force: ForceOption = False,
) -> None:
    """Show what a variant changes; with NAME, its odds beside the base's."""
    options = odds.OddsOptions(words, facts, plot, budget, simulate, seed)
    if item is None and any(options):
        raise typer.BadParameter("Those options are for comparing odds. Name a rule too, as in `attack.injury`.")

    from rulewright.printing.change_report import report_json, report_text
    from rulewright.printing.changes import compare

    variant = compiled(source, variants, name)
    base = base_of(variant)
    old, new = base.require(), variant.require()
    if item is not None:
        return odds.show_odds([old, new], item, options, as_json, force)
    findings = old, new, compare(old, new), list(_upsets(base, variant))
    if as_json:
        print_json(report_json(*findings))
    else:
        print(report_text(*findings))


def base_of(variant: Compilation) -> Compilation:
    if variant.base is None:
        message = f"`{variant.require().name}` is a whole rule set, so there is nothing to compare it with."
        fail(message, "Name a variant, or stack one on it with --with.")
    return variant.base


def _upsets(base: Compilation, variant: Compilation) -> Iterator[Upset]:
    """The base's examples that pass there, but fail under the variant or no longer compile."""
    from rulewright.printing.change_report import Upset
    from rulewright.python import run_examples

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
    found = failure.message.partition('", this does not hold')[2]
    return " ".join(failure.span.text.split()) + (f", but this fails{found}" if found else f": {failure.message}")
