"""Checks the options of a sheet, which say how it goes on paper. Only printing looks for files and fonts."""

from __future__ import annotations

import re
from pathlib import PureWindowsPath
from typing import Any

from rulewright.base.diagnostics import Problem, misspelt
from rulewright.base.source import Span
from rulewright.check.context import Context
from rulewright.model.papers import HOW_TO_GIVE_A_SIZE, NAMED, is_on_its_side, paper_name, paper_size
from rulewright.syntax import ast

_PHRASES: dict[str, tuple[str, object]] = {
    "landscape": ("landscape", True),
    "portrait": ("landscape", False),
    "black and white": ("black_and_white", True),
    **{name: ("paper", name) for name in NAMED},
}
_COUNTS = {"column": ("columns", 6), "page": ("pages", 1000)}
_SAMPLES = {"accent": '"#8b0000"', "font": '"Garamond"', "logo": '"logo.png"', "paper": '"148 x 210 mm"'}
# As CSS has them.
_COLOURS = {
    "black": "#000000",
    "blue": "#0000ff",
    "brown": "#a52a2a",
    "crimson": "#dc143c",
    "cyan": "#00ffff",
    "dark blue": "#00008b",
    "dark green": "#006400",
    "dark red": "#8b0000",
    "forest green": "#228b22",
    "gold": "#ffd700",
    "gray": "#808080",
    "green": "#008000",
    "grey": "#808080",
    "indigo": "#4b0082",
    "lime": "#00ff00",
    "magenta": "#ff00ff",
    "maroon": "#800000",
    "navy": "#000080",
    "olive": "#808000",
    "orange": "#ffa500",
    "pink": "#ffc0cb",
    "purple": "#800080",
    "red": "#ff0000",
    "silver": "#c0c0c0",
    "tan": "#d2b48c",
    "teal": "#008080",
    "turquoise": "#40e0d0",
    "violet": "#ee82ee",
    "white": "#ffffff",
    "yellow": "#ffff00",
}


def sheet_options(context: Context, node: ast.Sheet) -> dict[str, Any]:
    """The fields of `model.Sheet` that they set."""
    options: dict[str, Any] = {}
    for option in node.options:
        with context.recovering():
            options.update([_option(option)])
    options.setdefault("landscape", is_on_its_side(options.get("paper", "")))
    return options


def _option(option: ast.Option) -> tuple[str, object]:
    first, *rest = option.words
    if known := _PHRASES.get(paper_name(" ".join(option.words))):
        return known
    if first in _SAMPLES:
        value = " ".join(rest).strip()
        if not value or (first in ("font", "logo") and (len(rest) > 1 or option.span.text[-1].isalnum())):
            message = f"`{first}` needs one value, in quotes."
            raise Problem("unknown-option", option.span, message, f"Write it as `{first} {_SAMPLES[first]}`.")
        return first, {"accent": _colour, "paper": _paper}.get(first, _path)(value, option.span)
    if len(rest) == 1 and rest[0].removesuffix("s") in _COUNTS:
        name, most = _COUNTS[rest[0].removesuffix("s")]
        if not (first.isascii() and first.isdigit() and 1 <= int(first) <= most):
            raise Problem(
                "unknown-option", option.span, f"A sheet has 1 to {most} {name}.", "Use a number in that range."
            )
        return name, int(first)
    message = f"`{option.span.text}` is not an option of a sheet."
    samples = ["3 columns", "2 pages", *(f"{name} {value}" for name, value in _SAMPLES.items())]
    hint = "Use a paper such as `a5` or `letter`, `landscape`, `black and white`, "
    hint += f"{', '.join(f'`{each}`' for each in samples[:-1])} or `{samples[-1]}`."
    if len(rest) == 1 and not option.span.text[-1].isalnum():
        raise misspelt("unknown-option", option.span, message, first, _SAMPLES, hint)
    raise misspelt("unknown-option", option.span, message, option.span.text, [*_PHRASES, *samples[:2]], hint)


def _colour(typed: str, span: Span) -> str:
    if found := re.fullmatch("#?([0-9a-f]{6})|#([0-9a-f]{3})", typed.lower()):
        return f"#{found[1] or ''.join(2 * digit for digit in found[2])}"
    for name, colour in _COLOURS.items():
        if name.replace(" ", "") == re.sub("[ _-]", "", typed.lower()):
            return colour
    hint = 'Give its red, green and blue, as `accent "#8b0000"`, or a common name, as `accent navy`.'
    raise misspelt("unknown-color", span, f"`{typed}` is not a color that I know.", typed, _COLOURS, hint)


def _paper(typed: str, span: Span) -> str:
    if paper_size(typed):
        return paper_name(typed)
    hint = f"Name one, such as `a5` or `letter`, or give {HOW_TO_GIVE_A_SIZE}."
    raise misspelt("unknown-paper", span, f"`{typed}` is not a paper that I can print on.", typed, NAMED, hint)


def _path(typed: str, span: Span) -> str:
    """It is read in the same way on every system. The name of a font's family passes too."""
    path = PureWindowsPath(typed)
    if path.anchor or ".." in path.parts or typed.startswith(("~/", "~\\")) or "://" in typed:
        hint = 'Copy the file into that folder or one inside it, and give its path from there, as "art/logo.png".'
        raise Problem("file-outside-rules", span, f"`{typed}` is outside the folder of this rules file.", hint)
    return typed.replace("\\", "/")
