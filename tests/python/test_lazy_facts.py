"""A parameter that is a fact with a worked-out default starts from that default, but is missed only when read."""

import pytest

import rulewright

RULES = """
fact health: whole
fact hit_points: whole = health
fact careful: yes/no = no

rule spare(hit_points) = if careful then hit_points else 0
rule current = hit_points
rule in_reach(gap) = gap in 7 to health
condition ready:
  "First": roll 1d2 = 1
  "Second": roll 1d2 = 1 and health > 0
rule charge:
  result done = yes
  require ready
rule after_a_change(hit_points) = current(health: 1)
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.rules").write_text(RULES)
    return rulewright.load(tmp_path / "game.rules")


def test_the_facts_behind_a_default_are_not_asked_for_until_it_is_read(game):
    assert game.spare() == 0
    with pytest.raises(game.MissingFact) as missing:
        game.spare(careful=True)
    assert missing.value.name == "health"


def test_a_parameter_keeps_the_value_that_it_started_from(game):
    assert game.after_a_change(health=12) == 12
    assert game.current(health=1) == 1


def test_the_upper_end_of_a_range_is_not_asked_for_below_the_lower(game):
    assert game.in_reach(1) is False


def test_a_refusal_does_not_ask_for_the_facts_of_a_later_line_that_rolls(game):
    with pytest.raises(game.Forbidden) as refusal:
        game.charge(rolls=[2, 1])
    assert refusal.value.reasons == ("First",)


def loaded(tmp_path, text):
    (tmp_path / "other.rules").write_text(text)
    return rulewright.load(tmp_path / "other.rules")


def test_a_key_that_is_a_fact_starts_from_a_default_that_takes_work(tmp_path):
    game = loaded(
        tmp_path, "fact size = count((4, 5) > 4)\ntable cost(size):\n  | size | cost |\n  | 0 | 7 |\n  | 1+ | 9 |\n"
    )
    assert (game.cost(), game.cost(0)) == (9, 7)


def test_a_default_that_refuses_is_not_skipped_by_the_odds_of_another_result(tmp_path):
    game = loaded(
        tmp_path,
        'fact able = no\nfact aim: whole = if able then 1 else forbidden "No"\n'
        "rule shot:\n  result aim\n  result face = 0\n  face = roll 1d6\n",
    )
    with pytest.raises(game.Forbidden):
        game.odds.shot(of="face")


def test_the_odds_of_a_call_skip_a_changed_fact_that_only_another_result_needs(tmp_path):
    game = loaded(
        tmp_path,
        "fact bonus: 0 to 9 = 0\nrule both:\n  result raised = bonus\n  result face = 0\n  face = roll 1d2\n"
        "rule outer:\n  result raised = 0\n  result face = 0\n  first = roll 1d3\n"
        "  pair = both(bonus: first + 1)\n  raised = pair.raised\n  face = pair.face\n",
    )
    assert dict(game.odds.outer(of="face")) == {1: 0.5, 2: 0.5}
    assert sorted(game.odds.outer(of="raised")) == [2, 3, 4]
