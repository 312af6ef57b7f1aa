"""Replays a variant's tries in its base, to tell what it newly breaks and which of its changes make no difference."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from rulewright import model
from rulewright.model.changes import Change, Pair, compare
from rulewright.play.targets import slots_of
from rulewright.probing.bench import Bench, Outcome, Subject
from rulewright.probing.report import Spot, spot_at
from rulewright.probing.values import Values
from rulewright.runtime.errors import Forbidden, RuleError
from rulewright.runtime.values import ABSENT, as_json


@dataclass(eq=False)
class _Changed:
    spot: Spot
    owner: model.Declaration
    sites: set[int]  # A try that sees one of these meets the change. If there are none, any try may.
    is_met: bool = False


class Base:
    def __init__(self, base: Bench, variant: Bench, used: Collection[str]) -> None:
        """Only changes to the items and facts that are `used` are followed."""
        self.bench, self._variant, self._values = base, variant, Values(base.rules)
        self._marks = {_identity(mark.node): site for site, mark in variant.sites.marks.items()}
        self._calls: dict[str, set[int]] = defaultdict(set)
        for site, node in enumerate(variant.sites.nodes):
            if isinstance(node, model.Call):
                self._calls[node.item].add(site)
        changes = (change for change in compare(base.rules, variant.rules).changes if change.alters)
        self._changes = [found for change in changes for found in self._parts(change, used)]
        self._idle = list(self._changes)

    def is_sound(self, outcome: Outcome) -> bool:
        """Whether the base gets through the same situation, or has no such item."""
        replayed = self._replayed(outcome)
        return not (replayed and replayed.fault)

    def tell(self, outcome: Outcome) -> None:
        met = [change for change in self._idle if _meets(outcome, change)]
        for change in met:
            change.is_met = True
        if met and (not (replayed := self._replayed(outcome)) or _result(replayed) != _result(outcome)):
            self._idle = [change for change in self._idle if change not in met]

    def idle(self, unreached: Collection[int]) -> list[Spot]:
        """`unreached` has the marks that no rule reached, even if a table that was run by itself did."""
        lost = [c for c in self._changes if (c.sites and c.sites <= set(unreached)) or not c.is_met]
        idle = [c for c in self._changes if c in lost or c in self._idle]
        return [c.spot._replace(why="never reached" if c in lost else "same results") for c in idle]

    def _replayed(self, outcome: Outcome) -> Outcome | None:
        case, rules = outcome.case, self.bench.rules
        if not (item := rules.items.get(case.item.key)):
            return None

        def draw(subject: Subject) -> Any:
            if subject.name in case.given:
                return self._fitted(subject.type, case.given[subject.name])
            return ABSENT if subject.default else self._values.drawn(subject.name, subject.type, lambda _: 0)

        return self.bench.run(case._replace(item=item, given={}), draw)

    def _fitted(self, type: model.Type, value: Any) -> Any:
        """Without the fields and members that the variant has added."""
        if isinstance(value, dict):
            slots = slots_of(self.bench.rules, type)
            return {slot.name: self._fitted(slot.type, value[slot.name]) for slot in slots if slot.name in value}
        return tuple(self._fitted(type.items, item) for item in value) if isinstance(value, tuple) else value

    def _parts(self, change: Change, used: Collection[str]) -> Iterator[_Changed]:
        owner, rules = change.new, self._variant.rules
        if not isinstance(owner, model.Callable | model.Fact | model.Choice | model.Record):
            return
        if owner.name not in used and (change.old is None or isinstance(owner, model.Callable | model.Fact)):
            return
        pairs = [pair for each in (change, *change.originals) for pair in each.differences if pair.alters]
        around = [(pair, self._mark_around(pair) if change.old else None) for pair in pairs]
        for site in dict.fromkeys(site for _, site in around if site is not None):
            mark = self._variant.sites.marks[site]
            yield _Changed(spot_at(mark.kind, mark.label, owner, mark.node.span), owner, {site})
        if rest := [pair for pair, site in around if site is None]:
            sites: set[int] = set()
            if isinstance(owner, model.Callable) and not getattr(owner, "constant", None):
                sites = self._calls[owner.key] | {self._variant.sites.number(rules.items[owner.key])}
            spans = (pair.new.node.span for pair in rest if pair.new)
            span = next((span for span in spans if rules.variant_of(span)), owner.span)
            yield _Changed(spot_at(model.keyword_of(owner), "", owner, span), owner, sites)

    def _mark_around(self, pair: Pair) -> int | None:
        """The innermost mark that a try must reach for the change to tell. A changed test tells by failing too."""
        part = pair.new
        if part and pair.old and (pair.is_moved or pair.fields & {"test", "when"}):
            part = part.parent
        while part and _identity(part.node) not in self._marks:
            part = part.parent
        return self._marks[_identity(part.node)] if part else None


def _identity(node: model.Node) -> object:
    return type(node), node.span, getattr(node, "keys", None)


def _meets(outcome: Outcome, change: _Changed) -> bool:
    if isinstance(change.owner, model.Fact):
        return any(subject.name == change.owner.name for subject in outcome.read)
    return not change.sites or any(site in outcome.seen for site in change.sites)


def _result(outcome: Outcome) -> object:
    if outcome.error:
        return type(outcome.error), outcome.error.reasons if isinstance(outcome.error, Forbidden) else ()
    try:
        return as_json(outcome.value)
    except RuleError:  # It is too long to write.
        return outcome.value
