"""Finds the decisions that an expression leaves to other items, and draws them in place.

Under a note only outcomes are drawn: a roll on a table, a table or a formula that turns a number into a member or a
text, and a procedure that holds one of those or a decision by dice.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from rulewright import model
from rulewright.documents.build.entries import Writer
from rulewright.documents.build.flowcharts.chart import Body, Box, Detail, Fork, Frame, decides
from rulewright.documents.build.flowcharts.questions import Asker
from rulewright.documents.build.flowcharts.rows import table_fork
from rulewright.documents.build.flowcharts.scope import KEYED, Scope
from rulewright.documents.tree import Entry, Mark, Paragraph, PrintedTable
from rulewright.wording import Wording, words
from rulewright.wording.values import bare

_DEEPEST = 4  # Calls within calls.
_MOST_IN_A_STATEMENT = 3
_MOST_CALLS = 3_000  # That are looked into for one chart. They can double from one item to the next.


@dataclass
class Library:
    """The items that a chart may draw in place. `trace` gives the chart of a procedure that is called."""

    writer: Writer
    entry: Callable[[model.Callable], Entry]
    trace: Callable[[Place, Entry, bool], Body] | None
    looks: int = 0
    charts: dict[object, Body] = field(default_factory=dict)


@dataclass(frozen=True)
class Place:
    """Inside an item, as it has been called."""

    library: Library
    item: model.Callable
    asker: Asker
    depth: int = 0

    def details(self, expression: model.Expression, is_told: bool, step: str) -> Body:
        """The decisions in an expression that stands in the step with that label."""
        return tuple(islice(self._details(expression, is_told, step), _MOST_IN_A_STATEMENT))

    def _details(self, expression: model.Expression, is_told: bool, step: str) -> Iterator[Detail]:
        for call in _sure_calls(expression):
            if not (opened := self._opened(call)):
                continue
            inner, entry = opened
            item, title = inner.item, words(entry.title)
            if isinstance(item, model.Procedure):
                if body := inner._procedure(entry, is_told):
                    heading = Box("action", words("In detail: ", title), page=entry.page)
                    yield Detail(item.key, (), (Frame("call", heading, body),), "told call" if is_told else "call")
            elif isinstance(item, model.Formula) and not isinstance(bare(item.value), model.Cases):
                for place, detail in enumerate(inner._details(item.value, is_told, step)):
                    key = (id(call), detail.key) if is_told and detail.kind == "outcome" else detail.key
                    yield replace(detail, key=key, full=(*(() if place else _remarks(entry)), *detail.full))
            elif body := inner._fan(call, entry, is_told):
                first = next(node for node in body if isinstance(node, Fork))
                is_named = bool(step) and step.lower() in entry.title.lower()
                titled = first if is_named else replace(first, question=replace(first.question, title=title))
                full = tuple(titled if node is first else node for node in body)
                yield Detail(id(call) if is_told else (item.key, call.column), (), full)

    def _opened(self, call: model.Call) -> tuple[Place, Entry] | None:
        library, scope = self.library, self.asker.scope
        item, usage = scope.rules.items[call.item], scope.rules.usage
        cycle = usage.of_item(item.key).cycle
        if isinstance(item, model.Modifier | model.Condition) or getattr(item, "constant", None):
            return None
        if item.unprinted or item.is_original or (cycle is not None and cycle == usage.of_item(self.item.key).cycle):
            return None
        fixed = {
            a.name for a in call.arguments if a.value.type.kind not in KEYED and self.asker.wording.literal(a.value)
        }
        if self.asker.wording.literal(call) or (fixed and fixed & _tested(item)):
            return None  # Some of its arrows could never be taken, and there is no telling which.
        library.looks += 1
        if self.depth >= _DEEPEST or library.looks > _MOST_CALLS:
            return None
        entry = library.entry(item)
        assert isinstance(entry.subject, model.Callable)
        asked = {a.name: self.asker.about(a.value) for a in call.arguments if self._is_a_roll(a.value)}
        asker = asker_in(library.writer, entry.subject, scope.entering(entry.subject, call))
        return Place(library, entry.subject, replace(asker, asked=asked), self.depth + 1), entry

    def _is_a_roll(self, expression: model.Expression) -> bool:
        node = bare(expression)
        return isinstance(node, model.Roll) or (isinstance(node, model.Local) and node.name in self.asker.asked)

    def _procedure(self, entry: Entry, is_told: bool) -> Body:
        """Its chart, if that holds any decision."""
        library, scope = self.library, self.asker.scope
        key = (self.item.key, self.depth, is_told, scope.rolled, *scope.ranges.items())
        if library.trace and key not in library.charts:
            # A procedure may change a parameter, which is then no longer the roll that it was given.
            body = library.trace(replace(self, asker=replace(self.asker, asked={})), entry, is_told)
            library.charts[key] = body if decides(body, is_told) else ()
        return library.charts.get(key, ())

    def _fan(self, call: model.Call, entry: Entry, is_told: bool) -> Body:
        """A table by its rows, or a formula by its cases. It is empty if there is nothing to decide."""
        item, marks = self.item, _row_marks(entry)
        if isinstance(item, model.Table):
            kinds = {slot.type.kind for slot in item.columns if call.column in ("", slot.name)}
            is_by_number = "choice" in kinds and item.keys[0].parameter.type.is_numeric
            is_wanted = not is_told or item.dice or "text" in kinds or is_by_number
            fork = table_fork(self.asker, item, call.column, marks) if is_wanted else None
            return (*_remarks(entry), fork) if fork else ()
        assert isinstance(item, model.Formula)
        node = bare(item.value)
        assert isinstance(node, model.Cases)
        tests = [case.test for case in node.cases]
        if is_told and (item.type.kind not in ("choice", "text") or not self.asker.are_by_number(tests)):
            return ()
        body = self.asker.decide(tests, lambda place: self._case(node.cases[place], marks, is_told))
        return (*_remarks(entry), *body) if any(isinstance(each, Fork) for each in body) else ()

    def _case(self, case: model.Case, marks: dict[int, Mark], is_told: bool) -> Body:
        value, wording = bare(case.value), self.asker.wording
        own = (marks[id(case)],) if id(case) in marks else ()
        if isinstance(value, model.Forbid):
            return (Box("refusal", words("Not allowed"), (wording.text(value.reason),), marks=own),)
        notes = wording.paragraphs(case.note) if not is_told else ()
        if is_told and isinstance(value, model.Call) and not own and (opened := self._opened(value)):
            inner, entry = opened
            if isinstance(inner.item, model.Table) and (body := inner._fan(value, entry, is_told)):
                return body
        said = wording.text(value) if value.type.kind == "text" else wording.phrase(value).capitalized()
        said = said.styled(bold=value.type.kind == "choice" and bool(wording.literal(value)))
        return (Box("result", texts=(said, *notes), rolls=wording.rules.usage.of(value).rolls, marks=own),)


def asker_in(writer: Writer, item: model.Callable, scope: Scope) -> Asker:
    return Asker(Wording(writer.rules, item, writer.known), scope)


def _tested(item: model.Callable) -> set[str]:
    """The names that an item's own decisions read."""
    if isinstance(item, model.Table):
        return {key.parameter.name for key in item.keys}
    tests = (node.test for node in model.walk(item) if isinstance(node, model.Case | model.Branch))
    return {node.name for node in model.walk(*tests) if isinstance(node, model.Local | model.FactValue)}


def _sure_calls(node: model.Node) -> Iterator[model.Call]:
    """The calls that are made exactly once whenever an expression is worked out, in the order that they are."""
    parts = list(model.parts(node))
    is_lazy = isinstance(node, model.Binary) and node.operator in ("and", "or")
    if is_lazy or isinstance(node, model.Query | model.Each | model.Ranked) or getattr(node, "name", "") == "default":
        parts = parts[:1]
    for part in () if isinstance(node, model.Cases | model.ByMember) else parts:
        yield from _sure_calls(part)
    if isinstance(node, model.Call):
        yield node


def _row_marks(entry: Entry) -> dict[int, Mark]:
    rows = (row for block in entry.blocks if isinstance(block, PrintedTable) for row in block.rows)
    return {id(row.source): row.mark for row in rows if row.mark and row.source}


def _remarks(entry: Entry) -> Body:
    """A box for the house rules of a table or a formula that belong to none of its rows."""
    rows = (row for block in entry.blocks if isinstance(block, PrintedTable) for row in block.rows if not row.source)
    notes = (block for block in entry.blocks if isinstance(block, Paragraph))
    marks = tuple(dict.fromkeys(filter(None, [entry.mark, *(r.mark for r in rows), *(note.mark for note in notes)])))
    return (Box("action", words(entry.title), marks=marks),) if marks else ()
