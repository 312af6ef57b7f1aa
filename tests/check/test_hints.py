"""A hint names the repair that the author needs, not the one nearest to the symptom."""

import pytest

from variants.stacks import error, loaded

SORT = "choice Sort: a, b\n"
RULE = "rule r(shots = 1):\n  answer = 0\n"
TITLED = (
    'ruleset g\nmodifier to_hit "Melee attack":\n  "A": 1\nrule off "Off-hand melee attack" = 1\nrule dodge_score = 1'
)


def test_a_field_with_no_type_takes_its_defaults_or_is_whole():
    base = "ruleset g\nrecord Figure:\n  hp = 3\n  brave = no\n  rank\nrule r = Figure(rank: 2)"
    made = loaded("v", g=base, v="variant v of g\nchange Figure:\n  speed = 1.5").r()
    assert (made.hp, made.brave, made.rank, made.speed) == (3, False, 2, 1.5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (RULE + "rule x = r.answer", "`result answer = 0`"),
        (RULE + "  result n = 1\nrule x = r.answer", "`result answer = 0`"),
        (RULE + "rule x = r + 1", "`result answer = 0`"),
        (RULE + "rule x = r.shots", "`result shots`"),
        (RULE + "rule x = r.other", "`result other = 0`"),
        ("rule r = 1\nrule x = r.answer", "Remove the dot"),
        ("table t(n: 1 to 1):\n  | n | price |\n  | 1 | 2 |\nrule x = t(1).cost", "`price`"),
        (SORT + "fact sort\nrule x = sort is a", "`fact sort: Sort`"),
        (SORT + "fact sort\nrule x = a is sort", "`fact sort: Sort`"),
        (SORT + "fact sort\nrule x = sort in (a, b)", "`fact sort: Sort`"),
        (SORT + "fact sort\nrule f(s: Sort) = 1\nrule x = f(sort)", "`fact sort: Sort`"),
        (SORT + "rule f(sort) = 1\nrule x = f(a)", "`sort: Sort`"),
        (SORT + "rule f(sort) = sort is a", "`sort: Sort`"),
        (SORT + 'fact sort\nrule x = sort\nexample "E":\n  given sort = a\n  expect x = 1', "`fact sort: Sort`"),
        ("fact brave\nrule x = if brave then 1 else 0", "`fact brave: yes/no`"),
        ("fact gap\nrule x = gap > 5 yd", "`fact gap: yards`"),
        ('fact name\nrule x = name = "Bo"', "`fact name: text`"),
        ("record Figure:\n  hp = 1\nfact hero\nrule x = hero.hp", "`fact hero: Figure`"),
        (SORT + "fact sort: whole\nrule x = sort is a", "Give a whole number"),
        ('rule to_hit "Melee attack" = 1\nrule x = melee_attack', "`to_hit`"),
    ],
)
def test_the_hint_goes_to_the_declaration(text, words):
    assert words in error("g", g=f"ruleset g\n{text}").hint


@pytest.mark.parametrize("line", ['change {}:\n  add "B": 1', "remove {}"])
@pytest.mark.parametrize(
    ("written", "name"),
    [
        *((each, "to_hit") for each in ("Melee attack", '"Melee attack"', 'modifier "Melee attack"', '"to_hit"')),
        *(("modifier Melee attack", "to_hit"), ("off_hand_melee_attack", "off"), ("Off hand melee attack", "off")),
        ("Dodge score", "dodge_score"),
    ],
)
def test_a_title_in_place_of_a_name_is_told_the_name(line, written, name):
    found = error("v", g=TITLED, v=f"variant v of g\n{line.format(written)}")
    assert (found.code, found.edit.text) == ("unknown-name", name)
