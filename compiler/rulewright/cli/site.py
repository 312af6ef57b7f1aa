"""`rulewright site`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rulewright.cli.common import ForceOption, NameOption, SourceArgument, WithOption, checked_rules, require_folder


def site(
    source: SourceArgument,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write the site into.")],
    variants: WithOption = None,
    name: NameOption = None,
    force: ForceOption = False,
) -> None:
    """Build a searchable reference site that works offline."""
    require_folder(output, "a site")
    rules = checked_rules(source, variants, name)

    from rulewright.documents.render.site import site_files, write_site

    write_site(output, site_files(rules), force)
    print(f"Wrote {output}. Open {output / 'index.html'} in a browser.")
