"""The list of commands. Each imports anything heavy only when it runs, so that `check` starts fast."""

from __future__ import annotations

from typing import Annotated

import typer

import rulewright
from rulewright.cli import build, check, diff, editing, new, odds, run, serve, sheet, show, site, tables

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rulewright {rulewright.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Compile tabletop game rules into a Python resolver, exact odds and printable sheets."""


app.command()(new.new)
app.command()(check.check)
app.command()(build.build)
app.command()(run.run)
app.command()(show.show)
app.command()(run.test)
app.command()(odds.odds)
app.command()(diff.diff)
app.command("import")(tables.import_)
app.command()(tables.export)
app.command()(editing.fmt)
app.command()(editing.lsp)
app.command()(serve.serve)
app.command()(sheet.sheet)
app.command()(site.site)
