"""A sheet's paper, accent, font and logo, and black and white."""

import re
import shutil
import subprocess
import sys
from base64 import b64decode
from io import BytesIO

import pytest
from pypdf import PdfReader

from printed import page_of, pdf_pages, rules_from
from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.cli import main
from rulewright.documents import build
from rulewright.documents.render.fonts import font_files, typeface_for
from rulewright.documents.render.html import to_html
from rulewright.documents.render.pdf import to_pdf
from rulewright.project import compile_rules

RULES = """\
fact fog: yes/no = no
modifier aim:
  "Fog": -2 when fog
  "Base": 10
rule go:
  result n = 0
  step "Roll":
    > Roll it **hard**, and *far*.
    n = roll 1d6
choice Spell:
  | spell | cost |
""" + "".join(f"  | Spell {n} | {n} |\n" for n in range(10))
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="40" height="20" fill="red"/>{}</svg>'
PNG = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==")
EVERY_FORM = pytest.mark.parametrize("render", [to_pdf, to_html])
ALL = 'section "Play": aim, go\n  flowchart go\n  cards Spell'


def text_of(options, parts='section "Play": aim, go'):
    return f"{RULES}sheet s, {options}:\n  {parts}\n"


def sheet(folder, *arguments):
    return build.default(rules_from(folder, text_of(*arguments)))


def pages_of(pdf):
    return PdfReader(BytesIO(pdf)).pages


def millimetres(pdf):
    box = pages_of(pdf)[0].mediabox
    return round(box.width * 25.4 / 72), round(box.height * 25.4 / 72)


def paints(pdf):
    """Each way of painting, with the color in force: ("text", (0, 0, 0))."""
    found = set()
    for page in pages_of(pdf):
        colors = {}
        for values, operator in page.get_contents().operations:
            if operator.lower() in (b"scn", b"rg", b"g"):
                colors[operator.islower()] = tuple(round(255 * float(value)) for value in list(values) * 3)[:3]
            elif kind := {b"Tj": "text", b"TJ": "text", b"f": "fill", b"B": "fill", b"S": "line"}.get(operator):
                found.add((kind, colors.get(kind != "line", (0, 0, 0))))
    return found


def fonts_in(pdf):
    fonts = (font for page in pages_of(pdf) for font in page["/Resources"]["/Font"].values())
    return {font["/BaseFont"].partition("+")[2].removesuffix("-Identity-H") for font in fonts}


def refusal(render, document):
    with pytest.raises(Problem) as raised:
        render(document)
    assert raised.value.diagnostic.hint
    return raised.value.diagnostic


@pytest.mark.parametrize(
    ("options", "size", "columns"),
    [
        ("A5", (148, 210), 1),
        ("a5, landscape", (210, 148), 2),
        ("a3", (297, 420), 3),
        ("a6", (105, 148), 1),
        ("letter", (216, 279), 2),
        ("letter, landscape", (279, 216), 3),
        ("half letter", (140, 216), 1),
        ("legal", (216, 356), 2),
        ('paper "6x9in"', (152, 229), 1),
        ('paper "20 × 10 cm"', (200, 100), 2),
        ('portrait, paper "200 x 100 mm"', (100, 200), 1),
    ],
)
def test_paper(tmp_path, options, size, columns):
    document = sheet(tmp_path, options)
    assert (millimetres(to_pdf(document)), document.setup.columns) == (size, columns)
    sides = re.search(r"@page { size: ([0-9.]+)pt ([0-9.]+)pt", to_html(document)).groups()
    assert tuple(round(float(side) * 25.4 / 72) for side in sides) == size


@pytest.mark.parametrize(
    ("paper", "size"), [("LETTER", (216, 279)), ("Half-Letter", (140, 216)), ("5 x 7 in", (127, 178)), ("a9", None)]
)
def test_the_command_line_takes_a_paper_and_black_and_white(tmp_path, paper, size):
    sheet(tmp_path, "accent red")
    output = tmp_path / "s.pdf"
    with pytest.raises(SystemExit) as ended:
        main(["sheet", str(tmp_path / "game.rules"), "-o", str(output), "--paper", paper, "--black-and-white"])
    assert (ended.value.code or 0) == (0 if size else 2)
    assert not size or millimetres(output.read_bytes()) == size
    assert not size or {color for _, color in paints(output.read_bytes())} == {(0, 0, 0)}


@pytest.mark.parametrize(("paper", "cards"), [("a5", [4, 4, 2]), ("a6", [2] * 5), ("a4, landscape", [9, 1])])
def test_a_small_paper_holds_fewer_cards(tmp_path, paper, cards):
    assert [page.count("Cost") for page in pdf_pages(to_pdf(sheet(tmp_path, paper, "cards Spell")))] == cards


@EVERY_FORM
def test_a_paper_that_holds_no_card_is_refused(tmp_path, render):
    assert refusal(render, sheet(tmp_path, 'paper "70 x 90 mm"', "cards Spell")).code == "card-overflow"


@pytest.mark.parametrize(
    ("option", "code", "hint"),
    [
        ("accent crimsn", "unknown-color", "`crimson`"),
        ('accent "#12345"', "unknown-color", "#8b0000"),
        ('accent "red;}</style>"', "unknown-color", "#8b0000"),
        ('paper "148 x 210"', "unknown-paper", "148 x 210 mm"),
        ('paper "1 x 1 mm"', "unknown-paper", "70 to 1200 mm"),
        ("leter", "unknown-option", "`letter`"),
        ('acent "red"', "unknown-option", "`accent`"),
        ("font Garamond", "unknown-option", 'font "Garamond"'),
        ('logo ""', "unknown-option", 'logo "logo.png"'),
        ('logo "../logo.png"', "file-outside-rules", "Copy"),
        ('logo "/art/logo.png"', "file-outside-rules", "Copy"),
        ('font "C:/fonts/a.ttf"', "file-outside-rules", "Copy"),
    ],
)
def test_a_wrong_option_is_reported_where_it_stands(tmp_path, option, code, hint):
    (tmp_path / "game.rules").write_text(text_of(option), encoding="utf-8")
    (found,) = compile_rules(tmp_path / "game.rules").diagnostics
    assert (found.code, found.span.text) == (code, option) and hint in found.hint


def contrast(*colors):
    """From WCAG 2.2, "contrast ratio" and "relative luminance"."""
    linear = [[c / 255 / 12.92 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in color] for color in colors]
    dark, light = sorted(0.2126 * r + 0.7152 * g + 0.0722 * b for r, g, b in linear)
    return (light + 0.05) / (dark + 0.05)


@pytest.mark.parametrize(
    ("accent", "color"),
    [("dark red", "8b0000"), ('"#FFA"', "ffffaa"), ("white", "ffffff"), ("red", "ff0000"), ('"#777777"', "777777")],
)
def test_text_is_legible_on_any_accent(tmp_path, accent, color):
    document = sheet(tmp_path, f"accent {accent}")
    colors = {name: tuple(bytes.fromhex(rgb)) for name, rgb in re.findall(r"--([a-z-]+): #(\w+)", to_html(document))}
    assert colors["banner"] == tuple(bytes.fromhex(color)) and contrast(colors["banner"], colors["on-banner"]) >= 4.5
    grounds = [(255, 255, 255), colors["stripe"], colors["house-fill"]]
    assert all(contrast(colors[ink], ground) >= 4.5 for ink in ("accent", "muted", "ink") for ground in grounds)
    used = {("fill", colors["banner"]), ("text", colors["on-banner"]), ("text", colors["accent"])}
    assert used <= paints(to_pdf(document))


def test_black_and_white_has_no_color_or_fill_and_still_marks_house_rules(tmp_path):
    sheet(tmp_path, "accent red, black and white", 'section "Play": aim, go\n  cards Spell')
    variant = 'variant grim "Grim" of game\nchange aim:\n  replace "Fog": -5 when fog'
    document = build.default(rules_from(tmp_path, variant, "grim"))
    pdf = to_pdf(document)
    assert {color for _, color in paints(pdf)} == {(0, 0, 0)} and "◆Grim:was−2" in pdf_pages(pdf)[0]
    assert set(re.findall(r"--[a-z-]+: (#\w+)", to_html(document))) == {"#000000"}
    assert "◆ Grim" in page_of(document, "html").text


def test_a_flowchart_in_black_and_white_has_only_black_text(tmp_path):
    html = to_html(sheet(tmp_path, "black and white", "flowchart go"))
    svg = b64decode(re.search(r"svg\+xml;base64,([^\"]+)", html)[1]).decode()
    assert set(re.findall(r'(?:fill|stroke)="([^"]+)"', svg)) <= {"black", "white", "none"}
    assert set(re.findall(r'<text [^>]*fill="([^"]+)"', svg)) == {"black"}


def test_a_font_by_its_family(tmp_path):
    document = sheet(tmp_path, 'font "libertinus serif"', ALL)  # It comes with Typst.
    assert {name.partition("-")[0] for name in fonts_in(to_pdf(document))} == {"LibertinusSerif"}
    assert '--fonts: "Libertinus Serif",' in to_html(document)


def test_a_font_file_brings_its_bold_and_italic(tmp_path):
    (tmp_path / "type").mkdir()
    ours = font_files("ttf")[0].parent
    for name, face in {"a": "Light", "b": "LightIt", "c": "Semibold", "d": "Black"}.items():
        shutil.copy(ours / f"SourceSansPro-{face}.ttf", tmp_path / "type" / f"{name}.ttf")
    (tmp_path / "type" / "broken.ttf").write_text("not a font")
    document = sheet(tmp_path, 'font "type/a.ttf"')
    embedded = [b64decode(data) for data in re.findall(r"font/sfnt;base64,([^)]+)", to_html(document))]
    assert embedded == [(tmp_path / "type" / f"{name}.ttf").read_bytes() for name in "acb"]
    assert fonts_in(to_pdf(document)) == {f"SourceSansPro-{face}" for face in ("Light", "LightIt", "Semibold")}


@pytest.mark.parametrize("data", [PNG, SVG.format("").encode()])
def test_a_logo_heads_the_sheet_and_gives_the_same_bytes(tmp_path, data):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "logo").write_bytes(data)
    first, second = (to_pdf(sheet(tmp_path, 'logo "art/logo"', ALL)) for _ in range(2))
    assert first == second and all("/XObject" in page["/Resources"] for page in pages_of(first))
    assert '<h1><img alt="" src="data:image/png;base64,' in to_html(sheet(tmp_path, 'logo "art/logo"'))


def test_only_the_pixels_of_an_svg_logo_reach_the_html(tmp_path):
    (tmp_path / "logo.svg").write_text(SVG.format("<script>document.title = 'ran'</script>"))
    html = to_html(sheet(tmp_path, 'logo "logo.svg"'))
    (data,) = re.findall(r"base64,([^\"]+)", html)
    assert "script" not in html and b64decode(data).startswith(b"\x89PNG") and b"script" not in b64decode(data)


@EVERY_FORM
@pytest.mark.parametrize(
    ("option", "data", "code"),
    [
        ('logo "x.png"', None, "missing-file"),
        ('logo "x.png"', b"", "bad-logo"),
        ('logo "x.png"', PNG[:40], "bad-logo"),
        ('logo "x.png"', "huge", "sheet-file-too-large"),
        ('logo "x.png"', "folder", "unreadable-file"),
        ('logo "x.png"', "link", "file-outside-rules"),
        ('logo "x.svg"', b"<html/>", "bad-logo"),
        ('logo "x.svg"', SVG.format('<image href="other.png" width="9" height="9"/>').encode(), "bad-logo"),
        ('font "x.ttf"', None, "missing-file"),
        ('font "x.ttf"', b"not a font", "unknown-font"),
        ('font "x.ttf"', "link", "file-outside-rules"),
        ('font "No Such Family"', None, "unknown-font"),
    ],
)
def test_a_file_that_cannot_be_used_is_reported_where_it_is_named(tmp_path, render, option, data, code):
    (folder := tmp_path / "rules").mkdir()
    path = folder / option.split('"')[1]
    (tmp_path / "outside.png").write_bytes(PNG)
    (folder / "other.png").write_bytes(PNG)
    if data == "link":
        path.symlink_to(tmp_path / "outside.png")
    elif data == "folder":
        path.mkdir()
    elif data is not None:
        path.write_bytes(PNG + bytes(5_000_000) if data == "huge" else data)
    found = refusal(render, sheet(folder, option))
    assert (found.code, found.span.text) == (code, option.partition(" ")[2])


def test_a_variant_elsewhere_finds_the_logo_beside_its_base(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "logo.png").write_bytes(PNG)
    sheet(tmp_path / "base", 'logo "logo.png"')
    assert "image/png" in to_html(build.default(rules_from(tmp_path, 'variant v of "base/game.rules"', "v")))


@pytest.mark.parametrize("command", ["check game.rules", "run game.rules go", "odds game.rules go"])
def test_only_printing_needs_the_files_or_typst(tmp_path, command):
    (tmp_path / "game.rules").write_text(text_of('logo "gone.png", font "gone.ttf"'), encoding="utf-8")
    program = "import sys; sys.modules['typst'] = None; from rulewright.cli import main; main()"
    subprocess.run([sys.executable, "-c", program, *command.split()], cwd=tmp_path, check=True)


def test_a_tick_is_in_our_own_fonts_and_its_column_is_centered(tmp_path):
    assert all(font.path is None or "rulewright" in font.path for font in typeface_for("✓").fonts.fonts())
    rules = rules_from(tmp_path, "choice Gun:\n  | gun | loud |\n  | Colt | ✓ |\n  | Bow | – |")
    document = build.single(rules, model.SheetPart("item", rules.choices["gun"]))
    assert "Colt✓Bow–" in pdf_pages(to_pdf(document))[0] and '<td class="numeric">✓</td>' in to_html(document)
