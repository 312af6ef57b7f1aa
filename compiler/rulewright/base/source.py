"""Rules text: places in it, and whose it is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

LINE_BREAK = re.compile(r"\r\n|\r|\n")


class Source:
    """One file's text, exactly as saved. Two sources are the same only if they are one object."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name  # The path as the user would type it.
        self.text = text

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in LINE_BREAK.finditer(self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        """The text of a line, without its ending."""
        starts = self.line_starts
        end = starts[number] if number < len(starts) else len(self.text)
        return self.text[starts[number - 1] : end].rstrip("\r\n")


class Span(NamedTuple):
    """The characters of a source from `start` up to, but not including, `end`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    def through(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)


def printable(text: str) -> str:
    """Text that cannot steer a terminal: each character that does not print becomes a space."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


class Layer:
    """The files of one rule set or variant. Text in a layer sees only the names of the layers that it builds on."""

    def __init__(
        self,
        name: str,
        title: str,
        sources: Sequence[Source],
        parents: Sequence[Layer] = (),
        shared: Sequence[Source] = (),
    ) -> None:
        self.name = name
        self.title = title
        self.sources = (*sources, *shared)
        self.shared = frozenset(shared)  # Those that came with `use`.
        self.parents = tuple(parents)  # A variant's base, then the variants that it stacks.
        self.sees: frozenset[Layer] = frozenset({self}).union(*(parent.sees for parent in parents))

    def __repr__(self) -> str:
        return f"Layer({self.name!r})"

    @property
    def is_variant(self) -> bool:
        return bool(self.parents)

    def place(self, span: Span) -> str:
        """A file and line that read the same on every machine: "combat.rules, line 12"."""
        file = span.source.name.replace("\\", "/").rpartition("/")[2]
        is_folder = len(self.sources) - len(self.shared) > 1 and span.source not in self.shared
        return f"{self.name + '/' if is_folder else ''}{file}, line {span.line}"
