"""`rulewright probe`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from rulewright.cli.common import JsonOption, SourceArgument, WithOption, print_json
from rulewright.cli.situations import repairs
from rulewright.project import compile_rules


def probe(
    source: SourceArgument,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Probe only this rule, table, modifier or condition.")
    ] = None,
    variants: WithOption = None,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Try other situations.")] = 0,
    tries: Annotated[int | None, typer.Option("--tries", metavar="N", min=1, help="Make this many tries.")] = None,
    wants_json: JsonOption = False,
) -> None:
    """Hunt for situations in which the rules fail, and for parts that nothing reaches."""
    from rulewright import probing

    words = [source, *(word for variant in variants or () for word in ("--with", variant))]
    with repairs(), _progress() as progress:
        found = probing.probe(compile_rules(source, variants or ()), name, seed, tries, progress, words)
    if wants_json:
        print_json(found.as_json())
    else:
        print(found)
    if found.holes:
        raise typer.Exit(1)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line on a terminal's standard error, which is wiped at the end."""
    drawn = 0

    def draw(news: str) -> None:
        nonlocal drawn
        if sys.stderr.isatty():
            line = f"Probing: {news}"
            typer.echo(f"\r{line:<{drawn}}", nl=False, err=True)
            drawn = len(line)

    try:
        yield draw
    finally:
        if drawn:
            typer.echo(f"\r{' ' * drawn}\r", nl=False, err=True)
