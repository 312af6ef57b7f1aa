"""`rulewright odds`, which `diff` also uses for a base and its variant."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from rulewright.base.diagnostics import listing
from rulewright.cli.common import (
    ForceOption,
    JsonOption,
    SourceArgument,
    WithOption,
    compiled_to_play,
    fail,
    print_json,
)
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

if TYPE_CHECKING:
    from rulewright.project import Compilation
    from rulewright.questions import Asking, Findings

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
CsvOption = Annotated[bool, typer.Option("--csv", help="Print the table for a spreadsheet.")]


class OddsOptions(NamedTuple):
    words: list[str] | None
    facts: list[Path] | None
    plot: Path | None
    budget: int | None
    simulate: int | None
    seed: int | None
    approximate: bool
    csv: bool


def odds(
    source: SourceArgument,
    name: Annotated[
        str, typer.Argument(metavar="QUESTION", help='NAME, NAME.RESULT, or an expression such as "shoot.injury >= 4".')
    ],
    words: SettingsArgument = None,
    variants: WithOption = None,
    facts: FactsOption = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    budget: BudgetOption = None,
    simulate: SimulateOption = None,
    seed: SeedOption = None,
    approximate: ApproximateOption = False,
    csv: CsvOption = False,
    best: Annotated[bool, typer.Option("--best", help="Rank the points of a sweep, highest first.")] = False,
    worst: Annotated[bool, typer.Option("--worst", help="Rank them lowest first.")] = False,
    by: Annotated[
        str | None, typer.Option("--by", metavar="KEY=SWEEP", help="Give the best at each of these values.")
    ] = None,
    aim: Annotated[
        str | None, typer.Option("--aim", metavar="65%", help="Find the points nearest to a chance or a mean.")
    ] = None,
    matters: Annotated[bool, typer.Option("--matters", help="Rank the facts by their effect.")] = False,
    force: ForceOption = False,
) -> None:
    """Show exact odds. A value such as skill=8..16, skill=10,12 or posture=.. sweeps."""
    asked = {"--best": best or (by and not worst), "--worst": worst, "--aim": aim is not None, "--matters": matters}
    if len(given := [flag for flag, value in asked.items() if value]) > 1:
        raise typer.BadParameter(f"{listing(given)} each ask something different. Give one of them.")

    def question(asking: Asking) -> Findings:
        from rulewright import questions

        if aim is not None or matters:
            return questions.matters(asking) if aim is None else questions.aim(asking, aim)
        return questions.best(asking, worst, settings_from([by], None)[0] if by else None)

    options = OddsOptions(words, facts, plot, budget, simulate, seed, approximate, csv)
    show_odds([compiled_to_play(source, variants)], name, options, as_json, force, question if given else None)


def show_odds(
    sides: Sequence[Compilation],
    name: str,
    options: OddsOptions,
    as_json: bool,
    force: bool,
    question: Callable[[Asking], Findings] | None = None,
) -> None:
    if as_json and options.csv:
        raise typer.BadParameter("--json and --csv each say how to print. Give one of them.")

    from rulewright.play.patience import Patience
    from rulewright.questions import Asking, odds_table
    from rulewright.runtime.odds.asking import Approximation

    approximation = None
    if options.simulate:
        approximation = Approximation(options.simulate, options.seed or 0)
    elif options.approximate or not (as_json or options.csv):
        approximation = Patience(options.seed or 0, is_hurried=not options.budget)
    with repairs():
        settings = settings_from(options.words, options.facts)
        asking = Asking(sides, name, settings, options.budget, approximation)
        if question or options.csv:
            with _progress() as asking.enquiry.progress:
                findings = (question or odds_table)(asking)
            chart = _show_findings(findings, as_json, options.csv)
        else:
            chart = _show_each_result(asking, as_json, bool(options.plot))
        typed, item = [setting for setting in settings if not setting.origin], asking.target.item.name
        # In a comparison, a fact that only the base reads does change something.
        base, *_ = games = asking.enquiry.games
        idle = {game: game.unread(game.rules.items[item], typed) for game in games}
        unread = [f for f in idle[games[-1]] if f in idle[base] or not base.knows(base.rules.items[item], f)]
        warn_of_unread(name if " " in item else item, unread)
        if options.plot:
            from rulewright.documents.render.png import to_png

            if chart is None:
                fail("This answer has no chart.", "Leave out --plot, or ask for the plain sweep.")
            write_file(options.plot, to_png(chart()) if options.plot.suffix.lower() == ".png" else chart(), force)
            typer.echo(f"Wrote {options.plot}", err=True)


def _show_findings(findings: Findings, as_json: bool, csv: bool) -> Callable[[], str] | None:
    if as_json:
        print_json(findings.as_json())
    elif csv:
        sys.stdout.buffer.write(findings.as_csv().encode())
        for remark in findings.remarks:
            typer.echo(remark, err=True)
    else:
        print(findings.as_text(screen_width(), _has_blocks()))
    return findings.chart


def _show_each_result(asking: Asking, as_json: bool, has_chart: bool) -> Callable[[], str]:
    from rulewright.reports.odds import odds_chart, odds_text

    enquiry, target = asking.enquiry, asking.target
    parts = enquiry.parts(asking.name)
    if has_chart and len(parts) > 1:
        fail(f"A chart shows one result, and `{target.name}` has several.", f"Choose {listing(parts, 'or')}.")
    for index, part in enumerate([target.name] if as_json else parts):
        with _progress() as enquiry.progress:
            report = enquiry.report(part)
        if as_json:
            for point in report.points:
                print_json(point.as_json())
        else:
            alone = f"\n  Only {report.sides[0]} has this result." if len(report.sides) < len(enquiry.games) else ""
            print(("\n" if index else "") + odds_text(report, screen_width(), _has_blocks()) + alone, flush=True)
    return lambda: odds_chart(report if report.target.name == parts[0] else enquiry.report(parts[0]))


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
