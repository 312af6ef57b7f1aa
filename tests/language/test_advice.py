"""What an editor may type with lists, dice marks and values by member: what is said, and that the advice works."""

from textwrap import indent

import pytest

from language.games import value_of

GAME = """
choice Loc: head, body
choice Side: friend, foe
record F:
  hp = 5
  order = 0
  alive = yes
fact squad: list of F = (F(2), F(7, alive: no), F(4))
fact t: F = F()
fact armor: whole by Loc = 0
fact luck = 1
rule reads_all = (count(squad), t.hp, armor.head, luck)
table loot, weighted:
  | weight | find | cost |
  | 2      | Rope | 1    |
  | 1      | Lamp | 2    |
"""


def written(text):
    """A declaration, a value, or after `>` the lines of a procedure."""
    if text.startswith(">"):
        return f"{GAME}rule it:\n  result t\n  result squad\n  result armor\n  result n = 0\n{indent(text[1:], '  ')}\n"
    return f"{GAME}{'' if text.startswith(('rule ', 'fact ', 'table ')) else 'rule it = '}{text}\n"


def row(cell):
    return f"table it:\n  | 1d2 | cost | other |\n  | 1-2 | 3 | {cell} |"


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (">for each f in squad: f.hp = f.hp - 1", "lost-change", "`squad = (f(hp: f.hp - 1) for each f in squad)`"),
        (">for each f in squad: f.hp = 0\nfor each f in squad: n = n + f.hp", "lost-change", "f(hp: 0)"),
        (">for each f in squad:\n  if f.alive: f = f(hp: 0)", "lost-change", "then f(hp: 0) else f"),
        (">for each f in squad:\n  f.hp = 0\n  f.alive = no\n  n = count(f for each f in squad)", "lost-change", "hp"),
        (">for each f in squad:\n  repeat 2 times: f.hp = f.hp - 1", "lost-change", "stays as it was"),
        (">for each i in 1 to 3: i = i + 1", "lost-change", "`while`"),
        (">worst = lowest(squad, by: hp)\nworst.hp = 0", "lost-change", "replace_nth"),
        ("rule it(f: F):\n  result n = 0\n  f.hp = 0", "lost-change", "`result f`"),
        ("count(squad.alive)", "counts-all", "`count(squad.alive = yes)`"),
        ("count(f.hp > 2 for each f in squad)", "counts-all", "`count(f for each f in squad when f.hp > 2)`"),
        ("2d20kh3", "misleading-dice", "keeps 3 of only 2"),
        ("2d20dl2", "misleading-dice", "no die counts"),
        ("2d20kh0", "misleading-dice", "keeps no dice"),
        ("d20k2", "misleading-dice", "keeps 2 of only 1"),
        ("2d6ro<=6", "misleading-dice", "every face"),
        ("(luck)d6ro>=1", "misleading-dice", "every face"),
        (row("2d20kh3"), "misleading-dice", "keeps 3"),
        ("table it:\n  | 2d4kh3 | x |\n  | 2-8 | 1 |", "misleading-dice", "keeps 3"),
        ('"You find {roll loot}"', "whole-row", "`{roll loot.find}`"),
        (row("Has {loot(1)}"), "whole-row", "`{loot(1).find}`"),
        (row("row.cost * 2"), "odd-cell", "{row.cost}"),
        ("squad[1]", "misleading-page", "`nth(squad, 1)`"),
        ("armor[head]", "misleading-page", "`armor(head)`"),
    ],
)
def test_a_misreading_is_a_warning(folder, text, code, words):
    found = folder.problem(written(text))
    assert (found.severity, found.code) == ("warning", code)
    assert words in found.message + found.hint


@pytest.mark.parametrize(
    "text",
    [
        ">for each f in squad:\n  f.hp = f.hp - 1\n  n = n + f.hp",
        ">for each f in squad:\n  while f.hp > 0:\n    n = n + 1\n    f.hp = f.hp - 2",
        ">for each t in squad: t.hp = 0",
        ">x = t\nrepeat 2 times:\n  n = n + x.hp\n  x.hp = 0",
        "count(a for each a in squad.alive when a)",
        "count(1 for each x in squad.alive)",
        "(2d20kh2, (luck)d20kh3, 4d6dl3, 2d6ro<6)",
        '"{t} finds {roll loot.find}"',
        "squad [12]",
        "squad[p12]",
    ],
)
def test_a_near_miss_is_left_alone(folder, text):
    assert not folder.problems(written(text))


@pytest.mark.parametrize(
    ("wrong", "words", "right"),
    [
        (
            "rule it: whole by Loc = (head: 1, body: 2)",
            "`rule zero: whole by Loc = 0`",
            "rule zero: whole by Loc = 0\nrule it: whole by Loc = zero(head: 1, body: 2)",
        ),
        (
            "rule it: whole by Loc = (1, 2)",
            "`table usual(key: Loc):`",
            "table usual(key: Loc):\n  | key | x |\n  | head | 1 |\n  | body | 2 |\nrule it: whole by Loc = usual",
        ),
        ("rule it: whole per Loc = 0", "`by`", "rule it: whole by Loc = 0"),
        ("(hp: 1, alive: no)", "put its name first", "F(hp: 1, alive: no)"),
        ("sorted(squad, by: -hp)", "highest(squad, count(squad), by: hp)", ""),
        ("highest(squad, by: -hp)", "lowest(squad, by: hp)", ""),
        ("sorted(squad, by: roll d20)", "sorted((f(order: roll d20) for each f in squad), by: order)", ""),
        ("sorted(squad, by: f.hp)", "`hp`", "sorted(squad, by: hp)"),
        ("sorted(squad by hp)", "`, by: hp`", "sorted(squad, by: hp)"),
        ("lowest(members(Loc), by: luck)", "a value `by Loc`", "lowest(members(Loc), by: armor)"),
        ("lowest(armor, by: armor)", "lowest(members(", "lowest(members(Loc), by: armor)"),
        ("max(squad, by: hp)", "highest(squad, by: hp)", ""),
        ("squad(1)", "nth(squad, 1)", ""),
        (">squad(1).hp = 0", "`squad = replace_nth(squad, 1, new)`", ">squad = replace_nth(squad, 1, t)"),
        (">squad[1].hp = 0", "replace_nth", ">squad = replace_nth(squad, 1, t)"),
        (">nth(squad, 1).hp = 0", "squad = replace_nth(squad, 1, nth(squad, 1)(hp: 0))", ">"),
        (">append(squad, t)", "squad = append(squad, t)", ">"),
        ("table it, weighted:\n  | weight | x |\n  | {luck} | a |", "must be constant", "loot(roll 1d6 + luck)"),
        ("rule it(foe: F): Side = foe", "`Side.foe`", "rule it(foe: F): Side = Side.foe"),
        (row("{cost * 2}"), "`row.cost`", row("{row.cost * 2}")),
        ("(f for each f in squad when alive)", "`f.alive`", "(f for each f in squad when f.alive)"),
        ("any(squad.alive)", "yes in squad.alive", ""),
        ("all(squad.alive)", "no not in squad.alive", ""),
        (">if squad.alive: n = 1", "yes in squad.alive", ""),
        ("reversed(squad.hp)", "highest(list, count(list))", "highest(squad.hp, count(squad.hp))"),
        ("filter(squad, 1)", "(f for each f in squad when f.alive)", ""),
        ("contains(squad, t)", "x in list", "t in squad"),
        ("squad contains t", "t in squad", ""),
        ("first(squad)", "nth(list, 1)", "nth(squad, 1)"),
        ("last(squad)", "nth(list, count(list))", "nth(squad, count(squad))"),
        ("first + 1", "fact first: whole", "1"),
        ("squad.count", "count(squad)", ""),
        ("draw(loot, 2)", "rows(loot)", "draw(rows(loot), 2)"),
        (">for each x in loot: n = 1", "rows(loot)", ">for each x in rows(loot): n = 1"),
        ("draw 2 from squad", "draw(deck, 2)", "draw(squad, 2)"),
        ("roll squad", "draw(squad)", ""),
        ("roll Loc", "draw(members(Loc))", ""),
        ("roll 4d6 kh3", "4d6kh3", ""),
        (">t.hp -= 3", "t.hp = t.hp - 3", ">"),
        (">if t.alive: armor(head) += 1", "armor(head) = armor(head) + 1", ">"),
        ("head + 1", "shift(head, 1)", ""),
        ("body - luck", "shift(body, -luck)", ""),
        ("squad - draw(squad)", "without(squad, draw(squad))", ""),
        ("squad + t", "append(squad, t)", ""),
        ("squad.hp + 1", "(x + 1 for each x in squad.hp)", ""),
        ("squad.hp > 2", "count(squad.hp > 2)", ""),
        ("count(f in squad when f.alive)", "f for each f in", "count(f for each f in squad when f.alive)"),
        ("count(for each f in squad)", "f for each f in", "count(f for each f in squad)"),
        (">for each f in squad when f.alive: n = 1", "(f for each f in squad when f.alive)", ""),
        ("(f when f.alive for each f in squad)", "(f for each f in squad when f.alive)", ""),
        (row("{this.cost}"), "{row.cost}", row("{row.cost}")),
        (">t = draw(squad, 1)", "leave out the number", ">t = draw(squad)"),
        (">n = squad.hp", "`nth(squad.hp, 1)`", ">n = nth(squad.hp, 1)"),
        ("roll loot(2)", "Leave out that total", "roll loot"),
        ("count(squad when alive)", "(f for each f in squad when f.alive)", ""),
    ],
)
def test_a_hint_shows_a_way_that_works(folder, wrong, words, right):
    """Where `right` has no text of its own, the words of the hint are what is typed."""
    found = folder.problem(written(wrong))
    assert words in found.message + found.hint
    assert not folder.problems(written(right + words if right in ("", ">") else right))


def test_members_go_by_a_value_for_each(folder):
    game = folder.load(written("rule it = lowest(members(Loc), by: armor)\nrule all = sorted((body, head), by: armor)"))
    assert value_of(game, armor={"head": 3, "body": 1}) == game.Loc.BODY
    assert value_of(game, armor=2) == game.Loc.HEAD
    assert value_of(game, "all", armor={"body": 1}) == (game.Loc.HEAD, game.Loc.BODY)


@pytest.mark.parametrize(
    "text",
    [
        "rule it =\n  count(f for each f in squad when f.alive)",
        "rule it =\n  count(f for each f in squad when f.alive) when luck > 0\n  otherwise 0",
        "rule it =\n  count(f for each f in squad when f.alive)\n    when luck > 0\n  otherwise 0",
        "rule it = count(f\n  for each f in squad\n  when f.alive)",
        "rule it = count(\n  result for each result in squad when result.alive\n)",
        "rule it = count(\nf\nfor each f in squad when f.alive)",
    ],
)
def test_a_query_may_be_laid_over_lines(folder, text):
    assert value_of(folder.load(written(text))) == 2


def test_a_loop_is_not_swallowed_by_a_parenthesis_that_is_left_open(folder):
    found = folder.problem(written(">n = (1 + 2\nfor each f in squad: n = n + f.hp"))
    assert (found.code, found.span.source.line(found.line).strip()) == ("unmatched-bracket", "n = (1 + 2")
