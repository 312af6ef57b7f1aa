from typing import NamedTuple

import pytest

from rulewright.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, as `cli("check", path)`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RULEWRIGHT_DEBUG", "1")

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return run
