"""The text that `rulewright new` starts an author with: a small game, or a variant that uses its base's real names."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator
from importlib.resources import files
from itertools import count, islice
from pathlib import Path
from string import Template

from rulewright import model
from rulewright.base.diagnostics import Problem, whole_file
from rulewright.project.compilation import Compilation
from rulewright.project.finding import find_reference
from rulewright.project.workspace import Workspace, real
from rulewright.syntax import ast
from rulewright.syntax.quoting import in_quotes

_MOST_TRIES = 6


def starter_game(name: str, title: str) -> str:
    text = files(__package__).joinpath("starter_game.txt").read_text(encoding="utf-8")
    return Template(text).substitute(name=name, title=in_quotes(title))


def starter_variants(name: str, title: str, base: Compilation, base_path: Path, path: Path) -> Iterator[str]:
    """Variants of `base` to save at `path`, best first. Only running its example can tell whether one will do."""
    rules = base.require()
    opening = (
        f"variant {name} {in_quotes(title)} of {_reference(rules.name, base_path, path)}\n"
        "> Our table's house rules.\n\n"
        "# A variant says only what differs from its base. A line that starts with # is a comment, which is\n"
        "# ignored. One that starts with > is a note, which is printed with the line above it.\n"
    )
    modifiers = [item for item in _items(rules) if isinstance(item, model.Modifier)]
    modifiers.sort(key=lambda modifier: -len(_labelled(modifier)))
    house_rules = filter(None, (_penalty(rules, modifier) for modifier in modifiers))
    for house_rule in (*islice(house_rules, _MOST_TRIES), _new_rule(rules)):
        yield "\n".join([opening, house_rule, *_ideas(base, modifiers)])


def _reference(name: str, base: Path, path: Path) -> str:
    """The base's name if that finds it from the new file, else its path."""
    try:
        found = find_reference(Workspace(), ast.Reference(whole_file(name), name, is_path=False), path)
    except Problem:
        found = path
    if real(found) == real(base):
        return name
    try:
        return in_quotes(Path(os.path.relpath(real(base), real(path).parent)).as_posix())
    except ValueError:  # On Windows there is no relative path to another drive.
        return in_quotes(real(base).as_posix())


# The house rule that is switched on


def _penalty(rules: model.RuleSet, modifier: model.Modifier) -> str | None:
    """A new line for a modifier, with an example; or None if no simple example can show it."""
    effects = rules.usage.of_item(modifier.key)
    needed = [fact for name, fact in rules.facts.items() if name in effects.facts and fact.default is None]
    parameters = [slot for slot in modifier.parameters if slot.default is None and not slot.is_fact]
    givens = [(fact.name, _sample(rules, fact.type)) for fact in needed]
    arguments = [_sample(rules, slot.type) for slot in parameters]
    if effects.rolls or modifier.type.kind not in ("whole", "number") or not all([*dict(givens).values(), *arguments]):
        return None
    fact = _unused("bad_weather", rules, {part.label.lower().replace(" ", "_") for part in _labelled(modifier)})
    label = fact.replace("_", " ").capitalize()
    call = "".join(f"{slot.name}: {value}, " for slot, value in zip(parameters, arguments, strict=True))
    given = f"  given {', '.join(f'{name} = {value}' for name, value in givens)}\n" if givens else ""
    return (
        "# A fact is something that the players tell the rules.\n"
        f"fact {fact}: yes/no = no\n\n"
        "# If a lower total is better for the player, make this +2, and the example too.\n"
        f"change {modifier.name}:\n"
        f'  add "{label}": -2 when {fact}\n'
        "  > At our table, rain, wind and snow count.\n\n"
        "# `rulewright test` checks that each example comes out as it says.\n"
        f'example "{label} costs 2":\n{given}'
        f"  fair = {modifier.name}({call}{fact}: no)\n"
        f"  foul = {modifier.name}({call}{fact}: yes)\n"
        "  expect foul = fair - 2\n"
    )


def _new_rule(rules: model.RuleSet) -> str:
    name = _unused("lucky_breaks", rules, set())
    return (
        f"rule {name} = 2\n> Each player may roll again this many times in an evening.\n\n"
        "# `rulewright test` checks that each example comes out as it says.\n"
        f'example "Two lucky breaks":\n  expect {name} = 2\n'
    )


def _sample(rules: model.RuleSet, type: model.Type) -> str:
    """A value of a type as it is written, or "" where there is no obvious one."""
    if type.is_numeric:
        value = min(max(10, 10 if type.low is None else type.low), 10**9 if type.high is None else type.high)
        return f"{value} {type.unit.plural}" if type.unit else str(value)
    if type.kind == "choice":
        return f"{rules.choices[type.name].spelling}.{rules.choices[type.name].members[0].name}"
    return {"yes/no": "no", "dice": "1d6", "list": "()", "text": '"anything"'}.get(type.kind, "")


def _unused(name: str, rules: model.RuleSet, also: set[str]) -> str:
    taken = {*also, *(declaration.name for declaration in rules.contents)}
    return next(found for number in count(1) if (found := name + (f"_{number}" if number > 1 else "")) not in taken)


# The ideas that are switched off


def _ideas(base: Compilation, modifiers: list[model.Modifier]) -> list[str]:
    rules = base.require()
    ideas = [*_line_ideas(modifiers), *_row_ideas(base), *_step_ideas(rules), *_formula_ideas(rules)]
    blocks = [textwrap.indent(f"# {words}\n{text}", "#") + "\n" for words, text in ideas]
    closing = "# `rulewright show` on this file lists every name. Give it a name too, to see its labels or steps.\n"
    return ["# More to try. To switch one on, delete one # from the start of each of its lines.\n", *blocks, closing]


def _line_ideas(modifiers: list[model.Modifier]) -> Iterator[tuple[str, str]]:
    for modifier in modifiers:
        lines = [line for line in _labelled(modifier) if isinstance(line, model.Line)]
        if len(lines) > 1:
            yield "Take a line out of a modifier.", f"change {modifier.name}:\n  remove {in_quotes(lines[-1].label)}"
            return


def _row_ideas(base: Compilation) -> Iterator[tuple[str, str]]:
    declarations = base.merged.declarations if base.merged else ()
    tables = [table for table in declarations if isinstance(table, ast.Table) and not table.changes]
    # A row that runs on to a second line cannot be quoted by its first.
    tables = [table for table in tables if table.rows.rows and all(row.cells[0].text for row in table.rows.rows)]
    if tables:
        table = min(tables, key=lambda table: (bool(table.parameters), len(table.rows.heading.span.text)))
        rows = "".join(f"\n  {row.span.text.strip()}" for row in (table.rows.heading, table.rows.rows[0]))
        yield "Change a table: give its heading, then only the rows that differ.", f"change {table.name.text}:{rows}"


def _step_ideas(rules: model.RuleSet) -> Iterator[tuple[str, str]]:
    procedures = [item for item in _items(rules) if isinstance(item, model.Procedure)]
    stepped = {item.name: [part for part in item.body if isinstance(part, model.Step)] for item in procedures}
    for procedure in sorted(procedures, key=lambda item: -len(stepped[item.name]))[:1]:
        if steps := stepped[procedure.name]:
            result = _unused("omen", rules, {*procedure.locals, *(step.label.lower() for step in steps)})
            step = f'add step "{result.capitalize()}" after {in_quotes(steps[0].label)}:\n    {result} = roll 1d6 = 6'
            yield "Add a step to a procedure.", f"change {procedure.name}:\n  result {result} = no\n  {step}"


def _formula_ideas(rules: model.RuleSet) -> Iterator[tuple[str, str]]:
    for item in _items(rules):
        if isinstance(item, model.Formula) and item.type == model.WHOLE and rules.usage.of_item(item.key).facts:
            yield "Replace a rule. `original` is what it gave before.", f"replace rule {item.name} = original + 1"
            return


def _items(rules: model.RuleSet) -> list[model.Callable]:
    return [item for item in rules.contents if isinstance(item, model.Callable)]


def _labelled(modifier: model.Modifier) -> list[model.Line | model.Group]:
    return [node for node in model.walk(modifier) if isinstance(node, model.Line | model.Group)]
