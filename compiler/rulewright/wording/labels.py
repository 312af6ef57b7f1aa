"""Whether the label of a line states its condition, so that a sheet need not say it twice.

A label must be the whole test, and no other test may read the same: "Smoke" or "Target is prone", but "Prone" only
where just one thing has a posture.
"""

from __future__ import annotations

import re
from collections import Counter

from rulewright import model
from rulewright.runtime.values import folded
from rulewright.wording.english import denied, remembered
from rulewright.wording.names import distinct_title

Gist = tuple[str, ...]

_IDLE_WORDS = frozenset({"a", "an", "the", "is", "are"})


def label_states(rules: model.RuleSet, owner: model.Declaration | None, label: str, *sayings: str) -> bool:
    """Whether `label` is one of the ways of saying a test, and can be read in no other way."""
    return any(_gist(label) in _gists(said) for said in sayings) and ways_to_read(rules, owner, label) <= 1


def ways_to_read(rules: model.RuleSet, owner: model.Declaration | None, label: str) -> int:
    """How many tests of one thing a label could be: a yes/no title or its denial, or a member of a choice."""
    ways = _readings(rules)[_gist(label)]
    return ways + (_own_readings(rules, owner)[_gist(label)] if isinstance(owner, model.Callable) else 0)


@remembered
def _readings(rules: model.RuleSet) -> Counter[Gist]:
    items = [item for item in rules.items.values() if not item.is_original and item.type.kind == "yes/no"]
    subjects: list[model.Fact | model.Callable] = [*rules.facts.values(), *items]
    fields = (field for record in rules.records.values() if record.origin == "record" for field in record.fields)
    named = [(distinct_title(rules, subject), subject.type) for subject in subjects]
    return _counted(rules, named + [(field.title, field.type) for field in fields])


@remembered
def _own_readings(rules: model.RuleSet, owner: model.Callable) -> Counter[Gist]:
    return _counted(rules, [(slot.title, slot.type) for slot in owner.parameters if not slot.is_fact])


def _counted(rules: model.RuleSet, named: list[tuple[str, model.Type]]) -> Counter[Gist]:
    flags = (folded(title) for title, type in named if type.kind == "yes/no")
    ways = Counter(gist for title in flags for gist in _gists(title) | _gists(denied(title)))
    for name, times in Counter((type.item or type).name for _, type in named).items():
        for member in rules.choices[name].members if name in rules.choices else ():
            ways[_gist(member.spelling)] += times
    return ways


def _gists(said: str) -> set[Gist]:
    """A test such as "footing is bad" may also be labelled "Bad footing"."""
    turned = re.sub(r"^(.+) (?:is|are) (\S+)$", r"\2 \1", said)
    return {_gist(said), _gist(turned)} - {()}


def _gist(text: str) -> Gist:
    words = re.split(r"[\s,]+|(?<=\w)-(?=\w)", folded(text))
    # A last "a" is a letter, as in "Plan A".
    return tuple(word for word in words[:-1] if word not in _IDLE_WORDS) + tuple(filter(None, words[-1:]))
