"""Checks procedures: the type of each local, and that it is set on every path before it is read.

A local takes the narrowest type that holds all that is put in it, so a body is checked again whenever one widens.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, assert_never

from rulewright import model
from rulewright.base.diagnostics import Label, Problem, is_slip_for
from rulewright.base.source import Span
from rulewright.check import expressions, lines, lists, parts, slots
from rulewright.check.context import Context, Scope, Symbol, Variable, title_of
from rulewright.check.operators import MOST_CASES
from rulewright.check.types import convert, join
from rulewright.model import Expression, Type
from rulewright.syntax import ast

_Checked = TypeVar("_Checked")
_MOST_ROUNDS = 12


def procedure(context: Context, symbol: Symbol, node: ast.Procedure) -> model.Procedure:
    scope = Scope(context, symbol, title_of(node), assigned=frozenset(name.key for name in targets(node.body)))
    parameters = slots.declare(scope, node.parameters, "parameter")
    results = slots.declare(scope, node.results, "result")
    heading = slots.heading(context, node)
    key = f"{symbol.key}()"
    fields = tuple(model.Slot(r.span, r.name, r.title, r.type, page=r.page) for r in results)
    context.records[key] = model.Record(
        node.name.span, name=key, title=heading["title"], spelling=node.name.text, fields=fields, origin="results"
    )
    body = with_locals(scope, node.body, lambda: Body(scope).block(node.body))
    return model.Procedure(
        **heading,
        key=symbol.key,
        parameters=parameters,
        type=Type("record", key),
        results=results,
        body=body,
        locals=locals_of(scope),
    )


def targets(body: Sequence[object]) -> Iterator[ast.Name]:
    """Each name that some statements set, in order."""
    for node in body:
        if isinstance(node, ast.Assign):
            yield node.name
        elif isinstance(node, ast.If):
            yield from targets(node.branches)
        elif isinstance(node, ast.Branch | ast.Loop | ast.Step):
            yield from [node.variable] if isinstance(node, ast.Loop) and node.variable else []
            yield from targets(node.body)


def locals_of(scope: Scope) -> dict[str, Type]:
    return {variable.name: variable.type for variable in scope.all_variables() if variable.role == "local"}


def with_locals(scope: Scope, body: Sequence[object], check: Callable[[], _Checked]) -> _Checked:
    """Declares the locals that `body` sets, then runs `check` until their types settle."""
    context = scope.context
    layers = {layer: index for index, layer in enumerate(context.rules.layers)}
    for name in sorted(targets(body), key=lambda name: layers[context.layer_of(name.span)]):
        if not scope.variable(name) and not context.find_fact(name):
            hidden = "'" * len(scope.variables.get(name.key, ()))
            scope.declare(name.key, Variable(name.key + hidden, "local", model.UNKNOWN, name.span))
    own = [variable for variable in scope.all_variables() if variable.role == "local"]
    for bit, variable in enumerate(own):
        variable.bit = bit
    mark = context.mark()
    for _ in range(_MOST_ROUNDS):
        context.rewind(mark)
        scope.unset, scope.widened = (1 << len(own)) - 1, None
        checked = check()
        if not scope.widened:
            break
    if scope.widened:
        message = f"I cannot work out what type of value `{scope.widened.span.text}` holds, since it keeps growing."
        context.report("missing-type", scope.widened.span, message, "Make it a `result`, and give that a type.")
    _warn_of_slips(scope, own)
    return checked


def _warn_of_slips(scope: Scope, own: list[Variable]) -> None:
    """A misspelt result would quietly become a new local."""
    results = [variable for variable in scope.all_variables() if variable.role == "result"][:100]
    for local in own:
        meant = None if local.is_read else next((r for r in results if is_slip_for(local.name, r.name)), None)
        if meant and len(local.name) > 3 and not local.name[-1].isdigit():
            message = f"`{local.span.text}` is set here, but nothing reads it."
            hint = f"Did you mean the result `{meant.span.text}`?"
            scope.context.warn("unused-local", local.span, message, hint, Label(meant.span, "the result"))


class Body:
    """One pass over the statements of a procedure or an example."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.context = scope.context
        self.steps: dict[str, Span] = {}
        self.typed: set[Variable] = set()  # Locals whose type this pass has relied on.
        self.loops = 0  # How many are open.

    def block(self, nodes: Sequence[ast.Statement]) -> tuple[model.Statement, ...]:
        statements: list[model.Statement] = []
        for node in nodes:
            with self.context.recovering():
                statements += self.statement(node)
        return tuple(statements)

    def statement(self, node: ast.Statement) -> list[model.Statement]:
        scope = self.scope
        if isinstance(node, ast.Broken):
            # Whatever it set counts as set, and so does all else, since it may have been the `stop` on a path.
            scope.unset = 0
            return []
        if isinstance(node, ast.If):
            return [self._if(node)]
        if isinstance(node, ast.Require):
            return [lines.require(scope, node)]
        note = expressions.note(self.context, node.note)
        match node:
            case ast.Assign():
                variable = self._target(node.name)
                value = self._store(variable, node)
                return [model.Assign(node.span, variable.name, value, variable.is_fact, node.page, note)]
            case ast.Stop():
                scope.unset = 0
                return [model.Stop(node.span, node.page, note)]
            case ast.StopRepeating():
                if not self.loops:
                    message = "`stop repeating` ends a loop, and this line is not in one."
                    raise Problem("misplaced-word", node.span, message, "To end the whole rule, write `stop`.")
                scope.unset = 0
                return [model.StopRepeating(node.span, node.page, note)]
            case ast.Loop():
                return [self._loop(node, note)]
            case ast.Step():
                self.context.is_new(
                    self.steps, node.label.key, node.span, f'a step "{node.label.text}"', "duplicate-label"
                )
                outer, scope.purpose = scope.purpose, node.label.text
                body = self.block(node.body)
                scope.purpose = outer
                return [model.Step(node.span, node.label.text, body, node.page, note)]
            case _:
                assert_never(node)

    def _target(self, name: ast.Name) -> Variable:
        variable = self.scope.variable(name)
        if variable is None and name.key in self.context.broken:
            return Variable(name.key, "result", model.UNKNOWN, name.span)
        if variable is None:
            message = f"`{name.text}` is a fact, so a rule cannot set it unless it says so."
            hint = f"Add the line `result {name.text}` to hand the new value back, or use another name."
            declared = Label(self.context.values[name.key].declaration.name.span, "the fact")
            raise Problem("fact-assigned", name.span, message, hint, declared)
        self.context.refer(name.span, variable.span)
        return variable

    def _store(self, variable: Variable, assign: ast.Assign) -> Expression:
        name, node = assign.name, assign.value
        try:
            if assign.part:
                return self._widened(variable, parts.with_part_set(self.scope, assign.part, node), name)
            if assign.type:
                return self._typed(variable, assign)
            if variable.role != "local" or variable.is_typed or variable.type.entry:
                return expressions.fitted(self.scope, node, variable.type.unbounded, f"`{name.text}`")
            self._take_unit(variable, node)
            known = None if variable.type.kind in ("unknown", "nothing") else variable.type
            known = model.UNKNOWN if name.key in self.context.broken else known
            return self._widened(variable, expressions.expression(self.scope, node, known), name)
        finally:
            self.scope.set(variable)

    def _typed(self, variable: Variable, node: ast.Assign) -> Expression:
        what = f"`{node.name.text}`"
        type, value = slots.typed_default(self.scope, node.type, node.value, what, node.span)
        type = type.unbounded
        if variable.role != "local" or (variable.is_typed and type.required != variable.type.required):
            declared = Label(variable.span, "it is first given here")
            raise Problem("type-mismatch", node.span, f"{what} has a type already.", "Leave this one out.", declared)
        type = variable.type if variable.is_typed and variable.type.optional else type
        if type != variable.type and variable in self.typed:
            self.scope.widened = variable
        variable.type, variable.is_typed = type, True
        self.typed.add(variable)
        assert value
        return value

    def _take_unit(self, variable: Variable, node: ast.Expression) -> None:
        """A total that starts at 0 takes the unit of what is added to it, as in `moved = moved + 2 yd`."""
        added = None
        while isinstance(node, ast.Binary) and node.operator in ("+", "-"):
            added = node.right
            node = node.left
        if (
            added
            and variable.type == model.WHOLE
            and isinstance(node, ast.Name)
            and self.scope.variable(node) is variable
        ):
            mark, unset = self.context.mark(), self.scope.unset
            type = expressions.expression(self.scope, added).type
            self.context.rewind(mark)
            self.scope.unset = unset
            if type.unit:
                variable.type, self.scope.widened = type.required.unbounded, variable

    def _widened(self, variable: Variable, value: Expression, name: ast.Name) -> Expression:
        if variable.role == "local" and not variable.is_typed:
            # `x = 0` does not stop x from holding an amount later on.
            gains_unit = value.type.unit and variable.type.kind == "whole"
            wider = value.type.unbounded if gains_unit else join(variable.type, value.type) or variable.type
            if wider != variable.type and variable in self.typed:
                self.scope.widened = variable
            variable.type = wider
            self.typed.add(variable)
        return convert(self.context, value, variable.type.unbounded, f"`{name.text}`")

    def _if(self, node: ast.If) -> model.If:
        scope = self.scope
        if len(node.branches) > 1 + MOST_CASES + (node.branches[-1].test is None):
            self.context.report(
                "limit", node.span, f"A chain has at most {MOST_CASES} `else if`s.", "Use a table instead."
            )
        before = scope.unset
        after = before if node.branches[-1].test else 0
        branches = []
        for branch in node.branches:
            scope.unset = before
            test = expressions.optional_test(scope, branch.test)
            note = expressions.note(self.context, branch.note)
            branches.append(model.Branch(branch.span, test, self.block(branch.body), branch.page, note))
            after |= scope.unset
        scope.unset = 0 if any(isinstance(branch.test, ast.Broken) for branch in node.branches) else after
        expressions.warn_of_unreachable(self.context, [(branch.span, branch.test) for branch in branches], "branch")
        return model.If(node.span, tuple(branches))

    def _loop(self, node: ast.Loop, note: model.Text | None) -> model.Loop:
        scope = self.scope
        target: Expression | None = None
        if node.kind == "while":
            value = expressions.test(scope, node.value)
        elif node.variable is None:
            value = expressions.fitted(scope, node.value, model.WHOLE, "`repeat`")
        else:
            value = lists.gone_through(scope, node.value)
        before = scope.unset
        if node.variable:
            variable = self._target(node.variable)
            item = model.Item(node.value.span, value.type.items)
            scope.set(variable)
            stored = self._widened(variable, item, node.variable)
            if stored is not item:
                value = model.Each(value.span, model.list_of(stored.type), value, stored)
            target = (model.FactValue if variable.is_fact else model.Local)(
                node.variable.span, variable.type, variable.name
            )
        self.loops += 1
        body = self.block(node.body)
        self.loops -= 1
        scope.unset = before
        return model.Loop(node.span, node.kind, target, value, body, node.page, note)
