import re
from dataclasses import replace

import pytest

from charted import Graph, assert_tidy, document, picture_of, pressed, said
from printed import EXAMPLES, pdf_pages, rules_from, squeezed
from rulewright import model
from rulewright.base.diagnostics import Problem
from rulewright.documents import build
from rulewright.documents.build.flowcharts import on_one_page, on_screen
from rulewright.documents.render.html import to_html
from rulewright.documents.render.markdown import to_markdown
from rulewright.documents.render.pdf import to_pdf
from rulewright.documents.tree import Steps
from rulewright.project import compile_rules

HOSTILE = '#read("x") $ <script> ``` -->'
GAME = """
choice Fate: lost, drawn, won
rule never = no
table luck:
  | 1d6 | fate: Fate |
  | 1-2 | Lost       |
  | 3   | Won        |
  | 4-5 | Drawn      |
  | 6   | Won        |
  | 7+  | Lost       |
table nerve(passes: 0 to 1, brave: yes/no):
  | passes \\ brave: Fate | yes   | no    |
  | 1                    | Won   | Drawn |
  | 0                    | Lost  | Lost  |
rule graded(die, limit): Fate =
  lost when die <= 1
  drawn when die <= limit
  otherwise won
rule by_gap(gap: yards): Fate =
  won when gap < 5 yd
  otherwise lost
rule dodge(skill) "Dodging":
  result hurt = 0
  total = roll 3d6
  if total <= skill: stop
  hurt = 1
"""


def graph_of(folder, lines, more=""):
    text = f"{GAME}{more}\nrule play(x, was: Fate):\n  result y = 0\n  result fate: Fate = lost\n  {lines}\n"
    picture = picture_of(rules_from(folder, text))
    assert_tidy(picture.svg)
    return Graph(picture.mermaid)


def chain(*tests):
    return "\n  ".join(f"{'else ' * bool(n)}if {test}: y = {n + 1}" for n, test in enumerate(tests))


@pytest.mark.parametrize(
    ("lines", "labels"),
    [
        (chain("x <= 4", "x <= 9"), [["4 or less", "5–9", "10 or more"]]),
        (chain("x = 1 or x = 3", "x in 1 to 4"), [["1, 3", "2, 4", "otherwise"]]),
        (chain("was is won", "was is lost"), [["won", "lost", "drawn"]]),
        (chain("was is won", "was is won", "was < won"), [["won", "lost or drawn"]]),
        ("die = roll 2d6 + 1\n  " + chain("die < 5", "die > 20", "die < 9", "die <= 13"), [["3–4", "5–8", "9–13"]]),
        (chain("roll 1d6 = 1", "roll 1d6 = 2"), [["yes", "no"], ["yes", "no"]]),  # Two rolls are two questions.
        (chain("never", "x = 1 and never"), []),
    ],
)
def test_tests_on_one_subject_are_one_diamond_with_only_the_results_that_can_come_up(tmp_path, lines, labels):
    assert [list(fork) for fork in graph_of(tmp_path, lines).forks()] == labels


@pytest.mark.parametrize(
    ("value", "forks"),
    [
        ("roll luck", [{"1–2": "lost", "3, 6": "won", "4–5": "drawn"}]),
        ("luck(roll 1d6 + 2)", [{"3, 6": "won", "4–5": "drawn", "7–8": "lost"}]),
        ("nerve(x, no)", [{"1": "drawn", "0": "lost"}]),
        ("nerve(x, x > 0)", [{"1": "brave yes: won brave no: drawn", "0": "lost"}]),
        ("graded(roll 1d6, 3)", [{"1": "lost", "2–3": "drawn", "4–6": "won"}]),
        ("graded(roll 1d6, 1)", [{"1": "lost", "2–6": "won"}]),
        ("graded(roll 1d6, x)", [{"1": "lost", "2 up to limit": "drawn", "otherwise": "won"}]),
        ("by_gap(9 yd)", []),
        ("if x > 1 then roll luck else won", []),  # The roll may not be made.
    ],
)
def test_tables_and_cases_fan_out_under_a_note(tmp_path, value, forks):
    graph = graph_of(tmp_path, f'step "Try":\n    > A note.\n    fate = {value}')
    assert [{label: text.lower() for label, text in fork.items()} for fork in graph.forks()] == forks


def test_a_step_with_a_note_and_no_decisions_is_one_box(tmp_path):
    graph = graph_of(tmp_path, 'step "Count":\n    > Add them up.\n    repeat x times:\n      y = y + roll 1d6')
    assert list(graph.texts.values())[1:] == ["1. Count Add them up.", "End: lost"]


@pytest.mark.parametrize("step", ["", 'step "Try":\n    > A note.\n    '])
def test_a_called_procedure_is_drawn_in_place_and_its_stop_ends_only_itself(tmp_path, step):
    graph = graph_of(tmp_path, f"{step}y = dodge(x).hurt\n  fate = won")
    (question,) = graph.questions
    assert "Dodging" in graph.texts[graph.homes[question]]
    spot = graph.ways[graph.ways[question]["yes"]][""]
    assert graph.texts[graph.ways[spot][""]] == "End: won"


def test_what_is_unprinted_is_not_drawn_in_place(tmp_path):
    secret = "table secret, unprinted:\n  | 1d6 | gain |\n  | 1 | 1 |\n  | 2-6 | 2 |"
    assert not graph_of(tmp_path, "y = roll secret", secret).questions


def test_stop_repeating_leads_out_of_the_frame(tmp_path):
    graph = graph_of(tmp_path, "while yes:\n    y = y + roll 1d6\n    if y > x: stop repeating\n  fate = won")
    (question,) = graph.questions
    spot = graph.ways[graph.ways[question]["yes"]][""]
    assert graph.homes[question] and not graph.homes[spot]
    assert graph.texts[graph.ways[spot][""]] == "End: won"


@pytest.mark.parametrize(
    ("lines", "endings"),
    [
        ("if x > 1: fate = won", ["End: won", "End: lost"]),
        ("if x > 1: fate = won\n  y = 1", ["End"]),
        ("if x > 1:\n    fate = won\n  else:\n    fate = won\n  y = 1", ["End: won"]),
        ("repeat x times:\n    if x > 2: stop\n    fate = won", ["End", "End"]),
        ('step "Try":\n    > A note.\n    if x > 2: stop\n    else: fate = won', ["End: lost", "End: won"]),
    ],
)
def test_an_ending_names_only_what_is_certain(tmp_path, lines, endings):
    assert [text for text in graph_of(tmp_path, lines).texts.values() if text.startswith("End")] == endings


@pytest.mark.parametrize(("test", "answer"), [("x = 1", "yes"), ("x != 1", "no"), ("not x = 1", "no")])
def test_a_denial_is_asked_the_other_way_round(tmp_path, test, answer):
    graph = graph_of(tmp_path, f'if {test}: stop\n  require {test} else "Never"')
    assert not any("not" in graph.texts[name] for name in graph.questions)
    ending, refusal = graph.forks()
    assert ending[answer] == refusal[answer] == "End: lost"


def test_only_the_steps_that_an_entry_has_are_drawn(tmp_path):
    steps = "".join(f'  step "{label}":\n    y = y + 1\n' for label in ("Aim", "Shoot", "Wound"))
    writer, entry = pressed(rules_from(tmp_path, f"rule play:\n  result y = 0\n  y = 77\n{steps}"), "play")
    (whole,) = (block for block in entry.blocks if isinstance(block, Steps))
    picked = Steps(tuple(step for step in whole.steps if step.label == "Shoot"))
    picture = on_one_page(writer, replace(entry, blocks=(picked,)))
    assert "Shoot" in said(picture.svg) and picture.in_words == picked
    assert not re.search("Aim|Wound|77|End", said(picture.svg))


@pytest.mark.parametrize("pack", ["nuts", "aces_and_eights", "gurps3e", "gurps4e"])
def test_every_procedure_of_a_pack_fits_one_page(pack):
    rules = compile_rules(pack).require()
    procedures = [item for item in rules.contents if isinstance(item, model.Procedure)]
    press = build.Press(rules, procedures, on_sheet=True)
    for procedure in procedures:
        picture = on_one_page(press.writer, press.entry(procedure))
        assert picture.text_size >= 7
        assert_tidy(picture.svg)
        assert not re.search("[{}]", said(picture.svg))
        assert all(len({*re.findall("..", colour)}) == 1 for colour in re.findall('"#(\\w{6})"', picture.svg))


@pytest.mark.parametrize("name", ["nuts", "nuts_sorted_dice"])
def test_a_firefight_goes_from_sight_to_reaction_on_one_page(name):
    rules = compile_rules(name).require()
    pdf = to_pdf(document(rules, "firefight"))
    (text,) = pdf_pages(pdf)
    labels = [node.label for node in model.walk(rules.items["fire"]) if isinstance(node, model.Step)]
    assert all(squeezed(label) in text for label in ("In Sight", *labels))
    assert to_pdf(document(rules, "firefight")) == pdf
    forks = Graph(picture_of(rules, "firefight").mermaid).forks()
    assert ["Obviously Dead", "Out of the Fight", "Knocked Down"] in [list(fork.values()) for fork in forks]
    assert {"2": "Carry On", "1": "Out of the Fight", "0": "Obviously Dead"} in forks
    assert {"2": "Carry On", "1": "Duck Back", "0": "Leave the Battlefield"} in forks
    assert any("Snap Fire" in fork.get("1", "") and fork["0"] == "Hunker Down" for fork in forks)


def test_house_rules_are_marked_also_in_what_is_drawn_in_place(tmp_path):
    graph = Graph(picture_of(compile_rules(EXAMPLES / "night_raid.rules").require(), "shoot").mermaid)
    marked = [text for text in graph.texts.values() if "◆ Night raid" in text]
    assert any("Bleeding" in text for text in marked)
    graph_of(tmp_path, "fate = roll luck")
    changed = 'variant kind "Kind" of game\nchange luck:\n  | 1d6 | fate |\n  | 2 | Drawn |\n'
    (fork,) = Graph(picture_of(rules_from(tmp_path, changed, "kind")).mermaid).forks()
    assert [label for label, text in fork.items() if "◆ Kind" in text] == ["2"]
    graph = Graph(picture_of(compile_rules("nuts_duck_back").require(), "firefight").mermaid)
    assert [text.split()[0] for text in graph.texts.values() if "◆" in text] == ["Recover"]
    assert not any(fork.get("0") == "Obviously Dead" for fork in graph.forks())


@pytest.mark.parametrize(("pages", "forks"), [("1 page", 0), ("2 pages", 1)])
def test_a_chart_that_must_share_its_page_has_only_its_own_decisions(tmp_path, pages, forks):
    sheet = f"sheet screen, {pages}:\n  luck\n  flowchart play"
    rule = "rule play:\n  result fate: Fate = lost\n  fate = roll luck\n"
    (picture,) = build.default(rules_from(tmp_path, f"{GAME}{sheet}\n{rule}")).sections[0].entries[1].blocks
    assert len(Graph(picture.mermaid).questions) == forks


def test_any_text_stays_text_in_every_form(tmp_path):
    label = HOSTILE.replace('"', '\\"')
    text = f'choice Odd: a "{label}", b, c\nrule play(x: Odd):\n  result y = 0\n  {chain("x is a", "x is b")}\n'
    text += f'  step "{label}":\n    > {HOSTILE} {"W" * 150}\n    y = 1\n'
    printed = document(rules_from(tmp_path, text), "play")
    (picture,) = printed.sections[0].entries[0].blocks
    assert said(picture.svg).count(HOSTILE) == 3
    assert_tidy(picture.svg)
    assert "<script>" not in to_html(printed) + to_markdown(printed)
    assert to_markdown(printed).count("```") == 2
    assert HOSTILE in Graph(picture.mermaid).forks()[0]


def test_a_long_chain_is_one_diamond_until_it_has_to_be_said_in_words(tmp_path):
    (fork,) = graph_of(tmp_path, chain(*(f"x = {n}" for n in range(40)))).forks()
    assert len(fork) == 41
    graph = graph_of(tmp_path, chain(*(f"x = {n}" for n in range(100))))
    assert not graph.questions and set(range(101)) == set(map(int, re.findall(r"\d+", " ".join(graph.texts.values()))))


def test_deep_nesting_and_recursion_are_drawn(tmp_path):
    heads = (f"if roll 1d6 > x + {n}" if n % 5 else "repeat x times" for n in range(1, 15))
    lines = "".join(f"{'  ' * n}y = y + 1\n{'  ' * n}{head}:\n" for n, head in enumerate(heads, 1))
    rules = rules_from(tmp_path, f"rule play(x):\n  result y = 0\n{lines}{'  ' * 15}y = play(x - 1).y\n")
    assert_tidy(picture_of(rules).svg)
    assert_tidy(on_screen(*pressed(rules, "play")))


def test_a_chart_that_cannot_be_read_on_one_page_is_refused(tmp_path):
    lines = "".join(f'  step "Step {number}":\n    y = {number}\n' for number in range(200))
    with pytest.raises(Problem, match="does not fit on one page even at 7 pt"):
        document(rules_from(tmp_path, f"rule play(x):\n  result y = 0\n{lines}"), "play")
