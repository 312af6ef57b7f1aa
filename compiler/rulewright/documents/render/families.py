"""Finds a sheet's font: a family on this computer, or a file beside the rules with its bold and italic."""

from __future__ import annotations

from contextlib import suppress
from os.path import commonprefix
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from rulewright.base.diagnostics import Problem, misspelt
from rulewright.documents.render.beside import neighbours, read_beside
from rulewright.documents.render.fonts import Face, Family, own_fonts
from rulewright.documents.tree import Named

MOST_MEGABYTES = 20

_ENDINGS = (".ttf", ".otf")
_OTHER_ENDINGS = (".ttc", ".otc", ".woff", ".woff2", ".pfb", ".fon")
_MOST_NEIGHBOURS = 40


def family_of(font: Named) -> Family:
    """Raises Problem if there is no such font."""
    if "/" in font.text or font.text.lower().endswith(_ENDINGS + _OTHER_ENDINGS):
        return _from_files(font)
    for with_system in (False, True):
        known = {name.casefold(): name for name in sorted(own_fonts(with_system).families())}
        if name := known.get(font.text.casefold()):
            return Family(name, is_installed=with_system)
    message = f"No font called `{font.text}` is installed on this computer."
    hint = 'Install it, or put its .ttf or .otf file beside the rules and name that, as `font "fonts/Title.ttf"`.'
    raise misspelt("unknown-font", font.span, message, font.text, known.values(), hint)


def _from_files(font: Named) -> Family:
    data = read_beside(font, "font", MOST_MEGABYTES)
    if not (own := _described(data)):
        message = f"The font `{font.text}` is damaged, or is not a single TrueType or OpenType font."
        raise Problem("unknown-font", font.span, message, "Use the .ttf or .otf file of the font.")
    others = [each for each in neighbours(font) if each.text.lower().endswith(_ENDINGS)]
    others.sort(key=lambda each: -len(commonprefix([each.text, font.text])))
    kin = []
    for other in others[:_MOST_NEIGHBOURS]:
        with suppress(Problem):  # The sheet did not ask for this one.
            found = _described(text := read_beside(other, "font", MOST_MEGABYTES))
            if found and (found.family, found.stretch) == (own.family, own.stretch):
                kin.append((found.weight, found.style != "normal", text))
    faces = [Face(data, is_bold=False, is_italic=False)]
    for is_bold, is_italic in ((True, False), (False, True), (True, True)):
        slants = is_italic or own.style != "normal"
        fitting = [each for each in kin if each[1] == slants and (each[0] > own.weight + 100) == is_bold]
        wanted = own.weight + 240 * is_bold
        best = min(fitting, key=lambda each: abs(each[0] - wanted), default=None)
        if best and all(best[2] != face.data for face in faces):
            faces.append(Face(best[2], is_bold, is_italic))
    return Family(own.family, tuple(faces))


def _described(data: bytes) -> typst.FontInfo | None:
    with TemporaryDirectory(prefix="rulewright-font-") as folder:
        Path(folder, "face.ttf").write_bytes(data)
        found = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[folder]).fonts()
    return found[0] if found and not data.startswith(b"ttcf") else None
