"""What a rule set holds, and any one thing in it, as text that gives the names to type beside the game's words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulewright import model
from rulewright.base.source import printable
from rulewright.documents.build import Press
from rulewright.documents.render.terminal import columns, entry_lines, marked, paragraph
from rulewright.documents.tree import HOUSE_SIGN
from rulewright.model.changes import compare
from rulewright.model.usage import Part
from rulewright.play.characters import ready_made
from rulewright.play.needs import Need, allowed, is_rolled, needs_of
from rulewright.play.settings import InputError, known_name, suggestion
from rulewright.play.targets import slots_of
from rulewright.runtime.values import name_from
from rulewright.syntax.quoting import in_quotes
from rulewright.wording import phrase, title_of


def contents_text(rules: model.RuleSet, width: int = 100) -> str:
    version = f", version {rules.version}" if rules.version else ""
    lines = [printable(f"{rules.title} ({rules.name}{version})")]
    if len(rules.layers) > 1:
        lines.append(printable(f"A variant of {rules.layers[0].title}. {HOUSE_SIGN} marks its house rules."))
    house_rules = _house_rules(rules)
    sections: list[tuple[str, list[list[str]]]] = [("", [])]
    for subject in rules.contents:
        if isinstance(subject, model.Section):
            sections.append((subject.title, []))
        else:
            sections[-1][1].append(_listed(subject, house_rules))
    sections.append(("Sheets", [_listed(sheet, house_rules) for sheet in rules.sheets.values()]))
    sections.append(("Characters, as in KEY=@NAME", [["character", f"@{name}", ""] for name in ready_made(rules)]))
    for title, rows in sections:
        lines += ["", *([printable(title)] if title else []), *columns(rows, "<<<", width)] if rows else []
    return "\n".join([*lines, "", "Add a name to this command to see one of them, with the facts that it needs."])


def item_text(rules: model.RuleSet, typed: str, width: int = 100) -> str:
    """All that has that name, since a choice and a fact may share one. Raises InputError if nothing does."""
    subjects = [*(each for each in rules.contents if not isinstance(each, model.Section)), *rules.sheets.values()]
    name = known_name(typed.partition(".")[0], (subject.name for subject in subjects))
    if name is None:
        titles = {model.spelling_of(subject): subject.title for subject in subjects}
        hint = suggestion(typed, titles, "Leave out the name to list all that it holds.")
        raise InputError(f"{rules.title} has nothing called `{typed}`.", hint)
    return "\n\n".join("\n".join(_described(rules, subject, width)) for subject in subjects if subject.name == name)


def _house_rules(rules: model.RuleSet) -> set[tuple[str, str]]:
    """The identity of each declaration that variants have added or changed."""
    if game := rules.game():
        changes = compare(game, rules).changes
        return {model.identity(c.subject) for c in changes if any(each.differences for each in (c, *c.originals))}
    declared = (*rules.contents, *rules.sheets.values()) if rules.layers[1:] else ()
    return {model.identity(d) for d in declared if any(rules.variant_of(node.span) for node in model.walk(d))}


def _listed(subject: model.Declaration, house_rules: set[tuple[str, str]]) -> list[str]:
    parameters = [slot.name for slot in subject.parameters] if isinstance(subject, model.Callable) else []
    if isinstance(subject, model.Table) and subject.dice:
        parameters.pop()
    name = model.spelling_of(subject) + (f"({', '.join(parameters)})" if parameters else "")
    title, sign = _own_title(subject), HOUSE_SIGN if model.identity(subject) in house_rules else ""
    return [model.keyword_of(subject), name, f"{title} {sign}".strip()]


def _described(rules: model.RuleSet, subject: model.Declaration, width: int) -> Iterator[str]:
    origin = f"{model.keyword_of(subject)} {model.spelling_of(subject)}, in {rules.place(subject.span)}"
    if isinstance(subject, model.Sheet):
        yield from map(printable, [title_of(subject), origin, ""])
        rows = [[s.title, ", ".join(model.spelling_of(part.subject) for part in s.parts)] for s in subject.sections]
        yield from columns(rows, "<<", width)
        return
    entry = Press(rules, [subject]).entry(subject)
    yield from map(printable, [f"{entry.title} {marked(entry.page, entry.mark)}".strip(), origin])
    yield from entry_lines(entry, width)
    for heading, rows in _details(rules, subject):
        if rows:
            yield from ["", *paragraph(heading, width), *columns(rows, "<" * len(rows[0]), width)]


def _details(rules: model.RuleSet, subject: model.Declaration) -> Iterator[tuple[str, list[list[str]]]]:
    if isinstance(subject, model.Callable):
        needs = needs_of(rules, subject)
        yield "Needs:", [_need(rules, subject, need) for need in needs if need.is_required]
        yield "Can also be told:", [_need(rules, subject, need) for need in needs if not need.is_required]
        for record in _records(rules, [need.subject.type for need in needs]):
            yield f"Fields of {record.spelling}:", [_need(rules, record, Need(s, False)) for s in record.fields]
        yield "Gives:", [[s.name, _own_title(s), allowed(rules, s.type)] for s in slots_of(rules, subject.type)]
        labels = [[label] for label in _labels(rules, subject)]
        yield f"A variant can address these under `change {subject.name}:`", labels
    elif isinstance(subject, model.Record):
        yield "Fields:", [_need(rules, subject, Need(slot, False)) for slot in subject.fields]
    elif isinstance(subject, model.Choice):
        yield "Members:", [[", ".join(member.name for member in subject.members)]]
        yield "Columns:", [[", ".join(column.name for column in subject.columns)]] if subject.columns else []
    elif isinstance(subject, model.Fact):
        yield "Give it as:", [_need(rules, subject, Need(subject, False))]
    if isinstance(subject, model.Callable | model.Fact):
        part = Part("fact" if isinstance(subject, model.Fact) else "item", subject.name)
        uses = {key: [p._replace(column="") for p, _ in rules.usage.of_item(key).uses] for key in rules.items}
        used = [p.name for p in uses.get(subject.name, ()) if p.kind == "item" and part.kind == "item"]
        for heading, keys in (("Uses:", used), ("Used by:", [key for key, parts in uses.items() if part in parts])):
            names = dict.fromkeys(rules.items[key].name for key in keys if rules.items[key].name != subject.name)
            yield heading, [[", ".join(names)]] if names else []


def _need(rules: model.RuleSet, owner: model.Declaration, need: Need) -> list[str]:
    subject = need.subject
    values = allowed(rules, subject.type)
    if subject.default:
        values += f"; usually {phrase(rules, subject.default, owner if isinstance(subject, model.Slot) else subject)}"
    elif isinstance(owner, model.Table) and isinstance(subject, model.Slot) and is_rolled(owner, subject):
        values += f"; usually a roll of {owner.dice}"
    return [subject.name, _own_title(subject), values]


def _records(rules: model.RuleSet, types: Sequence[model.Type]) -> list[model.Record]:
    """The records that some types hold, however deep."""
    found: dict[str, model.Record] = {}
    pending = list(types)
    for type in pending:
        if type.inner is not type:
            pending.append(type.inner)
        elif type.kind == "record" and type.name not in found:
            found[type.name] = rules.records[type.name]
            pending += (slot.type for slot in found[type.name].fields)
    return list(found.values())


def _labels(rules: model.RuleSet, node: model.Node, depth: int = 0) -> Iterator[str]:
    """The lines and steps inside a node, as a variant writes them."""
    if isinstance(node, model.Table | model.Formula) or getattr(node, "is_formula", False):
        return
    for part in model.parts(node):
        if isinstance(part, model.Line | model.Group | model.Require | model.Step):
            label = part.label
            if isinstance(part, model.Require) and not part.reason and isinstance(part.test, model.Call):
                label = rules.items[part.test.item].name
            yield "  " * depth + ("step " if isinstance(part, model.Step) else "") + in_quotes(label)
            yield from _labels(rules, part, depth + 1)
        elif isinstance(part, model.If | model.Branch | model.Loop):
            yield from _labels(rules, part, depth)


def _own_title(subject: model.Declaration | model.Slot) -> str:
    """A title, unless it only repeats the name."""
    return "" if name_from(subject.title).replace("_", "") == subject.name.replace("_", "") else subject.title
