"""Finds the parts of a function that do not hang on the dice thrown before them, and makes each a function.

A part's odds are worked out once, apart from all else that is in play, and only its results are carried on. They are
also remembered by the facts that the part reads, which is how the points of a sweep share their work.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.nodes import SITUATION, Call, Statement, Var, op
from rulewright.ir.odds.needs import Needed, is_always, is_drawn, plain, steps_in
from rulewright.ir.odds.tallies import totals_of

# Given a role, a body, its inputs and its results, makes a function and gives a call of it.
Outline = Callable[[str, Sequence[Statement], Sequence[Var], Sequence[Var]], Call]

_MOST_STEPS_ON_VARYING = 6


def sunk(
    body: Sequence[Statement], functions: ir.Functions, varying: AbstractSet[str] = frozenset()
) -> list[Statement]:
    """Puts off each statement that hangs on no earlier dice until it is needed, so that it stands beside its user."""
    done: list[Statement] = []
    waiting: list[tuple[Statement, set[str], set[str]]] = []
    varying = set(varying)

    def release(reads: AbstractSet[str], writes: AbstractSet[str], upto: int) -> None:
        for place, (statement, its_reads, its_writes) in enumerate(waiting[:upto]):
            if place not in released and (its_writes & (reads | writes) or its_reads & writes):
                released.add(place)
                release(its_reads, its_writes, place)
                emit(statement)

    def emit(statement: Statement) -> None:
        is_loop = isinstance(statement, ir.For | ir.While)
        inner = varying | ir.writes([statement]).keys() if is_loop else varying
        blocks = [sunk(block, functions, inner) for block in (statement.body, statement.otherwise)]
        done.append(ir.with_parts(statement, body=blocks[0], otherwise=blocks[1]))
        _note_varying(statement, functions, varying)

    released: set[int] = set()
    for statement in body:
        reads, writes = {*ir.reads([statement])}, {*ir.writes([statement])}
        stays = any(
            isinstance(each, ir.Return | ir.While) or is_always(each.value, functions)
            for each in ir.statements_in([statement])
        )
        unsettled = {name for place, (*_, names) in enumerate(waiting) if place not in released for name in names}
        if stays or (reads - unsettled) & varying:
            release(reads, writes, len(waiting))
            emit(statement)
        else:
            waiting.append((statement, reads, writes))
    for place in reversed(range(len(waiting))) if not ir.ends(done) else ():
        release(frozenset(), waiting[place][2], place + 1)
    return done


def _note_varying(statement: Statement, functions: ir.Functions, varying: set[str]) -> None:
    is_random = any(is_drawn(each, functions) for each in ir.statements_in([statement]))
    if is_random or not varying.isdisjoint(ir.reads([statement])):
        varying.update(ir.writes([statement]))
    elif isinstance(statement, ir.Set):
        varying.difference_update(ir.writes([statement]))


def with_tallies(steps: Sequence[Needed], functions: ir.Functions, outline: Outline) -> list[Statement]:
    """Each loop that only tallies becomes one draw, of the sums of a function that is one pass."""
    body: list[Statement] = []
    for step in steps:
        loop = step.statement
        totals = totals_of(step) if isinstance(loop, ir.For) else None
        is_random = totals and any(is_drawn(each.statement, functions) for each in steps_in(step.body))
        if not totals or not is_random or not ir.variables(loop.target).keys().isdisjoint(step.body[0].before.live):
            inner = [with_tallies(block, functions, outline) for block in (step.body, step.otherwise)]
            body.append(ir.with_parts(loop, body=inner[0], otherwise=inner[1]))
            continue
        once = [*(ir.Set(ir.whole(0), total) for total in totals), *plain(step.body)]
        inputs = [v for n, v in ir.reads(once).items() if n in step.head and n not in ir.writes(once)]
        if ir.name_of(loop.value) == "range":
            low, high = loop.value.args
            times = (
                high if low == ir.whole(1) else op("add", high.type, op("subtract", high.type, high, low), ir.whole(1))
            )
        else:
            times = op("length", model.WHOLE, loop.value)
        added = [Var(f"added#{total.name}", total.type) for total in totals]
        body.append(ir.Set(op("repeated", model.UNKNOWN, outline("pass", once, inputs, totals), times), ir.row(*added)))
        body += (ir.Set(op("add", total.type, total, more), total) for total, more in zip(totals, added, strict=True))
    return body


class Parts:
    def __init__(self, function: ir.Function, functions: ir.Functions, outline: Outline) -> None:
        self.function, self.functions, self.outline = function, functions, outline

    def of(
        self, steps: Sequence[Needed], varying: AbstractSet[str] = frozenset(), is_top: bool = True
    ) -> list[Statement]:
        body: list[Statement] = []
        varying, place = set(varying), 0
        random = [
            n for n, step in enumerate(steps) if any(is_drawn(s.statement, self.functions) for s in steps_in([step]))
        ]
        while place < len(steps):
            end, inputs, results = (
                self._best_run(steps, place, varying) if random and place <= random[-1] else (0, [], [])
            )
            if end and not (is_top and place <= random[0] and random[-1] < end):
                body.append(ir.Set(self.outline("part", self.of(steps[place:end]), inputs, results), ir.row(*results)))
                place = end
            else:
                step, place = steps[place], place + 1
                inner = varying | ir.writes([step.statement]).keys() if step.head else varying
                blocks = [self.of(block, inner, False) for block in (step.body, step.otherwise)]
                body.append(ir.with_parts(step.statement, body=blocks[0], otherwise=blocks[1]))
            _note_varying(body[-1], self.functions, varying)
        return body

    def _best_run(self, steps: Sequence[Needed], start: int, varying: set[str]) -> tuple[int, list[Var], list[Var]]:
        """Where a part that starts here should end, with its inputs and results. The fewer results, the better.

        A part may read what varies only if it comes to a mere yes, no or member, as a roll against a score does.
        """
        best: tuple[int, list[Var], list[Var]] = 0, [], []
        live: Mapping[str, int] = steps[start].before.live
        named: dict[str, Var] = {}
        written: dict[str, Var] = {}
        random: set[str] = set()
        is_compound = False
        for end, step in enumerate(steps[start:], start + 1):
            inside = list(ir.statements_in([statement := step.plain]))
            if any(isinstance(each, ir.Return) or self._recurs(each) for each in inside) or ir.ends([statement]):
                break
            written |= ir.writes([statement])
            named |= ir.reads([statement]) | written
            _note_varying(statement, self.functions, random)
            inputs = [variable for name, variable in named.items() if name in live and variable != SITUATION]
            results = [variable for name, variable in written.items() if name in step.after.live]
            is_varying = any(variable.name in varying for variable in inputs)
            if (is_varying and end - start > _MOST_STEPS_ON_VARYING) or any(v.name not in random for v in results[4:]):
                break
            is_compound = is_compound or (bool(step.body) and any(is_drawn(each, self.functions) for each in inside))
            narrows = is_compound or not random <= step.after.live.keys()
            is_small = len(results) == 1 and results[0].type.kind in ("yes/no", "choice")
            is_fit = narrows and all(variable.name in random for variable in results) and (is_small or not is_varying)
            if is_fit and (not best[0] or len(results) <= len(best[2])):
                best = end, inputs, results
        return best

    def _recurs(self, statement: Statement) -> bool:
        call, cycle = statement.value, self.function.cycle
        return isinstance(call, Call) and cycle is not None and self.functions[call.function].cycle == cycle
