"""Cuts rules text into declarations and blocks by its indentation alone, without the compiler."""

import re
from pathlib import Path
from typing import NamedTuple

PACKS = ["aces_and_eights", "gurps3e", "gurps4e", "nuts"]
CALLABLE = ("rule", "table", "modifier", "condition")
SHARED = ("unit", "choice", "record", "fact")
_RULES = Path(__file__).parents[2] / "rules"


class Declaration(NamedTuple):
    kind: str
    name: str
    text: str

    def words(self):
        return set(re.findall(r"\w+", unquoted(self.text).lower()))


def pack_text(pack):
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted((_RULES / pack).glob("*.rules")))


def declarations(text):
    """Each has the note that follows it."""
    text = re.sub(r"(?m)^ *(#.*)?\n", "", text)
    parts = re.findall(r"(?m)^((\w+) (\w*).*\n(?:[ >)].*\n)*)", text)
    return [Declaration(kind, name, whole) for whole, kind, name in parts]


def bare_rules(text):
    """Without notes, where a changed number could show in print though the rule itself hid it; and without examples."""
    text = re.sub(r"(?m)^ *(>.*|\|[-| :]*--[-| :]*\|)\n", "", text)
    return [each for each in declarations(text) if each.kind in (*CALLABLE, *SHARED)]


def joined(found):
    return "".join(each.text for each in found)


def unquoted(text):
    """The same length of text, with what is in quotes or in a page reference blanked out."""
    return re.sub(r'"(?:\\.|[^"\n])*"|\[[^\]\n]*\]', lambda found: '"' * len(found[0]), text)


def blocks(lines):
    """For each line but the first: its indentation, its number, and the number of the line after its block."""
    depths = [len(line) - len(line.lstrip()) for line in lines]
    for start in range(1, len(lines)):
        later = (end for end in range(start + 1, len(lines)) if depths[end] <= depths[start])
        yield depths[start], start, next(later, len(lines))
