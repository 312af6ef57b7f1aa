"""Follows a Markdown page from top to bottom in the current folder, as its reader would.

- A fence with `title="NAME"` is saved as that file, and `title="NAME, continued"` adds to its end.
- A `rules` fence must compile and pass its examples, unless it has a title that a later example names.
- In a `console` fence, each `$ ` command runs, and must succeed unless it is shown failing. Any output shown under it
  must match, where `...` stands for anything. The answers shown after the prompts of `--ask` are typed in.
- The `python` fences run in one namespace, and what `build` wrote counts as installed. `>>>` lines are doctests, and
  a comment after a bare expression starts with its value.

Other fences are only read. The one way to leave an example out is `<!-- not run: REASON -->` on the line above it.
"""

import ast
import doctest
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from markdown_it import MarkdownIt

from rulewright.cli import main

# Anything else, such as pip, could change the machine, and the endless commands would hang the tests.
PROGRAMS = {"rulewright", "python", "cat", "echo", "printf", "ls", "head", "mkdir"}
ENDLESS = re.compile(r"rulewright (serve|lsp)\b(?! --help)|--watch\b")
FAILURE = re.compile(r"(?im)^(error\b|not allowed)|\bfailed\b")


class Fence(NamedTuple):
    line: int
    language: str
    title: str
    text: str


class Mismatch(Exception):
    """An example does not do what the page says."""


def follow(markdown):
    """What went wrong, as a message for each example that failed."""
    fences, namespace, faults = list(fences_in(markdown)), {"__name__": "manual"}, []
    for index, fence in enumerate(fences):
        try:
            _follow(fence, fences[index + 1 :], namespace)
        except Exception as error:  # noqa: BLE001 (An example may raise anything, and the rest should still be tried.)
            faults.append(f"line {fence.line}: {error if isinstance(error, Mismatch) else repr(error)}")
    return faults


def fences_in(markdown):
    above = ""
    for token in MarkdownIt().parse(markdown):
        if token.type == "fence" and not re.match(r"\s*<!-- not run: \S.*-->", above):
            title = re.search(r'title="([^"]+)"', token.info)
            yield Fence(token.map[0] + 1, token.info.partition(" ")[0], title[1] if title else "", token.content)
        above = token.content if token.type == "html_block" else ""


def commands_in(session):
    """Each command, with the output shown under it."""
    before, *parts = re.split(r"(?m)^\$ ((?:.*\\\n)*.*)\n", session)
    if before.strip():
        raise Mismatch("A console session starts with a `$ ` command.")
    return [(command.replace("\\\n", ""), shown) for command, shown in zip(parts[::2], parts[1::2], strict=True)]


def run(command, shown=""):
    """The exit status of a command, and all that it would put on a terminal."""
    words = shlex.split(command, comments=True)
    if words[0] not in PROGRAMS or "pip" in words or ENDLESS.search(command):
        raise Mismatch(f"`{command}` cannot run in a test. Put `<!-- not run: REASON -->` above its fence.")
    if words[0] != "rulewright" or {"|", "<", ">", ">>", "&&"} & set(words):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        ended = subprocess.run(
            f"exec 2>&1; {command}",
            shell=True,
            input=b"",
            capture_output=True,
            env=os.environ | {"PATH": path},
            check=False,
        )
        return ended.returncode, ended.stdout.decode()
    screen, status = TextIOWrapper(BytesIO(), encoding="utf-8", write_through=True), 0
    with redirect_stdout(screen), redirect_stderr(screen), patch("sys.stdin", _Typist(screen, shown)):
        try:
            main(words[1:])
        except SystemExit as ended:
            status = ended.code or 0
    return status, screen.buffer.getvalue().decode()


def _follow(fence, later, namespace):
    if fence.title:
        name = fence.title.removesuffix(", continued")
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with open(name, "w" if name == fence.title else "a", encoding="utf-8") as file:
            file.write(fence.text)
        source = Path(name).parts[0]
        is_used = any(source in each.text for each in later if each.language in ("console", "python", "pycon"))
        if fence.language == "rules" and not is_used:
            _compile(source, fence.text)
    elif fence.language == "rules":
        Path("untitled.rules").write_text(fence.text, encoding="utf-8")
        try:
            _compile("untitled.rules", fence.text)
        finally:
            Path("untitled.rules").unlink()
    elif fence.language == "console":
        for command, shown in commands_in(fence.text):
            _expect(command, shown)
    elif fence.language in ("python", "pycon"):
        built = [str(path.parent.resolve()) for path in Path().glob("*/*/pyproject.toml")]
        with patch("sys.path", [*built, *sys.path]):
            (_doctest if fence.text.startswith(">>>") else _script)(fence.text, namespace)


def _compile(source, text):
    _expect(shlex.join(["rulewright", "test" if re.search("(?m)^example ", text) else "check", source]), "")


def _expect(command, shown):
    status, output = run(command, shown)
    if status not in ((0, 1, 2) if FAILURE.search(shown) else (0,)):
        raise Mismatch(f"`{command}` ended with status {status}:\n{output}")
    if shown.strip() and not _matches(shown, output):
        raise Mismatch(f"`{command}` is shown printing:\n{shown}\nbut it printed:\n{output}")


def _matches(shown, output):
    shown, output = (re.sub(r"(?m)[ \t]+$", "", text).strip("\n") + "\n" for text in (shown, output))
    # A line of dots may stand for no lines at all, however it is indented.
    shown = re.sub(r"(?m)^ *\.\.\.\n", "...", shown)
    return doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS)


def _doctest(text, namespace):
    test, report = doctest.DocTestParser().get_doctest(text, namespace, "the fence", None, 0), StringIO()
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    failed = runner.run(test, out=report.write, clear_globs=False).failed
    namespace.update(test.globs)
    if failed:
        raise Mismatch(report.getvalue())


def _script(text, namespace):
    lines = text.encode().splitlines()
    for node in ast.parse(text).body:
        comment = lines[node.end_lineno - 1][node.end_col_offset :].decode().strip().removeprefix("#").strip()
        with redirect_stdout(StringIO()) as printed:
            if not (isinstance(node, ast.Expr) and comment):
                exec(compile(ast.Module([node], []), "the fence", "exec"), namespace)  # noqa: S102 (It is our manual.)
                continue
            value = eval(ast.unparse(node), namespace)
        forms = [printed.getvalue().strip()] if printed.getvalue() else [repr(value), str(value)]
        if not any(re.match(rf"{re.escape(form)}($|[:,] )", comment) for form in forms):
            raise Mismatch(f"`{ast.unparse(node)}` is shown as {comment}, but it gave {forms[0]}")


class _Typist(TextIOWrapper):
    """Standard input, which answers each prompt with the rest of the next shown line that starts with it."""

    def __init__(self, screen, shown):
        super().__init__(BytesIO())
        self.screen, self.lines = screen, iter(shown.splitlines())

    def readline(self, size=-1):
        prompt = self.screen.buffer.getvalue().decode().rpartition("\n")[2].rstrip()
        return next((f"{line[len(prompt) :].strip()}\n" for line in self.lines if line.startswith(prompt)), "")
