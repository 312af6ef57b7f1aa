"""`rulewright diff`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rulewright.cli.common import JsonOption, NameOption, SourceArgument, WithOption, compiled, fail, print_json
from rulewright.project import Compilation

if TYPE_CHECKING:
    from rulewright.printing.change_report import Upset


def diff(
    source: SourceArgument, variants: WithOption = None, name: NameOption = None, as_json: JsonOption = False
) -> None:
    """Show what a variant adds, changes and removes, and which of its base's examples now come out differently."""
    from rulewright.printing.change_report import report_json, report_text
    from rulewright.printing.changes import compare

    variant = compiled(source, variants, name)
    base = base_of(variant)
    old, new = base.require(), variant.require()
    findings = old, new, compare(old, new), list(_upsets(base, variant))
    if as_json:
        print_json(report_json(*findings))
    else:
        print(report_text(*findings))


def base_of(variant: Compilation) -> Compilation:
    if variant.base is None:
        message = f"`{variant.require().name}` is a whole rule set, so there is nothing to compare it with."
        fail(message, "Name a variant, or stack one on it with --with.")
    return variant.base


def _upsets(base: Compilation, variant: Compilation) -> Iterator[Upset]:
    """The base's examples that pass there, but fail under the variant or no longer compile."""
    from rulewright.printing.change_report import Upset
    from rulewright.python import run_examples

    examples = base.book.examples if base.book else []
    if not examples:
        return
    rules, unfit = variant.with_examples(examples)
    failures = {example.span: (f"It no longer fits: {error.message}",) for example, error in unfit}
    failed = {o.example.span: tuple(o.failures) for o in (run_examples(rules) if rules else ()) if not o.passed}
    if failed:
        # Running the examples is the slow part, so the base runs only those that have failed.
        suspects, _ = base.with_examples(example for example in examples if example.span in failed)
        failures |= {
            o.example.span: failed[o.example.span] for o in run_examples(suspects or base.require()) if o.passed
        }
    yield from (Upset(each.title, each.span, failures[each.span]) for each in examples if each.span in failures)
