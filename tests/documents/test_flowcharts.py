import random
import re
from itertools import combinations, count, pairwise
from xml.etree import ElementTree

import pytest

from printed import EXAMPLES, pdf_pages, rules_from, squeezed
from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.documents import build
from rulewright.documents.build.flowcharts import on_one_page, on_screen
from rulewright.documents.build.flowcharts.flow import flow_of
from rulewright.documents.render.html import to_html
from rulewright.documents.render.markdown import to_markdown
from rulewright.documents.render.pdf import to_pdf
from rulewright.project import compile_rules

HOSTILE = '#read("x") $ <script> ``` -->'


def pressed(rules, name):
    press = build.Press(rules, [rules.items[name]], on_sheet=True)
    return press.writer, press.entry(rules.items[name])


def document(rules, name):
    return build.single(rules, model.SheetPart("flowchart", rules.items[name]))


def said(svg):
    return " ".join("".join(text.itertext()) for text in ElementTree.fromstring(svg).findall("{*}text"))


def random_body(rng, numbers, depth=0):
    """Statements as (kind, number, parts). Each test and step has a number of its own, by which its box is known."""
    body = []
    for _ in range(rng.randint(1, 3) + 2 * (not depth)):
        kind = rng.choice(["step", "step", "require", "if", "if", "while"][: 3 if depth > 2 else 6])
        if kind == "if":
            tests = [next(numbers) for _ in range(rng.randint(1, 3))] + [None] * rng.randint(0, 1)
            stops = [("stop", 0, ())]
            bodies = [[] if rng.random() < 0.3 else random_body(rng, numbers, depth + 2) for _ in tests]
            ended = [each + stops * (not each or rng.random() < 0.2) for each in bodies]
            ended[0] = ended[0] if tests[-1] else [("step", next(numbers), ())]
            body.append((kind, 0, list(zip(tests, ended, strict=True))))
        else:
            body.append((kind, next(numbers), random_body(rng, numbers, depth + 1) if kind == "while" else ()))
    return body


def written(body, indent="  "):
    for kind, number, parts in body:
        if kind == "if":
            for index, (test, inner) in enumerate(parts):
                yield f"{indent}{'else ' * bool(index)}{f'if x = {test}' if test else ''}".rstrip() + ":"
                yield from written(inner, indent + "  ")
        elif kind == "step":
            yield f'{indent}step "Step {number}":\n{indent}  > {"Some words. " * (number % 5 + 1)}\n{indent}  y = y + 1'
        else:
            lines = {"stop": "stop", "while": f"while x = {number}:", "require": f'require x = {number} else "Never"'}
            yield indent + lines[kind]
            yield from written(parts, indent + "  ")


def played(body, answer, seen):
    """Runs the statements naively, noting each number that is met. Gives whether the rule goes on."""
    for kind, number, parts in body:
        if kind == "step":
            seen.append(number)
        elif kind == "stop" or (kind == "require" and not answer(number, seen)):
            return False
        elif kind == "if":
            chosen = next((inner for test, inner in parts if not test or answer(test, seen)), ())
            if not played(chosen, answer, seen):
                return False
        while kind == "while" and answer(number, seen):
            if not played(parts, answer, seen):
                return False
    return True


def followed(flow, answer):
    """The numbers that a reader meets who follows the arrows."""
    at, seen = 1, []
    while True:
        stage = flow.stages[at]
        ways = {jump.label: jump.target for jump in flow.jumps if jump.source == at}
        ways |= {} if stage.onward is None else {stage.onward: at + 1}
        ways |= {stage.exit_label: None} if stage.exit else {}
        kind = stage.box.kind if stage.box else ""
        number = int(re.search(r"\d+", str(stage.box.title))[0]) if kind in ("action", "decision", "loop") else 0
        if kind in ("decision", "loop"):
            yes, no = ("yes", "no") if kind == "decision" else ("", "done")
            assert set(ways) == {yes, no}
            at = ways[yes if answer(number, seen) else no]
        else:
            seen += [number] if number else []
            (at,) = ways.values() or [None]
        if at is None:
            return seen


def answers(seed):
    rng = random.Random(seed)
    return lambda number, seen: seen.append(number) or rng.random() < 0.6


def assert_tidy(svg):
    """No boxes overlap, no arrow runs through a box, and each text is wholly inside a box or clear of them all."""
    root = ElementTree.fromstring(svg)
    _, _, width, height = map(float, root.get("viewBox").split())

    def points(element):
        return [tuple(map(float, pair.split(","))) for pair in element.get("points").split()]

    def bounds(corners):
        xs, ys = zip(*corners, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def overlap(a, b):
        return a[0] < b[2] - 0.6 and b[0] < a[2] - 0.6 and a[1] < b[3] - 0.6 and b[1] < a[3] - 0.6

    def inside(a, b):
        return b[0] <= a[0] and b[1] <= a[1] and a[2] <= b[2] and a[3] <= b[3]

    boxes = [bounds(points(each)) for each in root.findall("{*}polygon[@stroke]")]
    for each in root.findall("{*}rect[@fill='none']"):
        x, y, across, down = (float(each.get(key)) for key in ("x", "y", "width", "height"))
        boxes.append((x, y, x + across, y + down))
    lines = [bounds(pair) for each in root.findall("{*}polyline") for pair in pairwise(points(each))]
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    assert not any(overlap(line, box) for line in lines for box in boxes)
    assert not any(overlap(*pair) for pair in combinations(lines, 2))
    assert all(inside(each, (0, 0, width, height)) for each in boxes + lines)
    for text in root.findall("{*}text"):
        x, y, length = (float(text.get(key)) for key in ("x", "y", "textLength"))
        place = (x, y - 7, x + length, y + 2)
        assert all(inside(place, box) for box in boxes if overlap(place, box)), "".join(text.itertext())


@pytest.mark.parametrize("seed", range(25))
def test_the_arrows_lead_where_the_rule_goes(tmp_path, seed):
    body = random_body(random.Random(seed), count(1))
    rules = rules_from(tmp_path, "\n".join(["rule play(x):", "  result y = 0", *written(body), ""]))
    writer, entry = pressed(rules, "play")
    flow = flow_of(writer, entry, [])
    for game in range(40):
        expected = []
        played(body, answers(game), expected)
        assert followed(flow, answers(game)) == expected
    assert_tidy(on_screen(writer, entry))
    if len(flow.stages) < 50:
        assert_tidy(on_one_page(writer, entry).svg)


@pytest.mark.parametrize("pack", ["nuts", "aces_and_eights", "gurps3e", "gurps4e"])
def test_every_procedure_of_a_pack_fits_one_page(pack):
    rules = compile_rules(pack).require()
    procedures = [item for item in rules.contents if isinstance(item, model.Procedure)]
    press = build.Press(rules, procedures, on_sheet=True)
    for procedure in procedures:
        picture = on_one_page(press.writer, press.entry(procedure))
        assert picture.text_size >= 7
        assert_tidy(picture.svg)
        assert not re.search("[_{}]", said(picture.svg))


def test_a_firefight_is_on_one_page_with_every_step():
    rules = compile_rules("nuts").require()
    pdf = to_pdf(document(rules, "fire"))
    (text,) = pdf_pages(pdf)
    labels = re.findall(r'step "(.*)":', rules.items["fire"].span.source.text)
    assert len(labels) > 10
    for wanted in (*labels, "Roll 1d6. 1: Obviously Dead."):
        assert squeezed(wanted) in text
    assert to_pdf(document(rules, "fire")) == pdf


def test_endings_name_the_outcome_and_house_rules_are_marked():
    flow = flow_of(*pressed(compile_rules(EXAMPLES / "night_raid.rules").require(), "shoot"), [])
    boxes = [box for stage in flow.stages for box in (stage.box, stage.exit) if box]
    endings = [str(box.title) for box in boxes if box.kind == "end"]
    assert endings == ["End: fumbled", "End: missed", "End: dodged", "End: hit"]
    assert [(str(box.title), box.marks[0].variant) for box in boxes if box.marks] == [("Bleeding", "Night raid")]
    assert [str(box.title) for box in boxes if box.rolls and box.number] == ["Damage"]


@pytest.mark.parametrize(
    ("lines", "endings"),
    [
        ("if x > 1: fate = won", ["End"]),
        ("if x > 1:\n    fate = won\n  else:\n    fate = won", ["End: won"]),
        ("repeat x times:\n    if x > 2: stop\n    fate = won", ["End", "End"]),
        ('step "Try":\n    > A note.\n    if x > 2: stop\n    else: fate = won', ["End: lost", "End"]),
    ],
)
def test_an_ending_names_only_what_is_certain(tmp_path, lines, endings):
    rules = rules_from(tmp_path, f"choice Fate: lost, won\nrule play(x):\n  result fate: Fate = lost\n  {lines}\n")
    boxes = [box for stage in flow_of(*pressed(rules, "play"), []).stages for box in (stage.box, stage.exit) if box]
    assert [str(box.title) for box in boxes if box.kind == "end"] == endings


@pytest.mark.parametrize(("test", "answer"), [("x = 1", "yes"), ("x != 1", "no"), ("not x = 1", "no")])
def test_a_denial_is_asked_the_other_way_round(tmp_path, test, answer):
    rules = rules_from(tmp_path, f'rule play(x):\n  result y = 0\n  if {test}: stop\n  require {test} else "Never"\n')
    _, ending, refusal, _ = flow_of(*pressed(rules, "play"), []).stages
    assert str(ending.box.title) == str(refusal.box.title) == "X is 1?"
    assert ending.exit_label == refusal.onward == answer
    assert {ending.onward, ending.exit_label} == {refusal.onward, refusal.exit_label} == {"yes", "no"}


def test_any_text_stays_text_in_every_form(tmp_path):
    label = HOSTILE.replace('"', '\\"')
    text = f'rule play:\n  result y = 0\n  step "{label}":\n    > {HOSTILE} {"W" * 150}\n    y = 1\n'
    printed = document(rules_from(tmp_path, text), "play")
    (picture,) = printed.sections[0].entries[0].blocks
    assert said(picture.svg).count(HOSTILE) == 2
    assert_tidy(picture.svg)
    assert "<script>" not in to_html(printed) + to_markdown(printed)
    assert to_markdown(printed).count("```") == 2
    assert HOSTILE in re.sub(r"#(\d+);", lambda found: chr(int(found[1])), picture.mermaid)


def test_markdown_has_the_arrows(tmp_path):
    rules = rules_from(tmp_path, "rule play(x):\n  result y = 0\n  while y < x:\n    y = y + 1\n")
    arrows = re.findall(r"n\d -->.*", to_markdown(document(rules, "play")))
    assert arrows == ["n0 --> n1", "n1 --> n2", "n1 -->|done| n5", "n2 --> n1"]


def test_a_chart_that_cannot_be_read_on_one_page_is_refused(tmp_path):
    lines = "".join(f"  if x = {number}: y = {number}\n" for number in range(80))
    with pytest.raises(Problem, match="does not fit on one page even at 7 pt"):
        document(rules_from(tmp_path, f"rule play(x):\n  result y = 0\n{lines}"), "play")
