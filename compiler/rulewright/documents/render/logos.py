"""Turns a sheet's logo into a PNG of our own making. Only its pixels reach a page, so it carries no script or link."""

from __future__ import annotations

import re
from base64 import b64encode
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import typst

from rulewright.base.diagnostics import Problem
from rulewright.documents.render.beside import read_beside
from rulewright.documents.render.fonts import own_fonts
from rulewright.documents.tree import Named

MOST_MEGABYTES = 5

_RASTER = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP", re.DOTALL)
_INSIDE = re.compile(r"#|data:image/(png|jpe?g|gif|webp)[;,]")
_PAGE = b"""#set page(width: auto, height: auto, margin: 0pt, fill: none)
#let logo = image.with("logo")
#context {
  let (width, height) = measure(logo())
  let scale = calc.min(1440pt / width, 360pt / height)
  logo(width: calc.max(1pt, scale * width), height: calc.max(1pt, scale * height))
}"""
_GREY = """<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}">
<filter id="grey" color-interpolation-filters="sRGB"><feColorMatrix type="saturate" values="0"/></filter>
<image width="{0}" height="{1}" filter="url(#grey)" href="data:image/png;base64,{2}"/></svg>"""


def logo_png(logo: Named, is_grey: bool) -> bytes:
    """At most 1440 by 360 pixels. Raises Problem if the file is not a picture that stands alone."""
    data = read_beside(logo, "logo", MOST_MEGABYTES)
    try:
        png = _drawn(data if _RASTER.match(data) else _checked_svg(logo, data))
    except (typst.TypstError, ElementTree.ParseError, ValueError, LookupError, RecursionError):
        message = f"The logo `{logo.text}` is damaged, or is not a PNG, JPEG, GIF, WebP or SVG picture."
        raise Problem("bad-logo", logo.span, message, "Open it in a drawing program, and save it as a PNG.") from None
    width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
    return _drawn(_GREY.format(width, height, b64encode(png).decode()).encode()) if is_grey else png


def _checked_svg(logo: Named, data: bytes) -> bytes:
    """Written out again, so that Typst reads just what was checked."""
    root = ElementTree.fromstring(data)
    for element in root.iter():
        for name, value in element.items():
            if name.rpartition("}")[2] == "href" and not element.tag.endswith("}a") and not _INSIDE.match(value):
                message = f"The logo `{logo.text}` draws on another file, `{value[:60]}`."
                raise Problem("bad-logo", logo.span, message, "Save it with its pictures embedded, or as a PNG.")
    text: bytes = ElementTree.tostring(root)
    return text


def _drawn(picture: bytes) -> bytes:
    """Typst reads nothing outside its root, which holds only the picture."""
    with TemporaryDirectory(prefix="rulewright-logo-") as root:
        for name, data in (("logo", picture), ("page.typ", _PAGE)):
            with open(f"{root}/{name}", "wb") as file:
                file.write(data)
        png = typst.Compiler(f"{root}/page.typ", root=root, font_paths=own_fonts()).compile(format="png", ppi=72)
    assert isinstance(png, bytes)
    return png
