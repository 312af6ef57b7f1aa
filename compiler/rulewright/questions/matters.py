"""What matters: each thing that a result reads is moved by itself, and they are ranked by how far the result moves."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from rulewright.base.diagnostics import listing
from rulewright.documents.pictures.charts import span_chart
from rulewright.play import InputError
from rulewright.questions.asking import Asking, facts_json
from rulewright.questions.findings import Cell, Findings
from rulewright.questions.moves import Lever, levers, steps_of, text_of
from rulewright.runtime.errors import RuleError
from rulewright.runtime.values import ABSENT

_MOST_SHOWN = 20
_MOST_NAMED = 8


class _Effect(NamedTuple):
    key: str
    now: str
    figures: dict[str, Fraction]  # By the value that it was moved to, and with its value now.

    @property
    def size(self) -> Fraction:
        return max(self.figures.values()) - min(self.figures.values())

    def as_json(self) -> dict[str, Any]:
        moves = [{"to": text, "value": str(figure)} for text, figure in self.figures.items() if text != self.now]
        return {"key": self.key, "now": self.now, "effect": str(self.size), "moves": moves}


def matters(asking: Asking) -> Findings:
    asking.require_figure("What matters")
    enquiry, game, item = asking.enquiry, asking.game, asking.target.item
    if enquiry.sweeps(item.name):
        raise InputError("What matters is asked of one situation.", "Give each fact one value, in place of the sweep.")
    enquiry.approximation = None  # The noise of samples would pass for an effect.
    values, (answer,) = asking.answers({})
    if answer.refusal:
        raise answer.refusal
    usual = asking.figure(answer)
    numbers = [Lever(game.place(item, name), values[name]) for name in values if game.number_named(item, name)]
    effects, idle, untried = list[_Effect](), list[str](), list[str]()
    for lever in (*levers(game, item, values), *numbers):
        now = "not given" if lever.now is ABSENT else text_of(lever.now)
        figures = {now: usual}
        for text in steps_of(game, lever):
            tried = asking.tried({lever.key: text})
            if not isinstance(tried, RuleError) and not tried[0].refusal:
                figures[text] = asking.figure(tried[0])
        if (effect := _Effect(lever.key, now, figures)).size:
            effects.append(effect)
        else:
            (idle if len(figures) > 1 else untried).append(lever.key)
    # A field that only feeds a fact of the same name would be listed twice.
    plain = {effect.key: effect.figures for effect in effects}
    effects = [e for e in effects if "." not in e.key or plain.get(e.key.rpartition(".")[2]) != e.figures]
    effects.sort(key=lambda effect: -effect.size)
    cells: list[list[Cell]] = []
    for effect in effects:
        ends = [pick(effect.figures, key=effect.figures.__getitem__) for pick in (min, max)]
        moved = (cell for end in ends for cell in (end, asking.cell(effect.figures[end])))
        cells.append([effect.key, effect.now, *moved, asking.cell(effect.size)])
    remarks = [f"As things stand, the {asking.measure} is {asking.cell(usual)}. Each fact is moved by itself."]
    remarks += [f"No effect here: {listing(idle, most=_MOST_NAMED)}."] if idle else []
    remarks += (
        [f"No other value could be tried, or was allowed: {listing(untried, most=_MOST_NAMED)}."] if untried else []
    )
    data = {**asking.heading_json(), "facts": facts_json(values), "value": str(usual)}
    data |= {"ranked": [effect.as_json() for effect in effects], "no_effect": idle, "not_tried": untried}
    title = f"{asking.target.title}, by what matters most"
    spans = {effect.key: [*effect.figures.values()] for effect in effects[:_MOST_SHOWN]}
    chart = partial(span_chart, title, spans, usual, asking.is_chance)
    headings = ["fact", "now", "lowest at", "lowest", "highest at", "highest", "effect"]
    return Findings(title, headings, cells, remarks, data, [effect.size for effect in effects], chart, _MOST_SHOWN)
