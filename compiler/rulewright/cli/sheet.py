"""`rulewright sheet`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from rulewright import model
from rulewright.cli.common import ForceOption, NameOption, SourceArgument, WithOption, checked_rules, fail, report
from rulewright.diagnostics import listing, nearest
from rulewright.project import deep_recursion
from rulewright.project.files import write_file
from rulewright.runtime.values import folded

if TYPE_CHECKING:
    from rulewright.printing.document import Document

_D = TypeVar("_D", bound=model.Declaration)


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def sheet(
    source: SourceArgument,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The file to write: .pdf, .html or .md.")
    ],
    variants: WithOption = None,
    chosen: Annotated[
        str | None, typer.Option("--sheet", metavar="NAME", help="Print this sheet, not the first.")
    ] = None,
    cards: Annotated[
        str | None, typer.Option("--cards", metavar="CHOICE", help="Print a card for each member of a choice.")
    ] = None,
    flowchart: Annotated[
        str | None, typer.Option("--flowchart", metavar="RULE", help="Print a procedure as a flowchart.")
    ] = None,
    changes: Annotated[bool, typer.Option("--changes", help="Print only what a variant changes.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Print the whole reference, not a sheet.")] = False,
    paper: Annotated[
        Paper | None, typer.Option("--paper", case_sensitive=False, help="The paper, in place of the sheet's own.")
    ] = None,
    name: NameOption = None,
    force: ForceOption = False,
) -> None:
    """Print a sheet, cards, a flowchart or the whole reference."""
    ending = output.suffix.lower()
    if ending not in (".pdf", ".html", ".htm", ".md"):
        raise typer.BadParameter(f"`{output}` must end in .pdf, .html or .md.", param_hint="-o")
    asked = {"--sheet": chosen, "--cards": cards, "--flowchart": flowchart, "--changes": changes, "--all": everything}
    given = [flag for flag, value in asked.items() if value not in (None, False)]
    if len(given) > 1:
        raise typer.BadParameter(f"{listing(given)} each print something different. Give one of them.")
    rules = checked_rules(source, variants, name)

    from rulewright.printing import building

    with deep_recursion():
        if chosen is not None:
            document = building.sheet(rules, _find(rules, rules.sheets, chosen, "sheet"))
        elif cards is not None:
            document = building.single(rules, model.SheetPart("cards", _find(rules, rules.choices, cards, "choice")))
        elif flowchart is not None:
            procedures = {key: item for key, item in rules.items.items() if isinstance(item, model.Procedure)}
            procedure = _find(rules, procedures, flowchart, "procedure")
            document = building.single(rules, model.SheetPart("flowchart", procedure))
        elif changes:
            if len(rules.layers) == 1:
                fail(f"{rules.title} is not a variant, so it has no changes.", "Name a variant, or add --with VARIANT.")
            document = building.changes(rules)
        else:
            document = building.reference(rules) if everything else building.default(rules)
        if paper:
            document = replace(document, setup=replace(document.setup, paper=paper.value))
        write_file(output, _rendered(document, ending), force)
    print(f"Wrote {output}")


def _rendered(document: Document, ending: str) -> str | bytes:
    from rulewright.printing import html, markdown

    if ending != ".pdf":
        return markdown.to_markdown(document) if ending == ".md" else html.to_html(document)
    from rulewright.printing.pdf import to_pdf

    return to_pdf(document, lambda warning: report([warning]))


def _find(rules: model.RuleSet, known: Mapping[str, _D], wanted: str, kind: str) -> _D:
    if folded(wanted) in known:
        return known[folded(wanted)]
    names = [
        found.spelling if isinstance(found, model.Choice) else key for key, found in known.items() if "@" not in key
    ]
    near = nearest(wanted, names)
    hint = f"Did you mean `{near[0]}`?" if near else f"Use {listing([f'`{n}`' for n in names], 'or')}." if names else ""
    fail(
        f"{rules.title} has no {kind} called `{wanted}`.", hint or f"It has no {kind}s. Use --all to print everything."
    )
