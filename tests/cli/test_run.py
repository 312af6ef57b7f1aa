import io
import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
SKIRMISH, NIGHT_RAID = EXAMPLES / "skirmish.rules", EXAMPLES / "night_raid.rules"
HIT = {"outcome": "hit", "location": "arm", "injury": 7, "mishap": None}


@pytest.fixture
def typed(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def test_a_trace_shows_each_roll_line_and_row(cli):
    ran = cli("run", SKIRMISH, "shoot", "skill=18", "distance=30ft", "target_posture=Kneeling", "--rolls", "7,8,6")
    lines = [line.strip() for line in ran.out.splitlines()]
    assert (ran.status, ran.err) == (0, "")
    for wanted in (
        "Shooting: 12 [p11]",
        "Range (up to 10 yd): -4 [p12]",
        "Target posture: -2",
        "On their feet: no",
        "Hit location (6-8): arm [p15]",
        "Roll 2d6+1 for Damage: 7 (6 + 1)",
        "injury: 7",
    ):
        assert wanted in lines


def test_json_holds_the_value_and_the_trace(cli):
    found = json.loads(cli("run", SKIRMISH, "shoot", "skill=14", "--rolls", "7, 15, 8, 6", "--json").out)
    assert (found["value"], found["rolls"], found["trace"][0]["label"]) == (HIT, [7, 15, 8, 6], "Taking a shot")
    assert json.loads(cli("run", SKIRMISH, "fumble.turns_lost", "total=2", "--json").out)["value"] == 1


def test_a_seed_repeats(cli):
    first, again = (cli("run", SKIRMISH, "empty_the_gun", "health=50", "skill=14", "--seed", 3) for _ in range(2))
    assert first == again and first.out.count("Roll 3d6") >= 6


def test_the_command_line_is_laid_over_a_facts_file(cli):
    Path("ann.toml").write_text('skill = 12\ndistance = "30 ft"\nsmoke = true\n')
    ran = cli("run", SKIRMISH, "shooting_skill", "skill=20", "--facts", "ann.toml", "--json")
    assert json.loads(ran.out)["value"] == 20 - 4 - 4


@pytest.mark.parametrize(
    ("words", "cause", "repair"),
    [
        (["shot"], "`shot`", "`shoot`"),
        (["skill"], "is a fact", "show"),
        (["shoot.injry"], "`injry`", "`injury`"),
        (["shoot", "--rolls", "7"], "skill (Weapon skill) is needed", "skill=VALUE"),
        (["burst_hits", "rounds=2"], "margin is needed", "margin=VALUE"),
        (["shoot", "skil=3"], "`skil`", "`skill`"),
        (["shoot", "skill=3", "Skill=4"], "given twice", "Keep one"),
        (["shoot", "target_posture=Lying", "down"], "not KEY=VALUE", 'target_posture="Lying down"'),
        (["shoot", "skill=8..16"], "whole number", "`odds`"),
        (["shoot", "darkness=11"], "darkness must be", "0 to 10"),
        (["shoot", "skill=14", "--rolls", "19"], "3d6 cannot show", "without any bonus"),
        (["shoot", "skill=14", "--rolls", "7,x"], "`x`", "9,12"),
        (["shoot", "skill=14", "--rolls", "7"], "3d6 for Dodge", "--rolls 7,N"),
        (["shoot", "skill=14", "distance=2 miles"], "The target is out of range", "Change the facts"),
        (["shoot", "--facts", "gone.toml"], "`gone.toml` cannot be read", "spelling"),
    ],
)
def test_a_mistake_gets_its_cause_and_its_repair(cli, words, cause, repair):
    ran = cli("run", SKIRMISH, *words)
    assert (ran.status, ran.out) == (1, "") and cause in ran.err and repair in ran.err


def test_spare_rolls_and_unread_facts_are_warned_of(cli):
    ran = cli("run", SKIRMISH, "hit_location", "armor=2", "--rolls", "9,4,5")
    assert ran.status == 0 and "torso" in ran.out and "4, 5 unused" in ran.err and "never reads `armor`" in ran.err


def test_seed_and_rolls_exclude_each_other(cli):
    assert cli("run", SKIRMISH, "fumble", "--seed", 1, "--rolls", 2).status == 2


def test_ask_takes_things_as_they_are_needed_and_again_after_a_bad_answer(cli, typed):
    typed("lots", 14, 19, "5 5 5", 8, 6)
    ran = cli("run", SKIRMISH, "shoot", "--rolls", 7, "--ask", "--json")
    assert (json.loads(ran.out)["value"], json.loads(ran.out)["rolls"]) == (HIT, [7, 15, 8, 6])
    assert (ran.err.count("Weapon skill"), ran.err.count("for Dodge"), ran.err.count("for To hit")) == (2, 2, 0)


def test_a_roll_that_enter_makes_is_kept(cli, typed):
    Path("a.rules").write_text("fact bonus: whole\nrule it = roll 1d1000000 + bonus + roll 1d6\n")
    typed("", 10, 2)
    ran = cli("run", "a.rules", "it", "--ask", "--json")
    found = json.loads(ran.out)
    assert f"Rolled {found['value'] - 12}." in ran.err and ran.err.count("Rolled") == 1


def test_ask_with_a_seed_asks_only_for_facts(cli, typed):
    typed(14)
    asked = cli("run", SKIRMISH, "shoot", "--ask", "--seed", 1)
    assert asked.out == cli("run", SKIRMISH, "shoot", "skill=14", "--seed", 1).out != ""


def asked(cli, rules):
    Path("a.rules").write_text(rules)
    ran = cli("run", "a.rules", "it", "--ask", "--json")
    return json.loads(ran.out), ran.err


def test_ask_lists_a_draw_and_takes_names_or_places(cli, typed):
    typed("moon", "1 1", "wheel of fate, 4", "Sun")
    found, said = asked(cli, "choice Card: sun, wheel_of_fate, key, mask\nrule it = draw(members(Card), 3)\n")
    assert (found["value"], found["rolls"]) == (["wheel_of_fate", "mask", "sun"], [2, 3, 1])
    assert "[2] wheel of fate" in said and "[1] sun  [2] key\n" in said and "`moon` is not among" in said


def test_among_numbers_a_number_is_an_item_and_a_place_has_brackets(cli, typed):
    typed("1", "2 [3]")
    assert asked(cli, "rule it = draw((5, 7, 9, 2), 2)\n")[0]["value"] == [2, 9]


def test_ask_takes_several_faces_on_a_line(cli, typed):
    typed("1 1 1 1 1 1", "6 7", "6 5", "1, 2, 3", "4")
    found, said = asked(cli, "rule it = roll each (5d6 + 1d4)\n")
    assert found["rolls"] == [6, 5, 1, 2, 3, 4]
    assert all(words in said for words in ("5 faces", "5 are wanted", "cannot show 7", "Roll 3d6", "Roll 1d4"))


def test_ask_takes_a_file_for_a_record(cli, typed):
    Path("characters").mkdir()
    Path("characters/guard.toml").write_text("hp = 30\nac = 4")
    Path("knight.toml").write_text("hp = 100\nac = 2")
    typed("@nobody", "@knight.toml", "@guard")
    found, said = asked(cli, "record F:\n  hp: whole\n  ac: whole\nfact foe: F\nrule it(me: F) = me.hp + foe.ac\n")
    assert found["value"] == 104 and "`@guard`" in said


def test_a_blank_result_shows_when_it_is_named_or_with_full(cli):
    miss = ["skill=5", "--rolls", "15"]
    assert "injury" not in cli("run", SKIRMISH, "shoot", *miss).out
    assert cli("run", SKIRMISH, "shoot.injury", *miss).out.endswith("injury: 0\n")
    assert "  injury: 0\n" in cli("run", SKIRMISH, "shoot", *miss, "--full").out


def test_ask_ends_when_the_answers_do(cli, typed):
    typed(7, 14)
    ran = cli("run", SKIRMISH, "shoot", "--ask")
    assert ran.status == 1 and "--rolls 7,N" in ran.err


def test_test_lists_each_example_and_fails_if_one_does(cli):
    Path("a.rules").write_text('rule two = 2\nexample "Right":\n  expect two = 2\nexample "Wrong":\n  expect two = 3\n')
    ran = cli("test", "a.rules")
    assert (ran.status, ran.out) == (1, "ok    Right\nFAIL  Wrong\n1 example passed, 1 failed.\n")
    assert "a.rules:5" in ran.err
    assert cli("test", NIGHT_RAID)[::2] == (0, "")


def test_show_lists_names_and_marks_house_rules(cli):
    lines = [line.split() for line in cli("show", NIGHT_RAID).out.splitlines()]
    assert ["table", "range_penalty(distance)", "Range"] in lines and ["fact", "fog", "◆"] in lines


def test_show_gives_an_item_with_its_needs_and_its_labels(cli):
    text = cli("show", NIGHT_RAID, "shoot").out
    needs, _, optional = text.partition("Needs:")[2].partition("Can also be told:")
    assert needs.split()[0] == "skill" and "distance" not in needs and "raining" in optional and "squad" not in text
    assert 'step "Bleeding"' in text and '"The target is out of range"' in text
    assert '    "Fog"' in cli("show", NIGHT_RAID, "shooting_skill").out


def test_show_takes_every_kind_of_name(cli):
    for name, wanted in {"Posture": "lying_down", "skill": "whole", "figure": "in_cover", "screen": "fumble"}.items():
        assert wanted in cli("show", SKIRMISH, name).out
    ran = cli("show", SKIRMISH, "fumbel")
    assert ran.status == 1 and "`fumble`" in ran.err
