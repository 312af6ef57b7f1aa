"""Warns of lines and steps that cannot make a difference: no throw reaches them, or a later one undoes them.

A variant may mean to cut short or overrule what it builds on, so nothing is said of that. Only what is certain is
told: a test counts as known only where it is a constant.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulewright import model
from rulewright.base.diagnostics import Label
from rulewright.base.source import Layer, Span
from rulewright.check.context import Context
from rulewright.variants.versions import independent

Part = model.Statement | model.Line | model.Group
Cause = list[Span]  # Why something is certain: the line at fault, then any named constants that it hangs on.


def check_effects(context: Context) -> None:
    effects = _Effects(context)
    compares = len(context.rules.layers) > 1 and context.rules.intact and not context.diagnostics
    for item in context.items.values():
        if isinstance(item, model.Procedure):
            effects.ending(item.body)
            if compares:
                effects.overwritten(item.body, {})
        elif isinstance(item, model.Modifier):
            effects.ending(item.lines)
            if compares:
                effects.discarded(item.lines, None)


class _Effects:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._switches = {item.span for item in context.items.values()}

    # What is never reached

    def ending(self, block: Sequence[Part]) -> Cause | None:
        """Why no throw gets to the end of a block, if none does."""
        for index, part in enumerate(block):
            if cause := self._ends(part):
                rest = block[index + 1 :]
                if any(isinstance(node, model.StopRepeating) for node in model.walk(part)):
                    self._unreached(rest, cause, "the loop has always ended by then", "Move it up, or remove it.")
                elif isinstance(part, model.Stop):
                    self._unreached(
                        rest, cause, "the rule stops just before it", "Move it above the `stop`, or remove it."
                    )
                else:
                    why = "the rule has always stopped or refused by then"
                    self._unreached(rest, cause, why, "Move it above that line, or remove it.", "it ends here")
                return cause
        return None

    def _ends(self, part: Part) -> Cause | None:
        match part:
            case model.Stop() | model.StopRepeating():
                return [part.span]
            case model.Require():
                return self._always(part.test, False) or self._refuses(part.test)
            case model.Assign():
                return self._refuses(part.value)
            case model.Line():
                return None if part.when else self._refuses(part.value)
            case model.Step():
                return self.ending(part.body)
            case model.Group():
                cause = self._guarded(part.lines, part.when)
                return None if part.when else cause
            case model.Loop():
                cause = self._loop_ends(part)
                return None if model.is_left_early(part) else cause
        causes, taken = [], None
        for branch in part.branches:
            if taken:
                self._skipped(branch.body, taken)
                continue
            causes.append(self._guarded(branch.body, branch.test))
            taken = self._always(branch.test, True) if branch.test else [branch.span]
        return [span for cause in (*causes, taken) for span in cause or ()] if taken and all(causes) else None

    def _loop_ends(self, loop: model.Loop) -> Cause | None:
        if loop.kind == "while":
            cause = self._guarded(loop.body, loop.value)
            return (endless := self._always(loop.value, True)) and [*(cause or ()), *endless]
        cause = self.ending(loop.body)
        values = loop.value
        ends = (values.low, values.high) if isinstance(values, model.Range) else (values,)
        match [end and self.context.constant(end) for end in ends]:
            case [model.Constant(value=int(low)), model.Constant(value=int(high))]:
                passes = high - low + 1
            case [model.Constant(value=int(passes))]:
                pass
            case [model.ListOf(items=items)]:
                passes = len(items)
            case _:
                return None
        if passes <= 0:
            self._skipped(loop.body, [values.span, *self._named(values)])
        return [*cause, *self._named(values)] if cause and passes > 0 else None

    def _guarded(self, block: Sequence[Part], test: model.Expression | None) -> Cause | None:
        """As `ending`, for a block under a test. No throw gets to the end of one that none enters."""
        if never := test and self._always(test, False):
            self._skipped(block, never)
            return never
        return self.ending(block)

    def _always(self, test: model.Expression, outcome: bool) -> Cause | None:
        """Why a test always comes out one way, if it plainly does."""
        match test:
            case model.Unary(operator="not"):
                return self._always(test.value, not outcome)
            case model.Binary(operator="and" | "or"):
                left, right = self._always(test.left, outcome), self._always(test.right, outcome)
                return left or right if outcome == (test.operator == "or") else left and right and left + right
            case model.Call() if isinstance(item := self.context.items.get(test.item), model.Condition):
                fails = any(not line.when and self._is(line.value, False) for line in item.lines)
                is_known = all(self._is(line.value, True) for line in item.lines) if outcome else fails
                return [test.span, item.span, *(line.span for line in item.lines)] if is_known and item.lines else None
        return [test.span, *self._named(test)] if self._is(test, outcome) else None

    def _is(self, test: model.Expression, outcome: bool) -> bool:
        known = self.context.constant(test)
        return isinstance(known, model.Constant) and known.value is outcome

    def _named(self, value: model.Expression) -> Cause:
        return [self.context.items[call.item].span for call in model.walk(value) if isinstance(call, model.Call)]

    def _refuses(self, value: model.Expression) -> Cause | None:
        if isinstance(value, model.Call) and isinstance(item := self.context.items.get(value.item), model.Formula):
            return [value.span, item.span] if isinstance(item.value, model.Forbid) else None
        if isinstance(value, model.Cases):
            return [value.span] if all(self._refuses(case.value) for case in value.cases) else None
        return [value.span] if isinstance(value, model.Forbid) else None

    def _skipped(self, block: Sequence[Part], cause: Cause) -> None:
        """A block that is switched off is its author's business, but not what a variant puts into it."""
        why, hint = "the block that holds it is always skipped", "Put it outside that block."
        self._unreached(block, cause, why, hint, "because of this", self.context.layer_of(cause[0]))

    def _unreached(
        self, block: Sequence[Part], cause: Cause, why: str, hint: str, label: str = "", excused: Layer | None = None
    ) -> None:
        """Tells each step that a variant wrote, and the first line of each layer."""
        context = self.context
        authors = {context.layer_of(span) for span in cause}
        # A named constant is a switch for variants to throw, so it leaves the game's own lines in use.
        has_switch = not self._switches.isdisjoint(cause)
        told = {excused}
        for part in self._by_layer(block, None):
            layer = context.layer_of(part.span)
            if layer in told or any(layer in author.sees - {author} for author in authors):
                continue
            is_step = isinstance(part, model.Step)
            if layer.is_variant or not has_switch:
                message = f"This {'step' if is_step else 'line'} can never be reached, since {why}."
                context.warn("unreachable", part.span, message, hint, *([Label(cause[0], label)] if label else []))
            if not (is_step and layer.is_variant):
                told.add(layer)

    def _by_layer(self, block: Sequence[Part], outer: Layer | None) -> Iterator[Part]:
        """The parts of a block, and those inside them that another layer wrote."""
        for part in block:
            layer = self.context.layer_of(part.span)
            if layer is not outer:
                yield part
            if isinstance(part, model.If):
                yield from self._by_layer([inner for branch in part.branches for inner in branch.body], layer)
            elif isinstance(part, model.Group):
                yield from self._by_layer(part.lines, layer)
            elif isinstance(part, model.Step | model.Loop):
                yield from self._by_layer(part.body, layer)

    # What is undone

    def overwritten(self, block: Sequence[model.Statement], later: dict[str, model.Assign]) -> dict[str, model.Assign]:
        """Works backward. `later`, like the answer, has each name that is sure to be set before it is next read."""
        for statement in reversed(block):
            match statement:
                case model.Stop() | model.StopRepeating():
                    later = {}
                case model.Step():
                    later = self.overwritten(statement.body, later)
                case model.Assign():
                    if (undoer := later.get(statement.name)) and undoer.value != statement.value:
                        self._undone(
                            statement.span, undoer.span, f"`{statement.span.text}` is set again before it is read"
                        )
                    later = _unread(later | {statement.name: statement}, statement.value)
                case model.If():
                    paths = [self.overwritten(branch.body, later) for branch in statement.branches]
                    first, *others = [*paths, later] if statement.branches[-1].test else paths
                    later = {name: each for name, each in first.items() if all(name in other for other in others)}
                    later = _unread(later, *(branch.test for branch in statement.branches))
                case model.Loop():
                    stops = any(isinstance(node, model.Stop) for node in model.walk(statement))
                    later = {} if stops else _unread(later, statement)
                    self.overwritten(statement.body, later)
                case model.Require():
                    later = _unread(later, statement)
        return later

    def discarded(self, lines: Sequence[model.Line | model.Group | model.Require], undoer: Span | None) -> None:
        """Works backward from each `becomes` that always applies, as far as a line that reads the total."""
        for line in reversed(lines):
            if isinstance(line, model.Group):
                self.discarded(line.lines, undoer)
            elif isinstance(line, model.Line):
                if undoer:
                    self._undone(line.span, undoer, "a later line always replaces the total")
                if line.operation == "becomes" and not line.when and not line.value.type.optional:
                    undoer = line.span
            if any(
                isinstance(node, model.SoFar)
                for node in model.walk(line.when if isinstance(line, model.Group) else line)
            ):
                undoer = None

    def _undone(self, line: Span, undoer: Span, why: str) -> None:
        context = self.context
        ours, theirs = context.layer_of(line), context.layer_of(undoer)
        if independent(ours, theirs):
            message = f"The variant `{theirs.name}` undoes this line of `{ours.name}`: {why}."
            hint = "Leave one out, or settle it in a variant that stacks them with `with`: replace or remove either."
            context.warn("variant-conflict", line, message, hint, Label(undoer, f"{theirs.name} undoes it here"))
        elif ours not in theirs.sees:
            message, hint = f"This line has no effect: {why}.", "Put it after that line, or change that one too."
            context.warn("no-effect", line, message, hint, Label(undoer, "this undoes it"))


def _unread(later: dict[str, model.Assign], *readers: model.Node | None) -> dict[str, model.Assign]:
    """Those of `later` that some nodes do not read. Any call, column or default may read a fact."""
    nodes = list(model.walk(*readers)) if later else []
    names = {node.name for node in nodes if isinstance(node, model.Local)}
    reads_facts = any(isinstance(node, model.FactValue | model.Call | model.Field | model.Rows) for node in nodes)
    return {name: each for name, each in later.items() if name not in names and not (each.is_fact and reads_facts)}
