"""Turns tests that are tried in order into forks: one for a run of tests on one subject, else one for each test."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from math import inf

from rulewright import model
from rulewright.documents.build.flowcharts.chart import Arm, Body, Box, Fork
from rulewright.documents.build.flowcharts.scope import Scope, ends
from rulewright.model import KeySet, keys_in_both, keys_without
from rulewright.wording import Phrase, Wording, joined, real_signs, words
from rulewright.wording.values import bare

OTHERWISE = words("otherwise")

_MOST_NESTED = 3  # More tests than this, on different subjects, share one fork.
_MOST_NAMED = 3  # More members or ranges than this, left over at the end, are "otherwise".

Tests = Sequence[tuple[int, model.Expression]]  # Each with its place in the chain.


@dataclass(frozen=True)
class Asker:
    """Asks the questions of one item. `asked` has the question for each parameter that was given a plain roll."""

    wording: Wording
    scope: Scope
    asked: Mapping[str, Box] = field(default_factory=dict)

    def decide(self, tests: Sequence[model.Expression | None], arm: Callable[[int], Body]) -> Body:
        """`arm` gives what follows the test at a place, or at the place after the last if none holds."""
        live, last = self._live(tests)
        return self._chain(live, last, arm)

    def has_one_subject(self, tests: Sequence[model.Expression | None]) -> bool:
        """Whether they come to one diamond with an arrow for each result."""
        live, _ = self._live(tests)
        return len(self._run(live)) == len(live) > 1

    def are_by_number(self, tests: Sequence[model.Expression | None]) -> bool:
        """Whether all that is left of them to ask is about one number, or about a roll."""
        live, _ = self._live(tests)
        run = self._run(live)
        if not live or (self.asked and self.scope.is_rolled(live[0][1])):
            return True
        first = self.scope.comparison(live[0][1])
        return len(run) == len(live) and first is not None and first.subject.type.is_numeric

    def about(self, subject: model.Expression) -> Box:
        node = bare(subject)
        if isinstance(node, model.Local) and node.name in self.asked:
            return self.asked[node.name]
        said = words(self.wording.operand(node.dice), " roll") if isinstance(node, model.Roll) else None
        return self._question(said or self.wording.phrase(node), node)

    def label(self, keys: KeySet, type: model.Type) -> Phrase:
        """Some whole numbers, members or answers in words: "2–5", "6 or more", "arm or leg"."""
        spans = [ends((interval,)) for interval in keys]
        if type.kind == "whole":
            return joined(words(real_signs(_span(low, high))) for low, high in spans)
        choice = self.scope.rules.choices[type.name] if type.kind == "choice" else None
        names = [member.spelling for member in choice.members] if choice else ["no", "yes"]
        return joined((words(name) for low, high in spans for name in names[int(low) : int(high) + 1]), last=" or ")

    def _live(self, tests: Sequence[model.Expression | None]) -> tuple[Tests, int]:
        """The tests that can go either way, and the place that is reached when they all fail."""
        live: list[tuple[int, model.Expression]] = []
        for place, test in enumerate(tests):
            if test is None or (truth := self.scope.truth(test)):
                return live, place
            live += [(place, test)] if truth is None else []
        return live, len(tests)

    def _run(self, tests: Tests) -> Tests:
        """The first tests, as far as they share a subject. One that rolls is another roll each time."""
        first = self.scope.comparison(tests[0][1]) if tests else None
        if first is None or self.scope.rules.usage.of(first.subject).rolls:
            return tests[: bool(first)]
        subjects = ((each, getattr(self.scope.comparison(each[1]), "subject", None)) for each in tests)
        return [each for each, _ in takewhile(lambda pair: pair[1] == first.subject, subjects)]

    def _chain(self, tests: Tests, last: int, arm: Callable[[int], Body]) -> Body:
        if not tests:
            return arm(last)
        if len(run := self._run(tests)) > max(1, 2 * (len(tests) - len(run))):
            return self._by_result(run, arm, lambda: self._chain(tests[len(run) :], last, arm))
        if len(tests) > _MOST_NESTED:
            arms = [Arm(self.wording.test(test).phrase, arm(place)) for place, test in tests]
            question = self._question(words("Which is the first that holds"), *(test for _, test in tests))
            return (Fork(question, (*arms, Arm(words("none"), arm(last))), is_ordered=True),)
        (place, test), *rest = tests
        is_turned = _is_denial(test)
        bodies = [arm(place), self._chain(rest, last, arm)]
        yes, no = reversed(bodies) if is_turned else bodies
        question = self._question(self.wording.test(test, holds=not is_turned).phrase, test)
        return (Fork(question, (Arm(words("yes"), yes), Arm(words("no"), no))),)

    def _by_result(self, tests: Tests, arm: Callable[[int], Body], rest: Callable[[], Body]) -> Body:
        """Each label says just what is left for its arm. Where that cannot be worked out, it opens with "else"."""
        found = [each for _, test in tests if (each := self.scope.comparison(test))]
        subject, arms = found[0].subject, list[Arm]()
        left, is_exact = self.scope.keys(subject), True
        for (place, test), each in zip(tests, found, strict=True):
            if each.keys is None:
                node = bare(test)
                assert isinstance(node, model.Binary)
                label = words("else " if arms else "", self.wording.bound(node.operator, node.right))
                is_next = arms and is_exact and subject.type.kind == "whole" and len(left) == 1
                if is_next and node.operator == "<=" and ends(left)[0] > -inf:
                    label = words(real_signs(f"{ends(left)[0]} up to "), self.wording.operand(node.right))
                is_exact = False
            elif keys := keys_in_both(left, each.keys):
                label, left = (
                    words("" if is_exact else "else ", self.label(keys, subject.type)),
                    keys_without(left, keys),
                )
            else:
                continue
            arms.append(Arm(label, arm(place)))
            if not (left or subject.type.optional):
                break
        else:
            count = len(left) if subject.type.kind == "whole" else sum(high[0] - low[0] for low, high in left)
            is_named = is_exact and count <= _MOST_NAMED and not subject.type.optional
            is_named &= subject.type.kind != "whole" or len(left) == 1
            arms.append(Arm(self.label(left, subject.type) if is_named else OTHERWISE, rest()))
        return (Fork(self.about(subject), tuple(arms), not is_exact),) if arms[1:] else arms[0].body

    def _question(self, said: Phrase, *nodes: model.Expression) -> Box:
        return Box("question", texts=(words(said.capitalized(), "?"),), rolls=self.scope.is_rolled(*nodes))


def _span(low: float, high: float) -> str:
    if low == -inf or high == inf:
        return "any" if low == -high else f"{low} or more" if high == inf else f"{high} or less"
    return f"{low}" if low == high else f"{low} to {high}" if low < 0 else f"{low}–{high}"


def _is_denial(test: model.Expression) -> bool:
    """Such a test is asked the other way round, since "not hit? no" is hard to read. "Not nothing" reads "given"."""
    node = bare(test)
    if isinstance(node, model.Binary):
        right = bare(node.right)
        if isinstance(right, model.Constant) and (right.value is None or right.value is False):
            return node.operator == "="
        return node.operator in ("!=", "not in")
    return isinstance(node, model.Unary) and node.operator == "not"
