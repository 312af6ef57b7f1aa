"""A flow in Mermaid, which is how Markdown holds a diagram. Every sign in the rules' text goes in as a number."""

from __future__ import annotations

import re

from rulewright.documents.build.flowcharts.flow import Box, Flow
from rulewright.wording import Phrase, Run, words

_SETTINGS = "---\nconfig:\n  flowchart:\n    wrappingWidth: 340\n---\n"
_BRACKETS = {"action": ("[", "]"), "decision": ("{{", "}}"), "loop": ("[/", "\\]")}


def mermaid(flow: Flow) -> str:
    lines = ["flowchart TD"]
    arrows = []
    for index, stage in enumerate(flow.stages):
        if stage.box:
            lines.append(_node(f"n{index}", stage.box))
            arrows += [(index, stage.onward, f"n{_next_box(flow, index + 1)}")] if stage.onward is not None else []
        if stage.exit:
            lines.append(_node(f"end{index}", stage.exit))
            arrows.append((index, stage.exit_label, f"end{index}"))
    arrows += ((j.source, j.label, f"n{_next_box(flow, j.target)}") for j in flow.jumps if flow.stages[j.source].box)
    lines += (f"n{source} -->{f'|{label}|' if label else ''} {target}" for source, label, target in sorted(arrows))
    return _SETTINGS + "\n  ".join(lines)


def _next_box(flow: Flow, index: int) -> int:
    while flow.stages[index].box is None:
        index = next((jump.target for jump in flow.jumps if jump.source == index), index + 1)
    return index


def _node(name: str, box: Box) -> str:
    title = words(f"{box.number}. " if box.number else "", box.title).styled(bold=box.kind != "decision")
    texts = [words(title, f" ({box.page})" if box.page else ""), *box.texts, *(mark.phrase for mark in box.marks)]
    opening, closing = _BRACKETS.get(box.kind, ("([", "])"))
    return f'{name}{opening}"{"<br>".join(map(_text, filter(None, texts)))}"{closing}'


def _text(phrase: Phrase) -> str:
    return "".join(f"<b>{_quoted(run)}</b>" if run.bold else _quoted(run) for run in phrase.runs)


def _quoted(run: Run) -> str:
    # A colon is safe before a space. Elsewhere Mermaid may take it for an icon or a style.
    return re.sub(r"[\0-\x1f\"#$%&*<>@\[\\\]_`{|}~;]|:(?=\S)", lambda found: f"#{ord(found[0])};", run.text)
