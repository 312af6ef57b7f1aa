"""What the examples of gurps3e cannot say: which facts are asked for, whole fights, and odd situations."""

import random
import subprocess
import sys
import tomllib

import pytest

import rulewright
from rulewright import model
from rulewright.base.bundled import RULES
from rulewright.project import compile_rules

CHARACTERS = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((RULES / "gurps3e" / "characters").glob("*.toml"))
}
DICE = ["0", "3", "1d6-5", "1d6", "2d6+1", "1d6+1d4", "4d6kh3"]


@pytest.fixture(scope="module")
def pack():
    return rulewright.load("gurps3e")


def any_value(rules, kind, rng):
    if kind.optional and rng.random() < 0.2:
        return None
    if kind.kind == "choice":
        return rng.choice([member.name for member in rules.choices[kind.name].members])
    if kind.kind == "record":
        fields = [field for field in rules.records[kind.name].fields if rng.random() < 0.25]
        start = rng.choice(list(CHARACTERS.values())) if kind.name == "fighter" and rng.random() < 0.8 else {}
        return start | {field.name: any_value(rules, field.type, rng) for field in fields}
    if kind.kind == "list":
        return [any_value(rules, kind.items, rng) for _ in range(rng.randrange(3))]
    if kind.is_numeric:
        number = rng.choice([-30, -1, 0, 0, 1, 1, 2, 3, 5, 9, 12, 14, 21, 300])
        number = number if kind.low is None else max(number, kind.low)
        return number if kind.high is None else min(number, kind.high)
    return rng.choice({"dice": DICE, "text": ["Name"]}.get(kind.kind, [True, False]))


def any_situation(rules, item, rng):
    facts = {"skill": 14, "damage": "1d6+1"} if rng.random() < 0.7 else {}
    names = sorted(rules.usage.of_item(item.key).facts)
    names = rng.sample(names, min(len(names), rng.randrange(7))) + [n for n in ("attacker", "defender") if n in names]
    facts |= {name: any_value(rules, rules.facts[name].type, rng) for name in names}
    parameters = [slot for slot in item.parameters if slot.name != "total" or not isinstance(item, model.Table)]
    return facts | {slot.name: any_value(rules, slot.type, rng) for slot in parameters}


def test_any_situation_gives_a_result_or_a_refusal_or_asks_for_a_fact(pack):
    rules, rng, faults = compile_rules("gurps3e").require(), random.Random(3), {}
    for item in rules.items.values():
        for _ in range(150 if item.key in ("attack", "fire", "fight", "take_turn") else 12):
            situation = any_situation(rules, item, rng)
            try:
                getattr(pack, item.key)(**situation, rng=rng)
            except (pack.Forbidden, pack.MissingFact):
                pass
            except pack.RuleError as error:
                faults[item.key] = str(error), situation
    assert faults == {}


@pytest.mark.parametrize(
    ("rule", "facts", "name"),
    [
        ("attack", {}, "skill"),
        ("attack", {"attacker": {"st": 12}}, "skill"),
        ("attack", {"skill": 14}, "damage"),
        ("attack", {"skill": 14, "defense": "parry"}, "target_weapon_skill"),
        ("attack", {"skill": 14, "defender": {"shield": "small"}}, "target_shield_pd"),
        ("active_defense", {"defense": "dodge", "target_shield": "large"}, "target_shield_pd"),
        ("pin", {}, "weight"),
        ("fight", {"attacker": CHARACTERS["guard"]}, "target_weapon_skill"),
    ],
)
def test_what_is_missing_is_asked_for_by_name(pack, rule, facts, name):
    with pytest.raises(pack.MissingFact) as missing:
        getattr(pack, rule)(**facts, rolls=[10, 15, 3])
    assert missing.value.name == name


def test_a_fight_reads_every_fact_of_a_fighter_from_that_fighter():
    """Roles swap, so a fact that `turn_of` did not set would be one fighter's value on both sides."""
    rules = compile_rules("gurps3e").require()
    of_a_fighter = {
        name for name, fact in rules.facts.items() if {"attacker", "defender"} & set(rules.usage.of(fact.default).facts)
    }
    shared = {"thrusting", "handy_weapon", "target_sees_attacker"}
    shared |= {name for name in of_a_fighter if name.endswith("_armor") and name.startswith("target_")}
    assert (of_a_fighter & set(rules.usage.of_item("turn_of").facts)) <= shared


@pytest.mark.parametrize("first", CHARACTERS)
def test_the_characters_fight_to_a_finish(pack, first):
    rng = random.Random(1)
    for second in CHARACTERS.values():
        sides = {"attacker": CHARACTERS[first], "defender": second}
        fights = [pack.fight(**sides, distance=15, random_location=True, rng=rng) for _ in range(20)]
        assert sum(fight.winner == "nobody" for fight in fights) <= 2


@pytest.mark.parametrize(
    ("facts", "shown"),
    [
        ("attacker=@guard defender=@guard", ["Start from 13", "Start from 4", "score:** 6", "Start from 6", "1d6+2 +"]),
        ("attacker=@brute defender=@brute", ["Start from 13", "Start from 5", "Start from 6", "2d6+3 +"]),
        ("skill=14", ["Start from 14", "Start from Move"]),
    ],
)
def test_a_fighters_screen_has_his_own_numbers(facts, shown, tmp_path):
    command = [sys.executable, "-m", "rulewright", "sheet", "gurps3e", *facts.split(), "-o", tmp_path / "own.md"]
    subprocess.run(command, check=True, capture_output=True)
    text = (tmp_path / "own.md").read_text(encoding="utf-8")
    assert [each for each in shown if each not in text] == []
