"""A lowering whose code also reports to a Watch, and the place in the rules for which each of its numbers stands."""

from __future__ import annotations

from collections.abc import Iterator
from math import isinf
from typing import Any, NamedTuple

from rulewright import model
from rulewright.ir import nodes as ir
from rulewright.ir.lowering import Lowering
from rulewright.ir.lowering.values import text
from rulewright.model.usage import Part
from rulewright.wording import row_keys

WATCH = Part("item", "the watch")

_RECEIVER = ir.Global(WATCH, model.Type("unknown", "Watch"))
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_MAY_FAIL = (model.Call, model.Builtin, model.Draw, model.SizedDice, model.Ranked, model.Query)
_CHECKS = ("need", "within", "map", "unless_nothing", "with_each_entry")
_MINDS_ZERO = {"remainder": 1, "whole_root": 0, "nth": 1, "replace_nth": 1}  # With the place of that argument.


class Mark(NamedTuple):
    """A row, line, case, step or branch, which a try may reach."""

    kind: str
    label: str
    node: model.Node
    owner: model.Declaration


class Sites(Lowering):
    def __init__(self, rules: model.RuleSet) -> None:
        super().__init__(rules)
        self.nodes: list[model.Node] = []  # By number.
        self.marks: dict[int, Mark] = {}
        self.thresholds: set[int] = set()  # The first of the three numbers of each.
        self._numbers: dict[tuple[int, object], int] = {}
        self._behind: dict[int, frozenset[str]] = {}
        # These go by the `id` of an expression or a statement.
        self._starts: dict[int, Mark | None] = {}  # What is reached along with it.
        self._loops: dict[int, model.Loop] = {}  # The loop whose body it opens.
        self._edges: dict[int, list[Any]] = {}  # The values at which it begins to be an error.
        owners: list[model.Declaration] = [*rules.items.values(), *rules.facts.values(), *rules.choices.values()]
        for owner in owners:
            for node in model.walk(owner):
                self._note(node, owner)

    def number(self, node: model.Node, role: object = "", count: int = 1) -> int:
        if (id(node), role) not in self._numbers:
            self._numbers[id(node), role] = len(self.nodes)
            self.nodes += [node] * count
        return self._numbers[id(node), role]

    def names_behind(self, site: int) -> frozenset[str]:
        """The facts and parameters that an expression plainly hangs on."""
        if site not in self._behind:
            node = self.nodes[site]
            own = (part.name for part in model.walk(node) if isinstance(part, model.Local))
            self._behind[site] = frozenset({*own, *self.rules.usage.of(node).facts})
        return self._behind[site]

    def watched(self, node: model.Expression | model.Table, value: ir.Expr) -> ir.Expr:
        if isinstance(node, model.Table):
            rows = model.searched_rows(node)
            site = self.number(node, "rows", 1 + len(rows))
            self.marks |= {n: Mark("row", row_keys(node, row), row, node) for n, row in enumerate(rows, site + 1)}
            return _told("look_up", site, value.type, ir.Lambda((), (value,)))
        if isinstance(node, model.Binary) and (test := ir.name_of(value)) in _COMPARISONS:
            if _is_number(node.left) and _is_number(node.right):
                value = _told("compare", self._threshold(node), value.type, text(test), *value.args)
        elif _is_number(node) and not isinstance(value, ir.Const | ir.Global):
            for edge in self._edges.get(id(node), ()):
                value = _told("near", self._threshold(node, edge), value.type, value, ir.Const(edge, model.NUMBER))
        if id(node) in self._starts or _may_fail(node, value):
            return _told("at", self._reached(node), value.type, ir.Lambda((), (value,)))
        return value

    def before(self, statement: model.Statement) -> list[ir.Statement]:
        calls = []
        if loop := self._loops.get(id(statement)):
            is_while = ir.Const(loop.kind == "while", model.YES_NO)
            calls.append(_told("again", self.number(loop, "passes", 3), model.UNKNOWN, is_while))
        if isinstance(statement, model.Loop):
            calls.append(_told("begin", self.number(statement, "passes", 3), model.UNKNOWN))
        if id(statement) in self._starts:
            calls.append(_told("mark", self._reached(statement), model.UNKNOWN))
        return [ir.Do(call) for call in calls]

    def _reached(self, node: model.Node) -> int:
        site = self.number(node)
        if mark := self._starts.get(id(node)):
            self.marks[site] = mark
        return site

    def _threshold(self, node: model.Node, edge: object = None) -> int:
        self.thresholds.add(site := self.number(node, ("near", edge), 3))
        return site

    def _note(self, node: model.Node, owner: model.Declaration) -> None:
        match node:
            case model.Cases():
                for case in node.cases:
                    label = f"when {case.test.span.text}" if case.test else "otherwise"
                    self._starts[id(case.value)] = None if node.inline else Mark("case", label, case, owner)
            case model.Line():
                is_listed = isinstance(node.value, model.Each) and isinstance(owner, model.Modifier)
                first = next(model.parts(node.value)) if is_listed else node.value
                if not getattr(owner, "is_formula", False):
                    self._starts[id(first)] = Mark("line", node.label, node, owner)
            case model.Step():
                self._starts[id(node)] = Mark("step", node.label, node, owner)
            case model.Branch(body=(first_statement, *_)):
                label = f"if {node.test.span.text}" if node.test else "else"
                self._starts[id(first_statement)] = Mark("branch", label, node, owner)
            case model.Loop(body=(first_statement, *_)):
                self._loops[id(first_statement)] = node
            case model.Binary(operator="and" | "or"):
                self._starts.setdefault(id(node.right), None)
            case _:
                self._edges |= {id(value): edges for value, edges in self._edges_in(node)}

    def _edges_in(self, node: model.Node) -> Iterator[tuple[model.Expression, list[Any]]]:
        if isinstance(node, model.Binary) and node.operator in ("/", "^"):
            yield node.right, [0]
        elif isinstance(node, model.Builtin) and node.name in _MINDS_ZERO:
            yield node.arguments[_MINDS_ZERO[node.name]], [0]
        elif isinstance(node, model.SizedDice) and node.sides:
            yield node.sides, [0]
        elif isinstance(node, model.Convert) and node.type.unit == node.value.type.unit:
            yield node.value, [end for end in (node.type.low, node.type.high) if end is not None]
        elif isinstance(node, model.Call) and isinstance(table := self.rules.items[node.item], model.Table):
            given = {argument.name: argument.value for argument in node.arguments}
            for place, key in enumerate(table.keys):
                if key.parameter.name in given and (cuts := cuts_of(table, place)):
                    yield given[key.parameter.name], [end for end in (cuts[0], cuts[-1]) if not isinf(end)]


def cuts_of(table: model.Table, place: int) -> list[Any]:
    """Where the rows begin and end along one key, rising."""
    rows = model.searched_rows(table)
    return sorted({cut[0] for row in rows for interval in row.keys[place].keys for cut in interval})


def _told(method: str, site: int, type: model.Type, *arguments: ir.Expr) -> ir.Expr:
    return ir.op(method, type, _RECEIVER, ir.whole(site), *arguments)


def _is_number(node: model.Expression) -> bool:
    return node.type.is_numeric and not node.type.optional


def _may_fail(node: model.Expression, value: ir.Expr) -> bool:
    if ir.is_atom(value):
        return False
    if isinstance(node, model.Convert):
        return any(ir.name_of(part) in _CHECKS for part in (value, *value.args))
    if isinstance(node, model.Binary):
        is_safe = isinstance(node.right, model.Constant) and bool(node.right.value)
        return node.operator == "^" or (node.operator == "/" and not is_safe)
    if isinstance(node, model.Field):
        return node.value.type.kind == "dice"
    return isinstance(node, _MAY_FAIL) and ir.name_of(value) not in ("min", "max", "default", "length")
