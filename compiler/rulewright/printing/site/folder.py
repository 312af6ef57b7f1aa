"""Writes a site into a folder that may also hold the user's own files.

Fonts and the theme's scripts cannot bear our mark, so a list of what we wrote, with digests, stays in the folder.
Only a file that is still as we left it is ever replaced or deleted.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from rulewright.project.files import MARK, NotOurs, is_generated, write_files

MANIFEST = ".rulewright-site.json"


def write_site(folder: Path, files: Mapping[str, bytes], force: bool = False) -> None:
    """Raises NotOurs, with nothing written, if some other file is in the way and `force` is not given."""
    ours = _untouched(folder)
    for name, data in files.items():
        path = folder / name
        if not force and path.is_file() and name not in ours and path.read_bytes() != data:
            raise NotOurs(path)
    if not force and (folder / MANIFEST).exists() and not is_generated(folder / MANIFEST):
        raise NotOurs(folder / MANIFEST)
    digests = {name: sha256(data).hexdigest() for name, data in files.items()}
    manifest = json.dumps({"note": MARK, "files": digests}, indent=1).encode() + b"\n"
    write_files({folder / name: data for name, data in {**files, MANIFEST: manifest}.items()}, force=True)
    for name in ours - files.keys():
        (folder / name).unlink()


def _untouched(folder: Path) -> set[str]:
    """The files of the last build that nobody has changed. A list that is missing or damaged names none."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())["files"]
        return {
            name
            for name, digest in listed.items()
            if (path := folder / name).is_file()
            and path.resolve() == folder.resolve() / name
            and path.resolve().is_relative_to(folder.resolve())
            and sha256(path.read_bytes()).hexdigest() == digest
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return set()
