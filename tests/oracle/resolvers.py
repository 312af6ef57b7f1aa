"""Compiles rules that a test has as text."""

from pathlib import Path
from textwrap import dedent

from rulewright.project import Workspace, compile_rules
from rulewright.python import load_package

_FOLDER = Path(__file__).resolve().parent


def compiled(text, variant=None):
    """The checked rules, called `game`, or the `variant` of them."""
    texts = {_FOLDER / "game.rules": text} | ({_FOLDER / "house.rules": variant} if variant else {})
    workspace = Workspace({path: dedent(each).lstrip("\n") for path, each in texts.items()})
    return compile_rules([*texts][-1], workspace=workspace).require()


def loaded(text, variant=None):
    return load_package(compiled(text, variant))
