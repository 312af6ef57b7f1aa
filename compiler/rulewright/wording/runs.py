"""Phrases: text in runs, each of which remembers its emphasis and the declaration that it refers to."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

from rulewright import model

_HYPHEN_AS_SIGN = re.compile(r"(?<![^\s(\[/*])-(?=\.?[0-9\0])|(?<=[0-9\0] )-(?= [A-Z]{2})")
_HYPHEN_IN_DICE = re.compile(r"\b([0-9]*d[0-9]+|[0-9]+d)-(?=[0-9])")


@dataclass(frozen=True)
class Run:
    text: str
    target: model.Declaration | None = field(default=None, compare=False, repr=False)
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Phrase:
    runs: tuple[Run, ...] = ()

    def __str__(self) -> str:
        return "".join([run.text for run in self.runs])

    def __bool__(self) -> bool:
        return bool(self.runs)

    def capitalized(self) -> Phrase:
        """The phrase as it would open a sentence. Dice and words such as "pi+" keep their case."""
        if not self.runs or not re.match(r"[^\W\d]+(?![\w+%])", str(self)):
            return self
        first = self.runs[0]
        if any(map(str.isupper, first.text.split(" ")[0])):
            return self
        return Phrase((replace(first, text=first.text[0].upper() + first.text[1:]), *self.runs[1:]))

    def styled(self, *, bold: bool = False, italic: bool = False) -> Phrase:
        return words(*(replace(run, bold=bold or run.bold, italic=italic or run.italic) for run in self.runs))

    def referring_to(self, target: model.Declaration | None) -> Phrase:
        return words(*(replace(run, target=target) for run in self.runs))


def words(*parts: str | Run | Phrase) -> Phrase:
    """The parts one after another. Neighbouring runs that are alike become one."""
    runs: list[Run] = []
    for part in parts:
        new = part.runs if isinstance(part, Phrase) else (Run(part) if isinstance(part, str) else part,)
        if new and new[0].text:
            run, last = new[0], runs[-1] if runs else None
            if last and last.target is run.target and (last.bold, last.italic) == (run.bold, run.italic):
                run = Run(runs.pop().text + run.text, run.target, run.bold, run.italic)
            runs.append(run)
        runs += new[1:]
    return Phrase(tuple(runs))


def joined(phrases: Iterable[Phrase], between: str = ", ", last: str | None = None) -> Phrase:
    """The phrases that are not empty, with `between` between them, and `last` before the final one."""
    kept = [phrase for phrase in phrases if phrase]
    parts: list[str | Phrase] = []
    for index, phrase in enumerate(kept):
        if index:
            parts.append(last if last is not None and index == len(kept) - 1 else between)
        parts.append(phrase)
    return words(*parts)


def unnested(phrase: Phrase) -> Phrase:
    """With square brackets in place of each pair of parentheses that holds another."""
    if (text := str(phrase)).count("(") < 2:
        return phrase
    signs, opened = list(text), []
    for found in re.finditer("[()]", text):
        if found[0] == "(":
            opened.append(found.start())
        elif opened and "(" in text[(start := opened.pop()) + 1 : found.start()]:
            signs[start], signs[found.start()] = "[]"
    rest = iter(signs)
    return Phrase(tuple(replace(run, text="".join(islice(rest, len(run.text)))) for run in phrase.runs))


def real_signs(text: str) -> str:
    """Text with a minus sign for each hyphen that is one: "-2" and "1d6-2", but not "3-4" or "MG-42"."""
    return _HYPHEN_IN_DICE.sub(r"\1−", _HYPHEN_AS_SIGN.sub("−", text)) if "-" in text else text
