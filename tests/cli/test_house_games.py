"""Small games as an editor first writes them, taken through the commands as a game master uses them."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

GAME = """
ruleset game "Game"
choice Quality: green, regular, elite
record Unit:
  men: whole
  quality: Quality = regular
fact units: list of Unit = ()
fact distance: 0 to 40 = 2
fact price: 0.01 to 7/3 = 1
fact luck = 0
rule cost = price * 100
rule success(target) "Success roll" = roll 3d6 <= target
rule dodge "Dodge" = success(9)
rule bonus(score) = score - 10
table save(quality "Quality": Quality, covered: yes/no):
  | quality        | covered | save |
  | green, regular | any     | 6    |
  | elite          | any     | 4    |
rule volley:
  result hits = 0
  require distance <= 20 else "Out of range"
  hits = count(roll each 2d6 >= save(green, no))
rule fight:
  result lives = yes
  step "Defense":
    if dodge: stop
  step "Death roll":
    lives = success(10)
rule boom = roll d6!
rule guard = Unit(men: 10)
rule picket = guard(men: 3, quality: green)
rule elites = count(units.quality = elite)
rule half = sum(units.men) / 2
rule fumble(total) = total = 100 or (distance < 5 and total >= 96)
rule gap(mine, theirs) = mine - theirs
rule lead = gap(theirs: roll d6, mine: roll d8)
modifier harm:
  "Blade": 1d6
  "Charge": 2 when distance > 9
rule stride(length: yards) = length
rule near = 3 in bonus(distance) to bonus(distance + 9)
"""
HOUSE = """
variant house "House" of game
> Twice five is {twice(5)}.
rule twice(n) = n * 2
rule edge_size = 2
replace rule bonus(score) = original but at most 3
rule lucky = edge_size + luck + edge_size + bonus(11)
change Quality:
  add hero
change save:
  | quality | covered | save |
  | hero    | any     | 2    |
"""


@pytest.fixture(autouse=True)
def files(cli):
    Path("game.rules").write_text(GAME)
    Path("house.rules").write_text(HOUSE)


def test_diff_works_out_the_values_in_notes(cli):
    assert "Twice five is 10." in cli("diff", "house.rules").out


def test_a_trace_names_each_key_of_a_row(cli):
    ran = cli("run", "game.rules", "volley", "--rolls", "6,1")
    assert "Save (quality: green or regular; covered: any): 6" in ran.out


def test_a_trace_says_each_house_rule_once(cli):
    assert cli("run", "house.rules", "lucky").out.splitlines() == [
        "Lucky: 5 (house rule: House)",
        "  Edge size: 2 (house rule: House)",
        "  Bonus: 1 (house rule: House)",
    ]


def test_a_trace_tells_a_house_rule_from_the_rule_that_it_replaces(cli):
    assert cli("run", "house.rules", "bonus", "score=18").out.splitlines() == [
        "Bonus: 3 (house rule: House)",
        "  Without the house rule: 8",
    ]


def test_a_step_that_starts_with_roll_is_not_asked_for_twice_over(cli):
    Path("hit.rules").write_text('rule hit:\n  result total = 0\n  step "Roll to hit":\n    total = roll d20\n')
    assert "needed: 1d20 to hit." in cli("run", "hit.rules", "hit", "--rolls", "").err


def test_a_shared_rule_asks_for_its_roll_by_what_it_is_for(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("12\n11\n"))
    ran = cli("run", "game.rules", "fight", "--ask")
    assert "Roll 3d6 for Success roll (Defense: Dodge): " in ran.err
    assert "Roll 3d6 for Success roll (Death roll): " in ran.err
    assert "lives: no" in ran.out


def test_bounds_are_decimals_where_those_are_exact(cli):
    assert "0.01 to 7/3" in cli("run", "game.rules", "cost", "price=0").err


def test_a_sweep_goes_on_past_a_refused_point(cli):
    ran = cli("odds", "game.rules", "volley.hits", "distance=40..10:10", "--json")
    points = [json.loads(line) for line in ran.out.splitlines()]
    assert [point.get("forbidden") for point in points] == [["Out of range"], ["Out of range"], None, None]
    assert [each["probability"] for each in points[2]["outcomes"]] == ["25/36", "5/18", "1/36"]
    text = cli("odds", "game.rules", "volley", "distance=10..40:10", "--plot", "chart.svg")
    assert text.status == 0 and "not allowed with distance=30; distance=40: Out of range" in text.out
    assert cli("diff", "house.rules", "volley", "distance=10..40:10").status == 0
    assert cli("odds", "game.rules", "volley", "distance=30..40:10").status == 1


def test_an_endless_tail_is_folded(cli):
    # Four sixes and then a 4 or more come up once in 2,592 throws, the first tail that is under 0.05%.
    assert "28 or more" in cli("odds", "game.rules", "boom").out


def test_warnings_do_not_bury_an_answer(cli):
    ran = cli("run", "game.rules", "cost")
    assert (ran.out, ran.err) == ("Cost: 100\n", "warning: These rules have 1 warning. See `rulewright check`.\n")


def test_a_record_that_a_rule_gives_can_be_copied(cli):
    assert json.loads(cli("run", "game.rules", "picket", "--json").out)["value"] == {"men": 3, "quality": "green"}


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("elites", "the number of units whose quality is elite"),
        ("lead", "gap (theirs: 1d6 roll, mine: 1d8 roll)"),
        ("half", "(the sum of units' men) ÷ 2"),
        ("fumble", "total is 100, or (distance is under 5, and total is 96 or more)"),
    ],
)
def test_words_can_be_read_only_one_way(cli, name, said):
    assert said in cli("show", "game.rules", name).out.lower()


def test_the_package_passes_lint_and_strict_typing(cli):
    assert cli("build", "game.rules").status == 0
    lint = [sys.executable, "-m", "ruff", "check", "--isolated", "generated"]
    ran = subprocess.run(lint, capture_output=True, check=False)
    assert ran.returncode == 0, ran.stdout.decode()
    typing = [sys.executable, "-m", "mypy", "--strict", "generated/game/game"]
    ran = subprocess.run(typing, capture_output=True, check=False)
    assert ran.returncode == 0, ran.stdout.decode()
    assert "Lead: 6\n" in cli("run", "game.rules", "lead", "--rolls", "2,8").out
    assert [cli("run", "game.rules", "near", f"distance={n}").out for n in (3, 4, 13, 14)] == [
        f"Near: {near}\n  Bonus: {n - 10}\n  Bonus: {n - 1}\n"
        for n, near in ((3, "no"), (4, "yes"), (13, "yes"), (14, "no"))
    ]


def test_a_refusal_says_that_a_condition_does_not_hold(cli):
    Path("shot.rules").write_text(
        'fact gap = 0\ncondition may_fire:\n  "In range": gap < 9\n  "In sight": gap < 20\n'
        "rule fire:\n  result hit = no\n  require may_fire\n  hit = roll 1d6 > 3\n"
    )
    assert 'Not allowed: "In range" does not hold.' in cli("run", "shot.rules", "fire", "gap=9").err
    assert '"In range" and "In sight" do not hold.' in cli("odds", "shot.rules", "fire", "gap=20").err


def test_a_fine_fraction_comes_with_its_size(cli):
    # A yard is 0.9144 m.
    assert cli("run", "game.rules", "stride", "length=100 m").out == "Stride: 125000/1143 yd (about 109.36)\n"


def test_a_chart_of_very_many_outcomes_keeps_the_likeliest(cli):
    Path("pairs.rules").write_text("rule pair = (roll d20, roll d10)\n")
    rest = cli("odds", "pairs.rules", "pair").out.splitlines()[-1]
    assert rest.split()[:3] == ["any", "other", "80.5%"]  # 161 of 200.


def test_one_removal_is_one_error(cli):
    Path("less.rules").write_text("variant less of game\nremove success\n")
    (found,) = [
        d for d in json.loads(cli("check", "less.rules", "--json").out)["diagnostics"] if d["file"] == "less.rules"
    ]
    assert found["code"] == "still-used" and "used in 2 places" in found["message"]


def test_a_handout_shows_a_new_member_once_and_says_whose_it_is(cli):
    Path("ranks.rules").write_text("choice Rank: low, high\nfact rank: Rank = low\nrule is_high = rank is high\n")
    Path("more.rules").write_text('variant more "More" of ranks\nchange Rank:\n  add royal\n')
    Path("extra.rules").write_text("variant extra of ranks\nrule one = 1\n")
    cli("sheet", "more.rules", "--with", "extra.rules", "--changes", "-o", "handout.md")
    (line,) = [line for line in Path("handout.md").read_text().splitlines() if "royal" in line]
    assert "More: was low, high" in line


def test_a_table_that_rolls_on_itself_comes_back_from_foundry(cli):
    Path("loot.rules").write_text("table loot:\n  | 1d2 | find |\n  | 1 | Gold |\n  | 2 | Twice {roll loot} |\n")
    cli("export", "loot.rules", "loot", "-o", "loot.json")
    assert "| Twice {roll loot} |" in cli("import", "loot.json").out
