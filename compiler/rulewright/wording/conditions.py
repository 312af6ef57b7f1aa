"""Words for what is true or false. A denial is pushed down to the comparisons and titles, where it reads naturally."""

from __future__ import annotations

from rulewright import model
from rulewright.runtime.values import name_from
from rulewright.wording.calls import CallWording, is_written_out
from rulewright.wording.english import as_predicate, denied, has_verb, is_plural, mid_sentence, starts_with_verb
from rulewright.wording.labels import label_states
from rulewright.wording.names import distinct_title
from rulewright.wording.runs import Phrase, Run, joined, words
from rulewright.wording.values import Level, Worded, bare, is_brief

_OPPOSITES = {"=": "!=", "<": ">=", ">": "<=", "in": "not in"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}

Term = tuple[model.Expression, bool]  # A test, and whether it must hold or fail.


class ConditionWording(CallWording):
    def requirement(self, test: model.Expression, label: str = "") -> Phrase:
        """A test that must hold. Here "not a or b" reads as "if a, b". It is empty if `label` states it."""
        terms = terms_of(test, True, "or")
        if len(terms) == 1 and self._is_said(terms[0], label):
            return Phrase()
        # The terms keep their order, since a later one may go unrolled.
        first = next((index for index, (_, holds) in enumerate(terms) if holds), len(terms) - 1)
        if first and terms[-1][1]:
            premises = self._all_of([(node, True) for node, _ in terms[:first]])
            return words("if ", premises.within(Level.OR), ", ", self._any_of(terms[first:]).within(Level.OR))
        return self.phrase(test)

    def test(self, expression: model.Expression, holds: bool = True) -> Worded:
        """A test in words, or with `holds` false, its opposite."""
        for operator, join in (("and", self._all_of), ("or", self._any_of)):
            terms = terms_of(expression, holds, operator)
            if len(terms) > 1:
                return join(terms)
        node, holds = terms[0]
        match node:
            case model.Binary():
                return self._comparison(node, node.operator if holds else _OPPOSITES[node.operator])
            case model.Constant():
                return Worded(words("yes" if bool(node.value) == holds else "no"))
            case model.Field():
                return self._flag(node, holds)
            case model.Refused():
                return Worded(words(self.operand(node.value), " is forbidden" if holds else " is allowed"), Level.TEST)
            case model.Call() if not holds:
                item = self.rules.items[node.item]
                if value := self.written_in_place(node):
                    return self.inside(item).test(value, holds)
                if not (isinstance(item, model.Table) or is_written_out(self.rules, item)):
                    return self.call(node, denied(mid_sentence(self.rules, distinct_title(self.rules, item))))
            case model.Local() | model.FactValue() if not holds:
                run = self.phrase(node).runs[0]
                return Worded(words(Run(denied(run.text), run.target)))
        return self.worded(node) if holds else Worded(words("not ", self.operand(node)))

    def bound(self, operator: str, bound: model.Expression) -> Phrase:
        """What follows "is" in a comparison: "4 or less", "over armor", "neither sitting nor lying down"."""
        node = bare(bound)
        if operator in ("in", "not in"):
            return self._among(node, operator == "in")
        value = self._compared(node)
        if node.type.kind == "choice" and operator not in ("=", "!="):
            patterns = {"<": ("listed before ", ""), ">": ("listed after ", ""), "<=": ("", " or earlier")}
            before, after = patterns.get(operator, ("", " or later"))
            return words(before, value, after)
        if operator in ("<=", ">=") and self.literal(node):
            return words(value, " or less" if operator == "<=" else " or more")
        lead = {"=": "", "!=": "not ", "<": "under ", ">": "over ", "<=": "at most ", ">=": "at least "}
        return words(lead[operator], value)

    def _compared(self, node: model.Expression) -> Phrase:
        """On a sheet, "Size table for range" needs no parentheses beside "is"."""
        is_looked_up = isinstance(node, model.Call) and isinstance(self.rules.items[node.item], model.Table)
        return self.operand(node, Level.TRAILED if is_looked_up and not self.in_full else Level.SUM)

    def _among(self, node: model.Expression, inside: bool) -> Phrase:
        item = self.rules.items[node.item] if isinstance(node, model.Call) and not node.arguments else None
        listed = node
        if isinstance(item, model.Formula) and item.constant and is_brief(self.rules, item):
            listed = bare(item.value)
        if isinstance(listed, model.ListOf) and listed.items:
            members = [self.operand(member, Level.SUM) for member in listed.items]
            return words("" if inside else "not ", joined(members, last=" or "))
        if isinstance(node, model.Range):
            return words("" if inside else "not ", self.phrase(node))
        return words("among " if inside else "not among ", self.operand(node))

    def _comparison(self, node: model.Binary, operator: str) -> Worded:
        left, right = bare(node.left), bare(node.right)
        if isinstance(right, model.Constant) and operator in ("=", "!="):
            if right.value is None:
                said = words(self.operand(left), " is not given" if operator == "=" else " is given")
                return Worded(said, Level.TEST)
            if isinstance(right.value, bool) and not left.type.optional:
                return self.test(left, right.value == (operator == "="))
        is_zero = isinstance(right, model.Constant) and right.value == 0
        if isinstance(left, model.Builtin) and left.name == "count" and is_zero and operator in ("=", "!=", ">", "<="):
            lead = "there are no " if operator in ("=", "<=") else "there are "
            if isinstance(held := bare(left.arguments[0]), model.Field) and held.value.type.kind == "record":
                link = " has no " if operator in ("=", "<=") else " has any "
                return Worded(words(self.subject(held), link, Run(*self.slot(held))), Level.TEST)
            return Worded(words(lead, self.operand(left.arguments[0])), Level.TEST)
        if (
            is_zero
            and operator == "="
            and left.type.kind == "whole"
            and isinstance(left, model.FactValue | model.Local)
        ):
            counted = self.phrase(left)
            if str(counted).isalpha() and is_plural(str(counted)):
                return Worded(words("there are no ", counted), Level.TEST)
        bound = self.bound(operator, right)
        if isinstance(left, model.Roll) and not left.each and operator not in ("!=", "not in"):
            return Worded(words(self.operand(left.dice, Level.SUM), " rolls ", bound), Level.TEST)
        if isinstance(left, model.Constant) and operator in ("in", "not in") and not isinstance(right, model.Range):
            if isinstance(right, model.Each) and left.value is True and isinstance(bare(right.body), model.Field):
                lead = "any of " if operator == "in" else "none of "
                trait = as_predicate(str(self.phrase(right.body)))
                return Worded(words(lead, self.operand(right.values), " ", trait), Level.TEST)
            verb = " include " if operator == "in" else " do not include "
            return Worded(words(self.operand(right), verb, self.phrase(left)), Level.TEST)
        subject = words("the total so far") if isinstance(left, model.SoFar) else self._compared(left)
        is_named = isinstance(left, model.FactValue | model.Local | model.Field | model.Call)
        return Worded(words(subject, " are " if is_named and is_plural(str(subject)) else " is ", bound), Level.TEST)

    def _flag(self, node: model.Field, holds: bool) -> Worded:
        title, holder = self.slot(node)
        if isinstance(bare(node.value), model.Item):
            return Worded(words(Run(title if holds else denied(title), holder)))
        subject = self.subject(node)
        if has_verb(title) and not starts_with_verb(title):
            return Worded(words(Run(title if holds else denied(title), holder), " (", subject, ")"), Level.TEST)
        said = as_predicate(title)
        return Worded(words(subject, " ", Run(said if holds else denied(said, is_predicate=True), holder)), Level.TEST)

    def _all_of(self, terms: list[Term]) -> Worded:
        if len(terms) == 1:
            return self.test(*terms[0])
        parts = [self.test(*term).within(Level.AND) for term in terms]
        # A comma marks the larger break where a part has an "or" of its own.
        is_mixed = any(" or " in str(part) and not str(part).startswith("(") for part in parts)
        has_commas = any("," in str(part) for part in parts)
        return Worded(
            joined(parts, ", and " if has_commas else ", ", ", and " if is_mixed or has_commas else " and "), Level.AND
        )

    def _any_of(self, terms: list[Term]) -> Worded:
        if len(terms) == 1:
            return self.test(*terms[0])
        worded = [self.test(*term) for term in terms]
        # A comma marks the larger break, so an "and" that has a comma of its own goes in parentheses.
        parts = [part.within(Level.TEST if len(terms) > 2 or "," in str(part.phrase) else Level.AND) for part in worded]
        is_mixed = any(mark in str(part) for part in parts for mark in (" and ", " or ", "not "))
        has_commas = any("," in str(part) for part in parts)
        return Worded(
            joined(parts, ", or " if has_commas else ", ", ", or " if is_mixed or has_commas else " or "), Level.OR
        )

    def _is_said(self, term: Term, label: str) -> bool:
        """Whether a label is certain to be read as this test."""
        node, holds = term
        if self.in_full or not label:
            return False
        said = self.test(node, holds).phrase
        named = said.runs[0].target if holds and len(said.runs) == 1 else None
        if named and named.reads_as and name_from(named.reads_as) == name_from(label):
            return True
        sayings = [str(said)]
        if isinstance(node, model.Binary) and node.operator == ("=" if holds else "!="):
            left, right = bare(node.left), bare(node.right)
            if isinstance(left, model.FactValue | model.Local) and right.type.kind == "choice" and self.literal(right):
                sayings.append(str(self.phrase(right)))
        return label_states(self.rules, self.owner, label, *sayings)


def terms_of(expression: model.Expression, holds: bool, operator: str) -> list[Term]:
    """The tests that `operator` joins, once every `not` has been moved inside."""
    node = bare(expression)
    if isinstance(node, model.Unary) and node.operator == "not":
        return terms_of(node.value, not holds, operator)
    if isinstance(node, model.Binary) and node.operator in ("and", "or") and (node.operator == operator) == holds:
        return terms_of(node.left, holds, operator) + terms_of(node.right, holds, operator)
    return [(node, holds)]
