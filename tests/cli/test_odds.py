import json
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

GAME = """
ruleset game "Game"
choice Mood: calm, wary, angry
fact bonus: whole = 0
fact reach: yards = 1 yd
fact damage: dice = 1d6
fact mood: Mood = calm
rule total = roll 2d6 + bonus
rule throw = reach * roll 1d2
rule harm = roll damage
rule boom = roll d6!
rule many = roll 20d1000
rule temper = mood
rule blow:
  result hit = no
  result seen: Mood = nothing
  if roll 1d6 + bonus >= 5:
    hit = yes
    seen = angry
rule stuck:
  result n = 0
  if roll 1d4 = 1:
    while n = 0: n = 0
"""
HOUSE = """
variant house "House" of game
fact luck: whole = 1
replace rule total = original + luck
change blow:
  result sore = no
  add step "Sore":
    sore = hit
"""


@pytest.fixture(autouse=True)
def files(cli):
    Path("game.rules").write_text(GAME)
    Path("house.rules").write_text(HOUSE)


def rows(ran):
    assert ran.status == 0, ran.err
    return [line.replace("█", " ").rstrip("▏▎▍▌▋▊▉ ").split() for line in ran.out.splitlines()]


def points(ran):
    assert ran.status == 0, ran.err
    return [json.loads(line) for line in ran.out.splitlines()]


def test_bars_come_with_percent_at_least_and_mean(cli):
    ran = cli("odds", "game.rules", "total")
    assert ["7", "16.7%", "58.3%"] in rows(ran) and ["mean", "7.00"] in rows(ran)
    assert "█" * 40 in ran.out and ran.err == ""


def test_json_is_exact_with_a_line_for_each_point(cli):
    assert points(cli("odds", "game.rules", "blow.hit", "bonus=-1..0", "--json")) == [
        {
            "facts": {"bonus": bonus},
            "outcomes": [{"value": False, "probability": no}, {"value": True, "probability": yes}],
            "unresolved": "0",
        }
        for bonus, no, yes in [(-1, "5/6", "1/6"), (0, "2/3", "1/3")]
    ]


def test_each_result_is_shown_in_turn_and_json_has_them_together(cli):
    shown = rows(cli("odds", "game.rules", "blow"))
    assert shown.index(["Blow:", "hit"]) < shown.index(["Blow:", "seen"]) < shown.index(["angry", "33.3%"])
    (point,) = points(cli("odds", "game.rules", "blow", "--json"))
    assert point["outcomes"][1] == {"value": {"hit": True, "seen": "angry"}, "probability": "1/3"}


@pytest.mark.parametrize(
    ("name", "word", "values"),
    [
        ("total", "bonus=1..-1", [1, 0, -1]),
        ("total", "bonus=0..10:4", [0, 4, 8]),
        ("throw", "reach=1..2:0.5", ["1 yd", "3/2 yd", "2 yd"]),
        ("throw", "reach=3..9ft:3", ["1 yd", "2 yd", "3 yd"]),
        ("throw", "reach=1 yd..6 ft", ["1 yd", "2 yd"]),
        ("harm", "damage=1d6+1..3d6+1", ["1d6+1", "2d6+1", "3d6+1"]),
        ("harm", "damage=2d-1..2d", ["2d6-1", "2d6"]),
        ("temper", "mood=Wary..angry", ["wary", "angry"]),
    ],
)
def test_sweeps(cli, name, word, values):
    found = points(cli("odds", "game.rules", name, word, "--json"))
    assert [point["facts"][word.partition("=")[0]] for point in found] == values


def test_a_sweep_is_a_table(cli):
    table = rows(cli("odds", "game.rules", "total", "bonus=-1..1"))
    assert [row[:2] for row in table[1:5]] == [["bonus", "mean"], ["-1", "6.00"], ["0", "7.00"], ["1", "8.00"]]
    assert table[3][table[1].index("10+")] == "16.7%"


@pytest.mark.parametrize("word", ["bonus=1..", "bonus=1..x", "bonus=1..3:0", "bonus=0..1000000", "reach=1..2kg"])
def test_a_faulty_sweep_is_refused(cli, word):
    ran = cli("odds", "game.rules", "total", word)
    assert (ran.status, ran.out) == (1, "") and "sweep" in ran.err


def test_the_unresolved_chance_is_shown(cli):
    assert "unresolved 25.0%" in cli("odds", "game.rules", "stuck").out
    assert points(cli("odds", "game.rules", "stuck.n", "--json"))[0]["unresolved"] == "1/4"
    ran = cli("odds", "game.rules", "boom")
    assert "unresolved" in ran.out and "or more" in ran.out and ["mean", "4.20"] in rows(ran)


def test_a_person_gets_an_estimate_past_the_budget_but_a_program_must_ask(cli):
    words = ["odds", "game.rules", "many", "--budget", 5]
    assert "Many (estimate)" in cli(*words).out and "samples" in cli(*words).out
    refused = cli(*words, "--json")
    assert (refused.status, refused.out) == (1, "") and "--approximate" in refused.err
    (point,) = points(cli(*words, "--json", "--approximate"))
    assert point["estimate"]["margin"] == pytest.approx(0.98 / point["estimate"]["samples"] ** 0.5, abs=1e-6)
    assert "estimate" not in points(cli("odds", "game.rules", "total", "--json", "--approximate"))[0]


def test_long_fractions_give_way_to_floating_point(cli):
    Path("walk.rules").write_text("rule walk:\n  result on = no\n  repeat 9000 times: on = on != (roll 1d3000 = 1)\n")
    assert "4,000 digits" in cli("odds", "walk.rules", "walk", "--json").err
    shown = cli("odds", "walk.rules", "walk").out
    assert "(floating point)" in shown and "No chance is out by more than" in " ".join(shown.split())
    (point,) = points(cli("odds", "walk.rules", "walk.on", "--json", "--approximate"))
    error = (1 - Fraction(2998, 3000) ** 9000) / 2 - Fraction(point["outcomes"][1]["probability"])
    assert point["estimate"]["samples"] == 0 and 0 <= error <= point["estimate"]["margin"] < 1e-15


def test_simulate_samples_only_past_the_budget(cli):
    assert "estimate" not in cli("odds", "game.rules", "total", "--simulate", 10).out
    words = ["odds", "game.rules", "many", "--budget", 5, "--simulate", 2500]
    assert "(estimate)" in cli(*words).out and "±2 percentage points" in " ".join(cli(*words).out.split())
    (point,) = points(cli(*words, "--json"))
    mean = sum(each["value"] * Fraction(each["probability"]) for each in point["outcomes"])
    assert point["estimate"] == {"samples": 2500, "margin": 0.0196} and abs(mean - 20 * 500.5) < 110


def test_progress_goes_only_to_a_terminal(cli, monkeypatch):
    monkeypatch.setattr("rulewright.cli.odds._PATIENCE", 0)
    assert cli("odds", "game.rules", "total").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Working out total" in cli("odds", "game.rules", "total").err


def test_a_plot_replaces_only_our_own(cli):
    for word in ("bonus=0", "bonus=0..2"):
        assert cli("odds", "game.rules", "total", word, "--plot", "a.png").status == 0
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    Path("a.svg").write_text("mine")
    assert cli("diff", "house.rules", "total", "--plot", "a.svg").status == 1 and Path("a.svg").read_text() == "mine"
    assert cli("diff", "house.rules", "total", "--plot", "a.svg", "--force").status == 0
    assert {"Game", "House"} <= set(ElementTree.parse("a.svg").getroot().itertext())
    assert "blow.hit" in cli("odds", "game.rules", "blow", "--plot", "b.svg").err
    assert cli("odds", "game.rules", "total", "--plot", "b.gif").status == 2


def test_diff_sets_the_base_beside_the_variant(cli):
    table = rows(cli("diff", "house.rules", "total"))
    assert ["mean", "7.00", "8.00", "+1.00"] in table and table[2][:4] == ["2", "2.8%", "0%", "-2.8%"]
    swept = rows(cli("diff", "game.rules", "total", "luck=-1..0", "--with", "house.rules"))
    assert swept[-2:] == [["-1", "7.00", "6.00", "-1.00"], ["0", "7.00", "7.00", "0"]]
    (point,) = points(cli("diff", "house.rules", "total", "luck=1", "--json"))
    assert point["base"]["outcomes"][0]["value"] == 2 and point["variant"]["outcomes"][0]["value"] == 3
    assert point["difference"][-1] == {"value": 13, "probability": "1/36"}


def test_diff_says_what_only_one_side_has(cli):
    assert "Only House has this result" in cli("diff", "house.rules", "blow").out
    assert "Only House has `blow.sore`" in cli("diff", "house.rules", "blow.sore").err
    assert "`luck`" in cli("diff", "house.rules", "total", "luk=1").err
    assert cli("diff", "house.rules", "--plot", "a.svg").status == 2
