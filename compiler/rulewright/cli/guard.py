"""Turns whatever ends a command into a plain message and an exit status, so that no user meets a traceback."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rulewright.runtime.errors import RuleError

_INTERRUPTED = 130
_INTERNAL_ERROR = 70


@contextmanager
def guarded() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # The terminal's encoding may lack a rule set's letters.
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()  # A full disk or a closed pipe must show here, not while Python shuts down.
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except Exception as error:
        if message := _explain(error):
            print(message, file=sys.stderr)
            _drop_output()
            sys.exit(1)
        if os.environ.get("RULEWRIGHT_DEBUG"):
            raise
        print(
            f"internal error: This is a fault in Rulewright, not in your rules ({type(error).__name__}: {error}).\n"
            "hint: Please report it, with your rules and what the same command prints when RULEWRIGHT_DEBUG=1 is set.",
            file=sys.stderr,
        )
        sys.exit(_INTERNAL_ERROR)


def _explain(error: Exception) -> str:
    """The message for an error that is the input's or the machine's, or "" for one that is ours."""
    from rulewright.base.diagnostics import CompileError, Problem

    if isinstance(error, CompileError):
        return str(error)
    if isinstance(error, Problem):
        return str(error.diagnostic)
    if isinstance(error, OSError) and error.strerror:
        name = error.filename2 or error.filename
        return f"error: {f'`{name}`: ' if name else ''}{error.strerror}."
    if isinstance(error, RuleError | OSError):
        return f"error: {error}"
    return "error: There is not enough memory for this." if isinstance(error, MemoryError) else ""


def _drop_output() -> None:
    """Output that could not be written would be tried again at exit, with a complaint from Python."""
    try:
        sys.stdout.flush()
    except (OSError, AttributeError):
        with suppress(OSError, AttributeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
