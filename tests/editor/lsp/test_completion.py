import pytest

from rulewright.project import bundled_rules

HOUSE = "variant house of duel\n"


def offered(editor, text, name="house.rules"):
    items = editor.at("completion", name, text)["items"]
    return [item["label"] for item in sorted(items, key=lambda item: item["sortText"])]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("rule a = stance.§", ["attack", "reach"]),
        ("rule a = Stance.§", ["guard", "lying_down"]),
        ("rule a = 1 + foe.held.at§", ["attack", "reach"]),
        ("rule a = foe(nerve: max(1, 2)).§", ["nerve", "held"]),
        ("rule a(them: list of Fighter) = them.§", ["nerve", "held"]),
        ("rule a:\n  blow = strike(2)\n  if blow.§", ["limb"]),
        ("rule a(them: list of Fighter):\n  for each one in them:\n    x = one.held.§", ["attack", "reach"]),
        ('example "A":\n  blow = strike\n  expect blow.§', ["limb"]),
        ("note a\n> It is {Stance.guard.§}", ["attack", "reach"]),
        ('change to_hit:\n  remove "§"', ["Skill", "Footing", "Stance", "Nerve"]),
        ('change to_hit:\n  remove "Skill"\n  add "Rain": -1\n  replace §', ["Footing", "Stance", "Nerve", "Rain"]),
        ('change modifier to_hit:\n  add "Rain" after "F§', ["Skill", "Footing", "Stance", "Nerve"]),
        ('change strike:\n  add step "Luck" before §', ["Attack", "Location"]),
        ("change strike:\n  remove §", ['step "Attack"', 'step "Location"']),
        ("change §", ["Stance", "Limb", "Fighter", "where_hit", "to_hit", "strike"]),
        ("replace fact §", ["skill", "stance", "foe"]),
        ("change where_hit:\n  | §", ["2d6", "limb"]),
        ("change where_hit:\n  | 2d6 | limb |\n  | 7 | §", ["head", "arm", "leg"]),
        ("table t(stance):\n  | stance | cost |\n  | Guard, Lying d§", ["Guard", "Lying down", "any", "otherwise"]),
        ("rule a = 1  # The sk§", []),
        ("> Your sk§", []),
        ('rule a "The sk§"', []),
        ("rule a = 1.§", []),
        ("fact §", []),
    ],
)
def test_exactly_these_are_offered(editor, text, labels):
    assert offered(editor, f"{HOUSE}{text}\n") == labels


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("rule a = stance is §", ["guard", "lying_down"]),
        ("rule a = strike.limb not in (head, §", ["head", "arm", "leg"]),
        ("fact a: Limb = §", ["head", "arm", "leg"]),
        ("rule a = strike(stance: §", ["guard", "lying_down"]),
        ("rule a = strike(§)", ["bonus:", "skill:", "stance:", "foe:"]),
        ("rule a = Fighter(nerve: 1,\n  §)", ["nerve:", "held:"]),
        ("rule a(first, second: whole):\n  result third = 0\n  third = §", ["first", "second", "third", "Stance"]),
        ('change strike:\n  add step "Luck":\n    x = §', ["bonus", "limb", "total"]),
        ("fact a: §", ["whole", "number", "yes/no", "text", "dice", "list of", "Stance", "Limb"]),
        ("rule a(b: whole, c: §", ["whole"]),
        ("record A:\n  b: §", ["whole"]),
        ("§", ["change", "choice", "condition"]),
    ],
)
def test_these_are_offered_first(editor, text, labels):
    assert offered(editor, f"{HOUSE}{text}\n")[: len(labels)] == labels


def test_names_are_offered_in_a_broken_file(editor, game):
    labels = offered(editor, game.replace("roll 3d6", "roll (3d6 + §") + "rule half = (\n", "duel.rules")
    assert {"bonus", "skill", "where_hit", "half", "lying_down", "max", "rounded down"} <= set(labels)


def test_a_type_is_remembered_while_its_line_is_broken(editor, game):
    offered(editor, game, "duel.rules")
    assert offered(editor, game.replace("Fighter = nothing", "Fighter = (") + "rule a = foe.§", "duel.rules") == [
        "nerve",
        "held",
    ]


def test_bases_are_offered(editor):
    assert offered(editor, "variant house of §") == ["duel", *bundled_rules()]


def test_a_label_takes_the_place_of_both_quotes(editor):
    item = editor.at("completion", "house.rules", HOUSE + 'change to_hit:\n  replace "S§": 1\n')["items"][0]
    assert item["filterText"] == item["textEdit"]["newText"] == '"Skill"'
    assert [item["textEdit"]["range"][end]["character"] for end in ("start", "end")] == [10, 13]
