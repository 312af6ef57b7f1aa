"""Finds fonts for a document's characters, and measures text in them.

Our own fonts are tried first, so that a PDF is the same on every machine. The system's are used only if needed.
"""

from __future__ import annotations

import atexit
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import typst

FAMILY = "Source Sans Pro"

_PROBE = f"""#set text(font: "{FAMILY}", size: 1pt, number-width: "tabular")
#let letters = json(bytes(sys.inputs.letters))
#letters.join(" ")
#context metadata(letters.map(letter => (measure("|" + letter + "|").width - measure("||").width).pt()))
""".encode()
_MOST_REPORTED = 10


class MissingCharacters(Exception):
    def __init__(self, characters: Iterable[str]) -> None:
        self.characters = list(characters)


@dataclass(frozen=True)
class Typeface:
    fonts: typst.Fonts
    widths: dict[str, float]

    def measure(self, text: str) -> float:
        """The width of some text in ems, before kerning."""
        return sum(self.widths.get(letter, 0.55) for letter in text)


def typeface_for(text: str) -> Typeface:
    """Fonts that have every character of `text`. Raises MissingCharacters with the first few that no font has."""
    letters = sorted(set(text + " ") - {"\n"})
    for fonts in map(_fonts, (False, True)):
        if _can_show(fonts, letters):
            widths = json.loads(_probe(fonts, letters).query("metadata", field="value", one=True))
            return Typeface(fonts, dict(zip(letters, widths, strict=True)))
    raise MissingCharacters(islice(_missing(fonts, letters), _MOST_REPORTED))


def font_files(format: str) -> list[Path]:
    """The faces of our own font that we use, as `ttf` or `otf`. Its licence is beside them."""
    package = find_spec("font_source_sans_pro")
    assert package and package.origin
    folder = Path(package.origin).with_name("files")
    return [folder / f"SourceSansPro-{face}.{format}" for face in ("Regular", "It", "Semibold", "SemiboldIt")]


def _missing(fonts: typst.Fonts, letters: list[str]) -> Iterator[str]:
    if len(letters) == 1:
        yield letters[0]
        return
    for half in (letters[: len(letters) // 2], letters[len(letters) // 2 :]):
        if not _can_show(fonts, half):
            yield from _missing(fonts, half)


def _can_show(fonts: typst.Fonts, letters: list[str]) -> bool:
    """Typst draws an empty box for a missing character in silence, unless it is held to an archival standard."""
    try:
        _probe(fonts, letters).compile(format="pdf", pdf_standards=["a-2b"], timestamp=0)
    except typst.TypstError as error:
        return "could not be displayed" not in error.diagnostic
    return True


def _probe(fonts: typst.Fonts, letters: list[str]) -> typst.Compiler:
    return typst.Compiler(_PROBE, font_paths=fonts, sys_inputs={"letters": json.dumps(letters)})


@cache
def _fonts(with_system: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=with_system, font_paths=[_folder()])


@cache
def _folder() -> str:
    """The font's package has each face in two formats, of which Typst would take whichever the disk lists first."""
    folder = tempfile.mkdtemp(prefix="rulewright-fonts-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for path in font_files("ttf"):
        shutil.copy(path, folder)
    return folder
