"""`import` and `export`: tables from and for other programs."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulewright import model
from rulewright.base.diagnostics import listing
from rulewright.cli.common import (
    SourceArgument,
    WithOption,
    checked_rules,
    counted,
    declaration_named,
    items_of,
    report,
)
from rulewright.project.files import hand_over
from rulewright.runtime.values import folded, name_from

if TYPE_CHECKING:
    from rulewright.exchange import Format

_FORMATS: dict[str, Format] = {".csv": "csv", ".tsv": "tsv", ".md": "md", ".markdown": "md", ".json": "json"}

_ForceOption = Annotated[bool, typer.Option("--force", help="Overwrite the output file if it is there.")]


def import_(
    file: Annotated[
        str, typer.Argument(metavar="[FILE]", help="The file to read. With none, or -, standard input is read.")
    ] = "-",
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Name the tables NAME, NAME_2 and so on.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write the rules here, not to the screen.")
    ] = None,
    encoding: Annotated[
        str, typer.Option("--encoding", metavar="NAME", help="How the text was saved, such as cp1251 or shift_jis.")
    ] = "",
    force: _ForceOption = False,
) -> None:
    """Turn tables from Markdown, CSV, TSV, xlsx, plain text or Foundry VTT JSON into rules text."""
    from rulewright.exchange import MOST_BYTES, import_tables, is_name, table_name

    if name is not None and not is_name(folded(name)):
        if not is_name(name_from(name)):
            raise typer.BadParameter(f"`{name}` cannot name a table. Try `{table_name(name)}`.", param_hint="--name")
        name = name_from(name)
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        message = f"`{encoding}` is not an encoding. Try cp1250 (Central European), cp1251 (Cyrillic) or mac_roman."
        raise typer.BadParameter(message, param_hint="--encoding") from None
    if file == "-":
        if sys.stdin.isatty():
            typer.echo("Paste a table. Then press Ctrl-D on a new line (Ctrl-Z and Enter on Windows).", err=True)
        data = sys.stdin.buffer.read(MOST_BYTES + 1)
    else:
        with Path(file).open("rb") as opened:
            data = opened.read(MOST_BYTES + 1)
    imported = import_tables(data, "" if file == "-" else file, name and folded(name), encoding)
    report(imported.warnings)
    if output is None:
        typer.echo(imported.text.encode(), nl=False)  # Bytes, so that a redirected file is UTF-8 on any system.
    else:
        hand_over(output, imported.text, force)
        print(f"Wrote {counted(len(imported.names), 'table')} to {output}: {listing(imported.names)}.")


def export(
    source: SourceArgument,
    table: Annotated[str, typer.Argument(metavar="TABLE", help="The name of the table.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .csv, .tsv, .md or Foundry VTT .json file.")
    ],
    variants: WithOption = None,
    foundry_version: Annotated[
        int, typer.Option("--foundry-version", metavar="N", min=12, max=13, help="The Foundry VTT to write for.")
    ] = 13,
    force: _ForceOption = False,
) -> None:
    """Write one table as CSV, TSV, Markdown or Foundry VTT JSON."""
    from rulewright.exchange import export_table

    if output.suffix.lower() not in _FORMATS:
        raise typer.BadParameter(f"`{output}` must end in .csv, .tsv, .md or .json.", param_hint="-o")
    rules = checked_rules(source, variants)
    found = declaration_named(rules, items_of(rules, model.Table), table, "table")
    exported = export_table(rules, found, _FORMATS[output.suffix.lower()], foundry_version)
    report(exported.warnings)
    hand_over(output, exported.text, force)
    print(f"Wrote {output}")
