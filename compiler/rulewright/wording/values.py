"""Words for what has a value: numbers, dice, names and sums. See also `lists`, `calls` and `conditions`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import IntEnum
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, Self

from rulewright import model
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import RuleError
from rulewright.runtime.units import Unit
from rulewright.runtime.values import folded, number_from, show
from rulewright.wording.dice import dice_text, plain_group, remarks
from rulewright.wording.english import mid_sentence, remembered, starts_with_preposition
from rulewright.wording.names import distinct_title, inner_titles
from rulewright.wording.runs import Phrase, Run, joined, real_signs, unnested, words


class Level(IntEnum):
    """How firmly a phrase holds together. One that is looser than its place allows is put in parentheses."""

    CASES = 0
    OR = 1
    AND = 2
    TEST = 3
    TRAILED = 4  # It ends in open words, such as "but at most 3" or "rounded down".
    SUM = 5
    PRODUCT = 6
    SIGNED = 7
    WHOLE = 8


class Worded(NamedTuple):
    phrase: Phrase
    level: Level = Level.WHOLE

    def within(self, level: int) -> Phrase:
        return self.phrase if self.level >= level else words("(", self.phrase, ")")


_MOST_REPEATED = 24  # The parts of a formula that is written out at each mention.
_OPERATORS = {
    "+": (" + ", Level.SUM),
    "-": (" − ", Level.SUM),
    "*": (" × ", Level.PRODUCT),
    "/": (" ÷ ", Level.PRODUCT),
}


def bare(expression: model.Expression) -> model.Expression:
    """An expression without the conversions that the checker has put round it."""
    while isinstance(expression, model.Convert):
        expression = expression.value
    return expression


@remembered
def is_brief(rules: model.RuleSet, formula: model.Formula) -> bool:
    """Whether a formula can stand in for its title. It is short, and writes out no other, so no text can double."""
    nodes = list(islice(model.walk(formula.value), _MOST_REPEATED + 1))
    return len(nodes) <= _MOST_REPEATED and not any(
        isinstance(node, model.Text) or (isinstance(node, model.Call) and rules.items[node.item].is_original)
        for node in nodes
    )


def unit_name(rules: model.RuleSet, unit: Unit, amount: int | Fraction = 2) -> str:
    """A unit as it follows an amount, in a spelling that the rule set has not given to another."""
    return next(
        (s for s in (unit.name_for(amount), *unit.spellings) if rules.units.get(folded(s)) == unit), unit.plural
    )


class ValueWording(ABC):
    """`known` holds the printed value of expressions that have been worked out, which then stands in for them.

    `in_full` is for the reference. It leaves nothing to go without saying, and sets texts apart from their values.
    """

    def __init__(
        self,
        rules: model.RuleSet,
        owner: model.Declaration | None = None,
        known: Mapping[model.Expression, str] | None = None,
        in_full: bool = False,
    ) -> None:
        self.rules = rules
        self.owner = owner
        self.known = known or {}
        self.in_full = in_full

    def inside(self, owner: model.Declaration) -> Self:
        return type(self)(self.rules, owner, self.known, self.in_full)

    def phrase(self, expression: model.Expression) -> Phrase:
        phrase = self.worded(expression).phrase
        return phrase if self.in_full else unnested(phrase)

    def mid_sentence(self, title: str) -> str:
        return mid_sentence(self.rules, title)

    def literal(self, expression: model.Expression, depth: int = 0) -> Phrase | None:
        """The value of a literal, a named constant or a known expression; None for anything else."""
        node = bare(expression)
        if isinstance(node, model.Constant):
            return self._constant(node)
        if depth > 20 or node.type.kind == "yes/no" or isinstance(node, model.FactValue | model.Local):
            return None
        item = self.rules.items.get(node.item) if isinstance(node, model.Call) else None
        is_named = isinstance(item, model.Formula) and not (item.parameters or getattr(node, "arguments", ()))
        if is_named and isinstance(item, model.Formula) and (value := self.literal(item.value, depth + 1)):
            return value.referring_to(self.rules.items.get(item.name))
        member = bare(node.value) if isinstance(node, model.Field) else None
        if (
            isinstance(node, model.Field)
            and isinstance(member, model.Constant)
            and isinstance(member.value, model.Member)
        ):
            choice = self.rules.choices[member.type.name]
            cells = dict(zip((c.name for c in choice.columns), choice.rows[member.value.position].cells, strict=True))
            if value := self.literal(cells[node.name].value, depth + 1):
                return value.referring_to(choice)
        if isinstance(node, model.Unary) and node.operator == "-" and node.type.is_numeric:
            value = None if isinstance(bare(node.value), model.Unary) else self.literal(node.value, depth + 1)
            if value:
                text = str(value)
                return words(
                    Run(text[1:] if text[0] == "−" else text if text == "0" else f"−{text}", value.runs[0].target)
                )
        if self.known and node in self.known:
            text = dice_text(Dice.parse(self.known[node])) if node.type.kind == "dice" else real_signs(self.known[node])
            return words(Run(text, item and self.rules.items.get(item.name)))
        return None

    def name(self, name: str, is_fact: bool = False) -> Phrase:
        """The title of a fact, or of one of the owner's parameters, results or locals."""
        fact = self.rules.facts.get(name) if is_fact else None
        if fact and fact.reads_as and not self.in_full:
            return words(Run(fact.reads_as, fact))
        own = inner_titles(self.rules, self.owner) if isinstance(self.owner, model.Callable) else {}
        title = distinct_title(self.rules, fact) if fact else own.get(name) or name.rstrip("'").replace("_", " ")
        return words(Run(mid_sentence(self.rules, title), fact))

    def worded(self, expression: model.Expression) -> Worded:
        node = bare(expression)
        if (value := self.literal(node)) is not None:
            if node.type.kind == "text":
                return Worded(self._quoted(value))
            signs = set(str(value)) if node.type.kind == "dice" else set()
            level = Level.SIGNED if str(value)[:1] == "−" else Level.WHOLE
            return Worded(value, Level.SUM if signs & {"+", "−"} else Level.PRODUCT if "×" in signs else level)
        match node:
            case model.Local() | model.FactValue():
                return Worded(self.name(node.name, isinstance(node, model.FactValue)))
            case model.SoFar():
                return Worded(words("the total"))
            case model.Text():
                return Worded(self._quoted(self.text(node)))
            case model.Members():
                return self.listed(node)
            case model.ListOf(items=(only,)):
                said = self.worded(only)
                return said if said.level >= Level.SIGNED else said._replace(level=min(said.level, Level.TRAILED))
            case model.ListOf():
                items = joined((self.operand(item, Level.SUM) for item in node.items), last=" and ")
                return Worded(items or words("none"), Level.TRAILED if node.items else Level.WHOLE)
            case model.Unary(operator="-"):
                return Worded(words("−", self.operand(node.value, Level.WHOLE)), Level.SIGNED)
            case model.Unary(operator="not") | model.Refused():
                return self.test(node)
            case model.Unary():
                return Worded(words(self.operand(node.value, Level.PRODUCT), f", {node.operator}"), Level.TRAILED)
            case model.Binary():
                return self.test(node) if node.type.kind == "yes/no" else self._arithmetic(node)
            case model.Range():
                ends = [self.operand(end, Level.SUM) for end in (node.low, node.high) if end]
                rest = "" if len(ends) == 2 else " or more" if node.low else " or less"
                return Worded(words(joined(ends, " to "), rest), Level.TRAILED)
            case model.Cases():
                return Worded(joined(map(self._case, node.cases), ", " if len(node.cases) < 3 else "; "), Level.CASES)
            case model.SizedDice():
                return self._sized_dice(node)
            case model.Roll(each=True):
                return Worded(words("the faces of ", self.operand(node.dice, Level.TRAILED)), Level.TRAILED)
            case model.Roll():
                dice = self.operand(node.dice)
                if str(dice).startswith("a roll on ") or " rolled on " in str(dice):
                    return Worded(words("a roll of the dice given by ", dice), Level.TRAILED)
                if str(dice).endswith(")") and not str(dice).startswith("("):
                    return Worded(words("a roll of ", dice), Level.SIGNED)
                return Worded(words(dice, " roll"))
            case model.Call():
                return self.call(node)
            case model.Construct():
                return self._construct(node)
            case model.Field():
                return self.test(node) if node.type.kind == "yes/no" else self._field(node)
            case model.Each() if is_column(node) and isinstance(bare(node.values), model.FactValue | model.Local):
                owners = self.phrase(node.values)
                return Worded(words(owners, "' " if str(owners).endswith("s") else "'s ", self.phrase(node.body)))
            case model.Each():
                return Worded(words("each ", self.phrase(node.body), " of ", self.operand(node.values)), Level.SIGNED)
            case model.RowCell():
                columns = getattr(self.owner, "columns", ())
                title = next((column.title for column in columns if column.name == node.column), node.column)
                return Worded(words("this row's ", mid_sentence(self.rules, title)))
            case model.Forbid():
                reason = self.text(node.reason).styled(italic=True)
                return Worded(words("forbidden: ", reason), Level.TEST) if self.in_full else Worded(reason)
            case _:
                return self.listed(node)

    def operand(self, expression: model.Expression, level: int = Level.WHOLE) -> Phrase:
        return self.worded(expression).within(level)

    def text(self, expression: model.Expression) -> Phrase:
        """A text that stands by itself, and so needs no quotes."""
        node = bare(expression)
        if isinstance(node, model.Text):
            return words(*(real_signs(part) if isinstance(part, str) else self.inset(part) for part in node.parts))
        return self.inset(node)

    def inset(self, expression: model.Expression) -> Phrase:
        """A value inside text, where dice stand for their roll: "lands 1d6 yd away"."""
        node = bare(expression)
        if (value := self.literal(node)) is not None:
            return value
        dice = self.literal(node.dice) if isinstance(node, model.Roll) and not node.each else None
        if self.in_full:
            return words("‹", dice or self.phrase(node), "›")
        item = self.rules.items[node.item] if isinstance(node, model.Call) and not node.arguments else None
        is_sum = isinstance(item, model.Formula) and item.type.is_numeric and isinstance(bare(item.value), model.Binary)
        if is_sum and isinstance(item, model.Formula) and not item.parameters and is_brief(self.rules, item):
            # The text round it says what the number is, so the reader needs its formula, not its title.
            return self.inside(item).operand(item.value, Level.PRODUCT)
        level = Level.TRAILED if node.type.kind in ("choice", "text") else Level.PRODUCT
        return dice or unnested(self.operand(node, level))

    def _quoted(self, text: Phrase) -> Phrase:
        return words("“", text, "”") if self.in_full else text

    @abstractmethod
    def test(self, expression: model.Expression, holds: bool = True) -> Worded: ...

    @abstractmethod
    def bound(self, operator: str, bound: model.Expression) -> Phrase: ...

    @abstractmethod
    def listed(self, node: model.Expression) -> Worded: ...

    @abstractmethod
    def call(self, node: model.Call, title: str = "") -> Worded: ...

    def slot(self, node: model.Field) -> tuple[str, model.Declaration | None]:
        """The title of a field or a column, and the record or choice that has it."""
        kind = node.value.type
        choice = self.rules.choices.get(kind.name) if kind.kind == "choice" else None
        record = self.rules.records.get(kind.name) if kind.kind == "record" else None
        holder = choice or record
        fallback = "number of dice" if kind.kind == "dice" and node.name == "count" else node.name.replace("_", " ")
        title = inner_titles(self.rules, holder)[node.name] if holder else fallback
        return mid_sentence(self.rules, title), choice or (record if record and record.origin == "record" else None)

    def _constant(self, node: model.Constant) -> Phrase:
        value = node.value
        if isinstance(value, model.Member):
            return words(Run(value.spelling, self.rules.choices.get(node.type.name)))
        if isinstance(value, Dice):
            return words(dice_text(value))
        if isinstance(value, bool) or not isinstance(value, int | Fraction):
            return words(real_signs(show(value)))
        unit = node.type.unit
        return words(real_signs(_as_typed(node, value)), f" {unit_name(self.rules, unit, value)}" if unit else "")

    def _arithmetic(self, node: model.Binary) -> Worded:
        if node.operator in ("at most", "at least"):
            first = bare(node.left)
            is_chain = isinstance(first, model.Binary) and first.operator in ("at most", "at least")
            left = self.phrase(first) if is_chain else self.operand(first, Level.TRAILED)
            link = f" {'and' if is_chain else 'but'} {node.operator} "
            return Worded(
                words(left, "" if is_chain else ",", link, self.operand(node.right, Level.SUM)), Level.TRAILED
            )
        if node.operator == "^":
            power = self.operand(node.right)
            rest = {"2": words(" squared"), "3": words(" cubed")}.get(str(power)) or words(" to the power of ", power)
            base = fenced(self.operand(node.left), "/")
            return Worded(words(base, rest), Level.TRAILED if len(str(rest)) > 9 else Level.SIGNED)
        sign, level = _OPERATORS[node.operator]
        right = self.worded(node.right)
        if (
            level is Level.SUM
            and node.right.type.is_numeric
            and self.literal(node.right)
            and right.level is Level.SIGNED
        ):
            sign = " − " if node.operator == "+" else " + "
            right = Worded(words(Run(str(right.phrase)[1:], right.phrase.runs[0].target)))
        start = self.worded(node.left)
        # In "the sum of costs ÷ 2", a reader could not tell where the function ends.
        is_open = level is Level.PRODUCT and start.level is Level.SIGNED and isinstance(bare(node.left), model.Builtin)
        end = fenced(right.within(level + 1), "/") if node.operator == "/" else right.within(level + 1)
        return Worded(words(start.within(Level.WHOLE if is_open else level), sign, end), level)

    def _case(self, case: model.Case) -> Phrase:
        value = self.operand(case.value, Level.TEST)
        return words(value, " if ", self.test(case.test).within(Level.OR)) if case.test else words("otherwise ", value)

    def _sized_dice(self, node: model.SizedDice) -> Worded:
        group, count = node.die.groups[0], self.literal(node.count)
        sides = self.literal(node.sides) if node.sides else None
        die, said = plain_group(group).removeprefix("1"), remarks(group, "top face" if node.sides else "")
        if node.sides and not sides:
            said = said or (" (!)" if group.kind else "")
            return Worded(
                words(self.operand(node.count), " dice with ", self.operand(node.sides), f" sides{said}"), Level.TRAILED
            )
        if sides:
            die = die.replace(f"d{group.sides}", f"d{sides}")
        if count:
            return Worded(words(self.operand(node.count), die + said))
        return Worded(words(f"as many {die}{said} as ", self.operand(node.count, Level.SUM)), Level.TRAILED)

    def _construct(self, node: model.Construct) -> Worded:
        record = self.rules.records[node.type.name]
        titles = {f.name: mid_sentence(self.rules, inner_titles(self.rules, record)[f.name]) for f in node.fields}
        fields = joined(words(titles[field.name], ": ", self.operand(field.value, Level.TEST)) for field in node.fields)
        base = self.operand(node.base) if node.base else words(Run(distinct_title(self.rules, record), record))
        return Worded(words(base, " (now " if node.base else " (", fields, ")") if fields else base)

    def subject(self, node: model.Field) -> Phrase:
        """What has a field or a column. Two choices may each have a member of one spelling, so the choice is named."""
        choice = self.rules.choices.get(node.value.type.name)
        if self.in_full and choice and self.literal(node.value):
            return words(self.phrase(node.value), " in ", Run(distinct_title(self.rules, choice), choice))
        return self.operand(node.value)

    def _field(self, node: model.Field) -> Worded:
        title, holder = self.slot(node)
        if isinstance(bare(node.value), model.Item):
            return Worded(words(Run(title, holder)))
        subject = self.subject(node)
        if starts_with_preposition(title):
            return Worded(words(subject, " (", Run(title, holder), ")"))
        text = str(subject)
        if len(text.split()) > 2 or "’" in text or "'" in text + title or not text[-1:].isalpha() or len(title) > 20:
            record = self.rules.records.get(node.value.type.name) if node.value.type.kind == "record" else None
            return Worded(
                words(Run(title, holder), " from " if record and record.origin != "record" else " of ", subject)
            )
        return Worded(words(subject, "' " if text.endswith("s") else "'s ", Run(title, holder)))


def fenced(phrase: Phrase, link: str) -> Phrase:
    """A phrase in parentheses, if it has a link of its own that would be taken for the one beside it."""
    return words("(", phrase, ")") if link in str(phrase).partition("(")[0] else phrase


def is_column(node: model.Each) -> bool:
    """Whether this is one part of each item, as `squad.nerve` is, and a part that is a noun."""
    body = bare(node.body)
    return isinstance(body, model.Field) and isinstance(bare(body.value), model.Item) and body.type.kind != "yes/no"


def _as_typed(node: model.Constant, value: int | Fraction) -> str:
    """A fraction keeps the form that its author gave it, such as 1.5 or 25%."""
    if isinstance(value, Fraction):
        typed = node.span.text.lstrip("x×+").split(" ")[0]
        try:
            if number_from(typed) == value:
                return typed
        except (ValueError, RuleError):
            return show(value)
    return show(value)
