"""Print: a checked rule set becomes one document tree (`building`), which small renderers turn into each form.

Anything heavy is imported when it is used, since the comparison of variants lives here too and needs none of it.
"""

from __future__ import annotations

from collections.abc import Callable

from rulewright import model
from rulewright.diagnostics import Diagnostic

__all__ = ["default_pdf", "reference_markdown"]


def reference_markdown(rules: model.RuleSet) -> str:
    """The whole reference."""
    from rulewright.printing.building import reference
    from rulewright.printing.markdown import to_markdown

    return to_markdown(reference(rules))


def default_pdf(rules: model.RuleSet, warn: Callable[[Diagnostic], object] = lambda _: None) -> bytes:
    """The first sheet, or the whole reference if there is none. Raises Problem if it cannot be printed whole."""
    from rulewright.printing.building import default
    from rulewright.printing.oversize import without_huge_tables
    from rulewright.printing.pdf import to_pdf

    return to_pdf(without_huge_tables(default(rules), warn), warn)
