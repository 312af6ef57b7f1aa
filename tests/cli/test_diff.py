"""`rulewright diff`, without a NAME."""

import json
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def diff(cli):
    for name in ("skirmish.rules", "night_raid.rules"):
        shutil.copy(EXAMPLES / name, name)

    def run(text):
        Path("v.rules").write_text(f"variant v of skirmish\n{text}")
        assert cli("diff", "v.rules").status == 0
        return json.loads(cli("diff", "v.rules", "--json").out)

    return run


def details(found):
    parts = (detail for change in found["changes"] for detail in change["details"])
    return [(part["action"], part["label"], part["before"], part["after"]) for part in parts]


def test_night_raid_lists_just_what_it_wrote(cli, diff):
    found = json.loads(cli("diff", "night_raid.rules", "--json").out)
    assert [(change["action"], change["name"]) for change in found["changes"]] == [
        *(("changed", name) for name in ("darkness", "shooting_skill", "dodge_score", "hit_location", "shoot")),
        ("added", "raining"),
        ("added", "fog"),
    ]
    assert ("changed", "6", ["Arm"], ["Head"]) in details(found)
    # That example had a skill of 12 - 4 = 8. Darkness and the snap shot make it 3, so its throw of 7 now misses.
    assert "A cut to the arm" in [example["title"] for example in found["examples"]]
    assert "Tables" not in [example["title"] for example in found["examples"]]
    text = cli("diff", "night_raid.rules").out
    for words in ("fights after dark", "Nobody aims well", 'added line "Fog" after "Smoke": −3 when fog', "A cut to"):
        assert words in text
    assert json.loads(cli("diff", "skirmish", "--with", "night_raid", "--json").out)["changes"] == found["changes"]


def test_an_empty_variant_has_nothing_to_show(diff):
    found = diff("")
    assert found["changes"] == found["examples"] == found["wildcards"] == []


def test_removals_come_with_their_notes_and_the_examples_that_they_break(diff):
    found = diff('remove burst_hits\n> Too slow.\nchange shooting_skill:\n  remove "Running"\n  > Heroes {2 + 2}.')
    assert found["changes"][0]["details"][0]["notes"][0].startswith("Heroes ")
    assert (found["changes"][1]["action"], found["changes"][1]["notes"]) == ("removed", ["Too slow."])
    assert [example["title"] for example in found["examples"]] == ["Tables"]


def test_a_replaced_constant_is_one_change_however_many_rules_read_it(diff):
    assert details(diff("replace rule test_dice = 2d10")) == [("changed", "", ["3d6"], ["2d10"])]


def test_a_row_shows_only_the_cells_that_differ(diff):
    found = diff("change Posture:\n | posture | attack | target |\n | Kneeling | -2 | -3 |")
    assert details(found) == [("changed", "Kneeling", ["target: −2"], ["target: −3"])]


def test_wildcard_rows_are_listed_only_where_they_still_catch_a_new_member(diff):
    rows = "| location | type | multiplier |\n  | vitals | impaling, cutting | x3 |"
    found = diff(f"change Location:\n  add vitals\nchange wounding:\n  {rows}")
    assert [(each["member"], each["table"], each["row"]) for each in found["wildcards"]] == [
        ("vitals", "wounding", "location: any; type: crushing")
    ]


def test_a_whole_rule_set_has_nothing_to_be_compared_with(cli, diff):
    ran = cli("diff", "skirmish.rules")
    assert (ran.status, ran.out) == (1, "")
    assert "--with" in ran.err


def test_the_note_on_a_requirement_removed_from_a_step_is_kept(diff):
    [change] = diff('change shoot:\n  remove "The target is out of range"\n  > Magic bullets.')["changes"]
    assert (change["notes"], change["details"][0]["label"]) == (["Magic bullets."], "To hit")


def test_a_replacement_removes_its_bases_lines_unless_it_reads_original(diff):
    kept = details(diff('replace modifier shooting_skill:\n  "As before": original\n  "Luck": 1'))
    assert [(action, label) for action, label, *_ in kept] == [("added", "As before"), ("added", "Luck")]
    dropped = details(diff('replace modifier shooting_skill:\n  "Luck": 1'))
    assert ("removed", "Smoke") in [(action, label) for action, label, *_ in dropped]
