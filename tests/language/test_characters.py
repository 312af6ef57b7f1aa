"""Values by member, setting a part, and records that go in whole."""

import json

import pytest

from commands import rulewright_command
from language.games import by_hand, value_of
from rulewright.cli import main

DUEL = """
    choice Location: head, body, leg "Lower leg"
    fact thick = 1
    table plate(location: Location):
      | location | dr      |
      | head     | {thick} |
      | not head | 3       |
    table leather(location: Location):
      | location | dr | reach |
      | body     | 2  | 1 yd  |
      | not body | 1  | 2 yd  |
    table where:
      | 1d3 | part: Location |
      | 1   | head           |
      | 2   | body           |
      | 3   | leg            |
    record Fighter:
      hp: whole
      st: whole = nothing
      worn: 0 to 9 by Location = leather.dr
    fact armor: whole by Location = 0
    fact mail: whole by Location = plate
    fact bare: whole by Location
    fact spans: feet by Location = leather.reach
    fact target: Fighter = nothing
    fact target_hp: whole = target.hp
    fact target_st: whole = target.st

    rule on(part: Location) = armor(part)
    rule all_mail = mail
    rule all_bare = sum(bare)
    rule span: yards by Location = spans(head: 9 ft)
    rule own(given: whole by Location = plate) = (given(head), given.leg)
    rule flat = target_hp
    rule lift = target_st * 2
    rule lift_or = default(target_st, 10)
    rule shoot:
      result target
      result armor
      part = roll where
      taken: whole by Location = 0
      taken(part) = 5 - target.worn(part)
      target.hp = target.hp - sum(taken)
      target.worn(part) = 0
      armor(part) = armor(part) - 1
"""


@pytest.fixture
def game(folder):
    return folder.load(DUEL)


def test_a_value_by_member_is_given_whole_in_part_or_for_all(game):
    assert value_of(game, "on", "head") == 0
    assert value_of(game, "on", "leg", armor=2) == 2
    assert [value_of(game, "on", part, armor={"Lower leg": "4"}) for part in ("head", "leg")] == [0, 4]
    assert value_of(game, "all_mail", thick=7, mail={game.Location.BODY: 9}) == {"head": 7, "body": 9, "leg": 3}
    assert value_of(game, "own", {"leg": 8}, thick=2) == (2, 8)
    assert value_of(game, "all_bare", bare=2) == 6
    assert [str(each) for each in value_of(game, "span", spans={"leg": "1 yd"}).values()] == ["3 yd", "1 yd", "1 yd"]


@pytest.mark.parametrize(
    ("facts", "words"),
    [({"bare": {"head": 1}}, "bare.body is needed"), ({"bare": {"haed": 1}}, "mean head"), ({}, "bare is needed")],
)
def test_a_wrong_value_by_member_is_named(game, facts, words):
    with pytest.raises(game.FactError, match=words):
        game.all_bare(**facts)


def test_a_character_goes_in_whole_and_comes_out_wounded(folder, game):
    shot = value_of(game, "shoot", target={"hp": 10, "worn": {"leg": 4}}, armor=2, rolls=[2])
    assert (shot.target.hp, shot.target.worn) == (7, {"head": 1, "body": 0, "leg": 4})
    assert shot.armor == {"head": 2, "body": 1, "leg": 2}
    assert game.shoot(target=shot.target, armor=shot.armor, rolls=[2]).target.hp == 2
    assert dict(game.odds.shoot(target={"hp": 10})) == by_hand(game, "shoot", target={"hp": 10})
    assert "from *target's hp*" in folder.printed


def test_a_default_that_comes_to_nothing_is_a_missing_fact(game):
    assert game.flat(target_hp=4) == game.flat(target={"hp": 4}) == game.flat(target={"hp": 9}, target_hp=4) == 4
    for ask in (game, game.explain, game.odds):
        for rule, facts, name in (("flat", {}, "target_hp"), ("lift", {"target": {"hp": 1}}, "target_st")):
            with pytest.raises(game.MissingFact) as missing:
                getattr(ask, rule)(**facts)
            assert missing.value.name == name
    assert game.lift_or(target={"hp": 1}) == 10


def run(folder, *arguments, status=0):
    output = rulewright_command("run", folder.write(DUEL), *arguments, "--json", status=status)
    return status or json.loads(output)["value"]


def test_the_command_line_gives_members_and_files(folder):
    (bob := folder.path / "bob.toml").write_text("hp = 12\n[worn]\nhead = 5\n")
    (facts := folder.path / "facts.toml").write_text("[armor]\nleg = 6\n")
    assert run(folder, "on", "part=head", "armor.head=4") == 4
    assert run(folder, "all_mail", "mail=2", "mail.leg=4") == {"head": 2, "body": 2, "leg": 4}
    assert run(folder, "all_mail", "mail.leg=4", "thick=9") == {"head": 9, "body": 3, "leg": 4}
    assert run(folder, "shoot", f"target=@{bob}", "target.worn.leg=3", "--facts", facts, "--rolls", "3") == {
        "target": {"hp": 10, "st": None, "worn": {"head": 5, "body": 2, "leg": 0}},
        "armor": {"head": 0, "body": 0, "leg": 5},
    }


def test_files_fill_a_list_and_an_at_sign_is_still_text(folder):
    path = folder.write(
        'record F:\n  rep: whole\nfact squad: list of F\nfact tag = "x"\nrule it = "{squad.rep} {tag}"\n'
    )
    a, b = folder.path / "a.toml", folder.path / "b.json"
    a.write_text("rep = 3\n")
    b.write_text('{"rep": 5}')
    for given in ([f"squad.1=@{a}", f"squad.2=@{b}"], [f"squad=@{a},@{b}"]):
        assert json.loads(rulewright_command("run", path, "it", *given, "tag=@me", "--json"))["value"] == "3, 5 @me"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("armor.neck = 1", "unknown-member"),
        ("armor(3) = 1", "type-mismatch"),
        ("target.luck = 1", "unknown-column"),
        ("target.worn(head) = 12", "out-of-range"),
        ("mail(head) = 1", "fact-assigned"),
        ("part.name = 1", "unknown-column"),
        ("dice = 2d6\n      dice.bonus = 1", "wrong-target"),
        ("other.hp = 1", "unset-local"),
        ("taken: number = 1", "type-mismatch"),
        ("part = armor + 1", "type-mismatch"),
    ],
)
def test_mistake(folder, line, code):
    assert folder.problem(f"{DUEL}      {line}\n").code == code


def test_a_character_is_found_by_name_beside_the_rules(folder):
    (folder.path / "characters").mkdir()
    (folder.path / "characters" / "Old Guard.toml").write_text("hp = 12\n")
    assert run(folder, "flat", "target=@old_guard") == 12
    assert "@old_guard" in rulewright_command("show", folder.write(DUEL))
    assert run(folder, "flat", "target=@nobody", status=1)


HANDED_ON = """
    record G:
      n: whole = nothing
    fact g: G = G(n: nothing)
    fact n: whole = g.n
    fact other: whole = nothing
    fact odd = no
    rule via: whole = n
    rule either = if odd then 1 else via
    rule indirect = via + 1
    rule chosen = either * 2
    rule kept:
      result total = 0
      held = via
      total = held + 1
    rule fallen_back = default(via, 7)
    rule mixed = (if odd then n else other) + 1
    rule overruled = via(n: other) + 1
"""


def test_a_default_that_comes_to_nothing_is_missing_however_it_is_handed_on(folder):
    game = folder.load(HANDED_ON)
    for ask in (game, game.explain, game.odds):
        for rule in ("indirect", "chosen", "kept"):
            with pytest.raises(game.MissingFact) as missing:
                getattr(ask, rule)()
            assert missing.value.name == "n"
    assert (game.via(), game.fallen_back(), game.indirect(n=2), game.chosen(g={"n": 4})) == (None, 7, 3, 8)
    for rule in (game.mixed, game.overruled):
        with pytest.raises(game.RuleError) as error:
            rule(n=1)
        assert not isinstance(error.value, game.MissingFact)


RIDERS = """
    record Horse:
      speed: whole
    record Rider:
      horse: Horse
      tag = "x"
    fact hero: Rider
    fact spares: list of Horse = ()
    rule it = "{hero.horse.speed} {hero.tag} {sum(spares.speed)}"
"""


def with_files(folder, files, *words):
    for name, text in files.items():
        (folder.path / name).parent.mkdir(exist_ok=True)
        (folder.path / name).write_text(text)
    with pytest.raises(SystemExit) as ended:
        main(["run", str(folder.write(RIDERS)), "it", *map(str, words)])
    return ended.value.code or 0


def test_a_facts_file_names_others_from_its_own_folder(folder, capsys):
    files = {
        "party/all.toml": 'hero = "@men/knight.toml"\nspares = ["@nag", "@men/bay", "@nag"]\n',
        "party/men/knight.toml": 'horse = "@bay.json"\ntag = "@me"\n',
        "party/men/bay.json": '{"speed": 9}',
        "characters/nag.toml": "speed = 2\n",
    }
    assert with_files(folder, files, "--facts", folder.path / "party/all.toml") == 0
    assert "9 @me 13" in capsys.readouterr().out


def test_files_that_name_one_another_are_a_circle(folder, capsys):
    files = {"a.toml": 'hero = "@b.toml"\n', "b.toml": 'horse = "@a.toml"\n'}
    assert with_files(folder, files, "--facts", folder.path / "a.toml") == 1
    assert "go in a circle" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["knight.toml", "sir_kay"])
def test_a_file_without_its_at_sign_gets_a_hint(folder, capsys, name):
    assert with_files(folder, {"characters/sir_kay.toml": ""}, f"hero={name}") == 1
    assert f"@{name}" in capsys.readouterr().err
