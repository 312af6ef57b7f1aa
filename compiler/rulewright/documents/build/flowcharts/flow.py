"""Turns a procedure into a line of boxes and the arrows that leave that line.

A step with a note shows the note in place of its statements, but keeps every decision that leads to a `stop` or to
another step, so that the arrows never disagree with the rule.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rulewright import model
from rulewright.documents.build.entries import Writer
from rulewright.documents.tree import BLANK, Entry, Mark, Paragraph, Step, Steps
from rulewright.wording import Phrase, Wording, joined, words
from rulewright.wording.values import bare


@dataclass(frozen=True)
class Box:
    kind: Literal["start", "action", "decision", "loop", "end", "refusal"]
    title: Phrase = BLANK
    texts: tuple[Phrase, ...] = ()
    number: str = ""
    page: str = ""
    rolls: bool = False
    marks: tuple[Mark, ...] = ()


@dataclass
class Stage:
    """A place on the line: a box, or with none, a point where arrows meet or turn."""

    box: Box | None
    depth: int  # How many lanes may pass on each side.
    onward: str | None = ""  # The label of the arrow to the next stage, or None if there is no such arrow.
    exit: Box | None = None  # An ending that stands beside a decision,
    exit_label: str = ""  # and the answer that leads to it.


@dataclass(frozen=True)
class Jump:
    """An arrow in a lane. One that leaves a box runs on the left, and one that leaves a point on the right."""

    source: int
    target: int
    label: str = ""


@dataclass
class Flow:
    stages: list[Stage] = field(default_factory=list)
    jumps: list[Jump] = field(default_factory=list)


def flow_of(writer: Writer, entry: Entry, notes: Sequence[Paragraph]) -> Flow:
    """The flow of a procedure's entry, whose numbers, notes and marks it keeps. `notes` go in the first box."""
    assert isinstance(entry.subject, model.Procedure)
    return _Tracer(writer, entry, entry.subject).traced(notes)


class _Tracer:
    def __init__(self, writer: Writer, entry: Entry, rule: model.Procedure) -> None:
        self.rules, self.entry, self.rule = writer.rules, entry, rule
        self.wording = Wording(writer.rules, rule, writer.known)
        self.steps = [step for block in entry.blocks if isinstance(block, Steps) for _, step in block.walk()]
        self.printed = {id(step.source): step for step in self.steps}
        self.flow = Flow()
        self.depth = 0
        self.leaving: list[tuple[int, str]] = []  # The arrows out of the innermost loop.
        self.is_open = False  # Whether the last box can take more statements.
        # An ending names the first result that is a choice, wherever its value is certain.
        self.result = next((slot for slot in rule.results if slot.type.kind == "choice"), None)
        self.outcome = _member(self.result.default) if self.result and not self.result.is_fact else None

    def traced(self, notes: Sequence[Paragraph]) -> Flow:
        removed = [step.mark for step in self.steps if step.source is None]
        marks = tuple(filter(None, [*(note.mark for note in notes), *removed]))
        self._add(Box("start", words("Start"), tuple(note.text for note in notes if note.text), marks=marks))
        self._body(self.rule.body, is_told=False)
        if self._goes_on:
            self._add(self._ending(), onward=None)
        return self.flow

    @property
    def _goes_on(self) -> bool:
        return self.flow.stages[-1].onward is not None

    def _body(self, body: Sequence[model.Statement], is_told: bool) -> None:
        """`is_told` is whether a note has said what these statements do."""
        for node, following in zip(body, [*body[1:], None], strict=False):
            if not self._goes_on:
                return
            if is_told and not _steers(node):
                self._track(node)
            elif isinstance(node, model.Step):
                self._step(node)
            elif isinstance(node, model.If):
                self._branches(node, is_told)
            elif isinstance(node, model.Loop):
                self._loop(node, is_told)
            elif isinstance(node, model.Stop):
                self._add(self._noted(self._ending(), node), onward=None)
            elif isinstance(node, model.StopRepeating):
                self._add(self._noted(Box("action", texts=(words(self.wording.statement(node), "."),)), node))
                self.leaving.append((self._add(None, onward=None), ""))
            elif isinstance(node, model.Require):
                self._require(node)
            else:
                self._assign(node, is_last=isinstance(following, model.Stop))

    def _step(self, node: model.Step) -> None:
        printed = self.printed.get(id(node)) or Step(joined(self.wording.paragraphs(node.note), " "))
        texts = self.wording.paragraphs(node.note) if printed.text else ()
        rolls = bool(texts) and self._rolls(*(part for part in node.body if not _has(part, model.Step)))
        box = Box("action", words(node.label), texts, printed.number, node.page, rolls, self._marks(node))
        guard = _guard(node) if texts else None
        if guard and not self._rolls(guard.test):
            start, otherwise = self._ask(guard)
            self._add(box, deeper=1)
            self._meet([(start, otherwise)])
            self._track(node)
            return
        self._add(box)
        self.is_open = not texts
        self._body(node.body, is_told=bool(texts))
        self.is_open = False

    def _branches(self, node: model.If, is_told: bool) -> None:
        stages, before = self.flow.stages, self.outcome
        branches = list(node.branches)
        while is_told and not _steers(branches[-1]):
            branches.pop()
        waiting: list[tuple[int, str]] = []
        outcomes = []
        for branch in branches:
            start, otherwise = self._ask(branch) if branch.test else (None, "")
            if start is None and (branch.note or self._marks(branch)):
                self._add(self._noted(Box("action", words("Otherwise")), branch), deeper=1)
            self._nested(branch.body, is_told)
            outcomes += [self.outcome] if self._goes_on else []
            self.outcome = before
            if start is None:
                break
            if len(stages) == start + 2 and (last := stages[-1].box) and last.kind == "end":
                depth = self.depth + bool(waiting)  # The ending must keep clear of the earlier branches' lane.
                stages[start:] = [Stage(stages[start].box, depth, otherwise, last, stages[start].onward or "")]
            elif branch is branches[-1]:
                waiting.append((start, otherwise))
            else:
                waiting += [(self._add(None, onward=None), "")] if self._goes_on else []
                self._meet([(start, otherwise)])
        self._meet(waiting)
        self._track(*node.branches[len(branches) :])
        outcomes += [self.outcome] if branches[-1].test else []
        self.outcome = outcomes[0] if len(set(outcomes)) == 1 else None

    def _loop(self, node: model.Loop, is_told: bool) -> None:
        self._track(node)
        before = self.outcome
        start = self._add(self._noted(Box("loop", self.wording.statement(node), rolls=self._rolls(node.value)), node))
        outer, self.leaving = self.leaving, []
        self._nested(node.body, is_told)
        if self._goes_on:
            label = "next" if node.kind == "for each" else "again"
            self.flow.jumps.append(Jump(self._add(None, onward=None), start, label))
        self._meet([(start, "done"), *self.leaving])
        self.leaving = outer
        self.outcome = before

    def _require(self, node: model.Require) -> None:
        index, otherwise = self._ask(node)
        reasons = (self.wording.phrase(node.reason),) if node.reason else ()
        stage = self.flow.stages[index]
        stage.exit, stage.exit_label = Box("refusal", words("Not allowed"), reasons), otherwise

    def _assign(self, node: model.Assign, is_last: bool) -> None:
        self._track(node)
        new = self._noted(Box("action", texts=(words(self.wording.statement(node), "."),)), node)
        is_outcome = self.result and node.name == self.result.name and self.outcome
        if is_last and is_outcome and not (node.note or node.page or new.marks):
            return
        new = replace(new, rolls=self._rolls(node))
        last = self.flow.stages[-1]
        if self.is_open and last.box and not (new.page or new.marks):
            last.box = replace(last.box, texts=last.box.texts + new.texts, rolls=last.box.rolls or new.rolls)
        else:
            self._add(new)
            self.is_open = not new.marks

    def _nested(self, body: Sequence[model.Statement], is_told: bool) -> None:
        self.depth += 1
        self.is_open = False
        self._body(body, is_told)
        self.depth -= 1
        self.is_open = False

    def _add(self, box: Box | None, onward: str | None = "", deeper: int = 0) -> int:
        self.flow.stages.append(Stage(box, self.depth + deeper, onward))
        self.is_open = False
        return len(self.flow.stages) - 1

    def _meet(self, sources: Iterable[tuple[int, str]]) -> None:
        """Brings arrows back to the line, at a new point."""
        if jumps := [Jump(source, len(self.flow.stages), label) for source, label in sources]:
            self.flow.jumps += jumps
            self._add(None)

    def _ask(self, node: model.Branch | model.Require) -> tuple[int, str]:
        """Adds a decision whose onward arrow is for a test that holds. Gives its place, and the other answer."""
        assert node.test
        is_turned = _is_denial(node.test)
        asked = words(self.wording.test(node.test, holds=not is_turned).phrase.capitalized(), "?")
        holds, fails = ("no", "yes") if is_turned else ("yes", "no")
        return self._add(self._noted(Box("decision", asked, rolls=self._rolls(node.test)), node), holds), fails

    def _ending(self) -> Box:
        return Box("end", words("End: ", self.outcome.spelling) if self.outcome else words("End"))

    def _noted(self, box: Box, node: model.Statement | model.Branch) -> Box:
        assert not isinstance(node, model.If)
        texts = box.texts + self.wording.paragraphs(node.note)
        return replace(box, texts=texts, page=node.page, marks=self._marks(node))

    def _marks(self, node: model.Node) -> tuple[Mark, ...]:
        printed = self.printed.get(id(node))
        return (printed.mark,) if printed and printed.mark else ()

    def _rolls(self, *nodes: model.Node | None) -> bool:
        return self.rules.usage.of(*nodes).rolls

    def _track(self, *nodes: model.Node) -> None:
        """Keeps `outcome` true over statements. Only a plain assignment of a member leaves it certain."""
        for node in nodes:
            for part in model.walk(node):
                if isinstance(part, model.Assign) and self.result and part.name == self.result.name:
                    self.outcome = _member(part.value) if part is node else None


def _member(value: model.Expression | None) -> model.Member | None:
    node = value and bare(value)
    return node.value if isinstance(node, model.Constant) and isinstance(node.value, model.Member) else None


def _is_denial(test: model.Expression) -> bool:
    """Such a test is asked the other way round, since "not hit? no" is hard to read. "Not nothing" reads "given"."""
    node = bare(test)
    if isinstance(node, model.Binary):
        right = bare(node.right)
        if isinstance(right, model.Constant) and (right.value is None or right.value is False):
            return node.operator == "="
        return node.operator in ("!=", "not in")
    return isinstance(node, model.Unary) and node.operator == "not"


def _has(node: model.Node, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in model.walk(node))


def _steers(node: model.Node) -> bool:
    return _has(node, model.Step, model.Stop, model.StopRepeating)


def _guard(step: model.Step) -> model.Branch | None:
    """The one `if` that holds all of a step, and so decides whether the step is taken."""
    first = step.body[0] if len(step.body) == 1 else None
    is_guard = isinstance(first, model.If) and len(first.branches) == 1 and not _steers(first)
    return first.branches[0] if is_guard and isinstance(first, model.If) else None
