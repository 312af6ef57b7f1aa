"""Finds what `NAME` or `NAME.RESULT` means in a rule set."""

from __future__ import annotations

from typing import Any, NamedTuple

from rulewright import model
from rulewright.play.settings import InputError, known_name, suggestion
from rulewright.runtime.values import fields_of
from rulewright.wording import title_of

ASKED = "the question"  # The key of the procedure that stands for an expression. No rule has a space in its name.


class Target(NamedTuple):
    item: model.Callable
    path: tuple[model.Slot, ...] = ()  # The result or column that is asked for, then any fields inside it.

    @property
    def name(self) -> str:
        return (
            self.item.title
            if self.item.key == ASKED
            else ".".join([self.item.name, *(slot.name for slot in self.path)])
        )

    @property
    def title(self) -> str:
        return (
            self.name
            if self.item.key == ASKED
            else ": ".join([title_of(self.item), *(slot.title for slot in self.path)])
        )

    @property
    def type(self) -> model.Type:
        return self.path[-1].type if self.path else self.item.type

    def pick(self, value: Any, skip: int = 0) -> Any:
        """The part of the item's value that is asked for. `skip` steps of the path have been taken already."""
        for slot in self.path[skip:]:
            value = None if value is None else dict(fields_of(value))[slot.name]
        return value


def item_named(rules: model.RuleSet, typed: str) -> model.Callable | None:
    """The item that `find_target` would find, whatever is typed after its name."""
    try:
        return find_target(rules, typed.partition(".")[0]).item
    except InputError:
        return None


def find_target(rules: model.RuleSet, typed: str) -> Target:
    if isinstance(asked := rules.items.get(ASKED), model.Procedure):
        return Target(asked, asked.results)
    name, *parts = typed.split(".")
    items = {key: item.title for key, item in rules.items.items() if not item.is_original}
    key = known_name(name, items)
    if key is None:
        listed = "`rulewright show` lists them all."
        if "=" in typed:
            raise InputError(f"`{typed}` stands where the name of a rule should.", "Give the name first. " + listed)
        if known_name(name, rules.facts):
            raise InputError(f"`{name}` is a fact, which you tell the rules.", f"Name a rule or a table. {listed}")
        message = f"{rules.title} has no rule, table, modifier or condition called `{name}`."
        raise InputError(message, suggestion(name, items, listed))
    target = Target(rules.items[key])
    for part in parts:
        fields = {slot.name: slot for slot in slots_of(rules, target.type)}
        found = known_name(part, fields)
        if found:
            target = Target(target.item, (*target.path, fields[found]))
        elif not (isinstance(target.item, model.Table) and known_name(part, [c.name for c in target.item.columns])):
            hint = suggestion(part, {name: slot.title for name, slot in fields.items()})
            message = f"`{target.name}` has no result called `{part}`."
            raise InputError(message, hint or f"It gives a single value, so write just `{target.name}`.")
    return target


def slots_of(rules: model.RuleSet, type: model.Type) -> tuple[model.Slot, ...]:
    """The fields of a record, a row or a procedure's results, or one for each member of a value by member."""
    if type.entry:
        return tuple(model.Slot(m.span, m.name, m.spelling, type.entry) for m in rules.choices[type.by].members)
    return rules.records[type.name].fields if type.kind == "record" else ()


def holds_records(type: model.Type) -> bool:
    """Whether a type is a record or a value by member, or a list of them however deep."""
    return holds_records(type.item) if type.item else type.kind in ("record", "by")
