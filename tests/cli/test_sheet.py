from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader

from printed import EXAMPLES

SKIRMISH = EXAMPLES / "skirmish.rules"


def test_it_prints_the_first_sheet_and_can_print_over_it(cli):
    assert cli("sheet", SKIRMISH, "-o", "out/screen.pdf").status == 0
    assert cli("sheet", SKIRMISH, "-o", "out/screen.pdf", "--paper", "Letter").status == 0
    (page,) = PdfReader(BytesIO(Path("out/screen.pdf").read_bytes())).pages
    assert (page.mediabox.width, page.mediabox.height) == (792, 612)
    assert "Combat screen" in page.extract_text()


@pytest.mark.parametrize(
    ("options", "has", "lacks"),
    [
        ([], "Hits in a burst", "Coming under fire"),
        (["--all"], "Coming under fire", "Combat screen"),
        (["--cards", "posture"], "Lying down", "Hits in a burst"),
        (["--with", EXAMPLES / "night_raid.rules", "--changes"], "was Arm", "Hits in a burst"),
    ],
)
@pytest.mark.parametrize("file", ["out.md", "out.HTML"])
def test_what_it_prints(cli, options, has, lacks, file):
    assert cli("sheet", SKIRMISH, "-o", file, *options).status == 0
    text = Path(file).read_text(encoding="utf-8")
    assert has in text and lacks not in text


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-o", "out.docx"], 2, "must end in .pdf, .html or .md"),
        (["-o", "out.md", "--all", "--changes"], 2, "Give one of them"),
        (["-o", "out.md", "--sheet", "scren"], 1, "Did you mean `screen`?"),
        (["-o", "out.md", "--cards", "Postur"], 1, "Did you mean `Posture`?"),
        (["-o", "out.md", "--flowchart", "wounding"], 1, "no procedure called `wounding`"),
        (["-o", "out.md", "--changes"], 1, "is not a variant"),
    ],
)
def test_mistakes(cli, options, status, message):
    ran = cli("sheet", SKIRMISH, *options)
    assert ran.status == status and message in ran.err
    assert not list(Path().iterdir())


def test_a_file_of_the_users_is_left_alone(cli):
    Path("notes.md").write_text("mine")
    assert cli("sheet", SKIRMISH, "-o", "notes.md").status == 1
    assert Path("notes.md").read_text() == "mine"
    assert cli("sheet", SKIRMISH, "-o", "notes.md", "--force").status == 0
