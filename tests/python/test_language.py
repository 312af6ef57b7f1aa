"""The sentences of the language that generated programs do not reach. Each value is worked out from the sentence."""

from fractions import Fraction

import pytest

from oracle.resolvers import loaded


def value_of(game, name="it", *arguments, **facts):
    """The value of a rule, on which the resolver and `explain` agree, and which its odds allow."""
    value = getattr(game, name)(*arguments, **facts)
    assert getattr(game.explain, name)(*arguments, **facts).value == value
    facts.pop("rolls", None)
    assert getattr(game.odds, name)(*arguments, **facts)[value] > 0
    return value


EXPRESSIONS = {
    "1 + 2 * 3 ^ 2": 19,
    "-2 ^ 2": -4,
    "2 ^ 3 ^ 2": 512,
    "0 ^ 0 + (-1) ^ 1001": 0,
    "10 - seven / 2 rounded down": 7,
    "10 - seven / 2 rounded up": 6,
    "-seven / 2 rounded down": -4,
    "-seven / 2 rounded": -4,
    "seven / -2 rounded up": -3,
    "seven / 2 rounded down * 2": 6,
    "seven - 2 - 1": 4,
    "seven / 2 / 7": Fraction(1, 2),
    "seven + 5 but at most 10 but at least 11": 11,
    "seven * 25% + .25": 2,
    "not seven = 7 or seven > 6 and seven < 7": False,
    "seven in 7 or more and seven not in 6 or less": True,
    "if seven > 7 then 1 else if seven = 7 then 2 else 3 + 1": 2,
    "whole_root(seven * 7 - 1)": 6,
    "(seven * 1 ft + 1 yd) / 1 ft": 10,
    "1/3 inch * 36 = 1 ft": True,
    "1 mile / 1 yd + 1 km / 1 m + 1 week / 1 hr + 1 lb / 1 oz": 1760 + 1000 + 168 + 16,
    "254 cm = 100 inches and 1 kg > 2 lbs and seven * 1 yd > 0": True,
    '"{seven * 1 ft + 1 yd}, {seven / 2}, {2d6 + seven}"': "10 ft, 7/2, 2d6+7",
    '"{{x}} {Wound.flesh_wound}"': "{x} flesh wound",
    "max(flesh_wound, dead, scratch)": "dead",
    "union((dead, scratch), flesh_wound, dead)": ("scratch", "flesh_wound", "dead"),
    "nth((4, 5), 3) is nothing and count(()) = 0 and sum(()) = 0": True,
    "replace_nth(append(seven, 8), 1, 9)": (9, 8),
    "count(lowest((1 yd, 1 ft), lowest(append((1,), 2)))) + nth((1 yd, 1 ft), max(append((1,), 2))) / 1 ft": 2,
    "lowest((3, seven, 1), 2)": (1, 3),
    '"{2d6 + 1d6 - 1} {(1d6 + 1) * 2} {(-seven)d6}"': "2d6+1d6-1 1d6x2+2 0d6",
    "(2d6 + 1d6 + 4).count * 100 + (3d).sides * 10 + seven.bonus + (1d4).bonus": 367,
    "roll (0)d6 + roll (-seven)d6 + roll seven": 7,
}


@pytest.fixture(scope="module")
def expressions():
    rules = [f"rule it_{number} = {text}" for number, text in enumerate(EXPRESSIONS)]
    return loaded("\n".join(["fact seven: whole = 7", "choice Wound: scratch, flesh_wound, dead", *rules]))


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_expression(expressions, text):
    assert value_of(expressions, f"it_{[*EXPRESSIONS].index(text)}") == EXPRESSIONS[text]


# Facts


def test_a_fact_is_missed_only_when_it_is_read():
    game = loaded("""
        fact armor: whole
        fact cover: whole = armor + 1
        fact hits: yes/no = no
        rule passed_on(armor) = if hits then armor else 0
        rule it:
          result injury = 0
          pool = roll each 2d2
          if hits: injury = count(pool > armor) + cover
          injury = injury + passed_on + (if hits and roll 1d2 > armor then 1 else 0)
        """)
    assert value_of(game, rolls=[1, 2]).injury == 0
    for module in (game, game.explain, game.odds):
        with pytest.raises(game.MissingFact) as caught:
            module.it(hits=True)
        assert caught.value.name == "armor"


def test_a_fact_that_is_set_before_it_is_read_is_not_missed():
    game = loaded("""
        fact wound: whole
        fact target: whole
        rule harm = target * 10
        rule it(target):
          result wound
          result dealt = 0
          if roll 1d2 = 1: wound = 3
          else: wound = 0
          for each target in (1, 2): dealt = dealt + harm
        rule sometimes:
          result wound
          if roll 1d2 = 1: wound = 3
        rule pain(hurt: yes/no) = if hurt then wound + roll 1d1 else 0
        rule passed_on(wound):
          result got = 0
          hurt = roll 1d2 = 1
          if hurt: wound = 3
          got = pain(hurt)
        """)
    assert [value_of(game, "passed_on", rolls=rolls).got for rolls in ([1, 1], [2])] == [4, 0]
    assert value_of(game, rolls=[1]) == (3, 30)
    assert value_of(game, "sometimes", wound=8, rolls=[2]).wound == 8
    assert game.sometimes(rolls=[1]).wound == 3
    with pytest.raises(game.MissingFact):
        game.sometimes(rolls=[2])


def test_odds_need_only_the_facts_that_the_asked_result_depends_on():
    game = loaded("""
        fact armor: whole
        rule it:
          result hit = roll 1d2 = 1
          result injury = 0
          if hit: injury = 5 - armor
        """)
    assert game.odds.it(of="hit")[True] == Fraction(1, 2)
    with pytest.raises(game.MissingFact):
        game.odds.it(of="injury")


def test_a_guard_also_holds_for_what_is_read_from_a_pool():
    game = loaded("""
        rule it(share, keep: whole = nothing):
          result got = 0
          pool = roll each 2d2
          if share > 0: got = count(pool >= 2 / share)
          if keep is not nothing: got = got + sum(highest(pool, keep))
        """)
    assert dict(game.odds.it(0, of="got")) == {0: 1}
    assert dict(game.odds.it(1, 1, of="got")) == {1: Fraction(1, 4), 3: Fraction(1, 2), 4: Fraction(1, 4)}


def test_a_loop_can_read_a_pool_that_was_thrown_before_it():
    game = loaded("""
        rule it:
          result got = 0
          pool = roll each 2d2
          repeat 3 times: got = got + highest(pool)
        """)
    assert dict(game.odds.it(of="got")) == {3: Fraction(1, 4), 6: Fraction(3, 4)}


def test_a_derived_default_follows_the_facts_at_the_moment_it_is_read():
    game = loaded("""
        fact health: whole = 10
        fact hit_points: whole = health
        rule left = hit_points
        rule it:
          result health
          result seen = (left, left(health: 3), left(health: 3, hit_points: 1))
          health = health + roll 1d1
          seen = append(append(seen, left), hit_points)
        """)
    assert value_of(game) == (11, (10, 3, 1, 11, 11))
    assert value_of(game, hit_points=5) == (11, (5, 5, 1, 5, 5))


def test_facts_flow_down_and_never_back_up():
    game = loaded("""
        fact recoil: 0 to 3 = 0
        rule kick:
          result recoil
          recoil = recoil + 1
        rule it = (kick.recoil, recoil, kick(recoil: 3).recoil)
        rule too_much = kick(recoil: recoil + 4).recoil
        """)
    assert value_of(game) == (1, 0, 4)
    with pytest.raises(game.RuleError, match="recoil.*0 to 3.*4"):
        game.too_much()


def test_a_bare_name_is_a_local_then_an_expected_member_then_a_declaration():
    game = loaded("""
        choice Posture: standing, prone
        choice Range: near, far
        fact posture: Posture = prone
        rule far = 100
        rule band(given: Range) = if given is Range.far then 1 else 0
        rule it(near) = (band(far), far, near, if posture is Posture.prone then 1 else 0)
        """)
    assert value_of(game, "it", 5) == (1, 100, 5, 1)


# Choices and tables


def test_members_are_spelled_in_two_ways_and_cells_are_worked_out_only_when_read():
    game = loaded("""
        fact secret: whole
        choice Harm:
          | harm                 | factor | extra                 |
          | All-Out Attack       | x1.5   | {secret}              |
          | large_piercing "pi+" | 1,000  | {all_out_attack.factor * 2} |
        fact harm: Harm = all_out_attack
        rule it = "{harm} {harm.factor}"
        rule extra = harm.extra
        """)
    assert value_of(game) == "All-Out Attack 3/2"
    assert value_of(game, harm="pi+") == value_of(game, harm="large_piercing") == "pi+ 1000"
    assert value_of(game, "extra", harm="pi+") == 3


def test_key_cells():
    game = loaded("""
        choice Part: arm, leg, head, tail
        rule limbs = (arm, leg)
        table percent:
          | d100   | got |
          | 01-50  | 1   |
          | 51, 52 | 2   |
          | -      | 9   |
          | 53-00  | 3   |
        table ratio(share: number):
          | share         | got |
          | < .34         | 1   |
          | .34 to < .40  | 2   |
          | .40 to 50%    | 3   |
          | > 50% to 75%  | 4   |
          | otherwise     | 5   |
        table cost(coins):
          | coins       | got |
          | -4 to -1    | 1   |
          | 0-999       | 2   |
          | 1,000-2,000 | 3   |
        table where(part: Part):
          | part      | got: list of Part |
          | {limbs}   | head, tail        |
          | head      | -                 |
          | otherwise | arm               |
        """)
    assert [game.percent(total) for total in (1, 50, 52, 53, 100)] == [1, 1, 2, 3, 3]
    assert [game.ratio(share) for share in (0.33, 0.34, 0.4, 0.5, 0.51, 0.75, 0.76)] == [1, 2, 3, 3, 4, 4, 5]
    assert [game.cost(coins) for coins in (-4, 0, 1000)] == [1, 2, 3]
    assert [game.where(part) for part in ("leg", "head", "tail")] == [("head", "tail"), (), ("arm",)]
    with pytest.raises(game.RuleError, match="cost.*2001.*-4 to 2000"):
        game.cost(2001)


def test_rows_and_cells():
    game = loaded(r"""
        table fumble:
          | 1d2 | effect            | turns      | harm  |
          | 1   | It flies \| falls | {roll 1d4} | 2d6+1 |
          |     | far away.         |            |       |
          | 2   | {forbidden "No"}  | {roll 1d6} | -     |
        rule it = roll fumble.turns
        rule hurt = fumble(2).harm + 1
        """)
    assert game.fumble(rolls=[1, 4]) == ("It flies | falls far away.", 4, game.Dice.parse("2d6+1"))
    assert value_of(game, rolls=[2, 6]) == 6
    for module in (game, game.odds):
        with pytest.raises(game.Forbidden, match="No"):
            module.fumble(2)
    with pytest.raises(game.RuleError, match="empty cell.*harm.*fumble"):
        game.hurt()


def test_a_modifier_can_total_dice_or_amounts():
    game = loaded("""
        fact strong: yes/no = no
        modifier harm:
          "Weapon": 1d6 when strong
          "Edge": 2
        modifier reach:
          "Arm": 1 yd
          "Pole": 2 ft
          "Walls": at most 4 ft when strong
        rule it = roll harm
        """)
    assert (str(game.harm()), str(game.harm(strong=True)), value_of(game, strong=True, rolls=[6])) == ("2", "1d6+2", 8)
    assert (str(value_of(game, "reach")), str(value_of(game, "reach", strong=True))) == ("5/3 yd", "4/3 yd")


def test_require_names_each_label_that_failed():
    game = loaded("""
        condition fit:
          "Awake": no
          "Armed": yes
          "Lucky": roll 1d2 = 1
        rule it:
          result got = 1
          require fit
        """)
    with pytest.raises(game.Forbidden) as caught:
        game.it(rolls=[2])
    assert caught.value.reasons == ("Awake", "Lucky")
    with pytest.raises(game.Forbidden):
        game.odds.it(of="got")


# Dice thrown by hand


def test_one_number_is_given_for_each_group_or_for_each_die_of_a_pool():
    game = loaded("""
        rule it = (roll (2d6 + 1d4 + 1), roll (0)d6, roll 3d6 + 2, roll (1d6 * 10), roll d6!, roll 4dF, roll d66)
        rule pool = roll each (3d6 + 5)
        """)
    assert game.it(rolls=[12, 4, 3, 2, 13, -4, 61]) == (17, 0, 5, 20, 13, -4, 61)
    assert value_of(game, "pool", rolls=[2, 6, 3]) == (6, 3, 2)
    for rolls in ([13], [12, 0], [12, 4, 3, 2, 12], [12, 4, 3, 2, 5, 5], [12, 4, 3, 2, 5, 0, 17]):
        with pytest.raises(game.FactError, match="cannot show"):
            game.it(rolls=rolls)


# Variants


def test_original_takes_the_same_arguments_and_keeps_its_own_recursion():
    game = loaded(
        """
        fact luck: whole = 0
        rule steps(n) = if n = 0 then luck else steps(n - 1) + 1
        rule twice(n) = n * 2
        table loot:
          | 1d2 | gold |
          | 1-2 | {total * 10} |
        rule hit(luck):
          result harm = luck + roll 1d2
        """,
        """
        variant house of game
        replace rule steps(n) = original * 10
        replace rule twice(n) = original(n + 1) + original
        replace table loot:
          | 1d2 | gold |
          | 1   | {original + 1} |
          | 2   | {roll original} |
        replace rule hit(luck):
          result harm = 0
          luck = luck + 1
          harm = original.harm * 2
        """,
    )
    assert value_of(game, "steps", 3, luck=1) == 40
    assert value_of(game, "twice", 1) == 6
    assert dict(game.odds.loot()) == {11: Fraction(1, 2), 10: Fraction(1, 4), 20: Fraction(1, 4)}
    assert value_of(game, "hit", 3, rolls=[2]).harm == 12


def test_a_new_fact_may_share_its_name_with_a_local_or_parameter_of_the_base():
    game = loaded(
        """
        rule extra = 0
        rule it(edge):
          result got = 0
          bonus = roll 1d2
          got = bonus + edge + extra
        """,
        """
        variant house of game
        fact bonus: whole = 10
        fact edge: whole = 100
        replace rule extra = bonus + edge
        """,
    )
    assert value_of(game, "it", 5, rolls=[1]).got == value_of(game, edge=5, rolls=[1]).got == 116
    assert value_of(game, "it", 5, bonus=20, edge=200, rolls=[1]).got == 226
