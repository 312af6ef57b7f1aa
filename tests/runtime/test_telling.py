"""Traces read as a game master would tell them. Each expected line is worked out from the rules beside it."""

import pickle
from textwrap import dedent

import pytest

import rulewright

RULES = """
choice Swing: miss, hit
choice Part: head, body

record Fighter:
  name = "Fighter"
  hp "Hit points" = 10
  stunned = no

fact target: Fighter
fact armor: whole by Part = 2
fact flanking = no
fact bonus = 0

table reach(distance):
  | distance up to | penalty |
  | 2              | 0       |
  | otherwise      | -2      |

modifier aim(distance):
  "Skill": 10
  "Range": reach(distance)
  "Best": at most 9 when flanking
  "Worst": at least 3

rule swing(attacker: Fighter):
  result outcome: Swing = miss
  if roll d20 >= 11: outcome = hit

rule strike(attacker: Fighter):
  result outcome: Swing = miss
  result injury = 0
  result remark: text = nothing
  result target
  swung = swing(attacker)
  outcome = swung.outcome
  hits = if outcome is hit then 1 else 0
  if hits = 0: stop
  injury = roll d6
  if flanking: injury = injury * 2
  target = target(hp: target.hp - injury, stunned: injury > 4)

rule duel(foe: Fighter):
  result won = no
  while foe.hp > 0:
    foe.hp = foe.hp - roll d6
  won = yes

rule shell(squad: list of Fighter):
  result down = 0
  for each figure in squad:
    if roll d6 > 4: down = down + 1

rule unhelm:
  result armor
  armor(head) = 0

rule shoot:
  result hit = no
  result injury = 0
  if roll d6 > 3: hit = yes

rule spend:
  result luck = 1
  result coins = 3
  result debt = 0
  coins = 0

rule pierce:
  result through = 0
  through = roll d6 - soak
rule soak = armor(body) + bonus

rule rest:
  result target
  if flanking: target.hp = 1

rule ignore:
  result target
  target = Fighter(hp: 3 + bonus)
"""
ANN, BOB = {"name": "Ann"}, {"name": "Bob"}


@pytest.fixture(scope="module")
def explain(tmp_path_factory):
    path = tmp_path_factory.mktemp("telling") / "telling.rules"
    path.write_text(RULES)
    return rulewright.load(path).explain


def reads(trace, text):
    assert str(trace) == dedent(text).strip()


def result(trace):
    return str(trace).partition("Result\n")[2].strip().split("\n  ")


def test_a_miss_reads_as_a_miss_and_no_more(explain):
    reads(
        explain.strike(ANN, target=BOB, rolls=[4]),
        """
        Strike
          Swing (Ann)
            Roll 1d20 for swing: 4
            1d20 rolls under 11
            Outcome: miss
        Result
          outcome: miss
        """,
    )


def test_a_hit_gives_its_reason_and_what_changed(explain):
    trace = explain.strike(ANN, target=BOB, flanking=True, rolls=[15, 3])
    assert "  Flanking\n  Injury: 6\n  Bob: hp 10 → 4, stunned\n" in str(trace) and "If " not in str(trace)
    assert result(trace) == ["outcome: hit", "injury: 6", "target: hp 10 → 4, stunned"]


def test_in_full_has_every_test_and_result(explain):
    text = explain.strike(ANN, target=BOB, rolls=[4]).in_full()
    for line in ("Hits: 0", "If there are no hits: yes", "injury: 0", "remark: nothing", "(name: Bob; hp: 10; stunned"):
        assert line in text


def test_rounds_are_numbered_and_a_part_shows_how_it_moved(explain):
    reads(
        explain.duel({"hp": 7}, rolls=[3, 5]),
        """
        Duel
          Round 1
            Roll 1d6 for duel: 3
            Foe's hit points: 7 → 4
          Round 2
            Roll 1d6 for duel: 5
            Foe's hit points: 4 → -1
          Won: yes
        Result
          won: yes
        """,
    )
    assert "Armor: head 2 → 0" in str(explain.unhelm())


def test_passes_are_not_among_the_entries(explain):
    [top] = explain.duel({"hp": 7}, rolls=[3, 5]).entries
    assert [entry.kind for entry in top.entries] == ["set", "set", "set"]


def test_an_item_goes_by_its_name_or_else_its_place(explain):
    lines = str(explain.shell([ANN, {}], rolls=[5, 1])).splitlines()
    assert "  Figure: Ann" in lines and "  Figure 2" in lines


def test_a_long_fight_is_told_to_its_end_in_the_same_way(explain):
    assert "Bob's hit points: 1 → 0" in str(explain.duel({"name": "Bob", "hp": 3000}, rolls=[1] * 3000))


def test_only_the_lines_that_count_are_told(explain):
    reads(explain.aim(1), "Aim: 10\n  Skill: +10")
    reads(explain.aim(1, flanking=True), "Aim: 9\n  Skill: +10\n  Best: at most 9")
    reads(explain.aim(5, flanking=True), "Aim: 8\n  Skill: +10\n  Range: -2\n    Reach (otherwise): -2")


def test_the_reader_is_never_left_without_the_answer(explain):
    assert result(explain.shoot(rolls=[1])) == ["hit: no"]
    assert result(explain.shell([ANN], rolls=[1])) == ["down: 0"]
    assert result(explain.spend()) == ["luck: 1", "coins: 0"]
    assert result(explain.rest(target=BOB)) == ["target: unchanged"]
    reads(explain.soak(armor=0), "Soak: 0")


def test_a_value_that_only_happens_to_equal_the_last_is_told(explain):
    assert "  Soak: 2\n  Through: 2\n" in str(explain.pierce(rolls=[4]))


def test_a_fact_that_is_handed_back_unread_is_not_asked_for(explain):
    assert result(explain.ignore()) == ["target: (name: Fighter; hp: 3; stunned: no)"]


def test_a_trace_pickles(explain):
    trace = explain.duel({"hp": 7}, rolls=[3, 5])
    assert str(pickle.loads(pickle.dumps(trace))) == str(trace)
