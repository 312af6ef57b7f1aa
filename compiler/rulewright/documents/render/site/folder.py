"""Writes a site into a folder that may also hold the user's own files.

Fonts and scripts have no room for a checksum, so a list of what we wrote, with digests, stays in the folder.
Only a file that is still as we left it is ever replaced or deleted.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from rulewright.project.drafts import DRAFTS
from rulewright.project.files import MARK, write_files
from rulewright.project.stamps import unix_lines

MANIFEST = ".rulewright-site.json"


def write_site(folder: Path, files: Mapping[str, bytes], force: bool = False) -> None:
    """Raises NotOurs, with nothing written, if some other file is in the way and `force` is not given."""
    # A run that was killed between two renames has left its list as a draft.
    ours = {path for manifest in (folder / MANIFEST, *folder.glob(DRAFTS)) for path in _untouched(folder, manifest)}
    digests = {name: sha256(unix_lines(data)).hexdigest() for name, data in files.items()}
    listed = json.dumps({"note": MARK, "files": digests}, indent=1).encode() + b"\n"
    contents = {folder / name: data for name, data in {**files, MANIFEST: listed}.items()}
    stale = [path for path in sorted(ours - contents.keys()) if not path.match(DRAFTS)]
    write_files(contents, lambda path, _: path in ours, force, stale)


def _untouched(folder: Path, manifest: Path) -> list[Path]:
    """A list of ours, and the files on it that nobody has changed. One that is missing or damaged names none."""
    try:
        listed = json.loads(manifest.read_bytes())
        paths = [
            path
            for name, digest in listed["files"].items()
            if (path := folder / name).is_file()
            and path.resolve() == folder.resolve() / name
            and path.resolve().is_relative_to(folder.resolve())
            and digest in (sha256(form).hexdigest() for form in (path.read_bytes(), unix_lines(path.read_bytes())))
        ]
        return [manifest, *paths] if listed["note"] == MARK else []
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
