"""Rule sets that can give different results print differently, and the print says what the resolver does."""

import re

import pytest

from printed import rules_from, shown, squeezed
from rulewright.documents import build, reference_markdown
from rulewright.documents.render.markdown import to_markdown
from rulewright.project import compile_rules
from rulewright.reports.show import item_text

POSTURES = "choice Posture: standing, prone\nfact attacker: Posture = standing\nfact target: Posture = standing\n"
NUMBERS = "fact a = 1\nfact b = 5\nfact c = 9\n"

# Each is a rule set with `<this|that>` where its versions differ. Its last declaration is `x`.
VERSIONS = {
    "bonus": "rule dmg = 1d6 + 1\nrule x = <2 * roll dmg|2 * roll 1d6 + 1>",
    "key unit": "table x(gap: <yards|feet>):\n  | gap | n |\n  | 1 or less | 5 |\n  | > 1 | 2 |",
    "cell unit": "table x(n: 1 to 1):\n  | n | reach: <yards|feet|whole|text> |\n  | 1 | 5 |",
    "grid unit": "table x(n: 1 to 1, m: 1 to 1):\n  | n \\ m: <yards|feet> | 1 |\n  | 1 | 5 |",
    "parameter unit": "rule x(gap: <yards|feet>) = gap / 1 yd",
    "result unit": "rule x: <yards|feet> = 2 yd",
    "own unit": "unit ft = 1 yd\nrule x = 6 <ft|feet>",
    "range": "rule x(n: <whole|0 to 3|0 to 4|0.0 to 3.0|number>) = n",
    "default": "rule x(level<| = 3| = 4>) = level * 2",
    "table default": "table x(n: 1 to 2 = <1|2>):\n  | n | m |\n  | 1-2 | {n} |",
    "modifier default": 'modifier x(n = <1|2>):\n  "N": n',
    "condition default": "condition x(n = <1|2>) = n > 1",
    "procedure default": "rule x(n = <1|2>):\n  result m = 0\n  m = n",
    "parameter order": "rule x(<a, b|b, a>) = a - b",
    "arguments": f"{NUMBERS}rule gap(a, b) = a - b\nrule x = gap(<a, c|c, b|c, a|b, a>)",
    "argument or default": "rule f(n = 1) = n\nrule x(n) = <f|f(n)>",
    "total or roll": "table t:\n  | 1d6 | n |\n  | any | {total} |\nrule x(total) = <t(total)|roll t>",
    "tested fact": POSTURES + 'modifier x:\n  "Prone": -2<| when target is prone| when attacker is prone>',
    "stated test": 'fact smoke = no\nmodifier x:\n  "Smoke": -2<| when smoke>',
    "guard": 'fact n = 0\nmodifier x:\n  "N": n / n<| when n != 0>',
    "becomes": 'modifier x:\n  "Base": 4\n  "Half": <|becomes >so_far / 2',
    "column": 'choice C:\n  | c | n | d |\n  | one | 1 | 1d6 |\nfact c: C\nmodifier x:\n  "C": c.<n|d>',
    "denied column": "table t(n: 1 to 1):\n  | n | p | q |\n  | 1 | yes | no |\nrule x(n) = not t(n).<p|q>",
    "fact titles": 'fact a "Skill" = 1\nfact b "Skill" = 5\nrule x = <a - b|b - a|a - a>',
    "rule titles": 'fact n = 1\nrule a "Skill" = n\nrule b "skill" = -n\nrule x = <a|b>',
    "denial as title": 'fact a "Stunned" = no\nfact b "Not stunned" = no\nrule x = <not a|b>',
    "test as title": f'{POSTURES}fact down "Target is prone" = no\nrule x = <down|target is prone>',
    "field as title": 'record F:\n  hp: whole = 1\nfact foe: F\nfact n "Foe\'s hp" = 2\nrule x = <n|foe.hp>',
    "number as title": 'fact n "2" = 3\nrule x = <n|2>',
    "member as title": 'choice C: low, high\nfact c "Low": C = high\nrule x = <c|low>',
    "field titles": 'record F:\n  a "Hp": whole\n  b "Hp": whole\nfact foe: F\nrule x = foe.<a|b>',
    "own title and a fact's": 'fact a "N" = 1\nrule x(n) = <n|a>',
    "own title and a rule's": 'fact m = 1\nrule a "N" = m\nrule x(n) = <n|a>',
    "choices alike": "choice A: low, high\nchoice B: high, low\nfact x: list of <A|B>",
    "text or value": 'fact name = "Bob"\nrule x = <name|"name"|forbidden "name">',
    "text or roll": "table x(n: 1 to 1):\n  | n | m |\n  | 1 | Flies <1d6|{roll 1d6}> yards |",
    "text or refusal": 'table x(n: 1 to 2):\n  | n | m |\n  | 1 | Far |\n  | 2 | <No|{forbidden "No"}> |',
    "reason": 'fact p = no\nrule x:\n  result n = 0\n  require p else "<Too far|Too near>"',
    "list of one": "fact n = 1\nrule x = <n|(n,)>",
    "empty start": "rule x:\n  result n: list of whole = <()|nothing>\n  stop",
    "append or union": "choice C: a, b\nrule x:\n  result cs: list of C = (b, a)\n  cs = <append|union>(cs, a)",
    "keys beside otherwise": "table x(n: 1 to 2, p: yes/no):\n  | n | p | m |\n  | otherwise | <yes|no> | 1 |\n"
    "  | otherwise | | 2 |",
    "negated text": 'rule a = "Axe"\nrule b = "Bow"\ntable x(w: text):\n  | w | n |\n  | not {<a|b>} | 1 |\n'
    "  | otherwise | 2 |",
}


@pytest.mark.parametrize("name", VERSIONS)
def test_versions_that_differ_in_play_differ_in_print(tmp_path, name):
    before, versions, after = re.split(r"<([^<>\n]*\|[^<>\n]*)>", VERSIONS[name])
    games = [rules_from(tmp_path, f"{before}{version}{after}\n") for version in versions.split("|")]
    for form in ("md", "html"):
        assert len({shown(build.reference(rules), form) for rules in games}) == len(games)
    assert len({item_text(rules, "x") for rules in games}) == len(games)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rule dmg = 1d6 + 1\nrule x = 2 * roll dmg", "2 × (1d6+1) roll"),
        ("rule x = 60 / roll (1d6 * 10)", "60 ÷ (1d6×10) roll"),
        ("table t(gap: yards):\n  | gap | reach: feet |\n  | any | 5 |", "5 ft"),
        ("table t(gap: yards):\n  | gap up to | n |\n  | 5 | 1 |\n  | otherwise | 2 |", "Gap up to (yards)"),
        ("rule x(level = 3, gap: yards = 2 yd) = level", "Given level (usually 3) and gap (yards; usually 2 yd)."),
        (f"{NUMBERS}rule gap(a, b) = a - b\nrule x = gap(c, a)", "gap (a: c, b: a)"),
        ('fact melee "Skill" = 1\nfact ranged "Skill" = 5\nrule x = melee - ranged', "skill (melee) − skill (ranged)"),
    ],
)
def test_every_form_says(tmp_path, text, said):
    document = build.reference(rules_from(tmp_path, f"{text}\n"))
    for form in ("md", "html", "pdf"):
        assert squeezed(said).lower() in shown(document, form).lower()


@pytest.mark.parametrize(
    ("note", "said"),
    [
        (["- 2 to hit"], ["−2 to hit"]),
        (["In fog:", "- 1 damage"], ["In fog:", "−1 damage"]),
        (["- 2 to hit", "- 1 to dodge"], ["−2 to hit", "−1 to dodge"]),
        (["- 2 arrows", "- 3 to 6 bolts", "- A bow"], ["- 2 arrows", "- 3 to 6 bolts", "- A bow"]),
        (["- A bow"], ["- A bow"]),
    ],
)
def test_a_dash_before_a_number_is_a_sign_unless_it_is_in_a_list(tmp_path, note, said):
    rules = rules_from(tmp_path, "rule aim = 1\n" + "".join(f"> {line}\n" for line in note))
    assert list(filter(None, reference_markdown(rules).splitlines()))[-len(said) :] == said


@pytest.mark.parametrize(
    ("others", "line", "when"),
    [
        ("", '"Prone": -2 when target is prone', "|"),
        ("fact attacker: Posture", '"Prone": -2 when target is prone', "| target is prone |"),
        ("fact attacker: Posture", '"Target is prone": -2 when target is prone', "|"),
        ('fact lying "Prone" = no', '"Prone": -2 when target is prone', "| target is prone |"),
        ('fact shield "Shield is broken" = no', '"Shield": -2 when shield', "| shield is broken |"),
        ("", '"Prone": -2', "| always |"),
    ],
)
def test_a_sheet_leaves_a_condition_to_its_label_only_if_that_has_one_reading(tmp_path, others, line, when):
    text = f"choice Posture: standing, prone\nfact target: Posture\n{others}\nmodifier m:\n  {line}\nsheet s:\n  m\n"
    assert to_markdown(build.default(rules_from(tmp_path, text))).endswith(f"| −2 {when}\n")


def test_a_sheet_gives_defaults(tmp_path):
    rules = rules_from(tmp_path, "rule x(level = 3, aimed = no) = if aimed then level else 0\nsheet s:\n  x\n")
    assert "Usually, level is 3; not aimed." in to_markdown(build.default(rules))


@pytest.mark.parametrize(
    ("key", "options", "rows", "chances"),
    [
        ("yes/no", "", ["1-2 | yes", "1-2 | no", "otherwise |"], ["33.3%", "33.3%", "66.7%"]),
        ("yes/no", "", ["1-2 | yes", "1-3 | no", "otherwise |"], ["33.3%", "50.0%", "50.0% to 66.7%"]),
        ("Time", "", ["1-2 | day", "1-2 | night", "otherwise |"], ["33.3%", "33.3%", "66.7%"]),
        ("Time", "", ["1-2 | day", "otherwise |"], ["33.3%", "66.7% to 100%"]),
        ("1 to 2", "", ["otherwise | 1", "1-2 | any", "otherwise | 2"], ["66.7%", "33.3%", "66.7%"]),
        ("Time", "", ["any | day", "1-2 | otherwise", "3+ | otherwise"], ["100%", "33.3%", "66.7%"]),
        ("yes/no", ", first match", ["1 | yes", "1-3 | any", "any | any"], ["16.7%", "33.3% to 50.0%", "50.0%"]),
    ],
)
def test_a_chance_holds_for_every_key_of_its_row(tmp_path, key, options, rows, chances):
    text = f"choice Time: day, night\ntable t(k: {key}), with chances{options}:\n  | 1d6 | k | met |\n"
    printed = reference_markdown(rules_from(tmp_path, text + "".join(f"  | {row} | Wolf |\n" for row in rows)))
    assert [line.split(" | ")[2] for line in printed.splitlines() if "Wolf" in line] == chances


def stacked(folder, base, **variants):
    rules_from(folder, base, "g")
    for name, text in variants.items():
        (folder / f"{name}.rules").write_text(f"variant {name} of g\n{text}\n")
    return compile_rules(folder / "g.rules", [folder / f"{name}.rules" for name in variants]).require()


def test_two_variants_locals_of_one_name_are_told_apart(tmp_path):
    rules = stacked(
        tmp_path,
        'rule hit:\n  result n = 0\n  step "Hit":\n    n = 1\n',
        a='change hit:\n  add step "A1" before "Hit":\n    extra = 10\n  add step "A2" after "Hit":\n    n = n + extra',
        b='change hit:\n  add step "B" before "Hit":\n    extra = 2\n    n = extra',
    )
    text = shown(build.reference(rules), "md")
    assert all(squeezed(said) in text for said in ("Set extra (a) to 10", "Set extra (b) to 2", "Add extra (a) to n"))


def test_an_original_that_takes_arguments_is_printed(tmp_path):
    rules = stacked(tmp_path, "rule x(n) = n * 7\n", v="replace rule x(n) = original(n + 1)")
    text = shown(build.reference(rules), "md")
    assert squeezed("usual x (n + 1)") in text and squeezed("Usual X: n × 7") in text
