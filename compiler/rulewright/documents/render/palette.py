"""The colors of a sheet, all made from its accent. Text has a contrast of at least 4.5 to 1, as WCAG measures it."""

from __future__ import annotations

from dataclasses import dataclass

from rulewright.documents.tree import Setup

_BLACK, _WHITE = "#000000", "#ffffff"
_LEGIBLE = 4.5


@dataclass(frozen=True)
class Palette:
    """A fill that is None is not painted."""

    accent: str = "#1d3a5c"  # For titles and lines.
    banner: str | None = "#1d3a5c"  # Behind the heading of a section or a card, and the number of a step.
    on_banner: str = _WHITE
    stripe: str | None = "#edf1f6"
    hairline: str = "#9aa9ba"
    ink: str = "#14181d"
    note: str = "#2c333b"
    muted: str = "#525c68"
    house: str = "#7a3e00"
    house_fill: str | None = "#fdf0d5"


def palette_of(setup: Setup) -> Palette:
    if setup.black_and_white:
        return Palette(_BLACK, None, _BLACK, None, _BLACK, _BLACK, _BLACK, _BLACK, _BLACK, None)
    if not setup.accent:
        return Palette()
    # A little is kept in hand for the stripes and the tint of a house rule, on which it also prints.
    shades = (_mixed(setup.accent, _BLACK, step / 50) for step in range(51))
    dark = next(shade for shade in shades if _contrast(shade, _WHITE) >= 1.25 * _LEGIBLE)
    on_banner = _WHITE if _contrast(setup.accent, _WHITE) >= _LEGIBLE else _BLACK
    stripe, hairline = _mixed(dark, "#fbfbfb", 0.94), _mixed(dark, "#d0d0d0", 0.7)
    return Palette(dark, setup.accent, on_banner, stripe, hairline, muted="#585858")


def _channels(color: str) -> bytes:
    return bytes.fromhex(color[1:])


def _mixed(color: str, other: str, share: float) -> str:
    pairs = zip(_channels(color), _channels(other), strict=True)
    return "#" + bytes(round(ours + (theirs - ours) * share) for ours, theirs in pairs).hex()


def luminance(color: str) -> float:
    shares = (channel / 255 for channel in _channels(color))
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _contrast(color: str, other: str) -> float:
    dark, light = sorted(map(luminance, (color, other)))
    return (light + 0.05) / (dark + 0.05)
