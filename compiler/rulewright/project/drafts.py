"""Replaces several files together: all of them or none.

Each new file is first written as a draft beside its target, with a copy of the old one. Then the drafts are renamed,
and if that fails or is interrupted, the copies are renamed back. A process that is killed outright leaves every file
whole, and the next write to those folders sweeps up its drafts.
"""

from __future__ import annotations

import errno
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rulewright.project.workspace import real

DRAFTS = f".rulewright-{'[0-9a-f]' * 12}.tmp"

_LONGEST_WRITE = 10  # In seconds.


def replace_files(files: Mapping[Path, bytes], stale: Iterable[Path] = ()) -> None:
    """Also makes the folders above `files`, and deletes `stale`. A link is written through. Raises OSError."""
    wanted: dict[Path, bytes | None] = dict.fromkeys(stale)
    for path, data in files.items():
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "It is a folder, not a file", str(path))
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or a device must never be swapped for a file.
        else:
            wanted[path] = data
    # After a failure, `undo` brings back the old files and `unmake` takes away new folders. `tidy` runs in any case.
    with _exit_on_termination(), ExitStack() as unmake, ExitStack() as tidy, ExitStack() as undo:
        for folder, path in sorted({real(path).parent: path for path in wanted}.items()):
            with _naming(path):
                _make(folder, unmake)
                _claim(folder, tidy)
        swaps = []
        for path, new in wanted.items():
            with _naming(path):
                target = real(path)
                old = target.read_bytes() if target.exists() else None
                if old != new:
                    swaps.append((path, target, _draft(target, new, tidy), _draft(target, old, tidy)))
        for path, target, draft, copy in swaps:
            undo.callback(_try_swap, copy, target)
            with _naming(path):
                _swap(draft, target)
        undo.pop_all()
        unmake.pop_all()


def _draft(target: Path, data: bytes | None, tidy: ExitStack) -> Path | None:
    if data is None:
        return None
    draft = target.with_name(f".rulewright-{os.urandom(6).hex()}.tmp")
    tidy.callback(_try_swap, None, draft)
    with draft.open("xb") as file:
        if target.exists():
            shutil.copymode(target, draft)
        file.write(data)
    return draft


def _swap(draft: Path | None, target: Path) -> None:
    """With no draft, there is to be no file."""
    if draft:
        os.replace(draft, target)
    else:
        target.unlink()


def _try_swap(draft: Path | None, target: Path) -> None:
    with suppress(OSError):
        _swap(draft, target)


def _make(folder: Path, unmake: ExitStack) -> None:
    for each in reversed([folder, *folder.parents]):
        if not each.exists():
            unmake.callback(remove_if_empty, each)
            each.mkdir(exist_ok=True)
        elif not each.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, f"`{each.name}` is a file, not a folder")


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _claim(folder: Path, tidy: ExitStack) -> None:
    """Keeps other runs out of a folder, and deletes the drafts of those that died. With no lock, only age can tell."""
    is_alone = _lock(folder, tidy)
    for draft in folder.glob(DRAFTS):
        with suppress(OSError):
            if is_alone or draft.stat().st_mtime < time.time() - _LONGEST_WRITE * 6:
                draft.unlink()


def _lock(folder: Path, tidy: ExitStack) -> bool:
    if sys.platform != "win32":
        with suppress(OSError, ImportError):
            import fcntl

            tidy.callback(os.close, handle := os.open(folder, os.O_RDONLY))
            for _ in range(_LONGEST_WRITE * 50):
                with suppress(BlockingIOError):
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    return True
                time.sleep(0.02)
    return False


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """An error names the file that the user asked for, not its draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def _exit_on_termination() -> Iterator[None]:
    """Python's own answer to SIGTERM is to die on the spot, with nothing undone."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            restore.callback(signal.signal, signal.SIGTERM, before)
        yield
