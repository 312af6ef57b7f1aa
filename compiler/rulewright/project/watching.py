"""Compiles again whenever a file that the last compile read is saved, or a new one could change the result."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rulewright.project.compilation import Compilation
from rulewright.project.workspace import SUFFIX

_LOOK_EVERY_MS = 1000


def recompiled(compile_all: Callable[[], Sequence[Compilation]]) -> Iterator[Sequence[Compilation]]:
    """Yields what `compile_all` gives: at once, and then after each change, for ever."""
    files: set[Path] = set()
    folders: set[Path] = set()
    while True:
        before = _stamps(files, folders)
        compilations = compile_all()
        files = {path for compilation in compilations for path in compilation.files}
        folders = {path for compilation in compilations for path in compilation.folders}
        # A file that was saved during the compile keeps its earlier stamp, and so is seen to have changed.
        seen = {path: before.get(path, stamp) for path, stamp in _stamps(files, folders).items()}
        yield compilations
        _wait(files, folders, seen)


def _wait(files: set[Path], folders: set[Path], seen: dict[Path, object]) -> None:
    """Events only wake this up. The stamps decide, so a save is not lost while nothing is listening."""
    from watchfiles import watch

    while _stamps(files, folders) == seen:
        homes = [home for home in {*folders, *(path.parent for path in files)} if os.path.isdir(home)] or [Path()]
        with suppress(FileNotFoundError):
            for _ in watch(*homes, recursive=False, rust_timeout=_LOOK_EVERY_MS, yield_on_timeout=True):
                if _stamps(files, folders) != seen:
                    return


def _stamps(files: Iterable[Path], folders: Iterable[Path]) -> dict[Path, object]:
    paths = set(files)
    for folder in folders:
        with suppress(OSError):
            paths.update(path for path in folder.glob("[!.]*") if path.suffix.lower() == SUFFIX)
    stamps: dict[Path, object] = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
