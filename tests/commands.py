"""Runs the command line inside the test's own process."""

from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, StringIO, TextIOWrapper

from rulewright.cli import main


def rulewright_command(*arguments, status=0):
    """Gives what it printed as its result."""
    messages, output = StringIO(), TextIOWrapper(BytesIO(), encoding="utf-8", write_through=True)
    try:
        with redirect_stdout(output), redirect_stderr(messages):
            main([str(argument) for argument in arguments])
    except SystemExit as ended:
        assert status in (None, ended.code or 0), (arguments, messages.getvalue())
    return output.buffer.getvalue().decode()
