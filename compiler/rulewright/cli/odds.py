"""`rulewright odds`, which `diff` also uses for a base and its variant."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from rulewright import model
from rulewright.base.diagnostics import listing
from rulewright.cli.common import ForceOption, JsonOption, SourceArgument, WithOption, fail, print_json, rules_to_play
from rulewright.cli.situations import (
    FactsOption,
    SettingsArgument,
    repairs,
    screen_width,
    settings_from,
    warn_of_unread,
)
from rulewright.project.files import write_file
from rulewright.runtime.budget import DEFAULT_BUDGET

_PATIENCE = 0.7  # Seconds before the first word of progress.
_REDRAW = 0.1


def _picture(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".svg", ".png"):
        raise typer.BadParameter(f"`{path}` must end in .svg or .png.")
    return path


PlotOption = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", callback=_picture, help="Also draw a chart: .svg or .png.")
]
BudgetOption = Annotated[
    int | None,
    typer.Option("--budget", metavar="N", min=1, help=f"Allow each question N steps, not {DEFAULT_BUDGET:,}."),
]
SimulateOption = Annotated[
    int | None,
    typer.Option("--simulate", metavar="N", min=1, help="Past the budget only, estimate from N resolutions."),
]
SeedOption = Annotated[int | None, typer.Option("--seed", metavar="N", help="Choose the dice of an estimate.")]
ApproximateOption = Annotated[
    bool, typer.Option("--approximate", help="With --json, estimate what is too large to work out exactly.")
]


class OddsOptions(NamedTuple):
    words: list[str] | None
    facts: list[Path] | None
    plot: Path | None
    budget: int | None
    simulate: int | None
    seed: int | None
    approximate: bool


def odds(
    source: SourceArgument,
    name: Annotated[str, typer.Argument(metavar="NAME[.RESULT]", help="A rule, table, modifier or condition.")],
    words: SettingsArgument = None,
    variants: WithOption = None,
    facts: FactsOption = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    budget: BudgetOption = None,
    simulate: SimulateOption = None,
    seed: SeedOption = None,
    approximate: ApproximateOption = False,
    force: ForceOption = False,
) -> None:
    """Show exact odds. A value such as skill=8..16 sweeps."""
    options = OddsOptions(words, facts, plot, budget, simulate, seed, approximate)
    show_odds([rules_to_play(source, variants)], name, options, as_json, force)


def show_odds(sides: Sequence[model.RuleSet], name: str, options: OddsOptions, as_json: bool, force: bool) -> None:
    from rulewright.play import Enquiry, Game
    from rulewright.play.patience import Patience
    from rulewright.play.targets import item_named
    from rulewright.reports.odds import odds_chart, odds_text
    from rulewright.runtime.odds.asking import Approximation

    approximation = None
    if options.simulate:
        approximation = Approximation(options.simulate, options.seed or 0)
    elif options.approximate or not as_json:
        approximation = Patience(options.seed or 0, is_hurried=not options.budget)
    with repairs():
        games = [Game(rules, only=item_named(rules, name)) for rules in sides]
        settings = settings_from(options.words, options.facts)
        enquiry = Enquiry(games, settings, options.budget or DEFAULT_BUDGET, approximation)
        target, parts = enquiry.target(name), enquiry.parts(name)
        if options.plot and len(parts) > 1:
            fail(f"A chart shows one result, and `{target.name}` has several.", f"Choose {listing(parts, 'or')}.")
        for index, part in enumerate([target.name] if as_json else parts):
            with _progress() as enquiry.progress:
                report = enquiry.report(part)
            if as_json:
                for point in report.points:
                    print_json(point.as_json())
            else:
                alone = f"\n  Only {report.sides[0]} has this result." if len(report.sides) < len(sides) else ""
                print(("\n" if index else "") + odds_text(report, screen_width(), _has_blocks()) + alone, flush=True)
        typed = [setting for setting in settings if not setting.origin]
        # In a comparison, a fact that only the base reads does change something.
        idle = {game: game.unread(game.rules.items[target.item.name], typed) for game in games}
        base = games[0]
        warn_of_unread(target.item.name, [f for f in idle[games[-1]] if f in idle[base] or f not in base.rules.facts])
        if options.plot:
            from rulewright.documents.render.png import to_png

            chart = odds_chart(report if report.target.name == parts[0] else enquiry.report(parts[0]))
            write_file(options.plot, to_png(chart) if options.plot.suffix.lower() == ".png" else chart, force)
            typer.echo(f"Wrote {options.plot}", err=True)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line on a terminal's standard error, which is wiped at the end."""
    due, drawn = time.monotonic() + _PATIENCE, 0

    def draw(news: str) -> None:
        nonlocal due, drawn
        if time.monotonic() >= due and sys.stderr.isatty():
            line = f"Working out {news}"[: screen_width() - 1 if sys.stdout.isatty() else 78]
            typer.echo(f"\r{line:<{drawn}}", nl=False, err=True)
            due, drawn = time.monotonic() + _REDRAW, len(line)

    try:
        yield draw
    finally:
        if drawn:
            typer.echo(f"\r{' ' * drawn}\r", nl=False, err=True)


def _has_blocks() -> bool:
    return "utf" in (getattr(sys.stdout, "encoding", None) or "utf-8").lower()
