"""Works what is known of one character into a declaration: values in place of names, and no test that is decided."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from rulewright import model
from rulewright.documents.build.trials import Open, Refusal, Trials, path_of
from rulewright.model.usage import Part, part_used_by
from rulewright.wording.values import bare

_N = TypeVar("_N", bound=model.Node)


def worth_trying(
    rules: model.RuleSet, subject: model.Declaration, given: Collection[str]
) -> Iterator[model.Expression]:
    own = [model.FactValue(subject.span, subject.type, subject.name)] if isinstance(subject, model.Fact) else []
    for node in model.walk(subject, *own) if given else ():
        is_plain = isinstance(node, model.Constant | model.Convert | model.Range | model.Forbid | model.Text)
        if isinstance(node, model.Expression) and not is_plain and node.type.kind not in ("list", "record", "by"):
            effects = rules.usage.of(node)
            if not effects.rolls and any(name in effects.facts for name in given):
                yield node


def varied_facts(rules: model.RuleSet, subjects: Sequence[model.Declaration]) -> dict[str, frozenset[str]]:
    """For each of them by name, the facts that it sets, or that the sheet shows it being given another value of."""
    varied: dict[str, set[str]] = defaultdict(set)
    pending: list[tuple[Part, str]] = []
    for subject in subjects:
        told = (step for step in model.walk(subject) if isinstance(step, model.Step) and step.note)
        unseen = {id(node) for node in model.walk(*told)}
        for node in model.walk(subject):
            if isinstance(node, model.Call) and id(node) not in unseen and (part := part_used_by(node)):
                others = (each for each in node.arguments if each.is_fact and path_of(each.value) != (each.name,))
                pending += ((part, each.name) for each in others)
            elif isinstance(node, model.Assign) and node.is_fact:
                varied[subject.name].add(node.name)
            elif isinstance(node, model.Loop | model.Query) and isinstance(node.variable, model.FactValue):
                varied[subject.name].add(node.variable.name)
            elif isinstance(node, model.KeyColumn) and node.parameter.is_fact:
                varied[subject.name].add(node.parameter.name)
    seen = set(pending)
    while pending:
        part, fact = pending.pop()
        if fact in rules.usage[part].facts:
            varied[part.name.partition("@")[0]].add(fact)
            pending += (fresh := {(used, fact) for used, _ in rules.usage[part].uses} - seen)
            seen |= fresh
    return {name: frozenset(facts) for name, facts in varied.items()}


@dataclass(frozen=True)
class Settler:
    """What is unchanged is handed back itself."""

    trials: Trials
    hidden: frozenset[str]

    def declaration(self, subject: model.Declaration) -> model.Declaration:
        match subject:
            case model.Procedure():
                return replace(subject, body=self._statements(subject.body))
            case model.Condition() if not subject.is_formula:
                lines = [(line, _truth(line.when) if line.when else True) for line in map(self._parts, subject.lines)]
                kept = (replace(line, when=None) if sure else line for line, sure in lines if sure is not False)
                return replace(subject, lines=tuple(line for line in kept if not _truth(line.value)))
        return self._parts(subject)

    def expression(self, node: model.Expression) -> model.Expression:
        if model.constant_of(node, self.trials.rules.items):
            return node
        is_test = node.type.kind == "yes/no"
        outcome = self.trials.outcome(node, {}, self.hidden)
        if is_test and isinstance(outcome, Open) and (truth := self.trials.truth(node, {}, self.hidden)) is not None:
            outcome = truth
        if isinstance(outcome, Refusal):
            return model.Forbid(node.span, node.type, model.Constant(node.span, model.TEXT, outcome.reason))
        if not isinstance(outcome, Open):
            return model.Constant(node.span, node.type, outcome)
        node = self._parts(node)
        if isinstance(node, model.Binary) and node.operator in ("and", "or"):
            for known, other in ((node.left, node.right), (node.right, node.left)):
                if (truth := _truth(known)) is not None:
                    return other if truth == (node.operator == "and") else known
        elif isinstance(node, model.Unary) and (truth := _truth(node.value)) is not None:
            return model.Constant(node.span, node.type, not truth)
        elif isinstance(node, model.Cases) and (cases := _possible(node.cases)) != node.cases:
            return replace(node, cases=cases) if cases[0].test else cases[0].value
        return node

    def _parts(self, node: _N) -> _N:
        rebuilt = model.rebuild(node, self.expression)
        return node if rebuilt == node else rebuilt

    def _statements(self, body: Sequence[model.Statement]) -> tuple[model.Statement, ...]:
        kept: list[model.Statement] = []
        for node in body:
            if isinstance(node, model.If):
                tested = [replace(each, test=each.test and self.expression(each.test)) for each in node.branches]
                branches = tuple(replace(each, body=self._statements(each.body)) for each in _possible(tested))
                if any(each.body for each in branches):
                    kept += [replace(node, branches=branches)] if branches[0].test else branches[0].body
            elif isinstance(node, model.Step):
                kept += [replace(node, body=inner)] if (inner := self._statements(node.body)) else []
            elif isinstance(node, model.Loop):
                value, inner = self.expression(node.value), self._statements(node.body)
                kept += [replace(node, value=value, body=inner)] if inner and _truth(value) is not False else []
            elif not (isinstance(node := self._parts(node), model.Require) and _truth(node.test)):
                kept.append(node)
            if kept and isinstance(kept[-1], model.Stop | model.StopRepeating):
                break
        return tuple(kept)


def _truth(expression: model.Expression) -> bool | None:
    node = bare(expression)
    return node.value if isinstance(node, model.Constant) and isinstance(node.value, bool) else None


def _possible(cases: Sequence[Any]) -> tuple[Any, ...]:
    """The cases or branches that can be taken. One that is sure to be is the last, and loses its test."""
    kept: list[Any] = []
    for case in cases:
        if case.test and _truth(case.test):
            return (*kept, replace(case, test=None))
        if not case.test or _truth(case.test) is None:
            kept.append(case)
    return tuple(kept)
