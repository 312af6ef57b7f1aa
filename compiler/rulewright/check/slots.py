"""Checks parameters, results and fields, and the heading that every named declaration shares."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, Literal

from rulewright import model
from rulewright.base.diagnostics import Label, Problem, listing, misspelt, nearest
from rulewright.base.source import Span
from rulewright.check import expressions
from rulewright.check.context import Context, Scope, Variable, title_of
from rulewright.check.types import in_words, read_type
from rulewright.model import Expression, Type
from rulewright.runtime.values import folded
from rulewright.syntax import ast


def heading(context: Context, node: ast.Named, options: Collection[str] | None = ()) -> dict[str, Any]:
    """The fields that all declarations have. `options` are those allowed, or None if the caller judges them."""
    printing: dict[str, Any] = {}
    shared = () if isinstance(node, ast.Header) else ("unprinted", 'reads as "..."')
    for option in node.options if options is not None else ():
        written = " ".join(option.words)
        if shared and written == "unprinted":
            printing["unprinted"] = option.span
        elif shared and option.words[:2] == ("reads", "as"):
            with context.recovering():
                printing["reads_as"] = _phrase(node, option)
        elif written not in (options or ()):
            message = f"`{option.span.text}` is not an option of this declaration."
            known, hint = [*(options or ()), *shared], "" if options else "Remove it."
            context.record(misspelt("unknown-option", option.span, message, written, known, hint).diagnostic)
    if node.parameters and isinstance(node, ast.Fact | ast.Choice | ast.Record | ast.Note | ast.Sheet | ast.Header):
        message = "Only a rule, table, modifier or condition can have parameters."
        context.report("wrong-arguments", node.parameters[0].span, message, "Remove the parentheses.")
    note = expressions.note(context, node.note)
    named = {"span": node.name.span, "name": node.name.key, "title": title_of(node)}
    return {**named, "page": node.page, "note": note, **printing}


def _phrase(node: ast.Named, option: ast.Option) -> str:
    """What follows `reads as`, with the names in its braces folded."""
    if isinstance(node, ast.Choice | ast.Record | ast.Note):
        message = "Only a fact, rule, table, modifier or condition is read in a sentence."
        raise Problem("unknown-option", option.span, message, "Give this a title instead.")
    if len(option.words) != 3 or not option.span.text.endswith(('"', "”", "“")) or not option.words[2].strip():
        hint = 'Write it as `reads as "{attacker} outreaches {foe}"`.'
        raise Problem("unknown-option", option.span, "`reads as` takes a phrase in quotes.", hint)
    known = [slot.name.key for slot in node.parameters]

    def checked(found: re.Match[str]) -> str:
        if (name := folded(found[1] or "").strip()) not in known:
            message = f"`{found[0]}` is not a parameter of `{node.name.text}` in braces."
            hint = f"Its parameters are {listing(known)}." if known else "It has none, so remove the braces."
            raise Problem("unknown-name", option.span, message, hint)
        return f"{{{name}}}"

    return re.sub(r"\{([^{}]*)\}|[{}]", checked, option.words[2])


def has_option(node: ast.Named, option: str) -> bool:
    """A misspelt option counts, since it has been reported."""
    return any(nearest(" ".join(written.words), [option]) for written in node.options)


def declare(scope: Scope, nodes: Sequence[ast.Slot], role: Literal["parameter", "result"]) -> tuple[model.Slot, ...]:
    """Checks parameters or results in order, and brings each into scope for those after it."""
    context = scope.context
    slots = []
    for node in nodes:
        earlier = next(iter(scope.variables.get(node.name.key, ())), None)
        # A parameter may also be a result, which hands it back.
        if earlier and not (earlier.role == "parameter" != role and node.default is None):
            context.is_new(
                {node.name.key: earlier.span}, node.name.key, node.span, f"a {earlier.role} `{node.name.text}`"
            )
            continue
        if context.find_fact(node.name) and not _is_namesake(context, node):
            slot = _fact_slot(context, node, role)
        elif node.name.key in context.broken and not (node.type or node.default):
            slot = replace(plain_slot(scope, node), type=model.UNKNOWN, is_fact=role == "parameter")
        elif earlier:
            value = model.Local(node.span, earlier.type, earlier.name)
            slot = replace(plain_slot(scope, replace(node, type=None)), type=earlier.type, default=value)
        else:
            slot = plain_slot(scope, node)
            if role == "result" and slot.default is None:
                start = "0" if slot.type.is_numeric else "no" if slot.type.kind == "yes/no" else "nothing"
                start = "()" if slot.type.item else start
                typed = f": {node.type.span.text}" if node.type and slot.type.kind != "whole" else ""
                hint = f"Give it a starting value, as in `result {node.name.text}{typed} = {start}`."
                if near := nearest(node.name.text, context.facts):
                    hint += f" Or did you mean the fact `{near[0]}`?"
                context.report("missing-default", node.span, f"`{node.name.text}` needs a value to start from.", hint)
        if role == "result":
            slot = replace(slot, type=slot.type.unbounded)
        if not earlier:
            scope.declare(slot.name, Variable(slot.name, role, slot.type, node.span, slot.is_fact))
        slots.append(slot)
    return tuple(slots)


def plain_slot(scope: Scope, node: ast.Slot) -> model.Slot:
    type, default = typed_default(scope, node.type, node.default, f"`{node.name.text}`", node.span)
    note = expressions.note(scope.context, node.note)
    return model.Slot(node.span, node.name.key, title_of(node), type, default, False, node.page, note)


def typed_default(
    scope: Scope, written: ast.Type | None, node: ast.Expression | None, what: str, span: Span
) -> tuple[Type, Expression | None]:
    """The type written, else that of the default, else whole. It allows nothing if the default can be nothing."""
    type = read_type(scope.context, written) if written else None
    if node is None:
        if type is None:
            type = replace(model.WHOLE)  # A copy, by which a later mistake can be traced to the missing type.
            scope.context.untyped[id(type)] = type, span
        return type, None
    if type is None:
        default = expressions.expression(scope, node)
        type = default.type.unbounded
        if type.kind == "nothing" or (isinstance(default, model.ListOf) and not default.items):
            hint = f"Give it one before the `=`, such as `: {'list of ' if type.kind == 'list' else ''}whole`."
            scope.context.record(
                Problem("missing-type", span, f"The default of {what} does not show its type.", hint).diagnostic
            )
            type = model.UNKNOWN
    else:
        default = expressions.fitted(scope, node, type.or_nothing(what), what)
    return type.or_nothing(what) if default.type.optional else type, default


def _is_namesake(context: Context, node: ast.Slot) -> bool:
    """Whether a slot only shares its name with a fact, as `attacker: Posture` does with a whole fighter."""
    if node.type is None or context.fact_type(node.name.key).kind != "record":
        return False
    mark = context.mark()
    kind = read_type(context, node.type).kind
    context.rewind(mark)
    return kind == "choice"


def _fact_slot(context: Context, node: ast.Slot, role: str) -> model.Slot:
    name = node.name
    declaration = context.values[name.key].declaration
    declared = Label(declaration.name.span, "the fact")
    context.refer(name.span, declaration.name.span)
    type = context.fact_type(name.key)
    if node.default:
        message = f"`{name.text}` is a fact, so this {role} starts from the fact's value and cannot have a default."
        context.report(
            "fact-default", node.default.span, message, f"Remove the default, or rename the {role}.", declared
        )
    elif node.type and (written := read_type(context, node.type)).kind != "unknown" != type.kind:
        if written.unbounded != type.unbounded.required:
            message = f"`{name.text}` is a fact, so this {role} is {in_words(context, type)} too."
            context.report(
                "type-mismatch", node.type.span, message, f"Remove the type, or rename the {role}.", declared
            )
        elif written.is_bounded and not declaration.replaces:
            type = replace(type, low=written.low, high=written.high)
    note = expressions.note(context, node.note)
    return model.Slot(node.span, name.key, node.title or title_of(declaration), type, None, True, node.page, note)
