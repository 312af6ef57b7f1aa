"""Finds the facts file that `KEY=@NAME` means: a path, or a character that is kept with the rules."""

from __future__ import annotations

import os
from pathlib import Path

from rulewright import model
from rulewright.base.diagnostics import listing
from rulewright.play.settings import InputError, suggestion
from rulewright.runtime.values import name_from

FOLDER = "characters"


def ready_made(rules: model.RuleSet) -> dict[str, Path]:
    """By name, the facts files in a folder `characters` beside any of the rules. A variant's win over its base's."""
    folders = dict.fromkeys(Path(source.name).parent / FOLDER for layer in rules.layers for source in layer.sources)
    paths = (path for folder in folders for path in sorted(folder.glob("[!.]*")))
    return {name_from(path.stem): path for path in paths if path.suffix.lower() in (".toml", ".json")}


def character_file(rules: model.RuleSet, typed: str) -> Path:
    known = ready_made(rules)
    for path in (Path(os.path.expanduser(typed + ending)) for ending in ("", ".toml", ".json")):
        if os.path.isfile(path) and (path.name == Path(typed).name or name_from(typed) not in known):
            return path
    if name_from(typed) in known:
        return known[name_from(typed)]
    names = listing([f"`@{name}`" for name in known], "or", 30)
    hint = f"Name a TOML or JSON file of its fields{f', or one that comes with the rules: {names}' if known else ''}."
    raise InputError(
        f"There is no facts file `{typed}`.", suggestion(typed, dict(zip(known, known, strict=True)), hint)
    )
