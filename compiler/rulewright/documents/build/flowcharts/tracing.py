"""Turns a procedure's statements into a chart.

A step's note stands in for its statements, which are then "told". Of those, the chart keeps each decision that leads
to a `stop` or to another step, so that the arrows never disagree with the rule, and each that settles an outcome.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulewright import model
from rulewright.documents.build.flowcharts.calls import Place
from rulewright.documents.build.flowcharts.chart import Body, Box, Detail, Fork, Frame, Node, decides, goes_on
from rulewright.documents.build.flowcharts.scope import ends
from rulewright.documents.tree import Entry, Mark, Paragraph, Step, Steps
from rulewright.model.items import is_left_early
from rulewright.wording import joined, title_of, words
from rulewright.wording.values import bare

_LINES_IN_A_BOX = 10  # Where a part is said in words.
_MOST_ENDS = 6  # A last decision with more arms than this has one end for them all.


def traced(place: Place, entry: Entry, is_told: bool, has_notes: bool = False) -> Body:
    """The chart of a procedure's entry, whose numbers, notes and marks it keeps."""
    tracer = _Tracer(place, entry, is_told)
    notes = [block for block in entry.blocks if isinstance(block, Paragraph) and (has_notes or place.depth)]
    removed = [step.mark for step in tracer.steps if step.source is None]
    marks = tuple(filter(None, [entry.mark if place.depth else None, *(note.mark for note in notes), *removed]))
    if place.depth:
        texts = tuple(note.text for note in notes if note.mark and note.text)
        return (*([Box("action", words(entry.title), texts, marks=marks)] if marks else []), *tracer.whole())
    return (Box("start", words("Start"), tuple(n.text for n in notes if n.text), marks=marks), *tracer.whole())


class _Tracer:
    def __init__(self, place: Place, entry: Entry, is_told: bool) -> None:
        assert isinstance(place.item, model.Procedure)
        self.place, self.rule, self.asker, self.wording = place, place.item, place.asker, place.asker.wording
        self.steps = [step for block in entry.blocks if isinstance(block, Steps) for _, step in block.walk()]
        self.printed = {id(step.source): step for step in self.steps}
        self.label = ""  # Of the step at hand.
        self.is_told = is_told
        self.is_in_arm = False  # Of a decision that is told, which shows what each of its arms comes to.
        self.is_last = not place.depth  # Nothing follows the statement at hand, so each of its arms has its own end.
        self.left_out: set[int] = set()  # What a sheet has not picked.
        if missing := {id(step) for step in _outer_steps(self.rule.body)} - self.printed.keys():
            shown = ((node, any(id(part) in self.printed for part in model.walk(node))) for node in self.rule.body)
            self.left_out = missing | {id(node) for node, is_shown in shown if not is_shown}
        # An ending names the first result that is a choice, wherever its value is certain.
        self.result = next((slot for slot in self.rule.results if slot.type.kind == "choice"), None)
        self.outcome = _member(self.result.default) if self.result and not self.result.is_fact else None

    def whole(self) -> Body:
        if self.rule.body and id(self.rule.body[-1]) in self.left_out:
            self.is_last = False
            body = self._body(self.rule.body)
            return (*body, Box("end", words("Go on with the rest of the rule"))) if goes_on(body) else body
        return self._body(self.rule.body)

    def _body(self, body: Sequence[model.Statement]) -> Body:
        nodes: list[Node] = []
        is_last = self.is_last
        for node, following in zip(body, [*body[1:], None], strict=False):
            self.is_last = (
                is_last and following is None and not self.is_told and isinstance(node, model.If | model.Step)
            )
            ends_next = isinstance(following, model.Stop) or (is_last and following is None)
            nodes += self._statement(node, ends_next)
            if not goes_on(tuple(nodes[-1:])):
                break
        self.is_last = is_last
        return (*nodes, self._ending()) if is_last and goes_on(tuple(nodes[-1:])) else tuple(nodes)

    def _statement(self, node: model.Statement, ends_next: bool) -> Body:
        if id(node) in self.left_out:
            self._track(node)
            return ()
        match node:
            case model.Step():
                return self._step(node)
            case model.If():
                return self._optional(node, self._branches(node))
            case model.Loop():
                return self._optional(node, self._loop(node))
            case model.Stop():
                return (self._noted(Box("return", words("Done")) if self.place.depth else self._ending(), node),)
            case model.StopRepeating():
                return (self._noted(Box("leave", self.wording.statement(node)), node),)
            case model.Require():
                return () if self.is_told else self._require(node)
        return self._assign(node, ends_next)

    def _step(self, node: model.Step) -> Body:
        printed = self.printed.get(id(node)) or Step(joined(self.wording.paragraphs(node.note), " "))
        texts = self.wording.paragraphs(node.note) if printed.text else ()
        rolls = bool(texts) and self._rolls(*(part for part in node.body if not _has(part, model.Step)))
        number, marks = "" if self.place.depth else printed.number, self._marks(node)
        box = Box("action", words(node.label), texts, number, node.page, rolls, marks, is_open=not texts)
        outer = self.label, self.is_told, self.is_in_arm
        self.label, self.is_told, self.is_in_arm = node.label, bool(texts), False
        guard = _guard(node) if texts else None
        if guard and not self._rolls(guard.test):
            self.is_last, before = False, self.outcome
            body = self.asker.decide([guard.test], lambda place: () if place else (box, *self._body(guard.body)))
            # Whether a step is taken at all is not one of the outcomes that make a procedure worth drawing in place.
            body = tuple(
                replace(n, question=replace(n.question, rolls=False)) if isinstance(n, Fork) else n for n in body
            )
            self.outcome = before
            self._track(node)
        else:
            body = (box, *self._body(node.body))
        self.label, self.is_told, self.is_in_arm = outer
        return body

    def _branches(self, node: model.If) -> Body:
        before, was_in_arm = self.outcome, self.is_in_arm
        outcomes, bodies = set(), []

        def arm(place: int) -> Body:
            branch = node.branches[place] if place < len(node.branches) else model.Branch(node.span, None, ())
            self.outcome = before
            remark = self._noted(Box("action", is_open=True), branch)
            has_remark = remark.marks or (not self.is_told and (remark.texts or remark.page))
            bodies.append((*([remark] if has_remark else []), *self._body(branch.body)))
            outcomes.update([self.outcome] if goes_on(bodies[-1]) else [])
            return bodies[-1]

        self.is_in_arm = self.is_told
        self.is_last &= len(node.branches) <= _MOST_ENDS
        body = self.asker.decide([branch.test for branch in node.branches], arm)
        self.is_in_arm, self.outcome = was_in_arm, outcomes.pop() if len(outcomes) == 1 else None
        if not self.is_told or _steers(node) or any(map(self._marks, node.branches)):
            return body
        if all(each == bodies[0] for each in bodies):
            return tuple(each for each in bodies[0] if was_in_arm or not isinstance(each, Box))
        return body if any(map(decides, bodies)) or self._settles(node) else ()

    def _settles(self, node: model.If) -> bool:
        """Whether it chooses between outcomes: by the values of one subject, or by dice."""
        tests = [branch.test for branch in node.branches if branch.test]
        stated = [each for branch in node.branches for each in branch.body if self._is_stated(each)]
        sets_a_member = any(isinstance(each, model.Assign) and _member(each.value) for each in stated)
        if self.asker.has_one_subject(tests) or (stated and self._rolls(*tests)):
            return True
        return sets_a_member and self.asker.scope.is_rolled(*tests) and len(stated) + self._rolls(node) > 1

    def _loop(self, node: model.Loop) -> Body:
        self._track(node)
        before, scope = self.outcome, self.asker.scope
        remark = self._noted(Box("action"), node)
        heading = replace(remark, title=self.wording.statement(node), rolls=self._rolls(node.value))
        body = self._body(node.body)
        self.outcome = before
        truth = scope.truth(node.value) if node.kind == "while" else None
        least, most = ends(scope.keys(node.value)) if node.kind == "repeat" else (0, 1)
        if truth is False or most < 1 or (self.is_told and not (_steers(node) or decides(body))):
            return ()
        is_endless = (bool(truth) or (least > 0 and not goes_on(body))) and not is_left_early(node)
        return (Frame("loop", heading, body, is_endless),)

    def _optional(self, node: model.If | model.Loop, full: Body) -> Body:
        """A decision or a loop, with what stands for it where there is no room: its note, or else its words."""
        if not any(isinstance(each, Fork | Frame) for each in full):
            return full
        if self.is_told and not _steers(node):
            return (Detail(id(node), (), full, "aside"),)
        return (Detail(id(node), self._in_words(node, full), full, "own"),)

    def _in_words(self, node: model.If | model.Loop, full: Body) -> Body:
        steps = [self.printed.get(id(part)) for part in (node.branches if isinstance(node, model.If) else [node])]
        if not all(steps):
            entry = self.place.library.writer.entry(replace(self.rule, body=(node,)))
            steps = [replace(s, number="") for b in entry.blocks if isinstance(b, Steps) for s in b.steps]
        lines = list(Steps(tuple(filter(None, steps))).walk())
        boxes = []
        for start in range(0, len(lines), _LINES_IN_A_BOX):
            some = lines[start : start + _LINES_IN_A_BOX]
            texts = (joined([words("›" * n), words(s.label).styled(bold=True), s.text], " ") for n, s in some)
            boxes.append(Box("action", texts=tuple(texts), marks=tuple(s.mark for _, s in some if s.mark)))
        if goes_on(full):
            return tuple(boxes)
        if _has(node, model.StopRepeating):
            return (*boxes, Box("leave", words("Stop repeating")))
        return (*boxes, Box("return", words("Done")) if self.place.depth else Box("end", words("End")))

    def _require(self, node: model.Require) -> Body:
        reasons = (self.wording.text(node.reason),) if node.reason else ()
        refusal = self._noted(Box("refusal", words("Not allowed"), reasons), node)
        return self.asker.decide([node.test], lambda place: (refusal,) if place else ())

    def _assign(self, node: model.Assign, ends_next: bool) -> Body:
        self._track(node)
        box = self._noted(Box("action", texts=(words(self.wording.statement(node), "."),)), node)
        box = replace(box, rolls=self._rolls(node), is_open=not box.marks)
        is_outcome = self.result and node.name == self.result.name and self.outcome and not self.place.depth
        if ends_next and is_outcome and not (node.note or node.page or box.marks):
            return ()
        value = bare(node.value)
        if isinstance(value, model.Cases) and not (self.is_told or self.wording.literal(value)):
            return self._cases(node, value, box)
        details = self.place.details(value, self.is_told, self.label)
        if not self.is_told or box.marks:
            return (box, *details)
        if not self.is_in_arm or not (box.rolls or self._is_stated(node)):
            return details
        called = bare(value.value) if isinstance(value, model.Field) else value
        if not (isinstance(called, model.Call) and box.rolls):
            return (box, *details)
        item = self.wording.rules.items[called.item]
        named = Box(
            "action", texts=(words("See ", words(title_of(item)).styled(bold=True)),), page=item.page, rolls=True
        )
        if len(details) == 1 and isinstance(details[0], Detail):
            return (replace(details[0], brief=(named,)),)
        return details or (named,)

    def _cases(self, node: model.Assign, value: model.Cases, box: Box) -> Body:
        """`x = if a then b else c`, as a decision between assignments."""

        def arm(place: int) -> Body:
            given = value.cases[place].value
            if isinstance(refusal := bare(given), model.Forbid):
                return (Box("refusal", words("Not allowed"), (self.wording.text(refusal.reason),)),)
            return self._assign(replace(node, value=given, note=None, page=""), ends_next=False)

        if node.note or box.marks:
            return (box,)
        full = self.asker.decide([case.test for case in value.cases], arm)
        self._track(node)
        return (Detail(id(value), (box,), full),) if goes_on(full) else (box,)

    def _is_stated(self, node: model.Statement) -> bool:
        """Whether it gives a result a fixed value."""
        if not (isinstance(node, model.Assign) and any(slot.name == node.name for slot in self.rule.results)):
            return False
        return self.wording.literal(node.value) is not None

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
        return self.wording.rules.usage.of(*nodes).rolls

    def _track(self, node: model.Node) -> None:
        """Keeps `outcome` true over a statement. Only a plain assignment of a member leaves it certain."""
        for part in model.walk(node):
            if isinstance(part, model.Assign) and self.result and part.name == self.result.name:
                self.outcome = _member(part.value) if part is node else None


def _member(value: model.Expression | None) -> model.Member | None:
    node = value and bare(value)
    return node.value if isinstance(node, model.Constant) and isinstance(node.value, model.Member) else None


def _has(node: model.Node, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in model.walk(node))


def _steers(node: model.Node) -> bool:
    return _has(node, model.Step, model.Stop, model.StopRepeating)


def _outer_steps(body: Sequence[model.Node]) -> Iterator[model.Step]:
    for node in body:
        if isinstance(node, model.Step):
            yield node
        elif isinstance(node, model.If | model.Branch | model.Loop):
            yield from _outer_steps(node.branches if isinstance(node, model.If) else node.body)


def _guard(step: model.Step) -> model.Branch | None:
    """The one `if` that holds all of a step, and so decides whether the step is taken."""
    first = step.body[0] if len(step.body) == 1 else None
    is_guard = isinstance(first, model.If) and len(first.branches) == 1 and not _steers(first)
    return first.branches[0] if is_guard and isinstance(first, model.If) else None
