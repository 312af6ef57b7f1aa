"""What a trace is told of a procedure's tests and assignments, so that it can leave out the bookkeeping."""

from __future__ import annotations

from rulewright import model
from rulewright.ir.nodes import Entry
from rulewright.wording import Wording, title_of
from rulewright.wording.conditions import terms_of
from rulewright.wording.english import mid_sentence
from rulewright.wording.values import bare


class Hints:
    def __init__(self, rules: model.RuleSet, procedure: model.Procedure) -> None:
        self._rules, self._wording = rules, Wording(rules, procedure)
        self._slots = {slot.name: slot for slot in reversed((*procedure.results, *procedure.parameters))}
        self._results = {slot.name for slot in procedure.results}
        self._set = {node.name for node in model.walk(*procedure.body) if isinstance(node, model.Assign)}

    def title(self, name: str) -> str:
        return title_of(self._slots[name]) if name in self._slots else name.replace("_", " ").rstrip("'").capitalize()

    def loop(self, node: model.Loop) -> Entry:
        if isinstance(node.variable, model.Local | model.FactValue):
            return Entry("loop", self.title(node.variable.name), name=node.variable.name)
        return Entry("loop", "Round" if node.kind == "while" else "Pass")

    def test(self, branch: model.Branch, test: model.Expression) -> Entry:
        """A test is a `reason` if its branch does something, and its holding says one definite thing that is news."""
        stops = any(isinstance(node, model.Stop | model.StopRepeating) for node in branch.body)
        acts = stops or any(isinstance(node, model.Assign) for node in model.walk(*branch.body))
        terms = terms_of(test, True, "and")
        is_definite = all(len(terms_of(*term, "or")) == 1 for term in terms)
        news = [term for term in terms if self._is_news(*term, stops)]
        is_reason = acts and is_definite and (news or branch.page)
        said, denied = (str(self._wording.test(test, holds).phrase.capitalized()) for holds in (True, False))
        if len(news) == 1 and not self._rules.usage.of(test).rolls:
            said = str(self._wording.test(*news[0]).phrase.capitalized())
        label = str(self._wording.statement(branch))
        return Entry("test", label, branch.page, role="reason" if is_reason else "", said=said, denied=denied)

    def _is_news(self, term: model.Expression, holds: bool, stops: bool) -> bool:
        """It is no news that there is some of a thing or none, what is not so, or what the rule has just set."""
        read = [node for node in model.walk(term) if isinstance(node, model.Local | model.FactValue)]
        is_own = bool(read) and all(node.name in self._set for node in read)
        if not isinstance(term, model.Binary):
            is_about_someone = isinstance(term, model.Call) and any(
                a.value.type.kind == "record" for a in term.arguments
            )
            return stops if is_about_someone else not is_own and (holds or stops)
        right = model.constant_of(term.right, self._rules.items)
        if isinstance(right, model.Constant) and right.value in (0, None):
            is_scratch = is_own and not any(node.name in self._slots for node in read)
            return term.operator not in ("=", "!=", ">") and not is_scratch
        if term.left.type.is_numeric or term.left.type.unit:
            return True
        return not is_own and (stops or holds != (term.operator in ("!=", "not in")))

    def assignment(self, node: model.Assign, is_sure: bool) -> Entry:
        """It is `quiet` if it only keeps something for later, an `update` if it is made from the old value, and an
        `echo` if it takes what a call or a roll gives, as it is."""
        value = bare(node.value)
        role = "echo" if _is_echo(value) else ""
        if any(_root(part) == node.name for part in model.walk(value)):
            role = "update"
        if node.name not in self._slots:
            is_copy = _root(value) is not None or (is_sure and isinstance(value, model.Constant))
            is_results = value.type.kind == "record" and self._rules.records[value.type.name].origin != "record"
            is_flag = value.type.kind == "yes/no" and not self._rules.usage.of(value).rolls
            role = "quiet" if is_copy or is_results or is_flag else role
        detail = "result" if node.name in self._results else ""
        part = "'s ".join(self._parts(value, node.name))
        return Entry("set", self.title(node.name), node.page, "", detail, node.name, role, part)

    def _parts(self, value: model.Expression, name: str) -> list[str]:
        """The titles of the fields that lead to the one part that is set."""
        value = bare(value)
        if not (isinstance(value, model.Construct) and value.base and len(value.fields) == 1):
            return []
        if _root(value.base) != name:
            return []
        (field,) = value.fields
        slot = next(slot for slot in self._rules.records[value.type.name].fields if slot.name == field.name)
        inner = self._parts(field.value, name)
        is_whole = not inner and (slot.type.kind == "record" or slot.type.entry)
        return [] if is_whole else [mid_sentence(self._rules, slot.title), *inner]


def _is_echo(value: model.Expression) -> bool:
    value = bare(value)
    if isinstance(value, model.Cases):
        return any(_is_echo(case.value) for case in value.cases)
    if isinstance(value, model.Field):
        return _is_echo(value.value)
    return isinstance(value, model.Call | model.Roll | model.Draw)


def _root(node: model.Node) -> str | None:
    """The variable or fact that a node reads, whole or in part, if that is all it does."""
    node = bare(node) if isinstance(node, model.Expression) else node
    if isinstance(node, model.Field):
        return _root(node.value)
    return node.name if isinstance(node, model.Local | model.FactValue) else None
