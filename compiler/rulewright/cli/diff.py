"""`rulewright diff`."""

from __future__ import annotations

from typing import Annotated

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
from rulewright.project import Compilation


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
        typer.Argument(metavar="[QUESTION]", help="Compare the odds of this NAME, NAME.RESULT or expression."),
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
    approximate: odds.ApproximateOption = False,
    csv: odds.CsvOption = False,
    where: Annotated[bool, typer.Option("--where", help="Search for the situations where the odds differ.")] = False,
    force: ForceOption = False,
) -> None:
    """Show what a variant changes; with QUESTION, its odds beside the base's."""
    options = odds.OddsOptions(words, facts, plot, budget, simulate, seed, approximate, csv)
    if item is None and any(option is not False and option not in (None, []) for option in (*options, where)):
        raise typer.BadParameter("Those options are for comparing odds. Name a rule too, as in `attack.injury`.")

    from rulewright.reports.diff import compare, report_json, report_text, upsets

    variant = compiled(source, variants, name)
    base = _base_of(variant)
    old, new = base.require(), variant.require()
    if item is not None:
        from rulewright import questions

        return odds.show_odds([base, variant], item, options, as_json, force, questions.where if where else None)
    findings = old, new, compare(old, new), list(upsets(base, variant))
    if as_json:
        print_json(report_json(*findings))
    else:
        print(report_text(*findings))


def _base_of(variant: Compilation) -> Compilation:
    if variant.base is None:
        message = f"`{variant.require().name}` is a whole rule set, so there is nothing to compare it with."
        fail(message, "Name a variant, or stack one on it with --with.")
    return variant.base
