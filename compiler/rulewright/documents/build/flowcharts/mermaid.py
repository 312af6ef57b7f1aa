"""A chart in Mermaid, which is how Markdown holds a diagram. Every sign in the rules' text goes in as a number."""

from __future__ import annotations

import re
from itertools import count

from rulewright.documents.build.flowcharts.chart import Body, Box, Fork, Frame, goes_on
from rulewright.documents.tree import BLANK
from rulewright.wording import Phrase, Run, joined, words

_SETTINGS = "---\nconfig:\n  flowchart:\n    wrappingWidth: 340\n---\n"
_BRACKETS = {"action": ("[", "]"), "result": ("[", "]"), "question": ("{", "}"), "spot": ("((", "))")}

Loose = list[int]  # The places of the arrows that are still waiting for an end.


def mermaid(body: Body) -> str:
    graph = _Graph()
    graph.body(body, [])
    return _SETTINGS + "\n  ".join(["flowchart TD", *graph.lines, *graph.arrows])


class _Graph:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.arrows: list[str] = []  # They come last, since one inside a subgraph would draw its ends into it.
        self.names = (f"n{number}" for number in count())
        self.jumps: dict[str, Loose] = {}

    def body(self, body: Body, loose: Loose) -> Loose:
        for node in body:
            if isinstance(node, Fork):
                name = self._box(node.question, loose)
                loose = []
                for place, arm in enumerate(node.arms, 1):
                    # Mermaid puts the arms in any order that suits it.
                    label = words(f"({place}) " if node.is_ordered else "", arm.label)
                    loose += self.body(arm.body, [self._leaving(name, label)])
            elif isinstance(node, Frame):
                name = self._reached(loose)
                self.lines += [f'subgraph {name} ["{_text(node.heading.title)}"]', "direction TB"]
                remark = Box("action", texts=node.heading.texts, marks=node.heading.marks)
                inner = self.body((remark, *node.body) if remark.texts or remark.marks else node.body, [])
                if inner:
                    self._box(Box("end", words("Next time round" if node.kind == "loop" else "Done")), inner)
                self.lines.append("end")
                loose = [] if node.is_endless else [self._leaving(name)]
            elif isinstance(node, Box):
                name = self._box(node, loose + self.jumps.pop(node.letter, []) if node.kind == "spot" else loose)
                if node.kind == "jump":
                    self.jumps.setdefault(node.letter, []).append(self._leaving(name))
                loose = [self._leaving(name)] if goes_on((node,)) else []
        return loose

    def _box(self, box: Box, loose: Loose) -> str:
        name = self._reached(loose)
        title = joined([words(f"{box.number}." if box.number else ""), box.title, words(box.letter)], " ")
        first = joined([title.styled(bold=True), words(f"({box.page})" if box.page else "")], " ")
        texts = filter(None, [first, *box.texts, *(mark.phrase for mark in box.marks)])
        opening, closing = _BRACKETS.get(box.kind, ("([", "])"))
        self.lines.append(f'{name}{opening}"{"<br>".join(map(_text, texts))}"{closing}')
        return name

    def _reached(self, loose: Loose) -> str:
        """The name for something new, at which some arrows end."""
        name = next(self.names)
        for place in loose:
            self.arrows[place] += f" {name}"
        return name

    def _leaving(self, name: str, label: Phrase = BLANK) -> int:
        self.arrows.append(f"{name} -->" + (f'|"{_text(label)}"|' if label else ""))
        return len(self.arrows) - 1


def _text(phrase: Phrase) -> str:
    return "".join(f"<b>{_quoted(run)}</b>" if run.bold else _quoted(run) for run in phrase.runs)


def _quoted(run: Run) -> str:
    # A colon is safe before a space. Elsewhere Mermaid may take it for an icon or a style.
    return re.sub(r"[\0-\x1f\"#$%&*<>@\[\\\]_`{|}~;]|:(?=\S)", lambda found: f"#{ord(found[0])};", run.text)
