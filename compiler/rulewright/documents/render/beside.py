"""Reads a file that a sheet names, from the folder of its rules file and nowhere else."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from rulewright.base.diagnostics import Problem, misspelt
from rulewright.documents.tree import Named
from rulewright.project.workspace import real


def read_beside(named: Named, what: str, most_megabytes: int) -> bytes:
    """Raises Problem if it cannot. `what` is the file's job, such as "logo"."""
    subject, folder = f"The {what} `{named.text}`", _folder(named)
    try:
        path = real(folder / named.text)
        if not path.is_relative_to(folder):
            message = f"{subject} is a link to somewhere outside the folder of this rules file."
            raise Problem("file-outside-rules", named.span, message, "Put a copy of the file in place of the link.")
        if not os.path.lexists(path):
            hint = "Put it there, or correct the path, which starts from the folder of this rules file."
            near = [each.text for each in neighbours(named)]
            raise misspelt("missing-file", named.span, f"{subject} is not beside the rules.", named.text, near, hint)
        if not path.is_file():
            raise OSError("it is not an ordinary file")
        with path.open("rb") as file:
            data = file.read(most_megabytes * 1_000_000 + 1)
    except (OSError, ValueError) as error:
        message = f"{subject} cannot be read: {(getattr(error, 'strerror', '') or str(error)).lower()}."
        raise Problem("unreadable-file", named.span, message, "Check that you can open it yourself.") from None
    if len(data) > most_megabytes * 1_000_000:
        message = f"{subject} is larger than {most_megabytes} MB, which is the most for a {what}."
        raise Problem("sheet-file-too-large", named.span, message, "Use a smaller file.")
    return data


def neighbours(named: Named) -> list[Named]:
    """All that is in the same folder as a file, by name."""
    inner = PurePosixPath(named.text).parent
    with suppress(OSError, ValueError):
        if (path := real(_folder(named) / inner)).is_relative_to(_folder(named)):
            return [Named(str(inner / name), named.span) for name in sorted(os.listdir(path))]
    return []


def _folder(named: Named) -> Path:
    return real(Path(named.span.source.name).parent)
