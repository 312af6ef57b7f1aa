"""Finds all that is read of the items of a draw, so that its odds need not tell apart hands which the rules cannot.

Four cards from 54 make 7.6 million hands, but only 3 if all that is asked is how many are jokers.

    hands(items, count, is_ordered, views...)   a draw. A view is a Lambda of one item, or nothing if it is unwanted
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import count

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.nodes import NONE, SITUATION, Call, Const, Expr, Lambda, Set, Statement, Var, op
from rulewright.ir.odds.needs import ALWAYS, Needed, Needs, steps_in
from rulewright.ir.odds.tallies import totals_of
from rulewright.ir.primitives import draws, may_refuse

ASKED = Var("asked#", model.WHOLE)  # What was wanted of the function, which a part of it takes as an input.

_IN_ANY_ORDER = ("sum", "highest", "lowest", "several_highest", "several_lowest", "union")
_MOST_ROUNDS = 5
_MOST_CALLS = 50

Bags = dict[str, Expr]  # For a list that holds something of each of some drawn items, that something.


def folded_draws(body: Sequence[Statement], parameters: Sequence[Var], functions: ir.Functions) -> Sequence[Statement]:
    if not any(ir.name_of(each.value) == "draw_from" for each in ir.statements_in(body)):
        return body
    steps, _ = Needs(functions).of(body)
    every = list(steps_in(steps))
    made: dict[int, Expr] = {}
    for number, step in enumerate(every):
        if ir.name_of(draw := step.statement.value) == "draw_from":
            # A view is taken at the draw, so it can read only what is settled by then, for every pass of a loop.
            start = next(n for n, outer in enumerate(every) if outer is step or _repeats(outer, step))
            later = ir.variables(*(each.statement.target for each in every[start:]))
            settled = ir.variables(*parameters, *(each.statement.target for each in every[:start])).keys() - later
            reader = _Reader(functions, Var(f"item#drawn{number}", draw.type.items))
            reader.settle(steps, step.statement.target, settled)
            views = (
                op("if", model.UNKNOWN, _asked(mask), Lambda((reader.item,), (view,)), NONE)
                for view, mask in reader.views.items()
            )
            made[id(draw)] = op("hands", draw.type, *draw.args[1:3], _asked(reader.ordered), *views)

    def changed(block: Sequence[Statement]) -> list[Statement]:
        return [
            ir.with_parts(s, value=made.get(id(s.value), s.value), body=changed(s.body), otherwise=changed(s.otherwise))
            for s in block
        ]

    return changed(body)


def _repeats(loop: Needed, step: Needed) -> bool:
    return isinstance(loop.statement, ir.For | ir.While) and any(each is step for each in steps_in(loop.body))


def _is_plain_sort(node: Expr) -> bool:
    """Whether it leaves no ties, which would keep the order drawn. Texts that differ only in case are tied."""
    return ir.name_of(node) == "in_order" and len(node.args) == 1 and node.type.items.kind != "text"


def _asked(mask: int) -> Expr:
    is_known = not mask or mask & ALWAYS
    return Const(bool(mask), model.YES_NO) if is_known else ir.test("wanted", ASKED, ir.whole(mask))


class _Reader:
    """Goes through a function with one draw in mind. `views` and `ordered` have the mask of the results that need each.

    Each method takes the `bags`, and the `items`: for a variable that stands for one drawn item, what it is of that.
    """

    def __init__(self, functions: ir.Functions, item: Var) -> None:
        self.functions, self.item = functions, item
        self.views: dict[Expr, int] = {}
        self.ordered = self.mask = 0
        self.settled: AbstractSet[str] = frozenset()
        self._calls = count()

    def settle(self, steps: Sequence[Needed], target: Expr, settled: AbstractSet[str]) -> None:
        """A list that is made from the hand may be read, in a loop, above the line that makes it."""
        self.settled = settled
        bags: Bags = dict.fromkeys(ir.variables(target), self.item)
        for _ in range(_MOST_ROUNDS):
            known = len(bags)
            self._block(steps, bags, {})
            if len(bags) == known:
                return
        self.views[self.item], self.ordered = ALWAYS, ALWAYS

    def _block(self, steps: Sequence[Needed], bags: Bags, items: Mapping[str, Expr], mask: int = 0) -> None:
        for step in steps:
            statement, inner = step.statement, items
            self.mask = mask or step.mask
            if isinstance(statement, ir.Return):
                for place, result in enumerate(statement.value.args):
                    self.mask = mask or 2 << place | step.mask & ALWAYS
                    self._read(result, bags, items)
            elif (bag := self._bag(statement.value, bags, items)) is None:
                pass
            elif isinstance(statement, Set) and isinstance(target := statement.target, Var):
                if bags.setdefault(target.name, bag) != bag:
                    self._escapes(bag)
            elif isinstance(statement, ir.For) and isinstance(target := statement.target, Var):
                if target.name in step.head or target.name in ir.writes(statement.body):
                    self._escapes(bag)
                else:
                    inner = {**items, target.name: bag}
                    self.ordered |= self.mask if totals_of(step) is None else 0
            else:
                self._escapes(bag)
            self._block(step.body, bags, inner, mask)
            self._block(step.otherwise, bags, items, mask)

    def _sees(self, view: Expr) -> None:
        if self.item.name in ir.variables(view):
            self.views[view] = self.views.get(view, 0) | self.mask

    def _escapes(self, bag: Expr) -> None:
        self._sees(bag)
        self.ordered |= self.mask

    def _read(self, node: Expr, bags: Bags, items: Mapping[str, Expr]) -> None:
        """For a value that is put to some use that we do not follow."""
        if (bag := self._bag(node, bags, items)) is not None:
            self._escapes(bag)

    def _view(self, node: Expr, items: Mapping[str, Expr]) -> Expr | None:
        """The node in terms of one item, if it reads nothing else that is unsettled."""
        free = ir.variables(node).keys() - self.settled
        if len(free) != 1 or not free <= items.keys() or type(node) is Lambda or draws(node, self.functions):
            return None
        return ir.substituted(node, items)

    def _bag(self, node: Expr, bags: Bags, items: Mapping[str, Expr]) -> Expr | None:
        """If a node is a list with something of each of some drawn items, that. Any other reading is noted."""
        if (view := self._view(node, items)) is not None:
            self._sees(view)
            return None
        if type(node) is Var or not node.args:
            return bags.get(node.name) if type(node) is Var else None
        name, first = ir.name_of(node), node.args[0]
        if name in ("map", "select", "count") and (bag := self._bag(first, bags, items)) is not None:
            return self._each(node, bag, bags, items)
        rest = node.args[name in ("map", "select", "count") :]
        found = {n: bag for n, part in enumerate(rest) if (bag := self._bag(part, bags, items)) is not None}
        if name == "paced":
            return found.get(1)
        if type(node) is Call and found and self._follows(node, found):
            return None
        for place, bag in found.items():
            if name in ("in", "not in") and place and ir.variables(first).keys() <= self.settled:
                self._sees(ir.test("=", bag, first))
            elif name in _IN_ANY_ORDER or (place and name in ("in", "not in", "without")) or _is_plain_sort(node):
                self._sees(bag)
            elif name != "length":
                self._escapes(bag)
        return None

    def _each(self, node: Expr, bag: Expr, bags: Bags, items: Mapping[str, Expr]) -> Expr | None:
        *tests, last = node.args[1:]
        assert isinstance(last, Lambda)
        items = {**items, last.parameters[0].name: bag}
        for test in tests:
            self._read(test.args[0], bags, items)
        is_own = ir.variables(last).keys() <= self.settled and ir.name_of(node) != "count"
        if is_own and (view := self._view(last.args[0], items)) is not None:
            self._sees(view if may_refuse(view, self.functions) else NONE)
            return view
        self._read(last.args[0], bags, items)
        return None if ir.name_of(node) == "count" else NONE

    def _follows(self, call: Call, found: Mapping[int, Expr]) -> bool:
        """Reads on in a function that is handed some bags, if it is plain enough."""
        callee = self.functions[call.function]
        if callee.effects.rolls or callee.cycle or next(self._calls) > _MOST_CALLS:
            return False
        passed = {callee.parameters[place].name: bag for place, bag in found.items()}
        if SITUATION.name in passed or not passed.keys().isdisjoint(ir.writes(callee.body)):
            return False
        settled, mask, self.settled = self.settled, self.mask, frozenset()
        for statement in ir.statements_in(callee.body):
            self._read(statement.value, passed, {})
        self.settled, self.mask = settled, mask
        return True
