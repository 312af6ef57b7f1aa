"""Compiles rule sets that exist only in memory, beside the example game."""

from pathlib import Path
from textwrap import dedent

from rulewright import model
from rulewright.project import Workspace, compile_rules
from rulewright.python import load_package

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"

_workspace = Workspace()


def compiled(top, stack=(), **texts):
    """Each keyword is a file. One with no first line of its own is a variant of skirmish."""
    _workspace.unsaved.clear()
    for name, text in texts.items():
        text = dedent(text).strip("\n") + "\n"
        header = "" if text.startswith(("variant", "ruleset")) else f"variant {name} of skirmish\n"
        _workspace.unsaved[EXAMPLES / f"{name}.rules"] = header + text
    return compile_rules(EXAMPLES / f"{top}.rules", stack, workspace=_workspace)


def checked(top, stack=(), **texts):
    return compiled(top, stack, **texts).require()


def loaded(top, stack=(), **texts):
    return load_package(checked(top, stack, **texts))


def errors(top, stack=(), **texts):
    return [found for found in compiled(top, stack, **texts).diagnostics if found.severity == "error"]


def error(top, stack=(), **texts):
    found = errors(top, stack, **texts)
    assert len(found) == 1, "\n\n".join(map(str, found))
    return found[0]


def labels(rules, name):
    kinds = model.Line | model.Group | model.Step
    return [node.label for node in model.walk(rules.items[name]) if isinstance(node, kinds)]
