"""Words for a use of a rule, table, modifier or condition, with its arguments."""

from __future__ import annotations

import re
from abc import ABC
from itertools import islice

from rulewright import model
from rulewright.wording.dice import dice_text
from rulewright.wording.english import denied, mid_sentence
from rulewright.wording.lists import ListWording
from rulewright.wording.names import distinct_title, inner_titles, is_shadowed
from rulewright.wording.runs import Phrase, Run, joined, words
from rulewright.wording.values import Level, Worded, bare, is_brief

_MOST_IN_PLACE = 12  # The parts of an `unprinted` formula that is written out at each mention.


def is_written_out(rules: model.RuleSet, item: model.Callable) -> bool:
    """Whether an original prints wherever it is read. Any other prints once, as "Usual" and its title."""
    return item.is_original and isinstance(item, model.Formula) and not item.parameters and is_brief(rules, item)


class CallWording(ListWording, ABC):
    def call(self, node: model.Call, title: str = "") -> Worded:
        """A use of an item, under its own title or `title`."""
        item = self.rules.items[node.item]
        target = self.rules.items.get(item.name)
        arguments = list(node.arguments)
        is_rolled = isinstance(item, model.Table) and self._is_rolled(item, arguments)
        if item.reads_as and not (self.in_full or item.is_original or is_rolled):
            return self._as_it_reads(node, item, bool(title))
        given = self._arguments(item, arguments[:-1] if is_rolled else arguments)
        usual = "usual " if item.is_original else ""
        heading = re.sub("^The ", "the ", str(words(distinct_title(self.rules, item)).capitalized()))
        if (value := self.written_in_place(node)) and not title:
            return self.inside(item).worded(value)
        if isinstance(item, model.Formula) and is_written_out(self.rules, item):
            whole = self.inside(item).worded(item.value)
            if not given:
                return whole
            named = whole.within(Level.WHOLE)
        elif title:
            named = words(usual, Run(title, target))
        elif isinstance(item, model.Table):
            if is_rolled and (toss := self._toss(item)):
                return Worded(toss.referring_to(target), Level.TRAILED)
            column = next((mid_sentence(self.rules, c.title) for c in item.columns if c.name == node.column), "")
            if column:
                lead = f"{column} rolled on " if is_rolled else f"{column} from "
            else:
                lead = "a roll on " if is_rolled else ""
            is_looked_up = not is_rolled and (len(item.title.split()) > 4 or bool(given))
            kind = "" if is_looked_up or "table" in item.title.lower().split() else " table"
            article = "" if is_looked_up or item.title.lower().startswith("the ") else "the "
            named = words(lead, article, usual, Run(heading, target), kind)
        elif isinstance(item, model.Modifier | model.Procedure):
            named = words(usual, Run(heading, target))
        else:
            named = words(usual, Run(mid_sentence(self.rules, distinct_title(self.rules, item)), target))
        if not given and is_shadowed(self.rules, self.owner, str(named)):
            given = words(f"the {model.keyword_of(item)}")
        elif given and isinstance(item, model.Table) and not self.in_full:
            return Worded(words(named, " for ", given), Level.TRAILED)
        return Worded(words(named, " (", given, ")") if given else named)

    def written_in_place(self, node: model.Call) -> model.Expression | None:
        """The short formula or test behind an `unprinted` name, which the reader of a sheet could not look up."""
        item = self.rules.items[node.item]
        if self.in_full or not item.unprinted or item.reads_as or item.parameters or node.arguments:
            return None
        is_test = isinstance(item, model.Condition) and item.is_formula
        value = item.lines[0].value if isinstance(item, model.Condition) and is_test else getattr(item, "value", None)
        nodes = list(islice(model.walk(value), _MOST_IN_PLACE + 1))
        inner = (node for node in nodes if isinstance(node, model.Call) and self.rules.items[node.item].unprinted)
        return (
            value
            if len(nodes) <= _MOST_IN_PLACE and all(getattr(self.rules.items[n.item], "constant", None) for n in inner)
            else None
        )

    def _as_it_reads(self, node: model.Call, item: model.Callable, is_denied: bool) -> Worded:
        """The author's own phrase, with each value in the place of its parameter."""
        given = {argument.name: self.operand(argument.value, Level.SUM) for argument in node.arguments}
        for slot in item.parameters:
            usual = self.inside(item).operand(slot.default, Level.SUM) if slot.default else None
            given.setdefault(slot.name, usual or self.inside(item).name(slot.name, slot.is_fact))
        pieces = re.split("[{}]", denied(item.reads_as) if is_denied else item.reads_as)
        said = (given[piece] if at % 2 else Run(piece, self.rules.items[item.name]) for at, piece in enumerate(pieces))
        return Worded(words(*said), Level.SIGNED if pieces[1:] else Level.WHOLE)

    def _is_rolled(self, table: model.Table, arguments: list[model.Argument]) -> bool:
        """Whether the last argument is a plain roll of the table's own dice."""
        total = bare(arguments[-1].value) if table.dice and arguments and arguments[-1].name == "total" else None
        own = model.Constant(table.span, model.DICE, table.dice)
        return isinstance(total, model.Roll) and self.literal(total.dice) == self.literal(own)

    def _toss(self, table: model.Table) -> Phrase:
        """A roll on a table of two short results, said in full: "arm (1–3 on 1d6) or leg (4–6)". Else empty."""
        is_simple = len(table.rows) == 2 and len(table.parameters) == len(table.columns) == 1
        if not (is_simple and table.dice) or table.is_original or table.first_match:
            return Phrase()
        results = [self.literal(row.cells[0].value) or Phrase() for row in table.rows]
        keys = [re.sub("(?<=[0-9])-", "–", row.keys[0].text) for row in table.rows]
        if not all(0 < len(str(result)) <= 24 for result in results):
            return Phrase()
        return words(results[0], f" ({keys[0]} on {dice_text(table.dice)}) or ", results[1], f" ({keys[1]})")

    def _arguments(self, item: model.Callable, arguments: list[model.Argument]) -> Phrase:
        """Each value after the title of what it is for, unless there is only one thing that it could be for."""
        parameters = {slot.name: slot for slot in item.parameters}
        has_dice = isinstance(item, model.Table) and item.dice is not None
        is_each_key = [each.name for each in arguments if each.value.type.kind != "yes/no"] == list(parameters)
        if is_each_key and isinstance(item, model.Table) and not self.in_full:
            return joined((self.operand(each.value, Level.TRAILED) for each in arguments), last=" and ")
        said = []
        for argument in arguments:
            value, slot = bare(argument.value), parameters.get(argument.name)
            if isinstance(value, model.FactValue) and argument.is_fact and value.name == argument.name:
                continue
            shown = self.worded(value)
            if argument.is_fact:
                title = self.name(argument.name, is_fact=True)
            else:
                title = words(mid_sentence(self.rules, inner_titles(self.rules, item)[argument.name]))
            is_namesake = isinstance(value, model.Local | model.FactValue) and str(shown.phrase) == str(title)
            if isinstance(value, model.Local) and " " in value.name and value.type.kind == "choice":
                continue  # It stands for each member in turn, which the words round it say.
            if slot is None:
                said.append(words("with ", title, ": ", shown.within(Level.TEST)))
            elif is_namesake and not (slot.is_fact or slot.default or (slot.name == "total" and has_dice)):
                continue  # It must be given something, and a reader can only take that to be its namesake.
            elif len(parameters) > 1 or (isinstance(value, model.Constant) and value.type.kind == "yes/no"):
                said.append(words(title, ": ", shown.within(Level.TEST)))
            else:
                said.append(shown.within(Level.TEST if len(arguments) > 1 else Level.CASES))
        return joined(said)
