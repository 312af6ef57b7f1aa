"""Makes an item's form from what it reads: the parameters and required facts first, then the rest by section."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rulewright import model
from rulewright.live.probing import usually_asked
from rulewright.live.situation import Situation
from rulewright.play import allowed
from rulewright.play.targets import holds_records, slots_of
from rulewright.runtime.values import Choice, show
from rulewright.wording import Wording, joined, title_of, words
from rulewright.wording.values import bare

_MOST_SHOWN_UNFOLDED = 20
_MOST_REQUIRED_SHOWN = 2
_LONGEST_PLACEHOLDER = 14
_MOST_NESTED = 6  # A record may hold one of its own kind, or nothing.


@dataclass(frozen=True)
class Field:
    key: str
    title: str
    control: Literal["checkbox", "select", "members", "stepper", "text", "record", "records"] = "text"
    value: str = ""
    is_required: bool = False
    usual: str = ""  # What holds if it is left alone.
    placeholder: str = ""
    allowed: str = ""
    hint: str = ""
    note: str = ""
    page: str = ""
    variant: str = ""
    low: model.Number | None = None
    high: model.Number | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    members: Sequence[str] = ()
    parts: Sequence[Field] = ()  # A record's fields, or a list's records.
    noun: str = ""  # What a list's records are called.

    @property
    def is_given(self) -> bool:
        return bool(self.value) or any(part.is_given for part in self.parts)

    @property
    def is_open(self) -> bool:
        return self.is_given or self.is_required or (self.control == "records" and self.usual in ("", "none"))


@dataclass(frozen=True)
class Group:
    title: str
    fields: list[Field]

    @property
    def is_given(self) -> bool:
        return any(each.is_given for each in self.fields)


@dataclass(frozen=True)
class Form:
    first: Sequence[Field]
    groups: Sequence[Group]
    parameters: Sequence[str]  # The keys that mean nothing to any other item.

    @property
    def count(self) -> int:
        return sum(_count(group.fields) for group in self.groups)

    @property
    def is_short(self) -> bool:
        return self.count <= _MOST_SHOWN_UNFOLDED


def form_for(situation: Situation) -> Form:
    item = situation.item
    maker = _Maker(situation)
    parameters = {slot.name for slot in item.parameters}
    leading = {need.subject.name for need in situation.needs if need.is_required} - parameters
    if len(leading) > _MOST_REQUIRED_SHOWN and len(situation.needs) > _MOST_SHOWN_UNFOLDED:
        leading = usually_asked(situation)
    first: list[Field] = []
    groups: dict[str, Group] = {}
    for subject, is_required, section in situation.needs:
        made = maker.field(subject.name, subject, subject.default, is_required)
        if isinstance(subject, model.Slot) and not is_required and subject.default is None:
            made = replace(made, placeholder="roll it", control="text", title=f"{made.title}, if you have it")
        if subject.name in leading or subject.name in parameters:
            first.append(made)
        else:
            is_added = made.variant and not _is_in_game(subject.name, situation.edition.rules)
            title = "Needed in some cases" if is_required else "House rules" if is_added else section or "Facts"
            groups.setdefault(title, Group(title, [])).fields.append(made)
    return Form(first, list(groups.values()), [slot.name for slot in item.parameters if not slot.is_fact])


class _Maker:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._rules = situation.edition.rules
        self._wording = Wording(self._rules, situation.item)
        self._changed = {id(pair.part.node) for pairs in situation.edition.house_rules.values() for pair in pairs}

    def field(
        self, key: str, subject: model.Slot | model.Fact, default: model.Expression | None, is_required: bool
    ) -> Field:
        note = str(joined(self._wording.paragraphs(subject.note), " "))
        variant = self._rules.variant_of(subject.span) if id(subject) in self._changed else ""
        made = Field(key, title_of(subject), note=note, page=subject.page, variant=variant)
        return self._typed(replace(made, is_required=is_required), subject.type, default)

    def _typed(self, made: Field, type: model.Type, default: model.Expression | None) -> Field:
        situation = self._situation
        usual = str(self._wording.phrase(default)) if default else ""
        made = replace(made, value=situation.typed.get(made.key, ""), usual=usual, allowed=allowed(self._rules, type))
        if holds_records(type):
            return self._records(made, type) if type.item else self._record(made, type, default)
        is_plain = default is None or bool(self._wording.literal(default)) or usual in ("none", "nothing")
        if len(usual) > _LONGEST_PLACEHOLDER and not (is_plain and type.kind == "choice"):
            made = replace(made, usual="", hint=f"Usually {usual}.")
        checked = situation.values.get(made.key)
        if (
            type.kind == "yes/no"
            and usual in ("yes", "no")
            and not type.optional
            and made.key not in situation.problems
        ):
            return replace(made, control="checkbox", value=made.value and show(checked))
        if type.kind in ("yes/no", "choice"):
            options = self._options(type) | ({"nothing": "Nothing"} if type.optional and usual != "nothing" else {})
            value = _name(checked) if made.key in situation.values else made.value
            return replace(made, control="select", options=options, value=value, usual=_capital(made.usual))
        if type.item and type.item.kind == "choice" and made.key not in situation.problems:
            options = self._options(type.item) | ({"()": "None"} if usual != "none" else {})
            members = [_name(member) for member in checked or ()] or (["()"] if made.value else [])
            return replace(made, control="members", options=options, members=members)
        placeholder = "none" if usual == "nothing" else made.usual or ("usual" if default else _sample(made, type))
        steps = type.kind == "whole" and is_plain
        hint = made.hint or ("Put commas between the items." if type.item else "")
        title = f"{made.title} ({type.unit.plural})" if type.unit else made.title
        control: Literal["stepper", "text"] = "stepper" if steps else "text"
        return replace(
            made, title=title, control=control, placeholder=placeholder, hint=hint, low=type.low, high=type.high
        )

    def _record(self, made: Field, type: model.Type, default: model.Expression | None) -> Field:
        is_deep = made.key.count(".") >= _MOST_NESTED
        parts = () if is_deep else tuple(self._fields(made, type, default and bare(default)))
        # The fields of a record that is written out already show their usual values.
        usual = "" if default and isinstance(bare(default), model.Construct) else made.usual
        return replace(made, control="record", parts=parts, usual=usual)

    def _fields(self, made: Field, type: model.Type, default: model.Expression | None) -> Iterator[Field]:
        for slot in slots_of(self._rules, type):
            usual = self._entry_of(default, type, slot) if type.entry else _field_of(default, slot)
            yield self.field(f"{made.key}.{slot.name}", slot, usual, usual is None and made.usual != "nothing")

    def _entry_of(
        self, default: model.Expression | None, type: model.Type, slot: model.Slot
    ) -> model.Expression | None:
        if default is None or not default.type.entry:
            return None
        member = next(each for each in self._rules.choices[type.by].members if each.name == slot.name)
        known = model.constant_of(default, self._rules.items)
        if isinstance(known, model.ByMember) and isinstance(known.value, model.ListOf):
            return known.value.items[member.position]
        return model.Entry(
            default.span, slot.type, default, model.Constant(slot.span, model.Type("choice", type.by), member)
        )

    def _records(self, made: Field, type: model.Type) -> Field:
        record = self._rules.records.get(type.items.name)
        noun = str(words(record.spelling.replace("_", " ")).capitalized()) if record else "List"
        parts = [
            self._typed(Field(f"{made.key}.{number}", f"{noun} {number}", is_required=True), type.items, None)
            for number in range(1, self._situation.lengths.get(made.key, 0) + 1)
        ]
        return replace(made, control="records", parts=parts, noun=noun)

    def _options(self, type: model.Type) -> dict[str, str]:
        if type.kind == "yes/no":
            return {"yes": "Yes", "no": "No"}
        return {member.name: _capital(member.spelling) for member in self._rules.choices[type.name].members}


def _field_of(record: model.Expression | None, slot: model.Slot) -> model.Expression | None:
    """What a field usually is, given what its record usually is."""
    if record is None or (isinstance(record, model.Constant) and record.value is None):
        return slot.default
    if isinstance(record, model.Construct):
        written = next((argument.value for argument in record.fields if argument.name == slot.name), None)
        return written or _field_of(record.base and bare(record.base), slot)
    return model.Field(record.span, slot.type, record, slot.name)


def _is_in_game(name: str, rules: model.RuleSet) -> bool:
    """Whether the game itself has a fact, though a variant may have replaced it."""
    return name in (rules.game() or rules).facts


def _sample(made: Field, type: model.Type) -> str:
    return "such as 2d6+1" if type.kind == "dice" else made.allowed if type.is_bounded else ""


def _name(value: object) -> str:
    return value.value if isinstance(value, Choice) else show(value)


def _capital(text: str) -> str:
    return str(words(text).capitalized())


def _count(fields: Sequence[Field]) -> int:
    return sum(_count(each.parts) or 1 for each in fields)
