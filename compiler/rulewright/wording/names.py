"""What each thing is called in print. Two that would read alike each get a tag: "skill (melee)" and "skill (ranged)".

The tag is the name that the thing has in the rules, or the title of the variant that wrote it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulewright import model
from rulewright.runtime.values import folded
from rulewright.wording.english import as_predicate, denied, remembered, title_of

_OUR_OWN_WORDS = re.compile(r"yes|no|nothing|none|the total( so far)?|[-+−]?[0-9./%]+|[0-9]*d[0-9]+")
_LINK = re.compile(r"(?=( (?:and|or|[-+−×÷]|is not|is|of) |'s | roll$))")


class _Named(NamedTuple):
    key: str
    title: str
    tag: str
    forms: frozenset[str]  # Each way in which it can print.
    misleads: bool = False  # It reads as something that has no title: a number, a member, or a whole phrase.


def distinct_title(rules: model.RuleSet, subject: model.Declaration) -> str:
    """The title of a declaration, as it stands or with a tag."""
    if isinstance(subject, model.Choice | model.Record):
        return _type_titles(rules).get(subject.name) or title_of(subject)
    if isinstance(subject, model.Fact | model.Callable):
        return _value_titles(rules).get(getattr(subject, "key", subject.name), subject.title)
    return subject.title


def is_a_title(rules: model.RuleSet, text: str) -> bool:
    """Whether some fact or item is called that."""
    return _plain(text) in _types_by_title(rules)


@remembered
def inner_titles(rules: model.RuleSet, holder: model.Declaration) -> dict[str, str]:
    """By name, the titles of a record's fields, a choice's columns, or an item's parameters, results and locals."""
    if isinstance(holder, model.Record | model.Choice):
        return _told_apart([_named(rules, s.name, s.title, s.type, is_field=True) for s in _fields(holder)])
    slots = holder.parameters if isinstance(holder, model.Callable) else ()
    slots += holder.results if isinstance(holder, model.Procedure) else ()
    own = {slot.name: _named(rules, slot.name, slot.title, slot.type) for slot in slots if not slot.is_fact}
    types = holder.locals if isinstance(holder, model.Procedure) else {}
    read = {slot.name for slot in slots if slot.is_fact}
    for node in model.walk(holder) if own or types else ():
        if isinstance(node, model.FactValue):
            read.add(node.name)
        elif isinstance(node, model.Assign | model.Local) and node.name in types and node.name not in own:
            name = node.name.rstrip("'")
            local = _named(rules, node.name, _spaced(name), types[node.name])
            is_shared = node.name != name or f"{name}'" in types
            own[node.name] = local._replace(tag=rules.layer_of(node.span).title if is_shared else "here")
    # A fact that an item does not read cannot be mistaken for a name of its own.
    taken = {form for name in read for form in _forms(_value_titles(rules)[name], rules.facts[name].type)}
    return _told_apart(list(own.values()), taken, "here")


def is_shadowed(rules: model.RuleSet, owner: model.Declaration | None, title: str) -> bool:
    """Whether an item's parameter, result or local is called that."""
    return isinstance(owner, model.Callable) and _plain(title) in _inner_forms(rules, owner)


@remembered
def _inner_forms(rules: model.RuleSet, owner: model.Callable) -> frozenset[str]:
    titles = list(map(_plain, inner_titles(rules, owner).values()))
    return frozenset([*titles, *map(denied, titles)])


@remembered
def _type_titles(rules: model.RuleSet) -> dict[str, str]:
    types = [found for found in rules.contents if isinstance(found, model.Choice | model.Record)]
    return _told_apart([_Named(t.name, title_of(t), t.spelling, frozenset({_plain(title_of(t))})) for t in types])


@remembered
def _value_titles(rules: model.RuleSet) -> dict[str, str]:
    values = []
    for fact in rules.facts.values():
        named = _named(rules, fact.name, fact.title, fact.type)
        values.append(named._replace(misleads=True) if _is_a_phrase(rules, _plain(fact.title)) else named)
    for item in rules.items.values():
        named = _named(rules, item.key, item.title, item.type)
        if item.is_original:
            usual = frozenset(f"usual {form}" for form in named.forms)
            named = named._replace(forms=usual, tag=rules.layer_of(item.span).title)
        elif isinstance(item, model.Table):
            core = _plain(item.title).removeprefix("the ").removesuffix(" table")
            named = named._replace(forms=named.forms | {f"the {core} table"})
        values.append(named)
    return _told_apart(values)


@remembered
def _types_by_title(rules: model.RuleSet) -> dict[str, model.Type]:
    values: list[model.Fact | model.Callable] = [*rules.items.values(), *rules.facts.values()]
    return {_plain(found.title): found.type for found in values}


def _is_a_phrase(rules: model.RuleSet, title: str) -> bool:
    """Whether a title is also how some expression reads, as "target's nerve" is where a target has a nerve."""
    types = _types_by_title(rules)
    for found in _LINK.finditer(title):
        link, left, right = found[1].strip(), title[: found.start()], title[found.end(1) :]
        subject, part = (right, left) if link == "of" else (left, right)
        if type := types.get(subject):
            holder = rules.choices.get(type.name) or rules.records.get(type.name)
            if link == "roll":
                fits = type.kind == "dice"
            elif link in ("is", "is not", "of", "'s"):
                fits = holder is not None and not {part, f"is {part}"}.isdisjoint(_parts(rules, holder))
            else:
                fits = part in types or part.isdigit()
            if fits:
                return True
    return False


@remembered
def _parts(rules: model.RuleSet, holder: model.Choice | model.Record) -> frozenset[str]:
    members = _members(rules, holder) if isinstance(holder, model.Choice) else frozenset()
    return members | {_plain(slot.title) for slot in _fields(holder)}


@remembered
def _members(rules: model.RuleSet, choice: model.Choice) -> frozenset[str]:
    return frozenset(_plain(member.spelling) for member in choice.members)


def _fields(holder: model.Choice | model.Record) -> tuple[model.Slot, ...]:
    return holder.fields if isinstance(holder, model.Record) else holder.columns


def _named(rules: model.RuleSet, key: str, title: str, type: model.Type, is_field: bool = False) -> _Named:
    if is_field:
        said = as_predicate(_plain(title)) if type.kind == "yes/no" else title
        return _Named(key, title, key, _forms(said, type) | {_plain(title)})
    choice = rules.choices.get((type.item or type).name)
    is_member = choice is not None and _plain(title) in _members(rules, choice)
    return _Named(key, title, key, _forms(title, type), is_member or bool(_OUR_OWN_WORDS.fullmatch(_plain(title))))


def _forms(title: str, type: model.Type) -> frozenset[str]:
    plain = _plain(title)
    return frozenset({plain, denied(plain)} if type.kind == "yes/no" else {plain})


def _told_apart(things: Sequence[_Named], taken: Iterable[str] = (), spare: str = "as given") -> dict[str, str]:
    """Each title by its key. Among those that read alike, one whose tag would only repeat its title may go bare."""
    used = set(taken)
    times = Counter(form for thing in things for form in thing.forms)
    titles = {}
    for thing in things:
        title, tag = thing.title, _spaced(thing.tag)
        is_echo = _plain(tag) == _plain(title)
        if thing.misleads or used & thing.forms or (not is_echo and any(times[form] > 1 for form in thing.forms)):
            tag = spare if is_echo else tag
            title = f"{thing.title} ({tag})"
            if times[_plain(title)]:
                title = f"{thing.title} ({tag} {times[_plain(title)] + 1})"
            times[_plain(f"{thing.title} ({tag})")] += 1
        else:
            used |= thing.forms
        titles[thing.key] = title
    return titles


def _spaced(name: str) -> str:
    return name.replace("_", " ").strip() or name


def _plain(title: str) -> str:
    return " ".join(folded(title).replace("’", "'").split())
