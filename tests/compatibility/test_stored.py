"""Files and calls that the first release took give the same results. Each is worked out by hand from `stored/`."""

import json
import pickle
import shlex
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest

import rulewright
from commands import rulewright_command
from compatibility.surface import STORED

RESULTS = {
    # 14, less 2 for 10 yards, less 2 for the kneeling target, which is lower than the crowd's 1.
    "raid.rules to_hit --facts archer.toml": 10,
    # 11, less 3 + 4 held at 6, less 4 for the lying target.
    "raid.rules to_hit --facts smoke.json": 1,
    "raid.rules to_hit skill=20 luck=1": 16,
    # Two hits: (4 + 1 - 2) × 2 on the head, and (6 + 1 - 2) × ½ on a limb, rounded down.
    "raid.rules volley --facts archer.toml --rolls 10,1,4,3,6,6": {"injury": 8, "hits": 2},
    "raid.rules armor_worn --facts archer.toml": 7,
    "raid.rules loot coins=25 --facts archer.toml": 3,
    "raid.rules loot coins=-3": -5,
    "raid.rules worst --facts archer.toml": "flesh",
    "raid.rules march move=2 distance=10": {"turns": 4},
    "raid.rules penalty distance=60ft": -2,
    "raid.rules location total=9": {"place": "Limb", "factor": "1/2"},
    "raid.rules severity injury=7": "grave",
    "raid.rules healing 'wound=Flesh wound' rested=y": 3,
    "raid.rules healing wound=grave rested=yes": 10,
    "raid.rules burst rounds=3 margin=2": 2,
    "raid.rules price item=SPEAR": 1200,
    "raid.rules price item=sling": None,
    "raid.rules successes n=3 --rolls 5,2,6": 2,
    "raid.rules oddities --rolls 23,-2,100,8": 129,
    "raid.rules gap": "5 yd",
    "raid.rules weapon --facts smoke.json": "2d6+1d4+1",
    "raid.rules pass.count step=3": 7,
    "raid.rules shout --facts windows.toml": 'Zoë is scratch, "{ha}"',
    "raid.rules shout --facts wide.json wounds=grave": 'Zoë is grave, "{ha}"',
    "windows.rules sword": "Épée",
    "wide.rules sword": "Épée",
    # 14, less 1 for the new row of 10 yards, 1 for rain and 2 for the kneeling target.
    "harsh.rules to_hit --facts archer.toml": 10,
    "harsh.rules location total=3": {"place": "Body", "factor": 3},
    "harsh.rules volley shots=1 skill=12 --rolls 11,3,2": {"injury": 6, "hits": 1, "bleeding": True},
    "harsh.rules loot coins=2": 4,
    "raid.rules to_hit skill=10 smoke=yes --with harsh.rules --with calm.rules": 10,
}


@pytest.fixture(autouse=True)
def among_the_stored_files(monkeypatch):
    monkeypatch.chdir(STORED)


@pytest.fixture
def raid():
    return rulewright.load("raid.rules")


@pytest.mark.parametrize("command", RESULTS)
def test_a_result(command):
    assert json.loads(rulewright_command("run", *shlex.split(command), "--json"))["value"] == RESULTS[command]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("test raid.rules", 0),
        ("check mistaken.rules", 1),
        ("run raid.rules to_hit", 1),
        ("run raid.rules to_hit skill=9 darkness=10", 1),
        ("run raid.rules", 2),
    ],
)
def test_an_exit_status(command, status):
    rulewright_command(*command.split(), status=status)


def test_values_in_python(raid):
    assert raid.to_hit(skill="12", target={"armor": 0, "posture": "Lying down"}, distance=6) == 6
    assert raid.loot(10, share=0.25) == raid.loot(coins=10, share=Decimal("0.3")) == 3
    assert raid.location(5) == raid.LocationRow(place="Limb", factor=Fraction(1, 2))
    assert raid.pass_(3, class_=2).count_ == 8
    worst = raid.worst(wounds="scratch, flesh")
    assert worst == "flesh" and worst.spelling == "Flesh wound" and raid.Wound.SCRATCH < worst < raid.Wound.GRAVE
    gap = raid.gap(target=raid.Figure(armor=0))
    assert isinstance(gap, raid.Quantity) and (gap.amount, gap.unit, gap.to("ft").amount) == (5, "yd", 15)
    dice = raid.weapon(bow="2d4+1")
    assert isinstance(dice, raid.Dice)
    assert (dice.count, dice.sides, dice.bonus, dice.minimum, dice.maximum) == (3, 4, 1, 4, 13)
    assert pickle.loads(pickle.dumps(raid.volley(skill=12, rolls=[13]))) == (0, 0)
    assert raid.successes(2, rolls=[6], rng=Random(1)) in (1, 2)
    assert rulewright.load("raid.rules", variants=["calm.rules"]).to_hit(skill=10) == 13


def test_a_trace(raid):
    trace = raid.explain.volley(1, skill=12, rolls=[9, 1, 4])
    assert (trace.value, trace.rolls) == ((8, 1), [9, 1, 4])
    assert trace.as_json()["value"] == {"injury": 8, "hits": 1} and "Skill" in str(trace)
    [skill] = [entry for top in trace.entries for entry in top.walk() if entry.label == "Skill"]
    assert (skill.kind, skill.value, skill.page, list(skill.entries)) == ("line", 12, "p3", [])
    assert not skill.variant and not skill.detail


def test_odds(raid):
    odds = raid.odds.successes(2, budget=10_000)
    assert dict(odds) == {0: Fraction(4, 9), 1: Fraction(4, 9), 2: Fraction(1, 9)}
    assert (odds.mean, odds.at_least(1), odds[7]) == (Fraction(2, 3), Fraction(5, 9), 0)
    assert odds.is_numeric and odds.unresolved == 0
    assert raid.odds.volley(1, skill=10, of="hits")[1] == Fraction(1, 2)
    assert raid.odds.volley(1, skill=10, of=("hits", "injury"))[0, 0] == Fraction(1, 2)


def test_errors(raid):
    with pytest.raises(raid.Forbidden) as refused:
        raid.to_hit(darkness=10, distance="1 mile")
    assert refused.value.reasons == ("In range", "Can see")
    with pytest.raises(raid.MissingFact) as fact:
        raid.volley(rolls=[9])
    assert (fact.value.name, fact.value.title, list(fact.value.rolls)) == ("skill", "Weapon skill", [9])
    assert fact.value.allowed
    with pytest.raises(raid.MissingRoll) as roll:
        raid.explain.volley(skill=12, rolls=[9])
    assert (str(roll.value.dice), list(roll.value.rolls)) == ("1d6", [9]) and roll.value.purpose
    assert hasattr(roll.value, "during")
    with pytest.raises(raid.FactError):
        raid.to_hit(skill=12, darkness=11)
    with pytest.raises(raid.LimitError):
        raid.successes(10_001)
    with pytest.raises(rulewright.CompileError) as mistaken:
        rulewright.load("mistaken.rules")
    [found] = mistaken.value.diagnostics
    assert isinstance(found, rulewright.Diagnostic) and found.file.endswith("mistaken.rules")
    assert (found.severity, found.code, found.line, found.column) == ("error", "unknown-name", 1, 10)
    assert found.message and isinstance(found.hint, str)


def test_a_built_package_needs_only_the_standard_library(tmp_path):
    rulewright_command("build", "raid.rules", "-o", tmp_path)
    assert {"pyproject.toml", "raid", "reference.md", "raid.pdf"} <= {path.name for path in tmp_path.glob("raid/*")}
    program = "import raid; from raid import explain, odds; print(raid.loot(2), explain.loot(2).value, odds.loot(2)[3])"
    assert subprocess.check_output([sys.executable, "-ES", "-c", program], cwd=tmp_path / "raid") == b"3 3 1\n"
