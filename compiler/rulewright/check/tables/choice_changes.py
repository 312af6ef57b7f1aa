"""Applies the rows of a variant's `change` to a choice: a row alters the member that it names, or adds one."""

from __future__ import annotations

from dataclasses import dataclass, replace

from rulewright.base.diagnostics import Label, Problem, nearest
from rulewright.base.source import Layer
from rulewright.check.context import Context
from rulewright.check.tables.cells import Heading, read_heading, rows_of
from rulewright.check.tables.versions import History, Written, cell_conflict, incomplete, last_word, require_column
from rulewright.runtime.values import folded, name_from
from rulewright.syntax import ast
from rulewright.syntax.cells import member_in
from rulewright.variants.versions import by_name, conflict


@dataclass
class _Member:
    name: str
    spelling: str
    declared: list[Written]  # By each layer that brought it in.
    cells: History


def changed_choice(context: Context, node: ast.Choice, block: ast.Rows | None) -> tuple[ast.Rows | None, ast.Choice]:
    """The choice's rows and its listed members after `node.changes`."""
    try:
        headings = [read_heading(cell) for cell in block.heading.cells[1:]] if block else []
    except Problem:
        return block, node  # It is reported with the choice's columns.
    members = _Members(context, node, {heading.name: heading for heading in headings})
    game = context.rules.layers[0]
    for row in block.rows if block else ():
        members.add(row, game, dict(zip((heading.name for heading in headings), row.cells[1:], strict=False)))
    for listed in () if headings else node.members:
        spelling = listed.spelling or listed.name.text.replace("_", " ")
        written = Written(context.layer_of(listed.span), ast.Cell(listed.span, spelling), listed.span, "adds")
        members.keep(_Member(listed.name.key, spelling, [written], {}))
    for change in node.changes:
        with context.recovering():
            members.change(change)
    if block and headings:
        rows = tuple(members.row(member, [heading.name for heading in headings]) for member in members.all)
        # `add x` says nothing more where a variant also gives x its row.
        added = {member.name for member in members.all[len(block.rows) :]}
        return replace(block, rows=rows), replace(
            node, members=tuple(m for m in node.members if m.name.key not in added)
        )
    order = {layer: index for index, layer in enumerate(context.rules.layers)}
    later = sorted(members.all[len(block.rows) if block else 0 :], key=lambda member: order[member.declared[0].layer])
    return block, replace(node, members=tuple(map(_listed, later)))


class _Members:
    def __init__(self, context: Context, node: ast.Choice, columns: dict[str, Heading]) -> None:
        self.context = context
        self.name = node.name.text
        self.columns = columns
        self.all: list[_Member] = []
        self._by_name: dict[str, _Member] = {}
        self._by_spelling: dict[str, _Member] = {}

    def keep(self, member: _Member) -> None:
        self.all.append(member)
        self._by_name.setdefault(member.name, member)
        self._by_spelling.setdefault(folded(member.spelling), member)

    def add(self, row: ast.Row, layer: Layer, cells: dict[str, ast.Cell]) -> None:
        name, spelling, _ = member_in(row.cells[0])
        history: History = {column: (Written(layer, cell, row.span),) for column, cell in cells.items()}
        self.keep(_Member(name, spelling, [Written(layer, row.cells[0], row.span, "adds")], history))

    def change(self, block: ast.Rows) -> None:
        context = self.context
        first, *headings = map(read_heading, block.heading.cells)
        if first.name in self.columns:
            message = f"The first column names the members of {self.name}, so it cannot be `{first.title}`."
            raise Problem("bad-heading", first.span, message, f"Put a column `{self.name.lower()}` before it.")
        seen = {first.name: first.span}
        for heading in headings:
            require_column(heading, self.columns, "choice", self.name)
            context.is_new(seen, heading.name, heading.span, f"a column called `{heading.name}`")
        for row in rows_of(context, block, [0]):
            with context.recovering():
                self._change_row(row, dict(zip((heading.name for heading in headings), row.cells[1:], strict=False)))

    def row(self, member: _Member, columns: list[str]) -> ast.Row:
        everyone = frozenset(self.context.rules.layers)
        standing = [last_word(member.cells[column], everyone) for column in columns]
        for column, rivals in zip(columns, standing, strict=True):
            if len(rivals) > 1:
                self.context.record(cell_conflict(rivals, column, member.spelling, self.name))
        last = max((rivals[0] for rivals in standing), key=lambda written: len(written.layer.sees))
        return ast.Row(last.row, (by_name(member.declared)[0].cell, *(rivals[0].cell for rivals in standing)))

    def _change_row(self, row: ast.Row, cells: dict[str, ast.Cell]) -> None:
        layer = self.context.layer_of(row.span)
        name, spelling, span = member_in(row.cells[0])
        is_spelled_out = name != name_from(spelling)
        member = self._by_spelling.get(folded(spelling))
        if member is None and (is_spelled_out or not spelling.endswith(("+", "-"))):
            member = self._by_name.get(name)
        is_known = member is not None and any(written.layer in layer.sees for written in member.declared)
        missing = [heading for column, heading in self.columns.items() if column not in cells]
        if missing and not is_known:
            problem = incomplete(span, f"member `{spelling}` of {self.name}", missing)
            if near := nearest(spelling, (other.spelling for other in self.all)):
                problem.diagnostic = replace(
                    problem.diagnostic, hint=f"Did you mean `{near[0]}`? {problem.diagnostic.hint}"
                )
            raise problem
        if member is None:
            self.add(row, layer, cells)
            return
        first = member.declared[0]
        if is_known and is_spelled_out and (name, spelling) != (member.name, member.spelling):
            message = "A `change` cannot rename a member, or alter how it prints."
            hint = f"Write it as `{member.spelling}`, or write the whole anew with `replace choice {self.name}`."
            raise Problem("wrong-change", span, message, hint, Label(first.span, "the member"))
        if not is_known:
            member.declared.append(Written(layer, row.cells[0], row.span, "adds"))
            if folded(spelling) != folded(member.spelling):
                settlement = f"write `replace choice {self.name} ...` there"
                self.context.record(conflict(f"how `{name}` prints", member.declared, settlement))
        for column, cell in cells.items():
            if member.cells[column][-1].layer is layer:
                message = f"This variant already has a row for `{member.spelling}`."
                where = Label(member.cells[column][-1].row, "here")
                raise Problem("changed-twice", span, message, "Keep one of the two.", where)
            member.cells[column] += (Written(layer, cell, row.span),)


def _listed(member: _Member) -> ast.Member:
    span = by_name(member.declared)[0].span
    return ast.Member(span, ast.Name(span, member.name, member.name), member.spelling)
