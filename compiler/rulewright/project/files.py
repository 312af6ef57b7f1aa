"""Writes files so that nothing of the user's is lost: one that we cannot prove is ours is replaced only by `force`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from rulewright.base.diagnostics import listing
from rulewright.project.drafts import replace_files
from rulewright.project.stamps import MARK, has_stamp, is_untouched, stamped, unix_lines

__all__ = ["MARK", "NotOurs", "hand_over", "write_file", "write_files"]


class NotOurs(FileExistsError):
    """Files are in the way that may hold the user's work. It names them all, since `--force` would take them all."""

    def __init__(self, causes: Mapping[Path, str]) -> None:
        lines = [
            f"{listing([f'`{path}`' for path in causes if causes[path] == cause])}: {cause}."
            for cause in dict.fromkeys(causes.values())
        ]
        it = "it" if len(causes) == 1 else "them"
        super().__init__(
            "\n  ".join(["Nothing was written, because what is already there may hold your own work.", *lines])
            + f"\nhint: Move {it} away, choose another name with -o, or add --force to overwrite {it}."
        )


def write_file(path: Path, content: str | bytes, force: bool = False) -> None:
    """Writes something generated, with a checksum, so that a later run may replace it."""
    write_files({path: stamped(content)}, lambda _, old: is_untouched(old), force)


def hand_over(path: Path, text: str, force: bool = False) -> None:
    """Writes text that is there to be edited. It is the user's from the start, so it gets no checksum."""
    write_files({path: text.encode()}, lambda *_: False, force)


def write_files(
    files: Mapping[Path, bytes], is_ours: Callable[[Path, bytes], bool], force: bool = False, stale: Iterable[Path] = ()
) -> None:
    """Writes every file and deletes `stale`, or does none of it. Raises NotOurs or another OSError."""
    causes = {}
    for path, data in files.items():
        if not force and path.is_file():
            old = path.read_bytes()
            if unix_lines(old) != unix_lines(data) and not is_ours(path, old):
                is_edited = has_stamp(old) and not is_untouched(old)
                causes[path] = (
                    "changed since Rulewright wrote it" if is_edited else "yours, as far as Rulewright can tell"
                )
    if causes:
        raise NotOurs(causes)
    replace_files(files, stale)
