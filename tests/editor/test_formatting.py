import codecs
import re
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rulewright.base.diagnostics import CompileError
from rulewright.base.source import Source
from rulewright.editor import formatting
from rulewright.editor.formatting import format_bytes, format_source
from rulewright.syntax import parse

TIDY = """\
ruleset duel "Duel", version "1.0"  # The name.
> A game.   With   its own   spacing # and no comment.

choice Stance [p7]:
  | stance | attack |
  |--------|--------|
  | Guard  |      0 |
  # Between rows.
  | Lunge  |    -10 |
  > Under the rows.

fact skill "Skill": -3 to +10 = 0
fact reach: yards = 1/3 inch + 1 / 3 * 2 yd
fact armed: yes/no = no

modifier to_hit(bonus: whole = -1):
  > About it.
  "Skill": skill - -bonus
  "Cover", lowest only:
    "Wall": -3 when armed and
      skill not in (1, 2)
    # The end of the group.
  "Limit": at most (9)

rule grade(total): whole =
  1 when total <= 4
  otherwise max(total, 2)^2

rule strike:
  result injury = 0
  step "Hit":
    repeat (skill) times:
      injury = injury + roll 2d6+1 + roll (skill)d6 + roll (2)d(6)kh1
    if armed or
        skill > 3:
      injury = max(
        injury,
        Stance.guard.attack,
      )
    else: stop

rule long =
  skill +
    to_hit(bonus: 2,
           skill: 3)

example "One":
  given skill = 2,
        armed = yes
  rolls 7, -1
  expect strike.injury = 7
"""


def formatted(text):
    return format_source(Source("a.rules", text))


def test_a_tidy_file_is_left_as_it_is():
    assert formatted(TIDY) == TIDY


@pytest.mark.parametrize("name", ["skirmish", "night_raid"])
def test_the_example_games_are_tidy(name):
    data = (Path(__file__).parents[1] / "examples" / f"{name}.rules").read_bytes()
    assert format_bytes(name, data) == data


@pytest.mark.parametrize(
    ("typed", "laid"),
    [
        ("a+b*-c", "a + b * -c"),
        ("f ( a ,b:- 2 ) . c", "f(a, b: -2).c"),
        ("a in(1,)or not(b)", "a in (1,) or not (b)"),
        ("2d6+1", "2d6+1"),
        ("2d6 +1", "2d6 + 1"),
        ("1+2", "1 + 2"),
        ("2/3", "2/3"),
        ("a/3", "a / 3"),
        ("1/3   inch", "1/3 inch"),
        ("1/ 3 inch", "1 / 3 inch"),
        ("30yd", "30 yd"),
        ("( n ) d6", "(n)d6"),
        ("a≥−2×b", "a ≥ −2 × b"),
        ('"a  ,b {1+1}"', '"a  ,b {1+1}"'),
        ("A  AND  b", "A AND b"),
    ],
)
def test_spacing(typed, laid):
    assert formatted(f"rule x={typed}  \n") == f"rule x = {laid}\n"


@pytest.mark.parametrize("unit", ["\t", "    ", " ", "\u00a0\u00a0"])
def test_any_indentation_becomes_two_spaces(unit):
    typed = f"rule x:\n{unit}result y = 0\n{unit}if y = 0:\n{unit * 2}# Why.\n{unit * 2}y = 1\n{unit * 2}>Note.\n"
    assert formatted(typed) == "rule x:\n  result y = 0\n  if y = 0:\n    # Why.\n    y = 1\n    > Note.\n"


def test_columns_line_up_by_width_on_screen():
    typed = "table t:\n|1d6|結果\n| :-: | - |\n     |1-3|e\u0301 \\| b|\n|4-6|命中する|\n"
    assert formatted(typed).splitlines() == [
        "table t:",
        "  | 1d6 | 結果     |",
        "  | :-: | -------- |",
        "  | 1-3 | e\u0301 \\| b   |",
        "  | 4-6 | 命中する |",
    ]


def test_long_cells_still_line_up():
    lines = formatted(f"table t:\n|1d2|text|\n|1|{'word ' * 20}|\n|2|short|\n").splitlines()
    assert len({len(line) for line in lines[1:]}) == 1


def test_a_new_row_follows_numbers_that_are_set_right():
    typed = "choice C:\n  | c | cost |\n  | a |    1 |\n  | b |   20 |\n  |c|30000|\n"
    assert formatted(typed) == "choice C:\n  | c |  cost |\n  | a |     1 |\n  | b |    20 |\n  | c | 30000 |\n"


def test_markdown_can_set_a_column_right():
    typed = "choice C:\n|c|cost|\n|-|-:|\n|a|1|\n"
    assert formatted(typed) == "choice C:\n  | c   | cost |\n  |-----|-----:|\n  | a   |    1 |\n"


def test_comments_that_were_lined_up_stay_so():
    typed = "fact a:whole     # One.\nfact bbb : whole # Two.\nfact cccccccccc: whole# Three.\n"
    assert formatted(typed) == "fact a: whole    # One.\nfact bbb: whole  # Two.\nfact cccccccccc: whole  # Three.\n"


def test_blank_lines_are_trimmed_and_each_line_keeps_its_ending():
    assert formatted("\n \nrule a=1\r\n\n\n\n\nrule b=2\rrule c=3") == "rule a = 1\r\n\n\nrule b = 2\rrule c = 3\r"
    assert formatted("") == formatted(" \n\n") == ""


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_the_encoding_is_kept(mark, encoding):
    assert format_bytes("a", mark + "rule épée=1\r\n".encode(encoding)) == mark + "rule épée = 1\r\n".encode(encoding)


def test_a_file_with_syntax_errors_is_refused():
    with pytest.raises(CompileError) as raised:
        formatted("rule a=1\nrule b = (\n")
    assert [found.line for found in raised.value.diagnostics] == [2]


def test_a_layout_that_would_change_the_meaning_is_refused(monkeypatch):
    monkeypatch.setattr(formatting._Page, "text", lambda page: "rule a = 1/3 inch\n")
    with pytest.raises(CompileError, match="cannot-format"):
        formatted("rule a = 1 / 3 inch\n")


def assert_safe(typed):
    before, problems = parse(Source("a", typed))
    assume(not problems)
    once = formatted(typed)
    assert parse(Source("a", once))[0].declarations == before.declarations
    assert re.sub(r"[\s|:-]", "", once) == re.sub(r"[\s|:-]", "", typed)
    assert formatted(once) == once


GAPS = st.sampled_from(["", "", " ", "   ", "\t"])
BREAKS = st.sampled_from(["", " ", "\n", "\n    ", "\n         ", " # why\n  ", "\n\n # alone\n"])


def joined(*parts):
    return st.tuples(*(st.just(part) if isinstance(part, str) else part for part in parts)).map("".join)


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "d", "é", "1", "3", ".5", "25%", "3 yd", "2d6", "3d", "d6!", "yes", '"t {a}"', "()", "a.b"]),
    lambda inner: st.one_of(
        joined(inner, GAPS, st.sampled_from(["+", "-", "*", "/", "−", " and ", " or "]), BREAKS, inner),
        joined("(", inner, GAPS, st.sampled_from(["^", "=", "!=", ">=", " in ", " but at most "]), GAPS, inner, ")"),
        joined(st.sampled_from(["-", "+"]), GAPS, inner),
        joined("(", BREAKS, inner, BREAKS, st.sampled_from([")", ",)", ")d6", ") d(4)kh1", ") . b"])),
        joined("f", GAPS, "(", BREAKS, inner, GAPS, ",", BREAKS, "k", GAPS, ":", GAPS, inner, BREAKS, ")"),
    ),
    max_leaves=8,
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(["rule x={}\n", "rule x =\n   {}", "rule x:\n\twhile {}:\n\t\tstop\n"]), EXPRESSIONS)
def test_formatting_any_expression_is_safe(frame, expression):
    assert_safe(frame.format(expression))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(joined(GAPS, st.sampled_from(["", "1", "-20", "---", "-:", "字", "a\\|b", "\\"]), GAPS))))
def test_formatting_any_table_is_safe(rows):
    assert_safe("table t:\n|a|b|\n" + "".join(f"|{'|'.join(row)}\n" for row in rows))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True), st.sampled_from(["\t", " ", "   "]), st.sampled_from(["\n", "\r\n", "\r"]))
def test_formatting_a_ruffled_file_is_safe(random, unit, newline):
    lines = []
    for line in TIDY.splitlines():
        text = line.lstrip()
        if '"' not in text and text[:1] not in "#>":
            text = re.sub(r"(?<=[,:=(|]) ?(?!=)| (?=[=|])", lambda _: " " * random.randrange(4), text)
        lines.append(unit * ((len(line) - len(line.lstrip())) // 2) + text + " " * random.randrange(2))
        lines += random.choice([[], [], [], [""], ["", " ", ""], [" " * random.randrange(9) + "# Aside."]])
    assert_safe(newline.join(lines))
