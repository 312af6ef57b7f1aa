"""A use of a small table as a fork, with an arm for each result that can come up."""

from __future__ import annotations

from collections.abc import Mapping

from rulewright import model
from rulewright.documents.build.flowcharts.chart import Arm, Box, Fork
from rulewright.documents.build.flowcharts.questions import OTHERWISE, Asker
from rulewright.documents.build.flowcharts.scope import KEYED
from rulewright.documents.build.tables import DASH, table_rows
from rulewright.documents.tree import Mark, PrintedRow, PrintedTable
from rulewright.model import KeySet, key_set, keys_in_both, keys_without
from rulewright.wording import Phrase, joined, words

_MOST_ROWS = 40
_MOST_ARMS = 12
_MOST_LINES = 4  # In one arm's box, where a second key decides.


def table_fork(asker: Asker, table: model.Table, column: str, marks: Mapping[int, Mark]) -> Fork | None:
    """The dice, or else the first key that is not fixed, choose the arm. Any other is settled in the arm's box."""
    if len(table.rows) > _MOST_ROWS:
        return None
    printed = table_rows(asker.wording, table)
    slots = [key.parameter for key in table.keys]
    names = [(model.FactValue if s.is_fact else model.Local)(s.span, s.type, s.name) for s in slots]
    possible = [asker.scope.keys(name) for name in names]
    free = [place for place, keys in enumerate(possible) if keys[1:] or keys[0].high[0] - keys[0].low[0] > 1]
    free.sort(key=lambda place: not (table.dice and slots[place].name == "total"))
    rows = [
        (shown, keys)
        for row, shown in zip(table.rows, printed.rows, strict=True)
        if row.kind != "never"
        and all(keys := [keys_in_both(k.keys, p) for k, p in zip(row.keys, possible, strict=True)])
    ]
    is_ordered = table.first_match or any(row.kind == "otherwise" for row in table.rows)
    if len(free) not in (1, 2) or (is_ordered and (free[1:] or not _is_counted(slots[free[0]].type))):
        return None

    def label(place: int, keys: KeySet, shown: PrintedRow) -> Phrase:
        if _is_counted(slots[place].type):
            return asker.label(keys, slots[place].type)
        return joined([words(table.keys[place].step), shown.cells[place]], " ")

    # For each set of the first key: what each result is said as, and the rows that give it.
    groups: dict[KeySet, dict[Phrase, list[tuple[PrintedRow, KeySet]]]] = {}
    taken: KeySet = ()
    for shown, keys in rows:
        own = keys_without(keys[free[0]], taken) if is_ordered else keys[free[0]]
        if own not in groups and keys_in_both(own, taken):
            return None  # The rows do not line up by this key.
        taken = key_set(taken + own)
        if own:
            result = _result(table, printed, shown, column)
            groups.setdefault(own, {}).setdefault(result, []).append((shown, keys[free[-1]]))

    arms: dict[Box, list[tuple[KeySet, PrintedRow]]] = {}
    for own, results in groups.items():
        lines, last = list[Phrase](), free[-1]
        for result, found in results.items():
            when = joined((label(last, keys, shown) for shown, keys in found), last=" or ")
            name = words(asker.wording.phrase(names[last]), " ") if slots[last].type.kind != "choice" else ""
            if len(found) > 1 and len(lines) + 1 == len(results) and _is_counted(slots[last].type):
                name, when = "", OTHERWISE
            lines.append(words(words(name, when, ": ").styled(italic=True), result) if len(results) > 1 else result)
        sources = [shown for found in results.values() for shown, _ in found]
        own_marks = tuple(dict.fromkeys(marks[id(shown.source)] for shown in sources if id(shown.source) in marks))
        arms.setdefault(Box("result", texts=tuple(lines), marks=own_marks), []).append((own, sources[0]))
    if not 1 < len(arms) <= _MOST_ARMS or any(len(box.texts) > _MOST_LINES for box in arms):
        return None

    def merged(found: list[tuple[KeySet, PrintedRow]]) -> Phrase:
        if _is_counted(slots[free[0]].type):
            return label(free[0], key_set(each for keys, _ in found for each in keys), found[0][1])
        return joined(label(free[0], keys, shown) for keys, shown in found)

    if table.keys[free[0]].step and not _is_counted(slots[free[0]].type) and len(arms) < len(groups):
        return None  # Thresholds mean something only in their order.
    return Fork(asker.about(names[free[0]]), tuple(Arm(merged(found), (box,)) for box, found in arms.items()))


def _is_counted(type: model.Type) -> bool:
    return type.kind in KEYED


def _result(table: model.Table, printed: PrintedTable, row: PrintedRow, column: str) -> Phrase:
    """The cell that is wanted, or all that are not empty, each but the first under its heading."""
    start = len(table.keys)
    cells = zip(table.columns, printed.headings[start:], row.cells[start:], strict=True)
    wanted = [(slot, heading, cell) for slot, heading, cell in cells if column in ("", slot.name)]
    said = (
        words(heading, ": ", cell) if wanted[1:] and (place or slot.type.kind not in ("choice", "text")) else cell
        for place, (slot, heading, cell) in enumerate(wanted)
        if cell != DASH
    )
    is_member = len(wanted) == 1 and wanted[0][0].type.kind == "choice"
    return joined(said, "; ").styled(bold=is_member) or DASH
