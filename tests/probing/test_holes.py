"""Each rule set hides one hole, on the line that says `# hole`. What reaches it was worked out from the text."""

import json
import shlex

import pytest

from commands import rulewright_command
from rulewright.cli import main

ZERO = "The rules divided by zero."

# The rules, a part of the error, and the end of the command where only one situation is the simplest.
PLANTED = {
    "a rare throw": (
        """
table fumble(margin):
  | margin | harm |
  | 3-10   | 1    |
  | 11-17  | 2    |
rule swing = fumble(roll 3d6)  # hole
""",
        'The table "fumble" has no row for margin 18',
        "swing --rolls 18",
    ),
    "three rare throws": (
        """
rule luck:
  result prize: number = 0
  if roll 3d6 < 18: stop
  if roll 1d100 != 37: stop
  prize = 10 / (roll 4d6 - 4)  # hole
""",
        ZERO,
        "luck --rolls 18,37,4",
    ),
    "a pool of one face": (
        "rule volley = 1 / (8 - count(roll each 8d10 = 10))  # hole",
        ZERO,
        "volley --rolls 10,10,10,10,10,10,10,10",
    ),
    "three facts together": (
        """
choice Weather: clear, rain, fog, snow, hail
fact weather: Weather = clear
fact rank = 1
fact load = 10
fact mounted = no
fact idle = 3
rule pace =
  idle + 60 / (load - 35) when weather is snow and rank = 7  # hole
  idle when mounted
  otherwise 5
""",
        ZERO,
        "pace weather=snow rank=7 load=35",
    ),
    "a threshold behind a sum": (
        """
fact gold: 0 or more = 0
rule wealth = gold * 3 + 11
rule tax = if wealth > 1000 then 5 / (wealth - 1322) else 0  # hole
""",
        ZERO,
        "tax gold=437",
    ),
    "the ends of three ranges": (
        """
fact charm: 0 to 9 = 0
fact fame: 0 to 9 = 0
fact bribe: 0 to 9 = 0
table mood(total):
  | total | price |
  | 2-38  | 1     |
rule haggle = mood(roll 2d6 + charm + fame + bribe)  # hole
""",
        "no row for total 39",
        "haggle charm=9 fame=9 bribe=9 --rolls 12",
    ),
    "an empty cell": (
        """
choice Weapon:
  | weapon | reach |
  | Sword  | 1     |
  | Sling  | -     |
fact weapon: Weapon = sword
fact distance: yards = 1 yd
rule lunge = if distance > 250 yd then weapon.reach + 1 else 0  # hole
""",
        "A value is needed",
        "lunge distance=251yd weapon=sling",
    ),
    "a bad value passed on": (
        """
fact wounds: 0 to 5 = 0
rule shake(level: 1 to 5) = level * 2
rule stagger = if wounds > 0 then shake(wounds + 1) else 0  # hole
""",
        "must be 1 to 5, but the rules gave it 6",
        "stagger wounds=5",
    ),
    "a field in a list": (
        """
record Figure:
  rep: 1 to 6
  hidden = no
  name = "Anon"
fact squad: list of Figure
rule spotted = sum(12 / (f.rep - 5) for each f in squad when f.hidden)  # hole
""",
        ZERO,
        "spotted squad.1.rep=5 squad.1.hidden=yes",
    ),
    "a record inside a record": (
        """
record Gun:
  shots = 6
  jammed = no
record Hand:
  gun: Gun = Gun(shots: 2)
fact hand: Hand = Hand(gun: Gun(jammed: yes))
rule fan = if hand.gun.jammed then 0 else 1 / (hand.gun.shots - 6)  # hole
""",
        ZERO,
        "fan 'hand=()' 'hand.gun=()'",
    ),
    "a value by member": (
        """
choice Part: head, body, leg
fact armor: 0 to 9 by Part = 1
rule ratio = if armor(head) = 8 then 1 / (armor(leg) - 3) else 0  # hole
""",
        ZERO,
        "",
    ),
    "an empty list": (
        """
fact scores: list of whole = (1, 2)
rule best = highest(s for each s in scores when s > 0)  # hole
""",
        "An empty list has no highest value.",
        "best 'scores=()'",
    ),
    "dice of two sizes": ("fact damage: dice = 1d6\nrule pips = damage.sides  # hole", "dice of one size", ""),
    "a text with quotes": (
        """
fact foe = "Rat"
rule bounty = if foe = "The King's $5 man" then 1 / (roll 1d4 - 2) else 0  # hole
""",
        ZERO,
        shlex.join(["bounty", "foe=The King's $5 man", "--rolls", "2"]),
    ),
    "an endless loop": (
        """
fact speed: 0 to 20 = 5
fact mud = no
rule march:
  result miles = 0
  while miles < 10:  # hole
    miles = miles + (if mud then speed else speed + 1)
""",
        "Does a loop never end?",
        "march mud=yes speed=0",
    ),
    "an endless loop that rolls": (
        """
fact armor: 0 to 6 = 0
rule batter:
  result left = 5
  if roll 1d20 < 20: stop
  while left > 0:  # hole
    if roll 1d6 > armor: left = left - 1
""",
        "Does a loop never end?",
        "",
    ),
    "a rule that never stops calling": (
        """
fact height: 0 to 9 = 2
rule fall(left): whole = if left = 0 then 0 else 1 + fall(left - 2)  # hole
rule drop = fall(height)
""",
        "more than 100 deep",
        "drop height=1",
    ),
    "one fact among two hundred": (
        "\n".join(f"fact f{n} = 1" for n in range(200))
        + "\nmodifier sway:\n"
        + "".join(f'  "Line {n}": f{n} when f{n} > 2\n' for n in range(200))
        + '  "Last": 1 / (f150 - 9) when f17 = 44  # hole',
        ZERO,
        "sway f17=44 f150=9",
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_hole_is_found_once_and_its_command_gives_the_error(name, tmp_path, monkeypatch, capsys):
    text, error, ending = PLANTED[name]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my game.rules").write_text(f"ruleset game\n{text}\n")
    tries = 150 if "endless" in name else 4_000 if "hundred" in name else 1_500
    found = json.loads(rulewright_command("probe", "my game.rules", "--json", "--tries", tries, status=1))
    [hole] = found["holes"]
    line = next(number for number, line in enumerate(text.split("\n"), 2) if "# hole" in line)
    assert (hole["file"], hole["line"]) == ("my game.rules", line)
    assert error in hole["message"]
    assert hole["command"].startswith("rulewright run 'my game.rules' ")
    assert hole["command"].endswith(ending)
    with pytest.raises(SystemExit) as ended:
        main(shlex.split(hole["command"])[1:])
    assert ended.value.code == 1
    assert f"error: {hole['message']}" in capsys.readouterr().err
