"""Applies the rows of a variant's `change` to a table or a choice. Only the keys and columns that they name change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rulewright import model
from rulewright.check.cells import rows_of
from rulewright.check.context import Context
from rulewright.check.table_layout import Draft, Layout
from rulewright.syntax import ast


def changed_rows(layout: Layout, drafts: list[Draft], changes: Sequence[ast.Rows], first_match: bool) -> list[Draft]:
    reader = layout.readers[0]
    for block in changes:
        for new in Layout(layout.context, block, layout.parameters).rows(layout.readers):
            kept = []
            for old in drafts:
                for keys, cells in (
                    (model.keys_in_both(old.keys[0].keys, new.keys[0].keys), old.cells | new.cells),
                    (model.keys_without(old.keys[0].keys, new.keys[0].keys), old.cells),
                ):
                    key = replace(old.keys[0], keys=keys, text=reader.words(keys, ","))
                    kept += [replace(old, keys=(key, *old.keys[1:]), cells=cells)] if keys else []
            drafts = kept
    return drafts


def changed_choice(context: Context, node: ast.Choice, block: ast.Rows | None) -> tuple[ast.Rows | None, ast.Choice]:
    """The choice's rows and its listed members after `node.changes`."""
    for change in node.changes:
        block = block and replace(block, rows=(*block.rows, *rows_of(context, change, [0])))
    return block, node
