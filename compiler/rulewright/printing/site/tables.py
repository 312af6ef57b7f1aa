"""Tables for the site. They are HTML, since a Markdown table can neither indent a row nor put words beneath it."""

from __future__ import annotations

from collections.abc import Callable

from rulewright.printing.document import Row, Table
from rulewright.printing.layout import is_numeric
from rulewright.wording import Phrase, joined, words

_LONGEST_UNBROKEN = 9
_LONGEST_SQUEEZED = 22
_LONGEST_BESIDE = 40  # In a wide table, a column with a longer cell goes beneath the rest of its row.


def table_html(table: Table, text: Callable[[Phrase], str]) -> str:
    """`text` gives the HTML of a phrase."""
    every = range(len(table.headings))
    longest = [max((len(str(row.cells[index])) for row in table.rows), default=0) for index in every]
    is_wide = len(every) > 3 and not table.across
    dropped = [index for index in every[table.keys :] if is_wide and longest[index] > _LONGEST_BESIDE]
    shown = [index for index in every if index not in dropped]
    aligns = [' align="right"' * is_numeric(row.cells[index] for row in table.rows) for index in every]
    has_pages, letters = any(row.page for row in table.rows), table.footnotes

    def body(row: Row) -> str:
        cells = []
        for index in shown:
            cell = row.cells[index].styled(bold=not index and (row.is_group or bool(dropped)))
            letter = f"<sup>{letters[row.footnote]}</sup>" if row.footnote and not index else ""
            depth = f' style="--depth:{row.depth}"' if row.depth and not index else ""
            length = len(str(cell))
            kind = ' class="short"' if length <= _LONGEST_UNBROKEN else ' class="long"' * (length > _LONGEST_SQUEEZED)
            cells.append(f"<td{aligns[index]}{kind}{depth}>{text(cell)}{letter}</td>")
        cells += [f"<td><cite>{text(words(row.page))}</cite></td>"] * has_pages
        filled = (index for index in dropped if str(row.cells[index]) not in ("", "–"))
        prose = joined((words(words(table.headings[i], ": ").styled(italic=True), row.cells[i]) for i in filled), " · ")
        extras = filter(None, [text(prose), f"<mark>{text(row.mark.phrase)}</mark>" if row.mark else ""])
        beneath = (f'<tr><td colspan="{len(cells)}"><div class="beneath">{extra}</div></td></tr>' for extra in extras)
        opening = '<tbody class="house">' if row.mark else "<tbody>"
        return f"{opening}<tr>{' '.join(cells)}</tr> {' '.join(beneath)}</tbody>"

    across = f'<th colspan="{table.keys}"></th><th align="center" colspan="{len(shown) - table.keys}">'
    lines = ["<table><thead>", f"<tr>{across}{text(table.across)}</th></tr>" if table.across else ""]
    lines += ["<tr>", *(f"<th{aligns[index]}>{text(table.headings[index])}</th>" for index in shown)]
    lines += ["<th>Page</th>" * has_pages, "</tr></thead>", *map(body, table.rows), "</table>"]
    return "\n".join(filter(None, lines))
