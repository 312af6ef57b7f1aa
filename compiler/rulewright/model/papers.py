"""The sizes of paper, which a sheet and the command line name in the same way."""

from __future__ import annotations

import re

MM = 72 / 25.4  # In points.
NAMED = {
    "a3": "297 x 420 mm",
    "a4": "210 x 297 mm",
    "a5": "148 x 210 mm",
    "a6": "105 x 148 mm",
    "b4": "250 x 353 mm",
    "b5": "176 x 250 mm",
    "b6": "125 x 176 mm",
    "letter": "8.5 x 11 in",
    "half letter": "5.5 x 8.5 in",
    "legal": "8.5 x 14 in",
    "tabloid": "11 x 17 in",
    "executive": "7.25 x 10.5 in",
}
HOW_TO_GIVE_A_SIZE = 'a size such as "148 x 210 mm" or "5.5 x 8.5 in", with sides of 70 to 1200 mm'

_UNITS = {"mm": MM, "cm": 10 * MM, "in": 72.0, "inch": 72.0, "inches": 72.0, "pt": 1.0}
_SIDE = r"([0-9]{1,4}(?:\.[0-9]{1,4})?) ?"
_SIZE = re.compile(rf"{_SIDE}({'|'.join(_UNITS)})? ?(?:x|×|by) ?{_SIDE}({'|'.join(_UNITS)})")


def paper_name(typed: str) -> str:
    """One spelling for each paper: `Half-Letter` is `half letter`."""
    return " ".join(re.sub(r"(?<=[a-z])[-_](?=[a-z])", " ", typed.lower()).split())


def paper_size(typed: str) -> tuple[float, float] | None:
    """The width and height, in points, of a named paper or a size. None if it is neither, or out of range."""
    name = paper_name(typed)
    if not (found := _SIZE.fullmatch(NAMED.get(name, name))):
        return None
    width, height = float(found[1]) * _UNITS[found[2] or found[4]], float(found[3]) * _UNITS[found[4]]
    is_in_range = all(70 <= round(side / MM, 2) <= 1200 for side in (width, height))
    return (round(width, 2), round(height, 2)) if is_in_range else None


def is_on_its_side(typed: str) -> bool:
    """Whether a size was given with its long side first."""
    width, height = paper_size(typed) or (0, 0)
    return width > height
