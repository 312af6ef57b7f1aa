"""Checks what has arguments: uses of rules and tables, `original`, and the making and copying of records."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright import model
from rulewright.base.diagnostics import Diagnostic, Edit, Label, Problem, listing, misspelt
from rulewright.base.source import Span
from rulewright.check import advice, expressions, names, parts
from rulewright.check.builtins import BUILTINS, builtin
from rulewright.check.context import Scope, Symbol, is_unknown, quoted, unknown
from rulewright.check.types import convert, in_words, present, removed
from rulewright.model import Expression, Type
from rulewright.syntax import ast


def call(scope: Scope, node: ast.Call, expected: Type | None) -> Expression:
    context, callee = scope.context, node.callee
    if isinstance(callee, ast.Word) and callee.word == "original":
        return original(scope, callee, node)
    if isinstance(callee, ast.Name):
        variable, symbol = scope.variable(callee), context.find(context.values, callee)
        is_fact = symbol and isinstance(symbol.declaration, ast.Fact)
        held = variable.type if variable else context.fact_type(callee.key) if is_fact else None
        record = context.find(context.types, callee)
        copies = held is not None and (held.kind in ("record", "by") or (held.kind == "unknown" and record is not None))
        if record and isinstance(record.declaration, ast.Record):
            # `Figure(...)` makes one and `figure(...)` copies one, where both names exist.
            other = variable.span.text if variable else symbol.declaration.name.text if symbol else None
            if not (copies or (symbol and not is_fact)) or callee.text == record.declaration.name.text != other:
                context.refer(callee.span, record.declaration.name.span)
                return _construct(scope, node, Type("record", record.key), None)
        if not copies:
            if symbol and not is_fact and _asks_for_a_member(scope, symbol, node):
                return parts.entry(scope, use_item(scope, symbol, callee, callee.span, ()), node)
            if symbol and not is_fact and _names_own_fields(scope, symbol, node):
                made = use_item(scope, symbol, callee, callee.span, ())
                return _construct(scope, node, made.type.required, present(context, made))
            if symbol and not is_fact and (callee.key not in BUILTINS or context.find(context.values, callee)):
                return use_item(scope, symbol, callee, node.span, node.arguments)
            if callee.key in BUILTINS:
                return builtin(scope, callee, node, expected)
            if callee.key in ("chance", "average") and held is None:
                if scope.statistic is None:
                    message = f"`{callee.text}` looks at every possible throw, so it only works in an `expect` line."
                    hint = "Use it in an example that has no `rolls`."
                    hint += " For that of a list, write `sum(list) / count(list)`." if callee.key == "average" else ""
                    raise Problem("misplaced-word", callee.span, message, hint)
                return scope.statistic(callee, node)
    base = expressions.expression(scope, callee)
    if is_unknown(base):
        return _unjudged(scope, node.span, node.arguments)
    if base.type.entry:
        return parts.entry(scope, base, node)
    if base.type.kind != "record":
        message = f"{quoted(callee.span)} is {in_words(context, base.type)}, so it takes nothing in parentheses."
        hint = "To multiply, put `*` before the parentheses."
        if any(argument.name for argument in node.arguments):
            hint = "Only a rule, table, modifier or condition can be given other facts. Read this in a rule."
        elif base.type.item:
            hint = advice.for_item(callee.span.text, node.arguments[0].span.text if node.arguments else "1")
        raise Problem("wrong-arguments", node.span, message, hint)
    return _construct(scope, node, base.type.required, present(context, base))


def _asks_for_a_member(scope: Scope, symbol: Symbol, node: ast.Call) -> bool:
    """Whether this is as `plate(head)`, where the rule `plate` takes nothing and gives a value by member."""
    item = scope.context.items.get(symbol.key)
    changes_facts = all(a.name and scope.context.find_fact(a.name) for a in node.arguments)
    return bool(item and item.type.entry and not item.parameters and not changes_facts)


def _names_own_fields(scope: Scope, symbol: Symbol, node: ast.Call) -> bool:
    """Whether this is as `goblin(hp: 9)`: a copy of the record that a rule gives, since no fact has that name."""
    context = scope.context
    named = {a.name.key for a in node.arguments if a.name and not context.find_fact(a.name)}
    item = context.items.get(symbol.key) if named and not symbol.declaration.parameters else None
    record = context.records.get(item.type.name) if item and item.type.kind == "record" else None
    return isinstance(item, model.Formula) and record is not None and any(f.name in named for f in record.fields)


def original(scope: Scope, word: ast.Word, node: ast.Call | None) -> Expression:
    replaced = scope.owner.original if scope.owner else None
    if replaced is None or not scope.context.layer_of(word.span).is_variant:
        message = "`original` is the declaration that is being replaced, and nothing is replaced here."
        raise Problem("misplaced-word", word.span, message, "Use it after `replace`, in a variant.")
    if isinstance(replaced.declaration, ast.Fact):
        if replaced.declaration.default is None or node:
            message = "For a fact, `original` is its old default, and this one has none to use in this way."
            raise Problem("misplaced-word", word.span, message, "Write the value itself.")
        if replaced.key not in scope.context.items:
            return expressions.expression(Scope(scope.context, replaced), replaced.declaration.default)
    return use_item(scope, replaced, word, (node or word).span, node.arguments if node else ())


def use_item(
    scope: Scope, symbol: Symbol, name: ast.Name | ast.Word, span: Span, arguments: Sequence[ast.Argument]
) -> Expression:
    context = scope.context
    if isinstance(name, ast.Name) and scope.owner and scope.owner.declaration.name.key == symbol.key:
        symbol = scope.owner if "@" in scope.owner.key else symbol  # An original's own recursion stays inside it.
    context.refer(name.span, symbol.declaration.name.span)
    if isinstance(symbol.declaration, ast.Note | ast.Sheet):
        message = f"`{name.span.text}` is only printed, so it has no value."
        raise Problem("type-mismatch", name.span, message, "Use a fact, rule, table, modifier or condition.")
    item = context.items.get(symbol.key)
    if item is None:
        return _unjudged(scope, span, arguments)
    is_rolled = scope.roll_target is name
    given = _arguments(scope, item, arguments)
    if given is None:
        return unknown(span)
    missing = [slot for slot in item.parameters if slot.name not in given]
    if isinstance(item, model.Table) and item.dice and is_rolled and item.parameters[-1] in missing:
        missing.pop()
        roll = model.Roll(span, model.WHOLE, model.Constant(span, model.DICE, item.dice), False, item.title)
        given["total"], scope.roll_target = model.Argument(span, "total", roll), None
    if isinstance(name, ast.Word):
        given = _same_arguments(scope, item, missing, name.span) | given
    needed = [slot.name for slot in missing if slot.name not in given and not slot.is_fact and slot.default is None]
    if isinstance(item, model.Table) and item.dice and needed == ["total"]:
        message = f'"{item.title}" is a roll table, so it must be rolled, or given a total to look up.'
        edit = Edit(Span(span.source, span.start, span.start), "roll ")
        raise Problem("needs-roll", span, message, f"Write `roll {span.text}`.", edit=edit)
    if needed:
        message = f"`{name.span.text}` needs a value for {listing([f'`{each}`' for each in needed])}."
        raise Problem(
            "wrong-arguments", span, message, f"Write it as {_usage(item)}.", Label(item.span, "declared here")
        )
    return model.Call(span, item.type, item.key, tuple(given.values()))


def _usage(item: model.Callable) -> str:
    return f"`{item.name}({', '.join(slot.name for slot in item.parameters)})`" if item.parameters else f"`{item.name}`"


def _unjudged(scope: Scope, span: Span, arguments: Sequence[ast.Argument]) -> Expression:
    """A call of something unknown. Its arguments may still hold mistakes of their own."""
    for argument in arguments:
        expressions.expression(scope, argument.value, model.UNKNOWN)
    return unknown(span)


def _arguments(scope: Scope, item: model.Callable, nodes: Sequence[ast.Argument]) -> dict[str, model.Argument] | None:
    """None after a mistake in naming one, when it would be an echo to say that another is missing."""
    context = scope.context
    given: dict[str, model.Argument] = {}
    named, usage = ({slot.name: slot for slot in item.parameters}, _usage(item)) if nodes else ({}, "")
    for index, node in enumerate(nodes):
        with context.recovering():
            node = _as_named(scope, node, item.parameters, index)
            slot = (
                named.get(node.name.key)
                if node.name
                else _slot_at(index, nodes, item.parameters, f"`{item.name}`", usage)
            )
            if slot and node.name:
                context.refer(node.name.span, slot.span)
            if slot is None and node.name:
                fact = context.find(context.values, node.name)
                if fact is None or not isinstance(fact.declaration, ast.Fact):
                    if node.name.key in context.broken:
                        continue
                    message = f"`{node.name.text}` is not a fact, nor a parameter of `{item.name}`."
                    known = [*(slot.name for slot in item.parameters), *context.facts]
                    hint = f"Write it as {_usage(item)}, or declare the fact."
                    raise removed(context, node.name) or misspelt(
                        "unknown-name", node.name.span, message, node.name.text, known, hint
                    )
                context.refer(node.name.span, fact.declaration.name.span)
                slot = model.Slot(node.span, fact.key, "", context.fact_type(fact.key), is_fact=True)
            if slot:
                _give(scope, given, slot, node, f"`{slot.name}`")
    return given if len(given) == len(nodes) else None


def _as_named(scope: Scope, node: ast.Argument, slots: Sequence[model.Slot], index: int) -> ast.Argument:
    """Reports `f(x = 2)`, unless it can be meant as a test, and reads it as `f(x: 2)`."""
    test = node.value
    if node.name or not (isinstance(test, ast.Binary) and test.operator == "=" and isinstance(test.left, ast.Name)):
        return node
    name = test.left
    is_known = scope.variable(name) or name.key in scope.context.values or name.key in scope.context.owners
    takes_test = index < len(slots) and (slots[index].type.item or slots[index].type).kind in ("yes/no", "unknown")
    if (is_known and takes_test) or not (any(s.name == name.key for s in slots) or scope.context.find_fact(name)):
        return node
    sign = Span(name.span.source, name.span.end, test.right.span.start)
    message, hint = "A named value takes a colon, since `=` compares.", f"Write `{name.text}: {test.right.span.text}`."
    scope.context.record(Diagnostic("wrong-sign", node.span, message, hint, edit=Edit(sign, ": ")))
    return ast.Argument(node.span, name, test.right)


def _slot_at(
    index: int, nodes: Sequence[ast.Argument], slots: Sequence[model.Slot], what: str, usage: str
) -> model.Slot:
    node = nodes[index]
    if index and nodes[index - 1].name:
        message = "A value without a name cannot follow one that has a name."
        raise Problem("wrong-arguments", node.span, message, "Name it too, or move it to the front.")
    if index >= len(slots):
        values = "1 value" if len(slots) == 1 else f"{len(slots) or 'no'} values"
        message = f"{what} takes {values} by position, and this is one more."
        raise Problem("wrong-arguments", node.span, message, f"Write it as {usage}, and name any fact that it changes.")
    return slots[index]


def _give(scope: Scope, given: dict[str, model.Argument], slot: model.Slot, node: ast.Argument, what: str) -> None:
    if slot.name in given:
        raise Problem("wrong-arguments", node.span, f"`{slot.name}` is given twice.", "Remove one of them.")
    value = expressions.fitted(scope, node.value, slot.type, what)
    given[slot.name] = model.Argument(node.span, slot.name, value, slot.is_fact)


def _same_arguments(
    scope: Scope, item: model.Callable, missing: list[model.Slot], span: Span
) -> dict[str, model.Argument]:
    """What `original` takes over from its replacement: each parameter of the same name, else in the same place."""
    own = [variable for variable in scope.all_variables() if variable.role == "parameter"]
    theirs = [slot.name for slot in item.parameters]
    given = {}
    for slot in missing:
        in_place = [v for v in own[theirs.index(slot.name) :][:1] if v.name not in theirs]
        variable = next((variable for variable in own if variable.name == slot.name), None) or next(
            iter(in_place), None
        )
        if variable and not (variable.is_fact and variable.name == slot.name):
            value = names.read(scope, variable, ast.Name(span, variable.name, variable.name))
            converted = convert(scope.context, value, slot.type, f"the original's `{slot.name}`")
            given[slot.name] = model.Argument(span, slot.name, converted, slot.is_fact)
    return given


def _construct(scope: Scope, node: ast.Call, type: Type, base: Expression | None) -> Expression:
    record = scope.context.records.get(type.name)
    if record is None:
        _unjudged(scope, node.span, node.arguments)
        return model.Construct(node.span, type, base, ())
    usage = f"`{record.spelling}({', '.join(f'{field.name}: ...' for field in record.fields[:3])})`"
    given: dict[str, model.Argument] = {}
    named = {field.name: field for field in record.fields}
    field: model.Slot | None
    for index, argument in enumerate(node.arguments):
        with scope.context.recovering():
            argument = _as_named(scope, argument, record.fields, len(record.fields) if base else index)
            if argument.name is None:
                field = _slot_at(index, node.arguments, () if base else record.fields, "This", usage)
            elif field := named.get(argument.name.key):
                scope.context.refer(argument.name.span, field.span)
            if field:
                if base and argument.name:
                    scope.context.refer(argument.name.span, field.span)
                _give(scope, given, field, argument, f"`{field.name}`")
            elif argument.name and argument.name.key not in scope.context.broken:
                message = f"{record.spelling} has no field called `{argument.name.text}`."
                known = [field.name for field in record.fields]
                raise misspelt("unknown-column", argument.name.span, message, argument.name.text, known)
    needed = [f"`{field.name}`" for field in record.fields if field.name not in given and field.default is None]
    if needed and not base and len(given) == len(node.arguments):
        message = f"A new {record.spelling} needs a value for {listing(needed)}."
        label = Label(record.span, "declared here")
        scope.context.report("wrong-arguments", node.span, message, "Give it here, or give the field a default.", label)
    return model.Construct(
        node.span, type, base, tuple(model.Argument(a.span, a.name, a.value) for a in given.values())
    )
