"""The styles of an HTML sheet: its paper, colors and font, and then `sheet.css`."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rulewright.documents.render.frame import CardPage, Frame
from rulewright.documents.render.palette import palette_of
from rulewright.documents.tree import Setup

if TYPE_CHECKING:
    from rulewright.documents.render.fonts import Family

TEXT = 8.5  # In points, on paper.

_EMBEDDED = "Sheet"
_FONTS = '"Source Sans 3", "Source Sans Pro", "Segoe UI", Roboto, Helvetica, Arial, sans-serif'


def style_of(setup: Setup, frame: Frame, cards: CardPage | None, family: Family | None) -> str:
    short, long = sorted(setup.size)
    values = {
        **{name.replace("_", "-"): color or "transparent" for name, color in vars(palette_of(setup)).items()},
        "fonts": f"{_quoted(css_name(family))}, {_FONTS}" if family else _FONTS,
        "columns": setup.columns,
        "column": f"{frame.column_width / TEXT:.1f}em",
        "text": f"{TEXT}pt",
        "short": f"{short - 2 * frame.margin:g}pt",
        "long": f"{long - 2 * frame.margin:g}pt",
        "height": f"{frame.height - 2 * frame.margin:g}pt",
        "cards": cards.across if cards else 1,
    }
    lines = [
        f"@page {{ size: {frame.width:g}pt {frame.height:g}pt; margin: {frame.margin:g}pt; }}",
        f"@page tall {{ size: {short:g}pt {long:g}pt; }} @page wide {{ size: {long:g}pt {short:g}pt; }}",
        *([f"@page cards {{ size: {cards.width:g}pt {cards.height:g}pt; margin: 3mm; }}"] if cards else []),
        *(_faces(family) if family else ()),
        f":root {{ {' '.join(f'--{name}: {value};' for name, value in values.items())} }}",
        Path(__file__).with_name("sheet.css").read_text(encoding="utf-8"),
    ]
    return "\n".join(lines)


def css_name(family: Family) -> str:
    return _EMBEDDED if family.faces else family.name


def data_url(media: str, data: bytes) -> str:
    return f"data:{media};base64,{b64encode(data).decode()}"


def _faces(family: Family) -> Iterator[str]:
    for face in family.faces:
        style = f"font-weight: {600 if face.is_bold else 400}; font-style: {'italic' if face.is_italic else 'normal'}"
        yield f'@font-face {{ font-family: "{_EMBEDDED}"; {style}; src: url({data_url("font/sfnt", face.data)}); }}'


def _quoted(name: str) -> str:
    return (
        '"' + "".join(letter if letter.isalnum() or letter == " " else f"\\{ord(letter):06x}" for letter in name) + '"'
    )
