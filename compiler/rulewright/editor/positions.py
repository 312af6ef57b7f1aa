"""Converts between offsets in a source and the protocol's positions, whose columns count code units.

pygls has conversions too, but it also breaks lines at form feeds and U+2028, which editors do not.
"""

from __future__ import annotations

from lsprotocol import types

from rulewright.base.source import Source, Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _CODECS[encoding]

    def offset(self, source: Source, position: types.Position) -> int:
        """A position past the end of its line, or of the text, is at that end."""
        if position.line >= len(source.line_starts):
            return len(source.text)
        units = self._encoded(source.line(position.line + 1))[: position.character * self._unit]
        return source.line_starts[position.line] + len(units.decode(self._codec, "ignore"))

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        return types.Position(line - 1, len(self._encoded(source.text[offset - column + 1 : offset])) // self._unit)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def span(self, source: Source, range: types.Range) -> Span:
        return Span(source, self.offset(source, range.start), self.offset(source, range.end))

    def _encoded(self, text: str) -> bytes:
        return text.encode(self._codec, "replace")
