"""Keeps the folder of a built package in step with its rules. The user's own files there are left alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from rulewright.project.files import is_generated, write_files

Built = Mapping[Path, Mapping[str, str | bytes]]  # For the folder of each package, its files by their paths in it.


def write_built(built: Built, force: bool = False) -> None:
    """Writes every file or none, then deletes the modules that an earlier build left. Raises OSError."""
    stale = [path for folder, files in built.items() for path in _left_over(folder, files)]
    files = {folder / name: content for folder, contents in built.items() for name, content in contents.items()}
    write_files(files, force, stale)
    for folder in sorted({path.parent for path in stale}, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def differences(built: Built) -> Iterator[tuple[Path, str]]:
    """Each file that is `missing`, `stale` or `left over`. Line endings, which git may change, do not count."""
    for folder, files in built.items():
        for name, content in files.items():
            path, data = folder / name, content.encode() if isinstance(content, str) else content
            if not path.is_file():
                yield path, "missing"
            elif path.read_bytes().replace(b"\r\n", b"\n") != data.replace(b"\r\n", b"\n"):
                yield path, "stale"
        yield from ((path, "left over") for path in _left_over(folder, files))


def _left_over(folder: Path, files: Mapping[str, object]) -> list[Path]:
    """Only modules count, since a sheet or an installer's copy that stands beside them bears our mark too."""
    modules = sorted((folder / folder.name).rglob("*.py"))
    unwanted = (path for path in modules if path.relative_to(folder).as_posix() not in files)
    return [path for path in unwanted if not path.is_symlink() and is_generated(path)]
