"""What the examples of gurps4e cannot hold: ready-made fighters, the variants in a fight, the screen, and a fuzz."""

import random
import subprocess
import sys
import tomllib
from collections import Counter
from fractions import Fraction

import pypdf
import pytest

import rulewright
from rulewright import model
from rulewright.base.bundled import RULES
from rulewright.project import compile_rules

FIGHTERS = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((RULES / "gurps4e" / "characters").glob("*.toml"))
}


@pytest.fixture(scope="module")
def gurps():
    return rulewright.load("gurps4e")


def fights(package, one, other, count=20, **facts):
    sides = {"attacker": FIGHTERS[one], "defender": FIGHTERS[other]}
    return [package.full_fight(**sides, **facts, rng=random.Random(seed)) for seed in range(count)]


def test_a_missing_score_is_asked_for_by_its_own_name(gurps):
    for facts, name in [({}, "skill"), ({"attacker": {"st": 12}}, "skill"), ({"skill": 12}, "damage")]:
        with pytest.raises(gurps.MissingFact) as error:
            gurps.attack(**facts, rolls=[10, 12, 3])
        assert error.value.name == name


def test_every_pair_of_fighters_fights_to_an_end(gurps):
    for one in FIGHTERS:
        for other in FIGHTERS:
            for bout in fights(gurps, one, other, 5, distance=20, random_location=True):
                standing = [gurps.in_the_fight(side) for side in (bout.attacker, bout.defender)]
                assert (bout.winner == "first_fighter") == (standing == [True, False])
                assert (bout.winner == "second_fighter") == (standing == [False, True])


def test_distance_helps_the_archer(gurps):
    near, far = (Counter(bout.winner for bout in fights(gurps, "archer", "brute", 80, distance=d)) for d in (0, 40))
    assert far["first_fighter"] > near["first_fighter"]


def test_a_score_given_by_itself_stays_with_its_side(gurps):
    flat = fights(gurps, "guard", "duelist", skill=18, target_dr=3, target_current_hp=8)
    sides = {"attacker": FIGHTERS["guard"] | {"skill": 18}, "defender": FIGHTERS["duelist"] | {"dr": 3, "injury": 3}}
    assert flat == [gurps.full_fight(**sides, rng=random.Random(seed)) for seed in range(20)]


@pytest.mark.parametrize("variant", ["gurps4e_bands_and_armor", "gurps4e_overhead_smash"])
def test_a_variant_reaches_the_fight(gurps, variant):
    pair = ("archer", "guard") if "bands" in variant else ("brute", "guard")
    base, changed = (fights(package, *pair, distance=30) for package in (gurps, rulewright.load(variant)))
    assert [bout.turns for bout in base] != [bout.turns for bout in changed]


def printed(path, *facts):
    subprocess.run([sys.executable, "-m", "rulewright", "sheet", "gurps4e", *facts, "-o", str(path)], check=True)
    return path


def test_the_screen_fits_six_pages_without_small_type(tmp_path):
    pages, sizes = pypdf.PdfReader(printed(tmp_path / "screen.pdf")).pages, Counter()
    for page in pages:
        page.extract_text(visitor_text=lambda text, _, __, ___, size: sizes.update({round(size, 1): len(text)}))
    assert len(pages) <= 6 and sizes.most_common(1)[0][0] >= 8.6


@pytest.mark.parametrize("name", FIGHTERS)
def test_a_fighters_screen_has_their_skill_and_damage(tmp_path, name):
    text = printed(tmp_path / "own.md", f"attacker=@{name}", f"defender=@{name}").read_text(encoding="utf-8")
    fighter = FIGHTERS[name]
    assert f"Start from {fighter['skill']} (skill)" in text
    assert "{damage}, {damage_type}".format(**fighter["weapon"]) in text


def any_value(rules, type, rng):
    if type.optional and rng.random() < 0.2:
        return None
    if type.kind == "choice":
        return rng.choice(rules.choices[type.name].members).name
    if type.kind == "record":
        fields = rules.records[type.name].fields
        return {f.name: any_value(rules, f.type, rng) for f in fields if f.default is None or rng.random() < 0.3}
    if type.kind == "list":
        return [any_value(rules, type.item, rng) for _ in range(rng.randrange(3))]
    if type.is_numeric:
        numbers = [-100, -3, -1, 0, 0, 1, 1, 2, 3, 5, 10, 12, 14, 30, 500]
        return rng.choice(numbers if type.kind == "whole" else [*numbers, Fraction(1, 3)])
    return rng.choice(
        {"dice": ["1d6", "2d6+1", "1d6-6", "3d4", 0, -2, 40], "text": ["", "x"]}.get(type.kind, [True, False])
    )


def any_call(rules, item, rng):
    reads = sorted(name for name in rules.usage.of_item(item.key).facts if name in rules.facts)
    names = rng.sample(reads, min(len(reads), rng.randrange(7)))
    facts = {"skill": 14, "damage": "2d6"} | {name: any_value(rules, rules.facts[name].type, rng) for name in names}
    rolls_its_total = isinstance(item, model.Table) and item.dice is not None
    slots = [slot for slot in item.parameters if slot.name != "total" or not rolls_its_total]
    return facts | {slot.name: any_value(rules, slot.type, rng) for slot in slots}


def test_no_situation_ends_in_an_error_of_the_rules(gurps):
    rules, rng = compile_rules("gurps4e").require(), random.Random(4)
    for item in rules.items.values():
        for _ in range(30 if isinstance(item, model.Procedure) else 5):
            call = any_call(rules, item, rng)
            try:
                getattr(gurps, item.name)(**call, rng=rng)
            except (gurps.Forbidden, gurps.FactError):
                pass
            except gurps.RuleError as error:
                pytest.fail(f"{item.name}({call}): {error}")
