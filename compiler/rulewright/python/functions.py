"""Writes a lowered function as Python, plainly for the resolver or with its working recorded for `explain`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from rulewright import model
from rulewright.python import conventions, lowered
from rulewright.python.expressions import Emitter
from rulewright.python.lowered import Function, Statement
from rulewright.python.module import Module
from rulewright.python.text import WIDTH, called, comment, docstring, indented

_ROLES = {"failures": ": the label of each line that fails", "rolled": ", rolled"}


def origin(module: Module, function: Function) -> str:
    """What a function is, and where it comes from."""
    part, role = function.key
    what = f"The default of {function.title}" if part.kind == "fact" else function.title
    column = f": {part.column}" if part.kind == "item" and part.column else ""
    return f"{what[:1].upper()}{what[1:]}{column}{_ROLES.get(role, '')} ({module.rules.place(function.span)})"


def function_code(module: Module, function: Function, traced: bool = False) -> list[str]:
    writer = _Writer(module, function, traced)
    emitter = writer.emitter
    parameters = [f"s: {module.use('Situation')}"] if function.uses_situation or traced else []
    parameters += [f"t: {module.use('Tracer')}"] if traced else []
    parameters += [f"{emitter.variable(p)}: {module.annotation(function.variables[p])}" for p in function.parameters]
    opening = (
        [f"{writer.entry} = {emitter.opening(function.entry, function.type)}"]
        if writer.entry and function.entry
        else []
    )
    return [
        f"def {called(module.package.function(function.key), parameters)} -> {module.annotation(function.type)}:",
        *indented([*docstring(f"{origin(module, function)}."), *opening, *writer.block(function.body)]),
    ]


def _lone_if(body: Sequence[Statement]) -> lowered.Arm | None:
    only = body[0] if len(body) == 1 else None
    return only.arms[0] if isinstance(only, lowered.Choose) and len(only.arms) == 1 else None


def _is_bulky(type: model.Type) -> bool:
    return type.kind in ("list", "text", "dice")


class _Writer:
    def __init__(self, module: Module, function: Function, traced: bool) -> None:
        self.module, self.function, self.traced = module, function, traced
        self.emitter = Emitter(module, function, traced)
        self.entry = self.emitter.variable("entry#") if traced and function.entry else ""
        self._declared = set(function.parameters)
        self._loops = 0  # How many loops that count their passes are open.
        self._source = function.span.source

    def block(self, body: Sequence[Statement]) -> list[str]:
        return [line for statement in body for line in self._statement(statement)]

    def _nested(self, body: Sequence[Statement]) -> list[str]:
        lines = self.block(body)
        return indented(lines if any(not line.startswith("#") for line in lines) else [*lines, "pass"])

    def _statement(self, node: Statement) -> list[str]:
        code = self.emitter.code
        match node:
            case lowered.Set():
                is_bulky = self._loops and _is_bulky(node.value.type) and not self._is_small(node.value)
                return [self._set(node), *(self._weighed(self.emitter.variable(node.name)) if is_bulky else ())]
            case lowered.Choose():
                return self._choose(node)
            case lowered.Loop():
                return self._loop(node)
            case lowered.Return():
                return [
                    f"return {self.entry}.close({code(node.value)})" if self.entry else f"return {code(node.value)}"
                ]
            case lowered.Refuse():
                return [f"raise {self.module.use('Forbidden')}({node.arguments(code(node.reasons))})"]
            case lowered.Section():
                return self._section(node)
            case _:
                assert_never(node)

    def _choose(self, node: lowered.Choose) -> list[str]:
        arms: list[tuple[model.Expression | None, list[str]]] = []
        for arm in node.arms:
            test, body = arm.test, arm.body
            # A last `if` that holds only another is one `if`, and so are neighbours that do the same.
            while test and arm is node.arms[-1] and (inner := _lone_if(body)) and inner.test:
                test, body = model.Binary(test.span, test.type, "and", test, inner.test), inner.body
            lines = self._nested(body)
            if test and arms and (earlier := arms[-1][0]) and arms[-1][1] == lines:
                test = model.Binary(test.span, test.type, "or", earlier, test)
                arms.pop()
            arms.append((test, lines))
        return [
            line
            for place, (test, lines) in enumerate(arms)
            for line in (f"{'elif' if place else 'if'} {self.emitter.code(test)}:" if test else "else:", *lines)
        ]

    def _set(self, node: lowered.Set) -> str:
        name, value = self.emitter.variable(node.name), self.emitter.code(node.value)
        if node.name not in self._declared:
            return f"{name}{self._annotation(node.name, node.value)} = {value}"
        plain = node.value.value if isinstance(node.value, lowered.Traced) and not self.traced else node.value
        adds_to_itself = (
            isinstance(plain, model.Binary) and isinstance(plain.left, model.Local) and plain.left.name == node.name
        )
        if adds_to_itself and value.startswith((f"{name} + ", f"{name} - ")):
            return f"{name} {value[len(name) + 1]}= {value[len(name) + 3 :]}"
        return f"{name} = {value}"

    def _annotation(self, name: str, first: model.Expression | None) -> str:
        """A variable is annotated where its first value does not show all that it may hold."""
        self._declared.add(name)
        type = self.function.variables[name]
        if type.kind == "dice" and first and first.type.kind == "dice" and getattr(first, "value", None) == 0:
            return f": {self.module.use('Any')}"  # A modifier's total is a number until dice are added to it.
        is_shown = first and first.type.unbounded == type.unbounded and not (type.optional or type.item)
        return (
            ""
            if is_shown and type.kind not in ("number", "quantity", "choice")
            else f": {self.module.annotation(type)}"
        )

    def _loop(self, node: lowered.Loop) -> list[str]:
        emitter, lines = self.emitter, []
        if not node.value.type.item:
            lines.append(f"while {emitter.code(node.value)}:")
        elif node.variable is None and isinstance(node.value, model.Range) and node.value.high:
            lines.append(f"for _ in range({emitter.code(node.value.high)}):")
        else:
            assert node.variable
            name = emitter.variable(node.variable)
            if node.variable not in self._declared and (
                annotation := self._annotation(node.variable, model.Item(node.span, node.value.type.items))
            ):
                lines.append(name + annotation)
            lines.append(f"for {name} in {emitter.code(node.value)}:")
        if conventions.spends(node):
            each = [node.value] if not node.value.type.item else []
            steps = conventions.steps_of([*each, *node.body], self.function, self.module.package.functions)
            lines += indented([f"{self.module.use('spend')}(s, {conventions.charge(steps)})"])
            lines += indented(line for name in self._scanned(node, each) for line in self._weighed(name, 8))
        self._loops += conventions.spends(node)
        lines += self._nested(node.body)
        self._loops -= conventions.spends(node)
        return lines

    def _scanned(self, loop: lowered.Loop, test: list[model.Expression]) -> list[str]:
        """The lists and texts from before a loop that each pass goes through, rather than looks into."""
        nodes = list(model.walk(*test, *loop.body))
        changed = {
            n.name if isinstance(n, lowered.Set) else n.variable
            for n in nodes
            if isinstance(n, lowered.Set | lowered.Loop)
        }
        looked_into = {id(n.arguments[0]) for n in nodes if isinstance(n, model.Builtin) and n.name in ("nth", "count")}
        names = [
            self.emitter.variable(node.name)
            for node in nodes
            if isinstance(node, model.Local) and node.name in self._declared - changed - {loop.variable}
            if _is_bulky(node.type) and id(node) not in looked_into
        ]
        return list(dict.fromkeys(names))

    def _is_small(self, value: model.Expression) -> bool:
        value = value.value if isinstance(value, lowered.Traced) else value
        return (
            isinstance(value, model.Constant | model.Local | model.Field | model.ListOf)
            or getattr(value, "name", "") == "union"
        )

    def _weighed(self, name: str, times: int = 1) -> list[str]:
        return [called(self.module.use("weigh"), ["s", name, *[str(times)] * (times > 1)])]

    def _section(self, node: lowered.Section) -> list[str]:
        entry, lines = node.entry, self.block(node.body)
        if self.traced and entry.kind:
            value = [self.emitter.code(node.value), *self.emitter.unit_of(node.value.type)] if node.value else []
            return [self.emitter.opening(entry), *lines, *[called("t.close", value)] * (not lowered.ends(node.body))]
        place = f" ({self.module.rules.place(node.span)})" * (node.span.source is not self._source)
        remark = comment(f"{'Step: ' * (entry.kind == 'step')}{entry.label}{place}")
        if self.traced or not lines:
            return lines
        if not entry.kind and len(lines) <= 2 and len(lines[-1]) + len(remark) < WIDTH - 30:
            return [*lines[:-1], f"{lines[-1]}  {remark}"]
        return [remark, *lines]
