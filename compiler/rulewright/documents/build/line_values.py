"""What a sheet says for a line of a modifier that is not one number, and is not spelt out: a range, or a table."""

from __future__ import annotations

from rulewright import model
from rulewright.documents.build.trials import path_of
from rulewright.runtime.values import name_from
from rulewright.wording import Phrase, Run, Wording, joined, real_signs, words
from rulewright.wording.names import distinct_title
from rulewright.wording.values import bare, is_column

_PLAIN = (model.FactValue, model.Local, model.Field, model.Convert, model.Call, model.Argument)


def plain_value(wording: Wording, line: model.Line) -> Phrase:
    """Empty where the words of the reference will do."""
    node = bare(line.value)
    if isinstance(node, model.Roll) and line.operation == "add" and not node.each and wording.literal(node.dice):
        return wording.signed(node.dice)
    if wording.literal(node) or wording.rules.usage.of(node).rolls:
        return Phrase()
    if line.operation != "add":
        return _scaled(wording, node) if line.operation == "becomes" else Phrase()
    if isinstance(node, model.Forbid):
        return words("forbidden: ", wording.phrase(node))
    if isinstance(node, model.Binary) and node.operator == "*" and wording.literal(node.left):
        is_each = not wording.rate(node) and _is_echo(wording, node.right, line.label)
        return words(wording.signed(node.left), " each") if is_each else Phrase()
    if isinstance(node, model.Unary) and node.operator == "-":
        return _span(wording, bare(node.value), -1, line.label)
    return _span(wording, node, 1, line.label) or _reference(wording, node)


def is_in_proportion(wording: Wording, expression: model.Expression) -> bool:
    """Whether a value is a name, or so much for each point of one, which is shorter to say than its cases."""
    node = bare(expression)
    if isinstance(node, model.Unary) and node.operator == "-":
        return is_in_proportion(wording, node.value)
    if isinstance(node, model.Binary) and node.operator == "*":
        return any(wording.literal(a) and path_of(b) for a, b in ((node.left, node.right), (node.right, node.left)))
    return bool(path_of(node) or wording.rate(node))


def _scaled(wording: Wording, node: model.Expression) -> Phrase:
    way = ""
    if isinstance(node, model.Unary) and node.operator.startswith("rounded "):
        way, node = node.operator.replace("rounded", ", rounding"), bare(node.value)
    if not (isinstance(node, model.Binary) and isinstance(bare(node.left), model.SoFar)):
        return Phrase()
    verb = {"/2": "halve", "*2": "double"}.get(f"{node.operator}{wording.literal(node.right)}")
    return words(verb, " the total", way) if verb else Phrase()


def _span(wording: Wording, node: model.Expression, sign: int, label: str) -> Phrase:
    """A number that is only passed on, by the values that it can have apart from 0."""
    if not path_of(node) or node.type.kind != "whole":
        return Phrase()
    type = wording.rules.facts[node.name].type if isinstance(node, model.FactValue) else node.type
    low, high = (1 if type.low == 0 else type.low), (-1 if type.high == 0 else type.high)
    ends = sorted(sign * int(end) for end in (low, high) if end is not None)
    said = [real_signs(f"{end:+}") for end in (ends[::-1] if ends and ends[-1] < 0 else ends)]
    if len(ends) == 2:
        return words(" to ".join(dict.fromkeys(said)))
    if wording.rate(node) or not _is_echo(wording, node, label):
        return Phrase() if wording.rate(node) or sign < 0 else words("+", wording.phrase(node))
    if not ends:
        return words("varies" if sign > 0 else "subtract it")
    return words(said[0], " or more" if (low is not None) == (sign > 0) else " or lower")


def _is_echo(wording: Wording, node: model.Expression, label: str) -> bool:
    """Whether a name says no more than the label beside it."""
    said, own = (set(name_from(text).split("_")) for text in (str(wording.phrase(node)), label))
    return bool(path_of(node)) and (own <= said or said <= own)


def _reference(wording: Wording, node: model.Expression) -> Phrase:
    """A table by its title. Only a value that its reader could not guess comes after it."""
    rules = wording.rules
    given = [each for each in getattr(node, "arguments", ()) if isinstance(node, model.Call) and _is_worked_out(each)]
    item = rules.items[node.item] if isinstance(node, model.Call) else None
    if item and item.reads_as:
        return Phrase()
    if isinstance(item, model.Formula) and isinstance(inner := bare(item.value), model.Call):
        if any(map(_is_worked_out, inner.arguments)):
            return Phrase()
        node, item = inner, rules.items[inner.item]
    field = bare(node.body) if isinstance(node, model.Each) and is_column(node) else node
    holder: model.Declaration | None = item if isinstance(item, model.Table | model.Modifier) else None
    column = node.column if isinstance(node, model.Call) else ""
    if isinstance(field, model.Field):
        kind, column = field.value.type, field.name
        is_row = kind.kind == "record" and rules.records[kind.name].origin == "row"
        holder = rules.items.get(kind.name.rstrip("()|")) if is_row else rules.choices.get(kind.name)
    if holder is None:
        return Phrase()
    title = str(words(distinct_title(rules, holder)).capitalized())
    numbers = [each for each in getattr(holder, "columns", ()) if each.type.is_numeric or each.type.kind == "dice"]
    which = next((f" ({wording.mid_sentence(each.title)})" for each in numbers if each.name == column), "")
    usual = "usual " if isinstance(holder, model.Callable) and holder.is_original else ""
    target = rules.items[holder.name] if usual else holder
    values = joined((_argument(wording, each) for each in given), last=" and ")
    return words("see ", usual, Run(title, target), which if numbers[1:] else "", ", for " if values else "", values)


def _is_worked_out(argument: model.Argument) -> bool:
    return not all(isinstance(node, _PLAIN) for node in model.walk(argument.value))


def _argument(wording: Wording, argument: model.Argument) -> Phrase:
    value = bare(argument.value)
    is_bare = isinstance(value, model.Constant) and value.type.kind != "choice"
    return words(
        words(wording.name(argument.name, argument.is_fact), " " if value.type.is_numeric else ": ") if is_bare else "",
        wording.phrase(value),
    )
