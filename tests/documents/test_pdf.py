"""PDFs, read back."""

import re
from dataclasses import replace
from io import BytesIO

import pytest
from pypdf import PdfReader

from printed import EXAMPLES, page_of, pdf_pages, rules_from, shown, squeezed
from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.documents import build, default_pdf
from rulewright.documents.render import fonts
from rulewright.documents.render.pdf import to_pdf
from rulewright.project import compile_rules

HOSTILE = r'#read("x") $ <script>a</script> $ `b` _c_ [d](e) &amp; @f ~~g~~ \ // h'


def long_table(rows, sheet="", text="Result number {n}"):
    lines = "".join(f"  | {n} | {text.format(n=n)} |\n" for n in range(1, rows + 1))
    return f'table loot "Loot":\n  | 1d{rows} | find |\n{lines}{sheet}'


def placed(pdf):
    """Each piece of text, with its page, its left end, its height on the page and its size."""
    found = []
    for number, page in enumerate(PdfReader(BytesIO(pdf)).pages):

        def visit(text, outer, inner, font, size, number=number):
            x, y = (inner[4] * outer[axis] + inner[5] * outer[2 + axis] + outer[4 + axis] for axis in (0, 1))
            found.append((text.strip(), number, x, y, size))

        page.extract_text(visitor_text=visit)
    return [piece for piece in found if piece[0]]


@pytest.mark.parametrize(("pack", "most"), [("gurps3e", 4), ("gurps4e", 6), ("aces_and_eights", 2), ("nuts", 2)])
def test_a_packs_screen_fits_and_has_every_row_and_line(pack, most):
    rules = compile_rules(pack).require()
    pages = pdf_pages(default_pdf(rules))
    assert len(pages) <= most and all(len(page) > 400 for page in pages)
    text = plain("".join(pages))
    parts = [part for section in rules.sheets["screen"].sections for part in section.parts if part.kind == "item"]
    for part, node in ((each, node) for each in parts for node in model.walk(each.subject)):
        if isinstance(node, model.Row):
            columns = zip(part.subject.columns, node.cells, strict=True)
            cells = [cell for column, cell in columns if not part.picks or column.name in part.picks]
            typed = [cell.text for cell in (*node.keys, *cells)]
            pieces = [plain(cell) for cell in typed if not re.search("[{_]|^(yes|no)$", cell)]
            # A cell may go beneath its row, and a grid's key above it, so each is looked for near the row's first.
            near = (
                (text[max(0, at.start() - 900) : at.end() + 900] for at in re.finditer(re.escape(pieces[0]), text))
                if pieces
                else [""]
            )
            assert any(all(piece in window for piece in pieces) for window in near), rules.place(node.span)
        elif isinstance(node, model.Line) and node.when and node.operation == "add" and _is_a_number(node.value):
            assert part.picks or plain(node.label) in text, rules.place(node.span)
    assert not set("".join(pages)) & set("_{}")


def _is_a_number(value):
    return isinstance(value, model.Constant) and value.type.is_numeric


def plain(text):
    """Text without signs, ranges' dashes or the x of a multiplier, all of which are typeset anew."""
    return re.sub(r"x|(?<=[0-9])to(?=[0-9])", "", re.sub(r"\W", "", text.lower()))


def test_the_same_rules_give_the_same_bytes():
    first, second = (default_pdf(compile_rules(EXAMPLES / "skirmish.rules").require()) for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("options", "size"), [("", (595, 842)), (", letter", (612, 792)), (", a4, landscape", (842, 595))]
)
def test_paper(tmp_path, options, size):
    box = (
        PdfReader(BytesIO(default_pdf(rules_from(tmp_path, long_table(2, f"sheet s{options}:\n  loot")))))
        .pages[0]
        .mediabox
    )
    assert (round(box.width), round(box.height)) == size


def test_a_long_narrow_table_folds(tmp_path):
    pieces = placed(default_pdf(rules_from(tmp_path, long_table(60, text="Gem{n}x"))))
    gems = [piece for piece in pieces if "Gem" in piece[0]]
    assert len(gems) == 60 and len({round(piece[3]) for piece in gems}) <= 30


def test_a_few_numbers_lie_in_a_row_under_their_keys(tmp_path):
    text = "table pace(gait: text):\n  | gait | cost |\n  | Walk | 11 |\n  | Trot | 22 |\n  | Run | 33 |\n"
    assert "GaitWalkTrotRunCost112233" in pdf_pages(default_pdf(rules_from(tmp_path, text)))[0]


def test_a_modifiers_condition_follows_its_label(tmp_path):
    text = (
        'fact fog "The fog lies thick on the whole field": yes/no\nfact skill "Skill with the weapon in hand": whole\n'
    )
    text += 'modifier aim:\n  "First": -2 when fog [p1]\n  "Second": skill when fog [p2]\nsheet s, 3 columns:\n  aim'
    (page,) = pdf_pages(default_pdf(rules_from(tmp_path, text)))
    assert "Firstifthefogliesthickonthewholefield−2p1" in page
    assert "Second:+skillwiththeweaponinhandifthefogliesthickonthewholefield" in page


def test_a_flowchart_alone_on_a_sheet_has_the_whole_page(tmp_path):
    text = 'rule go:\n  result n = 0\n  step "Roll":\n    n = roll 1d6\nsheet s:\n  flowchart go'
    (page,) = pdf_pages(default_pdf(rules_from(tmp_path, text)))
    assert page.startswith("Go") and "Roll" in page


def test_a_long_wide_table_goes_on_under_its_heading(tmp_path):
    rules = rules_from(tmp_path, long_table(150, "sheet s, 1 column:\n  loot", "Result {n} " + "is wordy " * 9 + "."))
    pages = pdf_pages(default_pdf(rules))
    assert len(pages) > 1 and all("Loot(continued)1d150Find" in page for page in pages[1:])
    assert all(f"{n}Result{n}is" in "".join(pages) for n in range(1, 151))


def test_short_tables_never_split(tmp_path):
    rows = "".join(f"  | {n} | Table NAME row {n} says something long enough to fill a line. |\n" for n in range(1, 10))
    text = "".join(f"table t{n}:\n  | 1d9 | text |\n{rows.replace('NAME', f't{n}x')}" for n in range(14))
    pieces = placed(default_pdf(rules_from(tmp_path, text)))
    for n in range(14):
        assert len({(page, x > 297) for words, page, x, *_ in pieces if f"t{n}x" in words}) == 1


def test_nothing_runs_off_the_page(tmp_path):
    heading = " | ".join(f"column {letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    cells = " | ".join(str(1000 + n) for n in range(26))
    essay = " ".join(f"word{n}" for n in range(1500))
    text = f"table wide:\n  | 1d1 | {heading} |\n  | 1 | {cells} |\n"
    text += f"table tall:\n  | 1d2 | text |\n  | 1 | {essay} |\n  | 2 | {'Q' * 300} |\n"
    pdf = default_pdf(rules_from(tmp_path, text + "sheet s, 4 columns:\n  wide, tall"))
    read = "".join(pdf_pages(pdf))
    assert all(str(1000 + n) in read for n in range(26)) and all(f"word{n}" in read for n in range(1500))
    assert read.count("Q") == 300
    assert all(20 < x < 575 and 10 < y < 822 for _, _, x, y, _ in placed(pdf))


def test_a_sheet_shrinks_to_fit_its_pages(tmp_path):
    wordy = "Result {n} is a find that takes most of a line to tell."
    free, fitted = (
        default_pdf(rules_from(tmp_path, long_table(170, f"sheet s{limit}:\n  loot", wordy)))
        for limit in ("", ", 1 page")
    )
    assert (len(pdf_pages(free)), len(pdf_pages(fitted))) == (2, 1)
    assert 7 <= min(size for words, *_, size in placed(fitted) if "Result" in words) < 9


def test_a_sheet_that_cannot_fit_says_how_much_is_over(tmp_path):
    rules = rules_from(tmp_path, long_table(200, "sheet s, 1 column, 1 page:\n  loot", "Long " * 25 + "{n}"))
    with pytest.raises(Problem) as raised:
        default_pdf(rules)
    found = raised.value.diagnostic
    assert (found.code, found.line) == ("sheet-overflow", 203)
    # 200 rows of about 9 pt need 1,800 pt, and a page holds about 780.
    assert re.search(r'even at 7 pt. It is over by 1\.[1-5] columns, which would hold "Loot"', found.message)


def test_a_variant_may_run_over_its_bases_pages_with_a_warning(tmp_path):
    rules_from(tmp_path, "rule a = 1\nsheet s, 1 column, 1 page:\n  a")
    rules = rules_from(tmp_path, "variant more of game\n" + long_table(120, text="Long " * 25 + "{n}"), "more")
    warnings = []
    assert "Long120" in pdf_pages(default_pdf(rules, warnings.append))[1]
    assert [(found.code, found.severity) for found in warnings] == [("sheet-overflow", "warning")]


def test_a_character_that_no_font_has_is_reported_where_it_stands(tmp_path, monkeypatch):
    tried, real = [], fonts.own_fonts
    monkeypatch.setattr(fonts, "own_fonts", lambda with_system, family: tried.append(with_system) or real(False))
    with pytest.raises(Problem) as raised:
        default_pdf(rules_from(tmp_path, "note sign\n> Draw \U0010fffd here."))
    found = raised.value.diagnostic
    assert (found.code, found.line, found.column, tried) == ("missing-character", 2, 8, [False, True])
    assert "U+10FFFD" in found.message


def deck(tmp_path, effects):
    rows = "".join(f"  | Spell {n} | {n} | {effect} |\n" for n, effect in enumerate(effects))
    rules = rules_from(tmp_path, f"choice Spell:\n  | spell | cost | effect |\n{rows}")
    return build.single(rules, model.SheetPart("cards", rules.choices["spell"]))


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_cards_are_poker_size_nine_to_a_page_and_shrink_to_fit(tmp_path, paper):
    document = deck(tmp_path, ["It sparks. " * 90 + "Fin", *["It glows."] * 9])
    pdf = to_pdf(replace(document, setup=replace(document.setup, paper=paper)))
    first, second = pdf_pages(pdf)
    assert first.count("Cost") == 9 and "sparks.Fin" in first and "Spell9Cost9Itglows." in second
    at = {words: (x, y) for words, _, x, y, _ in placed(pdf)}
    assert (at["Spell 2"][0] - at["Spell 1"][0]) * 25.4 / 72 == pytest.approx(63)
    assert (at["Spell 1"][1] - at["Spell 4"][1]) * 25.4 / 72 == pytest.approx(88)


def test_a_brief_cards_text_grows(tmp_path):
    assert [size for words, *_, size in placed(to_pdf(deck(tmp_path, ["It glows."]))) if "glows" in words] == [12]


def test_a_card_that_cannot_hold_its_text_is_named(tmp_path):
    with pytest.raises(Problem, match='"Spell 1" does not fit on a card'):
        to_pdf(deck(tmp_path, ["It glows.", "It sparks. " * 400]))


@pytest.mark.parametrize("form", ["pdf", "html", "md"])
def test_any_text_prints_as_typed(tmp_path, form):
    quoted = HOSTILE.replace('"', '\\"')
    rules = rules_from(
        tmp_path,
        f"""
        ruleset game "{quoted}"
        > {HOSTILE}
        section "{quoted}"
        modifier aim "{quoted}":
          "{quoted}": 1
          > {HOSTILE}
        table loot:
          | 1d2 | find |
          | 1   | {HOSTILE} |
          | 2   | a \\| b |
        note marks
        > # Not a heading
        >
        > 1. Not a list
        >
        > > Not a quote
        """,
    )
    document = build.reference(rules)
    text = shown(document, form)
    assert text.count(squeezed(HOSTILE)) == 7
    assert all(squeezed(words) in text for words in ("a | b", "# Not a heading", "1. Not a list", "> Not a quote"))
    assert form == "pdf" or not {"script", "a", "code", "link"} & set(page_of(document, form).tags)
