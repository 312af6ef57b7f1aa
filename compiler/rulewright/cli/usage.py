"""Help that spells a command's arguments as the manual does, without the names of Python's types."""

from __future__ import annotations

from typing import Any

from typer.core import TyperArgument, TyperCommand


class Command(TyperCommand):
    """An argument's `metavar` is shown just as it is written, so it carries its own brackets and dots."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(metavar for metavar, _ in self._arguments()), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = (each.get_help_record(ctx) for each in self.get_params(ctx) if not isinstance(each, TyperArgument))
        for heading, rows in (("Arguments", self._arguments()), ("Options", list(filter(None, options)))):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[tuple[str, str]]:
        return [(each.metavar or "", each.help or "") for each in self.params if isinstance(each, TyperArgument)]
