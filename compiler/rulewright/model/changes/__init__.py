"""How one checked rule set differs from another: `compare(old, new)`. It knows nothing of wording.

Declarations are paired by name, and their parts by label, name or key, so the two may come from any two texts.
`meaning` says when two nodes are the same, `parts` and `rows` pair them, and `originals` sees through `original`.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rulewright import model
from rulewright.model.changes.originals import chain_of, without_restatements
from rulewright.model.changes.parts import Pair, Part, paired, parts_of
from rulewright.model.changes.rows import paired_rows

__all__ = ["Change", "Comparison", "Pair", "Part", "compare", "house_rules"]


@dataclass(frozen=True, eq=False)
class Change:
    """One declaration in two rule sets, whether or not it differs. One of the two is None if it is added or removed."""

    old_rules: model.RuleSet
    old: model.Declaration | None
    new_rules: model.RuleSet
    new: model.Declaration | None
    originals: tuple[Change, ...] = ()  # Those of `new`, nearest first, each beside what stood for it in `old`.
    builds_on: bool = False  # `new` keeps `old` as an original, so nothing of `old` is removed.

    @property
    def subject(self) -> model.Declaration:
        subject = self.new or self.old
        assert subject
        return subject

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every part, the declaration itself first, and those that are removed last."""
        old = parts_of(self.old_rules, self.old) if self.old else None
        new = parts_of(self.new_rules, self.new) if self.new else None
        if not (old and new):
            return [Pair(None, part) for part in new.walk()] if new else [Pair(old, None)]
        if not self.builds_on:
            pairs = paired(old, new) + paired_rows(self.old_rules, old, self.new_rules, new)
            return sorted(pairs, key=lambda pair: pair.new is None)
        old.inner = [part for part in old.inner if part.kind in ("parameter", "case")]
        pairs = paired(old, new) + [Pair(None, part) for part in new.inner if part.kind == "row"]
        if isinstance(self.new, model.Formula | model.Fact):  # Its `original` is another, even if written alike.
            pairs[0].fields |= {"value"}
        return pairs

    @cached_property
    def differences(self) -> list[Pair]:
        """The parts that differ in any way, prose too."""
        if self.old == self.new and not self.builds_on:
            return []
        return [pair for pair in self.pairs if pair.fields or pair.alters]

    @property
    def alters(self) -> bool:
        """Whether a result can differ for it."""
        return any(pair.alters for change in (self, *self.originals) for pair in change.differences)


@dataclass(frozen=True)
class Comparison:
    old: model.RuleSet  # Both are without restatements.
    new: model.RuleSet
    changes: tuple[Change, ...]  # One for each declaration: in print order, then sheets, then those removed.


def compare(old: model.RuleSet, new: model.RuleSet) -> Comparison:
    old, new = without_restatements(old), without_restatements(new)
    before, after = _declared(old), _declared(new)
    changes = [_change(old, before.get(key), new, declaration) for key, declaration in after.items()]
    changes += [Change(old, declaration, new, None) for key, declaration in before.items() if key not in after]
    return Comparison(old, new, tuple(changes))


def house_rules(rules: model.RuleSet) -> dict[tuple[str, str], list[Pair]]:
    """By the identity of each declaration that differs from the game's, the parts that do, in its originals too."""
    if not (game := rules.game()):
        own = (each for each in rules.contents if any(rules.variant_of(node.span) for node in model.walk(each)))
        return {model.identity(each): Change(rules, None, rules, each).pairs for each in own}
    return {
        model.identity(change.subject): pairs
        for change in compare(game, rules).changes
        if (pairs := [pair for each in (change, *change.originals) for pair in each.differences])
    }


def _change(
    old_rules: model.RuleSet, old: model.Declaration | None, rules: model.RuleSet, new: model.Declaration
) -> Change:
    """Where the new has more originals than the old, the nearest are new, and the rest are the old and its own."""
    theirs, ours = chain_of(old_rules, old), chain_of(rules, new)
    more = len(ours) - len(theirs)
    earlier = [*[None] * (more - 1), old, *theirs] if more > 0 else theirs
    originals = tuple(Change(old_rules, was, rules, now) for was, now in zip(earlier, ours, strict=False))
    return Change(old_rules, old, rules, new, originals, more > 0)


def _declared(rules: model.RuleSet) -> dict[object, model.Declaration]:
    """Sections can share a title, so those are counted."""
    counts: Counter[tuple[str, str]] = Counter()
    found: dict[object, model.Declaration] = {}
    for declaration in (*rules.contents, *rules.sheets.values()):
        counts[key := model.identity(declaration)] += 1
        found[key, counts[key]] = declaration
    return found
