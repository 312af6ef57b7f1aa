"""What could be typed at the cursor, likeliest first. The editor narrows the list by the letters typed so far."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rulewright import model
from rulewright.base.source import Source, Span
from rulewright.editor import vocabulary
from rulewright.editor.services.documents import Analysis
from rulewright.editor.services.hover import signature
from rulewright.editor.services.navigation import WORD, broken_kind, inherited, parts_of
from rulewright.editor.services.scope import CHAIN, NAME, Scope, without_arguments
from rulewright.project import Workspace, bundled_rules
from rulewright.project.finding import default_name
from rulewright.runtime.units import BUILT_IN
from rulewright.runtime.values import name_from
from rulewright.syntax import ast
from rulewright.syntax.cells import unmarked
from rulewright.syntax.quoting import in_quotes
from rulewright.syntax.tokens import DECLARATION_WORDS
from rulewright.variants.kinds import KINDS

_LONGEST_CONTEXT = 400
_LABEL = re.compile(
    r'\s+(?:(?:replace|remove)(?P<step>\s+step)?\s+|add(?P<added>\s+step)?\s+"(?:[^"\\]|\\.)*"\s*(?:\[[^\]]*\]\s*)?'
    r'(?:after|before)\s+)(?P<typed>"(?:[^"\\]|\\.)*|\w*)',
    re.IGNORECASE,
)
_TYPE_COMES = re.compile(
    rf'(?:(?:replace\s+)?(?:fact|rule)|\s+result)\s+{NAME}(?:\(\))?\s*(?:""\s*)?(?:\[[^\]]*\]\s*)?:\s+(?:list of\s+)*'
    rf'|(?:replace\s+)?(?:rule|table|modifier|condition)\s+{NAME}\((?:[^(]*,)?\s*{NAME}\s*(?:""\s*)?:\s*(?:list of\s+)*'
)


class Offer(NamedTuple):
    label: str
    kind: str
    detail: str = ""
    text: str = ""  # What to insert, where it is not the label.


def complete(workspace: Workspace, analysis: Analysis, source: Source, offset: int) -> tuple[Span, list[Offer]]:
    """The text that a choice takes the place of, and the choices."""
    number, column = source.position(offset)
    line = source.line(number)
    typed = line[: column - 1]
    scope = Scope(analysis.known, source, offset)
    if scope.heading[0] == "change" and (label := _LABEL.fullmatch(typed)):
        # An editor may have put in the closing quote already.
        closing = re.match(r'[^":]*"', line[column - 1 :]) if label["typed"].startswith('"') else None
        span = Span(source, offset - len(label["typed"]), offset + (closing.end() if closing else 0))
        return span, _once(_labels(analysis, scope, bool(label["step"] or label["added"]), span))
    if scope.code is None and typed.lstrip().startswith("|"):
        start = re.split(r"[|,:]|\b(?:not|list of) ", typed)[-1].lstrip()
        return Span(source, offset - len(start), offset), _once(_in_cell(scope))
    word = re.search(rf"(?:{WORD.pattern})?$", typed[-_LONGEST_CONTEXT:])
    span = Span(source, offset - len(word[0]) if word else offset, offset)
    scope = Scope(analysis.known, source, span.start)
    if scope.code is None or span.text[:1].isdigit() or typed.endswith('"'):
        return span, []
    return span, _once(_in_code(workspace, analysis, scope, without_arguments(scope.code)[-_LONGEST_CONTEXT:]))


def _once(offers: Iterable[Offer]) -> list[Offer]:
    first: dict[str, Offer] = {}
    for offer in offers:
        first.setdefault(offer.label, offer)
    return list(first.values())


def _keywords(words: Iterable[str]) -> list[Offer]:
    return [Offer(word, "keyword") for word in words]


def _labels(analysis: Analysis, scope: Scope, is_step: bool, span: Span) -> Iterator[Offer]:
    book = analysis.compilation.book
    for (of_step, _), label in (parts_of(book, scope.heading[1], span) if book else {}).items():
        quoted = in_quotes(label.text)
        if of_step == is_step:
            yield Offer(
                label.text, "step" if is_step else "line", label.span.source.line(label.span.line).strip(), quoted
            )
        elif of_step and not span.text.startswith('"') and not scope.lines[-1].lstrip().startswith("add"):
            yield Offer(f"step {quoted}", "step")


def _in_code(workspace: Workspace, analysis: Analysis, scope: Scope, code: str) -> Iterator[Offer]:
    kind, words = scope.heading[0], code.split()
    book = analysis.compilation.book
    if not code.strip("\ufeff"):
        yield from _keywords(sorted({*DECLARATION_WORDS, "use"}))
    elif words == ["use"] and code[0] != " ":
        yield from _rule_sets(workspace, Path(scope.source.name))
    elif code.startswith("variant"):
        if words[-1] in ("of", "with") or words[-1].endswith(","):
            yield from _rule_sets(workspace, Path(scope.source.name))
        elif len(words) > 1:
            yield from _keywords(["with" if "of" in words else "of"])
    elif found := re.fullmatch(r"(change|remove|replace)\s+(?:(\w+)\s+)?", code):
        if found[1] == "replace" and not found[2]:
            yield from _keywords(sorted(set(KINDS.values())))
            return
        for (each, _), named in (inherited(book) if book else {}).items():
            is_whole = isinstance(named, ast.Fact | ast.Formula | ast.Note | ast.Unit | ast.Sheet)
            if found[2] in (None, each) and not (found[1] == "change" and is_whole):
                yield Offer(named.name.text, each, named.title or each)
    elif len(words) == 1 and code.rstrip() in DECLARATION_WORDS:
        return  # A new name is being made up.
    elif code.endswith("."):
        yield from _after_dot(scope, code)
    elif _TYPE_COMES.fullmatch(code) or (
        kind in ("record", "change")
        and re.fullmatch(rf'\s+{NAME}\s*(?:""\s*)?:\s*(?:list of\s+)*', code)
        and words[0] != "else:"
    ):
        yield from _types(scope)
    else:
        if not words:
            yield from _keywords(vocabulary.LINE_WORDS.get(kind, ()))
        if re.search(r"(?<![\w)])[0-9.]+\s+$", code):
            yield from _keywords(vocabulary.PHRASES)
            yield from _units(scope)
            return
        yield from _expected(scope, code)
        yield from _values(workspace, analysis, scope)
        yield from _keywords((*vocabulary.CONSTANTS, *vocabulary.PHRASES))


def _rule_sets(workspace: Workspace, path: Path) -> Iterator[Offer]:
    with suppress(OSError):
        yield from (
            Offer(default_name(each), "ruleset", each.name) for each in workspace.rules_in(path.parent) if each != path
        )
        folders = [each for each in workspace.entries(path.parent) if each.is_dir() and workspace.rules_in(each)]
        yield from (Offer(default_name(each), "ruleset", f"{each.name}/") for each in folders)
    yield from (Offer(name, "ruleset", "bundled") for name in bundled_rules())


def _after_dot(scope: Scope, code: str) -> Iterator[Offer]:
    found = re.search(rf"(?<![\w.])({CHAIN})\.$", code)
    if not found or not scope.rules:
        return
    if found[1] == "row" and scope.lines[-1].lstrip().startswith("|"):
        owner = scope.rules.items.get(scope.heading[1]) or scope.rules.choices.get(scope.heading[1])
        yield from (
            Offer(slot.name, "field", scope.rules.describe(slot.type)) for slot in getattr(owner, "columns", ())
        )
    type = scope.type_of(found[1])
    members = [Offer(m.name, "member", m.spelling) for m in scope.members(model.Type("choice", found[1]))]
    is_value = found[1] in scope.locals or found[1] in scope.rules.facts or found[1] in scope.rules.items
    # `posture.` may be the fact or the choice, and the capital tells which is likelier.
    is_type = scope.source.text[scope.offset - len(found[1]) - 1 : scope.offset][:1].isupper()
    fields = [Offer(name, "field", scope.rules.describe(each)) for name, each in scope.fields(type).items()]
    yield from members if members and (is_type or not is_value) else fields or members


def _expected(scope: Scope, code: str) -> Iterator[Offer]:
    """The members of a choice that is wanted here, and the names of the arguments of a call that is open."""
    rules = scope.rules
    if not rules:
        return
    wanted = model.UNKNOWN
    names: dict[str, model.Type] = {}
    flat = code.replace("()", "")
    if call := re.search(rf"(?<![\w.])({NAME})\(((?:[^(]*,)?)\s*(?:({NAME})\s*:\s*)?$", flat):
        if item := None if call[1] in scope.locals else rules.items.get(call[1]):
            names = {slot.name: slot.type for slot in item.parameters}
            wanted = next(iter([*names.values()][call[2].count(",") :]), wanted)
            reads = rules.usage.of_item(item.key).facts
            names |= {name: fact.type for name, fact in rules.facts.items() if name in reads}
        elif (type := scope.type_of(call[1])).kind == "record":
            names = scope.fields(type)
        elif type.entry:
            wanted = model.Type("choice", type.by)
        elif call[1] in ("sorted", "highest", "lowest") and call[2]:
            items = scope.fields(scope.type_of(call[2].partition(",")[0].strip()).items)
            names = {"by": model.UNKNOWN} if items else {}
            yield from (Offer(name, "field", rules.describe(each)) for name, each in items.items() if call[3] == "by")
        wanted = (names.get(call[3]) or scope.type_of(call[3])) if call[3] else wanted
    if typed := re.search(r":([^:=,]+)=\s*\(?$", flat):
        wanted = scope.written_type(typed[1]) or wanted
    compared = re.search(
        rf"(?<![\w.])({CHAIN})\s*(?:[!<>]?=|[<>]|\sis(?:\s+not)?\s|\s(?:not\s+)?in\s)\s*(?:\((?:[^(]*,)?\s*)?$", flat
    )
    if compared and wanted == model.UNKNOWN:
        wanted = scope.type_of(compared[1])
    yield from (Offer(member.name, "member", rules.describe(wanted.item or wanted)) for member in scope.members(wanted))
    yield from _keywords(("yes", "no") if wanted.kind == "yes/no" else ())
    if call and not call[3]:
        yield from (Offer(f"{name}:", "field", rules.describe(type), f"{name}: ") for name, type in names.items())


def _values(workspace: Workspace, analysis: Analysis, scope: Scope) -> Iterator[Offer]:
    rules, merged = scope.rules, analysis.compilation.merged
    for name, held in scope.locals.items():
        yield Offer(name, "local", rules.describe(held) if rules and held != model.UNKNOWN else "")
    choices = []
    # With its base missing, a variant still has its own names.
    for node in (merged or workspace.parse(Path(scope.source.name))[0]).declarations:
        if isinstance(node, ast.Broken) and broken_kind(node):
            yield Offer(node.names[0], broken_kind(node))
        elif isinstance(node, ast.Named) and not isinstance(node, ast.Unit | ast.Sheet | ast.Header):
            if not isinstance(node, ast.Note) or scope.heading[0] == "sheet":
                yield Offer(node.name.text, KINDS[type(node)], _detail(rules, node))
            choices += [node.name] if isinstance(node, ast.Choice) else []
    for choice in choices:
        yield from (Offer(m.name, "member", choice.text) for m in scope.members(model.Type("choice", choice.key)))
    yield from (Offer(name, "function", usage) for name, (usage, _) in vocabulary.FUNCTIONS.items())


def _detail(rules: model.RuleSet | None, node: ast.Named) -> str:
    typed = KINDS[type(node)]
    if rules and isinstance(node, ast.Fact) and node.name.key in rules.facts:
        typed += f": {rules.describe(rules.facts[node.name.key].type)}"
    elif rules and not isinstance(node, ast.Choice | ast.Record) and node.name.key in rules.items:
        typed += signature(rules, rules.items[node.name.key])
    return f"{node.title}, {typed}" if node.title else typed


def _types(scope: Scope) -> Iterator[Offer]:
    yield from (Offer(name, "type") for name in vocabulary.TYPES)
    if scope.rules:
        yield from (Offer(choice.spelling, "choice", choice.title) for choice in scope.rules.choices.values())
        records = (record for record in scope.rules.records.values() if record.origin != "row")
        yield from (Offer(record.spelling, "record", record.title) for record in records)
    yield from (Offer(unit.plural, "unit") for unit in (scope.rules.units.values() if scope.rules else BUILT_IN))


def _units(scope: Scope) -> Iterator[Offer]:
    spellings = scope.rules.units.items() if scope.rules else ()
    yield from (Offer(spelling, "unit", unit.plural) for spelling, unit in spellings if spelling != "in")


def _in_cell(scope: Scope) -> Iterator[Offer]:
    """In a heading, the names of columns and types. Under it, the members of the column's choice, as they print."""
    rows = [re.split(r"(?<!\\)\|", line)[1:] for line in scope.lines if line.lstrip().startswith("|")]
    kind, name = scope.heading
    table = scope.rules.items.get(name) if scope.rules and kind != "choice" else None
    choice = scope.rules.choices.get(name) if scope.rules and kind != "table" and not table else None
    columns = {slot.name: slot.type for slot in getattr(table or choice, "columns", ())}
    if len(rows) == 1:
        if ":" in rows[0][-1]:
            yield from _types(scope)
        elif kind == "change" and isinstance(table, model.Table):
            yield from (Offer(heading, "field") for heading in (*(key.heading for key in table.keys), *columns))
        else:
            yield from (Offer(heading, "field") for heading in (*scope.locals, *(columns if kind == "change" else ())))
        return
    index = len(rows[-1]) - 1
    heading, _, written = (rows[0][index] if index < len(rows[0]) else "").partition(":")
    if "\\" in rows[0][0]:
        heading, written = (heading.partition("\\")[0], "") if index == 0 else ("", rows[0][0].partition(":")[2])
    key = name_from(unmarked(heading))
    type = scope.written_type(written) or scope.locals.get(key) or columns.get(key) or model.UNKNOWN
    if kind == "change" and choice and index == 0:
        type = model.Type("choice", name)
    yield from (Offer(member.spelling, "member", member.name) for member in scope.members(type))
    yield from _keywords(("yes", "no") if type.kind == "yes/no" else ())
    yield from _keywords(("any", "otherwise") if key in scope.locals else ())
