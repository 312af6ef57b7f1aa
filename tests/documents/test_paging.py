"""Where columns and pages break, read back from PDFs: ours, and those that Chromium prints from the HTML."""

import re
import shutil
from collections import Counter
from dataclasses import replace
from io import BytesIO

import pytest
from pypdf import PdfReader

from printed import pdf_pages, rules_from
from rulewright.base.diagnostics import Problem
from rulewright.documents import build
from rulewright.documents.build.setups import on_paper
from rulewright.documents.render.html import to_html
from rulewright.documents.render.pdf import to_pdf
from rulewright.documents.tree import Paragraph, PrintedTable
from rulewright.project import compile_rules
from rulewright.wording import words

PACKS = ["gurps3e", "gurps4e", "aces_and_eights", "nuts"]
WORDY = " says enough to fill most of a line."
SHEETS = ["a6", "a5, landscape", "a5, 2 columns"]
QUIET = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking", "--disable-component-update"]
BROKEN_WORDS = """() => {
  const broken = [], nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) for (const word of nodes.currentNode.data.matchAll(/[A-Za-z0-9]{2,}/g)) {
    const range = new Range();
    range.setStart(nodes.currentNode, word.index);
    range.setEnd(nodes.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map(box => Math.round(box.top))).size > 1) broken.push(word[0]);
  }
  return broken;
}"""


def tables(tmp_path, lengths, options, text=WORDY, names=None):
    """Row 7 of the table t2 has the word T2R7x."""
    rules = "".join(
        f"table t{t}:\n  | 1d{rows} | find |\n" + "".join(f"  | {r} | T{t}R{r}x{text} |\n" for r in range(1, rows + 1))
        for t, rows in enumerate(lengths)
    )
    names = names or ", ".join(f"t{t}" for t in range(len(lengths)))
    return build.default(rules_from(tmp_path, f"{rules}sheet s, {options}:\n  {names}"))


def placed(pdf):
    """Each piece of text, with its page, and its place as shares of the page's width and height from the top left."""
    found = []
    for number, page in enumerate(PdfReader(BytesIO(pdf)).pages):

        def visit(text, outer, inner, *_, number=number, box=page.mediabox):
            x, y = (inner[4] * outer[axis] + inner[5] * outer[2 + axis] + outer[4 + axis] for axis in (0, 1))
            found.append((text.strip(), number, x / float(box.width), 1 - y / float(box.height)))

        page.extract_text(visitor_text=visit)
    return [piece for piece in found if piece[0]]


def rows_in(pdf, columns):
    """The table, row, page, column and depth of each row."""
    return [
        (int(row[1]), int(row[2]), page, int(x * columns), y)
        for text, page, x, y in placed(pdf)
        for row in re.finditer(r"T(\d+)R(\d+)x", text.replace(" ", ""))
    ]


def fewest_together(rows):
    return min(Counter((table, page, column) for table, _, page, column, _ in rows).values())


def depths(pdf, columns):
    """How far down each column of each page goes, above the footer."""
    pages = [[0] * columns for _ in PdfReader(BytesIO(pdf)).pages]
    for _, page, x, y in placed(pdf):
        if y < 0.935:
            pages[page][int(x * columns)] = max(y, pages[page][int(x * columns)])
    return pages


@pytest.mark.parametrize("options", SHEETS)
@pytest.mark.parametrize("first", range(3, 100, 11))
def test_three_rows_stand_on_either_side_of_a_break_and_no_page_is_thin(tmp_path, options, first):
    lengths = [first, 5 + first % 7, 17]
    document = tables(tmp_path, lengths, options)
    rows = rows_in(to_pdf(document), document.setup.columns)
    in_reading_order = [row[:2] for row in sorted(rows, key=lambda row: row[2:])]
    assert in_reading_order == [(t, r) for t, count in enumerate(lengths) for r in range(1, count + 1)]
    assert fewest_together(rows) >= 3
    pages = [max(y for *_, page, _, y in rows if page == number) for number in range(rows[-1][2] + 1)]
    assert len(pages) == 1 or min(pages) > 0.4


@pytest.mark.parametrize("length", range(100, 260, 23))
def test_a_folded_table_reads_in_order_across_a_break(tmp_path, length):
    rows = rows_in(to_pdf(tables(tmp_path, [length], "a6", text="")), 1)
    assert [row for _, row, *_ in rows] == list(range(1, length + 1))
    assert min(Counter(page for page, _ in {(page, round(y, 3)) for *_, page, _, y in rows}).values()) >= 3


def test_the_columns_of_a_last_page_end_level(tmp_path):
    (page,) = depths(to_pdf(tables(tmp_path, [60], "a4, landscape")), 3)
    assert max(page) - min(page) < 0.05


def with_tagged_rows(document):
    """Every row of a long table ends in its number, as in `tables`. A table of that width keeps one panel."""
    count = iter(range(10_000))

    def tagged(block):
        if not isinstance(block, PrintedTable) or len(block.rows) < 6:
            return block
        t = next(count)
        rows = (replace(row, footnote=words(), page=f"T{t}R{r}x") for r, row in enumerate(block.rows))
        return replace(block, rows=tuple(rows))

    def entry(each):
        return replace(each, blocks=tuple(map(tagged, each.blocks)))

    sections = tuple(replace(each, entries=tuple(map(entry, each.entries))) for each in document.sections)
    return replace(document, sections=sections, setup=replace(document.setup, pages=None))


@pytest.mark.parametrize("pack", PACKS)
def test_a_packs_screen_fills_its_columns_and_keeps_three_rows_together(pack):
    document = build.default(compile_rules(pack).require())
    *full, last = depths(to_pdf(document), document.setup.columns)
    assert all(min(page) > 0.8 * max(page) > 0.4 for page in full) and max(last) > 0.4
    assert fewest_together(rows_in(to_pdf(with_tagged_rows(document)), document.setup.columns)) >= 3


def test_a_modifier_of_two_columns_has_no_headings_and_stays_with_its_lead_in(tmp_path):
    for length in range(24, 40, 2):
        document = tables(tmp_path, [length, 12], "a6")
        before, entry = document.sections[0].entries
        rows = tuple(replace(row, cells=(row.cells[1], words("−2"))) for row in entry.blocks[0].rows)
        table = PrintedTable((words("Situation"), words("Value")), rows, link="if")
        entries = (before, replace(entry, blocks=(Paragraph(words("Start from skill.")), table)))
        pages = pdf_pages(to_pdf(replace(document, sections=(replace(document.sections[0], entries=entries),))))
        assert any("Startfromskill.T1R1x" in page and "T1R3x" in page for page in pages)


def test_a_wide_table_spans_the_columns_in_its_turn(tmp_path):
    document = tables(tmp_path, [20, 4, 20], "a4", text=WORDY + " And more.", names="t0, wide t1, t2")
    pdf = to_pdf(document)
    above, wide, below = ([row for row in rows_in(pdf, 2) if row[0] == table] for table in range(3))
    assert {row[3] for row in above} == {row[3] for row in below} == {0, 1}
    assert max(row[4] for row in above) < min(row[4] for row in wide)
    assert max(row[4] for row in wide) < min(row[4] for row in below)
    document = tables(tmp_path, [2], "a4, 3 columns", text=WORDY * 3, names="wide t0")
    assert len({round(y, 3) for text, _, _, y in placed(to_pdf(document)) if "fill" in text}) == 2


def test_a_wide_flowchart_stays_among_the_text(tmp_path):
    rules = 'rule go:\n  result n = 0\n  step "Roll":\n    > ' + "Throw it far. " * 9 + "\n    n = roll 1d6\n"
    rules += "rule a = 1\nsheet s, 4 columns:\n  a\n  flowchart {}go"
    pages = [depths(to_pdf(build.default(rules_from(tmp_path, rules.format(w)))), 1) for w in ("", "wide ")]
    assert list(map(len, pages)) == [2, 1]


def test_prose_that_is_longer_than_a_page_keeps_every_word_in_order(tmp_path):
    essay = " ".join(f"T0R{n}x" + "." * (n % 11 == 0) for n in range(900))
    document = build.default(rules_from(tmp_path, f"note essay\n> {essay}\nsheet s, a6:\n  essay"))
    rows = rows_in(to_pdf(document), 1)
    assert [row[1] for row in rows] == list(range(900)) and max(row[4] for row in rows) < 0.95


def test_too_many_columns_for_the_paper_are_refused(tmp_path):
    with pytest.raises(Problem, match="6 columns on this paper would each be 12 mm wide"):
        to_pdf(tables(tmp_path, [3], "a6, 6 columns"))


@pytest.mark.parametrize("pack", PACKS[2:])
def test_a_packs_screen_prints_on_a_small_paper(pack):
    document = build.default(compile_rules(pack).require())
    pieces = placed(to_pdf(replace(document, setup=on_paper(document.setup, "a6"))))
    assert all(0 < x < 1 and 0 < y < 1 for _, _, x, y in pieces)


@pytest.fixture(scope="module")
def tab():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser.new_page(viewport={"width": 390, "height": 800})
        browser.close()


def from_browser(tab, document):
    tab.set_content(to_html(document))
    return tab.pdf(prefer_css_page_size=True)


@pytest.mark.parametrize("options", SHEETS[:2])
@pytest.mark.parametrize("first", range(13, 75, 6))
def test_html_keeps_three_rows_together_and_has_no_thin_last_page(tab, tmp_path, options, first):
    document = tables(tmp_path, [first, 15], options)
    pdf = from_browser(tab, document)
    rows, pages = rows_in(pdf, document.setup.columns), depths(pdf, document.setup.columns)
    assert len(rows) == first + 15 and fewest_together(rows) >= 3
    assert len(pages) == 1 or sum(pages[-1]) / len(pages[-1]) > 0.2


@pytest.mark.parametrize("pack", PACKS)
def test_a_packs_html_has_no_thin_last_page_and_no_broken_word_on_a_phone(tab, pack):
    document = build.default(compile_rules(pack).require())
    last = depths(from_browser(tab, document), document.setup.columns)[-1]
    assert sum(last) / len(last) > 0.18
    assert tab.evaluate(BROKEN_WORDS) == [] and tab.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_wide_table_spans_the_columns_of_html(tab, tmp_path):
    document = tables(tmp_path, [20, 2], "a4, 3 columns", text=WORDY * 3, names="t0, wide t1")
    rows = rows_in(from_browser(tab, document), 3)
    first, second = (row[4] for row in rows if row[0] == 1)
    assert max(row[4] for row in rows if row[0] == 0) < first and second - first < 0.02
