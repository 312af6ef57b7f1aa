"""Words for what an item is given and what it gives: titles, the values allowed, defaults and units."""

from __future__ import annotations

from collections import Counter

from rulewright import model
from rulewright.wording import Phrase, Run, Wording, joined, real_signs, type_in_words, words
from rulewright.wording.english import mid_sentence, remembered
from rulewright.wording.names import distinct_title, is_a_title
from rulewright.wording.values import Level, bare

_MOST_LISTED_MEMBERS = 5


def allowed(rules: model.RuleSet, type: model.Type) -> Phrase:
    """The values of a type: "0 to 10", "left or right", "see Weapons"."""
    if type.item == model.WHOLE:
        return words("a list of whole numbers")
    if type.item:
        return words("a list (", allowed(rules, type.item), ")")
    if type.entry:
        choice = rules.choices[type.by]
        each = Run(mid_sentence(rules, distinct_title(rules, choice)), choice)
        return words(allowed(rules, type.entry), ", for each ", each)
    named = rules.choices.get(type.name) if type.kind == "choice" else rules.records.get(type.name)
    members = named.members if isinstance(named, model.Choice) else ()
    if 0 < len(members) <= _MOST_LISTED_MEMBERS and _member_sets(rules)[frozenset(m.spelling for m in members)] == 1:
        return joined((words(member.spelling) for member in members), last=" or ").referring_to(named)
    if named:
        source = rules.items.get(named.name.rstrip("()|")) if getattr(named, "origin", "record") != "record" else None
        return words("see ", Run(str(words(distinct_title(rules, source or named)).capitalized()), named))
    return words(real_signs(type_in_words(rules, type)))


def given(wording: Wording, item: model.Declaration) -> Phrase:
    """The parameters in order: "Given level (usually 3) and gap (yards)". A sheet has only their defaults."""
    slots = list(item.parameters) if isinstance(item, model.Callable) else []
    keys = [key.parameter for key in item.keys] if isinstance(item, model.Table) else []
    if isinstance(item, model.Table) and item.dice:
        keys.remove(slots.pop())
    if not wording.in_full:
        return _sentence(
            "Usually, ", joined((_usual(wording, slot, slot.default) for slot in slots if slot.default), "; ")
        )
    if slots == keys and all(_is_shown_by_its_keys(wording, slot) for slot in slots):
        return Phrase()
    return _sentence("Given ", _listed([_parameter(wording, slot) for slot in slots]))


def gives(wording: Wording, item: model.Declaration) -> Phrase:
    """A procedure's results with the values that they start from, or the unit into which an amount is turned."""
    if isinstance(item, model.Procedure):
        return _sentence("Gives ", _listed([_result(wording, slot) for slot in item.results]))
    if not wording.in_full:
        return Phrase()
    if isinstance(item, model.Table | model.Choice):
        units = (
            words(f"{slot.title} in " if len(item.columns) > 1 or isinstance(item, model.Choice) else "", unit)
            for index, slot in enumerate(item.columns)
            if (unit := _turned_into(slot.type, *(row.cells[index].value for row in item.rows)))
        )
        return _sentence("Gives ", joined(units, last=" and "))
    if isinstance(item, model.Formula):
        kind = [words("a list" if _hides_a_list(item.value) else ""), _turned_into(item.type, item.value)]
        return _sentence("Gives ", joined(kind))
    return Phrase()


@remembered
def _member_sets(rules: model.RuleSet) -> Counter[frozenset[str]]:
    return Counter(frozenset(member.spelling for member in choice.members) for choice in rules.choices.values())


def _is_shown_by_its_keys(wording: Wording, slot: model.Slot) -> bool:
    if slot.is_fact:
        return slot.type == wording.rules.facts[slot.name].type
    is_plain = not (slot.type.is_bounded or slot.type.kind in ("number", "quantity"))
    return is_plain and not (slot.default or slot.note or _shadows(wording, slot))


def _shadows(wording: Wording, slot: model.Slot) -> bool:
    return is_a_title(wording.rules, str(_name(wording, slot)))


def _usual(wording: Wording, slot: model.Slot, default: model.Expression) -> Phrase:
    if isinstance(default, model.Constant) and isinstance(default.value, bool):
        return wording.test(model.Local(slot.span, slot.type, slot.name), default.value).phrase
    return words(_name(wording, slot), " is ", wording.phrase(default))


def _parameter(wording: Wording, slot: model.Slot) -> Phrase:
    """Its values go without saying for a fact, which has its own entry, and for a plain whole number."""
    rules = wording.rules
    is_plain = slot.type.required == (rules.facts[slot.name].type.required if slot.is_fact else model.WHOLE)
    values = Phrase() if is_plain and (slot.is_fact or not _shadows(wording, slot)) else allowed(rules, slot.type)
    usual = words("usually ", wording.operand(slot.default, Level.TEST)) if slot.default else Phrase()
    return _detailed(wording, slot, values, usual)


def _result(wording: Wording, slot: model.Slot) -> Phrase:
    start = bare(slot.default) if slot.default else None
    is_blank = start is None or (not wording.in_full and str(wording.phrase(start)) in ("nothing", "none"))
    is_handed_back = isinstance(start, model.Local) and start.name == slot.name
    first = Phrase() if start is None or is_blank or is_handed_back else words(wording.phrase(start), " at first")
    unit = slot.type.unit if wording.in_full and not slot.is_fact else None
    kind = f"in {unit.plural}" if unit else "a list" if start and _hides_a_list(start) else ""
    return _detailed(wording, slot, words(kind), first)


def _hides_a_list(value: model.Expression) -> bool:
    """A list of one item reads as that item."""
    return bool(value.type.item) and any(isinstance(n, model.ListOf) and len(n.items) == 1 for n in model.walk(value))


def _turned_into(type: model.Type, *values: model.Expression) -> Phrase:
    """The unit of `type`, if any of the values is written in another."""
    cases = (case.value for value in values for case in getattr(bare(value), "cases", ()))
    units = {bare(value).type.unit for value in (*values, *cases)}
    return words(type.unit.plural if type.unit and units - {None, type.unit} else "")


def _detailed(wording: Wording, slot: model.Slot, *details: Phrase) -> Phrase:
    detail = joined([*details, wording.aside(slot.note)], "; ")
    return words(_name(wording, slot), words(" (", detail, ")") if detail else "")


def _name(wording: Wording, slot: model.Slot) -> Phrase:
    return wording.name(slot.name, slot.is_fact)


def _listed(parts: list[Phrase]) -> Phrase:
    return joined(parts, "; ") if any("," in str(part) for part in parts) else joined(parts, last=" and ")


def _sentence(opening: str, rest: Phrase) -> Phrase:
    return words(opening, rest, ".") if rest else Phrase()
