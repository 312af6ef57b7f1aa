"""Lowers each kind of item to the statements of a function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from rulewright import model
from rulewright.model import Expression, Type
from rulewright.model.usage import Part
from rulewright.python import conventions, lowered
from rulewright.python.lowered import Arm, Choose, Entry, Function, Key, Return, Section, Set, Statement, Traced
from rulewright.python.lowering import Lowering, Scope, searched_rows
from rulewright.source import Span
from rulewright.wording import statement_phrase, title_of

_KINDS = {model.Table: "table", model.Modifier: "modifier", model.Condition: "condition"}
_LONGEST_ROW_CHAIN = 12


def lower(lowering: Lowering) -> dict[Key, Function]:
    """A function for each item and each default that must be worked out, and for whatever else those call."""
    rules = lowering.rules
    for key, item in rules.items.items():
        lowering.want(Key(Part("item", key)))
        if isinstance(item, model.Table) and item.dice and not item.is_original:
            lowering.want(Key(Part("item", key), "rolled"))
    for name, fact in rules.facts.items():
        if fact.default and not lowering.constant(fact.default):
            lowering.want(Key(Part("fact", name)))
    functions = {}
    for wanted in lowering.queue:  # Lowering one function may queue others.
        functions[wanted] = _function(lowering, wanted)
    conventions.settle(functions)
    return functions


def _function(lowering: Lowering, key: Key) -> Function:
    rules, part = lowering.rules, key.part
    effects = rules.usage[part]
    if part.kind == "fact":
        fact = rules.facts[part.name]
        assert fact.default
        scope = Scope(lowering, Function(key, fact.span, fact.title, fact.type, effects, None))
        scope.function.body = _returned(scope.lower(fact.default))
    elif part.kind == "choice":
        choice = rules.choices[part.name]
        column = next(column for column in choice.columns if column.name == part.column)
        scope = Scope(
            lowering, Function(key, column.span, f"{choice.title}: {column.title}", column.type, effects, None)
        )
        member = scope.fresh("member", Type("choice", part.name), column.span)
        scope.function.parameters.append(member.name)
        keys = [model.Constant(column.span, member.type, each) for each in choice.members]
        scope.function.body = _by_row(
            scope, member, keys, lowering.cells(part), lowered.CellAt(column.span, column.type, part, member)
        )
    else:
        item = rules.items[part.name]
        entry = Entry(_KINDS.get(type(item), "rule"), title_of(item), item.page, rules.variant_of(item.span))
        scope = Scope(lowering, Function(key, item.span, item.title, item.type, effects, None if key.role else entry))
        scope.function.body = _item(scope, item, key)
    return scope.function


def _item(scope: Scope, item: model.Callable, key: Key) -> list[Statement]:
    function, span = scope.function, item.span
    slots = scope.lowering.by_value(item.key)[: -1 if key.role == "rolled" else None]
    for slot in slots:
        local = scope.hold(slot.name, span) if slot.is_fact else model.Local(span, slot.type, slot.name)
        function.variables[local.name] = slot.type
        function.parameters.append(local.name)
    if isinstance(item, model.Table) and item.dice and key.role == "rolled":
        function.effects = replace(function.effects, rolls=True, cycle=None)
        roll = model.Roll(span, model.WHOLE, model.Constant(span, model.DICE, item.dice), False, item.title)
        passed = [model.Argument(span, s.name, model.Local(span, s.type, s.name)) for s in slots if not s.is_fact]
        return [
            Return(
                span, scope.lower(model.Call(span, item.type, item.key, (*passed, model.Argument(span, "total", roll))))
            )
        ]
    body: list[Statement] = []
    for slot in (*item.parameters, *(item.results if isinstance(item, model.Procedure) else ())):
        if slot.is_fact and conventions.is_derived(scope.rules, slot.name):
            body += _take_up(scope, slot.name, span)  # It starts from the fact's value, and does not follow it later.
        elif slot in item.parameters and slot.default and not scope.lowering.simple_default(slot):
            absent = model.Builtin(span, model.YES_NO, "is absent", (model.Local(span, slot.type, slot.name),))
            body.append(_if(absent, Set(span, slot.name, scope.lower(slot.default))))
    match item:
        case model.Formula():
            value = (
                lowered.Named(span, item.type, item.key, item.constant) if item.constant else scope.lower(item.value)
            )
            return body + _returned(value)
        case model.Table():
            return body + _table(scope, item, key.part)
        case model.Modifier():
            total = scope.fresh("total", item.widest, span)
            return [*body, *_total(scope, total, "sum", item.lines), Return(span, _final(total, "sum", item.type))]
        case model.Condition():
            return body + (_failures(scope, item) if key.role else _condition(scope, item))
        case model.Procedure():
            return body + _Procedure(scope, item).body()
    raise AssertionError(item)


def _if(test: Expression, *body: Statement) -> Choose:
    return Choose(test.span, (Arm(test.span, test, body),))


def _not(test: Expression) -> Expression:
    return model.Unary(test.span, model.YES_NO, "not", test)


def _is(operator: str, left: Expression, value: model.Value, type: Type = model.NOTHING) -> Expression:
    return model.Binary(left.span, model.YES_NO, operator, left, model.Constant(left.span, type, value))


def _take_up(scope: Scope, fact: str, span: Span) -> list[Statement]:
    """Moves a fact from the situation into a variable."""
    if fact in scope.held:
        return []
    value = scope.lower(model.FactValue(span, scope.rules.facts[fact].type, fact))
    return [Set(span, scope.hold(fact, span).name, value)]


def _returned(value: Expression) -> list[Statement]:
    """Cases become real `if`s, which also shows each call that only hands its answer on."""
    if isinstance(value, model.Forbid):
        return [lowered.Refuse(value.span, value.reason)]
    if not isinstance(value, model.Cases):
        return [Return(value.span, value)]
    *cases, last = value.cases
    return [*(_if(_tested(case.test), *_returned(case.value)) for case in cases if case.test), *_returned(last.value)]


def _tested(test: Expression) -> Expression:
    """A test whose working a trace shows only if it rolled dice."""
    return Traced(test.span, test.type, test, Entry("when", "")) if _has_working(test) else test


def _has_working(value: Expression) -> bool:
    return any(isinstance(node, lowered.Invoke) for node in model.walk(value))


# Tables


def _table(scope: Scope, table: model.Table, part: Part) -> list[Statement]:
    span, cells = table.span, scope.lowering.cells(part)
    keys = []
    for slot in (key.parameter for key in table.keys):
        value = scope.lower((model.FactValue if slot.is_fact else model.Local)(span, slot.type, slot.name))
        keys.append(model.Convert(span, slot.type.required.unbounded, value) if slot.type.optional else value)
    row = scope.fresh("row", model.WHOLE, span)
    stored: Expression = lowered.CellAt(span, table.type, Part("item", table.key), row)
    if part.column:
        scope.function.type = next(column.type for column in table.columns if column.name == part.column)
        stored = model.Field(span, scope.function.type, stored, part.column)
    elif (width := len(table.columns)) > 1:
        fields = [model.Argument(span, table.columns[n % width].name, cell) for n, cell in enumerate(cells)]
        cells = [
            model.Construct(span, table.type, None, tuple(fields[n : n + width])) for n in range(0, len(cells), width)
        ]
    found = lowered.FindRow(span, model.WHOLE, table.key, tuple(keys))
    if scope.lowering.is_data(part):
        stored = lowered.CellAt(span, table.type, Part("item", table.key), found)
        return [Return(span, model.Field(span, scope.function.type, stored, part.column) if part.column else stored)]
    numbers = [model.Constant(span, model.WHOLE, number) for number in range(len(searched_rows(table)))]
    return [Set(span, row.name, found), *_by_row(scope, row, numbers, cells, stored)]


def _by_row(
    scope: Scope, row: Expression, keys: Sequence[Expression], cells: Sequence[Expression], stored: Expression
) -> list[Statement]:
    """Works out the cells that are not data. Rows that say the same share a branch, and many are halved first."""
    worked = [(key, cell) for key, cell in zip(keys, cells, strict=True) if not scope.lowering.constant(cell)]

    def chain(pairs: list[tuple[Expression, Expression]]) -> list[Statement]:
        if len(pairs) > _LONGEST_ROW_CHAIN and row.type.kind == "whole":
            half = len(pairs) // 2
            below = model.Binary(row.span, model.YES_NO, "<", row, pairs[half][0])
            return [_if(below, *chain(pairs[:half])), *chain(pairs[half:])]
        alike: list[tuple[list[Expression], Expression]] = []
        for key, cell in pairs:
            same = next((keys for keys, other in alike[-_LONGEST_ROW_CHAIN:] if other == cell), None)
            alike += [([key], cell)] if same is None else []
            (same if same is not None else []).append(key)
        body: list[Statement] = []
        for same, cell in alike:
            among = model.ListOf(row.span, model.list_of(row.type), tuple(same)) if same[1:] else same[0]
            test = model.Binary(row.span, model.YES_NO, "in" if same[1:] else "=", row, among)
            is_last = len(worked) == len(keys) and same is alike[-1][0]
            body += _returned(scope.lower(cell)) if is_last else [_if(test, *_returned(scope.lower(cell)))]
        return body if len(worked) == len(keys) else [*body, Return(row.span, stored)]

    return chain(worked) if keys else [Return(row.span, stored)]


# Modifiers and conditions


def _total(
    scope: Scope, total: model.Local, fold: str, lines: Sequence[model.Line | model.Group | model.Require]
) -> list[Statement]:
    span = total.span
    if fold != "sum":
        total = replace(total, type=total.type.or_nothing(""))
        scope.function.variables[total.name] = total.type
    body: list[Statement] = [Set(span, total.name, model.Constant(span, total.type, 0 if fold == "sum" else None))]
    for line in lines:
        scope.so_far = _final(total, fold, model.WHOLE)
        if isinstance(line, model.Require):
            body += _required(scope, line)
            continue
        when = line.when and _tested(scope.lower(line.when))
        if isinstance(line, model.Group):
            own = scope.fresh(line.label.lower(), line.widest, line.span)
            value = _final(own, line.fold, line.type)
            inner = tuple(_total(scope, own, line.fold, line.lines))
            applied: list[Statement] = [
                Section(line.span, scope.entry("group", line.label, line, line.page), inner, value)
            ]
            applied.append(_applied(total, fold, "add", value))
        else:
            applied = [Section(line.span, Entry("", line.label), tuple(_line(scope, total, fold, line)))]
        if when and isinstance(section := applied[0], Section) and isinstance(line, model.Line):
            body.append(replace(section, body=(_if(when, *section.body),)))
        else:
            body += [_if(when, *applied)] if when else applied
    return body


def _final(total: model.Local, fold: str, type: Type) -> Expression:
    """A total as a value: 0 where no line of a `lowest only` applied, and dice even where no dice were added."""
    value: Expression = total
    if fold != "sum":
        maybe, zero = replace(total, type=total.type.or_nothing("")), model.Constant(total.span, model.WHOLE, 0)
        value = model.Builtin(total.span, total.type.required, "default", (maybe, zero))
    return model.Convert(total.span, type, replace(value, type=model.WHOLE)) if type.kind == "dice" else value


def _line(scope: Scope, total: model.Local, fold: str, line: model.Line) -> list[Statement]:
    value, span = scope.lower(line.value), line.span
    entry = scope.entry("line", line.label, line, line.page, "" if line.operation == "add" else line.operation)
    if isinstance(value, model.Forbid):
        return [lowered.Refuse(span, value.reason)]
    if value.type.kind == "nothing" or value.type.items.kind == "nothing":
        return []
    if not value.type.item:
        return _unless_nothing(scope, total, fold, line.operation, Traced(span, value.type, value, entry))
    if value.type.optional:
        value = model.Builtin(
            span, value.type.required, "default", (value, model.ListOf(span, value.type.required, ()))
        )
    # Each item is a line of its own, labelled with the member that it comes from.
    values, body = (
        (value.values, value.body) if isinstance(value, model.Each) else (value, model.Item(span, value.type.items))
    )
    item = scope.fresh("item", values.type.items, span)
    if item.type.kind == "choice":
        entry = entry._replace(label=model.Text(span, model.TEXT, (f"{line.label}: ", item)))
    each = Traced(span, body.type, with_item(body, item), entry)
    return [lowered.Loop(span, item.name, values, tuple(_unless_nothing(scope, total, fold, "add", each)))]


def with_item(node: Expression, item: Expression) -> Expression:
    """The body of an Each, for one item. An Each inside it has an item of its own."""
    if isinstance(node, model.Each):
        return replace(node, values=with_item(node.values, item))
    return item if isinstance(node, model.Item) else model.rebuild(node, lambda part: with_item(part, item))


def _unless_nothing(scope: Scope, total: model.Local, fold: str, operation: str, value: Expression) -> list[Statement]:
    if not value.type.optional:
        return [_applied(total, fold, operation, value)]
    held = scope.fresh("value", value.type, value.span)
    applied = _applied(total, fold, operation, replace(held, type=value.type.required))
    return [Set(value.span, held.name, value), _if(_is("!=", held, None), applied)]


def _applied(total: model.Local, fold: str, operation: str, value: Expression) -> Statement:
    span, type = value.span, total.type.required
    if operation == "add" and fold != "sum":
        value = model.Builtin(span, type, f"{fold} so far", (total, value))
    elif operation != "becomes":
        value = model.Binary(
            span, type, "+" if operation == "add" else operation, _final(total, fold, model.WHOLE), value
        )
    return Set(span, total.name, value)


def _line_test(scope: Scope, line: model.Line, is_traced: bool) -> Expression:
    test = scope.lower(line.value)
    test = Traced(line.span, test.type, test, scope.entry("line", line.label, line, line.page)) if is_traced else test
    return (
        model.Binary(line.span, model.YES_NO, "or", _not(_tested(scope.lower(line.when))), test) if line.when else test
    )


def _condition(scope: Scope, condition: model.Condition) -> list[Statement]:
    span = condition.span
    tests = [_line_test(scope, line, not condition.is_formula) for line in condition.lines]
    if condition.is_formula:
        return _returned(tests[0])
    no = Return(span, model.Constant(span, model.YES_NO, False))
    body: list[Statement] = [
        *(_if(_not(test), no) for test in tests[:-1]),
        *(Return(span, test) for test in tests[-1:]),
    ]
    sections: list[Statement] = [
        Section(span, Entry("", line.label), (s,)) for line, s in zip(condition.lines, body, strict=True)
    ]
    return sections or [Return(span, model.Constant(span, model.YES_NO, True))]


def _failures(scope: Scope, condition: model.Condition) -> list[Statement]:
    span, scope.function.type = condition.span, model.list_of(model.TEXT)
    failed = scope.fresh("failed", scope.function.type, span)
    body: list[Statement] = [Set(span, failed.name, model.ListOf(span, failed.type, ()))]
    for place, line in enumerate(condition.lines):
        test = _line_test(scope, line, True)
        is_guarded = place > 0 and not scope.rules.usage.of(line).rolls
        fails = model.Builtin(span, model.YES_NO, "fails", (test, failed)) if is_guarded else _not(test)
        longer = model.Builtin(span, failed.type, "append", (failed, model.Constant(span, model.TEXT, line.label)))
        body.append(_if(fails, Set(span, failed.name, longer)))
    return [*body, Return(span, failed)]


def _required(scope: Scope, line: model.Require) -> list[Statement]:
    if line.reason or not isinstance(line.test, model.Call):
        reason = scope.lower(line.reason or model.Constant(line.span, model.TEXT, line.label))
        return [_if(_not(_tested(scope.lower(line.test))), lowered.Refuse(line.span, reason))]
    failures = scope.call(line.test, "failures")
    if not scope.rules.usage.of(line.test).rolls:
        return [_if(_not(_tested(scope.lower(line.test))), lowered.Refuse(line.span, failures))]
    failed = scope.fresh("failed", failures.type, line.span)
    some = model.Binary(line.span, model.YES_NO, "!=", failed, model.ListOf(line.span, failed.type, ()))
    return [Set(line.span, failed.name, failures), _if(some, lowered.Refuse(line.span, failed))]


# Procedures


class _Procedure:
    def __init__(self, scope: Scope, procedure: model.Procedure) -> None:
        self.scope, self.procedure = scope, procedure
        self.titles = {slot.name: title_of(slot) for slot in (*procedure.parameters, *procedure.results)}
        self.in_loop = scope.function.effects.cycle is not None

    def body(self) -> list[Statement]:
        scope, procedure = self.scope, self.procedure
        scope.function.variables |= procedure.locals
        body: list[Statement] = []
        for slot in procedure.results:
            if slot.default and slot.name not in scope.function.parameters:
                scope.function.variables[slot.name] = slot.type
                body.append(Set(slot.span, slot.name, scope.lower(slot.default)))
        body += self._block(procedure.body, is_sure=True)
        return body if lowered.ends(body) else [*body, self._finish(procedure.span)]

    def _finish(self, span: Span) -> Return:
        fields = tuple(
            model.Argument(
                span, r.name, self.scope.lower((model.FactValue if r.is_fact else model.Local)(span, r.type, r.name))
            )
            for r in self.procedure.results
        )
        return Return(span, model.Construct(span, self.procedure.type, None, fields))

    def _block(self, statements: Sequence[model.Statement], is_sure: bool = False) -> list[Statement]:
        """`is_sure` says that every path to what follows has been through these statements."""
        body: list[Statement] = []
        for statement in statements:
            if is_sure and isinstance(statement, model.If | model.Loop):
                for node in model.walk(statement):
                    target = node.variable if isinstance(node, model.Loop) else node
                    if (isinstance(target, model.Assign) and target.is_fact) or (
                        target is not node and isinstance(target, model.FactValue)
                    ):
                        body += self._before_setting(target.name, statement.span)
            body += self._statement(statement, is_sure)
            if lowered.ends(body):
                break
        return body

    def _before_setting(self, fact: str, span: Span) -> list[Statement]:
        """A fact that only some paths set goes into a variable first. One that may be missing is not read for that,
        unless it is sure to be read anyway: it is a result, and each new value is made from the old."""
        scope, declared = self.scope, self.scope.rules.facts[fact]
        is_replaced = any(
            (type(node) is model.Loop and isinstance(node.variable, model.FactValue) and node.variable.name == fact)
            or (type(node) is model.Assign and node.name == fact and fact not in conventions.surely_read(node.value))
            for node in model.walk(*self.procedure.body)
        )
        is_needed = not is_replaced and any(result.name == fact for result in self.procedure.results)
        is_split = declared.type.kind == "record" and scope.rules.records[declared.type.name].origin != "record"
        if fact in scope.held or declared.default or is_needed or is_split:
            return _take_up(scope, fact, span)
        scope.unread.add(fact)
        return [Set(span, scope.hold(fact, span).name, lowered.Absent(span, model.UNKNOWN))]

    def _statement(self, node: model.Statement, is_sure: bool) -> list[Statement]:
        scope, span = self.scope, node.span
        match node:
            case model.Assign():
                return self._assign(node)
            case model.Stop():
                return [self._finish(span)]
            case model.Require():
                return _required(scope, node)
            case model.Step():
                return [
                    Section(
                        span, scope.entry("step", node.label, node, node.page), tuple(self._block(node.body, is_sure))
                    )
                ]
            case model.If():
                return [
                    Choose(span, tuple(Arm(b.span, self._test(b), tuple(self._block(b.body))) for b in node.branches))
                ]
            case model.Loop():
                outer, self.in_loop = self.in_loop, True
                value, body = scope.lower(node.value), tuple(self._block(node.body))
                self.in_loop = outer
                if node.kind == "repeat":
                    value = model.Range(span, model.list_of(model.WHOLE), model.Constant(span, model.WHOLE, 1), value)
                target = node.variable
                variable = scope.held[target.name] if isinstance(target, model.FactValue) else target
                name = variable.name if isinstance(variable, model.Local) else None
                return [lowered.Loop(span, name, _tested(value) if node.kind == "while" else value, body)]
            case _:
                assert_never(node)

    def _test(self, branch: model.Branch) -> Expression | None:
        if branch.test is None:
            return None
        said = str(statement_phrase(self.scope.rules, branch, self.procedure)).removeprefix("Otherwise, ")
        entry = Entry("test", said[:1].upper() + said[1:], branch.page)
        return Traced(branch.span, model.YES_NO, self.scope.lower(branch.test), entry)

    def _assign(self, node: model.Assign) -> list[Statement]:
        scope, span = self.scope, node.span
        value = scope.lower(node.value)
        if isinstance(value, model.Forbid):
            return [lowered.Refuse(span, value.reason)]
        if self.in_loop and value.type.is_numeric and _may_swell(value):
            value = model.Builtin(span, value.type, "sized", (value,))
        title = self.titles.get(node.name) or node.name.replace("_", " ").rstrip("'").capitalize()
        entry = Entry(
            "set", title, node.page, detail="result" * any(r.name == node.name for r in self.procedure.results)
        )
        return [
            Set(
                span,
                scope.hold(node.name, span).name if node.is_fact else node.name,
                Traced(span, value.type, value, entry),
            )
        ]


def _may_swell(value: Expression) -> bool:
    """Whether a value could gain a digit on each pass of a loop. Adding a constant or a roll cannot."""
    if value.type.optional or not any(
        isinstance(node, model.Binary | lowered.Invoke | model.Builtin) for node in model.walk(value)
    ):
        return False
    is_sum = isinstance(value, model.Binary) and value.operator in "+-" and value.type.kind == "whole"
    plain = (model.Constant, model.Roll, lowered.Named, model.Count, model.FactValue)
    return not (
        is_sum
        and isinstance(value, model.Binary)
        and isinstance(value.left, model.Local)
        and isinstance(value.right, plain)
    )
