"""Reads the files in cases/, and compares text with what is stored.

A case starts at a line `=== name`. Under a faulty line, `#  ^^^ error[code]: words` expects a diagnostic at just that
place whose message or hint has those words. `#<` starts at the first column. A line `--- NAME` starts another file.
Run the tests with REFRESH=1 to rewrite the snapshots and the manual's page, and then read the diff.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from rulewright.project import Workspace, compile_rules
from rulewright.project.workspace import real

HERE = Path(__file__).parent

_EXPECTATION = re.compile(r"(#<\^*|# *\^+) (error|warning)\[([a-z-]+)\]: (.+)")


class Place(NamedTuple):
    file: str
    line: int
    column: int
    width: int
    severity: str
    code: str


class Case(NamedTuple):
    name: str
    files: dict[str, str]
    expected: list[tuple[Place, str]]


def read_cases(text):
    _, *parts = re.split(r"(?m)^=== (.+)\n", text)
    return [_case(name, body) for name, body in zip(parts[::2], parts[1::2], strict=True)]


def _case(name, body):
    files, expected = {}, []
    for file, text in files_in(body).items():
        lines = []
        for line in text.rstrip("\n").split("\n"):
            if found := _EXPECTATION.fullmatch(line):
                start = 0 if line[1] == "<" else line.index("^")
                expected.append(
                    (Place(file, len(lines), start + 1, found.end(1) - start, *found.group(2, 3)), found[4])
                )
            else:
                lines.append(line)
        files[file] = "\n".join(lines) + "\n"
    return Case(name, files, expected)


def files_in(text):
    first, *parts = re.split(r"(?m)^--- (\S+)\n", text)
    return dict(zip(parts[::2], parts[1::2], strict=True)) or {"game.rules": first}


def compiled(files):
    """Compiles one text, or the last of several files, none of which is on the disk."""
    files = {"game.rules": files} if isinstance(files, str) else files
    workspace = Workspace({real(Path(name)): text for name, text in files.items()})
    return compile_rules(list(files)[-1], workspace=workspace)


def codes(files):
    return [found.code for found in compiled(files).diagnostics]


def place_of(found):
    on_its_line = len(found.span.text.partition("\n")[0])
    width = max(on_its_line, 2 if found.column == 1 else 1)
    return Place(found.file, found.line, found.column, width, found.severity, found.code)


def faults(case):
    """How the diagnostics of a case differ from those that it expects."""
    found = list(compiled(case.files).diagnostics)
    missing = []
    for place, words in case.expected:
        match = next(
            (each for each in found if place_of(each) == place and words in f"{each.message} {each.hint}"), None
        )
        if match:
            found.remove(match)
        else:
            missing.append(f"missing: {place}: {words}")
    return missing + [f"not expected: {each}" for each in found]


def edited(files, edit):
    source, start, end = edit.span
    return files | {source.name: source.text[:start] + edit.text + source.text[end:]}


def assert_stored(path, text):
    if os.environ.get("REFRESH"):
        path.write_text(text, encoding="utf-8", newline="\n")
    assert path.read_text(encoding="utf-8") == text, f"{path.name} is stale. Run this test with REFRESH=1."
