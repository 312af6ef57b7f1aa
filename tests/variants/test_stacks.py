"""Several variants on one base: order, shared ancestors, conflicts and their settling."""

import pytest

from variants.stacks import checked, compiled, error, labels, loaded

RAIN = 'fact raining: yes/no = no\nchange shooting_skill:\n  add "Rain": -2 when raining'
HEAD = "change hit_location:\n  | 3d6 | location |\n  | 6-7 | Head |"
LEG = "change hit_location:\n  | 3d6 | location |\n  | 7-8 | Leg |"


def line(text):
    return f"change shooting_skill:\n  {text}"


def test_additions_at_one_place_run_in_the_order_listed():
    texts = {"a": line('add "A": 1'), "b": line('add "B": 1')}
    assert labels(checked("skirmish", ["a", "b"], **texts), "shooting_skill")[-4:-2] == ["A", "B"]
    assert labels(checked("skirmish", ["b", "a"], **texts), "shooting_skill")[-4:-2] == ["B", "A"]


def test_a_stack_is_named_for_its_parts_and_runs_their_examples():
    rules = checked("skirmish", ["night_raid", "heroic"], heroic='example "Mine":\n  expect test_dice.count = 3')
    assert (rules.name, rules.title) == ("skirmish_night_raid_heroic", "Skirmish with Night raid and heroic")
    assert len(rules.examples) == 3


def test_an_example_that_does_not_fit_the_stack_is_left_out_with_a_warning():
    result = compiled("skirmish", ["a", "b"], a='example "A":\n  expect burst_hits(1, 1) = 1', b="remove burst_hits")
    assert result.require().examples == ()
    assert [found.severity for found in result.diagnostics] == ["warning"]


def test_a_shared_ancestor_is_applied_once():
    game = loaded(
        "ours",
        shared="replace rule dodge_score = original - 1\n" + RAIN,
        a='variant a of shared\nchange shooting_skill:\n  replace "Rain": -3 when raining',
        b="variant b of shared\nreplace rule dodge_score = original * 2",
        ours="variant ours of skirmish with a, b, shared",
    )
    assert (game.dodge_score(), game.shooting_skill(skill=14, raining=True)) == (14, 11)


@pytest.mark.parametrize("stack", [["a", "b"], ["b", "a"]])
def test_a_variant_cannot_address_what_another_in_the_stack_adds(stack):
    assert error("skirmish", stack, a=RAIN, b=line('remove "Rain"')).code == "unknown-label"
    assert error("skirmish", stack, a=RAIN, b=line('add "Wet": 1 when raining')).file.endswith("b.rules")


@pytest.mark.parametrize("stack", [["a", "b"], ["b", "a"]])
def test_an_addition_keeps_its_place_beside_a_line_that_another_removes(stack):
    rules = checked("skirmish", stack, a=line('remove "Smoke"'), b=line('add "Fog" after "Smoke": -1'))
    assert labels(rules, "shooting_skill")[5:8] == ["Darkness", "Fog", "Visibility limit"]


@pytest.mark.parametrize("stack", [["a", "b"], ["b", "a"]])
def test_variants_that_say_the_same_do_not_conflict_and_count_once(stack):
    same = f"""{RAIN}
replace rule dodge_score = original - 1
remove empty_the_gun
change shoot:
  result wet = no
choice Mood: calm, cross
change Outcome:
  add grazed
{HEAD}
"""
    a = same + 'change shoot:\n  add step "A" before "To hit": wet = raining\nrule a_mood: Mood = calm'
    b = same + 'change shoot:\n  add step "B" before "To hit": wet = raining\nrule b_mood = Outcome.grazed'
    game = loaded("skirmish", stack, a=a, b=b.replace("yes/no = no", "yes/no = no\n> Another reason."))
    assert (game.shooting_skill(skill=14, raining=True), game.dodge_score()) == (12, 7)
    assert game.shoot(skill=3, raining=True, rolls=[17]).wet is True


CONFLICTS = {
    "a line": (line('replace "Smoke": -1'), line('replace "Smoke": -2'), line('replace "Smoke": -3')),
    "a removed line": (line('replace "Smoke": -1'), line('remove "Smoke"'), line('replace "Smoke": -3')),
    "settled by removal": (line('replace "Smoke": -1'), line('replace "Smoke": -2'), line('remove "Smoke"')),
    "a new label": (line('add "Mud": -1'), line('add "Mud": -2'), line('replace "Mud": -3')),
    "a new label's place": (line('add "Mud": -1'), line('add "Mud" after "Skill": -1'), line('replace "Mud": -1')),
    "a group": (line('add "Fog" after "Smoke": -1'), line('remove "Visibility"'), line('replace "Visibility": -1')),
    "a step": (
        'change shoot:\n  replace step "Dodge": injury = 1',
        'change shoot:\n  remove step "Dodge"',
        'change shoot:\n  replace step "Dodge": injury = 2',
    ),
    "a result": tuple(f"change shoot:\n  result noise = {n}" for n in range(3)),
    "a declaration": tuple(f"replace rule dodge_score = {n}" for n in range(3)),
    "a new name": ("rule luck = 1", "rule luck = 2", "replace rule luck = 3"),
    "changed and replaced": (
        line('remove "Smoke"'),
        "replace rule shooting_skill = 3",
        "replace rule shooting_skill = original",
    ),
    "changed and removed": ("change squad_test:\n  result n = 0", "remove squad_test", "remove squad_test"),
    "a cell": (HEAD, LEG, "change hit_location:\n  | 3d6 | location |\n  | 7 | Torso |"),
    "a member's cell": tuple(f"change Posture:\n  | posture | attack |\n  | Kneeling | {n} |" for n in range(3)),
}


@pytest.mark.parametrize("case", CONFLICTS)
def test_a_conflict_names_both_variants_the_same_in_either_order_and_can_be_settled(case):
    a, b, settlement = CONFLICTS[case]
    found = error("skirmish", ["a", "b"], a=a, b=b)
    assert found.code == "variant-conflict"
    assert "`a` and `b`" in found.message
    assert str(found) == str(error("skirmish", ["b", "a"], a=a, b=b))
    assert compiled("ours", a=a, b=b, ours=f"variant ours of skirmish with a, b\n{settlement}").require()


def test_in_a_settlement_original_is_the_bases_and_otherwise_the_stacks():
    ours = "variant ours of skirmish with a, b\nreplace rule dodge_score = original * 10"
    a = "replace rule dodge_score = original - 1"
    assert loaded("ours", a=a, b="replace rule dodge_score = 1", ours=ours).dodge_score() == 80
    assert loaded("ours", a=a, b=RAIN, ours=ours).dodge_score() == 70


def test_a_table_replaced_to_settle_its_cells_has_the_bases_for_its_original():
    ours = "variant ours of skirmish with a, b\nreplace table hit_location:\n |3d6|at: Location|\n |any | {original} |"
    assert [loaded("ours", a=HEAD, b=LEG, ours=ours).hit_location(total) for total in (6, 7, 8)] == ["arm"] * 3


def test_both_variants_read_the_fact_that_settles_their_clash():
    game = loaded(
        "ours",
        a='fact mud: whole = 1\nchange shooting_skill:\n  add "A": mud',
        b='fact mud: whole = 2\nchange shooting_skill:\n  add "B": mud',
        ours="variant ours of skirmish with a, b\nreplace fact mud: whole = 5",
    )
    assert game.shooting_skill(skill=10) == 20


def test_a_change_elsewhere_settles_nothing():
    ours = "variant ours of skirmish with a, b\n" + line('replace "Skill": 1')
    assert error("ours", a=line('remove "Smoke"'), b=line('replace "Smoke": 1'), ours=ours).code == "variant-conflict"
