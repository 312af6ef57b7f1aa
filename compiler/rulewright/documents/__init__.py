"""Print: `build` makes one document `tree` from a checked rule set, and `render` turns that into each form.

Anything heavy is imported when it is used.
"""

from __future__ import annotations

from collections.abc import Callable

from rulewright import model
from rulewright.base.diagnostics import Diagnostic

__all__ = ["default_pdf", "reference_markdown"]


def reference_markdown(rules: model.RuleSet) -> str:
    """The whole reference."""
    from rulewright.documents.build import reference
    from rulewright.documents.render.markdown import to_markdown

    return to_markdown(reference(rules))


def default_pdf(rules: model.RuleSet, warn: Callable[[Diagnostic], object] = lambda _: None) -> bytes:
    """The first sheet, or the whole reference if there is none. Raises Problem if it cannot be printed whole."""
    from rulewright.documents.build import default
    from rulewright.documents.render.oversize import without_huge_tables
    from rulewright.documents.render.pdf import to_pdf

    return to_pdf(without_huge_tables(default(rules), warn), warn)
