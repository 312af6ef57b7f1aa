"""What a probe found, as data, as text and as JSON."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rulewright import model
from rulewright.base.diagnostics import listing
from rulewright.base.source import Span, printable

_MOST_LISTED = 8
_LONGEST_LABEL = 48


@dataclass(frozen=True)
class Hole:
    """A run-time error, and a command that gives it."""

    message: str
    span: Span
    name: str  # What the command runs.
    command: str
    is_new: bool = False  # A variant's base gets through the same situation.
    parameters: tuple[str, ...] = ()  # Where it is only advice: those that no rule was seen to give such a value.

    @property
    def file(self) -> str:
        return self.span.source.name

    @property
    def line(self) -> int:
        return self.span.line

    def as_json(self) -> dict[str, Any]:
        found = {name: getattr(self, name) for name in ("message", "file", "line", "name", "command")}
        return found | {"new": self.is_new} | ({"parameters": list(self.parameters)} if self.parameters else {})

    def __str__(self) -> str:
        excerpt = _cut(self.span.source.line(self.line), 110)
        return f"hole: {printable(self.message)}\n  {self.file}:{self.line}: {excerpt}\n  {self.command}"


class Spot(NamedTuple):
    """A part of the declaration `name`, or with no `label` the whole of it."""

    kind: str
    label: str
    name: str
    file: str
    line: int
    why: str = "never reached"  # Or "same results", for a change that was reached.

    def __str__(self) -> str:
        return f'{self.kind} "{_cut(self.label, _LONGEST_LABEL)}"' if self.label else f"the {self.kind}"


def spot_at(kind: str, label: str, owner: model.Declaration, span: Span) -> Spot:
    return Spot(kind, " ".join(label.split()), owner.name, span.source.name, span.line)


@dataclass(frozen=True)
class Probe:
    """Only `holes` are faults. The rest is advice."""

    title: str
    seed: int
    tries: int
    holes: tuple[Hole, ...]  # Those that a variant has made come first.
    alone: tuple[Hole, ...]  # Errors of a table or a helper that is run by itself, with a value that no rule gave it.
    unreached: tuple[Spot, ...]
    no_effect: tuple[Spot, ...] = ()  # A variant's changes.
    base: str | None = None  # The title of a variant's base.

    def as_json(self) -> dict[str, Any]:
        found = {name: getattr(self, name) for name in ("title", "base", "seed", "tries")}
        found |= {name: [hole.as_json() for hole in getattr(self, name)] for name in ("holes", "alone")}
        return found | {name: [spot._asdict() for spot in getattr(self, name)] for name in ("unreached", "no_effect")}

    def __str__(self) -> str:
        return "\n\n".join(self._paragraphs())

    def _paragraphs(self) -> Iterator[str]:
        new, old = ([hole for hole in self.holes if hole.is_new == is_new] for is_new in (True, False))
        tries = f"{self.tries:,} {'try' if self.tries == 1 else 'tries'}"
        if self.base is not None:
            yield f"Newly broken, where {self.base} is fine:" + ("" if new else f" none found in {tries}.")
            yield from map(str, new)
            if self.no_effect:
                lines = [f"{s.name}: {s}, {_WHY[s.why]} ({s.file}:{s.line})" for s in self.no_effect]
                yield _advice("Changes that never had an effect:", lines, 3 * _MOST_LISTED)
            if old:
                yield f"Broken in {self.base} too:"
        yield from map(str, old)
        if self.alone:
            lines = [f"{hole.command}\n    {printable(hole.message)} ({hole.file}:{hole.line})" for hole in self.alone]
            heading = (
                "Advice: these fail when run by themselves, with a value that no rule was seen to give them.\n"
                "A range on the parameter, such as `1 to 10`, or a `require` would turn it away."
            )
            yield _advice(heading, lines, _MOST_LISTED // 2)
        if self.unreached:
            yield _advice("Advice: no try reached these. They may be rare, or impossible.", self._unreached_lines())
        count = len(self.holes)
        yield f"Holes in {self.title}: {count or 'none'} found in {tries}."

    def _unreached_lines(self) -> list[str]:
        by_name: dict[str, list[Spot]] = defaultdict(list)
        for spot in self.unreached:
            by_name[spot.name].append(spot)
        return [
            f"{name}: {listing([*map(str, spots)], most=3)} ({spots[0].file}:{spots[0].line})"
            for name, spots in by_name.items()
        ]


_WHY = {"never reached": "which nothing reached", "same results": "which gave the same results as before"}


def _advice(heading: str, lines: Sequence[str], most: int = _MOST_LISTED) -> str:
    more = [f"and {len(lines) - most} more, which --json lists"] if len(lines) > most else []
    return "\n  ".join([heading, *lines[:most], *more])


def _cut(text: str, width: int) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= width else f"{text[: width - 3]}..."
