"""Renders a picture as a PNG, through Typst."""

import typst

from rulewright.documents.render.fonts import MissingCharacters, typeface_for
from rulewright.runtime.errors import RuleError


def to_png(picture: str, ppi: float = 192) -> bytes:
    """One of our pictures as a PNG. The system's fonts are used only for characters that ours lack."""
    try:
        fonts = typeface_for(picture).fonts
    except MissingCharacters as error:
        letters = ", ".join(f"U+{ord(letter):04X}" for letter in error.characters)
        raise RuleError(f"No font on this computer has {letters}. Install one, or save the chart as .svg.") from None
    page = b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'
    png = typst.Compiler(page, font_paths=fonts, sys_inputs={"svg": picture}).compile(format="png", ppi=ppi)
    assert isinstance(png, bytes)
    return png
