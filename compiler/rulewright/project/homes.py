"""Decides whether a file is a rule set by itself, or part of its folder.

An editor does not say which, so the files must show it, and a slip in one must not change the answer.
"""

from __future__ import annotations

from pathlib import Path

from rulewright.base.diagnostics import Problem
from rulewright.project.finding import default_name
from rulewright.project.workspace import MOST_BYTES, Workspace
from rulewright.runtime.values import folded
from rulewright.syntax import ast


def home_of(workspace: Workspace, path: Path) -> Path:
    """What to compile for `path`: the file or its folder."""
    try:
        paths = workspace.rules_in(path.parent)
    except OSError:
        return path
    if len(paths) < 2 or path not in paths:
        return path
    files = {each: file for each in paths if (file := _parsed(workspace, each))}
    headers = {each: header for each, file in files.items() if (header := _header(file))}
    used = [line.reference for file in files.values() for line in file.declarations if isinstance(line, ast.Use)]
    if len(headers) > 1 or any(_is_beside(reference, path.parent, paths) for reference in used):
        return path
    stands_out = False
    for holder, header in headers.items():
        if not isinstance(header, ast.Header):
            return path.parent if _are_linked(list(files.values())) else path
        neighbours = [each for each in paths if each != holder]
        if any(_is_beside(parent, path.parent, neighbours) for parent in filter(None, (header.base, *header.stack))):
            return path
        if header.name.key == default_name(path.parent) or header.name.key != default_name(holder):
            return path.parent
        stands_out = header.base is not None  # A variant that is named after its own file.
    declared = [name for file in files.values() for name in _declared(file)]
    is_apart = stands_out or len(set(declared)) < len(declared)
    return path if is_apart and not _are_linked(list(files.values())) else path.parent


def _is_beside(reference: ast.Reference, folder: Path, paths: list[Path]) -> bool:
    is_near = not reference.is_path or Path(reference.text).parent == Path()
    return is_near and default_name(folder / reference.text) in map(default_name, paths)


def _parsed(workspace: Workspace, path: Path) -> ast.File | None:
    try:
        return workspace.parse(path)[0] if workspace.size(path) <= MOST_BYTES else None
    except Problem:
        return None


def _header(file: ast.File) -> ast.Header | ast.Broken | None:
    for declaration in file.declarations:
        if isinstance(declaration, ast.Header):
            return declaration
        if isinstance(declaration, ast.Broken) and folded(declaration.span.text[:7]) in ("ruleset", "variant"):
            return declaration
    return None


def _declared(file: ast.File) -> set[str]:
    return {each.name.key for each in file.declarations if isinstance(each, ast.Named) and type(each) is not ast.Header}


def _are_linked(files: list[ast.File]) -> bool:
    """Whether a file needs another: it uses a name that only another declares, or amends with no `variant` line."""
    declared = set().union(*map(_declared, files))
    for file in files:
        nodes = [*ast.walk(tuple(each for each in file.declarations if not isinstance(each, ast.Header)))]
        if not _header(file) and any(isinstance(node, ast.Change | ast.Replace | ast.Remove) for node in nodes):
            return True
        own = {node.name.key for node in nodes if isinstance(node, ast.Named | ast.Slot | ast.Assign | ast.Member)}
        own |= {node.name.key for node in nodes if isinstance(node, ast.Dot | ast.Change | ast.Remove)}
        own |= {node.variable.key for node in nodes if isinstance(node, ast.Query)}
        own |= {name for node in nodes if isinstance(node, ast.Broken) for name in node.names}
        words = {node.key for node in nodes if isinstance(node, ast.Name) and node.span.text.isidentifier()}
        if (words - own) & declared:
            return True
    return False
