"""Whatever an author calls things, and whatever their text holds, it stays data and works in all three modules."""

import ast
import pickle
import tomllib
from fractions import Fraction

import pytest

from oracle.resolvers import compiled, loaded
from rulewright.python import Names, emit_package, load_package, run_examples

NAMES = """
    class __import__ s t facts type rng of odds min int Dice derived count value 力 straße
""".split()  # noqa: SIM905

# Each of these uses NAME in one role, and its rule `it` gives 5 on a throw of 1 and 6 on a throw of 2.
ROLES = {
    "fact": """
        fact NAME: whole = 1
        fact derived_one: whole = NAME + 1
        rule inner = derived_one + roll 1d2
        rule it = inner(NAME: NAME + 2)
        """,
    "fact as parameter and result": """
        fact NAME: whole = 1
        rule deeper = NAME + roll 1d2
        rule inner(first, NAME):
          result NAME
          NAME = deeper + first
        rule it = inner(1, 3).NAME
        """,
    "rule": """
        fact far: yards = 2 yd
        fact many: list of whole = (1, 2)
        rule NAME(given_one) = given_one + roll 1d2 but at most 9
        table other(key: 0 to 9):
          | key | first | second |
          | 0-9 | 1     | 2 yd   |
        rule it:
          result got = 0
          for each one in 1 to 1: got = NAME(far * many_count / 1 yd rounded down) but at least other(1).first
        rule many_count = if 1 in many then 2 else 0
        """,
    "table": """
        table NAME:
          | 1d2 | got |
          | 1   | 5   |
          | 2   | 6   |
        rule it = roll NAME
        """,
    "parameter": """
        table looked(NAME: 0 to 9):
          | NAME | got |
          | 0-9  | 4   |
        rule inner(NAME, far: yards = 1 ft) = looked(NAME) * far / 1 ft + roll 1d2 but at most 9
        rule it = inner(NAME: 4)
        """,
    "local and result": """
        rule inner:
          result NAME = 0
          repeat 2 times: NAME = NAME + 2 but at most 9
          NAME = NAME + roll 1d2
        rule it:
          result got = 0
          NAME = inner
          got = NAME.NAME
        """,
    "field": """
        record Holder:
          NAME: whole = 1
        fact held: Holder = Holder(NAME: 2)
        rule it = held(NAME: held.NAME * 2).NAME + roll 1d2
        """,
    "member": """
        choice Pick: NAME, other
        rule picked: Pick = if roll 1d2 = 1 then Pick.NAME else other
        rule it = if picked < other then 5 else 6
        """,
    "type": """
        choice NAME: low, high
        rule picked: NAME = if roll 1d2 = 1 then low else high
        rule it = if picked is low then 5 else 6
        """,
    "unit": """
        unit NAME = 2 yd
        rule far = 2 NAME
        rule it = far / 1 yd + roll 1d2
        """,
}

SHARED = [
    """
    choice NAME: low, high
    fact NAME: NAME
    fact theirs: NAME = high
    rule lower = NAME < theirs
    rule it = if lower(NAME: low) then 4 + roll 1d2 else 0
    """,
    """
    choice NAME: low, high
    record Holder:
      NAME: whole = 0
      theirs: NAME = high
    rule it = if Holder(NAME: 1).theirs is high then 4 + roll 1d2 else 0
    """,
    """
    unit NAME = 2 yd
    rule it(NAME = 2) = if "{NAME * 1 NAME}" = "2 NAME" then 4 + roll 1d2 else 0
    """,
    """
    choice Pick:
      | pick | NAME |
      | low  | 4    |
    table NAME(NAME: Pick):
      | NAME | got         |
      | low  | {NAME.NAME} |
    rule it = NAME(low) + roll 1d2
    """,
    """
    rule derived_one = 1
    fact default_NAME: whole = 2
    fact NAME: whole = default_NAME * 2
    rule it = NAME + roll 1d2
    """,
]

TEXTS = [
    '"""',
    "'''",
    "\\\\",
    "ends in \\\\",
    "\\\\N{{x}} \\\\x",
    "../../x",
    "{{{{ 7*7 }}}} {{% x %}}",
    "# type: ignore",
]
TEXTS += ['"); __import__("os").abort(); ("', "a\u2028b\x0c\x85c", "力 \u202e \U0001f3b2", "lambda x: (, " * 30]


def number(value):
    return getattr(value, "got", value)


@pytest.mark.parametrize("name", NAMES)
def test_any_name_works_in_any_role(name):
    for role, text in ROLES.items():
        if name.startswith("_"):  # A heading cannot spell such a name.
            text = text.replace("looked(NAME: 0 to 9)", "looked(key)").replace("| NAME |", "| key |")
        game = loaded(text.replace("NAME", name))
        assert number(game.it(rolls=[1])) == 5, role
        assert number(game.explain.it(rolls=[2]).value) == 6, role
        assert {number(value): chance for value, chance in game.odds.it().items()} == {5: 0.5, 6: 0.5}, role


@pytest.mark.parametrize("name", NAMES)
def test_any_name_can_be_given_from_outside(name):
    rules = compiled(f"fact {name}: whole = 1\nrule it(first, {name}) = first + {name} + roll 1d2\nrule plain = {name}")
    game, keyword = load_package(rules), Names(rules).fact(next(iter(rules.facts)))
    assert game.it(1, 2, rolls=[1]) == game.it(first=1, **{keyword: 2}, rolls=[1]) == 4
    assert game.explain.it(1, **{keyword: 2}, rolls=[1]).value == 4
    assert game.odds.it(1, **{keyword: 2}).mean == Fraction(9, 2)
    assert game.plain(**{keyword: 7}) == 7


@pytest.mark.parametrize("name", ["stance", "姿勢", "כוח"])
@pytest.mark.parametrize("text", SHARED)
def test_one_name_works_in_several_roles_even_where_letters_have_no_case(text, name):
    game = loaded(text.replace("NAME", name))
    assert number(game.it(rolls=[1])) == 5
    assert number(game.explain.it(rolls=[2]).value) == 6
    assert {number(value) for value in game.odds.it()} == {5, 6}


def test_a_name_that_is_taken_gets_a_trailing_underscore():
    game = loaded("""
        fact class: whole = 1
        fact rng: whole = 0
        fact of: whole = 0
        rule odds(rolls):
          result count = class + rng + of + rolls
          result index = roll 1d2
          result from = 3
        """)
    result = game.odds_(rolls_=1000, class_=100, rng_=10, of_=1, rolls=[2])
    assert (result.count_, result.index_, result.from_) == (1111, 2, 3)
    assert pickle.loads(pickle.dumps(result)) == result
    assert game.odds.odds_(1, of="count_")[2] == game.odds.odds_(1, of="count")[2] == 1
    assert game.explain.odds_(1, rolls=[1]).value.count_ == 2


def test_names_that_differ_only_by_that_underscore_stay_apart():
    game = loaded(
        "fact class: whole = 1\nfact class_: whole = 20\nrule if_ = class + class_\nrule def = if_ + roll 1d1"
    )
    assert game.def_() == game.explain.def_().value == game.odds.def_().mean == 22


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_data(text):
    quoted = '"' + text.replace('"', '\\"') + '"'
    meant = text.replace("{{", "{").replace("}}", "}")
    rules = compiled(f"""
ruleset game {quoted}, version {quoted}
> {text}
choice Pick {quoted}: one {quoted}, two
fact motto {quoted}: text = {quoted}
fact absent {quoted}: whole
modifier bonus {quoted}:
  > {text}
  {quoted}: 1
condition fine {quoted}:
  {quoted}: bonus > 1
table omen {quoted}:
  | 1d2 | said |
  | 1-2 | {{motto}} |
rule it {quoted}:
  result said {quoted} = ""
  step {quoted}:
    require bonus = 1 else {quoted}
    if roll 1d2 > 0: said = roll omen
rule refused:
  result got = 0
  require fine
example {quoted}:
  expect it.said = {quoted}
""")
    game = load_package(rules)
    assert game.it().said == game.explain.it().value.said == meant
    assert dict(game.odds.it(of="said")) == {meant: 1}
    with pytest.raises(game.Forbidden):
        game.refused()
    assert [verdict.passed for verdict in run_examples(rules)] == [True]
    files = emit_package(rules)
    assert tomllib.loads(files["pyproject.toml"])["project"]["name"] == "game"
    for path, code in files.items():
        if path.endswith(".py") and "_runtime" not in path:
            assert "__import__" not in {getattr(node, "id", "") for node in ast.walk(ast.parse(code))}
