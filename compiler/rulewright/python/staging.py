"""Writes a lowered function that rolls as a program for the odds runtime.

This is the staging that an expert does by hand in a dice library. Each roll and each call becomes a step of its own,
so that what is left between them is plain code. The results of a procedure become one variable each, so that the
runtime can drop those that nobody reads. Long sums are taken two terms at a time, so that their terms stay apart.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeGuard, assert_never

from rulewright import model
from rulewright.model import Expression, Local, Type
from rulewright.python import lowered, pools, tallies
from rulewright.python.bodies.shapes import with_item
from rulewright.python.expressions import Emitter
from rulewright.python.functions import origin
from rulewright.python.lowered import Function, Invoke, Statement
from rulewright.python.module import Module
from rulewright.python.text import called, comment, indented, quote

# Steps that are indented this far get a list of their own, since Python allows brackets only 200 deep.
_DEEPEST = " " * 64


def program_code(module: Module, function: Function) -> list[str]:
    return _Stager(module, function).program()


class _Stager:
    def __init__(self, module: Module, function: Function, totals: Sequence[str] = ()) -> None:
        """With `totals`, the function is one pass of a loop, and gives what it adds to each of them."""
        self.module, self.package, self.function = module, module.package, function
        self.emitter = Emitter(module, function)
        self.lines: list[str] = []
        self._passes: list[str] = []  # The programs for single passes of this function's loops.
        self._lists: list[str] = []  # Steps that were nested too deeply to stay in place.
        self._made = 0
        self.body = [model.rebuild(statement, self._plain) for statement in function.body]
        nodes = list(model.walk(*self.body))
        whole = {*function.parameters, *(node.variable for node in nodes if isinstance(node, lowered.Loop))}
        self._split = {n for n, type in function.variables.items() if n not in whole and self.fields(type) is not None}
        self._pools = {
            name: {reading: self._fresh(reading.kind, reading.type) for reading in dict.fromkeys(readings)}
            for name, readings in pools.foldable(self.body, function.parameters).items()
        }
        self._result = self._fresh("result" if self.fields(function.type) is not None else "value", function.type)
        self.outputs = {"value": self._result} if self._result.name not in self._split else self._outputs(nodes)
        if totals:
            self.outputs = {self.emitter.variable(n): Local(function.span, function.variables[n], n) for n in totals}

    def program(self) -> list[str]:
        module, function, package, emitter = self.module, self.function, self.package, self.emitter
        steps = self.block(self.body)
        results = ", ".join(f"{quote(name)}: {self.quoted(variable)}" for name, variable in self.outputs.items())
        details = [quote(origin(module, function)), f"{{{results}}}"]
        facts = sorted(package.names.fact(fact) for fact in function.effects.facts & package.changed_facts)
        for name, names in (("parameters", [emitter.variable(p) for p in function.parameters]), ("facts", facts)):
            details += [f"{name}=[{', '.join(map(quote, names))}]"] if names else []
        details += [f"record={module.class_of(function.type.name)}"] if self.fields(function.type) is not None else []
        boxes = {name: emitter.box("value", variable.type) for name, variable in self.outputs.items()}
        if boxed := [f"{quote(name)}: lambda value: {code}" for name, code in boxes.items() if code != "value"]:
            details.append(f"boxes={{{', '.join(boxed)}}}")
        return [
            *self._passes,
            f"@{called(module.use('program'), details)}",
            f"def {package.function(function.key)}() -> list[{module.use('Step')}]:",
            *indented([*self._lists, "return [", *indented(steps), "]"]),
        ]

    def fields(self, type: Type) -> Sequence[model.Slot] | None:
        """The fields of a type whose values are kept apart: a procedure's results, or a row."""
        record = self.module.rules.records.get(type.name) if type.kind == "record" and not type.optional else None
        return record.fields if record and record.origin != "record" else None

    def quoted(self, variable: Local) -> str:
        return quote(self.emitter.variable(variable.name))

    def block(self, body: Sequence[Statement]) -> list[str]:
        return self._apart(partial(self._statements, body))

    def _statements(self, body: Sequence[Statement]) -> None:
        for statement in body:
            self._statement(statement)

    def _apart(self, write: Callable[[], object]) -> list[str]:
        outer, self.lines = self.lines, []
        write()
        inner, self.lines = self.lines, outer
        return inner

    def _outputs(self, nodes: list[model.Node]) -> dict[str, Local]:
        """A procedure's results are its own variables, which saves copying them at each `stop`."""
        owner = self.module.rules.items.get(self.function.key.part.name)
        ends = (
            [node.value for node in nodes if isinstance(node, lowered.Return)]
            if isinstance(owner, model.Procedure)
            else []
        )
        own = {
            f.name: f.value
            for end in ends
            if isinstance(end, model.Construct)
            for f in end.fields
            if isinstance(f.value, Local) and f.value.name not in self._split
        }
        return {
            self._field_name(self._result.type, slot): own.get(slot.name) or self._part(self._result, slot)
            for slot in self.fields(self._result.type) or ()
        }

    def _field_name(self, type: Type, slot: model.Slot) -> str:
        return self.module.names.field(type.name, slot.name)

    def _fresh(self, name: str, type: Type, split: bool = True) -> Local:
        self._made += 1
        variable = Local(self.function.span, type, f"{name}#odds{self._made}")
        self._split |= {variable.name} if split and self.fields(type) is not None else set()
        return variable

    def _part(self, variable: Local, slot: model.Slot) -> Local:
        return Local(variable.span, slot.type, f"{variable.name}.{slot.name}")

    # Statements

    def _statement(self, node: Statement) -> None:
        match node:
            case lowered.Set():
                self._set(Local(node.span, self.function.variables[node.name], node.name), node.value)
            case lowered.Choose(arms=[arm]) if _is_and(arm.test) and self._rolls(arm.test.right):
                # One test inside the other, so that those who fail the first are not mixed back in for the second.
                second = arm.test.right, partial(self._statements, arm.body)
                self._cases([(arm.test.left, partial(self._cases, [second]))])
            case lowered.Choose():
                self._cases([(arm.test, partial(self._statements, arm.body)) for arm in node.arms])
            case lowered.Loop() if tally := self._tally_in(node):
                self._tally(node, tally)
            case lowered.Loop():
                self._loop(node.variable, node.value, partial(self._statements, node.body))
            case lowered.Return():
                if self._result.name in self._split:
                    self._set_parts(list(self.outputs.values()), node.value)
                else:
                    self._set(self._result, node.value)
                if node is not self.body[-1]:
                    self.lines.append(f"{self.module.use('Stop')}(),")
            case lowered.Refuse():
                reasons = self._flat(node.reasons)
                work = self._lambda(
                    lambda: f"{self.module.use('forbid')}({node.arguments(self.emitter.code(reasons))})"
                )
                self._step("Let", '"_"', work, "always=True")
            case lowered.Section():
                self.lines += [
                    comment(f"{'Step: ' * (node.entry.kind == 'step')}{node.entry.label}"),
                    *self.block(node.body),
                ]
            case _:
                assert_never(node)

    def _cases(self, arms: Sequence[tuple[Expression | None, Callable[[], object]]]) -> None:
        cases = []
        for place, (test, write) in enumerate(arms):
            code, first = self._test(test) if test else ("None", [])
            self.lines += first * (place == 0)
            cases += self._nested("Case", code, self._apart(write), first * (place > 0))
        self.lines += [f"{self.module.use('Cases')}(", *indented(cases), "),"]

    def _test(self, test: Expression) -> tuple[str, list[str]]:
        flat: list[Expression] = []
        first = self._apart(lambda: flat.append(self._flat(test)))
        return self._work(flat[0]), first

    def _loop(self, variable: str | None, values: Expression, write: Callable[[], object]) -> None:
        if not values.type.item:
            test, first = self._test(values)
            self.lines += self._nested("While", test, self._apart(write), first)
            return
        values = self._flat(values)
        if variable is None and isinstance(values, model.Range) and (count := values.high):
            # Counting down lets states that began with different counts merge.
            head = f"None, {self._lambda(lambda: f'range({self.emitter.code(count)}, 0, -1)')}"
        else:
            head = f"{quote(self.emitter.variable(variable or '_'))}, {self._work(values)}"
        self.lines += self._nested("ForEach", head, self._apart(write), [])

    def _tally_in(self, loop: lowered.Loop) -> tallies.Tally | None:
        """A pool that is folded has no list of faces to hand to a pass."""
        tally = tallies.tally_in(loop, self.body, self.function)
        return tally if tally and self._pools.keys().isdisjoint(tally.inputs) else None

    def _tally(self, loop: lowered.Loop, tally: tallies.Tally) -> None:
        assert isinstance(loop.value, model.Range) and loop.value.high
        span, types = loop.span, self.function.variables
        zeros = [lowered.Set(span, name, model.Constant(span, model.WHOLE, 0)) for name in tally.totals]
        self._made += 1
        key = self.function.key._replace(role=f"{self.function.key.role} pass {self._made}".strip())
        once = replace(
            self.function, key=key, span=span, type=model.WHOLE, parameters=tally.inputs, body=[*zeros, *loop.body]
        )
        stager = _Stager(self.module, once, tally.totals)
        self._passes += [*stager.program(), "", ""]
        times = self._work(self._flat(loop.value.high))
        sums = {
            name: total if tallies.is_zero_at(loop, total.name, self.body) else self._fresh("added", total.type)
            for name, total in stager.outputs.items()
        }
        results = ", ".join(f"{quote(name)}: {self.quoted(added)}" for name, added in sums.items())
        inputs = ", ".join(self._work(self._flat(Local(span, types[name], name))) for name in tally.inputs)
        nodes = list(model.walk(*loop.body))
        may_not_end = any(
            (isinstance(node, lowered.Loop) and not node.value.type.item)
            or (isinstance(node, Invoke) and self.package.functions[node.function].effects.loops)
            for node in nodes
        )
        always = ["always=True"] * (may_not_end or self._may_refuse(nodes))
        self._step(
            "Call", f"lambda: {self.package.function(key)}", f"{{{results}}}", f"[{inputs}]", f"times={times}", *always
        )
        for total, added in zip(stager.outputs.values(), sums.values(), strict=True):
            if added is not total:
                self._let(total, model.Binary(span, total.type, "+", total, added))

    def _nested(self, kind: str, head: str, body: list[str], first: list[str]) -> list[str]:
        middle = ["], first=[", *indented(self._shallow(first))] if first else []
        return [f"{self.module.use(kind)}({head}, [", *indented(self._shallow(body)), *middle, "]),"]

    def _shallow(self, steps: list[str]) -> list[str]:
        if not any(line.startswith(_DEEPEST) for line in steps):
            return steps
        name = self.emitter.variable(self._fresh("steps", model.WHOLE).name)
        self._lists += [f"{name}: list[{self.module.use('Step')}] = [", *indented(steps), "]"]
        return [f"*{name},"]

    def _step(self, kind: str, *arguments: str) -> None:
        self.lines.append(f"{called(self.module.use(kind), arguments)},")

    def _lambda(self, write: Callable[[], str], bound: str = "") -> str:
        self.emitter.reads = {}
        code = write()
        self.emitter.reads.pop(bound, None)
        return f"lambda {', '.join(self.emitter.reads)}: {code}" if self.emitter.reads else f"lambda: {code}"

    def _work(self, value: Expression) -> str:
        return self._lambda(lambda: self.emitter.code(value))

    # Assignments

    def _set(self, target: Local, value: Expression) -> None:
        if target.name in self._split:
            self._set_parts([self._part(target, slot) for slot in self.fields(target.type) or ()], value)
        elif isinstance(value, model.Roll):
            self._roll(target, value, self._pools.get(target.name))
        elif isinstance(value, Invoke) and self._rolls_itself(value) and self.fields(value.type) is None:
            self._call(value, {"value": target})
        elif (
            isinstance(value, model.Field)
            and isinstance(call := value.value, Invoke)
            and self._rolls_itself(call)
            and self.fields(call.type)
        ):
            self._call(call, {self.module.names.field(call.type.name, value.name): target})
        elif isinstance(value, model.Cases) and self._rolls(value):
            self._cases([(case.test, partial(self._set, target, case.value)) for case in value.cases])
        else:
            self._let(target, self._flat(value, is_whole=True))

    def _set_parts(self, targets: list[Local], value: Expression) -> None:
        slots = self.fields(value.type.required) or ()
        if isinstance(value, Invoke) and self._rolls_itself(value):
            self._call(value, {self._field_name(value.type, slot): t for slot, t in zip(slots, targets, strict=True)})
        elif isinstance(value, model.Cases):
            self._cases([(case.test, partial(self._set_parts, targets, case.value)) for case in value.cases])
        elif isinstance(value, model.Construct) and value.base is None:
            for target, field in zip(targets, value.fields, strict=True):
                self._set(target, field.value)
        elif not slots:
            self._set(self._fresh("_", value.type, split=False), value)
        else:
            is_split = isinstance(value, Local) and value.name in self._split
            whole = value if is_split else self._held(self._flat(value, is_whole=True), "record")
            for target, slot in zip(targets, slots, strict=True):
                self._set(target, model.Field(value.span, slot.type, whole, slot.name))

    def _let(self, target: Local, value: Expression) -> None:
        if isinstance(value, Local):
            if value.name != target.name:
                self._step("Let", self.quoted(target), self.quoted(value))
            return
        nodes = list(model.walk(value))
        costly = any(isinstance(node, Invoke | model.Each | model.Count) for node in nodes)
        flags = ["always=True"] * (self._may_refuse(nodes) and not isinstance(value, model.Refused)) + [
            "costly=True"
        ] * costly
        self._step("Let", self.quoted(target), self._work(value), *flags)

    def _held(self, value: Expression, name: str = "value") -> Local:
        """A variable that holds a value which needs no more steps."""
        self._let(variable := self._fresh(name, value.type, split=False), value)
        return variable

    def _roll(self, target: Local, roll: model.Roll, readings: dict[pools.Reading, Local] | None) -> None:
        dice = self._work(self._flat(roll.dice))
        pairs = [f"{self.quoted(variable)}: {self._reading(reading)}" for reading, variable in (readings or {}).items()]
        self._step(
            "RollEach" if roll.each else "Roll", self.quoted(target), dice, *[f"{{{', '.join(pairs)}}}"] * bool(pairs)
        )

    def _reading(self, reading: pools.Reading) -> str:
        function = self.module.use(f"{reading.kind}_reading")
        if reading.kind == "count" and reading.detail:
            face = self._fresh("face", model.WHOLE)
            test = self._flat(with_item(reading.detail, face), is_lazy=True)
            name = self.emitter.variable(face.name)
            return self._lambda(lambda: f"{function}(lambda {name}: {self.emitter.code(test)})", name)
        depth = [self._flat(reading.detail)] if reading.detail else []
        return self._lambda(
            lambda: called(function, [*map(self.emitter.code, depth), *["from_lowest=True"] * reading.from_lowest])
        )

    def _call(self, call: Invoke, targets: dict[str, Local]) -> None:
        callee = self.package.functions[call.function]
        facts = [f"{quote(self.module.names.fact(c.name))}: {self._work(self._flat(c.value))}" for c in call.changes]
        arguments = [self._work(self._flat(argument)) for argument in call.arguments]
        results = ", ".join(f"{quote(name)}: {self.quoted(target)}" for name, target in targets.items())
        details = [f"lambda: {self.package.function(call.function)}", f"{{{results}}}"]
        details += [f"[{', '.join(arguments)}]"] * bool(arguments) + [f"facts={{{', '.join(facts)}}}"] * bool(facts)
        details += ["always=True"] * (callee.effects.refuses or callee.effects.loops)
        self._step(
            "Call", *details, *["recursive=True"] * (callee.cycle is not None and callee.cycle == self.function.cycle)
        )

    # Expressions

    def _plain(self, node: Expression) -> Expression:
        """Without what only a trace needs, and with a rule that only names a pool written out."""
        if isinstance(node, lowered.Traced):
            return self._plain(node.value)
        node = model.rebuild(node, self._plain)
        if isinstance(node, Invoke) and not node.changes and not node.arguments:
            body = self.package.functions[node.function].body
            if len(body) == 1 and isinstance(body[0], lowered.Return) and pools.is_pool(pool := body[0].value):
                return node if any(isinstance(n, Invoke | lowered.Traced) for n in model.walk(pool)) else pool
        return node

    def _rolls_itself(self, call: Invoke) -> bool:
        return self.package.functions[call.function].effects.rolls

    def _rolls(self, node: Expression) -> bool:
        return any(
            type(part) is model.Roll or (type(part) is Invoke and self._rolls_itself(part)) for part in model.walk(node)
        )

    def _may_refuse(self, nodes: list[model.Node]) -> bool:
        functions = self.package.functions
        return any(
            type(n) in (model.Forbid, lowered.Refuse) or (type(n) is Invoke and functions[n.function].effects.refuses)
            for n in nodes
        )

    def _flat(self, node: Expression, is_whole: bool = False, is_lazy: bool = False) -> Expression:
        """Writes the steps that a value needs, and gives what is left of it, which rolls nothing.

        `is_whole` says that it is about to be given a step anyway. `is_lazy` says that it may go unread.
        """
        if isinstance(node, Local):
            if node.name not in self._split:
                return node
            fields = [
                model.Argument(node.span, s.name, self._part(node, s)) for s in self.fields(node.type.required) or ()
            ]
            return model.Construct(node.span, node.type.required, None, tuple(fields))
        if isinstance(node, model.Field) and isinstance(node.value, Local) and node.value.name in self._split:
            return Local(node.span, node.type, f"{node.value.name}.{node.name}")
        reading = pools.reading_in(node)
        if reading and isinstance(reading.pool, Local) and reading.pool.name in self._pools:
            return self._flat(pools.read_from(node, reading, self._pools[reading.pool.name][reading]), is_lazy=True)
        if is_lazy:
            return model.rebuild(node, lambda part: self._flat(part, is_lazy=True))
        if reading and isinstance(reading.pool, model.Roll):
            return self._read_pool(node, reading, reading.pool)
        if (stepped := self._stepped(node)) is not None:
            return stepped
        is_conditional = isinstance(node, model.Cases | model.Each | model.Refused) or _stops_early(node)
        # The first part of `and`, of `or` and of an Each is always worked out.
        sure = next(model.parts(node), None) if not isinstance(node, model.Refused) else None
        flat = model.rebuild(node, lambda part: self._flat(part, is_lazy=is_conditional and part is not sure))
        if (
            isinstance(flat, model.Binary)
            and flat.operator in "+-"
            and len(_variables(flat.left)) > 1
            and _variables(flat.right)
        ):
            flat = replace(flat, left=self._held(flat.left, "sum"))
        if not is_whole and (
            isinstance(flat, Invoke | model.Forbid) or (is_conditional and self._may_refuse(list(model.walk(flat))))
        ):
            return self._held(flat, self.package.function(flat.function) if isinstance(flat, Invoke) else "value")
        return flat

    def _read_pool(self, node: Expression, reading: pools.Reading, pool: model.Roll) -> Expression:
        if reading.detail and self._rolls(reading.detail):
            detail = (
                model.rebuild(reading.detail, self._flat) if reading.kind == "count" else self._flat(reading.detail)
            )
            reading = reading._replace(detail=detail)
            node = (
                replace(node, arguments=(pool, detail))
                if isinstance(node, model.Builtin) and node.arguments[1:]
                else node
            )
        variable = self._fresh(reading.kind, reading.type)
        self._roll(variable, pool, {reading: variable})
        return self._flat(pools.read_from(node, reading, variable), is_lazy=True)

    def _stepped(self, node: Expression) -> Expression | None:
        """For what takes steps of its own to roll: the variable that those steps set."""
        span = node.span
        call = node.value if isinstance(node, model.Field) and self.fields(node.value.type) else node
        is_call = isinstance(call, Invoke) and self._rolls_itself(call)
        if is_call or isinstance(node, model.Roll) or (isinstance(node, model.Cases) and self._rolls(node)):
            name = node.name if isinstance(node, model.Field) else "roll" if isinstance(node, model.Roll) else "outcome"
            self._set(result := self._fresh(name, node.type), node)
            return self._flat(result)
        if isinstance(node, lowered.Let):
            for binding in node.bindings:
                self._split.discard(binding.name)
                self._set(Local(span, binding.value.type, binding.name), binding.value)
            return self._flat(node.body)
        if isinstance(node, model.Refused) and self._rolls(node.value):
            value = self._flat(node.value, is_lazy=True)
            always = self.module.use("always_refused")
            work = self._lambda(lambda: f"{always}({self.emitter.situation()}, lambda s: {self.emitter.code(value)})")
            self._step("Let", self.quoted(result := self._fresh("refused", node.type)), work, "costly=True")
            return result
        if isinstance(node, model.Each) and self._rolls(node.body):
            item, result = self._fresh("item", node.values.type.items, split=False), self._fresh("values", node.type)
            self._let(result, model.ListOf(span, node.type, ()))
            longer = model.Builtin(span, node.type, "append", (result, with_item(node.body, item)))
            self._loop(item.name, node.values, lambda: self._set(result, longer))
            return result
        if _stops_early(node):
            first, second = (part for part in model.parts(node) if isinstance(part, Expression))
            if self._rolls(second):
                self._set(result := self._fresh("value", first.type, split=False), first)
                operator = node.operator if isinstance(node, model.Binary) else "default"
                nothing = model.Binary(span, model.YES_NO, "=", result, model.Constant(span, model.NOTHING, None))
                tests: dict[str, Expression] = {"and": result, "or": model.Unary(span, model.YES_NO, "not", result)}
                self._cases([(tests.get(operator, nothing), lambda: self._set(result, second))])
                return replace(result, type=node.type)
        return None


def _is_and(node: Expression | None) -> TypeGuard[model.Binary]:
    return isinstance(node, model.Binary) and node.operator == "and"


def _stops_early(node: Expression) -> bool:
    """Whether a node works out its second part only if its first leaves the matter open."""
    is_logic = isinstance(node, model.Binary) and node.operator in ("and", "or")
    return is_logic or (isinstance(node, model.Builtin) and node.name == "default")


def _variables(node: Expression) -> set[str]:
    return {part.name for part in model.walk(node) if isinstance(part, Local)}
