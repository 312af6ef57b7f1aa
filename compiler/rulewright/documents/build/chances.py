"""The chance that a roll table's dice pick each of its rows, for every setting of its other keys."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

from rulewright import model
from rulewright.runtime.values import folded


def chances_by_key(table: model.Table, rules: model.RuleSet) -> list[set[Fraction]]:
    """For each row, the chances that it has where its other keys fit. Most rows have only one."""
    from rulewright.runtime.chances import dice_odds

    assert table.dice is not None
    place = next(index for index, key in enumerate(table.keys) if key.parameter.name == "total")
    odds = dice_odds(table.dice)
    totals = sorted(odds)
    below = [Fraction(0), *accumulate(odds[total] for total in totals)]
    # A row with `otherwise` is tried after all the rest, wherever it is written.
    tried = sorted(range(len(table.rows)), key=lambda at: table.rows[at].kind == "otherwise")
    settings = {tuple(at for at in tried if table.rows[at].kind != "never")}
    for other in range(len(table.keys)):
        if other != place:
            settings = {fitting for rows in settings for fitting in _split(rules, table, other, rows)}
    chances: list[set[Fraction]] = [set() for _ in table.rows]
    for rows in settings:
        keys = [table.rows[at].keys[place].keys for at in rows]
        found = dict.fromkeys(rows, Fraction(0))
        for stretch, (first, *_) in _stretches(keys):
            low, high = (bisect_left(totals, cut, key=lambda total: (total, 0)) for cut in stretch)
            found[rows[first]] += below[high] - below[low]
        for at, chance in found.items():
            chances[at].add(chance)
    for row, each in zip(table.rows, chances, strict=True):
        if row.kind == "otherwise" and folded(row.keys[place].text) != "otherwise":
            each.discard(Fraction(0))  # There `otherwise` stands for other keys, and these are not among them.
    return [each or {Fraction(0)} for each in chances]


def _split(rules: model.RuleSet, table: model.Table, place: int, rows: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """For each value of one key, those of `rows` that it fits."""
    type = table.keys[place].parameter.type
    low = model.BOTTOM if type.low is None else (type.low, 0)
    high = model.TOP if type.high is None else (type.high + 1, 0) if type.kind == "whole" else (type.high, 1)
    keys = [table.rows[at].keys[place].keys for at in rows]
    if type.kind == "yes/no":
        low, high = (0, 0), (2, 0)
    elif type.kind == "choice":
        low, high = (0, 0), (len(rules.choices[type.name].members), 0)
    domain = (model.Interval(low, high),)
    for _, fitting in _stretches([model.keys_in_both(each, domain) for each in keys]):
        yield tuple(rows[index] for index in fitting)


def _stretches(keys: Sequence[model.KeySet]) -> Iterator[tuple[model.Interval, list[int]]]:
    """The line cut wherever any of `keys` starts or ends. Each piece that some cover comes with their places."""
    cuts = sorted({cut for each in keys for interval in each for cut in interval})
    covering: list[list[int]] = [[] for _ in cuts]
    for index, each in enumerate(keys):
        for low, high in each:
            for piece in range(bisect_left(cuts, low), bisect_left(cuts, high)):
                covering[piece].append(index)
    return ((model.Interval(*ends), found) for ends, found in zip(pairwise(cuts), covering, strict=False) if found)
