"""What a developer is promised of a generated package, on the skirmish rules. Values are worked out from their text."""

import os
import pickle
import random
import subprocess
import sys
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import is_typeddict

import pytest

import rulewright
from oracle.resolvers import compiled, loaded
from rulewright.project import compile_rules
from rulewright.python import emit_package, package_name_fault

EXAMPLES = Path(__file__).parents[1] / "examples"
SKIRMISH, NIGHT_RAID = EXAMPLES / "skirmish.rules", EXAMPLES / "night_raid.rules"

SAMPLE = """
import random, skirmish
from skirmish import explain, odds

assert skirmish.range_penalty(35) == -8
assert skirmish.shooting_skill(skill=14, distance="30 ft", target_posture="kneeling") == 8
assert skirmish.hit_location(9) is skirmish.Location.TORSO
shot = skirmish.shoot(skill=14, rng=random.Random(7))
shot.outcome, shot.injury

trace = explain.shoot(skill=14, rolls=[7, 15, 8, 6])
assert trace.value == ("hit", "arm", 7, None) and "Roll 2d6+1" in str(trace)

injury = odds.shoot(skill=14, of="injury")
injury[0], injury.mean, injury.unresolved
"""


@pytest.fixture(scope="module")
def skirmish():
    return rulewright.load(SKIRMISH)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    for path, text in emit_package(compile_rules(SKIRMISH).require()).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder


def python(code, *flags, given=b"", **options):
    done = subprocess.run(
        [sys.executable, *flags, "-c", code], input=given, capture_output=True, check=False, **options
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_the_sample_runs_on_the_standard_library_alone(built):
    python(SAMPLE, "-S", "-E", "-W", "error", cwd=built)


def test_results_and_errors_of_a_built_package_pickle_across_processes(built):
    made = """
import pickle, sys, skirmish
try:
    skirmish.shoot(skill=14, rolls=[7])
except skirmish.MissingRoll as error:
    values = [skirmish.shoot(skill=14, rolls=[7, 15, 8, 6]), skirmish.test_dice(), skirmish.Figure(3), error]
values += [skirmish.explain.shoot(skill=14, rolls=[17]), skirmish.odds.hit_location()]
sys.stdout.buffer.write(pickle.dumps(values))
"""
    read = """
import pickle, sys
shot, dice, figure, error, trace, odds = pickle.load(sys.stdin.buffer)
import skirmish
assert shot.location is skirmish.Location.ARM and str(dice) == "3d6" and figure.nerve == 3
assert (type(error), error.dice, error.rolls) == (skirmish.MissingRoll, "3d6", [7]) and "3d6" in str(error)
assert trace.value.outcome == "missed" and "17" in str(trace) and odds["head"] * 216 == 10
"""
    python(read, "-S", given=python(made, "-S", cwd=built), cwd=built)


def test_results_pickle_wherever_the_same_rules_are_loaded(skirmish, tmp_path):
    (tmp_path / "skirmish.rules").write_bytes(SKIRMISH.read_bytes())
    code = """
import pickle, sys, rulewright
rules = rulewright.load("skirmish.rules")
assert pickle.load(sys.stdin.buffer).location is rules.Location.ARM
"""
    python(code, given=pickle.dumps(skirmish.shoot(skill=14, rolls=[7, 15, 8, 6])), cwd=tmp_path)


def test_the_same_rules_give_the_same_bytes_under_any_hash_seed():
    code = f"""
import hashlib, random
from oracle.generator import random_program
from oracle.resolvers import compiled
from rulewright.project import compile_rules
from rulewright.python import emit_package
generated = [compiled(repr(random_program(random.Random(seed), 7))) for seed in range(2)]
for rules in [compile_rules({str(NIGHT_RAID)!r}).require(), *generated]:
    for path, text in emit_package(rules).items():
        print(path, hashlib.sha256(text.encode()).hexdigest())
"""
    first, second = (python(code, cwd=EXAMPLES.parent, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first.splitlines() == second.splitlines() != []


def test_the_code_says_where_each_item_came_from(built, skirmish):
    assert "skirmish.rules, line 99" in (built / "skirmish/_rules.py").read_text(encoding="utf-8")
    assert not any(str(EXAMPLES) in path.read_text(encoding="utf-8") for path in built.rglob("*.py"))
    assert "Range" in skirmish.range_penalty.__doc__ and "Each tenfold distance" in skirmish.range_penalty.__doc__
    assert (built / "skirmish/py.typed").exists()


def test_a_rule_set_named_after_a_standard_module_is_refused():
    assert "random" in package_name_fault("random")
    assert package_name_fault("skirmish") is None


def test_the_odds_of_a_shot(skirmish):
    injury = skirmish.odds.shoot(skill=14, of="injury")
    # A hit needs 14 or less (196 throws of 216), then a dodge roll above 8 (160). Any hit does some injury.
    hit = Fraction(196 * 160, 216**2)
    assert (injury[0], injury[1000], injury.unresolved) == (1 - hit, 0, 0)
    assert injury.mean == hit * 8 * Fraction(10 * 3 + 104 * 2 + 102, 216)
    assert sum(skirmish.odds.shoot(skill=14).values()) == 1


def test_results_are_immutable_and_members_are_ordered_text(skirmish):
    shot = skirmish.shoot(skill=14, rolls=[7, 15, 8, 6])
    with pytest.raises(AttributeError):
        shot.injury = 0
    head, torso, arm, leg = skirmish.Location
    assert isinstance(torso, StrEnum) and torso == "torso" and {"torso": 1}[torso] == 1
    assert sorted([leg, arm, head, torso]) == [head, torso, arm, leg] and torso < arm and head < "arm"


def test_parameters_go_by_position_or_name(skirmish):
    assert skirmish.burst_hits(3, 2) == skirmish.burst_hits(3, margin=2) == skirmish.burst_hits(margin=2, rounds=3) == 2
    assert skirmish.wounding("arm", type="cutting") == Fraction(3, 2)
    assert is_typeddict(skirmish.Facts) and {"skill", "squad"} <= skirmish.Facts.__optional_keys__


@pytest.mark.parametrize("module", ["", "explain", "odds"])
def test_where_a_parameter_is_a_fact_position_wins(skirmish, module):
    penalty = getattr(skirmish, module, skirmish).range_penalty
    value = {"": lambda got: got, "explain": lambda got: got.value, "odds": lambda got: got.mean}[module]
    assert [value(got) for got in (penalty(), penalty(distance=10), penalty(35, distance=10))] == [0, -4, -8]


def test_a_roll_table_called_with_no_total_rolls(skirmish):
    assert skirmish.hit_location(rolls=[4]) == skirmish.hit_location(total=4) == "head"
    assert skirmish.fumble(rolls=[4, 3]) == ("The weapon lands 3 yd away.", 2)


def test_one_situation_serves_every_rule(skirmish):
    situation = {"skill": 12, "distance": 10, "armor": 2, "smoke": True, "rng": random.Random(1), "rolls": [18, 1]}
    assert skirmish.dodge_score(**situation) == 8
    assert skirmish.range_penalty(**situation) == -4
    assert skirmish.shoot(**situation).mishap == "The weapon jams."
    assert skirmish.odds.dodge_score(**situation)[8] == 1
    assert situation["rolls"] == [18, 1]


def test_odds_go_on_from_the_dice_that_are_given(skirmish):
    assert dict(skirmish.odds.hit_location(rolls=[4])) == {"head": 1}
    # After a hit, only the dodge is left to decide it: 3d6 shows 8 or less 56 times in 216.
    assert skirmish.odds.shoot(skill=14, rolls=[7], of="outcome")["hit"] == Fraction(160, 216)
    with pytest.raises(skirmish.FactError, match="every throw.*rng"):
        skirmish.odds.hit_location(rng=random.Random(1))


def test_a_variant_is_a_drop_in_for_its_base(skirmish):
    night = rulewright.load(NIGHT_RAID)
    assert set(skirmish.__all__) <= set(night.__all__)
    facts = {"skill": 14, "target_posture": skirmish.Posture.STANDING, "damage": skirmish.test_dice()}
    shot = night.shoot(**facts, squad=[skirmish.Figure(3)], rolls=[7, 15, 6, 6])
    assert (shot.outcome, shot.location, shot.injury, shot.bleeding) == ("hit", "head", 18, True)
    trace = str(night.explain.shoot(skill=14, raining=True, rolls=[7, 15, 6, 6]))
    assert "Rain: -2" in trace and "Night raid" in trace and "p15" in trace
    assert rulewright.load(SKIRMISH, [NIGHT_RAID]).dodge_score() == 7


def test_rolls_are_used_first_and_then_rng(skirmish):
    class Highest:
        def random(self):
            return 0.999999

    assert skirmish.shoot(skill=14, rolls=[7], rng=Highest()) == ("hit", "leg", 13, None)
    assert skirmish.shoot(skill=14, rolls=iter([17, 1, 99])).outcome == "missed"


def test_the_same_seed_gives_the_same_result_with_or_without_a_trace(skirmish):
    for seed in range(50):
        facts = {"skill": 12, "squad": [{"nerve": 2}, {"nerve": 3, "in_cover": True}]}
        for name, arguments in (("shoot", ()), ("empty_the_gun", (20,)), ("squad_test", ())):
            plain = getattr(skirmish, name)(*arguments, **facts, rng=random.Random(seed))
            assert plain == getattr(skirmish.explain, name)(*arguments, **facts, rng=random.Random(seed)).value


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"darkness": 11}, ["darkness", "11", "0 to 10"]),
        ({"skill": 1.5}, ["skill", "1.5", "whole"]),
        ({"skill": True}, ["skill", "True"]),
        ({"skill": None}, ["skill", "None"]),
        ({"smoke": 1}, ["smoke", "yes or no"]),
        ({"distance": "3 lb"}, ["distance", "3 lb", "yards"]),
        ({"distance": float("nan")}, ["distance", "nan"]),
        ({"damage": "2d0"}, ["damage", "2d0"]),
        ({"target_posture": "kneling"}, ["target_posture", "kneling", "standing, kneeling, lying_down"]),
        ({"squad": [{"nerve": 7}]}, ["squad", "nerve", "7", "1 to 6"]),
        ({"squad": [{"in_cover": True}]}, ["nerve", "needed"]),
        ({"darknes": 1}, ["darknes", "Did you mean darkness?"]),
    ],
)
def test_inputs_are_checked(skirmish, facts, words):
    for module in (skirmish, skirmish.explain, skirmish.odds):
        with pytest.raises(skirmish.FactError) as caught:
            module.shoot(**{"skill": 10} | facts)
        assert isinstance(caught.value, ValueError)
        assert [word for word in words if word not in str(caught.value)] == []


def test_arguments_and_rolls_are_checked(skirmish):
    with pytest.raises(skirmish.FactError, match="rounds.*1 to 3.*4"):
        skirmish.burst_hits(4, 0)
    with pytest.raises(skirmish.FactError, match="19.*3d6"):
        skirmish.shoot(skill=10, rolls=[19])
    with pytest.raises(skirmish.FactError, match="Did you mean injury"):
        skirmish.odds.shoot(skill=10, of="injry")


def test_a_bot_can_ask_for_what_is_missing_without_rolling_again(skirmish):
    with pytest.raises(skirmish.MissingFact) as fact:
        skirmish.shoot(rolls=[9])
    assert (fact.value.name, fact.value.rolls) == ("skill", [9]) and isinstance(fact.value, skirmish.FactError)
    with pytest.raises(skirmish.MissingRoll) as roll:
        skirmish.shoot(skill=14, rolls=[9, 15, 8])
    assert (roll.value.dice, roll.value.purpose, roll.value.rolls) == ("2d6", "Damage", [9, 15, 8])
    with pytest.raises(skirmish.MissingFact) as seeded:
        skirmish.shoot(rng=random.Random(3))
    assert skirmish.shoot(skill=0, rolls=seeded.value.rolls).outcome == "missed"


def test_every_failure_is_a_rule_error(skirmish):
    with pytest.raises(skirmish.Forbidden) as caught:
        skirmish.shoot(skill=12, distance="2 miles")
    assert list(caught.value.reasons) == ["The target is out of range"]
    errors = (skirmish.FactError, skirmish.MissingFact, skirmish.MissingRoll, skirmish.Forbidden, skirmish.LimitError)
    assert all(issubclass(error, skirmish.RuleError) for error in errors)
    with pytest.raises(skirmish.RuleError, match="(?i)hit location.*2"):
        skirmish.hit_location(2)


def test_values_as_python_sees_them():
    game = loaded("""
        record Pack:
          load: pounds
          full: yes/no = no
        fact rate: number = 1
        fact pack: Pack = Pack(load: 1 lb)
        fact harm: dice = 1d6
        rule tripled = rate * 3
        rule halves = (1/2 + rate / 2) * 2 rounded down
        rule none = nth((1, 2), 3)
        rule several = (1, 2)
        rule reach = 2 yd
        rule weaker = harm - 2
        rule carried = pack.load
        """)
    assert game.tripled(rate=0.1) == Fraction(3, 10)
    assert type(game.halves()) is int and game.none() is None and game.several() == (1, 2)
    assert (game.reach().amount, game.reach().unit, game.reach().to("ft").amount) == (2, "yd", 6)
    assert str(game.weaker()) == "1d6-2" and str(game.weaker(harm="2d8+2")) == "2d8"
    assert game.carried(pack={"load": "8 oz"}).amount == Fraction(1, 2)
    assert game.carried(pack=game.Pack(load=3)).amount == game.carried(pack=game.Pack(game.carried(), True)).amount * 3


def test_several_rule_sets_of_one_name_can_be_loaded_at_once():
    one, two = loaded("rule it = 1"), loaded("rule it = 2")
    assert (one.it(), two.it(), one.explain.it().value, two.odds.it()[2]) == (1, 2, 1, 1)


def test_load_raises_the_diagnostics(tmp_path):
    (tmp_path / "bad.rules").write_text("rule it = nonsense\n")
    with pytest.raises(rulewright.CompileError) as caught:
        rulewright.load(tmp_path / "bad.rules")
    assert [found.code for found in caught.value.diagnostics] == ["unknown-name"]


def test_no_file_is_written_outside_the_package():
    files = emit_package(compiled('ruleset game "../../evil"\nrule it "../x" [../p] = 1'))
    assert all(path == "pyproject.toml" or path.startswith("game/") and ".." not in path for path in files)
