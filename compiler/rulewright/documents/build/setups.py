"""How a sheet goes on paper, by its options."""

from __future__ import annotations

from rulewright import model
from rulewright.documents.tree import Setup


def setup_of(sheet: model.Sheet, may_run_over: bool = False) -> Setup:
    columns = sheet.columns or (3 if sheet.landscape else 2)
    return Setup(sheet.paper or "a4", sheet.landscape, columns, sheet.pages, may_run_over)
