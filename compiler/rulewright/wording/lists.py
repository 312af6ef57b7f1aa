"""Words for lists, for what is made of them, and for values by member."""

from __future__ import annotations

from abc import ABC

from rulewright import model
from rulewright.wording.english import as_predicate, mid_sentence
from rulewright.wording.names import distinct_title
from rulewright.wording.runs import Phrase, Run, joined, words
from rulewright.wording.values import Level, ValueWording, Worded, bare, fenced, is_column

_FUNCTIONS = {
    "abs": "{0}, ignoring its sign",
    "default": "{0}, or else {1}",
    "whole_root": "the square root of {0}, rounded down",
    "remainder": "the remainder of {0} ÷ {1}",
    "shift": "{0}, moved along its list by {1}",
    "sum": "the sum of {0}",
    "count": "the number of {0}",
    "highest": "the highest of {0}",
    "lowest": "the lowest of {0}",
    "sorted": "{0}, lowest first",
    "nth": "number {1} of {0}",
    "append": "{0} followed by {1}",
    "replace_nth": "{0} with {2} as number {1}",
    "without": "{0} without {1}",
    "entries": "the values of {0}",
}


class ListWording(ValueWording, ABC):
    def listed(self, node: model.Expression) -> Worded:
        match node:
            case model.Count():
                return self._count(node)
            case model.Builtin():
                return self._builtin(node)
            case model.Members():
                return Worded(words("every ", self._choice(node.choice)), Level.SIGNED)
            case model.Rows():
                table = self.rules.items[node.item]
                title = Run(str(words(distinct_title(self.rules, table)).capitalized()), table)
                often = " (one for each number that rolls it)" if getattr(table, "is_weighted", False) else ""
                return Worded(words("the rows of ", title, often), Level.SIGNED)
            case model.Draw():
                count = self.operand(node.count) if node.count else words("one item")
                return Worded(words(count, " drawn from ", self.operand(node.values, Level.SIGNED)), Level.TRAILED)
            case model.Query():
                return self._query(node)
            case model.Ranked():
                return self._ranked(node)
            case model.Entry():
                member = self.operand(node.member, Level.SIGNED)
                return Worded(words(self.operand(node.value), " for ", member), Level.SIGNED)
            case model.WithEntry():
                new = words(self.operand(node.member), ": ", self.operand(node.new, Level.TEST))
                return Worded(words(self.operand(node.value), " (now ", new, ")"))
            case model.ByMember():
                value = node.value.body if isinstance(node.value, model.Query) and node.is_listed else node.value
                link = " for each " if node.is_listed else " for every "
                return Worded(words(self.operand(value, Level.SIGNED), link, self._choice(node.type.by)), Level.TRAILED)
        return Worded(words("item"))

    def _choice(self, key: str) -> Phrase:
        choice = self.rules.choices[key]
        return words(Run(mid_sentence(self.rules, distinct_title(self.rules, choice)), choice))

    def _query(self, node: model.Query) -> Worded:
        """As in "each figure in squad where figure is alive", after what it gives if that is not the item itself."""
        values = bare(node.values)
        link = (
            " from " if isinstance(values, model.Range) else " among " if isinstance(values, model.Members) else " in "
        )
        source = self.phrase(values) if isinstance(values, model.Range) else self.operand(values, Level.SIGNED)
        test = words(" where ", self.test(node.test).within(Level.OR)) if node.test else ""
        each = words("each ", self.phrase(node.variable), link, source, test)
        if bare(node.body) == node.variable:
            return Worded(each, Level.CASES)
        return Worded(words(self.operand(node.body, Level.SUM), " for ", each), Level.CASES)

    def _ranked(self, node: model.Ranked) -> Worded:
        values, key = self.operand(node.values, Level.SIGNED), self.phrase(_without_item(node.key))
        if node.name == "sorted":
            return Worded(words(values, ", lowest ", key, " first"), Level.TRAILED)
        count = self.operand(node.count) if node.count else words("first")
        return Worded(words("the ", count, " of ", values, f" with the {node.name} ", key), Level.TRAILED)

    def _count(self, node: model.Count) -> Worded:
        values, bound = bare(node.values), self.bound(node.operator, node.bound)
        if isinstance(values, model.Roll):
            said = words(
                "the number of dice showing ", bound, " in a roll of ", self.operand(values.dice, Level.TRAILED)
            )
            return Worded(said, Level.TRAILED)
        is_yes = node.operator == "=" and str(bound) == "yes"
        if is_yes and isinstance(values, model.Each) and isinstance(bare(values.body), model.Field):
            trait = as_predicate(str(self.phrase(values.body)))
            return Worded(words("1 for each of ", self.operand(values.values), " that ", trait), Level.CASES)
        if isinstance(values, model.Each) and is_column(values) and not isinstance(bare(values.values), model.Each):
            said = words("the number of ", self.operand(values.values), " whose ", self.phrase(values.body))
            return Worded(words(said, " is ", bound), Level.TRAILED)
        return Worded(words("the number of ", self.operand(values), " that are ", bound), Level.TRAILED)

    def _builtin(self, node: model.Builtin) -> Worded:
        worded = list(map(self.worded, node.arguments))
        parts = [each.within(Level.SIGNED if node.name == "remainder" else Level.SUM) for each in worded]
        query = bare(node.arguments[0])
        if node.name == "count" and isinstance(query, model.Query) and bare(query.body) == query.variable:
            return Worded(words("1 for ", worded[0].phrase), Level.CASES)
        if node.name == "shift" and (steps := str(self.literal(node.arguments[1]) or "")).lstrip("−").isdigit():
            way = f"{steps.lstrip('−')} {'earlier' if steps[0] == '−' else 'later'}"
            return Worded(words(parts[0], f", moved {way} in its list"), Level.TRAILED)
        if node.name in ("min", "max"):
            limits = [index for index, argument in enumerate(node.arguments) if self.literal(argument)]
            if len(parts) == 2 and len(limits) == 1:
                free = worded[1 - limits[0]].within(Level.TRAILED)
                link = ", but at most " if node.name == "min" else ", but at least "
                return Worded(words(free, link, parts[limits[0]]), Level.TRAILED)
            which = ("lower", "lowest") if node.name == "min" else ("higher", "highest")
            return Worded(words(f"the {which[len(parts) != 2]} of ", joined(parts, last=" and ")), Level.TRAILED)
        if node.name in ("highest", "lowest", "nth") and len(parts) == 2:
            parts[1] = fenced(worded[1].within(Level.SIGNED), " of ")
        if node.name in ("highest", "lowest") and len(parts) == 2:
            return Worded(words(f"the {node.name} ", parts[1], " of ", parts[0]), Level.TRAILED)
        if node.name not in _FUNCTIONS:
            return Worded(joined(parts, " together with "), Level.TRAILED)
        pattern = _FUNCTIONS[node.name]
        pieces = pattern.replace("{", "}").split("}")
        said = words(*(parts[int(piece)] if index % 2 else piece for index, piece in enumerate(pieces)))
        return Worded(said, Level.SIGNED if len(parts) == 1 and pattern.endswith("}") else Level.TRAILED)


def _without_item(key: model.Expression) -> model.Expression:
    """In `by: armor`, the value for each member is named as the whole."""
    node = bare(key)
    return node.value if isinstance(node, model.Entry) and isinstance(bare(node.member), model.Item) else key
