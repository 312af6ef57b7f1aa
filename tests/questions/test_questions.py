"""A designer's questions, against a count of every throw."""

import csv
import io
import json
from fractions import Fraction
from itertools import product

import pytest

import rulewright
from commands import rulewright_command
from rulewright.play import InputError
from rulewright.reports.odds.words import one_in

DUEL = """
choice Maneuver:
  | maneuver | bonus | extra |
  | Attack   | 0     | 0     |
  | Careful  | +2    | -1    |
  | Wild     | -3    | +3    |
  | Wait     | 0     | 0     |
record Man:
  armor: 0 to 4 = 1
fact skill: whole
fact maneuver: Maneuver = attack
fact smoke = no
fact distance: 0 yd or more = 5 yd
fact foe: Man = Man()
rule smoke_penalty = -4
rule twice = 2 * smoke_penalty
table loot, weighted:
  | weight  | coins |
  | {rare}  | 9     |
  | 3       | 0     |
rule rare = 1
modifier to_hit:
  require maneuver is not wait else "Waiting is no attack"
  "Skill": skill
  "Maneuver": maneuver.bonus
  "Smoke": smoke_penalty when smoke
  "Far": -2 when distance > 20 yd
rule shoot:
  result hit = no
  result injury = 0
  if roll 3d6 <= to_hit:
    hit = yes
    injury = roll 1d6 + maneuver.extra - foe.armor but at least 0
rule volley(shots: 1 or more):
  result hits = 0
  repeat shots times:
    if shoot.hit: hits = hits + 1
"""
FOG = """
variant fog of duel
fact goggles = no
change to_hit:
  add "Fog": -3 when smoke and distance > 37 yd and maneuver is wild and not goggles
rule asked "In fog", question = shoot(skill: 18, smoke: yes, distance: 40 yd, maneuver: wild, goggles: no).hit
"""
MANEUVERS = {"attack": (0, 0), "careful": (2, -1), "wild": (-3, 3)}


def hits(target):
    return Fraction(sum(sum(dice) <= target for dice in product(range(1, 7), repeat=3)), 216)


def injury(skill, maneuver="attack", armor=1):
    bonus, extra = MANEUVERS[maneuver]
    return hits(skill + bonus) * Fraction(sum(max(0, die + extra - armor) for die in range(1, 7)), 6)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"duel.rules": DUEL, "fog.rules": FOG, "ann.toml": "armor = 0", "bob.toml": "armor = 3"}.items():
        (tmp_path / name).write_text(text)


def asked(*words, command="odds", source="duel.rules"):
    return [json.loads(line) for line in rulewright_command(command, source, *words, "--json").splitlines()]


def chance(point):
    return sum(Fraction(each["probability"]) for each in point["outcomes"] if each["value"] is True)


@pytest.mark.parametrize(
    ("question", "words", "expected"),
    [
        ("shoot.injury >= 4", [], hits(12) / 3),
        ("shoot.hit and shoot.injury = 0", [], hits(12) / 6),
        ("shoot.injury - shoot.injury = 0", [], 1),
        ("shoot.hit and shoot(smoke: yes).hit", [], hits(12) * hits(8)),
        ("volley.hits = 2", ["shots=2"], hits(12) ** 2),
        ("shoot.injury=5", [], hits(12) / 6),
        ("shoot.hit", ["smoke=yes", "smoke_penalty=-1"], hits(11)),
        ("roll 1d6 + twice > 0", ["smoke_penalty=-1"], Fraction(2, 3)),
        ("roll loot = 9", ["rare=5"], Fraction(5, 8)),
    ],
)
def test_a_question_is_any_expression_and_a_named_number_can_be_set(question, words, expected):
    (point,) = asked(question, "skill=12", *words)
    assert chance(point) == expected


@pytest.mark.parametrize(
    ("word", "key", "values"),
    [
        ("distance=10,30", "distance", ["10 yd", "30 yd"]),
        ("distance=1,000", "distance", ["1000 yd"]),
        ("distance=1,000..1,001", "distance", ["1000 yd", "1001 yd"]),
        ("distance=1,5..6", "distance", ["1 yd", "5 yd", "6 yd"]),
        ("maneuver=..", "maneuver", ["attack", "careful", "wild", "wait"]),
        ("foe=@ann.toml,@bob.toml", "foe", [{"armor": 0}, {"armor": 3}]),
        ("smoke_penalty=-1,-2", "smoke_penalty", [-1, -2]),
    ],
)
def test_a_sweep_may_list_its_values(word, key, values):
    found = [point["facts"][key] for point in asked("shoot.hit", "skill=12", word)]
    assert [each.replace(",", "") if isinstance(each, str) else each for each in found] == values


def test_a_table_for_a_spreadsheet():
    text = rulewright_command("odds", "duel.rules", "shoot.injury", "skill=10,12", "--csv")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [float(row["mean"]) for row in rows] == pytest.approx([injury(10), injury(12)])
    assert float(rows[0]["5"]) == pytest.approx(hits(10) / 6)


@pytest.mark.parametrize(("odds", "said"), [(216, "1 in 216"), (5_321, "1 in 5,300"), (46_656, "1 in 47,000")])
def test_a_tiny_chance_reads_as_one_in_so_many(odds, said):
    assert one_in(Fraction(1, odds)) == said
    assert "1 in 216" in rulewright_command("odds", "duel.rules", "roll 3d6 = 18")


@pytest.mark.parametrize("flag", ["--best", "--worst"])
def test_the_points_are_ranked_and_a_refused_one_is_set_aside(flag):
    (found,) = asked("shoot.injury", "skill=12", "maneuver=..", flag)
    expected = sorted(((injury(12, name), name) for name in MANEUVERS), reverse=flag == "--best")
    assert [(Fraction(each["value"]), each["point"]["maneuver"]) for each in found["ranked"]] == expected
    assert [each["forbidden"] for each in found["set_aside"]] == [["Waiting is no attack"]]


def test_a_tactics_card_joins_its_runs():
    found = rulewright.best("duel.rules", "shoot.injury", {"maneuver": ".."}, by={"skill": range(6, 19)}).as_json()
    card = {int(value): run["choice"]["maneuver"] for run in found["runs"] for value in run["values"]}
    assert card == {skill: max(MANEUVERS, key=lambda name: injury(skill, name)) for skill in range(6, 19)}
    assert len(found["runs"]) == 3


@pytest.mark.parametrize(
    ("sweep", "aim", "nearest", "is_reached"),
    [
        ("3..25", "65%", [11, None, 12], True),
        ("25..3", "0.5", [9, 10, 11], True),
        ("3..9", "65%", [9, None, None], False),
        ("14..25", "100%", [17, 18, None], True),
    ],
)
def test_aiming_gives_the_nearest_on_each_side(sweep, aim, nearest, is_reached):
    (found,) = asked("shoot.hit", f"skill={sweep}", "--aim", aim)
    assert [found[side] and found[side]["facts"]["skill"] for side in ("below", "exactly", "above")] == nearest
    assert found["reached"] is is_reached


def test_what_matters_is_ranked_by_its_effect(tmp_path):
    (found,) = asked("shoot.injury", "skill=12", "--matters", "--plot", "chart.svg")
    means = [injury(12, name) for name in MANEUVERS]
    effects = {
        "skill": injury(13) - injury(11),
        "smoke": injury(12) - injury(8),
        "foe.armor": injury(12, armor=0) - injury(12, armor=2),
        "maneuver": max(means) - min(means),
    }
    ranked = [(each["key"], Fraction(each["effect"])) for each in found["ranked"]]
    assert ranked == sorted(effects.items(), key=lambda pair: -pair[1]) and found["no_effect"] == ["distance"]
    assert "foe.armor" in (tmp_path / "chart.svg").read_text()


def test_a_bite_is_found_behind_three_facts_and_can_be_played_again():
    (found,) = asked("shoot.hit", "--where", command="diff", source="fog.rules")
    simplest = found["simplest"]["situation"]
    assert {key: simplest[key] for key in simplest.keys() - {"skill"}} == {
        "smoke": "yes",
        "distance": "38",
        "maneuver": "wild",
    }
    for bite in found["most"]:
        target = int(bite["situation"]["skill"]) - 3 - 4 - 2
        assert Fraction(bite["size"]) == hits(target) - hits(target - 3)
    assert Fraction(found["most"][0]["size"]) >= hits(9) - hits(6)


def test_a_search_that_finds_nothing_says_how_hard_it_looked():
    found = rulewright.where("fog.rules", "shoot.hit", {"smoke": "no", "skill": 12, "foe": "@ann.toml"})
    assert found.as_json()["simplest"] is None
    assert f"No difference was found in {found.as_json()['tries']} situations" in str(found)


def test_a_number_that_the_variant_writes_is_tuned_in_the_variant_alone(tmp_path):
    (tmp_path / "mild.rules").write_text("variant mild of duel\nreplace rule smoke_penalty = -2\n")
    (point,) = asked("shoot.hit", "skill=12", "smoke=yes", "smoke_penalty=-1", command="diff", source="mild.rules")
    assert (chance(point["base"]), chance(point["variant"])) == (hits(8), hits(11))


def test_a_sheet_of_changes_closes_with_its_questions(tmp_path):
    rulewright_command("sheet", "fog.rules", "--changes", "-o", "fog.md")
    assert (hits(9), hits(6)) == (Fraction(81, 216), Fraction(20, 216))
    assert (tmp_path / "fog.md").read_text().endswith("| In fog | 37.5% | 9.3% | −28.2% |\n")


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda: rulewright.odds("duel.rules", "shoot.injry > 3"), "Did you mean `injury`?"),
        (lambda: rulewright.odds("duel.rules", "shoot.injury >"), "missing after `>`"),
        (lambda: rulewright.odds("duel.rules", "shoot.hit", {"skill": ".."}), "Give both ends"),
        (lambda: rulewright.best("duel.rules", "shoot.hit", {"skill": 3}), "Sweep a fact"),
        (lambda: rulewright.best("duel.rules", "shoot", {"skill": "3..4"}), "`shoot.hit`"),
        (lambda: rulewright.best("duel.rules", "shoot.hit", {}, by={"skill": "3..4"}), "two sweeps"),
        (lambda: rulewright.aim("duel.rules", "shoot.hit", {"skill": "3..4"}, at=65), "write 65%"),
        (lambda: rulewright.aim("duel.rules", "shoot.injury", {"skill": "3..4"}, at="65%"), "Aim at a mean"),
        (lambda: rulewright.matters("duel.rules", "shoot.hit", {"skill": "3..4"}), "one value"),
        (lambda: rulewright.where("duel.rules", "shoot.hit"), "nothing to compare"),
    ],
)
def test_a_slip_is_explained(ask, said):
    with pytest.raises(InputError) as raised:
        ask()
    assert said in f"{raised.value} {raised.value.hint}"
