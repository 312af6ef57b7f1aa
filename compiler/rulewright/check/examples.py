"""Turns an example into a procedure whose results say whether each expectation was met.

`chance(x)` becomes a result that holds x, and a parameter by which its chance comes back in. So a runner asks for the
odds of the first, and then for the verdict. The names have spaces, which keeps them apart from the author's.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from rulewright import model
from rulewright.base.diagnostics import Problem, misspelt
from rulewright.base.source import Span
from rulewright.check import expressions, operators
from rulewright.check.context import Context, Scope, is_unknown
from rulewright.check.parts import with_part_set
from rulewright.check.statements import Body, locals_of, targets, with_locals
from rulewright.check.types import present
from rulewright.model import Expression, Type
from rulewright.syntax import ast


def example(context: Context, node: ast.Example, number: int) -> model.Example:
    scope = Scope(context, None, node.title, assigned=frozenset(name.key for name in targets(node.body)))
    throws = [throw for line in node.body if isinstance(line, ast.Rolls) for throw in line.throws]
    for throw in throws:
        if not isinstance(throw.value, int):
            context.report("type-mismatch", throw.span, "Dice show whole numbers.", "Give the total that was thrown.")
    if not any(isinstance(line, ast.Expect | ast.Broken) for line in node.body):
        hint = "Add a line such as `expect shot.injury = 7`."
        context.report("empty-block", node.span, "This example expects nothing, so it tests nothing.", hint)
    done = with_locals(scope, node.body, lambda: _Pass(scope, bool(throws)).run(node))
    key = f"example {number}"
    procedure = model.Procedure(
        node.span,
        name=key,
        key=key,
        title=node.title,
        parameters=tuple(done.parameters),
        type=Type("record", f"{key}()"),
        results=tuple(done.results),
        body=tuple(done.statements),
        locals=locals_of(scope),
    )
    rolls = tuple(int(throw.value) for throw in throws) or None
    return model.Example(node.span, node.title, procedure, rolls, tuple(done.expectations))


class _Pass:
    def __init__(self, scope: Scope, has_rolls: bool) -> None:
        self.scope, self.context, self.has_rolls = scope, scope.context, has_rolls
        self.statements: list[model.Statement] = []
        self.parameters: list[model.Slot] = []
        self.results: list[model.Slot] = []
        self.expectations: list[model.Expectation] = []
        self.statistics: list[model.Statistic] = []

    def run(self, node: ast.Example) -> _Pass:
        body = Body(self.scope)
        for line in node.body:
            with self.context.recovering():
                if isinstance(line, ast.Given):
                    self.statements += filter(None, map(self._given, line.settings))
                elif isinstance(line, ast.Expect):
                    self._expect(line)
                elif not isinstance(line, ast.Rolls):
                    self.statements += body.statement(line)
        for stop in (part for part in model.walk(*self.statements) if isinstance(part, model.Stop)):
            self.context.report("misplaced-word", stop.span, "An example cannot stop early.", "Remove `stop`.")
        return self

    def _given(self, setting: ast.Assign) -> model.Assign | None:
        context, name = self.context, setting.name
        symbol = context.find(context.values, name)
        if symbol and isinstance(symbol.declaration, ast.Fact):
            context.refer(name.span, symbol.declaration.name.span)
            if setting.part:
                value = with_part_set(self.scope, setting.part, setting.value)
            else:
                value = expressions.fitted(self.scope, setting.value, context.fact_type(name.key), f"`{name.text}`")
            return model.Assign(name.span, name.key, value, is_fact=True)
        if name.key not in context.broken:
            message, hint = f"`{name.text}` is not a fact.", "Only facts can be given. Pass a parameter in the call."
            context.record(misspelt("unknown-name", name.span, message, name.text, context.facts, hint).diagnostic)
        return None

    def _expect(self, line: ast.Expect) -> None:
        scope, test = self.scope, line.test
        self.statistics = []
        steps: list[model.Statement] = []
        shown = []
        scope.statistic = self._statistic
        try:
            if isinstance(test, ast.Unary) and test.operator == "forbidden":
                verdict: Expression = model.Refused(test.span, model.YES_NO, expressions.expression(scope, test.value))
            elif isinstance(test, ast.Binary) and test.operator in (*operators.COMPARISONS, "in", "not in", "about"):
                compared = self._about(test) if test.operator == "about" else test
                sides = list(operators.operands(scope, compared))
                for index, (side, written) in enumerate(zip(sides, (test.left, test.right), strict=True)):
                    if not (isinstance(side, model.Constant | model.Range | model.ListOf) or is_unknown(side)):
                        sides[index] = self._keep(steps, "side", side)
                        shown.append((" ".join(written.span.text.split()), self.results[-1].name))
                verdict = operators.compare(scope, compared, *sides)
            else:
                verdict = expressions.test(scope, test)
        finally:
            scope.statistic = None
        self._keep(steps, "holds", verdict)
        if self.statistics:
            last = model.Local(line.span, self.parameters[-1].type, self.parameters[-1].name)
            is_given = model.Binary(line.span, model.YES_NO, "!=", last, model.Constant(line.span, model.NOTHING, None))
            steps = [model.If(line.span, (model.Branch(line.span, is_given, tuple(steps)),))]
        self.statements += steps
        is_about = isinstance(test, ast.Binary) and test.operator == "about"
        self.expectations.append(
            model.Expectation(line.span, self.results[-1].name, tuple(shown), tuple(self.statistics), is_about)
        )

    def _about(self, test: ast.Binary) -> ast.Binary:
        """`x is about 2.4` is `x in 2.35 to 2.45`."""
        written = test.right.value if isinstance(test.right, ast.Unary) and test.right.operator in "+-" else test.right
        digits = written.span.text.split()[0]
        if not isinstance(written, ast.Amount) or "/" in digits:
            message = "`is about` needs a plain decimal, whose digits say how close the value must be."
            raise Problem("not-constant", test.right.span, message, "Write it as `is about 2.4` or `is about 19.2%`.")
        places = sum(map(str.isdigit, digits.partition(".")[2])) + 2 * ("%" in digits)
        value = -written.value if isinstance(test.right, ast.Unary) and test.right.operator == "-" else written.value
        low, high = (replace(written, value=value + Fraction(side, 2 * 10**places)) for side in (-1, 1))
        return ast.Binary(test.span, "in", test.left, ast.Range(test.right.span, low, high))

    def _keep(self, steps: list[model.Statement], kind: str, value: Expression) -> Expression:
        """Puts a value in a new result, and gives what reads it back."""
        slot = self._slot(f"{kind} {len(self.results) + 1}", value.type.unbounded, value.span)
        self.results.append(slot)
        steps.append(model.Assign(value.span, slot.name, value))
        stored = model.Local(value.span, slot.type, slot.name)
        return stored if value.type.optional else model.Convert(value.span, value.type.unbounded, stored)

    def _slot(self, name: str, type: Type, span: Span) -> model.Slot:
        return model.Slot(span, name, name, type.or_nothing(type.origin), model.Constant(span, model.NOTHING, None))

    def _statistic(self, name: ast.Name, node: ast.Call) -> Expression:
        scope = self.scope
        if self.has_rolls:
            message = f"`{name.text}` looks at every possible throw, but this example fixes the dice with `rolls`."
            raise Problem("misplaced-word", name.span, message, "Move this line to an example that has no `rolls`.")
        if len(node.arguments) != 1 or node.arguments[0].name:
            raise Problem("wrong-arguments", node.span, f"`{name.text}` takes one value.", f"Write `{name.text}(x)`.")
        scope.statistic = None
        if name.key == "chance":
            value = expressions.test(scope, node.arguments[0].value)
        else:
            value = operators.numeric(self.context, expressions.expression(scope, node.arguments[0].value))
        scope.statistic = self._statistic
        self._keep(self.statements, "sample", value)
        type = value.type.unbounded if value.type.unit else model.NUMBER
        self.parameters.append(slot := self._slot(f"statistic {len(self.results)}", type, node.span))
        kind = "chance" if name.key == "chance" else "average"
        self.statistics.append(model.Statistic(kind, self.results[-1].name, slot.name))  # type: ignore[arg-type]
        return present(self.context, model.Local(node.span, slot.type, slot.name))
