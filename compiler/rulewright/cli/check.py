"""`rulewright check`."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

import typer

from rulewright.cli.common import JsonOption, NameOption, SourceArgument, WithOption, counted, print_json, report
from rulewright.project import compile_rules


def check(
    source: SourceArgument,
    variants: WithOption = None,
    name: NameOption = None,
    as_json: JsonOption = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
) -> None:
    """Report every problem in a rule set or variant."""
    compilation = compile_rules(source, variants or (), name)
    diagnostics = compilation.diagnostics
    if as_json:
        print_json({"diagnostics": [diagnostic.as_json() for diagnostic in diagnostics]})
    elif diagnostics:
        report(diagnostics)
        tally = sorted(Counter(diagnostic.severity for diagnostic in diagnostics).items())
        typer.echo(f"Found {' and '.join(counted(number, kind) for kind, number in tally)}.", err=True)
    else:
        print(f"{compilation.require().title}: no problems found.")
    if compilation.rules is None or (strict and diagnostics):
        raise typer.Exit(1)
