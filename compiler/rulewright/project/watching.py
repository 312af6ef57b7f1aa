"""Tells when a file that the last compile read has been saved, or a new one could change the result.

The files are looked at, not watched. So a save is seen however it was made: in place, by renaming, or on a network
drive.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rulewright.project.compilation import Compilation
from rulewright.project.workspace import SUFFIX, real

_LOOK_EVERY = 0.2  # In seconds, as is the next.
_SETTLING = 0.05  # Some editors empty a file and then write it, and the empty file must not be read.
_MOST_SETTLINGS = 20


def recompiled(
    compile_all: Callable[[], Sequence[Compilation]], output: Path | None = None
) -> Iterator[Sequence[Compilation]]:
    """Yields what `compile_all` gives: at once, and then after each change, for ever."""
    watch = Watch(output)
    while True:
        compilations = compile_all()
        watch.follow(compilations)
        yield compilations
        while not watch.has_changed():
            time.sleep(_LOOK_EVERY)


class Watch:
    """`output` is a folder that the caller writes into, whose coming is no reason to compile again."""

    def __init__(self, output: Path | None = None) -> None:
        self._ignored = {real(output), *real(output).parents} if output else set()
        self._stamps: dict[Path, object] = {}

    def follow(self, compilations: Iterable[Compilation]) -> None:
        """Call it after each compile."""
        paths = {path for each in compilations for path in (*each.files, *each.folders)}
        # A stamp from before the files were read is kept, so that a save during the compile is seen next time.
        self._stamps = {path: self._stamps[path] if path in self._stamps else self._stamp(path) for path in paths}

    def has_changed(self) -> bool:
        """Whether anything differs since this was last asked. If so, it first waits for the writing to end."""
        before = self._stamps
        for _ in range(_MOST_SETTLINGS):
            stamps = {path: self._stamp(path) for path in self._stamps}
            if stamps == self._stamps:
                break
            self._stamps = stamps
            time.sleep(_SETTLING)
        return self._stamps is not before

    def _stamp(self, path: Path) -> object:
        """A folder's stamp has all in it that could be a rule set, since a base is also found by its first line."""
        if not os.path.isdir(path):
            return _file_stamp(path)
        with suppress(OSError):
            inside = [each for each in path.glob("[!.]*") if each not in self._ignored]
            rules = {each: _file_stamp(each) for each in inside if each.suffix.lower() == SUFFIX}
            return rules, set(filter(os.path.isdir, inside))
        return None


def _file_stamp(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return None
