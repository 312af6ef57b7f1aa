"""Turns a path or a name into the file or folder of a rule set, or raises a Problem that says what is near."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from rulewright.base import bundled
from rulewright.base.decoding import decode
from rulewright.base.diagnostics import Edit, Problem, listing, nearest, whole_file
from rulewright.base.source import Span
from rulewright.project.workspace import MOST_BYTES, SUFFIX, Workspace, real, unreadable
from rulewright.runtime.values import folded, name_from
from rulewright.syntax import ast

_HEADER = re.compile(r"^(?:ruleset|variant)[ \t]+(\w+)", re.MULTILINE | re.IGNORECASE)
_HEADER_REACH = 9192  # How far into a neighbouring file its name is looked for.


def bundled_rules() -> dict[str, Path]:
    """The bundled packs, then the bundled variants, by name."""
    variants = bundled.RULES / "variants"
    return {**_by_file_name(Workspace(), bundled.RULES, variants), **_by_file_name(Workspace(), variants)}


def find_source(workspace: Workspace, typed: str, beside: Sequence[Path] = ()) -> Path:
    """What a user means by SOURCE: a path, with or without its ending, or a name in `beside` or among the bundled."""
    path = Path(os.path.expanduser(typed))
    if found := typed and _at(workspace, path):
        return found
    if len(path.parts) == 1 and not typed.startswith("."):
        for folder in beside:
            if found := _at(workspace, folder / path):
                return found
        if found := bundled_rules().get(folded(typed.rstrip("/\\"))):
            return found
    raise _not_there(workspace, whole_file(typed), path, typed)


def find_reference(workspace: Workspace, reference: ast.Reference, variant: Path) -> Path:
    """What a `variant` or `use` line means by a name or a path. `variant` is its own file or folder."""
    folder = Path(os.path.normpath(variant / os.pardir))
    if reference.is_path:
        # A path is read from the file that it is written in, and the same way on every system.
        start = variant if os.path.isdir(variant) else folder
        relative = reference.text.replace("\\", "/")
        paths = [Path(os.path.normpath(origin / relative)) for origin in (start, folder)]
        if os.path.islink(start):
            paths.append(start / relative)
        for path in paths:
            if found := _at(workspace, path):
                return found
        raise _not_there(workspace, reference.span, paths[0], reference.text)
    name = reference.text
    files, packs = _by_file_name(workspace, folder, variant), bundled_rules()
    if name in files:
        return files[name]
    declared = _by_header(workspace, files)
    if len(declared.get(name, ())) > 1:
        message = f"{listing([f'`{path}`' for path in declared[name]])} are each called `{name}`."
        hint = f'Say which you mean by its path, as "{declared[name][0].name}".'
        raise Problem("ambiguous-base", reference.span, message, hint)
    if name in declared:
        return declared[name][0]
    if name in packs:
        return packs[name]
    if name == default_name(variant):
        return variant
    message = f"There is no rule set or variant called `{name}` beside this one, or among the bundled ones."
    if os.path.lexists(saved := folder / f"{name}{SUFFIX}.txt"):
        raise Problem("missing-base", reference.span, message, _drop_ending(saved))
    if near := nearest(name, [*declared, *files, *packs]):
        hint = f"Did you mean `{near[0]}`?"
        raise Problem("missing-base", reference.span, message, hint, edit=Edit(reference.span, near[0]))
    hint = f'Put {name}{SUFFIX} in the same folder, or give its path in quotes, as "../games/{name}{SUFFIX}".'
    raise Problem("missing-base", reference.span, message, f"{hint} The bundled ones are {listing(list(packs))}.")


def default_name(path: Path) -> str:
    """The name of a rule set that has no `ruleset` line: `My Game.rules` is `my_game`."""
    name = name_from(default_title(path))
    return name if name.isidentifier() else f"rules_{name}".rstrip("_")


def default_title(path: Path) -> str:
    whole = Path(os.path.abspath(path))
    return (whole.name if os.path.isdir(path) else whole.stem).replace("_", " ")


def _at(workspace: Workspace, path: Path) -> Path | None:
    """A folder with no rules in it does not count, since a built package is one, and has its rule set's name."""
    if "\0" in str(path):
        return None
    ended = Path(f"{path}{SUFFIX}")
    if _is_rule_set(workspace, path):
        return path
    return ended if workspace.is_file(ended) else None


def _is_rule_set(workspace: Workspace, path: Path) -> bool:
    if not os.path.isdir(path):
        return path.suffix.lower() == SUFFIX and (os.path.lexists(path) or workspace.is_file(path))
    try:
        return bool(workspace.rules_in(path))
    except OSError:
        return False


def _entries(workspace: Workspace, folder: Path) -> list[Path]:
    try:
        return workspace.entries(folder)
    except (OSError, ValueError):
        return []


def _by_file_name(workspace: Workspace, folder: Path, but: Path | None = None) -> dict[str, Path]:
    found = [path for path in _entries(workspace, folder) if _is_rule_set(workspace, path)]
    return {default_name(path): path for path in found if but is None or real(path) != real(but)}


def _by_header(workspace: Workspace, rule_sets: dict[str, Path]) -> dict[str, list[Path]]:
    """The rule sets by the names that they give themselves, so that a file can be renamed."""
    declared: dict[str, list[Path]] = {}
    for path in rule_sets.values():
        files = workspace.rules_in(path) if os.path.isdir(path) else [path]
        if found := next(filter(None, (_HEADER.search(_opening(workspace, file)) for file in files)), None):
            declared.setdefault(folded(found[1]), []).append(path)
    return declared


def _opening(workspace: Workspace, path: Path) -> str:
    if real(path) in workspace.unsaved or not os.path.isfile(path):
        return workspace.unsaved.get(real(path), "")
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES)  # A part could end in the middle of a character.
    except OSError:
        return ""
    return decode(str(path), data).source.text[:_HEADER_REACH]


def _not_there(workspace: Workspace, place: Span, path: Path, typed: str) -> Problem:
    if typed and os.path.isdir(path):
        try:
            return _empty_folder(workspace, place, path, workspace.entries(path))
        except OSError as error:
            return unreadable(path, error)
    if typed and os.path.lexists(path):
        hint = f"The name of a rules file ends in {SUFFIX}. Rename it if it holds rules"
        hint += "; `rulewright import` turns tables from other files into rules."
        hint = _drop_ending(path) if path.stem.lower().endswith(SUFFIX) else hint
        return Problem("not-a-rules-file", place, f"`{path}` is not a {SUFFIX} file.", hint)
    message = f"There is no file or folder `{path}`." if typed else "The name of the rule set is empty."
    for saved in (f"{path}.txt", f"{path}{SUFFIX}.txt", f"{path}.rtf"):
        if os.path.lexists(saved) and SUFFIX in saved.lower():
            return Problem("missing-file", place, message, _drop_ending(Path(saved)))
    packs = list(bundled_rules())
    known = {name: str(found) for name, found in _by_file_name(workspace, path.parent).items()}
    if near := nearest(name_from(path.stem), [*known, *packs]):
        return Problem("missing-file", place, message, f"Did you mean `{known.get(near[0], near[0])}`?")
    hint = f"Give a {SUFFIX} file, a folder of them, or one of the bundled names: {listing(packs, 'or', 30)}."
    return Problem("missing-file", place, message, hint)


def _empty_folder(workspace: Workspace, place: Span, folder: Path, entries: list[Path]) -> Problem:
    hint = "Start one with `rulewright new NAME`."
    if inner := [f"`{path}`" for path in entries if _is_rule_set(workspace, path)]:
        hint = f"Folders inside it are not read. Did you mean {listing(inner, 'or')}?"
    if saved := [path for path in entries if path.stem.lower().endswith(SUFFIX)]:
        hint = _drop_ending(saved[0])
    return Problem("empty-folder", place, f"The folder `{folder}` has no {SUFFIX} files in it.", hint)


def _drop_ending(path: Path) -> str:
    return (
        f"A text editor seems to have added {path.suffix} to `{path}`, which your system may hide. "
        f"Rename it to `{path.stem}`."
    )
