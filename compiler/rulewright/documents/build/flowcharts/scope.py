"""The values that an expression can have where it stands, so that no arrow is drawn for one that it cannot.

Whole numbers, members and yes/no are followed, as the keys of a table. What is not known may be anything.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from math import inf

from rulewright import model
from rulewright.model import EVERY_KEY, KeySet, key_set, keys_in_both, keys_outside, keys_without
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import RuleError
from rulewright.wording.values import bare

_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=", "in", "not in")
KEYED = ("whole", "choice", "yes/no")


@dataclass(frozen=True)
class Comparison:
    subject: model.Expression
    keys: KeySet | None  # The values that pass, if those are fixed.


@dataclass(frozen=True)
class Scope:
    rules: model.RuleSet
    ranges: dict[tuple[str, bool], KeySet] = field(default_factory=dict)  # By name, and whether it is a fact.
    rolled: frozenset[str] = frozenset()  # The names that hold what dice have given.

    def entering(self, item: model.Callable, call: model.Call | None = None) -> Scope:
        """The scope inside an item. Without a call, it may have been given anything."""
        ranges = {name: keys for name, keys in self.ranges.items() if name[1]}
        if call:
            outside = Scope(self.rules)
            ranges |= {(s.name, s.is_fact): outside.keys(s.default) for s in item.parameters if s.default}
            ranges |= {(given.name, given.is_fact): self.keys(given.value) for given in call.arguments}
        rolled = frozenset(given.name for given in (call.arguments if call else ()) if self.is_rolled(given.value))
        if not isinstance(item, model.Procedure):
            return Scope(self.rules, ranges, rolled)
        sets = [node for node in model.walk(*item.body) if isinstance(node, model.Assign)]
        times = Counter(node.name for node in sets)
        variables = (node.variable for node in model.walk(*item.body) if isinstance(node, model.Loop))
        changing = {node.name for node in variables if isinstance(node, model.Local | model.FactValue)}
        kept = {key: keys for key, keys in ranges.items() if key[0] not in times and key[0] not in changing}
        inner = Scope(self.rules, kept, rolled | {node.name for node in sets if self.rules.usage.of(node).rolls})
        changing |= {slot.name for slot in (*item.parameters, *item.results)}
        for node in sets:
            if times[node.name] == 1 and node.name not in changing:
                inner.ranges[node.name, node.is_fact] = inner.keys(node.value)
        return inner

    def is_rolled(self, *nodes: model.Expression) -> bool:
        """Whether they roll, or read what has just been rolled."""
        reads = (part.name for part in model.walk(*nodes) if isinstance(part, model.Local))
        return self.rules.usage.of(*nodes).rolls or not self.rolled.isdisjoint(reads)

    def keys(self, expression: model.Expression) -> KeySet:
        node = self.fixed(expression)
        if node.type.kind not in KEYED:
            return EVERY_KEY
        every = self._every(node.type)
        return keys_in_both(self._narrowed(node), every) or every

    def _narrowed(self, node: model.Expression) -> KeySet:
        match node:
            case model.Constant(value=model.Member(position=key) | int(key)):
                return between(key, key)
            case model.Local() | model.FactValue():
                if (keys := self.ranges.get((node.name, isinstance(node, model.FactValue)))) is not None:
                    return keys
            case model.Cases():
                return key_set(each for case in node.cases for each in self.keys(case.value))
            case model.Roll() if isinstance(dice := getattr(self.fixed(node.dice), "value", None), Dice):
                return _totals(dice)
            case model.Unary(operator="-"):
                low, high = ends(self.keys(node.value))
                return between(-high, -low)
            case model.Binary(operator="+" | "-"):
                (low, high), (least, most) = ends(self.keys(node.left)), ends(self.keys(node.right))
                return between(low + least, high + most) if node.operator == "+" else between(low - most, high - least)
        return EVERY_KEY

    def _every(self, type: model.Type) -> KeySet:
        if type.kind == "choice":
            return between(0, len(self.rules.choices[type.name].members) - 1)
        return between(0, 1) if type.kind == "yes/no" else EVERY_KEY

    def fixed(self, expression: model.Expression) -> model.Expression:
        """The value of a named constant, and any other expression as it is."""
        node = bare(expression)
        item = self.rules.items[node.item] if isinstance(node, model.Call) else None
        return bare(item.constant) if isinstance(item, model.Formula) and item.constant else node

    def truth(self, test: model.Expression) -> bool | None:
        """How a test must come out, or None if it can go either way."""
        node = self.fixed(test)
        if isinstance(node, model.Unary):
            return None if (inner := self.truth(node.value)) is None else not inner
        if isinstance(node, model.Binary) and node.operator in ("and", "or"):
            sides, decisive = {self.truth(node.left), self.truth(node.right)}, node.operator == "or"
            return decisive if decisive in sides else None if None in sides else not decisive
        found = self.comparison(node) or Comparison(node, between(1, 1))
        if found.keys is None or found.subject.type.optional:
            return None
        possible = self.keys(found.subject)
        return False if not keys_in_both(possible, found.keys) else None if keys_without(possible, found.keys) else True

    def comparison(self, test: model.Expression) -> Comparison | None:
        """A test as a question about one subject, if it is that."""
        node = bare(test)
        if isinstance(node, model.Binary) and node.operator in ("and", "or"):
            left, right = self.comparison(node.left), self.comparison(node.right)
            if not (left and right and left.keys and right.keys) or left.subject != right.subject:
                return None
            keys = keys_in_both(left.keys, right.keys) if node.operator == "and" else key_set(left.keys + right.keys)
            return None if self.rules.usage.of(left.subject).rolls else Comparison(left.subject, keys)
        if not (isinstance(node, model.Binary) and node.operator in _COMPARISONS):
            return None
        subject, is_denied = bare(node.left), node.operator in ("!=", "not in")
        is_keyed = subject.type.kind in KEYED and not (is_denied and subject.type.optional)
        named = self._named(node.right) if is_keyed else None
        if not named:
            return Comparison(subject, None)
        low, high = ends(named)
        sides = {"<": (-inf, low - 1), "<=": (-inf, low), ">": (high + 1, inf), ">=": (high, inf)}
        if node.operator in sides:
            return Comparison(subject, between(*sides[node.operator]))
        return Comparison(subject, keys_outside(named) if is_denied else named)

    def _named(self, expression: model.Expression) -> KeySet | None:
        """The one value, or the list or range of them, that an expression always is."""
        node = self.fixed(expression)
        if isinstance(node, model.ListOf):
            items = [self._named(item) for item in node.items]
            return key_set(each for item in items for each in item or ()) if all(items) else None
        if isinstance(node, model.Range):
            first, last = (self._named(end) if end else EVERY_KEY for end in (node.low, node.high))
            return between(ends(first)[0], ends(last)[1]) if first and last else None
        low, high = ends(keys := self.keys(node))
        return keys if low == high and not node.type.optional else None


def between(low: float, high: float) -> KeySet:
    return key_set([model.Interval((low, 0), (high + 1, 0))])


def ends(keys: KeySet) -> tuple[float, float]:
    """The least and the greatest of some whole keys."""
    low, high = (keys[0].low[0], keys[-1].high[0] - 1) if keys else (-inf, inf)
    return (low if isinstance(low, float) else int(low)), (high if isinstance(high, float) else int(high))


def _totals(dice: Dice) -> KeySet:
    def end(name: str, otherwise: float) -> float:
        try:
            return int(getattr(dice, name))
        except RuleError:  # Exploding dice have no end.
            return otherwise

    return between(end("minimum", -inf), end("maximum", inf))
