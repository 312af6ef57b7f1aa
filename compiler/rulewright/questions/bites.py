"""Where a variant bites: searches for the situations in which it changes an answer most, and for the simplest.

The search moves one thing at a time, then several at random with most weight on what the changed parts read, and then
climbs from the best that it has. It counts situations and steps, so it always gives the same answer.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import Any, NamedTuple

from rulewright import model
from rulewright.model.changes import compare
from rulewright.play import Answer, InputError
from rulewright.play.enquiries import amount_of, outcomes_of
from rulewright.play.game import Place
from rulewright.questions.asking import Asking
from rulewright.questions.findings import Cell, Figure, Findings
from rulewright.questions.moves import Lever, levers, steps_of, text_of, within
from rulewright.runtime.dice import Dice
from rulewright.runtime.errors import MissingFact, RuleError
from rulewright.runtime.values import ABSENT
from rulewright.wording.values import bare

_MOST_TRIES = 3_000
_MOST_STEPS = 30_000_000
_STEPS_PER_FACT = 60  # What checking a situation costs, beside working it out.
_MOST_NUMBERS = 16
_MOST_SHOWN = 5
_PLAUSIBLE = 10

Moves = Mapping[str, str]


class _Bite(NamedTuple):
    moves: Moves  # With whatever had to be filled in.
    answers: Sequence[Answer]
    size: Fraction  # How far the mean or the chance moves.
    shift: Fraction  # How much chance goes to other outcomes. It is 1 where only one side refuses.

    @property
    def rank(self) -> tuple[Fraction, Fraction]:
        return self.size, self.shift


def where(asking: Asking) -> Findings:
    asking.require_one_result("Where a variant bites")
    search = _Search(asking)
    search.run()
    bites = [bite for bite in search.tried.values() if bite and bite.shift]
    most: list[_Bite] = []
    for bite in sorted(bites, key=lambda bite: (-bite.size, -bite.shift, len(bite.moves)))[: 4 * _MOST_SHOWN]:
        plain = search.simplified(bite, keeps_size=True)
        if len(most) < _MOST_SHOWN and all(plain.moves != other.moves for other in most):
            most.append(plain)
    fewest = sorted(bites, key=search.complexity)[:3]
    simplest = min((search.simplified(bite, keeps_size=False) for bite in fewest), key=search.complexity, default=None)
    rows = [*(("most", bite) for bite in sorted(most, key=lambda bite: bite.rank, reverse=True))]
    cells = [[kind, *_cells(asking, bite)] for kind, bite in (*rows, ("simplest", simplest)) if bite]
    answered = sum(bite is not None for bite in search.tried.values())
    base, variant = (game.rules.title for game in asking.enquiry.games)
    effort = f"{answered:,} situation{'s' * (answered != 1)}, moving {len(search.values):,} of its facts"
    remarks = [f"Looked at {effort}. Others may differ more." if bites else f"No difference was found in {effort}."]
    if not answered:
        raise search.failure or InputError(
            "The rules refuse every situation that was tried.", "Give facts that they allow."
        )
    data = {**asking.heading_json(), "tries": answered, "most": [_json(asking, bite) for _, bite in rows]}
    data["simplest"] = simplest and _json(asking, simplest)
    title = f"{asking.target.title}, where {variant} differs from {base}"
    return Findings(title, ["kind", "situation", "base", "variant", "difference"], cells, remarks, data)


def _cells(asking: Asking, bite: _Bite) -> list[Cell]:
    situation = " ".join(f"{key}={text.replace(' ', '')}" for key, text in sorted(bite.moves.items())) or "as given"
    sides: list[Cell] = [
        "not allowed" if a.refusal else asking.cell(asking.figure(a)) if asking.has_figure else "" for a in bite.answers
    ]
    if any(answer.refusal for answer in bite.answers):
        return [situation, *(side or "allowed" for side in sides), ""]
    if asking.has_figure:
        old, new = map(asking.figure, bite.answers)
        return [situation, *sides, asking.cell(new - old, True) if bite.size else "same mean, other odds"]
    old_odds, new_odds = (answer.odds for answer in bite.answers)
    value = max(outcomes_of(bite.answers), key=lambda value: new_odds[value] - old_odds[value])
    sides = [f"{text_of(value)} {Figure(odds[value], True)}" for odds in (old_odds, new_odds)]
    return [situation, *sides, Figure(new_odds[value] - old_odds[value], True, True)]


def _json(asking: Asking, bite: _Bite) -> dict[str, Any]:
    old, new = (
        answer.as_json() | ({"value": str(asking.figure(answer))} if asking.has_figure and not answer.refusal else {})
        for answer in bite.answers
    )
    return {"situation": dict(bite.moves), "base": old, "variant": new, "size": str(bite.size)}


class _Search:
    def __init__(self, asking: Asking) -> None:
        self.asking, self.rng = asking, random.Random(0)
        enquiry, game, item = asking.enquiry, asking.game, asking.target.item
        enquiry.approximation, enquiry.is_lenient = None, False
        enquiry.budget = min(enquiry.budget, _MOST_STEPS // 10)
        self.tried: dict[frozenset[tuple[str, str]], _Bite | None] = {}
        self.failure: RuleError | None = None
        self.swept = dict(enquiry.sweeps(item.name).values())
        given = [enquiry.place(item.name, setting.key)[1].key for setting in enquiry.settings]
        self.marks = _marks([each.rules for each in enquiry.games])
        self.usual: dict[str, str] = {key: texts[0] for key, texts in self.swept.items()}
        self._bite({})  # This fills in what must be given.
        known = self._checked()
        free = [
            lever
            for lever in levers(game, item, known)
            if not any(f"{lever.key}.".startswith(f"{key}.") for key in given)
        ]
        self.now = {lever.key: "" if lever.now is ABSENT else text_of(lever.now) for lever in free} | self.usual
        self.values = {lever.key: found for lever in free if (found := self._values(lever))} | self.swept
        read = _read_by_changes(*(each.rules for each in enquiry.games))
        self.likely = [key for key in self.values if key in self.swept or key.partition(".")[0] in read]

    def run(self) -> None:
        """Each stage may spend up to its share."""
        others = [key for key in self.values if key not in self.likely]
        singles = ({key: text} for key in (*self.likely, *others) for text in self.values[key])
        every = product(*([None, *self.values[key]] for key in self.likely))
        together = ({k: text for k, text in zip(self.likely, texts, strict=True) if text} for texts in every)
        for share, stage in ((0.35, singles), (0.5, islice(together, 600)), (0.75, self._at_random())):
            for moves in stage:
                if self._is_spent(share):
                    break
                self._bite(moves)
        top = None
        while (better := max(filter(None, self.tried.values()), key=lambda b: b.rank, default=None)) is not top:
            top = start = better
            for key in (*self.likely, *others) if start and start.shift else ():
                for text in self.values[key]:
                    if start and not self._is_spent(1) and (bite := self._bite({**start.moves, key: text})):
                        start = max(start, bite, key=lambda each: each.rank)

    def simplified(self, bite: _Bite, keeps_size: bool) -> _Bite:
        """Without each move that it can spare, and with each number as near as it can be to the usual."""
        for key in list(bite.moves):
            if key not in bite.moves:
                continue
            rest = {other: text for other, text in bite.moves.items() if other != key}
            options = self.values.get(key, [])
            nearer = options[: options.index(bite.moves[key])] if bite.moves[key] in options else []
            for moves in (rest, *({**bite.moves, key: text} for text in nearer[:_MOST_NUMBERS])):
                found = self._bite(moves)
                if found and found.shift and (not keeps_size or found.rank >= bite.rank):
                    bite = found
                    break
        return bite

    def complexity(self, bite: _Bite) -> tuple[int, int]:
        moved = {key: text for key, text in bite.moves.items() if text != self.now.get(key, text)}
        return len(moved), sum(self.values[k].index(text) for k, text in moved.items() if text in self.values[k])

    def _is_spent(self, share: float) -> bool:
        steps = self.asking.enquiry.spent + len(self.tried) * len(self.values) * _STEPS_PER_FACT
        return len(self.tried) > share * _MOST_TRIES or steps > share * _MOST_STEPS

    def _at_random(self) -> Iterator[Moves]:
        keys, rng = list(self.values), self.rng
        for _ in range(_MOST_TRIES if keys else 0):
            some = rng.sample(self.likely, rng.randint(0, min(len(self.likely), 6)))
            some += rng.sample(keys, rng.randint(1, min(len(keys), 4)))
            yield {key: rng.choice(self.values[key]) for key in some}

    def _checked(self) -> dict[str, Any]:
        try:
            return self.asking.answers(self.usual)[0]
        except RuleError:
            return {}

    def _bite(self, moves: Moves) -> _Bite | None:
        """None where neither side has an answer. A fact that turns out to be needed is given a plausible value."""
        if (key := frozenset(moves.items())) not in self.tried:
            whole = {**self.usual, **moves}
            found = self.asking.tried(whole)
            while isinstance(found, MissingFact) and found.name not in whole and (text := self._filler(found.name)):
                whole[found.name] = text
                self.usual |= {} if moves else {found.name: text}
                found = self.asking.tried(whole)
            if isinstance(found, RuleError):
                self.failure = self.failure or found
            self.tried[key] = None if isinstance(found, RuleError) else self._sized(whole, found)
        return self.tried[key]

    def _sized(self, moves: Moves, answers: Sequence[Answer]) -> _Bite | None:
        old, new = answers
        if old.refusal or new.refusal:
            return None if old.refusal and new.refusal else _Bite(moves, answers, Fraction(), Fraction(1))
        shift = sum((abs(new.odds[value] - old.odds[value]) for value in outcomes_of(answers)), Fraction()) / 2
        # What is cut off from odds that have no end is no difference.
        shift = shift if shift > old.odds.unresolved + new.odds.unresolved else Fraction()
        size = abs(self.asking.figure(new) - self.asking.figure(old)) if self.asking.has_figure and shift else shift
        return _Bite(moves, answers, size, shift)

    def _filler(self, key: str) -> str:
        try:
            _, place = self.asking.enquiry.place(self.asking.target.item.name, key)
        except InputError:
            return ""
        return next(iter(self._values(Lever(place, ABSENT))), "")

    def _values(self, lever: Lever) -> list[str]:
        """The nearest to the usual come first."""
        type, now = lever.place.type, lever.now
        if type.kind == "dice":
            dice = ["2d6", "1d6", "3d6", "6d6"] if not isinstance(now, Dice) else [str(now + n) for n in (1, -1, 4, -4)]
            return dice
        if not type.is_numeric:
            return steps_of(self.asking.game, lever)
        start = Fraction(_PLAUSIBLE) if now in (ABSENT, None) else amount_of(now)
        marks = sorted({mark + step for mark in self._marks_of(lever.place) for step in (-1, 0, 1)})
        marks = marks[:: 1 + len(marks) // (2 * _MOST_NUMBERS)]
        ends = [Fraction(end) for end in (type.low, type.high) if end is not None]
        near = [start + step for step in (0, 1, -1, 2, -2, 4, -4, 8, -8)]
        if type.low is None and start >= 0 and not any(mark < -1 for mark in marks):
            near, marks = ([n for n in each if n >= (0 if start else -2)] for each in (near, marks))
        texts = within(type, sorted({*near, *marks, *ends}, key=lambda number: (abs(number - start), -number)))
        return texts if now in (ABSENT, None) else [text for text in texts if text not in within(type, [start])]

    def _marks_of(self, place: Place) -> Iterator[Fraction]:
        for amount, unit in self.marks.get(str(place.path[-1]) if place.path else place.root.name, ()):
            if bool(unit) == bool(place.type.unit) and (not unit or unit.kind == getattr(place.type.unit, "kind", "")):
                yield Fraction(amount) * (unit.factor_to(place.type.unit) if unit else 1)


def _marks(sides: Sequence[model.RuleSet]) -> dict[str, list[tuple[Any, Any]]]:
    """By the name of a fact, parameter or field: the amounts that the rules compare it with, each with its unit."""
    found: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
    for rules in sides:
        for node in model.walk(*rules.items.values(), *rules.facts.values()):
            pairs: list[tuple[model.Node, list[tuple[Any, Any]]]] = []
            if isinstance(node, model.Binary) and node.operator not in ("and", "or", "+", "-", "*"):
                pairs = [(node.left, _amounts(rules, node.right)), (node.right, _amounts(rules, node.left))]
            elif isinstance(node, model.Call) and isinstance(table := rules.items[node.item], model.Table):
                given = {argument.name: argument.value for argument in node.arguments}
                for at, key in enumerate(table.keys):
                    slot = key.parameter
                    ends: Iterator[Any] = (end[0] for row in table.rows for span in row.keys[at].keys for end in span)
                    amounts = [(end, slot.type.unit) for end in ends if slot.type.is_numeric and abs(end) < 10**6]
                    pairs.append((given.get(slot.name) or model.FactValue(slot.span, slot.type, slot.name), amounts))
            for subject, amounts in (pair for pair in pairs if pair[1]):
                names = {getattr(part, "name", "") for part in model.walk(subject)}
                for name in names.union(rules.usage.of(subject).facts):
                    found[name] += amounts
    return found


def _amounts(rules: model.RuleSet, node: model.Expression) -> list[tuple[Any, Any]]:
    parts = model.parts(node) if isinstance(bare(node), model.Range | model.ListOf) else [node]
    constants = (model.constant_of(part, rules.items) for part in parts if isinstance(part, model.Expression))
    return [
        (c.value, c.type.unit)
        for c in constants
        if isinstance(c, model.Constant) and c.type.is_numeric and c.value is not None
    ]


def _read_by_changes(old: model.RuleSet, new: model.RuleSet) -> set[str]:
    """The facts that the parts which differ read, and those read beside a mention of a declaration that differs."""
    read: set[str] = set()
    changes = [change for change in compare(old, new).changes if any(pair.alters for pair in change.pairs)]
    names = {change.subject.name for change in changes}
    for change in changes:
        for pair in (pair for pair in change.pairs if pair.alters):
            for rules, part in ((old, pair.old), (new, pair.new)):
                read.update(rules.usage.of(part.node).facts if part else ())
        read.update(slot.name for slot in getattr(change.subject, "parameters", ()))
    for node in model.walk(*new.items.values()):
        if isinstance(node, model.Line | model.Case) and any(getattr(n, "item", "") in names for n in model.walk(node)):
            read.update(new.usage.of(node).facts)
    return read | names
