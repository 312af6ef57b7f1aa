"""Runs one try of an item in a private, watched package, drawing each fact and each throw only when it is needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from random import Random
from traceback import walk_tb
from types import ModuleType
from typing import Any, NamedTuple

from rulewright import model
from rulewright.play.needs import is_rolled
from rulewright.probing.sites import WATCH, Sites
from rulewright.probing.throws import FAIR, biased
from rulewright.probing.watch import TooLong, Watch, sites_of
from rulewright.python.loading import passing
from rulewright.python.module import Package
from rulewright.runtime import inputs
from rulewright.runtime.dice import Dice, Group
from rulewright.runtime.errors import Forbidden, LimitError, MissingFact, RuleError
from rulewright.runtime.situations import BaseSituation, counted, weigh
from rulewright.runtime.values import ABSENT

Subject = model.Slot | model.Fact
Draw = Callable[[Subject], Any]  # Gives a value for what a case does not, or ABSENT.

ENDLESS = "endless"

_WORK_OF_A_TRY = 60
_MOST_BIASED_THROWS = 60  # After these the dice are fair, so that a loop which waits for a throw ends.


class Case(NamedTuple):
    """A situation. A throw that `rolls` lacks, or that its dice cannot show, comes from `seed` and `temper`."""

    item: model.Callable
    given: Mapping[str, Any] = {}
    rolls: tuple[int, ...] = ()
    seed: int = 0
    temper: int = FAIR


class Fault(NamedTuple):
    """What tells one hole from another."""

    site: int
    cause: str


@dataclass
class Outcome:
    case: Case  # With just the facts that were read, and all the throws.
    read: list[Subject] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)  # The dice of each throw.
    seen: dict[int, model.Number] = field(default_factory=dict)
    work: int = 0
    value: Any = None
    error: Exception | None = None
    fault: Fault | None = None


@contextmanager
def bench_for(rules: model.RuleSet) -> Iterator[Bench]:
    sites = Sites(rules)
    package = Package(rules, is_quick=False, lowering=sites)
    with passing(package) as module:
        yield Bench(sites, package, module)


class Bench:
    def __init__(self, sites: Sites, package: Package, module: ModuleType) -> None:
        self.rules, self.sites, self.work = sites.rules, sites, 0
        self._module, self._names, self._watch = module, package.names, Watch()
        self._reader = import_module(f"{module.__name__}._inputs").read
        self._facts = {self._names.fact(name): fact for name, fact in self.rules.facts.items()}
        self._parameters = {key: parameters_of(item) for key, item in self.rules.items.items()}
        self._checked: dict[str, Any] = {}
        self._rng = Random()
        code = import_module(f"{module.__name__}._rules")
        vars(code)[package.data(WATCH)] = self._watch
        for name, fact in self._facts.items():
            setattr(code.Situation, name, _Lazy(self, name, fact, vars(code.Situation)[name]))
        vars(code).update(weigh=self._weigh, counted=self._counted)
        code.Situation.roll = _roll
        code.Situation._throw = lambda s, group, purpose, singly=False: self._throw(s, group, singly)

    def run(self, case: Case, draw: Draw = lambda _: ABSENT) -> Outcome:
        """A fact that turns out to be missing is asked of `draw` once more, as one with no default."""
        for _ in range(12):
            outcome = self._once(case, draw)
            fact = self._facts.get(outcome.error.name) if isinstance(outcome.error, MissingFact) else None
            value = draw(model.Slot(fact.span, fact.name, "", fact.type.required)) if fact and fact.default else ABSENT
            if not fact or value is ABSENT:
                break
            case = outcome.case._replace(given={**outcome.case.given, fact.name: value})
        return outcome

    def _once(self, case: Case, draw: Draw) -> Outcome:
        item, watch = case.item, self._watch
        self._case, self._draw, self._is_seeded = case, draw, False
        self._given: dict[str, Any] = {}
        self._thrown: list[int] = []
        self._outcome = outcome = Outcome(case)
        self._checked.clear()
        watch.start()
        arguments = {}
        for slot in self._parameters[item.key]:
            if slot.name in self.rules.facts:  # It only shares the name, so a command cannot give the fact.
                self._checked[self._names.fact(slot.name)] = ABSENT
            if (value := self._value(slot)) is not ABSENT:
                arguments[self._names.parameter(item, slot.name)] = value
        try:
            if any(not slot.default and slot.name not in self._given for slot in self._parameters[item.key]):
                raise MissingFact("", "", "")
            outcome.value = getattr(self._module, self._names.item(item.name))(**arguments)
        except (RuleError, TooLong) as error:
            outcome.fault = self._fault(item, error)
            outcome.error = error.with_traceback(None)
        watch.seen[self.sites.number(item)] = 0
        outcome.case, outcome.seen = case._replace(given=self._given, rolls=tuple(self._thrown)), watch.seen
        outcome.work = _WORK_OF_A_TRY + watch.work
        self.work += outcome.work
        return outcome

    def _value(self, subject: Subject) -> Any:
        given = self._case.given
        value = given[subject.name] if subject.name in given else self._draw(subject)
        self._outcome.read.append(subject)
        self._watch.work += 12 if isinstance(value, dict | tuple) else 2
        if value is not ABSENT:
            self._given[subject.name] = value
        return value

    def fact(self, name: str, fact: model.Fact) -> Any:
        if name not in self._checked:
            value = self._value(fact)
            self._checked[name] = value if value is ABSENT else self._reader(name, value)
        return self._checked[name]

    def _throw(self, s: BaseSituation, group: Group, singly: bool) -> int:
        case, place = self._case, len(self._thrown)
        if place < len(case.rolls) and group.can_show(case.rolls[place]):
            total: int | None = case.rolls[place]
        else:
            if not self._is_seeded:
                self._rng.seed(case.seed)
                self._is_seeded = True
            total = biased(group, case.temper, self._thrown, self._rng) if place < _MOST_BIASED_THROWS else None
        if total is None:
            s._rng, s._thrown = self._rng, self._thrown
            total = BaseSituation._throw(s, group, "", singly)
        else:
            self._thrown.append(total)
        self._watch.work += 3 + group.number // 2
        self._outcome.groups.append(group)
        return total

    def _weigh(self, s: BaseSituation, value: Any, times: int = 1) -> None:
        """Copying a long list is work too."""
        self._watch.work += len(value) >> 4 if type(value) is tuple else 0
        weigh(s, value, times)

    def _counted(self, steps: int, function: Callable[..., Any], s: BaseSituation, /, *arguments: Any) -> Any:
        """Deep calls are slow, and a rule that calls itself twice makes very many."""
        self._watch.work += 5 + 2 * (s._work.depth if s._work else 0)
        return counted(steps, function, s, *arguments)

    def _fault(self, item: model.Callable, error: Exception) -> Fault | None:
        *_, (frame, line) = walk_tb(error.__traceback__)
        if isinstance(error, Forbidden | MissingFact) or frame.f_code.co_filename == inputs.__file__:
            return None
        sites = [*sites_of(error), self.sites.number(item)]
        if isinstance(error, TooLong | LimitError):
            loop, passes = max(self._watch.passes.items(), key=lambda pair: pair[1], default=(0, 0))
            repeated = [site for site, times in Counter(sites).items() if times > 10]
            if repeated or passes > 100 or isinstance(error, TooLong):
                return Fault(min(repeated) if repeated else loop if passes else sites[-1], ENDLESS)
        # A key that a table lacks is the fault of the line that passed it.
        is_passed = isinstance(self.sites.nodes[sites[0]], model.Table) and len(sites) > 2
        return Fault(sites[is_passed], f"{frame.f_code.co_name} {line}")


def parameters_of(item: model.Callable) -> list[model.Slot]:
    """Those that are not facts. A roll table's total is always left to its dice."""
    return [slot for slot in item.parameters if not (slot.is_fact or is_rolled(item, slot))]


class _Lazy:
    """Stands for a fact in the class of situations, where a value that the rules have set hides it."""

    def __init__(self, bench: Bench, name: str, fact: model.Fact, usual: Any) -> None:
        self._bench, self._name, self._fact, self._usual = bench, name, fact, usual
        self._work_out = getattr(usual, "__get__", None)

    def __get__(self, s: object, owner: type) -> Any:
        if (value := self._bench.fact(self._name, self._fact)) is not ABSENT:
            return value
        return self._work_out(s, owner) if self._work_out else self._usual


def _roll(s: BaseSituation, dice: Dice, purpose: str) -> int:
    return dice.bonus + sum(group.scale * s._throw(group, purpose) for group in dice.groups if group.number)
