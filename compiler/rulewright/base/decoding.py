"""Bytes become text here, for every reader of the user's files."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from rulewright.base.diagnostics import Diagnostic, whole_file
from rulewright.base.source import LINE_BREAK, Source, Span, printable

_SAVE_AS_UTF8 = "Save it as plain text in UTF-8, a choice in the Save As window (in Excel, CSV UTF-8)."

# Any bytes can be read as this, so the library never goes on to guess, as it would with whatever detector is installed.
_LAST_RESORT = "latin-1"


class Decoded(NamedTuple):
    """`byte_order_mark + source.text.encode(encoding)` is the file again."""

    source: Source
    encoding: str
    byte_order_mark: bytes
    problem: Diagnostic | None  # After an error the text is of no use. A warning says how it was read.


def decode(name: str, data: bytes, encoding: str = "") -> Decoded:
    """Reads Unicode, else Windows-1252. A byte order mark wins over `encoding`, and that over the usual two."""
    import logging

    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # It would complain of an empty file.
    tried = [codecs.lookup(encoding).name] if encoding else [*_utf16(data), "utf-8", "cp1252"]
    read = UnicodeDammit(data, user_encodings=[*tried, _LAST_RESORT])
    source, used = Source(name, read.unicode_markup or ""), read.original_encoding or _LAST_RESORT
    meant, problem = read.detector.sniffed_encoding or tried[0], None
    if odd := re.search("[\0\ud800-\udfff]", source.text):
        line = source.position(odd.start())[0]
        what = "a zero byte" if odd[0] == "\0" else "half of a character"
        message = f"`{name}` is not a text file, or is damaged: line {line} has {what}."
        problem = Diagnostic("not-text", whole_file(name), message, _SAVE_AS_UTF8)
    elif used != meant:
        problem = _stray_byte(source, read.markup, meant, used == "cp1252" and read.markup == data)
    return Decoded(source, used, data.removesuffix(read.markup), problem)


def _stray_byte(source: Source, data: bytes, meant: str, is_read: bool) -> Diagnostic:
    """Points at the first byte that does not fit the encoding that was `meant`."""
    at = 0
    try:
        data.decode(meant)
    except UnicodeDecodeError as error:
        at = error.start
    line = len(LINE_BREAK.findall(data[:at].decode(meant, "ignore"))) + 1
    cause = f"`{source.name}` is not {meant.upper()}: line {line} has the byte {data[at]:02X}."
    hint = f"If only that character is wrong, type it again. Otherwise, s{_SAVE_AS_UTF8[1:]}"
    if not is_read:
        return Diagnostic("not-text", whole_file(source.name), cause, hint)
    message = f"{cause} So all of it was read as Windows-1252, in which that is `{printable(source.text[at])}`."
    return Diagnostic("not-unicode", Span(source, at, at + 1), message, hint, severity="warning")


def _utf16(data: bytes) -> list[str]:
    """Files that the library cannot tell are UTF-16, but that are promised to load: those with no mark, or only one."""
    even, odd = data[:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > len(data[:2000]) // 8 or data in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return ["utf-16le" if odd > even or data == codecs.BOM_UTF16_LE else "utf-16be"]
    return []
