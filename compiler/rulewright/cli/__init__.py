"""The `rulewright` command: arguments in, library called, results shown."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs one command, and ends in SystemExit: 0 done, 1 the rules or the input are at fault, 2 wrong usage."""
    from rulewright.cli.guard import guarded

    if arguments is None:
        # The process is ours. Nearly all that a command makes lives until it ends, so looking for cycles seldom pays,
        # and at exit it never does.
        gc.set_threshold(500_000, 2, 2)
        atexit.register(gc.freeze)
    # The imports are guarded too, since an impatient Ctrl-C lands in them.
    with guarded():
        from rulewright.cli.app import app_for
        from rulewright.project import deep_recursion

        words = sys.argv[1:] if arguments is None else arguments
        with deep_recursion():
            app_for(*words[:1])(arguments, prog_name="rulewright")
