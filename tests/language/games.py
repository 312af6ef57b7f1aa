"""Loads rules from text, and asks each question in every way that must agree."""

from collections import Counter
from fractions import Fraction
from textwrap import dedent

import rulewright
from rulewright.base.source import Source
from rulewright.documents import build
from rulewright.documents.render.markdown import to_markdown
from rulewright.editor.formatting import format_source
from rulewright.project import compile_rules
from rulewright.runtime.chances import dice_odds
from rulewright.runtime.dice import Dice


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, text, name="game"):
        path = self.path / f"{name}.rules"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def load(self, text, name="game"):
        """The package. The rules must also format, and print."""
        path = self.write(text, name)
        format_source(Source(name, path.read_text(encoding="utf-8")))
        self.printed = to_markdown(build.reference(compile_rules(path).require())).replace("\\", "")
        return rulewright.load(path)

    def problems(self, text, name="game"):
        return compile_rules(self.write(text, name)).diagnostics

    def problem(self, text, name="game"):
        (found,) = self.problems(text, name)
        return found


def value_of(game, name="it", *arguments, **facts):
    """The value of a rule, on which the resolver and `explain` agree, and which its odds allow."""
    value = getattr(game, name)(*arguments, **facts)
    trace = getattr(game.explain, name)(*arguments, **facts)
    assert trace.value == value and str(trace) and trace.as_json()
    facts.pop("rolls", None)
    assert getattr(game.odds, name)(*arguments, **facts)[value] > 0
    return value


def by_hand(game, name="it", of=None, **facts):
    """The odds, by giving the resolver every throw in turn."""
    chances, waiting = Counter(), [((), Fraction(1))]
    while waiting:
        rolls, chance = waiting.pop()
        try:
            value = getattr(game, name)(rolls=rolls, **facts)
            chances[getattr(value, of) if of else value] += chance
        except game.MissingRoll as missing:
            waiting += [((*rolls, n), chance * share) for n, share in dice_odds(Dice.parse(missing.dice)).items()]
    return dict(chances)
