import re
from pathlib import Path

import pytest
from typer.main import get_command

from rulewright.cli.app import app_for

MANUAL = (Path(__file__).parents[2] / "docs" / "reference" / "commands.md").read_text(encoding="utf-8")
COMMANDS = get_command(app_for()).commands


def test_no_summary_is_cut_short(cli):
    listed = cli("--help").out.partition("Commands:\n")[2]
    assert [line.split()[0] for line in listed.splitlines()] == list(COMMANDS)
    assert "..." not in listed


@pytest.mark.parametrize("name", COMMANDS)
def test_help_agrees_with_the_manual(cli, name):
    shown = cli(name, "--help").out
    usage = " ".join(shown.partition("[OPTIONS]")[0].split()[1:])
    assert f"`{usage.partition(' [')[0]}" in MANUAL
    assert [flag for flag in re.findall(r"--[a-z-]+", shown) if flag not in MANUAL] == []
    assert not re.search(r"[{}]|<(?:str|list)", shown)
