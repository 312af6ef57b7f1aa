"""Writing files without losing any of the user's."""

import os

import pytest

from rulewright.project.files import MARK, NotOurs, write_file, write_files

OURS = f"# {MARK}.\n"


def test_our_own_file_is_replaced_and_a_strangers_only_by_force(tmp_path):
    path = tmp_path / "new" / "a.md"
    write_file(path, OURS)
    write_file(path, "Mine now: é\r\n")
    write_file(path, "Mine now: é\r\n")
    with pytest.raises(NotOurs, match="--force"):
        write_file(path, OURS)
    assert path.read_bytes() == b"Mine now: \xc3\xa9\r\n"
    write_file(path, OURS, force=True)
    assert path.read_text() == OURS


def test_a_pdf_may_bear_the_mark_anywhere(tmp_path):
    write_file(tmp_path / "a.pdf", b"%PDF-" + bytes(10_000) + MARK.encode())
    write_file(tmp_path / "a.pdf", b"new")
    assert (tmp_path / "a.pdf").read_bytes() == b"new"


@pytest.mark.parametrize("second", ["theirs", "theirs/inside"])
def test_nothing_is_written_if_any_file_cannot_be(tmp_path, second):
    write_files({tmp_path / "ours": OURS, tmp_path / "theirs": "theirs"})
    with pytest.raises(OSError, match="theirs"):
        write_files({tmp_path / "ours": "changed", tmp_path / second: "changed"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"ours": OURS, "theirs": "theirs"}


def test_only_our_own_stale_files_are_deleted(tmp_path):
    write_files({tmp_path / "old": OURS, tmp_path / "kept": OURS, tmp_path / "theirs": "theirs"})
    write_files({tmp_path / "kept": OURS}, stale=list(tmp_path.iterdir()))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "theirs"]


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_link_and_a_mode_survive(tmp_path):
    write_file(tmp_path / "real", OURS)
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", "new")
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o640)
