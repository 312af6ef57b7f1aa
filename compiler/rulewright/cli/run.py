"""`rulewright run` and `rulewright test`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from rulewright.cli.common import (
    JsonOption,
    SourceArgument,
    WithOption,
    checked_rules,
    counted,
    print_json,
    report,
    rules_to_play,
)
from rulewright.cli.situations import FactsOption, SettingsArgument, repairs, settings_from, warn, warn_of_unread
from rulewright.runtime.values import as_json, show


def run(
    source: SourceArgument,
    name: Annotated[str, typer.Argument(metavar="NAME[.RESULT]", help="A rule, table, modifier or condition.")],
    words: SettingsArgument = None,
    variants: WithOption = None,
    facts: FactsOption = None,
    seed: Annotated[int | None, typer.Option("--seed", metavar="N", help="Roll the same dice every time.")] = None,
    rolls: Annotated[
        str | None, typer.Option("--rolls", metavar="9,12", help="Use these totals, thrown by hand, in order.")
    ] = None,
    ask: Annotated[bool, typer.Option("--ask", help="Ask for each missing fact and each roll.")] = False,
    wants_json: JsonOption = False,
    full: Annotated[bool, typer.Option("--full", help="Show the whole working and every result.")] = False,
) -> None:
    """Resolve a rule, table, modifier or condition, and show how."""
    if seed is not None and rolls is not None:
        raise typer.BadParameter("--seed and --rolls each say where the dice come from. Give one of them.")
    rules = rules_to_play(source, variants)

    from rulewright.play import Game, find_target, play, read_rolls

    with repairs(can_ask=not ask):
        target, settings = find_target(rules, name), settings_from(words, facts)
        game = Game(rules, only=target.item)
        thrown = None if rolls is None else read_rolls(rolls)
        trace = play(game, target.item, settings, thrown, seed, _Prompts() if ask else None)
    warn_of_unread(target.item.name, game.unread(target.item, [setting for setting in settings if not setting.origin]))
    if spare := (thrown or [])[len(trace.rolls) :]:
        warn(f"The rules used {counted(len(trace.rolls), 'roll')}, leaving {', '.join(map(str, spare))} unused.")
    if wants_json:
        print_json(trace.as_json() | {"value": as_json(target.pick(trace.value))})
    else:
        print(trace.in_full() if full else trace)
        if target.path:
            print(f"{target.title}: {show(target.pick(trace.value))}")


def test(source: SourceArgument, variants: WithOption = None) -> None:
    """Run the examples."""
    rules = checked_rules(source, variants)

    from rulewright.python import run_examples

    failed = 0
    for verdict in run_examples(rules):
        print(f"{'ok  ' if verdict.passed else 'FAIL'}  {verdict.example.title}", flush=True)
        report(verdict.failures)
        failed += not verdict.passed
    total = len(rules.examples)
    if not total:
        print(f"{rules.title} has no examples to run.")
    else:
        print(f"{counted(total - failed, 'example')} passed{f', {failed} failed' if failed else ''}.")
    if failed:
        raise typer.Exit(1)


class _Prompts:
    """Questions go to standard error, so that standard output holds only the result."""

    def ask(self, question: str) -> str | None:
        typer.echo(question, nl=False, err=True)
        try:
            answer = sys.stdin.readline() if sys.stdin else ""
        except UnicodeDecodeError:
            answer = ""
        if not answer or not sys.stdin.isatty():
            self.tell(answer.strip())  # Nobody's Enter has ended the line.
        return answer.strip().lstrip("\ufeff") if answer else None

    def tell(self, news: str) -> None:
        typer.echo(news, err=True)
